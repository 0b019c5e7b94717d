"""The `axes` of `facts --format json`."""

import pytest

from mlir_lens.analysis.ide.hover import compute_hover
from mlir_lens.analysis.ide.report import report_integer_values
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document, Span
from tests.analysis.triton.support import create_kernel
from tests.support.triton.soundness import report_facts

ZERO = 2**62
DIVISOR_HINT = "{tt.divisibility = dense<16> : tensor<1xi32>}"


def get_record(text, name="%r"):
    return next(record for (_, each), record in report_facts(text).items() if each == name)


def get_axes(text, assumed=False):
    record = get_record(text)
    record = (assumed and record["assumed"]) or record
    return [tuple(axis.values()) for axis in record["axes"]]


@pytest.mark.parametrize(
    ("body", "proved", "assumed"),
    [
        ("%r = tt.addptr %base, %offsets : P, I", (1024, 16, 1), None),
        ("%r = arith.cmpi slt, %offsets, %ns : I", (1, 1, 16), None),
        ("%r = arith.cmpi sgt, %ns, %offsets : I", (1, 1, 16), None),
        ("%r = arith.cmpi slt, %offsets, %ks : I", (1, 1, 1), None),
        ("%r = arith.remui %offsets, %ns : I", (16, 16, 1), None),
        ("%r = arith.remsi %offsets, %ns : I", (1, 1, 1), (16, 16, 1)),
        ("%r = arith.divsi %offsets, %ns : I", (1, 1, 1), (1, 1, 16)),
        ("%r = arith.subi %offsets, %range : I", (1, 1024, 1024), None),
        ("%c = arith.constant dense<63> : I\n%r = arith.andi %offsets, %c : I", (64, 64, 1), None),
        ("%c = arith.constant dense<3> : I\n%r = arith.shrsi %offsets, %c : I", (1, 1, 8), None),
        (
            "%s = arith.addi %ns, %range : I\n%r = tt.addptr %base, %s : P, I",
            (16, 16, 1),
            (1024, 16, 1),
        ),
        ("%r = tt.ptr_to_int %pointers : P -> tensor<1024xi64>", (1, 2, 1), None),
        ("%r = tt.bitcast %pointers : P -> tensor<1024x!tt.ptr<i16>>", (1024, 16, 1), None),
        (f"%r = arith.addi %ks, %range {DIVISOR_HINT} : I", (1024, 16, 1), None),
        (
            f"%s = arith.muli %pid, %k {DIVISOR_HINT} : i32\n%r = tt.splat %s : i32 -> I",
            (1, 16, 1024),
            None,
        ),
        (
            "%r = arith.cmpi slt, %offsets, %ks {tt.constancy = dense<8> : tensor<1xi32>} : I",
            (1, 1, 8),
            None,
        ),
    ],
)
def test_axes_in_a_kernel(body, proved, assumed):
    text = create_kernel(body)
    assert get_axes(text) == [proved]
    assert get_axes(text, assumed=True) == [assumed or proved]


def test_hint_on_a_tensor_is_not_about_each_element():
    assert (
        get_record(create_kernel(f"%r = arith.addi %ks, %range {DIVISOR_HINT} : I"))["divisor"] == 1
    )


def test_hint_on_every_axis_keeps_a_contiguous_row_unaligned():
    text = """tt.func @f(%r: tensor<4x8x!tt.ptr<f16>> {
      tt.contiguity = dense<[1, 8]> : tensor<2xi32>,
      tt.divisibility = dense<16> : tensor<2xi32>}) { tt.return }"""
    assert get_axes(text) == [(1, 2, 1), (8, 16, 1)]


def test_only_a_kernel_assumes_anything_of_i32():
    text = create_kernel("%r = arith.remsi %offsets, %ns : I").replace("tt.func", "func.func")
    assert get_record(text.replace("tt.return", "return"))["assumed"] is None


def test_hash_is_not_assumed_to_be_an_offset():
    body = "%c = arith.constant -1640531527 : i32\n%r = arith.muli %k, %c : i32"
    assert get_record(create_kernel(body))["assumed"] is None


def test_partitions_receive_their_captures():
    body = """ttg.warp_specialize(%k, %pointers)
      default {
        ttg.warp_yield
      }
      partition0(%a: i32, %b: P) num_warps(1) {
        ttg.warp_return
      }
      partition1(%c: i32, %r: P) num_warps(1) {
        ttg.warp_return
      } : (i32, P) -> ()"""
    assert get_axes(create_kernel(body)) == [(1024, 16, 1)]


def test_dividend_that_is_negative_in_some_lane_is_not_assumed_away():
    body = """%c = arith.constant dense<16> : I
      %s = arith.subi %range, %c : I
      %r = arith.remsi %s, %c : I"""
    assert get_record(create_kernel(body))["assumed"] is None


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ("vector.step : vector<8xindex>", [(8, ZERO, 1)]),
        ("vector.step : vector<12xindex>", [(4, 4, 1)]),
        (
            "vector.broadcast %step : vector<8xindex> to vector<2x8xindex>",
            [(1, 1, 2), (8, ZERO, 1)],
        ),
        ("vector.shape_cast %step : vector<8xindex> to vector<2x4xindex>", [(1, 1, 1), (4, 4, 1)]),
        ("arith.constant dense<[8, 9, 10, 11, 20, 21, 22, 23]> : vector<8xi32>", [(4, 4, 1)]),
        (
            "vector.gather %m[%c0] [%pairs], %all, %pairs : memref<?xindex>, vector<8xindex>, "
            "vector<8xi1>, vector<8xindex> into vector<8xindex>",
            [(1, 1, 2)],
        ),
    ],
)
def test_axes_of_vectors(result, expected):
    text = f"""func.func @f(%m: memref<?xindex>) {{
      %c0 = arith.constant 0 : index
      %all = arith.constant dense<true> : vector<8xi1>
      %two = arith.constant dense<2> : vector<8xindex>
      %step = vector.step : vector<8xindex>
      %pairs = arith.divui %step, %two : vector<8xindex>
      %r = {result}
      return
    }}"""
    assert get_axes(text) == expected


def test_axes_pass_through_calls_and_blocks():
    callee = """tt.func private @advance(%a: tensor<1024x!tt.ptr<f16>>)
        -> tensor<1024x!tt.ptr<f16>> {
      cf.br ^exit(%a : tensor<1024x!tt.ptr<f16>>)
    ^exit(%b: tensor<1024x!tt.ptr<f16>>):
      tt.return %b : tensor<1024x!tt.ptr<f16>>
    }"""
    text = create_kernel("%r = tt.call @advance(%pointers) : (P) -> P") + callee
    assert get_axes(text) == [(1024, 16, 1)]


def test_edit_invalidates_axes():
    text = create_kernel(
        """%r = scf.for %i = %k to %n step %block iter_args(%p = %pointers) -> (P) : i32 {
        %next = tt.addptr %p, %ns : P, I
        scf.yield %next : P
        }"""
    )
    analysis = Analysis(Document(text))
    before = [*report_integer_values(analysis)]
    column = analysis.document.get_line(12).index("%ns")
    analysis.apply_edit(Span((12, column), (12, column + 3)), "%ks")
    expected = [*report_integer_values(Analysis(Document(text.replace("%p, %ns", "%p, %ks"))))]
    assert [*report_integer_values(analysis)] == expected != before


def test_hover_shows_axes():
    hover = compute_hover(Analysis(Document(create_kernel(""))), (6, 4))
    assert "Contiguity 1024, divisibility 1024, constancy 1." in hover.summary
