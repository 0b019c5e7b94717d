"""What holds for the ops of any dialect inside a Triton function: its assumptions and hints."""

from ...parser import Op, Role, Value
from ...parser.ops import Trait, Type, get_declared_type, get_region_arguments, parse_op, parse_type
from ..domains.integers.fixed_width_range import FixedWidthRange
from ..domains.integers.operations import Flags
from ..domains.integers.strided_interval import StridedInterval
from ..graph.nodes import Definition, TransferFunction
from ..solver.build_context import BuildContext
from ..transfer.kernels import SIGNED_DIVISIONS, KernelDivision
from ..transfer.operations import Binary
from ..transfer.sources import AssumedRange, Known

DIVISIBILITY = "tt.divisibility"
DIVISIBILITY_NOTE = f"its `{DIVISIBILITY}` says so"

_KERNEL = "tt.func"
_OFFSET_WIDTHS = (32, 64)


def find_kernel(op: Op) -> Op | None:
    """Return the `tt.func` that is or contains `op`."""
    ancestor: Op | None = op
    while ancestor and not (_KERNEL in ancestor.source and ancestor.template.name == _KERNEL):
        ancestor = ancestor.parent.op
    return ancestor


def create_binary(
    context: BuildContext, operation: str, lhs: Definition, rhs: Definition, flags: Flags
) -> Binary:
    """Create a binary op with the assumptions of its type, and those of an enclosing kernel."""
    is_offset = context.width in _OFFSET_WIDTHS and not context.is_index and find_kernel(context.op)
    if is_offset and operation in SIGNED_DIVISIONS:
        return KernelDivision(operation, lhs, rhs, flags)
    is_hash = is_offset and operation == "mul" and any(map(_is_hash_multiplier, (lhs, rhs)))
    return Binary(operation, lhs, rhs, flags, context.is_index or bool(is_offset and not is_hash))


def _is_hash_multiplier(factor: Definition) -> bool:
    """Return whether `factor` is a literal too large for a stride, which wraps on purpose."""
    parsed = parse_op(factor.op)
    literal = parsed.get_integers("value") if Trait.CONSTANT in parsed.traits else None
    return any(abs(each).bit_length() > (factor.width or 0) - 4 for each in literal or ())


def find_parameter(value: Value) -> tuple[Op, int] | None:
    """Return the function that has `value` as a parameter, and its index."""
    op = value[0]
    for function in filter(None, (op, op.parent.op)):
        if function.regions and Trait.FUNCTION in parse_op(function).traits:
            arguments = get_region_arguments(function.regions[0])
            if value in arguments:
                return function, arguments.index(value)
    return None


def get_hint(value: Value, name: str) -> tuple[int, ...]:
    """Return the positive entries of the attribute `name` of a parameter or of a result's op."""
    op, occurrence, _ = value
    literal: object = None
    if op.template.values[occurrence].role is Role.RESULT:
        literal = parse_op(op).get_integers(name)
    elif parameter := find_parameter(value):
        literal = parse_op(parameter[0]).get_argument_literal(parameter[1], name)
    entries = (literal,) if isinstance(literal, int) else literal
    return entries if isinstance(entries, tuple) and min(entries, default=0) > 0 else ()


def create_multiples(width: int, divisor: int) -> FixedWidthRange:
    return FixedWidthRange.from_wrapped(width, StridedInterval(divisor, 0, None, None))


def get_scalar_divisor(value: Value) -> int | None:
    """Return the hinted divisor of `value` if it is a scalar integer or pointer.

    On a tensor the hint covers only the first element of each contiguous group.
    """
    hint = get_hint(value, DIVISIBILITY)
    value_type = get_value_type(value) if len(hint) == 1 else None
    return hint[0] if value_type and (value_type.is_integer or value_type.is_pointer) else None


def build_annotated_argument(context: BuildContext) -> TransferFunction | None:
    """Build a scalar argument that has `tt.divisibility`, or return None."""
    assert isinstance(context.node, Definition) and context.node.value is not None
    divisor = context.parsed.argument_attributes and get_scalar_divisor(context.node.value)
    return Known(create_multiples(context.width, divisor), DIVISIBILITY_NOTE) if divisor else None


def apply_scalar_hint(
    context: BuildContext, value: Value, inferred: TransferFunction | None
) -> TransferFunction | None:
    """Restrict the result `value`, for which its op gives `inferred`, to its hinted divisor."""
    divisor = get_scalar_divisor(value)
    if (
        not divisor
        or not context.width
        or value[0].template.values[value[1]].role is not Role.RESULT
    ):
        return inferred
    unhinted = Definition(value[0], None, context.width, context.is_index, value)
    context.graph.attach_node(unhinted, inferred or context.create_opaque(), context.point)
    return AssumedRange(unhinted, create_multiples(context.width, divisor), DIVISIBILITY_NOTE)


def get_value_type(value: Value) -> Type | None:
    type_text = get_declared_type(value)
    return parse_type(value[0], type_text) if type_text else None
