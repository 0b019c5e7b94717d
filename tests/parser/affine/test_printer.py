from random import Random

import pytest

from mlir_lens.parser.affine import Binary, Constant, Printer, parse_map, parse_set
from tests.analysis.algebra.expressions import generate_map
from tests.analysis.algebra.support import assert_equal_at_random_points


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("((i)+((n*2)))", "i + n * 2"),
        ("i - (n - 1)", "i - (n - 1)"),
        ("(i - n) - 1", "i - n - 1"),
        ("(i * n) * -2", "i * n * -2"),
        ("i floordiv 4 * 2", "(i floordiv 4) * 2"),
        ("-i mod 4", "(-i) mod 4"),
        ("-(i mod 4)", "-(i mod 4)"),
        ("i ceildiv (n * 2)", "i ceildiv (n * 2)"),
        ("0x10", "16"),
    ],
)
def test_spelling(written, printed):
    [result] = parse_map(f"(i)[n] -> ({written})").results
    assert Printer(["i"], ["n"]).format_expr(result) == printed


def test_set_and_subscripts():
    [constraint] = parse_set("(i):(i>=0)").constraints
    assert Printer(["d0"], []).format_constraint(constraint) == "d0 >= 0"
    [result] = parse_map("(i)[n] -> (i-n)").results
    assert Printer(["%i"], ["symbol(%n)"]).format_expr(result) == "%i - symbol(%n)"


def test_a_parsed_part_keeps_its_text():
    parsed = parse_map("(i) -> (i+0x10)")
    doubled = Binary("*", parsed.results[0], Constant(2))
    assert Printer.from_structure(parsed).format_expr(doubled) == "(i+0x10) * 2"


def test_printing_keeps_the_value():
    random, printer = Random(0), Printer(["d0", "d1"], ["s0", "s1"])
    for _ in range(200):
        parsed = parse_map(generate_map(random, names=("d0", "-d1", "s0"), symbols=("s0", "s1")))
        printed = parse_map(f"(d0, d1)[s0, s1] -> ({printer.format_expr(*parsed.results)})")
        assert_equal_at_random_points(parsed, printed, random)
