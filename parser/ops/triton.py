"""Triton's `tt` dialect, and the global memory accesses of `ttg` and `amdg`."""

import re

from ..traits import Trait
from .attributes import parse_dictionary
from .cursor import Cursor
from .definition import OpDefinition, define_ops
from .func import define_function_ops, parse_arguments
from .parsed_op import ParsedOp
from .syntax import parse_attributes_and_colon, parse_nullary, parse_operand_pair
from .type_text import split_parameters, split_shaped
from .value_groups import parse_value_groups

_AXES = ("x", "y", "z")
_POINTER = re.compile(r"(?:!tt\.ptr\s*+)?<(.*)>", re.DOTALL)
_OPERAND_KEYWORDS = {"mask": "mask", "other": "other", "stride": "stride", "into": "destination"}


def _parse_conversion(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse `%a, … : T -> U`, or `%a : (T) -> U` of older Triton versions."""
    parsed.operands = tuple(cursor.parse_separated(cursor.parse_value))
    while flag := cursor.accept_word():
        parsed.literals[flag] = 1
    parse_attributes_and_colon(cursor, parsed)
    parsed.operand_types = (cursor.parse_result_types()[0],) * len(parsed.operands)
    cursor.expect_token("->")
    parsed.result_types = (cursor.parse_type(),)


def _parse_split(cursor: Cursor, parsed: ParsedOp) -> None:
    _parse_conversion(cursor, parsed)
    parsed.result_types *= 2


def _parse_axis(cursor: Cursor, parsed: ParsedOp) -> None:
    for number, axis in enumerate(_AXES):
        if cursor.accept_keyword(axis):
            parsed.literals["axis"] = number
    parse_nullary(cursor, parsed)


def _parse_addptr(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse `%p, %o : P, O`. Older Triton versions omit `O`."""
    parsed.operands = parse_operand_pair(cursor)
    parse_attributes_and_colon(cursor, parsed)
    pointer_type = cursor.parse_type()
    parsed.operand_types = (pointer_type, cursor.parse_type() if cursor.accept_token(",") else None)
    parsed.result_types = (pointer_type,)


def _parse_warp_specialize(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse `(%a) default {…} partition0(%x: T) num_warps(1) {…} … : (T) -> U`.

    The arguments of all partitions follow each other in `parsed.arguments`.
    """
    parsed.operands = tuple(cursor.parse_enclosed("(", cursor.parse_value, ")"))
    parse_dictionary(cursor, parsed)
    cursor.expect_keyword("default")
    cursor.expect_region()
    while cursor.accept_word():
        parsed.is_parsed &= len(parse_arguments(cursor, parsed)) == len(parsed.operands)
        cursor.expect_keyword("num_warps")
        cursor.skip_group()
        cursor.expect_region()
    cursor.expect_token(":")
    parsed.operand_types, parsed.result_types = map(tuple, cursor.parse_function_type())


def _derive_loaded_type(text: str) -> str | None:
    """Return the type that is loaded through the type `text`, or None if an alias hides it."""
    shaped = split_shaped(text)
    element = shaped.element if shaped else text
    pointer = _POINTER.fullmatch(element)
    if pointer is None:
        # Older Triton versions write the loaded type.
        return None if element.startswith("!") else text
    pointee = next(iter(split_parameters(pointer[1])), None)
    return pointee and (str(shaped._replace(element=pointee)) if shaped else pointee)


def _parse_access_operands(cursor: Cursor, parsed: ParsedOp, positional: str) -> dict[str, int]:
    """Parse up to the colon, and return the operands by group name.

    `positional` names the operands that follow no keyword, in the order of the text.
    """
    operands: dict[str, int] = {}
    names = iter(positional.split())
    while not cursor.accept_token(":"):
        if cursor.is_at("%") and (name := next(names, None)):
            operands[name] = cursor.parse_value()
        elif cursor.is_at("{") and not cursor.is_at_region():
            parse_dictionary(cursor, parsed)
        elif not any(map(cursor.accept_token, ",[]")):
            word = cursor.parse_word("':'")
            is_assignment = cursor.accept_token("=")
            if word in _OPERAND_KEYWORDS:
                operands[_OPERAND_KEYWORDS[word]] = cursor.parse_value()
            elif is_assignment:
                cursor.skip_literal()
            elif not operands:
                parsed.literals.setdefault("atomic_rmw_op", word)
    return operands


def _parse_access_types(cursor: Cursor) -> tuple[list[str], str | None]:
    """Parse the types of an access, and return those before the arrow and the one after it."""

    def parse_abbreviated_type() -> str:
        start = cursor.position
        if cursor.is_at("<"):
            cursor.skip_group()
        else:
            cursor.parse_type()
        text = cursor.text[start : cursor.end]
        if cursor.is_at("["):
            cursor.skip_group()
        return text

    if cursor.is_at("("):
        inputs = cursor.parse_enclosed("(", cursor.parse_type, ")")
    else:
        inputs = cursor.parse_separated(parse_abbreviated_type)
    return inputs, parse_abbreviated_type() if cursor.accept_token("->") else None


def _define_access(
    operands: str, positional: str = "", results: str = "result", *, is_write: bool = False
) -> OpDefinition:
    """Define an access whose generic form has the groups `operands`.

    `positional` is the order of the custom form, if that differs. A result named `token` is that
    of an asynchronous copy.
    """
    groups = parse_value_groups(operands)
    positional = positional or " ".join(groups.names)

    def parse_access(cursor: Cursor, parsed: ParsedOp) -> None:
        named = _parse_access_operands(cursor, parsed, positional)
        parsed.set_segments(*([named[name]] if name in named else [] for name in groups.names))
        start = cursor.position
        inputs, output = _parse_access_types(cursor)
        if cursor.text.startswith("(", start):
            parsed.spans["function_type"] = (start, cursor.end)
        first = next(iter(inputs), "")
        types = {"pointer": first if "!tt.ptr<" in first else None}
        parsed.operand_types = tuple(types.get(name) for name in groups.names if name in named)
        if results == "token":
            parsed.result_types = ("!ttg.async.token",)
        elif results:
            parsed.result_types = (output or _derive_loaded_type(first),)

    return OpDefinition(
        parse_access,
        operands=operands,
        results=results,
        has_segments=len(groups.variadic) > 1,
        traits=(Trait.TRITON_ACCESS, *(Trait.WRITE,) * is_write),
    )


_CONVERSION = OpDefinition(_parse_conversion, operands="source", traits=(Trait.PURE,))
_STORE = _define_access("pointer value mask?", results="", is_write=True)

DEFINITIONS = {
    **define_function_ops("tt"),
    "tt.make_range": OpDefinition(
        parse_nullary, traits=(Trait.PURE,), required_attributes=("start", "end")
    ),
    **define_ops(
        "tt", "splat expand_dims broadcast reshape trans bitcast int_to_ptr ptr_to_int", _CONVERSION
    ),
    "ttg.convert_layout": _CONVERSION,
    "tt.join": _CONVERSION._replace(operands="lhs rhs"),
    "tt.split": _CONVERSION._replace(parse_custom=_parse_split, results="lhs rhs"),
    **define_ops(
        "tt", "get_program_id get_num_programs", OpDefinition(_parse_axis, traits=(Trait.PURE,))
    ),
    "ttg.warp_specialize": OpDefinition(
        _parse_warp_specialize, operands="captures*", results="results*"
    ),
    "tt.addptr": OpDefinition(_parse_addptr, operands="pointer offsets", traits=(Trait.PURE,)),
    "tt.load": _define_access("pointer mask? other?"),
    "tt.store": _STORE,
    "tt.descriptor_load": OpDefinition(traits=(Trait.TRITON_ACCESS,)),
    "tt.descriptor_store": OpDefinition(traits=(Trait.TRITON_ACCESS, Trait.WRITE)),
    "tt.atomic_load": _define_access("pointer mask?"),
    "tt.atomic_store": _STORE,
    "tt.atomic_rmw": _define_access("pointer value mask?", is_write=True),
    "tt.atomic_cas": _define_access("pointer expected value", is_write=True),
    "ttg.async_copy_global_to_local": _define_access(
        "pointer destination mask? other?", results="token"
    ),
    "amdg.buffer_load": _define_access(
        "pointer offsets stride? mask? other?", "pointer offsets mask other"
    ),
    "amdg.buffer_store": _define_access(
        "value pointer offsets stride? mask?", "value pointer offsets mask", "", is_write=True
    ),
    "amdg.buffer_atomic_rmw": _define_access(
        "pointer offsets value stride? mask?", "value pointer offsets mask", is_write=True
    ),
    "amdg.buffer_load_to_local": _define_access(
        "destination pointer offsets mask? other? stride?", "pointer offsets", "token"
    ),
}
