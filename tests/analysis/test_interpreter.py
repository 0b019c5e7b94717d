"""Validates the reference interpreter and the program generator against MLIR's tools."""

import pytest

from tests.support.interpreter import Interpreter
from tests.support.programs import DIALECTS, generate_program
from tests.support.runner import build_main, get_output, run_main
from tests.support.tools import require_program


def check_against_runner(seed):
    """Compare the interpreter with mlir-runner, and return the number of values compared."""
    program = generate_program(seed, DIALECTS - {"util", "tensor"})
    runs = [(call, Interpreter(program.text).run_function(*call)) for call in program.calls]
    runs = [(call, run) for call, run in runs if run.is_defined and run.is_portable]
    expected = [value % 2**64 for _, run in runs for value in run.outputs + run.results]
    main = build_main(program.text, [call for call, _ in runs])
    assert run_main(program.text + main) == expected, seed
    return len(expected)


def test_interpreter_agrees_with_mlir_runner():
    assert sum(map(check_against_runner, range(20))) > 1000


@pytest.mark.parametrize(("tool", "missing"), [("mlir-opt-22", "util"), ("iree-opt", "index")])
def test_generated_programs_verify(tool, missing):
    texts = [generate_program(seed, DIALECTS - {missing}).text for seed in range(100)]
    verified = get_output([require_program(tool), "--split-input-file"], "// -----\n".join(texts))
    assert verified.count("func.func @f(") == len(texts)


@pytest.mark.parametrize(
    ("op", "defined_input", "undefined_input"),
    [
        ("arith.addi %a, %a overflow<nsw> : i8", 63, 64),
        ("arith.addi %a, %a overflow<nuw> : i8", 127, -128),
        ("arith.divsi %a, %a : i8", -1, 0),
        ("arith.shli %a, %a : i8", 7, 8),
        ("arith.shrui %a, %a exact : i8", 0, 1),
        ("llvm.or disjoint %a, %a : i8", 0, 1),
        ("util.assume.int %a[<umax = 2>, <umin = 8, udiv = 4>] : i8", -4, 4),
    ],
)
def test_poison_and_undefined_behaviour_end_a_run(op, defined_input, undefined_input):
    interpreter = Interpreter(f"func.func @f(%a: i8) {{\n%r = {op}\nreturn\n}}")
    assert interpreter.run_function("f", [defined_input]).is_defined
    assert not interpreter.run_function("f", [undefined_input]).is_defined
