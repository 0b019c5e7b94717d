"""A short notation for constraint contexts, and a concrete evaluator as the test oracle."""

import operator
import re

from mlir_lens.analysis.algebra.constraint_context import (
    ConstraintContext,
    Equal,
    Guard,
    Induction,
    Maximum,
    Minimum,
    Variable,
)
from mlir_lens.analysis.algebra.linear import Var, linearize_constraints, linearize_results
from mlir_lens.analysis.domains.integers.strided_interval import StridedInterval
from mlir_lens.parser.affine import Constant, Dim, Negation, Symbol, parse_map, parse_set

OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "floordiv": operator.floordiv,
    "ceildiv": lambda lhs, rhs: -(-lhs // rhs),
    "mod": operator.mod,
}


class Scope:
    """A constraint context from `;`-separated statements, each a definition or a guard:

    `n`    `n: multiple 16`    `n: 0..64`    `n = a * 16`    `n = min a, 4`    `n = max a, 4`
    `i = 0 to n by 16`    `if n >= 4`

    A definition may be followed by `: multiple 4`, or by a range.
    """

    def __init__(self, statements=""):
        self.statements, self.names, variables, guards = statements, [], [], []
        for statement in filter(None, map(str.strip, statements.split(";"))):
            if statement.startswith("if "):
                condition = parse_set(f"()[{', '.join(self.names)}] : ({statement[3:]})")
                [(value, is_equality)] = linearize_constraints(condition)
                guards.append(Guard(value, self.operands, is_equality))
                continue
            definition, _, fact = statement.partition(":")
            name, _, relation = definition.partition(" = ")
            variables.append(
                Variable(parse_fact(fact), self._parse_relation(relation), self.operands)
            )
            self.names.append(name.strip())
        self.constraint_context = ConstraintContext(tuple(variables), tuple(guards))

    def __repr__(self):
        return f"Scope({self.statements!r})"

    @property
    def operands(self):
        return tuple(range(len(self.names)))

    def parse_results(self, results):
        return parse_map(f"()[{', '.join(self.names)}] -> ({results})")

    def parse_linears(self, results):
        return linearize_results(self.parse_results(results))

    def _parse_relation(self, text):
        if loop := re.fullmatch(r"(.*) to (.*) by (.*)", text):
            lowers, uppers, [step] = map(self.parse_linears, loop.groups())
            return Induction(lowers, uppers, step)
        if text[:4] in ("min ", "max "):
            return (Minimum if text[:3] == "min" else Maximum)(self.parse_linears(text[4:]))
        return Equal(*self.parse_linears(text)) if text else None


def parse_fact(text):
    """`multiple 16`, `multiple 16 plus 3`, `0..64`, `1..`, or a congruence and a range."""
    modulus, remainder = re.search(r"multiple (\d+)(?: plus (\d+))?|$", text).groups()
    ends = re.search(r"(-?\d+)?\.\.(-?\d+)?|$", text).groups()
    return StridedInterval.from_bounds(
        int(modulus or 1), int(remainder or 0), *(end and int(end) for end in ends)
    )


class UndefinedDivisionError(Exception):
    """A divisor was not positive."""


def evaluate_division(name, lhs, rhs):
    if rhs <= 0:
        raise UndefinedDivisionError
    return OPERATORS[name](lhs, rhs)


def evaluate_expr(expr, dims, symbols):
    match expr:
        case Constant():
            return expr.value
        case Dim():
            return dims[expr.position]
        case Symbol():
            return symbols[expr.position]
        case Negation():
            return -evaluate_expr(expr.operand, dims, symbols)
    lhs, rhs = evaluate_expr(expr.lhs, dims, symbols), evaluate_expr(expr.rhs, dims, symbols)
    if expr.operator in "+-*":
        return OPERATORS[expr.operator](lhs, rhs)
    return evaluate_division(expr.operator, lhs, rhs)


def evaluate_linear(linear, values):
    total = linear.offset
    for monomial, term in linear.terms:
        for atom in monomial:
            if isinstance(atom, Var):
                term *= values[atom.number]
            else:
                operands = (
                    evaluate_linear(atom.dividend, values),
                    evaluate_linear(atom.divisor, values),
                )
                term *= evaluate_division("mod" if atom.is_mod else "floordiv", *operands)
        total += term
    return total


def assert_equal_at_random_points(before, after, random):
    """Wherever the map `before` is defined, `after` is too, and has the same results."""
    for magnitude in (3, 3, 10, 10, 10, 100, 100, 1000, 10**6, 10**12):
        dims = [random.randint(-magnitude, magnitude) for _ in before.dims]
        symbols = [random.randint(-2, magnitude) for _ in before.symbols]
        try:
            expected = [evaluate_expr(result, dims, symbols) for result in before.results]
        except UndefinedDivisionError:
            continue
        found = [evaluate_expr(result, dims, symbols) for result in after.results]
        assert found == expected, (before.text, after.text, dims, symbols)
