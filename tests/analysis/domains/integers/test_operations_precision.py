"""The precision that the integer operations must reach, beyond soundness."""

import pytest

from mlir_lens.analysis.domains.integers import operations
from mlir_lens.analysis.domains.integers.fixed_width_range import FixedWidthRange
from mlir_lens.analysis.domains.integers.operations import Flags
from mlir_lens.analysis.domains.integers.strided_interval import StridedInterval

from .samples import create_multiples, join_constants

UNKNOWN = FixedWidthRange.create_unknown(64)


def to_range(value):
    return FixedWidthRange.from_constant(64, value) if isinstance(value, int) else value


def create_interval(low, high):
    return create_multiples(1, low=low, high=high)


@pytest.mark.parametrize(
    ("name", "lhs", "rhs", "flags", "divisor"),
    [
        ("mul", UNKNOWN, 12, Flags.NONE, 4),
        ("mul", UNKNOWN, 12, Flags.NSW, 12),
        ("mul", UNKNOWN, -3, Flags.ASSUME_NSW, 3),
        ("mul", create_interval(0, 1000), 12, Flags.NONE, 12),
        ("add", create_multiples(12), create_multiples(18), Flags.NONE, 2),
        ("add", create_multiples(12), create_multiples(18), Flags.ASSUME_NSW, 6),
        ("sub", create_multiples(12), create_multiples(18), Flags.NONE, 6),
        ("mins", create_multiples(12), create_multiples(18), Flags.NONE, 6),
        ("maxu", create_multiples(12), create_multiples(18), Flags.NONE, 6),
        (
            "divu",
            FixedWidthRange.from_unsigned(64, StridedInterval.from_bounds(12)),
            3,
            Flags.NONE,
            4,
        ),
        ("divs", create_multiples(24, low=None), -3, Flags.NONE, 8),
        ("divs", create_multiples(8, low=None), 3, Flags.EXACT, 8),
        ("rems", create_multiples(24, low=None), 12, Flags.NONE, 0),
        ("remu", create_multiples(24), create_multiples(16), Flags.NONE, 8),
        ("shl", create_multiples(32), UNKNOWN, Flags.NONE, 32),
        ("shrs", create_multiples(1024), create_interval(0, 5), Flags.NONE, 32),
        ("and_", UNKNOWN, -64, Flags.NONE, 64),
        ("or_", create_multiples(48, high=480), 3, Flags.NONE, 3),
        ("xor", create_multiples(16), create_multiples(8), Flags.NONE, 8),
        ("align_up", UNKNOWN, 64, Flags.NONE, 64),
        ("align_up", UNKNOWN, create_multiples(16), Flags.NONE, 16),
        ("align_up", create_multiples(192), 16, Flags.NONE, 192),
    ],
)
def test_divisor(name, lhs, rhs, flags, divisor):
    assert getattr(operations, name)(to_range(lhs), to_range(rhs), flags).signed.divisor == divisor


@pytest.mark.parametrize(
    ("name", "lhs", "rhs", "expected"),
    [
        ("and_", UNKNOWN, 31, create_interval(0, 31)),
        ("and_", create_interval(0, 100), UNKNOWN, create_interval(0, 100)),
        ("and_", create_interval(33, 37), 31, create_interval(1, 5)),
        ("or_", create_interval(0, 5), 16, create_interval(16, 21)),
        ("xor", create_interval(0, 5), -1, create_interval(-6, -1)),
        ("xor", create_interval(0, 31), create_interval(0, 7), create_interval(0, 31)),
        ("rems", UNKNOWN, 8, create_interval(-7, 7)),
        ("remu", create_interval(0, 7), 8, create_interval(0, 7)),
        ("shru", UNKNOWN, 60, create_interval(0, 15)),
        ("minu", UNKNOWN, 16, create_interval(0, 16)),
        ("align_up", create_interval(1, 100), 16, create_multiples(16, low=16, high=112)),
    ],
)
def test_result(name, lhs, rhs, expected):
    assert getattr(operations, name)(to_range(lhs), to_range(rhs), Flags.NONE) == expected


def test_definite_overflow_is_poison_under_nsw_and_wraps_under_assume_nsw():
    largest, one = to_range(2**63 - 1), to_range(1)
    assert operations.add(largest, one, Flags.NSW).is_unknown
    assert operations.add(largest, one, Flags.ASSUME_NSW) == to_range(-(2**63))


@pytest.mark.parametrize(
    ("name", "rhs"), [("divu", 0), ("divs", 0), ("rems", 0), ("shl", 64), ("shru", -1)]
)
def test_an_undefined_result_is_unknown(name, rhs):
    assert getattr(operations, name)(to_range(8), to_range(rhs), Flags.NONE).is_unknown


def test_guards():
    assert operations.narrow_by_predicate("ult", UNKNOWN, to_range(8)) == create_interval(0, 7)
    assert operations.narrow_by_predicate(
        "sgt", create_multiples(16), to_range(0)
    ) == create_multiples(16, low=16)
    assert operations.narrow_by_predicate(
        "ne", join_constants(64, [0, 8]), to_range(0)
    ) == to_range(8)
    assert not operations.narrow_by_predicate("ne", UNKNOWN, to_range(0)).unsigned.contains_value(0)
    assert operations.compare_ranges(
        "eq", create_multiples(4), to_range(6)
    ) == FixedWidthRange.from_constant(1, 0)
