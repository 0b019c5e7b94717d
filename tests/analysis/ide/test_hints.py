from itertools import chain

import pytest

from mlir_lens.analysis.ide.hints import HintKinds, compute_hints
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document
from tests.analysis.assertions import in_function


def render_hints(line, **kinds):
    """Return the text of `line` before ` = `, with its hints inserted between « and »."""
    document = Document(in_function(line))
    row = document.lines.index(line)
    hints = chain.from_iterable(compute_hints(Analysis(document), HintKinds(**kinds), row, row))
    for hint in reversed(list(hints)):
        assert hint.position[0] == row
        line = f"{line[: hint.position[1]]}«{hint.label}»{line[hint.position[1] :]}"
    return line.partition(" = ")[0]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("%a = arith.muli %n, %c64 : index", "%a«×64»"),
        ("%a = affine.apply affine_map<(d0) -> (d0 * 32 + 16)>(%n)", "%a«×32+16»"),
        ("%a = arith.addi %c4, %c4 : index", "%a«= 8»"),
        ("%a = arith.cmpi ne, %c4, %c8 : index", "%a«= true»"),
        ("%a = arith.remui %n, %c8 : index", "%a«[0, 7]»"),
        ("%a = arith.muli %n, %c12 : index", "%a«×12?»"),
        ("scf.for %i = %c0 to %c64 step %c8 {}", "scf.for %i«×8 [0, 56]»"),
        ("%r:2 = affine.delinearize_index %n into (8) : index, index", "%r:2«#1 [0, 7]»"),
    ],
)
def test_labels(line, expected):
    assert render_hints(line) == expected


@pytest.mark.parametrize(
    "line",
    [
        "%a = arith.constant 16 : index",
        "%a = arith.addi %n, %m : index",
        "%a = gpu.thread_id x",
        "%a = my.op %c4 : index",
        "%a = arith.constant 1.0 : f32",
    ],
)
def test_values_without_a_hint(line):
    assert render_hints(line) == "%a"


def test_each_kind_can_be_disabled():
    loop = "scf.for %i = %c0 to %c64 step %c8 {}"
    assert render_hints(loop, ranges=False) == "scf.for %i«×8»"
    assert render_hints(loop, divisibility=False) == "scf.for %i«[0, 56]»"
    assert render_hints("%a = arith.addi %c4, %c4 : index", constants=False) == "%a"
    assert render_hints("%a = arith.muli %n, %c12 : index", assumed=False) == "%a«×4»"
