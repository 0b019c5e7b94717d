"""Bitwise operations and bit counts.

A strided interval fixes the low bits of a value through the power of two in its modulus, and
the high bits that its bounds have in common.
"""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from . import arithmetic
from .fixed_width_range import FixedWidthRange, get_bounds, memoize
from .flags import Flags
from .strided_interval import ANY, StridedInterval
from .wrapping import add, sub


class _KnownBits(NamedTuple):
    """Unsigned values of one sign, with the bits that are set in all of them and in any."""

    fact: StridedInterval
    must_set: int
    may_set: int


@memoize
def and_(lhs: FixedWidthRange, rhs: FixedWidthRange, flags: Flags = Flags.NONE) -> FixedWidthRange:
    return _apply_by_sign(_and_known_bits, lhs, rhs)


@memoize
def or_(lhs: FixedWidthRange, rhs: FixedWidthRange, flags: Flags = Flags.NONE) -> FixedWidthRange:
    result = _invert_bits(and_(_invert_bits(lhs), _invert_bits(rhs)))
    # a | b = a + b - (a & b), which keeps any modulus when no bit is shared.
    if Flags.DISJOINT in flags:
        return _intersect_results(result, add(lhs, rhs, Flags.NSW | Flags.NUW))
    return _intersect_results(result, sub(add(lhs, rhs), and_(lhs, rhs)))


@memoize
def xor(lhs: FixedWidthRange, rhs: FixedWidthRange, flags: Flags = Flags.NONE) -> FixedWidthRange:
    return _intersect_results(
        _apply_by_sign(_xor_known_bits, lhs, rhs), sub(or_(lhs, rhs), and_(lhs, rhs), Flags.NUW)
    )


@memoize
def align_up(
    value: FixedWidthRange, alignment: FixedWidthRange, flags: Flags = Flags.NONE
) -> FixedWidthRange:
    """Return `(value + alignment - 1) & ~(alignment - 1)`, for any `alignment`."""
    mask = sub(alignment, FixedWidthRange.from_constant(value.width, 1))
    padded = add(value, mask, flags)
    # The result also equals `value` plus padding, which gives it a lower bound.
    return _intersect_results(
        and_(padded, _invert_bits(mask)), add(value, and_(_invert_bits(padded), mask))
    )


def count_ones(operand: FixedWidthRange) -> FixedWidthRange:
    patterns = _get_known_bits(operand)
    min_count = min(pattern.must_set.bit_count() for pattern in patterns)
    max_count = max(pattern.may_set.bit_count() for pattern in patterns)
    return _create_range(
        operand.width,
        min_count if operand.unsigned.contains_value(0) else min_count or 1,
        max_count,
    )


def count_leading_zeros(operand: FixedWidthRange) -> FixedWidthRange:
    width, (low, high) = operand.width, get_bounds(operand.unsigned)
    return _create_range(width, width - high.bit_length(), width - low.bit_length())


def count_trailing_zeros(operand: FixedWidthRange) -> FixedWidthRange:
    width, fact = operand.width, operand.unsigned
    min_count = _count_trailing_zeros(fact.divisor, width)
    if fact.contains_value(0):
        return _create_range(width, min_count, width)
    if min_count < _count_trailing_zeros(fact.modulus, width):
        return FixedWidthRange.from_constant(width, min_count)
    return _create_range(width, min_count, get_bounds(fact)[1].bit_length() - 1)


def _and_known_bits(lhs: _KnownBits, rhs: _KnownBits) -> StridedInterval | None:
    must_set, may_set = lhs.must_set & rhs.must_set, lhs.may_set & rhs.may_set
    result = _convert_known_bits(must_set, may_set).clip_bounds(
        None, min(get_bounds(lhs.fact)[1], get_bounds(rhs.fact)[1])
    )
    for value, mask in (lhs, rhs), (rhs, lhs):
        if result and (field := _extract_bit_field(value, mask)):
            result = result.meet(field)
    return result


def _xor_known_bits(lhs: _KnownBits, rhs: _KnownBits) -> StridedInterval:
    must_set = (lhs.must_set & ~rhs.may_set) | (rhs.must_set & ~lhs.may_set)
    return _convert_known_bits(
        must_set, (lhs.may_set | rhs.may_set) & ~(lhs.must_set & rhs.must_set)
    )


def _extract_bit_field(value: _KnownBits, mask: _KnownBits) -> StridedInterval | None:
    """Return `value & mask` arithmetically if `mask` selects one bit field, and else None."""
    kept = value.may_set & mask.may_set
    if kept == 0 or kept & ~mask.must_set:
        return None
    lowest, end = kept & -kept, 1 << kept.bit_length()
    if value.may_set & (end - lowest) != kept:
        return None
    field = arithmetic.floordiv(
        arithmetic.wrap_fact(value.fact, 0, end), StridedInterval.from_constant(lowest)
    )
    return field and arithmetic.scale_fact(field, lowest)


def _apply_by_sign(
    operation: Callable[[_KnownBits, _KnownBits], StridedInterval | None],
    lhs: FixedWidthRange,
    rhs: FixedWidthRange,
) -> FixedWidthRange:
    """Apply `operation` to each pair of signs, as values of different sign share no high bit."""
    results = (
        operation(left, right) for left in _get_known_bits(lhs) for right in _get_known_bits(rhs)
    )
    return reduce(
        FixedWidthRange.join,
        (FixedWidthRange.from_wrapped(lhs.width, result or ANY) for result in results),
    )


def _get_known_bits(operand: FixedWidthRange) -> list[_KnownBits]:
    patterns = []
    for half in filter(None, operand.split_by_sign()):
        fact = arithmetic.wrap_fact(half, 0, 1 << operand.width)
        low, high = get_bounds(fact)
        varying = ((1 << (low ^ high).bit_length()) - 1) & -(fact.modulus & -fact.modulus)
        patterns.append(_KnownBits(fact, low & ~varying, low | varying))
    return patterns


def _convert_known_bits(must_set: int, may_set: int) -> StridedInterval:
    varying = must_set ^ may_set
    return StridedInterval.from_bounds(varying & -varying, must_set, must_set, may_set) or ANY


def _invert_bits(operand: FixedWidthRange) -> FixedWidthRange:
    return sub(FixedWidthRange.from_constant(operand.width, -1), operand)


def _intersect_results(result: FixedWidthRange, same_result: FixedWidthRange) -> FixedWidthRange:
    return result.meet(same_result) or FixedWidthRange.create_unknown(result.width)


def _create_range(width: int, low: int, high: int) -> FixedWidthRange:
    return FixedWidthRange.from_wrapped(width, StridedInterval.from_bounds(1, 0, low, high) or ANY)


def _count_trailing_zeros(value: int, width: int) -> int:
    return (value & -value).bit_length() - 1 if value else width
