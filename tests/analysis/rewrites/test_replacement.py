"""Replacing an op with an operand, and the users for which that would be incorrect."""

import pytest

from .checks import check_fix, check_fix_all, check_no_fix

MIN = "affine.min affine_map<(d0) -> (d0, d0 + 1)>"
APPLY = "affine.apply affine_map<(d0) -> (d0)>"


def test_comments_of_a_deleted_op_are_preserved():
    check_fix(
        f"""
        // above
        %r = ‸{MIN}( // inside
            %x) // beside
        vector.print %r : index // %r stays here
        """,
        """
        // above
        // inside
        // beside
        vector.print %x : index // %r stays here
        """,
    )


def test_an_op_that_shares_its_line():
    check_fix_all(
        f"scf.if %p {{ %r = {MIN}(%x) vector.print %r : index }}",
        "scf.if %p { vector.print %x : index }",
    )


def test_the_same_name_in_another_region_is_unchanged():
    text = """
        scf.if %p {{{}
          vector.print {} : index
        }} else {{
          %r = arith.addi %x, %y : index
          vector.print %r : index
        }}
        """
    check_fix_all(text.format(f"\n          %r = {MIN}(%x)", "%r#0"), text.format("", "%x"))


def test_a_name_does_not_merge_with_the_next_token():
    check_fix_all(
        f"%0 = {MIN}(%x)\n%v = affine.load %m[%0-1] : memref<?xindex>",
        "%v = affine.load %m[%x -1] : memref<?xindex>",
    )


@pytest.mark.parametrize(
    "user",
    [
        "my.region (%x: index) {\n  my.use %r\n}",
        '"my.region"() ({\n^bb0(%x: index):\n  "my.use"(%r) : (index) -> ()\n}) : () -> ()',
        "my.region %r = %y {\n  my.use %r\n}",
        "my.region {\n  my.use %r\n  %x = my.later\n}",
        "%v = affine.load %m[%r + %y * symbol(%x)] : memref<?xindex>",
    ],
)
def test_the_op_becomes_an_apply_if_the_operand_is_shadowed(user):
    check_fix(f"%r = ‸{MIN}(%x)\n{user}", f"%r = {APPLY}(%x)\n{user}")
    check_no_fix(f"%r = ‸{APPLY}(%x)\n{user}")


def test_attributes_are_not_deleted():
    check_fix_all(f"%r = {MIN}(%x) {{keep}}", f"%r = {APPLY}(%x) {{keep}}")


def test_a_packed_result_replaces_an_operand_but_no_subscript():
    pack = "%q:2 = affine.delinearize_index %x into (4) : index, index\n"
    check_fix_all(
        f"{pack}%r = {MIN}(%q#1)\nvector.print %r : index", f"{pack}vector.print %q#1 : index"
    )
    load = "\n%v = affine.load %m[%r] : memref<?xindex>"
    check_fix_all(f"{pack}%r = {MIN}(%q#1){load}", f"{pack}%r = {APPLY}(%q#1){load}")


def test_fixing_a_cycle_terminates():
    check_fix_all(
        f"func.func private @f()\n%a = {APPLY}(%b)\n%b = {APPLY}(%a)",
        "func.func private @f()",
    )


def test_a_min_that_serves_as_a_symbol_does_not_become_a_dim():
    text = """
        affine.for %i = 0 to 8 {{
          %r = affine.min affine_map<(d0) -> ({})>(%i)
          %s = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%r]
        }}
        """
    check_fix_all(text.format("d0, 99"), text.format("d0"))


def test_a_min_that_feeds_a_symbol_does_not_become_a_dim():
    check_fix_all("""
        scf.for %j = %c0 to %c128 step %c16 {
          %r = affine.min affine_map<(d0) -> (16)>(%j)
          affine.for %i = 0 to 8 {
            %s = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%r, %i)
            %t = affine.apply affine_map<()[s0] -> (s0 * 3)>()[%s]
          }
        }
        """)


def test_a_symbol_may_become_a_constant():
    check_fix(
        """
        affine.for %i = 0 to 8 {
          %r = ‸affine.max affine_map<(d0) -> (d0, 99)>(%i)
          %s = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%x)[%r]
        }
        """,
        """
        affine.for %i = 0 to 8 {
          %r = arith.constant 99 : index
          %s = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%x)[%r]
        }
        """,
    )


def test_a_min_that_takes_a_dim_as_a_symbol_stays_a_min():
    text = """
        %r:2 = affine.for %i = 0 to 8 iter_args(%u = %x, %v = %y) -> (index, index) {{
          %s = affine.min affine_map<()[s0] -> ({})>()[%i]
          affine.yield %s, %u : index, index
        }}
        """
    check_fix_all(text.format("s0 * 2, 99"), text.format("s0 * 2"))
