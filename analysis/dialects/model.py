"""The record that describes one op to the analysis and the rewrites."""

from enum import Enum, auto
from typing import NamedTuple

from ..solver.build_context import TransferBuilder


class FoldKind(Enum):
    """When an op folds to one of its operands."""

    CONSTANT = auto()
    """Never: it folds only to a constant."""
    SELECT = auto()
    """When its condition is constant, or both alternatives are the same value."""
    EXTREMUM = auto()
    """When `predicate` always holds between that operand and the other."""
    REMAINDER = auto()
    """When the dividend is non-negative and `predicate` holds between it and the divisor."""


class Fold(NamedTuple):
    """Marks an op without side effects that may be replaced by a constant or by an operand."""

    kind: FoldKind = FoldKind.CONSTANT
    predicate: str = ""


class OpModel(NamedTuple):
    """The semantics of an op. A value or region without a builder is unconstrained."""

    build_result: TransferBuilder | None = None
    """Builds the result with index `context.position`."""
    build_arguments: tuple[TransferBuilder, ...] = ()
    """One builder for each region, of the argument with index `context.position`."""
    build_entry: TransferBuilder | None = None
    """Builds the entry point of the region with index `context.position`."""
    is_conditional: bool = False
    """Whether `build_entry` can add to the path condition."""
    fold: Fold | None = None
    build_derived: TransferBuilder | None = None
    """Builds `context.quantity`, such as an extent, of the result with index `context.position`."""
    build_derived_arguments: tuple[TransferBuilder, ...] = ()
    """The same for the arguments of each region."""

    def forward_derived(self) -> "OpModel":
        """Return a copy for a control-flow op, whose edges also pass derived integers."""
        return self._replace(
            build_derived=self.build_result, build_derived_arguments=self.build_arguments
        )

    @property
    def has_transfer_function(self) -> bool:
        return bool(self.build_result or self.build_arguments or self.build_entry)
