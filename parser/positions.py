"""Source positions. Lines and columns are zero-based, and columns count code points."""

from typing import NamedTuple

Position = tuple[int, int]


class Span(NamedTuple):
    """A source range. `end` is exclusive."""

    start: Position
    end: Position


class TextEdit(NamedTuple):
    span: Span
    text: str


def advance_position(start: Position, text: str, first: int, last: int) -> Position:
    """Return the position of `text[last]`, given that `text[first]` is at `start`."""
    newline = text.rfind("\n", first, last)
    if newline < 0:
        return start[0], start[1] + last - first
    return start[0] + text.count("\n", first, last), last - newline - 1


def get_text_between(lines: list[str], start: Position, end: Position) -> str:
    """Return the text of `lines` from `start` to `end`, with `\\n` line terminators."""
    if start[0] == end[0]:
        return lines[start[0]][start[1] : end[1]]
    inner = lines[start[0] + 1 : end[0]]
    return "\n".join([lines[start[0]][start[1] :], *inner, lines[end[0]][: end[1]]])
