"""Classifies the tokens of a line for semantic highlighting.

No MLIR token spans lines, so each line is tokenized independently: an edit invalidates only its own
lines, and a syntax error elsewhere has no effect.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....parser import tokens

#: Only the start of a longer line is tokenized, as in the editors' own highlighters.
MAX_LINE_LENGTH = 10_000

_SCALAR = r"(?:[su]?i\d++|[bt]?f\d++(?:E\d\w*+)?|index|none)\b"
_CONTAINER = r"(?:tensor|memref|vector|complex|tuple)\b"
_BARE_OP = r"(?:module|func|return|call|call_indirect|constant|unrealized_conversion_cast)\b"
_ASSIGNED = r"\s*+=(?![=>])"
_SHAPE = r"(?>(?:\d++|[?*]|\[\d++\])\s*+x\s*+)++"

# Each group is named after its token kind. Earlier alternatives take precedence.
_TOKEN = re.compile(
    rf"""
      (?P<value>{tokens.VALUE}(?:\#\d++)?)
    | (?P<comment>{tokens.COMMENT})
    | (?P<symbol>{tokens.SYMBOL})
    | (?P<block>{tokens.BLOCK})
    | (?P<attribute>\#(?!-\}}){tokens.SUFFIX_ID})
    | (?P<type>!{tokens.SUFFIX_ID}|(?:{_SCALAR}|{_CONTAINER})(?![.$]|{_ASSIGNED}))
    | (?P<string>{tokens.STRING}|".*)
    | (?P<number>(?<!dense<)(?<=<){_SHAPE}|\d++x[0-9A-Fa-f]++\b|\d++(?:\.\d*+(?:[eE][-+]?\d++)?)?)
    | (?P<key>{tokens.BARE_ID}(?={_ASSIGNED}))
    | (?P<dimension>[ds]\d++\b)
    | (?P<keyword>{tokens.BARE_ID})
    """,
    re.VERBOSE,
)
_HEAD = re.compile(
    rf"(?:^|(?<=\{{))[\s\ufeff]*+(?:(?P<results>{tokens.RESULTS})\s*+=\s*+)?"
    rf"(?P<operation>{tokens.STRING}(?=\s*+\()|(?:[A-Za-z_]\w*+\.[\w$.]++|{_BARE_OP})(?!\s*+[=,])"
    rf"|(?(results){tokens.BARE_ID}|(?!)))"
)


class Token(NamedTuple):
    start: int
    end: int
    #: "operation", or the name of a group in `_TOKEN`.
    kind: str
    is_definition: bool


def tokenize_line(line: str) -> Iterator[Token]:
    """Yield the tokens of `line`. Replacing a digit with another does not change them."""
    line = line[:MAX_LINE_LENGTH]
    heads = list(_HEAD.finditer(line))
    operations = {head.start("operation") for head in heads}
    results = [range(*head.span("results")) for head in heads if head["results"]]
    for token in _TOKEN.finditer(line):
        start, end = token.span()
        kind = token.lastgroup or ""
        if start in operations:
            yield Token(start, end, "operation", False)
        else:
            is_result = kind == "value" and any(start in offsets for offsets in results)
            yield Token(start, end, kind, is_result)
