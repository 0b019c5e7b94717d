"""Encodes a `ConstraintContext` as linear forms over fresh unknowns, with inequalities on them.

Congruences become coefficients: a multiple of 16 is `16a`, and an induction variable from 0 with
step 16 is `16k`. That the latter is less than the former is then `16a - 16k - 1 >= 0`.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import reduce

from ..domains.integers import arithmetic
from ..domains.integers.strided_interval import ANY, StridedInterval
from .constraint_context import (
    ConstraintContext,
    Equal,
    Induction,
    Maximum,
    Minimum,
    Relation,
    Variable,
)
from .intervals import IntervalEvaluator
from .linear import Linear, LinearError, TooLargeError, UndefinedError
from .mixed_radix import MixedRadix, count_divisions
from .system import Constraints, System

# A variable whose linear form exceeds these limits keeps only its fact. Otherwise a chain of maps
# such as `d0 floordiv 3 + d0 mod 7` would double in size at each step.
MAX_INLINED_SIZE = 24
MAX_INLINED_DIVISIONS = 4

_NONNEGATIVE = StridedInterval(1, 0, 0, None)


class ConstraintEncoder:
    """The variables of a context as linear forms over fresh unknowns, and their constraints.

    Queries do not mutate the encoder, so results are independent of query order.
    """

    def __init__(self, constraint_context: ConstraintContext) -> None:
        self._unknowns: list[StridedInterval] = []
        self.intervals = IntervalEvaluator(self._unknowns)
        self._constraints = Constraints()
        self._values: list[Linear] = []
        self._mixed_radix = MixedRadix(self.intervals)
        for variable in constraint_context.variables:
            self._values.append(self._encode_variable(variable))
        for value, operands, is_equality in constraint_context.guards:
            group = self._constraints.zero if is_equality else self._constraints.nonnegative
            with suppress(LinearError):
                group.append(
                    self._encode_linear(value, [self._values[number] for number in operands])
                )

    def build_system(self, linears: Sequence[Linear]) -> tuple[System, list[Linear]]:
        """Return a system for `linears`, and their goals in it. May raise `LinearError`."""
        mixed_radix, constraints = MixedRadix(self.intervals), self._constraints.create_copy()
        goals = [
            _substitute_operands(linear, self._values, mixed_radix, constraints)
            for linear in linears
        ]
        return System(constraints, goals, self.intervals), goals

    def _encode_linear(self, linear: Linear, operands: Sequence[Linear]) -> Linear:
        return _substitute_operands(linear, operands, self._mixed_radix, self._constraints)

    def _encode_variable(self, variable: Variable) -> Linear:
        fact, relation, operands = variable
        if relation is not None:
            with suppress(UndefinedError, TooLargeError):
                return self._encode_relation(
                    fact, relation, [self._values[number] for number in operands]
                )
        return self._create_unknown(fact)

    def _encode_relation(
        self, fact: StridedInterval, relation: Relation, operands: list[Linear]
    ) -> Linear:
        def encode_all(linears: Sequence[Linear]) -> list[Linear]:
            return [self._encode_linear(linear, operands) for linear in linears]

        nonnegative = self._constraints.nonnegative
        match relation:
            case Equal():
                value = self._encode_linear(relation.value, operands)
                if value.size > MAX_INLINED_SIZE or count_divisions(value) > MAX_INLINED_DIVISIONS:
                    return self._create_unknown(fact.meet(self.intervals.get_fact(value)) or fact)
            case Minimum():
                value = self._encode_extremum(fact, encode_all(relation.results), 1)
            case Maximum():
                value = self._encode_extremum(fact, encode_all(relation.results), -1)
            case Induction():
                start = self._encode_extremum(ANY, encode_all(relation.lowers), -1)
                step, uppers = (
                    self._encode_linear(relation.step, operands),
                    encode_all(relation.uppers),
                )
                value = (
                    start
                    + self._create_unknown(self._bound_iteration_count(start, uppers, step)) * step
                )
                if step.terms:
                    nonnegative += step - 1, value - start
                nonnegative += [upper - value - 1 for upper in uppers]
        return self._constrain_value(value, fact)

    def _bound_iteration_count(
        self, start: Linear, uppers: list[Linear], step: Linear
    ) -> StridedInterval:
        """Return the range of `k` in `start + k * step`, rounded exactly."""
        least_step = max(self.intervals.get_fact(step).low or 1, 1)
        lengths = [self.intervals.get_fact(upper - start).high for upper in uppers]
        limits = [(length - 1) // least_step for length in lengths if length is not None]
        return StridedInterval.from_bounds(1, 0, 0, min(limits, default=None)) or _NONNEGATIVE

    def _encode_extremum(self, fact: StridedInterval, results: list[Linear], sign: int) -> Linear:
        """Encode the minimum of `results`, or the maximum if `sign` is -1."""
        if len(results) == 1:
            return results[0]
        if not results:
            return self._create_unknown(fact)
        combine = arithmetic.compute_minimum if sign > 0 else arithmetic.compute_maximum
        hull = reduce(combine, map(self.intervals.get_fact, results))
        value = self._create_unknown(fact.meet(hull) or fact)
        differences = [(result - value) * sign for result in results]
        self._constraints.nonnegative += differences
        self._constraints.alternatives.append((value, [-difference for difference in differences]))
        return value

    def _constrain_value(self, value: Linear, fact: StridedInterval) -> Linear:
        """Return `value`, constrained by the bounds and congruence of `fact` that it lacks."""
        known = self.intervals.get_fact(value)
        if known.modulus == 0 or (fact.modulus and known.modulus % fact.modulus == 0):
            self._constraints.add_bounds(value, fact, known)
            return value
        aligned = self._create_unknown(fact.meet(known) or fact)
        self._constraints.zero.append(value - aligned)
        return aligned

    def _create_unknown(self, fact: StridedInterval) -> Linear:
        """Return a linear form over a fresh unknown whose values are exactly those of `fact`."""
        modulus, remainder, low, high = fact
        if modulus == 0:
            return Linear.from_constant(remainder)
        low = None if low is None else low // modulus
        high = None if high is None else high // modulus
        self._unknowns.append(StridedInterval(1, 0, low, high))
        return Linear.from_variable(len(self._unknowns) - 1) * modulus + remainder


def _substitute_operands(
    linear: Linear, operands: Sequence[Linear], mixed_radix: MixedRadix, constraints: Constraints
) -> Linear:
    """Substitute `operands` into `linear`, and add to `constraints` that each divisor is positive.

    That constraint would otherwise be lost when a division cancels.
    """
    result = mixed_radix.substitute_variables(linear, operands)
    for division in linear.walk_divisions():
        if division.divisor.terms:
            constraints.nonnegative.append(
                mixed_radix.substitute_variables(division.divisor, operands) - 1
            )
    return result
