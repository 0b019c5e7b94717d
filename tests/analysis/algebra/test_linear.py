from random import Random

import pytest

from mlir_lens.analysis.algebra.linear import Linear, linearize_constraints, linearize_results
from mlir_lens.parser.affine import parse_map, parse_set

from .expressions import generate_map
from .support import evaluate_expr, evaluate_linear


def parse_linears(results):
    return linearize_results(parse_map(f"(x, y)[s] -> ({results})"))


@pytest.mark.parametrize(
    "pair",
    [
        "x + y - x, y",
        "(x + 1) * (s + 2), s * x + x * 2 + s + 2",
        "(x * 8 + y) floordiv 4, x * 2 + y floordiv 4",
        "(x * 4 + 3) floordiv 8, x floordiv 2",
        "x ceildiv 4, (x + 3) floordiv 4",
        "(x * 2 + 9) mod 4, (x mod 2) * 2 + 1",
        "-7 floordiv 2 + -7 ceildiv 2 + -7 mod 2, -6",
    ],
)
def test_equal_linear_forms(pair):
    first, second = parse_linears(pair)
    assert first == second is not None


@pytest.mark.parametrize(
    "expression",
    ["x mod 0", "x floordiv -2", "x ceildiv (s - s)", "s" + " * s" * 20, "x" + " mod s" * 30],
)
def test_expression_without_linear_form(expression):
    assert parse_linears(expression) == (None,)


def test_symbols_are_numbered_after_dims():
    assert parse_linears("s, 2 * y") == (Linear.from_variable(2), 2 * Linear.from_variable(1))


def test_constraints_are_against_zero():
    x = Linear.from_variable(0)
    constraints = linearize_constraints(parse_set("(x) : (x >= 2, x <= 9, 3 == x)"))
    assert constraints == ((x - 2, False), (-x + 9, False), (-x + 3, True))


def test_substitution_recomputes_divisions():
    quotient, *operands = parse_linears("x floordiv s, y * 8, 0, 4")
    assert quotient.substitute_variables(operands) == parse_linears("y * 2")[0]


def test_linear_form_evaluates_like_its_expression():
    random = Random(0)
    for _ in range(300):
        parsed = parse_map(generate_map(random, symbols=("s0", "(s1 + 1)")))
        dims = [random.randint(-50, 50) for _ in parsed.dims]
        symbols = [random.randint(1, 9) for _ in parsed.symbols]
        expected = evaluate_expr(parsed.results[0], dims, symbols)
        assert evaluate_linear(linearize_results(parsed)[0], dims + symbols) == expected
