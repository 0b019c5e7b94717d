"""Every fact proved from a random constraint context holds for each satisfying assignment."""

from random import Random

import pytest

from mlir_lens.analysis.algebra.queries import is_consistent, prove_extremum, prove_fact
from mlir_lens.analysis.algebra.simplify import Simplifier
from mlir_lens.parser.affine import parse_set

from .scopes import generate_scope, generate_term, sample_assignments
from .support import UndefinedDivisionError, evaluate_expr

SEEDS = range(8)
SCOPES_PER_SEED = 30


def evaluate_defined_rows(expressions, rows):
    """The values of `expressions` for each row on which they all have one."""
    for row in rows:
        try:
            yield row, [evaluate_expr(expr, (), row) for expr in expressions]
        except UndefinedDivisionError:
            continue


def check_facts(scope, rows, random):
    text = generate_term(random, scope.names, random.randint(1, 3))
    [linear] = scope.parse_linears(text)
    fact = linear and prove_fact(linear, scope.operands, scope.constraint_context)
    for row, [value] in evaluate_defined_rows(scope.parse_results(text).results, rows):
        assert fact and fact.contains_value(value), (scope, text, row)


def check_extremum(scope, rows, random):
    text = ", ".join(generate_term(random, scope.names) for _ in range(random.randint(2, 4)))
    linears, pick = scope.parse_linears(text), random.choice((min, max))
    found = all(linears) and prove_extremum(
        pick is min, linears, scope.operands, scope.constraint_context
    )
    for row, values in evaluate_defined_rows(scope.parse_results(text).results, rows):
        assert found.fact.contains_value(pick(values)), (scope, text, row)
        assert pick(values[index] for index in found.possible_indices) == pick(values), (
            scope,
            text,
            row,
        )
        assert all(map(type(found.fact).contains_value, found.result_facts, values)), (
            scope,
            text,
            row,
        )


def check_simplified_expression(scope, rows, random):
    text = generate_term(random, scope.names, random.randint(2, 4))
    [before] = scope.parse_results(text).results
    after = Simplifier(0, scope.constraint_context, scope.operands).simplify_expr(before)
    for row, [value] in evaluate_defined_rows([before], rows):
        assert evaluate_expr(after, (), row) == value, (scope, text, row)


def check_simplified_constraints(scope, rows, random):
    text = ", ".join(
        f" {random.choice(('>=', '>=', '<=', '=='))} ".join(
            generate_term(random, scope.names) for _ in range(2)
        )
        for _ in range(random.randint(1, 3))
    )
    before = parse_set(f"()[{', '.join(scope.names)}] : ({text})")
    after = Simplifier(0, scope.constraint_context, scope.operands).simplify_constraints(
        before.constraints
    )
    for row, _ in evaluate_defined_rows(before.expressions, rows):
        assert is_satisfied(after, row) == is_satisfied(before.constraints, row), (scope, text, row)


def is_satisfied(constraints, row):
    signs = {">=": (0, 1), "<=": (-1, 0), "==": (0,)}
    gaps = [
        evaluate_expr(each.lhs, (), row) - evaluate_expr(each.rhs, (), row) for each in constraints
    ]
    return all(
        (gap > 0) - (gap < 0) in signs[each.relation]
        for each, gap in zip(constraints, gaps, strict=True)
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_proved_facts_hold(seed):
    random, checked = Random(seed), 0
    while checked < SCOPES_PER_SEED:
        scope = generate_scope(random)
        rows = sample_assignments(scope.constraint_context, random)
        if not rows:
            continue
        checked += 1
        assert is_consistent(scope.constraint_context), scope
        for _ in range(2):
            check_facts(scope, rows, random)
            check_extremum(scope, rows, random)
        check_simplified_expression(scope, rows, random)
        check_simplified_constraints(scope, rows, random)
