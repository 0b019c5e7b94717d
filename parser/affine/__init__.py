"""Affine maps, integer sets and subscripts."""

from .errors import AffineLimitError, AffineSyntaxError
from .expr import (
    DIVISIONS,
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
    walk_expr,
)
from .grammar import preload_parser
from .parse import parse_map, parse_map_or_set, parse_set, parse_subscripts
from .printer import Printer
from .validity import NonAffine, find_non_affine

__all__ = [
    "DIVISIONS",
    "MAX_LITERAL",
    "AffineLimitError",
    "AffineMap",
    "AffineSyntaxError",
    "Binary",
    "Constant",
    "Constraint",
    "Dim",
    "Expr",
    "IntegerSet",
    "Name",
    "Negation",
    "NonAffine",
    "Operator",
    "Printer",
    "Symbol",
    "find_non_affine",
    "parse_map",
    "parse_map_or_set",
    "parse_set",
    "parse_subscripts",
    "preload_parser",
    "walk_expr",
]
