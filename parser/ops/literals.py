"""Decodes the attribute values that integer facts depend on."""

import re

from ..tokens import STRING

INTEGER = r"(?:-\s*+)?(?:0x[0-9a-fA-F]++|[0-9]++)"

MAX_DIGITS = 1300
"""Longer literals, which no type of up to 4,096 bits needs, are not decoded."""
MAX_LIST_LENGTH = 100_000
"""In characters. Longer lists of elements are not decoded."""

Literal = int | str | tuple[int, ...] | frozenset[str]

_SCALAR = re.compile(rf"({INTEGER}|true|false)\s*+(?::\s*+(?:[su]?i\d++|index|![\w$-]++))?")
_LIST = re.compile(
    r"dense\s*+<([^<>\".]*+)>(?:\s*+:[^\0]*+)?|array\s*+<\s*+i\d++\s*+:?([^<>]*+)>|\[([^<>\".]*)\]"
    r"|#llvm\.constant_range<\s*+i\d++\s*+,([^<>]*+)>"
)
_WORD = re.compile(rf"@?({STRING})|@([\w$.-]++)|#[\w.]++<(?:\w++\s++)?(\w++)>")
_FLAGS = re.compile(r"#\w++\.overflow<([\w\s,]*+)>")
_SPACE_AND_BRACKETS = str.maketrans("", "", "[] \t\r\n")


def parse_integer_literal(literal: str) -> int | None:
    """Return the value of `literal`, which matches `INTEGER`, or None if it is too long."""
    if len(literal) > MAX_DIGITS:
        return None
    if literal[0] == "-":
        digits = literal[1:].lstrip()
        return -int(digits, 16 if digits.startswith("0x") else 10)
    return int(literal, 16 if literal.startswith("0x") else 10)


def decode_literal(text: str, start: int, end: int) -> Literal | None:
    """Decode `text[start:end]`: an integer, integer list, flag set, keyword, string or symbol."""
    if end - start > MAX_LIST_LENGTH:
        return None
    if found := _SCALAR.fullmatch(text, start, end):
        return _decode_scalar(found[1])
    if found := _LIST.fullmatch(text, start, end):
        return _decode_elements(found[found.lastindex or 0])
    if found := _FLAGS.fullmatch(text, start, end):
        return frozenset(found[1].replace(",", " ").split()) - {"none"}
    if found := _WORD.fullmatch(text, start, end):
        return found[1][1:-1] if found[1] else found[2] or found[3]
    return None


def _decode_scalar(literal: str) -> int | None:
    return (
        int(literal == "true") if literal in ("true", "false") else parse_integer_literal(literal)
    )


def _decode_elements(text: str) -> tuple[int, ...] | None:
    text = text.translate(_SPACE_AND_BRACKETS)
    elements = []
    for item in text.split(",") if text else ():
        found = _SCALAR.fullmatch(item)
        element = _decode_scalar(found[1]) if found else None
        if element is None:
            return None
        elements.append(element)
    return tuple(elements)
