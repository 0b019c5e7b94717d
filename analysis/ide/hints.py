"""Inlay hints: a short label with the fact of each integer definition and vector access."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ...parser import Op, Position, Value, get_defined_values, get_value_span
from ...parser.ops import get_declared_type, is_unsigned_type
from ..checks.diagnostic import get_op_name_span
from ..domains.integers.fixed_width_range import FixedWidthRange, get_bounds
from ..domains.integers.strided_interval import StridedInterval
from ..session.analysis import Analysis
from ..session.op_walk import find_integer_definitions, iterate_op_batches
from ..solver.preemption import map_query
from ..transfer.sources import Known
from .accesses.records import DEFAULT_WARP_COUNT
from .accesses.registry import get_provider

MAX_SHOWN_RANGE_WIDTH = 2**24
"""A wider range derives from a type or platform limit, so only the hover shows it."""


class HintKinds(NamedTuple):
    divisibility: bool = True
    constants: bool = True
    ranges: bool = True
    assumed: bool = True
    accesses: bool = True


class Hint(NamedTuple):
    position: Position
    label: str
    subject: str
    """The name of the value or of the op that `label` describes."""


def compute_hints(
    analysis: Analysis,
    kinds: HintKinds,
    first_line: int = 0,
    last_line: int | None = None,
    warp_count: int = DEFAULT_WARP_COUNT,
) -> Iterator[list[Hint]]:
    """Yield batches of the hints from `first_line` to `last_line`, inclusive, accesses last."""
    last = analysis.document.line_count if last_line is None else last_line
    for values in find_integer_definitions(analysis, first_line, last):
        batch = []
        labels = yield from map_query(
            lambda value: "" if value[2] else _get_name_label(analysis, value, kinds), values
        )
        for value, label in zip(values, labels, strict=True):
            if label and first_line <= (position := _get_hint_position(value))[0] <= last:
                batch.append(Hint(position, label, value[0].names[value[1]]))
        yield batch
    if kinds.accesses:
        yield from _compute_access_hints(analysis, kinds, first_line, last, warp_count)


def _compute_access_hints(
    analysis: Analysis, kinds: HintKinds, first_line: int, last_line: int, warp_count: int
) -> Iterator[list[Hint]]:
    def get_label(op: Op) -> str:
        provider = get_provider(op)
        parts = provider.compute_hint(analysis, op, warp_count).split(", ") if provider else []
        return ", ".join(part for part in parts if kinds.assumed or not part.endswith("?"))

    for ops in iterate_op_batches(analysis, first_line, last_line):
        accesses = list(filter(get_provider, ops))
        labels = yield from map_query(get_label, accesses)
        hints = (
            Hint(get_op_name_span(op).end, label, op.template.name)
            for op, label in zip(accesses, labels, strict=True)
            if label
        )
        yield [hint for hint in hints if first_line <= hint.position[0] <= last_line]


def get_hint_label(analysis: Analysis, value: Value, kinds: HintKinds) -> str:
    """Return the label of `value`, or "" if it is unconstrained or a literal constant."""
    proved = analysis.get_fact(value)
    transfer_function = analysis.get_definition(value).transfer_function
    if proved is None or (isinstance(transfer_function, Known) and not transfer_function.note):
        return ""
    assumed = analysis.get_fact(value, assumed=True) if kinds.assumed else None
    # The signed and unsigned interpretations of a nonnegative value are equal.
    is_signed = proved.signed.is_nonnegative or not is_unsigned_type(
        value[0], get_declared_type(value)
    )
    return _format_label(proved, assumed or proved, kinds, is_signed)


def _get_name_label(analysis: Analysis, value: Value, kinds: HintKinds) -> str:
    """Return the label for the name of `value`. It covers every result of a group like `%r:2`."""
    op, index, _ = value
    if op.template.values[index].number <= 1:
        return get_hint_label(analysis, value, kinds)
    results = [each for each in get_defined_values(op) if each[1] == index]
    labels = ((each[2], get_hint_label(analysis, each, kinds)) for each in results)
    return ", ".join(f"#{number} {label}" for number, label in labels if label)


def _get_hint_position(value: Value) -> Position:
    op, index, _ = value
    occurrence, template = op.template.values[index], op.template
    if occurrence.number <= 1:
        return get_value_span(value).end
    end = template.text.index(str(occurrence.number), occurrence.end) + len(str(occurrence.number))
    return op.get_span(end, end).end


@lru_cache(4096)
def _format_label(
    proved: FixedWidthRange, assumed: FixedWidthRange, kinds: HintKinds, is_signed: bool
) -> str:
    proved_parts, assumed_parts = (
        _format_label_parts(proved, kinds, is_signed),
        _format_label_parts(assumed, kinds, is_signed),
    )
    if not assumed_parts:
        return " ".join(proved_parts)
    return " ".join(part if part in proved_parts else f"{part}?" for part in assumed_parts)


def _format_label_parts(
    value_range: FixedWidthRange, kinds: HintKinds, is_signed: bool
) -> list[str]:
    fact = value_range.get_interval(is_signed)
    if fact.value is not None:
        literal = ("true" if fact.value else "false") if value_range.width == 1 else fact.value
        return [f"= {literal}"] if kinds.constants and value_range.width else []
    parts = []
    if kinds.divisibility and fact.modulus > 1:
        parts.append(f"×{fact.modulus}" + (f"+{fact.remainder}" if fact.remainder else ""))
    if kinds.ranges and _should_show_range(
        fact, FixedWidthRange.create_unknown(value_range.width).get_interval(is_signed)
    ):
        parts.append(f"[{fact.low}, {fact.high}]")
    return parts


def _should_show_range(fact: StridedInterval, limits: StridedInterval) -> bool:
    (low, high), (type_min, type_max) = get_bounds(fact), get_bounds(limits)
    is_full_range = low - fact.modulus < type_min and high + fact.modulus > type_max
    return not is_full_range and (high - low <= MAX_SHOWN_RANGE_WIDTH)
