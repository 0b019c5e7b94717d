"""`affine.delinearize_index` and `affine.linearize_index`."""

import pytest

from .checks import build_program, check_fix_all, run_fix_all

SPLIT = "%d:3 = affine.delinearize_index %x into ({}) : index, index, index\n"
PRINT = "\nvector.print {} : index"
STORE = "\nmemref.store {}, %m[{}] : memref<?xindex>"


@pytest.mark.parametrize("basis", ["4, 16", "%n, 16", "%n, %y"])
def test_a_linearization_undoes_a_delinearization(basis):
    join = f"%r = affine.linearize_index [%d#0, %d#1, %d#2] by ({basis}) : index"
    check_fix_all(SPLIT.format(basis) + join + PRINT.format("%r"), PRINT.format("%x"))


@pytest.mark.parametrize(
    ("digits", "basis"), [("%d#0, %d#2, %d#1", "16, 4"), ("%d#0, %d#1, %d#2", "5, 17")]
)
def test_a_transposition_or_another_basis_stays(digits, basis):
    join = f"%r = affine.linearize_index [{digits}] by ({basis}) : index"
    check_fix_all(SPLIT.format("4, 16") + join + PRINT.format("%r"))


def test_a_run_of_digits_is_merged():
    check_fix_all(
        SPLIT.format("3, 4")
        + "%r = affine.linearize_index disjoint [%y, %d#0, %d#1, %d#2] by (7, 2, 3, 4) : index",
        "%r = affine.linearize_index disjoint [%y, %x] by (7, 24) : index",
    )


def test_an_apply_undoes_a_delinearization():
    check_fix_all(
        SPLIT.format("4, 16")
        + "%r = affine.apply affine_map<(d0, d1, d2)[s0] -> (s0 + d2 + d0 * 64 + d1 * 16)>"
        "(%d#0, %d#1, %d#2)[%y]",
        "%r = affine.apply affine_map<(d0)[s0] -> (s0 + d0)>(%x)[%y]",
    )


def test_one_digit_is_not_expanded_into_divisions():
    check_fix_all(SPLIT.format("4, 16") + "%r = affine.apply affine_map<(d0) -> (d0 * 4)>(%d#1)")


@pytest.mark.parametrize("extent", ["16", "%n"])
@pytest.mark.parametrize("keyword", ["disjoint ", ""])
def test_a_delinearization_undoes_only_a_disjoint_linearization(keyword, extent):
    text = (
        f"%l = affine.linearize_index {keyword}[%x, %y] by ({extent}) : index\n"
        f"%d:2 = affine.delinearize_index %l into ({extent}) : index, index"
        + STORE.format("%d#0", "%d#1")
    )
    check_fix_all(text, STORE.format("%x", "%y") if keyword else text)


def test_an_apply_undoes_a_linearization():
    check_fix_all(
        "%l = affine.linearize_index disjoint [%x, %y] by (16) : index\n"
        "%r = affine.apply affine_map<(d0) -> (d0 floordiv 16)>(%l)" + PRINT.format("%r"),
        PRINT.format("%x"),
    )


def test_a_delinearization_undoes_an_apply():
    low = "%k = arith.remui %y, %c16 : index"
    check_fix_all(
        f"{low}\n%l = affine.apply affine_map<(d0, d1) -> (d0 * 16 + d1)>(%x, %k)\n"
        "%a, %b = affine.delinearize_index %l into (16) : index, index" + STORE.format("%a", "%b"),
        low + STORE.format("%x", "%k"),
    )


def test_a_leading_zero_digit_is_dropped_and_the_others_are_renumbered():
    low = "%k = arith.remui %x, %c128 : index\n"
    check_fix_all(
        f"{low}%d:3 = affine.delinearize_index %k into (2, 8, 16) : index, index, index"
        + STORE.format("%d#1", "%d#2")
        + PRINT.format("%d#0"),
        f"{low}%d:2 = affine.delinearize_index %k into (8, 16) : index, index"
        + STORE.format("%d#0", "%d#1")
        + PRINT.format("%c0"),
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[%c0, %x, %y] by (2, 4, 8)", "affine.linearize_index [%x, %y] by (4, 8) : index"),
        ("[%x, %c0, %y] by (4, 8)", "affine.linearize_index [%x, %y] by (32) : index"),
        (
            "disjoint [%x, %n, %y] by (1, 8)",
            "affine.linearize_index disjoint [%x, %y] by (8) : index",
        ),
        ("[%x, %c0] by (4)", "affine.apply affine_map<(d0) -> (d0 * 4)>(%x)"),
        ("[%c2, %c1] by (3)", "arith.constant 7 : index"),
    ],
)
def test_zero_digits_of_a_linearization_are_dropped(before, after):
    check_fix_all(f"%r = affine.linearize_index {before} : index", f"%r = {after}")


@pytest.mark.parametrize("operands", ["[%x, %c0] by (4, 4)", "[%x, %c0, %y] by (4, 8)"])
def test_a_bound_that_only_disjoint_states_is_kept(operands):
    check_fix_all(f"%r = affine.linearize_index disjoint {operands} : index")


@pytest.mark.parametrize("index_width", [32, 64])
@pytest.mark.parametrize("digits", ["%c0, %low", "%d#0, %d#1"])
def test_a_merged_extent_fits_the_index_width(digits, index_width):
    text = build_program(
        "%low = affine.apply affine_map<(d0) -> (d0 mod 8)>(%n)\n"
        "%d:2 = affine.delinearize_index %x into (65536) : index, index\n"
        f"%r = affine.linearize_index disjoint [%y, {digits}] by (1, 65536, 65536) : index"
    )
    assert ("4294967296" in run_fix_all(text, index_width)) == (index_width == 64)
