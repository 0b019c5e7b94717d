"""Simplifies one use of a map with its operands' facts, possibly to a constant or an operand.

    scf.for %i = %c0 to %c128 step %c16 {
      %size = affine.min affine_map<(d0) -> (128 - d0, 16)>(%i)
      %size = arith.constant 16 : index

A shared alias is not modified: the use gets an inline map.
"""

from functools import partial
from typing import NamedTuple

from ...parser import Op, resolve_alias, resolve_valid_use
from ...parser.ops import AffineKind, Trait, parse_op
from ...parser.ops.builders import format_apply_name
from ..algebra.constraint_context import ConstraintContext
from ..algebra.simplify import ALWAYS_FALSE, ALWAYS_TRUE
from ..session.analysis import Analysis
from ..session.slices import reuse_result
from ..transfer.loops import depends_on_induction
from . import replacement, simplify_map
from .edit_builder import EditBuilder, LazyFix, format_title
from .map_edits import create_subscript_printer, format_items, format_reduction, write_map_use
from .map_uses import AffineMapUse, Operand
from .reduction import (
    MapRole,
    Reduction,
    RequiredFacts,
    Structure,
    create_unconstrained_context,
    drop_independent_relations,
    get_items,
    get_required_facts,
    keep_constants_only,
    reduce_by_identities,
    reduce_structure,
)
from .validity import get_symbol_constraint, may_be_non_symbol_dim

FOLD_MIN_MAX = "fold-min-max"
TIDY_OPERANDS = "tidy-operands"


class _MapFacts(NamedTuple):
    """What the facts of its operands imply for the use of a map."""

    reduction: Reduction
    constraint_context: ConstraintContext
    variable_indices: tuple[int, ...]
    is_tile: bool


def fold_map_use(
    analysis: Analysis, map_use: AffineMapUse, operands: list[Operand], assumed: bool
) -> LazyFix | None:
    op, traits, source, structure, role, offsets = map_use
    arguments = source.operands, structure, role, assumed
    if assumed:
        facts = _reduce_with_facts(analysis, op, *arguments)
    else:
        facts = reuse_result(analysis, op, source.operands, _reduce_with_facts, *arguments)
    if facts is None:
        return None
    reduction, has_symbol_constraint = facts.reduction, False
    if Trait.AFFINE_COMPUTATION in traits:
        if lazy_fix := _replace_op(analysis, map_use, facts, operands, assumed):
            return lazy_fix
        has_symbol_constraint = get_symbol_constraint(analysis, op) is not None
    if has_symbol_constraint:
        width = None if assumed else analysis.index_width
        constrained = reduce_structure(
            structure, role, facts.constraint_context, facts.variable_indices, width, True
        )
        if constrained is None:
            return None
        reduction = constrained
    is_renamed = not has_symbol_constraint and becomes_apply(map_use, reduction, operands)
    if not (reduction.is_change or is_renamed):
        return None
    if not is_renamed and (shared := _simplify_alias(analysis, map_use, reduction, assumed)):
        return shared._replace(op=op, offsets=offsets)
    code, command = _classify_change(map_use, reduction, is_renamed)
    is_whole_map = code == TIDY_OPERANDS and role is not MapRole.SUBSCRIPTS
    result = (
        format_reduction(reduction) if is_whole_map else format_result(map_use, reduction, operands)
    )
    write_edits = partial(write_reduced, map_use, reduction, operands, is_renamed)
    return LazyFix(format_title(command, result, assumed), code, op, offsets, write_edits, assumed)


def _reduce_with_facts(
    analysis: Analysis,
    op: Op,
    occurrences: tuple[int, ...],
    structure: Structure,
    role: MapRole,
    assumed: bool,
) -> _MapFacts | None:
    """Reduce `structure`, whose operands are at `occurrences` of `op`. None if nothing changes."""
    values = [resolve_valid_use(op, occurrence) for occurrence in occurrences]
    required_facts = get_required_facts(structure, role)
    constraint_context, variable_indices = analysis.get_value_constraints(
        op, values, assumed, required_facts is RequiredFacts.RELATIONS
    )
    if required_facts is RequiredFacts.CONSTANTS:
        constraint_context = keep_constants_only(constraint_context)
    elif required_facts is RequiredFacts.RELATIONS:
        constraint_context, variable_indices = drop_independent_relations(
            constraint_context, variable_indices
        )
    width = None if assumed else analysis.index_width
    reduction = reduce_structure(structure, role, constraint_context, variable_indices, width)
    if reduction is None or not (reduction.is_change or _is_redundant_op(op, reduction)):
        return None
    if analysis.is_unreachable(op):
        constraint_context = create_unconstrained_context(len(constraint_context.variables))
        reduction = reduce_structure(structure, role, constraint_context, variable_indices, width)
        if reduction is None:
            return None
    # A tile is a min of a positive size and a loop-dependent value.
    is_tile = (
        role is MapRole.MINIMUM
        and (reduction.literal or 0) > 0
        and len(get_items(structure)) > 1
        and any(
            depends_on_induction(analysis.get_definition(value), max_depth=2)
            for value in filter(None, values)
        )
    )
    return _MapFacts(reduction, constraint_context, variable_indices, is_tile)


def becomes_apply(map_use: AffineMapUse, reduction: Reduction, operands: list[Operand]) -> bool:
    """Return whether `map_use` is a min or max with one result and valid `affine.apply` symbols."""
    dim_count = len(reduction.structure.dims)
    return (
        len(reduction.items) == 1
        and Trait.AFFINE_MIN_MAX in map_use.traits
        and not any(
            may_be_non_symbol_dim(operands[n].value) for n in reduction.operands if n >= dim_count
        )
    )


def write_reduced(
    map_use: AffineMapUse,
    reduction: Reduction,
    operands: list[Operand],
    is_renamed: bool,
    edit_builder: EditBuilder,
) -> None:
    write_map_use(map_use, reduction, operands, edit_builder)
    if reduction.items in ((ALWAYS_TRUE,), (ALWAYS_FALSE,)):
        edit_builder.conditions[map_use.op] = reduction.items == (ALWAYS_TRUE,)
    if is_renamed:
        template = map_use.op.template
        name = format_apply_name(map_use.op)
        edit_builder.replace_text(map_use.op, (template.name_start, template.name_end), name)


def format_result(map_use: AffineMapUse, reduction: Reduction, operands: list[Operand]) -> str:
    """Return the results of `reduction` as text for the title of a fix."""
    if map_use.role is MapRole.SUBSCRIPTS:
        return (
            f"[{format_items(reduction, create_subscript_printer(reduction.structure, operands))}]"
        )
    text = format_items(reduction)
    if len(reduction.items) == 1:
        return text
    return {MapRole.MINIMUM: "min", MapRole.MAXIMUM: "max"}.get(map_use.role, "") + f"({text})"


def _is_redundant_op(op: Op, reduction: Reduction) -> bool:
    """Return whether `reduction` allows a simpler op, a constant or an operand."""
    traits = parse_op(op).traits
    if Trait.AFFINE_MIN_MAX in traits:
        return len(reduction.items) == 1
    is_trivial = reduction.literal is not None or reduction.sole_operand is not None
    return Trait.AFFINE_APPLY in traits and is_trivial


def _replace_op(
    analysis: Analysis,
    map_use: AffineMapUse,
    facts: _MapFacts,
    operands: list[Operand],
    assumed: bool,
) -> LazyFix | None:
    op, reduction = map_use.op, facts.reduction
    if (value := reduction.literal) is not None:
        write_edits = replacement.replace_with_constant(analysis, op, value, str(value))
        result = f"{value}: every tile is full" if facts.is_tile else str(value)
    elif reduction.sole_operand is not None:
        operand = operands[reduction.sole_operand]
        write_edits, result = (
            replacement.replace_with_operand(analysis, op, operand.occurrence_index),
            operand.text,
        )
    else:
        return None
    code = simplify_map.CODE if map_use.role is MapRole.EACH else FOLD_MIN_MAX
    return write_edits and LazyFix(
        format_title("Fold to", result, assumed), code, op, map_use.offsets, write_edits, assumed
    )


def _simplify_alias(
    analysis: Analysis, map_use: AffineMapUse, reduction: Reduction, assumed: bool
) -> LazyFix | None:
    """Return the fix for the alias of `map_use`, if `reduction` is valid for all of its uses."""
    if map_use.source.kind is not AffineKind.ALIAS or reduction.drops_operands:
        return None
    shared = reduce_by_identities(map_use.structure, None if assumed else analysis.index_width)
    if shared is None or format_items(shared) != format_items(reduction):
        return None
    alias = resolve_alias(map_use.op, map_use.source.text)
    return simplify_map.simplify_literal_maps(analysis, alias, assumed) if alias else None


def _classify_change(
    map_use: AffineMapUse, reduction: Reduction, is_renamed: bool
) -> tuple[str, str]:
    """Return the diagnostic code of the fix, and the prefix of its title."""
    if is_renamed or (reduction.drops_items and map_use.role is not MapRole.EACH):
        return FOLD_MIN_MAX, "Fold to"
    if reduction.is_simpler:
        return simplify_map.CODE, "Simplify to"
    return TIDY_OPERANDS, "Canonicalize operands:"
