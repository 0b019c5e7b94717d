"""Resolves value names to definitions, and finds the uses of a definition.

A name is visible in its whole region and in nested regions, and the innermost definition applies.
A name in the header of an unknown op is a use if it is already defined, and otherwise an argument
of the op's regions.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from . import reads
from .binders import Binding
from .document import Document
from .occurrences import Role
from .positions import Position, Span
from .scopes import get_definition_sort_key, get_value_table, is_certain_definition
from .ssa_rules import (
    get_ancestor_in_region,
    is_region_argument,
    violates_dominance,
    walk_enclosing_scopes,
)
from .template_index import MAX_RESULTS
from .tree import Kind, Op, Region, Value, get_position_in_region, walk_ops

_ASSIGNMENT = re.compile(r"\s*+(?:=|as\b)")
_USE, _MAYBE_BINDER = Role.USE, Role.MAYBE_BINDER


def resolve_value(op: Op, index: int) -> Value | None:
    """Return the value at occurrence `index` of `op`. None if undefined or `#n` is out of range."""
    return resolve_unambiguous(op, index) or _resolve_slow_path(op, index).value


def resolve_valid_use(op: Op, index: int) -> Value | None:
    """As `resolve_unambiguous`, but also None for an SSA violation. For facts and fixes."""
    value = resolve_unambiguous(op, index)
    if value is None:
        return None
    definer, defining_index, _ = value
    if definer is op and defining_index == index:
        return value
    region = definer.parent
    # Only a signature refers to the arguments of an op without regions.
    if (definer.regions or definer is op) and is_region_argument(
        definer, definer.template.values[defining_index]
    ):
        owner: Op | None = definer
    else:
        owner, user = region.op, op if op.parent is region else get_ancestor_in_region(op, region)
        if (user.offset <= definer.offset or region.labels) and violates_dominance(user, definer):
            return None
    if owner is not None and owner.template.is_structured:
        return None if _is_defined_outside(owner, definer.names[defining_index]) else value
    return value


def _is_defined_outside(owner: Op, name: str) -> bool:
    """Return whether `name` is defined in a scope that the regions of `owner` may not shadow."""
    for ancestor, region in walk_enclosing_scopes(owner):
        if name in (region.definitions or get_value_table(region)):
            outer = _look_up_name(region, name, ancestor)
            if outer.is_earlier and outer.value is not None and is_certain_definition(outer.value):
                return True
    return False


def resolve_unambiguous(op: Op, index: int) -> Value | None:
    """As `resolve_value`, but None if the name is redefined or an unknown op may rebind it."""
    reads.record(op)
    if index in op.template.plain_uses:
        name, region = op.names[index], op.parent
        while True:
            value = (region.definitions or get_value_table(region)).get(name)
            if value is not None:
                if name in region.conflicts:
                    break
                reads.record(value[0])
                return value
            if region.op is None:
                break
            region = region.op.parent
    resolution = _resolve_slow_path(op, index)
    return resolution.value if resolution.is_certain else None


def look_up_value(region: Region, name: str) -> Value | None:
    """Return the value that `name` resolves to at the end of `region`."""
    return _look_up_name(region, name, None).value


class _Resolution(NamedTuple):
    value: Value | None
    is_certain: bool
    #: Whether the definition precedes the op from which it was looked up.
    is_earlier: bool = True


_UNDEFINED = _Resolution(None, False)


def _resolve_slow_path(op: Op, index: int) -> _Resolution:
    occurrence = op.template.values[index]
    if occurrence.role is not _USE and occurrence.role is not _MAYBE_BINDER:
        return _Resolution((op, index, 0), True)
    resolution = _look_up_name(op.parent, op.names[index], op)
    if index in op.template.possible_binders:
        resolution = _resolve_in_header(op, index, resolution)
    if resolution.value is None or not occurrence.number:
        return resolution
    definer, defining_index, _ = resolution.value
    definition = definer.template.values[defining_index]
    if definition.role is Role.RESULT and occurrence.number < min(definition.number, MAX_RESULTS):
        return _Resolution((definer, defining_index, occurrence.number), resolution.is_certain)
    return _UNDEFINED


def _resolve_in_header(op: Op, index: int, outer: _Resolution) -> _Resolution:
    """Resolve the possible binder at `index` of `op`, given its `outer` resolution."""
    template, name, binding = op.template, op.names[index], op.template.possible_binders[index]
    next_region = bisect_left(template.region_starts, template.values[index].start)
    following = op.regions[next_region : next_region + 1] if next_region else op.regions
    regions = [region for region in following if not _declares_arguments(region)]
    # `if (%x = %y) {^bb0(%x: T): ...}` names its arguments twice.
    is_assigned = _ASSIGNMENT.match(template.text, template.values[index].end)
    if following and not regions and (outer.value or not is_assigned):
        return outer
    resolution = _choose_use_or_binder((op, index, 0), outer)
    if resolution.value != (op, index, 0):
        return resolution
    # A signature may refer to its own arguments: `@f(%x: T) -> %x`.
    if template.symbols and not template.results and binding is not Binding.LIKELY:
        argument = _find_argument(op, name, index)
        if argument != index:
            return _Resolution((op, argument, 0), resolution.is_certain)
    return (
        resolution if binding is not Binding.UNLIKELY or _is_named_in(regions, name) else _UNDEFINED
    )


def _find_argument(op: Op, name: str, default: int) -> int:
    index = -1
    with suppress(ValueError):
        while op.template.values[index := op.names.index(name, index + 1)].role is _USE:
            pass
        return index
    return default


def _look_up_name(region: Region, name: str, user: Op | None) -> _Resolution:
    headers: list[Value] = []
    resolution = _UNDEFINED
    while True:
        found = get_value_table(region).get(name)
        if found is not None:
            conflicts = region.conflicts.get(name, [found])
            # The names that a header may bind are sorted first.
            first = next(
                (n for n, conflict in enumerate(conflicts) if is_certain_definition(conflict)),
                len(conflicts),
            )
            if certain := conflicts[first:] if first else conflicts:
                resolution = _find_nearest_definition(region, certain, user)
                break
            if not _declares_arguments(region):
                headers.append(max(conflicts, key=_rank_binder))
        if region.op is None:
            break
        user, region = region.op, region.op.parent
    for header in reversed(headers):
        resolution = _choose_use_or_binder(header, resolution)
    if resolution.value is not None:
        reads.record(resolution.value[0])
    return resolution


def _choose_use_or_binder(header: Value, outer: _Resolution) -> _Resolution:
    """Choose between `header`, a possible binder, and the `outer` resolution of its name."""
    if outer.value is None:
        return _Resolution(header, True)
    template = header[0].template
    occurrence = template.values[header[1]]
    if occurrence.role is _MAYBE_BINDER:
        # MLIR prints an argument as `%x: T` and an operand as `%x : T`.
        shadows = not outer.is_earlier or template.text.startswith(":", occurrence.end)
        return _Resolution(header if shadows else outer.value, False)
    return outer if outer.is_earlier else outer._replace(is_certain=False)


def _rank_binder(header: Value) -> tuple[bool, int]:
    """Rank `header`: the last name written like a binder is highest, then the first other name."""
    is_likely_binder = header[0].template.values[header[1]].role is _MAYBE_BINDER
    return is_likely_binder, header[1] if is_likely_binder else -header[1]


def _find_nearest_definition(
    region: Region, conflicts: list[Value], user: Op | None
) -> _Resolution:
    """Resolve to the last of `conflicts` before `user` in `region`, or else to the first."""
    count = len(conflicts)
    if user is not None:
        count = bisect_left(
            conflicts,
            (*get_position_in_region(user), 0),
            key=partial(get_definition_sort_key, region),
        )
    return _Resolution(conflicts[max(count - 1, 0)], len(conflicts) == 1, count > 0)


def _declares_arguments(region: Region) -> bool:
    return bool(region.items and region.items[0].kind is Kind.LABEL and region.items[0].names)


def _is_named_in(regions: list[Region], name: str) -> bool:
    inside = (inner for region in regions for inner in region.walk_ops())
    return any(name in inner.source and name in inner.names for inner in inside)


def get_value_name(value: Value) -> str:
    """Return the name of `value`: `%x`, or `%x#1` for a member of a result pack."""
    op, index, number = value
    occurrence = op.template.values[index]
    is_packed = occurrence.role is Role.RESULT and occurrence.number > 1
    return f"{op.names[index]}#{number}" if is_packed else op.names[index]


def get_value_span(value: Value) -> Span:
    return value[0].get_name_span(value[1])


def get_results(op: Op) -> list[Value]:
    return [(op, index, number) for index, number in op.template.results]


def get_defined_values(op: Op) -> list[Value]:
    """Return the results of `op`, then the arguments that its header or block label binds."""
    values, template = get_results(op), op.template
    for occurrence in template.values:
        value = op, occurrence.index, 0
        may_bind = occurrence.index in template.possible_binders
        if occurrence.role is Role.BINDER or (
            may_bind and resolve_value(op, occurrence.index) == value
        ):
            values.append(value)
    return values


def find_uses(value: Value) -> Iterator[tuple[Op, int]]:
    """Yield each op that uses `value`, with the occurrence index, in source order."""
    definer, defining_index, _ = value
    name = definer.names[defining_index]
    is_local = definer.template.values[defining_index].role is not Role.RESULT
    scope = [definer] if is_local and definer.kind is not Kind.LABEL else definer.parent.items
    reads.record((definer.parent, name))
    for op in walk_ops(scope):
        if name in op.source:
            for index, other in enumerate(op.names):
                is_definition = op is definer and index == defining_index
                if other == name and not is_definition and resolve_value(op, index) == value:
                    yield op, index


def find_visible_values(document: Document, position: Position) -> Iterator[Value]:
    """Yield the values that are defined before `position` and in scope there, nearest first."""
    region = document.get_region_at(position)
    count = region.count_statements_up_to(position)
    if count and position[0] <= region.items[count - 1].span.end[0]:
        count -= region.items[count - 1].kind is not Kind.LABEL  # The op that is being typed.
    seen: set[str] = set()
    while True:
        owner = region.op
        for index in range(count - 1, -1, -1):
            op = region.items[index]
            yield from _filter_unseen(
                get_defined_values(op) if op.kind is Kind.LABEL else get_results(op), seen
            )
        if owner is None:
            return
        bound = get_defined_values(owner)[len(owner.template.results) :]
        yield from _filter_unseen(
            [v for v in bound if look_up_value(region, owner.names[v[1]]) == v], seen
        )
        region = owner.parent
        count = region.find_index(owner)


def _filter_unseen(values: list[Value], seen: set[str]) -> list[Value]:
    values = [value for value in values if value[0].names[value[1]] not in seen]
    seen.update(op.names[index] for op, index, _ in values)
    return values
