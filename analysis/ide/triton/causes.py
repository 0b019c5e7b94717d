"""Finds the expressions at which Triton loses a fact, or gains one that may be false."""

from collections.abc import Container, Iterator

from ....parser import Value
from ....parser.ops import Trait, parse_op
from ...dialects.kernels import get_value_type
from ...domains.axes.facts import MAX_DIVISOR, Axis, AxisFacts
from ...transfer.kernels import SIGNED_DIVISIONS
from .counterfactuals import Counterfactuals, Override, Overrides, sort_by_position
from .python_terms import format_expression, format_operand, format_variable, get_operand_values
from .width import WidthTerms

_MAX_CANDIDATES = 32


def describe_cause(
    counterfactuals: Counterfactuals, terms: WidthTerms, limit: str, has_remedy: bool
) -> str:
    """Return a clause that names the expression behind the term `limit`, or "".

    `has_remedy` says that facts of the inputs lift the limit, so no constant is to blame.
    """
    if limit == "mask":
        comparisons = _find_varying_comparisons(counterfactuals, terms)
        subject = " and ".join(f"`{format_expression(each)}`" for each in comparisons[:3])
        frequency = "at any element" if terms.width == 1 else f"every {terms.width} elements"
        is_inclusive = any(_has_inclusive_bound(counterfactuals, each) for each in comparisons)
        remark = (
            " (Triton finds groups for `offsets < n`, not for `offsets <= last`)" * is_inclusive
        )
        return f"{subject or 'the mask'} can change {frequency}{remark}"
    if limit == "contiguity":
        return _describe_discontinuity(counterfactuals, terms.width)
    if limit == "alignment":
        size = counterfactuals.access.element_bits // 8 * terms.width * 2
        shifted = None if has_remedy else _find_constant_offset(counterfactuals, terms.width)
        suffix = f", because of `{format_expression(shifted)}`" if shifted else ""
        return f"the addresses are not known to be aligned to {size} bytes{suffix}"
    return ""


def describe_sign_dependence(counterfactuals: Counterfactuals) -> Iterator[str]:
    """Yield a warning for each signed division whose dividend the emitted width relies on."""
    analysis, width = counterfactuals.analysis, counterfactuals.compute_width({})
    for value in _select_values(counterfactuals.facts, SIGNED_DIVISIONS):
        dividend = get_operand_values(value)[0]
        proved, assumed = (analysis.get_fact_at(dividend, value[0], each) for each in (False, True))
        if not proved or not assumed or proved.signed.is_nonnegative:
            continue
        if counterfactuals.compute_width({value: _remove_groups(counterfactuals, value)}) < width:
            name, expression = format_operand(dividend, value), format_expression(value)
            risk = (
                "which holds unless it overflows"
                if assumed.signed.is_nonnegative
                else "but it may be negative. A vector then accesses the wrong elements"
            )
            yield (
                f"This width relies on `{expression}`: "
                f"Triton takes the dividend `{name}` not to be negative, {risk}."
            )


def _remove_groups(counterfactuals: Counterfactuals, division: Value) -> Override:
    """Return an override that keeps only the constancy of the operands of `division`."""
    operands = [counterfactuals.facts[each] for each in get_operand_values(division)]
    return lambda facts: facts.replace_axes(
        Axis(1, axis.get_divisor(1), min(each.constancy for each in (axis, *others)))
        for axis, *others in zip(facts.axes, *(each.axes for each in operands), strict=False)
    )


def _select_values(facts: dict[Value, AxisFacts], operations: Container[str]) -> list[Value]:
    """Return the results of `operations` among `facts` whose operands all have facts too."""
    values = (
        value
        for value in facts
        if parse_op(value[0]).operation in operations
        and (operands := get_operand_values(value))
        and all(each in facts for each in operands)
    )
    return sort_by_position(values)[:_MAX_CANDIDATES]


def _find_varying_comparisons(counterfactuals: Counterfactuals, terms: WidthTerms) -> list[Value]:
    def make_uniform(facts: AxisFacts) -> AxisFacts:
        return facts.replace_axes([Axis(constancy=MAX_DIVISOR)] * len(facts.axes))

    comparisons = _select_values(counterfactuals.mask_facts, ("cmp",))
    overrides: Overrides = dict.fromkeys(comparisons, make_uniform)
    return [
        *counterfactuals.minimize_overrides(overrides, lambda each: (each.mask or 1) > terms.width)
    ]


def _has_inclusive_bound(counterfactuals: Counterfactuals, comparison: Value) -> bool:
    """Return whether `comparison` is `x <= n` or `x > n` of a contiguous `x`."""
    predicate = parse_op(comparison[0]).get_word("predicate") or ""
    lhs = counterfactuals.facts[get_operand_values(comparison)[0]]
    return predicate.endswith(("le", "gt")) and any(axis.contiguity > 1 for axis in lhs.axes)


def _describe_discontinuity(counterfactuals: Counterfactuals, width: int) -> str:
    facts = counterfactuals.address_facts

    def get_contiguity(value: Value) -> int:
        return max(axis.contiguity for axis in facts[value].axes) if value in facts else 1

    losses = [
        value
        for value in sort_by_position(facts)
        if get_contiguity(value)
        <= width
        < max(map(get_contiguity, get_operand_values(value)), default=1)
    ]
    # A product is usually the stride of an outer axis.
    losses.sort(key=lambda value: parse_op(value[0]).operation != "mul")
    length = "consecutive addresses" if width == 1 else f"more than {width} consecutive addresses"
    if not losses:
        return f"no axis has {length}"
    if Trait.TRITON_ACCESS in parse_op(losses[-1][0]).traits:
        return f"the offsets `{format_variable(losses[-1])}` are loaded from memory"
    return f"`{format_expression(losses[-1])}` is not known to give {length}"


def _find_constant_offset(counterfactuals: Counterfactuals, width: int) -> Value | None:
    """Return a sum in the address whose constant term is no multiple of twice `width`."""
    facts = counterfactuals.address_facts
    for value in facts:
        parsed, value_type = parse_op(value[0]), get_value_type(value)
        is_sum = parsed.operation in ("add", "sub") or (
            parsed.get_operands("offsets") and value_type and value_type.scalar.is_pointer
        )
        constants = (facts[each].constant for each in get_operand_values(value) if each in facts)
        if is_sum and any(constant and constant % (2 * width) for constant in constants):
            return value
    return None
