"""One bottom-up simplification pass over an affine expression.

Each division and each sum is linearized, and is replaced if the shortest expression for its linear
form is cheaper and has no wider range. An unchanged subexpression keeps its node, and therefore its
source text.
"""

from collections.abc import Callable

from ...parser.affine import DIVISIONS, Binary, Constant, Dim, Expr, Negation, Operator, Symbol
from .cost import compute_cost
from .linear import OPERATIONS, Linear
from .mixed_radix import MixedRadix
from .operands import OperandFacts
from .range_check import RangeChecker
from .shorten import Shortener
from .substitution import is_writable
from .to_affine_expr import ExprBuilder, Summand


class Rewriter:
    """Rewrites the expressions of one map. Every method may raise `LinearError`."""

    def __init__(
        self, dim_count: int, operands: OperandFacts, is_safe: Callable[[Expr], bool]
    ) -> None:
        """Only a subexpression that passes `is_safe` replaces another."""
        self._dim_count, self._operands, self._is_safe = dim_count, operands, is_safe
        self._mixed_radix = MixedRadix(
            operands.intervals, operands.estimate_fact, operands.get_dividend_fact
        )
        self._ranges = RangeChecker(dim_count, operands)
        self._shortener = Shortener(self._mixed_radix, self._ranges.is_linear_wider)
        self._expr_builder = ExprBuilder(dim_count, operands.intervals, is_safe)
        self._linears: dict[Expr, Linear] = {}

    def rewrite_expr(self, expr: Expr) -> Expr:
        """Return the cheapest equivalent of `expr` that this pass finds, possibly `expr` itself."""
        expr = self._improve_expr(self._rewrite_divisions(expr))
        if isinstance(expr, Binary) and self._linears[expr].terms:
            value = self._operands.estimate_fact(self._linears[expr]).value
            if value is not None:
                return self._choose_cheaper(
                    expr, self._expr_builder.build_expr(Linear.from_constant(value))
                )
        return expr

    def get_linear(self, rewritten: Expr) -> Linear:
        """Return the linear form of `rewritten`, a result of `rewrite_expr`."""
        return self._linears[rewritten]

    def convert_to_expr(self, linear: Linear) -> Expr:
        return self._expr_builder.build_expr(self._shortener.find_shortest(linear))

    def _rewrite_divisions(self, expr: Expr) -> Expr:
        """Return `expr` with its divisions simplified. The caller simplifies the enclosing sum."""
        match expr:
            case Constant():
                return self._record_linear(expr, Linear.from_constant(expr.value))
            case Dim():
                return self._record_linear(expr, Linear.from_variable(expr.position))
            case Symbol():
                return self._record_linear(
                    expr, Linear.from_variable(self._dim_count + expr.position)
                )
            case Negation():
                operand = self._improve_expr(self._rewrite_divisions(expr.operand))
                negation = expr if operand is expr.operand else Negation(operand)
                return self._record_linear(negation, -self._linears[operand])
        lhs, rhs = self._rewrite_divisions(expr.lhs), self._rewrite_divisions(expr.rhs)
        if expr.operator not in ("+", "-"):
            lhs, rhs = self._improve_expr(lhs), self._improve_expr(rhs)
        if lhs is not expr.lhs or rhs is not expr.rhs:
            expr = Binary(expr.operator, lhs, rhs)
        return self._record_linear(
            expr, self._apply_operator(expr.operator, self._linears[lhs], self._linears[rhs])
        )

    def _apply_operator(self, operator: Operator, lhs: Linear, rhs: Linear) -> Linear:
        if operator == "ceildiv":
            return self._mixed_radix.divide_linear(False, lhs - 1, rhs) + 1
        if operator in DIVISIONS:
            return self._mixed_radix.divide_linear(operator == "mod", lhs, rhs)
        return OPERATIONS[operator](lhs, rhs)

    def _record_linear(self, expr: Expr, linear: Linear) -> Expr:
        self._linears[expr] = linear
        self._expr_builder.register_expr(linear, expr)
        return expr

    def _improve_expr(self, expr: Expr) -> Expr:
        if not isinstance(expr, Binary | Negation):
            return expr
        summands, linear = self._split_summands(expr), self._linears[expr]
        if _is_already_minimal(summands, linear):
            return expr
        if len(summands) > 1:
            summands = [part._replace(expr=self._improve_expr(part.expr)) for part in summands]
        candidates = dict.fromkeys((self._shortener.find_shortest(linear), linear))
        for candidate in candidates:
            expr = self._choose_cheaper(expr, self._expr_builder.build_expr(candidate, summands))
        return self._record_linear(expr, linear)

    def _choose_cheaper(self, expr: Expr, candidate: Expr) -> Expr:
        if (
            compute_cost(candidate).is_cheaper(compute_cost(expr))
            and is_writable(candidate)
            and not self._ranges.is_expr_wider(candidate, expr)
            and self._is_safe(candidate)
        ):
            self._linears.setdefault(candidate, self._linears[expr])
            return candidate
        return expr

    def _split_summands(self, expr: Expr) -> list[Summand]:
        summands, pending = [], [(1, expr)]
        while pending:
            sign, node = pending.pop()
            if isinstance(node, Binary) and node.operator in ("+", "-"):
                pending += (sign if node.operator == "+" else -sign, node.rhs), (sign, node.lhs)
            else:
                summands.append(Summand(sign, node, self._linears[node] * sign))
        return summands


def _is_already_minimal(summands: list[Summand], linear: Linear) -> bool:
    """Return whether `summands` is a sum like `-d0 + d1 * 4 + 3`, or a single `d0 mod 4`."""
    if len(summands) != len(linear.terms) + (linear.offset != 0):
        return False
    for index, (_, expr, value) in enumerate(summands):
        match expr:
            case Dim() | Symbol() | Constant():
                continue
            case Negation(operand=Dim() | Symbol()) if index == 0:
                continue
            case Binary(operator="*", lhs=Dim() | Symbol()) if value.content > 1 and _is_literal(
                expr.rhs
            ):
                continue
            case Binary(lhs=Dim() | Symbol(), rhs=Constant()) if len(summands) == 1:
                return linear.size == 2
        return False
    return True


def _is_literal(expr: Expr) -> bool:
    return isinstance(expr.operand if isinstance(expr, Negation) else expr, Constant)
