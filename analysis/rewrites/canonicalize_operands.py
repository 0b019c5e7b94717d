"""Moves constant operands into the map, and drops duplicate and unused operands.

    affine.apply affine_map<(d0, d1, d2) -> (d0 - d2)>(%i, %j, %c2)
    affine.apply affine_map<(d0) -> (d0 - 2)>(%i)

The remaining dims and symbols keep their names.
"""

from collections.abc import Iterable

from ...parser.affine import MAX_LITERAL, Constant, Dim, Expr, Symbol, walk_expr
from ..algebra.constraint_context import ConstraintContext
from ..algebra.substitution import substitute_operands


class OperandCanonicalizer:
    """Operand positions, as in `variable_indices`, count the dims and then the symbols."""

    def __init__(
        self,
        dim_count: int,
        constraint_context: ConstraintContext,
        variable_indices: tuple[int, ...],
    ) -> None:
        self._dim_count = dim_count
        self._replacements = [
            create_identifier(position, dim_count) for position in range(len(variable_indices))
        ]
        self.constants: set[int] = set()
        self.duplicates: set[int] = set()
        first: dict[int, int] = {}
        # A symbol is valid wherever a dim is, so of two equal operands the symbol is kept.
        for position in [*range(dim_count, len(variable_indices)), *range(dim_count)]:
            value = constraint_context.variables[variable_indices[position]].fact.value
            if value is not None and abs(value) <= MAX_LITERAL:
                self._replacements[position] = Constant(value)
                self.constants.add(position)
            elif (earlier := first.setdefault(variable_indices[position], position)) != position:
                self._replacements[position] = self._replacements[earlier]
                self.duplicates.add(position)

    def canonicalize_expr(self, expr: Expr) -> Expr:
        """Return `expr` with its constant and duplicate operands substituted, if any."""
        if find_used_operands([expr], self._dim_count).isdisjoint(self.constants | self.duplicates):
            return expr
        dims, symbols = self._replacements[: self._dim_count], self._replacements[self._dim_count :]
        return substitute_operands(expr, dims, symbols)


def create_identifier(position: int, dim_count: int) -> Expr:
    return Dim(position) if position < dim_count else Symbol(position - dim_count)


def find_used_operands(expressions: Iterable[Expr], dim_count: int) -> set[int]:
    return {
        node.position + (dim_count if isinstance(node, Symbol) else 0)
        for expr in expressions
        for node in walk_expr(expr)
        if isinstance(node, Dim | Symbol)
    }
