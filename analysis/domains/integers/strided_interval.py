"""A congruence and a range over the unbounded integers."""

from __future__ import annotations

from math import gcd
from typing import NamedTuple

# Skips the keyword handling of a NamedTuple's constructor, which would double the cost of a fact.
_new = tuple.__new__


class StridedInterval(NamedTuple):
    """The integers `x` with `x = remainder (mod modulus)` and `low <= x <= high`.

    A bound of None is infinite. `from_bounds` and `from_constant` create the normal form: the set
    is non-empty, contains both bounds, and has modulus 0 if it is a single value. Two intervals
    are therefore equal exactly when they contain the same integers.
    """

    modulus: int
    remainder: int
    low: int | None
    high: int | None

    @staticmethod
    def from_bounds(
        modulus: int = 1, remainder: int = 0, low: int | None = None, high: int | None = None
    ) -> StridedInterval | None:
        """Return the normal form, or None if empty. Multiples of 4 in [1, 9] become [4, 8]."""
        if modulus == 0:
            if (low is not None and remainder < low) or (high is not None and remainder > high):
                return None
            return _new(StridedInterval, (0, remainder, remainder, remainder))
        if modulus == 1:
            remainder = 0
        else:
            modulus = abs(modulus)
            remainder %= modulus
            if low is not None:
                low += (remainder - low) % modulus
            if high is not None:
                high -= (high - remainder) % modulus
        if low is not None and high is not None and low >= high:
            return _new(StridedInterval, (0, low, low, low)) if low == high else None
        return _new(StridedInterval, (modulus, remainder, low, high))

    @staticmethod
    def from_constant(value: int) -> StridedInterval:
        return _new(StridedInterval, (0, value, value, value))

    @property
    def divisor(self) -> int:
        """The greatest number that divides every value. It is 0 for the constant zero."""
        return gcd(self.remainder, self.modulus)

    @property
    def value(self) -> int | None:
        """The only value, if there is just one."""
        return None if self.modulus else self.remainder

    @property
    def is_nonnegative(self) -> bool:
        return self.low is not None and self.low >= 0

    def contains_value(self, value: int) -> bool:
        modulus, remainder, low, high = self
        if (low is not None and value < low) or (high is not None and value > high):
            return False
        return modulus == 0 or value % modulus == remainder

    def is_superset(self, other: StridedInterval) -> bool:
        """Return whether this interval contains every value of `other`."""
        return self.join(other) == self

    def join(self, other: StridedInterval) -> StridedInterval:
        """Return the smallest strided interval that contains this one and `other`."""
        if self == other:
            return self
        modulus, remainder, low, high = self
        other_modulus, other_remainder, other_low, other_high = other
        modulus = gcd(modulus, other_modulus, remainder - other_remainder)
        low = None if low is None or other_low is None else min(low, other_low)
        high = None if high is None or other_high is None else max(high, other_high)
        return _new(StridedInterval, (modulus, remainder % modulus, low, high))

    def meet(self, other: StridedInterval) -> StridedInterval | None:
        """Return the intersection with `other`, or None if it is empty."""
        modulus, remainder, low, high = self
        other_modulus, other_remainder, other_low, other_high = other
        if modulus == 0:
            return self if other.contains_value(remainder) else None
        if other_modulus == 0:
            return other if self.contains_value(other_remainder) else None
        shared = gcd(modulus, other_modulus)
        steps, mismatch = divmod(other_remainder - remainder, shared)
        if mismatch:
            return None
        if shared != other_modulus:
            # Solve both congruences by the Chinese remainder theorem.
            period = other_modulus // shared
            remainder += modulus * (steps * pow(modulus // shared, -1, period) % period)
            modulus *= period
        return _new(StridedInterval, (modulus, remainder, low, high)).clip_bounds(
            other_low, other_high
        )

    def clip_bounds(
        self, low: int | None = None, high: int | None = None
    ) -> StridedInterval | None:
        """Return the values in [low, high], or None if there are none."""
        modulus, remainder, own_low, own_high = self
        if low is None or (own_low is not None and own_low > low):
            low = own_low
        if high is None or (own_high is not None and own_high < high):
            high = own_high
        return StridedInterval.from_bounds(modulus, remainder, low, high)


ANY = StridedInterval(1, 0, None, None)


def join_all(*facts: StridedInterval | None) -> StridedInterval | None:
    """Return the join of `facts`, where None is bottom."""
    joined = None
    for fact in facts:
        if fact is not None:
            joined = fact if joined is None else joined.join(fact)
    return joined
