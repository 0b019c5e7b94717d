"""Errors in loop steps, and in the operands of terminators."""

from collections.abc import Iterator

from ...parser import Op, Region, Span, resolve_valid_use
from ...parser.ops import DYNAMIC, ParsedOp, Trait, get_definition, infer_traits, parse_op
from ..session.analysis import Analysis
from .diagnostic import (
    Diagnostic,
    RelatedInformation,
    Severity,
    create_definition_note,
    create_error,
    format_count,
    get_op_name_span,
    quote_op_name,
)
from .type_equality import are_different


def check_static_step(analysis: Analysis, op: Op) -> Iterator[Diagnostic]:
    """Report the first non-positive entry in the step attribute of the loop `op`."""
    parsed = parse_op(op)
    attribute = get_definition(parsed.name).step_attribute
    assert attribute is not None
    for step in parsed.get_integers(attribute) or ():
        if DYNAMIC < step <= 0:
            offsets = parsed.get_span(attribute)
            span = op.get_span(*offsets) if offsets else get_op_name_span(op)
            # MLIR rejects only a negative step in the custom form of `affine.for`.
            is_rejected = (
                step < 0
                and not op.template.is_generic
                and Trait.AFFINE_LOOP in parsed.traits
                and Trait.GROUPED_BOUNDS not in parsed.traits
            )
            if is_rejected or not analysis.is_unreachable(op):
                message = f"{quote_op_name(op)} step must be positive, but is {step}"
                severity: Severity = "error" if is_rejected else "warning"
                yield Diagnostic(span, severity, "non-positive-step", message)
            return


def check_constant_step(analysis: Analysis, op: Op) -> Iterator[Diagnostic]:
    """Report each step operand of the loop `op` that is a non-positive constant."""
    parsed = parse_op(op)
    for index in parsed.get_operands("step"):
        value = resolve_valid_use(op, index)
        if value is None:
            continue
        constant = parse_op(value[0])
        if not constant.is_parsed or Trait.CONSTANT not in constant.traits:
            continue
        step = constant.get_integer("value")
        if step is None or step > 0 or (step and parsed.has_attribute("unsignedCmp")):
            continue
        # MLIR verifies only the steps of `scf.parallel`.
        is_rejected = Trait.REDUCTION_LOOP in parsed.traits
        if is_rejected or not _may_have_zero_trip_count(analysis, op):
            message = (
                f"{quote_op_name(op)} step must be positive, but '{op.names[index]}' is {step}"
            )
            severity: Severity = "error" if is_rejected else "warning"
            notes = (create_definition_note(value),)
            yield Diagnostic(op.get_name_span(index), severity, "non-positive-step", message, notes)


def check_terminator_operands(analysis: Analysis, op: Op) -> Iterator[Diagnostic]:
    """Compare the count and types of the values that `op` forwards with those of its parent."""
    parsed, parent = parse_op(op), op.parent.op
    if parent is None or _has_unreliable_terminator(op.parent):
        return
    parsed_parent = parse_op(parent)
    if not parsed_parent.is_parsed or parsed_parent.name not in get_definition(parsed.name).parents:
        return
    expected_types, noun = _get_expected_types(parsed, parsed_parent)
    if expected_types is None:
        return
    values = parsed.get_operands("values")
    first_position = len(parsed.operands) - len(values)
    if len(values) != len(expected_types):
        actual = format_count(len(values), "forwarded operand" if first_position else "operand")
        expected = f"has {format_count(len(expected_types), noun)}"
        yield _create_terminator_error(
            op, parent, get_op_name_span(op), "yield-count", f"has {actual}", expected
        )
        return
    typed_values = zip(values, parsed.get_operand_types("values"), expected_types, strict=False)
    for position, (index, actual_type, expected_type) in enumerate(typed_values, first_position):
        if are_different(op, actual_type, expected_type):
            span, actual = op.get_name_span(index), f"operand #{position} has type {actual_type}"
            yield _create_terminator_error(
                op, parent, span, "type-mismatch", actual, f"expects {expected_type}"
            )


def check_missing_yield(analysis: Analysis, op: Op) -> Iterator[Diagnostic]:
    """Report an op with results that lacks an `else` region or an explicit yield."""
    parsed = parse_op(op)
    if not parsed.result_types or any(map(_has_unreliable_terminator, op.regions)):
        return
    if Trait.IF in parsed.traits and len(op.regions) == 1:
        reason = "no 'else' region"
    elif any(map(_lacks_yield, op.regions)):
        reason = "a region does not end with a yield"
    else:
        return
    results = format_count(len(parsed.result_types), "result")
    message = f"{quote_op_name(op)} has {results}, but {reason}"
    yield create_error(get_op_name_span(op), "yield-count", message)


def _may_have_zero_trip_count(analysis: Analysis, loop: Op) -> bool:
    """Return whether `loop` may never iterate. Folding leaves zero steps in such loops."""
    parsed = parse_op(loop)
    if get_definition(parsed.name).step_attribute is None:
        bounds = parsed.get_operands("lower_bound") + parsed.get_operands("upper_bound")
        if len({resolve_valid_use(loop, index) for index in bounds}) == 1:
            return True
    return analysis.is_guarded(loop) or analysis.is_unreachable(loop)


def _get_expected_types(
    terminator: ParsedOp, parent: ParsedOp
) -> tuple[tuple[str | None, ...] | None, str]:
    """Return the types that `terminator` must forward, and what they are to `parent`."""
    if Trait.RETURN in terminator.traits:
        return parent.returned_types, "result"
    if Trait.YIELD_LIKE in terminator.traits and Trait.WHILE_LOOP in parent.traits:
        return parent.operand_types, "operand"
    return parent.result_types, "result"


def _create_terminator_error(
    op: Op, parent: Op, span: Span, code: str, actual: str, expected: str
) -> Diagnostic:
    message = f"{quote_op_name(op)} {actual}, but the parent {quote_op_name(parent)} {expected}"
    note = RelatedInformation(get_op_name_span(parent), "the parent op is defined here")
    return create_error(span, code, message, note)


def _has_unreliable_terminator(region: Region) -> bool:
    """Return whether a syntax error makes the terminator of `region` unreliable."""
    owner, items = region.op, region.items
    return bool(
        not region.is_closed or (owner and owner.parse_error) or (items and items[-1].parse_error)
    )


def _lacks_yield(region: Region) -> bool:
    return not (region.items and Trait.YIELD_LIKE in infer_traits(region.items[-1].template.name))
