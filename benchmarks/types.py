"""Counts the values of a corpus that have a known type, and compares them with MLIR's tools.

    python -m benchmarks.types CORPUS [--every N]

Files under a path with `iree` in it go to `iree-opt`, and the others to `mlir-opt-22`. In the
sections that the tool accepts, each type and each modelled op is compared with its generic print.
"""

import argparse
import sys
from collections import Counter, defaultdict
from pathlib import Path

from mlir_lens.parser import get_defined_values, get_value_name
from mlir_lens.parser.ops import infer_type, parse_op
from tests.parser.ops.round_trip import RoundTrip, collect_valid_ops, print_generic

COLUMNS = ("values", "typed", "types compared", "wrong", "ops compared", "parsed differently")


def measure_file(path, name):
    text = path.read_text(errors="replace")
    tool = "iree-opt" if "iree" in str(name) else "mlir-opt-22"
    pairing = RoundTrip(tool, text, print_generic(tool, text))
    values = [
        value for op in collect_valid_ops(pairing.document) for value in get_defined_values(op)
    ]
    typed = [value for value in values if infer_type(value)]
    wrong = pairing.find_type_mismatches()
    differences = list(pairing.find_differences())
    for value, ours, theirs in wrong:
        print(f"{name}:{value[0].line + 1}: {get_value_name(value)} is {theirs}, not {ours}")
    for op, aspect in differences:
        print(f"{name}:{op.line + 1}: the generic form differs in: {aspect}")
    counts = (
        len(values),
        len(typed),
        sum(value in pairing.values for value in typed),
        len(wrong),
        sum(parse_op(op).is_parsed for op in pairing.ops),
        len({op for op, _ in differences}),
    )
    return dict(zip(COLUMNS, counts, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every Nth file")
    arguments = parser.parse_args()
    projects = defaultdict(Counter)
    for path in sorted(arguments.corpus.rglob("*.mlir"))[:: arguments.every]:
        name = path.relative_to(arguments.corpus)
        projects[name.parts[0]].update(measure_file(path, name))
    total = sum(projects.values(), Counter())
    print(f"| project | {' | '.join(COLUMNS)} | share typed |")
    for project, counts in [*projects.items(), ("all", total)]:
        cells = " | ".join(f"{counts[column]:,}" for column in COLUMNS)
        print(f"| {project} | {cells} | {counts['typed'] / max(counts['values'], 1):.1%} |")
    return bool(total["wrong"] or total["parsed differently"])


if __name__ == "__main__":
    sys.exit(main())
