"""Exact arithmetic on strided intervals, without wraparound."""

from math import gcd

from .strided_interval import ANY, StridedInterval, join_all

# Squaring doubles the bit length, so larger numbers are over-approximated. The limit leaves
# room for the full product of two values of `MAX_WIDTH` bits.
_MAX_MAGNITUDE = 1 << 2050

# A divisor with at most this many values is tried value by value, which keeps congruences:
# a multiple of 64 over 4 or 8 is a multiple of 8.
_MAX_ENUMERATED_DIVISORS = 4


def add(lhs: StridedInterval, rhs: StridedInterval) -> StridedInterval:
    modulus, remainder, low, high = lhs
    rhs_modulus, rhs_remainder, rhs_low, rhs_high = rhs
    low = None if low is None or rhs_low is None else low + rhs_low
    high = None if high is None or rhs_high is None else high + rhs_high
    return (
        StridedInterval.from_bounds(gcd(modulus, rhs_modulus), remainder + rhs_remainder, low, high)
        or ANY
    )


def sub(lhs: StridedInterval, rhs: StridedInterval) -> StridedInterval:
    return add(lhs, negate_fact(rhs))


def negate_fact(fact: StridedInterval) -> StridedInterval:
    return scale_fact(fact, -1)


def scale_fact(fact: StridedInterval, factor: int) -> StridedInterval:
    if factor == 1:
        return fact
    modulus, remainder, low, high = fact
    if factor < 0:
        low, high = high, low
    low = None if low is None else low * factor
    high = None if high is None else high * factor
    return _cap_magnitude(abs(modulus * factor), remainder * factor, low, high)


def mul(lhs: StridedInterval, rhs: StridedInterval) -> StridedInterval:
    if rhs.modulus == 0:
        return scale_fact(lhs, rhs.remainder)
    if lhs.modulus == 0:
        return scale_fact(rhs, lhs.remainder)
    # (r + m*i) * (s + n*j) = r*s + m*s*i + n*r*j + m*n*i*j
    modulus = gcd(lhs.modulus * rhs.divisor, rhs.modulus * lhs.remainder)
    return _cap_magnitude(
        modulus, lhs.remainder * rhs.remainder, *_compute_product_bounds(lhs, rhs)
    )


def sum_repeatedly(term: StridedInterval, count: StridedInterval) -> StridedInterval:
    """Return the sum of a non-negative `count` of values of `term`, which may differ."""
    modulus = gcd(term.modulus, term.remainder * count.modulus)
    return _cap_magnitude(modulus, term.remainder * count.remainder, *mul(term, count)[2:])


def floordiv(dividend: StridedInterval, divisor: StridedInterval) -> StridedInterval | None:
    """Return the quotient rounded down over the positive divisors, or None if there are none."""
    positive = divisor.clip_bounds(1)
    if positive is None:
        return None
    if divisors := _enumerate_small_range(positive):
        return join_all(*[_floordiv_by(dividend, value) for value in divisors])
    _, _, low, high = dividend
    smallest, largest = positive.low or 1, positive.high
    if low is not None:
        low = low // smallest if low < 0 else low // largest if largest else 0
    if high is not None:
        high = high // smallest if high >= 0 else high // largest if largest else -1
    return StridedInterval.from_bounds(1, 0, low, high)


def ceildiv(dividend: StridedInterval, divisor: StridedInterval) -> StridedInterval | None:
    """Return the quotient rounded up over the positive divisors, or None if there are none."""
    quotient = floordiv(negate_fact(dividend), divisor)
    return quotient and negate_fact(quotient)


def mod(dividend: StridedInterval, divisor: StridedInterval) -> StridedInterval | None:
    """Return the remainder of `floordiv`, in [0, divisor), or None if no divisor is positive."""
    positive = divisor.clip_bounds(1)
    if positive is None:
        return None
    if divisors := _enumerate_small_range(positive):
        return join_all(*[wrap_fact(dividend, 0, value) for value in divisors])
    high = None if positive.high is None else positive.high - 1
    if dividend.is_nonnegative and dividend.high is not None:
        if dividend.high < (positive.low or 1):
            return dividend
        high = dividend.high if high is None else min(high, dividend.high)
    return StridedInterval.from_bounds(
        gcd(dividend.modulus, positive.divisor), dividend.remainder, 0, high
    )


def wrap_fact(fact: StridedInterval, start: int, period: int) -> StridedInterval:
    """Return the values of `fact` reduced modulo `period` into [start, start + period)."""
    modulus, remainder, low, high = fact
    end = start + period - 1
    if low is not None and high is not None:
        first, last = (low - start) // period * period, (high - start) // period * period
        if first == last:
            return add(fact, StridedInterval.from_constant(-first)) if first else fact
        if last - first == period:
            before = StridedInterval.from_bounds(modulus, remainder - first, low - first, end)
            after = StridedInterval.from_bounds(modulus, remainder - last, start, high - last)
            return join_all(before, after) or ANY
    return StridedInterval.from_bounds(gcd(modulus, period), remainder, start, end) or ANY


def compute_minimum(lhs: StridedInterval, rhs: StridedInterval) -> StridedInterval:
    # An operand is the minimum only with values that do not exceed the other's upper bound.
    return join_all(lhs.clip_bounds(None, rhs.high), rhs.clip_bounds(None, lhs.high)) or ANY


def compute_maximum(lhs: StridedInterval, rhs: StridedInterval) -> StridedInterval:
    return join_all(lhs.clip_bounds(rhs.low), rhs.clip_bounds(lhs.low)) or ANY


def _floordiv_by(dividend: StridedInterval, divisor: int) -> StridedInterval | None:
    modulus, remainder, low, high = dividend
    return StridedInterval.from_bounds(
        1 if modulus % divisor else modulus // divisor,
        remainder // divisor,
        None if low is None else low // divisor,
        None if high is None else high // divisor,
    )


def _enumerate_small_range(fact: StridedInterval) -> range | None:
    modulus, _, low, high = fact
    if low is None or high is None or high - low > modulus * (_MAX_ENUMERATED_DIVISORS - 1):
        return None
    return range(low, high + 1, modulus or 1)


def _compute_product_bounds(
    lhs: StridedInterval, rhs: StridedInterval
) -> tuple[int | None, int | None]:
    """Return the bounds of `lhs * rhs`, from the four products of bounds. None is infinite."""
    corners = []
    infinite_signs = set()
    for left, left_sign in (lhs.low, -1), (lhs.high, 1):
        for right, right_sign in (rhs.low, -1), (rhs.high, 1):
            corner = (left_sign if left is None else left) * (
                right_sign if right is None else right
            )
            if corner and (left is None or right is None):
                infinite_signs.add(corner > 0)
            else:
                corners.append(corner)
    low = None if False in infinite_signs else min(corners)
    high = None if True in infinite_signs else max(corners)
    return low, high


def _cap_magnitude(
    modulus: int, remainder: int, low: int | None, high: int | None
) -> StridedInterval:
    if modulus > _MAX_MAGNITUDE or (modulus == 0 and abs(remainder) > _MAX_MAGNITUDE):
        modulus = gcd(modulus, _MAX_MAGNITUDE)
    if low is not None and abs(low) > _MAX_MAGNITUDE:
        low = _MAX_MAGNITUDE if low > 0 else None
    if high is not None and abs(high) > _MAX_MAGNITUDE:
        high = -_MAX_MAGNITUDE if high < 0 else None
    return StridedInterval.from_bounds(modulus, remainder, low, high) or ANY
