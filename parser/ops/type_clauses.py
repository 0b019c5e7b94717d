"""Finds the type clauses of a custom form without a parser, from its punctuation."""

import re
from typing import NamedTuple

from ..templates import OpTemplate
from ..tokens import STRING
from .cursor import Cursor, OpParseError
from .parsed_op import Types

_PUNCTUATION = re.compile(rf"->|=>|::|[:=<(\[{{]|\b(?:to|into)\b|{STRING}")
_RESULT_NAME = re.compile(rf"((?:(?:in|out)\s++)?(?:[\w$.]++|{STRING})\s*+:)\s*+")


class TypeClause(NamedTuple):
    """A `:`, `->`, `=>`, `=`, `to` or `into` outside all brackets, and the types that follow it."""

    mark: str
    start: int
    types: Types
    """None denotes a result that is tied to an operand."""
    is_enclosed: bool
    """The types are in parentheses."""
    is_complete: bool
    """Nothing but attributes and regions lies between the types and the next clause."""


def find_type_clauses(template: OpTemplate) -> list[TypeClause]:
    cursor = Cursor(template, template.name_end)
    found: list[TypeClause] = []
    try:
        while token := _PUNCTUATION.search(template.text, cursor.position):
            if token[0] in "<([{":
                cursor.position = token.start()
                cursor.skip_group()
                continue
            cursor.move_to(token.end())
            if token[0] != "::" and token[0][0] != '"':
                found.append(_parse_clause(cursor, token))
    except OpParseError:
        return []
    return found


def _parse_clause(cursor: Cursor, mark: re.Match[str]) -> TypeClause:
    start = cursor.position
    is_enclosed = cursor.is_at("(")
    try:
        types = parse_enclosed_types(cursor) if is_enclosed else parse_type_list(cursor)
    except OpParseError:
        types = ()
        cursor.position = start
    while cursor.accept_keyword("attributes") or cursor.is_at("{"):
        if cursor.is_at("{"):
            cursor.skip_group()
    following = _PUNCTUATION.match(cursor.text, cursor.position)
    is_complete = cursor.is_at_end() or (following is not None and following[0] not in "<([")
    return TypeClause(mark[0], mark.start(), types, is_enclosed, is_complete)


def parse_enclosed_types(cursor: Cursor) -> Types:
    """Parse `(T, U)`, or `(a: T, b: U)` as hardware ports are written."""

    def parse_item() -> str | None:
        cursor.accept_pattern(_RESULT_NAME)
        return _parse_sized_type(cursor)

    return tuple(cursor.parse_enclosed("(", parse_item, ")"))


def parse_type_list(cursor: Cursor) -> Types:
    """Parse comma-separated types, stopping before a comma that no type follows."""
    types = [_parse_sized_type(cursor)]
    while True:
        comma = cursor.position
        if not (cursor.accept_token(",") and cursor.is_at_type()):
            cursor.position = comma
            return tuple(types)
        types.append(_parse_sized_type(cursor))


def _parse_sized_type(cursor: Cursor) -> str | None:
    """Parse a type, or IREE's `contents in T`, whose value has type T."""
    type_text = parse_tied_type(cursor)
    if cursor.is_at(("in !stream.", "in %0")):
        cursor.expect_keyword("in")
        return parse_tied_type(cursor)
    return type_text


def parse_tied_type(cursor: Cursor) -> str | None:
    """Parse `T{%size}`, or a result that is tied to an operand: `%a` or `%a as T`."""
    is_tied = cursor.is_at("%")
    if is_tied:
        cursor.parse_value()
    type_text = cursor.parse_type() if not is_tied or cursor.accept_keyword("as") else None
    if cursor.is_at("{%"):
        cursor.skip_group()
    return type_text
