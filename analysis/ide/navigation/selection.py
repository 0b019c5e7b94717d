"""Selection ranges: word, brackets, op, region, parent op, and so on up to the file."""

import re
from collections.abc import Iterator

from ....parser import Document, Op, Position, Region, Span
from ....parser.tokens import mask_strings_and_comments

_WORD = re.compile(r'[%^#!][\w$.-]+|@?"[^"\n]*"|@?[\w$.]+')
# The arrows and comparisons are matched so that their `<` and `>` are not.
_BRACKET = re.compile(r"->|=>|[<>]=|(?P<open>[(\[{<])|(?P<close>[)\]}>])")
_MAX_RANGES = 100
# A longer op is mostly data, and is selected whole.
_MAX_OP_LENGTH = 100_000


def compute_selection_ranges(document: Document, position: Position) -> list[Span]:
    """Return the strictly nested spans that contain `position`, innermost first."""
    spans: list[Span] = []
    for span in _find_enclosing_spans(document, position):
        inner = spans[-1] if spans else Span(position, position)
        if span != inner and span.start <= inner.start and inner.end <= span.end:
            spans.append(span)
        if len(spans) == _MAX_RANGES:
            break
    return spans or [Span(position, position)]


def _find_enclosing_spans(document: Document, position: Position) -> Iterator[Span]:
    region, op = document.get_region_at(position), document.get_op_at(position)
    if op and op.parent is region:
        if len(op.source) <= _MAX_OP_LENGTH:
            yield from _get_spans_in_op(op, position)
        yield op.span
    while True:
        yield from _get_region_spans(region)
        if region.op is None:
            break
        yield region.op.span
        region = region.op.parent
    yield Span((0, 0), document.sections[-1].end)


def _get_region_spans(region: Region) -> Iterator[Span]:
    if region.items:
        yield Span(region.items[0].start, region.items[-1].span.end)
    yield region.span


def _get_spans_in_op(op: Op, position: Position) -> Iterator[Span]:
    code, offset = mask_strings_and_comments(op.text), op.get_offset(position)
    offset_ranges = [
        word.span() for word in _WORD.finditer(code) if word.start() <= offset <= word.end()
    ]
    open_offsets = []
    for bracket in _BRACKET.finditer(code):
        if bracket.lastgroup == "open":
            open_offsets.append(bracket.start())
        elif bracket.lastgroup == "close" and open_offsets:
            start, end = open_offsets.pop(), bracket.end()
            if start <= offset < end and len(offset_ranges) < _MAX_RANGES:
                offset_ranges += [(start + 1, end - 1), (start, end)]
    for start, end in offset_ranges:
        yield Span(op.get_position(start), op.get_position(end))
