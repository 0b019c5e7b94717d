"""Finds unknown builtin types and missing commas from the tokens of an op, without its parser."""

import re
from functools import lru_cache
from typing import NamedTuple

from ...parser import Kind, Op, OpTemplate
from ...parser.ops import ParsedOp, get_definition, parse_op
from ...parser.ops.cursor import Cursor, OpParseError
from ...parser.ops.types import MAX_TYPE_DEPTH, parse_expanded_type
from ...parser.tokens import STRING

UNKNOWN_TYPE = "unknown type"
MISSING_COMMA = "expected ','"
MAX_SCANNED_LENGTH = 100_000
"""In characters. A longer op is mostly data, and is not scanned."""

_TOKEN = re.compile(
    rf"(?P<value>%0(?:#\d++)?)|(?P<symbol>[@^](?:[\w$.-]++|{STRING}))|(?P<string>{STRING})"
    r"|(?P<word>[#!][\w$.-]++|[A-Za-z_][\w$.]*+)|(?P<number>-?\d[\w.]*+(?:(?<=[eE])[-+]\d++)?)"
    r"|->|::|\{\.\.\.\}|\S"
)
_PARAMETERIZED_TYPES = ("tensor", "memref", "vector", "complex", "tuple")
# MLIR keeps adding float formats, so any name of their pattern is accepted.
_OTHER_SCALAR = re.compile(r"none|f\d+E\d+M\d+\w*")
# A build script replaces a name such as `TILE_SIZE` before MLIR reads the file.
_PLACEHOLDER = re.compile(r"[A-Z_]{3}|^[A-Z]+x|\$")
_ELEMENT = re.compile(r"\s*+<\s*+(?>(?:\d++|[?*]|\[[\d\sx]*+\])\s*+x\s*+)*+(!?[\w$.]*+)\s*+")
_STRIDES = re.compile(r"strided<\[[^\]]*?[\d?]\s++(?=[\d?])|strided<\[[^\]]*+\]\s*+(?=offset)")
_ADJACENT_ELEMENTS = re.compile(r"(?<=[\w.\]])\s++(?=[-\w\[])")
_TYPE_PREPOSITIONS = ("to", "into", "from")
# MLIR 15 wrote `array<i32: 1, 2>` as `[:i32 1, 2]`.
_FORMER_ARRAY_TYPE = re.compile(r":\s*+[if]\d++")


class TokenError(NamedTuple):
    message: str
    start: int
    end: int


def find_token_error(op: Op) -> TokenError | None:
    """Return the first error in `op`, if its dialect is known to use builtin syntax."""
    template, parsed = op.template, parse_op(op)
    schema = get_definition(parsed.name).schema
    is_type_alias = op.kind is Kind.ALIAS and template.name.startswith("!")
    has_builtin_syntax = schema is not None and schema.documentation is None
    if not (has_builtin_syntax or template.is_generic or is_type_alias or op.kind is Kind.LABEL):
        return None
    if len(template.text) > MAX_SCANNED_LENGTH or _is_fully_validated(template, parsed):
        return None
    return _scan_template(template)


def _is_fully_validated(template: OpTemplate, parsed: ParsedOp) -> bool:
    """Return whether the op's parser has already seen each token, and every type is known."""
    has_attributes = template.text.find("=", template.name_end) >= 0 or "dense<[" in template.text
    if has_attributes or not parsed.is_parsed:
        return False
    types = parsed.operand_types + parsed.result_types + parsed.argument_types
    types += (parsed.parameter_types or ()) + (parsed.returned_types or ())
    return not any(text and _find_type_error(text) for text in types)


@lru_cache(4096)
def _find_type_error(text: str, depth: int = 0) -> TokenError | None:
    """Return the first error in the type at the start of `text`."""
    token = _TOKEN.match(text)
    if token is None or text[0] in "!(" or depth > MAX_TYPE_DEPTH:
        return None
    name = token[0]
    if name not in _PARAMETERIZED_TYPES:
        scalar = parse_expanded_type(name)
        is_known = scalar.is_integer or scalar.float_format or _OTHER_SCALAR.fullmatch(name)
        return None if is_known else TokenError(UNKNOWN_TYPE, 0, len(name))
    element = _ELEMENT.match(text, len(name))
    if element is None:
        return TokenError(f"expected '<' after '{name}'", 0, len(name))
    start, end = element.start(1), element.end()
    if not element[1]:
        is_missing = name != "tuple" and text.startswith((">", ","), start)
        return TokenError("expected an element type", start, start + 1) if is_missing else None
    if _PLACEHOLDER.search(element[1]):
        return None
    if error := _find_type_error(text[start:], depth + 1):
        return error._replace(start=start + error.start, end=start + error.end)
    if re.match(r"[\w#]", text[end : end + 1]):
        return TokenError(MISSING_COMMA, end, end + 1)
    strides = _STRIDES.search(text)
    return strides and TokenError(MISSING_COMMA, strides.end(), strides.end() + 1)


@lru_cache(256)
def _scan_template(template: OpTemplate) -> TokenError | None:
    try:
        return _TokenScanner(template).find_error()
    except OpParseError:
        return None


class _Bracket:
    """An open bracket, or the top level of the op."""

    def __init__(self, opener: str, is_type_list: bool = False) -> None:
        self.opener = opener
        self.is_type_list = is_type_list
        #: It may be the `(d0)` of a map, which old versions wrote without `affine_map<…>`.
        self.has_keyword = False


class _TokenScanner:
    """Tracks which tokens are in the position of a type, and which list items are adjacent."""

    def __init__(self, template: OpTemplate) -> None:
        self._template = template
        self._cursor = Cursor(template, template.name_end)
        self._brackets = [_Bracket("")]
        #: The kind of the previous token: a group of `_TOKEN`, "type", "attribute" or its text.
        self._previous = "symbol" if template.name.startswith("^") else ""
        self._expects_type = False
        #: The previous tokens are a value or its subscripts, and a comma.
        self._follows_value = False

    def find_error(self) -> TokenError | None:
        cursor, text = self._cursor, self._template.text
        while token := _TOKEN.match(text, cursor.position):
            cursor.move_to(token.end())
            kind = token.lastgroup or token[0]
            if kind == "[" and (array_type := _FORMER_ARRAY_TYPE.match(text, cursor.position)):
                cursor.move_to(array_type.end())
            if kind == "number" and self._expects_type and not token[0].lstrip("-").isdigit():
                return TokenError(UNKNOWN_TYPE, *token.span())
            if kind == "word":
                if cursor.is_at("<"):
                    cursor.skip_group()
                elif token[0] == "loc" and cursor.is_at("("):
                    cursor.skip_group()
                    continue
                kind = self._classify_word(token[0])
                if error := _find_word_error(kind, text[token.start() : cursor.end]):
                    return error._replace(
                        start=token.start() + error.start, end=token.start() + error.end
                    )
            if self._is_missing_comma(kind):
                return TokenError(MISSING_COMMA, *token.span())
            if self._is_missing_colon(kind, token[0]):
                return TokenError("expected ':' and a type", *token.span())
            self._advance_state(kind, token[0])
        return None

    def _classify_word(self, word: str) -> str:
        """Return "type", "attribute" or "keyword" for `word`, which ends at the cursor."""
        cursor = self._cursor
        if word[0] == "#" or word in ("affine_map", "affine_set", "dense", "true", "false"):
            return "attribute"
        has_parameters = cursor.text[cursor.end - 1] == ">"
        if word == "type" or (not has_parameters and cursor.is_at(("=", "("))):
            return "keyword"
        if _PLACEHOLDER.search(word) and word[0] != "!":
            return "keyword"
        is_type = word in _PARAMETERIZED_TYPES if has_parameters else not _find_type_error(word)
        return "type" if self._expects_type or is_type or word[0] == "!" else "keyword"

    def _is_missing_comma(self, kind: str) -> bool:
        opener, previous = self._brackets[-1].opener, self._previous
        items = ("value", "number", "string", "type", "attribute")
        if opener == "{":
            is_complete = previous in (*items, "]")
            return is_complete and kind == "keyword" and self._cursor.is_at("=")
        if opener == "[":
            return (
                previous in (*items, "]") and kind in (*items, "[") and not self._cursor.is_at(":")
            )
        return previous == kind in ("value", "type") or (
            opener == "(" and previous in items and kind in items
        )

    def _is_missing_colon(self, kind: str, text: str) -> bool:
        if text == "dense" and self._brackets[-1].opener:
            return not self._cursor.is_at(":")
        return kind == "type" and self._follows_value

    def _advance_state(self, kind: str, text: str) -> None:
        bracket, previous = self._brackets[-1], self._previous
        expects_type = False
        if kind in ("(", "[", "{"):
            expects_type = kind == "(" and (self._expects_type or previous == "symbol")
            self._brackets.append(_Bracket(kind, expects_type))
        elif kind in (")", "]", "}") and bracket.opener:
            self._brackets.pop()
            kind = "dims" if kind == ")" and bracket.has_keyword else kind
        elif kind == "keyword":
            expects_type = previous == "type" and text in _TYPE_PREPOSITIONS
            bracket.has_keyword = True
        elif kind == ",":
            is_listed = previous == "type" and bracket.opener in ("", "(")
            expects_type = is_listed or bracket.is_type_list
        elif kind == "->":
            expects_type = previous not in ("dims", "]")
        elif kind == ":":
            expects_type = previous not in ("dims", "]") or not self._cursor.is_at("(")
        elif kind == "=":
            expects_type = not previous and self._template.name.startswith("!")
        self._previous, self._expects_type = kind, expects_type
        self._follows_value = kind == "," and (
            previous == "value" or (previous == "]" and not bracket.opener)
        )


def _find_word_error(kind: str, text: str) -> TokenError | None:
    if kind == "type":
        return _find_type_error(text)
    is_list = text.startswith(("dense<[", "array<")) and '"' not in text
    if is_list and (gap := _ADJACENT_ELEMENTS.search(text)):
        return TokenError(MISSING_COMMA, gap.end(), gap.end() + 1)
    return None
