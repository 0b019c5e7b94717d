"""The plugin in the oldest and the newest Neovim that we support."""

import re
import shutil
import subprocess

import pytest

from mlir_lens.server import __version__
from mlir_lens.server.lsp.settings import OPTIONS, parse_settings
from tests.editors.files import (
    DUMP,
    NEOVIM_PLUGIN,
    REPOSITORY,
    TEXT,
    TEXT_AFTER_FIX_ALL,
    TEXT_AFTER_FOLD,
    write_script,
)
from tests.editors.neovim import SERVER_DIRECTORY, Neovim, enable_plugin
from tests.support.tools import require_program

OPEN = 'vim.cmd.edit("sample.mlir") user.wait_for_client()\n'
GET_LOOP_HINT = 'return user.get_text_before_hint("×16 [0, 48]")'
LOOP_HEADER = "  scf.for %i"


@pytest.fixture(params=["nvim-0.11", "nvim"])
def neovim(request, tmp_path):
    program = require_program(request.param)
    if re.match(rb"NVIM v0\.(\d|10)\.", subprocess.check_output([program, "--version"])):
        pytest.skip(f"{program} is older than 0.11")
    return Neovim(program, tmp_path)


@pytest.fixture
def checkout(tmp_path):
    """The plugin in a checkout that has no `.venv`."""
    shutil.copytree(NEOVIM_PLUGIN, tmp_path / "checkout" / "editors" / "neovim")
    return tmp_path / "checkout"


def get_manual_example(word):
    manual = (REPOSITORY / "docs" / "editors.md").read_text(encoding="utf-8")
    return next(code for code in re.findall(r"(?s)```lua\n(.*?)```", manual) if word in code)


def get_help_example(word):
    page = (NEOVIM_PLUGIN / "doc" / "mlir-lens.txt").read_text(encoding="utf-8")
    return next(code for code in re.findall(r"(?s)>lua\n(.*?)\n<", page) if word in code)


def test_pass_commands(neovim):
    neovim.sample.write_text(DUMP, encoding="utf-8")
    hover, previous, following, message, sides = neovim.run_lua(
        OPEN
        + """
        local function run_command(name)
          user.messages = {}
          vim.cmd(name)
          user.get_first_message()
          return vim.api.nvim_win_get_cursor(0)
        end
        user.move_cursor_to("%after :")
        local hover = user.get_hover()
        local previous = run_command("MlirLensPreviousPass")
        local following = run_command("MlirLensNextPass")
        run_command("MlirLensNextPass")
        vim.cmd.MlirLensDiffPass()
        user.wait_until("the diff", function() return vim.wo.diff end)
        local sides = vim.tbl_map(function(window)
          local lines = vim.fn.getbufline(vim.api.nvim_win_get_buf(window), 1, "$")
          return vim.wo[window].diff and lines
        end, vim.api.nvim_tabpage_list_wins(0))
        return hover, previous, following, user.messages[1], sides
        """
    )
    assert "Previous pass: CSE (line 3)" in hover
    assert (previous, following) == ([3, 2], [10, 2])
    assert message == "mlir-lens: No later pass has this function."
    assert sides == [DUMP.splitlines()[1:5], DUMP.splitlines()[7:]]


def test_hint_hover_fix_and_error(neovim):
    before_hint, hover, fixed, error = neovim.run_lua(
        OPEN
        + """
        local before_hint = user.get_text_before_hint("(always 16)")
        user.move_cursor_to("%i =")
        local hover = user.get_hover()
        user.move_cursor_to("affine.min")
        user.apply_quick_fix("Fold to 16")
        local fixed = user.get_text()
        vim.cmd("%substitute/return %lane/return %lame/ | write")
        return before_hint, hover, fixed, user.get_first_error()
        """
    )
    assert before_hint.endswith('"é🙂"} : () -> () %size')
    assert "%i : index" in hover
    assert "multiple of 16" in hover
    assert fixed == TEXT_AFTER_FOLD
    assert (error["code"], error["text"]) == ("undefined-value", "%lame")


def test_fix_all_is_one_undo_step(neovim):
    fixed, messages, undone = neovim.run_lua(
        OPEN
        + """
        vim.cmd("MlirLensFixAll | MlirLensFixAll")
        local fixed = user.get_text()
        vim.cmd("silent undo")
        return fixed, user.messages, user.get_text()
        """
    )
    assert (fixed, undone) == (TEXT_AFTER_FIX_ALL, TEXT)
    assert messages == ["mlir-lens: applied 2 fixes", "mlir-lens: nothing to fix"]


@pytest.mark.parametrize(
    ("line", "reason"), [("// RUN: mlir-opt %s", "RUN: lines"), ("%bad = 17", "syntax error")]
)
def test_fix_all_says_why_it_skips_a_buffer(neovim, line, reason):
    script = f'vim.fn.append(0, "{line}") vim.cmd("MlirLensFixAll") '
    text, [message] = neovim.run_lua(OPEN + script + "return user.get_text(), user.messages")
    assert text == f"{line}\n{TEXT}"
    assert reason in message


def test_fix_all_includes_pending_changes(neovim):
    typing = 'vim.fn.append(0, "// New") vim.cmd("MlirLensFixAll") return user.get_text()'
    assert neovim.run_lua(OPEN + typing) == ["// New\n" + TEXT_AFTER_FIX_ALL]


def test_fix_on_save_keeps_line_ends(neovim):
    neovim.sample.write_text(TEXT, encoding="utf-8", newline="\r\n")
    neovim.run_lua(OPEN + "vim.cmd.write()", init=enable_plugin() + get_help_example("BufWritePre"))
    assert neovim.sample.read_bytes().decode() == TEXT_AFTER_FIX_ALL.replace("\n", "\r\n")


def test_a_buffer_without_a_name_gets_fixes_and_errors(neovim):
    fixed, error = neovim.run_lua(
        """
        vim.fn.setline(1, vim.fn.readfile("sample.mlir"))
        vim.cmd.setfiletype("mlir")
        user.wait_for_client()
        vim.cmd("MlirLensFixAll")
        local fixed = user.get_text()
        vim.cmd("%substitute/return %lane/return %lame/")
        return fixed, user.get_first_error()
        """
    )
    assert (fixed, error["text"]) == (TEXT_AFTER_FIX_ALL, "%lame")


def test_tokens_colour_the_file(neovim):
    [types] = neovim.run_lua(
        OPEN + 'return vim.tbl_map(user.get_token_type, { "scf.for", "%c64", "index", "35" })'
    )
    assert len(set(types)) == 4


def test_settings_and_the_users_on_attach(neovim):
    config = """vim.lsp.config("mlir_lens", {
      settings = { mlirLens = { hints = { ranges = false } } },
      on_attach = function() vim.g.has_attached = true end,
    })"""
    lua = OPEN + 'return user.get_text_before_hint("×16"), vim.g.has_attached'
    assert neovim.run_lua(lua, init=enable_plugin() + config) == [LOOP_HEADER, True]


def test_the_help_page_shows_the_default_settings(neovim):
    lua = get_help_example("indexWidth") + " return vim.lsp.config.mlir_lens.settings"
    defaults = {name: option.default for name, option in OPTIONS.items()}
    assert parse_settings(*neovim.run_lua(lua)) == (defaults, [])


def test_the_help_tags_are_current(neovim, checkout):
    tags = checkout / "editors" / "neovim" / "doc" / "tags"
    tags.unlink()
    neovim.run_lua(f"vim.cmd.helptags([[{tags.parent}]])")
    assert tags.read_text() == (NEOVIM_PLUGIN / "doc" / "tags").read_text()


def test_the_documented_setup_without_a_plugin_manager(neovim):
    init = get_manual_example("/path/to").replace("/path/to/mlir-lens", str(REPOSITORY))
    neovim.sample.rename(neovim.sample.with_suffix(".ttir"))
    assert neovim.run_lua('vim.cmd.edit("sample.ttir")' + GET_LOOP_HINT, init=init) == [LOOP_HEADER]


def test_the_documented_lazy_setup_finds_the_server_in_the_checkout(neovim, checkout):
    write_script(checkout / ".venv/bin/mlir-lens", f'exec "{SERVER_DIRECTORY}/mlir-lens" "$@"')
    neovim.sample.rename(neovim.sample.with_suffix(".ttgir"))
    # Run late, as lazy.nvim keeps Neovim from loading plugin/ directories.
    lua = f"""local spec = {get_manual_example("lazy")}
        spec.config({{ dir = [[{checkout}]] }})
        vim.cmd.edit("sample.ttgir")"""
    assert neovim.run_lua(lua + GET_LOOP_HINT, init="-- empty", path="") == [LOOP_HEADER]


def test_a_missing_server_is_reported_and_not_resolved_in_the_project(neovim, checkout):
    for directory in (".", ".venv/bin"):
        write_script(neovim.sample.parent / directory / "mlir-lens", "exit 1")
    message, report = neovim.run_lua(
        'vim.cmd.edit("sample.mlir") return user.get_first_message(), user.get_health_report()',
        init=enable_plugin(checkout / "editors" / "neovim"),
        path=".:.venv/bin:",
    )
    assert f"mlir-lens is not installed. Run `pipx install {checkout}`" in message
    assert "ERROR mlir-lens is not installed" in report


def test_a_relative_verifier_is_not_resolved_in_the_project(neovim):
    write_script(neovim.sample.parent / "build" / "opt", "exit 0")
    config = """vim.lsp.config("mlir_lens", {
      settings = { mlirLens = { verifier = { command = { "build/opt" } } } },
    })"""
    message, report = neovim.run_lua(
        OPEN + "vim.cmd.write() return user.get_first_message(), user.get_health_report()",
        init=enable_plugin() + config,
    )
    assert "build/opt was not found" in message
    assert "ERROR The verifier's path is relative" in report


def test_a_relative_tablegen_command_is_not_resolved_in_the_project(neovim):
    write_script(neovim.sample.parent / "build" / "tblgen", "exit 0")
    path = neovim.sample.with_name("Ops.td")
    path.touch()
    tablegen = f'{{ command = {{ "build/tblgen" }}, files = {{ "{path}" }} }}'
    settings = f"{{ mlirLens = {{ tablegen = {tablegen} }} }}"
    message, report = neovim.run_lua(
        OPEN + "return user.get_first_message(), user.get_health_report()",
        init=enable_plugin() + f'vim.lsp.config("mlir_lens", {{ settings = {settings} }})',
    )
    assert "cannot run build/tblgen" in message
    assert "ERROR The TableGen tool's path is relative" in report


def test_health_of_a_working_setup(neovim):
    [report] = neovim.run_lua(OPEN + "return user.get_health_report()")
    assert f"OK mlir-lens {__version__} at {SERVER_DIRECTORY}" in report
    assert "OK Running, on 1 buffer" in report
    assert not re.search("ERROR|WARNING", report)
