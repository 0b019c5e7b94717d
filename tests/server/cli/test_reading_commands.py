"""`facts`, `explain`, `annotate` and `simplify`."""

import json

import pytest

from tests.server.cli.samples import CLEAN, FILE_VARIANTS

PROBED = CLEAN.replace(
    "  return",
    '  %p = "iree_unregistered.test_int_divisibility"(%size) : (index) -> index\n  return',
)
ANSWERED = PROBED.replace("(%size)", '(%size) {divisibility = "udiv = 16, sdiv = 16"}')


def test_facts_are_printed_beside_their_lines(cli):
    beside = CLEAN.replace("%c16 : index", "%c16 : index  // %size ×16")
    assert cli("facts", "-", stdin=CLEAN).stdout == beside
    assert cli("facts", "-", "--hide", "divisibility", stdin=CLEAN).stdout == CLEAN


def test_facts_as_json(cli):
    result = cli("facts", "-", "--format", "json", "--index-width", 32, stdin=CLEAN)
    argument, constant, _ = json.loads(result.stdout)
    assert (argument["min"], argument["max"]) == (-(2**31), 2**31 - 1)
    assert constant == {
        "name": "%c16",
        "line": 2,
        "column": 3,
        "type": "index",
        "assumed": None,
        "divisor": 16,
        "modulus": 0,
        "remainder": 16,
        "min": 16,
        "max": 16,
    }


def test_empty_file(cli):
    assert cli("facts", "-").stdout == ""
    assert cli("facts", "-", "--format", "json").stdout == "[]\n"


@pytest.mark.parametrize("save", FILE_VARIANTS.values(), ids=FILE_VARIANTS)
def test_file_variant_changes_nothing(cli, write, save):
    path = write("a.mlir", save(PROBED))
    expected = cli("facts", "-", "--format", "json", stdin=PROBED).stdout
    assert cli("facts", path, "--format", "json").stdout == expected
    assert cli("annotate", path).stdout.encode(errors="surrogateescape") == save(ANSWERED)


@pytest.mark.parametrize("location", ["a:b.mlir:3", "a:b.mlir:3:5:", "-:3"])
def test_explain(cli, write, location):
    write("a:b.mlir", CLEAN)
    result = cli("explain", location, stdin=CLEAN)
    assert result.stdout.startswith("%size : index\n")
    assert "multiple of 16" in result.stdout


@pytest.mark.parametrize(
    ("line", "error_message"),
    [(4, "no value is defined"), (0, "has no line 0"), (99, "has no line 99")],
)
def test_explain_needs_a_definition(cli, write, line, error_message):
    result = cli("explain", f"{write('a.mlir', CLEAN)}:{line}")
    assert (result.returncode, result.stdout) == (2, "")
    assert error_message in result.stderr


@pytest.mark.parametrize(
    "spelling",
    [
        "(i) -> ({})",
        "affine_map<(i)[n] -> ({}, n)>",
        "#m = affine_map<(i) -> ({})>",
        "affine_set<(i) : ({} == 0)>",
    ],
)
def test_simplify_keeps_the_spelling(cli, spelling):
    result = cli("simplify", spelling.format("(i mod 35) mod 5"))
    assert (result.returncode, result.stdout) == (0, spelling.format("i mod 5") + "\n")


def test_simplify_answers_each_line_of_stdin(cli):
    lines = ["(d0) -> ((d0 mod 35) mod 4)", "", "(d0) -> (d0 / 2)", "(d0) -> (d0 - d0)"]
    result = cli("simplify", stdin="\ufeff" + "\r\n".join(lines))
    assert result.stdout.splitlines() == [*lines[:3], "(d0) -> (0)"]
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert result.stderr.startswith("mlir-lens: map 3, column 13: expected")
