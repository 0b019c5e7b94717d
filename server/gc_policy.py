"""The garbage collection policy of the server and the command line.

A document is up to millions of objects in reference cycles. By default the collector traverses all
of them periodically, which frees nothing and delays a keystroke by 100 ms. So the server collects
only the youngest generation automatically, and all generations once enough text has been discarded.
A command collects only between files.
"""

import gc
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

#: Long enough for the caller and cancelled jobs to drop their references to the garbage.
COLLECTION_DELAY_SECONDS = 0.15

_YOUNG_THRESHOLD = 3_000
_UNREACHABLE_THRESHOLD = 2**30
_MIN_GARBAGE_LINES = 10_000


@contextmanager
def pause_collection() -> Iterator[None]:
    """Disable automatic collection inside the context, such as a reparse."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def pause_during_steps(steps: Generator[Item, None, Result]) -> Generator[Item, None, Result]:
    """Delegate to `steps`, with automatic collection paused while it runs but not at its yields."""
    while True:
        try:
            with pause_collection():
                item = next(steps)
        except StopIteration as finished:
            result: Result = finished.value
            return result
        yield item


@contextmanager
def allocate_long_lived() -> Iterator[None]:
    """Exempt the objects allocated inside the context from automatic collection, then enable it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(_YOUNG_THRESHOLD, _UNREACHABLE_THRESHOLD, _UNREACHABLE_THRESHOLD)
        gc.enable()


class GarbageCounter:
    """Counts discarded lines, so that a full collection frees a fraction of what it traverses."""

    def __init__(self) -> None:
        self._line_count = 0

    def add_lines(self, discarded_line_count: int, open_line_count: int) -> bool:
        """Add `discarded_line_count`, and return whether a full collection is due."""
        self._line_count += discarded_line_count
        is_due = self._line_count > _MIN_GARBAGE_LINES + open_line_count // 2
        if is_due:
            self._line_count = 0
        return is_due


def collect_all_generations() -> None:
    gc.unfreeze()
    gc.collect()


def disable_collection() -> None:
    """Disable automatic collection: a command's objects are live until its file is done."""
    gc.disable()


def collect_previous_file() -> None:
    """With automatic collection disabled, all of a file's garbage is in the youngest generation."""
    gc.collect(0)


def skip_collection_at_exit() -> None:
    """Keep the interpreter from freeing a large document object by object as it exits."""
    gc.freeze()
