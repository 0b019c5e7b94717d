"""Queries of the per-axis facts of a value."""

from ...parser import Value
from ...parser.ops import Type
from ..dialects.axes import AxisDomain, get_axis_value, get_shape
from ..domains.axes.facts import MAX_DIVISOR, Axis, AxisFacts
from ..session.analysis import Analysis
from .explain.records import Hover
from .explain.wording import format_sentence


def compute_axes(
    analysis: Analysis,
    value: Value,
    value_type: Type,
    assumed: bool = False,
    domain: AxisDomain = AxisDomain.TRUE,
) -> AxisFacts:
    """Return the per-axis facts of `value`, whose type is `value_type`, in `domain`."""
    graph = analysis.get_graph(value[0])
    node = get_axis_value(graph.get_definition(value), domain, value_type, graph.index_width).node
    facts = (assumed and graph.assumed.solve_node(node)) or graph.proved.solve_node(node)
    return facts if isinstance(facts, AxisFacts) else node.top


def serialize_axes(
    analysis: Analysis, value: Value, value_type: Type
) -> list[list[dict[str, int]]]:
    """Return the proved and the assumed facts of a tensor or vector, as one object an axis."""
    rank = len(value_type.shape or ())
    return [
        [axis._asdict() for axis in compute_axes(analysis, value, value_type, assumed).axes[:rank]]
        for assumed in (False, True)
    ]


def add_axes(analysis: Analysis, value: Value, value_type: Type, hover: Hover) -> None:
    """Add to `hover` the contiguous and constant groups of a tensor or vector, if it has any."""
    scalar = value_type.scalar
    if not get_shape(value_type) or not (scalar.is_integer or scalar.is_pointer):
        return
    proved, assumed = (compute_axes(analysis, value, value_type, each) for each in (False, True))
    paragraphs = [format_sentence(_format_axes(proved))] * _has_groups(proved)
    if assumed != proved and _has_groups(assumed):
        paragraphs.append(
            f"Assuming that no offset overflows or is negative: {_format_axes(assumed)}."
        )
    if paragraphs and hover.summary[:1] == ["Nothing is known."]:
        del hover.summary[0]
    hover.summary.extend(paragraphs)


def _has_groups(facts: AxisFacts) -> bool:
    return facts.constant is None and any(
        max(axis.contiguity, axis.constancy) > 1 for axis in facts.axes
    )


def _format_axes(facts: AxisFacts) -> str:
    """Return text such as "contiguity [1, 64], divisibility [2, 16], constancy [1, 1]"."""
    fields = []
    for name, entries in zip(Axis._fields, zip(*facts.axes, strict=True), strict=True):
        text = ", ".join("any" if entry == MAX_DIVISOR else str(entry) for entry in entries)
        fields.append(f"{name} [{text}]" if len(entries) > 1 else f"{name} {text}")
    return ", ".join(fields)
