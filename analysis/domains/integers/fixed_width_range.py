"""The lattice of fixed-width integers, in their signed and unsigned interpretations."""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache
from math import gcd
from typing import NamedTuple

from .arithmetic import add, wrap_fact
from .strided_interval import StridedInterval, join_all

MAX_WIDTH = 1024
"""Values of wider types are not modelled."""

memoize = lru_cache(maxsize=2048)
"""A cache for operations on ranges, whose arguments repeat often in real files."""

# A modulus that keeps decreasing in a loop, as under `x >> 1`, is widened to a divisor of this.
_WIDENED_MODULUS = 4096


class FixedWidthRange(NamedTuple):
    """A set of bit patterns, as two bounded strided intervals that each tighten the other.

    Both are needed: the multiples of 3 among unsigned i8 values include 129, whose signed
    interpretation is -127.
    """

    width: int
    signed: StridedInterval
    unsigned: StridedInterval

    @staticmethod
    def create_unknown(width: int) -> FixedWidthRange:
        return _create_unknown(width)

    @staticmethod
    def from_constant(width: int, value: int) -> FixedWidthRange:
        """Return the range of `value` modulo 2^width."""
        value &= (1 << width) - 1
        unsigned = StridedInterval.from_constant(value)
        if value == 0 or value.bit_length() < width:
            return FixedWidthRange(width, unsigned, unsigned)
        return FixedWidthRange(width, StridedInterval.from_constant(value - (1 << width)), unsigned)

    @staticmethod
    def from_wrapped(width: int, exact: StridedInterval) -> FixedWidthRange:
        """Return the range of `exact` modulo 2^width."""
        if _is_sign_agnostic(width, exact):
            return FixedWidthRange(width, exact, exact)
        return _wrap_to_width(width, exact)

    @staticmethod
    def from_signed(width: int, exact: StridedInterval) -> FixedWidthRange | None:
        """Return the values of `exact` that fit `width` signed bits, or None if none do."""
        if _is_sign_agnostic(width, exact):
            return FixedWidthRange(width, exact, exact)
        return _clip_to_limits(width, exact, _create_unknown(width).signed)

    @staticmethod
    def from_unsigned(width: int, exact: StridedInterval) -> FixedWidthRange | None:
        """Return the values of `exact` that fit `width` unsigned bits, or None if none do."""
        if _is_sign_agnostic(width, exact):
            return FixedWidthRange(width, exact, exact)
        return _clip_to_limits(width, exact, _create_unknown(width).unsigned)

    @staticmethod
    def from_signs(
        width: int, nonnegative: StridedInterval | None, negative: StridedInterval | None
    ) -> FixedWidthRange | None:
        """Return the inverse of `split_by_sign`, or None if both parts are None."""
        signed = join_all(nonnegative, negative)
        unsigned = join_all(
            nonnegative, negative and add(negative, StridedInterval.from_constant(1 << width))
        )
        return FixedWidthRange(width, signed, unsigned) if signed and unsigned else None

    @property
    def is_unknown(self) -> bool:
        return self == _create_unknown(self.width)

    def get_interval(self, signed: bool) -> StridedInterval:
        return self.signed if signed else self.unsigned

    def split_by_sign(self) -> tuple[StridedInterval | None, StridedInterval | None]:
        """Return the non-negative and the negative signed values. An empty part is None."""
        if self.signed.is_nonnegative:
            return self.signed, None
        return _split_by_sign(*self)

    def is_superset(self, other: FixedWidthRange) -> bool:
        return self.join(other) == self

    def join(self, other: FixedWidthRange) -> FixedWidthRange:
        if self == other:
            return self
        return FixedWidthRange(
            self.width, self.signed.join(other.signed), self.unsigned.join(other.unsigned)
        )

    def meet(self, other: FixedWidthRange) -> FixedWidthRange | None:
        """Return the bit patterns common to both ranges, or None if there are none."""
        return self if self == other else _intersect_ranges(self, other)

    def widen(self, newer: FixedWidthRange, thresholds: Collection[int] = ()) -> FixedWidthRange:
        """Join with `newer`, extending each unstable bound to a threshold or its sign's limit."""
        joined = self.join(newer)
        if joined == self:
            return self
        halves = zip(
            self.split_by_sign(),
            joined.split_by_sign(),
            _create_unknown(self.width).split_by_sign(),
            strict=True,
        )
        nonnegative, negative = (_widen_half(*half, thresholds) for half in halves)
        return FixedWidthRange.from_signs(self.width, nonnegative, negative) or _create_unknown(
            self.width
        )


def get_bounds(interval: StridedInterval) -> tuple[int, int]:
    """Return the bounds of `interval`, which must be finite, as in a `FixedWidthRange`."""
    _, _, low, high = interval
    assert low is not None and high is not None
    return low, high


def _is_sign_agnostic(width: int, fact: StridedInterval) -> bool:
    _, _, low, high = fact
    return low is not None and high is not None and low >= 0 and high.bit_length() < width


@memoize
def _create_unknown(width: int) -> FixedWidthRange:
    if width == 0:
        return FixedWidthRange.from_constant(0, 0)
    half = 1 << (width - 1)
    return FixedWidthRange(
        width, StridedInterval(1, 0, -half, half - 1), StridedInterval(1, 0, 0, 2 * half - 1)
    )


@memoize
def _wrap_to_width(width: int, exact: StridedInterval) -> FixedWidthRange:
    period = 1 << width
    signed, unsigned = wrap_fact(exact, -(period >> 1), period), wrap_fact(exact, 0, period)
    return _reconcile_intervals(width, signed, unsigned) or _create_unknown(width)


@memoize
def _clip_to_limits(
    width: int, exact: StridedInterval, limits: StridedInterval
) -> FixedWidthRange | None:
    representable = exact.clip_bounds(limits.low, limits.high)
    return representable and _wrap_to_width(width, representable)


@memoize
def _intersect_ranges(lhs: FixedWidthRange, rhs: FixedWidthRange) -> FixedWidthRange | None:
    signed, unsigned = lhs.signed.meet(rhs.signed), lhs.unsigned.meet(rhs.unsigned)
    return _reconcile_intervals(lhs.width, signed, unsigned) if signed and unsigned else None


def _reconcile_intervals(
    width: int, signed: StridedInterval, unsigned: StridedInterval
) -> FixedWidthRange | None:
    return FixedWidthRange.from_signs(width, *_split_by_sign(width, signed, unsigned))


def _split_by_sign(
    width: int, signed: StridedInterval, unsigned: StridedInterval
) -> tuple[StridedInterval | None, StridedInterval | None]:
    # The interpretations agree on a non-negative value, and differ by 2^width on a negative one.
    return signed.meet(unsigned), signed.meet(
        add(unsigned, StridedInterval.from_constant(-(1 << width)))
    )


def _widen_half(
    old: StridedInterval | None,
    new: StridedInterval | None,
    limits: StridedInterval | None,
    thresholds: Collection[int],
) -> StridedInterval | None:
    if old is None or new is None or limits is None:
        return new
    (modulus, remainder, _, _), (low, high), (min_value, max_value) = (
        new,
        get_bounds(new),
        get_bounds(limits),
    )
    if low != old.low:
        # The threshold 1 keeps a decreasing value non-zero where possible.
        low = max(
            (threshold for threshold in (1, *thresholds) if min_value <= threshold <= low),
            default=min_value,
        )
    if high != old.high:
        high = min(
            (threshold for threshold in thresholds if high <= threshold <= max_value),
            default=max_value,
        )
    if _WIDENED_MODULUS < modulus < old.modulus:
        modulus = gcd(modulus, _WIDENED_MODULUS)
    return StridedInterval.from_bounds(modulus, remainder, low, high)
