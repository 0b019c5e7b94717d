"""Moves the map of an operand's `affine.apply` into its user, and merges a min into a min.

    %row = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%i)
    %col = affine.apply affine_map<(d0) -> (d0 mod 4)>(%i)
    %at = affine.apply affine_map<(d0, d1) -> (d0 * 8 + d1 * 2)>(%row, %col)

    %at = affine.apply affine_map<(d0) -> (d0 * 2)>(%i)

The producer may also be an `affine.delinearize_index` or `affine.linearize_index`.
A producer with no other use is deleted. Composition is a fix if it lowers the total cost, and
otherwise a refactoring.
"""

from collections.abc import Container, Iterator
from functools import lru_cache, partial
from itertools import chain, count
from typing import NamedTuple

from ...parser import Op, resolve_valid_use
from ...parser.affine import AffineMap, Constraint, Dim, Expr, IntegerSet, Name, Symbol
from ...parser.ops import Trait, has_trait
from ..algebra.constraint_context import ConstraintContext
from ..algebra.cost import Cost, sum_costs
from ..algebra.substitution import is_writable, substitute_operands
from ..session.analysis import Analysis
from .canonicalize_operands import create_identifier, find_used_operands
from .edit_builder import EditBuilder, LazyFix, format_title
from .fold_affine import FOLD_MIN_MAX, becomes_apply, format_result, write_reduced
from .index_maps import create_disjoint_guards, create_map_use, parse_index_op
from .map_uses import AffineMapUse, Operand, find_map_uses, has_dim_symbol_overlap
from .reduction import (
    Item,
    MapRole,
    Reduction,
    Structure,
    compute_items_cost,
    create_unconstrained_context,
    get_expressions,
    get_items,
    reduce_structure,
)
from .replacement import has_attributes
from .users import find_all_uses, is_visible
from .validity import get_symbol_constraint, may_be_non_symbol_dim

CODE = "compose-maps"

_MAX_SINGLE_COMPOSITIONS = 16

#: The maps of some producers, each with the position of the operand that it computes.
_ProducerMaps = tuple[tuple[int, AffineMap], ...]


class _Composition(NamedTuple):
    structure: Structure
    #: For each new operand, the producer's position or None for the user, and a position there.
    origins: tuple[tuple[int | None, int], ...]
    #: The results of the producers, over the new operands.
    producer_results: tuple[Expr, ...]


def find_compositions(
    analysis: Analysis,
    map_use: AffineMapUse,
    operands: list[Operand],
    with_refactorings: bool,
    assumed: bool = False,
) -> Iterator[LazyFix]:
    """Yield the composition of all producers of `map_use`, and then of each single producer.

    Mixed-radix digits cancel only when all are composed. With `assumed`, the composed map may
    overflow where the separate maps do not.
    """
    producers = find_producers(analysis, map_use, operands)
    if not producers:
        return
    by_producer: dict[Op, dict[int, AffineMapUse]] = {}
    for position, producer in producers.items():
        by_producer.setdefault(producer.op, {})[position] = producer
    for chosen in (
        (producers, *by_producer.values())
        if 1 < len(by_producer) <= _MAX_SINGLE_COMPOSITIONS
        else (producers,)
    ):
        if lazy_fix := _create_composition(
            analysis, map_use, operands, chosen, with_refactorings, assumed
        ):
            yield lazy_fix


def find_producers(
    analysis: Analysis, map_use: AffineMapUse, operands: list[Operand]
) -> dict[int, AffineMapUse]:
    """Return the map that computes each of `operands`, by position, where it can be composed."""
    found = {}
    for position, operand in enumerate(operands):
        defining_op = operand.value[0]
        if has_trait(defining_op, Trait.MIXED_RADIX):
            if producer := _find_index_producer(map_use, operand):
                found[position] = producer
        elif has_trait(defining_op, Trait.AFFINE_COMPUTATION):
            for producer in find_map_uses(analysis, defining_op):
                if producer.role is MapRole.EACH or (
                    producer.role is map_use.role and _is_whole_result(map_use.structure, position)
                ):
                    found[position] = producer
    return found


def _find_index_producer(map_use: AffineMapUse, operand: Operand) -> AffineMapUse | None:
    op, index, number = operand.value
    index_op = parse_index_op(op)
    if index_op is None:
        return None
    # A dynamic extent becomes a symbol, which loops and accesses require to be a valid one.
    for _, occurrence in index_op.inner_extents:
        if occurrence is not None:
            extent = resolve_valid_use(op, occurrence)
            if not extent or Trait.PURE not in map_use.traits or may_be_non_symbol_dim(extent):
                return None
    return create_map_use(op, index_op, list(op.template.results).index((index, number)))


@lru_cache(4096)
def _is_whole_result(structure: Structure, position: int) -> bool:
    """Return whether the operand at `position` is used, and only as an entire result."""
    dim_count = len(structure.dims)
    users = [
        each for each in structure.expressions if position in find_used_operands([each], dim_count)
    ]
    return bool(users) and all(isinstance(each, Dim | Symbol) for each in users)


def compose_map_use(
    analysis: Analysis,
    map_use: AffineMapUse,
    user_operands: list[Operand],
    producers: dict[int, AffineMapUse],
    assumed: bool = False,
) -> tuple[Reduction, list[Operand]] | None:
    """Return the reduction of `map_use` with `producers` substituted, and its operands."""
    inner = tuple((position, each.structure) for position, each in producers.items())
    composed = _compose_structures(map_use.structure, inner)
    producer_operands = {position: each.resolve_operands() for position, each in producers.items()}
    if composed is None or None in producer_operands.values():
        return None
    operands = [
        (user_operands if origin is None else producer_operands[origin] or [])[n]
        for origin, n in composed.origins
    ]
    is_replaced = [origin is None and n in producers for origin, n in composed.origins]
    context, variable_indices = _get_constraints(analysis, map_use.op, operands, is_replaced)
    for position, producer in producers.items():
        # An operand that the map ignores may be poison, so its promise does not count.
        if Trait.MIXED_RADIX in producer.traits and position in find_used_operands(
            map_use.structure.expressions, len(map_use.structure.dims)
        ):
            variables = tuple(
                variable_indices[composed.origins.index((position, n))]
                for n in range(producer.structure.operand_count)
            )
            guards = context.guards + create_disjoint_guards(producer.op, variables)
            context = context._replace(guards=guards)
    reduction = reduce_structure(
        composed.structure,
        map_use.role,
        context,
        variable_indices,
        None if assumed else analysis.index_width,
        producer_results=composed.producer_results,
    )
    return (reduction, operands) if reduction else None


def _create_composition(
    analysis: Analysis,
    map_use: AffineMapUse,
    user_operands: list[Operand],
    producers: dict[int, AffineMapUse],
    with_refactorings: bool,
    assumed: bool,
) -> LazyFix | None:
    op, composed = map_use.op, compose_map_use(analysis, map_use, user_operands, producers, assumed)
    if composed is None:
        return None
    reduction, operands = composed
    distinct = {each.op: each for each in producers.values()}
    is_merge = any(each.role is not MapRole.EACH for each in distinct.values())
    # Finding all uses is expensive, so first check the cost with every producer deleted.
    if not (with_refactorings or _is_simpler(map_use, reduction, producers, distinct, is_merge)):
        return None
    kept = [operands[position] for position in reduction.operands]
    if not _is_safe(analysis, map_use, producers, user_operands, kept):
        return None
    if map_use.role is MapRole.SUBSCRIPTS and (
        has_dim_symbol_overlap(reduction.structure, operands)
        or any("#" in each.text for each in kept)
    ):
        return None
    needed = {operand.value[0] for operand in kept}
    dead = [
        each.op
        for each in distinct.values()
        if each.op not in needed and _is_dead_after_composition(analysis, each, map_use)
    ]
    is_fix = _is_simpler(map_use, reduction, producers, dead, is_merge)
    if not (is_fix or with_refactorings):
        return None
    is_renamed = becomes_apply(map_use, reduction, operands)

    def write_edits(edit_builder: EditBuilder) -> None:
        write_reduced(map_use, reduction, operands, is_renamed, edit_builder)
        edit_builder.dependencies |= needed | distinct.keys()
        for producer in dead:
            edit_builder.delete_op(producer)

    names = " and ".join(each.names[0] for each in distinct)
    command = f"{'Merge' if is_merge else 'Compose'} {names} into"
    title = format_title(command, format_result(map_use, reduction, operands), assumed)
    code = FOLD_MIN_MAX if is_merge and is_fix else CODE
    return LazyFix(
        title, code, op, map_use.offsets, write_edits, assumed, is_refactoring=not is_fix
    )


def _get_constraints(
    analysis: Analysis, op: Op, operands: list[Operand], is_replaced: list[bool]
) -> tuple[ConstraintContext, tuple[int, ...]]:
    """Return the constraint context and variable indices of `operands` at `op`.

    A replaced operand gets an unconstrained variable, so that no other operand is merged into it as
    a duplicate.
    """
    values = [
        each.value for each, is_dropped in zip(operands, is_replaced, strict=True) if not is_dropped
    ]
    (variables, guards), variable_indices = analysis.get_value_constraints(
        op, values, related=False
    )
    remaining_indices, unused = iter(variable_indices), len(variables)
    constraint_context = ConstraintContext(
        variables + create_unconstrained_context(1).variables, guards
    )
    return constraint_context, tuple(
        unused if is_dropped else next(remaining_indices) for is_dropped in is_replaced
    )


def _is_simpler(
    map_use: AffineMapUse,
    reduction: Reduction,
    producers: dict[int, AffineMapUse],
    dead: Container[Op],
    is_merge: bool,
) -> bool:
    """Return whether `reduction` has fewer divisions or operators than `map_use` plus `dead`.

    A delinearization is more readable than its divisions, so it is composed only if digits merge,
    and a linearization only if it cancels a division.
    """
    costs = [compute_items_cost(get_items(map_use.structure), map_use.role)]
    after = compute_items_cost(reduction.items, map_use.role)[:2]
    seen: set[Op] = set()
    removes_extremum = False
    for each in {(each.op, each.structure): each for each in producers.values()}.values():
        cost = compute_items_cost(get_items(each.structure), each.role)
        if Trait.MIXED_RADIX in each.traits and cost.divisions:
            cost = Cost(divisions=each.op in seen)
            seen.add(each.op)
        elif Trait.MIXED_RADIX in each.traits and after[0] >= costs[0].divisions:
            return False
        if each.op in dead:
            costs.append(cost)
            removes_extremum |= is_merge and each.role is not MapRole.EACH
    before = sum_costs(costs)[:2]
    return after <= before if removes_extremum else after < before


def _is_safe(
    analysis: Analysis,
    map_use: AffineMapUse,
    producers: dict[int, AffineMapUse],
    user_operands: list[Operand],
    kept: list[Operand],
) -> bool:
    op, dim_count = map_use.op, len(map_use.structure.dims)
    for position, producer in producers.items():
        # A later producer may form a cycle. The dims of a symbol's producer become symbols.
        if producer.op.start >= op.start or (
            position >= dim_count and may_be_non_symbol_dim(user_operands[position].value)
        ):
            return False
    return (
        all(operand.user is op or is_visible(operand.value, op) for operand in kept)
        and not (Trait.AFFINE_COMPUTATION in map_use.traits and get_symbol_constraint(analysis, op))
        and not analysis.is_unreachable(op)
    )


def _is_dead_after_composition(
    analysis: Analysis, producer: AffineMapUse, map_use: AffineMapUse
) -> bool:
    uses = None if has_attributes(producer.op) else find_all_uses(analysis, producer.op)
    return uses is not None and all(
        user is map_use.op and index in map_use.source.operands for user, index in uses
    )


@lru_cache(4096)
def _compose_structures(outer: Structure, inner: _ProducerMaps) -> _Composition | None:
    """Substitute `inner` into `outer`, appending the producers' dims and symbols to its own."""
    dims, symbols = list(outer.dims), list(outer.symbols)
    dim_origins: list[tuple[int | None, int]] = [(None, n) for n in range(len(dims))]
    symbol_origins: list[tuple[int | None, int]] = [
        (None, len(dims) + n) for n in range(len(symbols))
    ]
    replaced = {position for position, _ in inner}
    used_names = {name.text for n, name in enumerate(dims + symbols) if n not in replaced}
    results: dict[int, list[Expr]] = {}
    for position, producer in inner:
        replacements: list[Expr] = []
        for n, name in enumerate(producer.dims + producer.symbols):
            is_dim = n < len(producer.dims) and position < len(outer.dims)
            names, origins = (dims, dim_origins) if is_dim else (symbols, symbol_origins)
            replacements.append((Dim if is_dim else Symbol)(len(names)))
            names.append(_choose_unused_name(name.text, "d" if is_dim else "s", used_names))
            origins.append((position, n))
        split = len(producer.dims)
        results[position] = [
            substitute_operands(each, replacements[:split], replacements[split:])
            for each in producer.results
        ]
    items = tuple(
        new for item in get_items(outer) for new in _substitute_results(item, outer, results)
    )
    if not all(is_writable(each) or each in outer.expressions for each in get_expressions(items)):
        return None
    structure: Structure
    if isinstance(outer, AffineMap):
        structure = AffineMap(
            tuple(dims), tuple(symbols), tuple(get_expressions(items)), outer.text
        )
    else:
        constraints = tuple(item for item in items if isinstance(item, Constraint))
        structure = IntegerSet(tuple(dims), tuple(symbols), constraints, outer.text)
    producer_results = tuple(chain.from_iterable(results.values()))
    return _Composition(structure, tuple(dim_origins + symbol_origins), producer_results)


def _substitute_results(item: Item, outer: Structure, results: dict[int, list[Expr]]) -> list[Item]:
    """Substitute `results` into `item`. A nested min or max expands to all of its results."""
    dim_count = len(outer.dims)
    used = find_used_operands(get_expressions((item,)), dim_count)
    if used.isdisjoint(results):
        return [item]
    if isinstance(item, Dim | Symbol):
        return [*results[used.pop()]]
    replacements = [
        results[n][0] if n in results else create_identifier(n, dim_count)
        for n in range(outer.operand_count)
    ]
    replace = partial(
        substitute_operands, dims=replacements[:dim_count], symbols=replacements[dim_count:]
    )
    if isinstance(item, Constraint):
        return [Constraint(replace(item.lhs), item.relation, replace(item.rhs))]
    return [replace(item)]


def _choose_unused_name(preferred: str, prefix: str, used_names: set[str]) -> Name:
    """Return `preferred` if it is unused and not like `d0` or `s0`, else `prefix` and a number."""
    is_numbered = preferred[0] in "ds" and preferred[1:].isdigit()
    candidates = chain(() if is_numbered else (preferred,), (f"{prefix}{n}" for n in count()))
    name = next(each for each in candidates if each not in used_names)
    used_names.add(name)
    return Name(name)
