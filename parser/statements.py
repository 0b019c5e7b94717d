"""The scanner's current statement: detection of its end and of its syntax errors."""

import re

from . import lines as heads
from . import tokens
from .lines import CLOSER_OF, DANGLING, LineSummary
from .op_names import RETURN_LIKE_MNEMONICS, build_name_pattern
from .positions import Position, get_text_between
from .tokens import REGION_MARKER, mask_strings_and_comments
from .tree import Kind, Op, ParseError, ParseErrorKind, Region

_OPENER_OF = {closer: opener for opener, closer in CLOSER_OF.items()}
_RESULT_LIST = re.compile(rf"{tokens.RESULTS}\s*+(=\s*+)?")
_OP_NAME = re.compile(rf"{tokens.BARE_ID}|{tokens.STRING}")
_UNIT_ATTRIBUTE = re.compile(rf"\s*+{tokens.BARE_ID}\s*+(?:$|\}}|//)")
_TERMINATOR = re.compile(rf"\s*+[\w.]*\b{build_name_pattern(RETURN_LIKE_MNEMONICS)}\b")
#: An op with no operands may list no types.
_NO_TYPES = re.compile(rf"(?:{tokens.RESULTS} = )?{tokens.BARE_ID} :")
#: EmitC's `do { ... } while { ... }`. In other dialects, `do` follows a region of the same op.
_DO_LOOP = re.compile(r"\s*+do\s*+\{")
_GENERIC_START = re.compile(rf"(?>{tokens.RESULTS}\s*+=\s*+)?+{tokens.STRING}\s*+\(")
_LOCATION = re.compile(r"\s*+loc\b")
_EXPECTED_AFTER = {",": "another item", ":": "a type", "=": "a value", "->": "a type"}

_CERTAIN_HEADS = frozenset((heads.RESULTS, heads.METADATA))
_LIKELY_HEADS = frozenset(
    (
        heads.GENERIC,
        heads.NAME,
        heads.RESULTS_AND_WORD,
        heads.RESULTS_ALONE,
        heads.LABEL,
        heads.ALIAS,
    )
)
_POSSIBLE_HEADS = frozenset(
    (heads.WORD, heads.INCOMPLETE_OP, heads.INVALID_TOKEN, heads.LAST_VALUES, heads.OPEN_LABEL)
)
_NAME_HEADS = frozenset((heads.GENERIC, heads.NAME, heads.WORD))


class Statement:
    __slots__ = (
        "brackets",
        "end",
        "error",
        "head",
        "indent",
        "line",
        "lines",
        "op",
        "rest",
        "text",
    )

    def __init__(self, lines: list[str], op: Op, line: int, head: str, indent: int) -> None:
        self.lines = lines
        self.op = op
        self.line = line
        #: The head of its first line, or of the latest line of a multi-line result list.
        self.head = head
        self.indent = indent
        #: The text up to the end of the latest region, and the start and end of the remainder.
        self.text = ""
        self.rest: Position = (line, op.column)
        self.end: Position = self.rest
        self.brackets: list[tuple[str, Position]] = []
        self.error: tuple[ParseErrorKind, Position, str] | None = None

    @property
    def is_dangling(self) -> bool:
        """Whether the statement ends in a token, such as `,`, that requires a continuation."""
        line, column = self.end
        return self.lines[line].endswith(DANGLING, 0, column)

    @property
    def open_dictionary(self) -> Position | None:
        return next((at for bracket, at in reversed(self.brackets) if bracket == "{"), None)

    def ends_before(self, number: int, summary: LineSummary) -> bool:
        """Return whether line `number`, summarized by `summary`, starts a new statement.

        An ambiguous head also requires that this statement is complete, aligned with it, or both.
        """
        head = summary.head
        if self.head == heads.VALUE_LIST:
            return False
        if self.head == heads.RESULTS_ALONE and head in _NAME_HEADS:
            return _TERMINATOR.match(self.lines[number]) is not None
        if head in _CERTAIN_HEADS:
            return True
        is_aligned = summary.indent <= self.indent
        if self.op.kind is Kind.LABEL and not self.brackets and self.is_dangling:
            return True
        is_complete = not self.brackets and not self.is_dangling
        if (
            head == heads.NAME
            and self.open_dictionary
            and _UNIT_ATTRIBUTE.match(self.lines[number])
        ):
            return is_aligned and _TERMINATOR.match(self.lines[number]) is not None
        if head in _LIKELY_HEADS:
            return is_aligned or is_complete
        if head in heads.VALUE_LINES and is_complete and starts_result_list(self.lines, number):
            return True
        if not (is_aligned and is_complete):
            return False
        return head in _POSSIBLE_HEADS or (head == heads.CLAUSE and self._rejects_clause(number))

    def _rejects_clause(self, number: int) -> bool:
        """Return whether the keyword that starts line `number` cannot be a clause of this op."""
        line = self.lines[number]
        if _GENERIC_START.match(self.lines[self.line], self.op.column):
            return not _LOCATION.match(line)
        return not self.op.regions and _DO_LOOP.match(line) is not None

    def record_error(
        self, position: Position, message: str, cause: ParseErrorKind = ParseErrorKind.STATEMENT
    ) -> None:
        """Record `message` at `position` if it is the first error. A region error has priority."""
        if self.error is None or (
            self.error[0] is ParseErrorKind.STATEMENT and cause is not self.error[0]
        ):
            self.error = cause, position, message

    def close_bracket(self, closer: str, position: Position) -> None:
        brackets, opener = self.brackets, _OPENER_OF[closer]
        if brackets and brackets[-1][0] == opener:
            brackets.pop()
        elif closer == ">":
            return  # A comparison.
        elif not brackets:
            self.record_error(position, f"unexpected '{closer}': expected '{opener}' before it")
        else:
            self._report_open_bracket()
            while brackets and (brackets[-1][0] != "{" or closer == "}"):
                if brackets.pop()[0] == opener:
                    break

    def add_region(self, region: Region, brace: Position) -> None:
        self.text += get_text_between(self.lines, self.rest, brace)
        region.text_offset = len(self.text)
        self.text += REGION_MARKER
        if isinstance(self.op.regions, list):
            self.op.regions.append(region)
        else:
            self.op.regions = [region]

    def finish_op(self, is_whole_region: bool) -> None:
        op = self.op
        op.source = self.text + get_text_between(self.lines, self.rest, self.end)
        if self.error is None:
            if self.brackets:
                self._report_open_bracket()
            elif op.kind is not Kind.OPERATION or not self._check_name():
                self._check_ending(is_whole_region)
        if self.error is not None:
            cause, position, message = self.error
            if cause is ParseErrorKind.STATEMENT and self.open_dictionary:
                cause = ParseErrorKind.UNCLOSED_DICTIONARY
            op.parse_error = ParseError(cause, op.get_offset(position), message)

    def _report_open_bracket(self) -> None:
        bracket, position = self.brackets[-1]
        self.record_error(position, f"expected '{CLOSER_OF[bracket]}' to close this '{bracket}'")

    def _check_name(self) -> bool:
        """Record an error and return True if the result list or the op name is incomplete."""
        if self.head in _CERTAIN_HEADS:
            return False
        code = mask_strings_and_comments(self.op.source)
        results = _RESULT_LIST.match(code)
        start = results.end() if results else 0
        name = _OP_NAME.match(code, start)
        if results and not results[1]:
            offset, message = 0, "expected '=' and an operation after the result names"
        elif name is None:
            offset, message = min(start, len(code) - 1), "expected an operation name after '='"
        elif name[0].endswith("."):
            offset, message = start, "expected the rest of the operation name after '.'"
        else:
            return False
        self.record_error(self.op.get_position(offset), message)
        return True

    def _check_ending(self, is_whole_region: bool) -> None:
        kind, text = self.op.kind, self.op.source
        line, column = self.end
        if kind is Kind.INVALID:
            # Custom syntax may put a list in braces, over several lines.
            if not is_whole_region:
                self.record_error(self.op.start, "expected an operation")
        elif kind is Kind.LABEL:
            if not text.endswith(":"):
                self.record_error((line, column - 1), "expected ':' after the block label")
        elif text.endswith(DANGLING) and not _NO_TYPES.fullmatch(text):
            token = "->" if text[-1] == ">" else text[-1]
            expected = _EXPECTED_AFTER.get(token, "a name")
            self.record_error((line, column - len(token)), f"expected {expected} after '{token}'")


def starts_result_list(lines: list[str], number: int) -> bool:
    """Return whether the value list that starts line `number` continues to an `=`."""
    head = heads.summarize_line(lines[number]).head
    while head == heads.VALUE_LIST and number + 1 < len(lines):
        number += 1
        head = heads.summarize_line(lines[number]).head
    if head == heads.LAST_VALUES and number + 1 < len(lines):
        return lines[number + 1].lstrip().startswith("=")
    return head in (heads.RESULTS, heads.RESULTS_AND_WORD, heads.RESULTS_ALONE)
