"""The positions in the user's program that a `loc(...)` refers to."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...parser import Document, Op, Position, Span
from ...parser.symbols import resolve_certain_alias
from ...parser.tokens import STRING, mask_comments, mask_strings_and_comments, unquote_string

_LOCATION_START = re.compile(r"(?<![\w.$%@#!^-])loc\(")
_PARENTHESIS = re.compile(r"[()]")
_FILE_OR_ALIAS = re.compile(
    rf"(?P<path>{STRING})(?>:(?P<line>\d{{1,10}}+)(?>:(?P<column>\d{{1,10}}+))?+)?+"
    r"|(?P<alias>#[\w$-]++)(?![.<])"
)
_MAX_ALIASES = 32
# A longer op is mostly data.
_MAX_OP_LENGTH = 100_000


class SourceLocation(NamedTuple):
    """A position as the compiler prints it. `line` and `column` count from 1."""

    path: str
    line: int
    column: int | None

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" + ("" if self.column is None else f":{self.column}")


def get_source_location(op: Op) -> str | None:
    """Return the first `file:line:column` in the location of `op`. In a call, the callee's."""
    return next(map(str, find_source_locations(op)), None)


def find_source_locations(op: Op) -> Iterator[SourceLocation]:
    """Yield the file positions in the last location of `op`, a callee before its caller."""
    for start, end in _find_location_offsets(op)[-1:]:
        yield from _expand_location(op, mask_comments(op.text)[start:end])


def find_source_locations_at(
    document: Document, position: Position
) -> tuple[Span, list[SourceLocation]] | None:
    """Return the span and the file positions of the location or location alias at `position`.

    On a file position or an alias inside a location, only that part counts.
    """
    op = document.get_op_at(position)
    if op is None or len(op.source) > _MAX_OP_LENGTH or "loc" not in op.source:
        return None
    offset, text = op.get_offset(position), mask_comments(op.text)
    spans = [(start, end) for start, end in _find_location_offsets(op) if start <= offset < end]
    parts = [
        part.span()
        for part in _FILE_OR_ALIAS.finditer(text)
        if part.start() <= offset < part.end() and (part["alias"] or (spans and part["line"]))
    ]
    for start, end in parts + spans:
        if locations := list(dict.fromkeys(_expand_location(op, text[start:end]))):
            return Span(op.get_position(start), op.get_position(end)), locations
    return None


def _find_location_offsets(op: Op) -> list[tuple[int, int]]:
    """Return the start and end offset in the text of `op` of each outermost `loc(...)`."""
    code = mask_strings_and_comments(op.text) if "loc(" in op.source else ""
    offsets, end = [], 0
    while start := _LOCATION_START.search(code, end):
        depth, end = 0, len(code)
        for parenthesis in _PARENTHESIS.finditer(code, start.start()):
            depth += 1 if parenthesis[0] == "(" else -1
            if not depth:
                end = parenthesis.end()
                break
        offsets.append((start.start(), end))
    return offsets


def _expand_location(op: Op, text: str) -> Iterator[SourceLocation]:
    pending = list(_FILE_OR_ALIAS.finditer(text))[::-1]
    alias_count = 0
    while pending and alias_count <= _MAX_ALIASES:
        part = pending.pop()
        if part["line"]:
            column = int(part["column"]) if part["column"] else None
            yield SourceLocation(unquote_string(part["path"]), int(part["line"]), column)
        elif part["alias"] and (alias := _resolve_location_alias(op, part["alias"])):
            alias_count += 1
            pending += list(_FILE_OR_ALIAS.finditer(alias.template.text, alias.template.name_end))[
                ::-1
            ]


def _resolve_location_alias(op: Op, name: str) -> Op | None:
    alias = op if op.template.name == name else resolve_certain_alias(op, name)
    return alias if alias and _LOCATION_START.search(alias.source) else None
