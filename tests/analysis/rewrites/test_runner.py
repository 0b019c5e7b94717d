"""Random programs print the same under `mlir-runner-22` before and after `fix`.

Set `MLIR_LENS_RUNNER_SEEDS` to run more seeds.
"""

import os

import pytest

from mlir_lens.analysis.rewrites.fix_all import fix_all
from tests.support.programs import DIALECTS, generate_program
from tests.support.programs.index_code import generate_index_code
from tests.support.programs.large_maps import generate_large_maps
from tests.support.runner import build_main, run_main

from .behaviour import Behaviour

SEEDS = range(int(os.environ.get("MLIR_LENS_RUNNER_SEEDS", "3")))


def check_same_output(program, runs):
    """Return the number of fixes made and of integers compared."""
    result = fix_all(program.text)
    main = build_main(program.text, [call for call, _ in runs])
    exact_values = [value % 2**64 for _, run in runs for value in run.outputs + run.results]
    outputs = run_main(program.text + main), run_main(result.text + main)
    for exact, before, after in zip(exact_values, *outputs, strict=True):
        # MLIR's lowering simplifies the set of an `affine.if`, so even the original may overflow.
        assert after in (before, exact)
    return result.count, len(exact_values)


@pytest.mark.parametrize("seed", SEEDS)
def test_large_maps_print_the_same(seed):
    program = generate_large_maps(seed, function_count=20)
    runs = Behaviour(program.text, program.calls).runs
    fix_count, value_count = check_same_output(program, runs)
    assert fix_count > 0
    assert value_count > 20


@pytest.mark.parametrize("seed", SEEDS)
def test_index_code_prints_the_same(seed):
    program = generate_index_code(seed, idiom_count=20)
    runs = Behaviour(program.text, program.calls).runs
    fix_count, value_count = check_same_output(program, runs)
    assert fix_count > 5
    assert value_count > 20


@pytest.mark.parametrize("seed", SEEDS)
def test_mixed_programs_print_the_same(seed):
    program = generate_program(seed, DIALECTS - {"util", "tensor"})
    runs = Behaviour(program.text, program.calls).runs
    check_same_output(program, [(call, run) for call, run in runs if run.is_portable])
