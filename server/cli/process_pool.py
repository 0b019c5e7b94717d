"""Worker processes that end with the command. Imported on demand: `multiprocessing` is slow."""

import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from multiprocessing import active_children, parent_process
from threading import Thread
from typing import TypeVar

from .. import gc_policy
from .console import CommandError, ExitStatus

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_in_processes(
    task: Callable[[Item], Result], items: Iterable[Item], job_count: int
) -> Generator[Result, None, None]:
    """Yield `task(item)` for `items` in order. Closing the generator terminates the workers."""
    pool = ProcessPoolExecutor(job_count, initializer=_start_worker)
    try:
        # Not `pool.map`: Python 3.11 fails on the futures it cancels when workers terminate.
        futures = deque(pool.submit(task, item) for item in items)
        while futures:
            yield futures.popleft().result()
    except BrokenProcessPool:
        raise CommandError("a process was killed, perhaps for memory; try --jobs 1") from None
    finally:
        _terminate_pool(pool)


def _terminate_pool(pool: ProcessPoolExecutor) -> None:
    for worker in active_children():
        worker.terminate()
    # The pool blocks on a partly sent result until every write end of its pipe is closed. No public
    # API closes this process's end; test_process_pool.py covers the private one.
    pool._result_queue._writer.close()  # type: ignore[attr-defined]
    pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    gc_policy.disable_collection()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C.
    Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Workers write no files, so they can exit at any point without cleanup."""
    parent = parent_process()
    assert parent is not None
    parent.join()
    os._exit(ExitStatus.INTERRUPTED)
