"""The last step for a diagnostic: suppression comments and typo suggestions."""

from collections import Counter
from collections.abc import Iterator

from ....parser import Document, Section, find_syntax_errors
from ...checks.diagnostic import Diagnostic, create_error
from ...checks.filecheck import check_directives
from ...checks.hypotheses import check_hypotheses
from ...checks.suppression import Suppressions
from ...checks.typo_correction import UNDEFINED_NAME_CODES, append_typo_suggestion
from ...session.analysis import Analysis

# A typo suggestion takes a millisecond, so their number is limited in each chunk of lines.
CHUNK_LINE_COUNT = 2500
MAX_TYPO_SUGGESTIONS = 10


class Reporter:
    """Finishes the diagnostics of one version of a document. Each section's are in source order."""

    def __init__(
        self, document: Document, ignored_codes: frozenset[str], suppressions: Suppressions
    ) -> None:
        self._document = document
        self._ignored_codes = ignored_codes
        self._suppressions = suppressions
        self._typo_counts: Counter[int] = Counter()

    def report_syntax_errors(self, section: Section, lines: range) -> Iterator[list[Diagnostic]]:
        """Yield the syntax errors of the statements of `section` that start in `lines`."""
        for problems in find_syntax_errors(section):
            for diagnostic in (create_error(*problem) for problem in problems):
                op = self._document.get_op_at(diagnostic.span.start)
                line = op.line if op else diagnostic.span.start[0]
                if line in lines and diagnostic.code not in self._ignored_codes:
                    yield self.report_diagnostic(diagnostic, line)
            yield []

    def report_hypotheses(
        self, analysis: Analysis, section: Section, lines: range
    ) -> list[Diagnostic]:
        """Return the warnings in `lines` for the hypotheses that concern `section`."""
        return [
            reported
            for each in check_hypotheses(analysis, section)
            if each.span.start[0] in lines and each.code not in self._ignored_codes
            for reported in self.report_diagnostic(each, each.span.start[0])
        ]

    def report_directives(self, lines: range) -> list[Diagnostic]:
        """Return the warnings for the FileCheck directives in `lines`."""
        return [
            reported
            for each in check_directives(self._document.lines)
            if each.span.start[0] in lines and each.code not in self._ignored_codes
            for reported in self.report_diagnostic(each, each.span.start[0])
        ]

    def report_diagnostic(self, diagnostic: Diagnostic, op_line: int) -> list[Diagnostic]:
        """Return `diagnostic`, of the op on `op_line`, unless a comment suppresses it."""
        if self._suppressions.is_suppressed(diagnostic, op_line):
            return []
        if diagnostic.code in UNDEFINED_NAME_CODES:
            chunk_index = op_line // CHUNK_LINE_COUNT
            self._typo_counts[chunk_index] += 1
            if self._typo_counts[chunk_index] <= MAX_TYPO_SUGGESTIONS:
                return [append_typo_suggestion(self._document, diagnostic)]
        return [diagnostic]
