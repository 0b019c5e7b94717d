"""Maps an op to its program point: the last label or assertion before it, or its region's entry."""

from bisect import bisect_right
from collections.abc import Collection, Hashable, Iterator, Sequence
from itertools import islice

from ...parser import Change, Kind, Op, Region
from ...parser.control_flow import (
    build_control_flow_graph,
    has_branches,
)
from ...parser.ops import Trait, find_ops_with_trait, has_trait
from ...parser.scopes import build_value_table
from ...parser.tree import get_position_in_region
from ..graph.block_conditions import MAX_EXACT_BLOCKS, BlockConditions
from ..graph.nodes import ProgramPoint
from .dialect_registry import DialectRegistry

_BLOCKS_PER_STEP = 128


class SectionIndex:
    """Caches that take a pass over a region or a section to fill, and survive local edits."""

    def __init__(self, has_callers_outside: bool) -> None:
        self.has_callers_outside = has_callers_outside
        self.markers: dict[Region, Sequence[Op]] = {}
        self._block_conditions: dict[Region, BlockConditions] = {}
        self.symbol_users: dict[str, list[Op]] | None = None

    def get_block_conditions(self, region: Region) -> BlockConditions:
        if region not in self._block_conditions:
            self._block_conditions[region] = BlockConditions(region)
        return self._block_conditions[region]

    def index_blocks(self, region: Region) -> Iterator[None]:
        """Fill in steps the caches that a query in `region` would otherwise fill in one."""
        while True:
            if len(region.labels) > MAX_EXACT_BLOCKS:
                yield from build_value_table(region)
                yield from _group_steps(build_control_flow_graph(region))
                yield from _group_steps(self.get_block_conditions(region).compute_anchors())
            if region.op is None:
                return
            region = region.op.parent

    def apply_change(self, change: Change) -> list[BlockConditions]:
        """Discard and return the block conditions that `change` has outdated."""
        changed = (*change.removed, *change.added)
        if change.is_structural or any(has_trait(op, Trait.ASSERTION) for op in changed):
            return self.discard_caches({op.parent for op in changed})
        if not changed or not self._block_conditions:
            return []
        outdated = []
        region, index = changed[0].parent, change.first_index
        while True:
            conditions = self._block_conditions.get(region)
            if conditions is not None and conditions.is_outdated_at(index):
                outdated.append(self._block_conditions.pop(region))
            if (owner := region.op) is None:
                return outdated
            region, index = owner.parent, owner.parent.find_index(owner)

    def discard_caches(self, regions: Collection[Region]) -> list[BlockConditions]:
        """Discard what is cached for `regions`, and return their block conditions."""
        for region in regions:
            self.markers.pop(region, None)
        return [each for region in regions if (each := self._block_conditions.pop(region, None))]


class ProgramPoints:
    def __init__(self, section_index: SectionIndex, registry: DialectRegistry) -> None:
        self.section_index = section_index
        self._registry = registry
        self._points: dict[Region | Op, ProgramPoint | None] = {}

    def get_point_before(self, op: Op) -> ProgramPoint | None:
        """Return the point at which `op` executes, or None at the top level of a section."""
        region = op.parent
        if (markers := self.get_markers(region)) and (marker := _find_last_marker(markers, op)):
            return self.get_point_after(marker)
        return self._points.get(region) or self.get_entry_point(region)

    def get_markers(self, region: Region) -> Sequence[Op]:
        """Return the assertions and labels of `region` that start a new point, in source order."""
        markers = self.section_index.markers.get(region)
        if markers is None:
            markers = self.section_index.markers[region] = _find_markers(region)
        return markers

    def get_guard(self, op: Op) -> ProgramPoint | None:
        """Return the nearest point with a condition that dominates `op`, or None."""
        point = self.get_point_before(op)
        return point and point.guard

    def get_point_after(self, marker: Op) -> ProgramPoint:
        """Return the point after `marker`, which is a block label or an assertion."""
        point = self._points.get(marker)
        if point is None:
            registry, is_label = self._registry, marker.kind is Kind.LABEL
            builder = registry.build_block_entry if is_label else registry.build_assertion
            point = self._points[marker] = ProgramPoint(marker, builder)
        return point

    def get_entry_point(self, region: Region) -> ProgramPoint | None:
        points = self._points
        if region not in points:
            # Create the outermost point first, so that no call recurses.
            missing = [region]
            while (op := missing[-1].op) is not None and op.parent not in points:
                missing.append(op.parent)
            for each in reversed(missing):
                points[each] = None if each.op is None else self._create_entry_point(each.op, each)
        return points[region]

    def remove_points(self, keys: Collection[Region | Op]) -> list[Hashable]:
        """Discard the points and caches of regions and markers, and return them as dependencies."""
        regions = [key for key in keys if isinstance(key, Region)]
        points = [point for key in keys if (point := self._points.pop(key, None))]
        return [*points, *self.section_index.discard_caches(regions)]

    def _create_entry_point(self, op: Op, region: Region) -> ProgramPoint:
        point = ProgramPoint(op, self._registry.create_entry_builder(region))
        if not self._registry.is_conditional(op):
            point.guard = self.get_guard(op)
        return point


def _group_steps(steps: Iterator[None]) -> Iterator[None]:
    return islice(steps, _BLOCKS_PER_STEP, None, _BLOCKS_PER_STEP)


def _find_markers(region: Region) -> Sequence[Op]:
    markers = find_ops_with_trait(region.items, Trait.ASSERTION)
    if has_branches(region):
        markers += [label for label in region.labels if label is not region.items[0]]
        markers.sort(key=get_position_in_region)
    return markers or ()


def _find_last_marker(markers: Sequence[Op], op: Op) -> Op | None:
    """Return the last of `markers` before `op`. A label counts as before itself."""
    count = bisect_right(markers, get_position_in_region(op), key=get_position_in_region)
    if count and markers[count - 1] is op and op.kind is not Kind.LABEL:
        count -= 1
    return markers[count - 1] if count else None
