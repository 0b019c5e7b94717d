"""`expand_shape` and `collapse_shape`, which the `tensor` and `memref` dialects share."""

import re

from ..traits import Trait
from .cursor import Cursor
from .definition import OpDefinition
from .parsed_op import ParsedOp
from .syntax import INDEX, parse_attributes_and_colon, parse_mixed_list

_GROUP = re.compile(r"\[([^\[\]]*+)\]")
_AXIS = re.compile(r"(?<!\w)-?\d{1,9}")


def _parse_reshape(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse `%source [[0, 1], [2]] output_shape [%size, 4, 8] : T into U`."""
    source, start = cursor.parse_value(), cursor.position
    if not cursor.is_at("["):
        raise cursor.create_error("'['")
    cursor.skip_group()
    parsed.spans["reassociation"] = (start, cursor.end)
    has_shape = cursor.accept_keyword("output_shape")
    sizes = parse_mixed_list(cursor, parsed, "static_output_shape") if has_shape else []
    parse_attributes_and_colon(cursor, parsed)
    parsed.operands = (source, *sizes)
    parsed.operand_types = (cursor.parse_type(),) + (INDEX,) * len(sizes)
    cursor.expect_keyword("into")
    parsed.result_types = (cursor.parse_type(),)


def get_reassociation(parsed: ParsedOp) -> list[list[int]] | None:
    """Return the expanded axes that each collapsed axis covers, or None if they are malformed."""
    start, end = parsed.get_span("reassociation") or (0, 0)
    texts = _GROUP.findall(parsed.text, start + 1, end)
    groups = [[int(axis) for axis in _AXIS.findall(text)] for text in texts]
    axes = [axis for group in groups for axis in group]
    return groups if end and all(groups) and axes == list(range(len(axes))) else None


COLLAPSE_SHAPE = OpDefinition(
    _parse_reshape, operands="source", traits=(Trait.PURE,), required_attributes=("reassociation",)
)
EXPAND_SHAPE = COLLAPSE_SHAPE._replace(operands="source sizes*")
