"""Converts constraints on linear forms to rows for elimination, with one unknown per monomial.

Further constraints relate those unknowns: the bounds that define a `floordiv`, and two lemmas on
products, which symbolic tile sizes need.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from math import gcd

from ..domains.integers.strided_interval import StridedInterval, join_all
from . import elimination
from .elimination import Row
from .intervals import IntervalEvaluator
from .linear import Atom, Division, Linear, Monomial, remove_factor

MAX_UNKNOWNS = 40
"""A constraint that would raise the number of unknowns above this is dropped."""

MAX_CASES = 8
"""The maximum number of combinations of alternatives in one query."""

# A bound this large only restates the width of a type, so product lemmas skip it.
_TYPE_LIMIT = 2**30


class Constraints:
    def __init__(self) -> None:
        self.nonnegative: list[Linear] = []
        self.zero: list[Linear] = []
        # For a min or max: its unknown, and forms of which at least one is non-negative.
        self.alternatives: list[tuple[Linear, list[Linear]]] = []

    def create_copy(self) -> "Constraints":
        copy = Constraints()
        copy.nonnegative += self.nonnegative
        copy.zero += self.zero
        copy.alternatives += self.alternatives
        return copy

    def add_bounds(
        self, linear: Linear, fact: StridedInterval, known: StridedInterval | None = None
    ) -> None:
        """Constrain `linear` to the range of `fact`, omitting a bound that `known` implies."""
        if fact.low is not None and (known is None or known.low is None or known.low < fact.low):
            self.nonnegative.append(linear - fact.low)
        if fact.high is not None and (
            known is None or known.high is None or known.high > fact.high
        ):
            self.nonnegative.append(-linear + fact.high)


class System:
    """Answers queries on `goals`, and on their sums and differences."""

    def __init__(
        self, given: Constraints, goals: Sequence[Linear], intervals: IntervalEvaluator
    ) -> None:
        self._intervals = intervals
        self._implied = Constraints()
        self._seen: set[Monomial] = set()
        self._solved: list[tuple[Monomial, Linear]] = []
        self._columns: dict[Monomial, int] = {}

        for goal in goals:
            self._declare_monomials(goal)
        # The latest constraints are about the innermost values, and matter most.
        nonnegative = self._accept_constraints(reversed(given.nonnegative))
        for zero in self._accept_constraints(reversed(given.zero)):
            nonnegative += self._solve_equation(zero)
        alternatives = [
            (unknown.terms[0][0], options)
            for unknown, options in reversed(given.alternatives)
            if unknown.terms and self._accept_constraints(options) == options
        ]
        flat = [self._eliminate_solved(each) for each in nonnegative + self._implied.nonnegative]
        flat_goals = [self._eliminate_solved(goal) for goal in goals]
        if any(len(monomial) > 1 for monomial in self._seen):
            flat += _derive_product_lemmas(flat, flat_goals)
        cases = [
            (unknown, [self._eliminate_solved(option) for option in options])
            for unknown, options in alternatives
        ]
        for linear in flat_goals + flat + [option for _, options in cases for option in options]:
            for monomial, _ in linear.terms:
                self._columns.setdefault(monomial, len(self._columns))
        self._rows = [self._create_row(each) for each in flat]
        self._cases = [
            (unknown, list(map(self._create_row, options))) for unknown, options in cases
        ]

    def get_fact(self, goal: Linear) -> StridedInterval | None:
        """Return the fact of `goal`, or None if the constraints are unsatisfiable."""
        flat = self._eliminate_solved(goal)
        if not flat.terms:
            return StridedInterval.from_constant(flat.offset)
        if len(self._columns) > 2 * MAX_UNKNOWNS:
            return self._intervals.get_fact(flat)
        stride, offset = flat.content, flat.offset
        coefficients = self._create_row(flat.divide_by(stride))[0]
        facts = []
        for case in self._split_cases([goal]):
            if found := elimination.compute_bounds(self._rows + case, coefficients):
                low, high = (None if end is None else end * stride + offset for end in found)
                facts.append(StridedInterval.from_bounds(stride, offset, low, high))
        return join_all(*facts)

    def is_satisfiable(self, nonnegative: Sequence[Linear] = ()) -> bool:
        """Return False only if the system is infeasible with each form in `nonnegative` >= 0."""
        if len(self._columns) > 2 * MAX_UNKNOWNS:
            return True
        rows = self._rows + [self._create_row(self._eliminate_solved(each)) for each in nonnegative]
        return any(elimination.is_feasible(rows + case) for case in self._split_cases(nonnegative))

    def _split_cases(self, linears: Sequence[Linear]) -> Iterator[list[Row]]:
        """Yield the rows of each case: every min or max in `linears` equals one of its results."""
        monomials = {monomial for linear in linears for monomial, _ in linear.terms}
        chosen, count = [], 1
        for unknown, options in self._cases:
            if unknown in monomials and count * len(options) <= MAX_CASES:
                chosen.append(options)
                count *= len(options)
        return map(list, product(*chosen))

    def _accept_constraints(self, constraints: Iterable[Linear]) -> list[Linear]:
        accepted = []
        for linear in constraints:
            if len(self._seen) + linear.size <= MAX_UNKNOWNS or all(
                monomial in self._seen for monomial, _ in linear.terms
            ):
                self._declare_monomials(linear)
                accepted.append(linear)
        return accepted

    def _declare_monomials(self, linear: Linear) -> None:
        """Add the implied constraints of each monomial of `linear` that is not yet declared."""
        for monomial, _ in linear.terms:
            if monomial in self._seen:
                continue
            self._seen.add(monomial)
            unknown = Linear.from_atoms(*monomial)
            self._implied.add_bounds(unknown, self._intervals.evaluate_monomial(monomial))
            atom = monomial[0]
            if len(monomial) > 1:
                for factor in monomial:
                    self._declare_monomials(Linear.from_atoms(factor))
            elif isinstance(atom, Division):
                remainder = _expand_remainder(atom)
                self._declare_monomials(remainder)
                self._declare_monomials(atom.divisor)
                if atom.is_mod:
                    self._solved.append((monomial, self._eliminate_solved(remainder)))
                self._implied.nonnegative += remainder, atom.divisor - remainder - 1

    def _solve_equation(self, zero: Linear) -> list[Linear]:
        """Solve `zero == 0` for an unknown, or else return it as two inequalities."""
        zero = self._eliminate_solved(zero)
        common = gcd(zero.content, zero.offset) or 1
        zero = zero.divide_by(common)
        units = [term for term in zero.terms if abs(term[1]) == 1]
        if not units:
            return [zero, -zero]
        monomial, sign = min(units, key=lambda term: len(term[0]))
        self._solved.append((monomial, Linear.from_atoms(*monomial) - zero * sign))
        return []

    def _eliminate_solved(self, linear: Linear) -> Linear:
        """Return `linear` with each solved unknown replaced by its solution."""
        for solved, value in self._solved:
            for monomial, k in linear.terms:
                if monomial == solved:
                    linear = Linear.from_weighted_sum(
                        ((linear, 1), (value, k), (Linear.from_atoms(*solved), -k))
                    )
                    break
        return linear

    def _create_row(self, linear: Linear) -> Row:
        coefficients = [0] * len(self._columns)
        for monomial, k in linear.terms:
            coefficients[self._columns[monomial]] = k
        return tuple(coefficients), linear.offset


def _expand_remainder(division: Division) -> Linear:
    """Return `x - (x floordiv c) * c`, where `division` is `x floordiv c` or `x mod c`."""
    quotient = Linear.from_atoms(division._replace(is_mod=False))
    return division.dividend - quotient * division.divisor


def _derive_product_lemmas(constraints: list[Linear], goals: list[Linear]) -> list[Linear]:
    """Return the results of dividing or multiplying `constraints` by a non-negative factor."""
    # For each factor of a product, its cofactors in the monomials of the system.
    cofactors: dict[Atom, set[Monomial]] = {}
    for linear in constraints + goals:
        for monomial, _ in linear.terms:
            for atom in monomial if len(monomial) > 1 else ():
                cofactors.setdefault(atom, set()).add(remove_factor(monomial, atom))
    known = dict.fromkeys(each for each in constraints if each.terms and each.offset < _TYPE_LIMIT)
    given, done = len(known), set()
    # `count * size >= 1` proves that `size` is positive only after `count` is processed.
    while ready := [a for a in cofactors if a not in done and _is_nonnegative(a, known)]:
        for factor in ready:
            done.add(factor)
            unknown = Linear.from_atoms(factor)
            for linear in list(known):
                if linear.offset < 0 and all(factor in monomial for monomial, _ in linear.terms):
                    # `t * h > 0` and `t >= 0` leave `t >= 1` and `h >= 1`.
                    known[unknown - 1] = known[
                        _tighten_inequality(linear.get_cofactor(factor) - 1)
                    ] = None
            for linear in list(known):
                if all(monomial in cofactors[factor] for monomial, _ in linear.terms):
                    known[_tighten_inequality(linear) * unknown] = None
    return list(known)[given:]


def _is_nonnegative(atom: Atom, constraints: Iterable[Linear]) -> bool:
    return any(
        len(terms) == 1 and terms[0][0] == (atom,) and offset < terms[0][1] > 0
        for terms, offset in constraints
    )


def _tighten_inequality(nonnegative: Linear) -> Linear:
    return nonnegative.divide_by(nonnegative.content or 1)
