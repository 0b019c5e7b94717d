"""Thread and block ids and their counts: `gpu`, `nvvm` and `rocdl`."""

from ...parser import Op, get_symbol_name
from ...parser.ops import MODELLED_NAMES, parse_op
from ..graph.nodes import Definition, TransferFunction
from ..solver.build_context import BuildContext, TransferBuilder, UnsupportedOpError, require_parsed
from ..transfer.operations import Unary
from ..transfer.sources import AssumedRange, Copy, Known
from .extents import build_index_below
from .model import OpModel
from .ranges import build_id_or_count, build_wrapping_range

_MAX_DIMENSION = 2**32 - 1
_MAX_SUBGROUP = 128
_AXES = ("x", "y", "z")
# The index of the first operand segment of `gpu.launch` for each level's sizes.
_FIRST_SEGMENT = {"grid": 1, "block": 4}


def _create_bounded_builder(is_id: bool, default_bound: int = _MAX_DIMENSION) -> TransferBuilder:
    return lambda context: build_id_or_count(context, is_id, default_bound)


def _create_axis_builder(is_id: bool, level: str) -> TransferBuilder:
    """Return a builder for an id or size at `level`, which the enclosing kernel may bound."""

    def build_transfer(context: BuildContext) -> TransferFunction:
        default_transfer = build_id_or_count(context, is_id, _MAX_DIMENSION)
        axis, kernel = context.parsed.get_word("dimension"), _find_kernel(context.op)
        if kernel is None or axis not in _AXES or not isinstance(default_transfer, Known):
            return default_transfer
        size = _get_launch_size(context, kernel, level, _AXES.index(axis))
        if size is None:
            return default_transfer
        value = context.create_implicit_value(build_index_below(context, size)) if is_id else size
        return AssumedRange(
            value, default_transfer.value_state.value_range, f"the kernel's {level} size bounds it"
        )

    return build_transfer


def _find_kernel(op: Op) -> Op | None:
    """Return the nearest `gpu.launch` or symbol op that encloses `op`."""
    outer = op.parent.op
    while outer is not None and outer.template.name != "gpu.launch" and not get_symbol_name(outer):
        outer = outer.parent.op
    return outer


def _get_launch_size(context: BuildContext, kernel: Op, level: str, axis: int) -> Definition | None:
    parsed = parse_op(kernel)
    if parsed.name == "gpu.launch":
        occurrences = require_parsed(kernel).segments[_FIRST_SEGMENT[level] + axis]
        return context.get_integer(occurrences[0], op=kernel) if occurrences else None
    sizes = parsed.get_integers(f"known_{level}_size") or parsed.get_integers(
        f"gpu.known_{level}_size"
    )
    return (
        context.create_constant(sizes[axis])
        if sizes and len(sizes) == 3 and sizes[axis] > 0
        else None
    )


def _build_launch_argument(context: BuildContext) -> TransferFunction | None:
    """Build one of the block ids, thread ids, grid sizes and block sizes: three of each."""
    group, axis = divmod(context.position, 3)
    if group > 3 or not context.is_index:
        return None
    size = _get_launch_size(context, context.op, "block" if group % 2 else "grid", axis)
    if size is None:
        raise UnsupportedOpError
    return build_index_below(context, size) if group < 2 else Copy(size)


def _build_register(context: BuildContext) -> TransferFunction | None:
    limits = context.parsed.get_integers("range")
    if limits is None or len(limits) != 2:
        return context.create_opaque(f"`{context.parsed.name}` has no `range`")
    return build_wrapping_range(context, limits[0], limits[1], "its `range` says so")


MODELS: dict[str, OpModel] = {
    "gpu.launch": OpModel(build_arguments=(_build_launch_argument,)),
    "gpu.thread_id": OpModel(_create_axis_builder(is_id=True, level="block")),
    "gpu.block_dim": OpModel(_create_axis_builder(is_id=False, level="block")),
    "gpu.block_id": OpModel(_create_axis_builder(is_id=True, level="grid")),
    "gpu.grid_dim": OpModel(_create_axis_builder(is_id=False, level="grid")),
    "gpu.global_id": OpModel(_create_bounded_builder(is_id=True, default_bound=2**63)),
    "gpu.cluster_id": OpModel(_create_bounded_builder(is_id=True)),
    "gpu.cluster_block_id": OpModel(_create_bounded_builder(is_id=True)),
    "gpu.cluster_dim": OpModel(_create_bounded_builder(is_id=False)),
    "gpu.cluster_dim_blocks": OpModel(_create_bounded_builder(is_id=False)),
    "gpu.lane_id": OpModel(_create_bounded_builder(is_id=True, default_bound=_MAX_SUBGROUP)),
    "gpu.subgroup_size": OpModel(_create_bounded_builder(is_id=False, default_bound=_MAX_SUBGROUP)),
    "gpu.subgroup_id": OpModel(_create_bounded_builder(is_id=True)),
    "gpu.num_subgroups": OpModel(_create_bounded_builder(is_id=False)),
    **{
        name: OpModel(_build_register)
        for name in MODELLED_NAMES
        if name.startswith(("nvvm.read.", "rocdl."))
    },
    # The value of another lane has the operand's range, but no relation to this lane's values.
    **dict.fromkeys(
        ("gpu.subgroup_broadcast", "rocdl.readfirstlane"),
        OpModel(lambda context: Unary(lambda value_range: value_range, context.get_operand(0))),
    ),
}
