"""Redundant masks, and the fix that removes them."""

import operator
from itertools import product
from random import Random

import pytest

from mlir_lens.analysis.rewrites.fix_all import fix_all
from tests.analysis.rewrites.checks import run_fix_all
from tests.analysis.triton.support import create_kernel, describe_last_access

STEPPED_LOOP = """%c0 = arith.constant 0 : i32
  %zeros = arith.constant dense<0.0> : F
  scf.for %start = %c0 to %BOUND step %block : i32 {
    %starts = tt.splat %start : i32 -> I
    %columns = arith.addi %starts, %range : I
    %mask = arith.cmpi slt, %columns, %BOUNDs : I
    ACCESS
  }"""
COUNTED_LOOP = """%c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c15 = arith.constant 15 : i32
  %padded = arith.addi %n, %c15 : i32
  %count = arith.divsi %padded, %block : i32
  scf.for %tile = %c0 to %count step %c1 : i32 {
    %start = arith.muli %tile, %block : i32
    %starts = tt.splat %start : i32 -> I
    %columns = arith.addi %starts, %range : I
    %mask = arith.cmpi slt, %columns, %ns : I
    %x = tt.load %pointers, %mask : P
  }"""


def create_loop(access, bound="n", size=16):
    return create_kernel(STEPPED_LOOP.replace("BOUND", bound).replace("ACCESS", access), size=size)


@pytest.mark.parametrize(
    ("masked", "unmasked"),
    [
        ("%x = tt.load %pointers, %mask, %zeros : P", "%x = tt.load %pointers : P"),
        (
            "tt.store %pointers, %zeros, %mask cacheModifier = cg : P",
            "tt.store %pointers, %zeros cacheModifier = cg : P",
        ),
        (
            "%x = tt.atomic_rmw fadd, relaxed, gpu, %pointers, %zeros, %mask : (P, F, B) -> F",
            "%x = tt.atomic_rmw fadd, relaxed, gpu, %pointers, %zeros : (P, F) -> F",
        ),
        (
            '%x = "tt.load"(%pointers, %mask, %zeros) '
            "<{operandSegmentSizes = array<i32: 1, 1, 1>}> : (P, B, F) -> F",
            '%x = "tt.load"(%pointers) <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (P) -> F',
        ),
        (
            "%t = ttg.async_copy_global_to_local %pointers, %k mask %mask other %zeros "
            ": P -> <16xf16>",
            "%t = ttg.async_copy_global_to_local %pointers, %k : P -> <16xf16>",
        ),
        (
            "%x = amdg.buffer_load %x_ptr[%columns], %mask, %zeros stride = %k : F",
            "%x = amdg.buffer_load %x_ptr[%columns] stride = %k : F",
        ),
    ],
)
def test_fix_removes_the_mask(masked, unmasked):
    expected = create_loop(unmasked).splitlines()[-4]
    assert expected in run_fix_all(create_loop(masked)).splitlines()


@pytest.mark.parametrize(("bound", "size"), [("k", 16), ("n", 32)])
def test_mask_stays_if_the_last_block_may_be_partial(bound, size):
    text = create_loop("%x = tt.load %pointers, %mask : P", bound, size)
    assert describe_last_access(text)[0].assumed.mask == "partial"
    assert run_fix_all(text) == text


def test_loop_over_a_rounded_up_count():
    text = create_kernel(COUNTED_LOOP, size=16)
    assert "The mask is redundant: it sets every lane." in describe_last_access(text)[1]
    assert "tt.load %pointers : " in run_fix_all(text)


def test_the_comparison_in_a_loop_over_a_rounded_up_count_is_proved():
    text = create_kernel(COUNTED_LOOP.replace("%x = tt.load %pointers,", "foo.use"), size=16)
    assert "%mask = arith.constant dense<true>" in run_fix_all(text)


PREDICATES = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}
EXTREME_SIZES = (-(2**31), -(2**31) + 16, -32, -16, 0, 16, 48, 2**31 - 32, 2**31 - 16)


def wrap_i32(value, is_signed=True):
    return (value + 2**31) % 2**32 - 2**31 if is_signed else value % 2**32


def check_counted_loop(padding, division, first_tile, shift, predicate):
    """Assert that a mask which `fix` removes is all-true, and return whether it is removed."""
    loop = (
        COUNTED_LOOP.replace("constant 15", f"constant {padding}")
        .replace("constant 0", f"constant {first_tile}")
        .replace("divsi", division)
        .replace("slt", predicate)
        .replace(
            "%starts = tt.splat %start",
            f"%shift = arith.constant {shift} : i32\n%shifted = arith.addi %start, %shift : i32\n"
            "%starts = tt.splat %shifted",
        )
    )
    if "tt.load %pointers : " not in fix_all(create_kernel(loop, size=16)).text:
        return False
    compare, is_signed = PREDICATES[predicate[1:]], predicate[0] == "s"
    for size in EXTREME_SIZES:
        padded = wrap_i32(size + padding, division != "divui")
        tiles = range(first_tile, int(padded / 16) if division == "divsi" else padded // 16)
        for tile, lane in product((*tiles[:2], *tiles[-2:]), (0, 15)):
            column = wrap_i32(tile * 16 + shift + lane, is_signed)
            assert compare(column, wrap_i32(size, is_signed)), (loop, size, tile)
    return True


def test_a_removed_mask_is_all_true_for_negative_and_extreme_sizes():
    random = Random(0)
    choices = (
        (0, 15, 15, 16, 31, -1),
        ("divsi", "divsi", "divui", "floordivsi"),
        (0, 0, -1, 1),
        (0, 0, 1, -1, -16, 16),
        ("slt", "slt", "slt", "ult", "sle", "ule", "sgt", "uge"),
    )
    assert sum(check_counted_loop(*map(random.choice, choices)) for _ in range(80)) > 5
