"""Runs the builder of a node, and gives it access to the op's operands and regions."""

from collections.abc import Callable, Container, Hashable, Sequence

from ...parser import Op, Region, resolve_valid_use
from ...parser.control_flow import get_control_flow_graph, has_branches
from ...parser.ops import DYNAMIC, ParsedOp, Trait, has_trait, parse_op
from ...parser.tree import ParseErrorKind
from ..domains.integers.fixed_width_range import FixedWidthRange
from ..graph.nodes import Definition, Node, ProgramPoint, TransferFunction
from ..transfer.conditions import UnknownCondition
from ..transfer.merges import Edge
from ..transfer.sources import Known, Opaque, Top
from .derived import DerivedInteger, Quantity, get_derived_integer
from .failures import log_op_exception
from .graph import Graph

# An op with a syntax error has no reliable name, so its text is searched for these.
_CONTROL_WORDS = ("^", "yield", "return", "condition")


class UnsupportedOpError(Exception):
    """The op does not have the structure that its model expects, so the node is top."""


class BuildContext:
    __slots__ = ("dependencies", "graph", "is_index", "node", "op", "point", "position", "width")

    def __init__(self, graph: Graph, node: Node) -> None:
        self.graph = graph
        self.node = node
        self.op = node.op
        self.position = 0
        """The index of the result, argument or region that is being built."""
        self.width, self.is_index = 0, False
        if isinstance(node, Definition):
            self.width, self.is_index = node.width or 0, node.is_index
        self.point: ProgramPoint | None = None
        self.dependencies: list[Hashable] = []

    @property
    def parsed(self) -> ParsedOp:
        return require_parsed(self.op)

    @property
    def quantity(self) -> Quantity | None:
        """The derived integer that is being built, or None for the value itself."""
        return self.node.quantity if isinstance(self.node, DerivedInteger) else None

    def get_derived(
        self, occurrence: int, quantity: Quantity | None = None, op: Op | None = None
    ) -> Definition:
        """Return `quantity`, by default the one being built, of the value at `occurrence`."""
        quantity = quantity or self.quantity
        assert quantity is not None
        return get_derived_integer(self.get_value(occurrence, op), quantity, self.graph.index_width)

    def get_value(self, occurrence: int, op: Op | None = None) -> Definition:
        """Return the node of the value used at `occurrence` of `op`, by default the current op."""
        op = op or self.op
        value = resolve_valid_use(op, occurrence)
        if value is None:
            self.dependencies.append(op.names[occurrence])
            definition = self.graph.create_placeholder_value(op)
        else:
            definition = self.graph.get_definition(value)
        self.dependencies.append(definition)
        return definition

    def get_integer(self, occurrence: int, width: int = 0, op: Op | None = None) -> Definition:
        """Like `get_value`, at `width` bits, by default the width of the node being built."""
        return self.get_value(occurrence, op).get_at_width(width or self.width)

    def get_operand(self, position: int) -> Definition:
        """Return the operand with index `position`, at the width of its declared type."""
        parsed = self.parsed
        if position >= len(parsed.operands):
            raise UnsupportedOpError
        declared_width = self.graph.get_integer_type(self.op, parsed.operand_types[position])[0]
        width = declared_width or self.get_value(parsed.operands[position]).width
        if width is None:
            raise UnsupportedOpError
        return self.get_integer(parsed.operands[position], width)

    def get_indices(self, occurrences: Sequence[int]) -> list[Definition]:
        return [self.get_integer(occurrence, self.graph.index_width) for occurrence in occurrences]

    def get_mixed_element(self, name: str, occurrences: Sequence[int], position: int) -> Definition:
        """Return entry `position` of the array `name`, whose dynamic entries are `occurrences`."""
        static = self.parsed.get_integers(name)
        if static is None or position >= len(static) or static.count(DYNAMIC) != len(occurrences):
            raise UnsupportedOpError
        if static[position] != DYNAMIC:
            return self.create_constant(static[position])
        return self.get_indices([occurrences[static[:position].count(DYNAMIC)]])[0]

    def get_transfer_function(self, node: Node) -> TransferFunction | None:
        """Return the transfer function of another `node`, which is built if necessary."""
        if node.transfer_function is None:
            build_node(self.graph, node)
        return node.transfer_function

    def create_constant(self, value: int) -> Definition:
        """Create an `index` node for the literal `value`."""
        value_range = FixedWidthRange.from_constant(self.graph.index_width, value)
        return self.create_implicit_value(Known(value_range))

    def create_implicit_value(
        self, transfer_function: TransferFunction, width: int = 0
    ) -> Definition:
        """Create a node without an SSA value, such as a loop bound. By default it is an `index`."""
        definition = Definition(self.op, None, width or self.graph.index_width, is_index=not width)
        self.graph.attach_node(definition, transfer_function, self.point)
        return definition

    def create_opaque(self, note: str = "") -> TransferFunction:
        return Opaque(self.width, note)

    def create_branch_point(self, op: Op, condition: TransferFunction) -> ProgramPoint:
        """Create the point at which control leaves `op` under `condition`."""
        point = ProgramPoint(op, None)
        self.graph.attach_node(point, condition, self.graph.points.get_point_before(op))
        return point

    def create_edge(
        self, op: Op, occurrences: Sequence[int], point: ProgramPoint | None = None
    ) -> Edge:
        """Create the edge by which `op` passes `occurrences[self.position]` to the current node."""
        if self.position >= len(occurrences):
            raise UnsupportedOpError
        get_node = self.get_derived if self.quantity else self.get_integer
        value = get_node(occurrences[self.position], op=op)
        return Edge(point or self.graph.points.get_point_before(op), value)

    def find_exits(self, region: Region, names: Container[str]) -> list[Op]:
        """Return the terminators that exit `region`. Each must have one of `names`."""
        self.dependencies.append(region)
        if not region.is_closed or not region.items or has_unreliable_control_flow(region):
            raise UnsupportedOpError
        last_ops: list[Op | None] = [region.items[-1]]
        if has_branches(region):
            blocks = get_control_flow_graph(region).blocks
            last_ops = [block.last for block in blocks if not block.targets]
        exits = [op for op in last_ops if op is not None and not has_trait(op, Trait.UNREACHABLE)]
        if not exits or any(require_parsed(op).name not in names for op in exits):
            raise UnsupportedOpError
        return exits


TransferBuilder = Callable[[BuildContext], TransferFunction | None]
"""Returns the transfer function of the context's node, or None if nothing is known of it."""


def build_node(graph: Graph, node: Node) -> None:
    """Run the builder of `node`, and attach the transfer function to it in `graph`."""
    context = BuildContext(graph, node)
    try:
        transfer_function = node.builder(context) if node.builder else None
    except UnsupportedOpError:
        transfer_function = None
    except Exception:
        log_op_exception("build the transfer function of", node.op)
        transfer_function = None
    if transfer_function is None:
        if isinstance(node, Definition):
            transfer_function = context.create_opaque()
        elif isinstance(node, ProgramPoint):
            transfer_function = UnknownCondition()
        else:
            transfer_function = Top(node.get_top())
    graph.attach_node(node, transfer_function, context.point, context.dependencies)


def require_parsed(op: Op) -> ParsedOp:
    """Return `op` parsed. Raise UnsupportedOpError on any error but an unclosed region."""
    parsed, parse_error = parse_op(op), op.parse_error
    if not parsed.is_parsed or (
        parse_error is not None and parse_error.cause is not ParseErrorKind.UNCLOSED_REGION
    ):
        raise UnsupportedOpError
    return parsed


def has_unreliable_control_flow(region: Region) -> bool:
    """Return whether a syntax error may hide a label, branch or terminator of `region`."""
    return any(
        has_branches(region) or any(word in op.source for word in _CONTROL_WORDS)
        for op in region.section.ops_with_errors
        if op.parent is region
    )
