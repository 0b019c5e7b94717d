"""Transfer functions that move integers between the lanes of vectors and tensors.

A fact about a shaped value holds for each lane, and a relation between shaped values holds for
corresponding lanes.
"""

from typing import NamedTuple

from ..domains.integers.fixed_width_range import FixedWidthRange
from ..graph.environment import AbstractEnvironment
from ..graph.nodes import Definition, Node, OperandLanes, ValueState
from .sources import SAME, Copy, Elements, Known


class Coordinate(NamedTuple):
    """An index into a source: `offset`, plus `indices`, plus the result's lane along `axis`."""

    axis: int | None
    offset: int = 0
    indices: tuple[Definition, ...] = ()


Coordinates = tuple[Coordinate, ...]
"""One entry per axis of the source."""


class Splat(Copy):
    """Each lane equals the scalar operand."""

    __slots__ = ()

    operand_lanes = OperandLanes.SCALAR


class Rearrangement(Elements):
    """Each lane equals the lane of `source` at `coordinates`, or any lane if that is None."""

    __slots__ = ("coordinates",)

    operand_lanes = OperandLanes.REARRANGED

    def __init__(self, source: Definition, coordinates: Coordinates | None = None) -> None:
        super().__init__(source)
        self.coordinates = coordinates

    @property
    def inputs(self) -> tuple[Node, ...]:
        return sum((each.indices for each in self.coordinates or ()), self.operands)

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> ValueState:
        source = environment.get_state(self.operands[0])
        return ValueState(operands[0], SAME if source and source.relation else None)


class Step(Known):
    """Consecutive integers in row-major order, from the signed lower bound of the range."""

    __slots__ = ()


class VectorScale(Known):
    """The factor of every scalable dimension."""

    __slots__ = ()


def compose_coordinates(inner: Coordinates, outer: Coordinates) -> Coordinates | None:
    """Return `inner` with each lane replaced by its entry of `outer`. None if one has no entry."""
    composed = []
    for coordinate in inner:
        axis, offset, indices = coordinate
        if axis is not None:
            if not 0 <= axis < len(outer):
                return None
            lane = outer[axis]
            coordinate = Coordinate(lane.axis, lane.offset + offset, lane.indices + indices)
        composed.append(coordinate)
    return tuple(composed)
