"""Warnings for a stated alignment that is false."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from math import gcd

from ...parser import Op, resolve_valid_use
from ...parser.ops import ParsedOp, Trait, parse_op
from ..algebra.intervals import IntervalEvaluator
from ..algebra.linear import Linear, LinearError
from ..dialects.pointers import get_address
from ..domains.integers.strided_interval import StridedInterval
from ..session.analysis import Analysis
from ..transfer.addresses import is_valid_alignment
from .addresses import (
    ACCESS_TRAITS,
    ExpandedAddress,
    expand_access,
    expand_address,
    get_site_environment,
    locate_access,
)
from .diagnostic import Check, Diagnostic, format_count, get_op_name_span, quote_op_name
from .masks import MaskKind, classify_access_mask
from .must_analysis import Classifier, Verdict, find_node_violation


def select_alignment_check(parsed: ParsedOp) -> Check | None:
    if Trait.ASSUMPTION in parsed.traits:
        return _check_assumed_bundles if parsed.get_integers("align_operands") else None
    if (parsed.get_integer("alignment") or 1) == 1:
        return None
    if Trait.ALIGNMENT_ASSUMPTION in parsed.traits:
        return _check_assumed_alignment
    return None if parsed.traits.isdisjoint(ACCESS_TRAITS) else _check_access_alignment


def _check_access_alignment(analysis: Analysis, op: Op) -> Iterator[Diagnostic]:
    site = locate_access(analysis, op)
    environment = site and get_site_environment(analysis, site)
    if site and environment and site.base.memref_type.kind != "tensor":
        with suppress(LinearError):
            address = expand_access(environment, site)
            yield from _check_address(analysis, op, address, parse_op(op).get_integer("alignment"))


def _check_assumed_alignment(analysis: Analysis, op: Op) -> Iterator[Diagnostic]:
    parsed = parse_op(op)
    return _check_operand(
        analysis, op, parsed.get_operand("source"), parsed.get_integer("alignment")
    )


def _check_assumed_bundles(analysis: Analysis, op: Op) -> Iterator[Diagnostic]:
    occurrences = parse_op(op).get_integers("align_operands") or ()
    for pointer, size in zip(occurrences[::2], occurrences[1::2], strict=True):
        alignment = analysis.get_operand_fact(op, size)
        yield from _check_operand(analysis, op, pointer, alignment and alignment.unsigned.value)


def _check_operand(
    analysis: Analysis, op: Op, occurrence: int, alignment: int | None
) -> Iterator[Diagnostic]:
    value = resolve_valid_use(op, occurrence)
    address = value and get_address(analysis.get_definition(value), analysis.index_width)
    if address and (environment := analysis.get_environment(op, [address])):
        with suppress(LinearError):
            yield from _check_address(analysis, op, expand_address(environment, address), alignment)


def _check_address(
    analysis: Analysis, op: Op, address: ExpandedAddress, alignment: int | None
) -> Iterator[Diagnostic]:
    if alignment is None or not is_valid_alignment(alignment):
        return
    # Only the low bits that are known of the root can contradict the alignment.
    modulus = gcd(address.root_fact.modulus, address.period, alignment)
    classify = _create_classifier(address.offset + address.root_fact.remainder, modulus)
    violation = find_node_violation(analysis, op, address.variables, classify)
    if violation and _may_access_memory(analysis, op, bool(violation.condition)):
        known_modulus, remainder = violation.detail
        message = (
            f"{quote_op_name(op)} states an alignment of {alignment}, but the address is "
            f"{format_count(remainder, 'byte')} past a multiple of {known_modulus}"
            f"{violation.condition}"
        )
        yield Diagnostic(
            get_op_name_span(op), "warning", "false-alignment", message, violation.related
        )


def _may_access_memory(analysis: Analysis, op: Op, is_one_iteration: bool) -> bool:
    """Return False if the mask of `op` is all-false, or may be in the one violating iteration."""
    mask = classify_access_mask(analysis, op)
    return mask is not MaskKind.ALL_FALSE and not (is_one_iteration and mask is MaskKind.PARTIAL)


@lru_cache(1024)
def _create_classifier(address: Linear, modulus: int) -> Classifier[tuple[int, int]]:
    """Return a classifier whose detail is a divisor of `modulus` and a remainder other than 0."""

    def classify_facts(facts: tuple[StridedInterval, ...]) -> tuple[int, int] | Verdict:
        fact = IntervalEvaluator(facts).get_fact(address)
        known_modulus = gcd(fact.modulus, modulus)
        if fact.remainder % known_modulus:
            return known_modulus, fact.remainder % known_modulus
        return Verdict.NEVER if known_modulus == modulus else Verdict.POSSIBLE

    return classify_facts
