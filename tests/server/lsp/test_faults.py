"""An internal exception is logged, and neither ends the server nor loses text."""

import pytest

from .editor import Editor, ResponseError, build_server_command
from .samples import ALIGNED

# Each patched function raises on a text that contains its keyword.
EXCEPTION_INJECTION = """
from mlir_lens.analysis.ide import hints, hover
from mlir_lens.analysis.ide.diagnostics.store import DiagnosticStore
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document

def inject_exception(owner, name, word, get_text, when="after"):
    original = getattr(owner, name)
    def call_and_raise(*arguments):
        result = original(*arguments) if when == "after" else None
        if word in get_text(*arguments):
            raise RuntimeError(word)
        return result if when == "after" else original(*arguments)
    setattr(owner, name, call_and_raise)

def get_document_text(analysis, *_):
    return analysis.document.text

inject_exception(hover, "compute_hover", "HOVER", get_document_text)
inject_exception(hints, "compute_hints", "HINTS", get_document_text)
inject_exception(DiagnosticStore, "update_errors", "CHECK", lambda it: it.analysis.document.text)
inject_exception(Analysis, "apply_edit", "BEFORE", lambda *arguments: arguments[2], when="before")
inject_exception(Analysis, "apply_edit", "AFTER", lambda *arguments: arguments[2])
inject_exception(Document, "__init__", "READ", lambda document, text: text)
"""


@pytest.fixture(scope="module")
def failing_editor():
    with Editor(build_server_command(EXCEPTION_INJECTION)) as editor:
        yield editor.start_session()


def test_an_exception_in_a_request_fails_that_request_alone(failing_editor):
    file = failing_editor.open_file(ALIGNED + "// HOVER")
    with pytest.raises(ResponseError, match="failed in textDocument/hover"):
        file.get_hover()
    assert "RuntimeError: HOVER" in failing_editor.log
    assert file.get_hints() == {"%row": "×32"}


def test_an_exception_in_sliced_work_fails_that_request_alone(failing_editor):
    file = failing_editor.open_file(ALIGNED + "// HINTS")
    with pytest.raises(ResponseError, match="failed in textDocument/inlayHint"):
        file.get_hints()
    assert "%row" in file.get_hover()


def test_an_exception_in_checking_replaces_the_old_diagnostics(failing_editor):
    [notice] = failing_editor.open_file(ALIGNED + "// CHECK").wait_for_diagnostics()
    assert "failed to check" in notice["message"]


@pytest.mark.parametrize("word", ["BEFORE", "AFTER"])
def test_an_exception_in_an_edit_loses_no_text(failing_editor, word):
    file = failing_editor.open_file(ALIGNED)
    file.replace_text("32)>", f"64)> // {word}\n\n")
    file.replace_text("%n)\n  return", "%n)\n\n  return")
    assert file.get_hints() == {"%row": "×64"}
    assert file.wait_for_codes() == []
    assert f"RuntimeError: {word}" in failing_editor.log


def test_a_text_that_cannot_be_parsed_is_kept_until_it_can(failing_editor):
    file = failing_editor.open_file("// READ\n" + ALIGNED)
    [diagnostic] = file.wait_for_diagnostics()
    assert "failed to parse" in diagnostic["message"]
    assert file.get_hover() is None
    file.replace_text("* 32", "* 8")
    file.replace_text("READ", "")
    assert file.get_hints() == {"%row": "×8"}
