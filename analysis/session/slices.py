"""Numbers backward slices by their structure, so that ops with equal slices share query results.

The slice of an op has the definitions of some of its operands, transitively, and the loops around
it. Equal slices have the same templates, connected in the same way, so they have equal facts
whatever their names. Numbering a slice builds no graph node, except for an unconstrained input.

An op has no slice if its facts can depend on anything else, such as a guard, a block argument, a
loop-carried value, a call or a hypothesis.
"""

from collections.abc import Callable, Hashable
from itertools import count
from typing import Any, TypeVar

from ...parser import Op, Region, Role, Value, get_symbol_name, reads, resolve_valid_use
from ...parser.ops import ParsedOp, Trait, get_declared_type, parse_op
from ..dialects.kernels import find_kernel
from ..transfer.sources import Opaque
from .analysis import Analysis

T = TypeVar("T")

_MAX_SLICE_SIZE = 24
_MAX_DEPTH = 12
# Bounds the memory, and the time that an edit takes to free it.
_MAX_CACHE_SIZE = 4096
_DEFINING_ROLES = (Role.RESULT, Role.BINDER)


def reuse_result(
    analysis: Analysis,
    op: Op,
    occurrences: tuple[int, ...],
    query: Callable[..., T],
    *arguments: Hashable,
) -> T:
    """Return `query(analysis, op, *arguments)`, or its result for an op with an equal slice.

    `query` may read only the template of `op`, its reachability and the facts of its operands at
    `occurrences`. Its result must not refer to an op, a node or a name. After the call, the nodes
    of those operands may be unsolved.
    """
    index: SliceIndex | None = analysis.version_cache.get(SliceIndex)
    if index is None:
        index = analysis.version_cache[SliceIndex] = SliceIndex(analysis)
    number = index.get_slice_number(op, occurrences)
    if number is None:
        return query(analysis, op, *arguments)
    key = number, query, arguments
    if key not in index.results:
        index.results[key] = query(analysis, op, *arguments)
    result: T = index.results[key]
    return result


class Slice:
    __slots__ = ("member_numbers", "members", "number")

    def __init__(self, number: int, members: set[Hashable], member_numbers: set[int]) -> None:
        self.number = number
        #: Its ops and the nodes of its inputs, which are keys of `parser.reads`.
        self.members = members
        #: The number of the slice of each of `members`.
        self.member_numbers = member_numbers


class SliceIndex:
    """The slices of one version of a document."""

    def __init__(self, analysis: Analysis) -> None:
        #: The results of queries, by a key that includes the number of a slice.
        self.results: dict[Hashable, Any] = {}
        self._analysis = analysis
        self._numbers: dict[Hashable, int] = {}
        self._next_numbers = count()
        self._slices: dict[Hashable, Slice | None] = {}
        self._region_slices: dict[Region, Slice | None] = {}

    def get_slice_number(self, op: Op, occurrences: tuple[int, ...]) -> int | None:
        """Return the number of the slice of `op` and its operands at `occurrences`, or None."""
        if len(self._slices) > _MAX_CACHE_SIZE:
            self._slices.clear()
            self._region_slices.clear()
        if len(self._numbers) > _MAX_CACHE_SIZE:
            self._numbers.clear()
            self.results.clear()
        op_slice = self._get_op_slice(op, occurrences, _MAX_DEPTH)
        if op_slice is None:
            return None
        reads.record_all(op_slice.members)
        return op_slice.number

    def _get_op_slice(self, op: Op, occurrences: tuple[int, ...], depth: int) -> Slice | None:
        region = op.parent
        if region not in self._region_slices:
            self._region_slices[region] = self._compute_region_slice(region, depth - 1)
        region_slice = self._region_slices[region]
        if region_slice is None or not depth:
            return None
        key = op, occurrences
        if key not in self._slices:
            self._slices[key] = self._compute_op_slice(op, occurrences, region_slice, depth - 1)
        return self._slices[key]

    def _compute_op_slice(
        self, op: Op, occurrences: tuple[int, ...], region_slice: Slice, depth: int
    ) -> Slice | None:
        template, slices = op.template, self._slices
        # Whether a type alias is defined depends on the position of `op`.
        if op.parse_error or (template.aliases and "!" in template.text):
            return None
        structure: list[Hashable] = [template, occurrences, region_slice.number]
        if template.aliases:
            structure.append(op.parent.section)
        members, member_numbers = {op, *region_slice.members}, set(region_slice.member_numbers)
        for occurrence in occurrences:
            value = resolve_valid_use(op, occurrence)
            if value is None:
                return None
            if value not in slices:
                slices[value] = self._compute_value_slice(value, depth)
            value_slice = slices[value]
            if value_slice is None:
                return None
            structure.append(value_slice.number)
            members |= value_slice.members
            member_numbers |= value_slice.member_numbers
        number = self._get_number(tuple(structure))
        member_numbers.add(number)
        # If two members were equal, the number would not tell them from one value with two uses.
        is_unambiguous = len(member_numbers) == len(members) <= _MAX_SLICE_SIZE
        return Slice(number, members, member_numbers) if is_unambiguous else None

    def _compute_region_slice(self, region: Region, depth: int) -> Slice | None:
        """Return the slice of the entry of `region`, if that is the only program point in it."""
        op = region.op
        if op is None or depth <= 0 or len(op.regions) > 1 or not region.items or region.labels:
            return None
        parsed, graph = parse_op(op), self._analysis.get_graph(op)
        if Trait.COUNTED_LOOP in parsed.traits and parsed.is_parsed:
            region_slice = self._get_op_slice(op, get_bound_operands(parsed), depth)
        elif Trait.FUNCTION in parsed.traits and get_symbol_name(op):
            if graph.proved.hypotheses:
                return None
            is_kernel = bool(find_kernel(region.items[0]))
            region_slice = Slice(self._get_number(is_kernel), set(), set())
        else:
            return None
        return None if graph.points.get_markers(region) else region_slice

    def _compute_value_slice(self, value: Value, depth: int) -> Slice | None:
        op, occurrence, _ = value
        parsed = parse_op(op)
        if _depends_only_on_operands(parsed) and not op.regions:
            return self._get_op_slice(op, parsed.operands, depth)
        if Trait.COUNTED_LOOP in parsed.traits:
            variables = parsed.arguments[: len(parsed.arguments) - count_carried_values(parsed)]
            if occurrence not in variables:
                return None
            loop_slice = self._get_op_slice(op, get_bound_operands(parsed), depth)
            if loop_slice is None:
                return None
            number = self._get_number((loop_slice.number, occurrence))
            return Slice(number, loop_slice.members, loop_slice.member_numbers)
        definition, type_text = self._analysis.get_definition(value), get_declared_type(value)
        is_certain = op.template.values[occurrence].role in _DEFINING_ROLES
        if (
            definition.width is None
            or parsed.operation
            or not is_certain
            or "!" in (type_text or "")
        ):
            return None
        self._analysis.get_state(definition)
        if type(definition.transfer_function) is not Opaque:
            return None
        number = self._get_number((parsed.name, type_text, value[1:]))
        return Slice(number, {definition}, {number})

    def _get_number(self, structure: Hashable) -> int:
        return self._numbers.setdefault(structure, next(self._next_numbers))


def count_carried_values(loop: ParsedOp) -> int:
    """Return the number of loop-carried values of `loop`, which excludes reductions."""
    return 0 if Trait.REDUCTION_LOOP in loop.traits else len(loop.result_types)


def get_bound_operands(loop: ParsedOp) -> tuple[int, ...]:
    """Return the operands of the counted `loop`, without the initial loop-carried values."""
    return loop.operands[: len(loop.operands) - count_carried_values(loop)]


def _depends_only_on_operands(parsed: ParsedOp) -> bool:
    """Return whether `parsed` has one result, whose builder reads no op but its operands'."""
    traits = parsed.traits
    return (
        parsed.is_parsed
        and len(parsed.result_types) == 1
        and bool(parsed.operation or Trait.CONSTANT in traits or Trait.AFFINE_COMPUTATION in traits)
    )
