"""Sample ranges with concrete values that they contain."""

from functools import cache, reduce

from mlir_lens.analysis.domains.integers.fixed_width_range import FixedWidthRange
from mlir_lens.analysis.domains.integers.strided_interval import StridedInterval


def to_signed(width, pattern):
    return pattern - (1 << width) if width and pattern >> (width - 1) else pattern


def contains_pattern(value_range, pattern):
    return value_range.unsigned.contains_value(pattern) and value_range.signed.contains_value(
        to_signed(value_range.width, pattern)
    )


def join_constants(width, values):
    """Return the smallest `FixedWidthRange` that contains `values`."""
    return reduce(
        FixedWidthRange.join, (FixedWidthRange.from_constant(width, value) for value in values)
    )


def create_multiples(divisor, width=64, low=0, high=None):
    return FixedWidthRange.from_signed(width, StridedInterval.from_bounds(divisor, 0, low, high))


@cache
def enumerate_ranges(width):
    """Map every `FixedWidthRange` of a small `width` to its bit patterns."""
    ranges = {FixedWidthRange.from_constant(width, pattern) for pattern in range(1 << width)}
    constants, fresh = list(ranges), ranges
    while fresh:
        fresh = {
            value_range.join(constant) for value_range in fresh for constant in constants
        } - ranges
        ranges = ranges | fresh
    return {
        value_range: [p for p in range(1 << width) if contains_pattern(value_range, p)]
        for value_range in sorted(ranges)
    }


def sample_boundary_range(random, width):
    """Return a `FixedWidthRange` near an overflow boundary, with some of its bit patterns."""
    power = 1 << random.choice([0, 3, width // 2, width - 2, width - 1, width])
    start = random.choice([0, power, -power, power // 3]) + random.randint(-13, 13)
    step = random.choice([1, 2, 3, 12, 16, 1 << (width // 2), (1 << width) // 7])
    count = random.choice([0, 0, 1, 5, 64, (1 << (width - 2)) // step])
    trips = {0, min(1, count), count, random.randint(0, count)}
    patterns = [(start + step * trip) % (1 << width) for trip in trips]
    return join_constants(width, patterns), patterns
