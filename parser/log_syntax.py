"""Recognizes log text in a single line: CI prefixes, escape codes, diagnostics and reports."""

import re

from .tokens import STRING

_TIME = r"\d\d:\d\d:\d\d(?>[.,]\d++)?+"
_DATE = r"\d{1,4}+[-/.]\d\d?+[-/.]\d{1,4}+|(?:[A-Z][a-z]{2} )?[A-Z][a-z]{2} ++\d\d?+"
_TIMESTAMP = rf"(?:(?:{_DATE})[T _])?{_TIME}(?>Z|[+-]\d\d:?\d\d| [AP]M\b| UTC\b)?+"
_LEVEL = r"(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR)"
_PREFIXES = (
    rf"{_TIMESTAMP} \d\d[OE]\+?",  # GitLab
    rf"{_TIMESTAMP} [\w.-]++ [\w.-]++\[\d++\]:",  # syslog
    rf"{_TIMESTAMP} (?:- (?:[\w.]++ - )?{_LEVEL} -|\[?{_LEVEL}\]?:?)",  # Python's logging
    rf"(?:[^\t\"%]{{1,200}}+\t[^\t\"%]{{1,200}}+\t\ufeff?)?{_TIMESTAMP}(?::| \|)?",  # GitHub, Azure
    rf"\[[^\]\"%]{{0,40}}?{_TIME}[^\]\"%]{{0,80}}+\](?:[ WEi]?:)?",  # Jenkins, TeamCity, spdlog
    rf"[IWEF]\d{{4,8}}+ {_TIME} ++\d++ [\w./-]++:\d++\]",  # glog
    r"\d{10}(?:\d{3})?(?>\.\d++)?+",  # Unix time
    r"\[ *+\d++\.\d++s?\]|\[Step \d++/\d++\]",  # Elapsed time, TeamCity
    r"#\d++ \d++\.\d++",  # BuildKit
    r"\[rank\d++\]:|\(\w[\w ]{0,60} pid=\d++\)",  # PyTorch, Ray
    r"# \|",  # lit
    r"\d{1,5}+:(?! *+\^\w)",  # CTest, but not a case of a switch
)
_PREFIX = re.compile(rf"\ufeff?(?>(?:{'|'.join(_PREFIXES)})(?:[ \t]|$))++")
_ESCAPE_OR_STRING = re.compile(
    rf"(\x1b(?:\[[0-?]*+[ -/]*+[@-~]|[\]_][^\x07\x1b]*+(?:\x07|\x1b\\)|\(B))|{STRING}"
)
_LOCATION = r'(?:(?!//)[^"%{#]){1,500}?:\d++|loc\(.{1,5000}?\)|[\w.-]++'
_MESSAGE = re.compile(
    rf"\ufeff?(?! )(?:(?:(?:{_LOCATION}): )?(?:fatal )?(?:error|warning|note|remark):(?: |$)"
    r"|===-{20}|##\[\w++\]|Traceback \(most recent call last\)|Stack dump|LLVM ERROR: "
    r"|PLEASE submit a bug|Please report issues to |Segmentation fault|Aborted\b"
    r"|Pass Manager with \d++ passes:|Operations encountered:|FAILED: |ninja: |\[\d++/\d++\] "
    r"|[$+] \S*-(?:opt|compile|translate)\b)"
)
_CARET = re.compile(r"[\s~]*+\^[\s~^]*+$")


def is_message(text: str) -> bool:
    """Return whether `text` is the first line of a diagnostic, report, stack trace or command."""
    return _MESSAGE.match(text) is not None


def is_caret_line(text: str) -> bool:
    return _CARET.match(text) is not None


def remove_decoration(line: str) -> str:
    """Return `line` without escape codes and CI prefix."""
    if "\x1b" in line:
        line = _ESCAPE_OR_STRING.sub(lambda match: "" if match[1] else match[0], line)
    prefix = _PREFIX.match(line)
    return line[prefix.end() :] if prefix else line


def mask_decoration(line: str) -> str:
    """Return `line` with a space for each character that `remove_decoration` removes."""
    if "\x1b" not in line:
        return remove_decoration(line).rjust(len(line))
    # Escape codes may precede the prefix, so the prefix length counts visible characters only.
    masked = _ESCAPE_OR_STRING.sub(lambda match: "\r" * len(match[1] or "") or match[0], line)
    prefix = _PREFIX.match(masked.replace("\r", ""))
    end = 0
    for _ in range(prefix.end() if prefix else 0):
        while masked[end] == "\r":
            end += 1
        end += 1
    return masked[end:].replace("\r", " ").rjust(len(line))
