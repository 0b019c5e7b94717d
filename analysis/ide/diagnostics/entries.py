"""Cached diagnostics, with positions relative to ops, so that an inserted line outdates none."""

from typing import Any

from ....parser import Document, Op, Position, Span
from ...checks.diagnostic import Diagnostic

#: A statement with an offset into its text, and the distance in columns from there.
_Anchor = tuple[Op, int, int]


class Entry:
    """One diagnostic of `op`. It is valid as long as `op` and its `anchors` are in the tree."""

    __slots__ = ("_column", "anchors", "diagnostic", "encoded", "op")

    def __init__(self, document: Document, op: Op, diagnostic: Diagnostic) -> None:
        self.op = op
        #: With the positions at the time of the check.
        self.diagnostic = diagnostic
        #: The start and end of each span, or none if it has one span on the first line of `op`.
        self.anchors: tuple[_Anchor, ...] = ()
        #: A cache for the server.
        self.encoded: Any = None
        self._column = op.column
        start, end = diagnostic.span
        if diagnostic.related or not start[0] == end[0] == op.line:
            spans = diagnostic.span, *(note.span for note in diagnostic.related)
            self.anchors = tuple(
                _anchor_position(document, op, position) for span in spans for position in span
            )

    def locate_diagnostic(self) -> Diagnostic:
        """Return the diagnostic with its positions in the current text."""
        diagnostic = self.diagnostic
        if not self.anchors:
            line, shift = self.op.line, self.op.column - self._column
            start, end = ((line, column + shift) for _, column in diagnostic.span)
            return diagnostic._replace(span=Span(start, end))
        positions = [*map(_locate_anchor, self.anchors)]
        span, *spans = map(Span, positions[::2], positions[1::2])
        notes = zip(diagnostic.related, spans, strict=True)
        related = tuple(note._replace(span=each) for note, each in notes)
        return diagnostic._replace(span=span, related=related)


def _anchor_position(document: Document, op: Op, position: Position) -> _Anchor:
    """Return the anchor of `position`, which a check of `op` has reported."""
    line, column = position
    # The brace of a region has no offset of its own, so it is anchored at the next column.
    for distance in (0, 1):
        target = line, column + distance
        for each in (op, document.get_op_at(target) or op):
            offset = each.get_offset(target)
            if 0 <= offset <= len(each.text) and each.get_position(offset) == target:
                return each, offset, -distance
    anchor = document.get_op_at(position) or op
    return anchor, anchor.get_offset(position), 0


def _locate_anchor(anchor: _Anchor) -> Position:
    op, offset, distance = anchor
    line, column = op.get_position(offset)
    return line, column + distance
