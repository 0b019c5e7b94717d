"""Folds an op whose model has a `Fold` to a constant or an operand, if the facts decide it.

scf.for %i = %c0 to %c128 step %c16 {
  %lane = arith.remui %i, %c4 : index
  %lane = arith.constant 0 : index
"""

from ...parser import Op, resolve_valid_use
from ...parser.ops import parse_op
from ..algebra.linear import Linear
from ..algebra.queries import is_consistent, prove_fact
from ..dialects.model import Fold, FoldKind
from ..dialects.registry import get_model
from ..domains.integers.comparison import compare_ranges
from ..domains.integers.fixed_width_range import FixedWidthRange
from ..domains.integers.strided_interval import StridedInterval
from ..session.analysis import Analysis
from . import replacement
from .edit_builder import LazyFix, format_title, get_use_text

CODE = "fold-op"

_DIFFERENCE = Linear.from_variable(0) - Linear.from_variable(1)


def fold_op(analysis: Analysis, op: Op, assumed: bool) -> LazyFix | None:
    """Return the fix that replaces `op` with a constant or an operand, or None."""
    fold, parsed = get_model(op).fold, parse_op(op)
    if fold is None or not parsed.is_parsed or op.parse_error or len(op.template.results) != 1:
        return None
    write_edits = None
    if constant := get_constant_literal(analysis, op, assumed):
        value, result = constant
        write_edits = replacement.replace_with_constant(analysis, op, value, result)
    if write_edits is None:
        index = _find_equal_operand(analysis, op, fold, assumed)
        if index is None:
            return None
        result = get_use_text(op, index)
        write_edits = replacement.replace_with_operand(analysis, op, index)
    if (
        write_edits is None
        or not all(resolve_valid_use(op, index) for index in parsed.operands)
        or (fold.kind is FoldKind.REMAINDER and _divides_by_zero(analysis, op))
        or analysis.is_unreachable(op)
    ):
        return None
    template = op.template
    end = template.values[parsed.operands[-1]].end if parsed.operands else template.name_end
    offsets = template.name_start, end
    return LazyFix(
        format_title("Fold to", result, assumed), CODE, op, offsets, write_edits, assumed
    )


def get_constant_literal(analysis: Analysis, op: Op, assumed: bool) -> tuple[int, str] | None:
    """Return the only value of the result of `op`, and its literal."""
    value_range = analysis.get_fact((op, 0, 0), assumed)
    if value_range is None or value_range.signed.value is None:
        return None
    result = replacement.get_result_type(op)
    signedness = result.scalar.signedness if result else ""
    if value_range.width == 1 and not signedness:
        return (1, "true") if value_range.signed.value else (0, "false")
    value = (
        value_range.signed.value % (1 << value_range.width)
        if signedness == "ui"
        else value_range.signed.value
    )
    return value, str(value)


def _find_equal_operand(analysis: Analysis, op: Op, fold: Fold, assumed: bool) -> int | None:
    """Return the occurrence index of the operand that always equals the result of `op`."""
    if fold.kind is FoldKind.CONSTANT:
        return None
    operands = parse_op(op).operands
    if fold.kind is FoldKind.SELECT:
        condition, if_true, if_false = operands
        value_range = analysis.get_operand_fact(op, condition, assumed)
        if value_range is not None and value_range.unsigned.value is not None:
            return if_true if value_range.unsigned.value else if_false
        is_same = resolve_valid_use(op, if_true) == resolve_valid_use(op, if_false)
        return if_true if is_same else None
    lhs, rhs = operands
    if fold.kind is FoldKind.REMAINDER:
        dividend = analysis.get_operand_fact(op, lhs, assumed)
        if dividend is None or not (fold.predicate == "ult" or dividend.signed.is_nonnegative):
            return None
    if _is_always_true(analysis, op, fold.predicate, lhs, rhs, assumed):
        return lhs
    if fold.kind is FoldKind.REMAINDER:
        return None
    return rhs if _is_always_true(analysis, op, fold.predicate, rhs, lhs, assumed) else None


def _is_always_true(
    analysis: Analysis, op: Op, predicate: str, lhs: int, rhs: int, assumed: bool
) -> bool:
    """Return whether `predicate` is proved for the operands at the indices `lhs` and `rhs`."""
    left, right = (analysis.get_operand_fact(op, index, assumed) for index in (lhs, rhs))
    if left is None or right is None or left.width != right.width:
        return False
    if compare_ranges(predicate, left, right) == FixedWidthRange.from_constant(1, 1):
        return True
    if predicate[2] == "e" and resolve_valid_use(op, lhs) == resolve_valid_use(op, rhs):
        return True
    # Relations describe signed scalars. The unsigned order agrees on non-negative values.
    least, operands = (left, (rhs, lhs)) if predicate[1] == "l" else (right, (lhs, rhs))
    if not (
        predicate[0] == "s" or least.signed.is_nonnegative
    ) or not replacement.has_scalar_result(op):
        return False
    constraint_context, variable_indices = analysis.get_operand_constraints(op, operands, assumed)
    difference = prove_fact(_DIFFERENCE, variable_indices, constraint_context)
    if difference is None or difference.low is None:
        return False
    return difference.low >= (predicate[2] == "t") and is_consistent(constraint_context)


def _divides_by_zero(analysis: Analysis, op: Op) -> bool:
    divisor = analysis.get_operand_fact(op, parse_op(op).operands[1])
    return divisor is not None and divisor.signed == StridedInterval.from_constant(0)
