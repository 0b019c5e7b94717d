"""The cost model of the simplifier. Costs compare as tuples, and add over the results of a map."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from ...parser.affine import DIVISIONS, Binary, Constant, Constraint, Dim, Expr, Negation, Symbol


class Cost(NamedTuple):
    divisions: int = 0
    operators: int = 0
    dividends: int = 0  # the number of operators inside dividends
    constants: int = 0  # the sum of the absolute values of the constants
    identifiers: int = 0

    def is_cheaper(self, other: "Cost") -> bool:
        """Return whether this is below `other`, unless it only trades constants for identifiers."""
        return self < other and (self[:3] < other[:3] or self.identifiers <= other.identifiers)


def sum_costs(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(sum, zip(*costs, strict=True)))


@lru_cache(4096)
def compute_cost(expr: Expr) -> Cost:
    """Return the cost of `expr`, in any term order: `-d0 + 16` costs as much as `16 - d0`."""
    if isinstance(expr, Constant):
        return Cost(constants=abs(expr.value))
    if isinstance(expr, Negation):
        is_literal = isinstance(expr.operand, Constant)
        return sum_costs((compute_cost(expr.operand), Cost(operators=0 if is_literal else 1)))
    if not isinstance(expr, Binary):
        return Cost(identifiers=1)
    is_sum, is_division = expr.operator in ("+", "-"), expr.operator in DIVISIONS
    lhs, rhs = (
        compute_cost(_strip_negation(expr.lhs) if is_sum else expr.lhs),
        compute_cost(expr.rhs),
    )
    return Cost(
        lhs.divisions + rhs.divisions + is_division,
        lhs.operators + rhs.operators + 1,
        lhs.dividends
        + rhs.dividends
        + (compute_cost(_strip_negation(expr.lhs)).operators if is_division else 0),
        0 if _is_doubling(expr) else lhs.constants + rhs.constants,
        lhs.identifiers + rhs.identifiers,
    )


def _strip_negation(expr: Expr) -> Expr:
    return expr.operand if isinstance(expr, Negation) else expr


def _is_doubling(expr: Binary) -> bool:
    """Return whether `expr` is like `d0 * 2`, whose constant is free so that it beats `d0 + d0`."""
    factors = (_strip_negation(expr.lhs), _strip_negation(expr.rhs)) if expr.operator == "*" else ()
    return any(isinstance(each, Dim | Symbol) for each in factors) and any(
        isinstance(each, Constant) and abs(each.value) == 2 for each in factors
    )


def compute_constraints_cost(constraints: Iterable[Constraint]) -> Cost:
    """Return the total cost of `constraints`. `d0 >= 4` costs the same as `d0 - 4 >= 0`."""
    costs: list[Cost] = []
    for lhs, _, rhs, _, _ in constraints:
        sides = [side for side in (lhs, rhs) if not (isinstance(side, Constant) and not side.value)]
        difference = Binary("-", lhs, rhs) if len(sides) == 2 else (sides or [lhs])[0]
        costs += compute_cost(_strip_negation(difference)), Cost(operators=1)
    return sum_costs(costs)
