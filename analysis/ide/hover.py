"""The hover of a value, a memory access, or a sub-expression of an affine map."""

from ...parser import (
    NameKind,
    Op,
    Position,
    Span,
    Value,
    get_value_name,
    get_value_span,
    resolve_valid_use,
    resolve_value,
)
from ...parser.ops import infer_type, parse_type
from ...parser.values import resolve_unambiguous
from ..checks.diagnostic import get_op_name_span
from ..session.analysis import Analysis
from .accesses.records import DEFAULT_WARP_COUNT
from .accesses.registry import get_provider
from .accesses.values import add_address
from .axes import add_axes
from .explain.maps import explain_map
from .explain.records import Hover, Reason
from .explain.values import explain_value

__all__ = ["Hover", "Reason", "compute_hover", "explain_access", "explain_definition"]

_NAME_ERROR = "is redefined, or its definition does not dominate this use"


def compute_hover(
    analysis: Analysis, position: Position, warp_count: int = DEFAULT_WARP_COUNT
) -> Hover | None:
    """Return the hover of the value, access or affine sub-expression at `position`, if any."""
    located = analysis.document.get_occurrence_at(position)
    if located is None or located[1].kind is not NameKind.VALUE:
        op = analysis.document.get_op_at(position)
        if op is None:
            return None
        start, end = get_op_name_span(op)
        access = explain_access(analysis, op, warp_count) if start <= position <= end else None
        return access or explain_map(analysis, op, position)
    op, occurrence = located
    value, span = resolve_value(op, occurrence.index), op.get_span(occurrence.start, occurrence.end)
    if value is None:
        return None
    if resolve_valid_use(op, occurrence.index) != value:
        is_ambiguous = resolve_unambiguous(op, occurrence.index) != value
        error = "may refer to more than one value" if is_ambiguous else _NAME_ERROR
        return Hover(span, get_value_name(value), [f"This name {error}."], [])
    is_use = (op, occurrence.index) != value[:2]
    if is_use:
        return _explain_with_address(analysis, value, span, op)
    return explain_definition(analysis, value, warp_count)._replace(span=span)


def explain_definition(
    analysis: Analysis, value: Value, warp_count: int = DEFAULT_WARP_COUNT
) -> Hover:
    """Return the hover of `value`, followed by that of the access that defines it, if any."""
    hover = _explain_with_address(analysis, value, get_value_span(value), None)
    access = explain_access(analysis, value[0], warp_count)
    if access is not None:
        hover.summary.extend((f"{access.code.removesuffix('.')}.", *access.summary))
        hover.reasons.extend(access.reasons)
    return hover


def explain_access(
    analysis: Analysis, op: Op, warp_count: int = DEFAULT_WARP_COUNT
) -> Hover | None:
    """Return the hover of the memory access `op`, or None if it is not one."""
    provider = get_provider(op)
    record = provider and provider.describe_access(analysis, op, warp_count)
    return provider.explain_access(analysis, record) if provider and record else None


def _explain_with_address(analysis: Analysis, value: Value, span: Span, user: Op | None) -> Hover:
    hover = explain_value(analysis, value, span, user)
    value_type = parse_type(value[0], infer_type(value) or "")
    if value_type and (value_type.kind == "memref" or value_type.scalar.is_pointer):
        add_address(analysis, value, value_type, user or value[0], hover)
    if value_type:
        add_axes(analysis, value, value_type, hover)
    return hover
