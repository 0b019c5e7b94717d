"""Sections, regions and statements.

A statement's line is stored relative to its region, and a region's relative to its op, so an
inserted line shifts only the later siblings of its ancestors. Statements are parsed lazily.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import accumulate
from operator import attrgetter
from typing import Any, NamedTuple

from . import reads
from .banners import Banner, parse_banner
from .occurrences import NameOccurrence
from .positions import Position, Span, advance_position
from .templates import OpTemplate, split_template
from .tokens import PLACEHOLDER, REGION_MARKER

#: The defining statement, the occurrence index in it, and the result number within a pack.
Value = tuple["Op", int, int]

#: Orders the statements of one region.
get_position_in_region = attrgetter("offset", "column")
_get_text_offset = attrgetter("text_offset")


class Kind(Enum):
    OPERATION = auto()
    LABEL = auto()
    ALIAS = auto()
    METADATA = auto()
    INVALID = auto()


class ParseErrorKind(Enum):
    STATEMENT = auto()
    UNCLOSED_REGION = auto()
    UNCLOSED_DICTIONARY = auto()
    STRAY_BRACE = auto()
    LIMIT = auto()


class ParseError(NamedTuple):
    """A statement's syntax error, at an offset into its text."""

    cause: ParseErrorKind
    offset: int
    message: str


class Op:
    """A statement: an operation, a block label, an alias definition or invalid text."""

    __slots__ = (
        "_names",
        "_template",
        "column",
        "kind",
        "offset",
        "parent",
        "parse_error",
        "regions",
        "source",
    )
    _names: Sequence[str]

    def __init__(self, kind: Kind, parent: Region, offset: int, column: int, source: str) -> None:
        self.kind = kind
        self.parent = parent
        #: Lines from the start of the parent region.
        self.offset = offset
        self.column = column
        #: `text`, perhaps indented: an op that has a line to itself shares that line's string.
        self.source = source
        self.regions: Sequence[Region] = ()
        self.parse_error: ParseError | None = None
        self._template: OpTemplate | None = None

    def __repr__(self) -> str:
        return f"Op({self.text[:80]!r})"

    @property
    def text(self) -> str:
        """The statement as written, with `REGION_MARKER` for each region and `\\n` line ends."""
        return self.source.lstrip()

    @property
    def template(self) -> OpTemplate:
        template = self._template
        if template is None:
            template, self._names = split_template(self.source)
            self._template = template
        return template

    @property
    def names(self) -> Sequence[str]:
        """The value names by occurrence index, with their sigil and without `#n`."""
        if self._template is None:
            self._template, self._names = split_template(self.source)
        return self._names

    def split_source(self) -> tuple[OpTemplate, Sequence[str]]:
        """Return `template` and `names` in one call, for a walk over every op."""
        if self._template is None:
            self._template, self._names = parts = split_template(self.source)
            return parts
        return self._template, self._names

    @property
    def aliases(self) -> tuple[NameOccurrence, ...]:
        """The template's aliases, then those in the trailing `loc(...)` that it omits."""
        template = self.template
        if self.source[-1] != ")" or "loc(" not in self.source:
            return template.aliases
        return template.get_aliases_with_location(
            self.text[self._to_text_offset(len(template.text)) :]
        )

    @property
    def has_parse_error(self) -> bool:
        return self.parse_error is not None

    def walk_outwards(self) -> Iterator[Op]:
        """Yield this op and then its ancestors, innermost first."""
        op: Op | None = self
        while op is not None:
            yield op
            op = op.parent.op

    @property
    def line(self) -> int:
        return self.parent.line + self.offset

    @property
    def start(self) -> Position:
        return self.line, self.column

    @property
    def span(self) -> Span:
        return Span(self.start, self.get_position(len(self.text)))

    def get_span(self, start: int, end: int) -> Span:
        """Return the document span of the template offsets `start` to `end`."""
        first, last = self._to_text_offset(start), self._to_text_offset(end)
        return Span(self.get_position(first), self.get_position(last))

    def get_text(self, start: int, end: int) -> str:
        """Return the source text, with real names, of the template offsets `start` to `end`."""
        return self.text[self._to_text_offset(start) : self._to_text_offset(end)]

    def get_name_span(self, index: int) -> Span:
        """Return the span of the value name at occurrence `index`, without any `#n`."""
        start = self.template.values[index].start
        if not start:  # Fast path for a first result, where most inlay hints are.
            line, column = self.line, self.column
            return Span((line, column), (line, column + len(self._names[0])))
        return self.get_span(start, start + len(PLACEHOLDER))

    def get_template_offset(self, position: Position) -> int:
        """Return the template offset of `position`. One inside a value name maps into `%0`."""
        offset = self.get_offset(position)
        for value, name in zip(self.template.values, self.names, strict=True):
            if offset <= value.start:
                break
            if offset < value.start + len(name):
                return value.start + 1
            offset -= len(name) - len(PLACEHOLDER)
        return offset

    def get_position(self, offset: int) -> Position:
        """Return the document position of `offset` into `text`."""
        if self.regions and (count := self.count_regions_before(offset - len(REGION_MARKER) + 1)):
            region = self.regions[count - 1]
            return advance_position(
                region.end, self.text, region.text_offset + len(REGION_MARKER), offset
            )
        return advance_position(self.start, self.text, 0, offset)

    def count_regions_before(self, offset: int) -> int:
        """Return the number of regions that start before `offset` into `text`."""
        return bisect_left(self.regions, offset, key=_get_text_offset)

    def get_offset(self, position: Position) -> int:
        """Return the offset of `position` in `text`. One inside a region maps into its marker."""
        offset, (line, column) = 0, self.start
        for region in self.regions:
            if position <= region.start:
                break
            if position < region.end:
                return region.text_offset + 1
            offset, (line, column) = region.text_offset + len(REGION_MARKER), region.end
        text = self.text
        for _ in range(position[0] - line):
            offset, column = text.find("\n", offset) + 1 or len(text), 0
        return offset + position[1] - column

    def _to_text_offset(self, offset: int) -> int:
        count = self.template.count_values_before(offset)
        return offset + _sum_name_lengths(self.names, count) - count * len(PLACEHOLDER)


class Region:
    """The statements between a pair of braces. Block labels are siblings of the ops."""

    __slots__ = (
        "_labels",
        "closer_limit",
        "column",
        "conflicts",
        "control_flow_graph",
        "definitions",
        "depth",
        "end_column",
        "height",
        "indent",
        "is_closed",
        "items",
        "offset",
        "op",
        "section",
        "symbols",
        "text_offset",
    )
    #: The names with several definitions or a possible binder here, with those in order.
    conflicts: dict[str, list[Value]]

    def __init__(
        self, op: Op | None, section: Section, offset: int, column: int, indent: int, depth: int
    ) -> None:
        self.op = op
        self.section = section
        self.items: list[Op] = []
        #: Lines from the start of its op to its `{`.
        self.offset = offset
        self.column = column
        #: Lines from its `{` to its `}`.
        self.height = 0
        self.end_column = 0
        #: The offset of its marker in its op's text.
        self.text_offset = 0
        #: The indentation of its op, at which its `}` is expected.
        self.indent = indent
        #: The maximum indentation of a `}` that closes this region.
        self.closer_limit = indent
        self.depth = depth
        self.is_closed = False
        # Tables, built lazily and updated after edits: see `scopes`.
        self.definitions: dict[str, Value] | None = None
        self.symbols: dict[str, list[Op]] | None = None
        self._labels: list[Op] | None = None
        #: The cached result of `control_flow.get_control_flow_graph`.
        self.control_flow_graph: Any = None

    @property
    def line(self) -> int:
        line, op = self.offset, self.op
        while op is not None:
            region = op.parent
            line += op.offset + region.offset
            op = region.op
        return line

    @property
    def start(self) -> Position:
        return self.line, self.column

    @property
    def end(self) -> Position:
        return self.line + self.height, self.end_column

    @property
    def span(self) -> Span:
        """From before its `{` to after its `}`."""
        return Span(self.start, self.end)

    @property
    def labels(self) -> list[Op]:
        if self._labels is None:
            label = Kind.LABEL
            self._labels = [op for op in self.items if op.kind is label]
        return self._labels

    def find_index(self, op: Op) -> int:
        return bisect_left(self.items, (op.offset, op.column), key=get_position_in_region)

    def count_statements_up_to(self, position: Position) -> int:
        """Return the number of statements that start at or before `position`."""
        relative_position = position[0] - self.line, position[1]
        return bisect_right(self.items, relative_position, key=get_position_in_region)

    def walk_ops(self) -> Iterator[Op]:
        """Yield every statement in this region, at any depth, in source order."""
        reads.record(self)
        return walk_ops(self.items)

    def replace_items(self, first: int, last: int, ops: list[Op], changed: list[Op]) -> None:
        """Replace `items[first:last]` with `ops`. `changed` are the added and removed ops."""
        if any(op.kind is Kind.LABEL for op in changed):
            self._labels = None
        self.items[first:last] = ops


class Section(Region):
    """The text from one `// -----` or dump banner to the next. Sections share no names."""

    __slots__ = ("banner", "lines", "misindented", "ops_with_errors", "unreliable_names")

    def __init__(self, lines: list[str], first_line: int, last_line: int) -> None:
        super().__init__(None, self, first_line, 0, -1, 0)
        self.height = last_line - first_line
        self.end_column = len(lines[last_line])
        #: The lines of the whole document.
        self.lines = lines
        self.banner: Banner | None = parse_banner(lines[first_line])
        #: The statements that have a syntax error, at any depth.
        self.ops_with_errors: set[Op] = set()
        #: The statements whose indentation disagrees with the braces.
        self.misindented: set[Op] = set()
        #: The names whose definition a syntax error may hide. Any edit invalidates them.
        self.unreliable_names: set[str] | None = None

    @property
    def has_syntax_error(self) -> bool:
        reads.record((self, reads.HAS_SYNTAX_ERROR))
        return bool(self.ops_with_errors)


_MAX_UNCACHED_NAME_COUNT = 32
_cached_prefix_sums: tuple[Sequence[str], list[int]] = (), []


def _sum_name_lengths(names: Sequence[str], count: int) -> int:
    """Return the total length of `names[:count]`. Prefix sums are cached for long signatures."""
    global _cached_prefix_sums
    if count <= _MAX_UNCACHED_NAME_COUNT:
        return sum(map(len, names[:count]))
    if _cached_prefix_sums[0] is not names:
        _cached_prefix_sums = names, [0, *accumulate(map(len, names))]
    return _cached_prefix_sums[1][count]


def walk_ops(ops: Iterable[Op]) -> Iterator[Op]:
    """Yield `ops` and their nested statements in source order."""
    pending = [iter(ops)]
    while pending:
        for op in pending[-1]:
            yield op
            if op.regions:
                for region in reversed(op.regions):
                    pending.append(iter(region.items))
                break
        else:
            pending.pop()
