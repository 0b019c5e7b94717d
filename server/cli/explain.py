"""`mlir-lens explain`: the hover of each value that a line defines, or of its store."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from ...analysis.ide.hover import Hover, explain_access, explain_definition
from ...analysis.session.analysis import Analysis
from ...parser import get_defined_values, get_value_span
from .assume_option import add_assume_option, load_analysis, report_ignored_hypotheses
from .console import (
    BOLD,
    CYAN,
    CommandError,
    ExitStatus,
    apply_style,
    replace_control_characters,
    should_use_color,
)
from .files import get_display_name
from .locations import parse_location
from .options import add_color_option, add_index_width_option, add_warp_count_option


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("location", metavar="FILE:LINE", help="lines count from 1")
    add_assume_option(parser)
    add_warp_count_option(parser)
    add_index_width_option(parser)
    add_color_option(parser)


def run_command(arguments: Namespace) -> int:
    location = parse_location(arguments.location)
    analysis = load_analysis(location.path, arguments.index_width, arguments.assume)
    location.check_line(analysis.document)
    name, line = get_display_name(location.path), location.line
    report_ignored_hypotheses(analysis, location.path)
    hovers = list(_explain_line(analysis, line, arguments.num_warps))
    if not hovers:
        raise CommandError(f"{name}:{line + 1}: no value is defined on this line")
    is_colored = should_use_color(arguments.color)
    print("\n\n".join(_format_hover(hover, name, is_colored) for hover in hovers))
    return ExitStatus.SUCCESS


def _explain_line(analysis: Analysis, line: int, warp_count: int) -> Iterator[Hover]:
    for op in analysis.document.walk_line_range(line, line):
        values = [each for each in get_defined_values(op) if get_value_span(each).start[0] == line]
        yield from (explain_definition(analysis, value, warp_count) for value in values)
        if not values and (access := explain_access(analysis, op, warp_count)):
            yield access


def _format_hover(hover: Hover, name: str, is_colored: bool) -> str:
    lines = [
        apply_style(replace_control_characters(each), BOLD, is_colored)
        for each in hover.code.split("\n")
    ]
    lines += (f"  {replace_control_characters(paragraph)}" for paragraph in hover.summary)
    for reason in hover.reasons:
        lines.append(f"  - {replace_control_characters(reason.text)}")
        if reason.line is not None:
            lines[-1] += apply_style(
                f" ({replace_control_characters(name)}:{reason.line + 1})", CYAN, is_colored
            )
    return "\n".join(lines)
