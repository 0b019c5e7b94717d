import subprocess
import sys

import pytest

from mlir_lens.parser.affine import (
    AffineLimitError,
    AffineSyntaxError,
    Binary,
    Constant,
    Dim,
    Negation,
    Symbol,
    parse_map,
    parse_map_or_set,
    parse_set,
    parse_subscripts,
    walk_expr,
)


def format_parenthesized(expr):
    """Return `expr` fully parenthesized, with dims and symbols named by position."""
    match expr:
        case Constant():
            return str(expr.value)
        case Dim():
            return f"d{expr.position}"
        case Symbol():
            return f"s{expr.position}"
        case Negation():
            return f"(-{format_parenthesized(expr.operand)})"
        case Binary():
            lhs, rhs = format_parenthesized(expr.lhs), format_parenthesized(expr.rhs)
            return f"({lhs} {expr.operator} {rhs})"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-a floordiv 2", "((-d0) floordiv 2)"),
        ("0 - a floordiv 2", "(0 - (d0 floordiv 2))"),
        ("b + -a mod 3", "(d1 + ((-d0) mod 3))"),
        ("2 * a ceildiv 4", "((2 * d0) ceildiv 4)"),
        ("a - b - n", "((d0 - d1) - s0)"),
        ("a-1", "(d0 - 1)"),
        ("--a", "(-(-d0))"),
        ("a * -2", "(d0 * (-2))"),
        ("(((a)))", "d0"),
        ("0x10 + 010", "(16 + 10)"),
        ("8mod(3)", "(8 mod 3)"),
        ("9223372036854775807", "9223372036854775807"),
        ("0" * 5000 + "7", "7"),
        ("a // first\r\n\t+ b", "(d0 + d1)"),
    ],
)
def test_precedence_and_associativity(text, expected):
    [result] = parse_map(f"(a, b)[n] -> ({text})").results
    assert format_parenthesized(result) == expected


def test_declaration_position_determines_dim_or_symbol():
    parsed = parse_map("(s0, mod)[d0, x.y$] -> (mod mod d0, s0 + x.y$)")
    assert list(map(format_parenthesized, parsed.results)) == ["(d1 mod s0)", "(d0 + s1)"]


@pytest.mark.parametrize("text", ["() -> ()", "()[] -> ()", "affine_map < ( ) -> ( ) >"])
def test_empty_map(text):
    parsed = parse_map(text)
    assert (parsed.operand_count, parsed.results) == (0, ())


def test_spans():
    text = "affine_map<(i)[n] -> (((i + 1) * -(n)))>"
    parsed = parse_map(text)
    spans = [text[node.start : node.end] for node in walk_expr(parsed.results[0])]
    assert spans == ["(i + 1) * -(n)", "i + 1", "i", "1", "-(n)", "n"]
    assert text[slice(*parsed.result_spans[0])] == "((i + 1) * -(n))"
    assert [text[name.start : name.end] for name in parsed.dims + parsed.symbols] == ["i", "n"]


def test_set():
    text = "affine_set<(i)[n] : (i > = 0, (i) <= n, i == 3)>"
    constraints = parse_set(text).constraints
    assert [each.relation for each in constraints] == [">=", "<=", "=="]
    assert text[constraints[1].start : constraints[1].end] == "(i) <= n"
    assert parse_set("(i) : ()").constraints == ()


def test_subscripts_have_a_dim_or_symbol_for_each_occurrence():
    parsed = parse_subscripts("%0-1, %i-1 * symbol(%n) + %0, %p#1")
    assert list(map(format_parenthesized, parsed.results)) == ["(d0 - 1)", "((d1 * s0) + d2)", "d3"]
    assert [name.text for name in parsed.dims] == ["%0", "%i-1", "%0", "%p#1"]
    assert [name.start for name in parsed.symbols] == [20]
    assert parse_subscripts("").results == ()


def check_error(parse, marked, message):
    """Assert that `parse` raises `message` at the cursor mark of `marked`."""
    with pytest.raises(AffineSyntaxError) as caught:
        parse(marked.replace("‸", ""))
    assert (caught.value.start, caught.value.message) == (marked.index("‸"), message)


@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("‸", "expected '(' or 'affine_map'"),
        ("(i) -> (i +‸)", "expected an affine expression, found ')'"),
        ("(i) -> (‸+i)", "expected an affine expression, found '+'"),
        ("(i) -> (i,‸)", "expected an affine expression, found ')'"),
        ("(i,‸) -> ()", "expected a name, found ')'"),
        ("(i) -> (‸i", "expected ')', ',' or an operator"),
        ("(i) -> (2‸i)", "expected ')', ',' or an operator, found 'i'"),
        ("(i) -> (1‸.5)", "expected ')', ',' or an operator, found '.5'"),
        ("(i) -> (i ‸mod2)", "expected ')', ',' or an operator, found 'mod2'"),
        ("(i) -> (i ‸× 2)", "expected ')', ',' or an operator, found '×'"),
        (
            "(i) -> (i ‸/ 2)",
            "expected ')', ',' or an operator, found '/': write 'floordiv' or 'ceildiv' to divide",
        ),
        (
            "(i) -> (i ‸% 2)",
            "expected ')', ',' or an operator, found '%': write 'mod' for a remainder",
        ),
        ("(i) -> (‸j)", "'j' is not a declared dim or symbol"),
        ("(i)[‸i] -> (i)", "'i' is declared twice"),
        ("(i) -> (‸%i)", "expected a dim or symbol, found the value '%i'"),
        ("affine_map<(i) -> (i‸)", "expected '>'"),
        ("(i) : (i > ‸0)", "expected '=', found '0'"),
        ("(i) : (i ‸!= 0)", "expected '<=', '==', '>=' or an operator, found '!'"),
        (
            "() -> (-‸9223372036854775808)",
            "constant is too large for an affine expression: the largest is 2^63 - 1",
        ),
    ],
)
def test_error(marked, message):
    check_error(parse_map_or_set, marked, message)


def test_subscripts_take_no_bare_names():
    check_error(parse_subscripts, "%i + ‸d0", "expected a value, found 'd0'")


@pytest.mark.parametrize(
    ("expression", "limit"),
    [
        ("(" * 50_000 + "i" + ")" * 50_000, "50,000 characters"),
        ("9" * 100_000, "50,000 characters"),
        (" + ".join(["i"] * 5000), "250 operators"),
        ("-" * 5000 + "i", "250 operators"),
        ("(i + " * 5000 + "i" + ")" * 5000, "250 operators"),
    ],
    ids=["parentheses", "literal", "sum", "signs", "nested sum"],
)
def test_limit_error_names_the_limit(expression, limit):
    with pytest.raises(AffineLimitError, match=limit):
        parse_map(f"(i) -> ({expression})")


def test_parentheses_alone_add_no_depth():
    assert format_parenthesized(*parse_map(f"(i) -> ({'(' * 5000}i{')' * 5000})").results) == "d0"


def test_lark_is_imported_lazily():
    program = "import sys, mlir_lens.parser.affine; sys.exit('lark' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
