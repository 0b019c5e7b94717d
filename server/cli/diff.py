"""A unified diff, built from the edits themselves. `difflib` takes minutes on a large file."""

import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from ...parser import TextEdit, apply_text_edits_to_chunks
from .console import BOLD, CYAN, GREEN, RED, apply_style, strip_escape_codes

_CONTEXT_LINES = 3
_STYLES = {"-": RED, "+": GREEN}
_NAME_ESCAPES = {code: f"\\{code:03o}" for code in (*range(0x20), 0x7F)} | str.maketrans(
    {"\\": "\\\\", '"': '\\"', "\t": "\\t", "\n": "\\n", "\r": "\\r"}
)


class _Change(NamedTuple):
    """`lines` replace the old lines in `range(first, stop)`."""

    first: int
    stop: int
    lines: list[str]


def format_unified_diff(name: str, text: str, edits: list[TextEdit], is_colored: bool) -> str:
    old = _split_lines(text)
    escaped = name.translate(_NAME_ESCAPES)
    # `patch` ends a name at a space, unless a tab or quotes mark its end.
    label = f'"{escaped}"' if escaped != name else name + "\t" * (" " in name)
    output = [apply_style(f"{sign} {label}", BOLD, is_colored) + "\n" for sign in ("---", "+++")]
    line_delta = 0
    for hunk in _group_hunks(_compute_changes(old, edits)):
        first = copied = max(hunk[0].first - _CONTEXT_LINES, 0)
        stop = min(hunk[-1].stop + _CONTEXT_LINES, len(old))
        body: list[str] = []
        for change in hunk:
            body += (f" {line}" for line in old[copied : change.first])
            body += (f"-{line}" for line in old[change.first : change.stop])
            body += (f"+{line}" for line in change.lines)
            copied = change.stop
        body += (f" {line}" for line in old[copied:stop])
        new_count = sum(line[0] != "-" for line in body)
        header = f"@@ -{first + 1},{stop - first} +{first + line_delta + 1},{new_count} @@"
        output.append(apply_style(header, CYAN, is_colored) + "\n")
        if is_colored or sys.stdout.isatty():
            body = list(map(strip_escape_codes, body))
        output += (_format_line(line, is_colored) for line in body)
        line_delta += new_count - (stop - first)
    return "".join(output)


def _split_lines(text: str) -> list[str]:
    """Return the lines of `text` with their ends. For `patch`, a lone CR is not a line end."""
    return re.findall(r"[^\n]*+\n|[^\n]++", text)


def _compute_changes(old: list[str], edits: list[TextEdit]) -> Iterator[_Change]:
    """Yield one change for each run of `old` lines that `edits` modify."""
    new = apply_text_edits_to_chunks(old, edits)
    first, is_line_open = None, False
    for index, (old_line, new_text) in enumerate(zip(old, new, strict=True)):
        # A line joins the run if the edits removed the line end before it.
        if new_text != old_line or is_line_open:
            first = index if first is None else first
            is_line_open = not new_text.endswith("\n")
        elif first is not None:
            yield _build_change(old, first, index, "".join(new[first:index]))
            first = None
    if first is not None:
        yield _build_change(old, first, len(old), "".join(new[first:]))


def _build_change(old: list[str], first: int, stop: int, new_text: str) -> _Change:
    """Return the change of `old[first:stop]` to `new_text`, without an unchanged last line."""
    lines = _split_lines(new_text)
    if lines and lines[-1] == old[stop - 1]:
        return _Change(first, stop - 1, lines[:-1])
    return _Change(first, stop, lines)


def _group_hunks(changes: Iterator[_Change]) -> list[list[_Change]]:
    hunks: list[list[_Change]] = []
    for change in changes:
        if not hunks or change.first - hunks[-1][-1].stop > 2 * _CONTEXT_LINES:
            hunks.append([])
        hunks[-1].append(change)
    return hunks


def _format_line(line: str, is_colored: bool) -> str:
    ending = "\n" if line.endswith("\n") else "\n\\ No newline at end of file\n"
    style = _STYLES.get(line[0])
    return apply_style(line.removesuffix("\n"), style or "", is_colored and bool(style)) + ending
