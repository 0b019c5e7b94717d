"""The `memref` dialect: the address, offset, strides and extents of allocations and views."""

from collections.abc import Sequence

from ...parser.affine import AffineMap, Dim
from ...parser.ops import DYNAMIC, get_affine_structure
from ...parser.ops.reshapes import get_reassociation
from ..algebra.linear import Linear
from ..graph.nodes import TransferFunction
from ..solver.build_context import BuildContext, UnsupportedOpError
from ..solver.derived import Extent, Quantity
from ..transfer.addresses import AddressTerm, AlignedAddress, is_valid_alignment
from ..transfer.sources import Copy, Elements
from .addresses import (
    ADDRESS,
    BASE_ADDRESS,
    OFFSET,
    MemrefLayout,
    Stride,
    build_allocation_address,
    build_global_address,
    create_address_sum,
    multiply_all,
    sum_terms,
)
from .extents import (
    build_dim,
    build_extent,
    build_extent_from_sizes,
    build_rank,
    build_slice_extent,
)
from .model import OpModel
from .reshapes import build_collapsed_extent, build_expanded_extent
from .views import (
    build_converted_address,
    build_element_address,
    build_linear,
    build_source_address,
    build_source_base,
    build_unknown,
    create_root_model,
    create_view_model,
    get_owner,
    get_quantity_axis,
    get_result_type,
    get_source_layout,
)

_ONE = Linear.from_constant(1)


def _get_mixed_list(context: BuildContext, source: MemrefLayout, group: str) -> list[Linear]:
    """Return the static and dynamic entries of `group`, over the variables of `source`."""
    static = context.parsed.get_integers(f"static_{group}")
    dynamic = context.get_indices(context.parsed.get_operands(group))
    if static is None or static.count(DYNAMIC) != len(dynamic):
        raise UnsupportedOpError
    variables = map(source.variables.get_variable, dynamic)
    return [next(variables) if each == DYNAMIC else Linear.from_constant(each) for each in static]


def _get_subview_terms(context: BuildContext, source: MemrefLayout) -> list[AddressTerm]:
    offsets = _get_mixed_list(context, source, "offsets")
    if len(offsets) != len(source.memref_type.shape or ()):
        raise UnsupportedOpError
    return source.create_terms(offsets)


def _build_subview_address(context: BuildContext) -> TransferFunction:
    source = get_source_layout(context, ADDRESS)
    return build_element_address(context, source, _get_subview_terms(context, source))


def _build_subview_offset(context: BuildContext) -> TransferFunction:
    source = get_source_layout(context)
    offset = source.get_linear(OFFSET) + sum_terms(_get_subview_terms(context, source))
    return build_linear(context, source, offset)


def _build_subview_stride(context: BuildContext) -> TransferFunction | None:
    source, shape = get_source_layout(context), get_result_type(context).shape or ()
    steps = _get_mixed_list(context, source, "strides")
    axis = _find_sliced_axis(
        context.parsed.get_integers("static_sizes") or (), shape, get_quantity_axis(context)
    )
    if axis is None or len(steps) != len(source.memref_type.shape or ()):
        return None
    return build_linear(context, source, source.get_linear(Stride(axis)) * steps[axis])


def _find_sliced_axis(sizes: Sequence[int], shape: Sequence[int | None], axis: int) -> int | None:
    """Return the source axis of `axis`. None if it has extent 1 and others like it are dropped."""
    if len(sizes) == len(shape):
        return axis
    source_axes = [index for index, size in enumerate(sizes) if size != 1]
    result_axes = [index for index, extent in enumerate(shape) if extent != 1]
    if len(source_axes) != len(result_axes) or axis not in result_axes:
        return None
    return source_axes[result_axes.index(axis)]


def _build_view_address(context: BuildContext) -> TransferFunction:
    variables = get_source_layout(context, ADDRESS).variables
    shift = variables.get_variable(context.get_integer(context.parsed.get_operand("byte_shift")))
    return create_address_sum(variables, [AddressTerm(shift, _ONE)])


def _get_listed_entry(
    context: BuildContext, source: MemrefLayout, group: str, index: int
) -> Linear:
    entries = _get_mixed_list(context, source, group)
    if index >= len(entries):
        raise UnsupportedOpError
    return entries[index]


def _build_reinterpreted_address(context: BuildContext) -> TransferFunction:
    source = get_source_layout(context, BASE_ADDRESS)
    offset = _get_listed_entry(context, source, "offsets", 0)
    return build_element_address(context, source, [AddressTerm(offset, _ONE)])


def _build_reinterpreted_offset(context: BuildContext) -> TransferFunction:
    source = get_source_layout(context)
    return build_linear(context, source, _get_listed_entry(context, source, "offsets", 0))


def _build_reinterpreted_stride(context: BuildContext) -> TransferFunction:
    source = get_source_layout(context)
    stride = _get_listed_entry(context, source, "strides", get_quantity_axis(context))
    return build_linear(context, source, stride)


def _build_reinterpreted_extent(context: BuildContext) -> TransferFunction:
    sizes, axis = context.parsed.get_operands("sizes"), get_quantity_axis(context)
    return build_extent(context, context.get_mixed_element("static_sizes", sizes, axis))


def _get_groups(context: BuildContext, rank: int, expanded_rank: int) -> Sequence[Sequence[int]]:
    """Return the reassociation of a reshape between `rank` and `expanded_rank` dimensions."""
    groups = get_reassociation(context.parsed) or ()
    if len(groups) != rank or sum(map(len, groups)) != expanded_rank:
        raise UnsupportedOpError
    return groups


def _build_expanded_stride(context: BuildContext) -> TransferFunction:
    source, axis = get_source_layout(context), get_quantity_axis(context)
    result = MemrefLayout(get_owner(context), get_result_type(context), context.width)
    result.variables = source.variables
    groups = _get_groups(context, source.rank, result.rank)
    source_axis = next(index for index, group in enumerate(groups) if axis in group)
    inner_extents = [result.get_linear(Extent(each)) for each in groups[source_axis] if each > axis]
    stride = multiply_all([source.get_linear(Stride(source_axis)), *inner_extents])
    return build_linear(context, source, stride)


def _build_collapsed_stride(context: BuildContext) -> TransferFunction | None:
    """Build the stride of the innermost axis of a group whose extent is not 1."""
    source, shape = get_source_layout(context), get_result_type(context).shape or ()
    group = _get_groups(context, len(shape), source.rank)[get_quantity_axis(context)]
    strides = []
    for axis in reversed(group):
        extent = (source.memref_type.shape or ())[axis]
        if extent != 1 or len(group) == 1:
            strides.append(build_linear(context, source, source.get_linear(Stride(axis))))
            if extent is not None:
                break
    if len(strides) > 1:
        # A dynamic extent may be 1, and its stride is then arbitrary.
        return Elements(*map(context.create_implicit_value, strides))
    return strides[0] if strides else None


def _build_transposed_quantity(context: BuildContext) -> TransferFunction | None:
    source, axis = get_source_layout(context), get_quantity_axis(context)
    permutation = get_affine_structure(context.op, "permutation")
    if not isinstance(permutation, AffineMap) or axis >= len(permutation.results):
        return None
    dimension = permutation.results[axis]
    if not isinstance(dimension, Dim) or dimension.position >= source.rank:
        return None
    kind = Extent if isinstance(context.quantity, Extent) else Stride
    return build_linear(context, source, source.get_linear(kind(dimension.position)))


def _build_assumed_address(context: BuildContext) -> TransferFunction:
    """The promise covers the first element, as in its lowering, so the base only at offset 0."""
    source, alignment = get_source_layout(context), context.parsed.get_integer("alignment")
    address = context.get_derived(context.parsed.get_operand("source"))
    is_covered = context.quantity == ADDRESS or source.memref_type.offset == 0
    if alignment is None or not is_valid_alignment(alignment) or not is_covered:
        return Copy(address)
    return AlignedAddress(address, alignment, "`assume_alignment` says so")


def _build_metadata(context: BuildContext) -> TransferFunction | None:
    source = get_source_layout(context)
    quantities: list[Quantity] = [OFFSET, *map(Extent, range(source.rank))]
    quantities += map(Stride, range(source.rank))
    if len(context.parsed.result_types) != len(quantities) + 1 or context.position == 0:
        return None
    return build_linear(context, source, source.get_linear(quantities[context.position - 1]))


def _build_aligned_pointer(context: BuildContext) -> TransferFunction | None:
    return build_source_base(context) if context.is_index else None


_METADATA = create_root_model(build_source_base, build_unknown)._replace(
    build_result=_build_metadata
)
_ALLOCATION = create_root_model(build_allocation_address, build_extent_from_sizes)

MODELS: dict[str, OpModel] = {
    "memref.dim": OpModel(build_dim),
    "memref.rank": OpModel(build_rank),
    "memref.alloc": _ALLOCATION,
    "memref.alloca": _ALLOCATION,
    "memref.get_global": create_root_model(build_global_address, build_unknown),
    "memref.view": create_root_model(_build_view_address, build_extent_from_sizes),
    "memref.reshape": create_root_model(build_source_address, build_unknown),
    "vector.type_cast": create_root_model(build_source_address, build_unknown),
    "memref.cast": create_view_model(),
    "memref.memory_space_cast": create_view_model(
        address=build_converted_address, base=build_converted_address
    ),
    "memref.assume_alignment": create_view_model(
        address=_build_assumed_address, base=_build_assumed_address
    ),
    "memref.subview": create_view_model(
        address=_build_subview_address,
        offset=_build_subview_offset,
        stride=_build_subview_stride,
        extent=build_slice_extent,
    ),
    "memref.reinterpret_cast": create_view_model(
        address=_build_reinterpreted_address,
        offset=_build_reinterpreted_offset,
        stride=_build_reinterpreted_stride,
        extent=_build_reinterpreted_extent,
    ),
    "memref.expand_shape": create_view_model(
        stride=_build_expanded_stride, extent=build_expanded_extent
    ),
    "memref.collapse_shape": create_view_model(
        stride=_build_collapsed_stride, extent=build_collapsed_extent
    ),
    "memref.transpose": create_view_model(
        stride=_build_transposed_quantity, extent=_build_transposed_quantity
    ),
    "memref.extract_strided_metadata": _METADATA,
    "iree_codegen.extract_strided_metadata": _METADATA,
    "memref.extract_aligned_pointer_as_index": OpModel(_build_aligned_pointer),
}
