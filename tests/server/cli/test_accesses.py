"""`accesses`, and `explain` on a store."""

# An op and its expected result stay on one line.
# ruff: noqa: E501

import json
import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
KERNEL = """\
#callee = loc("kernel.py":45:9)
#caller = loc("main.py":3:1)
func.func @f(%i: index, %t: tensor<8xf32>, %f: f32) {
  %m = memref.alloc() {alignment = 64} : memref<8x12xf32>
  %c0 = arith.constant 0 : index
  %v = vector.load %m[%i, %c0] : memref<8x12xf32>, vector<8xf32> loc(callsite("x"(#callee) at #caller))
  memref.store %f, %m[%i, %i] : memref<8x12xf32>
  %w = vector.transfer_read %t[%i], %f : tensor<8xf32>, vector<2xf32>
  return
}
"""


@pytest.mark.parametrize("text", [KERNEL, "\ufeff" + KERNEL.replace("\n", "\r\n")])
def test_json_has_every_key(cli, write, text):
    write("a.mlir", text)
    load, store, read = json.loads(cli("accesses", ".", "--format", "json").stdout)
    assert load == {
        "path": "a.mlir",
        "line": 6,
        "column": 3,
        "op": "vector.load",
        "isStore": False,
        "elementBits": 32,
        "alignment": 16,
        "offsetDivisor": 48,
        "mask": "none",
        "threadStride": None,
        "vectorWidth": None,
        "limit": None,
        "source": "kernel.py:45:9",
        "assumed": None,
    }
    assert (store["isStore"], store["source"], read["alignment"]) == (True, None, None)


def test_fail_below_counts_only_vector_accesses_to_memory(cli):
    assert cli("accesses", "-", "--fail-below", 16, stdin=KERNEL).returncode == 0
    result = cli("accesses", "-", "--fail-below", 32, stdin=KERNEL)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "<stdin>:6:3: vector.load" in result.stderr
    narrow = KERNEL.replace("vector<8xf32>", "vector<2xf32>")
    assert cli("accesses", "-", "--fail-below", 16, stdin=narrow).returncode == 1


def test_a_file_without_accesses_and_a_missing_file(cli):
    assert cli("accesses", "-", stdin="module {}").stdout == "No memory accesses.\n"
    assert json.loads(cli("accesses", "-", "--format", "json", stdin="").stdout) == []
    assert cli("accesses", "missing.mlir").returncode == 2


def test_explain_accepts_a_store(cli):
    output = cli("explain", "-:7", stdin=KERNEL).stdout
    assert output.startswith("memref.store of f32 (4 bytes): 4-byte aligned\n")


def test_the_examples_of_the_manual(cli, write):
    write("docs/examples/rows.mlir", (ROOT / "docs/examples/rows.mlir").read_bytes())
    page = (ROOT / "docs/accesses.md").read_text(encoding="utf-8")
    examples = re.findall(r"(?s)```console\n\$ mlir-lens (.*?)\n(.*?)```", page)
    assert len(examples) == 2
    for command, expected in examples:
        assert cli(*shlex.split(command)).stdout == expected
