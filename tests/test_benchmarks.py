"""The speed benchmarks run on valid input and print unambiguous ratios. No time is asserted."""

import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.tables import format_comparison
from benchmarks.workloads import GENERATORS
from tests.support.tools import require_program

ROOT = Path(__file__).parent.parent
SMALL_RUN = ["--workloads", "function", "--lines", "100", "--lowered-lines", "50", "--repeats", "1"]


def run_benchmarks(*arguments, env=None):
    command = [sys.executable, "-m", "benchmarks", *SMALL_RUN, *arguments]
    result = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    return result


@pytest.mark.parametrize(
    ("ours", "peer", "expected"),
    [
        (100, 10, "100 / 10: **10× slower**"),
        (190, 10, "190 / 10: **19× slower**"),
        (0.5, 1200, "0.5 / 1,200: **2,400× faster**"),
        (4, 5, "4.0 / 5.0: **1.2× faster**"),
        (101, 100, "101 / 100: **level**"),
    ],
)
def test_a_ratio_states_its_direction(ours, peer, expected):
    assert format_comparison(ours, peer) == expected


@pytest.mark.parametrize("name", GENERATORS)
def test_mlir_opt_accepts_the_workload(name):
    command = [require_program("mlir-opt-22")]
    subprocess.run(command, input=GENERATORS[name](300).encode(), check=True, capture_output=True)


def test_the_headline_run_compares_every_measure():
    for program in ("mlir-lsp-server-22", "mlir-opt-22", "iree-opt"):
        require_program(program)
    rows = [line for line in run_benchmarks().stdout.splitlines() if "**" in line]
    assert [row.count(": **") for row in rows] == [5, 3, 2, 1]


def test_a_table_without_its_peer_is_skipped(tmp_path):
    result = run_benchmarks("--tables", "check", env={"PATH": str(tmp_path)})
    assert (result.stdout, result.stderr) == ("", "Skipped table 'check': it needs iree-opt.\n")
