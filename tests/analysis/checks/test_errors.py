"""Error checks. `mlir-opt` confirms that each snippet is invalid or valid as listed."""

import subprocess

import pytest

from tests.analysis.checks.errors import (
    check_errors,
    get_diagnostics,
    get_errors,
    strip_markers,
    wrap_in_function,
)
from tests.support.tools import require_program

ONE = "%one = arith.constant 1 : index\n"
LOOP = f"{ONE}%r = scf.for %i = %n to %n step %one iter_args(%a = %x) -> i32"
DIAMOND = "cf.cond_br %c, ^a, ^b\n^a:\n%v = arith.addi %x, %x : i32\ncf.br ^b\n^b:\n"

INVALID_BODIES = {
    "undefined-value": [
        "%y = arith.addi %x, «%z» : i32",
        '"a.b"(«%z») : (i32) -> ()',
        "scf.if %c {\n  %y = arith.addi %x, %x : i32\n}\n%z = arith.addi «%y», %x : i32",
        "affine.for %i = 0 to 4 {\n}\n%z = arith.addi «%i», %n : index",
    ],
    "redefined-value": [
        "«%x» = arith.constant 1 : i32",
        '%y, «%y» = "a.b"() : () -> (i32, i32)',
        "scf.if %c {\n  «%x» = arith.constant 1 : i32\n}",
        "affine.for «%n» = 0 to 4 {\n}",
        "scf.forall (%i, «%i») in (4, 4) {\n}",
        "cf.br ^b(%x : i32)\n^b(«%x»: i32):",
        f"{DIAMOND}«%v» = arith.constant 1 : i32",
    ],
    "undefined-block": ["cf.br «^b»\n^c:", "scf.execute_region {\n  cf.br «^b»\n}\ncf.br ^b\n^b:"],
    "redefined-block": ["cf.br ^b\n^b:\ncf.br ^b\n«^b»:"],
    "undefined-alias": [
        "%y = affine.apply «#map»(%n)",
        '"a.b"() : () -> «!t»',
        "%y = arith.addi %x, %x : i32\n%z = arith.addi %x, %x : i32 loc(«#loc»)",
    ],
    "undefined-function": ["call «@g»() : () -> ()", '"func.call"() <{callee = «@g»}> : () -> ()'],
    "use-before-definition": [
        "%y = arith.addi «%z», %x : i32\n%z = arith.addi %x, %x : i32",
        "%y = arith.addi «%y», %x : i32",
        "scf.if %c {\n  %y = arith.addi «%z», %x : i32\n}\n%z = arith.addi %x, %x : i32",
        f"{LOOP} {{\n  scf.yield «%r» : i32\n}}",
        f"{DIAMOND}%w = arith.addi «%v», %x : i32",
    ],
    "result-out-of-range": [
        '%p:2 = "a.b"() : () -> (i32, i32)\n%y = arith.addi %p#1, «%p#2» : i32',
        "%y = arith.addi %x#0, «%x#1» : i32",
    ],
    "map-operand-count": [
        "%y = affine.apply affine_map<(d0, d1) -> (d0)>«(%n)»",
        "%y = affine.apply affine_map<(d0)[s0] -> (d0)>«(%n, %n)»",
        "%y = affine.min affine_map<(d0) -> (d0)>«(%n)[%n]»",
        '%y = "affine.apply"() <{map = «affine_map<(d0) -> (d0)>»}> : () -> index',
        "affine.for %i = 0 to affine_map<(d0) -> (d0)>«()» {\n}",
        "affine.if affine_set<(d0) : (d0 >= 0)>«()» {\n}",
    ],
    "map-result-count": [
        "%y = affine.apply «affine_map<(d0) -> (d0, 1)>»(%n)",
        "affine.for %i = 0 to «affine_map<(d0) -> (d0, 1)>»(%n) {\n}",
        "affine.for %i = 0 to «affine_map<() -> ()>»() {\n}",
        "%y = affine.load %m[«%n»] : memref<8x8xf32>",
    ],
    "empty-min-max": ["%y = affine.min «affine_map<(d0) -> ()>»(%n)"],
    "non-affine-expression": [
        '"a.b"() {maps = [affine_map<(d0) -> (d0)>, affine_map<(i, j) -> («i * j»)>]} : () -> ()',
        "%y = affine.load %m[«%n * %n», 0] : memref<8x8xf32>",
    ],
    "syntax-error": [
        "%y = affine.apply affine_map<(d0) -> (d0 «/» 2)>(%n)",
        "%y = affine.apply affine_map<(d0) -> («d1»)>(%n)",
        "%y = affine.load %m[%n +«,» 0] : memref<8x8xf32>",
        "%y = «ari»",
        "scf.for %i = %n to %n «{»\n}",
        "scf.while : () -> () {\n  scf.condition(%c)\n«}»",
        "%y = arith.cmpi «less», %x, %x : i32",
    ],
    "non-positive-step": [
        "affine.for %i = 0 to 4 step «-1» {\n}",
        "%s = arith.constant 0 : index\nscf.parallel (%i) = (%n) to (%n) step («%s») {\n}",
    ],
    "yield-count": [
        f"{LOOP} {{\n  «scf.yield» %a, %a : i32, i32\n}}",
        f"{LOOP.replace('scf.for', '«scf.for»')} {{\n  %y = arith.addi %a, %a : i32\n}}",
        "%y = «scf.if» %c -> i32 {\n  scf.yield %x : i32\n}",
        "affine.for %i = 0 to 4 {\n  «affine.yield» %i : index\n}",
        "scf.while : () -> () {\n  «scf.condition»(%c) %x : i32\n} do {\n  scf.yield\n}",
        "«return» %x : i32\n^b:",
    ],
    "type-mismatch": [
        "%y = arith.addi %x, «%n» : i32",
        "%y = arith.addi %x, %x : i32\n%z = arith.addi %x, %x : i32\n%w = index.add %n, «%z»",
        "%f = arith.sitofp %x : i32 to f32\n%y = math.absi «%f» : i32",
        "scf.if «%x» {\n}",
        f"{LOOP} {{\n  scf.yield «%i» : index\n}}",
        '%y = «"arith.addi"»(%x, %n) : (i32, index) -> i32',
        "%f = arith.constant 1.0 : f32\n%y = «arith.addi» %f, %f : f32",
        "%f = arith.constant 1.0 : f32\n%y = «math.absi» %f : f32",
        "%f = arith.constant 1.0 : f8E5M2\n%y = «arith.addi» %f, %f : f8E5M2",
        "%y = «arith.extsi» %x : i32 to i8",
        "%y = «arith.trunci» %x : i32 to i32",
        "%y = «arith.extui» %x : i32 to index",
        "%y = «arith.index_cast» %x : i32 to i64",
        "%y = arith.constant «256» : i8",
        "%y = arith.constant «-129» : i8",
        "%y = arith.constant «9223372036854775808» : index",
        "%v = arith.constant dense<1> : vector<4xi8>\n%y = math.absi «%v» : vector<8xi8>",
    ],
}
INVALID_FILES = [
    *((wrap_in_function(body), code) for code, bodies in INVALID_BODIES.items() for body in bodies),
    ("#a = 1\n«#a» = 2\n", "redefined-alias"),
    ('"a.b"() {x = «#a»} : () -> ()\n#a = 1\n', "use-before-definition"),
    (
        "#m = affine_map<(d0) -> (2 mod «d0»)>\n" + wrap_in_function("affine.apply #m(%n)"),
        "non-affine-expression",
    ),
    ("func.func @g(%a: i1, «%a»: i1) {\n  return\n}\n", "redefined-value"),
    ("!t = i64\n" + wrap_in_function("%y = math.absi «%x» : !t"), "type-mismatch"),
]
VALID_FILES = [
    *map(
        wrap_in_function,
        [
            "scf.if %c {\n  %y = math.absi %x : i32\n} else {\n  %y = math.absi %n : index\n}",
            "%y = scf.execute_region -> i32 {\n  %y = math.absi %x : i32\n  scf.yield %y : i32\n}",
            "scf.if %c {\n  %y = math.absi %x : i32\n}\n%y = math.absi %n : index",
            "cf.br ^b\n^a:\nscf.if %w {}\nreturn\n^b:\n%w = math.absi %c : i1\ncf.br ^a\n^c:",
            "return\n^dead:\n%y = arith.addi %y, %y : i32",
            '"a.graph"() ({\n  math.absi %z : i32\n  %z = math.absi %z : i32\n}) : () -> ()',
            "%y = affine.min affine_map<(d0)[s0] -> (d0, s0)>(%n, %n)",
            "%y = affine.apply affine_map<(d0, d1) -> ((d0 - d0) * d1)>(%n, %n)",
            "%y = affine.load %m[symbol(%n), %n * %n] : memref<8x8xf32>",
            "affine.if affine_set<(d0) : ((d0 - 1) >= 0, (d0) > = 0)>(%n) {\n}",
            "affine.for %i = 0 to min affine_map<(d0) -> (d0, 1)>(%n) {\n}",
            '"a.b"() {text = "affine_map<(d0) -> (/)> %z #z"} : () -> ()',
            "%y = arith.constant 255 : i8\n%z = arith.constant -128 : i8",
            "%s = arith.constant -1 : index\nscf.for unsigned %i = %s to %n step %s {\n}",
            "%s = arith.constant 0 : index\nscf.if %c {\n  scf.for %i = %s to %n step %s {\n  }\n}",
            "%s = arith.constant 0 : index\nscf.for %i = %s to %s step %s {\n}",
        ],
    ),
    "%y = math.absi %z : i32\n%z = arith.constant 1 : i32\n",
    '#a = 1#b = 2!c = i32 !d = i8\n"a.b"() {x = #b} : () -> (!c, !d)',
    '"a.b"() {a = #foo.bar<!x, #y, %z, ^b>} : () -> !foo.url<http://example>',
    '"a.b"() : () -> vector<4xi8>%y = arith.constant 1 : i8%z = math.absi %y : i8',
    "func.func private @g()\n// -----\n" + wrap_in_function("call @g() : () -> ()"),
    "!t = i32\n" + wrap_in_function("%y = math.absi %x : !t"),
    'func.func @g(%a: i1 loc(#l)) {\n  return loc(#l)\n}\n#l = loc("a")\n',
    wrap_in_function('call @"g"() : () -> ()') + "func.func private @g()\n",
]


def is_accepted_by_mlir(text):
    command = [require_program("mlir-opt-22"), "--allow-unregistered-dialect"]
    return (
        subprocess.run(command, input=strip_markers(text).encode(), capture_output=True).returncode
        == 0
    )


@pytest.mark.parametrize(("text", "code"), INVALID_FILES, ids=[code for _, code in INVALID_FILES])
def test_invalid_file_has_error(text, code):
    check_errors(text, code)


@pytest.mark.parametrize("text", VALID_FILES, ids=range(len(VALID_FILES)))
def test_valid_file_has_no_error(text):
    check_errors(text)


def test_mlir_agrees():
    assert [text for text, _ in INVALID_FILES if is_accepted_by_mlir(text)] == []
    assert [text for text in VALID_FILES if not is_accepted_by_mlir(text)] == []


@pytest.mark.parametrize(
    "body",
    [
        "affine.for %i = 0 to 4 step «0» {\n}",
        "affine.parallel (%i) = (0) to (4) step «(0)» {\n}",
        "scf.forall (%i) = (0) to (4) step «(-2)» {\n}",
        "%s = arith.constant 0 : index\nscf.for %i = %s to %n step «%s» {\n}",
    ],
)
def test_steps_that_mlir_forbids_but_does_not_verify(body):
    text = strip_markers(wrap_in_function(body))
    diagnostics = [
        (each.severity, each.code) for each in get_diagnostics(text) if each.severity != "hint"
    ]
    assert diagnostics == [("warning", "non-positive-step")]
    assert is_accepted_by_mlir(text)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("a.b %z", "use of undefined value '%z'; did you mean '%n'?"),
        ("%y = arith.addi %y, %x : i32", "use of value '%y' in its defining op"),
        (
            "math.absi %z : i32\n%z = math.absi %x : i32",
            "use of value '%z' before its definition",
        ),
        (
            "scf.while : () -> () {\n  scf.condition(%c) %x : i32\n} do {\n  scf.yield\n}",
            "'scf.condition' has 1 forwarded operand, but the parent 'scf.while' has 0 results",
        ),
        (
            "scf.while : () -> () {\n  scf.condition(%c)\n} do {\n  scf.yield %x : i32\n}",
            "'scf.yield' has 1 operand, but the parent 'scf.while' has 0 operands",
        ),
        (
            f"{LOOP} {{\n  scf.yield %i : index\n}}",
            "'scf.yield' operand #0 has type index, but the parent 'scf.for' expects i32",
        ),
        (
            "%y = scf.if %c -> i32 {\n  scf.yield %x : i32\n}",
            "'scf.if' has 1 result, but no 'else' region",
        ),
        (
            "%y = arith.extsi %x : i32 to i8",
            "'arith.extsi' result type i8 must be wider than operand type i32",
        ),
        ("%y = arith.constant 256 : i8", "'arith.constant' value is out of range for type i8"),
        (
            "%y = affine.apply affine_map<(d0)[s0] -> (d0)>(%n, %n)",
            "'affine.apply' has 2 dim operands, but its map has 1 dim and 1 symbol",
        ),
    ],
)
def test_error_message(body, message):
    assert [each.message for each in get_errors(wrap_in_function(body))] == [message]


def test_related_definition():
    (diagnostic,) = check_errors(wrap_in_function("%y = math.absi «%x» : i64"), "type-mismatch")
    assert (
        diagnostic.message == "use of value '%x' expects type i64, but its definition has type i32"
    )
    assert diagnostic.related == ((((0, 24), (0, 26)), "'%x' is defined here"),)


def test_every_op_of_an_invalid_template_is_reported():
    body = "%y = arith.constant «256» : i8\n%z = arith.constant «256» : i8"
    check_errors(wrap_in_function(body), "type-mismatch", "type-mismatch")


def test_each_section_has_its_own_aliases():
    valid, invalid = (
        wrap_in_function(f"%y = affine.apply #m{operands}") for operands in ("(%n)", "«(%n)»")
    )
    one, two = "#m = affine_map<(d0) -> (d0)>\n", "#m = affine_map<(d0, d1) -> (d0)>\n"
    check_errors(f"{one}{valid}// -----\n{two}{invalid}", "map-operand-count")


def test_dumped_function_may_call_an_undefined_function():
    banner = "// -----// IR Dump After CSE (cse) //----- //\n"
    check_errors(banner + wrap_in_function("call @g() : () -> ()"))


def test_unknown_syntax_is_not_reported():
    check_errors("handshake.func @f() {\n  %0 = source\n}\n")
    check_errors(wrap_in_function("%y = my.load %x : i8\n%z = math.absi %y : i32"))
    check_errors(wrap_in_function("%y = my.class %z\n%z = math.absi %y : i32"))
    check_errors("my.get_or_define @g\n" + wrap_in_function("call @g() : () -> ()"))
    check_errors(
        wrap_in_function("my.isolated {\n  %x = arith.constant 1 : i8\n  math.absi %x : i8\n}")
    )


@pytest.mark.parametrize(
    "text",
    [
        wrap_in_function("%y = arith.addi %x,\n%z = arith.addi %y, %y : i32"),
        wrap_in_function("%y = 17\n%z = arith.addi %y, %y : i32"),
        wrap_in_function("cf.br ^b\n^b(%y: i32"),
        wrap_in_function(f"{LOOP} {{\n  scf.yield (%a : i32\n}}"),
        wrap_in_function("scf.if %c {\n  %y = math.absi %x : i32\n%y = math.absi %n : index"),
        wrap_in_function("call @g() : () -> ()") + "func.func private @g(\n",
        "#m = affine_map<(d0) -> (d0>\n" + wrap_in_function("%y = affine.apply #m(%n)"),
        "#m = affine_map<(d0) -> (d0 +)>\n" + wrap_in_function("%y = affine.apply #m(%n)"),
    ],
    ids=range(8),
)
def test_syntax_error_does_not_cascade(text):
    assert [each.code for each in get_errors(text)] == ["syntax-error"]


def test_unsplit_file_shares_names_across_sections():
    text = """
        // RUN: mlir-opt {}%s
        !t = i32
        func.func private @g()
        // -----
        func.func @f(%x: {}, %y: «!missing») {{
          call {}() : () -> ()
          return
        }}
    """
    check_errors(text.format("", "!t", "@g"), "undefined-alias")
    split = text.format("--split-input-file ", "«!t»", "«@g»")
    check_errors(split, "undefined-alias", "undefined-alias", "undefined-function")
