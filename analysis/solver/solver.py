"""Solves nodes of any domain on demand, inputs first, and caches only final results."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from ...parser import reads
from ..domains.integers.fixed_width_range import FixedWidthRange
from ..graph.environment import AbstractEnvironment
from ..graph.nodes import UNCONDITIONAL, Definition, Node, ValueState
from .components import find_strongly_connected_components
from .cycles import Result, defaults_to_top, solve_cycle
from .failures import log_op_exception
from .preemption import run_steps


class Solver:
    """Computes the proved facts of a graph. `build_node` gives a node its transfer function."""

    def __init__(self, build_node: Callable[[Node], None]) -> None:
        self._build_node = build_node
        self.results: dict[Node, Any] = {}
        self.environment = AbstractEnvironment(self.results, UNCONDITIONAL, is_assuming=False)
        self.refinable: set[Node] = set()
        """The nodes that can make an assumption, and their transitive users."""
        self.hypotheses: dict[Definition, FixedWidthRange] = {}
        """The ranges that only the assumed facts use. Set them before solving any node."""

    def solve_node(self, node: Node) -> Result:
        """Return the result of `node`. Within `run_query`, a long solve raises `Preempted`."""
        reads.record(node)
        results = self.results
        if node not in results:
            run_steps(self._solve_in_steps(node))
        result: Result = results[node]
        return result

    def invalidate_node(self, node: Node) -> None:
        self.results.pop(node, None)
        self.refinable.discard(node)

    def evaluate_node(self, environment: AbstractEnvironment, node: Node) -> Result:
        """Apply the transfer function of `node` to the results of its inputs in `environment`."""
        transfer_function = node.transfer_function
        local_environment = environment.move_to_point(node.point)
        if local_environment is None or transfer_function is None:
            return None
        operands: list[Any] = [*map(local_environment.get_range, transfer_function.operands)]
        if not all(operands):
            return None
        try:
            return transfer_function.compute_result(local_environment, *operands)
        except Exception:
            log_op_exception("evaluate", node.op)
            return node.get_top()

    def _solve_in_steps(self, root: Node) -> Iterator[None]:
        results = self.results
        if root.transfer_function is None:
            self._build_node(root)
        components: Iterable[list[Node]] = ([root],)
        if not all(map(results.__contains__, root.inputs)):
            components = find_strongly_connected_components(root, results, self._build_node)
        for component in components:
            if component and self._needs_evaluation(component):
                node = component[0]
                if len(component) > 1 or node in node.inputs:
                    yield from self._solve_cycle(component)
                else:
                    result = self.evaluate_node(self.environment, node)
                    is_top = result is None and defaults_to_top(node)
                    results[node] = node.get_top() if is_top else result
                self._mark_component(component)
            yield

    def _solve_cycle(self, component: list[Node]) -> Iterator[None]:
        """Iterate on private results, as other queries may run between the steps."""
        private = OverlayResults(self.results)
        environment = AbstractEnvironment(private, UNCONDITIONAL, self.environment.is_assuming)
        yield from solve_cycle(component, private, partial(self.evaluate_node, environment))
        self.results.update({node: private[node] for node in component})

    def _needs_evaluation(self, component: list[Node]) -> bool:
        """Return True, or else store the results of `component` without evaluating it."""
        return True

    def _mark_component(self, component: list[Node]) -> None:
        """Record how assumptions concern `component`, which has just been evaluated."""
        refinable = self.refinable
        for node in component:
            assert node.transfer_function is not None
            if (
                node.transfer_function.makes_assumption
                or not refinable.isdisjoint(node.inputs)
                or node in self.hypotheses
            ):
                refinable.update(component)
                break


class TemporarySolver(Solver):
    """Serves one query and is never preempted: a repeated query would start a new solver."""

    def solve_node(self, node: Node) -> Result:
        if node not in self.results:
            deque(self._solve_in_steps(node), maxlen=0)
        result: Result = self.results[node]
        return result


class AssumingSolver(Solver):
    """Computes the assumed facts, only for the nodes where they can refine those of `proved`."""

    def __init__(self, build_node: Callable[[Node], None], proved: Solver) -> None:
        super().__init__(build_node)
        self._proved = proved
        self.results = _AssumedResults(proved)
        self.environment = AbstractEnvironment(self.results, UNCONDITIONAL, is_assuming=True)
        self.affected_nodes: set[Node] = set()
        """The nodes whose result an assumption changed, and their transitive users."""

    def solve_node(self, node: Node) -> Result:
        self._proved.solve_node(node)
        return super().solve_node(node)

    def invalidate_node(self, node: Node) -> None:
        self.results.pop(node, None)
        self.affected_nodes.discard(node)

    def evaluate_node(self, environment: AbstractEnvironment, node: Node) -> Result:
        """Return the meet of the assumed and the proved result, or the latter if they conflict."""
        assumed = super().evaluate_node(environment, node)
        proved: Result = self._proved.results[node]
        if assumed is None or proved is None:
            return None
        refined = assumed.meet(proved)
        refined = proved if refined is None else refined
        if isinstance(node, Definition) and (stated := self._proved.hypotheses.get(node)):
            return refined.meet(ValueState(stated)) or refined
        return refined

    def _needs_evaluation(self, component: list[Node]) -> bool:
        affected_nodes, proved = self.affected_nodes, self._proved.results
        for node in component:
            assert node.transfer_function is not None
            if (
                node.transfer_function.makes_assumption
                or not affected_nodes.isdisjoint(node.inputs)
                or node in self._proved.hypotheses
            ):
                return True
        self.results.update({node: proved[node] for node in component})
        return False

    def _mark_component(self, component: list[Node]) -> None:
        affected_nodes, proved = self.affected_nodes, self._proved.results
        for node in component:
            if not affected_nodes.isdisjoint(node.inputs) or self.results[node] != proved[node]:
                affected_nodes.update(component)
                break


class OverlayResults(dict[Node, Any]):
    """Tentative results, as within a cycle, which default to the `final` ones for other nodes."""

    def __init__(self, final: dict[Node, Any]) -> None:
        self._final = final

    def __missing__(self, node: Node) -> Any:
        result = self[node] = self._final[node]
        return result


class _AssumedResults(dict[Node, Any]):
    """Assumed results, which default to the proved ones for nodes that are not refinable."""

    def __init__(self, proved: Solver) -> None:
        self._proved = proved

    def __contains__(self, node: object) -> bool:
        return node not in self._proved.refinable or super().__contains__(node)

    def __missing__(self, node: Node) -> Any:
        return self._proved.results[node]
