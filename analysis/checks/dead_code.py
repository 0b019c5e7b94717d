"""Hints on unreachable loop bodies, regions and successors."""

from collections.abc import Iterator

from ...parser import Op
from ...parser.ops import Trait, parse_op
from ..session.analysis import Analysis
from ..session.slices import get_bound_operands, reuse_result
from .diagnostic import Diagnostic, quote_op_name


def check_empty_loop(analysis: Analysis, op: Op) -> Iterator[Diagnostic]:
    """Report the last region of `op`, which is a loop's body, if it is unreachable."""
    if not op.regions:
        return
    parsed = parse_op(op)
    # No slice includes the entry label, in which a generic op declares its induction variables.
    if Trait.COUNTED_LOOP in parsed.traits and parsed.arguments and not op.regions[-1].labels:
        is_empty = reuse_result(analysis, op, get_bound_operands(parsed), _has_dead_body)
    else:
        is_empty = _has_dead_body(analysis, op)
    if is_empty:
        message = f"{quote_op_name(op)} body is never executed"
        yield Diagnostic(op.regions[-1].span, "hint", "empty-loop", message, is_unnecessary=True)


def _has_dead_body(analysis: Analysis, op: Op) -> bool:
    return analysis.is_dead(op.regions[-1])


def check_dead_regions(analysis: Analysis, op: Op) -> Iterator[Diagnostic]:
    for region in op.regions:
        if region.items and analysis.is_dead(region):
            message = f"{quote_op_name(op)} region is never executed"
            yield Diagnostic(region.span, "hint", "dead-branch", message, is_unnecessary=True)


def check_dead_successor(analysis: Analysis, op: Op) -> Iterator[Diagnostic]:
    occurrence = parse_op(op).get_operand("condition")
    condition = analysis.get_operand_fact(op, occurrence)
    constant = condition and condition.unsigned.value
    if constant in (0, 1) and len(op.template.labels) == 2 and not analysis.is_unreachable(op):
        label = op.template.labels[bool(constant)]
        truth = "true" if constant else "false"
        message = (
            f"{quote_op_name(op)} never branches to '{label.text}': "
            f"'{op.names[occurrence]}' is always {truth}"
        )
        span = op.get_span(label.start, label.end)
        yield Diagnostic(span, "hint", "dead-branch", message, is_unnecessary=True)
