"""Affine expressions, maps and sets exactly as they were written: nothing is folded.

Offsets count characters of the parsed text. An expression's span leaves out its own parentheses,
and is empty for one that was built rather than parsed. Everything here hashes by identity, which
makes a cached map a cheap key for what is derived from it.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

Operator = Literal["+", "-", "*", "floordiv", "ceildiv", "mod"]
DIVISIONS = ("floordiv", "ceildiv", "mod")
MAX_LITERAL = 2**63 - 1


class Constant:
    """A literal. A parsed one is never negative, as the minus sign is a `Negation`."""

    __slots__ = ("end", "start", "value")

    def __init__(self, value: int, start: int = 0, end: int = 0) -> None:
        self.value, self.start, self.end = value, start, end


class _Identifier:
    __slots__ = ("end", "position", "start")

    def __init__(self, position: int, start: int = 0, end: int = 0) -> None:
        self.position, self.start, self.end = position, start, end


class Dim(_Identifier):
    __slots__ = ()


class Symbol(_Identifier):
    __slots__ = ()


class Negation:
    __slots__ = ("end", "operand", "start")

    def __init__(self, operand: "Expr", start: int = 0, end: int = 0) -> None:
        self.operand, self.start, self.end = operand, start, end


class Binary:
    __slots__ = ("end", "lhs", "operator", "rhs", "start")

    def __init__(
        self, operator: Operator, lhs: "Expr", rhs: "Expr", start: int = 0, end: int = 0
    ) -> None:
        self.operator, self.lhs, self.rhs = operator, lhs, rhs
        self.start, self.end = start, end


Expr = Constant | Dim | Symbol | Negation | Binary


class Name(NamedTuple):
    """A dim or symbol where it is declared."""

    text: str
    start: int = 0
    end: int = 0


class Constraint(NamedTuple):
    lhs: Expr
    relation: str  # ">=", "<=" or "=="
    rhs: Expr
    start: int = 0
    end: int = 0


class _Structure:
    __slots__ = ("dims", "symbols", "text")

    def __init__(self, dims: tuple[Name, ...], symbols: tuple[Name, ...], text: str) -> None:
        self.dims, self.symbols = dims, symbols
        self.text = text  # what the offsets point into

    @property
    def operand_count(self) -> int:
        return len(self.dims) + len(self.symbols)


class AffineMap(_Structure):
    __slots__ = ("result_spans", "results")

    def __init__(
        self,
        dims: tuple[Name, ...],
        symbols: tuple[Name, ...],
        results: tuple[Expr, ...],
        text: str = "",
        result_spans: tuple[tuple[int, int], ...] = (),
    ) -> None:
        super().__init__(dims, symbols, text)
        self.results = results
        self.result_spans = result_spans  # with any parentheses around a whole result

    @property
    def expressions(self) -> tuple[Expr, ...]:
        return self.results


class IntegerSet(_Structure):
    __slots__ = ("constraints",)

    def __init__(
        self,
        dims: tuple[Name, ...],
        symbols: tuple[Name, ...],
        constraints: tuple[Constraint, ...],
        text: str = "",
    ) -> None:
        super().__init__(dims, symbols, text)
        self.constraints = constraints

    @property
    def expressions(self) -> tuple[Expr, ...]:
        return tuple(side for each in self.constraints for side in (each.lhs, each.rhs))


def walk_expr(expr: Expr) -> Iterator[Expr]:
    """Yield `expr` and its subexpressions in pre-order."""
    pending = [expr]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, Binary):
            pending += node.rhs, node.lhs
        elif isinstance(node, Negation):
            pending.append(node.operand)
