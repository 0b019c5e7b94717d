"""Composes successive rounds of edits into one list of edits of the original text."""

from collections.abc import Iterator

from ...parser import Document, Span, TextEdit
from ...parser.buffer import edit_chunks_in_steps


class Patch:
    """Tracks the current text of each line of the original `document`."""

    def __init__(self, document: Document) -> None:
        self._old = document.get_terminated_lines()
        self._new = list(self._old)

    @property
    def text(self) -> str:
        return "".join(self._new)

    def apply_edits(self, edits: list[TextEdit]) -> Iterator[None]:
        """Apply `edits` of the current text, and yield between steps."""
        return edit_chunks_in_steps(self._new, edits)

    def get_edits(self) -> Iterator[TextEdit]:
        changed = enumerate(zip(self._old, self._new, strict=True))
        return (_diff_line(line, old, new) for line, (old, new) in changed if old != new)


def _diff_line(line: int, old: str, new: str) -> TextEdit:
    content = old.rstrip("\r\n")
    line_end = old[len(content) :]
    if not new.endswith(line_end):
        return TextEdit(Span((line, 0), (line + 1, 0)), new)
    new = new.removesuffix(line_end)
    start = _get_common_length(content, new)
    shared = _get_common_length(content[start:][::-1], new[start:][::-1])
    return TextEdit(
        Span((line, start), (line, len(content) - shared)), new[start : len(new) - shared]
    )


def _get_common_length(lhs: str, rhs: str) -> int:
    differences = (n for n, (a, b) in enumerate(zip(lhs, rhs, strict=False)) if a != b)
    return next(differences, min(len(lhs), len(rhs)))
