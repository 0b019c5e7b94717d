"""The records of an explanation. Their text is plain, with `code` in backticks."""

from typing import NamedTuple

from ....parser import Span
from ...graph.nodes import Definition


class Reason(NamedTuple):
    text: str
    line: int | None = None
    """The zero-based line that `text` refers to."""


class Multiple(NamedTuple):
    """The hypothesis that `divisor` divides `subject`, as a hover advises it."""

    subject: Definition
    divisor: int


class Hover(NamedTuple):
    span: Span
    code: str
    """The name and type, then one line for each formula."""
    summary: list[str]
    """Short paragraphs."""
    reasons: list[Reason]
