"""The derived integers that locate a memref or a pointer, and linear forms over them."""

from collections.abc import Iterable, Sequence

from ...parser import get_value_name
from ...parser.ops import Type, parse_op
from ...parser.symbols import resolve_certain_symbol
from ..algebra.linear import ZERO, Linear
from ..graph.nodes import Definition, TransferFunction
from ..solver.build_context import BuildContext
from ..solver.derived import DerivedInteger, Extent, Quantity, get_derived_integer
from ..transfer.addresses import AddressSum, AddressTerm, create_congruent_range, is_valid_alignment
from ..transfer.sources import Known, Opaque
from .data_layout import get_natural_alignment

NATURAL_ALIGNMENT_NOTE = "nothing promises more than its element size"


class Address(Quantity):
    """The byte address in a pointer, or that of the first element of a memref."""

    def create_default(self, value_type: Type | None, width: int) -> TransferFunction:
        if value_type is None or value_type.kind != "memref":
            return Opaque(width, "nothing promises its alignment")
        alignment = get_natural_alignment(value_type.scalar, width)
        return Known(create_congruent_range(width, alignment), NATURAL_ALIGNMENT_NOTE)


class BaseAddress(Address):
    """The byte address from which the offset of a memref counts: its aligned pointer."""


class Offset(Quantity):
    """The elements between the base address of a memref and its first element."""

    def get_static_value(self, value_type: Type) -> int | None:
        return value_type.offset

    def create_default(self, value_type: Type | None, width: int) -> TransferFunction:
        return Opaque(width, "the type does not fix this offset")


class Stride(Quantity):
    """The elements between neighbours along `axis`. `MemrefLayout` derives the default layout's."""

    def __init__(self, axis: int) -> None:
        self.axis = axis

    def get_static_value(self, value_type: Type) -> int | None:
        strides = value_type.strides or ()
        return strides[self.axis] if self.axis < len(strides) else None

    def create_default(self, value_type: Type | None, width: int) -> TransferFunction:
        return Opaque(width, "the type does not fix this stride")


ADDRESS, BASE_ADDRESS, OFFSET = Address(), BaseAddress(), Offset()


def get_layout_name(definition: Definition) -> str | None:
    """Return a name such as `offset(%m)` if `definition` is an address, an offset or a stride."""
    if not isinstance(definition, DerivedInteger) or definition.owner.value is None:
        return None
    quantity, owner_name = definition.quantity, get_value_name(definition.owner.value)
    if isinstance(quantity, Stride):
        return f"stride({owner_name}, {quantity.axis})"
    function_name = {ADDRESS: "address", BASE_ADDRESS: "base", OFFSET: "offset"}.get(quantity)
    return function_name and f"{function_name}({owner_name})"


class Variables(list[Definition]):
    """The nodes behind the variables of some linear forms."""

    def get_variable(self, definition: Definition) -> Linear:
        if definition not in self:
            self.append(definition)
        return Linear.from_variable(self.index(definition))


class MemrefLayout:
    """The extents, strides and offset of `memref`, as linear forms over `variables`."""

    def __init__(self, memref: Definition, memref_type: Type, index_width: int) -> None:
        self.memref, self.memref_type, self.index_width = memref, memref_type, index_width
        self.rank = len(memref_type.shape or ())
        self.variables = Variables()

    def get_node(self, quantity: Quantity) -> Definition:
        return get_derived_integer(self.memref, quantity, self.index_width)

    def get_linear(self, quantity: Quantity) -> Linear:
        value = quantity.get_static_value(self.memref_type)
        if value is not None:
            return Linear.from_constant(value)
        shape = self.memref_type.shape
        if isinstance(quantity, Stride) and shape and self.memref_type.layout is None:
            inner_axes = range(quantity.axis + 1, len(shape))
            return multiply_all(self.get_linear(Extent(axis)) for axis in inner_axes)
        return self.variables.get_variable(self.get_node(quantity))

    def create_terms(self, indices: Sequence[Linear]) -> list[AddressTerm]:
        """Return the summands of the distance, in elements, to the element at `indices`."""
        return [
            AddressTerm(index, self.get_linear(Stride(axis)), axis - len(indices))
            for axis, index in enumerate(indices)
            if index != ZERO
        ]


def multiply_all(factors: Iterable[Linear]) -> Linear:
    product = Linear.from_constant(1)
    for factor in factors:
        product *= factor
    return product


def sum_terms(terms: Iterable[AddressTerm]) -> Linear:
    return Linear.from_weighted_sum((term.term_index * term.stride, 1) for term in terms)


def scale_terms(terms: Iterable[AddressTerm], element_size: int) -> list[AddressTerm]:
    return [term._replace(stride=term.stride * element_size) for term in terms]


def create_address_sum(variables: Variables, terms: Sequence[AddressTerm]) -> AddressSum:
    """Return the sum of `terms` and of the first of `variables`, which is an address."""
    value = Linear.from_variable(0) + sum_terms(terms)
    return AddressSum(value, variables[0].width or 1, *variables, terms=tuple(terms))


def build_aligned_address(context: BuildContext, alignment: int | None, note: str) -> Known | None:
    """Build an address that is a multiple of `alignment`. None if that is absent or invalid."""
    if alignment is None or not is_valid_alignment(alignment):
        return None
    return Known(create_congruent_range(context.width, alignment), note)


def build_allocation_address(context: BuildContext) -> Known | None:
    alignment = context.parsed.get_integer("alignment")
    return build_aligned_address(context, alignment, "its `alignment` says so")


def build_global_address(context: BuildContext) -> Known | None:
    """Build the address of the global that the op's only symbol refers to."""
    symbols = context.op.template.symbols
    definition = resolve_certain_symbol(context.op, symbols[0]) if len(symbols) == 1 else None
    if definition is None or definition.has_parse_error or not parse_op(definition).is_parsed:
        return None
    alignment = parse_op(definition).get_integer("alignment")
    return build_aligned_address(context, alignment, "the `alignment` of its global says so")
