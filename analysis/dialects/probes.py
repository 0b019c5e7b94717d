"""The ops of MLIR's `test` dialect that state and report ranges."""

from ..domains.integers.fixed_width_range import FixedWidthRange
from ..domains.integers.strided_interval import StridedInterval
from ..graph.nodes import TransferFunction
from ..solver.build_context import BuildContext, UnsupportedOpError
from ..transfer.sources import Copy, Known
from .model import OpModel


def _get_stated_range(context: BuildContext, is_signed: bool) -> FixedWidthRange:
    """Return `[smin, smax]` or `[umin, umax]`. A bound may be written in either signedness."""
    bounds = []
    for name in ("smin", "smax") if is_signed else ("umin", "umax"):
        literal = context.parsed.get_integer(name)
        if literal is None:
            raise UnsupportedOpError
        constant = FixedWidthRange.from_constant(context.width, literal)
        bounds.append(constant.get_interval(is_signed).value)
    fact = StridedInterval.from_bounds(1, 0, bounds[0], bounds[1])
    if fact is None:
        raise UnsupportedOpError
    return FixedWidthRange.from_wrapped(context.width, fact)


def _build_with_bounds(context: BuildContext) -> TransferFunction | None:
    value_range = _get_stated_range(context, True).meet(_get_stated_range(context, False))
    return value_range and Known(value_range, "`test.with_bounds` says so")


MODELS: dict[str, OpModel] = {
    "test.with_bounds": OpModel(_build_with_bounds),
    "test.reflect_bounds": OpModel(lambda context: Copy(context.get_operand(0))),
}
