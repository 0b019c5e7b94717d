"""Checkers for snippets with a cursor mark. Where MLIR is installed, it must accept each result."""

import re
import shutil
import subprocess
from itertools import pairwise
from textwrap import dedent, indent

from mlir_lens.analysis.rewrites.fix_all import compute_fix_all_edits, fix_all
from mlir_lens.analysis.rewrites.suggest import compute_actions, get_suggestion, is_candidate
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document, Span

CURSOR = "‸"

_HEADER = """\
func.func @f(%x: index, %y: index, %n: index, %m: memref<?xindex>, %word: i32, %p: i1) {
"""
_CONSTANTS = "".join(
    f"  %c{n} = arith.constant {n} : index\n" for n in (0, 1, 2, 4, 8, 16, 20, 128)
)


def build_program(snippet):
    """Return `snippet`, wrapped in a function below its aliases unless it has a function."""
    text = dedent(snippet).lstrip("\n").rstrip(" ")
    text += "" if text.endswith("\n") else "\n"
    if "func" in text:
        return text
    lines = text.splitlines(keepends=True)
    aliases = "".join(line for line in lines if line.lstrip(CURSOR).startswith("#"))
    body = "".join(line for line in lines if not line.lstrip(CURSOR).startswith("#"))
    return f"{aliases}{_HEADER}{_CONSTANTS}{indent(body, '  ')}  return\n}}\n"


def check_fix(before, after, title=None):
    """Assert that the preferred fix at the cursor of `before` produces `after`."""
    text, actions = get_actions_at_cursor(before)
    fix = next(fix for fix in actions if not fix.is_refactoring)
    assert not fix.is_assumed
    check_edits(text, fix.edits, after)
    assert title in (None, fix.title)


def check_action(before, title, after):
    text, actions = get_actions_at_cursor(before)
    by_title = {fix.title: fix for fix in actions}
    assert title in by_title
    check_edits(text, by_title[title].edits, after)
    return by_title[title]


def check_no_fix(snippet):
    assert [fix.title for fix in get_actions_at_cursor(snippet)[1] if not fix.is_refactoring] == []


def check_fix_all(before, after=None):
    """Assert that fix-all turns `before` into `after`, by default `before` itself."""
    text = build_program(before)
    check_same_program(run_fix_all(text), build_program(before if after is None else after))
    check_still_accepted(text, run_fix_all(text))


def check_edits(text, edits, after):
    result = apply_checked_edits(text, edits)
    check_same_program(result, build_program(after))
    check_still_accepted(text, result)


def check_same_program(actual, expected):
    """Compare the texts, except for unused constants of `build_program` that `actual` lacks."""
    for line in _CONSTANTS.splitlines(keepends=True):
        if line not in actual and len(re.findall(rf"{line.split()[0]}\b", expected)) == 1:
            expected = expected.replace(line, "")
    assert actual == expected


def check_still_accepted(before, after):
    tool = shutil.which("iree-opt" if "util." in before else "mlir-opt-22")
    if tool and (error_message := get_verifier_error(tool, after)):
        assert get_verifier_error(tool, before), error_message


def get_actions_at_cursor(snippet):
    """Return the text and the actions at the cursor. The first must match the diagnostic."""
    marked = build_program(snippet)
    lines = marked[: marked.index(CURSOR)].split("\n")
    cursor, text = (len(lines) - 1, len(lines[-1])), marked.replace(CURSOR, "")
    analysis = Analysis(Document(text))
    actions = compute_actions(analysis, Span(cursor, cursor))
    op = analysis.document.get_op_at(cursor)
    suggestion = get_suggestion(analysis, op) if is_candidate(op) else None
    quick_fixes = [(f.span, f.code, f.title, f.is_assumed) for f in actions if not f.is_refactoring]
    assert suggestion == next(iter(quick_fixes), None)
    return text, actions


def run_fix_all(text, index_width=64):
    """Return `text` after `fix`, which must be idempotent and agree with the editor's fix-all."""
    result = fix_all(text, index_width).text
    batches = compute_fix_all_edits(Analysis(Document(text), index_width))
    assert apply_checked_edits(text, [edit for batch in batches for edit in batch]) == result
    assert fix_all(result, index_width)[:2] == (result, 0)
    return result


def apply_checked_edits(text, edits):
    document = Document(text)
    spans = sorted(edit.span for edit in edits)
    assert all(a.end <= b.start for a, b in pairwise(spans))
    for span, new in sorted(edits, reverse=True):
        document.apply_edit(span, new)
    return document.text


def get_verifier_error(tool, text):
    """Return the error output of the verifier `tool` for `text`, or "" if it is valid."""
    command = [tool, "--allow-unregistered-dialect", "--split-input-file", "-o", "-"]
    run = subprocess.run(command, input=text.encode(errors="surrogateescape"), capture_output=True)
    return (run.stderr.decode(errors="replace") or "failed") if run.returncode else ""


def walk_actions(text):
    """Yield the code actions of each line of `text`."""
    analysis = Analysis(Document(text))
    for line in range(analysis.document.line_count):
        yield from compute_actions(
            analysis, Span((line, 0), (line, len(analysis.document.get_line(line))))
        )
