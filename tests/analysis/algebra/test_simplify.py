import pytest

from mlir_lens.analysis.algebra.simplify import Simplifier
from mlir_lens.analysis.algebra.substitution import is_writable, substitute_operands
from mlir_lens.analysis.algebra.text import simplify_text
from mlir_lens.parser.affine import AffineSyntaxError, Constant, Dim, Printer, parse_map

from .support import Scope


def check_simplification(before, after, arrow="->"):
    before, after = (f"(x, y)[s, t] {arrow} ({each})" for each in (before, after))
    assert simplify_text(before) == after
    assert simplify_text(after) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        # Like terms
        ("x + y - x", "y"),
        ("x + x", "x * 2"),
        ("y + x * 3 - s + x", "y + x * 4 - s"),
        ("x * 1 + 0", "x"),
        ("x + -y", "x - y"),
        ("(x + y + s)*4 + t - t + 1", "(x + y + s)*4 + 1"),
        ("100 floordiv ((s + 2) * t - s * t - t * 2 + 7)", "14"),
        # Multiples of the divisor
        ("(x * 8) ceildiv 4", "x * 2"),
        ("(x * 8 + y) floordiv 4", "x * 2 + y floordiv 4"),
        ("(x * 8 + y) ceildiv 4", "x * 2 + y ceildiv 4"),
        ("(x * 8 + y) mod 4", "y mod 4"),
        ("(x * 4 + 3) floordiv 8", "x floordiv 2"),
        ("(x * 5) mod 4", "x mod 4"),
        ("(x + 9) mod 4", "(x + 1) mod 4"),
        ("(x + 9) floordiv 4 + 1", "(x + 1) floordiv 4 + 3"),
        # Rounding
        ("(x + 3) floordiv 4", "x ceildiv 4"),
        ("(x - 1) floordiv 4 + 1", "x ceildiv 4"),
        ("-((-x) floordiv 4)", "x ceildiv 4"),
        ("(-x) floordiv 4 + x ceildiv 4", "0"),
        ("x floordiv 2 + (x + 1) floordiv 2", "x"),
        ("(x mod 2) ceildiv 4", "x mod 2"),
        # Nesting
        ("(x mod 35) mod 5", "x mod 5"),
        ("(x mod 4) mod 8", "x mod 4"),
        ("((x * 72 + y) mod 144) mod 9", "y mod 9"),
        ("(x mod 8 + y) mod 4", "(x + y) mod 4"),
        ("(x floordiv 4) floordiv 8", "x floordiv 32"),
        ("(x ceildiv 4) ceildiv 8", "x ceildiv 32"),
        ("(x floordiv 4 + y) floordiv 8", "(x + y * 4) floordiv 32"),
        # Digits
        ("x + y - (x floordiv 9) * 9", "x mod 9 + y"),
        ("s * 4 + t * 128 - (s floordiv 32) * 128", "(s mod 32) * 4 + t * 128"),
        ("(x floordiv 4) * 4 + x mod 4", "x"),
        ("((x * 5) floordiv 4) * 4 + x mod 4", "x * 5"),
        ("((x floordiv 4) mod 8) * 4 + x mod 4", "x mod 32"),
        ("x floordiv 4 - (x floordiv 32) * 8", "(x floordiv 4) mod 8"),
        ("(x mod 32) floordiv 8", "(x floordiv 8) mod 4"),
        ("(y * 8 + x mod 8) floordiv 16", "y floordiv 2"),
        # Symbolic divisors
        ("(x * s) floordiv s", "x"),
        ("((s * 2) ceildiv 4 + s * 42) ceildiv s", "43"),
        ("(x * s + y) floordiv s", "x + y floordiv s"),
        ("(x * s + y) mod s", "y mod s"),
        ("(x mod s) mod s", "x mod s"),
        ("(x mod s) floordiv s", "0"),
        ("(x * s * 2) floordiv (s * 8)", "x floordiv 4"),
        ("(x floordiv s) * s + x mod s", "x"),
        ("x - (x floordiv s) * s", "x mod s"),
        ("((x floordiv s) mod t) * s + x mod s", "x mod (s * t)"),
        ("(x floordiv s) floordiv t", "x floordiv (s * t)"),
        ("(x + s - 1) floordiv s", "x ceildiv s"),
        ("(s + 2) floordiv (s + 2) + (s + 2) ceildiv (s + 2) + (s + 2) mod (s + 2)", "2"),
    ],
)
def test_identity(before, after):
    check_simplification(before, after)


@pytest.mark.parametrize(
    "expression",
    [
        # One division fewer would widen the range.
        "(x mod 4) * 8 + x floordiv 4",
        # Only the order or the spelling would change.
        "-x + 128",
        "x * -2 + 225",
        "4 * x",
        "x * 4 + y * 4",
        "(x + 1) * 4",
        "(-x) floordiv 4",
        "(x - 1) floordiv 4",
        "(x + 9) floordiv 4",
        "(x + 3) mod 4",
        "x - x mod 4",
        "(x floordiv 4) * 4",
        "(x ceildiv s) * s",
        "(x mod 12) * 10",
        # One operator less, but a dividend that overflows sooner.
        "x * 12 + x floordiv 16",
        # These only look like identities.
        "(x mod 35) mod 4",
        "x - (x ceildiv 6) * 6",
        "(((s * 3) ceildiv 8) * 7) ceildiv s",
        # Undefined
        "x + (x floordiv -5) * 5",
        "(x * 3) ceildiv 0 + y - y",
        # No literal for the result
        "x - 9223372036854775800 - 8",
        "(x floordiv 4611686018427387904) floordiv 4",
    ],
)
def test_expression_is_unchanged(expression):
    check_simplification(expression, expression)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x * 4 - 8 >= 0", "x - 2 >= 0"),
        ("x * 4 <= 7", "x <= 1"),
        ("x + 1 >= 4", "x >= 3"),
        ("x * 2 - y * 4 == 0", "x - y * 2 == 0"),
        ("x floordiv 4 - 2 >= 0", "x - 8 >= 0"),
        ("x >= 0, x + 1 >= 0, y == 0", "x >= 0, y == 0"),
        ("x mod 2 == 0, x mod 4 == 0", "x mod 4 == 0"),
        ("x mod 4 >= 0", "0 == 0"),
        ("x * 2 == 1", "1 == 0"),
        ("x - 1 >= 0, -x >= 0", "1 == 0"),
    ],
)
def test_set(before, after):
    check_simplification(before, after, ":")


@pytest.mark.parametrize(
    "constraints",
    ["", "x >= 4", "0 <= x", "-x + s - 1 >= 0", "s >= 1, x mod s == 0", "x mod 0 >= 0, 1 >= 0"],
)
def test_set_is_unchanged(constraints):
    check_simplification(constraints, constraints, ":")


def test_names_wrapper_and_formatting_are_preserved():
    before = "affine_map< (row)[n]->( row*1,  // é\r\n\tn+row , (0x10*row) mod 4 )>"
    assert simplify_text(before) == "affine_map< (row)[n]->( row,  // é\r\n\tn+row , 0 )>"


def test_a_non_affine_map_is_refused():
    with pytest.raises(AffineSyntaxError, match="non-affine"):
        simplify_text("(x, y) -> (x * y + 0)")


def simplify_in_scope(statements, expression):
    scope = Scope(statements)
    parsed = scope.parse_results(expression)
    simpler = Simplifier(0, scope.constraint_context, scope.operands).simplify_expr(
        parsed.results[0]
    )
    return Printer.from_structure(parsed).format_expr(simpler)


@pytest.mark.parametrize(
    ("statements", "before", "after"),
    [
        ("i: multiple 16", "i mod 16", "0"),
        ("i: multiple 16", "(i floordiv 16) * 16", "i"),
        ("i: multiple 16", "(i ceildiv 16) * 32", "i * 2"),
        ("i: multiple 16 plus 3", "i mod 8", "3"),
        ("i: multiple 16; j", "(i + j) mod 16", "j mod 16"),
        ("i: multiple 16; j: 0..15", "(i + j) floordiv 16", "i floordiv 16"),
        ("i: multiple 16; j: 0..15", "(i + j) mod 16", "j"),
        ("i: 0..7", "i floordiv 8", "0"),
        ("i: 0..7", "i mod 8", "i"),
        ("i: 8..15", "i mod 8", "i - 8"),
        ("a; b: 0..7", "(a * 8 + b) floordiv 16", "a floordiv 2"),
        ("n; i = 0 to n by 1", "i mod n", "i"),
        ("n; a; i = 0 to n by 1", "(a * n + i) floordiv n", "a"),
        ("n; i = 0 to n by 16; j = i to i + 16 by 1", "(j - i) mod 16", "(j - i) mod 16"),
        ("x: 0..1; y: 0..6", "(x * 360 + y) floordiv 25", "x * 14"),
        ("x: 0..1; y: 0..6", "(x * 360 + y) mod 25", "x * 10 + y"),
        ("x: multiple 4", "(x floordiv 4) ceildiv 64", "x ceildiv 256"),
        ("x: multiple 4", "(x + 252) floordiv 256", "x ceildiv 256"),
        ("x: multiple 4", "(x + 248) floordiv 256", "(x + 248) floordiv 256"),
        ("x: 0..31", "(x mod 4) * 8 + x floordiv 4", "(x mod 4) * 8 + x floordiv 4"),
        ("x; y = x + 3", "y - x", "3"),
        ("i: 0..8", "i mod 8", "i mod 8"),
        ("i: multiple 8", "i mod 16", "i mod 16"),
        ("i: multiple 16", "i floordiv 16", "i floordiv 16"),
        ("x; s: ..0", "(x * s) mod s", "(x * s) mod s"),
    ],
)
def test_with_facts(statements, before, after):
    assert simplify_in_scope(statements, before) == after


@pytest.mark.parametrize(
    ("expression", "is_undefined"),
    [("1 + x mod zero", True), ("(x floordiv -1) * 0", True), ("x mod (zero + 1)", False)],
)
def test_undefined(expression, is_undefined):
    scope = Scope("x; zero: 0..0")
    simplifier = Simplifier(0, scope.constraint_context, scope.operands)
    assert simplifier.is_undefined(*scope.parse_results(expression).results) == is_undefined


def test_substitution():
    [result] = parse_map("(x, y)[s] -> ((x - y) floordiv s)").results
    inlined = substitute_operands(result, [Dim(0), Constant(-2)], [Constant(4)])
    assert Printer(["x"], []).format_expr(inlined) == "(x + 2) floordiv 4"
    assert is_writable(inlined)
    assert not is_writable(substitute_operands(result, [Dim(0), Dim(0)], [Dim(0)]))
    assert not is_writable(substitute_operands(result, [Dim(0), Constant(-(2**63))], [Constant(4)]))


def test_exponential_composition_is_unchanged():
    [step] = parse_map("(x) -> (x floordiv 3 + x mod 5)").results
    composed = Dim(0)
    for _ in range(2000):
        composed = substitute_operands(step, [composed], [])
    assert not is_writable(composed)
    assert Simplifier(1).simplify_expr(composed) is composed
