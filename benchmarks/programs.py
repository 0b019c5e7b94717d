"""The programs under test and their peers, run as subprocesses."""

import json
import os
import shlex
import subprocess
import sys
from functools import cache
from pathlib import Path

from benchmarks.timing import Stopwatch

MLIR_LENS = [str(Path(sys.executable).with_name("mlir-lens"))]
SERVER = [*MLIR_LENS, "serve"]
PEER_SERVER = ["mlir-lsp-server-22"]
EMPTY_SERVER = [
    sys.executable,
    "-c",
    "from pygls.lsp.server import LanguageServer; LanguageServer('empty', '1').start_io()",
]
IREE_ANALYSIS = ["iree-opt", "--iree-util-test-integer-divisibility-analysis", "-o", os.devnull]
LOWER_TO_CF = ["mlir-opt-22", "--lower-affine", "--convert-scf-to-cf"]

# A child inherits the peak memory of its parent, so the parent must be a small process.
_PRINT_PEAK_KILOBYTES = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def run_command(command, stdout=subprocess.DEVNULL):
    """Run `command` and return its captured `stdout`. Exit if it fails."""
    result = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, encoding="utf-8")
    # Status 1 of mlir-lens means that it found errors or printed a diff.
    has_findings = command[0] == MLIR_LENS[0] and result.returncode == 1
    if (result.returncode and not has_findings) or "Traceback" in result.stderr:
        raise SystemExit(f"{shlex.join(map(str, command))} failed:\n{result.stderr[-2000:]}")
    return result.stdout


def time_command(command):
    stopwatch = Stopwatch()
    run_command(command)
    return stopwatch.milliseconds


def measure_peak_megabytes(command):
    """Return the peak resident memory of the largest process of `command`."""
    output = run_command([sys.executable, "-c", _PRINT_PEAK_KILOBYTES, *command], subprocess.PIPE)
    return int(output) / 1024


@cache
def count_diagnostics(path):
    """Return how many errors, warnings and hints `mlir-lens check` reports for `path`."""
    output = run_command([*MLIR_LENS, "check", "--format=json", path], subprocess.PIPE)
    return len(json.loads(output))
