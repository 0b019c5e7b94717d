import asyncio
import os
import sys
import textwrap

import pytest

from mlir_lens.analysis.checks.diagnostic import Diagnostic
from mlir_lens.parser import Document, Span
from mlir_lens.server.verifier import (
    VerifierError,
    deduplicate_verifier_diagnostics,
    verify_document,
)
from mlir_lens.server.verifier_text import parse_messages, prepare_lines
from tests.support.tools import require_program

WRONG_TYPE = """\
func.func @f(%x: f32) -> f64 {
  %y = arith.addf %x, %x : f32
  %z = arith.addf %y, %y : f64
  return %z : f64
}
"""
WRONG_RETURN = "func.func @f(%x: f32) -> f64 {\n  return %x : f32\n}\n"


def run_verifier(command, text, timeout=60):
    return asyncio.run(verify_document(command, Document(text), timeout))


def get_error_tokens(text, *flags):
    """Return the 1-based line and the token of each diagnostic from `mlir-opt`."""
    found = run_verifier([require_program("mlir-opt-22"), *flags], text)
    return [(each.span.start[0] + 1, Document(text).get_text(each.span)) for each in found]


def build_python_command(code):
    return [sys.executable, "-c", textwrap.dedent(code)]


def test_valid_file_has_no_diagnostics():
    assert get_error_tokens("func.func @f() {\n  return\n}\n") == []


def test_error_carries_its_note():
    (error,) = run_verifier([require_program("mlir-opt-22")], WRONG_TYPE)
    assert (error.span, error.severity, error.code) == (((2, 18), (2, 20)), "error", "verifier")
    assert "expects different type" in error.message
    assert error.related == ((((1, 2), (1, 4)), "prior use here"),)


def test_op_is_not_repeated_in_generic_form():
    (error,) = run_verifier([require_program("mlir-opt-22")], WRONG_RETURN)
    assert error.related == ()


@pytest.mark.parametrize(
    "marker",
    [
        "// -----",
        "// -----// IR Dump After CSE (cse) //----- //",
        "// -----// IR Dump Before CSEPass: cse ('func.func' operation: @f) //----- //",
    ],
)
@pytest.mark.parametrize("flags", [(), ("-split-input-file",)])
def test_each_section_is_verified(marker, flags):
    text = f"{marker}\n{WRONG_TYPE}{marker}\n{WRONG_RETURN}"
    assert get_error_tokens(text, *flags) == [(4, "%y"), (9, "return")]


def test_dumped_function_may_call_what_is_not_there():
    caller = "func.func @f() {\n  call @g() : () -> ()\n  return\n}\n"
    assert get_error_tokens(f"{caller}// -----// IR Dump After CSE (cse) //----- //\n{caller}") == [
        (2, "call")
    ]


@pytest.mark.parametrize("ruler", ["// ----------", "// ----", "// see // ----- here"])
def test_dash_line_neither_splits_nor_warns(ruler):
    text = f"!t = f32\n{ruler}\nfunc.func private @f(!t)\n// -----\n{WRONG_RETURN}"
    assert get_error_tokens(text) == [(6, "return")]


@pytest.mark.parametrize("before", ["é", "漢字😀", "\t", "\udcff"])
def test_columns_count_characters(before):
    text = f'func.func @f(%x: f32 {{a.b = "{before}"}}) {{ return %x : f64 }}\n'
    (error,) = run_verifier([require_program("mlir-opt-22")], text)
    assert error.span.start == (0, text.rindex("%x"))


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_byte_order_mark_and_line_ends(newline):
    assert get_error_tokens("\ufeff" + WRONG_TYPE.replace("\n", newline)) == [(3, "%y")]


@pytest.mark.parametrize(
    "location",
    [
        'loc("model.py":30:4)',
        'loc("<stdin>":1:1)',
        "loc(unknown)",
        'loc(fused["a)", "b"("c":1:1)])',
    ],
)
def test_error_stays_on_an_op_with_a_location(location):
    assert get_error_tokens(WRONG_RETURN.replace("%x : f32", f"%x : f32 {location}")) == [
        (2, "return")
    ]


@pytest.mark.parametrize(
    "line",
    [
        '#loc = loc("a.py":1:2)',
        '"a.b"() {at = [loc(unknown), loc("a")], text = "x loc(unknown)"} : () -> ()',
        "%m = memref.alloc() : memref<f32>",
    ],
)
def test_other_locations_stay(line):
    assert prepare_lines(Document(line)) == [line]


def test_expected_error_is_not_reported():
    assert (
        get_error_tokens(
            WRONG_RETURN.replace("  return", "  // expected-error@+1 {{type}}\n  return")
        )
        == []
    )


def test_run_line_is_not_run(tmp_path):
    assert get_error_tokens(f"// RUN: touch {tmp_path}/ran\n") == []
    assert not (tmp_path / "ran").exists()


def test_arguments_reach_the_tool_without_a_shell():
    command = [
        *build_python_command("import sys; sys.exit('error: ' + sys.argv[1])"),
        "$HOME; echo *",
    ]
    assert [each.message for each in run_verifier(command, "")] == ["$HOME; echo *"]


def test_older_tools_count_lines_from_the_marker():
    lines = ["", "// -----", "a.b %x"]
    (error,) = parse_messages("within split at <stdin>:2 offset :2:5: error: no\n", lines)
    assert error.span == ((2, 4), (2, 6))


def test_messages_from_other_files_go_on_the_first_line():
    found = parse_messages("<unknown>:0: remark: one\nspec.mlir:7:1: warning: two\n", ["", ""])
    assert [(each.span.start, each.severity, each.message) for each in found] == [
        ((0, 0), "information", "one"),
        ((0, 0), "warning", "spec.mlir:7:1: two"),
    ]


@pytest.mark.parametrize(
    ("command", "error_message"),
    [
        (["no-such-verifier"], "no-such-verifier was not found"),
        ([os.path.dirname(__file__)], "could not start"),
        (build_python_command("import os; os.kill(os.getpid(), 9)"), r"crashed \(Killed"),
        (
            build_python_command("import sys\nwhile True: sys.stderr.write('x' * 10**6)"),
            "more than 100 MB",
        ),
        (build_python_command("raise SystemExit('bad flag')"), "failed with status 1: bad flag"),
    ],
)
def test_failing_tool_gives_one_message(command, error_message):
    with pytest.raises(VerifierError, match=error_message):
        run_verifier(command, "// A tool need not read all of its input.\n" * 10_000)


def test_hanging_tool_is_stopped():
    with pytest.raises(VerifierError, match=r"did not finish in 0\.2 s"):
        run_verifier(
            build_python_command("import time; time.sleep(600)"),
            "// unread\n" * 100_000,
            timeout=0.2,
        )


async def test_cancelling_ends_what_the_tool_started(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    command = ["sh", "-c", 'sleep 100 > "$0" & wait', str(pipe)]
    task = asyncio.create_task(verify_document(command, Document(""), 600))
    with await asyncio.to_thread(open, pipe) as held_by_sleep:
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert await asyncio.wait_for(asyncio.to_thread(held_by_sleep.read), 60) == ""


def test_error_that_we_report_too_is_shown_once():
    def build_error(line, code):
        return Diagnostic(Span((line, 0), (line, 1)), "error", code, "")

    verified, ours = (
        [build_error(1, "verifier"), build_error(2, "verifier")],
        [build_error(1, "undefined-value")],
    )
    assert deduplicate_verifier_diagnostics(verified, ours, frozenset()) == [
        build_error(2, "verifier")
    ]
    assert deduplicate_verifier_diagnostics(verified, ours, frozenset({"verifier"})) == []


def test_diagnostics_and_notes_are_capped():
    messages = "warning: w\n" * 150 + "error: e\n" + "note: n\n" * 50
    *warnings, error, summary = parse_messages(messages, [""])
    assert (len(warnings), error.severity, len(error.related)) == (100, "error", 10)
    assert summary.message.startswith("verifier diagnostics omitted: 50;")


def test_filtered_diagnostics_do_not_count_toward_the_cap():
    messages = "error: expected\n" * 150 + "error: new\n"
    (error,) = parse_messages(messages, [""], lambda each: each.message == "new")
    assert error.message == "new"
