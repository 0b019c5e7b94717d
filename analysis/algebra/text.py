"""Simplifies a map or set given as text, preserving its names, wrapper and formatting."""

from collections.abc import Sequence

from ...parser.affine import (
    AffineMap,
    AffineSyntaxError,
    Constraint,
    IntegerSet,
    Printer,
    find_non_affine,
    parse_map_or_set,
)
from .simplify import Simplifier

# The start offset, the end offset and the new text.
Replacement = tuple[int, int, str]


def simplify_text(text: str) -> str:
    """Return the simplified `text`. Raises `AffineSyntaxError` if MLIR would reject it."""
    structure = parse_map_or_set(text)
    if violation := find_non_affine(structure):
        raise AffineSyntaxError(*violation)
    simplifier = Simplifier(len(structure.dims))
    if isinstance(structure, AffineMap):
        replacements = _get_map_replacements(structure, simplifier)
    else:
        replacements = _get_set_replacements(
            structure, simplifier.simplify_constraints(structure.constraints)
        )
    for start, end, new_text in reversed(replacements):
        text = text[:start] + new_text + text[end:]
    return text


def _get_map_replacements(affine_map: AffineMap, simplifier: Simplifier) -> list[Replacement]:
    printer = Printer.from_structure(affine_map)
    return [
        (start, end, printer.format_expr(simpler))
        for result, (start, end) in zip(affine_map.results, affine_map.result_spans, strict=True)
        if (simpler := simplifier.simplify_expr(result)) is not result
    ]


def _get_set_replacements(
    integer_set: IntegerSet, simpler: Sequence[Constraint]
) -> list[Replacement]:
    """Overwrite the leading constraints of `integer_set` with `simpler`, and delete the rest."""
    printer, written = Printer.from_structure(integer_set), integer_set.constraints
    replacements = [
        (old.start, old.end, printer.format_constraint(new))
        for old, new in zip(written, simpler, strict=False)
        if new is not old
    ]
    if len(simpler) < len(written):
        replacements.append((written[len(simpler) - 1].end, written[-1].end, ""))
    return replacements
