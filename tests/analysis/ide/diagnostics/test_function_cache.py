"""A function that recurs in a dump is checked once, unless its context differs."""

import random
from itertools import chain

import pytest

from mlir_lens.analysis.ide.diagnostics.driver import compute_diagnostics
from mlir_lens.analysis.ide.diagnostics.function_cache import FunctionCache
from mlir_lens.analysis.ide.diagnostics.section_checker import SectionChecker
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document
from tests.support.edits import LINKED_MODULE, create_random_edit

BANNER = "// -----// IR Dump After CSE (cse) //----- //\n"
MODULE = """\
#inner = affine_map<(d0) -> (128 - d0, 16)>
#tile = #inner
module {
  func.func private @external(index)
  func.func @tiles(%n: index) {
    affine.for %i = 0 to 128 step 16 {
      %size = affine.min #tile(%i)
      func.call @external(%size) : (index) -> ()
    }
    return
  }
}
"""


def get_diagnostics(text):
    return [*chain(*compute_diagnostics(Analysis(Document(text))))]


def check_equals_uncached(monkeypatch, modules):
    text = "".join(BANNER + each for each in modules)
    cached = get_diagnostics(text)
    monkeypatch.setattr(FunctionCache, "compute_keys", lambda *arguments: {})
    assert cached == get_diagnostics(text) != []


def test_unchanged_function_is_checked_once(monkeypatch):
    checked_lines, run_check = set(), SectionChecker.run_check

    def record_check(checker, check, op, argument):
        checked_lines.update([op.line] if "affine.min" in op.source else [])
        return run_check(checker, check, op, argument)

    monkeypatch.setattr(SectionChecker, "run_check", record_check)
    diagnostics = get_diagnostics((BANNER + MODULE) * 3)
    assert [each.span.start[0] for each in diagnostics] == [7, 20, 33]
    assert checked_lines == {7}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("128 - d0", "120 - d0"),
        ("@external(index)", "@external(i32)"),
        ("#tile = #inner\n", ""),
        ("module {\n", "module {\n  %size = test.value\n"),
    ],
)
def test_change_outside_a_function(monkeypatch, old, new):
    changed = MODULE.replace(old, new)
    check_equals_uncached(monkeypatch, [MODULE, changed, MODULE, changed])


@pytest.mark.parametrize("seed", range(3))
def test_random_changes_between_passes(monkeypatch, seed):
    rng, modules = random.Random(seed), []
    for _ in range(15):
        document = Document(LINKED_MODULE)
        span, text = create_random_edit(rng, document.lines)
        document.apply_edit(span, text.replace("-----", ""))
        modules.append(document.text)
    check_equals_uncached(monkeypatch, modules)
