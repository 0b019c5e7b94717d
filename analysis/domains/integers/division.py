"""Divisions, remainders and right shifts.

A zero divisor is undefined behaviour, so only the non-zero values of a divisor are considered.
"""

from collections.abc import Callable

from .arithmetic import ceildiv, floordiv, mod, negate_fact
from .fixed_width_range import FixedWidthRange, get_bounds, memoize
from .flags import Flags
from .strided_interval import ANY, StridedInterval, join_all
from .wrapping import compute_magnitude, get_shift_factor

_Rounding = Callable[[StridedInterval, StridedInterval], StridedInterval | None]


@memoize
def divs(lhs: FixedWidthRange, rhs: FixedWidthRange, flags: Flags = Flags.NONE) -> FixedWidthRange:
    """Return the signed quotient, rounded towards zero."""
    return _divide_signed(lhs, rhs, flags, floordiv, ceildiv)


@memoize
def floordivs(
    lhs: FixedWidthRange, rhs: FixedWidthRange, flags: Flags = Flags.NONE
) -> FixedWidthRange:
    return _divide_signed(lhs, rhs, flags, floordiv, floordiv)


@memoize
def ceildivs(
    lhs: FixedWidthRange, rhs: FixedWidthRange, flags: Flags = Flags.NONE
) -> FixedWidthRange:
    return _divide_signed(lhs, rhs, flags, ceildiv, ceildiv)


@memoize
def divu(lhs: FixedWidthRange, rhs: FixedWidthRange, flags: Flags = Flags.NONE) -> FixedWidthRange:
    dividend = _restrict_dividend(lhs.unsigned, rhs.unsigned, flags)
    return _wrap_result(lhs.width, dividend and floordiv(dividend, rhs.unsigned))


@memoize
def ceildivu(
    lhs: FixedWidthRange, rhs: FixedWidthRange, flags: Flags = Flags.NONE
) -> FixedWidthRange:
    return _wrap_result(lhs.width, ceildiv(lhs.unsigned, rhs.unsigned))


@memoize
def rems(lhs: FixedWidthRange, rhs: FixedWidthRange, flags: Flags = Flags.NONE) -> FixedWidthRange:
    """Return the signed remainder, which has the sign of `lhs`."""
    divisor = compute_magnitude(rhs)
    nonnegative, negative = lhs.split_by_sign()
    above = nonnegative and mod(nonnegative, divisor)
    below = negative and mod(negate_fact(negative), divisor)
    return _wrap_result(lhs.width, join_all(above, below and negate_fact(below)))


@memoize
def remu(lhs: FixedWidthRange, rhs: FixedWidthRange, flags: Flags = Flags.NONE) -> FixedWidthRange:
    return _wrap_result(lhs.width, mod(lhs.unsigned, rhs.unsigned))


@memoize
def shrs(lhs: FixedWidthRange, rhs: FixedWidthRange, flags: Flags = Flags.NONE) -> FixedWidthRange:
    return _shift_right(lhs.signed, rhs, flags)


@memoize
def shru(lhs: FixedWidthRange, rhs: FixedWidthRange, flags: Flags = Flags.NONE) -> FixedWidthRange:
    return _shift_right(lhs.unsigned, rhs, flags)


def _divide_signed(
    lhs: FixedWidthRange,
    rhs: FixedWidthRange,
    flags: Flags,
    if_positive: _Rounding,
    if_negative: _Rounding,
) -> FixedWidthRange:
    """Divide for each pair of signs, rounding the quotient by `if_positive` or `if_negative`."""
    positive_divisor, negative_divisor = rhs.split_by_sign()
    quotients = []
    for half, is_negative in zip(lhs.split_by_sign(), (False, True), strict=True):
        dividend = half and _restrict_dividend(half, rhs.signed, flags)
        if dividend and positive_divisor:
            rounding = if_negative if is_negative else if_positive
            quotients.append(rounding(dividend, positive_divisor))
        if dividend and negative_divisor:
            rounding = if_positive if is_negative else if_negative
            quotients.append(rounding(negate_fact(dividend), negate_fact(negative_divisor)))
    quotient = join_all(*quotients)
    # Only MIN / -1 overflows, which is undefined behaviour.
    return (
        quotient and FixedWidthRange.from_signed(lhs.width, quotient)
    ) or FixedWidthRange.create_unknown(lhs.width)


def _shift_right(value: StridedInterval, amount: FixedWidthRange, flags: Flags) -> FixedWidthRange:
    factor = get_shift_factor(amount)
    dividend = factor and _restrict_dividend(value, factor, flags)
    if factor is None or dividend is None:
        return FixedWidthRange.create_unknown(amount.width)
    quotient = floordiv(dividend, factor)
    # Every factor divides the largest, so the quotient by that one divides every result.
    quotient_divisor, remainder = divmod(dividend.divisor, get_bounds(factor)[1])
    if quotient and not remainder:
        quotient = quotient.meet(StridedInterval.from_bounds(quotient_divisor) or ANY)
    return _wrap_result(amount.width, quotient)


def _restrict_dividend(
    dividend: StridedInterval, divisor: StridedInterval, flags: Flags
) -> StridedInterval | None:
    """Return the values of `dividend` that do not give poison under `flags`."""
    return (
        dividend.meet(StridedInterval.from_bounds(divisor.divisor) or ANY)
        if Flags.EXACT in flags
        else dividend
    )


def _wrap_result(width: int, result: StridedInterval | None) -> FixedWidthRange:
    return FixedWidthRange.from_wrapped(width, result or ANY)
