"""Progress notifications for long-running work."""

import itertools
from concurrent.futures import Future
from time import perf_counter
from typing import TypeVar
from urllib.parse import unquote

from lsprotocol import types

from .connection import Connection
from .scheduler import Work

T = TypeVar("T")

# Progress for shorter work would only flicker.
_PROGRESS_DELAY_SECONDS = 0.5
_tokens = (f"mlir-lens-{number}" for number in itertools.count())


def report_progress(connection: Connection, title: str, uri: str, work: Work[T]) -> Work[T]:
    progress, token = connection.work_done_progress, next(_tokens)
    creation: Future[None] | None = None
    has_begun = False
    display_time = perf_counter() + _PROGRESS_DELAY_SECONDS
    try:
        while True:
            yield next(work)
            if has_begun or not connection.client.shows_progress or perf_counter() < display_time:
                continue
            if creation is None:
                creation = connection.window_work_done_progress_create(
                    types.WorkDoneProgressCreateParams(token)
                )
            elif creation.done() and not creation.exception():
                name = unquote(uri.rpartition("/")[2])
                progress.begin(token, types.WorkDoneProgressBegin(title=title, message=name))
                has_begun = True
    except StopIteration as finished:
        result: T = finished.value
        return result
    finally:
        work.close()
        if has_begun:
            progress.end(token, types.WorkDoneProgressEnd())
