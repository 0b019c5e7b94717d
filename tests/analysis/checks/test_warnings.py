import pytest

from .warnings import check_warnings


@pytest.mark.parametrize(
    "division", ["arith.divsi", "arith.remui", "arith.ceildivsi", "arith.floordivsi", "llvm.sdiv"]
)
def test_division_by_zero(division):
    check_warnings(f"""
        %zero = arith.constant 0 : i32
        %0 = {division} %x, %zero : i32  // <- division-by-zero: '%zero' is 0
        %1 = {division} %zero, %x : i32
    """)


def test_computed_divisor_is_zero():
    check_warnings("""
        %rows = arith.muli %n, %c8 : index
        %rest = arith.remui %rows, %c4 : index
        %0 = index.divu %n, %rest  // <- division-by-zero
        %maybe_zero = arith.remui %rows, %c16 : index
        %1 = index.divu %n, %maybe_zero
    """)


def test_an_iteration_that_divides_by_zero():
    check_warnings("""
        scf.for %i = %c0 to %c8 step %c1 {
          %0 = arith.divui %n, %i : index  // <- division-by-zero: when '%i' is 0
          %ok = arith.cmpi ne, %i, %c0 : index
          scf.if %ok {
            %1 = arith.divui %n, %i : index
          } else {
            %2 = arith.divui %n, %i : index  // <- division-by-zero
          }
        }
    """)


def test_affine_divisors():
    diagnostics = check_warnings(
        """
        %0 = affine.apply affine_map<(d0) -> (d0 mod 0)>(%n)  // <- division-by-zero: 'mod'
        %1 = affine.apply affine_map<(d0) -> (d0 floordiv -5)>(%n)  // <- negative-divisor: is -5
        %2 = affine.min #by(%n)[%c0]  // <- division-by-zero
        %3 = affine.min #by(%n)[%c-2]  // <- negative-divisor
        %4 = affine.min #by(%n)[%c2]
        %5 = affine.min #by(%n)[%n]
        %6 = affine.load %m[%n ceildiv (2 - 2)] : memref<100xf32>  // <- division-by-zero
        affine.if affine_set<(d0) : (d0 mod 0 == 0)>(%n) {  // <- division-by-zero
        }
        """,
        "#by = affine_map<(d0)[s0] -> (d0 ceildiv s0, 4)>",
    )
    assert diagnostics[2].related[0].message == "'#by' is defined here"


def test_unreachable_division_is_not_reported():
    check_warnings("""
        %ok = arith.cmpi ne, %c0, %c0 : index
        scf.if %ok {  // <- dead-branch
          %0 = arith.divui %n, %c0 : index
          %1 = affine.apply affine_map<(d0) -> (d0 mod 0)>(%n)
        }
    """)


def test_shifts():
    check_warnings("""
        %31 = arith.constant 31 : i32
        %32 = arith.constant 32 : i32
        %-1 = arith.constant -1 : i32
        %0 = arith.shli %x, %31 : i32
        %1 = arith.shli %x, %32 : i32  // <- oversized-shift: '%32' is 32
        %2 = llvm.lshr %x, %-1 : i32  // <- oversized-shift: '%-1' is -1
        %3 = index.shrs %n, %c63
        %4 = index.shrs %n, %c64  // <- oversized-shift
        %5 = arith.shrui %x, %x : i32
        %many = arith.maxui %x, %32 : i32
        %6 = arith.shrsi %x, %many : i32  // <- oversized-shift: never in [0, 31]
    """)


def test_overflow():
    check_warnings("""
        %big = arith.constant 100 : i8
        %small = arith.constant 27 : i8
        %any = arith.trunci %x : i32 to i8
        %0 = arith.addi %big, %big : i8
        %1 = arith.addi %big, %big overflow<nuw> : i8
        %2 = arith.addi %big, %big overflow<nsw> : i8  // <- certain-overflow: signed 8-bit
        %3 = arith.addi %big, %small overflow<nsw> : i8
        %4 = arith.addi %big, %any overflow<nsw> : i8
        %5 = llvm.mul %big, %small overflow<nsw> : i8  // <- certain-overflow
        %6 = arith.subi %small, %big overflow<nsw, nuw> : i8  // <- certain-overflow: 'nuw'
    """)


def test_assumptions():
    check_warnings("""
        %0 = util.assume.int %c20<udiv = 8> : index  // <- contradictory-assumption: '%c20' is 20
        %1 = util.assume.int %c20[<udiv = 8>, <udiv = 5>] : index
        %2 = util.assume.int %c20[] : index
        %3 = util.assume.int %c0<udiv = 0> : index
        %4 = util.assume.int %c-1<umin = 1> : index
        %small = arith.minui %n, %c20 : index
        %5 = util.assume.int %small<umin = 20> : index
        %6 = util.assume.int %small<umin = 21> : index  // <- contradictory-assumption: [0, 20]
        %7 = util.assume.int
          %n<umin = 1, umax = 7, udiv = 8> : index  // <- contradictory-assumption: no 64-bit
    """)


def test_an_assumed_condition():
    check_warnings("""
        %never = arith.cmpi sgt, %c2, %c4 : index
        llvm.intr.assume %c : i1
        llvm.intr.assume %never : i1  // <- contradictory-assumption
    """)
    check_warnings("%false = arith.constant false\nllvm.intr.assume %false : i1")


def test_assumed_facts_raise_no_warning():
    check_warnings("""
        %rows = arith.muli %n, %c3 : index
        %rest = arith.remsi %rows, %c3 : index
        %0 = arith.divui %n, %rest : index
    """)


def test_loops_with_zero_trip_count():
    diagnostics = check_warnings("""
        scf.for %i = %c4 to %c2 step %c1 {  // <- empty-loop
          affine.for %j = 0 to 0 {
          }
        }
        scf.for %i = %c4 to %n step %c1 {
        }
        scf.forall (%i, %j) in (4, 0) {  // <- empty-loop
        }
        %false = arith.constant false
        scf.while : () -> () {
          scf.condition(%false)
        } do {  // <- empty-loop
          scf.yield
        }
    """)
    assert [each.span.end[0] - each.span.start[0] for each in diagnostics] == [3, 1, 2]


def test_branches_that_are_never_taken():
    check_warnings("""
        %true = arith.cmpi slt, %c2, %c4 : index
        scf.if %true {
          any.op
        } else {  // <- dead-branch
          any.op
        }
        scf.if %c {
          any.op
        }
        scf.index_switch %c2
        case 2 {
          scf.yield
        }
        default {  // <- dead-branch
          scf.yield
        }
        cf.cond_br %true, ^next, ^other  // <- dead-branch: '%true' is always true
        ^other:
        cf.br ^next
        ^next:
    """)
