"""The nodes of the dataflow graph, their lattice elements, and the base transfer function."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable
from enum import Enum, auto
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from ...parser import Op, Value
from ..algebra.constraint_context import Relation
from ..algebra.linear import Linear
from ..algebra.queries import Extremum
from ..domains.integers.fixed_width_range import FixedWidthRange
from ..domains.lattice import LatticeElement

Element = TypeVar("Element", bound=LatticeElement)

NodeBuilder = Callable[[Any], "TransferFunction | None"]
"""Returns the transfer function of a node, or None for top. Only the solver layer calls it."""

_Environment: TypeAlias = Any
"""An `AbstractEnvironment`. That class is built on this module, so only subclasses name it."""


class ValueState(NamedTuple):
    """The lattice element of an integer `Definition`."""

    value_range: FixedWidthRange
    relation: Relation | None = None
    """The signed value in terms of the signed operands of the transfer function."""
    extremum: Extremum | None = None

    def join(self, other: ValueState) -> ValueState:
        return ValueState(self.value_range.join(other.value_range))

    def meet(self, other: ValueState) -> ValueState | None:
        value_range = self.value_range.meet(other.value_range)
        if value_range is None:
            return None
        return ValueState(value_range, self.relation or other.relation, self.extremum)

    def widen(self, newer: ValueState, thresholds: Collection[int]) -> ValueState:
        return ValueState(self.value_range.widen(newer.value_range, thresholds))


class Constraint(NamedTuple):
    """`value >= 0` or `value == 0`, where variable i of `value` is `operands[i]`."""

    value: Linear
    operands: tuple[Definition, ...]
    is_equality: bool = False


class PathCondition(NamedTuple):
    """The lattice element of a `ProgramPoint`: what the conditions that dominate it imply."""

    narrowed: dict[Definition, FixedWidthRange]
    constraints: tuple[Constraint, ...]

    def join(self, other: PathCondition) -> PathCondition:
        return self if self == other else UNCONDITIONAL

    def meet(self, other: PathCondition) -> PathCondition:
        """Return `self`, which over-approximates the conjunction at no cost."""
        return self

    def widen(self, newer: PathCondition, thresholds: Collection[int]) -> PathCondition:
        return self.join(newer)


UNCONDITIONAL = PathCondition({}, ())


class OperandLanes(Enum):
    """The lanes of its operands that a relation refers to, if not the lane of the result."""

    SCALAR = auto()
    """The operand is a scalar, which all lanes share."""
    REARRANGED = auto()
    """Another lane, which is unrelated to the lanes that other relations refer to."""


class TransferFunction:
    """Computes the lattice element of a node from those of its inputs."""

    __slots__ = ("operands",)

    makes_assumption = False
    """Whether the assumed result may be more precise than the proved one for equal operands."""
    operand_lanes: OperandLanes | None = None
    """None for scalar and elementwise functions."""
    is_merge = False
    """Whether it joins control-flow edges. A cycle is iterated and widened at its merges."""
    defaults_to_top = False
    """Whether a result of bottom is replaced by top."""
    origin: Definition | None = None
    """An equal, solved node that the prover uses in place of this function's node."""

    def __init__(self, *operands: Definition) -> None:
        self.operands = operands
        """The integer inputs, whose ranges `compute_result` receives."""

    @property
    def inputs(self) -> tuple[Node, ...]:
        """The nodes of any domain that must be solved first."""
        return self.operands

    def compute_result(
        self, environment: _Environment, *operands: FixedWidthRange
    ) -> LatticeElement | None:
        """Return the node's element, or None for bottom. Not called if an operand is bottom."""
        raise NotImplementedError

    def refine_operands(
        self, environment: _Environment, result: FixedWidthRange
    ) -> Iterable[tuple[Definition, FixedWidthRange | None]]:
        """Yield operands with the range that `result` implies, or None for a contradiction."""
        return ()

    def derive_constraints(
        self, environment: _Environment, result: FixedWidthRange
    ) -> Iterable[Constraint]:
        """Yield the constraints between operands that `result` implies."""
        return ()

    def get_widening_thresholds(self, get_invariant: Callable[[Node], Any]) -> Iterable[int]:
        """Yield bounds at which widening may stop in a cycle that contains this node.

        `get_invariant` returns the element of an input outside the cycle, and otherwise None.
        """
        return ()


class Node:
    """A node gets its transfer function when first solved, so creating one never recurses."""

    __slots__ = ("builder", "dependencies", "inputs", "op", "point", "transfer_function")

    def __init__(self, op: Op, builder: NodeBuilder | None) -> None:
        self.op = op
        self.builder = builder
        """None for a node that another node's builder created, complete, for its own use."""
        self.transfer_function: TransferFunction | None = None
        self.point: ProgramPoint | None = None
        """The point under whose path condition the transfer function is evaluated."""
        self.inputs: tuple[Node, ...] = ()
        self.dependencies: tuple[Hashable, ...] = ()
        """The inputs, and the names and regions that the builder read."""

    def get_top(self) -> LatticeElement:
        """Return the top element of the node's lattice."""
        raise NotImplementedError


class Definition(Node):
    """An SSA value, or an implicit integer such as a loop bound or a tensor's extent."""

    __slots__ = ("derived", "is_index", "value", "width")

    def __init__(
        self,
        op: Op,
        builder: NodeBuilder | None,
        width: int | None,
        is_index: bool = False,
        value: Value | None = None,
    ) -> None:
        super().__init__(op, builder)
        self.width = width
        self.is_index = is_index
        self.value = value
        self.derived: dict[Hashable, Any] | None = None
        """The nodes that describe this value further, and are invalidated with it."""

    def get_top(self) -> ValueState:
        return ValueState(FixedWidthRange.create_unknown(self.width or 1))

    def get_at_width(self, width: int) -> Definition:
        """Return this node if it has `width` bits, and otherwise an unconstrained one that has."""
        if width == self.width:
            return self
        return self.derive_definition(width, lambda context: None, width, self.value)

    def derive_definition(
        self, key: Hashable, builder: NodeBuilder, width: int, value: Value | None = None
    ) -> Definition:
        """Return the derived integer node for `key`, creating it on the first call."""
        if self.derived is None:
            self.derived = {}
        if key not in self.derived:
            self.derived[key] = Definition(self.op, builder, width, value=value)
        definition: Definition = self.derived[key]
        return definition

    def derive_node(self, domain: str, builder: NodeBuilder, top: Element) -> DomainNode[Element]:
        """Return the node of this value in `domain`, creating it on the first call."""
        if self.derived is None:
            self.derived = {}
        if domain not in self.derived:
            self.derived[domain] = DomainNode(self, domain, builder, top)
        node: DomainNode[Element] = self.derived[domain]
        return node


class DomainNode(Node, Generic[Element]):
    """A value in a domain other than the integers. Create it with `Definition.derive_node`."""

    __slots__ = ("domain", "top", "value")

    def __init__(self, owner: Definition, domain: str, builder: NodeBuilder, top: Element) -> None:
        super().__init__(owner.op, builder)
        self.value = owner.value
        self.domain = domain
        self.top = top

    def get_top(self) -> Element:
        return self.top


class ProgramPoint(Node):
    """The entry of a region or block, a taken branch, or the position after an assertion."""

    __slots__ = ("guard",)

    def __init__(self, op: Op, builder: NodeBuilder | None) -> None:
        super().__init__(op, builder)
        self.guard: ProgramPoint | None = self
        """This point or the nearest enclosing one that has a condition. A loop body has none."""

    def get_top(self) -> PathCondition:
        return UNCONDITIONAL
