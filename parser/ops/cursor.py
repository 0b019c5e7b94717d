"""A cursor over the text of an op template, with parsers for the common tokens."""

import re
from collections.abc import Callable, Iterator
from typing import TypeVar

from ..templates import OpTemplate
from ..tokens import REGION_MARKER, STRING
from .literals import INTEGER, parse_integer_literal

T = TypeVar("T")

_match_space = re.compile(r"\s*+").match
_WORD = re.compile(r"([A-Za-z_][\w$.]*+)\s*+")
_INTEGER = re.compile(rf"({INTEGER})(?![\w.])\s*+")
_STRING = re.compile(rf"({STRING})\s*+")
_LITERAL = re.compile(rf"((?:-\s*+|#)?[\w$.]++(?:(?<=[eE])[-+]\d++)?|{STRING})\s*+")
_SIGIL_NAME = re.compile(rf"([#^][\w$.-]++|@(?:[\w$.-]++|{STRING}))\s*+")
_TYPE_NAME = (
    r"![\w$.-]++|(?:[su]?i\d++|index|[bt]?f\d\w*+|none"
    r"|(?:tensor|memref|vector|complex|tuple)(?=\s*+<))(?![\w$.])"
)
_FLAT = r"[^<>\"(]"
# Nearly every type nests at most twice, and then one match finds its end.
_PLAIN_TYPE = re.compile(
    rf"((?:{_TYPE_NAME})(?:<(?>{_FLAT}++|<{_FLAT}*+(?<!-)>)*+(?<!-)>|(?!\s*+<)))\s*+"
)
_TYPE_HEAD = re.compile(rf"(?:{_TYPE_NAME})\s*+(?=<)")
_BRACKET = re.compile(rf"->|<=|[<>()\[\]{{}}]|{STRING}")
_INSIDE = r"[^<>()\[\]{}\"]*+"
_FLAT_GROUP = re.compile(rf"\({_INSIDE}\)|\[{_INSIDE}\]|\{{{_INSIDE}\}}")
_OPENER_OF = {")": "(", "]": "[", "}": "{"}


class OpParseError(Exception):
    """The text at `position` does not match the `expected` syntax."""

    def __init__(self, expected: str, position: int, is_certain: bool = False) -> None:
        self.expected = expected
        self.position = position
        self.is_certain = is_certain
        """Whether every version of MLIR rejects the text."""


class Cursor:
    """`position` is the start of the next token, and `end` the end of the previous one."""

    __slots__ = ("_occurrence", "end", "position", "template", "text")

    def __init__(self, template: OpTemplate, position: int) -> None:
        self.template = template
        self.text = template.text
        self._occurrence = 0
        self.move_to(position)

    def move_to(self, end: int) -> None:
        """Advance to the first token after offset `end`."""
        self.end = end
        self.position = _match_space(self.text, end).end()  # type: ignore[union-attr]

    def create_error(self, expected: str) -> OpParseError:
        return OpParseError(expected, self.position)

    def is_at(self, prefix: str | tuple[str, ...]) -> bool:
        return self.text.startswith(prefix, self.position)

    def is_at_end(self) -> bool:
        return self.position == len(self.text)

    def is_at_region(self) -> bool:
        return self.text.startswith(REGION_MARKER, self.position)

    def is_at_type(self) -> bool:
        text, position = self.text, self.position
        return bool(_PLAIN_TYPE.match(text, position) or _TYPE_HEAD.match(text, position))

    def accept_token(self, punctuation: str) -> bool:
        if not self.text.startswith(punctuation, self.position):
            return False
        self.end = end = self.position + len(punctuation)
        self.position = _match_space(self.text, end).end()  # type: ignore[union-attr]
        return True

    def expect_token(self, punctuation: str) -> None:
        if not self.accept_token(punctuation):
            raise self.create_error(f"'{punctuation}'")

    def accept_pattern(self, pattern: re.Pattern[str]) -> str | None:
        """Consume a match of `pattern`, which includes trailing space, and return its group 1."""
        found = pattern.match(self.text, self.position)
        if found is None:
            return None
        self.end = found.end(1)
        self.position = found.end()
        return found[1]

    def accept_word(self) -> str | None:
        return self.accept_pattern(_WORD)

    def accept_string(self) -> str | None:
        """Consume a string literal, and return its contents without decoding escapes."""
        quoted = self.accept_pattern(_STRING)
        return quoted and quoted[1:-1]

    def accept_keyword(self, keyword: str) -> bool:
        if not self.text.startswith(keyword, self.position):
            return False
        found = _WORD.match(self.text, self.position)
        if found is None or found[1] != keyword:
            return False
        self.end = found.end(1)
        self.position = found.end()
        return True

    def expect_keyword(self, keyword: str) -> None:
        if not self.accept_keyword(keyword):
            raise self.create_error(f"'{keyword}'")

    def parse_word(self, expected: str) -> str:
        """Parse a keyword, which older versions of MLIR quote."""
        word = self.accept_pattern(_WORD) or self.accept_string()
        if word is None:
            raise self.create_error(expected)
        return word

    def parse_name(self, sigil: str, expected: str) -> str:
        """Parse a block, alias or symbol name, including its `sigil`."""
        name = self.accept_pattern(_SIGIL_NAME) if self.is_at(sigil) else None
        if name is None:
            raise self.create_error(expected)
        return name

    def parse_integer(self) -> int:
        start = self.position
        literal = self.accept_pattern(_INTEGER)
        number = None if literal is None else parse_integer_literal(literal)
        if number is None:
            raise OpParseError("an integer", start)
        return number

    def parse_value(self) -> int:
        """Parse an SSA name, and return its occurrence index."""
        index = self.get_occurrence_at(self.position)
        self.move_to(self.template.values[index].end)
        return index

    def get_occurrence_at(self, start: int) -> int:
        """Return the index of the value at offset `start`, which must increase between calls."""
        values = self.template.values
        index = self._occurrence
        while index < len(values) and values[index].start < start:
            index += 1
        if index == len(values) or values[index].start != start:
            raise OpParseError("a value", start)
        self._occurrence = index + 1
        return index

    def parse_values(self) -> list[int]:
        """Parse a possibly empty list of values without brackets."""
        return self.parse_separated(self.parse_value) if self.is_at("%") else []

    def parse_type(self) -> str:
        plain = self.accept_pattern(_PLAIN_TYPE)
        if plain is not None:
            return plain
        start = self.position
        if self.is_at("("):
            self.skip_group()
            self.expect_token("->")
            # A function type can return another only in parentheses, so this recurses once.
            if self.is_at("("):
                self.skip_group()
            else:
                self.parse_type()
        elif head := _TYPE_HEAD.match(self.text, start):
            self.position = head.end()
            self.skip_group()
        else:
            raise self.create_error("a type")
        return self.text[start : self.end]

    def parse_types(self) -> list[str]:
        return self.parse_separated(self.parse_type)

    def parse_result_types(self) -> list[str]:
        """Parse the types after an arrow: one type, or any number in parentheses."""
        return (
            self.parse_enclosed("(", self.parse_type, ")")
            if self.is_at("(")
            else [self.parse_type()]
        )

    def parse_function_type(self) -> tuple[list[str], list[str]]:
        inputs = self.parse_enclosed("(", self.parse_type, ")")
        self.expect_token("->")
        return inputs, self.parse_result_types()

    def parse_separated(self, parse_item: Callable[[], T]) -> list[T]:
        items = [parse_item()]
        while self.accept_token(","):
            items.append(parse_item())
        return items

    def parse_enclosed(self, opener: str, parse_item: Callable[[], T], closer: str) -> list[T]:
        self.expect_token(opener)
        if self.accept_token(closer):
            return []
        items = self.parse_separated(parse_item)
        self.expect_token(closer)
        return items

    def iterate_list(self, opener: str, closer: str) -> Iterator[None]:
        """Yield at each item of a bracketed list, for the caller to parse it."""
        self.expect_token(opener)
        if self.accept_token(closer):
            return
        yield
        while self.accept_token(","):
            yield
        self.expect_token(closer)

    def skip_group(self) -> None:
        """Skip from the opening bracket at the cursor to after its closing bracket."""
        if flat := _FLAT_GROUP.match(self.text, self.position):
            self.move_to(flat.end())
            return
        unclosed: list[str] = []
        for found in _BRACKET.finditer(self.text, self.position):
            if found.end() - found.start() > 1:
                continue
            bracket = found[0]
            if bracket in "<([{":
                unclosed.append(bracket)
            elif bracket == ">":
                # Inside other brackets it is a comparison, as in `affine_set<(d0) : (d0 >= 0)>`.
                if unclosed and unclosed[-1] == "<":
                    unclosed.pop()
            elif not unclosed or unclosed.pop() != _OPENER_OF[bracket]:
                break
            if not unclosed:
                self.move_to(found.end())
                return
        raise self.create_error("balanced brackets")

    def skip_literal(self) -> int:
        """Skip a number, a string or `name<…>`, and return its end offset."""
        if self.accept_pattern(_LITERAL) is None:
            raise self.create_error("a constant")
        if self.is_at("<"):
            self.skip_group()
        return self.end

    def skip_location(self) -> None:
        if self.accept_keyword("loc"):
            self.skip_group()

    def expect_region(self) -> None:
        if not self.accept_token(REGION_MARKER):
            raise self.create_error("a region")
