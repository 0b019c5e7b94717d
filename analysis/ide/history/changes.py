"""Describes what each pass of a trace changed: the op that defines the value, or its facts."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ....parser import Kind, Op, Value, get_value_span
from ....parser.ops import get_declared_type, is_unsigned_type, parse_op
from ...domains.integers.fixed_width_range import FixedWidthRange
from ...session.analysis import Analysis
from ..hints import HintKinds, get_hint_label
from ..navigation.passes import get_pass_label
from .matching import Stop
from .tracing import Boundary, Trace

_UNCERTAIN = "the match is uncertain"


class PassChange(NamedTuple):
    pass_name: str
    line: int
    text: str


def describe_trace(analysis: Analysis, trace: Trace) -> Iterator[PassChange]:
    """Yield the first appearance of the value, each change, and why the trace stops."""
    yield describe_start(analysis, trace.values[0], trace.start)
    for before, after in pairwise(trace.values):
        if change := describe_change(analysis, before, after):
            yield change
    if function := trace.end.function:
        cause = _UNCERTAIN if trace.end.stop is Stop.UNCERTAIN else "removed or rewritten"
        pass_name = _get_responsible_pass(trace.values[-1][0], function)
        yield PassChange(pass_name, function.line, f"not followed further: {cause}")


def describe_start(analysis: Analysis, value: Value, start: Boundary) -> PassChange:
    text = f"{get_op_name(value)}, {_format_facts(analysis, value)}"
    if start.stop is Stop.UNCERTAIN:
        text = f"{text} (not followed earlier: {_UNCERTAIN})"
    else:
        text = f"{'introduced' if start.stop is Stop.MISSING else 'first seen'}: {text}"
    pass_name = _get_responsible_pass(start.function, value[0])
    return PassChange(pass_name, get_value_span(value).start[0], text)


def describe_change(analysis: Analysis, before: Value, after: Value) -> PassChange | None:
    """Return what differs between the counterparts `before` and `after`, if anything does."""
    pairs = (
        (get_op_name(before), get_op_name(after)),
        (_format_facts(analysis, before), _format_facts(analysis, after)),
    )
    text = ", ".join(f"{old} -> {new}" for old, new in pairs if old != new)
    if not text:
        return None
    pass_name = _get_responsible_pass(before[0], after[0])
    return PassChange(pass_name, get_value_span(after).start[0], text)


def get_op_name(value: Value) -> str:
    """Return the name of the op that defines `value`. An entry block belongs to its parent."""
    op = value[0]
    if op.kind is Kind.LABEL:
        if op.parent.op is None or op is not op.parent.items[0]:
            return "block argument"
        op = op.parent.op
    return parse_op(op).name


def _get_responsible_pass(before: Op | None, after: Op) -> str:
    """Return the pass that ran between two sections. In a `Before` dump, the earlier names it."""
    banner, earlier = after.parent.section.banner, before and before.parent.section
    if not (banner and banner.when == "After") and earlier and earlier.banner:
        label = get_pass_label(earlier)
        if earlier.banner.when == "Before":
            return label.removeprefix("before ")
    return get_pass_label(after.parent.section)


def _format_facts(analysis: Analysis, value: Value) -> str:
    """Return the hint of `value`, or else the literal or the wide range that a hint omits."""
    if label := get_hint_label(analysis, value, HintKinds()):
        return label
    value_range = analysis.get_fact(value)
    if value_range is None or value_range == FixedWidthRange.create_unknown(value_range.width):
        return "nothing known"
    fact = value_range.get_interval(not is_unsigned_type(value[0], get_declared_type(value)))
    if fact.value is None:
        limits = FixedWidthRange.create_unknown(value_range.width).signed
        return "nothing known" if fact == limits else f"[{fact.low}, {fact.high}]"
    return f"= {str(bool(fact.value)).lower() if value_range.width == 1 else fact.value}"
