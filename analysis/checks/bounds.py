"""Warnings for loads, stores, transfers and slices that exceed a static shape."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ...parser import Op
from ...parser.ops import Trait, get_traits
from ..algebra.intervals import IntervalEvaluator
from ..algebra.linear import Linear, LinearError
from ..domains.integers.strided_interval import StridedInterval
from ..session.analysis import Analysis
from .accesses import Access, AccessRange, compute_access_ranges, describe_access
from .diagnostic import Check, Diagnostic, get_op_name_span, quote_op_name
from .iterations import find_divisors
from .must_analysis import Verdict, find_definite_violation


class _Overrun(NamedTuple):
    access_range: AccessRange
    indices: StridedInterval
    """The possible first or last indices of the access, all of which are out of bounds."""


def prepare_bounds_check(op: Op) -> Check | None:
    access = describe_access(op)
    return access and _create_bounds_check(access)


@lru_cache(2048)
def _create_bounds_check(access: Access) -> Check | None:
    try:
        access_ranges = tuple(compute_access_ranges(access))
        occurrences = sorted(
            {
                occurrence
                for each in access_ranges
                for term in (each.first, each.size, each.stride)
                for occurrence in term.walk_variables()
            }
        )
        classifier = _BoundsClassifier(_renumber_variables(access_ranges, occurrences))
    except LinearError:
        return None
    if not occurrences and classifier.classify_facts(()) is Verdict.NEVER:
        return None
    periods = frozenset().union(*(find_divisors(each.first) for each in access_ranges))

    def check_bounds(analysis: Analysis, op: Op) -> Iterator[Diagnostic]:
        # The mask of a `vector.mask` may disable exactly the lanes that would overrun.
        owner = op.parent.op
        if owner is not None and Trait.MASKS_REGION in get_traits(owner.template.name):
            return
        violation = find_definite_violation(
            analysis, op, occurrences, classifier.classify_facts, periods
        )
        if violation and (violation.condition or not violation.detail.access_range.may_cross_row):
            code = (
                "false-in-bounds"
                if violation.detail.access_range.is_marked_in_bounds
                else "out-of-bounds"
            )
            message = (
                f"{quote_op_name(op)} {_describe_overrun(violation.detail)}{violation.condition}"
            )
            yield Diagnostic(get_op_name_span(op), "warning", code, message, violation.related)

    return check_bounds


def _renumber_variables(
    access_ranges: tuple[AccessRange, ...], occurrences: list[int]
) -> tuple[AccessRange, ...]:
    positions = {occurrence: index for index, occurrence in enumerate(occurrences)}
    count = occurrences[-1] + 1 if occurrences else 0
    variables = [Linear.from_variable(positions.get(occurrence, 0)) for occurrence in range(count)]
    return tuple(
        each._replace(
            first=each.first.substitute_variables(variables),
            size=each.size.substitute_variables(variables),
            stride=each.stride.substitute_variables(variables),
        )
        for each in access_ranges
    )


class _BoundsClassifier:
    def __init__(self, access_ranges: tuple[AccessRange, ...]) -> None:
        self._ranges_with_last_index = [
            (each, each.first + (each.size - 1) * each.stride) for each in access_ranges
        ]
        self.classify_facts = lru_cache(64)(self._classify_facts)

    def _classify_facts(self, facts: tuple[StridedInterval, ...]) -> _Overrun | Verdict:
        intervals = IntervalEvaluator(facts)
        verdict = Verdict.NEVER
        try:
            for access_range, last in self._ranges_with_last_index:
                size = intervals.get_fact(access_range.size)
                may_be_empty = size.clip_bounds(high=0) is not None
                for indices in map(intervals.get_fact, (last, access_range.first)):
                    in_bounds = indices.clip_bounds(0, access_range.extent - 1)
                    if in_bounds is None and not may_be_empty:
                        return _Overrun(access_range, indices)
                    if in_bounds != indices:
                        verdict = Verdict.POSSIBLE
        except LinearError:
            return Verdict.NEVER
        return verdict


def _describe_overrun(overrun: _Overrun) -> str:
    access_range, indices = overrun
    if indices.value is not None:
        index = f"index {indices.value}"
    elif indices.high is not None and indices.high < 0:
        index = "a negative index"
    elif indices.is_nonnegative:
        index = f"index {indices.low} or more"
    else:
        index = "an out-of-bounds index"
    verb = "is marked 'in_bounds', but accesses" if access_range.is_marked_in_bounds else "accesses"
    location = "a buffer" if access_range.axis is None else f"dimension {access_range.axis}"
    return f"{verb} {index} in {location} of size {access_range.extent}"
