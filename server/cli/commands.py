"""The list of commands, and the parsing of the command line.

Only the module of the selected command is imported: pygls alone takes half a second.
"""

from argparse import ArgumentParser, Namespace
from typing import NoReturn, Protocol

from .. import __version__
from .console import ExitStatus, replace_control_characters

_SUMMARIES = {
    "serve": "run the language server on stdio",
    "facts": "print a file with the facts of each integer",
    "explain": "explain the facts of the values on a line",
    "accesses": "list the memory accesses, with their alignment, mask and width",
    "history": "follow a value through the passes of a dump",
    "annotate": "answer IREE's test_int_divisibility probes",
    "check": "report errors, warnings and available fixes",
    "fix": "apply every proved fix, in place",
    "simplify": "simplify affine maps and sets",
}


class Command(Protocol):
    """The interface of a command's module."""

    def add_arguments(self, parser: ArgumentParser) -> None: ...

    def run_command(self, arguments: Namespace) -> int:
        """Return the exit status."""


class _OneLineErrorParser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        message = replace_control_characters(message)
        self.exit(ExitStatus.ERROR, f"{self.prog}: {message} (see {self.prog} --help)\n")


def parse_command_line(argv: list[str]) -> tuple[Command, Namespace]:
    """Return the command that `argv` selects, and its arguments."""
    # `-:12` is a line of stdin, not an option.
    locations = [argument for argument in argv if argument.startswith("-:")]
    if locations and "--" not in argv:
        argv = [*(argument for argument in argv if argument not in locations), "--", *locations]
    selected_name = next((argument for argument in argv if argument in _SUMMARIES), None)
    arguments = _build_parser(selected_name).parse_args(argv)
    return _import_command(arguments.command), arguments


def _build_parser(selected_name: str | None) -> ArgumentParser:
    parser = _OneLineErrorParser(
        prog="mlir-lens",
        description="Shows the divisibility and range of every integer in MLIR, says why, "
        "and applies the simplifications that follow.",
        epilog="The exit status is 0, or 1 for errors found or a non-empty --diff, "
        "or 2 for a usage error or an I/O error.",
    )
    parser.add_argument("--version", action="version", version=f"mlir-lens {__version__}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in _SUMMARIES.items():
        description = f"{summary[0].upper()}{summary[1:]}."
        subparser = subparsers.add_parser(name, help=summary, description=description)
        if name == selected_name:
            _import_command(name).add_arguments(subparser)
    return parser


def _import_command(name: str) -> Command:
    match name:
        case "serve":
            from . import serve

            return serve
        case "facts":
            from . import facts

            return facts
        case "explain":
            from . import explain

            return explain
        case "accesses":
            from . import accesses

            return accesses
        case "history":
            from . import history

            return history
        case "annotate":
            from . import annotate

            return annotate
        case "check":
            from . import check

            return check
        case "fix":
            from . import fix

            return fix
        case "simplify":
            from . import simplify

            return simplify
    raise KeyError(name)
