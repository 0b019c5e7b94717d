"""CIRCT's integer constants and combinational logic: `hw.constant` and the `comb` dialect."""

from ..traits import Trait
from .cursor import Cursor
from .definition import OpDefinition, define_ops
from .parsed_op import ParsedOp
from .syntax import parse_attributes_and_colon, parse_integer_attribute, parse_nullary


def _parse_constant(cursor: Cursor, parsed: ParsedOp) -> None:
    for value, keyword in enumerate(("false", "true")):
        if cursor.accept_keyword(keyword):
            parsed.literals["value"], parsed.result_types = value, ("i1",)
            return
    parse_integer_attribute(cursor, parsed, "value")
    parse_nullary(cursor, parsed)


def _parse_variadic(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse `bin %a, %b, … : T`, where the operands and the result have type T."""
    cursor.accept_keyword("bin")
    parsed.operands = tuple(cursor.parse_values())
    parse_attributes_and_colon(cursor, parsed)
    parsed.result_types = (cursor.parse_type(),)
    parsed.operand_types = parsed.result_types * len(parsed.operands)


def _parse_mux(cursor: Cursor, parsed: ParsedOp) -> None:
    _parse_variadic(cursor, parsed)
    parsed.operand_types = ("i1", *parsed.operand_types[1:])


DEFINITIONS = {
    "hw.constant": OpDefinition(
        _parse_constant, traits=(Trait.PURE,), required_attributes=("value",)
    ),
    **define_ops("comb", "add and mul or sub xor", OpDefinition(_parse_variadic, "inputs+")),
    "comb.mux": OpDefinition(_parse_mux, operands="condition true_value false_value"),
}
