from itertools import chain

import pytest

from mlir_lens.analysis.checks.suppression import Suppressions
from mlir_lens.analysis.ide.diagnostics.driver import compute_diagnostics
from mlir_lens.analysis.ide.diagnostics.entries import Entry
from mlir_lens.analysis.ide.diagnostics.store import DiagnosticStore
from mlir_lens.analysis.ide.hint_notation import explain_label, format_editor_label
from mlir_lens.analysis.ide.hints import HintKinds, compute_hints
from mlir_lens.analysis.ide.hover import compute_hover
from mlir_lens.analysis.ide.hypothesis_actions import compute_hypothesis_actions
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document, Span

TILES = """\
func.func @f(%n: index, %m: memref<?xf32>, %k: index, %p: vector<16xf32>) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  scf.for %i = %c0 to %n step %c16 {
    %t = affine.min affine_map<(d0)[s0] -> (s0 - d0, 16)>(%i)[%n]
    %mask = vector.create_mask %t : vector<16xi1>
    vector.maskedstore %m[%i], %mask, %p : memref<?xf32>, vector<16xi1>, vector<16xf32>
    %w = vector.load %m[%k] : memref<?xf32>, vector<4xf32>
  }
  return
}
"""
COMMENT = "// mlir-lens: assume[%n:udiv=16]\n"


def get_hints(analysis):
    hints = chain.from_iterable(compute_hints(analysis, HintKinds()))
    return {hint.subject: hint.label for hint in hints}


def get_diagnostics(text):
    return list(chain.from_iterable(compute_diagnostics(Analysis(Document(text)))))


def get_actions(analysis, line):
    span = Span((line, 0), (line, 0))
    return list(chain.from_iterable(compute_hypothesis_actions(analysis, span)))


@pytest.mark.parametrize(
    "text",
    [
        COMMENT + TILES,
        TILES.replace("{\n", "{  " + COMMENT, 1),
        TILES.replace("    %t =", f"    {COMMENT}    %t ="),
        "\ufeff" + (COMMENT + TILES).replace("\n", "\r\n"),
    ],
)
def test_the_consequences_of_a_comment_are_assumed(text):
    hints = get_hints(Analysis(Document(text)))
    assert (hints["%t"], hints["vector.maskedstore"]) == ("= 16?", "align 4, all lanes?")
    assert not any(each.is_fixable for each in get_diagnostics(text))


def test_a_comment_concerns_only_its_own_function():
    text = COMMENT + TILES + TILES.replace("@f", "@g")
    lines = [each.span.start[0] for each in get_diagnostics(text) if each.code == "fold-min-max"]
    assert lines == [5]
    text = COMMENT + TILES + "// -----\n" + TILES
    lines = [each.span.start[0] for each in get_diagnostics(text) if each.code == "fold-min-max"]
    assert lines == [5]


def test_a_hover_names_the_hypothesis():
    hover = compute_hover(Analysis(Document(COMMENT + TILES)), (5, 5))
    assert "Assuming that `%n:udiv=16` holds: always 16." in hover.summary


@pytest.mark.parametrize(
    ("argument", "code", "message"),
    [
        ("%c16:udiv=3", "contradictory", "hypothesis '%c16:udiv=3' cannot hold: '%c16' is 16"),
        ("%n:umin=9,umax=8", "contradictory", "no 64-bit value satisfies it"),
        ("%n:umin=9] mlir-lens: assume[%n:umax=8", "contradictory", "an earlier hypothesis"),
        ("%q:udiv=3", "invalid", "hypothesis on '%q', which is not defined here"),
        ("%p:udiv=3", "invalid", "not an integer, pointer or memref"),
        ("%n:div=3", "invalid", "expected udiv=N, umin=N or umax=N, not 'div=3'"),
        ("%n:udiv=0", "invalid", "udiv must be positive"),
    ],
)
def test_an_unusable_hypothesis_is_reported(argument, code, message):
    text = TILES.replace("  scf.for", f"  // mlir-lens: assume[{argument}]\n  scf.for")
    (warning,) = (each for each in get_diagnostics(text) if each.severity == "warning")
    assert (warning.code, warning.span.start[0]) == (f"{code}-assumption", 3)
    assert message in warning.message


def test_edits_give_the_results_of_a_fresh_analysis():
    analysis = Analysis(Document(TILES + "// -----\n// mlir-lens: assume[%z:udiv=2]\n" + TILES))
    store = DiagnosticStore(analysis)
    for span, text in [
        (((0, 0), (0, 0)), ""),
        (((0, 0), (0, 0)), COMMENT),
        (((0, 29), (0, 31)), "8"),
        (((0, 29), (0, 30)), "32"),
        (((1, 9), (1, 9)), " "),
        (((1, 0), (1, 0)), "\n"),
        (((1, 0), (1, 0)), "func.func private @g()"),
        (((1, 0), (2, 0)), ""),
        (((0, 3), (0, 4)), ""),
        (((0, 3), (0, 3)), "m"),
        (((0, 0), (1, 0)), ""),
    ]:
        analysis.apply_edit(Span(*span), text)
        list(chain(store.update_errors(), store.update_warnings()))
        results = chain.from_iterable(store.collect_results(Suppressions(analysis.document)))
        actual = [each.locate_diagnostic() if isinstance(each, Entry) else each for each in results]
        text = "\n".join(analysis.document.lines)
        assert sorted(actual) == sorted(get_diagnostics(text))
        fresh = Analysis(Document(text))
        hints = [list(chain(*compute_hints(each, HintKinds()))) for each in (analysis, fresh)]
        assert hints[0] == hints[1]


@pytest.mark.parametrize(
    ("line", "title"),
    [
        (4, "Assume that %n is a multiple of 16: decides 1 min and 1 mask"),
        (5, "Assume that %n is a multiple of 16: decides 1 min and 1 mask"),
        (6, "Assume that %n is a multiple of 16: decides 1 min and 1 mask"),
        (7, "Assume that %m is 16-byte aligned and %k is a multiple of 4: aligns this access"),
    ],
)
def test_an_action_adds_the_advised_hypothesis(line, title):
    analysis = Analysis(Document(TILES))
    action = get_actions(analysis, line)[0]
    assert (action.title, action.is_assumed) == (title, True)
    (edit,) = action.edits
    analysis.apply_edit(*edit)
    assert analysis.document.get_line(0).startswith("// mlir-lens: assume[")
    line += edit[1].count("\n")
    assert title not in [each.title for each in get_actions(analysis, line)]


@pytest.mark.parametrize(
    ("label", "editor_label", "tooltip"),
    [
        ("= 16", "(always 16)", "Always 16."),
        ("×32+16", "×32+16", "×32+16: 16 more than a multiple of 32."),
        ("×8 [0, 56]", "×8 [0, 56]", "×8: a multiple of 8. [0, 56]: from 0 to 56, inclusive."),
        (
            "#1 = -1?",
            "#1 (always -1?)",
            "#1: result 1 of this op. Always -1. "
            "?: assumed, not proved. The hover names the assumption.",
        ),
    ],
)
def test_a_hint_has_an_editor_form_and_a_tooltip(label, editor_label, tooltip):
    assert (format_editor_label(label), explain_label(label)) == (editor_label, tooltip)
