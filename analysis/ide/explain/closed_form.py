"""A value as one affine expression of its roots: loop variables, ids, arguments and loads."""

from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from ....parser.affine import Expr
from ...algebra.constraint_context import ConstraintContext, Equal, Maximum, Minimum, Variable
from ...algebra.intervals import IntervalEvaluator
from ...algebra.linear import Linear, LinearError, linearize_expr
from ...algebra.simplify import Simplifier
from ...algebra.to_affine_expr import ExprBuilder
from ...domains.integers.strided_interval import ANY, StridedInterval
from ...graph.nodes import Definition, OperandLanes, ValueState
from ...session.analysis import Analysis
from ...transfer.affine import OuterIndex
from ...transfer.comparisons import Select
from ...transfer.operations import Binary, Cast
from ...transfer.relations import LHS, RHS
from ...transfer.sources import AssumedRange

MAX_SIZE = 24
"""The default limit on the number of atoms in a closed form."""

_MAX_DEPTH = 40
_MAX_EXPANDED = 120
_RING_OPERATIONS = {"add": LHS + RHS, "sub": LHS - RHS, "mul": LHS * RHS}


class ClosedForm(NamedTuple):
    value: Linear
    """Variable i is `roots[i]`."""
    roots: tuple[Definition, ...]


def compute_closed_form(analysis: Analysis, definition: Definition) -> ClosedForm:
    """Return the simplified form of `definition` if nothing overflows, to compare values by.

    It looks through casts and ops that state a range, as passes add and remove those.
    """
    expander = Expander(analysis, definition, ignores_overflow=True)
    linear = expander.expand_definition(definition).value
    with suppress(LinearError):
        linear = linearize_expr(expander.build_expr(linear), len(expander.roots)) or linear
    numbers = sorted(set(linear.walk_variables()))
    variables = [
        Linear.from_variable(numbers.index(number) if number in numbers else 0)
        for number in range(len(expander.roots))
    ]
    roots = tuple(expander.roots[number] for number in numbers)
    return ClosedForm(linear.substitute_variables(variables), roots)


class Expansion(NamedTuple):
    value: Linear
    may_wrap: bool = False
    """Whether `value` equals the definition only modulo 2^width."""


class Expander:
    """Substitutes definitions into `subject`. Variable i of every result is `roots[i]`.

    An operand stays a root if a form would exceed `max_size`, or divide a sum that may wrap.
    """

    def __init__(
        self,
        analysis: Analysis,
        subject: Definition,
        max_size: int = MAX_SIZE,
        ignores_overflow: bool = False,
    ) -> None:
        analysis.get_state(subject)
        self._results = analysis.get_graph(subject.op).proved.results
        self._max_size, self._ignores_overflow = max_size, ignores_overflow
        self._expansions: dict[Definition, Expansion] = {}
        self.roots: list[Definition] = []
        #: The largest size compared with `max_size`. Any limit from this up gives equal forms.
        self.peak_size = 0

    def expand_definition(self, definition: Definition, depth: int = 0) -> Expansion:
        if definition not in self._expansions:
            expansion = None
            if (constant := self._get_fact(definition).value) is not None:
                expansion = Expansion(Linear.from_constant(constant))
            elif depth < _MAX_DEPTH and len(self._expansions) < _MAX_EXPANDED:
                with suppress(LinearError):
                    local = self._get_local_form(definition)
                    expansion = local and self.substitute_operands(definition, local, depth)
            self._expansions[definition] = expansion or self._create_root(definition)
        return self._expansions[definition]

    def substitute_operands(
        self, definition: Definition, local: Expansion, depth: int = 0
    ) -> Expansion:
        """Expand `local`, whose variables are the operands of `definition`."""
        assert definition.transfer_function is not None
        operands = definition.transfer_function.operands
        parts = [self.expand_definition(operand, depth + 1) for operand in operands]
        is_modular = not any(local.value.walk_divisions()) and not self._has_extremum(definition)
        for index, operand in enumerate(operands):
            if parts[index].may_wrap and not (is_modular and operand.width == definition.width):
                parts[index] = self._create_root(operand)
        value = local.value.substitute_variables([part.value for part in parts])
        self.peak_size = max(self.peak_size, value.size)
        for index in sorted(range(len(parts)), key=lambda index: -parts[index].value.size):
            if value.size <= self._max_size:
                break
            if operands[index].value and parts[index].value.terms:
                parts[index] = self._create_root(operands[index])
                value = local.value.substitute_variables([part.value for part in parts])
        may_wrap = local.may_wrap or any(part.may_wrap for part in parts)
        return Expansion(value, may_wrap and not self._ignores_overflow)

    def build_expr(self, linear: Linear) -> Expr:
        """Return the shortest expression of `linear` that the facts of the roots allow."""
        return _build_simplified_expr(linear, tuple(map(self._get_fact, self.roots)))

    def _get_local_form(self, definition: Definition) -> Expansion | None:
        """Return `definition` in terms of its operands, or None if it is a root."""
        function, state = definition.transfer_function, self._results[definition]
        if function is None or state is None or function.operand_lanes is OperandLanes.REARRANGED:
            return None
        states_range = isinstance(function, AssumedRange) and not isinstance(function, OuterIndex)
        if states_range and definition.value and not self._ignores_overflow:
            return None
        if isinstance(state.relation, Equal):
            return Expansion(state.relation.value)
        if isinstance(state.relation, Minimum | Maximum):
            result, *others = state.relation.results
            return None if others else Expansion(result)
        if isinstance(function, Select):
            condition = self._get_fact(function.operands[0]).value
            return (
                None if condition is None else Expansion(Linear.from_variable(2 - abs(condition)))
            )
        if isinstance(function, Cast) and self._ignores_overflow:
            return Expansion(LHS)
        if not isinstance(function, Binary) or definition.width == 1:
            return None
        shift = self._get_fact(function.operands[1]).value
        if function.operation == "shl" and shift in range(definition.width or 0):
            return Expansion(LHS * (1 << (shift or 0)), may_wrap=True)
        form = _RING_OPERATIONS.get(function.operation)
        return form and Expansion(form, may_wrap=True)

    def _has_extremum(self, definition: Definition) -> bool:
        return bool(self._results[definition].extremum)

    def _get_fact(self, definition: Definition) -> StridedInterval:
        state: ValueState | None = self._results[definition]
        return state.value_range.signed if state else ANY

    def _create_root(self, definition: Definition) -> Expansion:
        if definition not in self.roots:
            self.roots.append(definition)
        return Expansion(Linear.from_variable(self.roots.index(definition)))


@lru_cache(1024)
def _build_simplified_expr(linear: Linear, facts: tuple[StridedInterval, ...]) -> Expr:
    expr = ExprBuilder(len(facts), IntervalEvaluator(facts), lambda _: True).build_expr(linear)
    if not any(linear.walk_divisions()):
        return expr
    context = ConstraintContext(tuple(map(Variable, facts)))
    return Simplifier(len(facts), context, tuple(range(len(facts)))).simplify_expr(expr)
