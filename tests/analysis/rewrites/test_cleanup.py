"""A fix deletes what it makes unused, reuses equal ops, and folds what it exposes."""

import pytest

from tests.support.programs.index_code import generate_index_code

from .checks import check_fix, check_fix_all, run_fix_all

ONE = "affine.min affine_map<() -> (1, 2)>()"
TRUE = "arith.cmpi eq, %x, %x : index"


def check_both(before, after):
    """Assert that the quick fix at the cursor and fix-all both turn `before` into `after`."""
    check_fix(before, after)
    check_fix_all(before.replace("‸", ""), after)


def test_a_fix_leaves_no_unused_op_but_keeps_what_was_unused_before():
    check_both(
        """
        func.func @f(%x: index) -> index {
          %c1 = arith.constant 1 : index
          %unused = arith.addi %x, %x : index
          %t = gpu.thread_id x upper_bound 2
          %a = affine.max affine_map<(d0) -> (-d0 + 2, 0)>(%t)
          %b = ‸affine.min affine_map<(d0) -> (1, d0)>(%a)
          %r = arith.muli %x, %b : index
          return %r : index
        }
        """,
        """
        func.func @f(%x: index) -> index {
          %c1 = arith.constant 1 : index
          %unused = arith.addi %x, %x : index
          return %x : index
        }
        """,
    )


def test_two_fixes_of_one_round_remove_the_last_uses():
    check_fix_all(
        """
        #map = affine_map<(d0) -> (d0 mod 4)>
        %k = arith.muli %x, %c8 overflow<nsw> : index
        %a = affine.apply #map(%k)
        %b = affine.apply #map(%k)
        memref.store %a, %m[%b] : memref<?xindex>
        """,
        "memref.store %c0, %m[%c0] : memref<?xindex>",
    )


def test_a_constant_that_was_unused_survives_a_later_round():
    text = (
        "func.func @f(%x: index) -> index {{\n  %c3 = arith.constant 3 : index\n"
        "{}  return %r : index\n}}\n"
    )
    before = (
        "  %a = affine.min affine_map<() -> (3, 4)>()\n"
        "  %r = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%x)[%a]\n"
    )
    after = "  %r = affine.apply affine_map<(d0) -> (d0 + 3)>(%x)\n"
    assert run_fix_all(text.format(before)) == text.format(after)


@pytest.mark.parametrize(
    "producer",
    [
        "%k = memref.load %m[%x] : memref<?xindex>",
        "%k = arith.addi %x, %y {keep} : index",
        "%k = arith.addi %x, %y : index // mlir-lens: ignore[fold-op]",
        '%k = "my.op"() : () -> index',
    ],
)
def test_an_op_with_an_effect_attribute_or_suppression_stays(producer):
    check_both(
        f"{producer}\n%r = ‸arith.cmpi eq, %k, %k : index", f"{producer}\n%r = arith.constant true"
    )


def test_locations_of_deleted_ops_are_deleted():
    text = 'func.func @f(%x: index) -> index {{\n{} : index loc(#kept)\n}}\n#kept = loc("a":1:1)\n'
    check_both(
        text.format("  %r = ‸arith.minsi %x, %x : index loc(#call)\n  return %r")
        + '#callee = loc("b":1:1)\n#call = loc(callsite(#callee at #kept))\n',
        text.format("  return %x"),
    )


def test_an_alias_that_another_section_uses_stays():
    text = """
        #map = affine_map<(d0) -> (d0 mod 4)>
        func.func @f() {{
          %r = {}
          return
        }}
        // -----
        func.func private @g() attributes {{map = #map}}
        """
    before = text.format("arith.constant 4 : index\n          %s = affine.apply #map(%r)")
    assert "#map = " in run_fix_all(before)


@pytest.mark.parametrize(
    ("user", "result"),
    [
        ("arith.muli %k, %x", "%x"),
        ("arith.divsi %x, %k", "%x"),
        ("arith.addi %k, %c1", "%c2"),
        ("arith.subi %k, %k", "%c0"),
    ],
)
def test_exposed_arithmetic_is_folded(user, result):
    check_both(
        f"%k = ‸{ONE}\n%r = {user} : index\nvector.print %r : index",
        f"vector.print {result} : index",
    )


def test_a_left_operand_is_no_identity_of_a_division():
    check_both(f"%k = ‸{ONE}\n%r = arith.divsi %k, %x : index", "%r = arith.divsi %c1, %x : index")


def test_an_identity_that_no_fix_exposes_stays():
    check_fix_all("%r = arith.muli %x, %c1 : index\nvector.print %r : index")


@pytest.mark.parametrize(
    ("predicate", "after"),
    [
        ("eq", "// then\n%a = arith.addi %x, %y : index\nvector.print %a : index"),
        ("ne", "// then\nvector.print %y : index"),
    ],
)
def test_an_exposed_branch_is_inlined(predicate, after):
    check_both(
        f"""
        %same = ‸arith.cmpi {predicate}, %x, %x : index
        %r = scf.if %same -> index {{
          // then
          %a = arith.addi %x, %y : index
          scf.yield %a : index
        }} else {{
          scf.yield %y : index
        }}
        vector.print %r : index
        """,
        after,
    )


def test_nested_branches_are_inlined_and_an_assertion_is_deleted():
    check_both(
        f"""
        %same = ‸{TRUE}
        scf.if %same {{
          scf.if %same {{
            cf.assert %same, "equal"
            vector.print %x : index
          }}
        }}
        """,
        "vector.print %x : index",
    )


def test_a_branch_stays_if_a_name_in_it_would_be_redefined():
    rest = (
        "\nscf.if %same {\n  %a = memref.load %m[%x] : memref<?xindex>\n}\n"
        "%a = arith.addi %x, %y : index"
    )
    check_both(f"%same = ‸{TRUE}{rest}", f"%same = arith.constant true{rest}")


def test_a_condition_that_always_holds_is_inlined():
    loop = "affine.for %i = 0 to 8 {{\n{}\n}}"
    body = "  affine.if ‸affine_set<(d0) : (d0 >= 0)>(%i) {\n    vector.print %i : index\n  }"
    check_both(loop.format(body), loop.format("  vector.print %i : index"))


@pytest.mark.parametrize(
    "text",
    [
        "%k = {}\n%c3 = arith.constant 3 : index\nmemref.store %k, %m[%c3] : memref<?xindex>",
        "scf.if %p {{\n  %c3 = arith.constant 3 : index\n}}\n%k = {}\nvector.print %k : index",
        "%c3 = arith.constant 3 : i32\n%k = {}\nvector.print %k : index",
        '%c3 = arith.constant 3 : index\n"my.isolated"() ({{\n  %k = {}\n'
        "  vector.print %k : index\n}}) : () -> ()",
        "cf.cond_br %p, ^a, ^b\n^a:\n%c3 = arith.constant 3 : index\ncf.br ^b\n^b:\n"
        "%k = {}\nvector.print %k : index",
    ],
)
def test_a_constant_that_is_not_available_is_not_reused(text):
    check_both(
        text.format("‸affine.min affine_map<() -> (3, 4)>()"),
        text.format("arith.constant 3 : index"),
    )


def test_a_repeated_computation_is_reused_with_its_users():
    first = (
        "%a = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%x)\n"
        "%b = arith.addi %a, %y : index\n"
    )
    check_both(
        f"{first}%c = ‸affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%x)\n"
        "%d = arith.addi %c, %y : index\nmemref.store %b, %m[%d] : memref<?xindex>",
        f"{first}memref.store %b, %m[%b] : memref<?xindex>",
    )


@pytest.mark.parametrize(("old", "new"), [("\n", "\r\n"), ("\n", "\r"), ("  ", "\t")])
def test_clean_up_preserves_line_ends_and_tabs(old, new):
    text = "".join(generate_index_code(seed).text for seed in range(3))
    assert "scf.if" in text
    assert run_fix_all(text.replace(old, new)) == run_fix_all(text).replace(old, new)
