"""Recomputes the width of an access with some of Triton's facts replaced."""

from collections.abc import Callable, Iterable
from functools import partial

from ....parser import Value
from ...dialects.axes import AxisDomain
from ...domains.axes.facts import AxisFacts
from ...graph.environment import AbstractEnvironment
from ...graph.nodes import DomainNode, Node
from ...session.analysis import Analysis
from ...solver.build_context import build_node
from ...solver.cycles import Result
from ...solver.graph import Graph
from ...solver.solver import Solver, TemporarySolver
from .width import (
    Access,
    TypedValue,
    WidthTerms,
    compute_address,
    compute_terms,
    get_operand_node,
    select_axis,
)

MAX_NODES = 300
"""An access that depends on more values than this gets no advice."""

Override = Callable[[AxisFacts], AxisFacts]
Overrides = dict[Value, Override]


class OverridingSolver(TemporarySolver):
    """Solves anew the per-axis nodes that `overrides` change, and takes the rest from `base`."""

    def __init__(self, graph: Graph, base: Solver, overrides: Overrides) -> None:
        super().__init__(partial(build_node, graph))
        self.environment.is_assuming = base.environment.is_assuming
        self._base, self._overrides = base, overrides

    def solve_node(self, node: Node) -> Result:
        self._base.solve_node(node)
        return super().solve_node(node)

    def evaluate_node(self, environment: AbstractEnvironment, node: Node) -> Result:
        result = super().evaluate_node(environment, node)
        override = self._get_override(node)
        return override(result) if override and isinstance(result, AxisFacts) else result

    def _needs_evaluation(self, component: list[Node]) -> bool:
        if any(self._get_override(node) or self._has_changed_input(node) for node in component):
            return True
        self.results.update({node: self._base.results[node] for node in component})
        return False

    def _get_override(self, node: Node) -> Override | None:
        return (
            self._overrides.get(node.value) if isinstance(node, DomainNode) and node.value else None
        )

    def _has_changed_input(self, node: Node) -> bool:
        results, base = self.results, self._base.results
        return any(each in results and results[each] != base[each] for each in node.inputs)


class Counterfactuals:
    """The values that `access` depends on, and its width if Triton knew other facts of them."""

    def __init__(self, analysis: Analysis, access: Access) -> None:
        self.analysis, self.access = analysis, access
        self.address_facts = self._collect_facts(access.pointer, access.offsets)
        self.mask_facts = self._collect_facts(access.mask)
        self.facts = self.address_facts | self.mask_facts
        """Triton's facts of each value, from the access backwards."""

    def compute_terms(self, overrides: Overrides) -> WidthTerms:
        graph = self.analysis.get_graph(self.access.op)
        solver = OverridingSolver(graph, graph.proved, overrides)
        return compute_terms(self.analysis, self.access, solver)

    def compute_width(self, overrides: Overrides) -> int:
        return self.compute_terms(overrides).width

    def minimize_overrides(
        self, overrides: Overrides, measure: Callable[[WidthTerms], int]
    ) -> Overrides:
        """Return a minimal subset of `overrides` that keeps `measure` of the terms as high."""
        expected = measure(self.compute_terms(overrides))
        for value in [*overrides]:
            others = {each: override for each, override in overrides.items() if each != value}
            if measure(self.compute_terms(others)) >= expected:
                overrides = others
        return overrides

    def find_true_axis(self) -> int:
        """Return the axis along which the addresses really are most contiguous."""
        solver = self.analysis.get_graph(self.access.op).assumed
        return select_axis(compute_address(self.analysis, self.access, solver, AxisDomain.TRUE))

    def _collect_facts(self, *operands: TypedValue | None) -> dict[Value, AxisFacts]:
        solver = self.analysis.get_graph(self.access.op).proved
        nodes: list[Node] = [get_operand_node(self.analysis, each) for each in operands if each]
        facts: dict[Value, AxisFacts] = {}
        for node in nodes:
            result = solver.solve_node(node)
            value = node.value if isinstance(node, DomainNode) else None
            if value and value not in facts and isinstance(result, AxisFacts):
                facts[value] = result
                nodes += node.inputs
            if len(facts) > MAX_NODES:
                return {}
        return facts


def sort_by_position(values: Iterable[Value]) -> list[Value]:
    return sorted(values, key=lambda value: (value[0].start, value[1:]))
