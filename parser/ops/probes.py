"""The ops of MLIR's `test` dialect that its integer analyses are tested with."""

from ..traits import Trait
from .attributes import parse_dictionary
from .cursor import Cursor
from .definition import OpDefinition
from .parsed_op import ParsedOp
from .syntax import parse_nullary_index


def _parse_reflect_bounds(cursor: Cursor, parsed: ParsedOp) -> None:
    parse_dictionary(cursor, parsed)
    parsed.operands = (cursor.parse_value(),)
    parse_nullary_index(cursor, parsed)
    parsed.operand_types = parsed.result_types


DEFINITIONS = {
    "test.int_divisibility": OpDefinition(traits=(Trait.DIVISIBILITY_PROBE,)),
    "test.reflect_bounds": OpDefinition(_parse_reflect_bounds, operands="source"),
    "test.with_bounds": OpDefinition(
        parse_nullary_index, required_attributes=("umin", "umax", "smin", "smax")
    ),
}
