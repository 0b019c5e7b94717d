"""Compiles and runs a program with MLIR's own tools."""

import re
import subprocess
from pathlib import Path

from .tools import require_program

LOWERING = [
    "--affine-expand-index-ops",
    "--lower-affine",
    "--scf-forall-to-for",
    "--convert-scf-to-cf",
    "--arith-expand",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]


def get_output(command, text):
    result = subprocess.run(command, input=text, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[:2000]
    return result.stdout


def run_main(text):
    """Return the integers that `@main` prints, modulo 2^64: an `index` prints as unsigned."""
    optimizer, runner = require_program("mlir-opt-22"), require_program("mlir-runner-22")
    library = next(Path(runner).resolve().parents[1].glob("lib/libmlir_c_runner_utils.so*"))
    options = ["-e", "main", "--entry-point-result=void", f"--shared-libs={library}"]
    printed = get_output([runner, *options], get_output([optimizer, *LOWERING], text))
    return [int(word) % 2**64 for word in printed.split()]


def build_main(text, calls):
    """Return a `@main` that makes `calls` to the functions in `text` and prints their results."""
    lines = []
    for number, (function, arguments) in enumerate(calls):
        parameters, results = re.search(rf"@{function}\((.*)\) -> \((.*)\)", text).groups()
        types, result_types = re.findall(r": (\w+)", parameters), results.split(", ")
        names = [f"%a{number}_{k}" for k in range(len(types))]
        lines += map("{} = arith.constant {} : {}".format, names, arguments, types)
        lines.append(
            f"%r{number}:{len(result_types)} = func.call @{function}({', '.join(names)})"
            f" : ({', '.join(types)}) -> ({results})"
        )
        lines += [f"vector.print %r{number}#{k} : {t}" for k, t in enumerate(result_types)]
    return "\n".join(["func.func @main() {", *lines, "return", "}"])
