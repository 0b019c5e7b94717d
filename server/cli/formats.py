"""One diagnostic in each of the formats of `check`. Lines and columns count from 1."""

from unicodedata import combining, east_asian_width

from ...analysis.checks.diagnostic import Diagnostic
from ...parser import Document, Span
from .console import BOLD, CYAN, GREEN, RED, YELLOW, apply_style, replace_control_characters

_STYLES = {"error": RED, "warning": YELLOW}
# A compiler can print megabytes on one line, so only this much either side of the caret is quoted.
_CONTEXT_COLUMNS = 100

_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def build_json_object(path: str, diagnostic: Diagnostic) -> dict[str, object]:
    (line, column), (end_line, end_column) = diagnostic.span
    return {
        "path": path,
        "line": line + 1,
        "column": column + 1,
        "endLine": end_line + 1,
        "endColumn": end_column + 1,
        "severity": diagnostic.severity,
        "code": diagnostic.code,
        "message": diagnostic.message,
        "fixable": diagnostic.is_fixable,
    }


def format_annotation(path: str, diagnostic: Diagnostic) -> str:
    """Return a GitHub Actions command, and a plain line: GitHub shows only ten annotations."""
    (line, column), (end_line, end_column) = diagnostic.span
    level = diagnostic.severity if diagnostic.severity in ("error", "warning") else "notice"
    file_property = replace_control_characters(path.translate(_PROPERTY_ESCAPES))
    location = f"file={file_property},line={line + 1},endLine={end_line + 1}"
    if line == end_line:  # GitHub takes columns only then.
        location += f",col={column + 1},endColumn={end_column + 1}"
    notes = (f"\nline {note.span.start[0] + 1}: {note.message}" for note in diagnostic.related)
    message = (diagnostic.message + "".join(notes)).translate(_MESSAGE_ESCAPES)
    plain_line = (
        f"{path}:{line + 1}:{column + 1}: {diagnostic.severity}: "
        f"{diagnostic.message} [{diagnostic.code}]"
    )
    return (
        f"::{level} {location},title={diagnostic.code}::{replace_control_characters(message)}\n"
        f"{_escape_workflow_commands(replace_control_characters(plain_line))}\n"
    )


def _escape_workflow_commands(line: str) -> str:
    """The runner executes a line that starts with `::` or contains `##[`."""
    return ("./" if line.lstrip().startswith("::") else "") + line.replace("##[", "## [")


def format_text(path: str, diagnostic: Diagnostic, document: Document, is_colored: bool) -> str:
    """Return `diagnostic` in compiler style: message, source line and caret, then its notes."""
    entries = [
        (diagnostic.span, str(diagnostic.severity), f"{diagnostic.message} [{diagnostic.code}]")
    ]
    entries += ((note.span, "note", note.message) for note in diagnostic.related)
    text, path = "", replace_control_characters(path)
    for span, label, message in entries:
        line, column = span.start
        location = apply_style(f"{path}:{line + 1}:{column + 1}:", BOLD, is_colored)
        title = apply_style(f"{label}:", _STYLES.get(label, CYAN), is_colored)
        source, indent, underline = _quote_line(document.get_line(line), span)
        underline = apply_style(underline, GREEN, is_colored)
        text += (
            f"{location} {title} {replace_control_characters(message)}\n"
            f"{line + 1:5} | {source}\n"
            f"{'':{max(5, len(str(line + 1)))}} | {indent}{underline}\n"
        )
    return text


def _quote_line(line: str, span: Span) -> tuple[str, str, str]:
    """Return the excerpt of `line` around `span`, the padding before the caret, and the caret."""
    start = span.start[1]
    end = span.end[1] if span.end[0] == span.start[0] else len(line)
    first, last = max(0, start - _CONTEXT_COLUMNS), start + _CONTEXT_COLUMNS
    before = ("…" if first else "") + replace_control_characters(line[first:start])
    rest = replace_control_characters(line[start:last])
    underline = "^" + "~" * (len(_build_padding(rest[: end - start])) - 1)
    return before + rest + ("…" if last < len(line) else ""), _build_padding(before), underline


def _build_padding(text: str) -> str:
    """Return whitespace with the same terminal width as `text`."""
    if text.isascii() and "\t" not in text:
        return " " * len(text)
    return "".join(
        "\t" if character == "\t" else "  " if east_asian_width(character) in "WF" else " "
        for character in text
        if not combining(character)
    )
