"""Runs one task on many files in parallel, with ordered results and progress on a terminal."""

import os
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import partial
from typing import NamedTuple, TypeVar

from .. import gc_policy
from .console import CommandError, ExitStatus, print_error
from .files import STDIN, find_files, get_display_name

Result = TypeVar("Result")

# Smaller input is processed faster than a worker process starts.
_MIN_PARALLEL_BYTES = 200_000
# Each shard has to scan its whole file.
_MIN_SHARD_BYTES = 500_000
_MAX_SHARDS = 8
# `ProcessPoolExecutor` takes no more on Windows.
_MAX_JOBS = 61


class FileShard(NamedTuple):
    """One of the `shard_count` parts of a file that are processed in parallel."""

    path: str
    shard_index: int
    shard_count: int


class Batch:
    def __init__(self, paths: list[str], job_count: int | None, splits_files: bool = False) -> None:
        self.files, is_complete = find_files(paths)
        self.status = ExitStatus.SUCCESS if is_complete else ExitStatus.ERROR
        sizes = _get_file_sizes(self.files)
        is_parallel = sum(sizes) >= _MIN_PARALLEL_BYTES
        self._shows_progress = sys.stderr.isatty() and (is_parallel or len(self.files) > 1)
        job_count = min(job_count or _count_cores(), _MAX_JOBS) if is_parallel else 1
        # Only a file larger than one process's share of the input is sharded.
        shard_size = max(sum(sizes) / min(job_count, _MAX_SHARDS), _MIN_SHARD_BYTES)
        self._shards: list[FileShard] = []
        for path, size in zip(self.files, sizes, strict=True):
            shard_count = max(round(size / shard_size), 1) if splits_files else 1
            self._shards += (
                FileShard(path, shard_index, shard_count) for shard_index in range(shard_count)
            )
        self._job_count = min(job_count, len(self._shards))

    def run_task(self, task: Callable[[FileShard], Result]) -> Iterator[tuple[str, Result]]:
        """Yield each shard's path and result of `task`. A failed file is reported once."""
        results = self._map_shards(partial(_run_catching_errors, task))
        completed_count, failed_path = 0, None
        with closing(results):
            for path, shard_index, shard_count in self._shards:
                self._show_progress(f"Working on file {completed_count + 1} of {len(self.files)}")
                try:
                    result = next(results)
                finally:
                    self._show_progress("")
                completed_count += shard_index + 1 == shard_count
                if not isinstance(result, CommandError):
                    yield path, result
                elif path != failed_path:
                    failed_path = path
                    self.report_error(result)

    def report_error(self, error: CommandError) -> None:
        print_error(str(error))
        self.status = ExitStatus.ERROR

    def _show_progress(self, text: str) -> None:
        if self._shows_progress:
            sys.stdout.flush()
            print(f"\r{text}\x1b[K", end="", file=sys.stderr, flush=True)

    def _map_shards(self, task: Callable[[FileShard], Result]) -> Generator[Result, None, None]:
        if self._job_count <= 1:
            return (task(shard) for shard in self._shards)
        from .process_pool import map_in_processes

        return map_in_processes(task, self._shards, self._job_count)


def _count_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _get_file_sizes(paths: list[str]) -> list[int]:
    """Return the sizes of `paths`, or all 0 if one is stdin or a pipe, which workers can't read."""
    if STDIN in paths or any(os.path.exists(path) and not os.path.isfile(path) for path in paths):
        return [0] * len(paths)
    return [os.path.getsize(path) if os.path.exists(path) else 0 for path in paths]


def _run_catching_errors(
    task: Callable[[FileShard], Result], shard: FileShard
) -> Result | CommandError:
    gc_policy.collect_previous_file()
    try:
        return task(shard)
    except CommandError as error:
        return error
    except MemoryError:
        return CommandError(f"{get_display_name(shard.path)}: out of memory")
    except Exception as error:
        return CommandError(f"{get_display_name(shard.path)}: internal error: {error!r}")
