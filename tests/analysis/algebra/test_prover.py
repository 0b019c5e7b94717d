import pytest

from mlir_lens.analysis.algebra.constraint_context import Maximum, Minimum
from mlir_lens.analysis.algebra.queries import is_consistent, prove_extremum, prove_fact

from .support import Scope, parse_fact


def prove_expression_fact(statements, expression):
    scope = Scope(statements)
    return prove_fact(*scope.parse_linears(expression), scope.operands, scope.constraint_context)


def get_possible_results(statements, op):
    """Return the non-dominated results of `min a, b` or `max a, b`, as text."""
    scope, results = Scope(statements), op[4:]
    found = prove_extremum(
        op[:3] == "min", scope.parse_linears(results), scope.operands, scope.constraint_context
    )
    return ", ".join(results.split(", ")[index] for index in found.possible_indices)


FULL_TILES = [
    ("i = 0 to 128 by 16", "min 16, 128 - i", "16"),
    ("n: multiple 16; i = 0 to n by 16", "min n - i, 16", "16"),
    ("n: multiple 48; i = 0 to n by 12", "min n - i, 12", "12"),
    ("a; n = a * 16; i = 0 to n by 16", "min n - i, 16", "16"),
    ("a; n = (a ceildiv 7) * 7; i = 0 to n by 7", "min n - i, 7", "7"),
    ("m; n = m: multiple 16; i = 0 to n by 16", "min m - i, 16", "16"),
    ("m; n = m - m mod 16; i = 0 to n by 16", "min m - i, 16", "16"),
    ("n; i = 0 to n - 15 by 16", "min n - i, 16", "16"),
    ("n: multiple 8 plus 3; i = 3 to n by 8", "min n - i, 8", "8"),
    ("a; b; n = a + b * 8; i = a to n by 8", "min n - i, 8", "8"),
    ("n: multiple 16; i = 0 to n by 16", "min i + 16, n", "i + 16"),
    ("n: multiple 16; i = 0 to n by 16", "max i - n, -16", "-16"),
    ("n; i = 0 to n by 16", "max n - i, 0", "n - i"),
    ("i = 0 to 10 by 16", "min 10 - i, 16", "10 - i"),
    # Nested
    (
        "n: multiple 16; i = 0 to n by 64; s = min n - i, 64; j = 0 to s by 16",
        "min s - j, 16",
        "16",
    ),
    ("n: multiple 6; i = 0 to n by 24; j = 0 to n - i, 24 by 6", "min n - i - j, 6", "6"),
    ("n: multiple 4; i = 0 to n by 32; e = min i + 32, n; j = i to e by 4", "min e - j, 4", "4"),
    ("n: multiple 64; i = 0 to n by 64; j = 0 to 64 by 8", "min n - i - j, 8", "8"),
    ("a: multiple 4; n: multiple 4; i = a, 0 to n by 4", "min n - i, 4", "4"),
    # Normalised
    ("n: multiple 12; i = 0 to n ceildiv 12 by 1", "min n - i * 12, 12", "12"),
    ("n: multiple 12; c = (n + 11) floordiv 12; i = 0 to c by 1", "min n - i * 12, 12", "12"),
    ("n; i = 0 to n floordiv 12 by 1", "min n - i * 12, 12", "12"),
    ("n: multiple 8; c = n ceildiv 8; t = 0 to c by 1", "min n - t * 8, 8", "8"),
    # Distributed
    ("id; count; i = id * 12 to 180 by count * 12", "min 180 - i, 12", "12"),
    ("id; count; n: multiple 24; i = id * 8 to n by count * 8", "min n - i, 8", "8"),
    ("id; c; n: multiple 5; i = id to n ceildiv 5 by c", "min n - i * 5, 5", "5"),
    ("id: 0..1; i = id * 16 to 100 by 64", "min 100 - i, 16", "16"),
    # Symbolic tile sizes
    ("a; t; n = a * t; i = 0 to n by t", "min n - i, t", "t"),
    ("a; v: 1..; t = v * 4; n = a * t; i = 0 to n by t", "min t, n - i", "t"),
    ("m; t; n = (m ceildiv t) * t; i = 0 to n by t", "min n - i, t", "t"),
    ("m; t; n = m - m mod t; i = 0 to n by t", "min n - i, t", "t"),
    ("a; t; n = a * t; i = 0 to n ceildiv t by 1", "min n - i * t, t", "t"),
    ("n; t; i = 0 to n floordiv t by 1", "min n - i * t, t", "t"),
    ("a; t; id; c: 1..; i = id * t to a * t by c * t", "min a * t - i, t", "t"),
    ("t; j = 0 to t * 4 by t", "min t * 4 - j, t", "t"),
    # Guarded
    ("n; i = 0 to n by 16; if n mod 16 == 0", "min n - i, 16", "16"),
    ("n; t; i = 0 to n by t; if n mod t == 0", "min n - i, t", "t"),
    ("n; i = 0 to n by 16; if i + 16 <= n", "min n - i, 16", "16"),
]


@pytest.mark.parametrize(("statements", "op", "expected_result"), FULL_TILES)
def test_full_tile(statements, op, expected_result):
    assert get_possible_results(statements, op) == expected_result


@pytest.mark.parametrize(
    ("statements", "op"),
    [
        ("n; i = 0 to n by 16", "min n - i, 16"),
        ("n: multiple 8; i = 0 to n by 16", "min n - i, 16"),
        ("n: multiple 16; i = 0 to n by 8", "min n - i, 16"),
        ("n: multiple 16; i = 1 to n by 16", "min n - i, 16"),
        ("i = 0 to 100 by 16", "min 100 - i, 16"),
        ("n; i = 0 to n ceildiv 12 by 1", "min n - i * 12, 12"),
        ("n; t; i = 0 to n by t", "min n - i, t"),
        ("id; c; i = id * 12 to 180 by c * 6", "min 180 - i, 12"),
        # With both negative the step is still positive.
        ("a; t; c; i = 0 to a * t by c * t", "max i - a * t, t * 2"),
        ("x; y", "min x, y"),
        ("x", "min x floordiv 4, x floordiv 8"),
        # Nothing follows from a loop that never runs.
        ("n; x; i = n to n by 1", "min i, x"),
    ],
)
def test_no_result_is_dominated(statements, op):
    assert get_possible_results(statements, op) == op[4:]


@pytest.mark.parametrize(
    ("op", "expected_results"),
    [
        ("min x, x + 64", "x"),
        ("max x, x - 64", "x"),
        ("min x, x", "x"),
        ("min 4, 8, x", "4, x"),
        ("min x mod 4, 4", "x mod 4"),
        ("min x mod 4, 3", "x mod 4"),
        ("max x mod 4, 0", "x mod 4"),
        ("min x, (x floordiv 4) * 4", "(x floordiv 4) * 4"),
        ("min x floordiv 4, x ceildiv 4", "x floordiv 4"),
        ("min x, y, (x + y) floordiv 2", "x, y"),
        ("max x, y, (x + y) ceildiv 2", "x, y"),
        ("min x mod y, y", "x mod y"),
        ("min thread, 64", "thread"),
        ("min (x * 4) mod 2 + 3, 3", "(x * 4) mod 2 + 3"),
        ("min eight, 8", "8"),
    ],
)
def test_dominated_results(op, expected_results):
    assert get_possible_results("x; y; thread: 0..63; eight: 8..8", op) == expected_results


@pytest.mark.parametrize(
    ("statements", "expression", "fact"),
    [
        ("x: multiple 8", "x * 4 + 16", "multiple 32 plus 16"),
        ("x: multiple 20", "x floordiv 3", ""),
        ("x: multiple 64", "x ceildiv 4", "multiple 16"),
        ("x", "x - (x floordiv 24) * 24 + 3", "3..26"),
        ("x", "x - (x ceildiv 6) * 6", "-5..0"),
        ("x", "x - x mod 8", "multiple 8"),
        ("x", "(x mod 12) * 10", "multiple 10 0..110"),
        ("s", "(s + 2) floordiv (s + 2) + (s + 2) ceildiv (s + 2) + (s + 2) mod (s + 2)", "2..2"),
        ("x; s", "(x * s) mod s", "0..0"),
        ("x; s", "x - (x floordiv s) * s", "0.."),
        ("x", "x * x", "0.."),
        ("n; i = 0 to n by 16", "n - i", "1.."),
        ("n; i = 0 to n by 16; e = min i + 16, n", "e - i", "1..16"),
        ("n; t; i = 0 to n ceildiv t by 1", "n - i * t", "1.."),
        ("i = 0 to 100 by 16", "i", "multiple 16 0..96"),
        ("a; b: 0..7; x = a * 32 + b", "x floordiv 8", "multiple 4"),
        ("x; if x mod 8 == 3; if x >= 0", "x", "multiple 8 plus 3 3.."),
        ("x; y = x + 3", "y - x", "3..3"),
    ],
)
def test_fact(statements, expression, fact):
    assert prove_expression_fact(statements, expression) == parse_fact(fact)


@pytest.mark.parametrize(
    ("statements", "expression"),
    [
        ("x; s: 0..0", "x floordiv s"),
        ("x; s: ..0", "(x * s) mod s"),
        ("x; y = x", "4 mod (x - y)"),
    ],
)
def test_non_positive_divisor_yields_no_fact(statements, expression):
    assert prove_expression_fact(statements, expression) is None


def test_partial_tile_has_the_facts_of_both_results():
    scope = Scope("t = 0 to 11 by 1")
    found = prove_extremum(
        True, scope.parse_linears("48, 500 - t * 48"), scope.operands, scope.constraint_context
    )
    assert (found.fact.divisor, found.fact.low, found.fact.high) == (4, 20, 48)
    assert found.result_facts == (parse_fact("48..48"), parse_fact("multiple 48 plus 20 20..500"))


def test_contradictions_are_detected():
    assert is_consistent(Scope("n; i = 0 to n by 4; if i >= 8").constraint_context)
    assert not is_consistent(Scope("n; i = 0 to n by 4; if i >= n").constraint_context)
    assert not is_consistent(Scope("x: multiple 4; if x mod 2 == 1").constraint_context)


def test_min_and_max_are_cached_separately():
    results = Scope("x; y").parse_linears("x, y")
    assert Minimum(results) != Maximum(results)


@pytest.mark.parametrize("step", ["{0} * {0}", "{0} floordiv 3 + ({0} + 1) mod 5", "{0} + {0}"])
def test_exponential_chains_only_lose_precision(step):
    chain = "; ".join(f"v{n + 1} = {step.format(f'v{n}')}" for n in range(60))
    assert prove_expression_fact(f"v0; {chain}", "v60 * 4").divisor % 4 == 0


def test_queries_are_independent():
    statements = "x; s; y = x + s"
    assert prove_expression_fact(statements, "s + x mod s").low == 1
    assert prove_expression_fact(statements, "y - x").low is None
