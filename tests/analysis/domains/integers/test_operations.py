"""Every transfer function against concrete arithmetic."""

import operator
from itertools import product
from random import Random

import pytest

from mlir_lens.analysis.domains.integers import operations
from mlir_lens.analysis.domains.integers.fixed_width_range import FixedWidthRange
from mlir_lens.analysis.domains.integers.operations import Flags, Overflow

from .samples import (
    contains_pattern,
    enumerate_ranges,
    join_constants,
    sample_boundary_range,
    to_signed,
)

PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
OVERFLOWING = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}


def is_representable(width, value, is_signed):
    pattern = value % (1 << width)
    return value == (to_signed(width, pattern) if is_signed else pattern)


def compute_exact(name, width, a, b, is_signed):
    left, right = (to_signed(width, a), to_signed(width, b)) if is_signed else (a, b)
    if name == "shl":
        return left << b if b < width else None
    return OVERFLOWING[name](left, right)


def compute_concrete(name, flags, width, a, b):
    """Return the unwrapped result, or None for poison and undefined behaviour."""
    sa, sb = to_signed(width, a), to_signed(width, b)
    if name in ("add", "sub", "mul", "shl"):
        as_signed, as_unsigned = (
            compute_exact(name, width, a, b, True),
            compute_exact(name, width, a, b, False),
        )
        if as_signed is None:
            return None
        if flags & (Flags.NSW | Flags.ASSUME_NSW) and not is_representable(width, as_signed, True):
            return None
        return (
            None
            if flags & Flags.NUW and not is_representable(width, as_unsigned, False)
            else as_signed
        )
    if name in ("shrs", "shru"):
        if b >= width or (flags & Flags.EXACT and a % (1 << b)):
            return None
        return (sa if name == "shrs" else a) >> b
    if "div" in name or "rem" in name:
        left, right = (sa, sb) if name.endswith("s") else (a, b)
        if right == 0 or (flags & Flags.EXACT and left % right):
            return None
        down, up = left // right, -(-left // right)
        truncated = min(down, up, key=abs)
        if name.startswith("rem"):
            return left - truncated * right
        quotient = {"floor": down, "ceil": up, "": truncated}[name[:-4]]
        return quotient if is_representable(width, quotient, name.endswith("s")) else None
    if flags & Flags.DISJOINT and a & b:
        return None
    return {
        "mins": min(sa, sb),
        "maxs": max(sa, sb),
        "minu": min(a, b),
        "maxu": max(a, b),
        "and_": a & b,
        "or_": a | b,
        "xor": a ^ b,
        "align_up": (a + b - 1) & ~(b - 1),
        "mul_high_signed": sa * sb >> width,
        "mul_high_unsigned": a * b >> width,
        "add_carry": a + b >> width,
    }[name]


def is_true(predicate, width, a, b):
    if predicate[0] == "s":
        a, b = to_signed(width, a), to_signed(width, b)
    return getattr(operator, predicate[-2:])(a, b)


def generate_operand_pairs():
    """Yield all pairs of ranges up to 2 bits, and seeded pairs at 3, 4 and 64 bits."""
    for width in 0, 1, 2:
        yield from product(enumerate_ranges(width).items(), repeat=2)
    random = Random(0)
    for width in 3, 4:
        ranges = list(enumerate_ranges(width).items())
        for _ in range(400):
            yield random.choice(ranges), random.choice(ranges)
    for _ in range(400):
        yield sample_boundary_range(random, 64), sample_boundary_range(random, 64)


PAIRS = list(generate_operand_pairs())
OPERANDS = [*(item for width in range(5) for item in enumerate_ranges(width).items())]
OPERANDS += [lhs for lhs, _ in PAIRS[-400:]]

WRAP_FLAGS = [Flags.NSW, Flags.NUW, Flags.NSW | Flags.NUW]
PLAIN = """add sub mul shl shrs shru divs divu floordivs ceildivs ceildivu rems remu mins maxs minu
    maxu and_ or_ xor align_up mul_high_signed mul_high_unsigned add_carry"""
BINARY = [
    *product(PLAIN.split(), [Flags.NONE]),
    *product(["add", "sub", "mul", "shl"], [*WRAP_FLAGS, Flags.ASSUME_NSW]),
    *product(["shrs", "shru", "divs", "divu"], [Flags.EXACT]),
    ("or_", Flags.DISJOINT),
]


def check_result(result, operands, values):
    """Assert that `result` is normal, contains `values`, and is exact for constant `operands`."""
    patterns = {value % (1 << result.width) for value in values if value is not None}
    assert all(contains_pattern(result, pattern) for pattern in patterns), operands
    assert FixedWidthRange.from_signs(result.width, *result.split_by_sign()) == result, operands
    if patterns and all(operand.signed.value is not None for operand in operands):
        assert result == join_constants(result.width, patterns), operands


@pytest.mark.parametrize(("name", "flags"), BINARY)
def test_binary(name, flags):
    for (lhs, left), (rhs, right) in PAIRS:
        values = (compute_concrete(name, flags, lhs.width, a, b) for a in left for b in right)
        check_result(getattr(operations, name)(lhs, rhs, flags), (lhs, rhs), values)


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("compute_absolute", lambda width, a: abs(to_signed(width, a))),
        ("count_ones", lambda width, a: a.bit_count()),
        ("count_leading_zeros", lambda width, a: width - a.bit_length()),
        ("count_trailing_zeros", lambda width, a: (a & -a).bit_length() - 1 if a else width),
    ],
)
def test_unary(name, function):
    for value_range, patterns in OPERANDS:
        check_result(
            getattr(operations, name)(value_range),
            [value_range],
            (function(value_range.width, a) for a in patterns),
        )


@pytest.mark.parametrize("flags", [Flags.NONE, *WRAP_FLAGS, Flags.NNEG, Flags.ASSUME_NSW])
@pytest.mark.parametrize("name", ["cast_signed", "cast_unsigned"])
def test_cast(name, flags):
    def cast_concrete(source, target, a):
        if flags & Flags.NSW and not is_representable(target, to_signed(source, a), True):
            return None
        if flags & Flags.NUW and not is_representable(target, a, False):
            return None
        if flags & Flags.NNEG and to_signed(source, a) < 0:
            return None
        return to_signed(source, a) if name == "cast_signed" else a

    for (value_range, patterns), width in product(OPERANDS[::3], [0, 1, 3, 32]):
        result = getattr(operations, name)(value_range, width, flags)
        assert result.width == width
        check_result(
            result, [value_range], (cast_concrete(value_range.width, width, a) for a in patterns)
        )


@pytest.mark.parametrize("predicate", PREDICATES)
def test_comparison(predicate):
    for (lhs, left), (rhs, right) in PAIRS:
        truth_values = {(a, b): is_true(predicate, lhs.width, a, b) for a in left for b in right}
        check_result(
            operations.compare_ranges(predicate, lhs, rhs), (lhs, rhs), truth_values.values()
        )
        narrowed = operations.narrow_by_predicate(predicate, lhs, rhs)
        assert narrowed is None or lhs.is_superset(narrowed)
        assert all(
            contains_pattern(narrowed, a)
            for (a, _), truth_value in truth_values.items()
            if truth_value
        )


@pytest.mark.parametrize("predicate", PREDICATES)
def test_related_predicates(predicate):
    for a, b in product(range(4), repeat=2):
        truth_value = is_true(predicate, 2, a, b)
        assert is_true(operations.negate_predicate(predicate), 2, a, b) != truth_value
        assert is_true(operations.swap_predicate(predicate), 2, b, a) == truth_value


@pytest.mark.parametrize("is_signed", [True, False])
@pytest.mark.parametrize("name", ["add", "sub", "mul", "shl"])
def test_overflow(name, is_signed):
    for (lhs, left), (rhs, right) in PAIRS:
        values = {compute_exact(name, lhs.width, a, b, is_signed) for a in left for b in right} - {
            None
        }
        fitting = {is_representable(lhs.width, value, is_signed) for value in values}
        overflow = operations.classify_overflow(name, lhs, rhs, is_signed)
        if overflow is not Overflow.MAYBE:
            assert fitting <= {overflow is Overflow.NEVER}, (lhs, rhs)
        elif lhs.signed.modulus == rhs.signed.modulus == 0:
            assert not fitting, (lhs, rhs)


def test_select():
    yes, no = FixedWidthRange.from_constant(8, 16), FixedWidthRange.from_constant(8, 48)
    assert operations.select_range(FixedWidthRange.from_constant(1, 1), yes, no) == yes
    assert operations.select_range(FixedWidthRange.from_constant(1, 0), yes, no) == no
    assert operations.select_range(FixedWidthRange.create_unknown(1), yes, no) == join_constants(
        8, [16, 48]
    )
