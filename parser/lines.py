"""Context-free summaries of single lines.

A summary holds the line's head, which is the kind of statement that it could start, and its
events, which are the structural tokens. Brackets that close on the same line are omitted, so most
lines have no events.
"""

import re
from collections.abc import Iterator
from typing import Final

from . import op_names, tokens
from .op_names import build_name_pattern
from .tokens import mask_strings_and_comments, normalize_digits
from .tree import Kind

# Line heads. These are the group names of `_HEAD`.
#: `%x = a.b`, which starts an op in any context.
RESULTS: Final = "results"
#: `"a.b"(`
GENERIC: Final = "generic"
#: `a.b`, or a well-known op of a default dialect such as `return`.
NAME: Final = "name"
#: `%x = word`
RESULTS_AND_WORD: Final = "results_and_word"
#: `%x =` at the end of the line.
RESULTS_ALONE: Final = "results_alone"
#: Only `%x, %y,`: results or operands, depending on a later line.
VALUE_LIST: Final = "value_list"
#: Only `%x, %y`: results if the next line starts with `=`.
LAST_VALUES: Final = "last_values"
#: Any other word before an operand: an op of a default dialect, or a continuation line.
WORD: Final = "word"
#: `%x = 17` or `%x a.b`: an incomplete op, or a continuation line.
INCOMPLETE_OP: Final = "incomplete_op"
#: A lone `%` or number, or a character that starts no token: `/* ...`, `# ...`.
INVALID_TOKEN: Final = "invalid_token"
LABEL: Final = "label"
#: `^bb0(%x: i32,`: a label of several lines, or a successor of the op above.
OPEN_LABEL: Final = "open_label"
ALIAS: Final = "alias"
METADATA: Final = "metadata"
CLOSER: Final = "closer"
#: `key =` or `key,`, as in a dictionary.
KEY: Final = "key"
#: Any other word.
CLAUSE: Final = "clause"
OTHER: Final = "other"
BLANK: Final = "blank"

# Event kinds. A bracket's event kind is its own text.
#: A `{` that is followed by a statement.
REGION: Final = "region"
#: A `{` that ends its line. The next line determines whether it opens a region.
LAST_BRACE: Final = "last brace"
#: The same after `=` or `attributes`, where a dictionary is more likely.
LAST_ATTRIBUTE_BRACE: Final = "last attribute brace"
STATEMENT: Final = "statement"
UNCLOSED_STRING: Final = "unclosed string"

VALUE_LINES: Final = (VALUE_LIST, LAST_VALUES)
LAST_BRACES: Final = (LAST_BRACE, LAST_ATTRIBUTE_BRACE)
OPENING_BRACES: Final = ("{", REGION, *LAST_BRACES)
CLOSER_OF: Final = {"(": ")", "[": "]", "<": ">", "{": "}", "{-#": "#-}"}
#: The tokens that cannot end an op.
DANGLING: Final = (",", ":", "=", "->", "%", "@", "^", "#", "!")
KIND_OF_HEAD: Final = {
    LABEL: Kind.LABEL,
    OPEN_LABEL: Kind.LABEL,
    ALIAS: Kind.ALIAS,
    METADATA: Kind.METADATA,
    CLOSER: Kind.INVALID,
    INVALID_TOKEN: Kind.INVALID,
    KEY: Kind.INVALID,
    OTHER: Kind.INVALID,
}

_DOTTED = r"[A-Za-z_][\w$]*+\.[\w$.]++"
_GENERIC = r'"_*+"\s*+\('
_INVALID_TOKEN = r"(?:%|[0-9]++)$|[;`~'?$/&\\]|[#@!][\s#@!]"
_OPERANDS = r"\([-%#\w\s,$.]*+"
_DEFAULT_OPS = (
    rf"{build_name_pattern(op_names.DEFAULT_DIALECT_OPS)}"
    rf"|{build_name_pattern(op_names.DEFAULT_DIALECT_OPS_OR_CLAUSES)}(?!\()"
)
_CLAUSES = (
    "ins|outs|inits|attributes|else|do|to|step|into|from|in|as|at|with|by|on|of|and|or|for|cond"
    "|default|case|init|loc|offset|unwind|blocks|threads|dynamic_shared_memory_size"
)
_NAME = rf"(?:{_DOTTED}|(?:{_DEFAULT_OPS})(?![\w$.]))(?!\s*+[=,]|:\s*+[\"{{])"
_TERMINATOR = (
    rf"(?>[a-z_]++\.)*+{build_name_pattern(op_names.TERMINATOR_MNEMONICS)}(?![\w$.])(?!\s*+[=,])"
)
_LABEL = rf"{tokens.BLOCK}\s*+(?:\((?>[^()]++|\((?>[^()]++|\([^()]*+\))*+\))*+\)\s*+)?:(?!\s*+\()"
_HEAD = re.compile(
    rf"{tokens.RESULTS}\s*+(?:=(?![=>])\s*+(?:(?P<results>{_DOTTED}|{_GENERIC})"
    rf"|(?P<results_and_word>[A-Za-z_][\w$.]*+)|(?P<results_alone>$))"
    rf'|(?P<value_list>,$)|(?P<last_values>$)|(?P<incomplete_op>=(?![=>])|{_DOTTED}|"))'
    rf"|(?P<invalid_token>{_INVALID_TOKEN})|(?P<closer>\}})"
    rf'|(?P<generic>"_*+"\s*+{_OPERANDS}(?:\)|$))|(?P<name>{_NAME})'
    rf"|(?P<label>{_LABEL})|(?P<open_label>{tokens.BLOCK}(?=\s*+(?:\(|$)))"
    rf"|(?P<alias>{tokens.ATTRIBUTE_OR_TYPE}\s*+=)|(?P<metadata>(?=\{{-#))"
    rf'|(?P<key>(?:{tokens.BARE_ID}|"_*+")\s*+[=,:}}])'
    rf'|(?P<word>(?!(?:{_CLAUSES})\b){tokens.BARE_ID}(?=$|\s++(?:[%@^"]|to\b))|{_GENERIC}'
    rf"|for\s*+{tokens.VALUE}\s*+(?:=|in\b))"
    r"|(?P<clause>(?=[A-Za-z_]))|(?P<other>)"
)
_AFTER_REGION_BRACE = re.compile(
    rf"\s*+(?:{tokens.RESULTS}\s*+=\s*+[A-Za-z_\"]|{_GENERIC}|\^|{_TERMINATOR}"
    rf"|{_NAME}(?!\s*+(?:\{{[^{{}}]*+\}}\s*+)?\}}))"
)
_LATER_STATEMENT = (
    rf"{tokens.RESULTS}\s*+=\s*+(?:{_DOTTED}|{_GENERIC})|{_TERMINATOR}"
    rf"|{_DOTTED}\s++(?:(?:private|public)\s++)?[%@^]"
    rf'|"_++"{_OPERANDS}\)\s*+[:({{<\[]'
)
_ALIAS_DEFINITION = r"[#!][A-Za-z$_-][\w$-]*+\s*+=(?![=>])"
# Where a statement may start with no space before it, or an alias definition with or without.
_BOUNDARY = re.compile(
    r'[%#!">)\]}](?:(?<=[\w>)\]}"][%"])|(?<=[#!])|(?<=[^-][>)\]}])\s*+(?=[A-Za-z_]))'
)
_UNSPACED_STATEMENT = re.compile(
    rf"(?<!\s)(?:{_LATER_STATEMENT}|{_ALIAS_DEFINITION})"
    rf"|(?<=[>)\]}}]){tokens.RESULTS}\s*+=\s*+[A-Za-z_]"
)
_TOP_LEVEL_OP = build_name_pattern((op_names.MODULE_MNEMONIC, op_names.FUNCTION_OP))
_TOP_LEVEL_STATEMENT = re.compile(rf"{_ALIAS_DEFINITION}|{_TOP_LEVEL_OP}\b(?![.$])")
_FLAT = r"[^()\[\]<>{}]*+"
_GROUP = rf"(?:\[{_FLAT}\]|<(?![=\s]){_FLAT}(?<![-=])>)"
# The pattern skips irrelevant text, which is much faster than a Python loop.
_SKIPPED_TEXT = (
    rf"[^\s()\[\]<>{{}}#,=-]++|\((?>{_FLAT}{_GROUP})*+{_FLAT}\)|{_GROUP}|[-=]>|<="
    r"|(?<=\s)<(?:(?=\s)|-(?=[\s(]))"  # a comparison, or the arrow of `omp.tile <- (%loop)`
    rf"|[,=]\s*+|-|#(?!-\}})|\s++(?:(?![%\"A-Za-z_])|(?!{_LATER_STATEMENT}))"
)
_TOKEN = re.compile(rf"(?>{_SKIPPED_TEXT})*+(\{{-#|#-\}}|\s++|.|$)")
_BEFORE_DICTIONARY = ("=", "<", "[", "attributes")
_EMPTY_BRACES = re.compile(r"\{\s*+\}\s*+(?:(?P<typed>:|\{\s*+(?:$|[%^}]))|(?P<listed>[,)\]>]))?")
_TYPE_OR_BRACE = re.compile(r":\s*+[^\s0-9]|\}")
_SPACE = re.compile(r"[\s\ufeff]*+")

Event = tuple[str, int]


class LineSummary:
    __slots__ = (
        "closes_region",
        "end",
        "events",
        "head",
        "indent",
        "opens_region",
        "start",
        "statement_kind",
    )

    def __init__(
        self, head: str, start: int, end: int, indent: int, events: tuple[Event, ...]
    ) -> None:
        self.head = head
        #: The start and end columns of the code, excluding whitespace and comment.
        self.start, self.end = start, end
        self.indent = indent
        self.events = events
        # The three kinds of well-formed line that the scanner's fast path handles.
        #: The statement kind, if the line is one complete statement.
        self.statement_kind: Kind | None = None
        #: Whether the line is an op header that ends in `{`.
        self.opens_region = False
        #: Whether the line is a `}`, optionally followed by the rest of the op.
        self.closes_region = False


BLANK_SUMMARY: Final = LineSummary(BLANK, 0, 0, 0, ())

_CACHE_SIZE = 8_000
_MAX_CACHED_LENGTH = 400


class _SummaryCache(dict[bytes, LineSummary]):
    """Keyed by a line's bytes with every digit replaced by 0, as digits do not affect a summary."""

    def __missing__(self, key: bytes) -> LineSummary:
        # A long line is keyed by its hash, so that it is neither retained nor scanned twice.
        short_key = key if len(key) <= _MAX_CACHED_LENGTH else b"\n%d %d" % (len(key), hash(key))
        summary = self.get(short_key)
        if summary is None:
            summary = _compute_summary(key.decode(*tokens.CODEC))
            if len(self) >= _CACHE_SIZE:
                self.clear()
            self[short_key] = summary
        return summary


_summaries = _SummaryCache()


def summarize_line(line: str) -> LineSummary:
    return _summaries[normalize_digits(line)]


def summarize_lines(lines: list[str]) -> Iterator[LineSummary]:
    return map(_summaries.__getitem__, normalize_digits("\n".join(lines)).split(b"\n"))


def classify_head_at(line: str, column: int) -> str:
    """Return the head of a statement that starts at `column`, in the middle of `line`."""
    first = line[column]
    if first in "#!":
        return ALIAS
    return LABEL if first == "^" else RESULTS_AND_WORD if first == "%" else NAME


def _compute_summary(line: str) -> LineSummary:
    code = mask_strings_and_comments(line).rstrip()
    start = _skip_space(code, 0)
    if start == len(code):
        return BLANK_SUMMARY
    found = _HEAD.match(code, start)
    assert found is not None and found.lastgroup is not None
    head = found.lastgroup
    if code.count('"') % 2:
        events = _find_unclosed_string_events(line, code, start)
    else:
        events = _find_events(code, start, found)
    indent = len(code[:start].lstrip("\ufeff").expandtabs())
    summary = LineSummary(head, start, len(code), indent, events)
    is_complete_head = head in _COMPLETE_OP_HEADS and found[0][-1] != "."
    if "\ufeff" in code:
        return summary
    if not events:
        if head == LABEL or (is_complete_head and not code.endswith(DANGLING)):
            summary.statement_kind = KIND_OF_HEAD.get(head, Kind.OPERATION)
    elif len(events) == 1:
        summary.opens_region = is_complete_head and head != ALIAS and events[0][0] == LAST_BRACE
        summary.closes_region = events[0] == ("}", start) and not code.endswith(DANGLING)
    return summary


_COMPLETE_OP_HEADS = frozenset((RESULTS, GENERIC, NAME, RESULTS_AND_WORD, ALIAS))


def _find_events(code: str, start: int, head: re.Match[str]) -> tuple[Event, ...]:
    events: list[Event] = []
    if head.lastgroup == LABEL:
        _add_events(events, code, start, head.end(), start)
        start = _skip_space(code, head.end())
        if start < len(code) and code[start] != "}":
            events.append((STATEMENT, start))
    start = head.end() if head.lastgroup == NAME else start
    position = start
    for column in _find_unspaced_statements(code, start, head.lastgroup in (ALIAS, CLOSER)):
        _add_events(events, code, position, column, start)
        _add_statement(events, code, start, column)
        position = column
    _add_events(events, code, position, len(code), start)
    return tuple(events)


def _find_unspaced_statements(code: str, start: int, may_be_top_level: bool) -> Iterator[int]:
    """Yield the columns after `start` of the statements that `_TOKEN` does not match."""
    for boundary in _BOUNDARY.finditer(code, start + 1):
        column = boundary.end() if boundary[0][0] in ">)]}" else boundary.start()
        if _UNSPACED_STATEMENT.match(code, column) or (
            may_be_top_level and _TOP_LEVEL_STATEMENT.match(code, column)
        ):
            yield column


def _add_statement(events: list[Event], code: str, start: int, column: int) -> None:
    """Add a statement event at `column`, unless that is inside brackets or continues an op."""
    innermost, event_column = events[-1] if events else ("", max(start - 1, 0))
    # `torch.operator "onnx.Add"(%a, %b)` and `llhd.wait yield (%a)` are one op each.
    may_continue = code.startswith(('"', op_names.YIELD_MNEMONIC), column) and not code.startswith(
        ("#", "!"), event_column
    )
    continues_op = may_continue and not _TYPE_OR_BRACE.search(code, event_column, column)
    if innermost not in CLOSER_OF and not continues_op and event_column != column:
        events.append((STATEMENT, column))


def _add_events(events: list[Event], code: str, position: int, end: int, start: int) -> None:
    """Add the events from `position` to `end`, in a line that is scanned from `start`."""
    for token in _TOKEN.finditer(code, position, end):
        text, column = token[1], token.start(1)
        if not text:
            break
        innermost = events[-1][0] if events else ""
        if text.isspace():
            _add_statement(events, code, start, token.end())
        elif text == "{":
            events.append((_classify_brace(code, column, innermost), column))
            after = _skip_space(code, column + 1)
            if events[-1][0] == REGION and code[after] != "}":
                events.append((STATEMENT, after))
        elif CLOSER_OF.get(innermost) == text:
            events.pop()
        elif text in _BRACKETS or (text == ">" and innermost not in CLOSER_OF):
            events.append((text, column))


_BRACKETS = frozenset(("(", "[", "<", "{-#", ")", "]", "}", "#-}"))


def _classify_brace(code: str, column: int, innermost: str) -> str:
    before = code[max(column - 40, 0) : column].rstrip()
    is_attribute = before.endswith(_BEFORE_DICTIONARY)
    if column + 1 == len(code):
        return LAST_ATTRIBUTE_BRACE if is_attribute else LAST_BRACE
    if empty := _EMPTY_BRACES.match(code, column):
        if innermost in ("(", "}") and before.endswith(("(", ",")):
            return REGION  # A region of a generic op.
        is_nested = innermost in CLOSER_OF or empty["listed"]
        return "{" if is_attribute or is_nested or empty["typed"] else REGION
    if innermost in ("<", "{") or before.endswith("attributes"):
        return "{"
    return REGION if _AFTER_REGION_BRACE.match(code, column + 1) else "{"


def _find_unclosed_string_events(line: str, code: str, start: int) -> tuple[Event, ...]:
    """Return the events of a `line` with an odd number of quotes.

    Any quote may be the unmatched one, so only braces at the start and end of the line count.
    """
    events = [("}", start)] if code[start] == "}" else []
    events.append((UNCLOSED_STRING, code.rfind('"')))
    if line.rstrip().endswith("{"):
        events.append((LAST_BRACE, line.rfind("{")))
    return tuple(events)


def _skip_space(code: str, column: int) -> int:
    space = _SPACE.match(code, column)
    assert space is not None
    return space.end()
