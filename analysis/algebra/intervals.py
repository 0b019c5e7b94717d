"""Interval evaluation of a linear form, treating each occurrence of a variable as independent."""

from collections.abc import Sequence

from ..domains.integers import arithmetic
from ..domains.integers.strided_interval import ANY, StridedInterval
from .linear import Atom, Linear, Monomial, UndefinedError, Var


class IntervalEvaluator:
    """Fast but non-relational: it cannot prove that `x - x floordiv 2` is at most `x`."""

    def __init__(self, variables: Sequence[StridedInterval]) -> None:
        self._variables = variables
        self._divisions: dict[Atom, StridedInterval] = {}

    def get_fact(self, linear: Linear) -> StridedInterval:
        """Return the fact of `linear`. Raises `UndefinedError` if a divisor cannot be positive."""
        total = StridedInterval.from_constant(linear.offset)
        for monomial, coefficient in linear.terms:
            total = arithmetic.add(
                total, arithmetic.scale_fact(self.evaluate_monomial(monomial), coefficient)
            )
        return total

    def evaluate_monomial(self, monomial: Monomial) -> StridedInterval:
        product = self._evaluate_atom(monomial[0])
        for atom in monomial[1:]:
            product = arithmetic.mul(product, self._evaluate_atom(atom))
        if len(monomial) > 1 and monomial[::2] == monomial[1::2]:  # a square
            return product.clip_bounds(0) or ANY
        return product

    def _evaluate_atom(self, atom: Atom) -> StridedInterval:
        if isinstance(atom, Var):
            return self._variables[atom.number]
        fact = self._divisions.get(atom)
        if fact is None:
            divide = arithmetic.mod if atom.is_mod else arithmetic.floordiv
            fact = divide(self.get_fact(atom.dividend), self.get_fact(atom.divisor))
            if fact is None:
                raise UndefinedError
            self._divisions[atom] = fact
        return fact
