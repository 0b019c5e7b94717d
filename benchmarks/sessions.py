"""Scripted editing sessions that time any MLIR language server from outside.

Each returns lists of samples by measure. docs/benchmarks.md defines the measures.
"""

import random
import re
import subprocess
from collections import defaultdict

from benchmarks.lsp_client import ERROR_SEVERITY, LanguageClient, OpenDocument, ServerError
from benchmarks.programs import SERVER, count_diagnostics
from benchmarks.timing import Stopwatch, iterate_within_budget, time_call

CONSTANT = re.compile(r"\s*(%[\w.$-]+) = arith\.constant (\d+) : index")
RESULT = re.compile(r"(\s*)%[\w.$-]+ = ")
MAX_EDIT_ROUNDS = 12
MAX_SAVE_ROUNDS = 5
#: No further round of a measure starts after this time.
BUDGET_MILLISECONDS = 2000


def measure_editing_session(command, path):
    """Open `path` in the server `command`, then time saves, keystrokes and inserted ops."""
    text = path.read_text(encoding="utf-8")
    lines = text.split("\n")
    constant_lines = _find_lines(lines, CONSTANT)
    if not constant_lines:
        raise SystemExit(f"{path} has no 'arith.constant' of type index to edit")
    random.Random(0).shuffle(constant_lines)
    result_lines = _find_lines(lines, RESULT)
    hover_lines = [line for line in result_lines if "affine.min" in lines[line]] or result_lines
    hover_position = _get_result_position(lines, hover_lines[len(hover_lines) // 2])
    diagnostic_count = count_diagnostics(path) if command == SERVER else 0
    samples = defaultdict(list)
    with _start_client(command) as client:
        stopwatch = Stopwatch()
        document = OpenDocument(client, text)
        document.request_hover(hover_position)
        samples["open"].append(stopwatch.milliseconds)
        document.wait_for_diagnostics()
        samples["report"].append(stopwatch.milliseconds)
        diagnostic_count = len(document.wait_for_diagnostics(diagnostic_count))
        samples["complete"].append(stopwatch.milliseconds)
        for line in iterate_within_budget(constant_lines, MAX_SAVE_ROUNDS, BUDGET_MILLISECONDS):
            samples["save"].append(_time_save(document, line, diagnostic_count))
        for line in iterate_within_budget(constant_lines, MAX_EDIT_ROUNDS, BUDGET_MILLISECONDS):
            user_position = _get_result_position(lines, _find_first_user(lines, line))
            samples["edit"] += _time_keystrokes(document, line, user_position)
            samples["line"].append(_time_inserted_op(document, line))
        samples["peak MB"].append(client.get_memory_megabytes("VmHWM"))
    return samples


def measure_last_hover(command, path):
    """Time a hover on the last `arith.addi` of `path`, after opening it and after an edit."""
    text = path.read_text(encoding="utf-8")
    lines = text.split("\n")
    hover_line = _find_lines(lines, re.compile(r".* = arith\.addi "))[-1]
    position = _get_result_position(lines, hover_line)
    constant_line = _find_lines(lines[:hover_line], CONSTANT)[-1]
    with _start_client(command) as client:
        stopwatch = Stopwatch()
        document = OpenDocument(client, text)
        document.request_hover(position)
        open_time = stopwatch.milliseconds
        return {"open": [open_time], "edit": _time_keystrokes(document, constant_line, position)}


def measure_startup(command):
    """Time the launch of the server `command`, until it answers `initialize`."""
    stopwatch = Stopwatch()
    with _start_client(command):
        return {"start": [stopwatch.milliseconds]}


def _start_client(command):
    """Start the server `command`. Only our own stderr is shown: a peer logs every message."""
    return LanguageClient(command, stderr=None if command == SERVER else subprocess.DEVNULL)


def _find_lines(lines, pattern):
    return [number for number, line in enumerate(lines) if pattern.match(line)]


def _get_result_position(lines, line):
    return line, RESULT.match(lines[line]).end(1) + 1


def _find_first_user(lines, constant_line):
    """Return the nearest line whose result uses the constant, or else `constant_line`."""
    name = CONSTANT.match(lines[constant_line])[1]
    use = re.compile(rf" = .*{re.escape(name)}\b")
    nearby = range(constant_line + 1, min(constant_line + 200, len(lines)))
    users = (line for line in nearby if RESULT.match(lines[line]) and use.search(lines[line]))
    return next(users, constant_line)


def _edit_and_hover(document, start, end, text, position, expected_text=""):
    document.replace_range(start, end, text)
    document.request_hover(position, expected_text)


def _edit_and_save(document, start, end, text):
    document.replace_range(start, end, text)
    document.send_notification("didSave")
    return document.wait_for_diagnostics()


def _time_keystrokes(document, constant_line, hover_position):
    """Append a digit to a constant and delete it. Return both times until a hover is answered."""
    column = CONSTANT.match(document.lines[constant_line]).end(2)
    start, end = (constant_line, column), (constant_line, column + 1)
    return [
        time_call(_edit_and_hover, document, start, start, "7", hover_position),
        time_call(_edit_and_hover, document, start, end, "", hover_position),
    ]


def _time_inserted_op(document, constant_line):
    """Time a hover on a new op that doubles a constant. A server with hints must show the sum."""
    name, value = CONSTANT.match(document.lines[constant_line]).groups()
    has_facts = "inlayHintProvider" in document.client.capabilities
    expected_text = str(int(value) * 2) if has_facts else ""
    start, end = (constant_line + 1, 0), (constant_line + 2, 0)
    op, position = f"%inserted = arith.addi {name}, {name} : index\n", (constant_line + 1, 1)
    elapsed = time_call(_edit_and_hover, document, start, start, op, position, expected_text)
    _edit_and_hover(document, start, end, "", _get_result_position(document.lines, constant_line))
    return elapsed


def _time_save(document, constant_line, expected_count):
    """Save an op with an undefined operand. Time its removal until the diagnostics arrive."""
    name = CONSTANT.match(document.lines[constant_line])[1]
    start, end = (constant_line + 1, 0), (constant_line + 2, 0)
    op = f"%invalid = arith.addi {name}, %undefined : index\n"
    diagnostics = _edit_and_save(document, start, start, op)
    errors = [diagnostic for diagnostic in diagnostics if diagnostic["severity"] == ERROR_SEVERITY]
    if not any(error["range"]["start"]["line"] == start[0] for error in errors):
        raise ServerError(f"no error for the undefined operand on line {start[0] + 1}")
    stopwatch = Stopwatch()
    diagnostics = _edit_and_save(document, start, end, "")
    elapsed = stopwatch.milliseconds
    if len(diagnostics) != expected_count:
        raise ServerError(f"{len(diagnostics)} diagnostics after a save, expected {expected_count}")
    return elapsed
