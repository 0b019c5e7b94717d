"""An MLIR file: its text, its sections, and lookup by position."""

from bisect import bisect_right
from collections import deque
from collections.abc import Generator, Iterator
from itertools import pairwise
from operator import attrgetter
from typing import Self

from .banners import parse_banner, starts_section
from .buffer import Buffer
from .final_modules import find_module_starts, may_move_module_start
from .log_mask import LineChange, LogMask
from .occurrences import NameOccurrence
from .positions import Position, Span, TextEdit, get_text_between
from .recovery import parse_section
from .rescan import Change, can_reparse_incrementally, rescan_section
from .tree import Op, Region, Section, walk_ops


class Document(Buffer):
    def __init__(self, text: str) -> None:
        deque(self._load_text(text), maxlen=0)

    @classmethod
    def parse_in_steps(cls, text: str) -> Generator[None, None, Self]:
        """Return `Document(text)`, and yield between the steps of parsing it."""
        document = cls("")
        yield from document._load_text(text)
        return document

    def _load_text(self, text: str) -> Iterator[None]:
        super().__init__(text)
        yield
        self._mask = LogMask(self.lines)
        yield
        self.sections = self._create_sections(0, len(self.lines))
        for section in self.sections:
            yield from parse_section(section)

    @property
    def ir_lines(self) -> list[str]:
        """`lines` with a space for each character of log text. The tree is built from these."""
        return self._mask.ir_lines

    def apply_edit(self, span: Span, text: str) -> Change:
        """Replace `span`, clamped to the buffer, with `text` and update the tree."""
        line_change = self._mask.apply_line_change(LineChange(*self._replace_span(span, text)))
        if line_change is None:
            return self._reparse_sections(0, len(self.sections), [])
        first, old_lines, new_lines = line_change
        line_delta = len(new_lines) - len(old_lines)
        low, high = (
            self._find_section_index(first),
            self._find_section_index(first + len(old_lines) - 1) + 1,
        )
        if line_delta:
            for later in self.sections[high:]:
                later.offset += line_delta
        if high - low > 1 or any(map(starts_section, old_lines + new_lines)):
            # A section whose marker is deleted merges with the previous section.
            low = max(low - (self.sections[low].offset == first), 0)
            return self._reparse_sections(*self._extend_to_markers(low, high), [])
        marked_low, marked_high = self._extend_to_markers(low, high)
        if self._has_moved_module_start(marked_low, marked_high, line_change):
            return self._reparse_sections(marked_low, marked_high, [])
        change = rescan_section(self.sections[low], first, old_lines, new_lines)
        if change and can_reparse_incrementally(self.sections[low]):
            return change
        return self._reparse_sections(marked_low, marked_high, change.removed if change else [])

    def preserves_log_text(self, edit: TextEdit) -> bool:
        """Return False if `edit` changes log text, or splits or joins a line that has some."""
        if not self._mask.is_log:
            return True
        start, end = map(self.clamp_position, edit.span)
        if start[0] != end[0] or "\n" in edit.text or "\r" in edit.text:
            stop = end[0] + (end[1] > 0 or start[0] == end[0])
            return self.lines[start[0] : stop] == self.ir_lines[start[0] : stop]
        return get_text_between(self.lines, start, end) == get_text_between(
            self.ir_lines, start, end
        )

    def get_section_at(self, line: int) -> Section:
        return self.sections[self._find_section_index(line)]

    def get_region_at(self, position: Position) -> Region:
        """Return the innermost region whose braces enclose `position`."""
        return self._locate_position(position)[0]

    def get_op_at(self, position: Position) -> Op | None:
        """Return the innermost statement that contains or ends at `position`."""
        region, op = self._locate_position(position)
        return op or region.op

    def get_occurrence_at(self, position: Position) -> tuple[Op, NameOccurrence] | None:
        """Return the name that contains or ends at `position`, with its statement."""
        op = self._locate_position(position)[1]
        if op is None:
            return None
        offset, template = op.get_template_offset(position), op.template
        occurrences = (*template.values, *template.symbols, *op.aliases, *template.labels)
        candidates = [
            occurrence for occurrence in occurrences if occurrence.start <= offset <= occurrence.end
        ]
        return (op, max(candidates, key=attrgetter("start"))) if candidates else None

    def walk_line_range(self, first_line: int, last_line: int) -> Iterator[Op]:
        """Yield the statements that overlap `first_line` to `last_line`, in pre-order."""
        low, high = self._find_section_index(first_line), self._find_section_index(last_line)
        pending: list[Op | Region] = [*reversed(self.sections[low : high + 1])]
        while pending:
            node = pending.pop()
            if isinstance(node, Op):
                yield node
                pending += reversed(node.regions)
            elif first_line <= node.line and node.end[0] <= last_line:
                yield from walk_ops(node.items)
            else:
                first = node.count_statements_up_to((first_line, -1))
                if first and node.items[first - 1].span.end[0] >= first_line:
                    first -= 1
                pending += reversed(
                    node.items[first : node.count_statements_up_to((last_line + 1, -1))]
                )

    def _locate_position(self, position: Position) -> tuple[Region, Op | None]:
        """Return the innermost region at `position`, and its statement there, if any."""
        region: Region = self.get_section_at(position[0])
        while count := region.count_statements_up_to(position):
            op = region.items[count - 1]
            for inner in op.regions:
                if _is_inside(inner, position):
                    region = inner
                    break
            else:
                return region, op if position <= op.get_position(len(op.text)) else None
        return region, None

    def _find_section_index(self, line: int) -> int:
        return max(bisect_right(self.sections, line, key=attrgetter("offset")) - 1, 0)

    def _get_section_start(self, index: int) -> int:
        return self.sections[index].offset if index < len(self.sections) else len(self.lines)

    def _extend_to_markers(self, low: int, high: int) -> tuple[int, int]:
        """Extend the section indices `low` to `high` over adjacent sections with no marker."""
        lines, sections = self.ir_lines, self.sections
        while low and not starts_section(lines[sections[low].offset]):
            low -= 1
        while high < len(sections) and not starts_section(lines[sections[high].offset]):
            high += 1
        return low, high

    def _has_moved_module_start(self, low: int, high: int, change: LineChange) -> bool:
        first, stop = self._get_section_start(low), self._get_section_start(high)
        edited_lines, next_line = (
            change.old_lines + change.new_lines,
            change.first + len(change.new_lines),
        )
        return (
            self._is_tool_output(first)
            and may_move_module_start(self.ir_lines, edited_lines, next_line)
            and self._find_section_starts(first, stop)
            != [each.offset for each in self.sections[low:high]]
        )

    def _is_tool_output(self, marker: int) -> bool:
        return self._mask.is_log or parse_banner(self.ir_lines[marker]) is not None

    def _find_section_starts(self, first: int, stop: int) -> list[int]:
        lines = self.ir_lines
        numbered_lines = enumerate(lines[first + 1 : stop], first + 1)
        markers = [n for n, line in numbered_lines if "/" in line and starts_section(line)]
        starts = []
        for marker, next_marker in pairwise([first, *markers, stop]):
            starts.append(marker)
            if self._is_tool_output(marker):
                starts += find_module_starts(self.lines, lines, marker, next_marker)
        return starts

    def _reparse_sections(self, low: int, high: int, removed: list[Op]) -> Change:
        old = self.sections[low:high]
        new = self._create_sections(old[0].offset, self._get_section_start(high))
        for section in new:
            deque(parse_section(section), maxlen=0)
        self.sections[low:high] = new
        return Change(
            old, _collect_statements(old) + removed, _collect_statements(new), is_structural=True
        )

    def _create_sections(self, first: int, stop: int) -> list[Section]:
        lines, starts = self.ir_lines, self._find_section_starts(first, stop)
        return [Section(lines, start, end - 1) for start, end in pairwise([*starts, stop])]


def _is_inside(region: Region, position: Position) -> bool:
    line = region.line
    start, end = (line, region.column), (line + region.height, region.end_column)
    return start < position < end or (position == end and not region.is_closed)


def _collect_statements(sections: list[Section]) -> list[Op]:
    return [op for section in sections for op in section.items]
