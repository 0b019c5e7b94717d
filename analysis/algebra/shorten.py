"""Greedy search for the equivalent linear form that has the shortest affine expression.

`MixedRadix` keeps digits separate, which later divisions need but which is not always shortest.
The rewrites here may destroy the digit structure, so they run last.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache

from .cost import Cost
from .linear import Atom, Division, Linear, Var
from .mixed_radix import MixedRadix, find_exact_quotient

MAX_CANDIDATES = 1500
"""The number of candidates after which a `Shortener` returns the best one so far."""


class Shortener:
    def __init__(self, mixed_radix: MixedRadix, is_wider: Callable[[Linear, Linear], bool]) -> None:
        """A result is never one for which `is_wider(result, input)` holds."""
        self._mixed_radix, self._is_wider = mixed_radix, is_wider
        self._shortest: dict[Linear, Linear] = {}
        self._equivalent_divisions: dict[Division, list[Linear]] = {}
        self._budget = MAX_CANDIDATES

    def find_shortest(self, linear: Linear) -> Linear:
        if not _get_divisions(linear):
            return linear
        if linear not in self._shortest:
            joined = self._shortest[linear] = self._mixed_radix.recombine_digits(linear)
            starts = dict.fromkeys((joined, self._expand_mods(joined)))
            shortest = min(map(self._search_greedily, starts), key=_rank_candidate)
            if shortest != joined and self._is_wider(shortest, joined):
                shortest = self._search_greedily(joined, limit=joined)
            self._shortest[linear] = shortest
        return self._shortest[linear]

    def _search_greedily(self, linear: Linear, limit: Linear | None = None) -> Linear:
        """Return a local minimum from `linear`, through forms that are no wider than `limit`."""
        while self._budget > 0:
            candidates = [linear, *self._generate_candidates(linear)]
            self._budget -= len(candidates)
            best = next(
                each
                for each in sorted(candidates, key=_rank_candidate)
                if limit is None or each is linear or not self._is_wider(each, limit)
            )
            if best is linear:
                break
            linear = best
        return linear

    def _generate_candidates(self, linear: Linear) -> Iterator[Linear]:
        divisions = _get_divisions(linear)
        for atom in divisions:
            if exchanged := self._mixed_radix.exchange_division(linear, atom):
                yield exchanged
            weight = linear.get_cofactor(atom)
            equals = [
                *self._find_equivalent_divisions(atom),
                *self._absorb_term(atom, linear, weight),
            ]
            for other in divisions:
                if other != atom:
                    equals += self._express_with_division(atom, other)
                    yield from self._express_as_digit(linear, atom, other)
            for equal in equals:
                yield linear + weight * (equal - Linear.from_atoms(atom))

    def _expand_mods(self, linear: Linear) -> Linear:
        for atom in sorted(_get_divisions(linear), reverse=True):
            if atom.is_mod:
                linear = self._mixed_radix.exchange_division(linear, atom) or linear
        return linear

    def _find_equivalent_divisions(self, atom: Division) -> list[Linear]:
        """Return linear forms equal to `atom`, obtained by rewriting its dividend."""
        if atom not in self._equivalent_divisions:
            found = self._equivalent_divisions[atom] = []
            divisor = self.find_shortest(atom.divisor)
            expanded = self._expand_mods(atom.dividend)
            for dividend in dict.fromkeys((self.find_shortest(atom.dividend), expanded)):
                found.append(self._mixed_radix.divide_linear(atom.is_mod, dividend, divisor))
                if atom.is_mod:
                    found += self._reduce_coefficients(dividend, divisor)
                else:
                    found += self._merge_quotients(dividend, divisor)
            if not atom.is_mod and all(k < 0 for _, k in atom.dividend.terms):
                mirrored = divisor - atom.dividend - 1
                found.append(-self._mixed_radix.divide_linear(False, mirrored, divisor))
        return self._equivalent_divisions[atom]

    def _reduce_coefficients(self, dividend: Linear, divisor: Linear) -> Iterator[Linear]:
        """Reduce the coefficients, keeping their signs: `(x * 5) mod 4` is `x mod 4`."""
        if modulus := divisor.value:
            parts = [
                (Linear.from_atoms(*m), k % (modulus if k > 0 else -modulus))
                for m, k in dividend.terms
            ]
            yield self._mixed_radix.divide_linear(
                True, Linear.from_weighted_sum(parts, dividend.offset), divisor
            )

    def _merge_quotients(self, dividend: Linear, divisor: Linear) -> Iterator[Linear]:
        """`(x floordiv a + y) floordiv c` is `(x + y * a) floordiv (a * c)`."""
        for inner in _get_divisions(dividend):
            weight = dividend.get_cofactor(inner)
            for sign in () if inner.is_mod else (1, -1):
                outside = find_exact_quotient(weight - sign, divisor)
                if outside is None:
                    continue
                rest = dividend - weight * Linear.from_atoms(inner)
                numerator = inner.dividend if sign > 0 else inner.divisor - inner.dividend - 1
                merged = self._mixed_radix.divide_linear(
                    False, numerator + rest * inner.divisor, inner.divisor * divisor
                )
                yield merged + outside * Linear.from_atoms(inner)

    def _absorb_term(self, atom: Division, linear: Linear, weight: Linear) -> Iterator[Linear]:
        """Move a term of `linear` into `atom`: `x + (-x) floordiv 2` is `x floordiv 2`."""
        if atom.is_mod or not weight.value or not atom.divisor.value:
            return
        outside = dict(linear.terms)
        for monomial, inside in atom.dividend.terms:
            multiplier, remainder = divmod(outside.get(monomial, 0), weight.value)
            term = Linear.from_atoms(*monomial) * multiplier
            # A larger dividend overflows sooner, so allow it only if it removes a division.
            grows = abs(inside + multiplier * atom.divisor.value) > abs(inside)
            if multiplier and not remainder and (not grows or _get_divisions(term)):
                yield (atom.dividend + term * atom.divisor).floordiv(atom.divisor) - term

    def _express_with_division(self, atom: Division, other: Division) -> Iterator[Linear]:
        """Yield `atom` in terms of `other`, whose dividend is congruent or complementary."""
        divisor = atom.divisor
        if atom.is_mod == other.is_mod and divisor == other.divisor:
            same = Linear.from_atoms(other)
            if shift := find_exact_quotient(atom.dividend - other.dividend, divisor):
                yield same if atom.is_mod else same + shift
            if shift := find_exact_quotient(atom.dividend + other.dividend + 1, divisor):
                yield divisor - same - 1 if atom.is_mod else shift - same - 1

    def _express_as_digit(
        self, linear: Linear, atom: Division, other: Division
    ) -> Iterator[Linear]:
        """`(x floordiv 32) * 8` is `q - q mod 8`, where `q` is `x floordiv 4`."""
        if atom.is_mod or other.is_mod:
            return
        radix = find_exact_quotient(atom.divisor, other.divisor)
        if radix and (radix.value or 0) > 1:
            quotient = Linear.from_atoms(other)
            coarse = self._mixed_radix.divide_linear(False, quotient, radix)
            multiple = find_exact_quotient(linear.get_cofactor(atom), radix)
            if multiple and atom in coarse.get_atoms():
                digit = self._mixed_radix.divide_linear(True, quotient, radix)
                yield linear + multiple * (quotient - digit - coarse * radix)


def _get_divisions(linear: Linear) -> list[Division]:
    return list(dict.fromkeys(atom for atom in linear.get_atoms() if isinstance(atom, Division)))


def _rank_candidate(linear: Linear) -> tuple[int, ...]:
    """Return the sort key of `linear`, which prefers `(x floordiv 4) * 4` to `x - x mod 4`."""
    divisions, operators, dividends, constants, identifiers = _estimate_cost(linear)
    return divisions, operators, dividends, identifiers, constants


def _estimate_cost(linear: Linear) -> Cost:
    """Return the cost of printing `linear` term by term."""
    divisions = dividends = identifiers = 0
    operators = max(len(linear.terms) + (linear.offset != 0) - 1, 0)
    constants = abs(linear.offset)
    for monomial, k in linear.terms:
        operators += len(monomial) - (abs(k) == 1)
        constants += abs(k) if abs(k) > 1 else 0
        for atom in monomial:
            inner = _estimate_atom(atom)
            divisions += inner.divisions
            operators += inner.operators
            dividends += inner.dividends
            identifiers += inner.identifiers
            constants += inner.constants
    is_negated = not linear.offset and len(linear.terms) == 1 and linear.terms[0][1] == -1
    return Cost(divisions, operators + is_negated, dividends, constants, identifiers)


@lru_cache(4096)
def _estimate_atom(atom: Atom) -> Cost:
    if isinstance(atom, Var):
        return Cost(identifiers=1)
    is_ceildiv = not atom.is_mod and atom.dividend.offset + 1 == atom.divisor.value
    lhs = _estimate_cost(atom.dividend - atom.dividend.offset if is_ceildiv else atom.dividend)
    rhs = _estimate_cost(atom.divisor)
    return Cost(
        lhs.divisions + rhs.divisions + 1,
        lhs.operators + rhs.operators + 1,
        lhs.dividends + rhs.dividends + lhs.operators,
        lhs.constants + rhs.constants,
        lhs.identifiers + rhs.identifiers,
    )
