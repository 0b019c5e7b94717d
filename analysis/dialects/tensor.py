"""The `tensor` dialect: extents, and the elements of integer tensors."""

from ...parser import Op
from ...parser.ops import Trait, get_dialect, parse_op
from ..algebra.linear import Linear
from ..graph.nodes import Definition, TransferFunction
from ..solver.build_context import BuildContext, TransferBuilder, require_parsed
from ..solver.derived import Alias, Extent, get_derived_integer
from .extents import (
    build_dim,
    build_elementwise_extent,
    build_extent,
    build_extent_from_sizes,
    build_index_below,
    build_rank,
    build_slice_extent,
    build_source_extent,
    compute_extent,
    create_forwarding_builder,
    get_axis,
    get_operand_extent,
    get_own_shape,
)
from .model import OpModel
from .reshapes import build_collapsed_extent, build_expanded_extent
from .vector import build_splat, create_elements_builder


def _build_sum(context: BuildContext, terms: list[Definition]) -> TransferFunction:
    if len(terms) == 1:
        return Alias(terms[0])
    total = sum(map(Linear.from_variable, range(len(terms))), Linear.from_constant(0))
    return compute_extent(context, total, *terms)


def _build_padded_extent(context: BuildContext) -> TransferFunction:
    axis, parsed = get_axis(context), context.parsed
    source_extent = get_operand_extent(context, 0, axis)
    paddings = [
        context.get_mixed_element(f"static_{side}", parsed.get_operands(side), axis)
        for side in ("low", "high")
        if (parsed.get_integers(f"static_{side}") or ())[axis : axis + 1] != (0,)
    ]
    return _build_sum(context, [source_extent, *paddings])


def _build_concat_extent(context: BuildContext) -> TransferFunction:
    axis, parsed = get_axis(context), context.parsed
    if axis != parsed.get_integer("dim"):
        return Alias(get_operand_extent(context, 0, axis))
    positions = range(len(parsed.operands))
    return _build_sum(context, [get_operand_extent(context, each, axis) for each in positions])


def _build_reshape_extent(context: BuildContext) -> TransferFunction | None:
    """Build an extent from the operand `shape`, if that lists its elements."""
    shape_op = context.get_value(context.parsed.get_operand("shape")).op
    sizes = parse_op(shape_op).get_operands("elements")
    if len(sizes) != len(get_own_shape(context)) or shape_op.has_parse_error:
        return None
    return build_extent(context, context.get_integer(sizes[get_axis(context)], op=shape_op))


def _build_allocated_extent(context: BuildContext) -> TransferFunction | None:
    is_copy = context.parsed.get_operands("source")
    return build_source_extent(context) if is_copy else build_extent_from_sizes(context)


def _build_index(context: BuildContext) -> TransferFunction | None:
    """Build an argument of a region that computes the result's element at its arguments."""
    if not (context.op.template.results and context.is_index):
        return None
    result = context.graph.get_definition((context.op, 0, 0))
    extent = get_derived_integer(result, Extent(context.position), context.width)
    return build_index_below(context, extent)


def _build_masked_write_extent(context: BuildContext) -> TransferFunction | None:
    """Build an extent of the result of a `vector.mask` around a write to a tensor."""
    for region in context.op.regions[:1]:
        context.dependencies.append(region)
        for op in region.items[:1]:
            parsed = require_parsed(op)
            if Trait.WRITE in parsed.traits:
                return Alias(context.get_derived(parsed.get_operand("base"), op=op))
    return None


def get_default_derived_builder(op: Op) -> TransferBuilder | None:
    """Return the builder for an op whose model has none: a whole dialect may be elementwise."""
    is_elementwise = get_dialect(parse_op(op).name) in ("arith", "math")
    return build_elementwise_extent if is_elementwise else None


_INSERT = OpModel(create_elements_builder(2), build_derived=create_forwarding_builder("base"))

MODELS: dict[str, OpModel] = {
    "tensor.dim": OpModel(build_dim),
    "tensor.rank": OpModel(build_rank),
    "tensor.empty": OpModel(build_derived=build_extent_from_sizes),
    "tensor.cast": OpModel(
        create_elements_builder(), build_derived=create_forwarding_builder("source")
    ),
    "tensor.splat": OpModel(build_splat, build_derived=build_extent_from_sizes),
    "tensor.extract": OpModel(create_elements_builder()),
    "tensor.extract_slice": OpModel(create_elements_builder(), build_derived=build_slice_extent),
    "tensor.insert": _INSERT,
    "tensor.insert_slice": _INSERT,
    "tensor.from_elements": OpModel(create_elements_builder(None)),
    "vector.mask": OpModel(build_derived=_build_masked_write_extent),
    "vector.transfer_write": OpModel(build_derived=create_forwarding_builder("base")),
    "tensor.bitcast": OpModel(build_derived=build_source_extent),
    "tensor.concat": OpModel(create_elements_builder(None), build_derived=_build_concat_extent),
    "tensor.expand_shape": OpModel(create_elements_builder(), build_derived=build_expanded_extent),
    "tensor.collapse_shape": OpModel(
        create_elements_builder(), build_derived=build_collapsed_extent
    ),
    "tensor.reshape": OpModel(create_elements_builder(), build_derived=_build_reshape_extent),
    "tensor.pad": OpModel(build_arguments=(_build_index,), build_derived=_build_padded_extent),
    "tensor.generate": OpModel(
        build_arguments=(_build_index,), build_derived=build_extent_from_sizes
    ),
    "bufferization.alloc_tensor": OpModel(build_derived=_build_allocated_extent),
    **dict.fromkeys(
        (f"bufferization.{name}" for name in ("clone", "to_buffer", "to_memref", "to_tensor")),
        OpModel(build_derived=build_source_extent),
    ),
}
