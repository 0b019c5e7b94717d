"""Every code has a section in the manual, and every example gives its marked message."""

import asyncio
import re
from pathlib import Path

import pytest

from mlir_lens.analysis.checks.codes import CODES
from mlir_lens.parser import Document
from mlir_lens.server.verifier import verify_document
from tests.analysis.checks.errors import get_diagnostics
from tests.support.tools import require_program

DOCS = Path(__file__).parents[3] / "docs"
MANUAL = (DOCS / "diagnostics.md").read_text()
SEVERITIES = {"Errors": "error", "Warnings": "warning", "Hints": "hint"}
SECTIONS = [
    (SEVERITIES[chapter.partition("\n")[0]], *section.split("\n", 1))
    for chapter in MANUAL.split("\n## ")
    for section in chapter.split("\n### ")[1:]
]
EXAMPLES = [
    pytest.param(severity, code, example, id=code)
    for severity, code, text in SECTIONS
    for example in re.findall(r"```mlir\n(.*?)```", text, re.DOTALL)
]


def test_every_code_has_an_example():
    assert {code for _, code, _ in SECTIONS} == CODES
    assert {example.id for example in EXAMPLES} == CODES - {"limit-exceeded"}


@pytest.mark.parametrize(("severity", "code", "example"), EXAMPLES)
def test_example_gives_marked_diagnostics(severity, code, example):
    if code == "verifier":
        diagnostics = asyncio.run(
            verify_document([require_program("mlir-opt-22")], Document(example), 60)
        )
    else:
        diagnostics = [each for each in get_diagnostics(example) if each.severity == severity]
    lines = enumerate(example.split("\n"))
    marked = {number: line.partition("// <- ")[2] for number, line in lines if "// <- " in line}
    assert {(each.span.start[0], each.code) for each in diagnostics} == {(n, code) for n in marked}
    assert diagnostics
    for each in diagnostics:
        assert marked[each.span.start[0]] in each.message


@pytest.mark.parametrize(
    ("text", "limit", "severity"),
    [
        ("a.b {\n" * 1001 + "a.c\n" + "}\n" * 1001, "1,000", "error"),
        (f"#m = affine_map<(d0) -> (d0{' + 1' * 300})>", "250", "warning"),
        (f"#m = affine_map<(d0) -> (d0{', d0' * 15_000})>", "50,000", "warning"),
    ],
    ids=["regions", "depth", "length"],
)
def test_exceeded_limit_is_reported_and_documented(text, limit, severity):
    (diagnostic,) = get_diagnostics(text)
    assert (diagnostic.code, diagnostic.severity) == ("limit-exceeded", severity)
    assert limit in diagnostic.message
    assert limit in (DOCS / "limits.md").read_text()
