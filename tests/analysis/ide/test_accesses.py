"""Each access is marked with the fields of its record: `// alignment=16 offset_divisor=48`."""

# An op and its expected result stay on one line.
# ruff: noqa: E501

import random
import re
import textwrap

import pytest

from mlir_lens.analysis.ide.accesses.registry import find_accesses
from mlir_lens.analysis.ide.hints import HintKinds, compute_hints
from mlir_lens.analysis.ide.hover import compute_hover
from mlir_lens.analysis.ide.report import report_integer_values
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document, Span
from tests.support.alignment import compare_with_enumeration, compare_with_runner, describe_accesses
from tests.support.programs.accesses import GeneratedAccess
from tests.support.runner import get_output
from tests.support.tools import require_program

from .checks import flatten_batches, parse_snippet

HEADER = (
    "func.func @f(%n: index, %k: i64, %w: i32, %c: i1, %p: !llvm.ptr {llvm.align = 64},"
    " %any: !llvm.ptr, %mask: vector<4xi1>, %v4: vector<4xf32>, %f: f32) {"
)
GLOBALS = """
memref.global "private" @g : memref<64xf32> = dense<1.0> {alignment = 32}
llvm.mlir.global private @h() {alignment = 16 : i64, addr_space = 3 : i32} : !llvm.array<64 x f32>
"""
DESCRIPTOR = "!llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>"
ROWS = "memref<?x?xf32, strided<[?, 1], offset: ?>>"

# MLIR 22 accepts these, so they are also compared in generic form.
UPSTREAM_CASES = {
    "no promise": """
        %m = memref.alloc() : memref<64xf32>
        %a = vector.load %m[%c12] : memref<64xf32>, vector<4xf32>  // alignment=4 offset_divisor=48
        %b = memref.load %m[%c0] : memref<64xf32>  // alignment=4 offset_divisor=0
    """,
    "global": """
        %m = memref.get_global @g : memref<64xf32>
        affine.for %i = 0 to 4 {
          %a = affine.vector_load %m[%i * 16] : memref<64xf32>, vector<4xf32>  // alignment=32
          affine.store %f, %m[%i * 4 + 2] : memref<64xf32>  // alignment=8 is_store=True
        }
    """,
    "dynamic rows": f"""
        %columns = arith.muli %n, %c8 : index
        %m = memref.alloca(%n, %columns) {{alignment = 64}} : memref<?x?xf32>
        %s = memref.cast %m : memref<?x?xf32> to {ROWS}
        %a = vector.load %s[%n, %c0] : {ROWS}, vector<4xf32>  // alignment=32
        %e = memref.expand_shape %m [[0], [1, 2]] output_shape [%n, %n, 8]
          : memref<?x?xf32> into memref<?x?x8xf32>
        %b = memref.load %e[%n, %c1, %c4] : memref<?x?x8xf32>  // alignment=16
    """,
    "an assumption covers the first element, not the base": f"""
        %m = "test.source"() : () -> {ROWS}
        %s = memref.assume_alignment %m, 64 : {ROWS}
        %a = memref.load %s[%c0, %c4] : {ROWS}  // alignment=16 offset_divisor=4
        %b = memref.load %m[%c0, %c4] : {ROWS}  // alignment=4
        %r = memref.reinterpret_cast %s to offset: [0], sizes: [4], strides: [1]
          : {ROWS} to memref<4xf32>
        %d = memref.load %r[%c0] : memref<4xf32>  // alignment=4
    """,
    "strided metadata": """
        %m = memref.alloc() {alignment = 64} : memref<8x24xf32>
        %s = memref.subview %m[%n, 0][1, 8][1, 1]
          : memref<8x24xf32> to memref<8xf32, strided<[1], offset: ?>>
        %base, %offset, %size, %stride = memref.extract_strided_metadata %s
          : memref<8xf32, strided<[1], offset: ?>> -> memref<f32>, index, index, index
        %r = memref.reinterpret_cast %base to offset: [%offset], sizes: [8], strides: [1]
          : memref<f32> to memref<8xf32, strided<[1], offset: ?>>
        %a = memref.load %r[%c0] : memref<8xf32, strided<[1], offset: ?>>  // alignment=32 offset_divisor=96
    """,
    "a collapsed unit dimension has no say in the stride": """
        %m = memref.alloc() {alignment = 64} : memref<512xf32>
        %r = memref.reinterpret_cast %m to offset: [0], sizes: [4, %n], strides: [%c2, %c16]
          : memref<512xf32> to memref<4x?xf32, strided<[?, ?]>>
        %s = memref.collapse_shape %r [[0, 1]]
          : memref<4x?xf32, strided<[?, ?]>> into memref<?xf32, strided<[?]>>
        %a = memref.load %s[%c1] : memref<?xf32, strided<[?]>>  // alignment=8
    """,
    "merges": """
        %x = memref.alloc() {alignment = 64} : memref<8xf32>
        %y = memref.alloc() {alignment = 16} : memref<8xf32>
        %m = arith.select %c, %x, %y : memref<8xf32>
        %a = memref.load %m[%c0] : memref<8xf32>  // alignment=16
        %r = scf.for %i = %c0 to %n step %c1 iter_args(%q = %p) -> !llvm.ptr {
          %b = llvm.load %q : !llvm.ptr -> f32  // alignment=8
          %next = llvm.getelementptr %q[6] : (!llvm.ptr) -> !llvm.ptr, f32
          scf.yield %next : !llvm.ptr
        }
    """,
    "sub-byte elements": """
        %m = memref.alloc() {alignment = 64} : memref<256xi4>
        %a = vector.load %m[%c32] : memref<256xi4>, vector<8xi4>  // alignment=16 offset_divisor=16
        %b = memref.load %m[%c3] : memref<256xi4>  // alignment=1 offset_divisor=None element_bits=4
        %s = memref.subview %m[16][32][1] : memref<256xi4> to memref<32xi4, strided<[1], offset: 16>>
        %d = memref.load %s[%c0] : memref<32xi4, strided<[1], offset: 16>>  // alignment=8
        %odd = memref.alloc() {alignment = 64} : memref<64xi24>
        %e = memref.load %odd[%c8] : memref<64xi24>  // alignment=8
    """,
    "a tiled layout hides the offset": """
        %m = memref.alloc() {alignment = 64} : memref<64xf32, affine_map<(d0) -> (d0 floordiv 16, d0 mod 16)>>
        %a = memref.load %m[%c16] : memref<64xf32, affine_map<(d0) -> (d0 floordiv 16, d0 mod 16)>>  // alignment=4
    """,
    "masks and gathers": """
        %m = memref.alloc() {alignment = 64} : memref<64xf32>
        %all = vector.create_mask %c4 : vector<4xi1>
        %a = vector.maskedload %m[%c8], %all, %v4  // alignment=32 mask=all-true
          : memref<64xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
        vector.transfer_write %v4, %m[%c4], %mask : vector<4xf32>, memref<64xf32>  // alignment=16 mask=partial
        %lanes = arith.constant dense<[0, 2, 4, 6]> : vector<4xi32>
        %b = vector.gather %m[%c0][%lanes], %mask, %v4  // alignment=8 byte_count=4
          : memref<64xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
        %t = tensor.empty() : tensor<8xf32>
        %d = vector.transfer_read %t[%c4], %f : tensor<8xf32>, vector<4xf32>  // alignment=None
        %e = tensor.extract %t[%c4] : tensor<8xf32>
    """,
    "different lanes do not cancel": """
        %m = memref.alloc() {alignment = 64} : memref<64xf32>
        %source, %set, %fill = "test.source"() : () -> (vector<2x2xindex>, vector<2x2xi1>, vector<2x2xf32>)
        %low = arith.constant dense<15> : vector<2x2xindex>
        %x = arith.andi %source, %low : vector<2x2xindex>
        %y = vector.transpose %x, [1, 0] : vector<2x2xindex> to vector<2x2xindex>
        %lanes = arith.subi %x, %y : vector<2x2xindex>
        %splat = vector.broadcast %n : index to vector<2x2xindex>
        %rest = arith.subi %lanes, %splat : vector<2x2xindex>
        %b = vector.gather %m[%n][%rest], %set, %fill  // alignment=4
          : memref<64xf32>, vector<2x2xindex>, vector<2x2xi1>, vector<2x2xf32> into vector<2x2xf32>
    """,
    "element pointers": """
        %q = llvm.getelementptr inbounds %p[%k, 1, 2] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(i32, array<7 x f32>)>
        %a = llvm.load %q : !llvm.ptr -> f32  // alignment=4 offset_divisor=4
        %r = llvm.getelementptr %p[%w, 4] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.array<12 x f32>
        llvm.store volatile %f, %r : f32, !llvm.ptr  // alignment=16 offset_divisor=16 is_store=True
        %s = llvm.getelementptr %p[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, i64)>
        %b = llvm.load %s : !llvm.ptr -> i64  // alignment=4
        %t = llvm.getelementptr %p[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<packed (i16, i64)>
        %d = llvm.load %t : !llvm.ptr -> i64  // alignment=2
        %e = llvm.load %any {alignment = 8} : !llvm.ptr -> i64  // alignment=8
    """,
    "pointer casts": """
        %h = llvm.mlir.addressof @h : !llvm.ptr<3>
        %generic = llvm.addrspacecast %h : !llvm.ptr<3> to !llvm.ptr
        %a = llvm.intr.masked.load %generic, %mask, %v4 {alignment = 4 : i32}  // alignment=16 mask=partial
          : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
        %bits = llvm.ptrtoint %any : !llvm.ptr to i64
        %low = llvm.mlir.constant(-32 : i64) : i64
        %rounded = llvm.and %bits, %low : i64
        %q = llvm.inttoptr %rounded : i64 to !llvm.ptr
        llvm.intr.masked.store %v4, %q, %mask {alignment = 4 : i32}  // alignment=32 is_store=True
          : vector<4xf32>, vector<4xi1> into !llvm.ptr
    """,
    "an align bundle covers only what it dominates": """
        %true = llvm.mlir.constant(true) : i1
        %size = llvm.mlir.constant(32 : i64) : i64
        %a = llvm.load %any : !llvm.ptr -> f32  // alignment=1
        scf.if %c {
          llvm.intr.assume %true ["nonnull"(%any : !llvm.ptr), "align"(%any, %size : !llvm.ptr, i64)] : i1
          %b = llvm.load %any : !llvm.ptr -> f32  // alignment=32
        }
        %d = llvm.load %any : !llvm.ptr -> f32  // alignment=1
    """,
    "descriptors": f"""
        %eight = llvm.mlir.constant(8 : i64) : i64
        %0 = llvm.mlir.poison : {DESCRIPTOR}
        %1 = llvm.insertvalue %any, %0[1] : {DESCRIPTOR}
        %2 = llvm.insertvalue %p, %1[1] : {DESCRIPTOR}
        %3 = llvm.insertvalue %eight, %2[4, 0] : {DESCRIPTOR}
        %4 = llvm.insertvalue %k, %3[3, 0] : {DESCRIPTOR}
        cf.br ^next(%4 : {DESCRIPTOR})
      ^next(%d: {DESCRIPTOR}):
        %base = llvm.extractvalue %d[1] : {DESCRIPTOR}
        %strides = llvm.extractvalue %d[4] : {DESCRIPTOR}
        %stride = llvm.extractvalue %strides[0] : !llvm.array<1 x i64>
        %q = llvm.getelementptr %base[%stride] : (!llvm.ptr, i64) -> !llvm.ptr, f32
        %a = llvm.load %q : !llvm.ptr -> f32  // alignment=32
        %unset = llvm.extractvalue %d[0] : {DESCRIPTOR}
        %b = llvm.load %unset : !llvm.ptr -> f32  // alignment=1
    """,
    "amdgpu": """
        %m = memref.alloc() {alignment = 64} : memref<64xf32>
        %s = memref.subview %m[8][16][1] : memref<64xf32> to memref<16xf32, strided<[1], offset: 8>>
        %fat = amdgpu.fat_raw_buffer_cast %s validBytes(%k) resetOffset
          : memref<16xf32, strided<[1], offset: 8>> to memref<16xf32, #amdgpu.address_space<fat_raw_buffer>>
        %a = memref.load %fat[%c0] : memref<16xf32, #amdgpu.address_space<fat_raw_buffer>>  // alignment=32 offset_divisor=0
        %four = arith.constant 4 : i32
        %b = amdgpu.raw_buffer_load {indexOffset = 2 : i32} %m[%four] sgprOffset %four  // alignment=8 offset_divisor=40
          : memref<64xf32>, i32 -> vector<2xf32>
        amdgpu.raw_buffer_store %b -> %m[%four] : vector<2xf32> -> memref<64xf32>, i32  // alignment=16 byte_count=8
        %lds = memref.alloc() : memref<64xf32, 3>
        amdgpu.gather_to_lds %m[%c4], %lds[%c0] : vector<4xf32>, memref<64xf32>, memref<64xf32, 3>  // alignment=16 byte_count=16
    """,
    "a cast to a vector element keeps the address": """
        %m = memref.alloc() {alignment = 32} : memref<64xf32>
        %cast = vector.type_cast %m : memref<64xf32> to memref<vector<64xf32>>
        %a = memref.load %cast[] : memref<vector<64xf32>>  // alignment=32
    """,
    "layout maps": """
        %m = memref.alloc() {alignment = 64} : memref<8x16xf32, affine_map<(d0, d1) -> (d0 * 32 + d1 + 4)>>
        %a = memref.load %m[%n, %c4] : memref<8x16xf32, affine_map<(d0, d1) -> (d0 * 32 + d1 + 4)>>  // alignment=32 offset_divisor=32
        %identity = memref.alloc() {alignment = 64} : memref<8x16xf32, affine_map<(d0, d1) -> (d0, d1)>>
        %b = memref.load %identity[%n, %c0] : memref<8x16xf32, affine_map<(d0, d1) -> (d0, d1)>>  // alignment=64
    """,
    "sizes that depend on the target": """
        %q = llvm.getelementptr %p[%k, 1] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(i32, i64)>
        %a = llvm.load %q : !llvm.ptr -> i64  // alignment=4
        %r = llvm.getelementptr %p[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<packed (i8, ptr<3>, i64)>
        %b = llvm.load %r : !llvm.ptr -> i64  // alignment=1
        %s = llvm.getelementptr %p[0, 2] : (!llvm.ptr) -> !llvm.ptr, vector<4xf32>
        %d = llvm.load %s : !llvm.ptr -> f32  // alignment=8
        %t = llvm.alloca %k x f32 : (i64) -> !llvm.ptr
        %e = llvm.load %t : !llvm.ptr -> f32  // alignment=4
    """,
    "threads in a loop of branches": """
        %m = memref.alloc() : memref<4096xf32, 3>
        %x = gpu.thread_id x upper_bound 64
        cf.br ^header(%x, %c0, %c0 : index, index, index)
        ^header(%i: index, %j: index, %scaled: index):
        %a = memref.load %m[%i] : memref<4096xf32, 3>  // thread_stride=4
        %sum = arith.addi %j, %x : index
        %b = memref.load %m[%sum] : memref<4096xf32, 3>  // thread_stride=4
        %d = memref.load %m[%scaled] : memref<4096xf32, 3>  // thread_stride=None
        %i1 = arith.addi %i, %c64 : index
        %j1 = arith.addi %j, %n : index
        %scaled1 = arith.addi %scaled, %x : index
        %more = arith.cmpi slt, %i1, %n : index
        cf.cond_br %more, ^header(%i1, %j1, %scaled1 : index, index, index), ^exit
        ^exit:
        %e = memref.load %m[%i] : memref<4096xf32, 3>  // thread_stride=None
    """,
    "threads": """
        %m = memref.alloc() : memref<64x16xf32, 3>
        %x = gpu.thread_id x upper_bound 64
        %y = gpu.thread_id y
        %a = memref.load %m[%x, %y] : memref<64x16xf32, 3>  // thread_stride=64
        %digits:2 = affine.delinearize_index %x into (4, 16) : index, index
        %b = memref.load %m[%digits#0, %digits#1] : memref<64x16xf32, 3>  // thread_stride=4
        %d = memref.load %m[%digits#1, %digits#0] : memref<64x16xf32, 3>  // thread_stride=None
        scf.for %i = %x to %n step %c64 {
          %j = arith.subi %n, %i : index
          %e = memref.load %m[%c0, %j] : memref<64x16xf32, 3>  // thread_stride=-4
        }
        %scaled = arith.muli %x, %n : index
        %g = memref.load %m[%c0, %scaled] : memref<64x16xf32, 3>  // thread_stride=None
        %loaded = arith.fptoui %a : f32 to i32
        %row = arith.index_cast %loaded : i32 to index
        %h = memref.load %m[%row, %x] : memref<64x16xf32, 3>  // thread_stride=None
        %global = gpu.global_id x
        %i1 = memref.load %m[%c0, %global] : memref<64x16xf32, 3>  // thread_stride=4
        %wrapped = affine.apply affine_map<()[s0] -> (s0 mod 2000)>()[%global]
        %i2 = memref.load %m[%c0, %wrapped] : memref<64x16xf32, 3>  // thread_stride=None
        %outside = memref.load %m[%n, %n] : memref<64x16xf32, 3>  // thread_stride=None
        scf.forall (%i, %j) in (4, 16) {
          %l = memref.load %m[%i, %j] : memref<64x16xf32, 3>  // thread_stride=4
        } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
    """,
}

OTHER_CASES = {
    "subspan": """
        %bytes = arith.muli %n, %c32 : index
        %m = hal.interface.binding.subspan layout(<bindings = []>) binding(0) alignment(64) offset(%bytes)
          : memref<64xf32, strided<[1], offset: ?>>
        %a = memref.load %m[%c0] : memref<64xf32, strided<[1], offset: ?>>  // alignment=32 offset_divisor=32
        %u = hal.interface.binding.subspan layout(<bindings = []>) binding(1) alignment(64) offset(%n) : memref<64xf32>
        %b = memref.load %u[%c0] : memref<64xf32>  // alignment=4
    """,
    "assume_alignment without a result": """
        %m = test.source : memref<64xf32>
        %a = memref.load %m[%c0] : memref<64xf32>  // alignment=4
        memref.assume_alignment %m, 64 : memref<64xf32>
        %b = memref.load %m[%c8] : memref<64xf32>  // alignment=32
    """,
    "properties of MLIR 24": """
        %m = memref.alloc() alignment = 32 : memref<64xf32>
        %a = memref.load %m[%c0] alignment(4) : memref<64xf32>  // alignment=32
        %b = llvm.load %any <alignment = 8> : !llvm.ptr -> f32  // alignment=8
        %d = llvm.intr.masked.load(%p, %mask, %v4), alignment(4)  // alignment=64
          : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    """,
    "typed pointers": """
        %q = llvm.alloca %k x f32 {alignment = 32} : (i64) -> !llvm.ptr<f32>
        %r = llvm.getelementptr %q[4] : (!llvm.ptr<f32>) -> !llvm.ptr<f32>
        %a = llvm.load %r : !llvm.ptr<f32>  // alignment=16 element_bits=32
    """,
}


def build_program(body):
    numbers = sorted(set(re.findall(r"%c(\d+)\b", body)))
    constants = [f"%c{number} = arith.constant {number} : index" for number in numbers]
    return "\n".join((GLOBALS, HEADER, *constants, textwrap.dedent(body), "return", "}"))


def get_fields(record):
    return {**record._asdict(), **record.proved._asdict()}


@pytest.mark.parametrize("name", {**UPSTREAM_CASES, **OTHER_CASES})
def test_records_have_the_marked_fields(name):
    text = build_program({**UPSTREAM_CASES, **OTHER_CASES}[name])
    expected = {
        number: dict(re.findall(r"(\w+)=(\S+)", line.partition("  // ")[2]))
        for number, line in enumerate(text.split("\n"))
        if "  // " in line
    }
    records = {record.op.line: get_fields(record) for record in describe_accesses(text)}
    assert records.keys() == expected.keys()
    actual = {line: {key: str(records[line][key]) for key in expected[line]} for line in expected}
    assert actual == expected


def test_the_generic_form_gives_the_same_records():
    text = "\n// -----\n".join(map(build_program, UPSTREAM_CASES.values()))
    options = ["--split-input-file", "--allow-unregistered-dialect", "--mlir-print-op-generic"]
    generic = get_output([require_program("mlir-opt-22"), *options], text)
    expected, actual = ([each[1:] for each in describe_accesses(form)] for form in (text, generic))
    assert actual == expected


def test_generated_alignments_equal_the_enumerated_ones():
    verdicts = [compare_with_enumeration(GeneratedAccess(seed)) for seed in range(150)]
    assert all("false" not in pair for pair in verdicts)
    assert sum(alignment == "exact" for alignment, _ in verdicts) >= 0.98 * len(verdicts)


def test_real_addresses_have_the_generated_alignments():
    assert list(compare_with_runner(list(map(GeneratedAccess, range(40))))) == ["aligned"]


def test_assuming_refines_the_offset_divisor():
    (record,) = describe_accesses(
        build_program("""
            %m = memref.alloc() : memref<64xf32>
            %i = arith.muli %n, %c12 : index
            %a = memref.load %m[%i] : memref<64xf32>
        """)
    )
    assert (record.proved.offset_divisor, record.assumed.offset_divisor) == (16, 48)


def test_an_edit_of_the_allocation_changes_the_hint():
    analysis = Analysis(Document(build_program(UPSTREAM_CASES["dynamic rows"])))
    assert get_access_labels(analysis) == ["align 32"]
    lines = map(analysis.document.get_line, range(analysis.document.line_count))
    number, line = next(each for each in enumerate(lines) if "alloca" in each[1])
    column = line.index("64")
    analysis.apply_edit(Span((number, column), (number, column + 2)), "8")
    assert get_access_labels(analysis) == ["align 8"]


def get_access_labels(analysis, **kinds):
    hints = flatten_batches(compute_hints(analysis, HintKinds(**kinds)))
    return [hint.label for hint in hints if not hint.subject.startswith("%")]


POINTER_TABLE = """\
module attributes {ATTRIBUTES} {
  llvm.func @f(%p: !llvm.ptr {llvm.align = 64}) {
    %q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
    %v = llvm.load %q : !llvm.ptr -> vector<2xi16>
    llvm.return
  }
}"""


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ('llvm.data_layout = "e-m:e-p:32:32-i64:64"', 4),
        ('llvm.data_layout = "e-m:e-p270:32:32-p3:32:32"', 8),
        ("dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<32> : vector<4xi64>>", 4),
        ("dlti.dl_spec = #dlti.dl_spec<!llvm.ptr<3> = dense<32> : vector<4xi64>>", 8),
    ],
)
def test_the_data_layout_gives_the_size_of_a_pointer(attributes, expected):
    text = POINTER_TABLE.replace("ATTRIBUTES", attributes)
    generic = get_output([require_program("mlir-opt-22"), "--mlir-print-op-generic"], text)
    for form in (text, generic):
        assert [each.proved.alignment for each in describe_accesses(form)] == [expected]


def test_an_edit_of_the_data_layout_changes_the_hint():
    text = POINTER_TABLE.replace("ATTRIBUTES", 'llvm.data_layout = "p:64:64"')
    analysis, column = Analysis(Document(text)), text.index("64:64")
    assert get_access_labels(analysis) == ["align 8"]
    analysis.apply_edit(Span((0, column), (0, column + 5)), "32:32")
    assert get_access_labels(analysis) == ["align 4"]


def test_only_vector_accesses_have_hints():
    analysis = Analysis(Document(build_program(UPSTREAM_CASES["masks and gathers"])))
    assert get_access_labels(analysis) == ["align 32, all lanes", "align 16"]
    assert get_access_labels(analysis, accesses=False) == []


def get_hover_text(body):
    document, position, _ = parse_snippet(build_program(body))
    hover = compute_hover(Analysis(document), position)
    return [hover.code, *hover.summary, *(reason.text for reason in hover.reasons)]


def test_the_hover_of_a_store_names_each_limit():
    assert get_hover_text("""
        %m = memref.alloc() : memref<8x6xf32>
        vector.st‸ore %v4, %m[%n, %c0] : memref<8x6xf32>, vector<4xf32>
    """) == [
        "vector.store of 4 x f32 (16 bytes): 4-byte aligned",
        "The base `%m` is 4-byte aligned by its element type alone, which limits it",
        "The row stride is 24 bytes, which limits it",
        "16-byte aligned if the base `%m` is 16-byte aligned and dimension 1 is a multiple of 4",
    ]


def test_the_hover_keeps_the_alignment_of_a_base_with_sub_byte_elements():
    assert get_hover_text("""
        %m = memref.alloc() {alignment = 64} : memref<64xi4>
        %a = vector.‸load %m[%c4] : memref<64xi4>, vector<8xi4>
    """)[:3] == [
        "vector.load of 8 x i4: 2-byte aligned",
        "The base `%m` is 64-byte aligned",
        "The element's offset is a multiple of only 2 bytes, which limits it."
        " 4-byte aligned if that is a multiple of 4",
    ]


def test_threads_of_a_lowered_kernel_access_the_same_address():
    text = """
    llvm.func @f(%p: !llvm.ptr<1>) attributes {rocdl.kernel} {
      %v = llvm.load %p : !llvm.ptr<1> -> f32
      llvm.return
    }"""
    assert [each.thread_stride for each in describe_accesses(text)] == [0]


def test_the_hover_traces_a_limiting_index():
    assert get_hover_text("""
        %m = memref.alloc() {alignment = 64} : memref<64xf32>
        affine.for %i = 0 to 60 step 2 {
          %‸a = vector.load %m[%i] : memref<64xf32>, vector<4xf32>
        }
    """)[1:] == [
        "vector.load of 4 x f32 (16 bytes): 8-byte aligned.",
        "The base `%m` is 64-byte aligned",
        "The innermost index `%i` is a multiple of only 2, which limits it."
        " 16-byte aligned if `%i` is a multiple of 4",
        "`%i` is a multiple of 2, from 0 to 58: it iterates from 0 up to 60 with step 2",
    ]


def test_the_hover_of_a_pointer_shows_its_alignment():
    assert get_hover_text("%‸q = llvm.getelementptr %p[4] : (!llvm.ptr) -> !llvm.ptr, f32") == [
        "%q : !llvm.ptr",
        "The address is 16-byte aligned.",
        "The base `%p` is 64-byte aligned",
        "The offset from it is always 16 bytes",
    ]


def test_pointers_have_records():
    text = build_program("%q = llvm.getelementptr %p[4] : (!llvm.ptr) -> !llvm.ptr, f32")
    records = flatten_batches(report_integer_values(Analysis(Document(text))))
    facts = {each["name"]: (each["modulus"], each["remainder"], each["min"]) for each in records}
    assert [facts[name] for name in ("%any", "%p", "%q")] == [(1, 0, 0), (64, 0, 0), (64, 16, 16)]


@pytest.mark.parametrize("name", {**UPSTREAM_CASES, **OTHER_CASES})
def test_a_deleted_token_raises_no_exception(name, caplog):
    body, generator = {**UPSTREAM_CASES, **OTHER_CASES}[name], random.Random(name)
    for token in generator.sample(list(re.finditer(r"[%\w.]+|\S", body)), 12):
        analysis = Analysis(Document(build_program(body[: token.start()] + body[token.end() :])))
        for provider, record in find_accesses(analysis, 4):
            assert provider.explain_access(analysis, record).code
    assert caplog.records == []
