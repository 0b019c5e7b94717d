"""Decides whether a violation is definite, which is required for a warning.

A fact over-approximates, so its bounds may never occur. A violation is definite in two cases:
every value that the facts allow causes it, or an iteration that must execute causes it.
"""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from ...parser import Op, Value, get_value_name, get_value_span, resolve_valid_use
from ...parser.ops import Trait, get_region_arguments, parse_op
from ..algebra.constraint_context import ConstraintContext
from ..domains.integers.strided_interval import StridedInterval
from ..graph.nodes import Definition
from ..session.analysis import Analysis
from ..session.slices import count_carried_values, get_bound_operands, reuse_result
from ..transfer.loops import Induction
from .diagnostic import RelatedInformation
from .exits import find_first_exit
from .iterations import Iteration, find_boundary_iterations, sample_middle_iterations

T = TypeVar("T")


class Verdict(Enum):
    NEVER = auto()
    POSSIBLE = auto()


Classifier = Callable[[tuple[StridedInterval, ...]], T | Verdict]
"""Maps the operands' signed facts to a violation's detail if all of their values cause it."""


class Violation(NamedTuple, Generic[T]):
    detail: T
    condition: str = ""
    """Such as " when '%i' is 96". Empty if the violation occurs on every execution."""
    related: tuple[RelatedInformation, ...] = ()


def find_definite_violation(
    analysis: Analysis,
    op: Op,
    occurrences: Sequence[int],
    classify: Classifier[T],
    periods: frozenset[int] = frozenset(),
) -> Violation[T] | None:
    """Return the violation that `classify` finds in the operands at `occurrences`, if definite."""
    occurrences = tuple(occurrences)
    if not reuse_result(analysis, op, occurrences, _may_violate, occurrences, classify, periods):
        return None
    operands = _get_operand_nodes(analysis, op, occurrences) or []
    return find_node_violation(analysis, op, operands, classify, periods)


def _may_violate(
    analysis: Analysis,
    op: Op,
    occurrences: Sequence[int],
    classify: Classifier[T],
    periods: frozenset[int],
) -> bool:
    operands = _get_operand_nodes(analysis, op, occurrences)
    return operands is not None and bool(_find_candidate(analysis, op, operands, classify, periods))


def _get_operand_nodes(
    analysis: Analysis, op: Op, occurrences: Sequence[int]
) -> list[Definition] | None:
    operands = []
    for occurrence in occurrences:
        value = resolve_valid_use(op, occurrence)
        if value is None:
            return None
        operands.append(analysis.get_definition(value))
    return operands


def find_node_violation(
    analysis: Analysis,
    op: Op,
    operands: Sequence[Definition],
    classify: Classifier[T],
    periods: frozenset[int] = frozenset(),
) -> Violation[T] | None:
    """The same for any integer nodes. `periods` are the divisors that `classify` applies."""
    candidate = _find_candidate(analysis, op, operands, classify, periods)
    if candidate is None:
        return None
    iterations, detail = candidate
    if iterations:
        return _confirm_reachable(analysis, op, operands, iterations, detail)
    return None if analysis.is_unreachable(op) else Violation(detail)


def _find_candidate(
    analysis: Analysis,
    op: Op,
    operands: Sequence[Definition],
    classify: Classifier[T],
    periods: frozenset[int],
) -> tuple[list[Iteration], T] | None:
    """Return the iterations with a violation, and its detail. An empty list stands for all."""
    environment = analysis.get_environment(op, operands)
    if environment is None:
        return None
    facts = []
    for operand in operands:
        value_range = operand.width and environment.get_range(operand)
        if not value_range:
            return None
        facts.append(value_range.signed)
    verdict = classify(tuple(facts))
    if verdict is Verdict.NEVER:
        return None
    if not isinstance(verdict, Verdict):
        return [], verdict
    constraint_context, indices = environment.extract_constraints(operands)
    return _find_violating_iterations(constraint_context, indices, classify, periods)


@lru_cache(2048)
def _find_violating_iterations(
    constraint_context: ConstraintContext,
    indices: tuple[int, ...],
    classify: Classifier[T],
    periods: frozenset[int],
) -> tuple[list[Iteration], T] | None:
    """Return the first violation found, and the evaluated iterations that have it."""

    def classify_iteration(iteration: Iteration) -> T | Verdict:
        return classify(tuple([iteration.facts[index] for index in indices]))

    iterations = find_boundary_iterations(constraint_context)
    verdicts = list(map(classify_iteration, iterations))
    # If the iteration alone decides the verdict, one between the boundaries may differ.
    if verdicts and all(verdict is Verdict.NEVER for verdict in verdicts):
        iterations = sample_middle_iterations(constraint_context, periods)
        verdicts = list(map(classify_iteration, iterations))
    for verdict in verdicts:
        if not isinstance(verdict, Verdict):
            pairs = zip(iterations, verdicts, strict=True)
            return [each for each, other in pairs if other == verdict], verdict
    return None


def _confirm_reachable(
    analysis: Analysis,
    op: Op,
    operands: Sequence[Definition],
    violating_iterations: list[Iteration],
    detail: T,
) -> Violation[T] | None:
    """Return a violation with `detail` if one of `violating_iterations` must reach `op`."""
    loops = _find_unguarded_loops(analysis, op)
    if loops is None or analysis.is_unreachable(op):
        return None
    # Append the induction variables to the query to learn their constraint variable indices.
    variables = [variable for loop in loops for variable in _get_induction_variables(loop)]
    queried = [*operands, *map(analysis.get_definition, variables)]
    environment = analysis.get_environment(op, queried)
    if environment is None:
        return None
    _, indices = environment.extract_constraints(queried)
    variables_by_index = dict(zip(indices[len(operands) :], variables, strict=True))
    facts, fixed_variables = violating_iterations[0]
    if not variables_by_index.keys() >= set(fixed_variables):
        return None
    exit_op = find_first_exit(analysis, loops[-1]) if loops else None
    if exit_op is not None:
        # Only the first iteration is certain to start, and it runs only as far as `exit_op`.
        violating_iterations = [
            each
            for each in violating_iterations
            if _is_first_iteration(analysis, each, variables_by_index)
        ]
        if not violating_iterations or exit_op.start < op.start:
            return None
        facts, fixed_variables = violating_iterations[0]
    common_variables = [
        index
        for index in fixed_variables
        if all(each.facts[index] == facts[index] for each in violating_iterations)
    ]
    conditions, notes = [], []
    for index in common_variables or fixed_variables:
        variable, constant = variables_by_index[index], facts[index].value
        name = get_value_name(variable)
        conditions.append(f"'{name}' is {constant}")
        notes.append(RelatedInformation(get_value_span(variable), f"'{name}' reaches {constant}"))
    return Violation(detail, f" when {' and '.join(conditions)}", tuple(notes))


def _is_first_iteration(
    analysis: Analysis, iteration: Iteration, variables: dict[int, Value]
) -> bool:
    for index in iteration.fixed_variables:
        value_range = analysis.get_fact(variables[index]) if index in variables else None
        if value_range is None or value_range.signed.low != iteration.facts[index].value:
            return False
    return True


def _find_unguarded_loops(analysis: Analysis, op: Op) -> list[Op] | None:
    """Return the loops around `op`, innermost first, or None if an iteration may skip `op`."""
    path = [op]
    while (owner := path[-1].parent.op) is not None:
        path.append(owner)
    while path and Trait.COUNTED_LOOP not in parse_op(path[-1]).traits:
        path.pop()
    # A condition outside every loop is the same for all of their iterations.
    loops = path[1:]
    for inner, loop in zip(path, loops, strict=False):
        parsed, body = parse_op(loop), inner.parent
        if Trait.COUNTED_LOOP not in parsed.traits or not parsed.is_parsed or len(body.labels) > 1:
            return None
        if not _is_always_entered(analysis, loop) and _has_varying_bounds(analysis, loop, loops):
            return None
    # Any remaining guard is an assertion in a loop, which may abort before the violation.
    return None if loops and analysis.is_guarded(op) > analysis.is_guarded(loops[-1]) else loops


def _get_induction_variables(loop: Op) -> list[Value]:
    arguments = get_region_arguments(loop.regions[0])
    return arguments[: len(arguments) - count_carried_values(parse_op(loop))]


def _is_always_entered(analysis: Analysis, loop: Op) -> bool:
    for variable in map(analysis.get_definition, _get_induction_variables(loop)):
        environment = analysis.get_environment(loop, [variable])
        trip_count = (
            environment
            and isinstance(variable.transfer_function, Induction)
            and variable.transfer_function.compute_trip_count(environment)
        )
        if not trip_count or trip_count.contains_value(0):
            return False
    return True


def _has_varying_bounds(analysis: Analysis, loop: Op, nest: list[Op]) -> bool:
    """Return whether a bound of `loop` may vary with the loops of `nest`, making it a guard."""
    for occurrence in get_bound_operands(parse_op(loop)):
        value = resolve_valid_use(loop, occurrence)
        if value is None:
            return True
        value_range = analysis.get_fact(value)
        is_inside = value[0] in nest or value[0].parent.op in nest
        if is_inside and (value_range is None or value_range.signed.value is None):
            return True
    return False
