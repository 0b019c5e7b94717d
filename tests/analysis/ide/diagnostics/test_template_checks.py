"""Templates that differ in a constant, symbol or label share validation, and hide no error."""

import pytest

from mlir_lens.analysis.ide.diagnostics import template_checks
from tests.analysis.checks.errors import get_errors


def test_constants_and_function_names_are_validated_once(monkeypatch):
    validated_ops = []
    monkeypatch.setattr(template_checks, "check_types", lambda op: validated_ops.append(op) or ())
    text = "".join(
        f"func.func @f{number}() {{\n  %0 = arith.constant {number} : index\n  return\n}}\n"
        for number in range(20)
    )
    assert not get_errors(text)
    assert [op.line for op in validated_ops] == [0, 1, 2]


@pytest.mark.parametrize(
    ("valid", "invalid"),
    [
        ("%a = arith.constant 100 : i8", "%b = arith.constant 300 : i8"),
        ("%a = arith.constant 1 : i32", "%b = arith.constant 4294967296 : i32"),
        ("%a = arith.constant 1 : i32", "%b = arith.constant 1.0 : i32"),
        ("func.func private @f()\nfunc.call @f() : () -> ()", "func.call @g() : () -> ()"),
        (
            "func.func private @f()\nfunc.func private @g(i32)\nfunc.call @f() : () -> ()",
            "func.call @g() : () -> ()",
        ),
        ("func.func @f() { return }", "func.func @g() -> i32 { return }"),
    ],
)
def test_error_follows_a_similar_valid_op(valid, invalid):
    lines = [each.span.start[0] for each in get_errors(f"{valid}\n{invalid}")]
    assert lines == [valid.count("\n") + 1]


@pytest.mark.parametrize("last_label", ["", "^bb2(%0: i32):\nreturn"])
def test_branch_is_checked_against_its_own_target(last_label):
    text = f"func.func @f() {{\ncf.br ^bb1\n^bb1:\ncf.br ^bb2\n{last_label}\n}}"
    assert [each.span.start[0] for each in get_errors(text)] == [3]
