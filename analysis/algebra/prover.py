"""Proves facts that depend on relations between values, such as `n - i >= 16` in a tiled loop.

`ConstraintEncoder` converts relations to inequalities, and `System` bounds a linear form under
them.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from ..domains.integers.strided_interval import StridedInterval
from .constraint_context import ConstraintContext
from .constraint_encoder import ConstraintEncoder
from .intervals import IntervalEvaluator
from .linear import Linear, TooLargeError
from .system import System

# The queries for one op are consecutive, so a small cache suffices.
_get_encoder = lru_cache(64)(ConstraintEncoder)


class Prover:
    """Answers queries on linear forms over the variables of a `ConstraintContext`.

    A divisor in a query is assumed to be positive; one that cannot be raises `UndefinedError`. A
    contradictory context describes unreachable code. The prover derives nothing from the
    contradiction, and falls back to the facts of the variables.
    """

    def __init__(self, constraint_context: ConstraintContext) -> None:
        self._context = constraint_context
        self._intervals = IntervalEvaluator(
            [variable.fact for variable in constraint_context.variables]
        )

    def get_fact(self, linear: Linear) -> StridedInterval:
        return self.create_query([linear]).get_fact(0)

    def is_consistent(self) -> bool:
        """Return False only if the context is unsatisfiable, so that the code is unreachable."""
        return self.create_query([]).is_consistent

    def create_query(self, linears: Sequence[Linear]) -> "Query":
        return Query(
            self._context, linears, [self._intervals.get_fact(linear) for linear in linears]
        )


class Query:
    """Linear forms that are evaluated in one shared constraint system."""

    def __init__(
        self,
        constraint_context: ConstraintContext,
        linears: Sequence[Linear],
        facts: list[StridedInterval],
    ) -> None:
        self._context, self._linears, self._estimates = constraint_context, linears, facts

    def get_fact(self, index: int) -> StridedInterval:
        estimate = self._estimates[index]
        if not estimate.modulus or self._is_independent(self._linears[index]) or not self._system:
            return estimate
        system, goals, intervals = self._system
        found = system.get_fact(goals[index])
        found = found and found.meet(intervals.get_fact(goals[index]))
        return (found and found.meet(estimate)) or estimate

    def can_be_least(self, index: int, others: Sequence[int]) -> bool:
        """Return False only if the form at `index` is never less than all the forms at `others`."""
        if not self._system:
            return True
        system, goals, _ = self._system
        differences = [goals[other] - goals[index] - 1 for other in others]
        return system.is_satisfiable(differences) or not self.is_consistent

    @cached_property
    def is_consistent(self) -> bool:
        return not self._system or self._system[0].is_satisfiable()

    def _is_independent(self, linear: Linear) -> bool:
        """Return whether the variable occurrences in `linear` are all unrelated."""
        variables, guards = self._context
        variable_indices = list(linear.walk_variables())
        return (
            not guards
            and len(set(variable_indices)) == len(variable_indices)
            and not any(variable.relation for variable in variables)
        )

    @cached_property
    def _system(self) -> tuple[System, list[Linear], IntervalEvaluator] | None:
        encoder = _get_encoder(self._context)
        try:
            return *encoder.build_system(self._linears), encoder.intervals
        except TooLargeError:
            return None
