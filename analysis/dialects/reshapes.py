"""The extents of `expand_shape` and `collapse_shape`, on tensors and on memrefs."""

from math import prod

from ...parser.ops.reshapes import get_reassociation
from ..algebra.linear import Linear, LinearError
from ..graph.nodes import Definition, TransferFunction
from ..solver.build_context import BuildContext
from ..solver.derived import Alias
from .extents import (
    build_extent,
    compute_extent,
    get_axis,
    get_operand_extent,
    get_own_shape,
    parse_shape,
)


def build_collapsed_extent(context: BuildContext) -> TransferFunction | None:
    """Build the product of the source's extents in one group of the reassociation."""
    axis, groups = get_axis(context), get_reassociation(context.parsed)
    shape = parse_shape(context.op, context.parsed.operand_types[0])
    if not groups or shape is None or axis >= len(groups) or groups[-1][-1] >= len(shape):
        return None
    product = Linear.from_constant(1)
    factors: list[Definition] = []
    try:
        for source_axis in groups[axis]:
            if (size := shape[source_axis]) is not None:
                product *= Linear.from_constant(size)
            else:
                product *= Linear.from_variable(len(factors))
                factors.append(get_operand_extent(context, 0, source_axis))
    except LinearError:
        return None
    if product == Linear.from_variable(0):
        return Alias(factors[0])
    return compute_extent(context, product, *factors)


def build_expanded_extent(context: BuildContext) -> TransferFunction | None:
    """Build the stated size, or else the source's extent divided by the rest of its group."""
    axis, parsed, shape = get_axis(context), context.parsed, get_own_shape(context)
    groups = get_reassociation(parsed)
    if not groups or groups[-1][-1] != len(shape) - 1:
        return None
    if parsed.has_attribute("static_output_shape"):
        sizes = parsed.get_operands("sizes")
        return build_extent(context, context.get_mixed_element("static_output_shape", sizes, axis))
    source_axis = next(index for index, group in enumerate(groups) if axis in group)
    # A product of 0 stands for another dynamic extent too.
    divisor = prod(shape[other] or 0 for other in groups[source_axis] if other != axis)
    source_extent = get_operand_extent(context, 0, source_axis)
    if divisor <= 1:
        return Alias(source_extent) if divisor else None
    quotient = Linear.from_variable(0).floordiv(Linear.from_constant(divisor))
    return compute_extent(context, quotient, source_extent)
