"""A compiler or CI log gives the ops of its clean IR, at their real positions, and no error."""

import random
import re
from pathlib import Path

import pytest

from mlir_lens.analysis.rewrites.fix_all import fix_all
from mlir_lens.parser import Document

from .checks import collect_errors, collect_ops
from .test_edits import check_random_edits

LOGS = {path.stem: path.read_text() for path in sorted(Path(__file__).parents[1].glob("logs/*"))}
BANNER = "// -----// IR Dump After CSE (cse) //----- //\n"
FUNCTION = (
    "func.func @f(%a: index) -> index {\n  %0 = arith.addi %a, %a : index\n  return %0 : index\n}\n"
)
MODULE = "module {\n" + "".join(f"  {line}\n" for line in FUNCTION.splitlines()) + "}\n"
PREFIXES = [
    "",
    "2026-01-07T02:23:35.1234567Z ",
    "build\tRun tests\t2026-01-07T02:23:35.1234567Z ",
    "2026-01-07T02:23:35.123456Z 01E ",
    "[2026-01-07T02:23:35.123Z] ",
    "02:23:35  ",
    "#12 0.345 ",
    "Jan  7 02:23:35 host build[41]: ",
    "2026-01-07 02:23:35,123 - jit.compiler - INFO - ",
    "01/07/2026 02:23:35 AM ",
    "[I 02:23:35.123] ",
    "[Wed Jan  7 02:23:35 UTC 2026] ",
    "I0107 02:23:35.123456   123 dump.cc:45] ",
    "1767752615.123 ",
    "12: ",
    "\x1b[32m[rank0]:\x1b[0m ",
]
MESSAGES = [
    "a.mlir:1:1: warning: unused\nfunc.func @g() {\n^\n",
    'loc("a.py":1:2): error: failed\n',
    '<unknown>:0: note: see current operation: \n"a.b"(%x) ({\n  a.c %x\n}) : (i1) -> ()\n',
    f"==={'-' * 73}===\n  Total Execution Time: 0.0014 seconds\n\n    0.0007 ( 53.1%)  Parser\n",
    "Stack dump:\n0.\tProgram arguments: mlir-opt a.mlir\n #0 0x00007f llvm::sys::Print(int)\n",
    'Traceback (most recent call last):\n  File "a.py", line 1\n    module.run(x)\nKeyError: 1\n',
    "##[group]Run mlir-opt a.mlir\nshell: /usr/bin/bash -e {0}\n##[endgroup]\n",
    "Pass Manager with 1 passes:\nbuiltin.module(\n  func.func(\n    cse\n  )\n)\n",
    "Operations encountered:\n-----------------------\n  arith.addi     , 1\n",
    "Running tests...\nDone in 3s\n",
]


def get_op_texts(text):
    return [op.text.split() for op in collect_ops(Document(text))]


@pytest.mark.parametrize("name", LOGS)
def test_log_has_no_error_and_reparses_incrementally(name):
    document = Document(LOGS[name])
    assert collect_ops(document)
    assert collect_errors(document) == []
    rng = random.Random(name)
    for _ in range(6):
        check_random_edits(LOGS[name], rng, 10)


@pytest.mark.parametrize("prefix", PREFIXES)
@pytest.mark.parametrize("message", MESSAGES)
def test_log_gives_the_ops_of_clean_ir(prefix, message):
    lines = (message + BANNER + FUNCTION + message + MODULE + message).splitlines(keepends=True)
    text = "".join(prefix + line for line in lines)
    document = Document(text)
    assert collect_errors(document) == []
    assert get_op_texts(text) == get_op_texts(FUNCTION + MODULE)
    assert [len(section.items) for section in document.sections] == [0, 1, 1]
    for op in collect_ops(document):
        assert document.get_line(op.line).startswith(op.text.split()[0], op.column)
    diagnostics = collect_errors(Document(text.replace("return %0", "return %1")))
    assert [message for _, message in diagnostics] == ["undefined %1"] * 2


@pytest.mark.parametrize("escape", ["\x1b[2J", "\x1b[31mred\x1b[0m", "\x1b]0;title\x07"])
@pytest.mark.parametrize(
    "line",
    ["a.b // {}", "  a.b // {}", "\ufeff// {}", 'a.b "{}"', 'a.b "//" // "{}', 'a.b "{}'],
)
def test_escape_code_in_string_or_comment_does_not_hide_errors(line, escape):
    text = f'{line}\na.use "x", %undefined\n'
    document = Document(text.format(escape))
    assert document.ir_lines == document.lines
    assert collect_errors(document) == collect_errors(Document(text.format("text")))
    assert collect_errors(document)[-1] == ((1, 11), "undefined %undefined")


@pytest.mark.parametrize("dump", [FUNCTION, MODULE])
@pytest.mark.parametrize("gap", ["", "\n\n"])
def test_final_module_is_a_section(dump, gap):
    sections = Document(BANNER + dump + gap + MODULE).sections
    assert [(len(each.items), bool(each.banner)) for each in sections] == [(1, True), (1, False)]


@pytest.mark.parametrize(
    "location",
    ["[unknown]", '"x"(#loc2)', '<"m">[a b.py:1:2 to 3:4, "n"]', '"f"(a.py:1:2)\n at b.py:3:4'],
)
def test_pretty_locations_are_skipped(location):
    text = FUNCTION.replace("index\n", f"index {location}\n").replace(
        "index)", f"index {location})"
    )
    text = text.replace("}\n", "} a.mlir:1:1\n")
    assert collect_errors(Document(text)) == []
    assert [re.sub(r"\s", "", op.text) for op in collect_ops(Document(text))] == [
        "".join(words) for words in get_op_texts(FUNCTION)
    ]


@pytest.mark.parametrize("name", LOGS)
def test_fix_keeps_log_text(name):
    def get_log_text(text):
        document = Document(text)
        pairs = zip("".join(document.lines), "".join(document.ir_lines), strict=True)
        return [real for real, masked in pairs if real != masked]

    fixed = fix_all(LOGS[name]).text
    assert fixed != LOGS[name]
    assert get_log_text(fixed) == get_log_text(LOGS[name])
    assert collect_errors(Document(fixed)) == []


def test_prose_is_an_error_without_a_dump():
    assert collect_errors(Document("Running tests...\n" + FUNCTION)) == [
        ((0, 0), "expected an operation")
    ]


def test_pretty_location_of_an_induction_variable_is_skipped():
    loop = "func.func @f() {\n  affine.for %i a:2:14 = 0 to 8 {\n    a.use %i\n  }\n} a:1:1\n"
    assert collect_errors(Document(loop)) == []
    assert get_op_texts(loop)[1] == ["affine.for", "%i", "=", "0", "to", "8", "{...}"]
