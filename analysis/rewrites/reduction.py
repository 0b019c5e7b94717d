"""The simplest form of a map or set, given the facts of its operands.

    affine.apply affine_map<(d0, d1) -> (d0 mod 16 + d1)>(%multiple_of_16, %j)
    affine.apply affine_map<(d1) -> (d1)>(%j)

    affine.min affine_map<(d0) -> (d0 * 2, d0 * 2 + 64, 100)>(%i)
    affine.min affine_map<(d0) -> (d0 * 2, 100)>(%i)

This module does not access the IR, so structurally equal ops share one cached result.
"""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import lru_cache

from ...parser.affine import (
    DIVISIONS,
    MAX_LITERAL,
    AffineMap,
    Binary,
    Constant,
    Constraint,
    Dim,
    Expr,
    IntegerSet,
    Negation,
    Symbol,
    find_non_affine,
    walk_expr,
)
from ..algebra.constraint_context import ConstraintContext, Induction, Variable
from ..algebra.cost import Cost, compute_constraints_cost, compute_cost, sum_costs
from ..algebra.linear import linearize_expr
from ..algebra.operands import OperandFacts
from ..algebra.overflow import CriticalValue, OverflowChecker, find_critical_values
from ..algebra.queries import is_consistent, prove_extremum
from ..algebra.simplify import Simplifier
from ..domains.integers.strided_interval import ANY
from .canonicalize_operands import OperandCanonicalizer, find_used_operands

Structure = AffineMap | IntegerSet
Item = Expr | Constraint

_UNKNOWN = Variable(ANY)


class MapRole(Enum):
    """How an op combines the results of its map."""

    EACH = auto()
    SUBSCRIPTS = auto()  # like EACH, but operands are inline, so duplicates need no merging
    MINIMUM = auto()
    MAXIMUM = auto()


class Reduction:
    """A simplified map or set. Hashed by identity, so that derived results can be cached."""

    def __init__(
        self,
        structure: Structure,
        items: tuple[Item, ...],
        operands: tuple[int, ...],
        is_simpler: bool,
    ) -> None:
        self.structure = structure
        #: The new results or constraints. One that does not change is the same object as before.
        self.items = items
        #: The positions of the remaining operands, counting the dims and then the symbols.
        self.operands = operands
        #: Whether the cost is lower than after operand canonicalization alone.
        self.is_simpler = is_simpler
        self.drops_items = len(items) < len(get_items(structure))
        self.drops_operands = len(operands) < structure.operand_count
        self.is_change = self.drops_operands or items != get_items(structure)
        #: The value of the only result, if that is a literal.
        self.literal = get_literal(items[0]) if len(items) == 1 else None
        #: The operand position, if the only result is a bare dim or symbol.
        self.sole_operand: int | None = None
        if len(items) == 1 and isinstance(items[0], Dim | Symbol):
            (self.sole_operand,) = find_used_operands([items[0]], len(structure.dims))


@lru_cache(8192)
def reduce_structure(
    structure: Structure,
    role: MapRole,
    constraint_context: ConstraintContext,
    variable_indices: tuple[int, ...],
    index_width: int | None,
    keeps_operands: bool = False,
    producer_results: tuple[Expr, ...] = (),
) -> Reduction | None:
    """Return the reduction of `structure`, or None if it is invalid or undefined.

    `variable_indices` maps its operands to the variables of `constraint_context`. The result is
    equal in `index_width`-bit code, or only over the integers if that is None. `producer_results`
    are the subexpressions that composition has substituted into `structure`.
    """
    dim_count, expressions = len(structure.dims), structure.expressions
    if not is_consistent(constraint_context):  # a contradiction would prove anything
        constraint_context = create_unconstrained_context(len(constraint_context.variables))
    simplifier = Simplifier(dim_count, constraint_context, variable_indices)
    if find_non_affine(structure) or any(map(simplifier.is_undefined, expressions)):
        return None
    canonicalizer = OperandCanonicalizer(dim_count, constraint_context, variable_indices)
    canonicalize = (lambda expr: expr) if keeps_operands else canonicalizer.canonicalize_expr
    if any(_has_overflow(canonicalize(expr), dim_count) for expr in expressions):
        return None
    canonical_items = tuple(_canonicalize_item(item, canonicalize) for item in get_items(structure))

    def simplify_items(simplifier: Simplifier) -> tuple[Item, ...]:
        if isinstance(structure, IntegerSet):
            return simplifier.simplify_constraints(
                tuple(c for c in canonical_items if isinstance(c, Constraint))
            )
        results = tuple(map(simplifier.simplify_expr, get_expressions(canonical_items)))
        if role is MapRole.SUBSCRIPTS:
            return tuple(
                new
                if new is not same or canonicalizer.constants & find_used_operands([old], dim_count)
                else old
                for old, same, new in zip(expressions, canonical_items, results, strict=True)
            )
        if role is MapRole.EACH:
            return results
        return _drop_dominated_results(
            results, role is MapRole.MINIMUM, dim_count, constraint_context, variable_indices
        )

    items = simplify_items(simplifier)
    if index_width and (producer_results or items != get_items(structure)):
        given = _find_given_values(structure, producer_results, canonicalize)
        checker = OverflowChecker(
            dim_count, OperandFacts(constraint_context, variable_indices), index_width, given
        )
        if not all(map(checker.is_safe, items)):
            items = simplify_items(
                Simplifier(dim_count, constraint_context, variable_indices, checker.is_safe)
            )
            if not all(map(checker.is_safe, items)):
                return None
    used = find_used_operands(get_expressions(items), dim_count)
    operands = tuple(range(len(variable_indices)) if keeps_operands else sorted(used))
    return Reduction(
        structure,
        items,
        operands,
        compute_items_cost(items, role) < compute_items_cost(canonical_items, role),
    )


def _find_given_values(
    structure: Structure, producer_results: tuple[Expr, ...], canonicalize: Callable[[Expr], Expr]
) -> Iterator[CriticalValue]:
    """Yield the values that fit the index width unless the original code overflows."""
    dim_count = len(structure.dims)
    results = structure.results if isinstance(structure, AffineMap) else ()
    values = list(map(CriticalValue, results + producer_results))
    for item in get_items(structure):
        # MLIR has never parsed a composed map, so it has not split those dividends.
        values += find_critical_values(item, dim_count, includes_splits=not producer_results)
    for result in producer_results:
        values += find_critical_values(result, dim_count)
    for value in values:
        yield value
        yield value._replace(expr=canonicalize(value.expr))


@lru_cache(4096)
def reduce_by_identities(structure: Structure, index_width: int | None) -> Reduction | None:
    """Return the reduction of `structure` that is valid for any operands, and so for every use."""
    count = structure.operand_count
    return reduce_structure(
        structure,
        MapRole.EACH,
        create_unconstrained_context(count),
        tuple(range(count)),
        index_width,
        True,
    )


@lru_cache(4096)
def may_gain_from_overflow(structure: Structure) -> bool:
    """Return whether ignoring overflow could enable another rewrite of `structure`."""
    divisions, _, dividends, _, _ = sum_costs(map(compute_cost, structure.expressions))
    return divisions > 1 or dividends > 0 or isinstance(structure, IntegerSet)


class RequiredFacts(Enum):
    """The facts that a reduction can use. A smaller context gives more cache hits."""

    CONSTANTS = auto()
    FACTS = auto()
    RELATIONS = auto()


@lru_cache(4096)
def get_required_facts(structure: Structure, role: MapRole) -> RequiredFacts:
    expressions, dim_count = structure.expressions, len(structure.dims)
    if _has_division(structure):
        return RequiredFacts.RELATIONS
    if isinstance(structure, IntegerSet) or role in (MapRole.MINIMUM, MapRole.MAXIMUM):
        return RequiredFacts.RELATIONS if structure.operand_count > 1 else RequiredFacts.FACTS
    is_mixed = any(len(find_used_operands([expr], dim_count)) > 1 for expr in expressions)
    return RequiredFacts.RELATIONS if is_mixed else RequiredFacts.CONSTANTS


def _has_division(structure: Structure) -> bool:
    nodes = (node for expr in structure.expressions for node in walk_expr(expr))
    return any(isinstance(node, Binary) and node.operator in DIVISIONS for node in nodes)


def keep_constants_only(constraint_context: ConstraintContext) -> ConstraintContext:
    """Drop the non-constant facts of `constraint_context`, unless a guard may imply a constant."""
    if constraint_context.guards:
        return constraint_context
    variables = constraint_context.variables
    return ConstraintContext(tuple([_UNKNOWN if each.fact.modulus else each for each in variables]))


@lru_cache(4096)
def drop_independent_relations(
    constraint_context: ConstraintContext, variable_indices: tuple[int, ...]
) -> tuple[ConstraintContext, tuple[int, ...]]:
    """Keep only the operands' facts, if those say as much as the relations do.

    That holds for unrelated induction variables with a constant start and step. Their maps then
    share reductions whatever the upper bounds are, and need no prover.
    """
    variables, guards = constraint_context
    operands, seen = list(dict.fromkeys(variable_indices)), set()
    if guards or not all(_is_described_by_fact(variables[n], variables) for n in operands):
        return constraint_context, variable_indices
    pending = list(operands)
    while pending:
        number = pending.pop()
        if number in seen and variables[number].fact.value is None:
            return constraint_context, variable_indices
        seen.add(number)
        pending += set(variables[number].operands)
    facts = tuple(Variable(variables[number].fact) for number in operands)
    return ConstraintContext(facts), tuple(map(operands.index, variable_indices))


def _is_described_by_fact(variable: Variable, variables: tuple[Variable, ...]) -> bool:
    relation = variable.relation
    if not isinstance(relation, Induction):
        return relation is None
    return all(
        variables[variable.operands[number]].fact.value is not None
        for linear in (*relation.lowers, relation.step)
        for number in linear.walk_variables()
    )


def create_unconstrained_context(count: int) -> ConstraintContext:
    return ConstraintContext((_UNKNOWN,) * count)


def get_items(structure: Structure) -> tuple[Item, ...]:
    return structure.results if isinstance(structure, AffineMap) else structure.constraints


def get_expressions(items: tuple[Item, ...]) -> list[Expr]:
    return [
        expr
        for item in items
        for expr in ((item.lhs, item.rhs) if isinstance(item, Constraint) else (item,))
    ]


@lru_cache(4096)
def compute_items_cost(items: tuple[Item, ...], role: MapRole) -> Cost:
    """Return the cost of `items`. A min or max of n results adds n - 1 operators."""
    costs = [
        compute_constraints_cost([each]) if isinstance(each, Constraint) else compute_cost(each)
        for each in items
    ]
    comparisons = len(items) - 1 if role in (MapRole.MINIMUM, MapRole.MAXIMUM) else 0
    return sum_costs([*costs, Cost(operators=comparisons)])


def get_literal(item: Item) -> int | None:
    if isinstance(item, Negation) and isinstance(item.operand, Constant):
        return -item.operand.value
    return item.value if isinstance(item, Constant) else None


def _has_overflow(expr: Expr, dim_count: int) -> bool:
    linear = linearize_expr(expr, dim_count)
    return linear is not None and abs(linear.value or 0) > MAX_LITERAL + 1


def _canonicalize_item(item: Item, canonicalize: Callable[[Expr], Expr]) -> Item:
    if not isinstance(item, Constraint):
        return canonicalize(item)
    lhs, rhs = canonicalize(item.lhs), canonicalize(item.rhs)
    return item if lhs is item.lhs and rhs is item.rhs else Constraint(lhs, item.relation, rhs)


def _drop_dominated_results(
    results: tuple[Expr, ...],
    is_min: bool,
    dim_count: int,
    constraint_context: ConstraintContext,
    variable_indices: tuple[int, ...],
) -> tuple[Expr, ...]:
    linears = tuple(
        linear for result in results if (linear := linearize_expr(result, dim_count)) is not None
    )
    found = (
        prove_extremum(is_min, linears, variable_indices, constraint_context)
        if len(linears) == len(results)
        else None
    )
    if found is None:
        return results
    value = found.fact.value
    if value is None or abs(value) > MAX_LITERAL:
        return tuple(results[index] for index in found.possible_indices)
    return (next((each for each in results if get_literal(each) == value), Constant(value)),)
