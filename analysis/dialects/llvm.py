"""The integer ops of the `llvm` dialect. See `cf` for its branches and `func` for its calls."""

from . import aggregates, pointers
from .arith import build_constant, create_operation_models
from .model import OpModel

MODELS: dict[str, OpModel] = {
    **aggregates.MODELS,
    **pointers.MODELS,
    **create_operation_models("llvm"),
    "llvm.mlir.constant": OpModel(build_constant),
    "llvm.freeze": OpModel(
        lambda context: context.create_opaque("`llvm.freeze` turns poison into any value")
    ),
}
