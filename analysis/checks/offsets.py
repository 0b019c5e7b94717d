"""The warning for a 32-bit offset that wraps before it is widened."""

from collections.abc import Iterator
from functools import partial

from ...parser import Op, Value, get_value_name, get_value_span, resolve_valid_use
from ...parser.ops import ParsedOp, Trait, parse_op
from ..dialects.triton import FORWARDING_OPS
from ..domains.integers import arithmetic
from ..domains.integers.fixed_width_range import FixedWidthRange, get_bounds
from ..domains.integers.strided_interval import StridedInterval
from ..session.analysis import Analysis
from ..transfer.lanes import Step
from .diagnostic import Check, Diagnostic, RelatedInformation, quote_op_name
from .must_analysis import Verdict, find_definite_violation

CODE = "offset-overflow"

_WIDTH = 32
_REPRESENTABLE = FixedWidthRange.create_unknown(_WIDTH).signed
_EXACT = {"add": arithmetic.add, "mul": arithmetic.mul}
_NOUNS = {"add": "sum", "mul": "product"}
_MAX_VISITED = 12


def prepare_offset_check(parsed: ParsedOp) -> Check | None:
    """Return the check of an op that sign-extends an operand or adds it to an address."""
    if parsed.operation == "casts" and Trait.TRUNCATION not in parsed.traits:
        use, occurrences = "sign-extends", parsed.operands
    elif parsed.get_operands("pointer") or parsed.has_attribute("rawConstantIndices"):
        use = "uses"
        occurrences = parsed.get_operands("offsets") + parsed.get_operands("indices")
    else:
        return None
    narrow = [each for each in occurrences if _may_have_width(parsed.get_stated_type(each))]
    return partial(_check_offsets, use, narrow) if narrow else None


def _may_have_width(type_text: str | None) -> bool:
    """Rejects most operands of another width without parsing their type."""
    return type_text is None or f"i{_WIDTH}" in type_text or "!" in type_text


def _check_offsets(
    use: str, occurrences: list[int], analysis: Analysis, op: Op
) -> Iterator[Diagnostic]:
    for occurrence in occurrences:
        for value in _find_summands(analysis, op, occurrence):
            parsed = parse_op(value[0])
            operation = parsed.operation or ""
            attained = [_attains_bounds(analysis, value[0], each) for each in parsed.operands]
            classify = partial(_classify_wrap, operation, attained)
            if violation := find_definite_violation(analysis, value[0], parsed.operands, classify):
                name = f"'{get_value_name(value)}'"
                message = (
                    f"{quote_op_name(op)} {use} an offset that has wrapped: "
                    f"the {_NOUNS[operation]} {name} overflows i{_WIDTH}{violation.condition}"
                )
                note = RelatedInformation(get_value_span(value), f"compute {name} in i64")
                span = op.get_name_span(occurrence)
                yield Diagnostic(span, "warning", CODE, message, (note, *violation.related))
                break


def _find_summands(analysis: Analysis, op: Op, occurrence: int) -> Iterator[Value]:
    """Yield the 32-bit sums and products that the operand is made of.

    One under another guard than `op` is left out: `op` may not run when that one wraps.
    """
    pending = [resolve_valid_use(op, occurrence)]
    for value in pending:
        parsed = parse_op(value[0]) if value else None
        if not value or not parsed or not parsed.is_parsed or len(pending) > _MAX_VISITED:
            continue
        operands = [resolve_valid_use(value[0], each) for each in parsed.operands]
        if parsed.name in FORWARDING_OPS:
            pending += operands
        elif parsed.operation in _EXACT and analysis.get_definition(value).width == _WIDTH:
            points = analysis.get_graph(op).points
            if points.get_guard(value[0]) is points.get_guard(op):
                yield value
            # Adding a negative number may undo the wrap of the other operand.
            pending += (
                operand
                for operand, other in zip(operands, operands[::-1], strict=True)
                if not _is_negative(analysis, other)
            )


def _is_negative(analysis: Analysis, value: Value | None) -> bool:
    value_range = value and analysis.get_fact(value)
    return value_range is not None and get_bounds(value_range.signed)[1] < 0


def _attains_bounds(analysis: Analysis, op: Op, occurrence: int) -> bool:
    """Return whether the operand is a range, whose every value is in some lane."""
    value = resolve_valid_use(op, occurrence)
    for _ in range(_MAX_VISITED):
        if value is None or not parse_op(value[0]).is_parsed:
            return False
        if parse_op(value[0]).name not in FORWARDING_OPS:
            analysis.get_fact(value)
            return isinstance(analysis.get_definition(value).transfer_function, Step)
        value = resolve_valid_use(value[0], parse_op(value[0]).operands[0])
    return False


def _classify_wrap(
    operation: str, attained: list[bool], facts: tuple[StridedInterval, ...]
) -> bool | Verdict:
    if _REPRESENTABLE.is_superset(_EXACT[operation](*facts)):
        return Verdict.NEVER
    operands = list(facts)
    if True in attained:
        # Two ranges need not have their greatest values in one lane, so only one is fixed.
        index = attained.index(True)
        operands[index] = StridedInterval.from_constant(get_bounds(facts[index])[1])
    return Verdict.POSSIBLE if _EXACT[operation](*operands).meet(_REPRESENTABLE) else True
