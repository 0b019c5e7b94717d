"""Prints affine expressions in MLIR syntax."""

from collections.abc import Sequence

from .expr import AffineMap, Binary, Constant, Constraint, Dim, Expr, IntegerSet, Negation, Symbol


class Printer:
    """Prints with the given names. In subscripts those are `%i` and `symbol(%n)`.

    With `source`, an expression that was parsed from it keeps the text it has there.
    """

    def __init__(self, dims: Sequence[str], symbols: Sequence[str], source: str = "") -> None:
        self._dims, self._symbols, self._source = dims, symbols, source

    @classmethod
    def from_structure(cls, structure: AffineMap | IntegerSet) -> "Printer":
        """Return a printer that preserves the names and the source text of `structure`."""
        dims = [name.text for name in structure.dims]
        return cls(dims, [name.text for name in structure.symbols], structure.text)

    def format_expr(self, expr: Expr) -> str:
        if self._source and expr.end:
            return self._source[expr.start : expr.end]
        match expr:
            case Constant():
                return str(expr.value)
            case Dim():
                return self._dims[expr.position]
            case Symbol():
                return self._symbols[expr.position]
            case Negation():
                return "-" + self._format_operand(expr.operand, isinstance(expr.operand, Binary))
        if expr.operator in ("+", "-"):
            rhs = self._format_operand(expr.rhs, _is_sum(expr.rhs))
            return f"{self.format_expr(expr.lhs)} {expr.operator} {rhs}"
        # Like MLIR, parenthesize the left operand in `a floordiv 4 * 2` and `-a mod 4`.
        is_plain = expr.operator == "*" and (
            not isinstance(expr.lhs, Binary) or expr.lhs.operator == "*"
        )
        lhs = self._format_operand(
            expr.lhs, not is_plain and isinstance(expr.lhs, Binary | Negation)
        )
        return (
            f"{lhs} {expr.operator} {self._format_operand(expr.rhs, isinstance(expr.rhs, Binary))}"
        )

    def format_constraint(self, constraint: Constraint) -> str:
        lhs, rhs = self.format_expr(constraint.lhs), self.format_expr(constraint.rhs)
        return f"{lhs} {constraint.relation} {rhs}"

    def _format_operand(self, expr: Expr, needs_parentheses: bool) -> str:
        return f"({self.format_expr(expr)})" if needs_parentheses else self.format_expr(expr)


def _is_sum(expr: Expr) -> bool:
    return isinstance(expr, Binary) and expr.operator in ("+", "-")
