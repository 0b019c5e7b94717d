"""The records that pass fixes to the language server and the command line."""

from typing import NamedTuple

from ...parser import Span, TextEdit


class Fix(NamedTuple):
    """Non-overlapping edits that are applied together. Their spans refer to the unedited text."""

    title: str
    code: str
    span: Span  # the span of the fix's diagnostic
    edits: tuple[TextEdit, ...]
    is_assumed: bool = False  # valid only if an assumed fact holds: never preferred or automatic
    is_refactoring: bool = False  # a stylistic change, applied on request only


class Suggestion(NamedTuple):
    """The title and location of a fix, which are much cheaper to compute than its edits."""

    span: Span
    code: str
    title: str
    is_assumed: bool = False


class FixResult(NamedTuple):
    text: str
    count: int  # type: ignore[assignment]
    skipped: list[int]  # the first line of each section that was skipped for a syntax error
