"""Affine ops, which compute over the unbounded integers."""

from collections.abc import Iterable

from ..algebra.constraint_context import Equal, Maximum, Minimum
from ..algebra.linear import Division, Linear, Var
from ..algebra.queries import Extremum, prove_extremum, prove_fact
from ..domains.integers import operations
from ..domains.integers.fixed_width_range import FixedWidthRange
from ..domains.integers.strided_interval import StridedInterval
from ..graph.environment import AbstractEnvironment
from ..graph.nodes import Definition, TransferFunction, ValueState
from .relations import LHS, RHS
from .sources import AssumedRange

CORRELATION_DEPTH = 4
"""The depth of definitions searched for terms that cancel. Small, as every sum is searched."""

_DIVISIONS = {"floordiv": LHS.floordiv(RHS), "ceildiv": LHS.ceildiv(RHS), "mod": LHS.mod(RHS)}


class Apply(TransferFunction):
    """An affine expression of the operands."""

    __slots__ = ("relation", "width")

    def __init__(self, value: Linear, width: int, *operands: Definition) -> None:
        self.operands = operands
        self.relation = Equal(value)
        self.width = width

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> ValueState:
        # With a single non-constant operand no terms can cancel, so no relations are needed.
        variable_count = len(
            [value_range for value_range in operands if value_range.signed.modulus]
        )
        constraint_context, numbers = environment.extract_constraints(
            self.operands, CORRELATION_DEPTH * (variable_count > 1)
        )
        fact = prove_fact(self.relation.value, numbers, constraint_context)
        value_range = fact and FixedWidthRange.from_signed(self.width, fact)
        return (
            ValueState(value_range, self.relation)
            if value_range
            else ValueState(FixedWidthRange.create_unknown(self.width))
        )

    def refine_operands(
        self, environment: AbstractEnvironment, result: FixedWidthRange
    ) -> Iterable[tuple[Definition, FixedWidthRange | None]]:
        value = result.signed.value
        if value is not None and (implied := infer_congruence(self.relation.value, value)):
            yield self.operands[implied[0]], FixedWidthRange.from_signed(self.width, implied[1])


class LoweredDivision(Apply):
    """An affine `operator` that was lowered to fixed-width ops."""

    __slots__ = ("operator",)

    def __init__(
        self, operator: str, width: int, dividend: Definition, divisor: Definition
    ) -> None:
        super().__init__(_DIVISIONS[operator], width, dividend, divisor)
        self.operator = operator

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> ValueState:
        dividend, divisor = operands
        if not divisor.signed.is_nonnegative:
            return ValueState(FixedWidthRange.create_unknown(self.width))
        value_state, min_value = (
            super().compute_result(environment, *operands),
            -(1 << self.width - 1),
        )
        if self.operator != "ceildiv" or not dividend.signed.contains_value(min_value):
            return value_state
        # The lowering negates the dividend, so the minimum value gives a wrong sign.
        quotient = operations.divs(FixedWidthRange.from_constant(self.width, min_value), divisor)
        return ValueState(
            value_state.value_range.join(
                operations.sub(FixedWidthRange.from_constant(self.width, 0), quotient)
            )
        )


class OuterIndex(AssumedRange):
    """The first index of a `disjoint` linearization, which is assumed not to be negative."""

    __slots__ = ()


class MinMax(TransferFunction):
    """The minimum or maximum of several affine expressions of the operands."""

    __slots__ = ("is_min", "relation", "width")

    def __init__(
        self, is_min: bool, results: tuple[Linear, ...], width: int, *operands: Definition
    ) -> None:
        self.operands = operands
        self.is_min = is_min
        self.relation = Minimum(results) if is_min else Maximum(results)
        self.width = width

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> ValueState:
        constraint_context, numbers = environment.extract_constraints(self.operands)
        extremum = prove_extremum(self.is_min, self.relation.results, numbers, constraint_context)
        value_range = extremum and FixedWidthRange.from_signed(self.width, extremum.fact)
        if extremum is None or value_range is None:
            return ValueState(FixedWidthRange.create_unknown(self.width))
        return ValueState(value_range, drop_dominated_results(self.relation, extremum), extremum)


def drop_dominated_results(relation: Minimum | Maximum, extremum: Extremum) -> Minimum | Maximum:
    """Return `relation` with only the results that `extremum` shows may be selected."""
    if len(extremum.possible_indices) == len(relation.results):
        return relation
    return type(relation)(tuple([relation.results[index] for index in extremum.possible_indices]))


def infer_congruence(expression: Linear, value: int) -> tuple[int, StridedInterval] | None:
    """Solve `expression == value` for an `expression` of the form `(x + a) mod m + b`.

    Return the variable index of `x` and its congruence, or None for any other form.
    """
    match (expression - expression.offset).atom:
        case Division(is_mod=True, dividend=dividend, divisor=Linear(terms=(), offset=modulus)):
            variable = (dividend - dividend.offset).atom
            fact = StridedInterval.from_bounds(modulus, value - expression.offset - dividend.offset)
            if isinstance(variable, Var) and fact:
                return variable.number, fact
    return None
