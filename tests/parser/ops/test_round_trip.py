"""A custom form and the generic form that MLIR prints for it parse identically."""

from pathlib import Path

import pytest

from mlir_lens.parser import Document
from mlir_lens.parser.ops import MODELLED_NAMES, parse_op
from tests.support.tools import require_program

from .round_trip import RoundTrip, collect_valid_ops, print_generic

SAMPLES = Path(__file__).parent / "samples"
EXPECTED_FAILURE_MARKERS = ("expected-error", "RUN: not", "XFAIL")


def run_round_trip(tool, text):
    tool = require_program(tool)
    return RoundTrip(tool, text, print_generic(tool, text))


@pytest.mark.parametrize(("tool", "sample"), [("mlir-opt-22", "upstream"), ("iree-opt", "iree")])
def test_samples(tool, sample):
    pairing = run_round_trip(tool, (SAMPLES / f"{sample}.mlir").read_text())
    modelled = [
        op for op in collect_valid_ops(pairing.document) if parse_op(op).name in MODELLED_NAMES
    ]
    assert [op for op in modelled if not parse_op(op).is_parsed or op not in pairing.ops] == []
    assert list(pairing.find_differences()) == []
    assert pairing.find_type_mismatches() == []


def test_a_difference_is_detected():
    text = "func.func @f(%a: i8, %b: i8) {\n  %c = arith.subi %a, %b : i8\n  return\n}\n"
    tool = require_program("mlir-opt-22")
    printed = print_generic(tool, text.replace("%a, %b", "%b, %a").replace("i8", "i9"))
    pairing = RoundTrip(tool, text, printed)
    assert "operands" in {aspect for _, aspect in pairing.find_differences()}
    assert len(pairing.find_type_mismatches()) == 3


@pytest.mark.parametrize(
    ("tool", "project", "sample_stride"),
    [("mlir-opt-22", "buddy-mlir", 10), ("iree-opt", "iree", 100)],
)
def test_corpus_sample(corpus, tool, project, sample_stride):
    matched_count = 0
    for path in sorted((corpus / project).rglob("*.mlir"))[::sample_stride]:
        pairing = run_round_trip(tool, path.read_text())
        assert list(pairing.find_differences()) == [], path
        assert pairing.find_type_mismatches() == [], path
        matched_count += len(pairing.ops)
    assert matched_count > 100


def test_valid_corpus_ops_have_no_syntax_error(corpus):
    for path in sorted(corpus.rglob("*.mlir"))[::8]:
        text = path.read_text()
        if path.parent.name != "dumps" and not any(
            mark in text for mark in EXPECTED_FAILURE_MARKERS
        ):
            assert [op for op in collect_valid_ops(Document(text)) if parse_op(op).error] == [], (
                path
            )
