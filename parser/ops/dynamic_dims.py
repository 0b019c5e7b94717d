"""IREE's dynamic dims: the `{%m, %n}` after a type, with one value for each dynamic axis."""

import re
from functools import lru_cache
from typing import NamedTuple

from ..templates import OpTemplate
from .cursor import Cursor, OpParseError
from .type_clauses import find_type_clauses

_DYNAMIC_DIMS = re.compile(r"\{\s*+%")
_DISPATCH_TENSOR = re.compile(r"!\w++\.dispatch\.tensor<\s*+\w++\s*+:\s*+(.*)>", re.DOTALL)


class SizedType(NamedTuple):
    text: str | None
    """None for a result that has the type of the operand that it is tied to."""
    dims: list[int]


def parse_dynamic_dims(cursor: Cursor) -> list[int]:
    """Parse `{%m, %n}`, if that comes next."""
    if not _DYNAMIC_DIMS.match(cursor.text, cursor.position):
        return []
    return cursor.parse_enclosed("{", cursor.parse_value, "}")


def parse_sized_type(cursor: Cursor) -> SizedType:
    """Parse `T{%n}`, `%tied{%n}`, `%tied as T{%n}` or `Encoding as T{%n}`."""
    text = None
    if cursor.is_at("%"):
        cursor.parse_value()
    else:
        text = cursor.parse_type()
    if cursor.accept_keyword("as"):
        text = cursor.parse_type()
    return SizedType(text, parse_dynamic_dims(cursor))


def parse_sized_types(cursor: Cursor) -> list[SizedType]:
    """Parse one sized type, or any number in parentheses."""
    if cursor.is_at("("):
        return cursor.parse_enclosed("(", lambda: parse_sized_type(cursor), ")")
    return [parse_sized_type(cursor)]


@lru_cache(1024)
def find_sized_results(template: OpTemplate) -> list[SizedType]:
    """Return the types after the first `->`, or else the first `:`, if there is one per result."""
    clauses = [] if template.is_generic else find_type_clauses(template)
    for mark in ("->", ":"):
        for clause in clauses:
            if clause.mark == mark:
                try:
                    results = parse_sized_types(Cursor(template, clause.start + len(mark)))
                except OpParseError:
                    return []
                return results if len(results) == len(template.results) else []
    return []


def unwrap_dispatch_tensor(type_text: str) -> str:
    """Return `T` of `!flow.dispatch.tensor<readonly:T>`, and any other type unchanged."""
    found = _DISPATCH_TENSOR.fullmatch(type_text)
    return found[1] if found else type_text
