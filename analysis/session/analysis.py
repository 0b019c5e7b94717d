"""The query interface to the facts of one open document."""

from collections.abc import Hashable, Sequence
from typing import Any

from ...parser import Document, Op, Region, Section, Span, Value, resolve_valid_use
from ...parser.control_flow import ControlFlowGraph, get_control_flow_graph
from ...parser.joining import may_be_one_module
from ..algebra.constraint_context import ConstraintContext
from ..algebra.linear import Linear
from ..algebra.queries import prove_fact
from ..dialects.registry import REGISTRY
from ..domains.integers.fixed_width_range import FixedWidthRange
from ..domains.integers.strided_interval import ANY
from ..graph.environment import AbstractEnvironment
from ..graph.nodes import Definition, ProgramPoint, ValueState
from ..solver.build_context import build_node
from ..solver.graph import Graph
from ..solver.points import SectionIndex
from ..transfer.conditions import Equals, Unconditional
from .comments import DIRECTIVE_MARKER
from .edit_log import EditLog
from .hypotheses import Hypothesis, Statement, compute_stated_ranges, find_statements
from .invalidation import has_unmatched_brace, invalidate_change

_IDENTITY = Linear.from_variable(0)


class Analysis:
    def __init__(
        self, document: Document, index_width: int = 64, hypotheses: Sequence[Hypothesis] = ()
    ) -> None:
        self.document = document
        self.index_width = index_width
        self.hypotheses = hypotheses
        """Those from the command line. Comments add others."""
        self.version_cache: dict[Hashable, Any] = {}
        """A cache that other modules may use for the current text. Every edit clears it."""
        self.edit_logs: dict[Section, EditLog] = {}
        """The logs that a cache has added. An edit that outdates a whole section removes one."""
        self._graphs: dict[Section, Graph] = {}
        self._statements: dict[Section, list[Statement]] = {}
        self._stale_graphs: list[Graph] = []
        self._joins_sections = may_be_one_module(document)

    def apply_edit(self, span: Span, text: str) -> None:
        """Replace `span` with `text`, and invalidate the results that depended on it."""
        old_errors = set(self.document.get_section_at(min(span)[0]).ops_with_errors)
        old_line_count = self.document.line_count
        change = self.document.apply_edit(span, text)
        stop_line = max(span)[0] + self.document.line_count - old_line_count + 1
        edited_lines = self.document.lines[min(span)[0] : stop_line]
        has_directive = any(DIRECTIVE_MARKER in line for line in edited_lines)
        self.version_cache.clear()
        if self.document.line_count != old_line_count:  # Their spans may have moved.
            self._statements = {
                section: statements
                for section, statements in self._statements.items()
                if not statements or section in change.sections
            }
        if self._joins_sections != may_be_one_module(self.document):
            self._joins_sections = not self._joins_sections
            self.invalidate_all()
        for section in change.sections:
            graph, log = self._graphs.get(section), self.edit_logs.get(section)
            had_statements = self._statements.get(section) or (graph and graph.proved.hypotheses)
            if has_directive or had_statements:
                self._statements.pop(section, None)
            if graph is None and log is not None:
                graph = self._create_graph(section)
            if (
                graph is None
                or not invalidate_change(self.document, graph, log, change, old_errors)
                or ((has_directive or had_statements) and self._have_hypotheses_changed(section))
            ):
                self.invalidate_section(section)
            elif has_unmatched_brace(section.ops_with_errors):
                self.edit_logs.pop(section, None)

    def get_statements(self, section: Section) -> list[Statement]:
        """Return the hypotheses that concern `section`."""
        if section not in self._statements:
            self._statements[section] = find_statements(self.document, section, self.hypotheses)
        return self._statements[section]

    def _have_hypotheses_changed(self, section: Section) -> bool:
        graph = self._graphs[section]
        return graph.proved.hypotheses != compute_stated_ranges(graph, self.get_statements(section))

    def invalidate_all(self) -> None:
        """Invalidate every result. `release_batch` frees the memory."""
        self._stale_graphs += self._graphs.values()
        self._graphs.clear()
        self._statements.clear()
        self.edit_logs.clear()

    def invalidate_section(self, section: Section) -> None:
        self.edit_logs.pop(section, None)
        self._statements.pop(section, None)
        if graph := self._graphs.pop(section, None):
            self._stale_graphs.append(graph)

    def release_batch(self) -> bool:
        """Free a batch of nodes of the discarded graphs. Return whether any remain."""
        if self._stale_graphs and not self._stale_graphs[-1].release_batch():
            self._stale_graphs.pop()
        return bool(self._stale_graphs)

    def get_graph(self, op: Op) -> Graph:
        section = op.parent.section
        return self._graphs.get(section) or self._create_graph(section)

    def _create_graph(self, section: Section) -> Graph:
        section_index = SectionIndex(self._joins_sections)
        graph = self._graphs[section] = Graph(self.index_width, section_index, REGISTRY, build_node)
        graph.proved.hypotheses = compute_stated_ranges(graph, self.get_statements(section))
        return graph

    def get_control_flow_graph(self, region: Region) -> ControlFlowGraph:
        """Return the control-flow graph of `region`, which is cached until an edit changes it."""
        return get_control_flow_graph(region)

    def get_definition(self, value: Value) -> Definition:
        return self.get_graph(value[0]).get_definition(value)

    def get_state(self, definition: Definition, assumed: bool = False) -> ValueState | None:
        """Return the state of `definition`, or None for bottom. Its op may be unreachable."""
        return self.get_graph(definition.op).solve_value(definition, assumed)

    def get_fact(self, value: Value, assumed: bool = False) -> FixedWidthRange | None:
        """Return the range of `value` at its definition, or None if it has no integer width."""
        graph = self.get_graph(value[0])
        definition = graph.get_definition(value)
        if definition.width is None:
            return None
        value_state = graph.solve_value(definition, assumed)
        if value_state is None or graph.is_unreachable(value[0]):
            return FixedWidthRange.create_unknown(definition.width)
        return value_state.value_range

    def has_no_value(self, value: Value) -> bool:
        """Return whether no execution defines `value`."""
        return self.get_state(self.get_definition(value)) is None or self.is_unreachable(value[0])

    def get_fact_at(self, value: Value, op: Op, assumed: bool = False) -> FixedWidthRange | None:
        """Return the range of `value` under the path condition of `op`."""
        value_range = self.get_fact(value, assumed)
        if value_range is None or self.get_graph(op).points.get_guard(op) is None:
            return value_range
        definition = self.get_definition(value)
        environment = self.get_environment(op, [definition], assumed)
        if environment is None:
            return value_range
        value_range = environment.path_condition.narrowed.get(definition, value_range)
        if value_range.signed.modulus and (
            environment.path_condition.narrowed or environment.path_condition.constraints
        ):
            constraint_context, numbers = environment.extract_constraints([definition])
            relational_range = FixedWidthRange.from_signed(
                value_range.width, prove_fact(_IDENTITY, numbers, constraint_context) or ANY
            )
            value_range = (relational_range and value_range.meet(relational_range)) or value_range
        return value_range

    def get_operand_fact(
        self, op: Op, occurrence: int, assumed: bool = False
    ) -> FixedWidthRange | None:
        value = resolve_valid_use(op, occurrence)
        return value and self.get_fact_at(value, op, assumed)

    def get_operand_constraints(
        self, op: Op, occurrences: Sequence[int], assumed: bool = False
    ) -> tuple[ConstraintContext, tuple[int, ...]]:
        """Return the constraint context of `occurrences` of `op`, and each one's variable index."""
        return self.get_value_constraints(
            op, [resolve_valid_use(op, index) for index in occurrences], assumed
        )

    def get_value_constraints(
        self, op: Op, values: Sequence[Value | None], assumed: bool = False, related: bool = True
    ) -> tuple[ConstraintContext, tuple[int, ...]]:
        """Return the constraint context of `values` at `op`, and each one's variable index.

        If `related` is false and `op` has no path condition, relations to operands are omitted.
        """
        graph = self.get_graph(op)
        operands = [
            graph.create_placeholder_value(op) if value is None else graph.get_definition(value)
            for value in values
        ]
        environment = self.get_environment(op, operands, assumed) or graph.proved.environment
        needs_relations = (
            related or environment.path_condition.constraints or environment.path_condition.narrowed
        )
        result = (
            environment.extract_constraints(operands)
            if needs_relations
            else environment.extract_constraints(operands, depth=0)
        )
        if None in values:
            graph.invalidate_nodes((), [operand for operand in operands if operand.value is None])
        return result

    def get_environment(
        self, op: Op, definitions: Sequence[Definition], assumed: bool = False
    ) -> AbstractEnvironment | None:
        """Solve `definitions` and return the environment at `op`, or None if it is unreachable."""
        graph = self.get_graph(op)
        guard = graph.points.get_guard(op)
        for solver in (graph.assumed, graph.proved) if assumed else (graph.proved,):
            for definition in definitions:
                solver.solve_node(definition)
            if guard is None or solver.solve_node(guard) is not None:
                return solver.environment.move_to_point(guard)
        return None

    def is_affected_by_assumptions(self, op: Op) -> bool:
        """Return whether an assumption refines an operand or the path condition of `op`."""
        graph = self.get_graph(op)
        values = [resolve_valid_use(op, index) for index in op.template.uses]
        nodes = [
            graph.points.get_guard(op),
            *[graph.get_definition(value) for value in values if value],
        ]
        for node in filter(None, nodes):
            graph.assumed.solve_node(node)
        return not graph.assumed.affected_nodes.isdisjoint(nodes)

    def is_unreachable(self, op: Op) -> bool:
        return self.get_graph(op).is_unreachable(op)

    def is_dead(self, region: Region) -> bool:
        """Return whether `region` is unreachable although its parent op is reachable."""
        if region.op is None:
            return False
        graph = self.get_graph(region.op)
        entry = graph.points.get_entry_point(region)
        return not (
            entry is None or graph.proved.solve_node(entry) or graph.is_unreachable(region.op)
        )

    def is_guarded(self, op: Op) -> bool:
        """Return whether `op` executes under a non-constant condition within its function."""
        graph = self.get_graph(op)
        point: ProgramPoint | None = graph.points.get_point_before(op)
        if point is not None:
            graph.proved.solve_node(point)
        while point is not None:
            transfer_function, environment = (
                point.transfer_function,
                graph.proved.environment.move_to_point(point.point),
            )
            condition_range = (
                environment
                and isinstance(transfer_function, Equals)
                and environment.get_range(transfer_function.operands[0])
            )
            if type(transfer_function) is not Unconditional and not (
                condition_range and condition_range.signed.value is not None
            ):
                return True
            point = point.point
        return False
