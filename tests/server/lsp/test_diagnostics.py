import json
import random
import sys

from mlir_lens.parser import Document, Span
from mlir_lens.server.lsp.buffer import DEBOUNCE_MIN_LINES
from tests.support.edits import LINKED_MODULE, create_random_edit, get_undo_edit
from tests.support.tools import require_program

from .editor import PUBLISH
from .samples import ALIGNED, FOLDABLE, WITH_TYPO

# Only MLIR itself knows that the permutation must be one.
WRONG_PERMUTATION = """\
func.func @f(%v: vector<2x2xf32>) {
  %t = vector.transpose %v, [1, 1] : vector<2x2xf32> to vector<2x2xf32>
  return
}
"""


def use_verifier(editor, *command, timeout=60):
    editor.send_settings({"mlirLens": {"verifier": {"command": command, "timeout": timeout}}})


def test_an_error_points_at_its_token(editor):
    file = editor.open_file(WITH_TYPO)
    [error] = file.wait_for_diagnostics()
    assert (error["severity"], error["source"]) == (1, "mlir-lens")
    assert file.get_text(error["range"]) == "%counz"


def test_a_redefinition_links_the_first_definition(editor):
    file = editor.open_file("%a = test.one\n%a = test.two\n")
    [related] = file.wait_for_diagnostics()[0]["relatedInformation"]
    assert related["location"] == {"uri": file.uri, "range": file.get_range(0, 2)}


def test_a_fix_is_a_hint(editor):
    assert [each["severity"] for each in editor.open_file(FOLDABLE).wait_for_diagnostics()] == [4]


def test_a_loop_that_never_runs_is_tagged_unnecessary(editor):
    [hint] = editor.open_file("affine.for %i = 4 to 4 {\n  test.use %i\n}\n").wait_for_diagnostics()
    assert (hint["severity"], hint["tags"]) == (4, [1])


def test_a_burst_of_keystrokes_is_checked_once(editor):
    file = editor.open_file(ALIGNED)
    file.wait_for_diagnostics()
    with editor.batch_writes():
        for _ in range(5):
            file.replace_range(0, 0, " ")
    assert file.wait_for_codes() == []
    assert PUBLISH not in [message["method"] for message in editor.messages]


def test_saving_pushes_again(editor):
    file = editor.open_file(WITH_TYPO)
    on_open = file.wait_for_diagnostics()
    file.send_save()
    assert file.wait_for_diagnostics() == on_open


def test_the_verifier_adds_errors_on_save_until_the_next_edit(editor):
    use_verifier(editor, require_program("mlir-opt-22"))
    file = editor.open_file(WRONG_PERMUTATION)
    assert file.wait_for_codes() == []
    file.send_save()
    assert file.wait_for_codes() == []
    [error] = file.wait_for_diagnostics()
    assert (error["code"], error["range"]["start"]["line"]) == ("verifier", 1)
    file.replace_text("[1, 1]", "[1, 0]")
    assert file.wait_for_codes() == []


def test_a_duplicate_error_is_shown_once(editor):
    use_verifier(editor, require_program("mlir-opt-22"))
    file = editor.open_file(WITH_TYPO)
    file.wait_for_diagnostics()
    file.send_save()
    assert file.wait_for_codes() == file.wait_for_codes() == ["undefined-value"]


def test_a_missing_verifier_is_reported_once(editor, tmp_path):
    use_verifier(editor, str(tmp_path / "my-opt"))
    file = editor.open_file(ALIGNED)
    file.wait_for_diagnostics()
    for expected in ([], ["verifier"]):
        file.send_save()
        assert (file.wait_for_codes(), file.wait_for_codes()) == (expected, ["verifier"])
    [shown] = [each["params"] for each in editor.messages]
    assert "my-opt was not found" in shown["message"]


def test_verifier_failure_lasts_until_the_command_changes(editor):
    use_verifier(editor, "no-such-opt")
    file = editor.open_file(ALIGNED)
    file.wait_for_diagnostics()
    file.send_save()
    file.wait_for_diagnostics()
    assert file.wait_for_codes() == ["verifier"]
    file.replace_range(0, 0, "// edited\n")
    [warning] = file.wait_for_diagnostics()
    assert "not verified" in warning["message"]
    assert "mlirLens.verifier.command" in warning["message"]
    use_verifier(editor)
    assert file.wait_for_codes() == []


def test_verifier_errors_persist_across_other_settings_and_follow_the_command(editor):
    def configure_verifier(message, **settings):
        command = [sys.executable, "-c", f"raise SystemExit('error: {message}')"]
        editor.send_settings({"mlirLens": {"verifier": {"command": command}, **settings}})

    def wait_for_messages():
        while not (diagnostics := file.wait_for_diagnostics()):
            pass
        return [each["message"] for each in diagnostics]

    configure_verifier("first")
    file = editor.open_file(ALIGNED)
    file.send_save()
    assert wait_for_messages() == ["first"]
    configure_verifier("first", indexWidth=32)
    assert file.wait_for_codes() == ["verifier"]
    configure_verifier("second")
    assert wait_for_messages() == ["second"]


def test_a_hanging_verifier_blocks_nothing(editor):
    use_verifier(editor, sys.executable, "-c", "import time; time.sleep(600)", timeout=0.5)
    file = editor.open_file(ALIGNED)
    with editor.batch_writes():
        file.send_save()
        hover = file.send_request("hover", position=file.get_position(file.cursor))
    assert editor.wait_for_message(lambda message: message.get("method") != PUBLISH)["id"] == hover
    assert "0.5" in editor.wait_for_params("window/showMessage")["message"]


def test_a_large_file_gets_its_errors_first_and_complete_pushes_later(editor):
    padding = "// padding\n" * DEBOUNCE_MIN_LINES
    file = editor.open_file(f"{FOLDABLE}{padding}test.use %undefined\n")
    assert file.wait_for_codes() == ["undefined-value"]
    [hint, error] = file.wait_for_diagnostics()
    file.replace_range(0, 0, "\n")
    file.send_save()
    shifted = file.wait_for_diagnostics()
    assert [each["code"] for each in shifted] == [hint["code"], error["code"]]
    assert shifted[0]["range"]["start"]["line"] == hint["range"]["start"]["line"] + 1


def test_pushes_after_random_edits_equal_those_of_a_fresh_copy(editor):
    rng, document = random.Random(0), Document(LINKED_MODULE)
    file = editor.open_file(LINKED_MODULE)

    def save_and_compare(span, text):
        start, end = (len(document.get_text(Span((0, 0), each))) for each in span)
        document.apply_edit(span, text)
        with editor.batch_writes():
            file.replace_range(start, end, text)
            file.send_save()
        pushed = json.dumps(file.wait_for_diagnostics())
        copy = editor.open_file(document.text)
        assert pushed == json.dumps(copy.wait_for_diagnostics()).replace(copy.uri, file.uri)
        copy.send_close()

    for _ in range(30):
        span, text = create_random_edit(rng, document.lines)
        undo_edit = get_undo_edit(document, span, text)
        save_and_compare(span, text)
        if rng.random() < 0.6 or any(each.has_syntax_error for each in document.sections):
            save_and_compare(*undo_edit)
