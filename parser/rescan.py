"""Incremental reparsing of a section, at a cost proportional to the edit.

Scanning starts at the statement before the edit, in the innermost enclosing region, and stops at
the first old statement after it that still starts a statement of that region. If there is none,
the edit changed the region's extent, and scanning is retried in the parent region. The body of an
unedited region is not scanned again: the new op reuses it.
"""

from bisect import bisect_right
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from . import lines as heads
from .builder import UnmatchedBracePositions, compute_closer_limit, peek_region_start
from .control_flow import update_control_flow_graph
from .lines import summarize_line
from .recovery import collect_brace_errors
from .scanner import Scanner
from .scopes import register_region_arguments, unregister_region_arguments, update_tables
from .tree import Kind, Op, ParseErrorKind, Region, Section


class Change(NamedTuple):
    """The effect of an edit on the tree."""

    #: The old sections that were modified or removed.
    sections: list[Section]
    #: The outermost statements that were replaced. A removed op keeps its parent, text and
    #: regions, though an added op may have reused its unedited regions.
    removed: list[Op]
    added: list[Op]
    #: Whether sections were reparsed, or a syntax error was added or removed.
    is_structural: bool
    #: The index in their region at which `added` replaced `removed`, unless `is_structural`.
    first_index: int = 0


def rescan_section(section: Section, first: int, old: list[str], new: list[str]) -> Change | None:
    """Update `section` after the lines `old`, starting at line `first`, were replaced by `new`.

    The caller must reparse the section if the result is None, or if `can_reparse_incrementally`
    is false afterwards.
    """
    if not section.items or not can_reparse_incrementally(section):
        return None
    # With consistent indentation, scanning by indentation and by braces give the same tree.
    # Choose the mode that a full parse would end in.
    is_unbalanced = collect_brace_errors(section.ops_with_errors) or count_open_braces(
        old
    ) != count_open_braces(new)
    if is_unbalanced and section.misindented:
        return None
    edit = _Edit(section, first, len(old), len(new), unmatched_braces=None if is_unbalanced else ())
    return edit.apply_edit()


def can_reparse_incrementally(section: Section) -> bool:
    """Return False if finding the unmatched braces of `section` requires a full scan."""
    causes = collect_brace_errors(section.ops_with_errors)
    return not causes or (
        len(causes) == 1 and ParseErrorKind.LIMIT not in causes and not section.misindented
    )


def count_open_braces(lines: list[str]) -> int:
    events = [event for line in lines for event, _ in summarize_line(line).events]
    return sum(map(events.count, heads.OPENING_BRACES)) - events.count("}")


class _Edit:
    """One rescan. Until `_commit_scan`, the lines are new and the tree's positions are old."""

    def __init__(
        self,
        section: Section,
        first: int,
        old: int,
        new: int,
        unmatched_braces: UnmatchedBracePositions,
    ) -> None:
        self.section = section
        self.lines = section.lines
        self.first = first
        self.last = first + old - 1
        self.line_delta = new - old
        self.unmatched_braces = unmatched_braces
        self.region = self._find_innermost_region()
        #: New regions whose bodies were skipped, each with the old region that has that body.
        self.reused_regions: dict[Region, Region] = {}

    def apply_edit(self) -> Change | None:
        section = self.section
        section.height += self.line_delta
        section.end_column = len(self.lines[section.offset + section.height])
        section.unreliable_names = None
        while (scanned := self._scan_region()) is None:
            if self.region.op is None:
                return None
            self.region = self.region.op.parent
        return self._commit_scan(*scanned)

    def _find_innermost_region(self) -> Region:
        region: Region = self.section
        while count := region.count_statements_up_to((self.first, -1)):
            for inner in region.items[count - 1].regions:
                if inner.line < self.first and self.last < inner.end[0]:
                    region = inner
                    break
            else:
                break
        return region

    def _scan_region(self) -> tuple[Scanner, int, int] | None:
        """Scan within `region`. Return the scanner and the index range of the replaced items."""
        region, items = self.region, self.region.items
        region_line = region.line
        self.reused_regions = {}
        low = region.count_statements_up_to((self.first, -1)) - 1
        while low >= 0 and not self._is_sync_point(items[low], region_line + items[low].offset):
            low -= 1
        if low >= 0:
            line = region_line + items[low].offset
        elif region.op is None:
            low, line = 0, region_line
        elif self._has_unchanged_opening_brace(region):
            low, line = 0, region_line + 1
        else:
            return None
        scanner = Scanner(region, line, self.unmatched_braces, self._skip_body)
        for high in range(region.count_statements_up_to((self.last + 1, -1)), len(items)):
            line = region_line + items[high].offset + self.line_delta
            if self._is_sync_point(items[high], line) and self._can_resynchronize(scanner, line):
                return scanner, low, high
            if scanner.has_stopped:
                return None
        if region.op is None:
            scanner.scan_to(region_line + region.height + 1)
            scanner.finish_section()
            is_done = not scanner.has_stopped
        else:
            line = region.end[0] + self.line_delta
            is_done = self._has_unchanged_closing_brace(region, line) and self._can_resynchronize(
                scanner, line
            )
        return (scanner, low, len(items)) if is_done else None

    def _is_sync_point(self, op: Op, line: int) -> bool:
        """Return whether `op` starts `line` and is scanned independently of earlier lines."""
        summary = summarize_line(self.lines[line])
        is_context_free = op.kind is not Kind.INVALID and summary.head not in heads.VALUE_LINES
        return is_context_free and summary.start == op.column

    def _can_resynchronize(self, scanner: Scanner, line: int) -> bool:
        scanner.scan_to(line)
        return scanner.line == line and not scanner.has_stopped and scanner.is_between_statements()

    def _has_unchanged_opening_brace(self, region: Region) -> bool:
        event, column = summarize_line(self.lines[region.line]).events[-1]
        stop = self.section.offset + self.section.height + 1
        if column != region.column or event not in heads.LAST_BRACES:
            return False
        first = peek_region_start(self.lines, event, region.line, stop)
        return (
            first is not None and compute_closer_limit(region.indent, first) == region.closer_limit
        )

    def _has_unchanged_closing_brace(self, region: Region, line: int) -> bool:
        summary = summarize_line(self.lines[line])
        is_first = summary.head == heads.CLOSER and summary.start + 1 == region.end_column
        return region.is_closed and is_first

    def _skip_body(self, new: Region, line: int) -> int:
        """Return the next line to scan: the `}` of `new` if it can reuse an old region's body."""
        body = line + 1
        if self.first <= body <= self.last + self.line_delta:
            return body
        old_line = line - self.line_delta if body > self.first else line
        old = self._find_old_region(old_line, new.depth)
        if old is None or old.indent != new.indent or not old.items or not old.items[0].offset:
            return body
        closer = line + old.height
        is_untouched = body > self.first or closer <= self.first
        if not is_untouched or not self._has_unchanged_closing_brace(old, closer):
            return body
        last = old.items[-1]
        # A statement may have ended at the `}` in a way that depends on its indentation.
        if last.parse_error is not None or last.span.end[0] == old.end[0]:
            return body
        self.reused_regions[new] = old
        return closer

    def _find_old_region(self, line: int, depth: int) -> Region | None:
        region = self.region
        while region.depth < depth:
            count = region.count_statements_up_to((line + 1, -1))
            regions = region.items[count - 1].regions if count else ()
            count = bisect_right(regions, line, key=attrgetter("line"))
            if not count:
                return None
            region = regions[count - 1]
        return region if region.line == line else None

    def _commit_scan(self, scanner: Scanner, low: int, high: int) -> Change:
        region, section = self.region, self.section
        old, new = region.items[low:high], scanner.items
        old_error_count = len(section.ops_with_errors)
        self._discard_errors(old)
        unchanged_ops = self._match_unchanged_ops(old, new)
        _reattach_regions(self.reused_regions, unchanged_ops)
        for op, old_op in unchanged_ops.items():
            old_op.offset, old_op.column, old_op.source = op.offset, op.column, op.source
        kept = set(unchanged_ops.values())
        removed = [op for op in old if op not in kept]
        added = [op for op in new if op not in unchanged_ops]
        section.ops_with_errors.update(unchanged_ops.get(op, op) for op in scanner.ops_with_errors)
        section.misindented.update(unchanged_ops.get(op, op) for op in scanner.misindented)
        self._shift_following_ops(high)
        region.replace_items(low, high, [unchanged_ops.get(op, op) for op in new], removed + added)
        update_tables(region, removed, added)
        update_control_flow_graph(region, removed, added)
        is_structural = old_error_count != len(section.ops_with_errors) or any(
            op.parse_error for op in removed + added
        )
        prefix_length = next((n for n, op in enumerate(new) if op not in unchanged_ops), len(new))
        if removed:
            prefix_length = old.index(removed[0])
        return Change([section], removed, added, is_structural, low + prefix_length)

    def _discard_errors(self, ops: list[Op]) -> None:
        section = self.section
        if not section.ops_with_errors and not section.misindented:
            return
        reused, pending = set(self.reused_regions.values()), list(ops)
        while pending:
            op = pending.pop()
            section.ops_with_errors.discard(op)
            section.misindented.discard(op)
            pending += (item for inner in op.regions if inner not in reused for item in inner.items)

    def _match_unchanged_ops(self, old: list[Op], new: list[Op]) -> dict[Op, Op]:
        """Map each op in the common prefix and suffix of `new` and `old` to its old op."""
        unchanged_ops: dict[Op, Op] = {}
        for pairs in zip(old, new, strict=False), zip(old[::-1], new[::-1], strict=False):
            for before, after in islice(pairs, min(len(old), len(new)) - len(unchanged_ops)):
                bodies = [self.reused_regions.get(region) for region in after.regions]
                if (before.text, before.kind, before.parse_error, list(before.regions)) != (
                    after.text,
                    after.kind,
                    after.parse_error,
                    bodies,
                ):
                    break
                unchanged_ops[after] = before
        return unchanged_ops

    def _shift_following_ops(self, index: int) -> None:
        line_delta, region = self.line_delta, self.region
        while line_delta:
            for later in region.items[index:]:
                later.offset += line_delta
            op = region.op
            if op is None:
                break
            region.height += line_delta
            for sibling in op.regions[op.regions.index(region) + 1 :]:
                sibling.offset += line_delta
            region = op.parent
            index = region.find_index(op) + 1


def _reattach_regions(reused_regions: dict[Region, Region], unchanged_ops: dict[Op, Op]) -> None:
    """Replace each placeholder region in `reused_regions` with the old region that it maps to."""
    moved = [
        body for placeholder, body in reused_regions.items() if placeholder.op not in unchanged_ops
    ]
    for body in moved:
        unregister_region_arguments(body)
    for placeholder, body in reused_regions.items():
        body.offset, body.column, body.text_offset = (
            placeholder.offset,
            placeholder.column,
            placeholder.text_offset,
        )
    for op in {placeholder.op for placeholder in reused_regions}:
        if op is not None and op not in unchanged_ops:
            op.regions = [reused_regions.get(region, region) for region in op.regions]
            for region in op.regions:
                region.op = op
    for body in moved:
        register_region_arguments(body)
