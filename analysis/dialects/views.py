"""Builds the models of ops whose result is a memref, from one builder for each quantity."""

from collections.abc import Sequence

from ...parser.ops import Type, parse_type
from ..algebra.linear import Linear, LinearError, Var
from ..graph.nodes import Definition, TransferFunction
from ..solver.build_context import BuildContext, TransferBuilder, UnsupportedOpError
from ..solver.derived import DerivedInteger, Extent, Quantity
from ..transfer.addresses import AddressConversion, AddressTerm, IrregularOffset
from ..transfer.affine import Apply
from ..transfer.sources import Copy
from .addresses import (
    ADDRESS,
    BASE_ADDRESS,
    Address,
    BaseAddress,
    MemrefLayout,
    Offset,
    Stride,
    Variables,
    create_address_sum,
    scale_terms,
    sum_terms,
)
from .data_layout import get_bit_width, get_byte_size
from .extents import build_static_value
from .model import OpModel


def get_owner(context: BuildContext) -> Definition:
    """Return the value whose derived integer is being built."""
    assert isinstance(context.node, DerivedInteger)
    return context.node.owner


def get_result_type(context: BuildContext) -> Type:
    return _require_memref(context, context.parsed.result_types[context.position])


def get_quantity_axis(context: BuildContext) -> int:
    """Return the axis of the extent or stride being built, which the result must have."""
    quantity, shape = context.quantity, get_result_type(context).shape
    if not isinstance(quantity, Extent | Stride) or quantity.axis >= len(shape or ()):
        raise UnsupportedOpError
    return quantity.axis


def get_source_layout(context: BuildContext, address: Address | None = None) -> MemrefLayout:
    """Return the layout of the first operand. If given, its `address` is variable 0."""
    parsed = context.parsed
    source_type = _require_memref(context, parsed.operand_types[0])
    source = context.get_value(parsed.operands[0])
    layout = MemrefLayout(source, source_type, context.graph.index_width)
    if address is not None:
        layout.get_linear(address)
    return layout


def _require_memref(context: BuildContext, type_text: str | None) -> Type:
    parsed = parse_type(context.op, type_text or "")
    if parsed is None or parsed.kind != "memref":
        raise UnsupportedOpError
    return parsed


def build_linear(context: BuildContext, layout: MemrefLayout, value: Linear) -> TransferFunction:
    """Build an `index` that equals `value`, a linear form over the variables of `layout`."""
    if context.width != layout.index_width:
        raise UnsupportedOpError
    if value.value is not None:
        return build_static_value(context, value.value)
    if isinstance(value.atom, Var):
        return Copy(layout.variables[value.atom.number])
    return Apply(value, context.width, *layout.variables)


def build_element_address(
    context: BuildContext, source: MemrefLayout, terms: Sequence[AddressTerm]
) -> TransferFunction:
    """Build the address that is `terms` elements after variable 0 of `source`."""
    element = source.memref_type.scalar
    element_size = get_byte_size(element, context.width)
    if element_size is not None:
        return create_address_sum(source.variables, scale_terms(terms, element_size))
    element_count = context.create_implicit_value(build_linear(context, source, sum_terms(terms)))
    offset = IrregularOffset(element_count, get_bit_width(element, context.width))
    variables = Variables([source.variables[0], context.create_implicit_value(offset)])
    term = AddressTerm(Linear.from_variable(1), Linear.from_constant(1))
    return create_address_sum(variables, [term])


def build_source_quantity(context: BuildContext) -> TransferFunction:
    source, quantity = get_source_layout(context), context.quantity
    assert quantity is not None
    return build_linear(context, source, source.get_linear(quantity))


def build_source_address(context: BuildContext) -> TransferFunction:
    return Copy(get_source_layout(context).get_node(ADDRESS))


def build_source_base(context: BuildContext) -> TransferFunction:
    return Copy(get_source_layout(context).get_node(BASE_ADDRESS))


def build_converted_address(context: BuildContext) -> TransferFunction:
    return AddressConversion(context.get_derived(context.parsed.operands[0]), context.width)


def build_unknown(context: BuildContext) -> None:
    return None


def create_view_model(
    address: TransferBuilder = build_source_quantity,
    base: TransferBuilder = build_source_quantity,
    offset: TransferBuilder = build_source_quantity,
    stride: TransferBuilder = build_source_quantity,
    extent: TransferBuilder = build_source_quantity,
) -> OpModel:
    """Return the model of an op whose result, by default, has the quantities of operand 0."""
    builders: dict[type[Quantity | None], TransferBuilder] = {
        Address: address,
        BaseAddress: base,
        Offset: offset,
        Stride: stride,
        Extent: extent,
    }

    def build_quantity(context: BuildContext) -> TransferFunction | None:
        try:
            return builders.get(type(context.quantity), build_unknown)(context)
        except LinearError:
            return None

    return OpModel(build_derived=build_quantity)


def create_root_model(base: TransferBuilder, extent: TransferBuilder) -> OpModel:
    """Return the model of an op whose result has a new `base`, and the layout of its type."""

    def build_address(context: BuildContext) -> TransferFunction:
        result = MemrefLayout(get_owner(context), get_result_type(context), context.width)
        base_address = result.get_linear(BASE_ADDRESS)
        if result.memref_type.offset == 0:
            return build_linear(context, result, base_address)
        term = AddressTerm(result.get_linear(Offset()), Linear.from_constant(1))
        return build_element_address(context, result, [term])

    return create_view_model(build_address, base, build_unknown, build_unknown, extent)
