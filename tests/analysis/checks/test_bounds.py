import itertools
import random

import pytest

from .errors import get_diagnostics
from .warnings import check_warnings

SLICE = "tensor<100xf32> to tensor<?xf32>"


def test_constant_indices():
    check_warnings("""
        %0 = memref.load %m[%c99] : memref<100xf32>
        %1 = memref.load %m[%c100] : memref<100xf32>  // <- out-of-bounds: index 100 in dimension 0
        memref.store %f, %grid[%n, %c-1] : memref<8x100xf32>  // <- out-of-bounds: in dimension 1
        %2 = tensor.extract %t[%c100] : tensor<100xf32>  // <- out-of-bounds
        %3 = tensor.insert %f into %t[%c100] : tensor<100xf32>  // <- out-of-bounds
        %4 = affine.load %grid[8, 0] : memref<8x100xf32>  // <- out-of-bounds: of size 8
        %5 = "memref.load"(%m, %c100) : (memref<100xf32>, index) -> f32  // <- out-of-bounds
    """)


def test_range_entirely_out_of_bounds():
    check_warnings("""
        %far = arith.maxsi %n, %c100 : index
        %0 = memref.load %m[%far] : memref<100xf32>  // <- out-of-bounds: index 100 or more
        %near = arith.maxsi %n, %c99 : index
        %1 = memref.load %m[%near] : memref<100xf32>
    """)


def test_range_possibly_out_of_bounds_is_not_reported():
    check_warnings("""
        %0 = memref.load %m[%n] : memref<100xf32>
        %id = gpu.thread_id x upper_bound 128
        %1 = memref.load %m[%id] : memref<100xf32>
        %either = arith.select %c, %c0, %c100 : index
        %2 = memref.load %m[%either] : memref<100xf32>
    """)


def test_the_last_tile_overruns():
    (diagnostic,) = check_warnings("""
        scf.for %i = %c0 to %c100 step %c16 {
          %0 = tensor.extract_slice %t[%i] [16] [1]  // <- out-of-bounds
            : tensor<100xf32> to tensor<16xf32>
        }
    """)
    assert diagnostic.message == (
        "'tensor.extract_slice' accesses index 111 in dimension 0 of size 100 when '%i' is 96"
    )
    assert [note.message for note in diagnostic.related] == ["'%i' reaches 96"]


@pytest.mark.parametrize(
    "loop",
    [
        "affine.for %i = 0 to 100 step 16",
        "scf.forall (%i) = (0) to (100) step (16)",
        "scf.parallel (%i) = (%c0) to (%c100) step (%c16)",
        "affine.parallel (%i) = (0) to (100) step (16)",
    ],
)
def test_every_kind_of_loop(loop):
    check_warnings(f"""
        {loop} {{
          %0 = vector.load %m[%i] : memref<100xf32>, vector<16xf32>  // <- out-of-bounds
          %1 = vector.load %m[%i] : memref<100xf32>, vector<4xf32>
        }}
    """)


def test_vector_access_may_cross_rows():
    types = "memref<8x100xf32>, vector<16xf32>"
    check_warnings(f"""
        %0 = vector.load %grid[%c6, %c90] : {types}
        %1 = vector.load %grid[%c7, %c90] : {types}  // <- out-of-bounds: 805 in a buffer
        %2 = vector.load %grid[%c0, %c100] : {types}  // <- out-of-bounds: dimension 1
        affine.for %j = 0 to 100 step 16 {{
          %3 = vector.load %grid[%n, %j] : {types}  // <- out-of-bounds: when '%j' is 96
        }}
    """)


@pytest.mark.parametrize(
    ("strides", "mark"),
    [("16, 1, 1", ""), ("?, ?, 1", ""), ("64, 4, 1", "// <- out-of-bounds: dimension 2")],
)
def test_strides_determine_whether_rows_are_contiguous(strides, mark):
    view = f"memref<8x16x1xf32, strided<[{strides}], offset: ?>>"
    check_warnings(f"""
        %view = "a.view"() : () -> {view}
        vector.store %v, %view[%n, %c0, %c0] : {view}, vector<16xf32>  {mark}
    """)


def test_a_clamped_tile_fits_unless_the_clamp_is_wrong():
    check_warnings(f"""
        scf.for %i = %c0 to %c100 step %c16 {{
          %right = affine.min affine_map<(d0) -> (16, 100 - d0)>(%i)
          %0 = tensor.extract_slice %t[%i] [%right] [1] : {SLICE}
          %wrong = affine.min affine_map<(d0) -> (16, 104 - d0)>(%i)
          %1 = tensor.extract_slice %t[%i] [%wrong] [1] : {SLICE}  // <- out-of-bounds: index 103
          %2 = tensor.extract_slice %t[%i] [%n] [1] : {SLICE}
        }}
    """)


def test_slices_count_their_stride_and_may_be_empty():
    check_warnings(f"""
        %0 = tensor.extract_slice %t[%c1] [%c50] [2] : {SLICE}
        %1 = tensor.extract_slice %t[%c2] [%c50] [2] : {SLICE}  // <- out-of-bounds: index 100
        %2 = tensor.extract_slice %t[%c100] [%c0] [1] : {SLICE}
        %3 = tensor.extract_slice %t[%c100] [%n] [1] : {SLICE}
        %4 = tensor.insert_slice %0 into %t[%c51] [%c50] [1]  // <- out-of-bounds
          : tensor<?xf32> into tensor<100xf32>
    """)


def test_nested_loops():
    check_warnings("""
        affine.for %i = 0 to 10 {
          affine.for %j = 0 to 10 {
            %0 = affine.load %m[%i * 10 + %j] : memref<100xf32>
            %1 = affine.load %m[%i * 10 + %j + 1] : memref<100xf32>  // <- out-of-bounds
            %2 = affine.load %m[%i - %j] : memref<100xf32>  // <- out-of-bounds: 0 and '%j' is 9
          }
          affine.for %j = 0 to 4 {
            %4 = affine.load %grid[%i, %j] : memref<8x100xf32>  // <- out-of-bounds: when '%i' is 9
            %5 = affine.load %grid[%j + 5, %i] : memref<8x100xf32>  // <- out-of-bounds: when '%j'
          }
          affine.for %j = 0 to affine_map<(d0) -> (d0 + 1)>(%i) {
            %3 = affine.load %m[%i - %j] : memref<100xf32>
          }
        }
    """)


def test_the_first_iteration_needs_no_upper_bound():
    check_warnings("""
        affine.for %i = 0 to %n {
          %0 = affine.load %m[%i - 1] : memref<100xf32>  // <- out-of-bounds: when '%i' is 0
          %1 = affine.load %m[%i] : memref<100xf32>
        }
    """)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("%ok = arith.cmpi slt, %i, %c100 : index\nscf.if %ok {", "}"),
        ("%ok = arith.cmpi slt, %i, %n : index\nscf.if %ok {", "}"),
        ('%ok = "any.test"(%i) : (index) -> i1\nscf.if %ok {', "}"),
        ('%ok = "any.test"(%i) : (index) -> i1\ncf.assert %ok, "fits"', ""),
        ("scf.for %j = %i to %c100 step %c1 {", "}"),
        ("any.perhaps {", "}"),
        (
            '%sum = affine.parallel (%j) = (%i) to (100) reduce ("addf") -> f32 {',
            "affine.yield %0 : f32\n}",
        ),
    ],
)
def test_a_guard_may_skip_the_last_iteration(before, after):
    load = "%0 = memref.load %m[%i] : memref<100xf32>"
    check_warnings(f"scf.for %i = %c0 to %c101 step %c1 {{\n{before}\n{load}\n{after}\n}}")


def test_loop_invariant_condition_is_not_a_guard():
    check_warnings("""
        scf.if %c {
          scf.for %i = %c0 to %c101 step %c1 {
            scf.for %j = %c0 to %n step %c1 {
              %0 = memref.load %m[%i] : memref<100xf32>  // <- out-of-bounds
            }
          }
        }
    """)


def test_unreachable_access_is_not_reported():
    check_warnings("""
        scf.for %i = %c4 to %c4 step %c1 {  // <- empty-loop
          %0 = memref.load %m[%c100] : memref<100xf32>
        }
    """)


def test_transfers():
    types = "memref<100xf32>, vector<16xf32>"
    check_warnings(f"""
        %0 = vector.transfer_read %m[%c90], %f : {types}
        %1 = vector.transfer_read %m[%c90], %f {{in_bounds = [false]}} : {types}
        %2 = vector.transfer_read %m[%c84], %f {{in_bounds = [true]}} : {types}
        %3 = vector.transfer_read %m[%c85], %f {{in_bounds = [true]}}  // <- false-in-bounds
          : {types}
        vector.transfer_write %v, %grid[%c0, %c85] {{in_bounds = [true]}}  // <- false-in-bounds
          : vector<16xf32>, memref<8x100xf32>
        vector.transfer_write %v, %grid[%c8, %c0]  // <- out-of-bounds: dimension 0
          : vector<16xf32>, memref<8x100xf32>
    """)


def test_a_transfer_follows_its_permutation():
    check_warnings(
        """
        %0 = vector.transfer_read %grid[%c0, %c99], %f  // <- false-in-bounds: dimension 0
          {in_bounds = [true], permutation_map = #column} : memref<8x100xf32>, vector<16xf32>
        %1 = vector.transfer_read %grid[%c0, %c99], %f
          {in_bounds = [true], permutation_map = #column} : memref<8x100xf32>, vector<8xf32>
        """,
        "#column = affine_map<(d0, d1) -> (d0)>",
    )


def test_a_mask_may_hide_the_overrun():
    types = "{in_bounds = [true]} : memref<100xf32>, vector<16xf32>"
    check_warnings(f"""
        %mask = vector.create_mask %n : vector<16xi1>
        %0 = vector.transfer_read %m[%c90], %f, %mask {types}
        %1 = vector.mask %mask {{
          vector.transfer_read %m[%c90], %f {types}
        }} : vector<16xi1> -> vector<16xf32>
    """)


def test_each_section_has_its_own_aliases():
    function = "func.func @f(%m: !buffer) {\n%0 = affine.load %m[5] : !buffer\nreturn\n}\n"
    text = "// -----\n".join(f"!buffer = memref<{size}xf32>\n{function}" for size in (8, 4, 8))
    assert [each.span.start[0] for each in get_diagnostics(text) if each.severity == "warning"] == [
        8
    ]


def test_random_loop_nests_match_concrete_execution():
    """Monotonic subscripts have their extrema in boundary iterations, so none is missed."""
    rng = random.Random(0)
    violation_count = 0
    for _ in range(150):
        outer = range(rng.randrange(4), rng.randrange(5, 30), rng.randrange(1, 6))
        inner = range(0, rng.randrange(1, 9), rng.randrange(1, 4))
        a, b, c, d = rng.randint(-1, 6), rng.randint(-3, 3), rng.randrange(40), rng.randint(1, 2)
        indices = [(a * i + b * j) // d + c for i, j in itertools.product(outer, inner)]
        is_out_of_bounds = not all(0 <= index < 100 for index in indices)
        violation_count += is_out_of_bounds
        check_warnings(f"""
            affine.for %i = {outer.start} to {outer.stop} step {outer.step} {{
              scf.for %j = %c0 to %c{inner.stop} step %c{inner.step} {{
                %k = affine.apply affine_map<(i, j) -> ((i * {a} + j * {b}) floordiv {d})>(%i, %j)
                %l = index.add %k, %c{c}
                %0 = memref.load %m[%l] : memref<100xf32> {"// <- out-of-bounds" * is_out_of_bounds}
              }}
            }}
        """)
    assert 20 < violation_count < 130
