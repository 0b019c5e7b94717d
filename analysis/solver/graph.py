"""The dataflow graph of one section: nodes are created on demand and invalidated by edits."""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable, Iterable
from functools import partial

from ...parser import Op, Value
from ...parser.ops import find_aliases, get_declared_type, parse_type
from ..domains.integers.fixed_width_range import MAX_WIDTH
from ..graph.nodes import (
    Definition,
    Node,
    ProgramPoint,
    TransferFunction,
    ValueState,
)
from .dialect_registry import DialectRegistry
from .points import ProgramPoints, SectionIndex
from .solver import AssumingSolver, Solver

_RELEASE_BATCH_SIZE = 1000


class Graph:
    """`build_node` attaches a transfer function to a node when a solver first reaches it."""

    def __init__(
        self,
        index_width: int,
        section_index: SectionIndex,
        registry: DialectRegistry,
        build_node: Callable[[Graph, Node], None],
    ) -> None:
        self.index_width = index_width
        self.section_index = section_index
        self.points = ProgramPoints(section_index, registry)
        self.proved = Solver(partial(build_node, self))
        self.assumed = AssumingSolver(partial(build_node, self), self.proved)
        self._build_value = registry.build_value
        self._definitions: dict[Value, Definition] = {}
        self._users: dict[Hashable, Node | set[Node]] = {}
        """The nodes that depend on each source. Most have one, which is not worth a set."""
        self._types: dict[str | None, tuple[int | None, bool]] = {None: (None, False)}

    def get_definition(self, value: Value) -> Definition:
        definition = self._definitions.get(value)
        if definition is None:
            op = value[0]
            width, is_index = self.get_integer_type(op, get_declared_type(value))
            definition = self._definitions[value] = Definition(
                op, self._build_value, width, is_index, value
            )
        return definition

    def solve_value(self, definition: Definition, assumed: bool) -> ValueState | None:
        """Solve `definition`. If `assumed` gives bottom, return the proved state instead."""
        result = self.assumed.solve_node(definition) if assumed else None
        result = result or self.proved.solve_node(definition)
        assert result is None or isinstance(result, ValueState)
        return result

    def is_unreachable(self, op: Op) -> bool:
        point = self.points.get_point_before(op)
        return point is not None and self.proved.solve_node(point) is None

    def create_placeholder_value(self, op: Op) -> Definition:
        """Create a fresh unconstrained node for an undefined or ambiguous operand of `op`."""
        return Definition(op, None, None)

    def get_integer_type(self, op: Op, text: str | None) -> tuple[int | None, bool]:
        """Return the scalar width of the type `text`, or None, and whether it is `index`."""
        integer_type = self._types.get(text)
        if integer_type is None:
            parsed = parse_type(op, text or "")
            if parsed is not None and parsed.kind in ("vector", "tensor"):
                parsed = parsed.element
            integer_type = None, False
            if parsed is not None and parsed.kind == "index":
                integer_type = self.index_width, True
            elif parsed is not None and parsed.kind == "integer":
                integer_type = (parsed.width if (parsed.width or 0) <= MAX_WIDTH else None), False
            # Whether an alias is defined depends on the position of `op`.
            if not (text and "!" in text and find_aliases(text)):
                self._types[text] = integer_type
        return integer_type

    def attach_node(
        self,
        node: Node,
        transfer_function: TransferFunction,
        point: ProgramPoint | None,
        sources: Iterable[Hashable] = (),
    ) -> None:
        inputs = transfer_function.inputs
        if point is not None and (inputs or isinstance(node, ProgramPoint)):
            node.point = point
            inputs = (*inputs, point)
        node.transfer_function, node.inputs = transfer_function, inputs
        node.dependencies = (*inputs, *sources) if sources else inputs
        users = self._users
        for source in node.dependencies:
            others = users.setdefault(source, node)
            if isinstance(others, set):
                others.add(node)
            elif others is not node:
                users[source] = {others, node}

    def invalidate_nodes(
        self, values: Iterable[Value], sources: Iterable[Hashable], budget: int = sys.maxsize
    ) -> list[Node] | None:
        """Remove the nodes of `values`, and reset the transitive users of those and of `sources`.

        Return those nodes, or None if they exceed `budget`. The graph must then be discarded.
        """
        pending: list[Hashable] = [*sources]
        pending += filter(None, (self._definitions.pop(value, None) for value in values))
        reset_nodes = []
        while pending:
            source = pending.pop()
            users = self._users.get(source)
            if users is not None:
                users = users if isinstance(users, set) else {users}
                budget -= len(users)
                if budget < 0:
                    return None
                pending += users
                del self._users[source]
            if isinstance(source, Node):
                reset_nodes.append(source)
                pending += self._reset_node(source)
        return reset_nodes

    def release_batch(self) -> bool:
        """Free a batch of nodes of a discarded graph. Return whether any remain."""
        for _ in range(min(_RELEASE_BATCH_SIZE, len(self.proved.results))):
            node = self.proved.results.popitem()[0]
            self._users.pop(node, None)
            self._reset_node(node)
            node.builder = None
            if isinstance(node, Definition) and node.value is not None:
                self._definitions.pop(node.value, None)
        if not self.proved.results:
            # The solvers refer to the graph. Break that cycle, so that reference counting frees it.
            vars(self).clear()
        return bool(vars(self))

    def _reset_node(self, node: Node) -> list[Node]:
        """Clear the transfer function and results of `node`, and return the nodes that it owns."""
        owned = [
            each for each in node.dependencies if isinstance(each, Node) and each.builder is None
        ]
        for source in node.dependencies:
            users = self._users.get(source)
            if isinstance(users, set):
                users.discard(node)
            if users is node or users == set():
                del self._users[source]
        node.transfer_function, node.point, node.inputs, node.dependencies = None, None, (), ()
        self.proved.invalidate_node(node)
        self.assumed.invalidate_node(node)
        if isinstance(node, Definition) and node.derived is not None:
            owned += node.derived.values()
            node.derived = None
        return owned
