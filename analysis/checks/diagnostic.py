"""The `Diagnostic` record, and helpers that build its spans, notes and messages."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Literal, NamedTuple

from ...parser import Op, Span, Value, get_value_span

if TYPE_CHECKING:
    from ..session.analysis import Analysis

Severity = Literal["error", "warning", "information", "hint"]


class RelatedInformation(NamedTuple):
    """A note at another location, such as the earlier of two definitions."""

    span: Span
    message: str


class Diagnostic(NamedTuple):
    span: Span
    severity: Severity
    code: str
    message: str
    related: tuple[RelatedInformation, ...] = ()
    is_fixable: bool = False
    is_unnecessary: bool = False


Check = Callable[["Analysis", Op], Iterable[Diagnostic]]


def create_error(span: Span, code: str, message: str, *related: RelatedInformation) -> Diagnostic:
    return Diagnostic(span, "error", code, message, related)


def create_definition_note(value: Value) -> RelatedInformation:
    op, index, _ = value
    return RelatedInformation(get_value_span(value), f"'{op.names[index]}' is defined here")


def create_alias_note(definition: Op, name: str) -> RelatedInformation:
    return RelatedInformation(get_op_name_span(definition), f"'{name}' is defined here")


def create_redefinition_error(span: Span, kind: str, name: str, previous: Span) -> Diagnostic:
    """Return the error for a second definition of `name`. `kind` is value, block or alias."""
    note = RelatedInformation(previous, "previously defined here")
    return create_error(span, f"redefined-{kind}", f"redefinition of {kind} '{name}'", note)


def create_undefined_error(span: Span, kind: str, name: str) -> Diagnostic:
    """Return the error for an undefined `name`. `kind` is value, block, alias or function."""
    return create_error(span, f"undefined-{kind}", f"use of undefined {kind} '{name}'")


def quote_op_name(op: Op) -> str:
    return f"'{op.template.name}'"


def get_op_name_span(op: Op) -> Span:
    return op.get_span(op.template.name_start, op.template.name_end)


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('x') else 's'}"
