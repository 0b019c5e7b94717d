"""The linear normal form: a constant plus a sum of monomials with integer coefficients.

A monomial is a product of atoms, usually a single one. An atom is a numbered variable, or a
`floordiv` or `mod` of two linear forms. `x ceildiv c` is stored as `(x - 1) floordiv c + 1`.

All types are tuples, for fast hashing and comparison. The constructors apply only identities that
need no facts and lose no precision; `mixed_radix.py` has those that need facts.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from math import gcd
from typing import NamedTuple

from ...parser.affine import (
    AffineMap,
    Constant,
    Constraint,
    Dim,
    Expr,
    IntegerSet,
    Negation,
    Operator,
    Symbol,
)

MAX_SIZE = 2000
"""The maximum number of atoms in a linear form, including those inside divisions."""

MAX_NESTING = 24
"""The maximum nesting depth of divisions, which bounds every recursion over a linear form."""

MAX_DEGREE = 16
"""The maximum number of atoms in a monomial."""

MAX_COEFFICIENT_BITS = 512


class LinearError(Exception):
    """The result cannot be represented as a linear form."""


class UndefinedError(LinearError):
    """A divisor is zero or negative, which is undefined in an affine map."""


class TooLargeError(LinearError):
    """A linear form would exceed a size limit."""


class Var(NamedTuple):
    number: int


class Division(NamedTuple):
    nesting: int
    size: int
    is_mod: bool
    dividend: "Linear"
    divisor: "Linear"


Atom = Var | Division
Monomial = tuple[Atom, ...]
Term = tuple[Monomial, int]


class Linear(NamedTuple):
    """A linear form. Operators accept a `Linear` or an `int`, and may raise `LinearError`."""

    terms: tuple[Term, ...]  # sorted, with no zero coefficient
    offset: int

    @staticmethod
    def from_constant(value: int) -> "Linear":
        return Linear((), value)

    @staticmethod
    def from_variable(number: int) -> "Linear":
        return Linear.from_atoms(Var(number))

    @staticmethod
    def from_atoms(*atoms: Atom) -> "Linear":
        """Return the product of `atoms`, which must be sorted."""
        return Linear(((atoms, 1),), 0) if atoms else Linear((), 1)

    @staticmethod
    def from_weighted_sum(parts: Iterable[tuple["Linear", int]], offset: int = 0) -> "Linear":
        """Return `offset` plus the sum of each form in `parts` times its weight."""
        total: dict[Monomial, int] = {}
        for part, weight in parts:
            offset += part.offset * weight
            for monomial, coefficient in part.terms:
                total[monomial] = total.get(monomial, 0) + coefficient * weight
        return Linear(tuple(sorted([term for term in total.items() if term[1]])), offset)

    @property
    def value(self) -> int | None:
        """The constant value, or None if there are terms."""
        return None if self.terms else self.offset

    @property
    def atom(self) -> Atom | None:
        """The atom that this form consists of, or None if it is not a single atom."""
        match self.terms:
            case (((atom,), 1),) if not self.offset:
                return atom
        return None

    @property
    def content(self) -> int:
        """The greatest common divisor of the coefficients."""
        return gcd(*[coefficient for _, coefficient in self.terms])

    @property
    def size(self) -> int:
        return sum([1 if isinstance(atom, Var) else atom.size for atom in self.get_atoms()])

    def get_atoms(self) -> list[Atom]:
        """Return the top-level atoms, excluding those nested in divisions."""
        return [atom for monomial, _ in self.terms for atom in monomial]

    def walk_divisions(self) -> Iterator[Division]:
        """Yield every occurrence of a division, including nested ones."""
        for atom in self.get_atoms():
            if isinstance(atom, Division):
                yield atom
                yield from atom.dividend.walk_divisions()
                yield from atom.divisor.walk_divisions()

    def get_cofactor(self, atom: Atom) -> "Linear":
        """Return the multiplier of `atom`: `s + 2` for `x` in `x * s + x * 2 + y`."""
        terms = [term for term in self.terms if atom in term[0]]
        return Linear.from_weighted_sum(
            (Linear.from_atoms(*remove_factor(monomial, atom)), k) for monomial, k in terms
        )

    def walk_variables(self) -> Iterator[int]:
        """Yield the index of the variable at every occurrence, including nested ones."""
        for atom in self.get_atoms():
            if isinstance(atom, Var):
                yield atom.number
            else:
                yield from atom.dividend.walk_variables()
                yield from atom.divisor.walk_variables()

    def __add__(self, other: "Linear | int") -> "Linear":  # type: ignore[override]
        if isinstance(other, int):
            return Linear(self.terms, self.offset + other)
        if not (self.terms and other.terms):
            return Linear(self.terms or other.terms, self.offset + other.offset)
        return Linear.from_weighted_sum(((self, 1), (other, 1)))

    def __sub__(self, other: "Linear | int") -> "Linear":
        if isinstance(other, int):
            return Linear(self.terms, self.offset - other)
        return Linear.from_weighted_sum(((self, 1), (other, -1)))

    def __neg__(self) -> "Linear":
        return self * -1

    def __mul__(self, other: "Linear | int") -> "Linear":  # type: ignore[override]
        if not isinstance(other, int):
            if self.terms and other.terms:
                return _multiply_linear(self, other)
            return other * self.offset if other.terms else self * other.offset
        if other in (0, 1):
            return self if other else ZERO
        terms = tuple([(monomial, _check_coefficient(k * other)) for monomial, k in self.terms])
        return Linear(terms, _check_coefficient(self.offset * other))

    def __rmul__(self, other: int) -> "Linear":  # type: ignore[override]
        return self * other  # the inherited operator would repeat the tuple

    def divide_by(self, factor: int) -> "Linear":
        """Divide by `factor`, which must divide `content`, rounding the offset down."""
        terms = tuple([(monomial, k // factor) for monomial, k in self.terms])
        return Linear(terms, self.offset // factor)

    def split_multiples(self, divisor: int) -> tuple["Linear", "Linear"]:
        """Return `whole` and `rest`, with disjoint terms, so this is `whole * divisor + rest`."""
        whole = tuple([(monomial, k // divisor) for monomial, k in self.terms if not k % divisor])
        rest = tuple([term for term in self.terms if term[1] % divisor])
        return Linear(whole, self.offset // divisor), Linear(rest, self.offset % divisor)

    def floordiv(self, divisor: "Linear | int") -> "Linear":
        divisor = _check_divisor(divisor)
        if divisor.terms:
            return _create_division(False, self, divisor)
        whole, rest = self.split_multiples(divisor.offset)
        if not rest.terms:
            return whole
        common = gcd(rest.content, divisor.offset)
        return whole + _create_division(False, rest.divide_by(common), divisor.divide_by(common))

    def ceildiv(self, divisor: "Linear | int") -> "Linear":
        return (self - 1).floordiv(divisor) + 1

    def mod(self, divisor: "Linear | int") -> "Linear":
        divisor = _check_divisor(divisor)
        if divisor.terms:
            return _create_division(True, self, divisor)
        rest = self.split_multiples(divisor.offset)[1]
        if not rest.terms:
            return rest
        common = gcd(rest.content, divisor.offset)
        digit = _create_division(True, rest.divide_by(common), divisor.divide_by(common))
        return digit * common + rest.offset % common

    def substitute_variables(self, values: Sequence["Linear"]) -> "Linear":
        """Return this form with variable i replaced by `values[i]`."""

        def replace_atom(atom: Atom) -> Linear:
            if isinstance(atom, Var):
                return values[atom.number]
            divide = Linear.mod if atom.is_mod else Linear.floordiv
            return divide(
                atom.dividend.replace_atoms(replace_atom), atom.divisor.replace_atoms(replace_atom)
            )

        return self.replace_atoms(replace_atom)

    def replace_atoms(self, replace_atom: Callable[[Atom], "Linear"]) -> "Linear":
        """Return this form with each top-level atom replaced by `replace_atom(atom)`."""
        parts = []
        for monomial, coefficient in self.terms:
            product = replace_atom(monomial[0])
            for atom in monomial[1:]:
                product *= replace_atom(atom)
            parts.append((product, coefficient))
        if len(parts) == 1:
            return parts[0][0] * parts[0][1] + self.offset
        result = Linear.from_weighted_sum(parts, self.offset)
        if result.size > MAX_SIZE:
            raise TooLargeError
        return result


ZERO = Linear.from_constant(0)


def remove_factor(monomial: Monomial, atom: Atom) -> Monomial:
    """Return `monomial` with one occurrence of `atom` removed."""
    index = monomial.index(atom)
    return monomial[:index] + monomial[index + 1 :]


def _check_coefficient(coefficient: int) -> int:
    if coefficient.bit_length() > MAX_COEFFICIENT_BITS:
        raise TooLargeError
    return coefficient


def _multiply_linear(lhs: Linear, rhs: Linear) -> Linear:
    degree = sum(max(len(monomial) for monomial, _ in side.terms) for side in (lhs, rhs))
    if degree > MAX_DEGREE or lhs.size * len(rhs.terms) + rhs.size * len(lhs.terms) > MAX_SIZE:
        raise TooLargeError
    parts = [
        (Linear.from_atoms(*sorted(left + right)), _check_coefficient(a * b))
        for left, a in (*lhs.terms, ((), lhs.offset))
        for right, b in (*rhs.terms, ((), rhs.offset))
    ]
    return Linear.from_weighted_sum(parts)


def _check_divisor(divisor: Linear | int) -> Linear:
    if isinstance(divisor, int):
        divisor = Linear.from_constant(divisor)
    if not divisor.terms and divisor.offset <= 0:
        raise UndefinedError
    return divisor


def _create_division(is_mod: bool, dividend: Linear, divisor: Linear) -> Linear:
    nesting, size = 1, 1
    for atom in dividend.get_atoms() + divisor.get_atoms():
        if isinstance(atom, Var):
            size += 1
        else:
            nesting, size = max(nesting, atom.nesting + 1), size + atom.size
    if nesting > MAX_NESTING or size > MAX_SIZE:
        raise TooLargeError
    return Linear.from_atoms(Division(nesting, size, is_mod, dividend, divisor))


OPERATIONS: dict[Operator, Callable[[Linear, Linear], Linear]] = {
    "+": Linear.__add__,
    "-": Linear.__sub__,
    "*": Linear.__mul__,
    "floordiv": Linear.floordiv,
    "ceildiv": Linear.ceildiv,
    "mod": Linear.mod,
}


def linearize_expr(expr: Expr, dim_count: int) -> Linear | None:
    """Return the linear form of `expr`, whose variables index the dims and then the symbols.

    Return None if a constant divisor is not positive, or a size limit is exceeded.
    """
    try:
        return _linearize_recursively(expr, dim_count)
    except LinearError:
        return None


def _linearize_recursively(expr: Expr, dim_count: int) -> Linear:
    match expr:
        case Constant():
            return Linear.from_constant(expr.value)
        case Dim():
            return Linear.from_variable(expr.position)
        case Symbol():
            return Linear.from_variable(dim_count + expr.position)
        case Negation():
            return -_linearize_recursively(expr.operand, dim_count)
    operation = OPERATIONS[expr.operator]
    return operation(
        _linearize_recursively(expr.lhs, dim_count), _linearize_recursively(expr.rhs, dim_count)
    )


@lru_cache(4096)
def linearize_results(affine_map: AffineMap) -> tuple[Linear | None, ...]:
    return tuple(linearize_expr(result, len(affine_map.dims)) for result in affine_map.results)


def linearize_constraint(constraint: Constraint, dim_count: int) -> tuple[Linear | None, bool]:
    """Return `(value, is_equality)`, where `constraint` is `value >= 0` or `value == 0`."""
    lhs, rhs = linearize_expr(constraint.lhs, dim_count), linearize_expr(constraint.rhs, dim_count)
    if constraint.relation == "<=":
        lhs, rhs = rhs, lhs
    return None if lhs is None or rhs is None else lhs - rhs, constraint.relation == "=="


@lru_cache(1024)
def linearize_constraints(integer_set: IntegerSet) -> tuple[tuple[Linear | None, bool], ...]:
    return tuple(
        linearize_constraint(each, len(integer_set.dims)) for each in integer_set.constraints
    )
