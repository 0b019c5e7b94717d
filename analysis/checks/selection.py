"""Selects the checks that apply to an op, by its traits, operation and definition.

The selection depends only on the op's template and aliases, so the driver caches it. A `prepare_`
function precomputes what follows from those, and returns None if there is nothing to check.
"""

from collections.abc import Iterator

from ...parser import Op
from ...parser.ops import DEFINITIONS, ParsedOp, Trait, get_definition, parse_op
from . import arithmetic, assumptions, bounds, control_flow, dead_code
from .alignment import select_alignment_check
from .diagnostic import Check
from .offsets import prepare_offset_check
from .targets import select_target_checks
from .views import check_view_bounds

_DIVISIONS = frozenset({"divs", "divu", "floordivs", "ceildivs", "ceildivu", "rems", "remu"})
_SHIFTS = frozenset({"shl", "shrs", "shru"})
_OVERFLOWING_OPERATIONS = frozenset({"add", "sub", "mul", "shl"})
_ACCESS_TRAITS = frozenset({Trait.ELEMENT_ACCESS, Trait.SLICE_ACCESS, Trait.TRANSFER_ACCESS})
_CHECK_BY_TRAIT: dict[Trait, Check] = {
    Trait.RANGE_ASSUMPTION: assumptions.check_assumption_rows,
    Trait.ASSUMPTION: assumptions.check_assumed_condition,
    Trait.BYTE_VIEW: check_view_bounds,
    Trait.LOOP: dead_code.check_empty_loop,
    Trait.CONDITIONAL: dead_code.check_dead_regions,
    Trait.CONDITIONAL_BRANCH: dead_code.check_dead_successor,
}


def select_checks(op: Op) -> list[Check]:
    """Return the checks for every op with the template of `op`, those for errors first."""
    return select_error_checks(op) + select_warning_checks(op)


def select_error_checks(op: Op) -> list[Check]:
    """Return the checks for the template of `op` that can report an error."""
    parsed = parse_op(op)
    control_flow_checks = _select_control_flow_checks(parsed) if parsed.is_parsed else ()
    return [*control_flow_checks, *select_target_checks(op)]


def select_warning_checks(op: Op) -> list[Check]:
    """Return the checks for the template of `op` that report only warnings and hints."""
    parsed = parse_op(op)
    return list(filter(None, _select_fact_checks(op, parsed))) if parsed.is_parsed else []


def _select_control_flow_checks(parsed: ParsedOp) -> Iterator[Check]:
    definition = get_definition(parsed.name)
    is_counted_loop = Trait.COUNTED_LOOP in parsed.traits
    if definition.step_attribute:
        yield control_flow.check_static_step
    if is_counted_loop and Trait.REDUCTION_LOOP in parsed.traits and parsed.get_operands("step"):
        yield control_flow.check_constant_step
    if (is_counted_loop or Trait.IF in parsed.traits) and _yields_results(parsed):
        yield control_flow.check_missing_yield
    if definition.parents:
        yield control_flow.check_terminator_operands


def _yields_results(parsed: ParsedOp) -> bool:
    """Return whether `parsed` has results that are the operands of a terminator."""
    return bool(parsed.result_types) and any(
        parsed.name in definition.parents for definition in DEFINITIONS.values()
    )


def _select_fact_checks(op: Op, parsed: ParsedOp) -> Iterator[Check | None]:
    operation, traits = parsed.operation, parsed.traits
    has_unverified_step = Trait.COUNTED_LOOP in traits and Trait.REDUCTION_LOOP not in traits
    if has_unverified_step and parsed.get_operands("step"):
        yield control_flow.check_constant_step
    if operation in _DIVISIONS:
        yield arithmetic.check_division_by_zero
    yield prepare_offset_check(parsed)
    if Trait.AFFINE in traits:
        yield arithmetic.prepare_affine_divisor_check(op)
    if operation in _SHIFTS:
        yield arithmetic.check_shift_amount
    if operation in _OVERFLOWING_OPERATIONS and Trait.SUPPORTS_OVERFLOW_FLAGS in traits:
        yield arithmetic.prepare_overflow_check(op)
    if not traits.isdisjoint(_ACCESS_TRAITS):
        yield bounds.prepare_bounds_check(op)
    yield select_alignment_check(parsed)
    yield from (check for trait, check in _CHECK_BY_TRAIT.items() if trait in traits)
