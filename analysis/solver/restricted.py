"""Solves a node again, as if one of its inputs had a narrower range."""

from ..domains.integers.fixed_width_range import FixedWidthRange
from ..graph.environment import AbstractEnvironment
from ..graph.nodes import UNCONDITIONAL, Definition, Node, ValueState
from .cycles import Result
from .solver import OverlayResults, Solver, TemporarySolver

_MAX_NODES = 200


def solve_restricted(
    base: Solver, subject: Definition, restricted: Definition, value_range: FixedWidthRange
) -> ValueState | None:
    """Return the state of `subject` if `restricted` is in `value_range`. `base` has solved both.

    Only the nearest `_MAX_NODES` inputs of `subject` are solved again, which is sound.
    """
    users: dict[Node, list[Node]] = {subject: []}
    nodes: list[Node] = [subject]
    for node in nodes:
        for each in node.inputs if len(nodes) < _MAX_NODES else ():
            nodes += [each] * (each not in users)
            users.setdefault(each, []).append(node)
    outdated, pending = set(), list[Node]([restricted])
    while pending:
        if (node := pending.pop()) not in outdated:
            outdated.add(node)
            pending += users.get(node, ())
    result = _RestrictedSolver(base, outdated, restricted, value_range).solve_node(subject)
    return result if isinstance(result, ValueState) else None


class _RestrictedSolver(TemporarySolver):
    def __init__(
        self,
        base: Solver,
        outdated: set[Node],
        restricted: Definition,
        value_range: FixedWidthRange,
    ) -> None:
        super().__init__(lambda node: None)  # `base` has built every node.
        self.results = _PartialResults(base, outdated)
        self.environment = AbstractEnvironment(self.results, UNCONDITIONAL, is_assuming=False)
        self._restricted, self._state = restricted, ValueState(value_range)

    def evaluate_node(self, environment: AbstractEnvironment, node: Node) -> Result:
        result = super().evaluate_node(environment, node)
        if node is self._restricted and result is not None:
            return result.meet(self._state) or result
        return result


class _PartialResults(OverlayResults):
    """Has the result of `base` for every node that is not `outdated`."""

    def __init__(self, base: Solver, outdated: set[Node]) -> None:
        super().__init__(base.results)
        self._outdated = outdated

    def __contains__(self, node: object) -> bool:
        return node not in self._outdated or super().__contains__(node)
