"""Masks as conjunctions of `lane < bound`, and the transfer functions that decide them."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ..algebra.constraint_context import ConstraintContext, Equal, Variable
from ..algebra.linear import Linear, LinearError
from ..algebra.queries import prove_fact
from ..domains.integers.fixed_width_range import FixedWidthRange, get_bounds
from ..domains.integers.strided_interval import ANY, StridedInterval
from ..graph.environment import AbstractEnvironment
from ..graph.nodes import Definition, TransferFunction, ValueState
from .comparisons import FALSE, TRUE, Compare, Select
from .lanes import (
    Coordinate,
    Coordinates,
    Rearrangement,
    Splat,
    Step,
    VectorScale,
    compose_coordinates,
)
from .operations import Binary
from .sources import Copy

_MAX_VISITED = 32
"""The maximum number of definitions that one traversal expands."""
_UNDECIDED = FixedWidthRange.create_unknown(1)


class LaneCount(NamedTuple):
    """The size of one dimension: `base`, times vscale if `is_scalable`."""

    base: int
    is_scalable: bool = False


LaneShape = tuple[LaneCount, ...]


class LaneBound(NamedTuple):
    """Sets the lanes below `value` along `axis`. Variable i of `value` is `operands[i]`.

    If `axis` is None, it sets every lane if `value` is positive, and otherwise none.
    """

    axis: int | None
    value: Linear
    operands: tuple[Definition, ...]

    def get_lane_count(self, shape: LaneShape) -> LaneCount:
        """Return the least `value` that sets every lane of a mask of `shape`."""
        return LaneCount(1) if self.axis is None else shape[self.axis]


class MaskTerms(NamedTuple):
    """A mask of `shape`: the conjunction of `bounds` and of some lane of each of `conditions`."""

    shape: LaneShape
    bounds: list[LaneBound]
    conditions: list[Definition]


class CreateMask(TransferFunction):
    """Sets the lanes whose index along each axis is less than the operand of that axis."""

    __slots__ = ("shape",)

    def __init__(self, shape: LaneShape, *bounds: Definition) -> None:
        super().__init__(*bounds)
        self.shape = shape

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> ValueState:
        return ValueState(decide_mask(environment, decompose_mask(environment, self, self.shape)))


class MaskRearrangement(Rearrangement):
    """A part of a mask, which may be decided although the whole mask is not."""

    __slots__ = ("shape",)

    def __init__(self, source: Definition, coordinates: Coordinates, shape: LaneShape) -> None:
        super().__init__(source, coordinates)
        self.shape = shape

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> ValueState:
        if operands[0].signed.value is not None:
            return ValueState(operands[0])
        # An unrolled mask has many parts, so the range of a bound is not proved again for each.
        terms = decompose_mask(environment, self, self.shape)
        return ValueState(decide_mask(environment, terms, trusts_ranges=True))


def decompose_mask(
    environment: AbstractEnvironment, mask: Definition | TransferFunction, shape: LaneShape
) -> MaskTerms:
    """Return the terms of `mask`, whose inputs must be solved in `environment`."""
    decomposer = _MaskDecomposer(environment, shape)
    coordinates = tuple(map(Coordinate, range(len(shape))))
    if isinstance(mask, Definition):
        decomposer.add_definition(mask, coordinates)
    elif not decomposer.expand_function(mask, coordinates):
        decomposer.terms.conditions.append(mask.operands[0])
    return decomposer.terms


def decide_mask(
    environment: AbstractEnvironment, terms: MaskTerms, trusts_ranges: bool = False
) -> FixedWidthRange:
    """Return the range of each lane of the mask `terms`. See `decide_bound` for `trusts_ranges`."""
    decisions = {
        decide_bound(environment, bound, terms.shape, trusts_ranges) for bound in terms.bounds
    }
    decisions.update(decide_condition(environment, each) for each in terms.conditions)
    return FALSE if FALSE in decisions else _UNDECIDED if decisions - {TRUE} else TRUE


def decide_bound(
    environment: AbstractEnvironment,
    bound: LaneBound,
    shape: LaneShape,
    trusts_ranges: bool = False,
) -> FixedWidthRange:
    """Return TRUE if `bound` sets every lane of `shape`, and FALSE if it sets none.

    With `trusts_ranges`, the relations of a sole operand are not given to the prover.
    """
    sole_range = environment.get_range(bound.operands[0]) if len(bound.operands) == 1 else None
    if sole_range and (trusts_ranges or not sole_range.signed.modulus):
        _, _, low, high = _evaluate_interval(bound.value, sole_range.signed)
    else:
        _, _, low, high = prove_value(environment, bound.value, bound.operands)
    if high is not None and high <= 0:
        return FALSE
    lane_count = bound.get_lane_count(shape)
    if lane_count.is_scalable:
        is_full = covers_lanes(environment, bound.value, bound.operands, lane_count)
    else:
        is_full = low is not None and low >= lane_count.base
    return TRUE if is_full else _UNDECIDED


@lru_cache(1024)
def _evaluate_interval(value: Linear, operand: StridedInterval) -> StridedInterval:
    return prove_fact(value, (0,), ConstraintContext((Variable(operand),))) or ANY


def decide_condition(environment: AbstractEnvironment, condition: Definition) -> FixedWidthRange:
    """Return the range of `condition`. A comparison is re-evaluated under the path condition."""
    value_range, function = environment.get_range(condition), condition.transfer_function
    if value_range == _UNDECIDED and isinstance(function, Compare):
        lhs, rhs = map(environment.get_range, function.operands)
        if lhs and rhs:
            return function.compute_result(environment, lhs, rhs).value_range
    return value_range or _UNDECIDED


def prove_value(
    environment: AbstractEnvironment, value: Linear, operands: tuple[Definition, ...]
) -> StridedInterval:
    """Return the fact of `value`, whose variable i is `operands[i]`."""
    constraint_context, numbers = environment.extract_constraints(operands)
    return prove_fact(value, numbers, constraint_context) or ANY


def covers_lanes(
    environment: AbstractEnvironment,
    value: Linear,
    operands: tuple[Definition, ...],
    lane_count: LaneCount,
) -> bool:
    """Return whether `value`, whose variable i is `operands[i]`, is at least `lane_count`."""
    if not lane_count.is_scalable:
        return prove_value(environment, value - lane_count.base, operands).is_nonnegative
    slack = value - Linear.from_variable(len(operands)) * lane_count.base
    return any(
        prove_value(environment, slack, (*operands, scale)).is_nonnegative
        for scale in _find_vector_scales(operands)
    )


def _find_vector_scales(definitions: tuple[Definition, ...]) -> Iterator[Definition]:
    """Yield the vscale values among the nearest transitive operands of `definitions`."""
    pending = list(definitions)
    for definition in pending:
        function = definition.transfer_function
        if isinstance(function, VectorScale):
            yield definition
        elif function is not None and len(pending) < _MAX_VISITED:
            pending += [each for each in function.operands if each not in pending]


@lru_cache(1024)
def _create_difference(subtrahend_count: int, offset: int) -> Linear:
    """Return variable 0, minus the next `subtrahend_count` variables, minus `offset`."""
    minuend, *subtrahends = map(Linear.from_variable, range(subtrahend_count + 1))
    return minuend - sum(subtrahends, Linear.from_constant(offset))


class _NotLinearError(Exception):
    """The lanes of a value are not a linear form of the lane indices and of scalars."""


class _MaskDecomposer:
    """Collects `terms`. The variables of its linear forms are scalars and lane indices."""

    def __init__(self, environment: AbstractEnvironment, shape: LaneShape) -> None:
        self.environment = environment
        self.terms = MaskTerms(shape, [], [])
        self._variables: dict[Definition | int, Linear] = {}
        self._budget = _MAX_VISITED

    def add_definition(self, mask: Definition, coordinates: Coordinates) -> None:
        """Add the terms of the lanes of `mask` at `coordinates`."""
        self._budget -= 1
        if self._budget < 0 or not self.expand_function(mask.transfer_function, coordinates):
            self.terms.conditions.append(mask)

    def expand_function(self, function: TransferFunction | None, coordinates: Coordinates) -> bool:
        """Add the terms of the result of `function`. Return False if it has no such structure."""
        match function:
            case CreateMask() if len(function.operands) == len(coordinates):
                for bound, coordinate in zip(function.operands, coordinates, strict=True):
                    axis, offset, indices = coordinate
                    value = _create_difference(len(indices), offset)
                    self.terms.bounds.append(LaneBound(axis, value, (bound, *indices)))
            case Rearrangement(coordinates=tuple(inner)):
                composed = compose_coordinates(inner, coordinates)
                if composed is None:
                    return False
                self.add_definition(function.operands[0], composed)
            case Splat():
                self.add_definition(function.operands[0], ())
            case Copy() | Binary(operation="and_"):
                for operand in function.operands:
                    self.add_definition(operand, coordinates)
            case Select() if self.environment.get_range(function.operands[2]) == FALSE:
                # The condition may be a scalar, whose linear form then has no lane index.
                for operand in function.operands[:2]:
                    self.add_definition(operand, coordinates)
            case Compare():
                return self._expand_comparison(function, coordinates)
            case _:
                return False
        return True

    def _expand_comparison(self, comparison: Compare, coordinates: Coordinates) -> bool:
        slack = comparison.get_slack(self.environment)
        self._variables.clear()
        try:
            return slack is not None and self._add_bound(
                self._substitute_operands(slack + 1, comparison, coordinates)
            )
        except (_NotLinearError, LinearError):
            return False

    def _add_bound(self, positive: Linear) -> bool:
        """Add the term `positive > 0`. Return False unless it is `bound - lane` or has no lane."""
        keys = list(self._variables)
        used = {keys[number] for number in positive.walk_variables()}
        axis = next((key for key in keys if isinstance(key, int) and key in used), None)
        if axis is not None:
            positive += self._variables[axis]
        used = {keys[number] for number in positive.walk_variables()}
        operands = tuple(key for key in keys if isinstance(key, Definition) and key in used)
        if len(operands) < len(used):
            return False
        variables = [
            Linear.from_variable(operands.index(key)) if key in used else Linear.from_constant(0)
            for key in keys
        ]
        self.terms.bounds.append(
            LaneBound(axis, positive.substitute_variables(variables), operands)
        )
        return True

    def _linearize_lanes(self, definition: Definition, coordinates: Coordinates) -> Linear:
        """Return the signed value of the lanes of `definition` at `coordinates`."""
        value_state, function = self.environment.get_state(definition), definition.transfer_function
        self._budget -= 1
        if value_state is None or function is None or self._budget < 0:
            raise _NotLinearError
        fact = value_state.value_range.signed
        if fact.value is not None:
            return Linear.from_constant(fact.value)
        if isinstance(function, Splat):
            return self._get_variable(function.operands[0])
        if isinstance(function, Step) and len(coordinates) == 1:
            return self._get_lane(coordinates[0]) + get_bounds(fact)[0]
        if isinstance(function, Rearrangement):
            inner = function.coordinates
            composed = None if inner is None else compose_coordinates(inner, coordinates)
            if composed is not None:
                return self._linearize_lanes(function.operands[0], composed)
        elif isinstance(value_state.relation, Equal):
            return self._substitute_operands(value_state.relation.value, function, coordinates)
        raise _NotLinearError

    def _substitute_operands(
        self, value: Linear, function: TransferFunction, coordinates: Coordinates
    ) -> Linear:
        return value.substitute_variables(
            [self._linearize_lanes(operand, coordinates) for operand in function.operands]
        )

    def _get_lane(self, coordinate: Coordinate) -> Linear:
        axis, offset, indices = coordinate
        keys: tuple[Definition | int, ...] = indices if axis is None else (*indices, axis)
        return sum(map(self._get_variable, keys), Linear.from_constant(offset))

    def _get_variable(self, key: Definition | int) -> Linear:
        """Return the variable of the scalar `key`, or of the lane index along axis `key`."""
        return self._variables.setdefault(key, Linear.from_variable(len(self._variables)))
