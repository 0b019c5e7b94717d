"""Memoized entry points of the prover.

Linear forms are over the operands of an op, and `operands` maps each operand to its variable in the
constraint context.
"""

from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

from ..domains.integers import arithmetic
from ..domains.integers.strided_interval import ANY, StridedInterval
from .constraint_context import ConstraintContext
from .linear import Linear, TooLargeError, UndefinedError
from .prover import Prover, Query

_CACHE_SIZE = 4096

MAX_COMPARED_RESULTS = 12
"""The maximum number of min or max results that the prover compares. Above it, facts decide."""


class Extremum(NamedTuple):
    fact: StridedInterval
    result_facts: tuple[StridedInterval, ...]
    possible_indices: tuple[int, ...]  # the indices of the non-dominated results, sorted


@lru_cache(_CACHE_SIZE)
def prove_fact(
    linear: Linear, operands: tuple[int, ...], constraint_context: ConstraintContext
) -> StridedInterval | None:
    """Return the fact of `linear`, or None if a divisor in it cannot be positive."""
    try:
        return Prover(constraint_context).get_fact(_renumber_variables(linear, operands))
    except UndefinedError:
        return None
    except TooLargeError:
        return ANY


@lru_cache(_CACHE_SIZE)
def prove_extremum(
    is_min: bool,
    results: tuple[Linear, ...],
    operands: tuple[int, ...],
    constraint_context: ConstraintContext,
) -> Extremum | None:
    """Return the minimum or maximum of `results`, or None if it is empty or one is undefined."""
    if not results:
        return None
    sign = 1 if is_min else -1
    linears = [result * sign for result in results]  # a maximum is a negated minimum
    try:
        query = Prover(constraint_context).create_query(
            [_renumber_variables(linear, operands) for linear in linears]
        )
        facts = [query.get_fact(index) for index in range(len(linears))]
        possible_indices = _find_possible_results(query, linears, facts)
    except UndefinedError:
        return None
    except TooLargeError:
        return Extremum(ANY, (ANY,) * len(results), tuple(range(len(results))))
    least = reduce(arithmetic.compute_minimum, [facts[index] for index in possible_indices])
    result_facts = tuple(arithmetic.scale_fact(fact, sign) for fact in facts)
    return Extremum(arithmetic.scale_fact(least, sign), result_facts, possible_indices)


@lru_cache(_CACHE_SIZE)
def is_consistent(constraint_context: ConstraintContext) -> bool:
    """Return False only if `constraint_context` is unsatisfiable (unreachable code)."""
    if not constraint_context.guards and not any(
        variable.relation for variable in constraint_context.variables
    ):
        return True
    try:
        return Prover(constraint_context).is_consistent()
    except UndefinedError:
        return True


def _renumber_variables(linear: Linear, operands: Sequence[int]) -> Linear:
    return linear.substitute_variables([Linear.from_variable(number) for number in operands])


def _find_possible_results(
    query: Query, linears: list[Linear], facts: list[StridedInterval]
) -> tuple[int, ...]:
    """Return the indices of the non-dominated `linears`. Of equal results, the simplest is kept."""
    simplest_first = sorted(
        range(len(linears)), key=lambda i: (linears[i].size, facts[i].value is None, i)
    )
    # Among results that differ by a constant, only the smallest matters.
    least: dict[object, int] = {}
    for index in simplest_first:
        representative = least.setdefault(linears[index].terms, index)
        if linears[index].offset < linears[representative].offset:
            least[linears[index].terms] = index
    kept = [index for index in simplest_first if least[linears[index].terms] == index]
    lowest_index = min(kept, key=lambda i: (facts[i].high is None, facts[i].high))
    if (high := facts[lowest_index].high) is not None:
        kept = [i for i in kept if i == lowest_index or (low := facts[i].low) is None or low < high]
    if len(kept) <= MAX_COMPARED_RESULTS:
        for index in kept[::-1]:
            others = [other for other in kept if other != index]
            # The facts have already decided a comparison with a single constant.
            is_decided = len(kept) == 2 and not linears[kept[0]].terms and index == kept[1]
            if others and not is_decided and _is_dominated(query, index, others, facts):
                kept = others
    return tuple(sorted(kept))


def _is_dominated(
    query: Query, index: int, others: list[int], facts: list[StridedInterval]
) -> bool:
    low = facts[index].low
    highs = [high for other in others if (high := facts[other].high) is not None]
    if low is not None and highs and min(highs) <= low:
        return True
    if len(others) == 1 and facts[index].value is not None:
        return False
    return not query.can_be_least(index, others)
