"""Syntax errors, and the uses of values that are certainly undefined."""

import re
from collections.abc import Iterator
from itertools import filterfalse
from typing import NamedTuple

from . import reads
from .banners import starts_section
from .joining import is_certainly_one_module
from .occurrences import Role
from .positions import Span
from .recovery import collect_brace_errors
from .scopes import get_value_table
from .tree import Kind, Op, ParseError, ParseErrorKind, Section
from .values import look_up_value, resolve_value

_BATCH_SIZE = 100
_TOKEN = re.compile(r'->|[%^#!@]?[\w$.]{1,200}|"[^\n]{0,200}|.', re.DOTALL)


class SyntaxDiagnostic(NamedTuple):
    span: Span
    code: str
    message: str


def find_syntax_errors(section: Section) -> Iterator[list[SyntaxDiagnostic]]:
    """Yield the syntax errors of `section` in source order, at most one per statement and line.

    Empty batches are yield points for the caller's scheduler.
    """
    invalid_ops = list(filterfalse(_is_cascading_error, section.ops_with_errors))
    diagnostics: list[SyntaxDiagnostic] = []
    for first in range(0, len(invalid_ops), _BATCH_SIZE):
        diagnostics += (
            _create_diagnostic(op, op.parse_error)
            for op in invalid_ops[first : first + _BATCH_SIZE]
            if op.parse_error
        )
        yield []
    by_line = {
        diagnostic.span.start[0]: diagnostic for diagnostic in sorted(diagnostics, reverse=True)
    }
    if by_line:
        yield sorted(by_line.values())


def find_unresolved_uses(op: Op) -> list[int]:
    """Return the occurrence indices of the names in `op` with no possible definition in scope."""
    template, names = op.template, op.names
    candidates = [*template.possible_binders]
    for index in template.uses:
        name, region = names[index], op.parent
        while name not in (region.definitions or get_value_table(region)):
            if region.op is None:
                candidates.append(index)
                break
            region = region.op.parent
        else:
            if name in region.conflicts:
                candidates.append(index)
    if not candidates:
        return candidates
    return [
        index
        for index in sorted(set(candidates))
        if resolve_value(op, index) is None
        and not (template.values[index].number and look_up_value(op.parent, names[index]))
        and names[index] not in _get_unreliable_names(op.parent.section)
    ]


def _is_cascading_error(op: Op) -> bool:
    if op.parse_error and op.parse_error.cause is ParseErrorKind.STATEMENT:
        # If the `}` of a `})` is missing, the `)` is scanned as part of the region's last op.
        is_last_in_unclosed = op.parent.op and not op.parent.is_closed and op is op.parent.items[-1]
        return bool(is_last_in_unclosed) and op.text.startswith(")", op.parse_error.offset)
    return _is_cut_by_marker(op)


def _is_cut_by_marker(op: Op) -> bool:
    """Return whether a brace of `op` is unmatched only because its region contains a `// -----`.

    The file is not meant to be split if that marker is indented, or if its `RUN:` lines say so.
    """
    section, cause = op.parent.section, op.parse_error and op.parse_error.cause
    if cause is ParseErrorKind.STRAY_BRACE:
        marker = section.offset
    elif cause is ParseErrorKind.UNCLOSED_REGION:
        marker = section.end[0] + 1
    else:
        return False
    line = section.lines[marker] if marker < len(section.lines) else ""
    if not starts_section(line):
        return False
    is_inside = cause is ParseErrorKind.STRAY_BRACE or op.span.end == section.end
    return (is_inside and line.index("/") > op.column) or is_certainly_one_module(section.lines)


def _create_diagnostic(op: Op, parse_error: ParseError) -> SyntaxDiagnostic:
    if header := _find_header_without_brace(op):
        line, column = end = header.span.end
        message = f"expected '{{' here, for the '}}' on line {op.line + 1}"
        return SyntaxDiagnostic(Span((line, column - 1), end), "syntax-error", message)
    token = _TOKEN.match(op.text, parse_error.offset)
    stop = token.end() if token else parse_error.offset
    span = Span(op.get_position(parse_error.offset), op.get_position(stop))
    code = "limit-exceeded" if parse_error.cause is ParseErrorKind.LIMIT else "syntax-error"
    return SyntaxDiagnostic(span, code, parse_error.message)


def _find_header_without_brace(stray: Op) -> Op | None:
    """Return the op aligned with the `}` of `stray`, if all lines between are indented further."""
    if not stray.parse_error or stray.parse_error.cause is not ParseErrorKind.STRAY_BRACE:
        return None
    if stray.parent.section.lines[stray.line][: stray.column].strip():
        return None
    items, has_body = stray.parent.items, False
    for index in range(stray.parent.find_index(stray) - 1, -1, -1):
        op = items[index]
        if op.column <= stray.column and op.kind is not Kind.LABEL:
            is_header = has_body and op.column == stray.column and op.kind is Kind.OPERATION
            return op if is_header else None
        has_body = True
    return None


def _get_unreliable_names(section: Section) -> set[str]:
    """Return the names whose definition a syntax error in `section` may hide."""
    reads.record((section, reads.OPS_WITH_ERRORS))
    if section.unreliable_names is None:
        headers = filter(None, map(_find_header_without_brace, section.ops_with_errors))
        names = {name for op in (*section.ops_with_errors, *headers) for name in op.names}
        if collect_brace_errors(section.ops_with_errors) - {ParseErrorKind.UNCLOSED_DICTIONARY}:
            # With an unmatched brace, any definition may be in the wrong region.
            for op in section.walk_ops():
                names.update(
                    op.names[v.index] for v in op.template.values if v.role is not Role.USE
                )
        section.unreliable_names = names
    return section.unreliable_names
