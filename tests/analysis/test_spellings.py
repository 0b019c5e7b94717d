"""Facts and diagnostics for unusual syntax, missing callers and names with errors."""

import pytest

from mlir_lens.analysis.ide.hints import HintKinds, compute_hints
from mlir_lens.analysis.ide.report import report_integer_values
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document
from tests.analysis.assertions import check_body, check_facts, hover_at
from tests.analysis.checks.errors import check_errors, get_diagnostics, wrap_in_function

BANNER = "// -----// IR Dump After CSE (cse) //----- //\n"
CALLS = """func.func private @g(%a: i8) {{  // %a is {}
  return
}}
func.func @f() {{
  %k = arith.constant 3 : i8
  call @g(%k) : (i8) -> ()
  return
}}
"""
MAP = "#m = affine_map<() -> (0)>\n"
APPLY = "%r = affine.apply #m()  // %r is unknown\n"


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        (BANNER + "module {\n…}", "3"),
        (BANNER + "module @inner {\n…}", "unknown"),
        ("…// -----\n", "unknown"),
        ("…func.func private @g(i8)", "unknown"),
    ],
)
def test_arguments_need_every_caller(template, expected):
    check_facts(template.replace("…", CALLS.format(expected)))


def test_names_with_errors_give_no_fact():
    check_facts(MAP + MAP + APPLY)
    check_facts(APPLY + MAP)
    check_body(
        "%y = math.absi %z : i8  // %y is unknown\n%z = arith.constant 1 : i8".replace(
            "math.absi %z", "arith.addi %z, %z"
        )
    )
    check_body(
        "scf.if %c {\n%x = arith.constant 1 : i8\n%y = arith.addi %x, %x : i8  // %y is unknown\n}"
    )


def test_discardable_attributes_change_no_fact():
    check_body(
        '%b = "arith.cmpi"(%x, %x) <{predicate = 2}> {pred = 0} : (i32, i32) -> i1  // %b is 0'
    )
    check_body("%y = index.mul %n, %c3 {overflowFlags = #arith.overflow<nsw>}  // %y is unknown")


def test_obsolete_op_names_narrow():
    check_body(
        "%b = cmpi eq, %n, %c3 : index\nloop.if %b {\n%y = addi %n, %c1 : index  // %y is 4\n}"
    )


def test_element_of_aliased_type():
    check_facts(
        "!e = i8\n!t = tensor<!e>\n%t = arith.constant dense<3> : !t\n"
        "%e = tensor.extract %t[] : !t  // %e is 3"
    )


def test_unsigned_type():
    text = "%c = index.constant 200\n%v = index.castu %c : index to ui8"
    analysis = Analysis(Document(text))
    assert [each.label for batch in compute_hints(analysis, HintKinds()) for each in batch] == [
        "= 200"
    ]
    assert [each["min"] for batch in report_integer_values(analysis) for each in batch] == [
        200,
        200,
    ]
    assert hover_at(text.replace("%v", "%‸v")).summary == ["Always 200."]


@pytest.mark.parametrize("header", ["for %i = %n to %n step %n", "for %i in (%n to %n)"])
def test_bare_for(header):
    check_errors(wrap_in_function(f'%k = "a.b"() : () -> i8\n{header} {{\n  a.use %i\n}}'))


@pytest.mark.parametrize(
    ("op", "warning_count"),
    [("vector.print %i : index", 1), ("func.call @g() : () -> ()", 0), ("a.b %i", 0)],
)
def test_overrun_after_possible_exit(op, warning_count):
    body = f"affine.for %i = 0 to 9 {{\n  %v = affine.load %m[%i, 0] : memref<8x8xf32>\n  {op}\n}}"
    diagnostics = get_diagnostics(wrap_in_function(body) + "func.func private @g()")
    assert [each.code for each in diagnostics] == ["out-of-bounds"] * warning_count


def test_layout_alias():
    diagnostics = get_diagnostics("""#layout = strided<[64, 1]>
        !view = memref<4x16xf32, #layout>
        func.func @f(%m: !view) {
          %v = affine.vector_load %m[0, 12] : !view, vector<8xf32>
          return
        }""")
    assert [each.code for each in diagnostics] == ["out-of-bounds"]
