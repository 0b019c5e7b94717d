"""Decides whether an expression that is equal over the integers is also equal in N-bit code.

Sums and products are exact modulo 2^N, so their intermediate values may wrap. So may the dividend
of a `mod` by a power of two. Any other dividend, a divisor, a result and a constraint must not:
these are the *critical* values. A rewrite is safe if its critical values fit N bits whenever those
of the original do. Only critical values of the original count as given, because an earlier rewrite
may have left other intermediate values wrapping.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from math import gcd
from typing import NamedTuple

from ...parser.affine import DIVISIONS, Binary, Constant, Constraint, Expr, walk_expr
from .linear import Linear, LinearError, linearize_expr
from .operands import OperandFacts

MAX_GIVEN_VALUES = 8
"""The maximum number of the original's critical values that become constraints of the prover."""


class CriticalValue(NamedTuple):
    expr: Expr
    #: `x ceildiv c` is lowered through `-x`, which must fit too.
    is_negated: bool = False


class OverflowChecker:
    def __init__(
        self, dim_count: int, operands: OperandFacts, width: int, given: Iterable[CriticalValue]
    ) -> None:
        """`given` are known to fit `width` bits. The iterable is consumed on first use."""
        self._dim_count, self._given = dim_count, given
        self._maximum = (1 << width - 1) - 1
        self._operands = operands.clip_to_range(-self._maximum - 1, self._maximum)
        self._results: dict[CriticalValue, bool] = {}

    def is_safe(self, item: Expr | Constraint) -> bool:
        """Return whether each critical value in the replacement `item` fits the index width."""
        for value in find_critical_values(item, self._dim_count):
            if value not in self._results:
                self._results[value] = self._prove_in_range(value)
            if not self._results[value]:
                return False
        return True

    def _prove_in_range(self, value: CriticalValue) -> bool:
        linear, minimum = linearize_expr(value.expr, self._dim_count), self._get_minimum(value)
        if linear is None:
            return False
        try:
            if self._is_in_range_by_intervals(linear, minimum):
                return True
            if linear in self._given_minimums and self._given_minimums[linear] >= minimum:
                return True
            fact = self._constrained_operands.get_fact(linear)
        except LinearError:
            return False
        return fact.clip_bounds(minimum, self._maximum) == fact

    def _is_in_range_by_intervals(self, linear: Linear, minimum: int) -> bool:
        fact = self._operands.intervals.get_fact(linear)
        return fact.clip_bounds(minimum, self._maximum) == fact

    def _get_minimum(self, value: CriticalValue) -> int:
        return -self._maximum - (not value.is_negated)

    @cached_property
    def _given_minimums(self) -> dict[Linear, int]:
        minimums: dict[Linear, int] = {}
        for value in self._given:
            if (linear := linearize_expr(value.expr, self._dim_count)) is not None:
                minimum = self._get_minimum(value)
                minimums[linear] = max(minimum, minimums.get(linear, minimum))
        return minimums

    @cached_property
    def _constrained_operands(self) -> OperandFacts:
        given = [
            each
            for each in self._given_minimums.items()
            if not self._is_in_range_by_intervals(*each)
        ]
        return self._operands.with_constraints(
            (difference, False)
            for linear, minimum in sorted(given, key=lambda each: each[0].size)[:MAX_GIVEN_VALUES]
            for difference in (linear - minimum, -linear + self._maximum)
        )


def find_critical_values(
    item: Expr | Constraint, dim_count: int, includes_splits: bool = True
) -> Iterator[CriticalValue]:
    """Yield the values inside `item` that must not wrap, and the value of a constraint.

    With `includes_splits`, also yield the dividends that MLIR's parser creates.
    """
    if isinstance(item, Constraint):
        lhs, rhs = (item.rhs, item.lhs) if item.relation == "<=" else (item.lhs, item.rhs)
        item = Binary("-", lhs, rhs)
        yield CriticalValue(item)
    for node in walk_expr(item):
        if not (isinstance(node, Binary) and node.operator in DIVISIONS):
            continue
        yield CriticalValue(node.rhs)
        divisor = _get_constant(node.rhs, dim_count)
        if node.operator == "mod" and divisor and divisor.bit_count() == 1:
            continue
        yield CriticalValue(node.lhs, node.operator == "ceildiv")
        if includes_splits and divisor and node.operator != "ceildiv":
            yield from map(CriticalValue, _find_split_dividends(node.lhs, divisor, dim_count))


def _find_split_dividends(dividend: Expr, divisor: int, dim_count: int) -> Iterator[Expr]:
    """MLIR parses `(x * 8 + y * 3) floordiv 4` as `x * 2 + (y * 3) floordiv 4`; `mod` likewise."""
    while isinstance(dividend, Binary) and dividend.operator in ("+", "-"):
        if _is_multiple(dividend.rhs, divisor, dim_count):
            dividend = dividend.lhs
        elif _is_multiple(dividend.lhs, divisor, dim_count):
            dividend = Binary(dividend.operator, Constant(0), dividend.rhs)
            yield dividend
            return
        else:
            return
        yield dividend


def _is_multiple(expr: Expr, divisor: int, dim_count: int) -> bool:
    linear = linearize_expr(expr, dim_count)
    return linear is not None and gcd(linear.content, linear.offset) % divisor == 0


def _get_constant(expr: Expr, dim_count: int) -> int | None:
    linear = linearize_expr(expr, dim_count)
    return None if linear is None else linear.value
