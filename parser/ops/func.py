"""Functions, calls and returns, for the dialects that share the syntax of `func`."""

from ..traits import Trait
from .attributes import create_attribute_cursor, iterate_entries, parse_dictionary
from .cursor import Cursor
from .definition import OpDefinition
from .parsed_op import Offsets, ParsedOp
from .syntax import TERMINATOR, parse_attributes_and_colon
from .type_clauses import parse_tied_type

_VISIBILITIES = ("private", "public", "nested")


def _parse_symbol(cursor: Cursor, parsed: ParsedOp, name: str) -> None:
    start = cursor.position
    cursor.parse_name("@", "a function name")
    while cursor.accept_token("::"):
        cursor.parse_name("@", "a function name")
    parsed.spans[name] = (start, cursor.end)


def _parse_argument_attributes(cursor: Cursor) -> dict[str, Offsets]:
    return {entry.name: span for entry, span in iterate_entries(cursor)}


def parse_arguments(cursor: Cursor, parsed: ParsedOp) -> tuple[str, ...]:
    """Add `(%a: T {attributes} loc(…), …)` to the arguments, and return the types.

    A declaration has only the types, and adds no arguments.
    """
    arguments, types, attributes = [], [], []
    for _ in cursor.iterate_list("(", ")"):
        if cursor.accept_token("..."):
            continue
        if cursor.is_at("%"):
            arguments.append(cursor.parse_value())
            cursor.expect_token(":")
        types.append(cursor.parse_type())
        attributes.append(_parse_argument_attributes(cursor) if cursor.is_at("{") else {})
        cursor.skip_location()
    if len(arguments) == len(types):
        parsed.arguments += tuple(arguments)
        parsed.argument_types += tuple(types)
    if any(attributes):
        parsed.argument_attributes = tuple(attributes)
    return tuple(types)


def _parse_results(cursor: Cursor) -> tuple[str | None, ...]:
    if not cursor.is_at("("):
        return (parse_tied_type(cursor),)
    types = []
    for _ in cursor.iterate_list("(", ")"):
        types.append(parse_tied_type(cursor))
        if cursor.is_at("{"):
            cursor.skip_group()
    return tuple(types)


def _parse_function(cursor: Cursor, parsed: ParsedOp) -> None:
    while word := cursor.accept_word():
        if word in _VISIBILITIES and parsed.name != "llvm.func":
            parsed.literals["sym_visibility"] = word
        elif parsed.name == "llvm.func":
            parsed.literals.setdefault("linkage", word)
    _parse_symbol(cursor, parsed, "sym_name")
    parsed.parameter_types = parse_arguments(cursor, parsed)
    parsed.returned_types = _parse_results(cursor) if cursor.accept_token("->") else ()
    while cursor.accept_token(","):
        parsed.returned_types += (parse_tied_type(cursor),)
    while not (cursor.is_at_end() or cursor.is_at_region() or cursor.is_at("attributes")):
        clause = cursor.parse_word("a region")
        if clause in ("workgroup", "private"):
            attributes = parsed.argument_attributes
            parse_arguments(cursor, parsed)
            parsed.argument_attributes = attributes
        elif cursor.is_at("("):
            cursor.skip_group()
    parse_dictionary(cursor, parsed)
    if cursor.is_at_region():
        cursor.expect_region()


def _normalize_function(cursor: Cursor, parsed: ParsedOp) -> None:
    signature = create_attribute_cursor(cursor, parsed, "function_type")
    if signature and signature.is_at("("):
        parsed.parameter_types, parsed.returned_types = map(tuple, signature.parse_function_type())
    attributes = create_attribute_cursor(cursor, parsed, "arg_attrs")
    if attributes and attributes.is_at("["):
        found = attributes.parse_enclosed("[", lambda: _parse_argument_attributes(attributes), "]")
        if any(found):
            parsed.argument_attributes = tuple(found)


def parse_call(cursor: Cursor, parsed: ParsedOp) -> None:
    _parse_symbol(cursor, parsed, "callee")
    parsed.operands = tuple(cursor.parse_enclosed("(", cursor.parse_value, ")"))
    if cursor.accept_keyword("vararg"):
        cursor.skip_group()
    parse_attributes_and_colon(cursor, parsed)
    parsed.operand_types = tuple(cursor.parse_enclosed("(", cursor.parse_type, ")"))
    cursor.expect_token("->")
    parsed.result_types = _parse_results(cursor)


FUNCTION = OpDefinition(
    _parse_function,
    results="",
    traits=(Trait.FUNCTION,),
    required_attributes=("sym_name",),
    normalize_generic=_normalize_function,
)
CALL = OpDefinition(
    parse_call,
    operands="arguments*",
    results="results*",
    traits=(Trait.CALL,),
    required_attributes=("callee",),
)
RETURN = TERMINATOR.add_traits(Trait.RETURN)


def define_function_ops(dialect: str) -> dict[str, OpDefinition]:
    """Return the definitions of `func`, `call` and `return` in `dialect`."""
    return {
        f"{dialect}.func": FUNCTION,
        f"{dialect}.call": CALL,
        f"{dialect}.return": RETURN._replace(parents=(f"{dialect}.func",)),
    }


DEFINITIONS = define_function_ops("func")
