"""Extreme files are answered, or refused by naming a limit, in 2 GB of memory."""

import json
import resource
from typing import NamedTuple

import pytest

MEMORY_CAP = 2 << 30


def build_function(*lines):
    return "func.func @f(%x0: index) {\n" + "\n".join(lines) + "\n  return\n}\n"


def build_affine_apply(expression):
    return build_function(f"  %x1 = affine.apply affine_map<(d0) -> ({expression})>(%x0)")


def build_chain(count, op):
    return [f"  %x{n + 1} = {op.replace('%x', f'%x{n}')}" for n in range(count)]


EXTREMES = {
    "long line": lambda: build_function(
        f'  %x1 = arith.constant dense<"0x{"7F" * 30_000_000}"> : tensor<30000000xi8>'
    ),
    "parentheses": lambda: build_affine_apply("(" * 50_000 + "d0" + ")" * 50_000),
    "regions": lambda: build_function(
        "affine.for %i = 0 to 4 {", "a.b {\n" * 20_000 + "a.c" + "\n}" * 20_001
    ),
    "squarings": lambda: build_function(
        "  %y = arith.constant 6 : index",
        "  %x1 = arith.muli %x0, %y overflow<nsw> : index",
        *build_chain(50_000, "arith.muli %x, %x overflow<nsw> : index")[1:],
    ),
    "doubling maps": lambda: build_function(
        *build_chain(2000, "affine.apply affine_map<(d0) -> (d0 floordiv 3 + d0 mod 5)>(%x)")
    ),
    "sum": lambda: build_affine_apply(" + ".join(f"d0 mod {n + 2}" for n in range(5000))),
    "literal": lambda: build_function(f"  %x1 = arith.constant {'9' * 100_000} : i400000"),
    "affine literal": lambda: build_affine_apply(f"d0 + {'9' * 100_000}"),
}


INDEX_RANGE = (-(2**63), 2**63 - 1)
EXPRESSION_LIMIT = ("warning", "50,000 characters")


class Expected(NamedTuple):
    #: The name, minimum and maximum of the last value that `facts` lists.
    last_fact: tuple
    #: A part of the output of `explain`.
    explanation: str
    #: The severity and a part of the message of the only diagnostic, if there is one.
    limit: tuple | None = None


EXPECTED = {
    "long line": Expected(("%x1", -128, 127), "%x1 : tensor<30000000xi8>"),
    "parentheses": Expected(("%x1", *INDEX_RANGE), "too large", EXPRESSION_LIMIT),
    "regions": Expected(("%i", 0, 3), "From 0 to 3.", ("error", "1,000")),
    # A multiple of 2**64 that does not overflow is 0.
    "squarings": Expected(("%x50000", 0, 0), "Always 0."),
    "doubling maps": Expected(("%x2000", -1, 6), "From -1 to 6."),
    "sum": Expected(("%x1", *INDEX_RANGE), "too large", EXPRESSION_LIMIT),
    # `%x1` is too wide to be analysed.
    "literal": Expected(("%x0", *INDEX_RANGE), "%x1 : i400000"),
    "affine literal": Expected(("%x1", *INDEX_RANGE), "too large", EXPRESSION_LIMIT),
}


def limit_memory():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))


@pytest.mark.parametrize("name", EXTREMES)
def test_every_command_answers_or_names_a_limit(cli, write, name):
    text, expected = EXTREMES[name](), EXPECTED[name]
    path = write("a.mlir", text)
    has_error = expected.limit is not None and expected.limit[0] == "error"

    def run_command(*arguments, expected_status=0):
        result = cli(*arguments, preexec_fn=limit_memory)
        assert result.returncode == expected_status, result.stderr
        return result

    result = run_command("check", path, "--format", "json", expected_status=int(has_error))
    if expected.limit:
        [diagnostic] = json.loads(result.stdout)
        assert (diagnostic["code"], diagnostic["severity"]) == ("limit-exceeded", expected.limit[0])
        assert expected.limit[1] in diagnostic["message"]
    else:
        assert json.loads(result.stdout) == []

    fact = json.loads(run_command("facts", path, "--format", "json").stdout)[-1]
    assert (fact["name"], fact["min"], fact["max"]) == expected.last_fact

    last_definition_line = text.count("\n", 0, text.rindex(" = ")) + 1
    assert expected.explanation in run_command("explain", f"{path}:{last_definition_line}").stdout

    result = run_command("fix", path, "--diff")
    assert (result.stdout, "untouched" in result.stderr) == ("", has_error)
