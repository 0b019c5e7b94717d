"""Cancels an integer division against the multiplication that computes its dividend.

%bytes = arith.muli %n, %c12 overflow<nsw> : index
%words = arith.divsi %bytes, %c4 : index
%words = arith.muli %n, %c3 overflow<nsw> : index
"""

from collections.abc import Iterator
from functools import partial
from itertools import permutations
from math import gcd, inf
from typing import NamedTuple

from ...parser import Op, Value, resolve_valid_use
from ...parser.ops import parse_op
from ...parser.ops.builders import format_multiplication, has_constant_form
from ..domains.integers.fixed_width_range import FixedWidthRange, get_bounds
from ..domains.integers.operations import Overflow, classify_overflow
from ..session.analysis import Analysis
from . import replacement
from .edit_builder import EditBuilder, LazyFix, format_title, get_use_text
from .fold_arith import CODE
from .users import find_all_uses, is_visible
from .validity import get_symbol_constraint

_SIGNED = frozenset(("divs", "floordivs", "ceildivs", "shrs"))
_UNSIGNED = frozenset(("divu", "ceildivu", "shru"))
_SHIFTS = frozenset(("shl", "shrs", "shru"))


class _Product(NamedTuple):
    """`op` computes `value * factor` without overflow."""

    op: Op
    value: Value
    name: str
    factor: int


def is_division(op: Op) -> bool:
    parsed = parse_op(op)
    return parsed.is_parsed and parsed.operation in _SIGNED | _UNSIGNED and has_constant_form(op)


def fold_division(analysis: Analysis, op: Op, assumed: bool) -> LazyFix | None:
    parsed = parse_op(op)
    lhs, rhs = parsed.operands
    dividend = None if op.parse_error else _get_arithmetic_op(op, lhs)
    if dividend is None or len(op.template.results) != 1:
        return None
    divisor = _get_factor(analysis, op, rhs)
    if divisor is None or divisor < 2:
        return None
    matcher = _ProductMatcher(analysis, op, assumed)
    for product in matcher.find_products(dividend, divisor):
        rewrite = _cancel_factors(analysis, op, product, divisor, dividend)
        if rewrite and not analysis.is_unreachable(op):
            offsets = op.template.name_start, op.template.values[rhs].end
            title = format_title("Fold to", rewrite[0], assumed)
            return LazyFix(title, CODE, op, offsets, rewrite[1], assumed)
    return None


class _ProductMatcher:
    def __init__(self, analysis: Analysis, division: Op, assumed: bool) -> None:
        self._analysis, self._division, self._assumed = analysis, division, assumed
        self._operation = parse_op(division).operation or ""
        self._is_signed = self._operation in _SIGNED

    def find_products(self, op: Op, divisor: int) -> Iterator[_Product]:
        """Yield each product that has the same quotient by `divisor` as the result of `op`."""
        if parse_op(op).operation != "add":
            yield from self._match_product(op)
            return
        if self._operation.startswith("ceil") or not self._is_exact(op):
            return
        for high, low in permutations(parse_op(op).operands):
            inner = _get_arithmetic_op(op, high)
            for product in self._match_product(inner) if inner else ():
                least, greatest = self._get_bounds(op, low)
                # `divs` rounds a negative dividend up.
                rounds_down = self._operation != "divs" or self._get_bounds(op, high)[0] >= 0
                if rounds_down and least >= 0 and greatest < gcd(product.factor, divisor):
                    yield product

    def _match_product(self, op: Op) -> Iterator[_Product]:
        parsed = parse_op(op)
        orders = {"mul": list(permutations(parsed.operands)), "shl": [parsed.operands]}
        for index, other in orders.get(parsed.operation or "", ()):
            value, factor = resolve_valid_use(op, index), _get_factor(self._analysis, op, other)
            if value and factor and (factor > 0 or self._is_signed) and self._is_exact(op):
                yield _Product(op, value, get_use_text(op, index), factor)

    def _is_exact(self, op: Op) -> bool:
        """Return whether `op` cannot wrap, in the interpretation of the division."""
        parsed = parse_op(op)
        flags = parsed.get_flags("overflowFlags")
        if ("nsw" if self._is_signed else "nuw") in flags:
            return True
        lhs, rhs = (self._get_range(op, index) for index in parsed.operands)
        if lhs is None or rhs is None or lhs.width != rhs.width:
            return False
        if "nsw" in flags and lhs.signed.is_nonnegative and rhs.signed.is_nonnegative:
            return True
        overflow = classify_overflow(parsed.operation or "", lhs, rhs, self._is_signed)
        return overflow is Overflow.NEVER

    def _get_bounds(self, op: Op, index: int) -> tuple[float, float]:
        value_range = self._get_range(op, index)
        return get_bounds(value_range.signed) if value_range else (-inf, inf)

    def _get_range(self, op: Op, index: int) -> FixedWidthRange | None:
        """Return the range of the operand `index` of `op` where the division executes."""
        value = resolve_valid_use(op, index)
        return value and self._analysis.get_fact_at(value, self._division, self._assumed)


def _cancel_factors(
    analysis: Analysis, op: Op, product: _Product, divisor: int, dividend: Op
) -> tuple[str, replacement.EditWriter] | None:
    """Return the result and the writer of `op`, which divides `product` by `divisor`."""
    if product.factor == divisor:
        write_edits = replacement.replace_with_value(analysis, op, product.value, product.name)
        return write_edits and (product.name, write_edits)
    if (
        not (replacement.has_scalar_result(op) and is_visible(product.value, op))
        or replacement.has_attributes(op)
        or get_symbol_constraint(analysis, op)
    ):
        return None
    if product.factor % divisor == 0:
        factor = product.factor // divisor
        return f"{product.name} * {factor}", partial(_write_product, op, product, factor)
    # A smaller divisor is a gain only if the dividend is deleted.
    is_multiple = product.factor > 1 and divisor % product.factor == 0
    if not is_multiple or len(find_all_uses(analysis, dividend) or ()) != 1:
        return None
    divisor //= product.factor
    return f"{product.name} / {divisor}", partial(_write_quotient, op, product, divisor)


def _write_product(op: Op, product: _Product, factor: int, edit_builder: EditBuilder) -> None:
    parsed = parse_op(op)
    constant = edit_builder.request_constant(op, factor, parsed.result_types[0] or "")
    flag = "nsw" if parsed.operation in _SIGNED else "nuw"
    flags = parse_op(product.op).get_flags("overflowFlags") & {flag}
    text = format_multiplication(op, product.name, constant, flags)
    edit_builder.replace_text(op, (op.template.name_start, len(op.template.text.rstrip())), text)
    edit_builder.dependencies.add(product.value[0])


def _write_quotient(op: Op, product: _Product, divisor: int, edit_builder: EditBuilder) -> None:
    parsed = parse_op(op)
    value = divisor.bit_length() - 1 if parsed.operation in _SHIFTS else divisor
    constant = edit_builder.request_constant(op, value, parsed.result_types[0] or "")
    for index, name in zip(parsed.operands, (product.name, constant), strict=True):
        use = op.template.values[index]
        edit_builder.replace_text(op, (use.start, use.end), name)
    edit_builder.dependencies.add(product.value[0])


def _get_arithmetic_op(user: Op, index: int) -> Op | None:
    """Return the addition, multiplication or left shift that defines an operand of `user`."""
    value = resolve_valid_use(user, index)
    parsed = value and parse_op(value[0])
    is_match = parsed and parsed.is_parsed and parsed.operation in ("add", "mul", "shl")
    return value[0] if value and is_match else None


def _get_factor(analysis: Analysis, op: Op, index: int) -> int | None:
    """Return the signed constant by which the operand `index` makes `op` multiply or divide."""
    value_range = analysis.get_operand_fact(op, index)
    value = value_range.signed.value if value_range else None
    if value_range is None or value is None or parse_op(op).operation not in _SHIFTS:
        return value
    return 1 << value if 0 <= value < value_range.width - 1 else None
