"""The program id or size from which the 32-bit offset of an access wraps."""

from collections import Counter
from itertools import product

from ....parser import Value
from ....parser.ops import Trait, parse_op
from ...domains.integers.fixed_width_range import get_bounds
from ...domains.integers.operations import Overflow, classify_overflow
from ...session.analysis import Analysis
from .counterfactuals import Counterfactuals
from .python_terms import format_operand, get_operand_values, skip_forwarding_ops

_LIMIT = 2**31
_MAX_DEPTH = 8
_MAX_TERMS = 16
_MAX_CONSTANT_RANGE = 2**16
"""A value in a range up to this, such as `tl.arange(0, BLOCK)`, counts as its maximum."""

_Polynomial = Counter[tuple[str, ...]]
"""The coefficient of each product of Python expressions, none of which is negative."""


def describe_wrapping(counterfactuals: Counterfactuals) -> str:
    """Return when the first-wrapping `i32` sum or product in the address wraps, or ""."""
    analysis, candidates = counterfactuals.analysis, []
    for offset, user in _find_offsets(counterfactuals):
        if _may_wrap(analysis, offset):
            terms = _expand_value(analysis, offset, user, _MAX_DEPTH)
            constant = terms.pop((), 0)
            for factors, coefficient in terms.items():
                threshold = -((constant - _LIMIT) // coefficient)
                candidates.append(
                    (-len(factors), threshold, factors, len(terms), format_operand(offset, user))
                )
    if not candidates:
        return ""
    _, threshold, factors, term_count, expression = min(candidates)
    if not 0 < threshold < _LIMIT and len(factors) == 1:
        return ""
    subject = f"The 32-bit offset `{expression}` wraps"
    bound = "at the latest " * (term_count > 1)
    return (
        f"{subject} {bound}when `{' * '.join(factors)}` reaches {threshold:,}. "
        f"For larger inputs, cast `{factors[0]}` to `tl.int64`."
    )


def _find_offsets(counterfactuals: Counterfactuals) -> list[tuple[Value, Value]]:
    """Return the values that the address adds to a pointer or extends, each with its user."""
    access = counterfactuals.access
    offsets = [(access.offsets.value, access.offsets.value)] if access.offsets else []
    for value in counterfactuals.address_facts:
        parsed = parse_op(value[0])
        is_sum = parsed.get_operands("offsets") and Trait.TRITON_ACCESS not in parsed.traits
        if is_sum or Trait.EXTENSION in parsed.traits:
            offsets += ((offset, value) for offset in get_operand_values(value)[-1:])
    return [(skip_forwarding_ops(offset), user) for offset, user in offsets]


def _may_wrap(analysis: Analysis, value: Value, depth: int = _MAX_DEPTH) -> bool:
    operation, operands = parse_op(value[0]).operation, get_operand_values(value)
    if operation not in ("add", "mul") or len(operands) != 2 or not depth:
        return False
    lhs, rhs = (analysis.get_fact_at(operand, value[0]) for operand in operands)
    if not lhs or not rhs or not lhs.width == rhs.width == 32:
        return False
    return classify_overflow(operation, lhs, rhs, signed=True) is not Overflow.NEVER or any(
        _may_wrap(analysis, skip_forwarding_ops(operand), depth - 1) for operand in operands
    )


def _expand_value(analysis: Analysis, value: Value, user: Value, depth: int) -> _Polynomial:
    """Return the greatest element of `value` as a polynomial of its unbounded inputs."""
    value = skip_forwarding_ops(value)
    operation, operands = parse_op(value[0]).operation, get_operand_values(value)
    value_range = analysis.get_fact(value)
    low, high = get_bounds(value_range.signed) if value_range else (0, _LIMIT)
    if high - low <= _MAX_CONSTANT_RANGE and high >= 0:
        return Counter({(): high})
    if operation in ("add", "mul") and len(operands) == 2 and depth:
        lhs, rhs = (_expand_value(analysis, operand, value, depth - 1) for operand in operands)
        terms = lhs + rhs if operation == "add" else _multiply_polynomials(lhs, rhs)
        if len(terms) <= _MAX_TERMS:
            return terms
    return Counter({(format_operand(value, user, is_factor=True),): 1})


def _multiply_polynomials(lhs: _Polynomial, rhs: _Polynomial) -> _Polynomial:
    terms: _Polynomial = Counter()
    for (left, left_coefficient), (right, right_coefficient) in product(lhs.items(), rhs.items()):
        terms[left + right] += left_coefficient * right_coefficient
    return +terms
