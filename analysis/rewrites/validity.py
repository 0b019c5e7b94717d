"""Keeps operands valid as dims and symbols, for the users of a rewritten op too.

A valid dim or symbol stays valid under every rewrite, since its operands are valid too. But a value
must not always become a valid dim: `affine.apply` accepts any symbol operand except a valid dim.

    affine.for %i = 0 to 8 {
      %a = affine.min affine_map<(d0) -> (d0 * 2, 99)>(%i)   // no valid dim
      %b = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%a]

If `%a` became an `affine.apply`, it would be a valid dim and `%b` would not verify. The same
applies transitively, if the operand that prevents a symbol from being a dim is dropped or folded.
"""

from enum import Enum, auto

from ...parser import Op, Region, Role, Value, reads, resolve_value
from ...parser.ops import (
    Trait,
    get_affine_structure,
    get_canonical_name,
    get_traits,
    has_trait,
    parse_op,
)
from ..session.analysis import Analysis


class AffineSymbolConstraint(Enum):
    """Why an op must keep its name and its operands."""

    SYMBOL = auto()  # it may still become a constant
    FEEDS_SYMBOL = auto()


def get_symbol_constraint(analysis: Analysis, op: Op) -> AffineSymbolConstraint | None:
    body = op.parent
    while body.op is not None and Trait.FUNCTION_LIKE not in get_traits(
        get_canonical_name(body.op)
    ):
        body = body.op.parent
    constraints: dict[Op, AffineSymbolConstraint] | None = analysis.version_cache.get(
        (AffineSymbolConstraint, body)
    )
    if constraints is None:
        constraints = analysis.version_cache[AffineSymbolConstraint, body] = (
            _find_symbol_constraints(body)
        )
    return constraints.get(op)


def may_be_non_symbol_dim(value: Value) -> bool:
    """Return whether `value` is defined by or in an affine loop, so may be only a valid dim."""
    defining_op, index, _ = value
    is_argument = defining_op.template.values[index].role is not Role.RESULT
    return (is_argument and _is_affine_loop(defining_op)) or _is_in_loop(defining_op.parent)


def _find_symbol_constraints(region: Region) -> dict[Op, AffineSymbolConstraint]:
    constraints: dict[Op, AffineSymbolConstraint] = {}
    for op in _find_ops_in_loops(region):
        if has_trait(op, Trait.AFFINE_APPLY) and (source := parse_op(op).get_affine_source("map")):
            first = _count_dims(op)
            for index in source.operands[first:]:
                if (value := resolve_value(op, index)) and _is_in_loop(value[0].parent):
                    constraints[value[0]] = AffineSymbolConstraint.SYMBOL
    pending = list(constraints)
    while pending:
        op = pending.pop()
        for index in op.template.uses:
            if value := resolve_value(op, index):
                if value[0] not in constraints:
                    pending.append(value[0])
                constraints[value[0]] = AffineSymbolConstraint.FEEDS_SYMBOL
    return constraints


def _count_dims(op: Op) -> int:
    structure = get_affine_structure(op, "map")
    return len(structure.dims) if structure else 0


def _find_ops_in_loops(region: Region) -> list[Op]:
    reads.record((region, Trait.AFFINE_LOOP))
    ops: list[Op] = []
    pending = [region]
    while pending:
        for op in pending.pop().items:
            if not op.regions:
                continue
            if _is_affine_loop(op):
                ops += op.regions[0].walk_ops()
            else:
                pending += op.regions
    return ops


def _is_in_loop(region: Region) -> bool:
    while region.op is not None:
        if _is_affine_loop(region.op):
            return True
        region = region.op.parent
    return False


def _is_affine_loop(op: Op) -> bool:
    return Trait.AFFINE_LOOP in get_traits(get_canonical_name(op))
