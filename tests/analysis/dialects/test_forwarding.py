"""Ops that forward or state a range: hints, attributes, probes and region operands."""

import pytest

from mlir_lens.analysis.ide.annotate import annotate_probes
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document
from tests.analysis.assertions import check_body, check_facts


def format_range_attribute(lower, upper):
    return f"{{llvm.noundef, llvm.range = #llvm.constant_range<i32, {lower}, {upper}>}}"


RANGE = format_range_attribute(0, 64)


def test_an_index_hint_is_the_identity():
    check_body("""
        %h = iree_codegen.index_hint %n(#iree_gpu.lane_increment<16, aligned>) : index
        %d = arith.subi %h, %n : index  // %d is 0
    """)


def test_a_subgroup_broadcast_keeps_the_range_but_not_the_value():
    check_body("""
        %l = gpu.lane_id upper_bound 64
        %f = gpu.subgroup_broadcast %l, first_active_lane : index  // %f is 0..63
        %s = gpu.subgroup_broadcast %l, specific_lane %x : index  // %s is 0..63
        %d = arith.subi %f, %l : index  // %d is -63..63
    """)


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        (f"rocdl.mbcnt.hi %x, %x <res_attrs = [{RANGE}]> : (i32, i32) -> i32", "0..63"),
        (f"llvm.call @g(%x) : (i32) -> (i32 {RANGE})", "0..63"),
        (f'"my.op"(%x) {RANGE} : (i32) -> i32', "0..63"),
        (f'"my.op"(%x) <{{res_attrs = [{RANGE}]}}> : (i32) -> i32', "0..63"),
        (f'"my.op"() {format_range_attribute(-4, 4)} : () -> i32', "-4..3"),
        (f'"my.op"() {format_range_attribute(0, -2147483648)} : () -> i32', "0.."),
        (f'"my.op"() {format_range_attribute(0, 0)} : () -> i32', "unknown"),
        (f'"my.op"() {RANGE} : () -> i64', "unknown"),
        (f'"my.op"(%x) <{{arg_attrs = [{RANGE}]}}> : (i32) -> i32', "unknown"),
        (f"llvm.call @g(%x) : (i32 {RANGE}) -> i32", "unknown"),
    ],
)
def test_llvm_range_of_a_result(op, expected):
    check_body(f"%v = {op}  // %v is {expected}")


def test_llvm_range_of_an_argument():
    check_facts(f"""
        llvm.func @f(%a: i32, %b: i32 {RANGE}) -> (i32 {RANGE}) {{  // %a is unknown; %b is 0..63
          llvm.return %b : i32
        }}
    """)


def test_the_first_index_of_a_disjoint_linearization_may_be_negative():
    check_body("""
        %a = affine.linearize_index disjoint [%n, %m] by (4, 4) : index  // %a is ..15
        %b = affine.linearize_index disjoint [%n, %m] by (4, 4) : index  // %b is assumed 0..15
        %u = affine.linearize_index disjoint [%n, %m] by (4) : index  // %u is assumed unknown
        %v = affine.linearize_index [%n, %c1] by (4, 4) : index  // %v is ×4+1
    """)


def test_operands_of_a_dispatch():
    check_body("""
        %r = flow.dispatch.workgroups[%c8](%c3, %c4) : (index, index) -> tensor<?xf32>{%n} = (%a: index, %b: index, %o: !flow.dispatch.tensor<writeonly:tensor<?xf32>>) {
          %product = arith.muli %a, %b : index  // %product is 12
          flow.return
        } count(%w: index) -> (index, index, index) {
          %count = arith.addi %w, %w : index  // %count is 16
          flow.return %count, %w, %w : index, index, index
        }
    """)  # noqa: E501


def test_air_hierarchy_and_execute():
    check_body("""
        air.herd @h tile (%i, %j) in (%w=%c2, %h=%c4) args(%a=%c16) : index {  // %j is 0..3; %w is 2
          %token, %offset = air.execute -> (index) {  // %offset is ×16 0..16
            %p = arith.muli %i, %a : index
            air.execute_terminator %p : index
          }
        }
    """)  # noqa: E501


@pytest.mark.parametrize(
    ("bounds", "expected"),
    [((2, 9, 2, 9), "2..9"), ((0, -1, -4, 5), "-4..5"), ((0, 255, 9, 2), "unknown")],
)
def test_with_bounds(bounds, expected):
    attributes = "umin = {} : i8, umax = {} : i8, smin = {} : i8, smax = {} : i8".format(*bounds)
    check_body(f"""
        %v = test.with_bounds {{{attributes}}} : i8
        %r = test.reflect_bounds %v : i8  // %r is {expected}
    """)


def test_annotate_answers_upstream_probes():
    text = '%c = arith.constant 8 : index\n%0 = "test.int_divisibility"(%c) : (index) -> index\n'
    ((_, inserted),) = annotate_probes(Analysis(Document(text)))
    assert inserted == ' {divisibility = "udiv = 8, sdiv = 8"}'


def test_circt_arithmetic():
    check_body("""
        %k = hw.constant -4 : i32  // %k is -4
        %t = hw.constant true  // %t is -1
        %three = hw.constant 3 : i32
        %aligned = comb.and bin %x, %k : i32  // %aligned is ×4
        %sum = comb.add %k, %three, %three : i32  // %sum is 2
        %either = comb.mux %c, %k, %sum : i32  // %either is ×6+2 -4..2
    """)
