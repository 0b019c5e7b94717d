"""Finds the maps and sets that an affine op applies to its operands."""

from collections.abc import Iterator
from typing import NamedTuple

from ...parser import Op, Value, resolve_valid_use
from ...parser.ops import (
    AffineKind,
    AffineSource,
    Trait,
    get_affine_structure,
    get_definition,
    parse_op,
)
from ..session.analysis import Analysis
from .edit_builder import Offsets, get_use_text
from .reduction import MapRole, Structure, get_items

_ROLES = {None: MapRole.EACH, "min": MapRole.MINIMUM, "max": MapRole.MAXIMUM}


class Operand(NamedTuple):
    value: Value
    #: The op and the index of the occurrence whose text an edit copies.
    user: Op
    occurrence_index: int

    @property
    def text(self) -> str:
        return get_use_text(self.user, self.occurrence_index)


class AffineMapUse(NamedTuple):
    op: Op
    traits: frozenset[Trait]  # of the op
    source: AffineSource
    structure: Structure
    role: MapRole
    offsets: Offsets  # the range of the diagnostic

    def resolve_operands(self) -> list[Operand] | None:
        """Return the operands, or None if one is unresolved, or is both a dim and a symbol."""
        op, operands = self.op, []
        for index in self.source.operands:
            value = resolve_valid_use(op, index)
            if value is None:
                return None
            operands.append(Operand(value, op, index))
        if self.role is MapRole.SUBSCRIPTS and has_dim_symbol_overlap(self.structure, operands):
            return None
        return operands


_MapAttribute = tuple[frozenset[Trait], AffineSource, Structure, MapRole, Offsets]


def find_map_uses(analysis: Analysis, op: Op) -> list[AffineMapUse]:
    """Return the map uses of `op`, omitting those with a wrong operand or result count."""
    if op.parse_error is not None:
        return []
    key = op.template, op.parent.section  # aliases are resolved per section
    attributes: list[_MapAttribute] | None = analysis.version_cache.get(key)
    if attributes is None:
        attributes = analysis.version_cache[key] = list(_find_map_attributes(op))
    return [AffineMapUse(op, *attribute) for attribute in attributes]


def _find_map_attributes(op: Op) -> Iterator[_MapAttribute]:
    parsed = parse_op(op)
    if not parsed.is_parsed:
        return
    traits = parsed.traits
    for name, reduction in get_definition(parsed.name).affine_attributes:
        source, structure = parsed.get_affine_source(name), get_affine_structure(op, name)
        if source is None or structure is None or not _is_well_formed(traits, source, structure):
            continue
        start = op.template.name_start if Trait.AFFINE_COMPUTATION in traits else source.start
        offsets = start, source.operand_list[1] if source.operand_list else source.end
        role = MapRole.SUBSCRIPTS if source.kind is AffineKind.SUBSCRIPTS else _ROLES[reduction]
        yield traits, source, structure, role, offsets


def _is_well_formed(traits: frozenset[Trait], source: AffineSource, structure: Structure) -> bool:
    item_count = len(get_items(structure))
    return (
        len(source.operands) == structure.operand_count
        and (item_count == 1 if Trait.AFFINE_APPLY in traits else item_count > 0)
        # `affine.min` and `affine.max` verify only the total operand count.
        and (Trait.AFFINE_MIN_MAX in traits or source.dim_count in (None, len(structure.dims)))
    )


def has_dim_symbol_overlap(structure: Structure, operands: list[Operand]) -> bool:
    """Return whether a value in `operands` is both a dim and a symbol of `structure`.

    In `[symbol(%n), %n]` MLIR parses both as symbols, but the second becomes a dim if the first is
    removed.
    """
    dims = {operand.value for operand in operands[: len(structure.dims)]}
    return any(operand.value in dims for operand in operands[len(structure.dims) :])
