import pytest

from .checks import check_action, check_fix_all, get_actions_at_cursor

ALLOCATION = "%a = memref.alloc() {alignment = 64} : memref<8x20xf32>\n"


def test_an_alignment_is_raised_on_request():
    before = ALLOCATION + "%v = ‸memref.load %a[%x, %c8] {alignment = 4 : i64} : memref<8x20xf32>"
    after = before.replace("‸", "").replace("= 4 :", "= 16 :")
    assert check_action(before, "Raise alignment to 16", after).is_refactoring
    check_fix_all(before.replace("‸", ""))


@pytest.mark.parametrize(
    "access",
    [
        "%a[%x, %c8] {alignment = 16} : memref<8x20xf32>, vector<4xf32>",
        "%a[%x, %y] {alignment = 4} : memref<8x20xf32>, vector<4xf32>",
        "%a[%c0, %c0] : memref<8x20xf32>, vector<4xf32>",
        "%a[%c0, %c0] {alignment = 4} : memref<8x20xf32>, vector<2x4xf32>",
    ],
)
def test_no_greater_alignment_is_offered(access):
    assert get_actions_at_cursor(f"{ALLOCATION}%v = ‸vector.load {access}")[1] == []
