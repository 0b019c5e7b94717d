"""Follows "Model one more op" in docs/architecture.md."""

import pytest

from mlir_lens.analysis.dialects.model import Fold, OpModel
from mlir_lens.analysis.dialects.registry import MODELS
from mlir_lens.analysis.domains.integers.operations import Flags
from mlir_lens.analysis.ide.hints import HintKinds, compute_hints
from mlir_lens.analysis.rewrites.fix_all import fix_all
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.analysis.transfer.operations import Binary
from mlir_lens.parser import Document
from mlir_lens.parser.ops import register_ops, unregister_ops
from mlir_lens.parser.ops.syntax import UNARY
from tests.analysis.assertions import hover_at

PROGRAM = """func.func @f(%x: i32) -> (i32, i32) {
  %c3 = arith.constant 3 : i32
  %c4 = arith.constant 4 : i32
  %scaled = arith.muli %x, %c4 : i32
  %y = my.double %scaled : i32
  %six = my.double %c3 : i32
  return %y, %six : i32, i32
}
"""


def _build_double(context):
    operand = context.get_operand(0)
    return Binary("add", operand, operand, Flags.NONE, context.is_index)


@pytest.fixture(autouse=True)
def register_double(monkeypatch):
    register_ops({"my.double": UNARY})
    monkeypatch.setitem(MODELS, "my.double", OpModel(_build_double, fold=Fold()))
    yield
    unregister_ops(["my.double"])


def test_model_gives_hints():
    batches = compute_hints(Analysis(Document(PROGRAM)), HintKinds())
    assert [hint.label for batch in batches for hint in batch] == ["×4", "×8", "= 6"]


def test_model_gives_reasons():
    hover = hover_at(PROGRAM.replace("%y =", "%‸y ="))
    assert hover.summary == ["A multiple of 8."]
    assert any("`%scaled` is a multiple of 4" in str(reason) for reason in hover.reasons)


def test_model_gives_a_fold():
    folded = PROGRAM.replace("my.double %c3", "arith.constant 6")
    assert fix_all(PROGRAM).text == folded.replace("  %c3 = arith.constant 3 : i32\n", "")
