"""The integer operations on `FixedWidthRange`.

Dialects share them, so `arith.addi`, `index.add` and `llvm.add` are all `add`. Binary ones take
`(lhs, rhs, flags)`, casts `(operand, width, flags)`, and the rest one operand. A result covers
every execution without undefined behaviour or poison, and is unknown if there is none.
"""

from collections.abc import Callable

from .bitwise import align_up, and_, count_leading_zeros, count_ones, count_trailing_zeros, or_, xor
from .casts import cast_signed, cast_unsigned, extend_signed, extend_unsigned, truncate_range
from .comparison import (
    compare_ranges,
    maxs,
    maxu,
    mins,
    minu,
    narrow_by_predicate,
    negate_predicate,
    select_range,
    swap_predicate,
)
from .division import ceildivs, ceildivu, divs, divu, floordivs, rems, remu, shrs, shru
from .fixed_width_range import FixedWidthRange
from .flags import Flags
from .wrapping import (
    Overflow,
    add,
    add_carry,
    classify_overflow,
    compute_absolute,
    mul,
    mul_high_signed,
    mul_high_unsigned,
    shl,
    sub,
)

BinaryOperation = Callable[[FixedWidthRange, FixedWidthRange, Flags], FixedWidthRange]

BINARY_OPERATIONS: dict[str, BinaryOperation] = {
    "add": add,
    "add_carry": add_carry,
    "align_up": align_up,
    "and_": and_,
    "ceildivs": ceildivs,
    "ceildivu": ceildivu,
    "divs": divs,
    "divu": divu,
    "floordivs": floordivs,
    "maxs": maxs,
    "maxu": maxu,
    "mins": mins,
    "minu": minu,
    "mul": mul,
    "mul_high_signed": mul_high_signed,
    "mul_high_unsigned": mul_high_unsigned,
    "or_": or_,
    "rems": rems,
    "remu": remu,
    "shl": shl,
    "shrs": shrs,
    "shru": shru,
    "sub": sub,
    "xor": xor,
}

__all__ = [
    "BINARY_OPERATIONS",
    "Flags",
    "Overflow",
    "add",
    "add_carry",
    "align_up",
    "and_",
    "cast_signed",
    "cast_unsigned",
    "ceildivs",
    "ceildivu",
    "classify_overflow",
    "compare_ranges",
    "compute_absolute",
    "count_leading_zeros",
    "count_ones",
    "count_trailing_zeros",
    "divs",
    "divu",
    "extend_signed",
    "extend_unsigned",
    "floordivs",
    "maxs",
    "maxu",
    "mins",
    "minu",
    "mul",
    "mul_high_signed",
    "mul_high_unsigned",
    "narrow_by_predicate",
    "negate_predicate",
    "or_",
    "rems",
    "remu",
    "select_range",
    "shl",
    "shrs",
    "shru",
    "sub",
    "swap_predicate",
    "truncate_range",
    "xor",
]
