"""Runs long work in time slices, so that it never blocks a keystroke.

`Work` is a generator. It yields None at each preemption point, or a number of seconds to sleep, and
returns its result. Everything runs on one thread: between slices the event loop handles the
editor's messages, and during a slice no document changes. That needs no locks or snapshots, and
delays a response by at most one slice. (A worker thread would hold the GIL for 5 ms at a time.)
"""

import asyncio
import heapq
import itertools
from collections.abc import Generator, Iterable
from concurrent.futures import Future
from time import perf_counter
from typing import Any, TypeVar

T = TypeVar("T")
Work = Generator[float | None, None, T]

SLICE_SECONDS = 0.0005
SHORT_JOB_SLICES = 100


class _Job:
    __slots__ = ("future", "is_urgent", "priority", "slice_count", "work")

    def __init__(self, work: Work[Any], priority: tuple[int, int], is_urgent: bool) -> None:
        self.work = work
        self.is_urgent = is_urgent
        self.future: Future[Any] = Future()
        self.slice_count = 0
        #: 0 for a request and 1 for background work, then the order of arrival.
        self.priority = priority


class Scheduler:
    """Runs one slice of one job in each iteration of the event loop.

    New jobs run round-robin, as most are short. Long jobs have lower priority and run sequentially:
    interleaving them would delay all of them. In both groups, requests precede background work.
    """

    def __init__(self) -> None:
        self._ready: list[tuple[tuple[int, int], _Job]] = []
        self._sequence_numbers = itertools.count()

    def start_job(
        self, work: Work[T], is_request: bool = False, is_urgent: bool = False
    ) -> Future[T]:
        """Run the first slice of `work` immediately, so that short requests complete in order.

        An urgent job never counts as long. Cancelling the returned future drops the other slices.
        """
        job = _Job(work, (0 if is_request else 1, next(self._sequence_numbers)), is_urgent)
        self._run_slice(job)
        return job.future

    def _run_slice(self, job: _Job) -> None:
        if job.future.cancelled():
            job.work.close()
            return
        job.slice_count += 1
        # `monotonic` has a resolution of 15.6 ms on Windows, which is 30 slices.
        deadline = perf_counter() + SLICE_SECONDS
        try:
            while (sleep_seconds := next(job.work)) is None and perf_counter() < deadline:
                pass
        except StopIteration as finished:
            job.future.set_result(finished.value)
        except Exception as error:
            job.future.set_exception(error)
        else:
            if sleep_seconds:
                asyncio.get_running_loop().call_later(sleep_seconds, self._enqueue_job, job)
            else:
                self._enqueue_job(job)

    def _enqueue_job(self, job: _Job) -> None:
        rank, sequence_number = job.priority
        priority = (
            (rank, next(self._sequence_numbers))
            if job.slice_count < SHORT_JOB_SLICES or job.is_urgent
            else (rank + 2, sequence_number)
        )
        heapq.heappush(self._ready, (priority, job))
        if len(self._ready) == 1:
            self._schedule_next_job()

    def _schedule_next_job(self) -> None:
        # In each iteration the loop runs timers after input, but `call_soon` callbacks before it.
        asyncio.get_running_loop().call_later(0, self._run_next_job)

    def _run_next_job(self) -> None:
        _, job = heapq.heappop(self._ready)
        if self._ready:
            self._schedule_next_job()
        self._run_slice(job)


def collect_batches(batches: Iterable[list[T]]) -> Work[list[T]]:
    """Return the concatenation of `batches`, yielding after each."""
    items: list[T] = []
    for batch in batches:
        items += batch
        yield None
    return items


def run_batches(batches: Generator[object, None, T]) -> Work[T]:
    """Return the result of `batches`, yielding after each batch, which is discarded."""
    try:
        while True:
            next(batches)
            yield None
    except StopIteration as finished:
        result: T = finished.value
        return result
