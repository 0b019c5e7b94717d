"""The lanes that a mask sets in each dimension, and the condition under which it sets them all."""

from collections.abc import Iterator
from itertools import combinations, islice

from ....parser import Op, Value
from ...checks.masks import analyze_mask
from ...domains.integers.fixed_width_range import FixedWidthRange
from ...domains.integers.strided_interval import StridedInterval
from ...graph.environment import AbstractEnvironment
from ...graph.nodes import Definition, PathCondition
from ...session.analysis import Analysis
from ...transfer.comparisons import FALSE, TRUE
from ...transfer.loops import depends_on_induction
from ...transfer.masks import (
    LaneBound,
    LaneCount,
    LaneShape,
    MaskTerms,
    decide_bound,
    decide_condition,
    decide_mask,
    prove_value,
)
from ...transfer.sources import AssumedRange
from .chain import trace_reasons
from .expressions import AppliedMap, synthesize_map
from .records import Multiple, Reason
from .value_labels import describe_multiples, get_label, get_line, get_literal, get_range
from .wording import format_list, lowercase_first_letter

_MAX_TERMS = 4
_MAX_STEPS = 3
_MAX_VISITED = 16
_MAX_CANDIDATES = 5

_HEADLINES = {TRUE: "Always true: all lanes are set.", FALSE: "Always false: no lane is set."}


def explain_mask(
    analysis: Analysis, value: Value, user: Op | None = None
) -> tuple[list[str], list[Reason]] | None:
    """Return the summary and reasons of `value` at `user`, or None unless it has lane bounds."""
    analyzed = analyze_mask(analysis, value, user or value[0])
    if analyzed is None or not (analyzed[1].shape and analyzed[1].bounds):
        return None
    environment, terms = analyzed
    decision = decide_mask(environment, terms)
    if decision not in _HEADLINES:
        summary = _summarize_partial_mask(environment, terms)
    elif user is not None and decision != analysis.get_fact(value):
        summary = [f"Here, {lowercase_first_letter(_HEADLINES[decision])}"]
    else:
        summary = [_HEADLINES[decision]]
    bounds = [each for each in terms.bounds if each.axis is not None or each.operands]
    bounds.sort(key=lambda bound: -1 if bound.axis is None else bound.axis)
    reasons = [_explain_bound(environment, bound, terms.shape) for bound in bounds]
    reasons += [_explain_condition(environment, each) for each in terms.conditions]
    reasons = list(dict.fromkeys(reasons))[: max(_MAX_TERMS, len(terms.shape))]
    deciding = [each for each in bounds if decide_bound(environment, each, terms.shape) == decision]
    causes = (each for bound in deciding for each in bound.operands if get_literal(each) is None)
    if (cause := next(causes, None)) and cause.value is not None:
        reasons += islice(trace_reasons(analysis, cause), _MAX_STEPS)
    return summary, reasons


def _explain_bound(environment: AbstractEnvironment, bound: LaneBound, shape: LaneShape) -> Reason:
    decision, label = decide_bound(environment, bound, shape), _format_bound(environment, bound)
    if bound.axis is None:
        verdict = {TRUE: "always holds", FALSE: "never holds"}.get(decision, "may not hold")
        return Reason(f"Every lane needs {label} to be positive, which {verdict}")
    lane_count = bound.get_lane_count(shape)
    total = f"{_format_lane_count(lane_count)} lane{'s' * (lane_count != LaneCount(1))}"
    if decision == TRUE:
        lanes = "its only lane" if lane_count == LaneCount(1) else f"all {total}"
    else:
        fact = prove_value(environment, bound.value, bound.operands)
        lanes = f"{_format_set_lanes(fact, lane_count)} of {total}"
    source = f", from {label}" if "%" in label else ""
    return Reason(f"Dimension {bound.axis}: {lanes} set{source}")


def _format_set_lanes(fact: StridedInterval, lane_count: LaneCount) -> str:
    """Format the values of `fact`, clamped to the range from 0 to `lane_count`."""
    low, high = max(fact.low or 0, 0), None if fact.high is None else max(fact.high, 0)
    if lane_count.is_scalable and (high is None or high > lane_count.base):
        return f"at least {min(low, lane_count.base)}" if low else "any number"
    high = lane_count.base if high is None else min(high, lane_count.base)
    if low == high:
        return str(low)
    has_intermediate = fact.clip_bounds(low + 1, high - 1) is not None
    return f"{low} {'to' if has_intermediate else 'or'} {high}"


def _format_lane_count(lane_count: LaneCount) -> str:
    return f"{lane_count.base} x vscale" if lane_count.is_scalable else str(lane_count.base)


def _explain_condition(environment: AbstractEnvironment, condition: Definition) -> Reason:
    verdicts = {TRUE: "is always true", FALSE: "is always false"}
    verdict = verdicts.get(decide_condition(environment, condition), "may be false")
    return Reason(
        f"Each lane also needs {get_label(condition)}, which {verdict}", get_line(condition)
    )


def _format_bound(environment: AbstractEnvironment, bound: LaneBound) -> str:
    """Return `bound` as an expression of SSA names, in backticks."""
    affine_map = synthesize_map(bound.value, len(bound.operands))
    return AppliedMap(affine_map, bound.operands, environment).format_expr(affine_map.results[0])


def _summarize_partial_mask(environment: AbstractEnvironment, terms: MaskTerms) -> list[str]:
    """Return the headline, and a sufficient condition for all lanes unless there is none."""
    clauses = [
        _suggest_full_bound(environment, bound, terms.shape)
        for bound in terms.bounds
        if decide_bound(environment, bound, terms.shape) != TRUE
    ]
    clauses += [
        f"{get_label(each)} is true"
        for each in terms.conditions
        if decide_condition(environment, each) != TRUE
    ]
    if not all(clauses):
        return ["It never sets all lanes."]
    condition = format_list(list(dict.fromkeys(clauses)))
    return ["Some lanes may be unset.", f"All lanes are set if {condition}."]


def _suggest_full_bound(
    environment: AbstractEnvironment, bound: LaneBound, shape: LaneShape
) -> str:
    """Return a condition under which `bound` sets every lane. Empty if it never does."""
    lane_count = bound.get_lane_count(shape)
    high = prove_value(environment, bound.value, bound.operands).high
    if high is not None and high < lane_count.base:
        return ""
    if multiples := _find_bound_alignment(environment, bound, shape):
        return describe_multiples(multiples)
    limit = (
        "positive" if lane_count == LaneCount(1) else f"at least {_format_lane_count(lane_count)}"
    )
    return f"{_format_bound(environment, bound)} is {limit}"


def find_mask_alignment(analysis: Analysis, value: Value, user: Op) -> list[Multiple]:
    """Return the alignments that the hover of the mask `value` advises."""
    analyzed = analyze_mask(analysis, value, user)
    if analyzed is None:
        return []
    environment, terms = analyzed
    return [
        multiple
        for bound in terms.bounds
        if decide_bound(environment, bound, terms.shape) != TRUE
        for multiple in _find_bound_alignment(environment, bound, terms.shape)
    ]


def _find_bound_alignment(
    environment: AbstractEnvironment, bound: LaneBound, shape: LaneShape
) -> list[Multiple]:
    lane_count = bound.get_lane_count(shape)
    if not lane_count.is_scalable and lane_count.base > 1:
        for group, hypothesis in _enumerate_alignments(environment, bound, lane_count.base):
            if decide_bound(hypothesis, bound, shape) == TRUE:
                return [Multiple(each, lane_count.base) for each in group]
    return []


def _enumerate_alignments(
    environment: AbstractEnvironment, bound: LaneBound, size: int
) -> Iterator[tuple[tuple[Definition, ...], AbstractEnvironment]]:
    """Yield groups of inputs of `bound`, each with an environment where `size` divides them."""
    aligned = {}
    for definition in _find_invariant_inputs(environment, bound):
        value_range = get_range(environment, definition)
        multiple = FixedWidthRange.from_signed(
            value_range.width, StridedInterval(size, 0, None, None)
        )
        if (
            value_range.signed.divisor % size
            and multiple
            and (refined := value_range.meet(multiple))
        ):
            aligned[definition] = refined
    candidates = list(aligned)[:_MAX_CANDIDATES]
    narrowed, constraints = environment.path_condition
    for group in (*combinations(candidates, 1), *combinations(candidates, 2)):
        hypothesis = narrowed | {each: aligned[each] for each in group}
        yield group, environment.with_condition(PathCondition(hypothesis, constraints))


def _find_invariant_inputs(environment: AbstractEnvironment, bound: LaneBound) -> list[Definition]:
    """Return the named values that relations connect to `bound`, the most distant first."""
    definitions = list(bound.operands)
    for definition in definitions:
        value_state, function = environment.get_state(definition), definition.transfer_function
        # An op that states a range is where the user would state the divisor too.
        is_followed = (
            value_state and value_state.relation and not isinstance(function, AssumedRange)
        )
        if function and is_followed and len(definitions) < _MAX_VISITED:
            definitions += [each for each in function.operands if each not in definitions]
    return [
        each
        for each in reversed(definitions)
        if each.value
        and get_range(environment, each).signed.modulus
        and not depends_on_induction(each)
    ]
