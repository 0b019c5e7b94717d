"""Recognizes lit tests, which bulk fixes skip: their CHECK lines depend on the unfixed IR."""

import re
from collections.abc import Iterable

_RUN_KEYWORD = re.compile(r"\bRUN:")
_COMMENT_OR_STRING = re.compile(r'//|"[^"\\]*+(?>\\.[^"\\]*+)*+"?')


def has_run_line(lines: Iterable[str]) -> bool:
    """Return whether any of `lines` is a `RUN:` directive."""
    return any(_is_run_line(line) for line in lines if "RUN:" in line)


def _is_run_line(line: str) -> bool:
    keyword = _RUN_KEYWORD.search(line)
    if keyword is None:
        return False
    prefix = line[: keyword.start()]
    return not prefix.strip("\ufeff \t#;") or "//" in _COMMENT_OR_STRING.findall(prefix)
