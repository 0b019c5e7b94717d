"""Proved facts hold in concrete runs, and are as strong as those of Triton's AxisInfo."""

from pathlib import Path

import pytest

from benchmarks.triton_axes import compare_file
from mlir_lens.analysis.domains.axes import arithmetic
from tests.support.triton.programs import generate_program
from tests.support.triton.soundness import find_contradictions

DIRECTORY = Path(__file__).parent
KERNELS = sorted(DIRECTORY.glob("kernels/*.tt*ir"))
WRAPPING_CASES = (DIRECTORY / "wrapping_cases.mlir").read_text()


@pytest.mark.parametrize("first_seed", range(0, 120, 30))
def test_random_programs(first_seed):
    for seed in range(first_seed, first_seed + 30):
        checked_count, contradictions = find_contradictions(generate_program(seed), 3)
        assert checked_count > 6
        assert contradictions == [], seed


def test_wrapping_cases():
    checked_count, contradictions = find_contradictions(WRAPPING_CASES, 20)
    assert checked_count > 800
    assert contradictions == []


def test_runs_contradict_facts_that_ignore_wrapping(monkeypatch):
    monkeypatch.setattr(arithmetic, "remove_wrapping", lambda operand, is_signed: operand.facts)
    assert len(find_contradictions(WRAPPING_CASES, 1)[1]) == 4


@pytest.mark.parametrize(
    "path", sorted(DIRECTORY.glob("kernels/*.ttir")), ids=lambda path: path.name
)
def test_kernel_runs(path):
    checked_count, contradictions = find_contradictions(path.read_text(), 3, may_break_hints=True)
    assert checked_count > 10
    assert contradictions == []


@pytest.mark.parametrize("path", KERNELS, ids=lambda path: path.name)
def test_kernel_matches_triton(path):
    outcomes = [*compare_file(path)]
    assert len(outcomes) > 10
    assert [description for _, is_success, description in outcomes if not is_success] == []
