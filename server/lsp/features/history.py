"""The passes of a dump: their part of a hover, and the requests of the editors' commands."""

from time import perf_counter

from lsprotocol import types

from ....analysis.ide.explain.records import Reason
from ....analysis.ide.history.matching import Stop
from ....analysis.ide.history.summary import HistorySummary, find_value_at
from ....analysis.ide.history.tracing import NEXT, PREVIOUS, Boundary, get_tracer
from ....analysis.ide.navigation.passes import get_function, get_pass_label, is_in_dump
from ....parser import Op, Position, get_value_name, get_value_span
from ..buffer import Buffer
from ..encoding import Json
from ..scheduler import Work
from ..server import Server

#: How long a hover waits for the history in a document of over `_LARGE_LINE_COUNT` lines.
LARGE_TIMEOUT_SECONDS = 0.003
_SMALL_TIMEOUT_SECONDS = 0.5
_LARGE_LINE_COUNT = 10_000
_NOT_A_DUMP = "The cursor is not in a pass dump, such as --mlir-print-ir-after-all prints."


def summarize_history(server: Server, buffer: Buffer, position: Position) -> Work[list[Reason]]:
    """Return the history of the value at `position`, as far as it is known by the timeout.

    The rest is computed in the background, so that later hovers find it cached.
    """
    document = buffer.document
    is_dump = is_in_dump(document, document.get_section_at(position[0]))
    value = find_value_at(document, position) if is_dump else None
    if value is None:
        return []
    is_large = document.line_count > _LARGE_LINE_COUNT
    deadline = perf_counter() + (LARGE_TIMEOUT_SECONDS if is_large else _SMALL_TIMEOUT_SECONDS)
    summary = HistorySummary(buffer.analysis, value)
    for _ in summary.steps:
        if perf_counter() > deadline:
            server.protocol.scheduler.start_job(_finish_summary(buffer, summary))
            break
        yield None
    return summary.reasons


def _finish_summary(buffer: Buffer, summary: HistorySummary) -> Work[None]:
    revision = buffer.revision
    yield LARGE_TIMEOUT_SECONDS  # The response is sent first.
    while buffer.revision == revision and next(summary.steps, True) is None:
        yield None


def handle_previous_pass(buffer: Buffer, params: types.HoverParams) -> Work[Json]:
    return _find_counterpart(buffer, buffer.decode_position(params.position), PREVIOUS)


def handle_next_pass(buffer: Buffer, params: types.HoverParams) -> Work[Json]:
    return _find_counterpart(buffer, buffer.decode_position(params.position), NEXT)


def _find_counterpart(buffer: Buffer, position: Position, direction: int) -> Work[Json]:
    """Return a `message`, and the `location` of the value's counterpart if it has one."""
    document = buffer.document
    if not is_in_dump(document, document.get_section_at(position[0])):
        return {"message": _NOT_A_DUMP}
    value = find_value_at(document, position)
    if value is None:
        return {"message": "There is no value at the cursor."}
    match = yield from get_tracer(buffer.analysis).find_counterpart(value, direction)
    if not isinstance(match, Boundary):
        label = get_pass_label(match[0].parent.section)
        location = buffer.encode_location(get_value_span(match))
        return {"message": f"{get_value_name(match)} in {label}", "location": location}
    if match.function is None:
        return {"message": _format_no_pass(direction)}
    problem = "has no certain match" if match.stop is Stop.UNCERTAIN else "was not found"
    return {"message": f"{get_value_name(value)} {problem} in {_format_title(match.function)}."}


def handle_pass_diff(buffer: Buffer, params: types.HoverParams) -> Work[Json]:
    """Return the function at the cursor `before` and `after` its pass, or else a `message`."""
    document, (line, column) = buffer.document, buffer.decode_position(params.position)
    section = document.get_section_at(line)
    if not is_in_dump(document, section):
        return {"message": _NOT_A_DUMP}
    op = document.get_op_at((line, column)) or next(
        (op for op in section.items if op.regions), None
    )
    function = op and get_function(op)
    if function is None:
        return {"message": "There is no function at the cursor."}
    copies = yield from get_tracer(buffer.analysis).functions.find_adjacent_copies(
        function, PREVIOUS
    )
    if not copies:
        return {"message": _format_no_pass(PREVIOUS)}
    if len(copies) > 1:
        return {"message": "The previous pass has several functions of this name."}
    return {"before": _encode_function(copies[0]), "after": _encode_function(function)}


def _encode_function(function: Op) -> Json:
    """Return the text of `function` without its indentation, which depends on what was printed."""
    lines = function.parent.section.lines[function.line : function.span.end[0] + 1]
    indent = lines[0][: len(lines[0]) - len(lines[0].lstrip())]
    text = "".join(f"{line.removeprefix(indent).rstrip()}\n" for line in lines)
    return {"title": _format_title(function), "text": text}


def _format_title(function: Op) -> str:
    return f"{get_pass_label(function.parent.section)} (line {function.line + 1})"


def _format_no_pass(direction: int) -> str:
    return f"No {'earlier' if direction == PREVIOUS else 'later'} pass has this function."
