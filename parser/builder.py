"""Builds the tree, tracking the current statement and the stack of open regions.

Braces determine the structure. Where they conflict with the indentation, the builder either
records the conflict or follows the indentation: see `recovery`.
"""

import re
from collections.abc import Container
from typing import NamedTuple

from . import lines as heads
from .lines import BLANK_SUMMARY, KIND_OF_HEAD, LineSummary, summarize_line
from .positions import Position
from .statements import Statement
from .tokens import REGION_MARKER
from .tree import Kind, Op, ParseErrorKind, Region

MAX_DEPTH = 1_000

_DEPTH_LIMIT_MESSAGE = (
    f"regions nest more than {MAX_DEPTH:,} deep: the rest of the section is not parsed"
)
_STRAY_BRACE_MESSAGE = "unexpected '}': expected a '{' for it to close"
_NAME_AND_OPERAND = re.compile(r"\s*+[\w$.]++\s*+[(%@]")
_LABELS = (heads.LABEL, heads.OPEN_LABEL)
_OUTDENTED_HEADS = (heads.CLOSER, *_LABELS)
_UNAMBIGUOUS_HEADS = (
    heads.RESULTS,
    heads.RESULTS_AND_WORD,
    heads.RESULTS_ALONE,
    heads.GENERIC,
    *_LABELS,
)

#: The braces to treat as unclosed or stray. If None, indentation decides.
UnmatchedBracePositions = Container[Position] | None


class UnpairedBrace(NamedTuple):
    position: Position
    is_opening: bool
    #: The expected indentation of the matching brace. None for a `}` in mid-line.
    indent: int | None


class Builder:
    """Collects statements for the region `base` in `items`, without modifying `base`."""

    def __init__(self, base: Region, line: int, unmatched_braces: UnmatchedBracePositions) -> None:
        self.lines = base.section.lines
        self.items: list[Op] = []
        self.ops_with_errors: list[Op] = []
        self.misindented: list[Op] = []
        self.unpaired: list[UnpairedBrace] = []
        #: Whether scanning reached the end of `base` or the nesting limit.
        self.has_stopped = False
        self._unmatched_braces = unmatched_braces
        self._section_end = base.section.offset + base.section.height + 1
        self._starts_region = not base.items or line <= base.items[0].line
        self._statement: Statement | None = None
        self._region, self._region_line, self._siblings = base, base.line, self.items
        #: Those four fields for each enclosing region. A fast-path op has no `Statement`.
        self._enclosing: list[tuple[Statement | None, Region, int, list[Op]]] = []

    def finish_section(self) -> None:
        """Close the statement and the regions that are open at the end of the section."""
        while self._enclosing:
            self._end_unclosed_region(self._section_end)
        self._end_statement()

    def _begin_statement(self, position: Position, head: str, indent: int) -> Statement:
        line, column = position
        kind = KIND_OF_HEAD.get(head, Kind.OPERATION)
        op = Op(kind, self._region, line - self._region_line, column, "")
        self._siblings.append(op)
        self._statement = Statement(self.lines, op, line, head, indent)
        return self._statement

    def _resume_statement(self, op: Op) -> Statement:
        """Return a `Statement` for `op`, which was scanned on the fast path without one."""
        number = self._region_line + op.offset
        first = summarize_line(self.lines[number])
        statement = Statement(self.lines, op, number, first.head, first.indent)
        statement.end = number, first.end
        for region in op.regions:
            length = region.text_offset + len(REGION_MARKER)
            line, column = statement.rest = number + region.height, region.end_column
            statement.text = op.source[:length]
            statement.end = line, column + len(op.source) - length
        return statement

    def _end_statement(self, is_last: bool = False) -> None:
        statement = self._statement
        if statement is None:
            return
        self._statement = None
        is_first = len(self._siblings) == 1 and (self._starts_region or bool(self._enclosing))
        statement.finish_op(is_last and is_first and self._region.op is not None)
        if statement.error is not None:
            self.ops_with_errors.append(statement.op)

    def _end_statement_before(
        self, position: Position, summary: LineSummary, is_last: bool = False
    ) -> None:
        number, column = position
        if self._statement is not None and column > summary.start:
            line = self.lines[number]
            while line[column - 1].isspace():
                column -= 1
            self._statement.end = number, column
        self._end_statement(is_last)

    def _open_simple_region(self, number: int, summary: LineSummary, below: LineSummary) -> bool:
        """`below` summarizes the next line, or is `BLANK_SUMMARY` if that is not yet known."""
        outer, brace = self._region, summary.end - 1
        if summary.indent <= outer.indent or outer.depth == MAX_DEPTH:
            return False
        first: LineSummary | None = below
        if below.head in (heads.BLANK, heads.KEY):
            first = peek_region_start(self.lines, heads.LAST_BRACE, number, self._section_end)
        if first is None:
            return False
        source = self.lines[number][summary.start : brace] + REGION_MARKER
        op = Op(Kind.OPERATION, outer, number - self._region_line, summary.start, source)
        region = Region(op, outer.section, 0, brace, summary.indent, outer.depth + 1)
        region.text_offset = brace - summary.start
        region.closer_limit = compute_closer_limit(summary.indent, first)
        op.regions = [region]
        self._siblings.append(op)
        self._enter_region(region, number, None)
        return True

    def _open_region(self, statement: Statement, brace: Position, first: LineSummary) -> None:
        outer = self._region
        if outer.depth == MAX_DEPTH:
            statement.record_error(brace, _DEPTH_LIMIT_MESSAGE, ParseErrorKind.LIMIT)
            statement.end = brace[0], brace[1] + 1
            self.has_stopped = True
            return
        line, column = brace
        offset, depth = line - statement.line, outer.depth + 1
        region = Region(statement.op, outer.section, offset, column, statement.indent, depth)
        region.closer_limit = compute_closer_limit(statement.indent, first)
        statement.add_region(region, brace)
        if statement.open_dictionary:
            # The next `}` may close the region or the dictionary, whatever its indentation.
            self.misindented.append(statement.op)
        self._enter_region(region, line, statement)

    def _enter_region(self, region: Region, line: int, statement: Statement | None) -> None:
        self._enclosing.append((statement, self._region, self._region_line, self._siblings))
        self._region, self._region_line, self._siblings = region, line, region.items
        self._statement = None

    def _close_simple_region(self, number: int, summary: LineSummary) -> bool:
        region, enclosing = self._region, self._enclosing
        if not enclosing or enclosing[-1][0] is not None or summary.indent != region.indent:
            return False
        region.height, region.end_column = number - self._region_line, summary.start + 1
        region.is_closed = True
        _, self._region, self._region_line, self._siblings = enclosing.pop()
        self._siblings[-1].source += self.lines[number][summary.start + 1 : summary.end]
        return True

    def _close_region(self, brace: Position, summary: LineSummary) -> None:
        region = self._region
        is_first = brace[1] == summary.start
        if region.op is None or self._is_stray(brace, summary):
            statement = self._begin_statement(brace, heads.CLOSER, summary.indent)
            statement.record_error(brace, _STRAY_BRACE_MESSAGE, ParseErrorKind.STRAY_BRACE)
            indent = summary.indent if is_first else None
            self.unpaired.append(UnpairedBrace(brace, False, indent))
        elif not self._enclosing:
            self.has_stopped = True
        else:
            if self._is_too_deep(brace, summary) or (is_first and self._is_outdented(summary)):
                self.misindented.append(region.op)
            region.is_closed = True
            self._leave_region((brace[0], brace[1] + 1))

    def _end_unclosed_region(self, next_line: int) -> None:
        """End the current region, which has no `}`, on the line before `next_line`."""
        self._end_statement()
        brace = self._region_line, self._region.column
        statement = self._leave_region((next_line - 1, len(self.lines[next_line - 1])))
        if self.has_stopped:
            statement.brackets.clear()
        else:
            statement.record_error(
                brace, "expected '}' to close this region", ParseErrorKind.UNCLOSED_REGION
            )
            self.unpaired.append(UnpairedBrace(brace, True, statement.indent))

    def _leave_region(self, end: Position) -> Statement:
        self._region.height, self._region.end_column = end[0] - self._region_line, end[1]
        statement, self._region, self._region_line, self._siblings = self._enclosing.pop()
        statement = statement or self._resume_statement(self._siblings[-1])
        statement.rest = statement.end = end
        self._statement = statement
        return statement

    def _is_outdented(self, summary: LineSummary) -> bool:
        if summary.head in _OUTDENTED_HEADS:
            return summary.indent < self._region.indent
        return summary.indent <= self._region.indent

    def _may_repair_region(self) -> bool:
        return (
            self._unmatched_braces is None
            or (self._region_line, self._region.column) in self._unmatched_braces
        )

    def _is_too_deep(self, closer: Position, summary: LineSummary) -> bool:
        return summary.indent > self._region.closer_limit and closer[0] != self._region_line

    def _is_stray(self, closer: Position, summary: LineSummary) -> bool:
        if self._unmatched_braces is None:
            return self._is_too_deep(closer, summary)
        return closer in self._unmatched_braces


def peek_region_start(lines: list[str], event: str, number: int, stop: int) -> LineSummary | None:
    """Return the summary of the first non-blank line after the `{` that ends line `number`.

    Return None if the brace opens a dictionary.
    """
    first = BLANK_SUMMARY
    while first.head == heads.BLANK and (number := number + 1) < stop:
        first = summarize_line(lines[number])
    if event == heads.LAST_BRACE:
        return None if first.head == heads.KEY else first
    has_operands = first.head == heads.NAME and _NAME_AND_OPERAND.match(lines[number])
    return first if has_operands or first.head in _UNAMBIGUOUS_HEADS else None


def compute_closer_limit(indent: int, first: LineSummary) -> int:
    """Return the maximum indentation of the `}` of a region whose first line is `first`.

    That is `indent`, the indentation of its op, or any indentation less than that of its body.
    """
    return max(indent, first.indent - (first.head not in _OUTDENTED_HEADS))
