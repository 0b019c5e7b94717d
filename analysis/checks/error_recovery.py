"""Tracks the definitions that a section's syntax errors may hide, to avoid cascading errors."""

import re

from ...parser import Section, reads, tokens
from ...parser.tree import ParseErrorKind

_NAME = rf"[#!^@][\w$.-]++|@{tokens.STRING}"


class ErrorRecovery:
    def __init__(self, section: Section) -> None:
        self._section = section
        #: How many errors `may_hide_definition` has suppressed.
        self.hidden_error_count = 0
        #: A brace is unmatched, so any statement may have been parsed into the wrong region.
        self.is_structural = any(
            op.parse_error is not None and op.parse_error.cause is not ParseErrorKind.STATEMENT
            for op in section.ops_with_errors
        )
        self._names_in_errors = {
            name.replace('"', "")
            for op in section.ops_with_errors
            for name in re.findall(_NAME, op.source)
        }

    def may_hide_definition(self, name: str) -> bool:
        """Return whether a syntax error may hide the definition of a block, alias or symbol."""
        reads.record((self._section, reads.OPS_WITH_ERRORS))
        may_hide = self.is_structural or name in self._names_in_errors
        self.hidden_error_count += may_hide
        return may_hide
