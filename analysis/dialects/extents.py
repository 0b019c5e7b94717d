"""Builders of the extents of tensors and memrefs, and of the ops that query them."""

from collections.abc import Sequence

from ...parser import Op
from ...parser.ops import DYNAMIC, Trait, get_declared_type, parse_op, parse_type
from ...parser.ops.dynamic_dims import unwrap_dispatch_tensor
from ..algebra.linear import Linear
from ..domains.integers.fixed_width_range import FixedWidthRange
from ..graph.nodes import Definition, TransferFunction
from ..solver.build_context import BuildContext, TransferBuilder, UnsupportedOpError, require_parsed
from ..solver.derived import (
    Alias,
    DerivedInteger,
    Extent,
    get_derived_integer,
    get_nonnegative_range,
)
from ..transfer.affine import Apply
from ..transfer.comparisons import Select
from ..transfer.loops import Induction
from ..transfer.sources import AssumedRange, Copy, Elements, Known

Shape = Sequence[int | None]


def get_axis(context: BuildContext) -> int:
    """Return the axis of the extent being built. Raise UnsupportedOpError for other quantities."""
    if not isinstance(context.quantity, Extent):
        raise UnsupportedOpError
    return context.quantity.axis


def get_own_shape(context: BuildContext) -> Shape:
    """Return the shape of the value whose extent is being built. It includes that axis."""
    assert isinstance(context.node, DerivedInteger) and context.node.owner.value is not None
    shape = parse_shape(context.node.op, get_declared_type(context.node.owner.value))
    if shape is None or get_axis(context) >= len(shape):
        raise UnsupportedOpError
    return shape


def parse_shape(op: Op, type_text: str | None) -> Shape | None:
    """Return the shape of a ranked tensor, memref or dispatch tensor type, and otherwise None."""
    parsed = parse_type(op, unwrap_dispatch_tensor(type_text)) if type_text else None
    return parsed.shape if parsed and parsed.kind != "vector" else None


def build_extent(context: BuildContext, size: Definition) -> TransferFunction:
    """Build an extent that equals `size`."""
    return AssumedRange(size, get_nonnegative_range(context.width), "an extent is never negative")


def compute_extent(context: BuildContext, value: Linear, *operands: Definition) -> TransferFunction:
    """Build an extent that equals `value`, whose variable i is `operands[i]`."""
    size = context.create_implicit_value(Apply(value, context.width, *operands))
    return build_extent(context, size)


def get_operand_extent(
    context: BuildContext, position: int, axis: int, op: Op | None = None
) -> Definition:
    """Return the extent of `axis` of operand `position` of `op`, by default the current op."""
    op = op or context.op
    parsed = require_parsed(op)
    shape = parse_shape(op, parsed.operand_types[position])
    if shape is None or axis >= len(shape):
        raise UnsupportedOpError
    if (size := shape[axis]) is not None:
        return context.create_constant(size)
    return context.get_derived(parsed.operands[position], Extent(axis), op)


def build_index_below(context: BuildContext, size: Definition) -> TransferFunction:
    """Build an index that takes each value from 0 to `size - 1`."""
    return Induction(context.create_constant(0), size, context.create_constant(1))


def build_source_extent(context: BuildContext) -> TransferFunction:
    """Build an extent that equals that of the operand `source`, whose address may differ."""
    source = context.parsed.get_operand("source")
    return Alias(context.get_derived(source, Extent(get_axis(context))))


def build_elementwise_extent(context: BuildContext) -> TransferFunction | None:
    """Build an extent that equals that of the first operand. The op needs no parser."""
    uses, axis = context.op.template.uses, get_axis(context)
    if not uses or context.op.has_parse_error:
        return None
    return Alias(context.get_derived(uses[0], Extent(axis)))


def build_selected_integer(context: BuildContext) -> TransferFunction:
    """Build any derived integer of the result of a `select`."""
    condition, *alternatives = context.parsed.operands
    return Select(context.get_integer(condition, 1), *map(context.get_derived, alternatives))


def create_forwarding_builder(group: str) -> TransferBuilder:
    """Return a builder that copies any derived integer from an operand in `group`.

    Result i corresponds to operand i of the group.
    """

    def build_transfer(context: BuildContext) -> TransferFunction | None:
        operands = context.parsed.get_operands(group)
        if context.position >= len(operands):
            return None
        return Alias(context.get_derived(operands[context.position]))

    return build_transfer


def build_extent_from_sizes(context: BuildContext) -> TransferFunction | None:
    """Build an extent from the operand group `sizes`, which has one for each dynamic axis."""
    return select_size(context, get_own_shape(context), context.parsed.get_operands("sizes"))


def select_size(
    context: BuildContext, shape: Shape, sizes: Sequence[int]
) -> TransferFunction | None:
    """Build an extent of `shape` from `sizes`, which has one occurrence for each dynamic axis."""
    axis = get_axis(context)
    if len(sizes) != shape.count(None) or axis >= len(shape):
        return None
    if (static_size := shape[axis]) is not None:
        return build_static_value(context, static_size)
    return build_extent(context, context.get_integer(sizes[shape[:axis].count(None)]))


def build_slice_extent(context: BuildContext) -> TransferFunction | None:
    """Build an extent of a slice, which may drop axes of extent 1 but never a dynamic one."""
    static_sizes = context.parsed.get_integers("static_sizes") or ()
    shape = get_own_shape(context)
    for base_type in context.parsed.get_operand_types("base"):
        # Until MLIR 13, a slice could list only its leading dimensions.
        if len(static_sizes) < len(parse_shape(context.op, base_type) or ()):
            return None
    if len(static_sizes) == len(shape):
        sizes = context.parsed.get_operands("sizes")
        size = context.get_mixed_element("static_sizes", sizes, get_axis(context))
        return build_extent(context, size)
    if static_sizes.count(DYNAMIC) != shape.count(None):
        return None
    return build_extent_from_sizes(context)


def build_dim(context: BuildContext) -> TransferFunction:
    shaped = context.get_value(context.parsed.operands[0])
    shape = parse_shape(context.op, context.parsed.operand_types[0])
    axis = _get_literal(context, context.get_integer(context.parsed.operands[1]))
    if axis is not None and axis >= 0 and (shape is None or axis < len(shape)):
        return _build_axis_extent(context, shaped, shape, axis)
    if axis is not None or not shape:
        return Known(get_nonnegative_range(context.width), "the axis is not known")
    return Elements(
        *(
            context.create_implicit_value(_build_axis_extent(context, shaped, shape, index))
            for index in range(len(shape))
        )
    )


def _build_axis_extent(
    context: BuildContext, shaped: Definition, shape: Shape | None, axis: int
) -> TransferFunction:
    size = shape[axis] if shape else None
    if size is not None:
        return build_static_value(context, size)
    return Copy(get_derived_integer(shaped, Extent(axis), context.width))


def _get_literal(context: BuildContext, definition: Definition) -> int | None:
    is_constant = Trait.CONSTANT_LIKE in parse_op(definition.op).traits
    transfer_function = context.get_transfer_function(definition) if is_constant else None
    return (
        transfer_function.value_state.value_range.signed.value
        if isinstance(transfer_function, Known)
        else None
    )


def build_rank(context: BuildContext) -> TransferFunction:
    shape = parse_shape(context.op, context.parsed.operand_types[0])
    if shape is None:
        return Known(get_nonnegative_range(context.width), "the type is unranked")
    return build_static_value(context, len(shape))


def build_static_value(context: BuildContext, value: int) -> TransferFunction:
    return Known(FixedWidthRange.from_constant(context.width, value), "the type says so")
