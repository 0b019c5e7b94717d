"""MLIR-AIR: the arguments of its hierarchy ops, and the results of `air.execute`."""

from ..graph.nodes import TransferFunction
from ..solver.build_context import BuildContext
from .extents import build_index_below
from .model import OpModel
from .scf import forward_operand, forward_region_result


def _build_argument(context: BuildContext) -> TransferFunction | None:
    """Build one of the ids, the sizes and the passed operands, in that order."""
    sizes = context.parsed.get_operands("sizes")
    if context.position < len(sizes):
        size = context.get_integer(sizes[context.position])
        return build_index_below(context, size) if not context.quantity else None
    context.position -= len(sizes)
    return forward_operand(context, sizes + context.parsed.get_operands("arguments"))


def _build_execute_result(context: BuildContext) -> TransferFunction:
    context.position -= len(context.parsed.get_result_numbers("token"))
    return forward_region_result(context, "air.execute_terminator")


MODELS: dict[str, OpModel] = {
    **dict.fromkeys(
        ("air.launch", "air.segment", "air.herd"),
        OpModel(build_arguments=(_build_argument,)).forward_derived(),
    ),
    "air.execute": OpModel(_build_execute_result).forward_derived(),
}
