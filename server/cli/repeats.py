"""Merges the findings that the passes of a dump repeat, for the text output of `check`."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from ...analysis.checks.diagnostic import Diagnostic, format_count
from ...analysis.ide.navigation.passes import get_function, get_op_key, get_pass_label, is_in_dump
from ...parser import Document, get_defined_name
from .console import replace_control_characters

# Every pass renumbers these.
_NAME_OR_LINE = re.compile(r"[%^][\w$.#-]++|#[a-z_]++\d++|\bline \d++")


class Finding(NamedTuple):
    text: str
    severity: str
    #: Equal for the copies of a finding in different passes. None outside a dump.
    key: Hashable = None
    section_line: int = 0
    #: Such as "after CSE".
    origin: str = ""


def create_finding(document: Document, diagnostic: Diagnostic, text: str) -> Finding:
    section = document.get_section_at(diagnostic.span.start[0])
    if not is_in_dump(document, section):
        return Finding(text, diagnostic.severity)
    op = document.get_op_at(diagnostic.span.start)
    function = op and get_function(op)
    message = _NAME_OR_LINE.sub("", diagnostic.message)
    key = (function and get_defined_name(function), op and get_op_key(op), diagnostic.code, message)
    banner = section.banner
    prefix = "in the " if banner is None else "after " if banner.when == "After" else ""
    return Finding(text, diagnostic.severity, key, section.line, prefix + get_pass_label(section))


def merge_repeats(findings: list[Finding]) -> Iterator[Finding]:
    """Yield the first copy of each of one file's `findings`, with a line that counts the rest."""
    ordinals: Counter[Hashable] = Counter()
    copies: dict[Hashable, list[Finding]] = {}
    for index, finding in enumerate(findings):
        # Equal findings within a section are distinct, and are paired with others in order.
        ordinals[finding.key, finding.section_line] += 1
        key = (finding.key, ordinals[finding.key, finding.section_line]) if finding.key else index
        copies.setdefault(key, []).append(finding)
    for first, *repeats in copies.values():
        if first.key is None:
            yield first
            continue
        note = f"first seen {replace_control_characters(first.origin)}"
        if repeats:
            note += f", repeated {format_count(len(repeats), 'time')} in later passes"
        yield first._replace(text=f"{first.text}      = {note}\n")
