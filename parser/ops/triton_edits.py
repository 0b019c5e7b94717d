"""The text edits that remove the mask of a Triton access."""

import re

from ..tree import Op
from .cursor import Cursor
from .queries import parse_op
from .vector_edits import Replacement

_REMOVED_GROUPS = ("mask", "other")
_SEPARATOR = re.compile(r"\s*+(?:,|\b(?:mask|other)\s*+=?)\s*+\Z")


def remove_access_mask(op: Op) -> list[Replacement]:
    """Return the edits that remove `mask` and `other`. Empty if a comment is in their way."""
    parsed, template = parse_op(op), op.template
    removed = [each for name in _REMOVED_GROUPS for each in parsed.get_operands(name)]
    types = _find_operand_types(op)
    replacements = []
    for occurrence in removed:
        value, position = template.values[occurrence], parsed.operands.index(occurrence)
        separator = _SEPARATOR.search(
            template.text, template.values[occurrence - 1].end, value.start
        )
        if separator is None:
            return []
        replacements.append(((separator.start(), value.end), ""))
        if position < len(types):
            replacements.append(((types[position - 1][1], types[position][1]), ""))
    if span := parsed.get_span("operandSegmentSizes"):
        groups = zip(parsed.operand_groups.names, parsed.segments, strict=False)
        sizes = (0 if name in _REMOVED_GROUPS else len(segment) for name, segment in groups)
        replacements.append((span, f"array<i32: {', '.join(map(str, sizes))}>"))
    return replacements


def _find_operand_types(op: Op) -> list[tuple[int, int]]:
    """Return the offsets of the operand types if `op` writes a function type."""
    parsed = parse_op(op)
    if parsed.signature:
        return [*parsed.signature.each_operand_type]
    span = parsed.get_span("function_type")
    if span is None:
        return []
    cursor = Cursor(op.template, span[0])
    types = cursor.parse_enclosed("(", lambda: (cursor.position, cursor.parse_type()), ")")
    return [(start, start + len(text)) for start, text in types]
