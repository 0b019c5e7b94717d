"""Simplified maps are equivalent, cheaper, idempotent, and have fewer divisions than MLIR's."""

from functools import partial
from random import Random

import pytest
import z3

from benchmarks.simplifier import GENERATORS, count_divisions, simplify_with_mlir
from mlir_lens.analysis.algebra.constraint_context import ConstraintContext, Guard, Variable
from mlir_lens.analysis.algebra.cost import compute_cost
from mlir_lens.analysis.algebra.linear import linearize_expr
from mlir_lens.analysis.algebra.text import simplify_text
from mlir_lens.analysis.domains.integers.strided_interval import StridedInterval
from mlir_lens.analysis.rewrites.reduction import MapRole, reduce_by_identities, reduce_structure
from mlir_lens.parser.affine import Binary, Constant, Dim, Negation, Symbol, parse_map
from tests.support.programs.large_maps import generate_expression
from tests.support.tools import require_program

from .expressions import generate_map, generate_reshape_chain
from .support import OPERATORS, assert_equal_at_random_points

# Narrow, so that z3 decides divisions quickly and small constants overflow.
BIT_WIDTH = 8

SEMI_AFFINE = partial(generate_map, symbols=("s0", "s1", "(s0 + 1)", "(s1 * 2)", "(s0 * s1)"))


def generate_rewrites(generate, count):
    random = Random(0)
    return [(text, simplify_text(text)) for text in (generate(random) for _ in range(count))]


def to_bit_vector(expr, width, conditions):
    """Return the value that the lowered `expr` computes.

    Appends to `conditions` that no operation overflows and that every divisor is positive.
    """
    match expr:
        case Constant():
            conditions.append(z3.BoolVal(abs(expr.value) < 2 ** (width - 1)))
            return z3.BitVecVal(expr.value, width)
        case Dim() | Symbol():
            return z3.BitVec(f"{type(expr).__name__}{expr.position}", width)
        case Negation():
            return to_bit_vector(Binary("-", Constant(0), expr.operand), width, conditions)
    lhs, rhs = (to_bit_vector(side, width, conditions) for side in (expr.lhs, expr.rhs))
    if expr.operator in "+-*":
        result = OPERATORS[expr.operator](lhs, rhs)
        exact = OPERATORS[expr.operator](z3.SignExt(width, lhs), z3.SignExt(width, rhs))
        conditions.append(z3.SignExt(width, result) == exact)
        return result
    conditions.append(rhs > 0)
    if expr.operator == "mod":
        remainder = z3.SRem(lhs, rhs)
        return z3.If(remainder < 0, remainder + rhs, remainder)
    if expr.operator == "floordiv":
        return z3.If(lhs < 0, -1 - (-1 - lhs) / rhs, lhs / rhs)
    conditions.append(lhs != -(2 ** (width - 1)))
    return z3.If(lhs <= 0, -(-lhs / rhs), (lhs - 1) / rhs + 1)


def can_differ(before, after, width, preconditions=()):
    """Return whether `after` differs from `before` in `width`-bit code, where that is defined."""
    conditions = list(preconditions)
    solver = z3.SolverFor("QF_BV")
    solver.add(to_bit_vector(before, width, conditions) != to_bit_vector(after, width, []))
    solver.add(conditions)
    return solver.check() != z3.unsat


@pytest.mark.parametrize(
    ("generate", "count"),
    [
        (generate_map, 80),
        (partial(SEMI_AFFINE, depth=2), 40),
        (partial(generate_reshape_chain, sizes=(2, 3, 4), rounds=1), 20),
        (lambda random: f"(d0, d1) -> ({generate_expression(random, (3, 4, 12, 37), 2)})", 60),
    ],
    ids=["depth 4", "semi", "reshape", "moduli"],
)
def test_z3_proves_the_rewrites_on_bit_vectors(generate, count):
    random, change_count = Random(0), 0
    for _ in range(count):
        before = parse_map(generate(random))
        reduction = reduce_by_identities(before, BIT_WIDTH)
        if reduction and reduction.is_change:
            change_count += 1
            assert not can_differ(*before.results, *reduction.items, BIT_WIDTH), before.text
    assert change_count >= count // 10


@pytest.mark.parametrize(
    ("template", "guard_template"),
    [
        ("(d0 * {a} + d1) {operator} {b}", "0"),
        ("(d0 floordiv {c}) ceildiv {a} + (d0 + {a}) floordiv {b}", "0"),
        ("(d0 + (d0 floordiv {b}) * {a}) {operator} ({a} + {b})", "{a} - d0 mod {b}"),
        (
            "(d0 * 4 + d1 + (d0 floordiv 3) * ({b} - 12)) {operator} {b}",
            "{b} - 1 - (d0 mod 3) * 4 - d1",
        ),
    ],
)
def test_z3_proves_the_rewrites_that_use_facts_and_guards(template, guard_template):
    random, change_count, width = Random(0), 0, BIT_WIDTH
    for _ in range(25):
        fields = {
            name: random.randint(2, limit) for name, limit in zip("abc", (20, 11, 4), strict=True)
        }
        fields["operator"] = random.choice(("floordiv", "ceildiv", "mod"))
        before = parse_map(f"(d0, d1) -> ({template.format(**fields)})")
        (guard,) = parse_map(f"(d0, d1) -> ({guard_template.format(**fields)})").results
        steps, counts = (
            (random.choice((1, 1, 2, 4)), 1),
            (random.choice((1, 2, 9)), random.randint(1, 3)),
        )
        preconditions, variables = [to_bit_vector(guard, width, []) >= 0], []
        for position, (step, count) in enumerate(zip(steps, counts, strict=True)):
            value = to_bit_vector(Dim(position), width, [])
            preconditions += value >= 0, value <= step * count, z3.SRem(value, step) == 0
            variables.append(Variable(StridedInterval(step, 0, 0, step * count)))
        context = ConstraintContext(tuple(variables), (Guard(linearize_expr(guard, 2), (0, 1)),))
        reduction = reduce_structure(before, MapRole.EACH, context, (0, 1), width)
        if reduction and reduction.is_simpler:
            change_count += 1
            assert not can_differ(*before.results, *reduction.items, width, preconditions), (
                before.text
            )
    assert change_count > 3


@pytest.mark.parametrize("result", ["(d0 + 3) floordiv 4", "((d0 mod 7) * 3) mod 7"])
def test_z3_refutes_rewrites_that_hold_only_over_the_integers(result):
    before = parse_map(f"(d0) -> ({result})")
    assert can_differ(*before.results, *reduce_by_identities(before, None).items, BIT_WIDTH)


@pytest.mark.parametrize("generate", [*GENERATORS.values(), SEMI_AFFINE], ids=[*GENERATORS, "semi"])
def test_results_are_equal_cheaper_and_idempotent(generate):
    random = Random(0)
    for before, after in generate_rewrites(generate, 20 if "reshape" in repr(generate) else 60):
        old, new = parse_map(before), parse_map(after)
        assert_equal_at_random_points(old, new, random)
        assert before == after or compute_cost(*new.results) < compute_cost(*old.results), before
        assert simplify_text(after) == after, before


@pytest.mark.parametrize(
    ("generate", "count", "ratio"), [(generate_reshape_chain, 40, 0.4), (generate_map, 150, 0.8)]
)
def test_fewer_divisions_than_mlir_leaves(generate, count, ratio):
    before, after = zip(*generate_rewrites(generate, count), strict=True)
    theirs = simplify_with_mlir(before, require_program("mlir-opt-22"))
    assert count_divisions(" ".join(after)) <= ratio * count_divisions(theirs)


def test_mlir_parses_semi_affine_results():
    results = [after for _, after in generate_rewrites(SEMI_AFFINE, 100)]
    assert simplify_with_mlir(results, require_program("mlir-opt-22")).count("affine_map") == len(
        results
    )
