"""Follows a value from section to section."""

from typing import NamedTuple

from ....parser import Op, Value
from ...session.analysis import Analysis
from ..navigation.passes import FunctionIndex, Steps, get_function, is_in_dump
from .forms import FormTable
from .matching import FunctionCopy, Matcher, Stop

PREVIOUS, NEXT = -1, 1


class Boundary(NamedTuple):
    """The end of a trace. `function` is the first copy in which the value was not matched."""

    stop: Stop
    function: Op | None = None


class Trace(NamedTuple):
    values: list[Value]
    """One for each section, in file order."""
    start: Boundary
    end: Boundary


class Tracer:
    """Caches the matches for one version of a document."""

    def __init__(self, analysis: Analysis) -> None:
        self.functions = FunctionIndex(analysis.document)
        self._analysis = analysis
        self._forms = FormTable(analysis)
        self._copies: dict[Op, FunctionCopy] = {}
        self._matchers: dict[tuple[Op, Op], Matcher] = {}
        self._matches: dict[tuple[Value, int], Value | Boundary] = {}

    def trace_value(self, value: Value) -> Steps[Trace]:
        earlier, start = yield from self._follow_value(value, PREVIOUS)
        later, end = yield from self._follow_value(value, NEXT)
        return Trace([*reversed(earlier), value, *later], start, end)

    def find_counterpart(self, value: Value, direction: int) -> Steps[Value | Boundary]:
        """Return `value` in the `PREVIOUS` or `NEXT` section that has its function."""
        if (value, direction) not in self._matches:
            self._matches[value, direction] = yield from self._match_value(value, direction)
        return self._matches[value, direction]

    def _follow_value(self, value: Value, direction: int) -> Steps[tuple[list[Value], Boundary]]:
        values = []
        while not isinstance(
            match := (yield from self.find_counterpart(value, direction)), Boundary
        ):
            value = match
            values.append(value)
        return values, match

    def _match_value(self, value: Value, direction: int) -> Steps[Value | Boundary]:
        source = get_function(value[0])
        if source is None or not is_in_dump(self._analysis.document, source.parent.section):
            return Boundary(Stop.END)
        targets = yield from self.functions.find_adjacent_copies(source, direction)
        if len(targets) != 1:
            return Boundary(Stop.UNCERTAIN, targets[0]) if targets else Boundary(Stop.END)
        pair = source, targets[0]
        if pair not in self._matchers:
            self._matchers[pair] = Matcher(self._analysis, self._forms, *map(self._get_copy, pair))
        match = yield from self._matchers[pair].match_value(value)
        return Boundary(match, targets[0]) if isinstance(match, Stop) else match

    def _get_copy(self, function: Op) -> FunctionCopy:
        if function not in self._copies:
            self._copies[function] = FunctionCopy(function, self._forms)
        return self._copies[function]


def get_tracer(analysis: Analysis) -> Tracer:
    if Tracer not in analysis.version_cache:
        analysis.version_cache[Tracer] = Tracer(analysis)
    tracer: Tracer = analysis.version_cache[Tracer]
    return tracer
