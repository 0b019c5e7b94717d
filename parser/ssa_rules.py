"""The SSA scoping and ordering rules, shared by name resolution and the value checks.

1. A result or block argument is defined in its op's region. An argument in an op's header is
   defined in the region that follows it.
2. A name is defined once in a region. A structured op's region may not shadow an outer name.
3. In a region whose ops execute in order, a definition dominates its uses.
"""

from bisect import bisect
from collections.abc import Iterator

from .control_flow import get_control_flow_graph, has_branches
from .occurrences import NameOccurrence, Role
from .traits import Trait, infer_traits
from .tree import Kind, Op, Region, get_position_in_region

#: The roles of the occurrences that certainly define a value.
DEFINING_ROLES = (Role.RESULT, Role.BINDER)
_RESULT, _LABEL = Role.RESULT, Kind.LABEL


def is_region_argument(op: Op, definition: NameOccurrence) -> bool:
    """Return whether `definition` belongs to a region of `op`, not to the region around `op`."""
    return definition.role is not _RESULT and op.kind is not _LABEL


def get_argument_region_index(op: Op, argument: NameOccurrence) -> int | None:
    """Return the index of the region that follows `argument` in `op`, or None if none does."""
    region_starts = op.template.region_starts
    index = bisect(region_starts, argument.start)
    return index if index < len(region_starts) else None


def is_structured(op: Op) -> bool:
    """Return whether the regions of `op` execute in order and may not shadow outer names."""
    return Trait.STRUCTURED in infer_traits(op.template.name)


def has_ordered_regions(op: Op) -> bool:
    """Return whether `op` is structured or, judging by its name alone, a function."""
    return is_structured(op) or Trait.FUNCTION_LIKE in infer_traits(op.template.name)


def walk_enclosing_scopes(owner: Op | None) -> Iterator[tuple[Op, Region]]:
    """Yield each outer region whose names the regions of `owner` may not redefine.

    Each comes after its item that is or contains `owner`, innermost first.
    """
    while owner is not None and owner.template.is_structured:
        yield owner, owner.parent
        owner = owner.parent.op


def get_ancestor_in_region(op: Op, region: Region) -> Op:
    """Return the item of `region` that is or contains `op`, or else the top-level ancestor."""
    while op.parent is not region and op.parent.op is not None:
        op = op.parent.op
    return op


def violates_dominance(user: Op, definer: Op) -> bool:
    """Return whether `user` may execute before `definer`. Both are items of one region."""
    region = definer.parent
    if region.op is None or user.parent is not region:
        return False
    if not has_branches(region):
        return is_before_definition(user, definer) and has_ordered_regions(region.op)
    graph = get_control_flow_graph(region)
    using_block = graph.get_block(user)
    if not graph.is_reachable(using_block):
        return False
    if using_block.label is not None and using_block.label.offset < definer.offset < user.offset:
        return False
    defining_block = graph.get_block(definer)
    if defining_block is using_block:
        return is_before_definition(user, definer)
    return not graph.is_dominator(defining_block, using_block)


def is_before_definition(user: Op, definer: Op) -> bool:
    """Return whether `user` is `definer` or precedes it. Both are items of one region."""
    return user.offset <= definer.offset and (
        get_position_in_region(user) <= get_position_in_region(definer)
    )
