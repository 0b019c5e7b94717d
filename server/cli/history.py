"""`mlir-lens history`: the value that a line defines, through the passes of a dump."""

from argparse import ArgumentParser, Namespace

from ...analysis.ide.history.changes import describe_trace, get_op_name
from ...analysis.ide.history.tracing import Trace, get_tracer
from ...analysis.ide.navigation.passes import is_in_dump, run_to_completion
from ...analysis.ide.report import create_record
from ...analysis.session.analysis import Analysis
from ...parser import Document, Value, get_defined_values, get_value_span
from .console import CommandError, ExitStatus, replace_control_characters
from .files import read_text
from .json_array import encode_objects, print_json_array
from .locations import Location, parse_location
from .options import add_index_width_option


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "location", metavar="FILE:LINE", help="add :COLUMN to choose among the values of a line"
    )
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")
    add_index_width_option(parser)


def run_command(arguments: Namespace) -> int:
    location = parse_location(arguments.location)
    analysis = Analysis(Document(read_text(location.path)), arguments.index_width)
    value = _select_value(analysis, location)
    trace = run_to_completion(get_tracer(analysis).trace_value(value))
    if arguments.format == "json":
        print_json_array(encode_objects(_build_records(analysis, trace)))
    else:
        _print_changes(analysis, trace)
    return ExitStatus.SUCCESS


def _select_value(analysis: Analysis, location: Location) -> Value:
    """Return the last integer or pointer that starts by `location`, or else the first."""
    document, (_, line, column) = analysis.document, location
    location.check_line(document)
    values = [
        value
        for op in document.walk_line_range(line, line)
        for value in get_defined_values(op)
        if get_value_span(value).start[0] == line and create_record(analysis, value)
    ]
    if not values:
        raise CommandError(f"{location}: no integer or pointer is defined on this line")
    if not is_in_dump(document, document.get_section_at(line)):
        raise CommandError(
            f"{location}: not part of a pass dump, such as --mlir-print-ir-after-all prints"
        )
    preceding = [value for value in values if get_value_span(value).start[1] <= column]
    return max(preceding, key=get_value_span, default=values[0])


def _build_records(analysis: Analysis, trace: Trace) -> list[dict[str, object]]:
    records = []
    for value in trace.values:
        banner = value[0].parent.section.banner
        if facts := create_record(analysis, value):
            records.append({"pass": banner and banner.pass_name, "op": get_op_name(value), **facts})
    return records


def _print_changes(analysis: Analysis, trace: Trace) -> None:
    changes = list(describe_trace(analysis, trace))
    name_width = max(len(change.pass_name) for change in changes)
    line_width = len(str(changes[-1].line + 1))
    for pass_name, line, text in changes:
        row = f"{pass_name:{name_width}}   line {line + 1:<{line_width}}   {text}"
        print(replace_control_characters(row))
