"""The per-axis facts of elementwise operations.

With the ranges of their operands, they are sound under wraparound and for negative values, and use
every rule here. Without ranges they are Triton's: no group wraps, no dividend is negative, and the
rules that Triton lacks are left out.
"""

from collections.abc import Callable, Iterator
from math import gcd
from typing import NamedTuple

from ..integers.comparison import swap_predicate
from ..integers.fixed_width_range import FixedWidthRange, get_bounds
from .facts import Axis, AxisFacts, Shape, get_max_group, get_power_of_two_divisor


class Operand(NamedTuple):
    facts: AxisFacts
    shape: Shape
    value_range: FixedWidthRange | None = None
    """The range of every element. None for Triton's rules, and for a value that is no integer."""
    assumes_no_wrap: bool = False
    """Whether to assume that no contiguous group passes the greatest signed value."""

    @property
    def is_triton(self) -> bool:
        return self.value_range is None


def remove_wrapping(operand: Operand, is_signed: bool) -> AxisFacts:
    """Return the facts of `operand` whose groups do not wrap, in the given interpretation."""
    facts, value_range = operand.facts, operand.value_range
    if value_range is None or (is_signed and operand.assumes_no_wrap):
        return facts
    low, high = get_bounds(value_range.get_interval(is_signed))
    if high - low < (1 << value_range.width) - 1:
        return facts
    return facts.replace_axes(
        axis.limit_contiguity(_get_aligned_length(operand, axis)) for axis in facts.axes
    )


def add_elements(lhs: Operand, rhs: Operand) -> AxisFacts:
    return _add_facts(lhs.facts, rhs.facts)


def add_offsets(pointer: Operand, offsets: Operand) -> AxisFacts:
    """Add the sign-extended `offsets`, which count pointees, to `pointer`."""
    step = pointer.facts.step
    axes = remove_wrapping(offsets, is_signed=True).axes
    scaled = (axis._replace(divisibility=axis.divisibility * step) for axis in axes)
    return _add_facts(pointer.facts, AxisFacts(tuple(scaled), step))


def subtract_elements(lhs: Operand, rhs: Operand) -> AxisFacts:
    axes = []
    for left, right in _pair_axes(lhs, rhs):
        length = min(left.contiguity, right.constancy)
        # The steps of two contiguous groups cancel.
        cancelled = min(left.contiguity, right.contiguity)
        starts = max(length, cancelled)
        constancy = max(min(left.constancy, right.constancy), 1 if lhs.is_triton else cancelled)
        axes.append(
            Axis(length, min(left.get_divisor(starts), right.get_divisor(starts)), constancy)
        )
    return AxisFacts(tuple(axes))


def multiply_elements(lhs: Operand, rhs: Operand) -> AxisFacts:
    for factor, other in (lhs, rhs), (rhs, lhs):
        if factor.facts.constant == 1:
            return other.facts
    return _combine_elements(lhs, rhs, lhs.facts.element_divisor * rhs.facts.element_divisor)


def shift_left(lhs: Operand, rhs: Operand) -> AxisFacts:
    if rhs.facts.constant == 0:
        return lhs.facts
    return _combine_elements(lhs, rhs, lhs.facts.element_divisor * (_get_shift_factor(rhs) or 1))


def shift_right(lhs: Operand, rhs: Operand) -> AxisFacts:
    factor = _get_shift_factor(rhs)
    if factor is None:
        return _combine_elements(lhs, rhs)
    divisor = rhs._replace(facts=AxisFacts.from_constant(rhs.shape, factor))
    return _divide_elements(lhs, divisor, keeps_groups=not lhs.is_triton)


def divide_signed(lhs: Operand, rhs: Operand) -> AxisFacts:
    return _divide_elements(lhs, rhs, _is_nonnegative(lhs))


def divide_unsigned(lhs: Operand, rhs: Operand) -> AxisFacts:
    return _divide_elements(lhs, rhs, keeps_groups=True)


def divide_floor(lhs: Operand, rhs: Operand) -> AxisFacts:
    return _divide_elements(lhs, rhs, _is_nonnegative(rhs))


def take_signed_remainder(lhs: Operand, rhs: Operand) -> AxisFacts:
    return _keep_aligned_groups(lhs, rhs, _is_nonnegative(lhs))


def take_unsigned_remainder(lhs: Operand, rhs: Operand) -> AxisFacts:
    return _keep_aligned_groups(lhs, rhs, keeps_groups=True)


def apply_and(lhs: Operand, rhs: Operand) -> AxisFacts:
    """`x & 4095` keeps aligned groups of `x` contiguous, and `x & -16` makes them constant."""
    result = _combine_elements(lhs, rhs)
    for source, mask in () if lhs.is_triton else ((lhs, rhs), (rhs, lhs)):
        low_ones, low_zeros = _get_successor_divisor(mask), mask.facts.element_divisor
        axes = []
        for axis, mask_axis in _pair_axes(source, mask):
            aligned = min(_get_aligned_length(source, axis), mask_axis.constancy)
            length = min(aligned, low_ones)
            divisor = max(axis.get_divisor(length), low_zeros)
            axes.append(Axis(length, divisor, min(aligned, low_zeros)))
        result = result.meet(AxisFacts(tuple(axes)))
    return result


def apply_or(lhs: Operand, rhs: Operand) -> AxisFacts:
    """Serves `or` and `xor`, which keep the low bits of one operand where the other's are zero."""
    result = _combine_elements(lhs, rhs)
    for source, other in () if lhs.is_triton else ((lhs, rhs), (rhs, lhs)):
        result = result.meet(_keep_aligned_groups(source, other, keeps_groups=True))
    return result


def compare_elements(predicate: str, lhs: Operand, rhs: Operand) -> AxisFacts:
    """`x < n` is constant in a group of `x` that is aligned to a divisor of `n`."""
    constancies = [min(left.constancy, right.constancy) for left, right in _pair_axes(lhs, rhs)]
    for oriented, source, bound in (predicate, lhs, rhs), (swap_predicate(predicate), rhs, lhs):
        divisor = 1
        if oriented.endswith(("lt", "ge")):
            divisor = bound.facts.element_divisor
        elif oriented.endswith(("le", "gt")):
            divisor = _get_successor_divisor(bound)
        for index, (axis, bound_axis) in enumerate(_pair_axes(source, bound)):
            length = min(_get_aligned_length(source, axis), divisor, bound_axis.constancy)
            if not lhs.is_triton or _is_constant_axis(bound, index):
                constancies[index] = max(constancies[index], length)
    return AxisFacts(tuple(Axis(constancy=each) for each in constancies))


def select_elements(condition: Operand, if_true: Operand, if_false: Operand) -> AxisFacts:
    if condition.facts.constant is not None:
        return (if_true if condition.facts.constant else if_false).facts
    joined = if_true.facts.join(if_false.facts)
    if not condition.shape or joined.constant is not None:
        return joined
    return joined.replace_axes(
        axis.limit_contiguity(length, joined.step)._replace(constancy=min(axis.constancy, length))
        for axis, (_, _, length) in zip(joined.axes, condition.facts.axes, strict=True)
    )


def keep_constancy(*operands: Operand) -> AxisFacts:
    """Return the facts of any elementwise function of `operands`, such as a load."""
    columns = zip(*(operand.facts.axes for operand in operands), strict=True)
    return AxisFacts(
        tuple(Axis(constancy=min(axis.constancy for axis in each)) for each in columns)
    )


def _create_extremum(is_signed: bool) -> Callable[[Operand, Operand], AxisFacts]:
    return lambda lhs, rhs: remove_wrapping(lhs, is_signed).join(remove_wrapping(rhs, is_signed))


def _add_facts(lhs: AxisFacts, rhs: AxisFacts) -> AxisFacts:
    axes, step = [], lhs.step
    for left, right in zip(lhs.axes, rhs.axes, strict=True):
        length = max(min(left.contiguity, right.constancy), min(left.constancy, right.contiguity))
        # The sum of two contiguous groups advances by two steps.
        starts = 2 if length == 1 and min(left.contiguity, right.contiguity) > 1 else length
        divisor = min(left.get_divisor(starts, step), right.get_divisor(starts, step))
        if starts > length:
            divisor = min(divisor, 2 * step)
        axes.append(Axis(length, divisor, min(left.constancy, right.constancy)))
    return AxisFacts(tuple(axes), step)


def _divide_elements(lhs: Operand, rhs: Operand, keeps_groups: bool) -> AxisFacts:
    """`keeps_groups` says that the quotient changes only at multiples of `rhs`."""
    constant = rhs.facts.constant or 0
    if constant == 1:
        return lhs.facts
    is_power_of_two = constant > 0 and constant.bit_count() == 1
    divisor = max(lhs.facts.element_divisor // constant, 1) if is_power_of_two else 1
    groups = _keep_aligned_groups(lhs, rhs, keeps_groups)
    return AxisFacts(
        tuple(Axis(1, divisor, max(axis.contiguity, axis.constancy)) for axis in groups.axes)
    )


def _keep_aligned_groups(source: Operand, other: Operand, keeps_groups: bool) -> AxisFacts:
    """Keep the groups of `source` that lie between two multiples of a group-constant `other`."""
    axes, other_divisor = [], other.facts.element_divisor
    for index, (axis, other_axis) in enumerate(_pair_axes(source, other)):
        length = min(_get_aligned_length(source, axis), other_divisor, other_axis.constancy)
        is_whole_axis = axis.contiguity == _get_extent(source, index)
        if not keeps_groups or (
            source.is_triton and not (is_whole_axis and _is_constant_axis(other, index))
        ):
            length = 1
        divisor = min(axis.get_divisor(length), other_divisor)
        axes.append(Axis(length, divisor, min(axis.constancy, other_axis.constancy)))
    return AxisFacts(tuple(axes))


def _combine_elements(lhs: Operand, rhs: Operand, divisor: int = 1) -> AxisFacts:
    return keep_constancy(lhs, rhs).add_element_divisor(divisor)


def _pair_axes(lhs: Operand, rhs: Operand) -> Iterator[tuple[Axis, Axis]]:
    return zip(lhs.facts.axes, rhs.facts.axes, strict=True)


def _get_aligned_length(operand: Operand, axis: Axis) -> int:
    """Return the length of the groups of `axis` that start at a multiple of their length.

    Such a group wraps in neither interpretation.
    """
    length = min(axis.contiguity, axis.divisibility)
    value_range = operand.value_range
    return length if value_range is None else min(length, 1 << max(value_range.width - 1, 0))


def _get_extent(operand: Operand, index: int) -> int:
    return get_max_group(operand.shape[index]) if operand.shape else 1


def _is_constant_axis(operand: Operand, index: int) -> bool:
    return operand.facts.axes[index].constancy == _get_extent(operand, index)


def _is_nonnegative(operand: Operand) -> bool:
    return operand.value_range is None or operand.value_range.signed.is_nonnegative


def _get_successor_divisor(operand: Operand) -> int:
    """Return a power of two that divides each element plus 1. Triton has no such fact."""
    if operand.value_range is None:
        return 1
    modulus, remainder, _, _ = operand.value_range.signed
    return get_power_of_two_divisor(gcd(modulus, remainder + 1))


def _get_shift_factor(amount: Operand) -> int | None:
    constant = amount.facts.constant
    return 1 << constant if constant is not None and 0 <= constant <= 62 else None


BINARY_RULES: dict[str, Callable[[Operand, Operand], AxisFacts]] = {
    "add": add_elements,
    "sub": subtract_elements,
    "mul": multiply_elements,
    "shl": shift_left,
    "shrs": shift_right,
    "shru": shift_right,
    "divs": divide_signed,
    "divu": divide_unsigned,
    "floordivs": divide_floor,
    "rems": take_signed_remainder,
    "remu": take_unsigned_remainder,
    "and_": apply_and,
    "or_": apply_or,
    "xor": apply_or,
    "mins": _create_extremum(is_signed=True),
    "maxs": _create_extremum(is_signed=True),
    "minu": _create_extremum(is_signed=False),
    "maxu": _create_extremum(is_signed=False),
}
"""By the name of the integer operation. Any other keeps only constancy."""
