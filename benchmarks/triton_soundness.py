"""Checks proved facts against concrete runs of random Triton functions, and of kernels.

usage: python -m benchmarks.triton_soundness PROGRAM_COUNT [KERNEL.ttir ...]
"""

import sys
from pathlib import Path

from tests.support.triton.programs import generate_program
from tests.support.triton.soundness import find_contradictions

RUN_COUNT = 4


def print_totals(title, programs):
    value_count = contradiction_count = 0
    for label, text in programs:
        checked_count, contradictions = find_contradictions(text, RUN_COUNT, may_break_hints=True)
        value_count += checked_count
        contradiction_count += len(contradictions)
        for contradiction in contradictions[:1]:
            print(f"{label}: {contradiction}", flush=True)
    print(f"{title}: {contradiction_count} of {value_count:,} values contradict a proved fact")


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]))
    print_totals("random programs", ((seed, generate_program(seed)) for seed in seeds))
    print_totals("kernels", ((path, Path(path).read_text()) for path in sys.argv[2:]))
