"""Converts a linear form to an affine expression, reusing source subexpressions and term order."""

from collections.abc import Callable, Sequence
from functools import reduce
from math import gcd
from typing import NamedTuple

from ...parser.affine import Binary, Constant, Dim, Expr, Negation, Operator, Symbol
from .cost import Cost, compute_cost
from .intervals import IntervalEvaluator
from .linear import Atom, Division, Linear, Monomial, TooLargeError, Var

MAX_TERMS = 100


class Summand(NamedTuple):
    """A summand of the source expression. `value` includes `sign`."""

    sign: int
    expr: Expr
    value: Linear


class _Part(NamedTuple):
    sort_key: tuple[int, ...]
    sign: int
    expr: Expr


class ExprBuilder:
    def __init__(
        self, dim_count: int, intervals: IntervalEvaluator, is_safe: Callable[[Expr], bool]
    ) -> None:
        """An expression that passes `is_safe` is preferred to any that does not."""
        self._dim_count, self._intervals, self._is_safe = dim_count, intervals, is_safe
        self._source_exprs: dict[Linear, Expr] = {}
        self._ranks: dict[int, int] = {}  # of each variable, by first appearance

    def register_expr(self, linear: Linear, expr: Expr) -> None:
        """Record `expr` as a source expression for `linear`."""
        known = self._source_exprs.setdefault(linear, expr)
        if known is not expr and compute_cost(expr) < compute_cost(known):
            self._source_exprs[linear] = expr
        if isinstance(atom := linear.atom, Var):
            self._ranks.setdefault(atom.number, len(self._ranks))

    def build_expr(self, linear: Linear, summands: Sequence[Summand] = ()) -> Expr:
        """Return the cheapest candidate expression for `linear`. `summands` is its source sum."""
        if len(linear.terms) > MAX_TERMS:
            raise TooLargeError
        positions: dict[Monomial, int] = {}
        for index, summand in enumerate(summands):
            for monomial, _ in summand.value.terms or (((), 0),):
                positions.setdefault(monomial, index)
        candidates = [self._source_exprs[linear]] if linear in self._source_exprs else []
        kept, rest = _keep_unchanged_summands(linear, summands)
        if kept:
            candidates.append(_join_parts(kept + self._build_parts(rest, positions)))
        candidates.append(_join_parts(self._build_parts(linear, positions)))
        return min(candidates, key=self._get_sort_key)

    def _get_sort_key(self, expr: Expr) -> tuple[bool, Cost]:
        return not self._is_safe(expr), compute_cost(expr)

    def _build_parts(self, linear: Linear, positions: dict[Monomial, int]) -> list[_Part]:
        parts, offset = [], linear.offset
        for monomial, k in linear.terms:
            atom = monomial[0]
            if len(monomial) == 1 and isinstance(atom, Division) and not atom.is_mod:
                expr, offset = self._build_quotient(atom, k, offset)
            else:
                factors = map(self._build_atom, sorted(monomial, key=self._rank_atom))
                expr = reduce(lambda lhs, rhs: Binary("*", lhs, rhs), factors)
            if abs(k) != 1:
                expr = Binary("*", expr, Constant(abs(k)))
            position = self._get_term_position(monomial, positions)
            parts.append(_Part(position, 1 if k > 0 else -1, expr))
        if offset:
            position = (positions.get((), MAX_TERMS), MAX_TERMS)
            parts.append(_Part(position, 1 if offset > 0 else -1, Constant(abs(offset))))
        return parts

    def _get_term_position(
        self, monomial: Monomial, positions: dict[Monomial, int]
    ) -> tuple[int, ...]:
        """Return the sort key of `monomial`. A new term sorts with its first variable."""
        rank = min(map(self._rank_atom, monomial))
        if monomial in positions:
            return positions[monomial], rank
        related_indices = [
            index for old, index in positions.items() if rank in map(self._rank_atom, old)
        ]
        return min(related_indices, default=0), rank

    def _rank_atom(self, atom: Atom) -> int:
        variable_indices = Linear.from_atoms(atom).walk_variables()
        return min((self._ranks.get(number, number) for number in variable_indices), default=0)

    def _build_quotient(self, atom: Division, weight: int, offset: int) -> tuple[Expr, int]:
        """Return `atom` as the cheaper of `floordiv` and `ceildiv`, and the new `offset`."""
        inner, divisor = atom.dividend.offset, atom.divisor.value
        choices: list[tuple[Operator, int, int]] = [("floordiv", inner, offset)]
        if divisor and inner:
            choices.append(("floordiv", inner - divisor, offset + weight))
        if divisor and inner and self._rounds_up(atom.dividend, divisor):
            choices.append(("ceildiv", 0, offset))
        if not divisor and inner == -1:
            choices.append(("ceildiv", 0, offset - weight))
        best = min(choices, key=lambda choice: (choice[1] != 0) + (choice[2] != 0))
        if best is choices[0]:
            return self._build_atom(atom), offset
        operator, new_inner, new_offset = best
        dividend = self.build_expr(atom.dividend - inner + new_inner)
        quotient = Binary(operator, dividend, self.build_expr(atom.divisor))
        return (
            (quotient, new_offset) if self._is_safe(quotient) else (self._build_atom(atom), offset)
        )

    def _rounds_up(self, dividend: Linear, divisor: int) -> bool:
        """Return whether the offset of `dividend` has the same effect as `divisor - 1`.

        For a multiple `x` of 4, `(x + 252) floordiv 256` is `x ceildiv 256`.
        """
        fact = self._intervals.get_fact(dividend - dividend.offset)
        step = gcd(fact.modulus, divisor)
        return (fact.remainder + dividend.offset) // step == (fact.remainder + divisor - 1) // step

    def _build_atom(self, atom: Atom) -> Expr:
        written = self._source_exprs.get(Linear.from_atoms(atom))
        if isinstance(atom, Var):
            if isinstance(written, Dim | Symbol):
                return written
            is_dim = atom.number < self._dim_count
            return Dim(atom.number) if is_dim else Symbol(atom.number - self._dim_count)
        operator: Operator = "mod" if atom.is_mod else "floordiv"
        expr = Binary(operator, self.build_expr(atom.dividend), self.build_expr(atom.divisor))
        return min(written, expr, key=self._get_sort_key) if written else expr


def _keep_unchanged_summands(
    linear: Linear, summands: Sequence[Summand]
) -> tuple[list[_Part], Linear]:
    """Return the `summands` whose terms all occur in `linear`, and the remainder of `linear`."""
    kept = []
    for index, (sign, expr, value) in enumerate(summands):
        if value.terms and set(value.terms) <= set(linear.terms):
            kept.append(_Part((index,), sign, expr))
            linear -= value
    return kept, linear


def _join_parts(parts: list[_Part]) -> Expr:
    if not parts:
        return Constant(0)
    parts.sort(key=lambda part: part.sort_key)
    first = next((part for part in parts if part.sign > 0), parts[0])
    total = first.expr if first.sign > 0 else _negate_expr(first.expr)
    for part in parts:
        if part is not first:
            total = Binary("+" if part.sign > 0 else "-", total, part.expr)
    return total


def _negate_expr(expr: Expr) -> Expr:
    match expr:
        case Binary(operator="*", lhs=lhs, rhs=Constant() as factor):
            return Binary("*", lhs, Negation(factor))
    return Negation(expr)
