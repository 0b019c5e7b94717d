"""Counts the divisions that our simplifier leaves, against `mlir-opt`'s.

    python -m benchmarks.simplifier [--count 300] [--seed 0]

Each result of ours is also checked against its input at random points.
"""

import argparse
import re
import subprocess
import time
from functools import partial
from random import Random

from mlir_lens.analysis.algebra.text import simplify_text
from mlir_lens.parser.affine import parse_map, preload_parser
from tests.analysis.algebra.expressions import POWERS_OF_TWO, generate_map, generate_reshape_chain
from tests.analysis.algebra.support import assert_equal_at_random_points

GENERATORS = {
    "reshape, `(x floordiv a) mod b`": generate_reshape_chain,
    "reshape, `(x mod ab) floordiv a`": partial(generate_reshape_chain, style="remainder"),
    "reshape, repeated division": partial(generate_reshape_chain, style="peeled"),
    "reshape, top digit wrapped": partial(generate_reshape_chain, style="wrapped"),
    "reshape, regrouped, powers of two": partial(
        generate_reshape_chain, sizes=POWERS_OF_TWO, regroup=True
    ),
    "reshape, regrouped, mixed sizes": partial(generate_reshape_chain, regroup=True),
    "depth 4": generate_map,
    "depth 4, powers of two": partial(generate_map, constants=POWERS_OF_TWO),
    "depth 4, constants to 16": partial(generate_map, constants=range(1, 17)),
    "depth 4, one dim": partial(generate_map, names=("d0",)),
    "depth up to 4": partial(generate_map, stop=0.15),
}


def count_divisions(text):
    return len(re.findall(r"\b(?:floordiv|ceildiv|mod)\b", text))


def simplify_with_mlir(maps, program="mlir-opt-22"):
    """Return the output of `program`, whose pass simplifies `maps` in any op's attributes."""
    ops = [f'"test.op"() {{map = affine_map<{text}>}} : () -> ()' for text in maps]
    module = "\n".join(["func.func @f() {", *ops, "return", "}"])
    flags = ["--affine-simplify-structures", "--allow-unregistered-dialect"]
    command = [program, *flags, "--mlir-print-local-scope"]
    return subprocess.run(command, input=module, capture_output=True, text=True, check=True).stdout


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--count", type=int, default=300)
    arguments.add_argument("--seed", type=int, default=0)
    options = arguments.parse_args()
    preload_parser()
    print("| Maps | Divisions written | mlir-opt leaves | We leave | Ratio | CPU ms a map |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, generate in GENERATORS.items():
        random = Random(options.seed)
        maps = [generate(random) for _ in range(options.count)]
        start = time.process_time()
        results = [simplify_text(text) for text in maps]
        milliseconds = (time.process_time() - start) * 1000 / len(maps)
        for before, after in zip(maps, results, strict=True):
            assert_equal_at_random_points(parse_map(before), parse_map(after), random)
        written, ours = count_divisions(" ".join(maps)), count_divisions(" ".join(results))
        theirs = count_divisions(simplify_with_mlir(maps))
        print(
            f"| {name} | {written} | {theirs} | {ours} | {ours / theirs:.2f} | {milliseconds:.1f} |"
        )


if __name__ == "__main__":
    main()
