"""The operations that can overflow: sums, differences, products and left shifts."""

from collections.abc import Callable
from enum import Enum

from . import arithmetic
from .fixed_width_range import FixedWidthRange, get_bounds, memoize
from .flags import Flags
from .strided_interval import ANY, StridedInterval, join_all

_EXACT: dict[str, Callable[[StridedInterval, StridedInterval], StridedInterval]] = {
    "add": arithmetic.add,
    "sub": arithmetic.sub,
    "mul": arithmetic.mul,
}


class Overflow(Enum):
    NEVER = "never"
    MAYBE = "maybe"
    ALWAYS = "always"


@memoize
def add(lhs: FixedWidthRange, rhs: FixedWidthRange, flags: Flags = Flags.NONE) -> FixedWidthRange:
    return _apply_operation(arithmetic.add, lhs, rhs, flags)


@memoize
def sub(lhs: FixedWidthRange, rhs: FixedWidthRange, flags: Flags = Flags.NONE) -> FixedWidthRange:
    return _apply_operation(arithmetic.sub, lhs, rhs, flags)


@memoize
def mul(lhs: FixedWidthRange, rhs: FixedWidthRange, flags: Flags = Flags.NONE) -> FixedWidthRange:
    return _apply_operation(arithmetic.mul, lhs, rhs, flags)


@memoize
def shl(lhs: FixedWidthRange, rhs: FixedWidthRange, flags: Flags = Flags.NONE) -> FixedWidthRange:
    factor = get_shift_factor(rhs)
    if factor is None:
        return FixedWidthRange.create_unknown(lhs.width)
    signed, unsigned = (arithmetic.mul(fact, factor) for fact in (lhs.signed, lhs.unsigned))
    return apply_overflow_flags(lhs.width, signed, unsigned, flags)


def mul_high_signed(
    lhs: FixedWidthRange, rhs: FixedWidthRange, flags: Flags = Flags.NONE
) -> FixedWidthRange:
    return _get_high_half(lhs.width, arithmetic.mul(lhs.signed, rhs.signed))


def mul_high_unsigned(
    lhs: FixedWidthRange, rhs: FixedWidthRange, flags: Flags = Flags.NONE
) -> FixedWidthRange:
    return _get_high_half(lhs.width, arithmetic.mul(lhs.unsigned, rhs.unsigned))


def add_carry(
    lhs: FixedWidthRange, rhs: FixedWidthRange, flags: Flags = Flags.NONE
) -> FixedWidthRange:
    """Return the i1 range of the carry of the unsigned sum."""
    overflow = classify_overflow("add", lhs, rhs, signed=False)
    if overflow is Overflow.MAYBE:
        return FixedWidthRange.create_unknown(1)
    return FixedWidthRange.from_constant(1, int(overflow is Overflow.ALWAYS))


def compute_absolute(operand: FixedWidthRange) -> FixedWidthRange:
    """Return the absolute value of `operand`. The minimum value wraps to itself."""
    return FixedWidthRange.from_wrapped(operand.width, compute_magnitude(operand))


def classify_overflow(
    operation: str, lhs: FixedWidthRange, rhs: FixedWidthRange, signed: bool
) -> Overflow:
    """Classify the signed or unsigned overflow of "add", "sub", "mul" or "shl"."""
    exact = compute_exact_result(operation, lhs, rhs, signed)
    representable = exact.meet(FixedWidthRange.create_unknown(lhs.width).get_interval(signed))
    if representable is None:
        return Overflow.ALWAYS
    return Overflow.NEVER if representable == exact else Overflow.MAYBE


def compute_exact_result(
    operation: str, lhs: FixedWidthRange, rhs: FixedWidthRange, signed: bool = True
) -> StridedInterval:
    """Return the result of "add", "sub", "mul" or "shl" over the unbounded integers."""
    if operation != "shl":
        return _EXACT[operation](lhs.get_interval(signed), rhs.get_interval(signed))
    factor = get_shift_factor(rhs)
    return ANY if factor is None else arithmetic.mul(lhs.get_interval(signed), factor)


def compute_magnitude(operand: FixedWidthRange) -> StridedInterval:
    """Return the exact absolute value of the signed interpretation of `operand`."""
    nonnegative, negative = operand.split_by_sign()
    return join_all(nonnegative, negative and arithmetic.negate_fact(negative)) or ANY


def get_shift_factor(amount: FixedWidthRange) -> StridedInterval | None:
    """Return 2^amount for the amounts below the width, or None if every shift gives poison."""
    defined = amount.unsigned.clip_bounds(0, amount.width - 1)
    if defined is None:
        return None
    min_count, max_count = get_bounds(defined)
    return StridedInterval.from_bounds(1 << min_count, 0, 1 << min_count, 1 << max_count)


def apply_overflow_flags(
    width: int, signed: StridedInterval, unsigned: StridedInterval, flags: Flags
) -> FixedWidthRange:
    """Wrap the exact `signed` and `unsigned` results, excluding values that violate `flags`."""
    wrapped = FixedWidthRange.from_wrapped(width, signed)
    if wrapped.signed is signed is wrapped.unsigned and signed == unsigned:
        return wrapped
    result = wrapped.meet(FixedWidthRange.from_wrapped(width, unsigned))
    if Flags.NUW in flags:
        result = _intersect_optional(result, FixedWidthRange.from_unsigned(width, unsigned))
    if Flags.NSW in flags:
        result = _intersect_optional(result, FixedWidthRange.from_signed(width, signed))
    elif Flags.ASSUME_NSW in flags:
        result = _intersect_optional(result, FixedWidthRange.from_signed(width, signed)) or result
    return result or FixedWidthRange.create_unknown(width)


def _apply_operation(
    operation: Callable[[StridedInterval, StridedInterval], StridedInterval],
    lhs: FixedWidthRange,
    rhs: FixedWidthRange,
    flags: Flags,
) -> FixedWidthRange:
    signed = operation(lhs.signed, rhs.signed)
    if lhs.signed == lhs.unsigned and rhs.signed == rhs.unsigned:
        return apply_overflow_flags(lhs.width, signed, signed, flags)
    return apply_overflow_flags(lhs.width, signed, operation(lhs.unsigned, rhs.unsigned), flags)


def _intersect_optional(
    lhs: FixedWidthRange | None, rhs: FixedWidthRange | None
) -> FixedWidthRange | None:
    return lhs and rhs and lhs.meet(rhs)


def _get_high_half(width: int, product: StridedInterval) -> FixedWidthRange:
    return FixedWidthRange.from_wrapped(
        width, arithmetic.floordiv(product, StridedInterval.from_constant(1 << width)) or ANY
    )
