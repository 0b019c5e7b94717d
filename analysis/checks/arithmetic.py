"""Warnings for arithmetic that causes undefined behaviour or poison."""

from collections.abc import Iterator
from functools import lru_cache

from ...parser import Op, Span, resolve_alias
from ...parser.affine import DIVISIONS, AffineMap, Binary, IntegerSet, walk_expr
from ...parser.ops import (
    AffineKind,
    Trait,
    get_affine_operands,
    get_affine_structure,
    get_definition,
    parse_op,
)
from ..algebra.intervals import IntervalEvaluator
from ..algebra.linear import Linear, LinearError, linearize_expr
from ..domains.integers import operations
from ..domains.integers.fixed_width_range import get_bounds
from ..domains.integers.strided_interval import StridedInterval
from ..session.analysis import Analysis
from ..session.slices import reuse_result
from .diagnostic import (
    Check,
    Diagnostic,
    RelatedInformation,
    create_alias_note,
    get_op_name_span,
    quote_op_name,
)
from .must_analysis import Verdict, find_definite_violation

_GROUPED_BOUND_MAPS = ("lowerBoundsMap", "upperBoundsMap")


def check_division_by_zero(analysis: Analysis, op: Op) -> Iterator[Diagnostic]:
    divisor = parse_op(op).get_operand("rhs")
    if violation := find_definite_violation(analysis, op, (divisor,), _classify_divisor):
        reason = violation.condition or f": {_quote_operand(op, divisor)} is 0"
        message = f"{quote_op_name(op)} divides by zero{reason}"
        yield Diagnostic(
            op.get_name_span(divisor), "warning", "division-by-zero", message, violation.related
        )


def _classify_divisor(facts: tuple[StridedInterval, ...]) -> bool | Verdict:
    (divisor,) = facts
    if divisor.value == 0:
        return True
    return Verdict.POSSIBLE if divisor.contains_value(0) else Verdict.NEVER


def check_shift_amount(analysis: Analysis, op: Op) -> Iterator[Diagnostic]:
    """Report an amount that is always too large. The poison of one iteration may be unused."""
    occurrence = parse_op(op).get_operand("rhs")
    amount = analysis.get_operand_fact(op, occurrence)
    if (
        amount
        and get_bounds(amount.unsigned)[0] >= amount.width > 0
        and not analysis.is_unreachable(op)
    ):
        is_constant = amount.signed.value is not None
        value = f"{amount.signed.value}" if is_constant else f"never in [0, {amount.width - 1}]"
        message = (
            f"{quote_op_name(op)} on {amount.width}-bit values produces poison: "
            f"shift amount {_quote_operand(op, occurrence)} is {value}"
        )
        yield Diagnostic(op.get_name_span(occurrence), "warning", "oversized-shift", message)


def prepare_overflow_check(op: Op) -> Check | None:
    parsed = parse_op(op)
    operation, flags = parsed.operation, sorted(parsed.get_flags("overflowFlags") & {"nsw", "nuw"})
    if operation is None or not flags:
        return None
    operands = parsed.get_operand("lhs"), parsed.get_operand("rhs")

    def describe_overflow(analysis: Analysis, op: Op) -> str | None:
        lhs, rhs = (analysis.get_operand_fact(op, each) for each in operands)
        if lhs is None or rhs is None or lhs.width != rhs.width:
            return None
        for flag in flags:
            is_signed = flag == "nsw"
            overflow = _classify_overflow(operation, lhs, rhs, is_signed)
            if overflow is operations.Overflow.ALWAYS and not analysis.is_unreachable(op):
                signedness = "a signed" if is_signed else "an unsigned"
                return (
                    f"{quote_op_name(op)} always overflows {signedness} {lhs.width}-bit integer, "
                    f"so '{flag}' makes its result poison"
                )
        return None

    def check_overflow(analysis: Analysis, op: Op) -> Iterator[Diagnostic]:
        if message := reuse_result(analysis, op, operands, describe_overflow):
            yield Diagnostic(get_op_name_span(op), "warning", "certain-overflow", message)

    return check_overflow


_classify_overflow = lru_cache(1024)(operations.classify_overflow)


def prepare_affine_divisor_check(op: Op) -> Check | None:
    parsed, checks = parse_op(op), []
    names = [attribute.name for attribute in get_definition(parsed.name).affine_attributes]
    if Trait.GROUPED_BOUNDS in parsed.traits:
        names += _GROUPED_BOUND_MAPS
    for name in filter(parsed.has_attribute, names):
        structure = get_affine_structure(op, name)
        occurrences = get_affine_operands(op, name)
        if structure and structure.operand_count == len(occurrences):
            checks += [
                _create_divisor_check(name, occurrences, *each)
                for each in _find_unsafe_divisions(structure)
            ]

    def check_divisors(analysis: Analysis, op: Op) -> Iterator[Diagnostic]:
        for check in checks:
            yield from check(analysis, op)

    return check_divisors if checks else None


@lru_cache(1024)
def _find_unsafe_divisions(structure: AffineMap | IntegerSet) -> list[tuple[Binary, Linear]]:
    """Return one division in `structure` for each divisor that is not a positive constant."""
    divisions: dict[Linear, Binary] = {}
    for expression in structure.expressions:
        for node in walk_expr(expression):
            if isinstance(node, Binary) and node.operator in DIVISIONS:
                divisor = linearize_expr(node.rhs, len(structure.dims))
                if divisor is not None and (divisor.value is None or divisor.value <= 0):
                    divisions.setdefault(divisor, node)
    return [(node, divisor) for divisor, node in divisions.items()]


def _create_divisor_check(
    name: str, occurrences: tuple[int, ...], division: Binary, divisor: Linear
) -> Check:
    def classify_divisor(facts: tuple[StridedInterval, ...]) -> StridedInterval | Verdict:
        try:
            fact = IntervalEvaluator(facts).get_fact(divisor)
        except LinearError:
            return Verdict.NEVER
        if fact.clip_bounds(low=1) is None:
            return fact
        return Verdict.POSSIBLE if fact.clip_bounds(high=0) else Verdict.NEVER

    def check_divisor(analysis: Analysis, op: Op) -> Iterator[Diagnostic]:
        if violation := find_definite_violation(
            analysis, op, occurrences if divisor.terms else (), classify_divisor
        ):
            value = violation.detail.value
            span, related = _locate_divisor(op, name, division)
            subject = f"{quote_op_name(op)} divisor of '{division.operator}'"
            actual = "never is" if value is None else f"is {value}"
            message = f"{subject} must be positive, but {actual}{violation.condition}"
            code = "division-by-zero" if value == 0 else "negative-divisor"
            yield Diagnostic(span, "warning", code, message, related + violation.related)

    return check_divisor


def _locate_divisor(
    op: Op, name: str, division: Binary
) -> tuple[Span, tuple[RelatedInformation, ...]]:
    """Return the span of the divisor if it is inline, or else of the map, with any notes."""
    source = parse_op(op).get_affine_source(name)
    assert source is not None
    if source.kind in (AffineKind.INLINE, AffineKind.SUBSCRIPTS):
        return op.get_span(source.start + division.rhs.start, source.start + division.rhs.end), ()
    alias = resolve_alias(op, source.text) if source.kind is AffineKind.ALIAS else None
    related = (create_alias_note(alias, source.text),) if alias else ()
    return op.get_span(source.start, source.end), related


def _quote_operand(op: Op, occurrence: int) -> str:
    value = op.template.values[occurrence]
    return f"'{op.get_text(value.start, value.end)}'"
