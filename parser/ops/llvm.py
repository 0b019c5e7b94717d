"""The integer ops of the `llvm` dialect."""

from ..traits import Trait
from . import llvm_memory
from .arith import (
    BIT_COUNT_OPERATIONS,
    COMPARISON,
    CONSTANT,
    SELECT,
    parse_comparison_operands,
    parse_predicate,
)
from .cf import define_branch_ops
from .cursor import Cursor
from .definition import OpParser, define_integer_ops
from .func import CALL, RETURN, define_function_ops, parse_call
from .parsed_op import ParsedOp
from .syntax import (
    BINARY,
    CAST,
    UNARY,
    parse_binary,
    parse_cast,
    parse_flags,
    parse_functional,
    parse_nullary,
)
from .type_text import get_element_type
from .types import parse_expanded_type

_OVERFLOW_BITS = (("nsw", 1), ("nuw", 2))


def _allow_leading_flags(parse_operands: OpParser) -> OpParser:
    """Wrap `parse_operands` to accept `exact`, `disjoint` and `nneg` before the operands."""

    def parse_with_flags(cursor: Cursor, parsed: ParsedOp) -> None:
        if not cursor.is_at("%"):
            parse_flags(cursor, parsed)
        parse_operands(cursor, parsed)

    return parse_with_flags


def _normalize_overflow_flags(cursor: Cursor, parsed: ParsedOp) -> None:
    bits = parsed.get_integer("overflowFlags")
    if bits is not None:
        flags = frozenset(flag for flag, bit in _OVERFLOW_BITS if bits & bit)
        parsed.literals["overflowFlags"] = flags


def _parse_constant(cursor: Cursor, parsed: ParsedOp) -> None:
    if not cursor.is_at("("):
        raise cursor.create_error("'('")
    start = cursor.position + 1
    cursor.skip_group()
    parsed.spans["value"] = (start, cursor.end - 1)
    parse_nullary(cursor, parsed)
    _check_constant(cursor, parsed)


def _check_constant(cursor: Cursor, parsed: ParsedOp) -> None:
    """Reject a literal whose own type changes its value: `255 : i8` is -1 in an i32 result."""
    start, end = parsed.spans["value"]
    values = parsed.get_integers("value")
    if values is None:
        return
    type_text = parsed.text[start:end].rpartition(":")[2].strip()
    result = parsed.result_types[0] or ""
    width = parse_expanded_type(get_element_type(type_text) or type_text).width
    is_resized = (
        width is not None and width != parse_expanded_type(get_element_type(result) or result).width
    )
    # The width behind a type alias is not known here.
    if "!" in type_text and type_text != result and any(value not in (0, -1) for value in values):
        parsed.is_parsed = False
    if width and is_resized and any(abs(value).bit_length() >= width for value in values):
        parsed.is_parsed = False


def _parse_compare(cursor: Cursor, parsed: ParsedOp) -> None:
    parse_predicate(cursor, parsed)
    parse_comparison_operands(cursor, parsed)


def _parse_call(cursor: Cursor, parsed: ParsedOp) -> None:
    while cursor.accept_word():
        pass
    parse_call(cursor, parsed)


_BINARY = BINARY._replace(
    parse_custom=_allow_leading_flags(parse_binary), normalize_generic=_normalize_overflow_flags
)
_CAST = CAST._replace(
    parse_custom=_allow_leading_flags(parse_cast), normalize_generic=_normalize_overflow_flags
)

DEFINITIONS = {
    **llvm_memory.DEFINITIONS,
    **define_function_ops("llvm"),
    **define_branch_ops("llvm"),
    "llvm.call": CALL._replace(parse_custom=_parse_call),
    # No parents: the result types of a generic `llvm.func` are not parsed.
    "llvm.return": RETURN,
    "llvm.mlir.constant": CONSTANT._replace(
        parse_custom=_parse_constant, normalize_generic=_check_constant
    ),
    **define_integer_ops(
        "llvm",
        _BINARY,
        {
            "add": "add",
            "sub": "sub",
            "mul": "mul",
            "sdiv": "divs",
            "udiv": "divu",
            "srem": "rems",
            "urem": "remu",
            "and": "and_",
            "or": "or_",
            "xor": "xor",
            "shl": "shl",
            "lshr": "shru",
            "ashr": "shrs",
        },
    ),
    **define_integer_ops(
        "llvm", _CAST.add_traits(Trait.EXTENSION), {"sext": "casts", "zext": "castu"}
    ),
    "llvm.trunc": _CAST.add_traits(Trait.TRUNCATION)._replace(operation="casts"),
    "llvm.icmp": COMPARISON._replace(parse_custom=_parse_compare),
    "llvm.select": SELECT,
    "llvm.freeze": UNARY,
    **define_integer_ops(
        "llvm.intr",
        BINARY._replace(parse_custom=parse_functional),
        {"smin": "mins", "smax": "maxs", "umin": "minu", "umax": "maxu"},
    ),
    **define_integer_ops(
        "llvm.intr",
        UNARY._replace(parse_custom=parse_functional),
        {"abs": "abs", **BIT_COUNT_OPERATIONS},
    ),
}
