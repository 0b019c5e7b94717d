"""`mlir-lens fix`: applies every proved fix in place, or prints them as a diff."""

import os
import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ...analysis.checks.diagnostic import format_count
from ...analysis.rewrites.fix_all import compute_fix_all_edits, find_skipped_sections, fix_all
from ...analysis.session.analysis import Analysis
from ...parser import Document
from ..lit import has_run_line
from .batch import Batch, FileShard
from .console import (
    CommandError,
    ExitStatus,
    replace_control_characters,
    should_use_color,
    write_source_text,
)
from .diff import format_unified_diff
from .files import STDIN, SourceFile, get_display_name, read_source
from .options import add_color_option, add_index_width_option, add_jobs_option, add_paths_argument
from .rewrite import replace_file

_LIT_TEST_NOTE = "left this file untouched, as it has RUN: lines; --include-tests fixes it"


class FixResult(NamedTuple):
    #: The first line of each section that has a syntax error.
    skipped_lines: list[int]
    note: str = ""
    #: None if the file needs no change and is not stdin.
    source: SourceFile | None = None
    new_text: str = ""
    #: None if there is no change.
    diff: str | None = None


def add_arguments(parser: ArgumentParser) -> None:
    add_paths_argument(parser)
    parser.add_argument("--diff", action="store_true", help="print the changes and write nothing")
    parser.add_argument(
        "--include-tests", action="store_true", help="also fix files that have RUN: lines"
    )
    add_index_width_option(parser)
    add_jobs_option(parser)
    add_color_option(parser)


def run_command(arguments: Namespace) -> int:
    batch = Batch(arguments.paths, arguments.jobs)
    status = ExitStatus.SUCCESS
    for path, result in batch.run_task(
        partial(_diff_file if arguments.diff else _fix_file, arguments)
    ):
        if result.diff is not None:
            sys.stdout.write(result.diff)
            status = ExitStatus.FINDINGS
        elif result.source is not None:
            try:
                _write_result(path, result.source, result.new_text)
            except CommandError as error:
                batch.report_error(error)
                continue
        sys.stdout.flush()
        name = replace_control_characters(get_display_name(path))
        for line in result.skipped_lines:
            message = "left this section untouched, as it has a syntax error"
            print(f"{name}:{line + 1}: {message}", file=sys.stderr)
        if result.note:
            print(f"{name}: {replace_control_characters(result.note)}", file=sys.stderr)
    return max(batch.status, status)


def _write_result(path: str, source: SourceFile, new_text: str) -> None:
    """Runs in the main process, so that no file changes after it has terminated."""
    try:
        content = source.encode_text(new_text)
    except UnicodeEncodeError:
        message = f"not fixed, as it is not valid {source.encoding}"
        raise CommandError(f"{get_display_name(path)}: {message}") from None
    if path != STDIN:
        replace_file(path, source.content, content)
    elif sys.stdout.isatty():
        write_source_text(new_text)
    else:
        sys.stdout.buffer.write(content)


def _is_excluded_test(arguments: Namespace, text: str) -> bool:
    return not arguments.include_tests and "RUN:" in text and has_run_line(text.splitlines())


def _fix_file(arguments: Namespace, shard: FileShard) -> FixResult:
    source, is_stdin = read_source(shard.path), shard.path == STDIN
    fixed = fix_all(source.text, arguments.index_width)
    is_changed = fixed.text != source.text
    if is_changed and not _is_excluded_test(arguments, source.text):
        note = "" if is_stdin else f"applied {format_count(fixed.count, 'fix')}"
        return FixResult(fixed.skipped, note, source, fixed.text)
    note = _LIT_TEST_NOTE if is_changed else ""
    if is_stdin:
        return FixResult(fixed.skipped, note, source, source.text)
    return FixResult(fixed.skipped, note)


def _diff_file(arguments: Namespace, shard: FileShard) -> FixResult:
    source = read_source(shard.path)
    text = source.utf8_text
    document = Document(text)
    edits = list(
        chain.from_iterable(compute_fix_all_edits(Analysis(document, arguments.index_width)))
    )
    skipped_lines = find_skipped_sections(document)
    if not edits:
        return FixResult(skipped_lines)
    if _is_excluded_test(arguments, text):
        return FixResult(skipped_lines, _LIT_TEST_NOTE)
    name = _resolve_symlinks(shard.path)
    is_local = _is_in_working_directory(os.path.dirname(shard.path))
    if is_local and not _is_in_working_directory(name) and shard.path not in arguments.paths:
        note = f"left out of the diff, as patch cannot write to its symlink target {name}"
        return FixResult(skipped_lines, note, diff="")
    diff = format_unified_diff(
        get_display_name(name), text, edits, should_use_color(arguments.color)
    )
    note = f"the diff is UTF-8, so patch cannot apply it to this {source.encoding} file"
    return FixResult(skipped_lines, "" if source.encoding == "utf-8" else note, diff=diff)


def _resolve_symlinks(path: str) -> str:
    """Return the name for `path` in a diff: `patch` refuses to write through a symlink."""
    target = os.path.realpath(path)
    if path == STDIN or target == os.path.abspath(path) or not os.path.isfile(target):
        return path
    return os.path.relpath(target) if _is_in_working_directory(target) else target


def _is_in_working_directory(path: str) -> bool:
    return Path(path).resolve().is_relative_to(Path.cwd().resolve())
