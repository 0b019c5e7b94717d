"""Compares per-axis facts with Triton's AxisInfo, and access widths with the emitted PTX.

usage: python -m benchmarks.triton_axes PATH...

A PATH is a directory of kernels, or a test file of AxisInfo with `expected-remark` lines. Beside
`NAME.ttir`, `NAME.ttir.axis.json` has AxisInfo's answers and `NAME.widths.json` the widths.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mlir_lens.analysis.domains.axes.facts import Axis, AxisFacts
from mlir_lens.analysis.ide.axes import compute_axes
from mlir_lens.analysis.ide.triton.width import compute_width
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document, Op, Value, get_defined_values, get_value_name
from mlir_lens.parser.ops import Trait, has_trait, infer_type, parse_type

Claim = dict[str, Any]
"""Has `line`, and any of `name`, `constant` and the fields of `Axis`, each with one per axis."""

Outcome = tuple[str, bool, str]
"""The comparison, whether it succeeded, and a description."""


def parse_remarks(text: str) -> Iterator[Claim]:
    for number, line in enumerate(text.splitlines(), 1):
        if "expected-remark @below" in line:
            claim: Claim = {"line": number + 1}
            for name, entries in re.findall(r"(\w+) = (\[[^]]*\])", line):
                claim[name] = json.loads(entries)
            if constant := re.search(r"constant_value = (-?\d+)", line):
                claim["constant"] = int(constant[1])
            yield claim


def is_implied(facts: AxisFacts, claim: Claim, width: int) -> bool:
    """Return whether `facts` are at least as strong as `claim`, on integers of `width` bits."""
    constant = claim.get("constant")
    if constant is not None and (facts.constant is None or (facts.constant - constant) % 2**width):
        return False
    for index, axis in enumerate(facts.axes):
        claimed = Axis(*(claim.get(name, [1] * 8)[index] for name in Axis._fields))
        length = claimed.contiguity if "contiguity" in claim else axis.contiguity
        if axis.contiguity < claimed.contiguity or axis.constancy < claimed.constancy:
            return False
        if axis.get_divisor(length, facts.step) < claimed.divisibility:
            return False
    return True


def list_ops(analysis: Analysis) -> list[Op]:
    return [op for section in analysis.document.sections for op in section.walk_ops()]


def compare_claims(path: Path, analysis: Analysis, claims: list[Claim]) -> Iterator[Outcome]:
    values: dict[int, list[Value]] = {}
    for op in list_ops(analysis):
        values.setdefault(op.line + 1, []).extend(get_defined_values(op))
    for claim in claims:
        fields = [entry for name in Axis._fields for entry in claim.get(name, ())]
        if max(fields, default=1) == 1 and claim.get("constant") is None:
            continue
        candidates = values.get(claim["line"], [])
        named = [each for each in candidates if get_value_name(each) == claim.get("name")]
        is_strong, facts = False, None
        for value in named or candidates:
            if value_type := parse_type(value[0], infer_type(value) or ""):
                facts = compute_axes(analysis, value, value_type, assumed=True)
                is_strong |= is_implied(facts, claim, value_type.scalar.width or 64)
        yield "claims", is_strong, f"{path}:{claim['line']}: {claim}, but {facts}"


def compare_widths(path: Path, analysis: Analysis, expected: list[Claim]) -> Iterator[Outcome]:
    accesses = {op.line + 1: op for op in list_ops(analysis) if has_trait(op, Trait.TRITON_ACCESS)}
    for record in expected:
        op, emitted = accesses.get(record["line"]), record["vector_width_elements"]
        access = op and compute_width(analysis, op, 4)
        width = access and access.terms.width
        yield "widths", width == emitted, f"{path}:{record['line']}: {emitted} emitted, not {width}"


def compare_file(path: Path) -> Iterator[Outcome]:
    # A result without a name is no value.
    text = re.sub(
        r"(expected-remark.*\n\s*)(?=\w)",
        lambda found: f"{found[1]}%_{found.end()} = ",
        path.read_text(),
    )
    analysis = Analysis(Document(text))
    claims_path, widths_path = Path(f"{path}.axis.json"), path.with_suffix(".widths.json")
    claims = json.loads(claims_path.read_text()) if claims_path.exists() else parse_remarks(text)
    yield from compare_claims(path, analysis, [*claims])
    if path.suffix == ".ttir" and widths_path.exists():
        yield from compare_widths(path, analysis, json.loads(widths_path.read_text()))


def print_report(root: Path) -> None:
    paths = sorted(root.glob("*.tt*ir")) if root.is_dir() else [root]
    results: dict[str, list[bool]] = {}
    for path in paths:
        for comparison, is_success, description in compare_file(path):
            results.setdefault(comparison, []).append(is_success)
            if not is_success:
                print(description)
    for comparison, outcomes in results.items():
        print(f"{root}: {sum(outcomes):,} of {len(outcomes):,} {comparison}")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        print_report(Path(argument))
