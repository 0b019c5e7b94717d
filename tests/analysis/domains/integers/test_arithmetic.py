"""Exact arithmetic on strided intervals, compared with sets of integers."""

import operator
from functools import reduce
from itertools import product
from random import Random

import pytest

from mlir_lens.analysis.domains.integers import arithmetic
from mlir_lens.analysis.domains.integers.strided_interval import ANY, StridedInterval

WINDOW = range(-40, 41)
BOUNDS = [None, -7, -1, 0, 1, 4, 9]
SPECS = list(product([0, 1, 2, 3, 4, 6], range(-2, 4), BOUNDS, BOUNDS))
FACTS = sorted({StridedInterval.from_bounds(*spec) for spec in SPECS} - {None}, key=str)
PAIRS = Random(0).sample(list(product(FACTS, repeat=2)), 1000)


def get_members(fact, window=WINDOW):
    return {value for value in window if fact and fact.contains_value(value)}


def test_normal_form_keeps_the_values_and_attains_its_bounds():
    for modulus, remainder, low, high in SPECS:
        expected = {
            value
            for value in WINDOW
            if ((value - remainder) % modulus == 0 if modulus else value == remainder)
            and (low is None or value >= low)
            and (high is None or value <= high)
        }
        fact = StridedInterval.from_bounds(modulus, remainder, low, high)
        assert get_members(fact) == expected
        assert (fact is None) == (not expected)
        if expected and low is not None and high is not None:
            assert fact == reduce(
                StridedInterval.join, map(StridedInterval.from_constant, expected)
            )


def test_lattice():
    for lhs, rhs in PAIRS:
        left, right = get_members(lhs), get_members(rhs)
        assert get_members(lhs.meet(rhs)) == left & right
        assert get_members(lhs.join(rhs)) >= left | right
        assert lhs.is_superset(rhs) == (left >= right)


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("add", operator.add),
        ("sub", operator.sub),
        ("mul", operator.mul),
        ("floordiv", lambda a, b: a // b if b > 0 else None),
        ("ceildiv", lambda a, b: -(-a // b) if b > 0 else None),
        ("mod", lambda a, b: a % b if b > 0 else None),
        ("compute_minimum", min),
        ("compute_maximum", max),
    ],
)
def test_operation(name, function):
    window = [*range(-12, 15), -1001, -1000, 1000, 1001]
    for lhs, rhs in PAIRS:
        pairs = product(get_members(lhs, window), get_members(rhs, window))
        values = {function(a, b) for a, b in pairs} - {None}
        result = getattr(arithmetic, name)(lhs, rhs)
        assert get_members(result, values) == values, (lhs, rhs)
        assert (result is None) == (not values)
        assert result is None or result == StridedInterval.from_bounds(*result)


@pytest.mark.parametrize(
    ("name", "lhs", "rhs", "expected"),
    [
        (
            "add",
            StridedInterval.from_bounds(16),
            StridedInterval.from_bounds(24),
            StridedInterval.from_bounds(8),
        ),
        (
            "mul",
            StridedInterval.from_bounds(4, 2),
            StridedInterval.from_bounds(4, 2),
            StridedInterval.from_bounds(8, 4),
        ),
        (
            "mul",
            StridedInterval.from_bounds(low=2),
            StridedInterval.from_bounds(high=-3),
            StridedInterval.from_bounds(high=-6),
        ),
        (
            "floordiv",
            StridedInterval.from_bounds(64, 5),
            StridedInterval.from_constant(4),
            StridedInterval.from_bounds(16, 1),
        ),
        ("floordiv", StridedInterval.from_bounds(20), StridedInterval.from_constant(3), ANY),
        (
            "floordiv",
            StridedInterval.from_bounds(64),
            StridedInterval.from_bounds(4, 0, 4, 8),
            StridedInterval.from_bounds(8),
        ),
        (
            "ceildiv",
            StridedInterval.from_bounds(64),
            StridedInterval.from_constant(4),
            StridedInterval.from_bounds(16),
        ),
        (
            "mod",
            StridedInterval.from_bounds(16),
            StridedInterval.from_constant(16),
            StridedInterval.from_constant(0),
        ),
        (
            "mod",
            StridedInterval.from_bounds(12),
            StridedInterval.from_constant(16),
            StridedInterval.from_bounds(4, 0, 0, 12),
        ),
        (
            "mod",
            StridedInterval.from_bounds(12),
            StridedInterval.from_bounds(8),
            StridedInterval.from_bounds(4, 0, 0),
        ),
        (
            "mod",
            StridedInterval.from_bounds(3, 0, 6, 9),
            StridedInterval.from_constant(8),
            StridedInterval.from_bounds(5, 1, 1, 6),
        ),
        (
            "compute_minimum",
            StridedInterval.from_bounds(8, 0, 0),
            StridedInterval.from_constant(3),
            StridedInterval.from_bounds(3, 0, 0, 3),
        ),
        (
            "compute_maximum",
            StridedInterval.from_bounds(7, 0, None, 14),
            StridedInterval.from_bounds(16, 0, 16),
            StridedInterval.from_bounds(16, 0, 16),
        ),
    ],
)
def test_precision(name, lhs, rhs, expected):
    assert getattr(arithmetic, name)(lhs, rhs) == expected


def test_repeated_sum():
    counts = [
        StridedInterval.from_constant(2),
        StridedInterval.from_bounds(1, 0, 0, 3),
        StridedInterval.from_bounds(2, 1, 1, 3),
    ]
    for term, count in product(FACTS, counts):
        terms, total = get_members(term, range(-12, 15)), arithmetic.sum_repeatedly(term, count)
        sums = {0}
        for length in range(4):
            assert not count.contains_value(length) or get_members(total, sums) == sums, (
                term,
                count,
            )
            sums = {before + value for before in sums for value in terms}
    assert arithmetic.sum_repeatedly(
        StridedInterval.from_constant(12), StridedInterval.from_constant(16)
    ) == StridedInterval.from_constant(192)


@pytest.mark.parametrize(
    "fact",
    [
        StridedInterval.from_constant(-6),
        StridedInterval.from_bounds(6, 0, 6, 60),
        StridedInterval.from_bounds(6, 0, None, -6),
    ],
)
def test_repeated_squaring_is_bounded_and_sound(fact):
    value = fact.high
    for step in range(100):
        fact = arithmetic.mul(fact, fact)
        assert all((number or 0).bit_length() < 2100 for number in fact)
        if step < 14:
            value *= value
            assert fact.contains_value(value)
