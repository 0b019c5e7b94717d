"""Console output: exit statuses, error messages, colour and control characters."""

import os
import re
import sys
from enum import IntEnum

BOLD = "1"
RED = "1;31"
GREEN = "32"
YELLOW = "1;33"
CYAN = "36"

_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\udc80-\udc9f]")
# A CSI sequence, such as a color, or an OSC sequence, such as a window title.
_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\))")
_LINE_END = re.compile(r"\r\n?|\n")


class ExitStatus(IntEnum):
    SUCCESS = 0
    FINDINGS = 1  # Errors, or a diff that is not empty.
    ERROR = 2  # A usage error or an I/O error.
    INTERRUPTED = 130
    BROKEN_PIPE = 141


class CommandError(Exception):
    """A usage error or an I/O error. Only its message is printed."""


def print_error(message: str) -> None:
    print(f"mlir-lens: {replace_control_characters(message)}", file=sys.stderr)


def replace_control_characters(text: str) -> str:
    """Return `text` with each control character, including a line end, replaced by U+FFFD."""
    return _CONTROL_CHARACTER.sub("\ufffd", text)


def strip_escape_codes(text: str) -> str:
    """Return `text` without escape sequences, and with other control characters replaced."""
    return "\n".join(
        map(replace_control_characters, _LINE_END.split(_ESCAPE_SEQUENCE.sub("", text)))
    )


def write_source_text(text: str) -> None:
    """Write `text` to stdout: unchanged to a pipe or file, without escape codes to a terminal."""
    sys.stdout.write(strip_escape_codes(text) if sys.stdout.isatty() else text)


def should_use_color(choice: str) -> bool:
    if choice != "auto":
        return choice == "always"
    is_disabled = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return sys.stdout.isatty() and not is_disabled


def apply_style(text: str, style: str, is_colored: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if is_colored else text
