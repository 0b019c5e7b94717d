"""Counted loops, which run over `lower + k * step` while that is below `upper`.

A step that is not positive, and an increment that overflows, are undefined behaviour.
"""

from math import gcd

from .arithmetic import ceildiv, compute_maximum, sub
from .fixed_width_range import FixedWidthRange, get_bounds, memoize
from .strided_interval import ANY, StridedInterval


@memoize
def compute_induction_range(
    lower: FixedWidthRange, upper: FixedWidthRange, step: FixedWidthRange, unsigned: bool = False
) -> FixedWidthRange | None:
    """Return the range of the induction variable, or None if the trip count is zero."""
    stride = step.get_interval(not unsigned).clip_bounds(1)
    if stride is None:
        return FixedWidthRange.create_unknown(lower.width)
    last = get_bounds(upper.get_interval(not unsigned))[1] - 1
    first = lower.get_interval(not unsigned).clip_bounds(None, last)
    if first is None:
        return None
    if get_bounds(first)[0] + get_bounds(stride)[0] > last:
        return FixedWidthRange.from_wrapped(lower.width, first)
    values = StridedInterval.from_bounds(
        gcd(first.modulus, stride.divisor), first.remainder, first.low, last
    )
    return FixedWidthRange.from_wrapped(lower.width, values or ANY)


@memoize
def compute_trip_count(
    lower: FixedWidthRange, upper: FixedWidthRange, step: FixedWidthRange, unsigned: bool = False
) -> StridedInterval:
    """Return the number of iterations from `lower` to `upper` by `step`."""
    span = sub(upper.get_interval(not unsigned), lower.get_interval(not unsigned))
    return count_trips(span, step.get_interval(not unsigned))


def count_trips(span: StridedInterval, step: StridedInterval) -> StridedInterval:
    """Return the number of iterations, where `span` is `upper - lower`."""
    return compute_maximum(ceildiv(span, step) or ANY, StridedInterval.from_constant(0))
