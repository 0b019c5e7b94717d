"""Decides whether MLIR parses the sections of a file as one module.

A section marker is a comment unless the tool is told to split its input:

    File                                             Sections are one module
    lit test with a split option                     no
    lit test without one, braces balanced            certainly
    lit test without one, braces unbalanced          possibly
    other file with a marker that is not a banner    possibly
    other file, such as a pass dump                  no
"""

import re
from functools import lru_cache
from typing import NamedTuple

from .banners import starts_section
from .document import Document
from .tokens import mask_strings_and_comments

_HEADER_LINE_COUNT = 50
_SPLIT_OPTION = re.compile(r"split[-_](?:input|file)")


class _LitHeader(NamedTuple):
    has_run_line: bool
    has_split_option: bool


def may_be_one_module(document: Document) -> bool:
    """Return whether `document` has several sections that MLIR may parse as one module."""
    if len(document.sections) == 1:
        return False
    lines = document.ir_lines
    header = _parse_lit_header(tuple(lines[:_HEADER_LINE_COUNT]))
    if header.has_run_line:
        return not header.has_split_option
    return any(
        section.banner is None and starts_section(lines[section.offset])
        for section in document.sections[1:]
    )


def is_certainly_one_module(lines: list[str]) -> bool:
    """Return whether `lines` are a lit test with no split option and with balanced braces."""
    header = _parse_lit_header(tuple(lines[:_HEADER_LINE_COUNT]))
    return header.has_run_line and not header.has_split_option and _has_balanced_braces((*lines,))


# Cached because it is called after every edit, and one line may hold megabytes of weights.
@lru_cache(1)
def _parse_lit_header(lines: tuple[str, ...]) -> _LitHeader:
    has_run_line = any("RUN:" in line for line in lines)
    return _LitHeader(has_run_line, has_run_line and any(map(_SPLIT_OPTION.search, lines)))


@lru_cache(1)
def _has_balanced_braces(lines: tuple[str, ...]) -> bool:
    code = mask_strings_and_comments("\n".join(lines))
    return code.count("{") == code.count("}")
