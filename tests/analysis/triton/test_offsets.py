"""32-bit offsets: the warning for a certain wrap, and the hover for a possible one."""

import pytest

from tests.analysis.checks.errors import get_diagnostics
from tests.analysis.triton.support import create_kernel, describe_last_access

LOOP = """%c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %count = arith.constant COUNT : i32
  %stride = arith.constant 9000000 : i32
  scf.for %b = %c0 to %count step %c1 : i32 {
    %offset = arith.muli %b, %stride : i32
    USE
  }"""
EXTENSION = "%wide = arith.extsi %offset : i32 to i64"


def list_warnings(body):
    diagnostics = get_diagnostics(create_kernel(body))
    return [each.message for each in diagnostics if each.code == "offset-overflow"]


def create_loop(use, count=240):
    return LOOP.replace("COUNT", str(count)).replace("USE", use)


@pytest.mark.parametrize(
    "use",
    [
        EXTENSION,
        "%wide = arith.index_cast %offset : i32 to index",
        "%p = tt.addptr %x_ptr, %offset : !tt.ptr<f16>, i32",
        "%s = tt.splat %offset : i32 -> I\n%t = arith.addi %s, %range : I\n"
        "%p = tt.addptr %base, %t : P, I",
    ],
)
def test_product_that_wraps_in_the_last_iteration(use):
    (message,) = list_warnings(create_loop(use))
    assert message.endswith("the product '%offset' overflows i32 when '%b' is 239")
    assert list_warnings(create_loop(use, count=239)) == []


def test_product_that_wraps_in_the_last_lane():
    body = """%strides = arith.constant dense<STRIDE> : I
      %rows = arith.muli %range, %strides : I
      %p = tt.addptr %base, %rows : P, I"""
    assert len(list_warnings(body.replace("STRIDE", "2099203"))) == 1
    assert list_warnings(body.replace("STRIDE", "2099202")) == []


@pytest.mark.parametrize(
    "use",
    [
        "%hash = arith.xori %offset, %k : i32",
        "%wide = arith.extui %offset : i32 to i64",
        f"%c = arith.cmpi slt, %b, %k : i32\nscf.if %c {{\n{EXTENSION}\n}}",
    ],
)
def test_wrap_that_need_not_reach_an_address(use):
    assert list_warnings(create_loop(use)) == []


@pytest.mark.parametrize(
    ("offset", "expected"),
    [
        ("arith.muli %pid, %k : i32", ["`tl.program_id(0) * k` reaches 2,147,483,648"]),
        ("arith.muli %pid, %block : i32", ["`tl.program_id(0)` reaches 2,097,152"]),
        ("arith.remui %pid, %block : i32", []),
    ],
)
def test_hover_says_when_an_offset_may_wrap(offset, expected):
    body = f"""%row = {offset}
      %p = tt.addptr %x_ptr, %row : !tt.ptr<f16>, i32
      %x = tt.load %p : !tt.ptr<f16>"""
    lines = describe_last_access(create_kernel(body))[1]
    assert [line.split("wraps when ")[1].split(". For")[0] for line in lines[1:]] == expected
    assert list_warnings(body) == []
