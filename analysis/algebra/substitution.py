"""Substitutes into affine expressions, and checks that MLIR can parse the result."""

from collections.abc import Sequence

from ...parser.affine import (
    DIVISIONS,
    MAX_LITERAL,
    Binary,
    Constant,
    Dim,
    Expr,
    Negation,
    Symbol,
    walk_expr,
)
from ...parser.affine.errors import MAX_DEPTH

MAX_NODES = 4000
"""The maximum number of operands and operators in an expression that is rewritten."""


def substitute_operands(expr: Expr, dims: Sequence[Expr], symbols: Sequence[Expr]) -> Expr:
    """Return `expr` with `dims` and `symbols` substituted.

    As in MLIR, a substituted constant moves to the right, and `x + -c` becomes `x - c`.
    """
    match expr:
        case Constant():
            return Constant(expr.value)
        case Dim():
            return dims[expr.position]
        case Symbol():
            return symbols[expr.position]
        case Negation():
            operand = substitute_operands(expr.operand, dims, symbols)
            return Constant(-operand.value) if isinstance(operand, Constant) else Negation(operand)
    lhs, rhs = (
        substitute_operands(expr.lhs, dims, symbols),
        substitute_operands(expr.rhs, dims, symbols),
    )
    is_new_constant = isinstance(lhs, Constant) and not isinstance(expr.lhs, Constant | Negation)
    if is_new_constant and expr.operator in ("+", "*") and not isinstance(rhs, Constant):
        lhs, rhs = rhs, lhs
    if expr.operator in ("+", "-") and isinstance(rhs, Constant) and rhs.value < 0:
        return Binary("-" if expr.operator == "+" else "+", lhs, Constant(-rhs.value))
    return Binary(expr.operator, lhs, rhs)


def is_within_limits(expr: Expr) -> bool:
    """Return whether `expr` is within `MAX_DEPTH` and `MAX_NODES`. Stops early on a large DAG."""
    level, count = [expr], 0
    for _ in range(MAX_DEPTH + 1):
        count += len(level)
        if count > MAX_NODES:
            return False
        level = [child for node in level for child in _get_children(node)]
        if not level:
            return True
    return False


def is_writable(expr: Expr) -> bool:
    """Return whether `expr` is affine, and within the limits on literals and size."""
    if not is_within_limits(expr):
        return False
    with_dims: set[Expr] = set()
    for node in reversed(list(walk_expr(expr))):
        if isinstance(node, Constant) and abs(node.value) > MAX_LITERAL:
            return False
        if (
            isinstance(node, Binary)
            and node.rhs in with_dims
            and (node.operator in DIVISIONS or (node.operator == "*" and node.lhs in with_dims))
        ):
            return False
        if isinstance(node, Dim) or not with_dims.isdisjoint(_get_children(node)):
            with_dims.add(node)
    return True


def _get_children(expr: Expr) -> tuple[Expr, ...]:
    if isinstance(expr, Binary):
        return expr.lhs, expr.rhs
    return (expr.operand,) if isinstance(expr, Negation) else ()
