"""Wall-clock timers, in milliseconds."""

import time
from itertools import islice


class Stopwatch:
    def __init__(self):
        self._start_time = time.perf_counter()

    @property
    def milliseconds(self):
        return (time.perf_counter() - self._start_time) * 1000


def time_call(function, /, *arguments, **keywords):
    """Call `function` and return the elapsed milliseconds."""
    stopwatch = Stopwatch()
    function(*arguments, **keywords)
    return stopwatch.milliseconds


def iterate_within_budget(items, max_count, budget_milliseconds):
    """Yield up to `max_count` of `items`, at least one, until the time budget is spent."""
    stopwatch = Stopwatch()
    for item in islice(items, max_count):
        yield item
        if stopwatch.milliseconds > budget_milliseconds:
            return
