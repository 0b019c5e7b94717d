"""`mlir-lens serve`: the language server on stdio."""

from argparse import ArgumentParser, Namespace

from ..lsp.serve import run_server


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="the default, which clients pass")


def run_command(arguments: Namespace) -> int:
    return run_server()
