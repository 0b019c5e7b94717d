"""Replaces the log text around IR with spaces, so that the IR keeps its source positions.

A document is a log if it has a line that cannot be IR. Only then is text masked, by a state
machine over lines. After an edit it runs until its state equals the recorded one.
"""

import re
import sys
from enum import Enum, auto
from operator import add, sub
from typing import NamedTuple

from . import lines as heads
from .banners import starts_section
from .lines import summarize_line
from .log_syntax import is_caret_line, is_message, mask_decoration, remove_decoration
from .op_names import FUNCTION_MNEMONIC, FUNCTION_OP, MODULE_MNEMONIC
from .pretty_locations import has_pretty_location, mask_locations
from .rescan import count_open_braces
from .tokens import mask_strings_and_comments

_TOP_LEVEL_OP = re.compile(
    rf"\s*+(?:{MODULE_MNEMONIC}|{FUNCTION_MNEMONIC}|\w++\.[\w.]++)"
    r'(?: (?:\w++ )*?[@%]|(?: .*)?\{[\s}]*+$)|\s*+"[\w.]++"\('
    r"|\s*+[#!][\w$.-]++ = |\s*+\{-#"
)
_CONTINUATION = re.compile(r"\s*+(?:[})\]>{^]|#-\}|->|attributes\b)")
_PROSE = re.compile(
    r"\ufeff?(?:(?!module\b|func\b|attributes\b)[A-Za-z][\w-]*+(?:[:,!]|\.*+$| ++[^\s%@{(])"
    r"|[$>+*=-]++[ =-]|\[|\.?/\w)"
)
_RESULT_HEADS = (heads.RESULTS, heads.RESULTS_AND_WORD)
_BODY_HEADS = (*_RESULT_HEADS, heads.GENERIC, heads.NAME, heads.WORD, heads.LABEL, heads.CLOSER)
_COMMON_IR_STARTS = ("//", "%", "#map", f"{FUNCTION_OP} ")
#: Some CI systems print two spaces after the prefix. Nested ops are indented by two more.
MAX_TOP_LEVEL_INDENT = 1


class _Mode(Enum):
    IR = auto()
    TEXT = auto()
    #: After the first line of a message.
    MESSAGE = auto()
    #: After `see current operation:`, and then inside the regions of that operation.
    QUOTE_START = auto()
    QUOTE_BODY = auto()


class _State(NamedTuple):
    mode: _Mode = _Mode.IR
    #: The indentation of the current top-level op. More deeply indented lines belong to it.
    indent: int = sys.maxsize
    #: The number of open braces, counted on the lines that are not indented further.
    depth: int = 0
    quote_indent: int = 0


_INITIAL_STATE = _State()


class LineChange(NamedTuple):
    first: int
    old_lines: list[str]
    new_lines: list[str]


class _LineCounts(NamedTuple):
    """The number of lines of each kind that tells a log from ordinary IR."""

    log: int
    pretty_location: int
    banner: int
    prose: int

    @property
    def is_log(self) -> bool:
        """Prose is a syntax error in ordinary IR, but other output of the build in a dump."""
        return self.log > 0 or (self.banner > 0 and self.prose > 0)


class LogMask:
    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._counts = _count_log_lines(lines)
        #: The same list as `lines` unless the document is a log.
        self.ir_lines = lines
        #: The state before each line, in a log.
        self._states: list[_State] = []
        self._mask_all()

    @property
    def is_log(self) -> bool:
        return self._counts.is_log

    def apply_line_change(self, change: LineChange) -> LineChange | None:
        """Apply `change` of `lines`. Return the change of `ir_lines`, or None if it was rebuilt."""
        first, old_lines, new_lines = change
        old_flags = self.is_log, self._counts.pretty_location > 0
        removed, added = _count_log_lines(old_lines), _count_log_lines(new_lines)
        self._counts = _LineCounts(*map(add, self._counts, map(sub, added, removed)))
        if old_flags != (self.is_log, self._counts.pretty_location > 0):
            self._mask_all()
            return None
        if not self.is_log:
            return change
        start = max(first - 1, 0)  # A line's mask depends on the next line.
        stop, line_delta = first + len(new_lines), len(new_lines) - len(old_lines)
        masked, states = self._mask_from(start, self._states[start], stop, line_delta)
        replaced = slice(start, start + len(masked) - line_delta)
        previous = self.ir_lines[replaced]
        self.ir_lines[replaced], self._states[replaced] = masked, states
        while start + len(masked) > stop and masked[-1] == previous[-1]:
            del masked[-1], previous[-1]
        if start < first and masked[0] == previous[0]:
            return LineChange(first, previous[1:], masked[1:])
        return LineChange(start, previous, masked)

    def _mask_all(self) -> None:
        self.ir_lines, self._states = self._lines, []
        if self.is_log:
            self.ir_lines, self._states = self._mask_from(0, _INITIAL_STATE, len(self._lines), 0)

    def _mask_from(
        self, start: int, state: _State, stop: int, line_delta: int
    ) -> tuple[list[str], list[_State]]:
        """Mask lines `start` to `stop`, and further until `state` equals the recorded state."""
        lines, masked, states = self._lines, [], []
        next_text = remove_decoration(lines[start])
        for number in range(start, len(lines)):
            if number >= stop and state == self._states[number - line_delta]:
                break
            line, text = lines[number], next_text
            next_text = remove_decoration(lines[number + 1]) if number + 1 < len(lines) else ""
            if len(text) != len(line):
                line = mask_decoration(line)
            if self._counts.pretty_location and not is_message(text):
                line, text = mask_locations(line), mask_locations(text)
            states.append(state)
            is_ir, state = _classify_line(state, text.removeprefix("\ufeff"), next_text)
            masked.append(line if is_ir else " " * len(line))
        return masked, states


def _count_log_lines(lines: list[str]) -> _LineCounts:
    log_count = pretty_count = banner_count = prose_count = 0
    # Two comparisons rule out the indented lines faster than a slice or a search.
    for line in [line for line in lines if not " " <= line < "!" or "\x1b" in line]:
        if not line or line.startswith(_COMMON_IR_STARTS):
            banner_count += line.startswith("// -----// IR Dump ")
            continue
        if line.startswith("#loc") and "= loc(" in line:
            continue
        if "\x1b" in line and "\x1b" not in mask_strings_and_comments(line):
            # An escape code inside a string or a comment is valid IR, so it does not imply a log.
            if line[0] == " ":
                continue
            line = line.replace("\x1b", "_")
        text = remove_decoration(line)
        is_pretty = has_pretty_location(text.removeprefix(" "))
        pretty_count += is_pretty
        log_count += is_pretty or len(text) != len(line) or is_message(text)
        prose_count += _PROSE.match(text) is not None
    return _LineCounts(log_count, pretty_count, banner_count, prose_count)


def _classify_line(state: _State, text: str, next_text: str) -> tuple[bool, _State]:
    """Return whether the undecorated line `text` is IR, and the state after it."""
    content = text.strip()
    if not content:
        return True, state
    if content.startswith("//") and starts_section(text) and not is_caret_line(next_text):
        return True, _INITIAL_STATE
    indent = len(text) - len(text.lstrip())
    if state.mode in (_Mode.QUOTE_START, _Mode.QUOTE_BODY):
        return False, _advance_quote(state, content, indent)
    if state.mode is _Mode.IR and indent > max(state.indent, MAX_TOP_LEVEL_INDENT):
        return True, state
    starts_message = is_message(text.removeprefix(" "))
    if not starts_message and _is_ir(state, text, indent, next_text):
        return True, state if content.startswith("//") else _advance_ir(state, text, indent)
    if starts_message or "see current operation:" in content:
        if content.endswith("see current operation:"):
            return False, state._replace(mode=_Mode.QUOTE_START)
        if content.endswith("({"):
            return False, state._replace(mode=_Mode.QUOTE_BODY, quote_indent=indent)
    return False, state._replace(mode=_Mode.MESSAGE if starts_message else _Mode.TEXT)


def _is_ir(state: _State, text: str, indent: int, next_text: str) -> bool:
    head = summarize_line(text).head
    if state.mode is _Mode.IR:
        is_inside_op = state.depth > 0 or indent > state.indent
        if is_inside_op or head in _RESULT_HEADS or _CONTINUATION.match(text):
            return True
    # LLVM prints no caret under a source line that is not ASCII.
    elif is_caret_line(next_text) or (state.mode is _Mode.MESSAGE and not text.isascii()):
        return False
    elif state.depth and head in _BODY_HEADS:
        return True
    if head in _RESULT_HEADS:
        return indent <= MAX_TOP_LEVEL_INDENT
    return head == heads.BLANK or _TOP_LEVEL_OP.match(text) is not None


def _advance_ir(state: _State, text: str, indent: int) -> _State:
    if state.depth and indent > state.indent:
        return _State(_Mode.IR, state.indent, state.depth)
    summary = summarize_line(text)
    depth = max(state.depth + count_open_braces([text]), 0)
    is_complete = summary.head == heads.CLOSER or (
        summary.head == heads.ALIAS and summary.statement_kind
    )
    if is_complete and not depth:
        return _INITIAL_STATE
    return _State(_Mode.IR, indent, depth)


def _advance_quote(state: _State, content: str, indent: int) -> _State:
    if state.mode is _Mode.QUOTE_START:
        if content.endswith("{"):
            return state._replace(mode=_Mode.QUOTE_BODY, quote_indent=indent)
    elif indent > state.quote_indent or content[0] != "}" or content.endswith("{"):
        return state
    return _State(_Mode.TEXT, state.indent, state.depth)
