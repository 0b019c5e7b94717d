"""Suggests the defined names with the smallest edit distance to an undefined one."""

from collections.abc import Iterable, Iterator
from itertools import islice

from ...parser import Document, Op, Region, TextEdit, find_visible_values, get_symbol_table
from ...parser.ops import parse_op
from ...parser.tree import get_position_in_region
from .diagnostic import Diagnostic
from .fix import Fix

UNDEFINED_NAME_CODES = (
    "undefined-value",
    "undefined-block",
    "undefined-alias",
    "undefined-function",
)

# The maximum number of candidates compared for a quick fix, and for a message.
_MAX_FIX_CANDIDATES = 5000
_MAX_MESSAGE_CANDIDATES = 300
_MAX_NAME_LENGTH = 200
_MAX_EDIT_DISTANCE = 3
_MAX_FIXES = 3


def append_typo_suggestion(document: Document, diagnostic: Diagnostic) -> Diagnostic:
    fixes = suggest_corrections(document, diagnostic, _MAX_MESSAGE_CANDIDATES)
    suggestion = f"; did you mean '{fixes[0].edits[0].text}'?" if fixes else ""
    return diagnostic._replace(message=diagnostic.message + suggestion)


def suggest_corrections(
    document: Document, diagnostic: Diagnostic, max_candidates: int = _MAX_FIX_CANDIDATES
) -> list[Fix]:
    """Return fixes for an undefined name, ordered by edit distance and then by proximity."""
    span = diagnostic.span
    name, op = document.get_text(span), document.get_op_at(span.start)
    if op is None or len(name) > _MAX_NAME_LENGTH:
        return []
    limit = min((len(name) + 1) // 3, _MAX_EDIT_DISTANCE)
    distances = {
        candidate: distance
        for candidate in islice(_find_candidates(document, op, diagnostic, name[0]), max_candidates)
        if 0 < (distance := compute_edit_distance(name, candidate, limit)) <= limit
    }
    return [
        Fix(f"Change to {each}", diagnostic.code, span, (TextEdit(span, each),))
        for each in sorted(distances, key=distances.__getitem__)[:_MAX_FIXES]
    ]


def _find_candidates(
    document: Document, op: Op, diagnostic: Diagnostic, sigil: str
) -> Iterable[str]:
    if sigil == "%":
        visible = find_visible_values(document, diagnostic.span.start)
        return (definer.names[index] for definer, index, _ in visible)
    if sigil == "@":
        return _find_function_names(op)
    region = op.parent if sigil == "^" else op.parent.section
    return (name for name, _ in _list_symbols(region) if name[0] == sigil)


def _list_symbols(region: Region) -> list[tuple[str, Op]]:
    """Return each name with its first definition, in source order. Edits reorder the table."""
    symbols = ((name, definitions[0]) for name, definitions in get_symbol_table(region).items())
    return sorted(symbols, key=lambda symbol: get_position_in_region(symbol[1]))


def _find_function_names(op: Op) -> Iterator[str]:
    """Yield the names of the functions visible from `op`, quoted as a call requires."""
    outer: Op | None = op
    while outer is not None:
        for name, definition in _list_symbols(outer.parent):
            if name[0] == "@" and parse_op(definition).returned_types is not None:
                yield name if name[1:].replace(".", "_").isidentifier() else f'@"{name[1:]}"'
        outer = outer.parent.op


def compute_edit_distance(left: str, right: str, limit: int) -> int:
    """Return the optimal string alignment distance, or any value above `limit` if it is greater."""
    if (
        abs(len(left) - len(right)) > limit
        or len(set(left).symmetric_difference(right)) > 2 * limit
    ):
        return limit + 1
    second_previous_row = previous_row = list(range(len(right) + 1))
    for row, left_char in enumerate(left, 1):
        current_row = [row]
        for column, right_char in enumerate(right, 1):
            distance = min(
                previous_row[column] + 1,
                current_row[-1] + 1,
                previous_row[column - 1] + (left_char != right_char),
            )
            if (
                row > 1
                and column > 1
                and (left_char, left[row - 2]) == (right[column - 2], right_char)
            ):
                distance = min(distance, second_previous_row[column - 2] + 1)
            current_row.append(distance)
        if min(current_row) > limit:
            return limit + 1
        second_previous_row, previous_row = previous_row, current_row
    return previous_row[-1]
