"""A rewrite that could overflow where the original does not is assumed."""

import pytest

from mlir_lens.analysis.rewrites.edit_builder import ASSUMED_SUFFIX

from .checks import build_program, check_action, check_fix_all, get_actions_at_cursor, run_fix_all

APPLY = "%r = affine.apply affine_map<(d0, d1) -> ({})>(%x, %y)"
HASH = "((d0 mod 1000000007) * 48271) mod 1000000007"

OVERFLOWING = [
    (HASH, "(d0 * 48271) mod 1000000007"),
    ("(d0 + 3) floordiv 4", "d0 ceildiv 4"),
    ("(d0 mod 6 + 1) mod 3", "(d0 + 1) mod 3"),
    ("(d0 floordiv 4 + 1) floordiv 8", "(d0 + 4) floordiv 32"),
]


@pytest.mark.parametrize(("before", "after"), OVERFLOWING)
@pytest.mark.parametrize(
    ("template", "title"),
    [
        ("%r = ‸affine.apply affine_map<(d0) -> ({})>(%x)", "Simplify to {}"),
        ("%r = ‸affine.min affine_map<(d0) -> ({}, 1)>(%x)", "Simplify to min({}, 1)"),
        ("#map = ‸affine_map<(d0) -> ({})>\n%r = affine.apply #map(%x)", "Simplify #map to ({})"),
        ("#map = affine_map<(d0) -> ({})>\n%r = ‸affine.apply #map(%x)", "Simplify #map to ({})"),
    ],
    ids=["apply", "min", "alias", "alias use"],
)
def test_a_possible_overflow_makes_a_rewrite_assumed(template, title, before, after):
    expected = template.format(after).replace("‸", "")
    assert check_action(
        template.format(before), title.format(after) + ASSUMED_SUFFIX, expected
    ).is_assumed
    check_fix_all(template.format(before).replace("‸", ""))


@pytest.mark.parametrize(("before", "after"), OVERFLOWING[:3])
def test_the_range_of_an_operand_proves_the_rewrite(before, after):
    text = (
        "%i = arith.index_cast %word : i32 to index\n%r = affine.apply affine_map<(d0) -> ({})>(%i)"
    )
    check_fix_all(text.format(before), text.format(after))
    narrow = build_program(text.format(before))
    assert run_fix_all(narrow, index_width=32) == narrow


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{HASH} + d1 + d1", f"{HASH} + d1 * 2"),
        ("(d0 + d1 + d1 + 3) floordiv 4", "(d0 + d1 * 2 + 3) floordiv 4"),
        ("(d0 + 3) floordiv 4 + d1 mod 8 mod 4", "(d0 + 3) floordiv 4 + d1 mod 4"),
        ("((d0 mod 9) * 2 + d1 mod 8 mod 4) mod 9", "((d0 mod 9) * 2 + d1 mod 4) mod 9"),
    ],
)
def test_a_partial_rewrite_is_the_proved_fix(before, after):
    check_fix_all(APPLY.format(before), APPLY.format(after))
    _, offered = get_actions_at_cursor(
        APPLY.format(before).replace("affine.apply", "‸affine.apply")
    )
    assert [fix.is_assumed for fix in offered if not fix.is_refactoring] == [False, True]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("(d0 mod 8 + d1) mod 4", "(d0 + d1) mod 4"),
        ("((d0 * 3 + d1) floordiv 4) floordiv 8", "(d0 * 3 + d1) floordiv 32"),
        ("((d0 + d1) ceildiv 4) ceildiv 8", "(d0 + d1) ceildiv 32"),
        ("(d0 * 6 + d1 * 2) floordiv 4", "(d0 * 3 + d1) floordiv 2"),
        ("(d0 * 8 + d1 * 3) floordiv 4", "d0 * 2 + (d1 * 3) floordiv 4"),
    ],
)
def test_a_dividend_that_fits_or_may_wrap_is_proved(before, after):
    check_fix_all(APPLY.format(before), APPLY.format(after))


def test_a_divisor_must_fit_the_index_width():
    template = "#map = affine_map<(d0) -> ({})>\nfunc.func private @f()\n"
    text = template.format("(d0 floordiv 65536) floordiv 65536")
    assert run_fix_all(text) == template.format("d0 floordiv 4294967296")
    assert run_fix_all(text, index_width=32) == text


def test_a_constraint_must_fit():
    text = "affine.if affine_set<(d0) : ({} >= 0)>(%x) {{\n}}"
    before = text.format("d0 floordiv 4 - 2")
    check_fix_all(before)
    assert check_action(
        "‸" + before, f"Simplify to d0 - 8 >= 0{ASSUMED_SUFFIX}", text.format("d0 - 8")
    )


def test_composition_keeps_a_mod_that_prevents_overflow():
    before = """
        %a = affine.apply affine_map<(d0) -> (d0 mod 1000000007)>(%x)
        %r = ‸affine.apply affine_map<(d0) -> ((d0 * 48271) mod 1000000007)>(%a)
        """
    after = "%r = affine.apply affine_map<(d0) -> ({})>(%x)"
    check_fix_all(before.replace("‸", ""))
    assert not check_action(before, f"Compose %a into {HASH}", after.format(HASH)).is_assumed
    simplest = OVERFLOWING[0][1]
    title = f"Compose %a into {simplest}{ASSUMED_SUFFIX}"
    assert check_action(before, title, after.format(simplest)).is_assumed


def test_an_inlined_constant_does_not_permit_an_overflow():
    check_fix_all(
        "%r = affine.apply affine_map<(d0)[s0] -> (((d0 mod s0) * 3) mod s0)>(%x)[%c20]",
        "%r = affine.apply affine_map<(d0) -> (((d0 mod 20) * 3) mod 20)>(%x)",
    )
