import contextlib
import json
import os
import pty
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.server.cli.conftest import COMMAND
from tests.server.cli.samples import (
    CLEAN,
    DIVIDES_BY_ZERO,
    FILE_VARIANTS,
    PADDING,
    UNSIMPLIFIED,
    WITH_TYPO,
)
from tests.support.tools import require_program


def get_json_fields(result, *keys):
    return [tuple(each[key] for key in keys) for each in json.loads(result.stdout)]


def test_clean_file_prints_nothing(cli):
    result = cli("check", "-", stdin=CLEAN)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    assert cli("check", "-", "--format", "json", stdin=CLEAN).stdout == "[]\n"


def test_text_quotes_the_line_and_its_notes(cli, write):
    write("a.mlir", CLEAN.replace("  return", "  %c16 = arith.constant 1 : index\n  return"))
    result = cli("check", "a.mlir")
    assert result.stdout == (
        "a.mlir:4:3: error: redefinition of value '%c16' [redefined-value]\n"
        "    4 |   %c16 = arith.constant 1 : index\n"
        "      |   ^~~~\n"
        "a.mlir:2:3: note: previously defined here\n"
        "    2 |   %c16 = arith.constant 16 : index\n"
        "      |   ^~~~\n"
    )
    assert (result.returncode, result.stderr) == (1, "1 error in 1 file\n")


def test_caret_lines_up_under_tabs_and_wide_characters(cli):
    lines = cli("check", "-", stdin='\tfoo.bar "漢e\u0301", %x\n').stdout.splitlines()
    assert lines[2] == "      | \t" + " " * len('foo.bar "..e", ') + "^~"


def test_long_line_is_clipped_and_escapes_are_replaced(cli):
    text = f'foo.bar "{"a" * 5000}", %x // \x1b[2J{"b" * 5000}\n'
    _, source, caret = cli("check", "-", stdin=text).stdout.splitlines()
    assert len(source) < 250
    assert source.index("%x") == caret.index("^~")
    assert "\x1b" not in source


def test_json(cli):
    assert json.loads(cli("check", "-", "--format", "json", stdin=WITH_TYPO).stdout) == [
        {
            "path": "<stdin>",
            "line": 4,
            "column": 10,
            "endLine": 4,
            "endColumn": 15,
            "severity": "error",
            "code": "undefined-value",
            "message": "use of undefined value '%sixe'; did you mean '%size'?",
            "fixable": False,
        }
    ]


def test_github_annotations_are_escaped(cli, write):
    write("a,b:c\n.mlir", WITH_TYPO)
    assert cli("check", ".", "--format", "github").stdout == (
        "::error file=a%2Cb%3Ac%0A.mlir,line=4,endLine=4,col=10,endColumn=15,title=undefined-value"
        "::use of undefined value '%25sixe'; did you mean '%25size'?\n"
        "a,b:c\ufffd.mlir:4:10: error: use of undefined value '%sixe'; did you mean '%size'? "
        "[undefined-value]\n"
    )


@pytest.mark.parametrize("name", ["::error::a.mlir", " ::error::a.mlir", "a##[error]b.mlir"])
def test_plain_github_line_is_not_a_workflow_command(cli, write, name):
    write(name, WITH_TYPO)
    _, plain_line = cli("check", name, "--format", "github").stdout.splitlines()
    assert not plain_line.lstrip().startswith("::")
    assert "##[" not in plain_line


@pytest.mark.parametrize("save", FILE_VARIANTS.values(), ids=FILE_VARIANTS)
def test_file_variant_changes_nothing(cli, write, save):
    write("saved.mlir", save(UNSIMPLIFIED + WITH_TYPO))
    result = cli("check", "saved.mlir", "--format", "json")
    assert get_json_fields(result, "line", "column", "code") == [
        (1, 8, "simplify-map"),
        (5, 10, "undefined-value"),
    ]


@pytest.mark.parametrize(
    ("text", "flags", "status", "severities"),
    [
        (UNSIMPLIFIED, ["--fail-on-warnings"], 0, ["hint"]),
        (UNSIMPLIFIED, ["--no-hints"], 0, []),
        (DIVIDES_BY_ZERO, [], 0, ["warning"]),
        (DIVIDES_BY_ZERO, ["--fail-on-warnings"], 1, ["warning"]),
        (WITH_TYPO + UNSIMPLIFIED, ["--ignore", "simplify-map,undefined-value"], 0, []),
    ],
)
def test_flags(cli, text, flags, status, severities):
    result = cli("check", "-", "--format", "json", *flags, stdin=text)
    assert (result.returncode, get_json_fields(result, "severity")) == (
        status,
        [(s,) for s in severities],
    )


@pytest.mark.parametrize("jobs", [1, 2])
def test_directories_are_walked_in_order_past_a_bad_file(cli, write, jobs):
    for name in ("src/b.mlir", "src/a.ttir", "src/sub/c.mlir", "src/.git/d.mlir", "src/e.txt"):
        write(name, WITH_TYPO + PADDING)
    write("src/ab.mlir", b"\0")
    result = cli("check", "src", "src/b.mlir", "--format", "json", "--jobs", jobs)
    assert get_json_fields(result, "path") == [
        ("src/a.ttir",),
        ("src/b.mlir",),
        ("src/sub/c.mlir",),
    ]
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)


def test_terminal_gets_colour_and_progress(write, tmp_path):
    write("a.mlir", CLEAN)
    write("b.mlir", WITH_TYPO)
    screen, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
    subprocess.run([*COMMAND, "check", tmp_path], stdout=terminal, stderr=terminal, env=environment)
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    assert b"file 2 of 2" in shown
    assert b"\x1b[1;31merror:\x1b[0m" in shown


def test_verifier_adds_only_what_we_miss(cli):
    op = "vector.transpose %x, [1, 1] : vector<2x2xf32> to vector<2x2xf32>"
    text = f"{WITH_TYPO}// -----\nfunc.func @g(%x: vector<2x2xf32>) {{\n  {op}\n  return\n}}\n"
    verifier = f"{require_program('mlir-opt-22')} --allow-unregistered-dialect"
    result = cli("check", "-", "--format", "json", "--verifier", verifier, stdin=text)
    assert get_json_fields(result, "line", "code") == [(4, "undefined-value"), (8, "verifier")]


def test_failing_verifier_does_not_hide_our_errors(cli):
    result = cli("check", "-", "--format", "json", "--verifier", "false", stdin=WITH_TYPO)
    assert (result.returncode, get_json_fields(result, "code")) == (2, [("undefined-value",)])
    assert result.stderr == "mlir-lens: <stdin>: the verifier false failed with status 1\n"


def test_pre_commit_hooks_are_valid_calls(cli, write):
    hooks = (Path(__file__).parents[3] / ".pre-commit-hooks.yaml").read_text().splitlines()
    check, fix = (shlex.split(line)[2:] for line in hooks if line.startswith("  entry: mlir-lens "))
    path = write("a.mlir", UNSIMPLIFIED)
    assert cli(*check, path, write("b.mlir", WITH_TYPO)).returncode == 1
    assert cli(*fix, path).returncode == 0
    assert path.read_text() != UNSIMPLIFIED


def test_large_file_is_sharded_with_the_same_result(cli, write):
    write("a.mlir", "".join(WITH_TYPO.replace("@f", f"@f{n}") + PADDING for n in range(12)))
    alone, shared = (cli("check", "a.mlir", "--jobs", jobs) for jobs in (1, 2))
    assert (shared.stdout, shared.stderr) == (alone.stdout, "12 errors in 1 file\n")
