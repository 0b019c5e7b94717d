"""The comparison of two vectors or tensors."""

from ..domains.integers.fixed_width_range import FixedWidthRange
from ..graph.environment import AbstractEnvironment
from ..graph.nodes import Definition, ValueState
from .comparisons import Compare
from .masks import LaneShape, decide_mask, decompose_mask


class LaneCompare(Compare):
    """Decides `first + lane < n` from `n - first`, whose divisor the lane index would hide."""

    __slots__ = ("shape",)

    def __init__(self, predicate: str, lhs: Definition, rhs: Definition, shape: LaneShape) -> None:
        super().__init__(predicate, lhs, rhs)
        self.shape = shape

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> ValueState:
        value_state = super().compute_result(environment, *operands)
        if value_state.value_range.signed.value is not None:
            return value_state
        terms = decompose_mask(environment, self, self.shape)
        # A comparison that is not linear in a lane index has no bound.
        return ValueState(decide_mask(environment, terms)) if terms.bounds else value_state
