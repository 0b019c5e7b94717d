"""CIRCT's `hw.constant`, and the two-valued arithmetic of the `comb` dialect."""

from ..domains.integers.operations import Flags
from ..graph.nodes import TransferFunction
from ..solver.build_context import BuildContext, TransferBuilder
from ..transfer.comparisons import Select
from ..transfer.operations import Binary
from ..transfer.sources import Copy
from .arith import build_constant
from .model import OpModel

_OPERATIONS = {"add": "add", "and": "and_", "mul": "mul", "or": "or_", "sub": "sub", "xor": "xor"}


def _create_variadic_builder(operation: str) -> TransferBuilder:
    def build_transfer(context: BuildContext) -> TransferFunction:
        result, *operands = map(context.get_integer, context.parsed.operands)
        for operand in operands[:-1]:
            partial_result = Binary(operation, result, operand, Flags.NONE, is_index=False)
            result = context.create_implicit_value(partial_result, context.width)
        if not operands:
            return Copy(result)
        return Binary(operation, result, operands[-1], Flags.NONE, is_index=False)

    return build_transfer


def _build_mux(context: BuildContext) -> TransferFunction:
    condition, *alternatives = context.parsed.operands
    return Select(context.get_integer(condition, 1), *map(context.get_integer, alternatives))


MODELS: dict[str, OpModel] = {
    "hw.constant": OpModel(build_constant),
    "comb.mux": OpModel(_build_mux),
    **{
        f"comb.{mnemonic}": OpModel(_create_variadic_builder(operation))
        for mnemonic, operation in _OPERATIONS.items()
    },
}
