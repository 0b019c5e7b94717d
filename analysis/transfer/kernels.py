"""Arithmetic in a Triton kernel, where the assumed facts take what Triton takes."""

from ..algebra.constraint_context import Equal
from ..domains.integers.fixed_width_range import FixedWidthRange, get_bounds
from ..domains.integers.operations import Flags
from ..graph.environment import AbstractEnvironment
from ..graph.nodes import Definition, ValueState
from .operations import Binary
from .relations import LHS

SIGNED_DIVISIONS = frozenset(("divs", "rems"))


class KernelDivision(Binary):
    """A signed quotient or remainder, whose dividend is assumed not to be negative."""

    __slots__ = ()

    def __init__(self, operation: str, lhs: Definition, rhs: Definition, flags: Flags) -> None:
        super().__init__(operation, lhs, rhs, flags, is_index=False)
        self.makes_assumption = True

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> ValueState:
        lhs, rhs = operands
        lhs = assume_nonnegative(lhs) if environment.is_assuming else lhs
        value_state, divisor = super().compute_result(environment, lhs, rhs), rhs.signed.value or 0
        if self.operation != "divs" or value_state.relation or divisor < 2:
            return value_state
        # Truncation rounds a negative dividend up, so a positive `tl.cdiv(n, 16)` bounds `n`.
        sign = LHS.floordiv(1 << (lhs.width - 1))
        return value_state._replace(relation=Equal((LHS - sign * (divisor - 1)).floordiv(divisor)))


def assume_nonnegative(value_range: FixedWidthRange) -> FixedWidthRange:
    """Drop the negative values of `value_range`, if they may be due to a lack of bounds.

    A narrow range, such as that of `range - 4`, is kept: its negative values really occur.
    """
    low, high = get_bounds(value_range.signed)
    if low >= 0 or (high - low).bit_length() < value_range.width - 2:
        return value_range
    nonnegative = value_range.split_by_sign()[0]
    return FixedWidthRange.from_signs(value_range.width, nonnegative, None) or value_range
