"""Warnings for hypotheses that are malformed, have no subject, or cannot hold."""

from collections.abc import Iterator

from ...parser import Section, Value, get_value_span
from ..domains.integers.fixed_width_range import FixedWidthRange
from ..graph.nodes import Definition
from ..session.analysis import Analysis
from ..session.hypotheses import Hypothesis, compute_stated_range, get_subject
from .assumptions import describe_fact
from .diagnostic import Diagnostic, create_definition_note

_INVALID, _CONTRADICTORY = "invalid-assumption", "contradictory-assumption"


def check_hypotheses(analysis: Analysis, section: Section) -> Iterator[Diagnostic]:
    """Report at its comment, or else at its value, each hypothesis that has to be ignored."""
    earlier: dict[Definition, FixedWidthRange] = {}
    for hypothesis, values, span in analysis.get_statements(section):
        if not isinstance(hypothesis, Hypothesis):
            assert span is not None
            yield Diagnostic(span, "warning", _INVALID, str(hypothesis))
            continue
        if span and not values and not section.has_syntax_error:
            message = f"hypothesis on '{hypothesis.name}', which is not defined here"
            yield Diagnostic(span, "warning", _INVALID, message)
        for value in values:
            if problem := _find_problem(analysis, hypothesis, value, earlier):
                notes = (create_definition_note(value),) if span else ()
                yield Diagnostic(span or get_value_span(value), "warning", *problem, notes)


def _find_problem(
    analysis: Analysis,
    hypothesis: Hypothesis,
    value: Value,
    earlier: dict[Definition, FixedWidthRange],
) -> tuple[str, str] | None:
    """Return the code and message of a warning, or else add `hypothesis` to `earlier`."""
    name, subject = hypothesis.name, get_subject(analysis.get_graph(value[0]), value)
    if subject is None:
        return _INVALID, f"hypothesis on '{name}', which is not an integer, pointer or memref"
    stated, proved = compute_stated_range(subject, hypothesis.stated), analysis.get_state(subject)
    if stated is None:
        reason = f"no {subject.width}-bit value satisfies it"
    elif proved and not stated.meet(proved.value_range):
        noun = f"'{name}'" if subject.value else f"the address of '{name}'"
        reason = f"{noun} {describe_fact(proved.value_range.unsigned)}"
    elif conjunction := stated.meet(earlier.get(subject, stated)):
        earlier[subject] = conjunction
        return None
    else:
        reason = f"an earlier hypothesis on '{name}' excludes it"
    return _CONTRADICTORY, f"hypothesis '{hypothesis}' cannot hold: {reason}"
