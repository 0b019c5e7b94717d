import subprocess

import pytest

from mlir_lens.analysis.checks.filecheck import check_directives
from tests.support.tools import require_program


def get_codes(options, directive):
    lines = [f"// RUN: mlir-opt %s | FileCheck %s {options}", f"// {directive}"]
    return [each.code for each in check_directives(lines)]


@pytest.mark.parametrize(
    ("options", "directive", "is_defined"),
    [
        ("", "CHECK: [[X]]", False),
        ("", "CHECK: [[#X]]", False),
        ("--check-prefixes=ONE", "ONE: [[X]]", False),
        ("-DX=2", "CHECK: [[X]]", True),
        ("-D#X=2", "CHECK: [[#X]]", True),
        ("", "CHECK: [[X:.]] [[X]]", True),
        ("", "CHECK: [[@LINE]]", True),
        ("", "CHECK{LITERAL}: [[X]]", True),
    ],
)
def test_undefined_variable_agrees_with_filecheck(tmp_path, options, directive, is_defined):
    path = tmp_path / "test.mlir"
    path.write_text(f"\n// {directive}\n")
    command = [require_program("FileCheck-22"), path, *options.split()]
    process = subprocess.run(command, input="2 2 [[X]]", text=True, capture_output=True)
    assert ("undefined variable" not in process.stderr) == is_defined
    assert get_codes(options, directive) == ([] if is_defined else ["undefined-check-variable"])


@pytest.mark.parametrize("directive", ["CHEKC", "CHECK_NEXT", "CHECK-DGA", "CHECK-LABLE"])
def test_misspelt_directive_is_reported(directive):
    assert get_codes("", f"{directive}: a") == ["unknown-directive"]


@pytest.mark.parametrize(("prefix", "directive"), [("CHECK32", "CHECK33"), ("CHECK-A", "CHECK-B")])
def test_variant_of_a_prefix_is_not_reported(prefix, directive):
    assert get_codes(f"--check-prefix={prefix}", f"{directive}: [[X]]") == []
