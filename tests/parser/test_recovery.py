"""Error recovery: one diagnostic per syntax error, at the cursor mark, and the rest is parsed."""

import pytest

from mlir_lens.parser import Document, find_syntax_errors, resolve_valid_use

from .checks import collect_errors, collect_ops, parse_marked_text

FUNCTION = """
module {{
  func.func @f(%a: i32) -> i32 {{
    %before = arith.addi %a, %a : i32
    {}
    %after = arith.addi %before, %a : i32
    return %after : i32
  }}
  func.func @g() {{
    return
  }}
}}
"""


def check_errors(text, *expected):
    document, positions = parse_marked_text(text)
    found = collect_errors(document)
    assert [position for position, _ in found] == positions
    for (_, message), part in zip(found, expected, strict=True):
        assert part in message
    return document


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("%x = a.b‸(%a : i32", "expected ')'"),
        ("%x = a.b %a‸[0 : i32", "expected ']'"),
        ("%x = a.b : tensor‸<4xf32", "expected '>'"),
        ("%x = a.b(%a : tensor‸<4xf32) : i32", "expected '>'"),
        ("%x = a.b ‸{key = 1 : i32", "expected '}'"),
        ("%x = a.b %a‸) : i32", "expected '('"),
        ('%x = a.b {key = ‸"text} : i32', "expected '\"'"),
        ('scf.if ‸"%a {\n      a.b\n    }', "expected '\"'"),
        ("‸%", "expected an operation"),
        ("‸# A comment of another language", "expected an operation"),
        ("‸42", "expected an operation"),
        ("%x = arith.addi %a, ‸%", "expected a name"),
        ("‸%x", "expected '='"),
        ("‸%x arith.addi %a, %a : i32", "expected '='"),
        ("%x ‸=", "expected an operation name"),
        ("%x = ‸17", "expected an operation name"),
        ("%x = ‸arith.", "expected the rest of the operation name"),
        ("%x = arith.addi %a‸,", "expected another item"),
        ("%x = arith.addi %a, %a ‸:", "expected a type"),
        ("%x = a.b %a : i32 ‸->", "expected a type"),
        ("^bb1(%x: i32‸)", "expected ':'"),
        ("^bb1(%x: tensor‸<4xf32):", "expected '>'"),
        ("scf.if %a ‸{", "expected '}'"),
        ("scf.for %i = %a to %a step %a ‸{\n      a.use %i", "expected '}'"),
        ('"a.b"() (‸{\n      a.c\n    ) : () -> ()', "expected '}'"),
        ("scf.for %i = %a to %a step %‸a\n      a.use %i\n    }", "expected '{'"),
        ("‸}", "unexpected '}'"),
        ("a.b %a ‸}", "unexpected '}'"),
    ],
)
def test_one_syntax_error_gives_one_diagnostic_and_other_ops_resolve(line, expected):
    document = check_errors(FUNCTION.format(line), expected)
    (module,) = document.sections[0].items
    function, _ = module.regions[0].items
    before, *_, after, _ = function.regions[0].items
    assert resolve_valid_use(after, 1) == (before, 0, 0)
    assert resolve_valid_use(after, 2) == (function, 0, 0)


def test_a_result_list_is_not_completed_by_a_terminator():
    check_errors("func.func @f() {\n  %x ‸=\n  return %x : i32\n}", "expected an operation name")


def test_three_syntax_errors_give_three_diagnostics():
    check_errors(
        """
        func.func @f(%a: i32) ‸{
          %0 = a.b‸(%a : i32
          return
        func.func @g(%b: i32) {
          a.b {key = ‸"text}
          return
        }
        """,
        "expected '}'",
        "expected ')'",
        "expected '\"'",
    )


def test_a_misspelling_is_still_reported_beside_a_missing_brace():
    check_errors("func.func @f(%a: i32) ‸{\n  a.use %a, ‸%typo\n", "expected '}'", "undefined")


def test_arguments_of_a_malformed_header_are_not_undefined():
    check_errors("func.func @f‸(%a: i32, %b: i32 {\n  a.use %a, %b\n}", "expected ')'")
    check_errors("func.func @f%a: i32‸) {\n  a.use %a\n}", "expected '('")


def test_unrelated_misindentation_is_not_reported():
    check_errors(
        """
        module {
        func.func @f(%c: i1) {
          scf.if %c ‸{
            a.b
          return
        }
        func.func @g() {
          return
        }
        }
        """,
        "expected '}'",
    )


def test_an_error_ends_with_its_section():
    document = check_errors("a.b‸(\n// -----\na.c ‸{\n// -----\na.d", "')'", "'}'")
    assert [section.has_syntax_error for section in document.sections] == [True, True, False]


def test_non_mlir_text_gives_one_error():
    check_errors("‸Dear reader,\nthis is prose.", "expected an operation")


def test_regions_past_the_nesting_limit_are_refused():
    document = Document("a.b {\n" * 20_000 + "}\n" * 20_000 + "// -----\na.c")
    (diagnostic,) = [
        diagnostic for batch in find_syntax_errors(document.sections[0]) for diagnostic in batch
    ]
    assert (diagnostic.code, diagnostic.span.start) == ("limit-exceeded", (1_000, 4))
    assert "1,000" in diagnostic.message
    assert not document.sections[1].has_syntax_error


@pytest.mark.parametrize(
    "text",
    [
        "%c = a.b\n" + "scf.if %c {\n" * 1_000 + "}\n" * 1_000,
        "a.b " + "(" * 50_000 + ")" * 50_000,
        f'a.b dense<"0x{"AB" * 1_000_000}">',
        f"%0:{'9' * 100_000} = a.b %0#{'9' * 100_000}",
    ],
    ids=["regions", "parentheses", "string", "digits"],
)
def test_extreme_but_valid_text_is_parsed(text):
    document = Document(text)
    assert collect_errors(document) == []
    assert collect_ops(document)[-1].template.name in ("a.b", "scf.if")
