"""Comparisons and selects."""

from collections.abc import Callable, Iterable

from ..algebra.linear import Linear
from ..algebra.queries import prove_fact
from ..domains.integers import operations
from ..domains.integers.fixed_width_range import FixedWidthRange, get_bounds
from ..domains.integers.strided_interval import StridedInterval
from ..graph.environment import AbstractEnvironment
from ..graph.nodes import Constraint, Definition, Node, TransferFunction, ValueState
from .narrowing import narrow_path_condition
from .operations import Binary, may_be_related
from .relations import LHS, RHS, have_same_sign

TRUE, FALSE = FixedWidthRange.from_constant(1, 1), FixedWidthRange.from_constant(1, 0)

# For each ordering predicate, an expression that is non-negative exactly when it holds.
_SLACK_EXPRESSIONS = {"lt": RHS - LHS - 1, "le": RHS - LHS, "gt": LHS - RHS - 1, "ge": LHS - RHS}


class Compare(TransferFunction):
    __slots__ = ("predicate",)

    def __init__(self, predicate: str, lhs: Definition, rhs: Definition) -> None:
        super().__init__(lhs, rhs)
        self.predicate = predicate

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> ValueState:
        lhs, rhs = operands
        value_range = operations.compare_ranges(self.predicate, lhs, rhs)
        if value_range.signed.modulus and may_be_related(environment, *self.operands):
            constraint_context, numbers = environment.extract_constraints(self.operands)
            difference = prove_fact(LHS - RHS, numbers, constraint_context)
            if difference is not None and _is_signed(self.predicate, lhs, rhs):
                value_range = _compare_with_zero(
                    self.predicate.replace("u", "s"), difference, lhs.width + 2
                )
        return ValueState(value_range)

    def refine_operands(
        self, environment: AbstractEnvironment, result: FixedWidthRange
    ) -> Iterable[tuple[Definition, FixedWidthRange | None]]:
        lhs, rhs = map(environment.get_range, self.operands)
        if lhs and rhs and result.signed.value is not None:
            predicate = self._get_effective_predicate(result)
            yield self.operands[0], operations.narrow_by_predicate(predicate, lhs, rhs)
            yield (
                self.operands[1],
                operations.narrow_by_predicate(operations.swap_predicate(predicate), rhs, lhs),
            )

    def derive_constraints(
        self, environment: AbstractEnvironment, result: FixedWidthRange
    ) -> Iterable[Constraint]:
        lhs, rhs = map(environment.get_range, self.operands)
        if lhs and rhs and result.signed.value is not None:
            predicate = self._get_effective_predicate(result)
            if predicate == "eq":
                yield Constraint(LHS - RHS, self.operands, is_equality=True)
            elif predicate != "ne" and _is_signed(predicate, lhs, rhs):
                yield Constraint(_SLACK_EXPRESSIONS[predicate[1:]], self.operands)

    def get_slack(self, environment: AbstractEnvironment) -> Linear | None:
        """Return a form over the signed operands that is non-negative exactly if this is true."""
        lhs, rhs = map(environment.get_range, self.operands)
        is_signed = lhs and rhs and _is_signed(self.predicate, lhs, rhs)
        return _SLACK_EXPRESSIONS.get(self.predicate[1:]) if is_signed else None

    def get_widening_thresholds(
        self, get_invariant: Callable[[Node], ValueState | None]
    ) -> Iterable[int]:
        """Yield each bound of a loop-invariant operand, and that bound plus and minus 1."""
        for state in filter(None, map(get_invariant, self.operands)):
            for bound in get_bounds(state.value_range.signed):
                yield from (bound - 1, bound, bound + 1)

    def _get_effective_predicate(self, result: FixedWidthRange) -> str:
        return self.predicate if result == TRUE else operations.negate_predicate(self.predicate)


class Select(TransferFunction):
    """Operands: the condition, then the value if it is true, then the value if it is false."""

    __slots__ = ()

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> ValueState:
        condition, if_true, if_false = self.operands
        arms = []
        for truth, arm in (TRUE, if_true), (FALSE, if_false):
            path_condition = narrow_path_condition(environment, condition, truth)
            if path_condition is not None and (
                value_range := _reevaluate_arm(environment.with_condition(path_condition), arm)
            ):
                arms.append(value_range)
        return ValueState(arms[0].join(arms[-1]) if arms else operations.select_range(*operands))


def _reevaluate_arm(environment: AbstractEnvironment, arm: Definition) -> FixedWidthRange | None:
    """Return the range of `arm`, recomputed under the condition that selects it.

    In `select(x < 0, -x, x)` the negation is unconditional, but is selected only if x < 0.
    """
    value_range, transfer_function = environment.get_range(arm), arm.transfer_function
    if isinstance(
        transfer_function, Binary
    ) and not environment.path_condition.narrowed.keys().isdisjoint(transfer_function.operands):
        lhs, rhs = map(environment.get_range, transfer_function.operands)
        return (
            value_range
            and lhs
            and rhs
            and value_range.meet(
                transfer_function.compute_result(environment, lhs, rhs).value_range
            )
        )
    return value_range


def _is_signed(predicate: str, lhs: FixedWidthRange, rhs: FixedWidthRange) -> bool:
    """Return whether `predicate` on `lhs` and `rhs` is equivalent to a signed comparison."""
    return predicate[0] != "u" or have_same_sign(lhs, rhs)


def _compare_with_zero(predicate: str, difference: StridedInterval, width: int) -> FixedWidthRange:
    """Compare the exact `difference` with zero, at a `width` that can represent it."""
    value_range = FixedWidthRange.from_signed(width, difference) or FixedWidthRange.create_unknown(
        width
    )
    return operations.compare_ranges(
        predicate, value_range, FixedWidthRange.from_constant(width, 0)
    )
