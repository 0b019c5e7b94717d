from itertools import product
from random import Random

import pytest

from mlir_lens.analysis.domains.integers.fixed_width_range import FixedWidthRange
from mlir_lens.analysis.domains.integers.loops import compute_induction_range, compute_trip_count
from mlir_lens.analysis.domains.integers.strided_interval import StridedInterval

from .samples import contains_pattern, create_multiples, enumerate_ranges, join_constants, to_signed


@pytest.mark.parametrize("unsigned", [False, True])
def test_against_every_execution(unsigned):
    random, ranges = Random(0), list(enumerate_ranges(4).items())
    for _ in range(1500):
        operands, patterns = zip(*random.choices(ranges, k=3), strict=True)
        variable, trips = (
            compute_induction_range(*operands, unsigned),
            compute_trip_count(*operands, unsigned),
        )
        for run in product(*patterns):
            lower, upper, step = run if unsigned else (to_signed(4, pattern) for pattern in run)
            if step > 0:
                assert trips.contains_value(len(range(lower, upper, step)))
                assert all(
                    contains_pattern(variable, value % 16) for value in range(lower, upper, step)
                )


def create_constants(*operands, width=64):
    return [FixedWidthRange.from_constant(width, value) for value in operands]


def test_constant_bounds_are_exact():
    assert compute_induction_range(*create_constants(-4, 9, 6)) == join_constants(64, [-4, 2, 8])
    assert compute_induction_range(*create_constants(3, 4, 16)) == FixedWidthRange.from_constant(
        64, 3
    )
    assert compute_induction_range(*create_constants(4, 4, 1)) is None
    assert compute_trip_count(
        *create_constants(100, 200, 20, width=8), unsigned=True
    ) == StridedInterval.from_constant(5)


def test_start_and_step_share_a_divisor():
    assert compute_induction_range(
        create_multiples(24), FixedWidthRange.create_unknown(64), create_multiples(36)
    ) == create_multiples(12)


def test_single_iteration_keeps_the_lower_bound():
    start = create_multiples(3, high=60)
    assert compute_induction_range(start, *create_constants(64, 64)) == start


def test_nonpositive_step_gives_unknown():
    assert compute_induction_range(*create_constants(2, 9, 0)).is_unknown
    assert compute_trip_count(*create_constants(2, 9, -1)) == StridedInterval.from_bounds(low=0)
