"""Triton's `tt` dialect. See `axes` for its per-axis facts, and `kernels` for its hints."""

from ...parser.ops import Type
from ..algebra.linear import Linear
from ..domains.integers.operations import Flags
from ..graph.nodes import TransferFunction
from ..solver.build_context import BuildContext, TransferBuilder
from ..transfer.addresses import AddressTerm
from ..transfer.merges import Merge
from ..transfer.operations import Cast
from ..transfer.sources import Copy, Elements
from .addresses import ADDRESS, Variables, create_address_sum
from .kernels import apply_scalar_hint, get_value_type
from .model import OpModel
from .pointers import create_address_model
from .ranges import build_range
from .vector import (
    build_broadcast,
    build_rearrangement,
    build_reshape,
    build_splat,
    build_step_range,
    create_elements_builder,
)
from .views import get_owner

FORWARDING_OPS = frozenset(
    (
        "tt.splat",
        "tt.broadcast",
        "tt.expand_dims",
        "tt.reshape",
        "ttg.convert_layout",
        "vector.broadcast",
        "vector.splat",
    )
)
"""The ops that keep every element of their operand, and that a Python expression need not show."""
PYTHON_FUNCTIONS = {
    "tt.get_program_id": ("tl.program_id", ("axis",)),
    "tt.get_num_programs": ("tl.num_programs", ("axis",)),
    "tt.make_range": ("tl.arange", ("start", "end")),
}
"""The function that creates each op, and the attributes that are its arguments."""

_MAX_GRID = 2**31 - 1


def get_step(value_type: Type) -> int:
    """Return the bytes between consecutive pointers of `value_type`, or 1 for other types."""
    pointee = value_type.scalar.pointee
    if pointee is None:
        return 1
    size = max(get_bit_width(pointee) // 8, 1)
    return size if size.bit_count() == 1 else 1


def get_bit_width(scalar_type: Type) -> int:
    return 64 if scalar_type.is_pointer else scalar_type.bit_width or 0


def _build_make_range(context: BuildContext) -> TransferFunction | None:
    start, end = context.parsed.get_integer("start"), context.parsed.get_integer("end")
    if start is None or end is None:
        return None
    return build_step_range(context, start, end - start, "`tt.make_range` counts through them")


def _build_reshape(context: BuildContext) -> TransferFunction:
    may_reorder = context.parsed.has_attribute("allow_reorder")
    return (build_rearrangement if may_reorder else build_reshape)(context)


def _build_identity(context: BuildContext) -> TransferFunction:
    return Copy(context.get_integer(context.parsed.operands[0]))


def _build_bitcast(context: BuildContext) -> TransferFunction | None:
    """A float operand has no width, and so gives nothing."""
    return _build_identity(context) if context.get_operand(0).width == context.width else None


def _build_pointer_sum(context: BuildContext) -> TransferFunction | None:
    value = get_owner(context).value
    value_type = value and get_value_type(value)
    pointee = value_type and value_type.scalar.pointee
    if (
        value_type is None
        or pointee is None
        or not 0 < get_bit_width(pointee) <= 8 * get_step(value_type)
    ):
        return None
    variables = Variables([context.get_derived(context.parsed.get_operand("pointer"))])
    offset = variables.get_variable(context.get_operand(1))
    stride = Linear.from_constant(get_step(value_type))
    return create_address_sum(variables, [AddressTerm(offset, stride)])


def _build_rearranged_addresses(context: BuildContext) -> TransferFunction:
    return Elements(*map(context.get_derived, dict.fromkeys(context.parsed.operands)))


def _build_pointer_from_integer(context: BuildContext) -> TransferFunction:
    return Cast(context.get_operand(0), context.width, False, Flags.NONE)


def _build_integer_from_pointer(context: BuildContext) -> TransferFunction:
    address = context.get_derived(context.parsed.operands[0], ADDRESS)
    return Cast(address, context.width, False, Flags.NONE)


def _build_partition_argument(context: BuildContext) -> TransferFunction | None:
    """Each partition receives the operands of its `ttg.warp_specialize`."""
    captures = context.parsed.operands
    if not captures or context.parsed.signature:
        return None
    context.position %= len(captures)
    return Merge(context.create_edge(context.op, captures))


def _create_model(
    build_integer: TransferBuilder | None = None,
    build_address: TransferBuilder | None = _build_rearranged_addresses,
) -> OpModel:
    """Return the model of an op whose result may hold integers or, with any hint, pointers."""

    def build_hinted_address(context: BuildContext) -> TransferFunction | None:
        value, inferred = get_owner(context).value, build_address and build_address(context)
        return apply_scalar_hint(context, value, inferred) if value else inferred

    return create_address_model(build_hinted_address)._replace(build_result=build_integer)


MODELS: dict[str, OpModel] = {
    "tt.make_range": OpModel(_build_make_range),
    "tt.get_program_id": OpModel(
        lambda context: build_range(context, 0, _MAX_GRID, "a program id has no bound")
    ),
    "tt.get_num_programs": OpModel(
        lambda context: build_range(context, 1, _MAX_GRID, "a grid has no bound")
    ),
    "tt.splat": _create_model(build_splat),
    "tt.expand_dims": _create_model(build_reshape),
    "tt.broadcast": _create_model(build_broadcast),
    "tt.reshape": _create_model(_build_reshape),
    "tt.trans": _create_model(build_rearrangement),
    "tt.split": _create_model(build_rearrangement),
    "tt.join": _create_model(create_elements_builder(2)),
    "ttg.convert_layout": _create_model(_build_identity),
    "ttg.warp_specialize": OpModel(build_arguments=(_build_partition_argument,)).forward_derived(),
    "tt.bitcast": _create_model(_build_bitcast),
    "tt.addptr": _create_model(None, _build_pointer_sum),
    "tt.int_to_ptr": _create_model(None, _build_pointer_from_integer),
    "tt.ptr_to_int": OpModel(_build_integer_from_pointer),
    "tt.load": _create_model(None, None),
}
