"""`mlir-lens simplify`: simplifies affine maps and sets, one per line."""

import re
import sys
from argparse import ArgumentParser, Namespace

from ...analysis.algebra.text import simplify_text
from ...parser.affine import AffineSyntaxError
from .console import ExitStatus, print_error, write_source_text
from .files import STDIN, read_text

# A line pasted from a file may name its map, and carry a comment.
_LINE = re.compile(r"(\s*+(?:#[\w$.-]++\s*+=\s*+)?)((?>[^/]++|/(?!/))*+)(.*)", re.DOTALL)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "maps",
        metavar="MAP",
        nargs="*",
        help="such as '(d0) -> ((d0 mod 35) mod 5)' (default: one per line on stdin)",
    )


def run_command(arguments: Namespace) -> int:
    status = ExitStatus.SUCCESS
    for number, line in enumerate(_read_input_lines(arguments.maps or [STDIN]), 1):
        parts = _LINE.fullmatch(line)
        assert parts is not None
        prefix, text = parts[1], parts[2].rstrip()
        try:
            simplified = text and simplify_text(text)
            write_source_text(f"{prefix}{simplified}{line[len(prefix + text) :]}\n")
        except AffineSyntaxError as error:
            # Echoing the line keeps output lines aligned with input lines.
            write_source_text(f"{line}\n")
            sys.stdout.flush()
            print_error(f"map {number}, column {len(prefix) + error.start + 1}: {error.message}")
            status = ExitStatus.ERROR
    return status


def _read_input_lines(maps: list[str]) -> list[str]:
    lines: list[str] = []
    for argument in maps:
        if argument == STDIN:
            text = read_text(STDIN).replace("\r\n", "\n")
            lines += text.removesuffix("\n").split("\n") if text else ()
        else:
            lines.append(argument)
    return lines
