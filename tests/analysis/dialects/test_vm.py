"""IREE's `vm` arithmetic."""

import pytest

from tests.analysis.assertions import check_body


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        ("const.i32.zero", "0"),
        ("const.i64 0xFFFFFFFFFFFFFFFF", "-1"),
        ("mul.i32 %x, %four : i32", "×4"),
        ("div.i32.s %negative, %four : i32", "-1"),
        ("div.i32.u %negative, %four : i32", str((2**32 - 7) // 4)),
        ("rem.i32.s %negative, %four : i32", "-3"),
        ("min.i32.u %negative, %four : i32", "4"),
        ("not.i32 %four : i32", "-5"),
        ("shl.i32 %four, %wide_amount : i32", "8"),
        ("shl.i64 %long, %wide_amount : i64", str(2**33)),
        ("shr.i32.s %negative, %wide_amount : i32", "-4"),
        ("shr.i32.u %negative, %negative : i32", "127"),
        ("cmp.lt.i32.s %negative, %four : i32", "1"),
        ("cmp.lte.i32.u %negative, %four : i32", "0"),
        ("cmp.eq.i32 %x, %four : i32", "0..1"),
        ("cmp.nz.i64 %long : i64", "1"),
        ("select.i32 %four, %negative, %x : i32", "-7"),
        ("ext.i8.i32.u %negative : i32 -> i32", "249"),
        ("ext.i8.i64.s %x : i32 -> i64", "-128..127"),
        ("ext.i32.i64.u %negative : i32 -> i64", str(2**32 - 7)),
        ("trunc.i32.i16 %negative : i32 -> i32", "65529"),
        ("trunc.i64.i32 %long : i64 -> i32", "1"),
    ],
)
def test_vm_op(op, expected):
    check_body(f"""
        %four = vm.const.i32 4
        %negative = vm.const.i32 -7
        %wide_amount = vm.const.i32 33
        %long = vm.const.i64 1
        %v = vm.{op}  // %v is {expected}
    """)
