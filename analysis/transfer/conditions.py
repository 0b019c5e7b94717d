"""The transfer functions of program points: reachability and path conditions."""

from ..algebra.linear import Linear
from ..algebra.queries import prove_fact
from ..domains.integers import operations
from ..domains.integers.fixed_width_range import FixedWidthRange
from ..domains.integers.strided_interval import StridedInterval
from ..graph.environment import AbstractEnvironment
from ..graph.nodes import (
    Constraint,
    Definition,
    Node,
    PathCondition,
    ProgramPoint,
    TransferFunction,
)
from .affine import infer_congruence
from .narrowing import narrow_path_condition

_NONNEGATIVE, _ZERO = StridedInterval(1, 0, 0, None), StridedInterval.from_constant(0)


class Unconditional(TransferFunction):
    """Reachable unless an operand, such as a loop's induction variable, is bottom."""

    __slots__ = ()

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> PathCondition:
        return environment.path_condition


class UnknownCondition(Unconditional):
    """Reachable under a condition that is not modelled."""

    __slots__ = ()


class AnyEdge(TransferFunction):
    """A block entry, reachable if one of its incoming `edges` is."""

    __slots__ = ("edges",)

    def __init__(self, *edges: ProgramPoint) -> None:
        super().__init__()
        self.edges = edges

    @property
    def inputs(self) -> tuple[Node, ...]:
        return self.edges

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> PathCondition | None:
        return (
            environment.path_condition
            if any(environment.move_to_point(edge) for edge in self.edges)
            else None
        )


class Equals(TransferFunction):
    """Reachable if the operand equals `value`: a branch of an `if`, or a case of a switch."""

    __slots__ = ("value",)

    def __init__(self, operand: Definition, value: int) -> None:
        super().__init__(operand)
        self.value = value

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> PathCondition | None:
        return narrow_path_condition(
            environment,
            self.operands[0],
            FixedWidthRange.from_constant(operands[0].width, self.value),
        )


class EqualsNone(TransferFunction):
    """The default case of a switch: reachable if the operand equals none of `values`."""

    __slots__ = ("values",)

    def __init__(self, operand: Definition, values: tuple[int, ...]) -> None:
        super().__init__(operand)
        self.values = values

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> PathCondition | None:
        remaining: FixedWidthRange | None = operands[0]
        # Only a bound of a range can be excluded, so exclude in ascending and descending order.
        for value in sorted(self.values) + sorted(self.values, reverse=True):
            remaining = remaining and operations.narrow_by_predicate(
                "ne", remaining, FixedWidthRange.from_constant(remaining.width, value)
            )
        return remaining and narrow_path_condition(environment, self.operands[0], remaining)


class Satisfies(TransferFunction):
    """A branch of an `affine.if`. Each constraint is `(expression, is_equality)`."""

    __slots__ = ("constraints", "holds")

    def __init__(
        self, constraints: tuple[tuple[Linear, bool], ...], holds: bool, *operands: Definition
    ) -> None:
        super().__init__(*operands)
        self.constraints, self.holds = constraints, holds

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> PathCondition | None:
        constraint_context, numbers = environment.extract_constraints(self.operands)
        undecided = []
        for value, is_equality in self.constraints:
            fact = prove_fact(value, numbers, constraint_context)
            expected = _ZERO if is_equality else _NONNEGATIVE
            if fact is None:
                return environment.path_condition
            if fact.meet(expected) is None:
                return None if self.holds else environment.path_condition
            if not expected.is_superset(fact):
                undecided.append(Constraint(value, self.operands, is_equality))
        if self.holds:
            return self._apply_constraints(environment, undecided)
        if len(undecided) == 1 and not undecided[0].is_equality:
            return self._apply_constraints(
                environment, [Constraint(-undecided[0].value - 1, self.operands)]
            )
        return environment.path_condition if undecided else None

    def _apply_constraints(
        self, environment: AbstractEnvironment, constraints: list[Constraint]
    ) -> PathCondition | None:
        path_condition: PathCondition | None = PathCondition(
            environment.path_condition.narrowed,
            (*environment.path_condition.constraints, *constraints),
        )
        assert path_condition is not None
        constraint_context, numbers = environment.with_condition(
            path_condition
        ).extract_constraints(self.operands)
        implied = [infer_congruence(each.value, 0) for each in constraints if each.is_equality]
        for position in sorted(
            {number for each in constraints for number in each.value.walk_variables()}
        ):
            if fact := prove_fact(Linear.from_variable(position), numbers, constraint_context):
                implied.append((position, fact))
        for position, fact in filter(None, implied):
            operand = self.operands[position]
            value_range = FixedWidthRange.from_signed(operand.width or 0, fact)
            path_condition = (
                path_condition
                and value_range
                and narrow_path_condition(
                    environment.with_condition(path_condition), operand, value_range
                )
            )
        return path_condition
