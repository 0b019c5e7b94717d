"""Extensions and truncations."""

from .fixed_width_range import FixedWidthRange, memoize
from .flags import Flags
from .wrapping import apply_overflow_flags


def extend_signed(
    operand: FixedWidthRange, width: int, flags: Flags = Flags.NONE
) -> FixedWidthRange:
    if operand.signed.is_nonnegative:
        return FixedWidthRange(width, operand.signed, operand.unsigned)
    return FixedWidthRange.from_signs(
        width, *operand.split_by_sign()
    ) or FixedWidthRange.create_unknown(width)


def extend_unsigned(
    operand: FixedWidthRange, width: int, flags: Flags = Flags.NONE
) -> FixedWidthRange:
    value = operand.split_by_sign()[0] if Flags.NNEG in flags else operand.unsigned
    return (
        FixedWidthRange.from_wrapped(width, value)
        if value
        else FixedWidthRange.create_unknown(width)
    )


@memoize
def truncate_range(
    operand: FixedWidthRange, width: int, flags: Flags = Flags.NONE
) -> FixedWidthRange:
    # A truncation discards bits by design, so ASSUME_NSW does not apply.
    return apply_overflow_flags(
        width, operand.signed, operand.unsigned, flags & (Flags.NSW | Flags.NUW)
    )


def cast_signed(operand: FixedWidthRange, width: int, flags: Flags = Flags.NONE) -> FixedWidthRange:
    """Sign-extend or truncate `operand` to `width` bits."""
    if width == operand.width:
        return operand
    return (extend_signed if width > operand.width else truncate_range)(operand, width, flags)


def cast_unsigned(
    operand: FixedWidthRange, width: int, flags: Flags = Flags.NONE
) -> FixedWidthRange:
    """Zero-extend or truncate `operand` to `width` bits."""
    if width == operand.width:
        return operand
    return (extend_unsigned if width > operand.width else truncate_range)(operand, width, flags)
