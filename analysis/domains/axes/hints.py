"""The effect of `tt.contiguity`, `tt.divisibility` and `tt.constancy` on per-axis facts."""

from collections.abc import Sequence

from .facts import Axis, AxisFacts, Shape, get_max_group, get_power_of_two_divisor

Hints = tuple[Axis, ...]
"""A field is 0 where there is no hint."""


def create_hints(shape: Shape, attributes: Sequence[Sequence[int]]) -> Hints | None:
    """Convert the three `attributes`, in the order of `Axis`. A single entry serves every axis."""
    extents = shape or (1,)
    columns = []
    for entries in attributes:
        entries = [*entries] * len(extents) if len(entries) == 1 else entries
        is_valid = len(entries) == len(extents)
        columns.append(
            [*map(get_power_of_two_divisor, entries)] if is_valid else [0] * len(extents)
        )
    hints = tuple(
        Axis(min(contiguity, length), divisibility, min(constancy, length))
        for length, contiguity, divisibility, constancy in zip(
            map(get_max_group, extents), *columns, strict=True
        )
    )
    return hints if any(map(any, hints)) else None


def replace_by_hints(inferred: AxisFacts, hints: Hints) -> AxisFacts:
    """Do what Triton does: a hint replaces its field, even by a smaller number."""
    return inferred.replace_axes(
        Axis(*(hinted or field for field, hinted in zip(axis, hint, strict=True)))
        for axis, hint in zip(inferred.axes, hints, strict=True)
    )


def add_hints(inferred: AxisFacts, hints: Hints, triton_facts: AxisFacts) -> AxisFacts:
    """Add what `hints` promise. A hinted divisor is that of the groups in `triton_facts`."""
    is_contiguous = any(axis.contiguity > 1 for axis in (*inferred.axes, *triton_facts.axes))
    axes = []
    for axis, hint, triton_axis in zip(inferred.axes, hints, triton_facts.axes, strict=True):
        contiguity, divisor = max(axis.contiguity, hint.contiguity), hint.divisibility
        if contiguity < triton_axis.contiguity:
            divisor = 1
        elif contiguity == 1 and is_contiguous:
            # `tl.multiple_of(pointers, [16, 16])` cannot mean every element of a contiguous row.
            divisor = min(divisor, inferred.step)
        axes.append(
            Axis(contiguity, max(axis.divisibility, divisor), max(axis.constancy, hint.constancy))
        )
    return inferred.replace_axes(axes)
