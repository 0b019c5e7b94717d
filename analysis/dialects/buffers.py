"""IREE's bindings and AMDGPU's buffer resources."""

from ..algebra.linear import Linear
from ..graph.nodes import Definition, TransferFunction
from ..solver.build_context import BuildContext, UnsupportedOpError
from ..transfer.addresses import AddressConversion, AddressTerm, AlignedAddress
from ..transfer.affine import Apply
from .addresses import (
    ADDRESS,
    NATURAL_ALIGNMENT_NOTE,
    Variables,
    build_allocation_address,
    create_address_sum,
)
from .data_layout import get_byte_size, get_natural_alignment
from .extents import build_extent_from_sizes, build_static_value
from .model import OpModel
from .views import (
    build_converted_address,
    build_source_quantity,
    build_unknown,
    create_view_model,
    get_result_type,
)


def _get_byte_offset(context: BuildContext) -> Definition:
    offsets = context.get_indices(context.parsed.get_operands("byte_offset"))
    return offsets[0] if offsets else context.create_constant(0)


def _build_subspan_address(context: BuildContext) -> TransferFunction | None:
    binding = build_allocation_address(context)
    if binding is None:
        return None
    variables = Variables([context.create_implicit_value(binding), _get_byte_offset(context)])
    term = AddressTerm(Linear.from_variable(1), Linear.from_constant(1))
    address = context.create_implicit_value(create_address_sum(variables, [term]))
    # IREE takes a byte offset of unknown alignment to be a multiple of the element size.
    alignment = get_natural_alignment(get_result_type(context).scalar, context.width)
    return AlignedAddress(address, alignment, NATURAL_ALIGNMENT_NOTE)


def _build_subspan_base(context: BuildContext) -> TransferFunction | None:
    """The byte offset is part of the base if the type has no offset to hold it."""
    if get_result_type(context).offset == 0:
        return _build_subspan_address(context)
    return build_allocation_address(context)


def _build_subspan_offset(context: BuildContext) -> TransferFunction:
    element_size = get_byte_size(get_result_type(context).scalar, context.width)
    if element_size is None:
        raise UnsupportedOpError
    offset = Linear.from_variable(0).floordiv(element_size)
    return Apply(offset, context.width, _get_byte_offset(context))


def _build_cast_base(context: BuildContext) -> TransferFunction:
    if not context.parsed.has_attribute("resetOffset"):
        return build_converted_address(context)
    source = context.parsed.get_operand("source")
    return AddressConversion(context.get_derived(source, ADDRESS), context.width)


def _build_cast_offset(context: BuildContext) -> TransferFunction:
    if context.parsed.has_attribute("resetOffset"):
        return build_static_value(context, 0)
    return build_source_quantity(context)


MODELS: dict[str, OpModel] = {
    "hal.interface.binding.subspan": create_view_model(
        address=_build_subspan_address,
        base=_build_subspan_base,
        offset=_build_subspan_offset,
        stride=build_unknown,
        extent=build_extent_from_sizes,
    ),
    "amdgpu.fat_raw_buffer_cast": create_view_model(
        address=build_converted_address, base=_build_cast_base, offset=_build_cast_offset
    ),
}
