"""Rejects a rewrite that widens the range which plain interval arithmetic gives an expression.

MLIR's range analysis evaluates a map operator by operator. For `s0` in [0, 31] it finds [0, 31] for
`(s0 mod 4) * 8 + s0 floordiv 4`, but [-217, 248] for the equal `s0 * 8 - (s0 floordiv 4) * 31`.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from ...parser.affine import Binary, Constant, Dim, Expr, Negation, Symbol
from ..domains.integers.strided_interval import StridedInterval
from .intervals import IntervalEvaluator
from .linear import Linear, LinearError, linearize_expr
from .mixed_radix import MixedRadix
from .operands import OperandFacts

Bounds = tuple[int, int]

_INDEX_BOUNDS = 1 - (1 << 63), (1 << 63) - 1
#: An operand with no known range is also tried with these bounds, as most indices are small.
_TYPICAL_BOUNDS = 0, 1023


class RangeChecker:
    def __init__(self, dim_count: int, operands: OperandFacts) -> None:
        self._dim_count, self._operands = dim_count, operands

    def is_expr_wider(self, new: Expr, old: Expr) -> bool:
        """Return whether `new` has values outside the range of `old`, which it equals."""
        if not isinstance(new, Binary | Negation):
            return False
        for box in self._boxes:
            bounds, limit = self._evaluate_expr(new, box), self._evaluate_expr(old, box)
            if _exceeds_limit(bounds, limit) and _exceeds_limit(
                self._apply_guards(new, bounds), limit
            ):
                return True
        return False

    def is_linear_wider(self, new: Linear, old: Linear) -> bool:
        """As `is_expr_wider`, for the expressions that print `new` and `old` term by term."""
        for intervals in self._evaluators:
            fact, limit = intervals.get_fact(new), intervals.get_fact(old)
            if fact.clip_bounds(limit.low, limit.high) != fact:
                return True
        return False

    @cached_property
    def _evaluators(self) -> list[IntervalEvaluator]:
        facts = [fact.clip_bounds(*_INDEX_BOUNDS) or fact for fact in self._operands.facts]
        typical = [
            fact.clip_bounds(*_TYPICAL_BOUNDS) or fact if _is_unbounded(fact) else fact
            for fact in facts
        ]
        # Related operands cannot vary independently.
        choices = [facts] if typical == facts or self._operands.are_related else [facts, typical]
        return list(map(IntervalEvaluator, choices))

    @cached_property
    def _boxes(self) -> list[list[Bounds]]:
        variables = [Linear.from_variable(n) for n in range(len(self._operands.facts))]
        return [
            [
                (
                    _INDEX_BOUNDS[0] if fact.low is None else fact.low,
                    _INDEX_BOUNDS[1] if fact.high is None else fact.high,
                )
                for fact in map(intervals.get_fact, variables)
            ]
            for intervals in self._evaluators
        ]

    def _apply_guards(self, expr: Expr, bounds: Bounds) -> Bounds:
        """Narrow `bounds` by the guards that compare `expr` itself with a constant."""
        low, high = bounds
        linear = linearize_expr(expr, self._dim_count)
        mixed_radix = MixedRadix(self._operands.intervals)
        for guard in self._operands.get_guards() if linear else ():
            assert linear is not None
            with suppress(LinearError):
                if (limit := mixed_radix.recombine_digits(linear + guard).value) is not None:
                    high = min(high, limit)
                if (limit := mixed_radix.recombine_digits(linear - guard).value) is not None:
                    low = max(low, limit)
        return low, high

    def _evaluate_expr(self, expr: Expr, box: Sequence[Bounds]) -> Bounds:
        match expr:
            case Constant():
                return expr.value, expr.value
            case Dim():
                return box[expr.position]
            case Symbol():
                return box[self._dim_count + expr.position]
            case Negation():
                low, high = self._evaluate_expr(expr.operand, box)
                return -high, -low
        lhs, rhs = self._evaluate_expr(expr.lhs, box), self._evaluate_expr(expr.rhs, box)
        divisors = max(rhs[0], 1), max(rhs[1], 1)
        match expr.operator:
            case "+":
                return lhs[0] + rhs[0], lhs[1] + rhs[1]
            case "-":
                return lhs[0] - rhs[1], lhs[1] - rhs[0]
            case "*":
                corners = [a * b for a in lhs for b in rhs]
            case "floordiv":
                corners = [a // b for a in lhs for b in divisors]
            case "ceildiv":
                corners = [-(-a // b) for a in lhs for b in divisors]
            case "mod":
                modulus = divisors[1]
                is_monotonic = divisors[0] == modulus and lhs[0] // modulus == lhs[1] // modulus
                corners = [a % modulus for a in lhs] if is_monotonic else [0, modulus - 1]
        return min(corners), max(corners)


def _is_unbounded(fact: StridedInterval) -> bool:
    """Return whether `fact` spans about the whole range of a 32-bit index, or more."""
    return (fact.low or 0) < -(1 << 30) and (fact.high or 0) > 1 << 30


def _exceeds_limit(bounds: Bounds, limit: Bounds) -> bool:
    return bounds[0] < limit[0] or bounds[1] > limit[1]
