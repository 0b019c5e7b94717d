"""One result of a search for references."""

from typing import NamedTuple

from ....parser import Span


class Occurrence(NamedTuple):
    span: Span
    is_definition: bool
