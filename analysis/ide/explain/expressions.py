"""Formats affine sub-expressions with their operands' names, and computes their facts."""

from collections.abc import Sequence

from ....parser.affine import (
    AffineMap,
    Dim,
    Expr,
    IntegerSet,
    Name,
    Printer,
    Symbol,
    walk_expr,
)
from ...algebra.intervals import IntervalEvaluator
from ...algebra.linear import Linear, linearize_expr
from ...algebra.queries import prove_fact
from ...algebra.to_affine_expr import ExprBuilder
from ...domains.integers.strided_interval import ANY, StridedInterval
from ...graph.environment import RELATION_DEPTH, AbstractEnvironment
from ...graph.nodes import Definition
from .value_labels import format_operand
from .wording import format_code

Structure = AffineMap | IntegerSet


class AppliedMap:
    """A map or set with the operands that it is applied to."""

    def __init__(
        self, structure: Structure, operands: Sequence[Definition], environment: AbstractEnvironment
    ) -> None:
        self.structure, self.operands, self.environment = structure, operands, environment

    def format_expr(self, expr: Expr) -> str:
        declared, dim_count = (
            (*self.structure.dims, *self.structure.symbols),
            len(self.structure.dims),
        )
        names = [
            format_operand(operand) or name.text
            for operand, name in zip(self.operands, declared, strict=True)
        ]
        return format_code(Printer(names[:dim_count], names[dim_count:]).format_expr(expr))

    def get_fact(self, expr: Expr, depth: int = RELATION_DEPTH) -> StridedInterval | None:
        linear = linearize_expr(expr, len(self.structure.dims))
        constraint_context, variables = self.environment.extract_constraints(self.operands, depth)
        return linear and prove_fact(linear, variables, constraint_context)

    def get_operands(self, expr: Expr) -> list[Definition]:
        return [
            self.operands[position] for position in find_operand_positions(self.structure, expr)
        ]


def synthesize_map(value: Linear, operand_count: int) -> AffineMap:
    """Return a map that computes `value`, for an op that has no map attribute."""
    dims = (Name("…"),) * operand_count
    builder = ExprBuilder(operand_count, IntervalEvaluator([ANY] * operand_count), lambda _: True)
    return AffineMap(dims, (), (builder.build_expr(value),))


def find_operand_positions(structure: Structure, expr: Expr) -> list[int]:
    """Return the distinct operand positions of the dims and symbols in `expr`."""
    positions = (
        each.position + len(structure.dims) * isinstance(each, Symbol)
        for each in walk_expr(expr)
        if isinstance(each, Dim | Symbol)
    )
    return list(dict.fromkeys(positions))
