"""The protocol by which the solver combines the results of any abstract domain."""

from collections.abc import Collection
from typing import Protocol, Self


class LatticeElement(Protocol):
    """An immutable element of a lattice, compared with `==`.

    Bottom is None in every domain. Top depends on the type of the value, such as its width or
    rank, so each node of the graph provides it.
    """

    def join(self, other: Self, /) -> Self:
        """Return an upper bound of both elements: `self`, if that is one."""

    def meet(self, other: Self, /) -> Self | None:
        """Return an element that covers the values common to both, or None for bottom."""

    def widen(self, newer: Self, thresholds: Collection[int], /) -> Self:
        """Return an upper bound of both elements such that repeated widening terminates.

        `thresholds` are integers at which a growing bound may stop. A lattice of finite height
        can return the join.
        """
