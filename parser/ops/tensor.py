"""The `tensor` ops whose syntax no other dialect shares, and the `bufferization` dialect."""

from ..traits import Trait
from .cursor import Cursor
from .definition import OpDefinition, define_ops
from .parsed_op import ParsedOp
from .reshapes import COLLAPSE_SHAPE, EXPAND_SHAPE
from .syntax import (
    CAST,
    INDEX,
    parse_attributes_and_colon,
    parse_functional,
    parse_integer_attribute,
    parse_mixed_list,
    parse_nullary,
)


def _parse_pad(cursor: Cursor, parsed: ParsedOp) -> None:
    source = cursor.parse_value()
    cursor.accept_keyword("nofold")
    cursor.expect_keyword("low")
    low = parse_mixed_list(cursor, parsed, "static_low")
    cursor.expect_keyword("high")
    parsed.set_segments([source], low, parse_mixed_list(cursor, parsed, "static_high"))
    cursor.expect_region()
    parse_attributes_and_colon(cursor, parsed)
    parsed.operand_types = (cursor.parse_type(),) + (INDEX,) * (len(parsed.operands) - 1)
    cursor.expect_keyword("to")
    parsed.result_types = (cursor.parse_type(),)


def _parse_generate(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = tuple(cursor.parse_values())
    parsed.operand_types = (INDEX,) * len(parsed.operands)
    cursor.expect_region()
    parse_nullary(cursor, parsed)


def _parse_concat(cursor: Cursor, parsed: ParsedOp) -> None:
    cursor.expect_keyword("dim")
    cursor.expect_token("(")
    parse_integer_attribute(cursor, parsed, "dim")
    cursor.expect_token(")")
    parsed.operands = tuple(cursor.parse_values())
    _parse_signature(cursor, parsed)


def _parse_reshape(cursor: Cursor, parsed: ParsedOp) -> None:
    source = cursor.parse_value()
    parse_functional(cursor, parsed)
    parsed.operands = (source, *parsed.operands)


def _parse_signature(cursor: Cursor, parsed: ParsedOp) -> None:
    parse_attributes_and_colon(cursor, parsed)
    inputs, outputs = cursor.parse_function_type()
    parsed.operand_types, parsed.result_types = tuple(inputs), tuple(outputs)


def _parse_conversion(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse `%source keywords : T to U`. Older versions write only one of the two types."""
    parsed.operands = (cursor.parse_value(),)
    while cursor.accept_word():
        pass
    parse_attributes_and_colon(cursor, parsed)
    parsed.operand_types = (cursor.parse_type(),)
    if cursor.accept_keyword("to") or cursor.accept_token("->"):
        parsed.result_types = (cursor.parse_type(),)
    else:
        parsed.operand_types = parsed.result_types = (None,)


def _parse_alloc_tensor(cursor: Cursor, parsed: ParsedOp) -> None:
    sizes = cursor.parse_enclosed("(", cursor.parse_value, ")")
    has_copy = cursor.accept_keyword("copy")
    copied = cursor.parse_enclosed("(", cursor.parse_value, ")") if has_copy else []
    has_hint = cursor.accept_keyword("size_hint") and cursor.accept_token("=")
    parsed.set_segments(sizes, copied, [cursor.parse_value()] if has_hint else [])
    if cursor.is_at("<"):
        cursor.skip_group()
    parse_nullary(cursor, parsed)
    parsed.operand_types = (
        (INDEX,) * len(sizes) + parsed.result_types * len(copied) + (INDEX,) * has_hint
    )


CONVERSION = OpDefinition(_parse_conversion, operands="source")

DEFINITIONS = {
    "tensor.expand_shape": EXPAND_SHAPE,
    "tensor.collapse_shape": COLLAPSE_SHAPE,
    "tensor.bitcast": CAST,
    "tensor.reshape": OpDefinition(_parse_reshape, operands="source shape", traits=(Trait.PURE,)),
    "tensor.concat": OpDefinition(
        _parse_concat, operands="inputs+", traits=(Trait.PURE,), required_attributes=("dim",)
    ),
    "tensor.pad": OpDefinition(
        _parse_pad,
        operands="source low* high*",
        has_segments=True,
        mixed_lists=(("static_low", "low"), ("static_high", "high")),
    ),
    "tensor.generate": OpDefinition(
        _parse_generate, operands="sizes*", traits=(Trait.INSPECTS_CONSTANTS,)
    ),
    **define_ops("bufferization", "to_tensor to_buffer to_memref clone", CONVERSION),
    "bufferization.alloc_tensor": OpDefinition(
        _parse_alloc_tensor, operands="sizes* source? size_hint?", has_segments=True
    ),
}
