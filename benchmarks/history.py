"""Follows the values of random programs through dumps without debug information.

python -m benchmarks.history [--count 100] [--seed 7] [--show-errors]

The same pipeline with debug information has the same ops, and their locations are the reference.
"""

import argparse
import random
import subprocess
from collections import Counter, defaultdict

from benchmarks.tables import print_table
from mlir_lens.analysis.ide.history.tracing import get_tracer
from mlir_lens.analysis.ide.navigation.passes import run_to_completion
from mlir_lens.analysis.ide.source_locations import find_source_locations
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document, Kind, get_results
from mlir_lens.parser.ops import Trait, has_trait
from tests.support.programs import DIALECTS, generate_program
from tests.support.programs.index_code import generate_index_code

PASSES = ("cse", "canonicalize", "loop-invariant-code-motion", "lower-affine", "convert-scf-to-cf")
GENERATORS = {
    "Control flow and arithmetic": lambda seed: generate_program(seed, DIALECTS - {"util"}).text,
    "Index code": lambda seed: generate_index_code(seed).text,
}


def create_dump(text, *options):
    command = [
        "mlir-opt-22",
        *(f"--{name}" for name in PASSES),
        *options,
        "--mlir-disable-threading",
    ]
    command += [
        "--mlir-print-ir-after-all",
        "--mlir-print-ir-module-scope",
        "--mlir-print-local-scope",
    ]
    result = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=True)
    return Document(result.stderr)


def list_operations(section):
    return [op for op in section.walk_ops() if op.kind is Kind.OPERATION]


def index_origins(plain, located):
    """Map each result in `plain` to the source lines and result number that it has in `located`."""
    origins = {}
    for section, twin_section in zip(plain.sections, located.sections, strict=True):
        for op, twin in zip(list_operations(section), list_operations(twin_section), strict=True):
            lines = {location.line for location in find_source_locations(twin)}
            origins |= dict.fromkeys(get_results(op), lines)
    return origins


def score_program(text, show_errors=False):
    """Count the later definitions of the non-constant integers of the first section.

    A later section defines a value if a non-constant integer there has its location.
    """
    analysis = Analysis(create_dump(text))
    origins = index_origins(analysis.document, create_dump(text, "--mlir-print-debuginfo"))
    values = [
        value
        for value in origins
        if analysis.get_definition(value).width and not has_trait(value[0], Trait.CONSTANT)
    ]
    by_line = defaultdict(lambda: defaultdict(set))
    for value in values:
        for line in origins[value]:
            by_line[line][value[0].parent.section].add(value)
    counts, first = Counter(), analysis.document.sections[0]
    for value in (each for each in values if each[0].parent.section is first):
        trace = run_to_completion(get_tracer(analysis).trace_value(value))
        matches = {each[0].parent.section: each for each in trace.values}
        for section, expected in by_line[min(origins[value])].items():
            if section is not first:
                outcome = classify_match(matches.get(section), expected, origins)
                counts[outcome] += 1
                if show_errors and outcome != "followed":
                    actual = matches.get(section)
                    print(outcome, section.banner.pass_name, value[0], actual, list(expected)[:2])
    return counts


def classify_match(match, expected, origins):
    if match is None:
        return "stopped"
    if match in expected:
        return "followed"
    # A block argument or a constant has no location of its own to compare.
    return (
        "unchecked" if match not in origins or has_trait(match[0], Trait.CONSTANT) else "mismatched"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--show-errors", action="store_true")
    options = parser.parse_args()
    rows, seeds = [], random.Random(options.seed)
    for name, generate_text in GENERATORS.items():
        counts = Counter()
        for _ in range(options.count):
            counts += score_program(generate_text(seeds.getrandbits(32)), options.show_errors)
        outcomes = ("followed", "mismatched", "unchecked", "stopped")
        shares = (f"{counts[outcome] / counts.total():.1%}" for outcome in outcomes)
        rows.append((name, f"{counts.total():,}", *shares))
    print_table(("Programs", "Definitions", "Followed", "Mismatched", "Unchecked", "Stopped"), rows)


if __name__ == "__main__":
    main()
