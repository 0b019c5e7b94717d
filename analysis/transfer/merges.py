"""Joins of control-flow edges. Every cycle in valid IR contains one."""

from typing import NamedTuple

from ..domains.integers.fixed_width_range import FixedWidthRange
from ..graph.environment import AbstractEnvironment
from ..graph.nodes import Definition, Node, ProgramPoint, TransferFunction, ValueState


class Edge(NamedTuple):
    """A control-flow edge that passes `value` at `point`."""

    point: ProgramPoint | None
    value: Definition

    def get_range(self, environment: AbstractEnvironment) -> FixedWidthRange | None:
        edge_environment = environment.move_to_point(self.point)
        return None if edge_environment is None else edge_environment.get_range(self.value)


class Merge(TransferFunction):
    __slots__ = ("edges",)

    is_merge = True

    def __init__(self, *edges: Edge) -> None:
        super().__init__()
        self.edges = edges

    @property
    def inputs(self) -> tuple[Node, ...]:
        return (*self.operands, *(node for edge in self.edges for node in edge if node))

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> ValueState | None:
        return join_ranges(*(edge.get_range(environment) for edge in self.edges))


class Parameter(Merge):
    """An argument of a private function. Without a reachable call it is top, not bottom."""

    __slots__ = ()

    defaults_to_top = True


def join_ranges(*ranges: FixedWidthRange | None) -> ValueState | None:
    result = None
    for value_range in ranges:
        if value_range is not None:
            result = value_range if result is None else result.join(value_range)
    return result and ValueState(result)
