"""Finds products of dims and divisions by a dim, which MLIR rejects.

MLIR folds while it parses and tests afterwards, so `(d0 - d0) * d1` is valid. Rather than mirror
its folds, this reports an operand only if its sampled value varies with the dims. No fold can
eliminate the dims from such an operand.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from .expr import (
    DIVISIONS,
    AffineMap,
    Binary,
    Constant,
    Dim,
    Expr,
    IntegerSet,
    Negation,
    Symbol,
    walk_expr,
)

_SAMPLE_COUNT = 12


class NonAffine(NamedTuple):
    message: str
    start: int
    end: int


def find_non_affine(
    structure: AffineMap | IntegerSet, values: Sequence[str] = ()
) -> NonAffine | None:
    """Return the first subexpression of `structure` that MLIR certainly rejects.

    For subscripts, `values` names the value at each occurrence, in the order of the text: the
    first occurrence of a value decides whether it is a dim. Without `values` all count as
    distinct, which can only find more.
    """
    roles = _classify_identifiers(structure, values)

    def depends_on_dim(expr: Expr) -> bool:
        return (
            contains_dim(expr)
            and len({_evaluate_sample(expr, roles, n) for n in range(_SAMPLE_COUNT)}) > 1
        )

    def contains_dim(expr: Expr) -> bool:
        return any(isinstance(node, Dim | Symbol) and roles(node)[0] for node in walk_expr(expr))

    for expression in structure.expressions:
        for node in walk_expr(expression):
            if not isinstance(node, Binary):
                continue
            if node.operator == "*" and depends_on_dim(node.rhs) and depends_on_dim(node.lhs):
                message = "non-affine expression: both factors depend on a dim"
                return NonAffine(message, node.start, node.end)
            if node.operator in DIVISIONS and depends_on_dim(node.rhs):
                message = f"non-affine expression: the divisor of {node.operator} depends on a dim"
                return NonAffine(message, node.rhs.start, node.rhs.end)
    return None


# Maps an identifier to whether it is a dim, and to a unique number.
_Roles = Callable[[Dim | Symbol], tuple[bool, int]]


def _classify_identifiers(structure: AffineMap | IntegerSet, values: Sequence[str]) -> _Roles:
    if not values:
        return lambda node: (isinstance(node, Dim), node.position)
    occurrences = [
        node
        for expression in structure.expressions
        for node in walk_expr(expression)
        if isinstance(node, Dim | Symbol)
    ]
    first: dict[str, tuple[bool, int]] = {}
    return {
        node: first.setdefault(value, (isinstance(node, Dim), len(first)))
        for node, value in zip(occurrences, values, strict=True)
    }.__getitem__


def _evaluate_sample(expr: Expr, roles: _Roles, seed: int) -> int:
    """Return the value of `expr` at an arbitrary point, where only the dims vary with `seed`."""
    match expr:
        case Constant():
            return expr.value
        case Dim() | Symbol():
            is_dim, number = roles(expr)
            return hash((number, seed)) >> 24 if is_dim else 7 + 4 * number
        case Negation():
            return -_evaluate_sample(expr.operand, roles, seed)
    lhs, rhs = _evaluate_sample(expr.lhs, roles, seed), _evaluate_sample(expr.rhs, roles, seed)
    match expr.operator:
        case "+":
            return lhs + rhs
        case "-":
            return lhs - rhs
        case "*":
            # MLIR's coefficients wrap, so `d0 * 4611686018427387904 * 4` has no dim left.
            return (lhs * rhs + 2**63) % 2**64 - 2**63
        case _ if rhs <= 0:
            return 0
        case "floordiv":
            return lhs // rhs
        case "ceildiv":
            return -(-lhs // rhs)
    return lhs % rhs
