"""IREE's `util`, `hal` and dispatch ops."""

from functools import lru_cache, reduce

from ...parser.ops import Assumption
from ...parser.ops.dynamic_dims import find_sized_results
from ...parser.ops.linalg import find_init_operand
from ..domains.integers.fixed_width_range import FixedWidthRange
from ..domains.integers.strided_interval import StridedInterval
from ..graph.nodes import TransferFunction
from ..solver.build_context import BuildContext, TransferBuilder
from ..solver.derived import Alias, get_nonnegative_range
from ..transfer.sources import AssumedRange, Known
from .arith import create_operation_models
from .extents import (
    build_elementwise_extent,
    build_extent_from_sizes,
    build_slice_extent,
    build_source_extent,
    get_own_shape,
    parse_shape,
    select_size,
)
from .model import OpModel
from .ranges import build_id_or_count, build_range
from .scf import forward_operand


@lru_cache(1024)
def get_assumed_range(rows: tuple[Assumption, ...], width: int) -> FixedWidthRange | None:
    """Return the join of `rows`, or None if no value of `width` bits satisfies any."""
    if not rows:
        return FixedWidthRange.create_unknown(width)
    facts = (
        StridedInterval.from_bounds(1 if row.udiv is None else row.udiv, 0, row.umin, row.umax)
        for row in rows
    )
    row_ranges = [
        value_range
        for fact in facts
        if fact and (value_range := FixedWidthRange.from_unsigned(width, fact))
    ]
    return reduce(FixedWidthRange.join, row_ranges) if row_ranges else None


def _build_assume(context: BuildContext) -> TransferFunction | None:
    parsed, position = context.parsed, context.position
    if position >= len(parsed.operands):
        return None
    stated_range = get_assumed_range(parsed.assumptions[position], context.width)
    if stated_range is None:
        return None
    has_udiv = any(row.udiv not in (None, 1) for row in parsed.assumptions[position])
    operand = context.get_integer(parsed.operands[position])
    return AssumedRange(
        operand, stated_range, "`util.assume.int` says so", has_udiv and context.is_index
    )


def _build_constant_load(context: BuildContext) -> TransferFunction | None:
    alignment, values = (
        context.parsed.get_integer("alignment"),
        context.parsed.get_integers("values"),
    )
    if not alignment and not values:
        return context.create_opaque("it is a push constant with no `alignment` or `values`")
    value_range: FixedWidthRange | None = FixedWidthRange.create_unknown(context.width)
    if values:
        value_range = reduce(
            FixedWidthRange.join,
            [FixedWidthRange.from_constant(context.width, value) for value in values],
        )
    if alignment and value_range:
        aligned = FixedWidthRange.from_unsigned(
            context.width, StridedInterval(abs(alignment), 0, None, None)
        )
        value_range = aligned and value_range.meet(aligned)
    return value_range and Known(
        value_range, f"its `{'values' if values else 'alignment'}` says so"
    )


def _create_workgroup_builder(is_id: bool) -> TransferBuilder:
    return lambda context: build_id_or_count(context, is_id, 2**63 - 1 + is_id)


def _build_dynamic_dim(context: BuildContext) -> TransferFunction | None:
    """Build an extent from the `{%m, %n}` after the result's type. The op needs no parser."""
    results = [] if context.op.has_parse_error else find_sized_results(context.op.template)
    if not results:
        return None
    type_text, dims = results[context.position]
    shape = parse_shape(context.op, type_text)
    return None if shape is None else select_size(context, shape, dims)


def _build_init_extent(context: BuildContext) -> TransferFunction | None:
    init = find_init_operand(context.op.template, context.position)
    if init is None or context.op.has_parse_error:
        return None
    return Alias(context.get_derived(init))


def _build_dispatch_load_extent(context: BuildContext) -> TransferFunction | None:
    if context.parsed.get_integers("static_sizes"):
        return build_slice_extent(context)
    # Without sizes, the op loads the whole tensor.
    return select_size(context, get_own_shape(context), context.parsed.get_operands("base_dims"))


def _build_dispatch_argument(context: BuildContext) -> TransferFunction:
    first_count_argument = context.parsed.get_integer("first_count_argument")
    if first_count_argument is not None and context.position >= first_count_argument:
        context.position -= first_count_argument
        return _build_workload_argument(context)
    return forward_operand(context, context.parsed.get_operands("arguments"))


def _build_workload_argument(context: BuildContext) -> TransferFunction:
    return forward_operand(context, context.parsed.get_operands("workload"))


def _build_identity(context: BuildContext) -> TransferFunction:
    return forward_operand(context, context.parsed.operands)


_OPS_WITH_DYNAMIC_DIMS = (
    *("flow.call", "flow.dispatch", "flow.dispatch.region"),
    *(
        f"flow.tensor.{name}"
        for name in ("alloca", "barrier", "bitcast", "clone", "empty", "encode", "reshape")
    ),
    *(f"flow.tensor.{name}" for name in ("slice", "splat", "store", "transfer", "update")),
    *("hal.tensor.alias", "hal.tensor.import", "stream.binding.subspan", "stream.tensor.export"),
    *("iree_encoding.unset_encoding", "iree_tensor_ext.bitcast"),
)
_SHAPE_PRESERVING_OPS = (
    *("iree_encoding.set_encoding", "iree_vector_ext.to_layout", "iree_gpu.buffer_resource_cast"),
    *("iree_tensor_ext.compute_barrier.start", "iree_tensor_ext.compute_barrier.end"),
)
_DISPATCH_DIALECTS = ("iree_tensor_ext", "flow", "stream")
_WORKGROUPS = ("hal.interface.workgroup", "flow.dispatch.workgroup", "stream.dispatch.workgroup")

MODELS: dict[str, OpModel] = {
    "util.assume.int": OpModel(_build_assume),
    **create_operation_models("util"),
    "util.optimization_barrier": OpModel(
        lambda context: context.create_opaque("a barrier hides its operand on purpose")
    ),
    "iree_codegen.index_hint": OpModel(_build_identity),
    **dict.fromkeys(_SHAPE_PRESERVING_OPS, OpModel(build_derived=build_elementwise_extent)),
    **dict.fromkeys(
        ("stream.tensor.sizeof", "stream.resource.size", "hal.buffer.length"),
        OpModel(lambda context: Known(get_nonnegative_range(context.width), "it is a byte size")),
    ),
    "util.unfoldable_constant": OpModel(
        lambda context: context.create_opaque("it hides its value on purpose")
    ),
    **dict.fromkeys(
        ("iree_codegen.inner_tiled", "iree_codegen.ukernel.generic", "iree_linalg_ext.im2col"),
        OpModel(build_derived=_build_init_extent),
    ),
    "iree_codegen.load_from_buffer": OpModel(build_derived=build_source_extent),
    **dict.fromkeys(_OPS_WITH_DYNAMIC_DIMS, OpModel(build_derived=_build_dynamic_dim)),
    **dict.fromkeys(
        ("flow.tensor.tie_shape", "flow.dispatch.tie_shape"),
        OpModel(build_derived=build_extent_from_sizes),
    ),
    **dict.fromkeys(
        ("flow.dispatch.tensor.load", "iree_tensor_ext.dispatch.tensor.load"),
        OpModel(build_derived=_build_dispatch_load_extent),
    ),
    "flow.dispatch.workgroups": OpModel(
        build_arguments=(_build_dispatch_argument, _build_workload_argument),
        build_derived=_build_dynamic_dim,
        build_derived_arguments=(_build_dispatch_argument,),
    ),
    "hal.interface.constant.load": OpModel(_build_constant_load),
    "hal.buffer_view.dim": OpModel(
        lambda context: build_range(context, 0, 2**53 - 1, "it is an extent of a buffer")
    ),
    "hal.buffer_view.rank": OpModel(
        lambda context: build_range(context, 0, 4096, "it is the rank of a buffer")
    ),
    **{
        f"{dialect}.dispatch.workload.ordinal": OpModel(_build_identity)
        for dialect in _DISPATCH_DIALECTS
    },
    **{
        f"{prefix}.{name}": OpModel(_create_workgroup_builder(is_id=name == "id"))
        for prefix in _WORKGROUPS
        for name in ("id", "count", "size")
    },
}
