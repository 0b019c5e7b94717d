"""The rewrites that the headers of `tests/cases` allow and forbid."""

import re
from itertools import product

from mlir_lens.analysis.algebra.cost import compute_cost
from mlir_lens.parser import Document
from mlir_lens.parser.affine import parse_map
from mlir_lens.parser.ops import get_affine_structure
from tests.analysis.test_cases import parametrize_by_header
from tests.support.interpreter import Interpreter

from .checks import apply_checked_edits, run_fix_all, walk_actions


def rewrite_case(text):
    return [
        run_fix_all(text),
        *(apply_checked_edits(text, fix.edits) for fix in walk_actions(text)),
    ]


def evaluate_value(name, text, arguments):
    """Return the value of `name`, or the function's result if `name` was replaced."""
    run = Interpreter(text).run_function("f", arguments)
    seen = [list(seen) for each, seen in run.definitions.items() if each.text == name]
    return seen[0] if seen else list(run.results)


def check_same_values(text, name):
    count = re.search(r"@f\((.*?)\)", text)[1].count("%")
    for result, arguments in product(rewrite_case(text), product(range(1, 24, 3), repeat=count)):
        for signed in (arguments, [-each for each in arguments]):
            if Interpreter(text).run_function("f", signed).is_defined:
                assert evaluate_value(name, result, signed) == evaluate_value(name, text, signed)


@parametrize_by_header(r"AT \((?P<arguments>.*)\): (?P<name>\S+) = (?P<value>\S+)")
def test_at(text, header):
    arguments = [int(word) for word in header["arguments"].split(",")]
    for result in rewrite_case(text):
        assert evaluate_value(header["name"], result, arguments) == [int(header["value"])]


@parametrize_by_header(r"EQUALS (?P<name>\S+): (?P<expression>.*)")
def test_equals(text, header):
    """The rewritten map is equivalent to the expected one, and costs no more."""
    check_same_values(text, header["name"])
    names = sorted(set(re.findall(r"\b(?!floordiv|ceildiv|mod)[a-z]\w*", header["expression"])))
    (allowed,) = parse_map(f"({', '.join(names)}) -> ({header['expression']})").results
    for op in Document(run_fix_all(text)).sections[0].walk_ops():
        if op.template.results and op.names[0] == header["name"]:
            (result,) = get_affine_structure(op, "map").results
            assert compute_cost(result) <= compute_cost(allowed)


@parametrize_by_header(r"NOT (?P<name>\S+): .*")
def test_not(text, header):
    check_same_values(text, header["name"])


@parametrize_by_header(r"UNDEFINED (?P<name>\S+)")
def test_undefined(text, header):
    assert [fix.title for fix in walk_actions(text) if not fix.is_refactoring] == []
