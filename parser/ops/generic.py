"""The parser of the generic op form."""

from .attributes import parse_dictionary, parse_entries
from .cursor import Cursor
from .parsed_op import GenericSignature, ParsedOp, Successor

_UNIT_ATTRIBUTES = ("isExact", "isDisjoint", "nonNeg", "disjoint", "unsignedCmp")


def parse_generic(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse `(operands)[successors] <{properties}> (regions) {attributes} : (types) -> types`."""
    start = cursor.position
    parsed.operands = tuple(cursor.parse_enclosed("(", cursor.parse_value, ")"))
    operand_list = (start + 1, cursor.end - 1)
    if cursor.is_at("["):
        labels = cursor.parse_enclosed("[", lambda: cursor.parse_name("^", "a block"), "]")
        parsed.successors = tuple(Successor(label, ()) for label in labels)
    if cursor.is_at("<"):
        _parse_properties(cursor, parsed)
    if cursor.is_at("("):
        cursor.skip_group()
    parse_dictionary(cursor, parsed)
    cursor.expect_token(":")
    start = cursor.position
    typed = cursor.parse_enclosed("(", lambda: (cursor.position, cursor.parse_type()), ")")
    parsed.operand_types = tuple(type_text for _, type_text in typed)
    spans = tuple((offset, offset + len(type_text)) for offset, type_text in typed)
    parsed.signature = GenericSignature(operand_list, (start + 1, cursor.end - 1), spans)
    cursor.expect_token("->")
    parsed.result_types = tuple(cursor.parse_result_types())
    if parsed.spans:
        _split_operands(parsed)
        for name in _UNIT_ATTRIBUTES:
            span = parsed.get_span(name)
            if span and span[0] < span[1] and parsed.get_integer(name) != 1:
                parsed.remove_attribute(name)


def _parse_properties(cursor: Cursor, parsed: ParsedOp) -> None:
    start = cursor.position
    cursor.expect_token("<")
    if cursor.is_at("{"):
        parse_entries(cursor, parsed, are_properties=True)
        cursor.expect_token(">")
    else:
        cursor.position = start
        cursor.skip_group()


def _split_operands(parsed: ParsedOp) -> None:
    parsed.segments = (
        split_segments(parsed.operands, parsed.get_integers("operandSegmentSizes")) or ()
    )


def split_segments(
    operands: tuple[int, ...], sizes: tuple[int, ...] | None
) -> tuple[tuple[int, ...], ...] | None:
    """Split `operands` into groups of `sizes`. None if the sizes are invalid."""
    if sizes is None or sum(sizes) != len(operands) or any(size < 0 for size in sizes):
        return None
    groups = []
    start = 0
    for size in sizes:
        groups.append(operands[start : start + size])
        start += size
    return tuple(groups)
