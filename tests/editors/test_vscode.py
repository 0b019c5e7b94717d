"""The built `.vsix` in a real VS Code. The tests share one window, each on a file of its own."""

import os
import signal
import sys

import pytest

from tests.editors.code_server import open_window, wait_until
from tests.editors.files import DUMP, TEXT, TEXT_AFTER_FIX_ALL, TEXT_AFTER_FOLD, write_script

LOOP_HINT = r"scf.for %i ×16 \[0, 48\] = %c0"


@pytest.fixture(scope="module")
def shared_window(vsix, tmp_path_factory):
    directory = tmp_path_factory.mktemp("project")
    # The server starts in this directory, and must not import these modules from it.
    for module in ("json", "lark", "mlir_lens", "sitecustomize"):
        (directory / f"{module}.py").write_text("raise SystemExit('imported from the workspace')")
    with open_window(tmp_path_factory.mktemp("vscode"), vsix, directory) as window:
        yield window


@pytest.fixture
def window(shared_window, tmp_path):
    yield shared_window
    shared_window.page.screenshot(path=tmp_path / "last.png")
    shared_window.write_settings({})
    shared_window.run_command("Notifications: Clear All Notifications")


def open_sample(window, name):
    path = window.open_file(name, TEXT)
    window.find_line(LOOP_HINT).wait_for()
    return path


def test_hint_hover_fix_and_error(window):
    path = open_sample(window, "tour.mlir")
    window.find_line(r"é🙂.*%size \(always 16\) = affine.min").wait_for()

    assert "multiple of 16" in window.show_hover("scf.for", "%i").inner_text()

    window.click_word("é🙂", "affine.min")
    window.apply_quick_fix("Fold to 16")
    window.find_line("%size = arith.constant").wait_for()
    assert window.save_file(path) == TEXT_AFTER_FOLD

    window.click_word("return", "%lane")
    window.page.keyboard.press("Home")
    window.page.keyboard.insert_text("test.use %mistyped\n")
    window.save_file(path)
    window.editor.locator(".squiggly-error").wait_for()
    assert "undefined-value" in window.show_hover("test.use %mistyped", "%mistyped").inner_text()


def test_pass_commands(window):
    window.open_file("dump.mlir", DUMP)
    window.find_line("%after ×8").wait_for()
    hover = window.show_hover("arith.muli", "%after")
    assert "Last change: LowerAffine, affine.apply -> arith.muli" in hover.inner_text()
    assert hover.get_by_text("line 3", exact=True).last.get_attribute("data-href").endswith("#L3")

    window.click_word("return %after", "%after")
    window.run_command("MLIR Lens: Go to Value in Previous Pass")
    window.page.get_by_text("Ln 3, Col 3").wait_for()
    window.run_command("MLIR Lens: Go to Value in Next Pass")
    window.page.get_by_text("Ln 10, Col 3").wait_for()
    window.run_command("MLIR Lens: Go to Value in Next Pass")
    window.find_notification("No later pass has this function").wait_for()

    window.run_command("MLIR Lens: Diff Function with Previous Pass")
    window.page.get_by_role("tab", name="CSE (line 2) ↔ LowerAffine (line 8)").wait_for()
    diff = window.page.locator(".monaco-diff-editor")
    diff.locator(".modified .view-line", has_text="arith.muli").first.wait_for()
    diff.locator(".view-line:visible", has_text="affine.apply").first.wait_for()
    window.run_command("View: Close All Editors")


def test_fix_all_command(window):
    path = open_sample(window, "fix_all.mlir")
    window.run_command("MLIR Lens: Fix All")
    window.find_line(r"\(d0 mod 5\)").wait_for()
    window.find_notification("applied 2 fixes").wait_for()
    assert window.save_file(path) == TEXT_AFTER_FIX_ALL

    window.run_command("MLIR Lens: Fix All")
    window.page.get_by_text("MLIR Lens: nothing to fix").first.wait_for()


def test_fix_all_says_why_it_skips_a_file(window):
    window.open_file("lit_test.mlir", "// RUN: mlir-opt %s\n" + TEXT)
    window.find_line(LOOP_HINT).wait_for()
    window.run_command("MLIR Lens: Fix All")
    window.find_notification("as it has RUN: lines").wait_for()

    window.open_file("syntax_error.mlir", TEXT + "%bad = 17\n")
    window.editor.locator(".squiggly-error").first.wait_for()
    window.run_command("MLIR Lens: Fix All")
    window.find_notification("as it has a syntax error").wait_for()


def test_verifier_failure_is_a_persistent_warning(window):
    path = open_sample(window, "unverified.mlir")
    window.write_settings(
        {"mlirLens.verifier.command": ["no-such-opt"], "mlirLens.hints.ranges": False}
    )
    window.find_line("scf.for %i ×16 = %c0").wait_for()
    window.click_word("return", "%lane")
    window.page.keyboard.press("End")
    window.page.keyboard.insert_text(" // edited")
    window.save_file(path)
    window.find_notification("mlirLens.verifier.command").wait_for()
    window.editor.locator(".squiggly-warning").first.wait_for()


def test_fix_on_save(window):
    path = open_sample(window, "on_save.mlir")
    on_save = {"editor.codeActionsOnSave": {"source.fixAll": "explicit"}}
    window.write_settings({"[mlir]": on_save, "mlirLens.hints.ranges": False})
    window.find_line("scf.for %i ×16 = %c0").wait_for()  # Shows that VS Code has read the settings.

    window.click_word("return", "%lane")
    window.page.keyboard.press("End")
    window.page.keyboard.insert_text(" // edited")
    assert "(d0 mod 5)" in window.save_file(path)


def test_a_setting_takes_effect_at_once(window):
    open_sample(window, "settings.ttgir")
    window.write_settings({"mlirLens.hints.divisibility": False})
    window.find_line(r"scf.for %i \[0, 48\] = %c0").wait_for()


def test_a_pasted_dump_gets_hints(window):
    window.run_command("File: New Untitled Text File")
    window.page.locator('.editor-instance .monaco-editor[data-uri^="untitled:"]').wait_for()
    window.run_command("Change Language Mode")
    window.select_quick_pick("MLIR")
    window.paste_text("// -----// IR Dump After CSE (cse) //----- //\n" + TEXT)
    window.find_line(LOOP_HINT).wait_for()


def test_a_missing_python_says_what_to_do(window):
    open_sample(window, "python.mlir")
    window.write_settings({"mlirLens.python.path": "${workspaceFolder}/no-python"})
    window.find_notification("was not found. Correct mlirLens.python.path").wait_for()

    write_script(window.workspace_directory / ".venv/bin/python", f'exec "{sys.executable}" "$@"')
    window.write_settings({"mlirLens.python.path": ".venv/bin/python"})
    open_sample(window, "python_again.mlir")


def test_a_server_that_fails_or_hangs_can_be_replaced(window, tmp_path):
    open_sample(window, "failing.mlir")
    window.write_settings({"mlirLens.server.command": ["false"]})
    window.find_notification('"false" did not run as a language server').wait_for()
    assert window.page.locator(".notification-toast", has_text="MLIR Lens").count() == 1

    marker = tmp_path / "has-started"
    silent = write_script(tmp_path / "silent", f'touch "{marker}"; exec cat > /dev/null')
    window.write_settings({"mlirLens.server.command": [str(silent)]})
    wait_until(marker.exists, "the silent server")
    window.write_settings({})
    open_sample(window, "replaced.mlir")


def test_another_server_restart_crash_and_log(window, tmp_path):
    starts = tmp_path / "starts"
    starts.touch()
    script = f'echo $$ >> "{starts}"; exec "{sys.executable}" -I -m mlir_lens.server "$@"'
    server = write_script(tmp_path / "own-server", script)
    open_sample(window, "bundled.mlir")

    def wait_for_start(number):
        wait_until(lambda: len(starts.read_text().split()) == number, f"start {number}")
        open_sample(window, f"start_{number}.mlir")
        return int(starts.read_text().split()[-1])

    window.write_settings({"mlirLens.server.command": [str(server), "serve"]})
    wait_for_start(1)
    window.run_command("MLIR Lens: Restart Server")
    os.kill(wait_for_start(2), signal.SIGKILL)
    window.find_notification("has stopped").get_by_role("button", name="Restart").click()
    wait_for_start(3)

    window.run_command("MLIR Lens: Show Log")
    panel = window.page.locator(".part.panel")
    panel.get_by_placeholder("Filter").fill("own-server")
    panel.locator(".view-line").filter(has_text="own-server").first.wait_for()
    window.run_command("View: Toggle Panel Visibility")
