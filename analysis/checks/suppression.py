"""Comments that suppress diagnostics: lit's `expected-error`, and `mlir-lens: ignore[code]`."""

import re

from ...parser import Document
from ..session.comments import DIRECTIVE_MARKER, extract_comment, find_directives
from ..session.mentions import find_lines
from .diagnostic import Diagnostic

_EXPECTATION = (
    r"expected-(error|warning|note|remark)(?:-re)?(?![\w-])\s*(?:@([+-]\d{1,9}|above|below|\w+))?"
)
_EXPECTATION_MARKER = "expected-"
_REPORTED_ON_PARENT = ("yield-count", "type-mismatch")


class Suppressions:
    """A snapshot of the suppression comments of a document."""

    def __init__(self, document: Document) -> None:
        self._expected_lines: set[int] = set()
        self._offset_ranges: list[range] = []
        self._ignored: set[tuple[int, str]] = set()
        markers, all_lines = (_EXPECTATION_MARKER, DIRECTIVE_MARKER), range(document.line_count)
        lines = sorted(set(find_lines(document.lines, markers, all_lines)))
        #: Whether the text has no such comment. Only an edit for which `has_marker` holds adds one.
        self.is_empty = not lines
        self._parse_expectations(document, lines)
        self._parse_ignores(document, lines)

    def covers_line(self, line: int, code: str) -> bool:
        return line in self._expected_lines or (line, code) in self._ignored

    def is_suppressed(self, diagnostic: Diagnostic, op_line: int) -> bool:
        """Return whether a comment covers `diagnostic`, whose op starts on `op_line`.

        MLIR reports on an op's first line, and reports some terminator errors on the parent op.
        """
        code = diagnostic.code
        if self.covers_line(diagnostic.span.start[0], code) or self.covers_line(op_line, code):
            return True
        return code in _REPORTED_ON_PARENT and any(
            note.span.start[0] in self._expected_lines for note in diagnostic.related
        )

    def is_within_expectation_offset(self, line: int) -> bool:
        """Return whether inserting or deleting `line` would retarget an `@+2` or `@-2`."""
        return any(line in lines for lines in self._offset_ranges)

    def _parse_expectations(self, document: Document, lines: list[int]) -> None:
        matches = {
            line: match
            for line in lines
            if (match := re.search(_EXPECTATION, extract_comment(document.get_line(line))))
        }
        # As in MLIR, `@above` and `@below` skip lines that hold other expectations.
        lines_above: dict[int, int] = {}
        lines_below: dict[int, int] = {}
        for line in reversed(matches):
            lines_below[line] = lines_below.get(line + 1, line + 1)
        for line, match in matches.items():
            lines_above[line] = lines_above.get(line - 1, line - 1)
            target = match[2] or "+0"
            if target[0] in "+-":
                target_line = line + int(target)
                self._offset_ranges.append(
                    range(min(line, target_line), max(line, target_line) + 1)
                )
            elif target in ("above", "below"):
                target_line = (lines_above if target == "above" else lines_below)[line]
            else:
                continue
            if match[1] in ("error", "warning"):
                self._expected_lines.add(target_line)

    def _parse_ignores(self, document: Document, lines: list[int]) -> None:
        for code_list, _, target_line in find_directives(document, lines, "ignore"):
            codes = code_list.replace(",", " ").split()
            self._ignored.update((target_line, code) for code in codes)


def has_marker(line: str) -> bool:
    """Return whether `line` may hold a suppression comment."""
    return _EXPECTATION_MARKER in line or DIRECTIVE_MARKER in line
