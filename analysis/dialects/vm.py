"""The integer ops of IREE's `vm` dialect. Its booleans are `i32`."""

from ...parser.ops.vm import CASTS, COMPARISONS, SHIFTS, TYPES
from ..domains.integers.fixed_width_range import FixedWidthRange
from ..domains.integers.operations import Flags
from ..graph.nodes import Definition, TransferFunction
from ..solver.build_context import BuildContext, TransferBuilder
from ..transfer.comparisons import Compare, Select
from ..transfer.operations import Binary, Cast
from ..transfer.sources import Known
from .arith import build_constant, create_operation_models
from .model import OpModel


def _create_constant(context: BuildContext, value: int, width: int) -> Definition:
    return context.create_implicit_value(Known(FixedWidthRange.from_constant(width, value)), width)


def _compare_with_zero(context: BuildContext) -> Definition:
    """Return the `i1` that is true if the first operand is not 0."""
    operand = context.get_operand(0)
    zero = _create_constant(context, 0, operand.width or 1)
    return context.create_implicit_value(Compare("ne", operand, zero), 1)


def _extend_boolean(context: BuildContext, condition: Definition) -> TransferFunction:
    return Cast(condition, context.width, False, Flags.NONE)


def _create_comparison_builder(predicate: str) -> TransferBuilder:
    def build_transfer(context: BuildContext) -> TransferFunction | None:
        lhs, rhs = context.get_operand(0), context.get_operand(1)
        if lhs.width != rhs.width:
            return None
        condition = context.create_implicit_value(Compare(predicate, lhs, rhs), 1)
        return _extend_boolean(context, condition)

    return build_transfer


def _extend_low_bits(
    context: BuildContext, operand: Definition, bit_count: int, is_signed: bool
) -> TransferFunction:
    if bit_count == context.width:
        return Cast(operand, bit_count, is_signed, Flags.NONE)
    if bit_count != operand.width:
        truncation = Cast(operand, bit_count, is_signed, Flags.NONE)
        operand = context.create_implicit_value(truncation, bit_count)
    return Cast(operand, context.width, is_signed, Flags.NONE)


def _create_cast_builder(bit_count: int, is_signed: bool) -> TransferBuilder:
    return lambda context: _extend_low_bits(context, context.get_operand(0), bit_count, is_signed)


def _create_shift_builder(operation: str) -> TransferBuilder:
    """Return the builder of a shift, which uses its amount modulo the bit width."""

    def build_transfer(context: BuildContext) -> TransferFunction:
        bit_count = (context.width - 1).bit_length()
        low_bits = _extend_low_bits(context, context.get_operand(1), bit_count, is_signed=False)
        amount = context.create_implicit_value(low_bits, context.width)
        return Binary(operation, context.get_operand(0), amount, Flags.NONE, is_index=False)

    return build_transfer


def _build_select(context: BuildContext) -> TransferFunction:
    return Select(_compare_with_zero(context), context.get_operand(1), context.get_operand(2))


def _build_not(context: BuildContext) -> TransferFunction:
    all_ones = _create_constant(context, -1, context.width)
    return Binary("sub", all_ones, context.get_operand(0), Flags.NONE, is_index=False)


_TYPED_BUILDERS: dict[str, TransferBuilder] = {
    **{name: _create_shift_builder(operation) for name, operation in SHIFTS.items()},
    **{name: _create_comparison_builder(predicate) for name, predicate in COMPARISONS.items()},
    "cmp.nz.{}": lambda context: _extend_boolean(context, _compare_with_zero(context)),
    "const.{}": build_constant,
    "const.{}.zero": lambda context: Known(FixedWidthRange.from_constant(context.width, 0)),
    "not.{}": _build_not,
    "select.{}": _build_select,
}

MODELS: dict[str, OpModel] = {
    **create_operation_models("vm"),
    **{name: OpModel(_create_cast_builder(*cast)) for name, cast in CASTS.items()},
    **{
        f"vm.{name.format(type_text)}": OpModel(builder)
        for name, builder in _TYPED_BUILDERS.items()
        for type_text in TYPES
    },
}
