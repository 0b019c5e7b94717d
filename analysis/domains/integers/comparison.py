"""Comparisons, narrowing by a predicate, and select, min and max."""

from collections.abc import Callable

from .fixed_width_range import FixedWidthRange, get_bounds, memoize
from .flags import Flags
from .strided_interval import StridedInterval

_NEGATED = {"eq": "ne", "slt": "sge", "sle": "sgt", "ult": "uge", "ule": "ugt"}
_NEGATED |= {negation: predicate for predicate, negation in _NEGATED.items()}
_SWAPPED = str.maketrans("lg", "gl")


def negate_predicate(predicate: str) -> str:
    """Return the predicate that holds exactly when `predicate` does not."""
    return _NEGATED[predicate]


def swap_predicate(predicate: str) -> str:
    """Return the equivalent of `predicate` for swapped operands."""
    return predicate.translate(_SWAPPED)


def compare_ranges(predicate: str, lhs: FixedWidthRange, rhs: FixedWidthRange) -> FixedWidthRange:
    """Return the i1 range of comparing `lhs` and `rhs` by `predicate`."""
    if _cannot_hold(predicate, lhs, rhs):
        return FixedWidthRange.from_constant(1, 0)
    if _cannot_hold(negate_predicate(predicate), lhs, rhs):
        return FixedWidthRange.from_constant(1, 1)
    return FixedWidthRange.create_unknown(1)


@memoize
def narrow_by_predicate(
    predicate: str, lhs: FixedWidthRange, rhs: FixedWidthRange
) -> FixedWidthRange | None:
    """Return the values of `lhs` for which `predicate` can hold, or None if there are none."""
    if predicate == "eq":
        return lhs.meet(rhs)
    if predicate == "ne":
        return lhs if rhs.signed.modulus else _exclude_value(lhs, rhs.signed.remainder)
    signed, strict = predicate[0] == "s", predicate[2] == "t"
    low, high = get_bounds(rhs.get_interval(signed))
    if predicate[1] == "l":
        kept = lhs.get_interval(signed).clip_bounds(None, high - strict)
    else:
        kept = lhs.get_interval(signed).clip_bounds(low + strict, None)
    return kept and lhs.meet(FixedWidthRange.from_wrapped(lhs.width, kept))


def select_range(
    condition: FixedWidthRange, if_true: FixedWidthRange, if_false: FixedWidthRange
) -> FixedWidthRange:
    condition_value = condition.unsigned.value
    if condition_value is None:
        return if_true.join(if_false)
    return if_true if condition_value else if_false


def _create_extremum(
    predicate: str,
) -> Callable[[FixedWidthRange, FixedWidthRange, Flags], FixedWidthRange]:
    """Return the operation that selects the operand for which `predicate` holds."""

    @memoize
    def choose_operand(
        lhs: FixedWidthRange, rhs: FixedWidthRange, flags: Flags = Flags.NONE
    ) -> FixedWidthRange:
        left, right = (
            narrow_by_predicate(predicate, lhs, rhs),
            narrow_by_predicate(predicate, rhs, lhs),
        )
        return left.join(right) if left and right else left or right or lhs

    return choose_operand


mins = _create_extremum("sle")
maxs = _create_extremum("sge")
minu = _create_extremum("ule")
maxu = _create_extremum("uge")


def _cannot_hold(predicate: str, lhs: FixedWidthRange, rhs: FixedWidthRange) -> bool:
    return narrow_by_predicate(predicate, lhs, rhs) is None


def _exclude_value(operand: FixedWidthRange, value: int) -> FixedWidthRange | None:
    """Return `operand` without `value`, if that is a bound of the values of either sign."""

    def trim_interval(half: StridedInterval | None) -> StridedInterval | None:
        if half is None:
            return None
        low, high = get_bounds(half)
        return half.clip_bounds(low + (low == value), high - (high == value))

    return FixedWidthRange.from_signs(operand.width, *map(trim_interval, operand.split_by_sign()))
