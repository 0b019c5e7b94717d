"""Parses affine maps and sets. Results are cached by text, so treat them as immutable."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, Any, cast

from .errors import MAX_DEPTH, AffineLimitError, AffineSyntaxError
from .expr import (
    MAX_LITERAL,
    AffineMap,
    Binary,
    Constant,
    Constraint,
    Dim,
    Expr,
    IntegerSet,
    Name,
    Negation,
    Operator,
    Symbol,
)
from .grammar import parse_tree

if TYPE_CHECKING:
    from lark import Token

_CACHE_SIZE = 4096

# A Lark tree, or a token, which is a string.
_Node = Any
# An expression, and its span with any parentheses around it.
_Spanned = tuple[Expr, int, int]


@lru_cache(_CACHE_SIZE)
def parse_map(text: str) -> AffineMap:
    """Parse `(d0)[s0] -> (d0 + s0)`, with or without `affine_map<…>` around it."""
    dims, symbols, *results = parse_tree(text, "map").children
    return _Builder(dims, symbols).build_map(results, text)


@lru_cache(_CACHE_SIZE)
def parse_set(text: str) -> IntegerSet:
    """Parse `(d0)[s0] : (d0 <= s0)`, with or without `affine_set<…>` around it."""
    dims, symbols, *constraints = parse_tree(text, "set").children
    return _Builder(dims, symbols).build_set(constraints, text)


@lru_cache(_CACHE_SIZE)
def parse_subscripts(text: str) -> AffineMap:
    """Parse `%i + 1, symbol(%n)`, the text between the brackets of an `affine.load`.

    Every occurrence of a value is a dim or symbol of its own, whose `Name` starts at the `%`.
    Names may therefore be masked, down to a bare `%`, and one result serves many ops.
    """
    return _Builder().build_map(parse_tree(text, "subscripts").children, text)


def parse_map_or_set(text: str) -> AffineMap | IntegerSet:
    is_set = ":" in re.sub(r"//[^\r\n]*", "", text)
    return parse_set(text) if is_set else parse_map(text)


class _Builder:
    """Converts a Lark tree to expressions and resolves their names."""

    def __init__(self, dims: _Node = None, symbols: _Node = None) -> None:
        self._takes_values = dims is None
        self._scope: dict[str, tuple[type[Dim | Symbol], int]] = {}
        self._dims = [] if dims is None else self._declare_names(Dim, dims.children)
        self._symbols = [] if symbols is None else self._declare_names(Symbol, symbols.children)

    def build_map(self, results: list[_Node], text: str) -> AffineMap:
        built = [self._build_expression(result, 0) for result in results]
        return AffineMap(
            tuple(self._dims),
            tuple(self._symbols),
            tuple(expr for expr, _, _ in built),
            text,
            tuple((start, end) for _, start, end in built),
        )

    def build_set(self, constraints: list[_Node], text: str) -> IntegerSet:
        built = tuple(map(self._build_constraint, constraints))
        return IntegerSet(tuple(self._dims), tuple(self._symbols), built, text)

    def _declare_names(self, kind: type[Dim | Symbol], tokens: list["Token"]) -> list[Name]:
        names = [_convert_token(token) for token in tokens]
        for position, name in enumerate(names):
            if name.text in self._scope:
                raise AffineSyntaxError(f"'{name.text}' is declared twice", name.start, name.end)
            self._scope[name.text] = kind, position
        return names

    def _build_constraint(self, node: _Node) -> Constraint:
        left, first, second, right = node.children
        lhs, start, _ = self._build_expression(left, 0)
        rhs, _, end = self._build_expression(right, 0)
        return Constraint(lhs, first + second, rhs, start, end)

    def _build_expression(self, node: _Node, depth: int) -> _Spanned:
        if isinstance(node, str):
            leaf = self._build_leaf(cast("Token", node))
            return leaf, leaf.start, leaf.end
        first, last = node.children[0], node.children[-1]
        if node.data == "group":
            while not isinstance(node, str) and node.data == "group":
                node = node.children[1]
            return self._build_expression(node, depth)[0], first.start_pos, last.end_pos
        if node.data == "symbol_value":
            position = self._add_value(self._symbols, _convert_token(node.children[2]))
            return Symbol(position, first.start_pos, last.end_pos), first.start_pos, last.end_pos
        if depth == MAX_DEPTH:
            _, start, end = _convert_token(first if node.data == "negation" else node.children[1])
            message = f"affine expressions deeper than the limit of {MAX_DEPTH} operators"
            raise AffineLimitError(f"{message} are not analysed", start, end)
        if node.data == "negation":
            operand, _, end = self._build_expression(last, depth + 1)
            return Negation(operand, first.start_pos, end), first.start_pos, end
        lhs, start, _ = self._build_expression(first, depth + 1)
        rhs, _, end = self._build_expression(last, depth + 1)
        operator: Operator = node.children[1].value
        return Binary(operator, lhs, rhs, start, end), start, end

    def _build_leaf(self, token: "Token") -> Expr:
        name = text, start, end = _convert_token(token)
        if token.type == "INTEGER":
            return Constant(_parse_literal(name), start, end)
        if token.type == "VALUE":
            return Dim(self._add_value(self._dims, name), start, end)
        if self._takes_values:
            raise AffineSyntaxError(f"expected a value, found '{text}'", start, end)
        if text not in self._scope:
            raise AffineSyntaxError(f"'{text}' is not a declared dim or symbol", start, end)
        kind, position = self._scope[text]
        return kind(position, start, end)

    def _add_value(self, names: list[Name], value: Name) -> int:
        if not self._takes_values:
            message = f"expected a dim or symbol, found the value '{value.text}'"
            raise AffineSyntaxError(message, value.start, value.end)
        names.append(value)
        return len(names) - 1


def _convert_token(token: "Token") -> Name:
    return Name(token.value, token.start_pos or 0, token.end_pos or 0)


def _parse_literal(token: Name) -> int:
    digits = token.text.removeprefix("0x").lstrip("0") or "0"
    # Twenty digits exceed `MAX_LITERAL` in either base, and `int` rejects very long input.
    value = int(digits[:20], 16 if token.text.startswith("0x") else 10)
    if value > MAX_LITERAL:
        message = "constant is too large for an affine expression: the largest is 2^63 - 1"
        raise AffineSyntaxError(message, token.start, token.end)
    return value
