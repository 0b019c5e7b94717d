"""Extracts the definitions of some operands from the graph, as the prover's input."""

from collections.abc import Iterable
from typing import Any

from ..algebra.constraint_context import ConstraintContext, Guard, Variable
from ..algebra.linear import Linear
from ..algebra.queries import prove_fact
from ..domains.integers.fixed_width_range import FixedWidthRange
from ..domains.integers.strided_interval import ANY
from .nodes import Definition, Node, OperandLanes, PathCondition, TransferFunction

_MAX_VARIABLES = 20
_MAX_GUARDS = 6
_MAX_GUARD_DEPTH = 2

# Skips the keyword handling of a NamedTuple's constructor, as this runs for every affine op.
_new = tuple.__new__


def extract_constraint_context(
    results: dict[Node, Any],
    path_condition: PathCondition,
    operands: Iterable[Definition],
    depth: int,
) -> tuple[ConstraintContext, tuple[int, ...]]:
    numbering = _VariableNumbering(results, path_condition.narrowed)
    operand_numbers = numbering.add_definitions(operands, depth)
    guards: tuple[Guard, ...] = ()
    for value, subjects, is_equality in reversed(path_condition.constraints):
        if len(guards) < _MAX_GUARDS and numbering.depends_on_variable(subjects, _MAX_GUARD_DEPTH):
            guards += (Guard(value, numbering.add_definitions(subjects, depth // 2), is_equality),)
    constraint_context = _new(ConstraintContext, (tuple(numbering.variables), guards))
    for number, value_range in numbering.unsigned_refinements:
        constraint_context = _apply_unsigned_range(constraint_context, number, value_range)
    return constraint_context, operand_numbers


class _VariableNumbering:
    __slots__ = ("narrowed", "numbers", "results", "root", "unsigned_refinements", "variables")

    def __init__(
        self, results: dict[Node, Any], narrowed: dict[Definition, FixedWidthRange]
    ) -> None:
        self.results, self.narrowed = results, narrowed
        self.numbers: dict[Definition, int] = {}
        self.root = self.numbers, narrowed
        """The scope of scalars and of the queried lane. Each other lane has its own."""
        self.variables: list[Variable] = []
        self.unsigned_refinements: list[tuple[int, FixedWidthRange]] = []

    def add_definitions(self, definitions: Iterable[Definition], depth: int) -> tuple[int, ...]:
        """Return the variable index of each of `definitions`. Operands get lower indices."""
        numbers, variables = self.numbers, self.variables
        variable_numbers = []
        for definition in definitions:
            function = definition.transfer_function
            definition = (function and function.origin) or definition
            if definition not in numbers:
                variable = self._create_variable(definition, depth)
                numbers[definition] = len(variables)
                variables.append(variable)
            variable_numbers.append(numbers[definition])
        return tuple(variable_numbers)

    def _create_variable(self, definition: Definition, depth: int) -> Variable:
        value_state = self.results[definition]
        if value_state is None or not definition.width or definition.transfer_function is None:
            return Variable(ANY)
        value_range, relation, _ = value_state
        # The relation of a value that a condition narrows to a constant constrains its operands.
        has_relation = relation and depth and value_range.signed.modulus
        _, fact, unsigned = value_range = self.narrowed.get(definition, value_range)
        if has_relation and len(self.variables) < _MAX_VARIABLES:
            function = definition.transfer_function
            fields = (
                fact,
                relation,
                self.add_definitions(function.operands, depth - 1)
                if function.operand_lanes is None
                else self._add_other_lanes(function, depth - 1),
            )
        else:
            fields = (fact, None, ())
        if unsigned.modulus > fact.modulus:
            self.unsigned_refinements.append((len(self.variables), value_range))
        return _new(Variable, fields)

    def _add_other_lanes(self, function: TransferFunction, depth: int) -> tuple[int, ...]:
        """Add the operands of `function` in the scope of its `operand_lanes`."""
        outer = self.numbers, self.narrowed
        is_scalar = function.operand_lanes is OperandLanes.SCALAR
        self.numbers, self.narrowed = self.root if is_scalar else ({}, {})
        operand_numbers = self.add_definitions(function.operands, depth)
        self.numbers, self.narrowed = outer
        return operand_numbers

    def depends_on_variable(self, subjects: Iterable[Definition], max_depth: int) -> bool:
        """Return whether one of `subjects`, or an operand within `max_depth`, has a variable."""
        for subject in subjects:
            value_state = self.results[subject]
            if value_state is None or not value_state.value_range.signed.modulus:
                continue
            operands = (
                subject.transfer_function.operands
                if max_depth and value_state.relation and subject.transfer_function
                else ()
            )
            if subject in self.numbers or (
                operands and self.depends_on_variable(operands, max_depth - 1)
            ):
                return True
        return False


def _apply_unsigned_range(
    constraint_context: ConstraintContext, number: int, value_range: FixedWidthRange
) -> ConstraintContext:
    """Restrict variable `number` to the non-negative part of `value_range`, if that is proved.

    Inside `for %i = 0 to %n`, `%n` is positive, so its `udiv` holds for its signed value.
    """
    everything = tuple(range(len(constraint_context.variables)))
    fact = prove_fact(Linear.from_variable(number), everything, constraint_context)
    nonnegative = value_range.split_by_sign()[0]
    if fact is None or nonnegative is None or not fact.is_nonnegative:
        return constraint_context
    variables = list(constraint_context.variables)
    variables[number] = variables[number]._replace(fact=nonnegative)
    return constraint_context._replace(variables=tuple(variables))
