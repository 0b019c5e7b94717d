"""The number of elements in each instruction that Triton emits for an access."""

from functools import partial
from math import prod
from typing import NamedTuple

from ....parser import Op, Value, resolve_valid_use
from ....parser.ops import Trait, Type, infer_type, parse_op, parse_type
from ...dialects.axes import AxisDomain, get_axis_value, get_shape
from ...dialects.triton import get_bit_width
from ...dialects.triton_layouts import find_inherited_run
from ...dialects.triton_targets import (
    Target,
    ThreadRun,
    find_target,
    get_max_width,
    parse_thread_run,
)
from ...domains.axes import arithmetic, shapes
from ...domains.axes.facts import AxisFacts, Shape
from ...session.analysis import Analysis
from ...solver.solver import Solver
from ...transfer.axes import AxisNode


class WidthTerms(NamedTuple):
    """The width that each term allows, in elements."""

    instruction: int
    contiguity: int
    alignment: int
    mask: int | None
    per_thread: int

    @property
    def width(self) -> int:
        return min(filter(None, self))

    @property
    def limits(self) -> list[str]:
        """The names of the terms that keep the width below that of the widest instruction."""
        width = self.width
        if width == self.instruction:
            return []
        names = [name for name, term in zip(self._fields, self, strict=True) if term == width]
        # Alignment is that of contiguous groups, and a layout is chosen to suit the address.
        if "contiguity" in names:
            return [name for name in names if name in ("contiguity", "mask")]
        return [name for name in names if name != "per_thread" or "alignment" not in names]


class TypedValue(NamedTuple):
    value: Value
    value_type: Type


class Access(NamedTuple):
    """A global access of Triton. `offsets` is set if `pointer` is a scalar base."""

    op: Op
    pointer: TypedValue
    offsets: TypedValue | None
    mask: TypedValue | None
    element: Type
    target: Target

    @property
    def tensor_type(self) -> Type:
        return (self.offsets or self.pointer).value_type

    @property
    def shape(self) -> Shape:
        return get_shape(self.tensor_type)

    @property
    def is_small(self) -> bool:
        """Whether there are fewer elements than threads."""
        return prod(extent or 1 for extent in self.shape) < self.target.thread_count

    @property
    def element_bits(self) -> int:
        """The size of an element in memory, where `i1` takes a byte."""
        return max(get_bit_width(self.element), 8)


class AccessWidth(NamedTuple):
    access: Access
    terms: WidthTerms


def parse_access(op: Op, warp_count: int) -> Access | None:
    """Return the access that `op` makes, or None if its operands have no suitable types."""
    parsed = parse_op(op)
    pointer, offsets, mask = (_find_operand(op, name) for name in ("pointer", "offsets", "mask"))
    element = pointer and pointer.value_type.scalar.pointee
    if pointer is None or element is None or not get_bit_width(element):
        return None
    access = Access(op, pointer, offsets, mask, element, find_target(op, warp_count))
    if parsed.get_operands("offsets") and (not offsets or get_shape(pointer.value_type)):
        return None
    if parsed.get_operands("mask") and (not mask or get_shape(mask.value_type) != access.shape):
        return None
    return access


def compute_width(analysis: Analysis, op: Op, warp_count: int) -> AccessWidth | None:
    """Return the terms of the width that Triton emits for `op`. TTIR needs `warp_count`."""
    access = parse_access(op, warp_count)
    if access is None:
        return None
    solver = analysis.get_graph(op).proved
    run = parse_thread_run(access.tensor_type)
    if (
        access.is_small
        and not access.tensor_type.encoding
        and Trait.WRITE not in parse_op(op).traits
    ):
        run = find_inherited_run(op, partial(_find_own_run, analysis, warp_count))
    terms = compute_terms(analysis, access, solver, run=run)
    if recorded := parse_op(op).get_integer("contiguity"):
        # The pass that created the op recorded its width, which later passes may obscure.
        terms = terms._replace(
            contiguity=max(terms.contiguity, recorded),
            alignment=max(terms.alignment, recorded),
            mask=terms.mask and max(terms.mask, recorded),
        )
    return AccessWidth(access, terms)


def _find_own_run(analysis: Analysis, warp_count: int, op: Op) -> ThreadRun | None:
    """Return the run of the layout that Triton gives to `op`, which ignores its mask."""
    access = parse_access(op, warp_count) if Trait.TRITON_ACCESS in parse_op(op).traits else None
    if access is None or access.is_small:
        return None
    solver = analysis.get_graph(op).proved
    axis = select_axis(compute_address(analysis, access, solver, AxisDomain.TRITON))
    return ThreadRun(axis, compute_terms(analysis, access, solver)._replace(mask=None).width)


def compute_terms(
    analysis: Analysis,
    access: Access,
    solver: Solver,
    domain: AxisDomain = AxisDomain.TRITON,
    run: ThreadRun | None = None,
) -> WidthTerms:
    """Return the terms by the facts of `solver`. Without `run`, Triton chooses the layout."""
    address = compute_address(analysis, access, solver, domain)
    run = run or ThreadRun(select_axis(address), access.target.count_thread_elements(access.shape))
    mask = access.mask and _solve_operand(analysis, access.mask, solver, domain)
    contiguity, divisibility, _ = address.axes[run.axis]
    return WidthTerms(
        get_max_width(parse_op(access.op), access.element_bits, access.target),
        contiguity,
        max(divisibility // address.step, 1),
        mask and mask.axes[run.axis].constancy,
        run.length,
    )


def compute_address(
    analysis: Analysis, access: Access, solver: Solver, domain: AxisDomain
) -> AxisFacts:
    address, shape = _solve_operand(analysis, access.pointer, solver, domain), access.shape
    if access.offsets is None:
        return address
    base = arithmetic.Operand(shapes.broadcast_axes(address, (), shape), shape)
    offsets = arithmetic.Operand(_solve_operand(analysis, access.offsets, solver, domain), shape)
    return arithmetic.add_offsets(base, offsets)


def select_axis(address: AxisFacts) -> int:
    """Return the axis that Triton vectorizes: the most contiguous one, and the last on a tie."""
    return max(range(len(address.axes)), key=lambda axis: (address.axes[axis].contiguity, axis))


def _solve_operand(
    analysis: Analysis, operand: TypedValue, solver: Solver, domain: AxisDomain
) -> AxisFacts:
    node = get_operand_node(analysis, operand, domain)
    facts = solver.solve_node(node)
    return facts if isinstance(facts, AxisFacts) else node.top


def get_operand_node(
    analysis: Analysis, operand: TypedValue, domain: AxisDomain = AxisDomain.TRITON
) -> AxisNode:
    definition = analysis.get_definition(operand.value)
    return get_axis_value(definition, domain, operand.value_type, analysis.index_width).node


def _find_operand(op: Op, name: str) -> TypedValue | None:
    for occurrence in parse_op(op).get_operands(name):
        value = resolve_valid_use(op, occurrence)
        value_type = value and parse_type(value[0], infer_type(value) or "")
        if value and value_type:
            return TypedValue(value, value_type)
    return None
