"""Counts the all-true masks that `fix` removes from random loops, and the full masks of dumps.

python -m benchmarks.masks [--count 1000] [--seed 7] [--show-misses] [DUMP...]
"""

import argparse
from collections import Counter
from pathlib import Path

from benchmarks.tables import print_table
from mlir_lens.analysis.rewrites.fix_all import fix_all
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document
from mlir_lens.parser.ops import parse_op, parse_type
from tests.analysis.rewrites.masked_loops import (
    generate_masked_loops,
    is_mask_removed,
    run_functions,
)


def measure_loops(options):
    loops = list(generate_masked_loops(options.seed, options.count))
    fixed_texts = [fix_all(loop.text).text for loop in loops]
    counts = Counter()
    for loop, fixed_text in zip(loops, fixed_texts, strict=True):
        is_removed = is_mask_removed(fixed_text)
        counts[loop.is_all_true, is_removed] += 1
        if is_removed != loop.is_all_true and (is_removed or options.show_misses):
            print(f"// {'wrongly removed' if is_removed else 'missed'}: {loop.kinds}\n{fixed_text}")
    rows = [
        (label, f"{counts[truth, True] + counts[truth, False]:,}", f"{counts[truth, True]:,}")
        for label, truth in (("All-true", True), ("Other", False))
    ]
    print_table(("Masks", "Count", "Removed"), rows)
    before, after = run_functions([loop.text for loop in loops]), run_functions(fixed_texts)
    verdict = "the same" if before == after else "DIFFERENT"
    print(f"The {len(before):,} printed values are {verdict} after `fix`.\n")


def count_full_masks(path):
    """Return the `create_mask` ops of `path`: all, those with full operands, those shown true."""
    analysis = Analysis(Document(path.read_text(encoding="utf-8")))
    total = full = shown = 0
    for op in (op for section in analysis.document.sections for op in section.walk_ops()):
        if "create_mask" in op.source and (parsed := parse_op(op)).name == "vector.create_mask":
            shape = parse_type(op, parsed.result_types[0]).shape
            lows = [analysis.get_operand_fact(op, each).signed.low for each in parsed.operands]
            is_full = all(size and low >= size for low, size in zip(lows, shape, strict=False))
            total += 1
            full += is_full
            shown += is_full and analysis.get_fact((op, 0, 0)).unsigned.value == 1
    return f"{total:,}", f"{full:,}", f"{shown:,}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dumps", nargs="*", type=Path)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--show-misses", action="store_true")
    options = parser.parse_args()
    if options.count:
        measure_loops(options)
    if options.dumps:
        rows = ((path.name, *count_full_masks(path)) for path in options.dumps)
        print_table(("Dump", "Masks", "With full operands", "Of those, shown true"), rows)


if __name__ == "__main__":
    main()
