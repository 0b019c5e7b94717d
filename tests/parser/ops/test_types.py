"""Type inference for the value at `‸`, and the parsed structure of types."""

import pytest

from mlir_lens.parser import Document, resolve_value
from mlir_lens.parser.ops import Type, infer_type, parse_type


def infer_type_at(marked):
    before, after = marked.split("‸")
    op, occurrence = Document(before + after).get_occurrence_at(
        (before.count("\n"), len(before.rpartition("\n")[2]))
    )
    return infer_type(resolve_value(op, occurrence.index))


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("‸%0 = arith.cmpi eq, %a, %b : vector<2x[4]xi8>", "vector<2x[4]xi1>"),
        ("‸%0 = arith.cmpf oeq, %a, %b : tensor<?xf32, #sparse>", "tensor<?xi1, #sparse>"),
        ("‸%0 = memref.load %m[] : memref<vector<4xf32>, 3>", "vector<4xf32>"),
        ("‸%0 = tensor.dim %t, %i : tensor<?xf32>", "index"),
        ("%a:2, ‸%b = any.op %x : (i1) -> (i2, i3, i4)", "i4"),
        ("‸%0 = any.op %x : !any.a -> !any.b", "!any.b"),
        ("‸%0 = any.bitcast %x : i32 to f32", "f32"),
        ("‸%0 = any.constant 1 : i8", "i8"),
        ("‸%0 = any.channel : !any.channel<i8>", "!any.channel<i8>"),
        ('‸%0 = hw.instance "a" @A(x: %x: i1) -> (y: i8)', "i8"),
        ("‸%0 = llvm.extractelement %v[%i : i64] : vector<4xf16>", "f16"),
        ("‸%0, %t = stream.resource.alloca uninitialized : !a{%n} => !stream.timepoint", "!a"),
        ("‸%0 = comb.concat %a, %b : i6, i4", "i10"),
        ("‸%0 = tt.load %p : tensor<4x!tt.ptr<f16>>", "tensor<4xf16>"),
        ("‸%0 = linalg.transpose ins(%a : !a) outs(%b : !b) permutation = [1, 0]", "!b"),
        (
            "‸%0 = stream.x %a : i32 -> tensor<4xi32> in !stream.resource<*>{%n}",
            "!stream.resource<*>",
        ),
        ("%t, ‸%0 = async.execute -> !async.value<f32> {\n}", "!async.value<f32>"),
        ("any.func @f(%a: i8, ‸%b: !any.t {x}) {\n}", "!any.t"),
        ("any.launch args(%a = %x, ‸%b = %y) : i8, i16 {\n  any.use %b\n}", "i16"),
        ("‸%0 = any.op\nany.other ins(%x, %0 : i8, i16)", "i16"),
        ("‸%0 = any.op\nany.yield %0 : i16", "i16"),
        ("‸%0 = any.op\n%1 = arith.extsi %0 : i16 to i32", "i16"),
    ],
)
def test_inferred_type(marked, expected):
    assert infer_type_at(marked) == expected


@pytest.mark.parametrize(
    "marked",
    [
        "‸%0 = any.compare %a, %b : i32",
        "‸%0 = any.attribute 10 : i32",
        "‸%0 = any.list_of : i32",
        "‸%0 = any.MatrixLength : !any.matrix<8x16xi32>",
        "‸%0 = func.constant @f : (i32) -> i32",
        "‸%0 = func.constant @f : () -> i32",
        "‸%0 = any.async_copy %a, %b : memref<4xf32> -> memref<4xf32, 3>",
        "‸%0 = any.load %a into %b : memref<4xf32> -> memref<4xf32, 3>",
        "‸%0 = hal.tensor.barrier join(%t : tensor<4xi32>) => %f : !hal.fence",
        "‸%0 = nvgpu.device_async_copy %a, %b : memref<4xf32> to memref<4xf32, 3>",
        "‸%0 = hal.tensor.alias %t : tensor<4xf32> to %b : !hal.buffer",
        "‸%0 = arith.cmpi lt, %a, %b : i32",
        "‸%0 = arith.cmpi eq, %a, %b : !alias",
        "‸%0 = moore.zext %a : i32 -> i64",
        "%0, ‸%1 = any.op %a : (i32) -> i32",
        "hw.module @m(inout ‸%a: i8) {\n}",
        "async.execute (%v as ‸%x: !async.value<f32>) {\n}",
        "‸%0 = any.op\nany.fill out(%b offset %0 : !util.buffer)",
        "‸%0 = any.op\nany.query %0 : i32",
    ],
)
def test_ambiguous_type_is_not_inferred(marked):
    assert infer_type_at(marked) is None


I8 = Type("integer", 8)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ui8", Type("integer", 8, signedness="ui")),
        ("!again", I8),
        (
            "tensor<0x4 x ? x !byte, #a<1, 2>>",
            Type("tensor", None, (0, 4, None), I8, encoding="#a<1, 2>"),
        ),
        (
            "vector<2x[4]xindex>",
            Type("vector", None, (2, None), Type("index"), scalable_dims=((1, 4),)),
        ),
        ("memref<*xi8>", Type("memref", None, None, I8)),
        ("tensor<i8>", Type("tensor", None, (), I8)),
        ("!any.tensor<4xi8>", Type("other")),
        ("!missing", None),
        ("!cycle", None),
    ],
)
def test_structure(text, expected):
    assert parse_with_aliases(text) == expected


ALIASES = """
!byte = i8
!again = !byte
!cycle = !cycle
#rows = strided<[16, 1], offset: ?>
#shared = #gpu.address_space<workgroup>
#blocked = #ttg.blocked<{order = [1, 0]}>
any.op
"""


def parse_with_aliases(text):
    return parse_type(Document(ALIASES).sections[0].items[-1], text)


@pytest.mark.parametrize(
    ("text", "strides", "offset", "memory_space"),
    [
        ("memref<f32>", (), 0, None),
        ("memref<2x3x4xf32>", (12, 4, 1), 0, None),
        ("memref<2x?x4xf32, 3>", (None, 4, 1), 0, "3"),
        (f"memref<2x{2**62}x4xf32>", (None, 4, 1), 0, None),
        ("memref<4x4xf32, strided<[?, -1]>>", (None, -1), 0, None),
        ("memref<4xf32, strided<[2], offset: 8>, #a.b<1, 2>>", (2,), 8, "#a.b<1, 2>"),
        ("memref<4x4xf32, #rows, #shared>", (16, 1), None, "#gpu.address_space<workgroup>"),
        ("memref<4xf32, #shared>", (1,), 0, "#gpu.address_space<workgroup>"),
        ("memref<*xf32, #any.attribute>", None, None, "#any.attribute"),
        ("memref<4x4xf32, affine_map<(d0, d1) -> (d1, d0)>, 1>", None, None, "1"),
        ("memref<4x4xf32, affine_map<(d0, d1) -> (d0, d1)>>", (4, 1), 0, None),
        ("memref<4x4xf32, affine_map<(i, j) -> ((i * 4 - j) * 2 + 7)>>", (8, -2), 7, None),
        ("memref<4x4xf32, affine_map<(i, j)[s, t] -> (i * t + s + j)>>", (None, 1), None, None),
        ("memref<4x4xf32, affine_map<(d0, d1) -> (d0 * 4 + d1 mod 2)>>", None, None, None),
        ("memref<4x4xf32, affine_map<(d0) -> (d0)>>", None, None, None),
        ("memref<4x4xf32, affine_map<(d0, d1) -> (d0 +)>>", None, None, None),
        ("memref<4x4xf32, offset: 0, strides: [8, 1]>", None, None, None),
        ("memref<4x4xf32, strided<[1]>>", None, None, None),
        ("memref<4xf32, #any.attribute>", None, None, None),
        ("memref<4x!byte, #undefined>", None, None, None),
        ("tensor<4xf32>", None, None, None),
    ],
)
def test_memref_layout(text, strides, offset, memory_space):
    parsed = parse_with_aliases(text)
    assert (parsed.strides, parsed.offset, parsed.memory_space) == (strides, offset, memory_space)


@pytest.mark.parametrize(
    ("text", "float_width", "bit_width"),
    [
        ("bf16", 16, 16),
        ("tf32", 19, 19),
        ("vector<4xf8E4M3FN>", 8, 8),
        ("si7", None, 7),
        ("index", None, None),
        ("complex<f32>", None, None),
    ],
)
def test_scalar_width(text, float_width, bit_width):
    scalar = parse_with_aliases(text).scalar
    assert (scalar.float_width, scalar.bit_width) == (float_width, bit_width)


@pytest.mark.parametrize(
    ("text", "pointee", "memory_space"),
    [
        ("!llvm.ptr", None, None),
        ("!llvm.ptr<3>", None, "3"),
        ("!llvm.ptr<i8, 1>", I8, "1"),
        ("!tt.ptr<!byte>", I8, None),
        ("!tt.ptr<tensor<4xi8, #a<1>>, 1>", Type("tensor", None, (4,), I8, encoding="#a<1>"), "1"),
    ],
)
def test_pointer(text, pointee, memory_space):
    parsed = parse_with_aliases(text)
    assert (parsed.is_pointer, parsed.pointee, parsed.memory_space) == (True, pointee, memory_space)


def test_tensor_of_pointers_with_an_encoding_alias():
    parsed = parse_with_aliases("tensor<8x!tt.ptr<f16>, #blocked>")
    assert parsed.element.pointee.float_format == "f16"
    assert parsed.encoding == "#ttg.blocked<{order = [1, 0]}>"


def test_deep_nesting_is_truncated():
    assert parse_with_aliases(f"{'memref<' * 5000}i8{'>' * 5000}").kind == "memref"
