"""`mlir-lens accesses`: a table of every memory access, with its alignment, mask and width."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from ...analysis.ide.accesses.records import AccessFacts, AccessRecord
from ...analysis.ide.accesses.registry import find_accesses
from ...analysis.ide.source_locations import get_source_location
from .assume_option import add_assume_option, load_analysis, report_ignored_hypotheses
from .batch import Batch, FileShard
from .console import ExitStatus, print_error, replace_control_characters
from .files import get_display_name
from .json_array import encode_objects, print_json_array
from .options import (
    add_index_width_option,
    add_jobs_option,
    add_paths_argument,
    add_warp_count_option,
    parse_positive_integer,
)

_HEADINGS = ("location", "op", "align", "mask", "width", "thread stride", "source", "limited by")


class _Row(NamedTuple):
    fields: dict[str, object]
    """The JSON object."""
    cells: tuple[str, ...]
    """One for each of `_HEADINGS`. Empty unless the format is text."""
    is_failing: bool


def add_arguments(parser: ArgumentParser) -> None:
    add_paths_argument(parser)
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")
    parser.add_argument(
        "--fail-below",
        metavar="BYTES",
        type=parse_positive_integer,
        help="exit with status 1 if a vector access is less aligned or narrower than this",
    )
    add_assume_option(parser)
    add_warp_count_option(parser)
    add_index_width_option(parser)
    add_jobs_option(parser)


def run_command(arguments: Namespace) -> int:
    batch = Batch(arguments.paths, arguments.jobs)
    task = partial(_create_rows, arguments, len(batch.files) == 1)
    rows = [row for _, each in batch.run_task(task) for row in each]
    if arguments.format == "json":
        print_json_array(encode_objects([row.fields for row in rows]))
    elif rows:
        print(*_format_table([row.cells for row in rows]), sep="\n")
    elif batch.status == ExitStatus.SUCCESS:
        print("No memory accesses.")
    failing = [row.fields for row in rows if row.is_failing]
    for fields in failing:
        location = f"{fields['path']}:{fields['line']}:{fields['column']}"
        print_error(
            f"{location}: {fields['op']} is less aligned or narrower "
            f"than {arguments.fail_below} bytes"
        )
    return batch.status or (ExitStatus.FINDINGS if failing else ExitStatus.SUCCESS)


def _create_rows(arguments: Namespace, is_only_file: bool, shard: FileShard) -> list[_Row]:
    analysis = load_analysis(shard.path, arguments.index_width, arguments.assume, is_only_file)
    report_ignored_hypotheses(analysis, shard.path)
    rows = []
    for provider, record in find_accesses(analysis, arguments.num_warps):
        fields = _serialize_record(get_display_name(shard.path), record)
        cells: tuple[str, ...] = ()
        if arguments.format == "text":
            cells = _format_cells(fields, record, provider.summarize_limit(analysis, record))
        rows.append(_Row(fields, cells, _is_below(record, arguments.fail_below or 0)))
    return rows


def _is_below(record: AccessRecord, byte_count: int) -> bool:
    """Return whether `record` is a vector access to memory that is less aligned or narrower."""
    alignment = record.proved.alignment
    if not record.is_vector or alignment is None:
        return False
    return min(alignment, record.byte_count or 0) < byte_count


def _serialize_record(path: str, record: AccessRecord) -> dict[str, object]:
    line, column = record.op.start
    return {
        "path": path,
        "line": line + 1,
        "column": column + 1,
        "op": record.op.template.name,
        "isStore": record.is_store,
        "elementBits": record.element_bits,
        **_serialize_facts(record.proved),
        "threadStride": record.thread_stride,
        "vectorWidth": record.vector_width,
        "limit": record.limit,
        "source": get_source_location(record.op),
        "assumed": None if record.assumed == record.proved else _serialize_facts(record.assumed),
    }


def _serialize_facts(facts: AccessFacts) -> dict[str, object]:
    return {"alignment": facts.alignment, "offsetDivisor": facts.offset_divisor, "mask": facts.mask}


def _format_cells(fields: dict[str, object], record: AccessRecord, limit: str) -> tuple[str, ...]:
    proved, assumed = record.proved, record.assumed
    cells = (
        f"{fields['path']}:{fields['line']}:{fields['column']}",
        record.op.template.name,
        _format_bytes(proved.alignment)
        + (f" ({assumed.alignment}?)" if assumed.alignment != proved.alignment else ""),
        proved.mask + (f" ({assumed.mask}?)" if assumed.mask != proved.mask else ""),
        _format_bytes(record.byte_count),
        _format_bytes(record.thread_stride),
        str(fields["source"] or ""),
        limit.replace("`", ""),
    )
    return tuple(map(replace_control_characters, cells))


def _format_bytes(count: int | None) -> str:
    return "" if count is None else f"{count} B"


def _format_table(rows: Sequence[tuple[str, ...]]) -> Iterator[str]:
    """Yield aligned lines, without the columns that are empty in every row."""
    columns = [column for column in zip(_HEADINGS, *rows, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    for cells in zip(*columns, strict=True):
        yield "  ".join(map(str.ljust, cells, widths)).rstrip()
