"""The `--tablegen` options of `check`."""

from argparse import ArgumentParser, Namespace

from ...parser.ops.user_ops import UserOp
from .console import CommandError


def add_tablegen_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--tablegen-file",
        metavar="GLOB",
        action="append",
        default=[],
        help="load op definitions from .td files or a tablegen_compile_commands.yml",
    )
    parser.add_argument(
        "--tablegen-include",
        metavar="DIRECTORY",
        action="append",
        default=[],
        help="an include directory of the .td files",
    )
    parser.add_argument(
        "--tablegen-command", metavar="COMMAND", default="llvm-tblgen", help="default: llvm-tblgen"
    )


def load_user_ops(arguments: Namespace) -> dict[str, UserOp]:
    if not arguments.tablegen_file:
        return {}
    from ..tablegen import DialectLoader
    from .verifier_option import parse_command

    command = parse_command(arguments.tablegen_command, "--tablegen-command", "llvm-tblgen")
    loader = DialectLoader()
    ops, message = loader.load_ops(command, arguments.tablegen_file, arguments.tablegen_include)
    if message:
        raise CommandError(f"--tablegen-file: {message}")
    return ops
