"""Simplifies affine expressions and constraints. Nothing changes unless the result costs less."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from ...parser.affine import DIVISIONS, Binary, Constant, Constraint, Dim, Expr, Symbol, walk_expr
from .constraint_context import ConstraintContext
from .cost import compute_constraints_cost, compute_cost
from .linear import (
    Division,
    Linear,
    LinearError,
    UndefinedError,
    linearize_constraint,
    linearize_expr,
)
from .operands import OperandFacts
from .rewriter import Rewriter
from .substitution import is_within_limits, is_writable

MAX_COMPARED_CONSTRAINTS = 12
"""The maximum number of constraints in a set that are checked for mutual implication."""

ALWAYS_TRUE = Constraint(Constant(0), "==", Constant(0))
ALWAYS_FALSE = Constraint(Constant(1), "==", Constant(0))


class Simplifier:
    """Simplifies the expressions of one map or set. Simplification is idempotent.

    Without `constraint_context`, every rewrite is an identity. With it, `operands` maps the dims
    and then the symbols to its variables, and a rewrite is valid only under that context. Rewrites
    are equalities over the integers; `is_safe` may reject some, such as those that could overflow.
    """

    def __init__(
        self,
        dim_count: int,
        constraint_context: ConstraintContext | None = None,
        operands: tuple[int, ...] = (),
        is_safe: Callable[[Expr | Constraint], bool] = lambda _: True,
    ) -> None:
        self._dim_count, self._is_safe = dim_count, is_safe
        self._operand_facts = (
            None if constraint_context is None else OperandFacts(constraint_context, operands)
        )

    def simplify_expr(self, expr: Expr) -> Expr:
        """Return a cheaper equivalent of `expr`, or `expr` itself."""
        if isinstance(expr, Constant | Dim | Symbol) or not is_within_limits(expr):
            return expr
        operands = self._get_operand_facts([expr])
        with suppress(LinearError):
            while True:
                simpler = Rewriter(self._dim_count, operands, self._is_safe).rewrite_expr(expr)
                if compute_cost(simpler) >= compute_cost(expr) or not (
                    is_writable(simpler) and self._is_safe(simpler)
                ):
                    break
                expr = simpler
        return expr

    def simplify_constraints(self, constraints: tuple[Constraint, ...]) -> tuple[Constraint, ...]:
        """Return cheaper constraints with the same solutions, or `constraints` itself.

        A tautology becomes `ALWAYS_TRUE`, and a contradiction `ALWAYS_FALSE`.
        """
        sides = [side for each in constraints for side in (each.lhs, each.rhs)]
        if not all(map(is_within_limits, sides)) or any(map(self.is_undefined, sides)):
            return constraints
        operands = self._get_operand_facts(sides)
        with suppress(LinearError):
            while True:
                simpler = tuple(self._simplify_constraint(each, operands) for each in constraints)
                simpler = self._remove_implied(simpler, operands)
                if compute_constraints_cost(simpler) >= compute_constraints_cost(constraints):
                    break
                constraints = simpler
        return constraints

    def is_undefined(self, expr: Expr) -> bool:
        """Return whether a divisor in `expr` is proved not to be positive."""
        operands = self._get_operand_facts([expr])
        for node in walk_expr(expr):
            if isinstance(node, Binary) and node.operator in DIVISIONS:
                divisor = linearize_expr(node.rhs, self._dim_count)
                try:
                    if divisor is not None and operands.get_fact(divisor).clip_bounds(1) is None:
                        return True
                except UndefinedError:
                    return True
        return False

    def _get_operand_facts(self, expressions: Sequence[Expr]) -> OperandFacts:
        if self._operand_facts is not None:
            return self._operand_facts
        nodes = [node for expr in expressions for node in walk_expr(expr)]
        symbols = max((node.position + 1 for node in nodes if isinstance(node, Symbol)), default=0)
        return OperandFacts.create_unconstrained(self._dim_count + symbols)

    def _simplify_constraint(self, constraint: Constraint, operands: OperandFacts) -> Constraint:
        """Return `constraint`, or its sides simplified separately or jointly if cheaper."""
        lhs, relation, rhs = (
            self.simplify_expr(constraint.lhs),
            constraint.relation,
            self.simplify_expr(constraint.rhs),
        )
        rewriter = Rewriter(self._dim_count, operands, self._is_safe)
        value = rewriter.get_linear(rewriter.rewrite_expr(lhs)) - rewriter.get_linear(
            rewriter.rewrite_expr(rhs)
        )
        if relation == "==":
            value = value.divide_by(value.content) if _is_exact(value) else value
        else:
            sign = 1 if relation == ">=" else -1
            value = _normalize_inequality(value * sign) * sign
        is_against_zero = isinstance(rhs, Constant) and not rhs.value
        bound = Linear.from_constant(0 if is_against_zero else -value.offset)
        combined = Constraint(
            rewriter.convert_to_expr(value + bound), relation, rewriter.convert_to_expr(bound)
        )
        candidates = [constraint, Constraint(lhs, relation, rhs)]
        if is_writable(combined.lhs) and is_writable(combined.rhs) and self._is_safe(combined):
            candidates.append(combined)
        return min(candidates, key=lambda candidate: compute_constraints_cost([candidate]))

    def _remove_implied(
        self, constraints: tuple[Constraint, ...], operands: OperandFacts
    ) -> tuple[Constraint, ...]:
        linears = {}
        for index, constraint in enumerate(constraints):
            value, is_equality = linearize_constraint(constraint, self._dim_count)
            if value is None:
                return constraints
            linears[index] = value, is_equality
        for index in reversed(range(len(constraints))):
            value, is_equality = linears[index]
            rest = linears.items() if len(constraints) <= MAX_COMPARED_CONSTRAINTS else ()
            others = [linear for other, linear in rest if other != index and _is_total(linear[0])]
            fact = operands.with_constraints(others).get_fact(value)
            satisfying = fact.clip_bounds(0, 0 if is_equality else None)
            if satisfying is None:
                return (ALWAYS_FALSE,)
            if satisfying == fact:
                del linears[index]
        return tuple(constraints[index] for index in linears) or (ALWAYS_TRUE,)


def _is_total(value: Linear) -> bool:
    """Return whether every divisor in `value` is constant.

    `x mod s == 0` presupposes `s >= 1`, but must not make an explicit `s >= 1` redundant.
    """
    return all(division.divisor.value for division in value.walk_divisions())


def _is_exact(value: Linear) -> bool:
    return bool(value.terms) and value.offset % value.content == 0


def _normalize_inequality(value: Linear) -> Linear:
    """Return a form that is >= 0 exactly when `value` is: `x - 8` for `x floordiv 4 - 2`."""
    value = value.divide_by(value.content or 1)
    for atom in value.get_atoms():
        if isinstance(atom, Division) and not atom.is_mod and (divisor := atom.divisor.value):
            sign = value.get_cofactor(atom).value
            if sign in (1, -1):
                rest = (value - Linear.from_atoms(atom) * sign) * divisor
                return rest + (atom.dividend if sign > 0 else -atom.dividend + divisor - 1)
    return value
