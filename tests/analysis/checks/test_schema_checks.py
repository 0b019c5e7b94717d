"""The checks that op schemas drive. `mlir-opt` confirms each verdict on current syntax."""

import subprocess

import pytest

from mlir_lens.analysis.checks.type_equality import are_different
from mlir_lens.analysis.ide.diagnostics.driver import find_typo_fixes
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document, Span
from mlir_lens.parser.ops import parse_op
from tests.analysis.checks.errors import check_errors, get_diagnostics, get_errors, strip_markers
from tests.support.tools import require_program

HEADER = """\
#flags = [true]
func.func private @g(index, f32) -> i32
func.func @f(%n: index, %x: i32, %f: f32, %m: memref<8x8xf32>, %t: tensor<4xf32>, \
%v: vector<4xf32>) {
"""
GENERIC = (
    '%r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}'
    " outs(%t : tensor<4xf32>) {\n"
)
INVALID_BODIES = {
    "type-mismatch": [
        "%r = math.exp «%t» : tensor<4xf16>",
        "%r = arith.negf «%v» : vector<[4]xf32>",
        "memref.dealloc «%m» : memref<8x8xf32, 1>",
        "%r = vector.fma %v, %v, %v : vector<4xf32>\nvector.print «%r» : vector<8xf32>",
        "%r:2 = math.sincos %f : f32\nvector.print «%r#1» : f64",
        "%r = «arith.addf» %x, %x : i32",
        "%r = «arith.sitofp» %f : f32 to f64",
        "%r = «memref.load» %t[%n] : tensor<4xf32>",
        "%r = «tensor.cast» %t : tensor<4xf32> to tensor<5xf32>",
        "%r = «vector.shape_cast» %v : vector<4xf32> to vector<2x3xf32>",
        "%r = «vector.extract» %v[0] : vector<2xf32> from vector<4xf32>",
        "%r = «tensor.extract_slice» %t[0] [2] [1] : tensor<4xf32> to tensor<3xf32>",
        "%r = «linalg.fill» ins(%f : f32) outs(%t : tensor<4xf32>) -> tensor<5xf32>",
        "%r = «linalg.fill» ins(%f : f32) outs(%t : tensor<4xf32>)",
        "%r = «call» @g(%n, %x) : (index, i32) -> i32",
        "%r = «call» @g(%n, %f) : (index, f32) -> i64",
        "«cf.br» ^b(%x : i32)\n^b(%a: index):",
        "%r = arith.constant «1.5» : i32",
        "%r = arith.constant «dense<[[1, 2], [3, 4]]>» : tensor<2x3xi32>",
        GENERIC + "^b(%a: f32):\n«linalg.yield» %x : i32\n} -> tensor<4xf32>",
        GENERIC + "«^b»(%a: f16):\nlinalg.yield %f : f32\n} -> tensor<4xf32>",
    ],
    "operand-count": [
        "%r = «memref.load» %m[%n] : memref<8x8xf32>",
        "%r = «vector.transfer_read» %m[%n], %f : memref<8x8xf32>, vector<4xf32>",
        "%r = «tensor.empty»(%n) : tensor<4xf32>",
        "%r = «memref.subview» %m[0] [1] [1] : memref<8x8xf32> to memref<1xf32>",
        "%r = «tensor.from_elements» %f : tensor<2xf32>",
        "%r = «call» @g(%n) : (index) -> i32",
        "«cf.br» ^b\n^b(%a: index):",
        '%r = «"math.exp"»(%f, %f) : (f32, f32) -> f32',
    ],
    "invalid-terminator": [
        "scf.execute_region {\n%r = «math.exp» %f : f32\n}",
        "affine.for %i = 0 to 4 {\n«scf.yield»\n}",
    ],
    "unknown-type": [
        "%r = math.exp %f : «f23»",
        "%r = tensor.empty() : tensor<4x«float»>",
        "%r = tensor.empty() : «tensr»<4xf32>",
        "%r = call @g(%n, %f) : («indx», f32) -> i32",
    ],
    "syntax-error": [
        "%r = math.powf %f «%f» : f32",
        "%r = math.exp %f «f32»",
        "vector.store %v, %m[%n, %n] : memref<8x8xf32> «vector»<4xf32>",
        "%r = vector.shuffle %v, %v [0 «1»] : vector<4xf32>, vector<4xf32>",
        "%r = linalg.fill ins(%f«)» outs(%t : tensor<4xf32>) -> tensor<4xf32>",
    ],
}
VALID_BODIES = [
    "memref.dealloc %m : memref<8 x 8 x f32, affine_map<(i, j) -> (i, j)>, 0>",
    "%r = arith.cmpf olt, %v, %v fastmath<fast> : vector<4xf32>\nvector.print %r : vector<4xi1>",
    "%r = arith.constant 0x7FC00000 : f32",
    "%r = arith.constant 1.5\nvector.print %r : f64",
    "%r = memref.subview %m[0, 0] [1, 4] [1, 1] : memref<8x8xf32> to memref<4xf32, strided<[1]>>",
    "%r = vector.transfer_read %t[%n], %f {in_bounds = #flags} : tensor<4xf32>, vector<4xf32>",
    "%r = math.exp %f {index, a = [i32, 1 : i8], b = (i32) -> f32} : f32",
    GENERIC + "^b(%a: f32):\nlinalg.yield %a : f32\n} -> tensor<4xf32>",
    "%s = vector.broadcast %f : f32 to vector<[2]xf32>\n"
    "%r = llvm.shufflevector %s, %s [0, 0] : vector<[2]xf32>\nvector.print %r : vector<[2]xf32>",
    "  %r = math.exp %f {note = 1\n} : f32",
    '  %r = "arith.constant"() <{value = 1 : i8\n}> : () -> i8',
]
OTHER_VERSION_BODIES = [
    "%r = vector.extract %v[0] : vector<4xf32>",
    "%r = vector.interleave %v, %v : vector<4xf32>",
    "%r = tensor.expand_shape %t [[0, 1]] : tensor<4xf32> into tensor<2x2xf32>",
    "%r = memref.dim %t, %n : tensor<4xf32>",
    "%r = math.abs %f : f32",
    "%r = tensor_cast %t : tensor<4xf32> to tensor<?xf32>",
    "%r = memref_cast %m : memref<8x8xf32> to memref<?x8xf32>",
    "%r = math.exp %f newflag : f32",
    "%r = arith.truncf %f : f32 to f8E5M3FNU",
    "%r = affine.apply (d0) -> (d0)(%n)",
    "%r = vector.broadcast %f : f32 to vector<TILE_SIZExf32>",
    "memref.assume_alignment %m, 64 : memref<8x8xf32>",
    "linalg.fill(%f, %m) : f32, memref<8x8xf32>",
    'gpu.printf "%d" %x : i32',
    "tpu.barrier\ngpux.barrier",
    '"a.b"() {sizes = [:i32 3, -1], scales = [:f32 0.5]} : () -> ()',
    "%r = linalg.dim %m, 1 : memref<8x8xf32>",
    "%r = memref.subview %m[1] [2] [1] : memref<8x8xf32> to memref<?x8xf32, strided<[8, 1]>>",
    "%s = vector.splat %f : vector<[2]xf32>\n"
    "%r = vector.shuffle %s, %s [1, 0] : vector<[2]xf32>, vector<[2]xf32>\n"
    "vector.print %r : vector<2xf32>",
    "%r = memref.subview %m[1] [2] [1] : memref<8x8xf32> to memref<2x8xf32, strided<[8, 1]>>",
    "%r = linalg.generic {} ins(%t : tensor<4xf32>) init(%t : tensor<4xf32>) {\n"
    "^b(%a: f32, %b: f32):\nlinalg.yield %a : f32\n} -> tensor<4xf32>",
    "%p = llvm.mlir.null : !llvm.ptr<i8>\n%a = llvm.load %p : !llvm.ptr<i8>\n"
    "%r = llvm.mul %a, %a : !llvm.i8",
    '"gpu.launch"(%n, %n, %n, %n, %n, %n) ({\ngpu.return\n})'
    " : (index, index, index, index, index, index) -> ()",
    '"a.b"() {c = #d.e<affine_map<(d0) -> (d0 / 2)>>} : () -> ()',
]


def wrap_body(body):
    return f"{HEADER}{body}\nreturn\n}}\n"


def is_accepted(text):
    command = [require_program("mlir-opt-22")]
    return subprocess.run(command, input=text.encode(), capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("code", "body"), [(code, body) for code, bodies in INVALID_BODIES.items() for body in bodies]
)
def test_mistake_is_reported(code, body):
    check_errors(wrap_body(body), code)


@pytest.mark.parametrize("body", VALID_BODIES + OTHER_VERSION_BODIES)
def test_valid_op_has_no_error_or_warning(body):
    assert [each for each in get_diagnostics(wrap_body(body)) if each.severity != "hint"] == []


def test_mlir_agrees_with_the_examples():
    invalid = [body for bodies in INVALID_BODIES.values() for body in bodies]
    assert [body for body in invalid if is_accepted(strip_markers(wrap_body(body)))] == []
    assert [body for body in VALID_BODIES if not is_accepted(wrap_body(body))] == []


@pytest.mark.parametrize(
    ("body", "correction"),
    [
        ("%r = math.epx %f : f32", "math.exp"),
        ("%r = arth.negf %f : f32", "arith.negf"),
        ('%r = "arith.negg"(%f) : (f32) -> f32', "arith.negf"),
        ("%r = cal @g(%n, %f) : (index, f32) -> i32", "call"),
        ("%r = math.exp %f : float", "f32"),
        ("%r = tensor.empty() : tensor<4xF32>", "f32"),
        ("%r = tensor.empty() : tesnor<4xf32>", "tensor"),
    ],
)
def test_quick_fix_corrects_the_spelling(body, correction):
    document = Document(wrap_body(body))
    (edit,) = find_typo_fixes(Analysis(document), Span((3, 0), (3, 0)))[0].edits
    assert edit.text == correction
    fixed = body[: edit.span.start[1]] + correction + body[edit.span.end[1] :]
    assert [each for each in get_diagnostics(wrap_body(fixed)) if each.severity != "hint"] == []


def test_misspelt_type_causes_no_error_at_its_uses():
    body = "%r = tensor.empty() : tensor<4xf23>\n%s = math.exp %r : tensor<4xf32>"
    assert [each.code for each in get_errors(wrap_body(body))] == ["unknown-type"]


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("!row", "memref<4xf32, 1 : i64>", False),
        ("!row", "memref<4xf32, 1 : i32>", True),
        ("memref<4xf32, strided<[1], offset: 0>>", "memref<4xf32, strided<[1]>>", False),
        ("memref<4xf32, strided<[1], offset: ?>>", "memref<4xf32, strided<[1]>>", True),
        ("memref<4xf32, strided<[1]>>", "memref<4xf32>", True),
        ("memref<4xf32, affine_map<(i) -> (i + 0)>>", "memref<4xf32>", False),
        ("tensor<4xf32, #undefined>", "tensor<4xf32>", False),
        ("tensor<4xf32, #a.b>", "tensor<4xf32>", True),
        ("complex<f32>", "complex<f64>", True),
        ("!llvm.ptr", "!llvm.ptr<0>", False),
        ("!llvm.ptr", "i64", True),
        ("!a.b<4 x f32>", "!a.b<4xf32>", False),
        ("!a.b<4xf32>", "!a.b<8xf32>", True),
        ("!a.b<x = 1, y = 2>", "!a.b<y = 2, x = 1>", False),
        ("!moore.i8", "!moore.int<8>", False),
    ],
)
def test_type_equality(left, right, expected):
    op = Document("#space = 1\n!row = memref<4xf32, #space>\na.b").get_op_at((2, 0))
    assert are_different(op, left, right) is expected
    assert are_different(op, right, left) is expected


def test_slice_of_leading_dimensions_is_unmodelled():
    text = "%r = tensor.extract_slice %t[3] [1] [1] : tensor<4x8xf32> to tensor<?xf32>"
    assert not parse_op(Document(text).get_op_at((0, 0))).is_parsed


def test_op_is_unmodelled_if_an_alias_hides_its_semantics():
    loop = "#on = unit\nscf.for %i = %a to %b step %c : i8 {\n} {%s = #on}"
    assert not parse_op(Document(loop.replace("%s ", "unsignedCmp ")).get_op_at((1, 0))).is_parsed
    assert parse_op(Document(loop.replace("%s ", "unroll ")).get_op_at((1, 0))).is_parsed


@pytest.mark.parametrize(("flags", "codes"), [("[true]", ["false-in-bounds"]), ("#flags", [])])
def test_aliased_in_bounds_is_unknown(flags, codes):
    body = (
        "%c2 = arith.constant 2 : index\n"
        f"%r = vector.transfer_read %t[%c2], %f {{in_bounds = {flags}}}"
        " : tensor<4xf32>, vector<4xf32>"
    )
    assert [each.code for each in get_diagnostics(wrap_body(body))] == codes


def test_unknown_op_does_not_hide_an_undefined_operand():
    text = HEADER + "  %0 = arith.addii %x, %missing : i32\n  return\n}\n"
    assert sorted(each.code for each in get_diagnostics(text)) == ["undefined-value", "unknown-op"]
