"""The facts of the operands of one map, as the simplifier queries them."""

from collections.abc import Iterable, Iterator

from ..domains.integers.strided_interval import ANY, StridedInterval
from .constraint_context import ConstraintContext, Guard, Variable
from .intervals import IntervalEvaluator
from .linear import ZERO, Linear
from .queries import prove_fact


class OperandFacts:
    """Evaluates linear forms whose variable i is `variable_indices[i]` of the context."""

    def __init__(
        self, constraint_context: ConstraintContext, variable_indices: tuple[int, ...]
    ) -> None:
        self._context, self._variable_indices = constraint_context, variable_indices
        self.facts = [constraint_context.variables[number].fact for number in variable_indices]
        self.intervals = IntervalEvaluator(self.facts)
        self.are_related = bool(
            constraint_context.guards
            or len(set(variable_indices)) < len(variable_indices)
            or any(variable.relation for variable in constraint_context.variables)
        )

    @staticmethod
    def create_unconstrained(count: int) -> "OperandFacts":
        return OperandFacts(ConstraintContext((Variable(ANY),) * count), tuple(range(count)))

    def with_constraints(self, constraints: Iterable[tuple[Linear, bool]]) -> "OperandFacts":
        """Return a copy with a guard for each `(value, is_equality)` in `constraints`."""
        variables, guards = self._context
        guards += tuple(
            Guard(value, self._variable_indices, is_zero) for value, is_zero in constraints
        )
        return OperandFacts(ConstraintContext(variables, guards), self._variable_indices)

    def clip_to_range(self, low: int, high: int) -> "OperandFacts":
        """Return these operands, with every variable also known to lie in [`low`, `high`]."""
        variables, guards = self._context
        clipped = (
            each._replace(fact=each.fact.clip_bounds(low, high) or each.fact) for each in variables
        )
        return OperandFacts(ConstraintContext(tuple(clipped), guards), self._variable_indices)

    def get_guards(self) -> Iterator[Linear]:
        """Yield the non-negative value of each guard that depends on these operands only."""
        variables = {n: Linear.from_variable(k) for k, n in enumerate(self._variable_indices)}
        for value, operands, _ in self._context.guards:
            if all(operands[number] in variables for number in value.walk_variables()):
                yield value.substitute_variables([variables.get(n, ZERO) for n in operands])

    def get_dividend_fact(self, linear: Linear, divisor: Linear) -> StridedInterval:
        """Return the fact of `linear` in the executions in which `divisor` is positive."""
        if set(linear.walk_variables()).isdisjoint(divisor.walk_variables()):
            return self.estimate_fact(linear)
        return self.with_constraints([(divisor - 1, False)]).get_fact(linear)

    def get_fact(self, linear: Linear) -> StridedInterval:
        """Prove the fact of `linear`. Raises `UndefinedError` if a divisor cannot be positive."""
        estimate = self.intervals.get_fact(linear)
        if not estimate.modulus:
            return estimate
        return prove_fact(linear, self._variable_indices, self._context) or estimate

    def estimate_fact(self, linear: Linear) -> StridedInterval:
        """Return the fact of `linear`, calling the prover only if the operands are related."""
        return self.get_fact(linear) if self.are_related else self.intervals.get_fact(linear)
