"""Counts the constant tile sizes in random loops that `fix` folds, and that IREE's passes fold.

python -m benchmarks.tiles [--count 3000] [--seed 7] [--show-misses]
"""

import argparse
import subprocess
from collections import Counter

from mlir_lens.analysis.rewrites.fix_all import fix_all
from tests.analysis.rewrites.tiled_loops import (
    BOUNDS,
    LOOPS,
    SHAPES,
    generate_tiled_loops,
    get_folded_value,
)

# `iree-opt` holds MLIR's passes too, and reads `util.assume.int`.
PASSES = (
    "canonicalize",
    "affine-simplify-min-max",
    "iree-codegen-affinemin-scf-canonicalization",
    "iree-util-optimize-int-arithmetic",
    "canonicalize",
    "affine-simplify-min-max",
    "canonicalize",
)


def fold_with_passes(loops):
    pipeline = f"--pass-pipeline=builtin.module(func.func({','.join(PASSES)}))"
    command = ["iree-opt", "--split-input-file", pipeline]
    text = "// -----\n".join(loop.text for loop in loops)
    output = subprocess.run(command, input=text, capture_output=True, text=True).stdout
    # A section is empty where a pass left IR that does not verify.
    return [get_folded_value(each) if each.strip() else None for each in output.split("// -----\n")]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--show-misses", action="store_true")
    options = parser.parse_args()
    loops = list(generate_tiled_loops(options.seed, options.count))
    counts, wrong_count = Counter(), 0
    for loop, theirs in zip(loops, fold_with_passes(loops), strict=True):
        ours = get_folded_value(fix_all(loop.text).text)
        is_wrong = ours is not None and loop.values != {ours}
        wrong_count += is_wrong
        if is_wrong or (options.show_misses and ours is None and len(loop.values) == 1):
            print(f"// folded to {ours}, takes {set(loop.values)}\n{loop.text}")
        for kind in (loop.shape, loop.loop, loop.bound, "all") if len(loop.values) == 1 else ():
            counts[kind, "constant"] += 1
            counts[kind, "ours"] += ours is not None
            counts[kind, "theirs"] += theirs is not None
    print("| Loops | Constant | We fold | The passes fold |\n|---|--:|--:|--:|")
    for kind in (*SHAPES, *LOOPS, *BOUNDS, "all"):
        total = counts[kind, "constant"]
        percentages = " | ".join(f"{counts[kind, tool] / total:.1%}" for tool in ("ours", "theirs"))
        print(f"| {kind} | {total} | {percentages} |")
    print(
        f"\n{len(loops) - counts['all', 'constant']} are not constant. Wrong folds: {wrong_count}."
    )


if __name__ == "__main__":
    main()
