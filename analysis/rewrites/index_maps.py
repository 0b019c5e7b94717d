"""Describes `affine.delinearize_index` and `affine.linearize_index` as affine maps."""

from functools import lru_cache, reduce
from math import prod
from typing import NamedTuple

from ...parser import Op
from ...parser.affine import AffineMap, Binary, Constant, Dim, Expr, Name, Symbol
from ...parser.ops import AffineKind, AffineSource, ParsedOp, Trait, parse_op
from ...parser.ops.parsed_op import DYNAMIC
from ..algebra.constraint_context import Guard
from ..algebra.linear import Linear
from .map_uses import AffineMapUse
from .reduction import MapRole

_MAX_RANK = 16


class Extent(NamedTuple):
    """An element of a basis: a literal `size`, or else the operand at `occurrence`."""

    size: int | None
    occurrence: int | None = None


class IndexOp(NamedTuple):
    is_delinearize: bool
    is_disjoint: bool
    #: The occurrences of the linear index, or of the digits.
    inputs: tuple[int, ...]
    #: One extent for each digit. The first is None if the op omits it.
    outer_extent: Extent | None
    inner_extents: tuple[Extent, ...]
    #: The dims are `inputs`, and the symbols are the dynamic inner extents.
    structure: AffineMap
    source: AffineSource


def is_index_op(op: Op) -> bool:
    return Trait.MIXED_RADIX in parse_op(op).traits


def parse_index_op(op: Op) -> IndexOp | None:
    """Return the description of `op`, or None if it is not a valid scalar index op."""
    return None if op.parse_error else _describe_op(parse_op(op), len(op.template.results))


def create_map_use(op: Op, index_op: IndexOp, result_number: int | None = None) -> AffineMapUse:
    """Return the map of all results of `op`, or of the one with `result_number`."""
    structure = index_op.structure
    if result_number is not None:
        structure = _select_result(structure, result_number)
    offsets = op.template.name_start, op.template.name_end
    return AffineMapUse(op, parse_op(op).traits, index_op.source, structure, MapRole.EACH, offsets)


def create_disjoint_guards(op: Op, variables: tuple[int, ...]) -> tuple[Guard, ...]:
    """Return the bounds that `disjoint` gives the inner digits. `variables` are its operands."""
    index_op = parse_index_op(op)
    if index_op is None or not index_op.is_disjoint:
        return ()
    guards: list[Guard] = []
    for position, (size, occurrence) in enumerate(index_op.inner_extents, 1):
        digit = Linear.from_variable(position)
        extent = (
            Linear.from_constant(size or 0)
            if occurrence is None
            else Linear.from_variable(index_op.source.operands.index(occurrence))
        )
        guards += Guard(digit, variables), Guard(extent - digit - 1, variables)
    return tuple(guards)


@lru_cache(1024)
def _select_result(structure: AffineMap, number: int) -> AffineMap:
    return AffineMap(structure.dims, structure.symbols, (structure.results[number],))


@lru_cache(1024)
def _describe_op(parsed: ParsedOp, result_count: int) -> IndexOp | None:
    sizes = parsed.get_integers("static_basis") if parsed.is_parsed else None
    if sizes is None or parsed.result_types != ("index",) * result_count:
        return None
    linear_index, dynamic = parsed.get_operands("linear_index"), parsed.get_operands("basis")
    inputs = linear_index or parsed.get_operands("indices")
    rank = result_count if linear_index else len(inputs)
    if not (
        0 < rank <= _MAX_RANK
        and len(sizes) in (rank - 1, rank)
        and (linear_index or result_count == 1)
        and sizes.count(DYNAMIC) == len(dynamic)
        and all(size > 0 or size == DYNAMIC for size in sizes)
    ):
        return None
    remaining = iter(dynamic)
    extents = [Extent(None, next(remaining)) if n == DYNAMIC else Extent(n) for n in sizes]
    outer = extents.pop(0) if len(extents) == rank else None
    symbols = tuple(each.occurrence for each in extents if each.occurrence is not None)
    factors: list[Expr] = [
        Constant(each.size or 0)
        if each.occurrence is None
        else Symbol(symbols.index(each.occurrence))
        for each in extents
    ]
    structure = AffineMap(
        tuple(Name(f"d{n}") for n in range(len(inputs))),
        tuple(Name(f"s{n}") for n in range(len(symbols))),
        _build_digits(factors) if linear_index else (_build_sum(factors),),
    )
    source = AffineSource(AffineKind.IMPLIED, 0, 0, "", inputs + symbols)
    is_disjoint = parsed.has_attribute("disjoint")
    return IndexOp(
        bool(linear_index), is_disjoint, inputs, outer, tuple(extents), structure, source
    )


def _build_digits(extents: list[Expr]) -> tuple[Expr, ...]:
    digits = []
    for position in range(len(extents) + 1):
        digit: Expr = Dim(0)
        if extents[position:]:
            digit = Binary("floordiv", digit, _multiply_extents(extents[position:]))
        digits.append(Binary("mod", digit, extents[position - 1]) if position else digit)
    return tuple(digits)


def _build_sum(extents: list[Expr]) -> Expr:
    terms: list[Expr] = [
        Binary("*", Dim(position), _multiply_extents(extents[position:]))
        for position in range(len(extents))
    ]
    return reduce(lambda lhs, rhs: Binary("+", lhs, rhs), [*terms, Dim(len(extents))])


def _multiply_extents(extents: list[Expr]) -> Expr:
    factors: list[Expr] = [each for each in extents if not isinstance(each, Constant)]
    size = prod(each.value for each in extents if isinstance(each, Constant))
    if size != 1 or not factors:
        factors.append(Constant(size))
    return reduce(lambda lhs, rhs: Binary("*", lhs, rhs), factors)
