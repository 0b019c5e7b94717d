"""A workspace names programs, and none runs until the user trusts it."""

from tests.editors.code_server import open_window, write_json
from tests.editors.files import TEXT, write_script

REPORT = "cat > /dev/null; echo '<stdin>:10:3: error: {}' >&2; exit 1"


def test_only_program_settings_require_trust(vsix, tmp_path):
    directory = tmp_path / "project"
    marker = tmp_path / "has-run"
    workspace_program = write_script(
        directory / "tool", f'touch "{marker}"; {REPORT.format("workspace verifier")}'
    )
    user_program = write_script(tmp_path / "verifier", REPORT.format("user verifier"))
    write_json(
        tmp_path / "vscode/data/Machine/settings.json",
        {"mlirLens.verifier.command": [str(user_program)]},
    )
    unrestricted = {"mlirLens.hints.ranges": False}
    # Both ways to spell a setting: VS Code itself restricts only the dotted one.
    verifier = {"mlirLens.verifier": {"command": [str(workspace_program)]}}
    launch = {
        "mlirLens.python.path": str(workspace_program),
        "mlirLens.server": {"command": [str(workspace_program)]},
    }
    (directory / "Ops.td").touch()
    tablegen = {"mlirLens.tablegen": {"command": [str(workspace_program)], "files": ["Ops.td"]}}
    write_json(directory / ".vscode/settings.json", unrestricted | verifier | launch | tablegen)

    with open_window(tmp_path / "vscode", vsix, directory, is_trusted=False) as window:
        path = window.open_file("a.mlir", TEXT)
        window.find_line("scf.for %i ×16 = %c0").wait_for()
        save_and_expect_error(window, path, "user verifier")
        assert not marker.exists()

        window.write_settings(unrestricted | verifier)
        window.run_command("Workspaces: Manage Workspace Trust")
        trust_page = window.page.locator(".workspace-trust-editor")
        trust_page.locator(".monaco-button").filter(has_text="Trust").first.click()
        trust_page.get_by_text("You trust this folder").wait_for()
        window.run_command("View: Close All Editors")
        path = window.open_file("b.mlir", TEXT)
        window.find_line("scf.for %i ×16 = %c0").wait_for()
        save_and_expect_error(window, path, "workspace verifier")


def save_and_expect_error(window, path, message):
    window.click_word("return", "%lane")
    window.page.keyboard.press("End")
    window.page.keyboard.insert_text(" // edited")
    window.save_file(path)
    window.editor.locator(".squiggly-error").first.wait_for()
    window.page.keyboard.press("F8")
    window.editor.locator(".marker-widget").filter(has_text=message).wait_for()
