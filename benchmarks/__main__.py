"""Prints the tables of docs/benchmarks.md. Times are wall-clock milliseconds."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks import requests, speed
from benchmarks.lsp_client import ServerError
from benchmarks.programs import IREE_ANALYSIS, LOWER_TO_CF, MLIR_LENS, PEER_SERVER

#: The function that prints each table, and the peer commands that it runs.
TABLES = {
    "server": (speed.print_server_tables, [PEER_SERVER]),
    "lowered": (speed.print_lowered_table, [PEER_SERVER, LOWER_TO_CF]),
    "check": (speed.print_check_table, [IREE_ANALYSIS]),
    "dumps": (speed.print_dump_table, []),
    "commands": (speed.print_command_table, []),
    "startup": (speed.print_startup_table, []),
    "scaling": (speed.print_scaling_table, []),
    "requests": (requests.print_request_table, []),
    "worst-cases": (requests.print_worst_case_table, []),
    "memory": (requests.print_memory_table, []),
}
HEADLINE_TABLES = ["server", "lowered", "check", "dumps"]
WORKLOADS = ["module", "function", "distinct"]


def parse_count(text):
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"expected a positive integer, got '{text}'")
    return int(text)


def parse_file(text):
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"'{text}' is not a file")
    return Path(text)


def parse_options():
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add_option = parser.add_argument
    counts = {"type": parse_count, "metavar": "N"}
    files = {"nargs": "+", "type": parse_file, "default": [], "metavar": "FILE"}
    tables = [*TABLES, "all"]
    add_option("--tables", nargs="+", choices=tables, default=HEADLINE_TABLES, help="what to print")
    add_option("--workloads", nargs="*", choices=WORKLOADS, default=WORKLOADS, help="what to time")
    add_option("--lines", nargs="+", default=[10_000, 100_000], help="workload sizes", **counts)
    add_option("--lowered-lines", default=10_000, help="the size before lowering to cf", **counts)
    add_option("--repeats", default=2, help="runs of each program on each file", **counts)
    add_option("--models", help="real files that the peers accept", **files)
    add_option("--dumps", help="outputs of --mlir-print-ir-after-all", **files)
    return parser.parse_args()


def find_missing_inputs(table, options):
    """Return the programs and options that `table` needs and does not have."""
    _, peers = TABLES[table]
    missing = [command[0] for command in [MLIR_LENS, *peers] if not shutil.which(command[0])]
    return missing + (["--dumps"] if table == "dumps" and not options.dumps else [])


def main():
    options = parse_options()
    with tempfile.TemporaryDirectory() as directory:
        options.directory = Path(directory)
        for table in TABLES if "all" in options.tables else options.tables:
            if missing := find_missing_inputs(table, options):
                print(f"Skipped table '{table}': it needs {', '.join(missing)}.", file=sys.stderr)
                continue
            print_tables, _ = TABLES[table]
            try:
                print_tables(options)
            except ServerError as error:
                raise SystemExit(f"table '{table}': {error}") from error


if __name__ == "__main__":
    main()
