"""The hover of a value: a description of its facts, then the reasons."""

from itertools import islice

from ....parser import Op, Span, Value, get_value_name
from ....parser.ops import infer_type, is_unsigned_type, parse_type
from ...domains.integers.fixed_width_range import FixedWidthRange
from ...graph.nodes import Definition, Node
from ...session.analysis import Analysis
from ...transfer.sources import Opaque
from .assumptions import explain_assumptions
from .chain import summarize_reasons, trace_reasons
from .extents import explain_extents
from .formulas import format_formulas
from .masks import explain_mask
from .origins import explain_unknown
from .records import Hover, Reason
from .tiles import explain_min_max_results, suggest_tile_alignment
from .value_labels import get_environment, get_line, get_literal, is_shown_signed
from .wording import (
    capitalize_first_letter,
    describe_congruence,
    describe_range,
    format_sentence,
    lowercase_first_letter,
)

MAX_REASONS = 7
_NOTHING_KNOWN = "Nothing is known."
_MIN_STEPS, _MAX_STEPS = 3, 5


def explain_value(analysis: Analysis, value: Value, span: Span, user: Op | None = None) -> Hover:
    """Return the hover of `value`, including the fact under the path condition of `user`."""
    hover = _explain_integers(analysis, value, span, user)
    summary, reasons = explain_extents(analysis, value)
    if summary and hover.summary == [_NOTHING_KNOWN]:
        return hover._replace(summary=summary, reasons=reasons)
    hover.summary.extend(summary)
    hover.reasons.extend(reasons)
    return hover


def _explain_integers(analysis: Analysis, value: Value, span: Span, user: Op | None) -> Hover:
    """Return the hover that describes `value` if it is an integer, or else its elements."""
    type_text = infer_type(value)
    hover = Hover(span, get_value_name(value) + (f" : {type_text}" if type_text else ""), [], [])
    width = analysis.get_graph(value[0]).get_integer_type(value[0], type_text)[0]
    if not width:
        return hover
    if analysis.has_no_value(value):
        hover.summary.append(f"Unreachable: `{get_value_name(value)}` is never computed.")
        return hover
    definition = analysis.get_definition(value).get_at_width(width)
    proved = analysis.get_fact(value) or FixedWidthRange.create_unknown(width)
    value_type = parse_type(value[0], type_text) if type_text else None
    is_shaped = value_type is not None and value_type.element is not None
    is_signed = not is_unsigned_type(value[0], type_text)
    if width == 1 and (mask_explanation := explain_mask(analysis, value, user)):
        hover.summary[:], hover.reasons[:] = mask_explanation
        hover.reasons.extend(_add_assumed(hover, analysis, definition, proved))
        return hover
    hover = hover._replace(code="\n".join((hover.code, *format_formulas(analysis, definition))))
    hover.summary.append(_format_headline(proved, is_shaped, is_signed))
    if user is not None:
        _add_narrowing(hover, analysis, value, user, proved)
    suggestions = _add_assumed(hover, analysis, definition, proved)
    _add_reasons(hover, analysis, definition, MAX_REASONS - len(suggestions))
    hover.reasons.extend(suggestions)
    return hover


def _format_headline(value_range: FixedWidthRange, is_shaped: bool, is_signed: bool) -> str:
    description = describe_range(value_range, is_signed)
    signed, unsigned = value_range.signed, value_range.unsigned
    headline = _NOTHING_KNOWN
    if description:
        headline = format_sentence(f"each element is {description}" if is_shaped else description)
    if not is_signed:
        return headline
    if signed.value is not None and signed.value < 0 and value_range.width > 1:
        return f"{headline} As unsigned, {unsigned.value}."
    if signed.modulus and unsigned.modulus > signed.modulus:
        prefix = headline if description else ""
        return f"{prefix} As unsigned, {describe_congruence(unsigned)}.".lstrip()
    return headline


def _add_narrowing(
    hover: Hover, analysis: Analysis, value: Value, user: Op, proved: FixedWidthRange
) -> None:
    narrowed = analysis.get_fact_at(value, user)
    description = narrowed and describe_range(
        narrowed, is_shown_signed(analysis.get_definition(value))
    )
    if narrowed == proved or not description:
        return
    hover.summary[:] = [
        f"Here: {description}.",
        f"Elsewhere: {lowercase_first_letter(hover.summary[0])}",
    ]
    condition = _find_narrowing_point(analysis, analysis.get_definition(value), user)
    if condition is not None:
        hover.reasons.append(Reason("A condition narrows it here", condition.op.line))


def _find_narrowing_point(analysis: Analysis, definition: Definition, user: Op) -> Node | None:
    """Return the innermost guard of `user` that narrows `definition`, or else its innermost."""
    graph = analysis.get_graph(user)
    point = graph.points.get_point_before(user)
    innermost = point = point and point.guard
    while point is not None and point.point is not None:
        inside, outside = (
            graph.proved.environment.move_to_point(each) for each in (point, point.point)
        )
        if inside and outside and inside.get_range(definition) != outside.get_range(definition):
            return point
        point = point.point
    return innermost


def _add_assumed(
    hover: Hover, analysis: Analysis, definition: Definition, proved: FixedWidthRange
) -> list[Reason]:
    value_state = analysis.get_state(definition, assumed=True)
    is_signed = is_shown_signed(definition)
    description = describe_range(value_state.value_range, is_signed) if value_state else ""
    if description in (describe_range(proved, is_signed), ""):
        return []
    assumptions, suggestions = explain_assumptions(analysis, definition)
    hover.summary.append(f"Assuming that {assumptions}: {description}.")
    return suggestions


def _add_reasons(hover: Hover, analysis: Analysis, definition: Definition, max_count: int) -> None:
    environment, value_state = get_environment(analysis, definition), analysis.get_state(definition)
    if get_literal(definition) is not None:
        return
    if isinstance(definition.transfer_function, Opaque):
        hover.reasons.append(
            Reason(capitalize_first_letter(explain_unknown(definition)), get_line(definition))
        )
        return
    extremum = value_state and value_state.extremum
    if extremum is not None:
        hover.reasons.extend(explain_min_max_results(definition, environment, extremum))
        if suggestion := suggest_tile_alignment(definition, environment, extremum):
            hover.summary.append(suggestion)
    if (
        extremum is not None
        and extremum.fact.value is not None
        and definition.transfer_function is not None
    ):
        # A constant result has no limiting operand, so show the fact of each operand.
        varying = [
            each for each in definition.transfer_function.operands if get_literal(each) is None
        ]
        for operand in varying[:_MIN_STEPS]:
            hover.reasons.extend(islice(trace_reasons(analysis, operand), 1))
        return
    step_count = min(max(max_count - len(hover.reasons), _MIN_STEPS), _MAX_STEPS)
    # The results of a min or max, listed above, replace its own step.
    first_step = int(extremum is not None)
    hover.reasons.extend(summarize_reasons(analysis, definition, step_count)[first_step:])
