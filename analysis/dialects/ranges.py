"""Builders for ops whose result is only known to lie in a range."""

from ...parser import Value
from ...parser.ops.range_attributes import find_range_attribute
from ..domains.integers.fixed_width_range import FixedWidthRange
from ..domains.integers.strided_interval import StridedInterval
from ..graph.nodes import TransferFunction
from ..solver.build_context import BuildContext, UnsupportedOpError
from ..transfer.sources import Known


def build_range(context: BuildContext, low: int, high: int, note: str) -> TransferFunction:
    """Return [low, high] wrapped to the result type: an id below 2^32 may be a negative i32."""
    fact = StridedInterval.from_bounds(1, 0, low, high)
    if fact is None:
        raise UnsupportedOpError
    return Known(FixedWidthRange.from_wrapped(context.width, fact), note)


def build_wrapping_range(
    context: BuildContext, lower: int, upper: int, note: str
) -> TransferFunction:
    """Return LLVM's half-open range, which wraps if `lower > upper`. Equal bounds say nothing."""
    return build_range(context, lower, lower + (upper - lower - 1) % 2**context.width, note)


def build_range_attribute(context: BuildContext, value: Value) -> TransferFunction | None:
    """Return the range that `llvm.range` states for `value`, if it has that attribute."""
    op, occurrence, _ = value
    stated = None if op.has_parse_error else find_range_attribute(op.template, occurrence)
    if stated is None or stated[0] != context.width:
        return None
    return build_wrapping_range(context, stated[1], stated[2], "its `llvm.range` says so")


def build_id_or_count(context: BuildContext, is_id: bool, default_bound: int) -> TransferFunction:
    """Return [0, upper_bound - 1] if `is_id`, and otherwise [1, upper_bound]."""
    parsed = context.parsed
    bound = parsed.get_integer("upper_bound")
    note = f"`{parsed.name}` has `upper_bound {bound}`"
    if bound is None:
        if parsed.has_attribute("upper_bound"):
            raise UnsupportedOpError
        bound, note = default_bound, f"`{parsed.name}` has no `upper_bound`"
    return (
        build_range(context, 0, bound - 1, note) if is_id else build_range(context, 1, bound, note)
    )
