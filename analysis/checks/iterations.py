"""Evaluates chosen iterations of the loops around an op: the first, the last, and a sample.

A `ConstraintContext` defines each variable in terms of earlier ones, so substituting a constant
for each induction variable gives values that occur together in one execution.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial, reduce
from typing import NamedTuple

from ..algebra.constraint_context import (
    ConstraintContext,
    Equal,
    Induction,
    Maximum,
    Minimum,
    Variable,
)
from ..algebra.intervals import IntervalEvaluator
from ..algebra.linear import Linear, UndefinedError
from ..domains.integers import arithmetic
from ..domains.integers.strided_interval import StridedInterval

MAX_FIXED_VARIABLES = 6
"""Each fixed induction variable doubles the iteration count. The others keep their facts."""
MAX_SAMPLED_ITERATIONS = 256
"""Of a loop nest with more iterations, only the first ones and those near a period are sampled."""
_MAX_PERIODS = 4

_Sampler = Callable[[range], Sequence[int]]
"""Chooses among all the values of an induction variable."""


class Iteration(NamedTuple):
    facts: tuple[StridedInterval, ...]
    """The fact of each variable, refined where `fixed_variables` determine it."""
    fixed_variables: tuple[int, ...]
    """The indices of the induction variables that were fixed to a constant."""


@lru_cache(2048)
def find_boundary_iterations(constraint_context: ConstraintContext) -> tuple[Iteration, ...]:
    return _evaluate_iterations(constraint_context, lambda values: (values[-1], values[0]))


def sample_middle_iterations(
    constraint_context: ConstraintContext, periods: frozenset[int]
) -> tuple[Iteration, ...]:
    """Return early iterations, and those next to one of `periods` or a divisor in a relation."""
    relations = [variable.relation for variable in constraint_context.variables]
    loop_count = sum(isinstance(relation, Induction) for relation in relations)
    if not 0 < loop_count <= MAX_FIXED_VARIABLES:
        return ()
    divisors = (find_divisors(each.value) for each in relations if isinstance(each, Equal))
    count = int(MAX_SAMPLED_ITERATIONS ** (1 / loop_count))
    # Sampling around the periods of every loop of a deep nest would exceed the limit.
    largest = sorted(periods.union(*divisors))[-_MAX_PERIODS:] if loop_count <= 2 else []
    return _evaluate_iterations(constraint_context, partial(_sample_values, count, largest))


def find_divisors(value: Linear) -> set[int]:
    """Return the constant divisors in `value`."""
    return {each.divisor.offset for each in value.walk_divisions() if not each.divisor.terms}


def _sample_values(count: int, periods: Sequence[int], values: range) -> list[int]:
    sample = list(values[:count])
    for period in periods:
        # The last value before a multiple of the period has the greatest remainder.
        position = (-values.start - 1) % period // values.step
        sample += (*values[position : position + 1], *values[period - 1 : period])
    return sample


def _evaluate_iterations(
    constraint_context: ConstraintContext, sample: _Sampler
) -> tuple[Iteration, ...]:
    if constraint_context.guards:
        return ()
    iterations = [Iteration((), ())]
    try:
        for variable in constraint_context.variables:
            iterations = [
                extended
                for each in iterations
                for extended in _extend_iteration(each, variable, sample)
            ]
    except UndefinedError:
        return ()
    return tuple(each for each in iterations if each.fixed_variables)


def _extend_iteration(
    iteration: Iteration, variable: Variable, sample: _Sampler
) -> Iterator[Iteration]:
    facts, fixed_variables = iteration
    relation = variable.relation
    intervals = IntervalEvaluator([facts[index] for index in variable.operands])
    exact = variable.fact
    if isinstance(relation, Equal):
        exact = intervals.get_fact(relation.value)
    elif isinstance(relation, Minimum | Maximum):
        exact = _compute_extremum(intervals, relation.results, isinstance(relation, Minimum))
    elif isinstance(relation, Induction) and len(fixed_variables) < MAX_FIXED_VARIABLES:
        values = _get_induction_values(intervals, relation)
        if values is not None:
            sampled = dict.fromkeys(sample(values) if values else ())
            for value in filter(variable.fact.contains_value, sampled):
                yield Iteration(
                    (*facts, StridedInterval.from_constant(value)), (*fixed_variables, len(facts))
                )
            return
    if fact := exact.meet(variable.fact):
        yield Iteration((*facts, fact), fixed_variables)


def _get_induction_values(intervals: IntervalEvaluator, loop: Induction) -> range | None:
    """Return the values of `loop`, or only the first if the rest are unknown. None if all are."""
    first = _compute_extremum(intervals, loop.lowers, is_min=False).value
    if first is None:
        return None
    upper = _compute_extremum(intervals, loop.uppers, is_min=True)
    if upper.high is not None and upper.high <= first:
        return range(0)
    step = intervals.get_fact(loop.step).value
    if upper.value is None or step is None or step < 1:
        return range(first, first + 1)
    return range(first, upper.value, step)


def _compute_extremum(
    intervals: IntervalEvaluator, results: Sequence[Linear], is_min: bool
) -> StridedInterval:
    combine = arithmetic.compute_minimum if is_min else arithmetic.compute_maximum
    return reduce(combine, map(intervals.get_fact, results))
