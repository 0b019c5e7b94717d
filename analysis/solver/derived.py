"""Derived integers: the extents, offset, strides or address of an SSA value, as integer nodes."""

from collections.abc import Iterable

from ...parser.ops import Type
from ..domains.integers.fixed_width_range import FixedWidthRange
from ..domains.integers.strided_interval import StridedInterval
from ..graph.environment import AbstractEnvironment
from ..graph.nodes import Definition, TransferFunction, ValueState
from ..transfer.sources import Copy, Known, Opaque


class Quantity:
    """Identifies one derived integer of a value. Each kind is an immutable subclass.

    These are not dataclasses, as importing and applying that module slows down every command.
    """

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((type(self), *vars(self).values()))

    def get_static_value(self, value_type: Type) -> int | None:
        """Return the value if `value_type` fixes it. The op model is then not consulted."""
        return None

    def create_default(self, value_type: Type | None, width: int) -> TransferFunction:
        """Return what holds for any value of `value_type`. Used if the op model returns None."""
        return Opaque(width, "")


class Extent(Quantity):
    """The size of dimension `axis` of a tensor or memref."""

    def __init__(self, axis: int) -> None:
        self.axis = axis

    def get_static_value(self, value_type: Type) -> int | None:
        shape = value_type.shape or ()
        return shape[self.axis] if self.axis < len(shape) else None

    def create_default(self, value_type: Type | None, width: int) -> TransferFunction:
        return Known(get_nonnegative_range(width), "the shape does not fix this extent")


class DerivedInteger(Definition):
    """The node of `quantity` of `owner`. The model of the op that defines `owner` builds it."""

    __slots__ = ("owner", "quantity")

    def __init__(self, owner: Definition, quantity: Quantity, width: int) -> None:
        super().__init__(owner.op, owner.builder, width, is_index=True)
        self.owner, self.quantity = owner, quantity


class Alias(Copy):
    """A derived integer that an op leaves unchanged.

    The prover sees only its `origin`, so a long chain of aliases preserves every relation.
    """

    __slots__ = ("origin",)

    def __init__(self, operand: Definition) -> None:
        super().__init__(operand)
        self.origin = None

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> ValueState:
        operand = self.operands[0]
        self.origin = (operand.transfer_function and operand.transfer_function.origin) or operand
        return super().compute_result(environment, *operands)

    def refine_operands(
        self, environment: AbstractEnvironment, result: FixedWidthRange
    ) -> Iterable[tuple[Definition, FixedWidthRange | None]]:
        yield self.origin or self.operands[0], result


def get_derived_integer(owner: Definition, quantity: Quantity, width: int) -> Definition:
    """Return the node of `quantity` of `owner`, which all users share. `width` is that of index."""
    if owner.derived is None:
        owner.derived = {}
    if quantity not in owner.derived:
        owner.derived[quantity] = DerivedInteger(owner, quantity, width)
    definition: Definition = owner.derived[quantity]
    return definition


def get_nonnegative_range(width: int) -> FixedWidthRange:
    value_range = FixedWidthRange.from_signed(width, StridedInterval(1, 0, 0, None))
    return value_range or FixedWidthRange.create_unknown(width)
