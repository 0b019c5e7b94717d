"""The part of a hover that relates a value to the other passes of a dump."""

from ....parser import (
    Document,
    NameKind,
    Position,
    Value,
    get_results,
    get_value_span,
    resolve_value,
)
from ...session.analysis import Analysis
from ...solver.preemption import run_query
from ..explain.records import Reason
from ..navigation.passes import Steps, get_pass_label
from .changes import describe_change, describe_start
from .tracing import NEXT, PREVIOUS, Boundary, get_tracer

_PENDING = Reason("Still comparing with the other passes. Hover again for the last change")


def find_value_at(document: Document, position: Position) -> Value | None:
    """Return the value that is named at `position`, or else the first result of the op there."""
    located = document.get_occurrence_at(position)
    if located and located[1].kind is NameKind.VALUE:
        return resolve_value(located[0], located[1].index)
    line = document.lines[position[0]]
    op = document.get_op_at((position[0], max(position[1], len(line) - len(line.lstrip()))))
    return next(iter(get_results(op)), None) if op else None


class HistorySummary:
    """`reasons` is valid after each of `steps`, so that a caller can stop early."""

    def __init__(self, analysis: Analysis, value: Value) -> None:
        self._analysis = analysis
        self._last_change: Reason | None = _PENDING
        self._links: list[Reason] = []
        self.steps = self._compute_reasons(value)

    @property
    def reasons(self) -> list[Reason]:
        return [self._last_change, *self._links] if self._last_change else list(self._links)

    def _compute_reasons(self, value: Value) -> Steps[None]:
        analysis, tracer = self._analysis, get_tracer(self._analysis)
        for direction, title in ((PREVIOUS, "Previous pass"), (NEXT, "Next pass")):
            match = yield from tracer.find_counterpart(value, direction)
            if not isinstance(match, Boundary):
                self._links.append(_create_reason(f"{title}:", match))
        if analysis.get_definition(value).width is None:
            self._last_change = None
            return
        while not isinstance(
            match := (yield from tracer.find_counterpart(value, PREVIOUS)), Boundary
        ):
            if change := (yield from run_query(describe_change, analysis, match, value)):
                break
            value = match
            self._last_change = _create_reason("Unchanged at least since", value)
            yield
        else:
            change = yield from run_query(describe_start, analysis, value, match)
        self._last_change = Reason(f"Last change: {change.pass_name}, {change.text}", change.line)


def _create_reason(title: str, value: Value) -> Reason:
    label = get_pass_label(value[0].parent.section)
    return Reason(f"{title} {label}", get_value_span(value).start[0])
