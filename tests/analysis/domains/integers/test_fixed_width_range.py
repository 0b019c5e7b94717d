from itertools import product

import pytest

from mlir_lens.analysis.domains.integers.fixed_width_range import FixedWidthRange
from mlir_lens.analysis.domains.integers.strided_interval import StridedInterval

from .samples import contains_pattern, create_multiples, enumerate_ranges, join_constants


@pytest.mark.parametrize("width", [0, 1, 2, 3])
def test_lattice(width):
    for (lhs, left), (rhs, right) in product(enumerate_ranges(width).items(), repeat=2):
        shared = set(left) & set(right)
        assert lhs.meet(rhs) == (join_constants(width, shared) if shared else None)
        assert lhs.is_superset(rhs) == (len(shared) == len(right))
        assert all(contains_pattern(lhs.join(rhs), pattern) for pattern in left + right)
        assert lhs.widen(rhs, [-2, 2]).is_superset(lhs.join(rhs))


@pytest.mark.parametrize("width", [0, 1, 4])
def test_construction(width):
    assert join_constants(width, range(1 << width)).is_unknown
    half = (1 << width) // 2
    for start, step, count in product(range(-20, 20), [1, 3, 4, 6], [1, 2, 5, 30]):
        values = range(start, start + step * count, step)
        exact = StridedInterval.from_bounds(step, start, start, values[-1])
        assert FixedWidthRange.from_wrapped(width, exact).is_superset(join_constants(width, values))
        for build, low in (FixedWidthRange.from_signed, -half), (FixedWidthRange.from_unsigned, 0):
            fitting = [value for value in values if low <= value < low + (1 << width)]
            assert build(width, exact) == (join_constants(width, fitting) if fitting else None)


def test_interpretations_share_only_power_of_two_divisors():
    value_range = FixedWidthRange.from_unsigned(8, StridedInterval.from_bounds(12))
    assert (value_range.unsigned.divisor, value_range.signed.divisor) == (12, 4)


def test_widening_keeps_stable_bounds():
    assert join_constants(64, [0]).widen(join_constants(64, [24])) == create_multiples(24)
    assert join_constants(64, [100]).widen(join_constants(64, [99])) == create_multiples(
        1, low=1, high=100
    )
    assert join_constants(64, [-8]).widen(join_constants(64, [-16])) == create_multiples(
        8, low=None, high=-8
    )
    assert join_constants(64, [0]).widen(
        join_constants(64, [24]), [-5, 100, 200]
    ) == create_multiples(24, high=96)


@pytest.mark.parametrize(
    ("start", "step"),
    [(0, lambda x: x + 3), (50, lambda x: x - 1), (1, lambda x: x * -2), (2**62, lambda x: x // 2)],
)
def test_widening_converges(start, step):
    value, seen = start, [FixedWidthRange.from_constant(64, start)]
    for _ in range(200):
        value = step(value)
        seen.append(seen[-1].widen(FixedWidthRange.from_constant(64, value)))
    assert len(set(seen)) <= 16
