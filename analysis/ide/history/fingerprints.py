"""Compares closed forms by their values at pseudo-random points.

Unlike a normal form, this equates every spelling of an expression, such as `(x mod 32) mod 2` and
`x mod 2`, or a linearization of a delinearization and its input.
"""

from collections.abc import Hashable, Sequence
from operator import add, floordiv, mod, mul

from ...algebra.linear import Atom, Linear, TooLargeError, UndefinedError, Var

Fingerprint = tuple[int, ...]

_SAMPLE_COUNT = 24
_MAX_SAMPLE_BITS = 256


def create_variable(key: Hashable) -> Fingerprint:
    """Return positive samples of varied magnitude that depend only on `key`."""
    seed = hash(key)
    hashes = [hash((index, seed, index)) for index in range(_SAMPLE_COUNT)]
    return tuple([(abs(each) >> 8 + each % 41) + 1 for each in hashes])


def create_constant(number: int) -> Fingerprint:
    return (number,) * _SAMPLE_COUNT


def is_constant(fingerprint: Fingerprint) -> bool:
    return fingerprint.count(fingerprint[0]) == _SAMPLE_COUNT


def evaluate_linear(linear: Linear, variables: Sequence[Fingerprint]) -> Fingerprint:
    """Evaluate `linear` at each sample of `variables`. May raise `LinearError`."""
    total = create_constant(linear.offset)
    for monomial, coefficient in linear.terms:
        product = create_constant(coefficient)
        for atom in monomial:
            product = tuple(map(mul, product, _evaluate_atom(atom, variables)))
        total = tuple(map(add, total, product))
    if max(map(abs, total)).bit_length() > _MAX_SAMPLE_BITS:
        raise TooLargeError
    return total


def _evaluate_atom(atom: Atom, variables: Sequence[Fingerprint]) -> Fingerprint:
    if isinstance(atom, Var):
        return variables[atom.number]
    divisor = evaluate_linear(atom.divisor, variables)
    if min(divisor) <= 0:
        raise UndefinedError
    return tuple(
        map(mod if atom.is_mod else floordiv, evaluate_linear(atom.dividend, variables), divisor)
    )
