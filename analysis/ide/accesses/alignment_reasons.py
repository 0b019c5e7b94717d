"""Explains an alignment: the root of the address, and the terms that limit it."""

from itertools import islice
from math import gcd
from typing import NamedTuple

from ....parser.ops import parse_op, parse_type
from ...algebra.linear import Linear, Var
from ...checks.addresses import ExpandedAddress, LocatedTerm
from ...checks.diagnostic import format_count
from ...dialects.addresses import NATURAL_ALIGNMENT_NOTE
from ...graph.nodes import Definition
from ...session.analysis import Analysis
from ...solver.derived import DerivedInteger
from ...transfer.addresses import PAGE_SIZE, get_alignment
from ...transfer.sources import AssumedRange, Known
from ..explain.chain import trace_reasons
from ..explain.records import Multiple, Reason
from ..explain.value_labels import get_label, get_line
from ..explain.wording import capitalize_first_letter, format_list

_MAX_LIMITS = 3
_MAX_TRACED_STEPS = 2


class Limit(NamedTuple):
    """A summand that may leave an address less aligned than the target."""

    cause: str
    condition: str
    """A clause under which the summand has the target alignment."""
    line: int
    source: Definition | None = None
    """The integer whose divisor is too small."""
    multiple: Multiple | None = None
    """`condition` as a hypothesis, if it concerns a named value."""


def format_alignment(alignment: int) -> str:
    return f"{alignment}-byte aligned"


def explain_alignment(
    analysis: Analysis, address: ExpandedAddress, target: int, element_size: int | None
) -> list[Reason]:
    """Return the alignment of the root, and each reason why `address` is below `target`."""
    is_limited = get_alignment(address.compute_congruence()) < target
    limits = find_limits(address, target, element_size) if is_limited else []
    reasons = []
    if not limits or get_alignment(address.root_fact) >= target:
        reasons.append(
            Reason(capitalize_first_letter(_describe_root(address)), _get_root_line(address))
        )
    if not limits:
        # Below a page, the period stands for an offset that is not among the terms.
        return reasons + (_describe_offset(address) if address.period >= PAGE_SIZE else [])
    conditions = format_list(list(dict.fromkeys(each.condition for each in limits)), len(limits))
    remedy = f"{format_alignment(target)} if {conditions}"
    for limit in limits[:_MAX_LIMITS]:
        text = f"{capitalize_first_letter(limit.cause)}, which limits it"
        reasons.append(Reason(f"{text}. {remedy}" if len(limits) == 1 else text, limit.line))
    if 1 < len(limits) <= _MAX_LIMITS:
        reasons.append(Reason(remedy))
    if source := next((limit.source for limit in limits if limit.source), None):
        reasons += islice(trace_reasons(analysis, source, for_divisor=True), _MAX_TRACED_STEPS)
    return reasons


def find_limits(address: ExpandedAddress, target: int, element_size: int | None) -> list[Limit]:
    """Return the summands of `address` that may not be multiples of `target`, the root first."""
    limits = []
    if get_alignment(address.root_fact) < target:
        condition = f"{_get_root_label(address)} is {format_alignment(target)}"
        multiple = Multiple(_get_root_value(address), target)
        cause, line = _describe_root(address), _get_root_line(address)
        limits.append(Limit(cause, condition, line, multiple=multiple))
    for located in reversed(address.terms):
        index, stride, _ = located.term
        if address.evaluate_linear(index * stride).divisor % target:
            limits.append(_explain_term(address, located, target, element_size or 1))
    if address.period < target:
        cause = f"the element's offset is a multiple of only {format_count(address.period, 'byte')}"
        limits.append(Limit(cause, f"that is a multiple of {target}", _get_root_line(address)))
    return limits


def _get_root_value(address: ExpandedAddress) -> Definition:
    return address.root.owner if isinstance(address.root, DerivedInteger) else address.root


def _get_root_label(address: ExpandedAddress) -> str:
    root = _get_root_value(address)
    return f"the base {get_label(root)}" if root.value else "the binding"


def _get_root_line(address: ExpandedAddress) -> int:
    return get_line(_get_root_value(address))


def _describe_root(address: ExpandedAddress) -> str:
    label, alignment = _get_root_label(address), get_alignment(address.root_fact)
    function = address.root.transfer_function
    if alignment == 1 and not address.root_fact.remainder:
        return f"{label} has no known alignment"
    text = f"{label} is {format_alignment(alignment)}"
    if address.root in address.environment.path_condition.narrowed:
        return f"{text} by an assumption"
    is_natural = (
        isinstance(function, Known | AssumedRange) and function.note == NATURAL_ALIGNMENT_NOTE
    )
    return f"{text} by its element type alone" if is_natural else text


def _describe_offset(address: ExpandedAddress) -> list[Reason]:
    offset = address.evaluate_linear(address.offset)
    if offset.value == 0:
        return []
    amount = "always" if offset.value is not None else "a multiple of"
    return [
        Reason(
            f"The offset from it is {amount} {format_count(offset.value or offset.divisor, 'byte')}"
        )
    ]


def _explain_term(
    address: ExpandedAddress, located: LocatedTerm, target: int, element_size: int
) -> Limit:
    (_, stride, axis), op = located
    stride_fact = address.evaluate_linear(stride)
    if axis is None and stride_fact.value is None:
        cause = "a size or a field offset depends on the target"
        return Limit(cause, f"that is a multiple of {target}", op.line)
    if axis is None or (axis == -1 and stride_fact.value == element_size):
        return _explain_index(address, located, target // gcd(target, stride_fact.divisor))
    parsed = parse_op(op)
    memref = parse_type(op, parsed.get_operand_types("base")[0] or "")
    rank = len(memref.shape or ()) if memref else 0
    name = "the row stride" if axis == -2 else f"the stride of dimension {rank + axis}"
    amount = format_count(stride_fact.value or stride_fact.divisor, "byte")
    cause = f"{name} is {amount}" if stride_fact.value else f"{name} is a multiple of only {amount}"
    multiple = target // gcd(target, element_size)
    subject = f"dimension {rank - 1}" if memref and memref.layout is None else name
    unit = " elements" if subject == name else ""
    return Limit(cause, f"{subject} is a multiple of {multiple}{unit}", op.line)


def _explain_index(address: ExpandedAddress, located: LocatedTerm, multiple: int) -> Limit:
    """Explain a term whose index would have to be a multiple of `multiple`."""
    (index, stride, axis), op = located
    source = _get_single_variable(address, index)
    name = "the offset" if axis is None else "the innermost index"
    subject = get_label(source) if source and source.value else name
    fact, byte_fact = address.evaluate_linear(index), address.evaluate_linear(index * stride)
    if byte_fact.value is not None:
        cause, subject, source = f"{name} adds {format_count(byte_fact.value, 'byte')}", name, None
    else:
        known = f"a multiple of only {fact.divisor}" if fact.divisor > 1 else "not known to be even"
        cause = f"{name} {subject} is {known}" if subject != name else f"{name} is {known}"
    hypothesis = Multiple(source, multiple) if source else None
    return Limit(cause, f"{subject} is a multiple of {multiple}", op.line, source, hypothesis)


def _get_single_variable(address: ExpandedAddress, value: Linear) -> Definition | None:
    return address.variables[value.atom.number] if isinstance(value.atom, Var) else None
