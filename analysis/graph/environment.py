"""The input of a transfer function: the solver's results under one path condition."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..algebra.constraint_context import ConstraintContext
from ..domains.integers.fixed_width_range import FixedWidthRange
from .extraction import extract_constraint_context
from .nodes import Definition, DomainNode, Element, Node, PathCondition, ProgramPoint, ValueState

RELATION_DEPTH = 10
"""The default depth of definitions whose relations the prover is given."""


class AbstractEnvironment:
    __slots__ = ("is_assuming", "path_condition", "results")

    def __init__(
        self, results: dict[Node, Any], path_condition: PathCondition, is_assuming: bool
    ) -> None:
        self.results = results
        self.path_condition = path_condition
        self.is_assuming = is_assuming

    def with_condition(self, path_condition: PathCondition) -> AbstractEnvironment:
        return AbstractEnvironment(self.results, path_condition, self.is_assuming)

    def move_to_point(self, point: ProgramPoint | None) -> AbstractEnvironment | None:
        """Return the environment at `point`, or None if it is unreachable."""
        if point is None:
            return self
        path_condition = self.results[point]
        return None if path_condition is None else self.with_condition(path_condition)

    def get_state(self, definition: Definition) -> ValueState | None:
        value_state: ValueState | None = self.results[definition]
        return value_state

    def get_element(self, node: DomainNode[Element]) -> Element | None:
        element: Element | None = self.results[node]
        return element

    def get_range(self, definition: Definition) -> FixedWidthRange | None:
        value_state: ValueState | None = self.results[definition]
        if value_state is None:
            return None
        return self.path_condition.narrowed.get(definition) or value_state.value_range

    def extract_constraints(
        self, operands: Sequence[Definition], depth: int = RELATION_DEPTH
    ) -> tuple[ConstraintContext, tuple[int, ...]]:
        """Return the constraint context of `operands`, and the variable index of each."""
        return extract_constraint_context(self.results, self.path_condition, operands, depth)
