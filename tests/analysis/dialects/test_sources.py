"""Ops whose facts need no operand: annotations, ids and extents."""

import pytest

from tests.analysis.assertions import check_body, check_facts, in_function


def test_assumptions():
    check_body("""
        %a = util.assume.int %n<umin = 1, umax = 64, udiv = 12> : index  // %a is ×12 12..60
        %b = util.assume.int %n<udiv = 12> : index  // %b is ×4; %b is assumed ×12 0..
        %r = util.assume.int %n[<udiv = 8>, <udiv = 12, umax = 24>] : index  // %r is ×4
        %k = util.assume.int %c3<udiv = 2> : index  // %k is unknown
        %o = iree_tensor_ext.dispatch.workload.ordinal %a, 0 : index  // %o is ×12 12..60
        %up = util.align %a, %c16 : index  // %up is ×16 16..64
        %hidden = util.optimization_barrier %a : index  // %hidden is unknown
    """)


@pytest.mark.parametrize(
    ("op", "fact"),
    [
        ("hal.interface.workgroup.id[0] upper_bound 8 : index", "0..7"),
        ("hal.interface.workgroup.count[1] : index", "1.."),
        ("hal.interface.constant.load layout(#l) ordinal(1) alignment(16) : index", "×16"),
        (
            "hal.interface.constant.load layout(#l) ordinal(1) values([16, 48]) : i32",
            "×32+16 16..48",
        ),
        ("gpu.thread_id x upper_bound 64", "0..63"),
        ("gpu.lane_id", "0..127"),
        ("nvvm.read.ptx.sreg.tid.x range <i32, 0, 64> : i32", "0..63"),
        ("vector.vscale", "1.."),
        ("tt.get_program_id x : i32", "0.."),
        ("tt.make_range {end = 32 : i32, start = 16 : i32} : tensor<16xi32>", "16..31"),
    ],
)
def test_ids(op, fact):
    check_body(f"%v = {op}  // %v is {fact}")


def test_a_kernel_fixes_its_sizes():
    check_facts("""
        gpu.func @k() kernel attributes {known_block_size = array<i32: 64, 2, 1>} {
          %t = gpu.thread_id y  // %t is 0..1
          %d = gpu.block_dim x  // %d is 64
          gpu.return
        }
    """)
    check_body("""
        gpu.launch blocks(%bx, %by, %bz) in (%gx = %c8, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c2, %sz = %c1) {  // %bx is 0..7; %tx is 0..63; %sy is 2
          %t = gpu.thread_id y  // %t is 0..1
          gpu.terminator
        }
    """)  # noqa: E501


def test_triton_divisibility_covers_scalars_only():
    check_facts("""
        tt.func @k(%a: i32 {tt.divisibility = 16 : i32}) {  // %a is ×16
          tt.return
        }
        tt.func @t(%t: tensor<8xi32> {tt.divisibility = 16 : i32}) {  // %t is unknown
          tt.return
        }
    """)


def test_extents():
    body = """
        %rows = util.assume.int %n<umax = 64, udiv = 16> : index
        %e = tensor.empty(%c3, %rows) : tensor<?x8x?xf32>
        %a = tensor.dim %e, %c1 : tensor<?x8x?xf32>  // %a is 8
        %b = tensor.dim %e, %c2 : tensor<?x8x?xf32>  // %b is ×16 0..64
        %any = tensor.dim %e, %n : tensor<?x8x?xf32>  // %any is 0..64
        %s = memref.subview %buffer[0, 0] [1, %rows] [1, 1] : memref<?x?xf32> to memref<?xf32>
        %d = memref.dim %s, %c0 : memref<?xf32>  // %d is ×16 0..64
        %p = memref.dim %buffer, %c0 : memref<?x?xf32>  // %p is 0..
        %q = memref.dim %buffer, %c0 : memref<?x?xf32>
        %r = memref.dim %buffer, %c1 : memref<?x?xf32>
        %same = arith.cmpi eq, %p, %q : index  // %same is -1
        %other = arith.cmpi eq, %p, %r : index  // %other is unknown
    """
    check_facts(in_function(body, "%n: index, %buffer: memref<?x?xf32>"))


def test_linearize_and_delinearize_index():
    check_body("""
        %r:2 = affine.delinearize_index %c100 into (4, 8) : index, index  // %r#0 is 12; %r#1 is 4
        %l = affine.linearize_index [%n, %c3] by (4, 8) : index  // %l is ×8+3
        %k = affine.linearize_index disjoint [%c2, %n] by (4, 8) : index  // %k is 16..23
    """)


def test_udiv_holds_for_the_signed_bound_of_a_loop_that_runs():
    check_body("""
        %d = util.assume.int %n<udiv = 12> : index
        scf.for %i = %c0 to %d step %c12 {
          %t = affine.min affine_map<(d0)[s0] -> (s0 - d0, 12)>(%i)[%d]  // %t is 12
        }
    """)
