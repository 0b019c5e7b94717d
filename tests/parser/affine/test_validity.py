import re
import subprocess
from random import Random

import pytest

from mlir_lens.parser.affine import find_non_affine, parse_map, parse_set, parse_subscripts
from tests.analysis.algebra.expressions import generate_map
from tests.support.tools import require_program


def find_non_affine_text(expression):
    text = f"(a, b)[n] -> ({expression})"
    violation = find_non_affine(parse_map(text))
    return violation and text[violation.start : violation.end]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("1 + a * b", "a * b"),
        ("(a mod 2) * (b floordiv 1000000)", "(a mod 2) * (b floordiv 1000000)"),
        ("a * n * a", "a * n * a"),
        ("n floordiv (a + 1)", "a + 1"),
        ("4 mod a", "a"),
    ],
)
def test_rejected(expression, expected):
    assert find_non_affine_text(expression) == expected


@pytest.mark.parametrize(
    "expression",
    [
        "a * n * n",
        "a mod (n + 1)",
        "(a - a) * b",
        "((a * 4 + n) mod 2) * b",
        "b floordiv (a * 0 + 2)",
        "a * 4611686018427387904 * 4 * b",
    ],
)
def test_accepted(expression):
    assert find_non_affine_text(expression) is None


def test_both_sides_of_a_constraint_count():
    assert find_non_affine(parse_set("(a) : (0 <= a * a)"))


def test_the_first_occurrence_of_a_value_decides_its_kind():
    subscripts = parse_subscripts("symbol(%0), %0 * %0")
    assert find_non_affine(subscripts, ["%n", "%i", "%j"])
    assert not find_non_affine(subscripts, ["%n", "%i", "%n"])
    assert not find_non_affine(parse_subscripts("(%0 - %0) * %0"), ["%i", "%i", "%j"])


def test_only_what_mlir_rejects_is_reported():
    random = Random(0)
    factors = ("s0", "d0", "(d1 - d1)", "((d0 * 2) mod 2 + 3)")
    maps = [generate_map(random, 3, symbols=factors) for _ in range(300)]
    command = [require_program("mlir-opt-22"), "--split-input-file"]
    text = "\n// -----\n".join(f"#map = affine_map<{each}>" for each in maps)
    errors = subprocess.run(command, input=text, capture_output=True, text=True).stderr
    lines = re.findall(r"<stdin>:(\d+):\d+: error: non-affine", errors)
    rejected = {int(line) // 2 for line in lines}
    reported = {index for index, each in enumerate(maps) if find_non_affine(parse_map(each))}
    assert reported <= rejected
    assert len(reported) > 0.9 * len(rejected)
