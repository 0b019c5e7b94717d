"""Selects the values that a chain of reasons blames, by testing whether each limits the fact."""

from collections.abc import Iterator

from ...domains.integers.fixed_width_range import FixedWidthRange, get_bounds
from ...domains.integers.strided_interval import StridedInterval
from ...graph.environment import AbstractEnvironment
from ...graph.nodes import UNCONDITIONAL, Definition, PathCondition, ValueState
from ...session.analysis import Analysis
from ...solver.derived import DerivedInteger
from ...solver.restricted import solve_restricted
from ...solver.solver import OverlayResults
from ...transfer.comparisons import Select
from ...transfer.loops import Induction
from ...transfer.merges import Merge
from ...transfer.sources import AssumedRange
from .value_labels import get_environment, get_range, get_selected_arm, is_unknown

_MAX_CHAIN_LENGTH = 24
_MAX_CANDIDATES = 4
_MODULUS_FACTOR = 2**12


def find_causes(analysis: Analysis, subject: Definition, for_divisor: bool) -> list[Definition]:
    """Return `subject`, then the operand that limits each value in turn.

    If `for_divisor`, or `subject` has a congruence, that is what an operand must limit.
    """
    search = _CauseSearch(analysis, subject, for_divisor)
    while len(search.chain) < _MAX_CHAIN_LENGTH and (cause := search.find_next_cause()):
        search.chain.append(cause)
    return search.chain


class _CauseSearch:
    def __init__(self, analysis: Analysis, subject: Definition, for_divisor: bool) -> None:
        self.chain = [subject]
        self._analysis, self._solver = analysis, analysis.get_graph(subject.op).proved
        self._range = get_range(get_environment(analysis, subject), subject)
        self._for_divisor = for_divisor or self._range.signed.modulus > 1
        #: For a value of the chain, a range that is known to improve the subject.
        self._sufficient: dict[Definition, FixedWidthRange] = {}

    def find_next_cause(self) -> Definition | None:
        current = self.chain[-1]
        environment = get_environment(self._analysis, current)
        candidates = [
            each
            for each in dict.fromkeys(self._get_operands(current, environment))
            if each not in self.chain and get_range(environment, each).signed.modulus
        ]
        candidates.sort(key=lambda each: self._rank_range(get_range(environment, each)))
        if isinstance(function := current.transfer_function, Induction):
            candidates.sort(key=lambda each: each is not function.operands[1])
        if not self._range.signed.modulus:
            # Nothing limits a constant, so the chain shows the facts that it follows from.
            known = (each for each in candidates if not is_unknown(environment, each))
            return next(known, None)
        for each in candidates[:_MAX_CANDIDATES]:
            if self._limits_subject(each, environment):
                return each
        # Of several unknown operands none is the only cause, but each is one.
        unknown = (each for each in candidates if is_unknown(environment, each))
        return next(unknown, None) if is_unknown(environment, current) else None

    def _get_operands(
        self, definition: Definition, environment: AbstractEnvironment
    ) -> list[Definition]:
        function = definition.transfer_function
        match function:
            case None:
                return []
            case AssumedRange() if not isinstance(definition, DerivedInteger) and (
                function.stated_range == get_range(environment, definition)
                and not is_unknown(environment, definition)
            ):
                return []
            case Select():
                arm = get_selected_arm(environment, function)
                return [arm] if arm else list(function.operands[1:])
            case Induction() if self._for_divisor:
                return [function.operands[0], function.operands[2]]
            case Merge():
                return [edge.value for edge in function.edges if edge.get_range(environment)]
        return [function.origin] if function.origin else list(function.operands)

    def _rank_range(self, value_range: FixedWidthRange) -> tuple[int, int]:
        """Return a key that sorts the least precise range first."""
        low, high = get_bounds(value_range.signed)
        return value_range.signed.modulus * self._for_divisor, low - high

    def _limits_subject(self, candidate: Definition, environment: AbstractEnvironment) -> bool:
        for stronger in self._strengthen_range(get_range(environment, candidate)):
            if self._improves_subject(candidate, stronger):
                self._sufficient[candidate] = stronger
                return True
        return False

    def _strengthen_range(self, value_range: FixedWidthRange) -> Iterator[FixedWidthRange]:
        fact = value_range.signed
        low, high = get_bounds(fact)
        first = get_bounds(fact.clip_bounds(0) or fact)[0]
        if self._for_divisor:
            modulus = fact.modulus * _MODULUS_FACTOR
            facts = [StridedInterval(modulus, first % modulus, None, None)]
        else:
            constants = dict.fromkeys((first + fact.modulus, first, high, low))
            facts = list(map(StridedInterval.from_constant, constants))
        for each in facts:
            stronger = FixedWidthRange.from_signed(value_range.width, each)
            if stronger := stronger and value_range.meet(stronger):
                yield stronger

    def _improves_subject(self, candidate: Definition, value_range: FixedWidthRange) -> bool:
        """Evaluate the chain again, with `candidate` in `value_range`."""
        if any(isinstance(each.transfer_function, Merge) for each in (*self.chain, candidate)):
            # A merge may be in a cycle, which needs a fixed point.
            solved = solve_restricted(self._solver, self.chain[0], candidate, value_range)
            return solved is not None and self._is_improvement(solved.value_range)
        results = OverlayResults(self._solver.results)
        results[candidate] = ValueState(value_range)
        environment = AbstractEnvironment(results, UNCONDITIONAL, is_assuming=False)
        for definition in reversed(self.chain):
            function = definition.transfer_function
            if definition.point and (condition := results[definition.point]):
                results[definition.point] = _narrow_condition(condition, results)
            state: object = ValueState(value_range)
            if function and not function.origin:
                state = self._solver.evaluate_node(environment, definition)
            old = self._solver.results[definition]
            new = old and isinstance(state, ValueState) and state.meet(old)
            if not new or new.value_range == old.value_range:
                return False
            results[definition], value_range = new, new.value_range
            sufficient = self._sufficient.get(definition)
            if sufficient and sufficient.meet(value_range) == value_range:
                return True
        return self._is_improvement(value_range)

    def _is_improvement(self, value_range: FixedWidthRange) -> bool:
        new = self._range.meet(value_range) or self._range
        if self._for_divisor:
            return new.signed.modulus != self._range.signed.modulus
        return new != self._range


def _narrow_condition(condition: PathCondition, results: OverlayResults) -> PathCondition:
    """Return `condition` with the tentative `results` too, which its ranges would hide."""
    narrowed = {
        each: value_range.meet(results[each].value_range) or value_range
        for each, value_range in condition.narrowed.items()
        if each in results
    }
    return condition._replace(narrowed=condition.narrowed | narrowed)
