"""After an edit, the cached diagnostics equal fresh ones, and only dependent ops are rechecked."""

import random
import re
from itertools import chain, islice
from pathlib import Path

import pytest

from mlir_lens.analysis.checks.suppression import Suppressions
from mlir_lens.analysis.ide.diagnostics.driver import compute_diagnostics
from mlir_lens.analysis.ide.diagnostics.entries import Entry
from mlir_lens.analysis.ide.diagnostics.section_checker import SectionChecker
from mlir_lens.analysis.ide.diagnostics.store import DiagnosticStore
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document, Span
from tests.support.edits import LINKED_MODULE, create_random_edit, get_undo_edit
from tests.support.programs import generate_program

CASES = sorted((Path(__file__).parents[3] / "cases").glob("*.mlir"))


def update_store(store):
    for _ in chain(store.update_errors(), store.update_warnings()):
        pass
    results = chain(*store.collect_results(Suppressions(store.analysis.document)))
    located = (each.locate_diagnostic() if isinstance(each, Entry) else each for each in results)
    return [each._replace(is_fixable=False) for each in located]


def compute_fresh_diagnostics(text):
    """The editor does not use `is_fixable`."""
    diagnostics = chain(*compute_diagnostics(Analysis(Document(text))))
    return [each._replace(is_fixable=False) for each in diagnostics]


def check_random_edits(text, seed, edit_count):
    rng = random.Random(seed)
    analysis = Analysis(Document(text))
    store, document, undo_edits = DiagnosticStore(analysis), analysis.document, []
    update_store(store)
    for _ in range(edit_count):
        is_broken = any(section.has_syntax_error for section in document.sections)
        if undo_edits and rng.random() < (0.8 if is_broken else 0.35):
            edit = undo_edits.pop()
        else:
            edit = create_random_edit(rng, document.lines)
            undo_edits.append(get_undo_edit(document, *edit))
        analysis.apply_edit(*edit)
        if rng.random() < 0.25:  # The next edit interrupts the update.
            list(islice(chain(store.update_errors(), store.update_warnings()), rng.randrange(12)))
            continue
        expected = compute_fresh_diagnostics(document.text)
        assert update_store(store) == expected, (edit, document.text)


@pytest.mark.parametrize("seed", range(6))
def test_random_edits_of_linked_functions(seed):
    check_random_edits(LINKED_MODULE, seed, 40)


@pytest.mark.parametrize("seed", range(4))
def test_random_edits_of_generated_programs(seed):
    check_random_edits(generate_program(seed).text, seed, 8)


def test_random_edits_of_the_cases():
    assert CASES
    for seed, path in enumerate(CASES):
        check_random_edits(path.read_text(), seed, 4)


def build_function(number):
    return f"""\
  func.func @f{number}(%n: index) {{
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %size = arith.constant 128 : index
    %first = arith.muli %n, %c4 overflow<nsw> : index
    scf.for %i = %c0 to %size step %c4 {{
      %tile = affine.min #tile{number}(%i)
      test.use %tile : index
    }}
    %second = arith.remsi %first, %c4 : index
    %third = arith.addi %n, %n : index
    %result = call @g{number}(%third) : (index) -> index
    %fourth = arith.remui %result, %c4 : index
    return
  }}
  func.func @g{number}(%m: index) -> index {{
    %c8 = arith.constant 8 : index
    %other = arith.constant 3 : index
    %unused = arith.remui %m, %other : index
    test.use %unused : index
    return %c8 : index
  }}
"""


@pytest.mark.parametrize(
    ("old", "new", "expected_names"),
    [
        ("    %third =", "\n\n    // A comment.\n    %third =", ""),
        ("constant 128", "constant 130", "%c4 %size %first %i %tile"),
        ("constant 3", "constant 5", "%c8 %other %unused"),
        ("constant 8", "constant 9", "%c8 %other %fourth"),
        ("128 - d0, 4", "126 - d0, 4", "%i %tile"),
        (
            "(%m: index)",
            "(%m: index, %k: i1)",
            "%c8 %other %unused %result %fourth",
        ),
    ],
)
def test_edit_rechecks_only_its_dependents(monkeypatch, old, new, expected_names):
    """The neighbours and ancestors of an edited op, and the users of its results, count too."""
    aliases = "".join(f"#tile{n} = affine_map<(d0) -> (128 - d0, 4)>\n" for n in range(50))
    text = f"{aliases}module {{\n{''.join(map(build_function, range(50)))}}}\n"
    analysis = Analysis(Document(text))
    store = DiagnosticStore(analysis)
    update_store(store)
    checked_ops, run_check = set(), SectionChecker.run_check

    def record_check(checker, check, op, argument):
        checked_ops.add(op)
        return run_check(checker, check, op, argument)

    row = next(n for n, line in enumerate(analysis.document.lines) if old in line)
    column = analysis.document.get_line(row).index(old)
    analysis.apply_edit(Span((row, column), (row, column + len(old))), new)
    expected = compute_fresh_diagnostics(analysis.document.text)
    monkeypatch.setattr(SectionChecker, "run_check", record_check)
    assert update_store(store) == expected
    names = [match[1] for op in checked_ops if (match := re.search(r"(%\w+) =", op.text))]
    assert sorted(names) == sorted(expected_names.split())
    assert len(checked_ops) <= 14


def test_typo_suggestion_does_not_depend_on_the_edit_history():
    analysis = Analysis(Document("#a1 = 1\n#a2 = 2\ntest.use #a3\n"))
    store = DiagnosticStore(analysis)
    update_store(store)
    analysis.apply_edit(Span((0, 6), (0, 7)), "5")
    [error] = update_store(store)
    assert error.message.endswith("did you mean '#a1'?")


def test_edit_rechecks_no_other_loop_with_the_same_names(monkeypatch):
    loop = """\
  affine.for %i = 0 to 8 {
    %j = affine.apply affine_map<(d0) -> (d0 * 2)>(%i)
    test.use %j : index
  }
"""
    analysis = Analysis(Document(f"func.func @f() {{\n{loop * 10}  return\n}}\n"))
    store, checked_lines, run_check = DiagnosticStore(analysis), set(), SectionChecker.run_check
    update_store(store)

    def record_line(checker, check, op, argument):
        checked_lines.add(op.line)
        return run_check(checker, check, op, argument)

    monkeypatch.setattr(SectionChecker, "run_check", record_line)
    column = analysis.document.lines[2].index("2")
    analysis.apply_edit(Span((2, column), (2, column + 1)), "3")
    update_store(store)
    assert checked_lines == {0, 1, 2, 3}


def test_use_of_a_name_that_a_broken_header_may_define_is_no_error():
    text = """\
func.func @f(%n: index) {
  scf.for %i = %n to (%n step %n {
    scf.for %j = %n to %n step %n {
      %k = arith.addi %i, %j : index
      %r = arith.muli %k, %k : index
    }
  }
  return
}
"""
    store = DiagnosticStore(Analysis(Document(text)))
    update_store(store)
    store.analysis.apply_edit(Span((4, 6), (4, 8)), "%i")
    diagnostics = update_store(store)
    assert diagnostics == compute_fresh_diagnostics(store.analysis.document.text)
    assert "use-before-definition" not in {each.code for each in diagnostics}
