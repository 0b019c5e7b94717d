"""Lets a query that needs a long solve run in steps, without being a generator itself.

A solve is a generator that stores only final results. Under `run_query`, a solve that exhausts
the step budget raises `Preempted`. `run_query` finishes that solve step by step, and then calls
the query again, which now finds the result cached. Elsewhere a solve runs to completion.
"""

import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

T = TypeVar("T")
Item = TypeVar("Item")

MAX_QUERY_STEPS = 100
"""The solver steps in one call of a query. A step builds or evaluates one node."""

_ITEMS_PER_STEP = 16

_remaining_step_count = sys.maxsize


class Preempted(BaseException):
    """Unwinds a query. It is not an `Exception`, so that no error handler catches it."""

    def __init__(self, steps: Iterator[None]) -> None:
        self.steps = steps


def run_query(query: Callable[..., T], *arguments: object) -> Generator[None, None, T]:
    """Return `query(*arguments)`, and yield between the steps of each long solve.

    `query` may be unwound at any solve and called again, so it must not leave a partial side
    effect or return a lazy iterator. After an edit, close this generator instead of resuming it.
    """
    global _remaining_step_count
    while True:
        outer_step_count, _remaining_step_count = _remaining_step_count, MAX_QUERY_STEPS
        try:
            return query(*arguments)
        except Preempted as preempted:
            steps = preempted.steps
        finally:
            _remaining_step_count = outer_step_count
        yield from steps


def run_steps(steps: Iterator[None]) -> None:
    """Exhaust `steps`, or raise `Preempted` once the current query has spent its budget."""
    global _remaining_step_count
    for _ in steps:
        _remaining_step_count -= 1
        if _remaining_step_count < 0:
            raise Preempted(steps)


def split_into_steps(items: Iterable[Item]) -> Iterator[list[Item]]:
    """Yield `items` in lists, each of which is as much work to index as a node is to solve."""
    remaining = iter(items)
    while step := list(islice(remaining, _ITEMS_PER_STEP)):
        yield step


def run_query_in_batches(
    query: Callable[..., T], *arguments: object
) -> Generator[list[Any], None, T]:
    """Like `run_query`, for a generator of batches: each step yields an empty batch."""
    return yield_empty_batches(run_query(query, *arguments))


def yield_empty_batches(steps: Generator[None, None, T]) -> Generator[list[Any], None, T]:
    """Yield an empty batch for each of `steps`, and return their result."""
    try:
        while True:
            next(steps)
            yield []
    except StopIteration as finished:
        result: T = finished.value
        return result


def map_query(
    query: Callable[[Item], T], items: Sequence[Item]
) -> Generator[list[Any], None, list[T]]:
    """Return `query` of each of `items`. After a preemption, it resumes at the same item."""
    results: list[T] = []

    def query_remaining_items() -> None:
        for index in range(len(results), len(items)):
            results.append(query(items[index]))

    yield from run_query_in_batches(query_remaining_items)
    return results
