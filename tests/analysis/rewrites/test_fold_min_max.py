import pytest

from .checks import check_fix, check_fix_all, check_no_fix


def test_constants_fold():
    check_fix(
        "%r = ‸affine.min affine_map<(d0) -> (1000, d0 + 512)>(%c20)",
        "%r = arith.constant 532 : index",
        "Fold to 532",
    )


def test_a_full_tile():
    check_fix(
        """
        scf.for %i = %c0 to %c128 step %c16 {
          %size = ‸affine.min affine_map<(d0) -> (128 - d0, 16)>(%i) {keep} loc("a":1:2) // why
        }
        """,
        """
        scf.for %i = %c0 to %c128 step %c16 {
          %size = arith.constant {keep} 16 : index loc("a":1:2) // why
        }
        """,
        "Fold to 16: every tile is full",
    )


def test_a_partial_tile_is_unchanged():
    check_no_fix("""
        scf.for %i = %c0 to %c20 step %c16 {
          %size = ‸affine.min affine_map<(d0) -> (20 - d0, 16)>(%i)
        }
        """)


@pytest.mark.parametrize(
    ("op", "before", "after"),
    [
        ("min", "d0, d1, d0", "d0, d1"),
        ("min", "4, 8, d0, d1", "4, d0, d1"),
        ("max", "4, 8, d0, d1", "8, d0, d1"),
        ("min", "d0, d1, (d0 + d1) floordiv 2", "d0, d1"),
        ("min", "d0+64,d1,d0", "d1,d0"),
    ],
)
def test_dominated_results_are_removed(op, before, after):
    text = "%r = {}affine.{} affine_map<(d0, d1) -> ({})>(%x, %y)"
    check_fix(text.format("‸", op, before), text.format("", op, after))


def test_one_result_becomes_an_apply():
    check_fix(
        "%r = ‸affine.min affine_map<(d0) -> (d0 mod 4, 3)>(%x)",
        "%r = affine.apply affine_map<(d0) -> (d0 mod 4)>(%x)",
        "Fold to d0 mod 4",
    )


def test_an_apply_gets_its_operands_in_the_right_brackets():
    check_fix(
        "%r = ‸affine.max affine_map<(d0)[s0] -> (d0 + s0)>(%x, %y)",
        "%r = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%x)[%y]",
    )


def test_an_operand_replaces_the_op():
    check_fix(
        """
        %r = ‸affine.min affine_map<(d0) -> (d0, d0 + 64)>(%x)
        memref.store %r, %m[%r] : memref<?xindex>
        """,
        "memref.store %x, %m[%x] : memref<?xindex>",
        "Fold to %x",
    )


def test_loop_bounds():
    check_fix_all(
        """
        affine.for %i = 0 to 128 step 16 {
          affine.for %j = max affine_map<(d0) -> (0, d0)>(%i)
              to min affine_map<(d0) -> (d0 + 16, 128)>(%i) {
          }
          affine.for %j = %c2 to min affine_map<(d0) -> (128 - d0, 16)>(%i) {
          }
          affine.for %j = 0 to min affine_map<()[s0] -> (s0, s0 + 1)>()[%n] {
          }
        }
        """,
        """
        affine.for %i = 0 to 128 step 16 {
          affine.for %j = affine_map<(d0) -> (d0)>(%i)
              to affine_map<(d0) -> (d0 + 16)>(%i) {
          }
          affine.for %j = 2 to 16 {
          }
          affine.for %j = 0 to %n {
          }
        }
        """,
    )


def test_a_loop_does_not_drop_its_own_bound():
    check_fix_all("affine.for %i = 0 to min affine_map<()[s0] -> (s0, 1)>()[%n] {\n}")


def test_unreachable_code_is_not_folded():
    check_fix_all("""
        scf.for %i = %c8 to %c4 step %c1 {
          %r = affine.min affine_map<(d0) -> (d0, 6)>(%i)
          %s = arith.minsi %i, %x : index
        }
        """)


@pytest.mark.parametrize("divisor", ["0", "-2", "s0"])
def test_an_undefined_division_is_not_folded(divisor):
    check_no_fix(f"%r = ‸affine.min affine_map<(d0)[s0] -> (d0 mod {divisor}, 4, 8)>(%x)[%c0]")


@pytest.mark.parametrize(
    "op",
    [
        "affine.min affine_map<(d0) -> (4, 8)>(%undefined)",
        "affine.min affine_map<(d0) -> (4, 8)>(%x, %y)",
        "affine.min affine_map<(d0) -> ()>(%x)",
        "affine.min #missing(%x)",
        "affine.min affine_map<(d0) -> (d0 * d0, 4, 8)>(%x)",
        "affine.apply affine_map<(d0) -> (4, 8)>(%x)",
    ],
)
def test_an_invalid_op_is_unchanged(op):
    check_no_fix(f"%r = ‸{op}")


def test_the_generic_form_stays_generic():
    check_fix_all(
        """
        %r = "affine.min"(%c20) <{map = affine_map<(d0) -> (1000, d0 + 512)>}> {keep}
            : (index) -> index
        %s = "affine.min"(%c20) {keep, map = affine_map<(d0) -> (-1, d0)>} : (index) -> index
        %t = "affine.max"(%x, %y) <{map = affine_map<(d0, d1) -> (d1 * 2, d1 * 2 - 1)>}>
            : (index, index) -> index
        """,
        """
        %r = "arith.constant"() <{value = 532 : index}> {keep} : () -> index
        %s = "arith.constant"() {value = -1 : index, keep} : () -> index
        %t = "affine.apply"(%y) <{map = affine_map<(d1) -> (d1 * 2)>}>
            : (index) -> index
        """,
    )


def test_legacy_syntax_gets_the_legacy_constant_op():
    check_fix_all(
        """
        func @f(%x: index) -> index {
          %c20 = constant 20 : index
          %r = affine.min (d0) -> (1000, d0 + 512) (%c20)
          %s = affine.min affine_map<() -> (4, 8)>()
          %t = affine.apply (d0, d1) -> (d0 - d1) (%x, %c20)
          return %r : index
        }
        """,
        """
        func @f(%x: index) -> index {
          %r = constant 532 : index
          %s = constant 4 : index
          %t = affine.apply (d0) -> (d0 - 20) (%x)
          return %r : index
        }
        """,
    )
