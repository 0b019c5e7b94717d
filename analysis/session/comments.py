"""Comments of the form `mlir-lens: keyword[…]`, and the lines that they apply to."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...parser import Document, Span, tokens

DIRECTIVE_MARKER = "mlir-lens:"

_BEFORE_COMMENT = rf'(?>[^"/]++|{tokens.STRING}|/(?!/))*+(?=//)'


class Directive(NamedTuple):
    argument: str
    span: Span
    target_line: int
    """The line of the comment or, if that has no code, the next line that has."""


def find_directives(document: Document, lines: Iterable[int], keyword: str) -> Iterator[Directive]:
    """Yield each `mlir-lens: keyword[…]` in a comment on one of `lines`, which must be sorted."""
    pattern, target_line = re.compile(rf"{DIRECTIVE_MARKER}\s*({keyword}\[([^\]]*)\])"), -1
    for line in lines:
        text = document.get_line(line)
        for match in pattern.finditer(text, len(text) - len(extract_comment(text))):
            target_line = max(line, target_line)
            while target_line < document.line_count and not _has_code(document, target_line):
                target_line += 1
            yield Directive(
                match[2], Span((line, match.start(1)), (line, match.end())), target_line
            )


def extract_comment(line: str) -> str:
    code = re.match(_BEFORE_COMMENT, line)
    return line[code.end() :] if code else ""


def _has_code(document: Document, line: int) -> bool:
    return document.get_line(line).lstrip("\ufeff \t")[:2] not in ("", "//")
