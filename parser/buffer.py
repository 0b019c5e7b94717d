"""The text of a document, as lines."""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice

from .positions import Position, Span, TextEdit, get_text_between

_LINE_END = re.compile(r"(\r\n?|\n)")
_LINES_PER_STEP = 1024


class Buffer:
    def __init__(self, text: str) -> None:
        #: Without line terminators. A byte order mark is the first character of the first line.
        self.lines, self._ends = _split_lines(text)

    @property
    def text(self) -> str:
        return "".join(chain.from_iterable(zip(self.lines, self._ends, strict=True)))

    def get_terminated_lines(self) -> list[str]:
        """Return `lines`, each with its line terminator."""
        return [*map(str.__add__, self.lines, self._ends)]

    @property
    def line_count(self) -> int:
        return len(self.lines)

    @property
    def newline(self) -> str:
        """The line terminator for inserted lines."""
        return self._ends[0] or "\n"

    def get_line(self, number: int) -> str:
        return self.lines[number]

    def clamp_position(self, position: Position) -> Position:
        """Return the valid position nearest to `position`."""
        line, column = max(position, (0, 0))
        if line >= len(self.lines):
            return len(self.lines) - 1, len(self.lines[-1])
        return line, max(0, min(column, len(self.lines[line])))

    def get_text(self, span: Span) -> str:
        """Return the text of `span` with its original line terminators."""
        start, end = self.clamp_position(span[0]), self.clamp_position(span[1])
        parts = get_text_between(self.lines, start, end).split("\n")
        return "".join(map(str.__add__, parts, [*self._ends[start[0] : end[0]], ""]))

    def _replace_span(self, span: Span, text: str) -> tuple[int, list[str], list[str]]:
        """Replace `span` with `text`. Return the first changed line, the old and the new lines."""
        (first, start), (last, end) = sorted(map(self.clamp_position, span))
        text = self.lines[first][:start] + text + self.lines[last][end:] + self._ends[last]
        if first and self._ends[first - 1] == "\r" and text.startswith("\n"):
            first -= 1
            text = self.lines[first] + "\r" + text
        lines, ends = _split_lines(text)
        if self._ends[last]:
            del lines[-1], ends[-1]
        old_lines = self.lines[first : last + 1]
        self.lines[first : last + 1] = lines
        self._ends[first : last + 1] = ends
        return first, old_lines, lines


def apply_text_edits(text: str, edits: Iterable[TextEdit]) -> str:
    """Return `text` after `edits`, which do not overlap and all refer to the original `text`."""
    return apply_text_edits_to_chunks([text], edits)[0]


def apply_text_edits_to_chunks(chunks: Sequence[str], edits: Iterable[TextEdit]) -> list[str]:
    """Apply `edits` to the concatenation of `chunks`, and return the new text of each chunk.

    Inserted text goes to the chunk in which its edit starts.
    """
    new_chunks = list(chunks)
    deque(edit_chunks_in_steps(new_chunks, edits), maxlen=0)
    return new_chunks


def edit_chunks_in_steps(chunks: list[str], edits: Iterable[TextEdit]) -> Iterator[None]:
    """Like `apply_text_edits_to_chunks`, but update `chunks` in place, and yield between steps."""
    text = "".join(chunks)
    line_starts, line_ends = [0], _LINE_END.finditer(text)
    while starts := [line_end.end() for line_end in islice(line_ends, _LINES_PER_STEP)]:
        line_starts += starts
        yield
    line_starts.append(len(text))
    chunk_starts = [0, *accumulate(map(len, chunks))]
    new_parts: dict[int, list[str]] = {}
    consumed_offsets: dict[int, int] = {}
    for span, replacement in sorted(edits):
        start, end = (line_starts[line] + column for line, column in span)
        first = bisect_right(chunk_starts, start, hi=len(chunks)) - 1
        for index in range(first, bisect_right(chunk_starts, end, hi=len(chunks))):
            kept_text = text[consumed_offsets.get(index, chunk_starts[index]) : start]
            new_parts.setdefault(index, []).append(kept_text + replacement * (index == first))
            consumed_offsets[index] = end
        yield
    for index, parts in new_parts.items():
        chunks[index] = "".join(parts) + text[consumed_offsets[index] : chunk_starts[index + 1]]
        yield


def _split_lines(text: str) -> tuple[list[str], list[str]]:
    # Not `str.splitlines`, which also splits at form feeds and U+2028, as editors do not.
    end = "\r\n" if "\r" in text else "\n"
    lines = text.split(end)
    if end == "\n" or text.count("\r") == text.count("\n") == len(lines) - 1:
        return lines, [end] * (len(lines) - 1) + [""]
    parts = _LINE_END.split(text)
    return parts[::2], [*parts[1::2], ""]
