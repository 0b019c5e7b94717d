"""Mutates real files at random, to find crashes, slow edits and incorrect incremental parses.

python -m benchmarks.fuzz CORPUS [--minutes 10] [--seed 0]
"""

import argparse
import itertools
import random
import sys
import time
import traceback
from pathlib import Path

from mlir_lens.parser import Document, find_visible_values, get_defined_values
from mlir_lens.parser.ops import get_affine_structure, get_declared_type
from tests.parser.checks import collect_ops, generate_random_edit, snapshot_document

MAX_FILE_BYTES = 20_000
AFFINE_ATTRIBUTES = ("map", "lowerBoundMap", "upperBoundMap", "condition")


def apply_random_edits(text, rng):
    """Apply random edits to `text`, and return the CPU seconds of each."""
    document = Document(text)
    snapshot_document(document)
    times = []
    for _ in range(rng.choice((3, 10, 30))):
        span, new_text = generate_random_edit(document, rng)
        start_time = time.process_time()
        document.apply_edit(span, new_text)
        times.append(time.process_time() - start_time)
        assert snapshot_document(document) == snapshot_document(Document(document.text)), (
            span,
            new_text,
        )
        document.get_occurrence_at(span.start)
        list(find_visible_values(document, span.start))
        parse_every_op(document)
    return times


def parse_every_op(document):
    for op in collect_ops(document):
        for value in get_defined_values(op):
            get_declared_type(value)
        for attribute in AFFINE_ATTRIBUTES:
            get_affine_structure(op, attribute)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--minutes", type=float, default=10, help="of processor time")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    paths = sorted(arguments.corpus.rglob("*.mlir"))
    paths = [path for path in paths if path.stat().st_size <= MAX_FILE_BYTES]
    times, failure_count = [], 0
    for seed in itertools.count(arguments.seed):
        if time.process_time() > arguments.minutes * 60:
            break
        rng = random.Random(seed)
        path = rng.choice(paths)
        lines = path.read_text(errors="surrogateescape").splitlines(keepends=True)
        try:
            times += apply_random_edits(
                "".join(line for line in lines if "// CHECK" not in line), rng
            )
        except Exception:
            failure_count += 1
            print(f"seed {seed}, {path}\n{traceback.format_exc()}", flush=True)
    print(
        f"{len(times):,} edits, {failure_count} failures, slowest edit {max(times) * 1000:.0f} ms"
    )
    return failure_count > 0


if __name__ == "__main__":
    sys.exit(main())
