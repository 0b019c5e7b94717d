"""Prepares the input of an external verifier, and maps its messages back to the document."""

import re
from collections import Counter
from collections.abc import Callable

from ..analysis.checks.diagnostic import Diagnostic, RelatedInformation, Severity
from ..parser import Document, Span, tokens

CODE = "verifier"

_SPLIT_MARKER = "// -----"
_LOCATION_TOKEN = re.compile(rf"{tokens.STRING}|//.*|(?<![\w.$%#@!^-])loc\(|[()]")
_TOKEN = re.compile(rf"{tokens.STRING}|[%#@!^]?[\w.$-]+|.?")
# Older tools count the lines of each section from its marker.
_MESSAGE = re.compile(
    r"(?:(?:within split at <stdin>:(?P<marker>\d{1,9}) offset |<stdin>|/dev/stdin|-)"
    r":(?P<line>\d{1,9}):(?P<column>\d{1,9}): |(?P<elsewhere>[^\s\"]+: ))?"
    r"(?P<severity>error|warning|remark|note): (?P<text>.*)"
)
_SEVERITIES: dict[str, Severity] = {"error": "error", "warning": "warning", "remark": "information"}
_MAX_MESSAGE_LENGTH = 2000
_MAX_DIAGNOSTICS_PER_SEVERITY = 100
_MAX_NOTES = 10
_DOCUMENT_START = Span((0, 0), (0, 0))


def prepare_lines(document: Document) -> list[str]:
    """Return the IR lines of `document` at unchanged positions, with our markers and no `loc`."""
    lines = [_prepare_line(line) for line in document.ir_lines]
    if lines[0].startswith("\ufeff"):
        lines[0] = " " + lines[0][1:]
    for section in document.sections:
        first, last = section.line, section.end[0]
        if not section.items:  # For example, the C part of a `split-file` test.
            lines[first : last + 1] = [""] * (last + 1 - first)
        if first:
            # A module that directly follows a dump starts on the first line of its section.
            has_code = bool(section.items) and section.items[0].line == first
            lines[first - has_code] = _SPLIT_MARKER
    return lines


def _prepare_line(line: str) -> str:
    # MLIR would split at any longer run of dashes too, and then reject the sixth dash.
    line = line.replace("// ---", "//----")
    # Some builds always verify `expected-*` comments. `Suppressions` applies them instead.
    line = line.replace("expected-", "expected_")
    return _mask_locations(line) if "loc(" in line else line


def _mask_locations(line: str) -> str:
    """Return `line` with each trailing `loc(…)` blanked: MLIR would report errors there."""
    chunks: list[str] = []
    copied = start = depth = 0
    for token in _LOCATION_TOKEN.finditer(line):
        if depth:
            depth += {"(": 1, "loc(": 1, ")": -1}.get(token[0], 0)
            if depth == 0:
                chunks += line[copied:start], " " * (token.end() - start)
                copied = token.end()
        elif token[0] == "loc(" and _ends_op_or_argument(line, token.start()):
            start, depth = token.start(), 1
    return "".join(chunks) + line[copied:]


def _ends_op_or_argument(line: str, column: int) -> bool:
    """Return whether the `loc` at `column` is a trailing location, not an attribute's value."""
    before = line[max(0, column - 80) : column].rstrip()
    return bool(before) and before[-1] not in "=,([<:"


def parse_messages(
    messages: str, lines: list[str], is_reported: Callable[[Diagnostic], bool] = lambda _: True
) -> list[Diagnostic]:
    """Parse the diagnostics that satisfy `is_reported`, up to a limit for each severity.

    A message with no location in the document is shown on the first line.
    """
    diagnostics: list[Diagnostic] = []
    counts: Counter[str] = Counter()
    omitted_count = 0
    accepts_notes = False
    for message in filter(None, map(_MESSAGE.match, messages.split("\n"))):
        label = message["severity"]
        if label == "note":
            # That note only repeats the op in generic form.
            if accepts_notes and not message["text"].startswith("see current operation"):
                last = diagnostics[-1]
                note = RelatedInformation(
                    _get_token_span(message, lines) or last.span, _format_text(message)
                )
                diagnostics[-1] = last._replace(related=(*last.related, note))
                accepts_notes = len(diagnostics[-1].related) < _MAX_NOTES
        elif counts[label] == _MAX_DIAGNOSTICS_PER_SEVERITY:
            omitted_count += 1
            accepts_notes = False
        else:
            span = _get_token_span(message, lines) or _DOCUMENT_START
            diagnostic = Diagnostic(span, _SEVERITIES[label], CODE, _format_text(message))
            if accepts_notes := is_reported(diagnostic):
                diagnostics.append(diagnostic)
                counts[label] += 1
    if omitted_count:
        text = (
            f"verifier diagnostics omitted: {omitted_count}; "
            f"the limit is {_MAX_DIAGNOSTICS_PER_SEVERITY} of each severity"
        )
        diagnostics.append(Diagnostic(_DOCUMENT_START, "information", CODE, text))
    return diagnostics


def _format_text(message: re.Match[str]) -> str:
    location = message["elsewhere"] or ""
    text = ("" if location.startswith("<unknown>") else location) + message["text"].rstrip()
    return text[:_MAX_MESSAGE_LENGTH]


def _get_token_span(message: re.Match[str], lines: list[str]) -> Span | None:
    """Return the span of the token at the location of `message`, whose column counts bytes."""
    if message["line"] is None or int(message["line"]) == 0:
        return None
    line = min(int(message["line"]) + int(message["marker"] or 1) - 1, len(lines)) - 1
    before = lines[line].encode(errors="replace")[: max(0, int(message["column"]) - 1)]
    token = _TOKEN.match(lines[line], len(before.decode(errors="ignore")))
    assert token is not None
    return Span((line, token.start()), (line, token.end()))
