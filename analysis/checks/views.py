"""The warning for a `memref.view` that is not inside its source."""

from collections.abc import Iterator
from functools import lru_cache
from math import prod

from ...parser import Op, resolve_valid_use
from ...parser.ops import parse_op, parse_type
from ..dialects.data_layout import get_bit_width
from ..domains.integers.fixed_width_range import get_bounds
from ..domains.integers.strided_interval import StridedInterval
from ..session.analysis import Analysis
from ..solver.derived import Extent, get_derived_integer
from .diagnostic import Diagnostic, format_count, get_op_name_span, quote_op_name
from .must_analysis import Classifier, Verdict, find_node_violation


def check_view_bounds(analysis: Analysis, op: Op) -> Iterator[Diagnostic]:
    parsed, index_width = parse_op(op), analysis.index_width
    view = parse_type(op, parsed.result_types[0] or "")
    values = [resolve_valid_use(op, occurrence) for occurrence in parsed.operands]
    # Packed elements are the least that a view can need.
    element_bits = view and get_bit_width(view.scalar, index_width)
    if view is None or view.shape is None or not element_bits or None in values:
        return
    source, *integers = map(analysis.get_definition, filter(None, values))
    if view.shape.count(None) != len(integers) - 1:
        return
    operands = [get_derived_integer(source, Extent(0), index_width), *integers]
    classify = _create_classifier(
        element_bits * prod(each for each in view.shape if each is not None)
    )
    if violation := find_node_violation(analysis, op, operands, classify):
        message = f"{quote_op_name(op)} {violation.detail}{violation.condition}"
        yield Diagnostic(
            get_op_name_span(op), "warning", "out-of-bounds", message, violation.related
        )


@lru_cache(1024)
def _create_classifier(static_bits: int) -> Classifier[str]:
    """Return a classifier of the source's size, the byte shift and the dynamic sizes of a view."""

    def classify_facts(facts: tuple[StridedInterval, ...]) -> str | Verdict:
        (_, capacity), (least_shift, most_shift), *sizes = map(get_bounds, facts)
        least_size, most_size = (
            -(-static_bits * prod(max(size[side], 0) for size in sizes) // 8) for side in (0, 1)
        )
        if least_size and most_shift < 0:
            return "starts before its source"
        if least_size and least_shift + least_size > capacity:
            is_exact = (least_shift, least_size) == (most_shift, most_size)
            end = f"byte {least_shift + least_size}{'' if is_exact else ' or later'}"
            bound = "at most " if facts[0].value is None else ""
            return f"ends at {end} of a source of {bound}{format_count(capacity, 'byte')}"
        is_inside = least_shift >= 0 and most_shift + most_size <= capacity
        return Verdict.NEVER if is_inside else Verdict.POSSIBLE

    return classify_facts
