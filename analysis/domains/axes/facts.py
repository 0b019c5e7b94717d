"""The per-axis lattice.

Cut each line of elements along an axis into groups at the multiples of the group length.
`[8, 9, 10, 11, 20, 21, 22, 23]` has contiguity 4, divisibility 4 and constancy 1.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import NamedTuple

MAX_DIVISOR = 2**62
"""The divisibility of zero, as in Triton."""

Shape = tuple[int | None, ...]
"""Empty for a scalar. None is a dynamic extent."""


class Axis(NamedTuple):
    """Lower bounds, each a power of two. A group length divides the extent of the axis."""

    contiguity: int = 1
    """In each group of this length, an element is its predecessor plus one step, modulo 2^width."""
    divisibility: int = 1
    """Divides the first element of each group of `contiguity`. In bytes for a pointer."""
    constancy: int = 1
    """In each group of this length, all elements are equal."""

    def get_divisor(self, length: int, step: int = 1) -> int:
        """Return a divisor of the elements whose index is a multiple of `length`."""
        if length >= self.contiguity:
            return self.divisibility
        return min(self.divisibility, length * step)

    def limit_contiguity(self, length: int, step: int = 1) -> Axis:
        """Return this axis with contiguous groups of at most `length` elements."""
        return Axis(min(self.contiguity, length), self.get_divisor(length, step), self.constancy)


class AxisFacts(NamedTuple):
    """The lattice element of a value. A scalar has one axis."""

    axes: tuple[Axis, ...]
    step: int = 1
    """The size of the pointee in bytes, or 1 for other types."""
    constant: int | None = None
    """The signed value of every element."""

    @staticmethod
    def create_unknown(shape: Shape, step: int = 1) -> AxisFacts:
        return AxisFacts((Axis(),) * max(len(shape), 1), step)

    @staticmethod
    def from_constant(shape: Shape, value: int) -> AxisFacts:
        divisor = get_power_of_two_divisor(value)
        return AxisFacts(
            tuple(Axis(1, divisor, get_max_group(extent)) for extent in shape or (1,)), 1, value
        )

    @property
    def element_divisor(self) -> int:
        """A divisor of every element."""
        return max(axis.get_divisor(1, self.step) for axis in self.axes)

    def replace_axes(self, axes: Iterable[Axis]) -> AxisFacts:
        return AxisFacts(tuple(axes), self.step, self.constant)

    def add_element_divisor(self, divisor: int = 1) -> AxisFacts:
        """Give `divisor`, and the divisor of all elements that any axis implies, to every axis."""
        divisor = min(max(divisor, self.element_divisor), MAX_DIVISOR)
        return self.replace_axes(
            Axis(contiguity, min(max(divisibility, divisor), MAX_DIVISOR), constancy)
            for contiguity, divisibility, constancy in self.axes
        )

    def join(self, other: AxisFacts) -> AxisFacts:
        axes = []
        for lhs, rhs in zip(self.axes, other.axes, strict=True):
            length = min(lhs.contiguity, rhs.contiguity)
            divisor = min(lhs.get_divisor(length, self.step), rhs.get_divisor(length, self.step))
            axes.append(Axis(length, divisor, min(lhs.constancy, rhs.constancy)))
        constant = self.constant if self.constant == other.constant else None
        return AxisFacts(tuple(axes), self.step, constant)

    def meet(self, other: AxisFacts) -> AxisFacts:
        """Take the maximum of each field: a longer group starts where a shorter one does."""
        axes = (Axis(*map(max, lhs, rhs)) for lhs, rhs in zip(self.axes, other.axes, strict=True))
        constant = other.constant if self.constant is None else self.constant
        return AxisFacts(tuple(axes), self.step, constant)

    def widen(self, newer: AxisFacts, thresholds: Collection[int]) -> AxisFacts:
        return self.join(newer)


def get_power_of_two_divisor(number: int) -> int:
    """Return the greatest power of two, up to `MAX_DIVISOR`, that divides `number`."""
    return min(number & -number or MAX_DIVISOR, MAX_DIVISOR)


def get_max_group(extent: int | None) -> int:
    """Return the greatest group length of an axis with `extent` elements."""
    return get_power_of_two_divisor(extent or 1)
