"""The transfer functions of per-axis facts."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

from ..domains.axes.arithmetic import Operand
from ..domains.axes.facts import AxisFacts, Shape, get_power_of_two_divisor
from ..domains.axes.hints import Hints, add_hints, replace_by_hints
from ..domains.integers.fixed_width_range import FixedWidthRange
from ..graph.environment import AbstractEnvironment
from ..graph.nodes import Definition, DomainNode, Node, ProgramPoint, TransferFunction
from .kernels import assume_nonnegative

AxisNode = DomainNode[AxisFacts]
Rule = Callable[..., AxisFacts]
"""Takes one `Operand` for each source."""


class AxisValue(NamedTuple):
    node: AxisNode
    shape: Shape
    integer: Definition | None
    """The node of the elements' range or address. None for other types and for Triton's facts."""


class AxisTransfer(TransferFunction):
    """Infers the facts of `result` from `sources`, and adds those of its hints and its range."""

    __slots__ = ("hinted_groups", "hints", "result", "sources")

    def __init__(self, result: AxisValue, sources: Sequence[AxisValue]) -> None:
        super().__init__(*(each.integer for each in (result, *sources) if each.integer))
        self.result, self.sources = result, sources
        self.hints: Hints | None = None
        self.hinted_groups: AxisNode | None = None
        """Triton's facts of `result`, to which `hints` refer. None if this computes those."""

    @property
    def inputs(self) -> tuple[Node, ...]:
        nodes = (self.hinted_groups, *(source.node for source in self.sources))
        return (*self.operands, *filter(None, nodes))

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> AxisFacts | None:
        facts = self.infer_facts(environment)
        if facts is None:
            return None
        if self.hints and self.hinted_groups is None:
            facts = replace_by_hints(facts, self.hints)
        elif self.hints and self.hinted_groups:
            groups = environment.get_element(self.hinted_groups)
            facts = add_hints(facts, self.hints, groups) if groups else facts
        return _add_range(facts, self.result.shape, _get_range(environment, self.result))

    def infer_facts(self, environment: AbstractEnvironment) -> AxisFacts | None:
        raise NotImplementedError


class AxisOperation(AxisTransfer):
    """Applies `rule`. In a kernel, the assumed facts take offsets neither to wrap nor, where
    `reads_sign` is set, to be negative.
    """

    __slots__ = ("makes_assumption", "reads_sign", "rule")

    def __init__(
        self,
        result: AxisValue,
        rule: Rule,
        sources: Sequence[AxisValue] = (),
        is_in_kernel: bool = False,
        reads_sign: bool = False,
    ) -> None:
        super().__init__(result, sources)
        self.rule, self.makes_assumption, self.reads_sign = rule, is_in_kernel, reads_sign

    def infer_facts(self, environment: AbstractEnvironment) -> AxisFacts | None:
        is_assuming = environment.is_assuming and self.makes_assumption
        operands = []
        for source in self.sources:
            facts, value_range = environment.get_element(source.node), None
            if facts is None:
                return None
            if value_range := _get_range(environment, source):
                facts = _add_range(facts, source.shape, value_range)
                if is_assuming and self.reads_sign:
                    value_range = assume_nonnegative(value_range)
            operands.append(Operand(facts, source.shape, value_range, is_assuming))
        return self.rule(*operands)


class AxisMerge(AxisTransfer):
    """The join of the `sources` whose entry in `points` is reachable."""

    __slots__ = ("defaults_to_top", "points")

    is_merge = True

    def __init__(
        self,
        result: AxisValue,
        sources: Sequence[AxisValue],
        points: Sequence[ProgramPoint | None],
        defaults_to_top: bool,
    ) -> None:
        super().__init__(result, [source._replace(integer=None) for source in sources])
        self.points, self.defaults_to_top = points, defaults_to_top

    @property
    def inputs(self) -> tuple[Node, ...]:
        return (*super().inputs, *filter(None, self.points))

    def infer_facts(self, environment: AbstractEnvironment) -> AxisFacts | None:
        reachable = [
            facts
            for source, point in zip(self.sources, self.points, strict=True)
            if environment.move_to_point(point) and (facts := environment.get_element(source.node))
        ]
        return reduce(AxisFacts.join, reachable) if reachable else None


def _get_range(environment: AbstractEnvironment, value: AxisValue) -> FixedWidthRange | None:
    return environment.get_range(value.integer) if value.integer else None


def _add_range(facts: AxisFacts, shape: Shape, value_range: FixedWidthRange | None) -> AxisFacts:
    """Add to `facts` what follows from every element being in `value_range`."""
    if value_range is None:
        return facts.add_element_divisor()
    if value_range.signed.value is not None:
        return AxisFacts.from_constant(shape, value_range.signed.value)._replace(step=facts.step)
    return facts.add_element_divisor(get_power_of_two_divisor(value_range.signed.divisor))
