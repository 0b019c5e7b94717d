"""Warnings for assumptions that cannot hold."""

from collections.abc import Iterator

from ...parser import Op, resolve_valid_use
from ...parser.ops import Assumption, Trait, parse_op
from ..dialects.iree import get_assumed_range
from ..domains.integers.fixed_width_range import FixedWidthRange, get_bounds
from ..domains.integers.strided_interval import StridedInterval
from ..session.analysis import Analysis
from .diagnostic import Diagnostic, create_definition_note, quote_op_name


def check_assumption_rows(analysis: Analysis, op: Op) -> Iterator[Diagnostic]:
    """Report each operand of `op` for which none of the alternative rows is satisfiable."""
    parsed = parse_op(op)
    for occurrence, rows in zip(parsed.operands, parsed.assumptions, strict=True):
        value_range = analysis.get_operand_fact(op, occurrence)
        if (
            not rows
            or value_range is None
            or any(_is_satisfiable(row, value_range) for row in rows)
        ):
            continue
        if analysis.is_unreachable(op):
            return
        if any(
            _is_satisfiable(row, FixedWidthRange.create_unknown(value_range.width)) for row in rows
        ):
            reason = f"'{op.names[occurrence]}' {describe_fact(value_range.unsigned)}"
        else:
            reason = f"no {value_range.width}-bit value satisfies it"
        yield _create_warning(op, occurrence, reason)


def check_assumed_condition(analysis: Analysis, op: Op) -> Iterator[Diagnostic]:
    """Report an always-false condition, except a literal, which marks unreachable code."""
    occurrence = parse_op(op).get_operand("condition")
    value_range = analysis.get_operand_fact(op, occurrence)
    value = resolve_valid_use(op, occurrence)
    if value_range is None or value is None or value_range.unsigned.value != 0:
        return
    if Trait.CONSTANT not in parse_op(value[0]).traits and not analysis.is_unreachable(op):
        yield _create_warning(op, occurrence, f"'{op.names[occurrence]}' is always false")


def _is_satisfiable(row: Assumption, value_range: FixedWidthRange) -> bool:
    assumed_range = get_assumed_range((row,), value_range.width)
    return assumed_range is not None and assumed_range.meet(value_range) is not None


def describe_fact(fact: StridedInterval) -> str:
    if fact.value is not None:
        return f"is {fact.value}"
    low, high = get_bounds(fact)
    congruence = f" and {fact.remainder} modulo {fact.modulus}" if fact.modulus > 1 else ""
    return f"is in [{low}, {high}]{congruence}"


def _create_warning(op: Op, occurrence: int, reason: str) -> Diagnostic:
    value = resolve_valid_use(op, occurrence)
    notes = (create_definition_note(value),) if value else ()
    message = f"{quote_op_name(op)} assumption cannot hold: {reason}"
    span = op.get_name_span(occurrence)
    return Diagnostic(span, "warning", "contradictory-assumption", message, notes)
