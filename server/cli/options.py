"""The options that several commands share, and the parsers of option values."""

from argparse import ArgumentParser, ArgumentTypeError

from ...analysis.ide.accesses.records import DEFAULT_WARP_COUNT
from ..limits import MAX_INDEX_WIDTH, MAX_TIMEOUT_SECONDS


def add_file_argument(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="an MLIR file, or - for stdin")


def add_paths_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", metavar="PATH", nargs="+", help="files, directories to search, or - for stdin"
    )


def add_index_width_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--index-width",
        metavar="BITS",
        type=_parse_index_width,
        default=64,
        help="the width of index on the target (default: 64)",
    )


def add_warp_count_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--num-warps",
        metavar="N",
        type=_parse_warp_count,
        default=DEFAULT_WARP_COUNT,
        help=f"for Triton IR that does not record it (default: {DEFAULT_WARP_COUNT})",
    )


def add_jobs_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-j",
        "--jobs",
        metavar="N",
        type=parse_positive_integer,
        help="processes to use (default: one per core)",
    )


def add_color_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--color",
        choices=("auto", "always", "never"),
        default="auto",
        help="default: auto, which colours on a terminal",
    )


def parse_timeout(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not 0 < float(text) <= MAX_TIMEOUT_SECONDS:
        raise ArgumentTypeError(
            f"expected seconds above 0 and up to {MAX_TIMEOUT_SECONDS}, not {text!r}"
        )
    return float(text)


def parse_positive_integer(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise ArgumentTypeError(f"expected a positive integer, not {text!r}")
    return int(text)


def _parse_warp_count(text: str) -> int:
    if (count := parse_positive_integer(text)).bit_count() != 1:
        raise ArgumentTypeError(f"expected a power of two, not {count}")
    return count


def _parse_index_width(text: str) -> int:
    if (width := parse_positive_integer(text)) > MAX_INDEX_WIDTH:
        raise ArgumentTypeError(f"expected at most {MAX_INDEX_WIDTH} bits, not {width}")
    return width
