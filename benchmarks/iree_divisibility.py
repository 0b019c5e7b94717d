"""Compares our divisor of every `index` value with that of IREE's divisibility analysis."""

import argparse
import os
import re
import subprocess
from collections import Counter
from pathlib import Path

from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import (
    Document,
    Kind,
    Span,
    get_defined_values,
    get_results,
    get_value_name,
    look_up_value,
)
from mlir_lens.parser.ops import infer_type

IREE_OPT = [
    "iree-opt",
    "--allow-unregistered-dialect",
    # A dump holds functions without the globals that they use, and not every op admits a probe.
    "--mlir-very-unsafe-disable-verifier-on-parsing",
    "--verify-each=false",
    "--mlir-print-op-generic",
]
PROBE = ' "iree_unregistered.test_int_divisibility"({}) {{probe = {}}} : (index) -> index '
PROBE_RESULT = re.compile(r'divisibility = "(?:udiv = \d+, sdiv = (\d+)|\w+)", probe = (\d+)')


def run_iree_opt(text, *passes):
    """Return `text` in generic form after `passes`, or None if `iree-opt` rejects it or crashes."""
    result = subprocess.run([*IREE_OPT, *passes], input=text, capture_output=True, text=True)
    return None if result.returncode else result.stdout


def iterate_sections(path):
    document = Document(path.read_text())
    for section in document.sections:
        yield section.line, document.get_text(Span(section.start, section.end))


def find_probe_positions(document):
    """Yield each `index` value, preceded by the position just after its definition."""
    for op in document.sections[-1].walk_ops():
        for value in get_defined_values(op):
            if infer_type(value) != "index":
                continue
            if op.kind is Kind.LABEL or value in get_results(op):
                yield op.span.end, value
                continue
            for region in op.regions:
                if region.items and look_up_value(region, get_value_name(value)) == value:
                    yield region.items[0].start, value
                    break


def compute_iree_divisors(document):
    """Return IREE's `sdiv` of each `index` value. None is its "uninitialized"."""
    probes = sorted(find_probe_positions(document), key=lambda probe: probe[0], reverse=True)
    lines = [document.get_line(number) for number in range(document.line_count)]
    for number, ((line, column), value) in enumerate(probes):
        probe = PROBE.format(get_value_name(value), number)
        lines[line] = lines[line][:column] + probe + lines[line][column:]
    output = probes and run_iree_opt(
        "\n".join(lines), "--iree-util-test-integer-divisibility-analysis"
    )
    results = PROBE_RESULT.findall(output or "")
    return {probes[int(number)][1]: int(sdiv) if sdiv else None for sdiv, number in results}


def classify_divisors(ours, theirs):
    if theirs is None:
        return "uninitialized for IREE"
    if ours == theirs:
        return "equal"
    return "stronger" if theirs and ours % theirs == 0 else "weaker"


def compare_section(text):
    """Yield the category, value and description of each `index` value in `text`."""
    analysis = Analysis(Document(text))
    for value, theirs in compute_iree_divisors(analysis.document).items():
        fact = analysis.get_fact(value, assumed=True)
        ours = fact.signed.divisor if fact else 1
        category = classify_divisors(ours, theirs)
        if category == "weaker" and analysis.is_unreachable(value[0]):
            category = "unreachable"
        yield category, value, f"{get_value_name(value)}: ours {ours}, IREE's {theirs}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="files or directories")
    parser.add_argument("--generic", action="store_true", help="compare on the generic form")
    options = parser.parse_args()
    corpus = Path(os.environ.get("MLIR_LENS_CORPUS", "."))
    for root in options.paths or [corpus / "iree", *sorted(corpus.glob("dumps/*.mlir"))]:
        counts = Counter()
        for path in sorted(root.rglob("*.mlir")) if root.is_dir() else [root]:
            for first_line, text in iterate_sections(path):
                source = (run_iree_opt(text) or "") if options.generic else text
                for category, value, description in compare_section(source):
                    counts[category] += 1
                    if category == "weaker":
                        line = first_line + 1 + (0 if options.generic else value[0].line)
                        print(f"{path}:{line}: {value[0].template.name} {description}")
        print(f"{root.name}:", ", ".join(f"{n:,} {name}" for name, n in counts.most_common()))


if __name__ == "__main__":
    main()
