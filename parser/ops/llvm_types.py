"""Splits the text of LLVM's aggregate and typed pointer types, and of `complex`."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ..tokens import STRING
from .type_text import split_parameters

_ARRAY = re.compile(r"!llvm\.array\s*+<\s*+(\d{1,19})\s*+x(.*)>", re.DOTALL)
_COMPLEX = re.compile(r"complex\s*+<(.*)>", re.DOTALL)
_STRUCT = re.compile(
    rf"!llvm\.struct\s*+<\s*+(?:{STRING}\s*+,\s*+)?(?P<packed>packed\s*+)?\((?P<fields>.*)\)\s*+>",
    re.DOTALL,
)
_TYPED_POINTER = re.compile(r"!llvm\.ptr\s*+<(?!\s*+\d)(.+)>", re.DOTALL)
_UNQUALIFIED = re.compile(r"(?:ptr|array|struct|vec|func)\b")


class AggregateText(NamedTuple):
    members: tuple[str, ...]
    length: int | None = None
    """How often the only member is repeated. None for a struct."""
    is_packed: bool = False


def qualify_type(text: str) -> str:
    """Return `text` with the `!llvm.` prefix that a type inside an LLVM type omits."""
    text = text.strip()
    return f"!llvm.{text}" if _UNQUALIFIED.match(text) else text


@lru_cache(1024)
def split_aggregate(text: str) -> AggregateText | None:
    """Return the members of `text`, or None unless it is an array, a struct or a `complex`."""
    if array := _ARRAY.fullmatch(text):
        return AggregateText((qualify_type(array[2]),), int(array[1]))
    if struct := _STRUCT.fullmatch(text):
        fields = tuple(map(qualify_type, split_parameters(struct["fields"])))
        return AggregateText(fields, is_packed=bool(struct["packed"]))
    if complex_type := _COMPLEX.fullmatch(text):
        return AggregateText((complex_type[1].strip(),), 2)
    return None


def get_member_type(text: str, position: Sequence[int]) -> str | None:
    """Return the type at `position` in the nested aggregate `text`, or None if it has none."""
    for index in position:
        aggregate = split_aggregate(text)
        if aggregate is None or not 0 <= index < (aggregate.length or len(aggregate.members)):
            return None
        text = aggregate.members[index if aggregate.length is None else 0]
    return text


def get_pointee_type(text: str) -> str | None:
    """Return the pointee of the typed pointer `text`, or None for any other type."""
    pointer = _TYPED_POINTER.fullmatch(text)
    parameters = split_parameters(pointer[1]) if pointer else []
    return qualify_type(parameters[0]) if parameters else None
