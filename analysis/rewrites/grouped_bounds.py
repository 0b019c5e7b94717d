"""Simplifies the bounds of `affine.parallel`, whose maps hold the bounds of all its variables.

affine.parallel (%j) = (0) to (min(%i + 2, %i + 7))
affine.parallel (%j) = (0) to (%i + 2)
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from ...parser import Op, resolve_valid_use
from ...parser.affine import AffineMap, Expr
from ...parser.ops import Trait, get_affine_operands, get_affine_structure, parse_op
from ..session.analysis import Analysis
from . import simplify_map
from .edit_builder import EditBuilder, LazyFix, Offsets, format_title
from .fold_affine import FOLD_MIN_MAX
from .map_edits import create_subscript_printer, format_items, format_reduction
from .map_uses import Operand, has_dim_symbol_overlap
from .reduction import MapRole, Reduction, get_expressions, reduce_structure

_SIDES = (("lower", MapRole.MAXIMUM, "max"), ("upper", MapRole.MINIMUM, "min"))


class _Side(NamedTuple):
    """The lower or upper bounds. `reductions` has one entry a variable, None if unchanged."""

    name: str
    keyword: str
    operands: list[Operand]
    groups: tuple[AffineMap, ...]
    reductions: list[Reduction | None]

    def format_bound(self, reduction: Reduction) -> str:
        text = format_items(reduction, create_subscript_printer(reduction.structure, self.operands))
        return f"{self.keyword}({text})" if len(reduction.items) > 1 else text


def has_grouped_bounds(op: Op) -> bool:
    parsed = parse_op(op)
    return parsed.is_parsed and Trait.GROUPED_BOUNDS in parsed.traits


def fold_grouped_bounds(analysis: Analysis, op: Op, assumed: bool) -> LazyFix | None:
    """Return one fix for all the bounds of `op` that have a simpler form."""
    found = (_reduce_side(analysis, op, *side, assumed) for side in _SIDES if not op.parse_error)
    sides = [side for side in found if side and any(side.reductions)]
    if not sides or analysis.is_unreachable(op):
        return None

    def write_edits(edit_builder: EditBuilder) -> None:
        for side in sides:
            (_write_generic if op.template.is_generic else _write_custom)(op, side, edit_builder)

    changed = [(side, each) for side in sides for each in side.reductions if each]
    drops_items = any(each.drops_items for _, each in changed)
    result = " and ".join(side.format_bound(each) for side, each in changed)
    title = format_title("Fold to" if drops_items else "Simplify to", result, assumed)
    spans = [_get_map_span(op, side) for side in sides]
    offsets = min(spans)[0], max(spans)[1]
    code = FOLD_MIN_MAX if drops_items else simplify_map.CODE
    return LazyFix(title, code, op, offsets, write_edits, assumed)


def _reduce_side(
    analysis: Analysis, op: Op, name: str, role: MapRole, keyword: str, assumed: bool
) -> _Side | None:
    structure = get_affine_structure(op, f"{name}BoundsMap")
    sizes = parse_op(op).get_integers(f"{name}BoundsGroups")
    if not (isinstance(structure, AffineMap) and sizes and sum(sizes) == len(structure.results)):
        return None
    indices = get_affine_operands(op, f"{name}BoundsMap")
    operands = [Operand(value, op, n) for n in indices if (value := resolve_valid_use(op, n))]
    is_generic = op.template.is_generic
    if not (len(indices) == len(operands) == structure.operand_count and min(sizes) > 0) or (
        not is_generic and has_dim_symbol_overlap(structure, operands)
    ):
        return None
    constraints = analysis.get_value_constraints(op, [each.value for each in operands], assumed)
    width = None if assumed else analysis.index_width
    groups = _split_results(structure, sizes)
    found = (reduce_structure(each, role, *constraints, width) for each in groups)
    reductions = [each if each and each.is_simpler else None for each in found]
    return _Side(name, keyword, operands, groups, reductions)


@lru_cache(1024)
def _split_results(structure: AffineMap, sizes: tuple[int, ...]) -> tuple[AffineMap, ...]:
    return tuple(
        AffineMap(structure.dims, structure.symbols, structure.results[start:end], structure.text)
        for start, end in pairwise(accumulate(sizes, initial=0))
    )


def _get_map_span(op: Op, side: _Side) -> Offsets:
    span = parse_op(op).get_span(f"{side.name}BoundsMap")
    assert span is not None
    return span


def _write_custom(op: Op, side: _Side, edit_builder: EditBuilder) -> None:
    text, (start, end) = op.template.text, _get_map_span(op, side)
    separators, depth = [start], 0
    for token in re.finditer(r"[(),]", text[start:end]):
        depth += {"(": 1, ")": -1, ",": 0}[token[0]]
        if depth == 0 or (depth == 1 and token[0] == ","):
            separators.append(start + token.start())
    for (first, last), reduction in zip(pairwise(separators), side.reductions, strict=True):
        if reduction:
            bound = text[first + 1 : last]
            offsets = last - len(bound.lstrip()), first + 1 + len(bound.rstrip())
            edit_builder.replace_text(op, offsets, side.format_bound(reduction))


def _write_generic(op: Op, side: _Side, edit_builder: EditBuilder) -> None:
    """Rewrite the map and the group sizes of `side`. The operands stay."""
    groups: list[Sequence[Expr]] = [
        get_expressions(reduction.items) if reduction else group.results
        for group, reduction in zip(side.groups, side.reductions, strict=True)
    ]
    results = tuple(result for group in groups for result in group)
    whole = Reduction(side.groups[0], results, tuple(range(len(side.operands))), is_simpler=True)
    edit_builder.replace_text(op, _get_map_span(op, side), f"affine_map<{format_reduction(whole)}>")
    span = parse_op(op).get_span(f"{side.name}BoundsGroups")
    if span and any(each.drops_items for each in side.reductions if each):
        sizes = [len(group) for group in groups]
        edit_builder.replace_text(op, span, f"dense<{sizes}> : tensor<{len(sizes)}xi32>")
