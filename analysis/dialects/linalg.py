"""Destination-style ops, and the indices of a `linalg.generic`."""

from ...parser import Op
from ...parser.affine import Dim
from ...parser.ops import DEFINITIONS, parse_op
from ...parser.ops.indexing_maps import get_indexing_maps
from ..graph.nodes import TransferFunction
from ..solver.build_context import BuildContext
from ..solver.derived import get_nonnegative_range
from ..transfer.sources import Elements, Known
from .extents import build_index_below, create_forwarding_builder, get_operand_extent, parse_shape
from .model import OpModel


def _build_index(context: BuildContext) -> TransferFunction:
    parent, dim = context.op.parent.op, context.parsed.get_integer("dim")
    bound = parent and _find_loop_bound(parent, dim)
    if not bound:
        return Known(get_nonnegative_range(context.width), "it counts through an iteration space")
    return build_index_below(context, get_operand_extent(context, *bound, parent))


def _find_loop_bound(op: Op, dim: int | None) -> tuple[int, int] | None:
    """Return an operand index and axis that loop `dim` of `op` indexes, static if one is."""
    parsed = parse_op(op)
    if not parsed.is_parsed or op.has_parse_error:
        return None
    dynamic_bound = None
    for position, indexing_map in enumerate(get_indexing_maps(op)):
        shape = parse_shape(op, parsed.operand_types[position]) or ()
        for axis, (result, size) in enumerate(zip(indexing_map.results, shape, strict=False)):
            if isinstance(result, Dim) and result.position == dim:
                if size is not None:
                    return position, axis
                dynamic_bound = dynamic_bound or (position, axis)
    return dynamic_bound


def _build_input_element(context: BuildContext) -> TransferFunction | None:
    """Build an element of input `context.position`: an argument of the region, or the result."""
    inputs = context.parsed.get_operands("inputs")
    if context.position >= len(inputs):
        return None
    return Elements(context.get_integer(inputs[context.position]))


_DESTINATION_STYLE = OpModel(build_derived=create_forwarding_builder("inits"))

MODELS: dict[str, OpModel] = {
    **{name: _DESTINATION_STYLE for name, each in DEFINITIONS.items() if "inits" in each.operands},
    **dict.fromkeys(
        ("linalg.broadcast", "linalg.copy", "linalg.fill", "linalg.transpose"),
        _DESTINATION_STYLE._replace(build_result=_build_input_element),
    ),
    "linalg.generic": _DESTINATION_STYLE._replace(build_arguments=(_build_input_element,)),
    "linalg.index": OpModel(_build_index),
}
