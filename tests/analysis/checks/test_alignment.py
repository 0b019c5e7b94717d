# An op and its expected result stay on one line.
# ruff: noqa: E501

from .warnings import check_warnings


def test_an_alignment_that_never_holds():
    check_warnings("""
        %a = memref.alloc() {alignment = 64} : memref<64xf32>
        %0 = vector.load %a[%c2] {alignment = 16} : memref<64xf32>, vector<4xf32>  // <- false-alignment: 8 bytes past a multiple of 16
        %1 = vector.load %a[%c4] {alignment = 16} : memref<64xf32>, vector<4xf32>
        %2 = vector.load %a[%n] {alignment = 16} : memref<64xf32>, vector<4xf32>
        %3 = vector.load %a[%c16] {alignment = 128} : memref<64xf32>, vector<4xf32>
        %4 = vector.load %m[%c2] {alignment = 16} : memref<100xf32>, vector<4xf32>
    """)


def test_an_alignment_that_fails_in_one_iteration():
    check_warnings("""
        %a = memref.alloc() {alignment = 64} : memref<64xf32>
        scf.for %i = %c0 to %c9 step %c2 {
          %s = memref.subview %a[%i][4][1] : memref<64xf32> to memref<4xf32, strided<[1], offset: ?>>
          memref.store %f, %s[%c0] {alignment = 16} : memref<4xf32, strided<[1], offset: ?>>  // <- false-alignment: when '%i' is 2
          scf.if %c {
            memref.store %f, %a[%i] {alignment = 16} : memref<64xf32>
          }
        }
    """)


def test_a_masked_access_that_may_set_no_lane():
    check_warnings("""
        %a = memref.alloc() {alignment = 64} : memref<64xf32>
        %zero = arith.constant dense<0.0> : vector<4xf32>
        %none = vector.constant_mask [0] : vector<4xi1>
        %0 = vector.maskedload %a[%c1], %none, %zero {alignment = 16} : memref<64xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
        scf.for %i = %c0 to %c4 step %c1 {
          %count = arith.subi %c1, %i : index
          %first = vector.create_mask %count : vector<4xi1>
          %1 = vector.maskedload %a[%i], %first, %zero {alignment = 16} : memref<64xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
          %2 = vector.maskedload %a[%c1], %first, %zero {alignment = 16} : memref<64xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>  // <- false-alignment
        }
    """)


def test_a_false_assumption():
    check_warnings("""
        %a = memref.alloc() {alignment = 64} : memref<64xf32>
        %s = memref.subview %a[4][4][1] : memref<64xf32> to memref<4xf32, strided<[1], offset: 4>>
        %0 = memref.assume_alignment %s, 16 : memref<4xf32, strided<[1], offset: 4>>
        %1 = memref.assume_alignment %s, 32 : memref<4xf32, strided<[1], offset: 4>>  // <- false-alignment: 16 bytes past a multiple of 32
        memref.assume_alignment %s, 32 : memref<4xf32, strided<[1], offset: 4>>  // <- false-alignment
        %2 = memref.assume_alignment %a, 256 : memref<64xf32>
    """)


def test_a_misaligned_pointer():
    check_warnings("""
        %p = llvm.alloca %x x i8 {alignment = 16} : (i32) -> !llvm.ptr
        %q = llvm.getelementptr %p[2] : (!llvm.ptr) -> !llvm.ptr, i8
        %0 = llvm.load %q {alignment = 4} : !llvm.ptr -> f32  // <- false-alignment: 2 bytes past a multiple of 4
        %1 = llvm.load %q {alignment = 2} : !llvm.ptr -> f32
        %true = llvm.mlir.constant(true) : i1
        %size = llvm.mlir.constant(8 : i64) : i64
        llvm.intr.assume %true ["align"(%q, %size : !llvm.ptr, i64)] : i1  // <- false-alignment
    """)


def test_a_view_past_its_source():
    check_warnings("""
        %bytes = memref.alloc() : memref<128xi8>
        %0 = memref.view %bytes[%c16][] : memref<128xi8> to memref<32xf32>  // <- out-of-bounds: ends at byte 144 of a source of 128 bytes
        %1 = memref.view %bytes[%c0][] : memref<128xi8> to memref<32xf32>
        %2 = memref.view %bytes[%n][%n] : memref<128xi8> to memref<?xf32>
        %3 = memref.view %bytes[%c0][] : memref<128xi8> to memref<256xi4>
        %dynamic = memref.alloc(%c64) : memref<?xi8>
        scf.for %i = %c0 to %c64 step %c16 {
          %4 = memref.view %dynamic[%i][%c5] : memref<?xi8> to memref<?xf32>  // <- out-of-bounds: when '%i' is 48
        }
    """)


def test_a_middle_iteration_out_of_bounds():
    check_warnings("""
        affine.for %k = 0 to 102 {
          %0 = affine.load %m[%k mod 101] : memref<100xf32>  // <- out-of-bounds: when '%k' is 100
          %1 = affine.load %m[%k mod 100] : memref<100xf32>
          %2 = affine.load %m[%k - (%k floordiv 100) * 100] : memref<100xf32>
        }
        %large = memref.alloc() : memref<4999xf32>
        scf.for %i = %c0 to %c1000001 step %c1 {
          %j = arith.remui %i, %c5000 : index
          %3 = memref.load %large[%j] : memref<4999xf32>  // <- out-of-bounds: when '%i' is 4999
          scf.if %c {
            %4 = memref.load %large[%j] : memref<4999xf32>
          }
        }
    """)
