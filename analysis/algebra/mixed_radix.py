"""Divides linear forms using facts, splitting an index into digits and recombining them.

A reshape represents an index in mixed radix, such as `a * 8 + b` with `0 <= b < 8`. Its quotient by
16 is independent of `b`, and `(x floordiv 4) * 4 + x mod 4` is `x`. Every rewrite here keeps the
digits of its result as separate terms, so that the next division can use their ranges.
"""

from collections.abc import Callable, Iterator, Sequence
from math import gcd

from ..domains.integers.strided_interval import StridedInterval
from .intervals import IntervalEvaluator
from .linear import (
    ZERO,
    Atom,
    Division,
    Linear,
    Monomial,
    TooLargeError,
    UndefinedError,
    Var,
    remove_factor,
)

MAX_DIVISIONS = 2000
"""The number of distinct divisions after which a `MixedRadix` raises `TooLargeError`."""


class MixedRadix:
    def __init__(
        self,
        intervals: IntervalEvaluator,
        get_fact: Callable[[Linear], StridedInterval] | None = None,
        get_dividend_fact: Callable[[Linear, Linear], StridedInterval] | None = None,
    ) -> None:
        """`get_fact` may be more precise than `intervals`, and only decides rewrites.

        `get_dividend_fact` does the same, given that its second argument is positive.
        """
        self._intervals = intervals
        self._get_fact = get_fact or intervals.get_fact
        self._get_dividend_fact = get_dividend_fact or (lambda linear, _: self._get_fact(linear))
        self._results: dict[tuple[bool, Linear, Linear], Linear] = {}
        self._budget = MAX_DIVISIONS

    def substitute_variables(self, linear: Linear, values: Sequence[Linear]) -> Linear:
        """Return `linear` with variable i replaced by `values[i]`, and each division recomputed."""

        def replace_atom(atom: Atom) -> Linear:
            if isinstance(atom, Var):
                return values[atom.number]
            dividend = atom.dividend.replace_atoms(replace_atom)
            return self.divide_linear(
                atom.is_mod, dividend, atom.divisor.replace_atoms(replace_atom)
            )

        return linear.replace_atoms(replace_atom)

    def divide_linear(self, is_mod: bool, dividend: Linear, divisor: Linear) -> Linear:
        """Return `dividend mod divisor` if `is_mod`, else the quotient. May raise `LinearError`."""
        key = is_mod, dividend, divisor
        result = self._results.get(key)
        if result is None:
            self._budget -= 1
            if self._budget < 0:
                raise TooLargeError
            dividend = self.recombine_digits(dividend)
            if divisor.terms:
                result = self._divide_by_symbols(is_mod, dividend, self.recombine_digits(divisor))
            elif divisor.offset > 0:
                result = self._divide_by_constant(is_mod, dividend, divisor.offset)
            else:
                raise UndefinedError
            self._results[key] = result
        return result

    def _mod(self, dividend: Linear, divisor: int) -> Linear:
        return self.divide_linear(True, dividend, Linear.from_constant(divisor))

    def _floordiv(self, dividend: Linear, divisor: int) -> Linear:
        return self.divide_linear(False, dividend, Linear.from_constant(divisor))

    def _divide_by_constant(self, is_mod: bool, dividend: Linear, divisor: int) -> Linear:
        divide = self._mod if is_mod else self._floordiv
        fact = (
            self._get_fact(dividend)
            if dividend.terms
            else StridedInterval.from_constant(dividend.offset)
        )
        if is_mod and fact.modulus % divisor == 0:
            return Linear.from_constant(fact.remainder % divisor)
        if (quotient := _get_unique_quotient(fact, divisor)) is not None:
            return dividend - quotient * divisor if is_mod else Linear.from_constant(quotient)
        if interpolated := _interpolate_two_values(is_mod, dividend, fact, divisor):
            return interpolated
        whole, rest = dividend.split_multiples(divisor)
        if whole != ZERO:
            return divide(rest, divisor) + (ZERO if is_mod else whole)
        if is_mod and (
            congruent := self._find_congruent_dividend(dividend, Linear.from_constant(divisor))
        ):
            return divide(congruent, divisor)
        if parts := self._split_low_digits(dividend, divisor):
            high, low = parts
            return divide(high, divisor) + (low if is_mod else ZERO)
        for whole, rest in self._generate_splits(dividend, divisor):
            if (carry := _get_unique_quotient(self._get_fact(rest), divisor)) is not None:
                return rest - carry * divisor if is_mod else whole + carry
        if (common := gcd(dividend.content, divisor)) > 1:
            result = divide(dividend.divide_by(common), divisor // common)
            return result * common + dividend.offset % common if is_mod else result
        if is_mod:
            return dividend.mod(divisor)
        return self._divide_division(dividend, divisor) or dividend.floordiv(divisor)

    def _generate_splits(self, dividend: Linear, divisor: int) -> Iterator[tuple[Linear, Linear]]:
        """Yield `whole` and a smaller `rest` such that `dividend` is `whole * divisor + rest`.

        By 25, `x * 360 + y` has the rest `x * 10 + y`. By 45, `t + (t floordiv 8) * 37` has the
        rest `t mod 8`.
        """
        for linear in dict.fromkeys((dividend, _separate_digits(dividend))):
            for bias in (0, divisor // 2):
                quotients = [(m, (k + bias) // divisor) for m, k in linear.terms]
                whole = Linear(tuple([term for term in quotients if term[1]]), 0)
                rest = linear - whole * divisor
                fact = self._intervals.get_fact(rest) if whole.terms else None
                if fact and (linear is not dividend or _is_narrow(fact, divisor)):
                    yield whole, rest

    def _split_low_digits(self, dividend: Linear, divisor: int) -> tuple[Linear, Linear] | None:
        """Split `dividend` into `high + low`, or return None.

        A factor of `divisor` divides `high` and is greater than `low`, which is non-negative.
        """
        strides = [
            gcd(k * self._intervals.evaluate_monomial(monomial).divisor, divisor)
            for monomial, k in dividend.terms
        ]
        radices = {gcd(a, b) for a in set(strides) for b in set(strides)} - {1}
        for radix in sorted(radices, reverse=True):
            terms = zip(dividend.terms, strides, strict=True)
            low = Linear(tuple([term for term, stride in terms if stride % radix]), dividend.offset)
            carry = _get_unique_quotient(self._get_fact(low), radix)
            if carry is not None and (low := low - carry * radix) != ZERO:
                return dividend - low, low
        return None

    def _divide_division(self, dividend: Linear, divisor: int) -> Linear | None:
        inner = (dividend - dividend.offset).atom
        if not isinstance(inner, Division) or inner.divisor.terms:
            return None
        radix = inner.divisor.offset
        if not inner.is_mod:
            return self._floordiv(inner.dividend + dividend.offset * radix, radix * divisor)
        if not dividend.offset and radix % divisor == 0:
            return self._mod(self._floordiv(inner.dividend, divisor), radix // divisor)
        return None

    def _find_congruent_dividend(self, dividend: Linear, divisor: Linear) -> Linear | None:
        """Return a simpler `dividend` modulo `divisor`: `x + y` for `x mod 8 + y`, modulo 4."""
        for monomial, k in dividend.terms:
            term = Linear(((monomial, k),), 0)
            if divisor.value and self._intervals.get_fact(term).modulus % divisor.value == 0:
                return dividend - term + self._intervals.get_fact(term).remainder
            for atom in monomial:
                if isinstance(atom, Division) and atom.is_mod:
                    weight = term.get_cofactor(atom)
                    if find_exact_quotient(weight * atom.divisor, divisor):
                        return dividend - term + weight * atom.dividend
        return None

    def _divide_by_symbols(self, is_mod: bool, dividend: Linear, divisor: Linear) -> Linear:
        """Divide by a non-constant `divisor`, which is positive in every defined execution."""
        fact = self._get_fact(divisor).clip_bounds(1)
        if fact is None:
            raise UndefinedError
        if (quotient := self._get_unique_symbolic_quotient(dividend, divisor, fact)) is not None:
            return dividend - divisor * quotient if is_mod else Linear.from_constant(quotient)
        whole, rest = _divide_polynomial(dividend, divisor)
        if whole != ZERO:
            return self.divide_linear(is_mod, rest, divisor) + (ZERO if is_mod else whole)
        if is_mod and (congruent := self._find_congruent_dividend(dividend, divisor)):
            return self.divide_linear(True, congruent, divisor)
        common = gcd(divisor.content, divisor.offset)
        unit = divisor.divide_by(common)
        if common > 1 and (scaled := find_exact_quotient(dividend, unit)):
            return self._mod(scaled, common) * unit if is_mod else self._floordiv(scaled, common)
        if (common := gcd(common, dividend.content)) > 1:
            result = self.divide_linear(
                is_mod, dividend.divide_by(common), divisor.divide_by(common)
            )
            return result * common + dividend.offset % common if is_mod else result
        return dividend.mod(divisor) if is_mod else dividend.floordiv(divisor)

    def _get_unique_symbolic_quotient(
        self, dividend: Linear, divisor: Linear, fact: StridedInterval
    ) -> int | None:
        """Return 0 if `0 <= dividend < divisor`, -1 if `-divisor <= dividend < 0`, else None."""
        inner = dividend.atom
        if isinstance(inner, Division) and inner.is_mod and inner.divisor == divisor:
            return 0
        known = self._get_dividend_fact(dividend, divisor)
        if (quotient := _get_unique_quotient(known, fact.low or 1)) in (0, -1):
            return quotient
        if known.is_nonnegative and self._is_nonnegative(divisor - dividend - 1, divisor):
            return 0
        is_negative = known.high is not None and known.high < 0
        return -1 if is_negative and self._is_nonnegative(divisor + dividend, divisor) else None

    def _is_nonnegative(self, linear: Linear, divisor: Linear) -> bool:
        return self._get_dividend_fact(linear, divisor).is_nonnegative

    def recombine_digits(self, linear: Linear) -> Linear:
        """Return `linear` with adjacent digits merged."""
        while True:
            divisions = [atom for atom in linear.get_atoms() if isinstance(atom, Division)]
            joined = next(self._find_recombinations(linear, divisions), None) if divisions else None
            if joined is None:
                return linear
            linear = joined

    def _find_recombinations(self, linear: Linear, divisions: list[Division]) -> Iterator[Linear]:
        for atom in divisions:
            exchanged = self.exchange_division(linear, atom)
            # Only an exchange that introduces no new term keeps the digits separate.
            if exchanged and _is_recombination(linear, exchanged, atom):
                yield exchanged
        remainders = {
            monomial[0]: k
            for monomial, k in linear.terms
            if len(monomial) == 1 and isinstance(monomial[0], Division) and monomial[0].is_mod
        }
        for low, weight in remainders.items():
            for high, high_weight in remainders.items():
                radix = low.divisor.value
                if radix and high_weight == weight * radix and high != low:
                    # `(y mod b) * a + r` is `(y * a + r) mod (a * b)` for `0 <= r < a`.
                    whole = self.recombine_digits(high.dividend * radix + Linear.from_atoms(low))
                    if low not in whole.get_atoms():
                        pair = Linear.from_atoms(high) * radix + Linear.from_atoms(low)
                        merged = self.divide_linear(True, whole, high.divisor * radix)
                        joined = linear + (merged - pair) * weight
                        if count_divisions(joined) < count_divisions(linear):
                            yield joined

    def exchange_division(self, linear: Linear, atom: Division) -> Linear | None:
        """Rewrite `atom` in `linear` from `mod` to `floordiv`, or the reverse.

        This uses `x == (x floordiv c) * c + x mod c`. Return None if `atom` is a `floordiv` that is
        not multiplied by its divisor.
        """
        weight = linear.get_cofactor(atom)
        if atom.is_mod:
            quotient = self.divide_linear(False, atom.dividend, atom.divisor)
            return linear + weight * (
                atom.dividend - quotient * atom.divisor - Linear.from_atoms(atom)
            )
        multiple = find_exact_quotient(weight, atom.divisor)
        if multiple is None:
            return None
        remainder = self.divide_linear(True, atom.dividend, atom.divisor)
        return linear + multiple * (atom.dividend - remainder) - weight * Linear.from_atoms(atom)


def _separate_digits(linear: Linear) -> Linear:
    """Return `linear` with `x` as `(x floordiv c) * c + x mod c`, if it has that quotient."""
    for atom in linear.get_atoms():
        if isinstance(atom, Division) and not (atom.is_mod or atom.divisor.terms):
            (monomial, k), *_ = atom.dividend.terms
            weight, remainder = divmod(dict(linear.terms).get(monomial, 0), k)
            if weight and not remainder:
                digits = Linear.from_atoms(atom) * atom.divisor + atom.dividend.mod(atom.divisor)
                linear += (digits - atom.dividend) * weight
    return linear


def _is_narrow(fact: StridedInterval, divisor: int) -> bool:
    """Return whether `fact` spans so few multiples of `divisor` that a guard may leave one."""
    return fact.low is not None and fact.high is not None and fact.high - fact.low < 2 * divisor


def _is_recombination(before: Linear, after: Linear, atom: Division) -> bool:
    saved = count_divisions(before) - count_divisions(after)
    if saved == 0:  # `x - (x floordiv c) * c` is a digit too
        return not atom.is_mod and len(after.terms) < len(before.terms)
    inside = atom.dividend.get_atoms()
    changed = [monomial for monomial, _ in set(after.terms) - set(before.terms)]
    return saved > 0 and all(
        isinstance(each, Var) or each in inside for monomial in changed for each in monomial
    )


def count_divisions(linear: Linear) -> int:
    return sum(1 for _ in linear.walk_divisions())


def _get_unique_quotient(fact: StridedInterval, divisor: int) -> int | None:
    if fact.low is None or fact.high is None or fact.low // divisor != fact.high // divisor:
        return None
    return fact.low // divisor


def _interpolate_two_values(
    is_mod: bool, dividend: Linear, fact: StridedInterval, divisor: int
) -> Linear | None:
    """Return the division as a linear function if `dividend` has only two values."""
    if fact.low is None or fact.high != fact.low + dividend.content:
        return None
    first, second = (divmod(end, divisor)[is_mod] for end in (fact.low, fact.high))
    bit = (dividend - fact.low).divide_by(dividend.content)
    return bit * (second - first) + first


def find_exact_quotient(dividend: Linear, divisor: Linear) -> Linear | None:
    """Return `quotient` such that `quotient * divisor == dividend`, or None if none is found."""
    split = (
        _divide_polynomial(dividend, divisor)
        if divisor.terms
        else dividend.split_multiples(divisor.offset)
    )
    return split[0] if split[1] == ZERO else None


def _divide_polynomial(dividend: Linear, divisor: Linear) -> tuple[Linear, Linear]:
    """Return `whole` and `rest`, with few terms, such that `dividend == whole * divisor + rest`."""
    leading, scale = max(divisor.terms, key=lambda term: len(term[0]))
    whole, rest = ZERO, dividend
    for monomial, _ in dividend.terms:
        k = dict(rest.terms).get(monomial, 0)
        factors = _remove_factors(monomial, leading)
        if k and k % scale == 0 and factors is not None:
            step = Linear.from_atoms(*factors) * (k // scale)
            shorter = rest - step * divisor
            if len(shorter.terms) < len(rest.terms):
                whole, rest = whole + step, shorter
    return whole, rest


def _remove_factors(monomial: Monomial, factors: Monomial) -> Monomial | None:
    for atom in factors:
        if atom not in monomial:
            return None
        monomial = remove_factor(monomial, atom)
    return monomial
