"""One step in a chain of reasons: the fact of a value, and how it follows from its operands."""

from collections.abc import Iterable, Sequence

from ....parser import get_value_name
from ....parser.affine import AffineMap
from ....parser.ops import Trait, get_affine_structure, parse_op
from ...dialects.addresses import get_layout_name
from ...domains.integers.fixed_width_range import FixedWidthRange
from ...domains.integers.operations import Flags
from ...domains.integers.wrapping import compute_exact_result
from ...graph.environment import AbstractEnvironment
from ...graph.nodes import Definition
from ...solver.derived import DerivedInteger
from ...transfer.affine import Apply, LoweredDivision, MinMax
from ...transfer.comparisons import Select
from ...transfer.loops import Induction, LoopCarried
from ...transfer.merges import Merge, Parameter
from ...transfer.operations import Binary, Cast
from ...transfer.sources import AssumedRange, Copy, Elements, Known, Opaque
from .expressions import AppliedMap, synthesize_map
from .origins import explain_unknown, explain_unknown_extent
from .value_labels import (
    format_operand,
    get_extent_name,
    get_label,
    get_named_source,
    get_range,
    get_selected_arm,
    get_shown_fact,
    is_shown_signed,
    is_unknown,
)
from .wording import (
    capitalize_first_letter,
    describe_range,
    format_code,
    format_list,
    summarize_range,
)

_MAX_EXPRESSION_LENGTH = 120
_OPERATORS = {"add": "+", "sub": "-", "mul": "*", "shl": "<<"}
_OPERATION_NOUNS = {
    "add": "addition",
    "sub": "subtraction",
    "mul": "multiplication",
    "shl": "shift",
}
_DIVISIONS = ("divs", "divu", "floordivs", "ceildivs", "ceildivu")


def explain_step(
    definition: Definition,
    environment: AbstractEnvironment,
    cause: Definition | None,
    omit_fact: bool,
) -> str:
    """Return the step for `definition`, or "" if it has no name. `cause` has the next step."""
    name, function = _get_name(definition), definition.transfer_function
    subject = format_code(name) if name else "an operand"
    if function is None or isinstance(function, Opaque):
        return f"Nothing is known of {subject}: {explain_unknown(definition)}"
    if name is None:
        return ""
    value_range = get_range(environment, definition)
    description = describe_range(value_range, is_shown_signed(definition)).removeprefix("always ")
    if (
        isinstance(definition, DerivedInteger)
        and get_extent_name(definition)
        and isinstance(function, Known)
        and value_range.signed.modulus
    ):
        reason = explain_unknown_extent(definition.owner)
        if not omit_fact:
            return f"Nothing is known of {subject}: {reason}"
    else:
        reason = _StepExplainer(definition, environment, cause).explain_definition()
    if omit_fact:
        return capitalize_first_letter(reason)
    if reason.startswith("it ") and (not description or reason == f"it is {description}"):
        return f"{subject} {reason.removeprefix('it ')}"
    return f"{subject} is {description.replace(': ', ', ') or 'unknown'}: {reason}"


class _StepExplainer:
    """Each `_explain` method returns a clause, such as "it is `%a + 2`"."""

    def __init__(
        self, definition: Definition, environment: AbstractEnvironment, cause: Definition | None
    ) -> None:
        self.definition, self.environment, self.cause = definition, environment, cause
        self.value_range = get_range(environment, definition)
        self.fact = get_shown_fact(environment, definition)

    def explain_definition(self) -> str:
        function = self.definition.transfer_function
        assert function is not None
        match function:
            case Known():
                return function.note or "it is a constant"
            case Copy() if get_extent_name(self.definition):
                source = function.origin or function.operands[0]
                if _get_name(source) is None and isinstance(source.transfer_function, Apply):
                    return self._explain_affine(source.transfer_function)
                return f"it equals {get_label(source)}"
            case AssumedRange():
                return self._explain_assumed_range(function)
            case Binary():
                return self._explain_binary(function)
            case Cast() if function.operands[0].value is not None:
                return self._explain_cast(function.operands[0])
            case Copy() if _get_name(function.operands[0]) is not None:
                return f"it equals {get_label(function.operands[0])}"
            case Induction():
                return self._explain_induction(function)
            case Merge():
                return self._explain_merge(function)
            case Select():
                return self._explain_select(function)
            case Elements():
                return self._explain_alternatives("its elements are from", function.operands)
            case LoweredDivision():
                expression = _format_infix(function.operator, function.operands)
                return f"it is {expression}, lowered{self._describe_operands(function.operands)}"
            case Apply() | MinMax():
                return self._explain_affine(function)
        return self._explain_generic_op(function.operands)

    def _explain_assumed_range(self, function: AssumedRange) -> str:
        divisor = self.value_range.unsigned.divisor
        if self.fact.modulus and divisor > self.fact.divisor:
            return f"`udiv = {divisor}` applies to the unsigned value, and it may be negative"
        return function.note

    def _explain_binary(self, function: Binary) -> str:
        lhs, rhs = (get_range(self.environment, operand) for operand in function.operands)
        operation = function.operation
        if operation in _OPERATORS:
            expression = _format_infix(_OPERATORS[operation], function.operands)
            reason = f"it is {expression}{self._describe_operands(function.operands)}"
            return reason + self._describe_wrapping(function, lhs, rhs)
        if operation.startswith(("min", "max")):
            verb_phrase = f"it is the {'minimum' if operation.startswith('min') else 'maximum'} of"
            return self._explain_alternatives(verb_phrase, function.operands, "and")
        reason = self._explain_generic_op(function.operands)
        divisor, lhs_divisor = rhs.signed.value, lhs.signed.divisor
        if operation in _DIVISIONS and divisor and lhs_divisor > 1 and lhs_divisor % divisor:
            return f"{reason}, and {divisor} does not divide {lhs_divisor}"
        return reason

    def _describe_wrapping(
        self, function: Binary, lhs: FixedWidthRange, rhs: FixedWidthRange
    ) -> str:
        """Return a clause if overflow costs `function` a divisor, or everything that is known."""
        exact = compute_exact_result(function.operation, lhs, rhs)
        loses_divisor = self.fact.modulus and exact.divisor > self.fact.divisor
        loses_range = is_unknown(self.environment, self.definition) and not any(
            is_unknown(self.environment, each) for each in function.operands
        )
        if not loses_divisor and not (loses_range and Flags.NSW not in function.flags):
            return ""
        takes_flags = Trait.SUPPORTS_OVERFLOW_FLAGS in parse_op(self.definition.op).traits
        flag = " without `overflow<nsw>`" * (takes_flags and Flags.NSW not in function.flags)
        loss = f", which loses the divisor {exact.divisor}" if loses_divisor else ""
        return f", and the {_OPERATION_NOUNS[function.operation]} may wrap{flag}{loss}"

    def _explain_cast(self, operand: Definition) -> str:
        divisor = get_shown_fact(self.environment, operand).divisor
        reason = f"it is a cast of {get_label(operand)}"
        if self.fact.modulus and divisor > self.fact.divisor:
            is_narrowing = (operand.width or 0) > self.value_range.width
            loss = "truncate it" if is_narrowing else "change its sign"
            return f"{reason}, which may {loss} and so loses the divisor {divisor}"
        return reason + self._describe_operands([operand])

    def _explain_induction(self, function: Induction) -> str:
        lower, upper, step = function.operands
        reason = (
            f"it iterates from {get_label(lower, 'its lower bound')} up to "
            f"{get_label(upper, 'its upper bound')}"
        )
        if step_label := get_label(step, ""):
            reason += f" with step {step_label}"
        return reason + self._describe_operands(function.operands, bound=upper)

    def _explain_merge(self, function: Merge) -> str:
        values = [edge.value for edge in function.edges if edge.get_range(self.environment)]
        if isinstance(function, LoopCarried) and len(values) == 2:
            return f"it starts as {get_label(values[0])}, then is {get_label(values[1])}"
        if not values:
            return "no call of its function is reachable"
        verb_phrase = "its callers pass" if isinstance(function, Parameter) else "it is"
        return self._explain_alternatives(verb_phrase, values)

    def _explain_select(self, function: Select) -> str:
        condition, *arms = function.operands
        arm = get_selected_arm(self.environment, function)
        if arm is None:
            return self._explain_alternatives("it is", arms)
        truth = describe_range(get_range(self.environment, condition))
        return f"it is {get_label(arm)}, as {get_label(condition, 'the condition')} is {truth}"

    def _explain_affine(self, function: Apply | MinMax) -> str:
        affine_map = (
            get_affine_structure(self.definition.op, "map") if self.definition.value else None
        )
        if affine_map is None and isinstance(function, Apply):
            affine_map = synthesize_map(function.relation.value, len(function.operands))
        if not isinstance(affine_map, AffineMap):
            return self._explain_generic_op(function.operands)
        applied = AppliedMap(affine_map, function.operands, self.environment)
        results, prefix = list(affine_map.results), "it is"
        if isinstance(function, MinMax):
            value_state = self.environment.get_state(self.definition)
            if value_state is None or value_state.extremum is None:
                return "it overflows, or has a divisor below 1"
            results = [results[index] for index in value_state.extremum.possible_indices]
            noun = "minimum" if function.is_min else "maximum"
            prefix = f"it is the {noun} of" if len(results) > 1 else "it is always"
        expressions = format_list(list(map(applied.format_expr, results)))
        operands = [operand for result in results for operand in applied.get_operands(result)]
        if len(expressions) > _MAX_EXPRESSION_LENGTH or "…" in expressions:
            return self._explain_generic_op(operands)
        return f"{prefix} {expressions}{self._describe_operands(operands)}"

    def _explain_generic_op(self, operands: Sequence[Definition]) -> str:
        names = format_list([get_label(operand) for operand in operands if format_operand(operand)])
        parsed = parse_op(self.definition.op)
        mnemonic = " ".join(filter(None, (parsed.name, parsed.get_word("predicate"))))
        reason = f"it is {format_code(mnemonic)}" + (f" of {names}" if names else "")
        return reason + self._describe_operands(operands)

    def _explain_alternatives(
        self, verb_phrase: str, operands: Sequence[Definition], conjunction: str = "or"
    ) -> str:
        labels = format_list(list(dict.fromkeys(map(get_label, operands))))
        alternatives = labels.replace(" and ", f" {conjunction} ")
        return f"{verb_phrase} {alternatives}{self._describe_operands(operands)}"

    def _describe_operands(
        self, operands: Iterable[Definition], bound: Definition | None = None
    ) -> str:
        """Return a clause with the facts of `operands`, except the one of the next step.

        `bound` is described in full, as its range matters more than its divisor.
        """
        clauses = []
        is_cause_unknown = self.cause is not None and is_unknown(self.environment, self.cause)
        for each in dict.fromkeys(operands):
            if "%" not in get_label(each):
                continue
            describe = describe_range if each is bound else summarize_range
            state, is_signed = (
                self.environment.get_state(get_named_source(each)),
                is_shown_signed(each),
            )
            summary = describe(get_range(self.environment, each), is_signed)
            if state and summary != describe(state.value_range, is_signed):
                clauses.append(f"{get_label(each)} is {summary.replace(': ', ', ')} here")
            elif each is self.cause:
                continue
            elif summary:
                summary = summary.replace(": ", ", ").removeprefix("always ")
                clauses.append(f"{get_label(each)} is {summary}")
            elif is_cause_unknown and is_unknown(self.environment, self.definition):
                clauses.append(f"{get_label(each)} is unknown too")
        return f", where {format_list(clauses, 3)}" if clauses else ""


def _get_name(definition: Definition) -> str | None:
    if definition.value:
        return get_value_name(definition.value)
    return get_extent_name(definition) or get_layout_name(definition)


def _format_infix(operator: str, operands: Iterable[Definition]) -> str:
    return format_code(f" {operator} ".join(format_operand(each) or "…" for each in operands))
