"""Transfer functions that have no operands, or that forward an operand."""

from collections.abc import Iterable
from functools import reduce

from ..algebra.constraint_context import Equal
from ..algebra.linear import Linear
from ..domains.integers.fixed_width_range import FixedWidthRange
from ..domains.lattice import LatticeElement
from ..graph.environment import AbstractEnvironment
from ..graph.nodes import Definition, TransferFunction, ValueState

SAME = Equal(Linear.from_variable(0))


class Top(TransferFunction):
    """The top element of a `DomainNode` whose op has no model in that domain."""

    __slots__ = ("top",)

    def __init__(self, top: LatticeElement) -> None:
        super().__init__()
        self.top = top

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> LatticeElement:
        return self.top


class Known(TransferFunction):
    """A range that depends on no operand. `note` gives the reason, and is empty for a literal."""

    __slots__ = ("note", "value_state")

    def __init__(self, value_range: FixedWidthRange, note: str = "") -> None:
        self.operands = ()
        self.value_state = ValueState(value_range)
        self.note = note

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> ValueState:
        return self.value_state


class Opaque(Known):
    """An unconstrained integer. `note` gives the reason."""

    __slots__ = ()

    def __init__(self, width: int | None, note: str) -> None:
        super().__init__(FixedWidthRange.create_unknown(width or 1), note)


class Copy(TransferFunction):
    """The identity function."""

    __slots__ = ()

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> ValueState:
        return ValueState(operands[0], SAME)

    def refine_operands(
        self, environment: AbstractEnvironment, result: FixedWidthRange
    ) -> Iterable[tuple[Definition, FixedWidthRange | None]]:
        yield self.operands[0], result


class Elements(TransferFunction):
    """A rearrangement of the operands' elements, which preserves no elementwise relation."""

    __slots__ = ()

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> ValueState:
        return ValueState(reduce(FixedWidthRange.join, operands))


class AssumedRange(Copy):
    """The operand, restricted to the range that the op states. `note` gives the reason."""

    __slots__ = ("makes_assumption", "note", "stated_range")

    def __init__(
        self,
        operand: Definition,
        stated_range: FixedWidthRange,
        note: str,
        assumes_nonnegative: bool = False,
    ) -> None:
        super().__init__(operand)
        self.stated_range = stated_range
        self.note = note
        self.makes_assumption = assumes_nonnegative

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> ValueState:
        value_range = operands[0].meet(self.stated_range)
        if value_range is None:
            return ValueState(FixedWidthRange.create_unknown(self.stated_range.width))
        if environment.is_assuming and self.makes_assumption:
            value_range = (
                FixedWidthRange.from_signs(value_range.width, value_range.split_by_sign()[0], None)
                or value_range
            )
        return ValueState(value_range, SAME)
