"""The FILE:LINE argument of `explain` and `history`."""

import re
from typing import NamedTuple

from ...parser import Document
from .console import CommandError
from .files import get_display_name

# A column may follow, as in a location pasted from a compiler's message.
_LOCATION = re.compile(r"(.+?):([0-9]{1,18})(?::([0-9]{1,18}))?:?", re.DOTALL)


class Location(NamedTuple):
    """`line` and `column` count from 0."""

    path: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{get_display_name(self.path)}:{self.line + 1}"

    def check_line(self, document: Document) -> None:
        if not 0 <= self.line < document.line_count:
            raise CommandError(f"{get_display_name(self.path)} has no line {self.line + 1}")


def parse_location(argument: str) -> Location:
    match = _LOCATION.fullmatch(argument)
    if match is None:
        raise CommandError(f"expected FILE:LINE, such as kernel.mlir:12, not {argument}")
    return Location(match[1], int(match[2]) - 1, int(match[3] or 1) - 1)
