"""`mlir-lens facts`: a file with its hints as comments, or the facts as JSON."""

import sys
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from itertools import chain

from ...analysis.ide.hints import HintKinds, compute_hints
from ...analysis.ide.report import report_integer_values
from ...analysis.session.analysis import Analysis
from .assume_option import add_assume_option, load_analysis, report_ignored_hypotheses
from .console import CYAN, ExitStatus, apply_style, should_use_color, strip_escape_codes
from .json_array import encode_objects, print_json_array
from .options import (
    add_color_option,
    add_file_argument,
    add_index_width_option,
    add_warp_count_option,
)


def add_arguments(parser: ArgumentParser) -> None:
    add_file_argument(parser)
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")
    parser.add_argument(
        "--hide",
        choices=HintKinds._fields,
        action="append",
        default=[],
        metavar="KIND",
        help=f"omit one kind of hint from the text: {', '.join(HintKinds._fields)}",
    )
    add_assume_option(parser)
    add_warp_count_option(parser)
    add_index_width_option(parser)
    add_color_option(parser)


def run_command(arguments: Namespace) -> int:
    analysis = load_analysis(arguments.file, arguments.index_width, arguments.assume)
    report_ignored_hypotheses(analysis, arguments.file)
    if arguments.format == "json":
        print_json_array(chain.from_iterable(map(encode_objects, report_integer_values(analysis))))
    else:
        kinds = HintKinds(**dict.fromkeys(arguments.hide, False))
        _print_with_hints(analysis, kinds, arguments.num_warps, should_use_color(arguments.color))
    return ExitStatus.SUCCESS


def _print_with_hints(
    analysis: Analysis, kinds: HintKinds, warp_count: int, is_colored: bool
) -> None:
    """Print the hints of `kinds` as comments, so the output is MLIR with the same line numbers."""
    labels: dict[int, list[str]] = defaultdict(list)
    for hint in chain.from_iterable(compute_hints(analysis, kinds, warp_count=warp_count)):
        labels[hint.position[0]].append(f"{hint.subject} {hint.label}")
    document = analysis.document
    lines = [document.get_line(number) for number in range(document.line_count)]
    if is_colored or sys.stdout.isatty():
        lines = list(map(strip_escape_codes, lines))
    for number, line_labels in labels.items():
        comment = apply_style(f"// {', '.join(line_labels)}", CYAN, is_colored)
        lines[number] = f"{lines[number].rstrip()}  {comment}"
    if lines[-1]:
        lines.append("")
    sys.stdout.write("\n".join(lines))
