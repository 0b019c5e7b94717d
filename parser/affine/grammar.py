"""Runs the Lark grammar and formats its syntax errors.

Importing Lark and building its tables takes longer than checking a small file, so both are
deferred until the first map is parsed, and the tables are cached beside this module's byte code.
"""

import os
import re
import sys
from functools import cache
from typing import TYPE_CHECKING

from .errors import MAX_LENGTH, AffineLimitError, AffineSyntaxError

if TYPE_CHECKING:
    from lark import Lark, Token, Tree

_DESCRIPTIONS = {
    "NAME": "a name",
    "VALUE": "a value",
    "DIVISION": "an operator",
    "$END": "the end",
}
_SUGGESTIONS = {
    "/": "write 'floordiv' or 'ceildiv' to divide",
    "%": "write 'mod' for a remainder",
}


@cache
def _get_parser() -> "Lark":
    from lark import Lark

    rules = ["map", "set", "subscripts"]
    return Lark.open("affine.lark", __file__, parser="lalr", start=rules, cache=_get_cache_path())


def _get_cache_path() -> str | None:
    """Lark rebuilds a cache that is outdated or damaged, and ignores one that it cannot write."""
    if __spec__ is None or __spec__.cached is None:
        return None
    path = f"{__spec__.cached}.tables"
    return path if not sys.dont_write_bytecode or os.path.exists(path) else None


def preload_parser() -> None:
    """Build the parser now, so that no request waits for it later."""
    # Lark compiles the lexer of a parser state when it first reaches that state.
    parse_tree("affine_map<(d0, d1)[s0] -> (-d0 + (d1 * 2) mod s0, 1)>", "map")


def parse_tree(text: str, rule: str) -> "Tree[Token]":
    if len(text) > MAX_LENGTH:
        message = f"affine expressions longer than the limit of {MAX_LENGTH:,} characters"
        raise AffineLimitError(f"{message} are not analysed", 0, len(text))
    from lark import UnexpectedInput, UnexpectedToken

    try:
        return _get_parser().parse(text, rule)
    except UnexpectedInput as error:
        at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        offset = len(text.rstrip()) if at_end else error.pos_in_stream or 0
        raise _create_syntax_error(text, rule, offset) from None


def _create_syntax_error(text: str, rule: str, offset: int) -> AffineSyntaxError:
    # The failed parser has already made reductions, which hide some expected terminals.
    parser = _get_parser().parse_interactive(text[:offset], rule)
    parser.exhaust_lexer()
    expected = parser.accepts()  # type: ignore[no-untyped-call]
    message = f"expected {_describe_terminals(expected)}"
    token = re.match(r"[\w$.]+|%[\w$.]+|->|.", text[offset:])
    if token is None:
        return AffineSyntaxError(message, max(offset - 1, 0), offset)
    found = token.group()
    message += f", found '{found[:40]}'"
    if found in _SUGGESTIONS and "an operator" in message:
        message += f": {_SUGGESTIONS[found]}"
    return AffineSyntaxError(message, offset, offset + len(found))


def _describe_terminals(terminals: set[str]) -> str:
    if "INTEGER" in terminals:
        return "an affine expression"
    if "DIVISION" in terminals:
        terminals -= {"PLUS", "MINUS", "STAR"}
    is_relation = {"MORETHAN", "LESSTHAN", "EQUAL"} <= terminals
    words = sorted(
        _DESCRIPTIONS.get(name)
        or f"'{_get_parser().get_terminal(name).pattern.value}{'=' if is_relation else ''}'"
        for name in terminals
    )
    return " or ".join(filter(None, (", ".join(words[:-1]), words[-1])))
