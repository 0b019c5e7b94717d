"""Induction variables and loop-carried values of counted loops."""

from collections.abc import Sequence

from ..algebra import constraint_context as relations
from ..algebra.linear import Linear
from ..algebra.queries import prove_fact
from ..domains.integers import arithmetic, loops
from ..domains.integers.fixed_width_range import FixedWidthRange, get_bounds
from ..domains.integers.strided_interval import ANY, StridedInterval, join_all
from ..graph.environment import AbstractEnvironment
from ..graph.nodes import Definition, TransferFunction, ValueState
from .affine import CORRELATION_DEPTH, Apply
from .comparisons import Select
from .merges import Edge, Merge, join_ranges
from .operations import Binary, may_be_related
from .relations import LHS, RHS, have_same_sign

_INDUCTION_RELATION = relations.Induction((LHS,), (RHS,), Linear.from_variable(2))

# Limits on the searches through operands.
_MAX_DEPTH = 6
_MAX_FAN_IN = 4


class Induction(TransferFunction):
    """Operands: the lower bound, the upper bound and the step."""

    __slots__ = ("is_unsigned",)

    def __init__(
        self, lower: Definition, upper: Definition, step: Definition, is_unsigned: bool = False
    ) -> None:
        self.operands = (lower, upper, step)
        self.is_unsigned = is_unsigned

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> ValueState | None:
        lower, upper, step = operands
        value_range = loops.compute_induction_range(lower, upper, step, self.is_unsigned)
        if value_range is None or self._prove_trip_count(
            environment, *operands
        ) == StridedInterval.from_constant(0):
            return None
        if self.is_unsigned and not all(each.signed.is_nonnegative for each in operands):
            return ValueState(value_range)
        return ValueState(
            value_range, _INDUCTION_RELATION if get_bounds(step.signed)[1] > 0 else None
        )

    def compute_trip_count(self, environment: AbstractEnvironment) -> StridedInterval | None:
        lower, upper, step = map(environment.get_range, self.operands)
        if not (lower and upper and step):
            return None
        trip_count = loops.compute_trip_count(lower, upper, step, self.is_unsigned)
        return (
            trip_count.meet(self._prove_trip_count(environment, lower, upper, step)) or trip_count
        )

    def _prove_trip_count(
        self,
        environment: AbstractEnvironment,
        lower: FixedWidthRange,
        upper: FixedWidthRange,
        step: FixedWidthRange,
    ) -> StridedInterval:
        """Bound the trip count by relations: `%x` to `%x + 16` step 4 is 4 for any `%x`."""
        bounds = self.operands[:2]
        if bounds[0] is bounds[1]:
            return StridedInterval.from_constant(0)
        has_variable_bounds = lower.signed.modulus and upper.signed.modulus
        if not has_variable_bounds or (self.is_unsigned and not have_same_sign(lower, upper)):
            return ANY
        if not may_be_related(environment, *bounds):
            return ANY
        constraint_context, numbers = environment.extract_constraints(bounds, CORRELATION_DEPTH)
        span = prove_fact(RHS - LHS, numbers, constraint_context)
        return loops.count_trips(span, step.get_interval(not self.is_unsigned)) if span else ANY


class LoopCarried(Merge):
    """An `iter_args` argument or, if `is_result`, the corresponding loop result."""

    __slots__ = ("argument", "induction", "is_result")

    def __init__(
        self, induction: Induction, argument: Definition, init: Edge, yielded: Edge, is_result: bool
    ) -> None:
        super().__init__(init, yielded)
        self.operands = induction.operands
        self.induction, self.argument, self.is_result = induction, argument, is_result

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> ValueState | None:
        init, yielded = (edge.get_range(environment) for edge in self.edges)
        trip_count = self.induction.compute_trip_count(environment)
        if init is None or trip_count is None:
            return None
        # The number of iterations completed when the value is read.
        completed = (
            trip_count
            if self.is_result
            else StridedInterval.from_bounds(1, 0, 0, trip_count.high and trip_count.high - 1)
        )
        if completed is None or completed.value == 0:
            return ValueState(init)
        value_state = join_ranges(init if completed.contains_value(0) else None, yielded)
        growth = self.compute_growth(environment, completed)
        if value_state is None or growth is None:
            return value_state
        total = FixedWidthRange.from_wrapped(init.width, arithmetic.add(init.signed, growth))
        return ValueState(value_state.value_range.meet(total) or value_state.value_range)

    def compute_growth(
        self, environment: AbstractEnvironment, completed: StridedInterval, depth: int = _MAX_DEPTH
    ) -> StridedInterval | None:
        """Return the total increment over `completed` iterations, which widening would lose."""
        increment = _compute_increment(environment, self.edges[1].value, self.argument, depth)
        return increment and arithmetic.sum_repeatedly(increment, completed)


def depends_on_induction(definition: Definition, max_depth: int = 3) -> bool:
    """Return whether an induction variable is at most `max_depth` operands behind `definition`.

    `definition` must be solved. It counts itself, at depth 0.
    """
    transfer_function = definition.transfer_function
    if isinstance(transfer_function, Induction):
        return True
    operands = transfer_function.operands[:_MAX_FAN_IN] if transfer_function and max_depth else ()
    return any(depends_on_induction(operand, max_depth - 1) for operand in operands)


def _compute_increment(
    environment: AbstractEnvironment, value: Definition, base: Definition, depth: int
) -> StridedInterval | None:
    """Return `value - base` in one iteration, modulo 2^width, or None if not additive."""
    if value is base:
        return StridedInterval.from_constant(0)
    transfer_function = value.transfer_function
    if depth == 0 or transfer_function is None:
        return None
    if alternatives := _get_alternatives(transfer_function):
        offsets = []
        for alternative in alternatives:
            offsets.append(_compute_increment(environment, alternative, base, depth - 1))
            if offsets[-1] is None:
                return None
        return join_all(*offsets)
    for position, term in enumerate(_get_additive_operands(transfer_function)):
        if before := _compute_increment(environment, term, base, depth - 1):
            added = _get_addend(environment, transfer_function, position, depth - 1)
            return added and arithmetic.add(before, added)
    return None


def _get_alternatives(transfer_function: TransferFunction) -> Sequence[Definition]:
    """Return the inputs of a merge or select. Call operands may be from another iteration."""
    if type(transfer_function) is Merge and len(transfer_function.edges) <= _MAX_FAN_IN:
        return [edge.value for edge in transfer_function.edges]
    return transfer_function.operands[1:] if isinstance(transfer_function, Select) else ()


def _get_additive_operands(transfer_function: TransferFunction) -> Sequence[Definition]:
    """Return the operands that may be a term of a sum that `transfer_function` computes."""
    if isinstance(transfer_function, Binary):
        return transfer_function.operands[
            : {"add": 2, "sub": 1}.get(transfer_function.operation, 0)
        ]
    if isinstance(transfer_function, LoopCarried) and transfer_function.is_result:
        return (transfer_function.edges[0].value,)
    return transfer_function.operands[:_MAX_FAN_IN] if type(transfer_function) is Apply else ()


def _get_addend(
    environment: AbstractEnvironment, transfer_function: TransferFunction, position: int, depth: int
) -> StridedInterval | None:
    """Return what `transfer_function` adds to its additive operand with index `position`."""
    if isinstance(transfer_function, LoopCarried):
        trip_count = transfer_function.induction.compute_trip_count(environment)
        return trip_count and transfer_function.compute_growth(environment, trip_count, depth)
    if isinstance(transfer_function, Apply):
        constraint_context, numbers = environment.extract_constraints(
            transfer_function.operands, depth=0
        )
        return prove_fact(
            transfer_function.relation.value - Linear.from_variable(position),
            numbers,
            constraint_context,
        )
    other = environment.get_range(transfer_function.operands[1 - position])
    is_difference = isinstance(transfer_function, Binary) and transfer_function.operation == "sub"
    return other and arithmetic.scale_fact(other.signed, -1 if is_difference else 1)
