"""Derives exact relations over the unbounded integers from fixed-width operations."""

from ..algebra.constraint_context import Equal, Maximum, Minimum, Relation
from ..algebra.linear import Linear, LinearError
from ..domains.integers.fixed_width_range import FixedWidthRange, get_bounds
from ..domains.integers.operations import Flags, Overflow, classify_overflow

LHS, RHS = Linear.from_variable(0), Linear.from_variable(1)
_NO_WRAP = Flags.NSW | Flags.ASSUME_NSW


def derive_relation(
    operation: str, lhs: FixedWidthRange, rhs: FixedWidthRange, flags: Flags
) -> Relation | None:
    """Return the signed result in terms of the signed operands, or None if it is not exact."""
    if operation in ("mins", "maxs") or (
        operation in ("minu", "maxu") and have_same_sign(lhs, rhs)
    ):
        return (Minimum if operation.startswith("min") else Maximum)((LHS, RHS))
    try:
        value = _linearize_operation(operation, lhs, rhs, flags)
    except LinearError:
        return None
    return value and Equal(value)


def have_same_sign(lhs: FixedWidthRange, rhs: FixedWidthRange) -> bool:
    """Return whether `lhs` and `rhs` have one sign, so signed and unsigned order agree."""
    low, high = get_bounds(lhs.signed.join(rhs.signed))
    return low >= 0 or high < 0


def is_exact(operation: str, lhs: FixedWidthRange, rhs: FixedWidthRange, flags: Flags) -> bool:
    """Return whether `operation` ("add", "sub", "mul" or "shl") has no signed overflow."""
    overflow = classify_overflow(operation, lhs, rhs, signed=True)
    return overflow is Overflow.NEVER or (overflow is Overflow.MAYBE and bool(flags & _NO_WRAP))


def _linearize_operation(
    operation: str, lhs: FixedWidthRange, rhs: FixedWidthRange, flags: Flags
) -> Linear | None:
    constant = rhs.signed.value
    x = LHS if lhs.signed.value is None else Linear.from_constant(lhs.signed.remainder)
    y = RHS if constant is None else Linear.from_constant(constant)
    is_nonnegative = lhs.signed.is_nonnegative
    is_positive = get_bounds(rhs.signed)[0] > 0
    is_shift = constant is not None and 0 <= constant < lhs.width
    match operation:
        case "add" | "sub" | "mul" if is_exact(operation, lhs, rhs, flags):
            return x + y if operation == "add" else x - y if operation == "sub" else x * y
        case "shl" if is_shift and is_exact(operation, lhs, rhs, flags):
            return x * (1 << y.offset)
        case "shrs" | "shru" if is_shift and (is_nonnegative or operation == "shrs"):
            return x.floordiv(1 << y.offset)
        case "floordivs" if is_positive:
            return x.floordiv(y)
        case "ceildivs" if is_positive:
            return x.ceildiv(y)
        case "divs" if is_positive and Flags.EXACT in flags:
            return x.floordiv(y)
        # A zero divisor is undefined, so here one that is not negative is positive.
        case "divs" | "divu" if is_nonnegative and rhs.signed.is_nonnegative:
            return x.floordiv(y)
        case "ceildivu" if is_nonnegative and rhs.signed.is_nonnegative:
            return x.ceildiv(y)
        case "rems" | "remu" if is_nonnegative and rhs.signed.is_nonnegative:
            return x.mod(y)
        case "remu" if _is_power_of_two(constant):
            return x.mod(y)
        case "and_" if constant is not None and _is_power_of_two(constant + 1):
            return x.mod(constant + 1)
        case "and_" if constant is not None and _is_power_of_two(-constant):
            return x - x.mod(-constant)
        case "or_" if Flags.DISJOINT in flags:
            return x + y
        case "xor" if constant == -1:
            return -x - 1
        case "align_up" if _is_power_of_two(constant):
            padding = FixedWidthRange.from_constant(lhs.width, y.offset - 1)
            return x.ceildiv(y) * y if is_exact("add", lhs, padding, flags) else None
    return None


def _is_power_of_two(number: int | None) -> bool:
    return number is not None and number > 0 and number.bit_count() == 1
