"""Traces a fact backward through the operands that limit it."""

from collections.abc import Iterator
from itertools import zip_longest

from ...graph.nodes import Definition
from ...session.analysis import Analysis
from .causes import find_causes
from .records import Reason
from .steps import explain_step
from .value_labels import get_environment, get_line
from .wording import lowercase_first_letter


def trace_reasons(
    analysis: Analysis, definition: Definition, omit_fact: bool = False, for_divisor: bool = False
) -> Iterator[Reason]:
    """Yield a reason for each step back from `definition`. `omit_fact` applies to the first."""
    causes = find_causes(analysis, definition, for_divisor)
    for current, cause in zip_longest(causes, causes[1:]):
        environment = get_environment(analysis, current)
        if text := explain_step(current, environment, cause, omit_fact and current is definition):
            yield Reason(text, get_line(current))


def summarize_reasons(
    analysis: Analysis, definition: Definition, limit: int, omit_fact: bool = True
) -> list[Reason]:
    """Return at most `limit` reasons for `definition`: the first ones and the root cause."""
    reasons = list(trace_reasons(analysis, definition, omit_fact))
    if len(reasons) <= limit:
        return reasons
    text, line = reasons[-1]
    text = f"{len(reasons) - limit + 1} steps earlier, {lowercase_first_letter(text)}"
    return [*reasons[: limit - 1], Reason(text, line)]
