import pytest

from .checks import check_action, check_fix, check_fix_all, check_no_fix, get_actions_at_cursor


def test_nested_mod_is_removed_if_the_outer_divides_the_inner():
    check_fix(
        "#map = ‸affine_map<(d0, d1) -> (((d0 * 72 + d1) mod 144) mod 9)>",
        "#map = affine_map<(d0, d1) -> (d1 mod 9)>",
        "Simplify #map to (d1 mod 9)",
    )


@pytest.mark.parametrize(
    "result",
    ["(d0 mod 35) mod 4", "16 - d0", "-d0 + 16", "4 * d0", "(d0 mod 12) * 10", "d0 + d0 mod 0"],
)
def test_a_minimal_result_is_unchanged(result):
    check_no_fix(f"%r = ‸affine.apply affine_map<(d0) -> ({result})>(%x)")
    check_no_fix(f"#map = ‸affine_map<(d0) -> ({result})>")


def test_only_the_changed_result_is_rewritten():
    check_fix(
        """
        #map = ‸affine_map<(row,col) -> (row*0x10 ,  // bytes
                                        col + col)>  // halves
        func.func private @f()
        """,
        """
        #map = affine_map<(row,col) -> (row*0x10 ,  // bytes
                                        col * 2)>  // halves
        func.func private @f()
        """,
    )


def test_a_comment_inside_a_rewritten_result_moves_above():
    check_fix(
        """
        %r = ‸affine.apply affine_map<(d0) -> (d0 * 4 // low half
                                              + d0 * 4)>(%x)
        """,
        """
        // low half
        %r = affine.apply affine_map<(d0) -> (d0 * 8)>(%x)
        """,
    )


@pytest.mark.parametrize(
    "user",
    [
        "my.op {{maps = [{}]}}",
        '"my.op"() <{{map = {}}}> : () -> ()',
        "%r = affine.apply affine_map<(d0) -> (d0 + 1)>(%x) {{note = {}}}",
        'linalg.generic {{indexing_maps = [{}], iterator_types = ["parallel"]}}'
        " outs(%m : memref<?xindex>) {{\n^bb0(%v: index):\n  linalg.yield %v : index\n}}",
    ],
)
def test_a_map_stays_if_a_user_does_more_than_evaluate_it(user):
    affine_map = "affine_map<(i) -> ((i floordiv 4) * 4 + i mod 4)>"
    check_fix_all(user.format(affine_map))
    check_fix_all(f"#map = {affine_map}\n{user.format('#map')}")
    check_fix_all(f"#map = {affine_map}\n#other = #map\n{user.format('#other')}")


def test_an_alias_with_mixed_users_stays_and_the_affine_use_gets_its_own_map():
    text = "#map = affine_map<(i) -> (i + i)>\nmy.op {{map = #map}}\n%r = affine.apply {}(%x)"
    check_fix_all(text.format("#map"), text.format("affine_map<(i) -> (i * 2)>"))


def test_an_alias_stays_if_it_is_used_after_a_separator_comment():
    text = """
        #map = affine_map<(i) -> (i + i)>
        func.func @f(%x: index) -> index {{
          %r = affine.apply affine_map<(d0) -> ({})>(%x)
          return %r : index
        }}
        // -----
        func.func private @g(memref<4xf32, #map>)
        """
    check_fix_all(text.format("d0 + d0 * 2"), text.format("d0 * 3"))


def test_the_bounds_of_a_generic_parallel_loop():
    text = """
        "affine.parallel"(%n) <{{lowerBoundsGroups = dense<1> : tensor<1xi32>,
            lowerBoundsMap = affine_map<() -> (0)>, reductions = [], steps = [1],
            upperBoundsGroups = dense<1> : tensor<1xi32>,
            upperBoundsMap = affine_map<()[s0] -> ({})>}}> ({{
        ^bb0(%i: index):
          "affine.yield"() : () -> ()
        }}) : (index) -> ()
        """
    check_fix_all(text.format("s0 + s0"), text.format("s0 * 2"))


def test_a_map_in_a_string_or_a_comment_is_unchanged():
    check_fix_all(
        '"my.op"() {s = "affine_map<(i) -> (i + i)>"} : () -> () // affine_map<(i) -> (i + i)>'
    )


@pytest.mark.parametrize(
    "snippet",
    [
        "%v = memref.alloc() : memref<4xf32, affine_map<(d0) -> (d0 + d0)>>",
        "#layout = affine_map<(d0) -> (d0 + d0)>\n%v = memref.alloc() : memref<4xf32, #layout>",
        "#a = affine_map<(d0) -> (d0 + d0)>\n#b = [#a]\n%v = tensor.empty() : tensor<4xf32, #b>",
        "#a = [affine_map<(d0) -> (d0 + d0)>]\n%v = tensor.empty() : tensor<4xf32, #a>",
    ],
)
def test_a_map_that_is_part_of_a_type_is_unchanged(snippet):
    check_fix_all(snippet)


def test_an_identity_at_a_use_changes_the_alias():
    check_fix(
        """
        #map = affine_map<(d0) -> ((d0 floordiv 4) floordiv 8)>
        %r = ‸affine.apply #map(%x)
        """,
        """
        #map = affine_map<(d0) -> (d0 floordiv 32)>
        %r = affine.apply #map(%x)
        """,
    )


def test_a_fact_about_one_use_does_not_change_the_alias():
    check_fix_all(
        """
        #map = affine_map<(d0, d1) -> ((d0 + d1) mod 16)>
        scf.for %i = %c0 to %n step %c16 {
          %r = affine.apply #map(%i, %x)
          %s = affine.apply #map(%y, %x)
        }
        """,
        """
        #map = affine_map<(d0, d1) -> ((d0 + d1) mod 16)>
        scf.for %i = %c0 to %n step %c16 {
          %r = affine.apply affine_map<(d1) -> (d1 mod 16)>(%x)
          %s = affine.apply #map(%y, %x)
        }
        """,
    )


@pytest.mark.parametrize(
    "access",
    [
        "%v = affine.load %m[{}] : memref<?xindex>",
        "affine.store %x, %m[{}] : memref<?xindex>",
        "%v = affine.vector_load %m[{}] : memref<?xindex>, vector<2xindex>",
        "affine.prefetch %m[{}], read, locality<3>, data : memref<?xindex>",
    ],
)
def test_subscripts(access):
    loop = "affine.for %i = 0 to 8 {{\n  {}\n}}"
    check_fix(
        loop.format("‸" + access.format("%i floordiv 8 + %i + symbol(%n) + %i")),
        loop.format(access.format("%i * 2 + symbol(%n)")),
        "Simplify to [%i * 2 + symbol(%n)]",
    )


def test_a_subscript_may_name_a_value_twice():
    check_no_fix("%v = ‸affine.load %m[%x floordiv 4 + %x mod 3] : memref<?xindex>")


def test_subscripts_with_one_value_as_dim_and_symbol_are_unchanged():
    check_no_fix("%v = ‸affine.load %m[symbol(%n) * 0 + %x * %n] : memref<?xindex>")


def test_always_true_constraints_are_removed():
    check_fix(
        """
        affine.for %i = 0 to 8 {
          ‸affine.if affine_set<(d0)[s0] : (d0 >= 0, s0 - d0 >= 0)>(%i)[%n] {
          }
        }
        """,
        """
        affine.for %i = 0 to 8 {
          affine.if affine_set<(d0)[s0] : (s0 - d0 >= 0)>(%i)[%n] {
          }
        }
        """,
    )


def test_a_condition_does_not_imply_itself():
    check_fix_all(
        """
        affine.if affine_set<(d0) : (d0 mod 4 == 0)>(%x) {
          %r = affine.apply affine_map<(d0) -> (d0 mod 4)>(%x)
        }
        """,
        """
        affine.if affine_set<(d0) : (d0 mod 4 == 0)>(%x) {
          %r = arith.constant 0 : index
        }
        """,
    )


def test_a_guard_splits_a_dividend():
    text = """
        affine.parallel (%b, %t) = (0, 0) to (18, 64) {{
          affine.if affine_set<(d0, d1) : (44 - (d0 mod 6) * 8 - d1 mod 8 >= 0)>(%b, %t) {{
            %row = affine.apply affine_map<(d0, d1) -> ({})>(%b, %t)
            %column = affine.apply affine_map<(d0, d1) -> ({})>(%b, %t)
          }}
        }}
        """
    dividend = "(d0 * 8 + d1 + (d1 floordiv 8) * 37 + (d0 floordiv 6) * 312)"
    check_fix_all(
        text.format(f"{dividend} floordiv 45", f"{dividend} mod 45"),
        text.format("(d0 floordiv 6) * 8 + d1 floordiv 8", "(d0 mod 6) * 8 + d1 mod 8"),
    )


def test_an_assumed_fix_is_labelled_and_not_automatic():
    before = """
        %k = arith.muli %x, %c20 : index
        %r = ‸affine.apply affine_map<(d0) -> (d0 mod 5)>(%k)
        """
    after = """
        %r = arith.constant 0 : index
        """
    assert check_action(
        before, "Fold to 0 (assumed: only if no index wraps around)", after
    ).is_assumed
    check_fix_all(before.replace("‸", ""))


def test_a_proved_fix_is_not_offered_again_as_assumed():
    _, offered = get_actions_at_cursor("%r = ‸affine.apply affine_map<(d0) -> (d0 + d0)>(%x)")
    assert [fix.title for fix in offered if not fix.is_refactoring] == ["Simplify to d0 * 2"]
