"""Finds the boundaries of statements and regions in a range of lines."""

from collections.abc import Callable

from . import lines as heads
from .builder import Builder, UnmatchedBracePositions, peek_region_start
from .lines import (
    BLANK_SUMMARY,
    CLOSER_OF,
    LineSummary,
    classify_head_at,
    summarize_line,
    summarize_lines,
)
from .positions import Position
from .statements import Statement, starts_result_list
from .tree import Kind, Op, Region

_CHUNK_LINE_COUNT = 128
_LABEL = Kind.LABEL
#: These heads never continue a fast-path statement.
_NEVER_CONTINUE = frozenset((heads.CLOSER, heads.RESULTS, heads.GENERIC, heads.NAME, heads.LABEL))


class Scanner(Builder):
    def __init__(
        self,
        base: Region,
        line: int,
        unmatched_braces: UnmatchedBracePositions,
        skip_body: Callable[[Region, int], int] | None = None,
    ) -> None:
        """`skip_body` takes each new region and its line, and returns the next line to scan."""
        super().__init__(base, line, unmatched_braces)
        #: The next line to scan.
        self.line = line
        self._skip_body = skip_body
        self._resolved_line = -1

    def scan_to(self, stop: int) -> None:
        """Scan the lines before `stop`, or more if a skipped body extends past it."""
        while self.line < stop and not self.has_stopped:
            self._scan_chunk(self.lines[self.line : min(stop, self.line + _CHUNK_LINE_COUNT)])

    def is_between_statements(self) -> bool:
        """Return whether the next line starts a statement of `base` or closes `base`."""
        summary = summarize_line(self.lines[self.line])
        if not self._end_statements_before_line(summary) or self.has_stopped or self._enclosing:
            return False
        start = self.line, summary.start
        return summary.head != heads.CLOSER or not self._is_stray(start, summary)

    def _scan_chunk(self, lines: list[str]) -> None:
        """Scan `lines`, with a fast path for one-line ops and for the braces of regions.

        The fast path creates no `Statement`. One is created if a continuation line follows.
        """
        number = base = self.line - 1
        summaries = [*summarize_lines(lines), BLANK_SUMMARY]
        for line, summary in zip(lines, summaries, strict=False):
            number += 1
            if self._statement is None:
                region = self._region
                if (kind := summary.statement_kind) is not None:
                    if summary.indent > region.indent or (
                        summary.indent == region.indent and kind is _LABEL
                    ):
                        start, end = summary.start, summary.end
                        source = line if end == len(line) else line[start:end]
                        offset = number - self._region_line
                        self._siblings.append(Op(kind, region, offset, start, source))
                        continue
                elif summary.closes_region:
                    if self._close_simple_region(number, summary):
                        continue
                elif (
                    summary.opens_region
                    and not self._skip_body
                    and self._open_simple_region(number, summary, summaries[number - base])
                ):
                    continue
            if summary.head != heads.BLANK:
                self.line = number
                self._scan_line(summary)
                if self.has_stopped or self.line != number + 1:
                    return
        self.line = number + 1

    def _scan_line(self, summary: LineSummary) -> None:
        number, head = self.line, summary.head
        is_new = self._end_statements_before_line(summary)
        if self.has_stopped:
            return
        self.line = number + 1
        if not is_new:
            assert self._statement is not None
            if self._statement.head in (heads.VALUE_LIST, heads.RESULTS_ALONE):
                self._statement.head = head
        elif head != heads.CLOSER:
            if head == heads.VALUE_LIST and not starts_result_list(self.lines, number):
                head = heads.OTHER
            elif head == heads.CLAUSE and self._region.op is None:
                head = heads.OTHER  # Only a region can have an unknown default dialect.
            statement = self._begin_statement((number, summary.start), head, summary.indent)
            if self._is_outdented(summary):
                self.misindented.append(statement.op)
        for event, column in summary.events:
            self._handle_event(event, (number, column), summary)
            if self.has_stopped:
                return
        if self._statement is not None:
            self._statement.end = number, summary.end
            if is_new and summary.statement_kind is not None:
                self._end_statement()

    def _end_statements_before_line(self, summary: LineSummary) -> bool:
        """End what the line of `summary` is not part of. Return False if it is a continuation."""
        number = self.line
        if number == self._resolved_line:
            return True
        statement = self._statement
        if statement is None and self._siblings and summary.head not in _NEVER_CONTINUE:
            statement = self._statement = self._resume_statement(self._siblings[-1])
        if summary.head == heads.CLOSER:
            if statement is not None and self._closes_dictionary(statement, summary):
                return False
            self._end_statement(is_last=True)
        elif statement is not None:
            if not statement.ends_before(number, summary):
                return False
            self._end_statement()
        while self._is_outdented(summary) and self._may_repair_region():
            if not self._enclosing:
                self.has_stopped = True
                break
            self._end_unclosed_region(number)
            self._end_statement()
        self._resolved_line = number
        return True

    def _closes_dictionary(self, statement: Statement, closer: LineSummary) -> bool:
        brace = statement.open_dictionary
        if brace is None:
            return False
        is_multiline = summarize_line(self.lines[brace[0]]).end == brace[1] + 1
        # The op's types, or the `>` of its properties, follow the brace.
        is_continued = self.lines[self.line][closer.start + 1 :].lstrip().startswith((":", ">"))
        is_region_closer = self._region.indent == closer.indent < statement.indent
        return is_multiline or is_continued or not is_region_closer

    def _handle_event(self, event: str, position: Position, summary: LineSummary) -> None:
        statement = self._statement
        if event == heads.STATEMENT:
            if statement is None or not statement.brackets:
                self._end_statement_before(position, summary)
                head = classify_head_at(self.lines[position[0]], position[1])
                self._begin_statement(position, head, summary.indent)
            return
        if event == "}" and (statement is None or statement.open_dictionary is None):
            self._end_statement_before(position, summary, is_last=True)
            self._close_region(position, summary)
            return
        assert statement is not None
        if event in CLOSER_OF:
            statement.brackets.append((event, position))
        elif event == heads.REGION:
            self._open_region(statement, position, BLANK_SUMMARY)
        elif event in heads.LAST_BRACES:
            first = peek_region_start(self.lines, event, position[0], self._section_end)
            if first is not None and statement.op.kind is not Kind.METADATA:
                self._open_region(statement, position, first)
                if self._skip_body is not None and not self.has_stopped:
                    self.line = self._skip_body(self._region, position[0])
            else:
                statement.brackets.append(("{", position))
        elif event == heads.UNCLOSED_STRING:
            statement.record_error(position, "expected '\"' to close this string")
        else:
            statement.close_bracket(event, position)
