"""Classifies the mask of an access as all-true, all-false or partial."""

from enum import StrEnum

from ...parser import Op, Value, resolve_valid_use
from ...parser.ops import Trait, get_declared_type, has_trait, parse_op, parse_type
from ..dialects.vector import get_lane_shape
from ..graph.environment import AbstractEnvironment
from ..session.analysis import Analysis
from ..transfer.comparisons import FALSE, TRUE
from ..transfer.masks import MaskTerms, decide_mask, decompose_mask


class MaskKind(StrEnum):
    NONE = "none"
    ALL_TRUE = "all-true"
    ALL_FALSE = "all-false"
    PARTIAL = "partial"
    """Neither is proved."""


_KINDS = {TRUE: MaskKind.ALL_TRUE, FALSE: MaskKind.ALL_FALSE}


def analyze_mask(
    analysis: Analysis, value: Value, op: Op, assumed: bool = False
) -> tuple[AbstractEnvironment, MaskTerms] | None:
    """Return the environment at `op` and the terms of `value`, or None if `op` is unreachable."""
    definition = analysis.get_definition(value)
    if definition.width != 1 or analysis.has_no_value(value) or analysis.is_unreachable(op):
        return None
    environment = analysis.get_environment(op, [definition], assumed)
    if environment is None:
        return None
    shape = get_lane_shape(parse_type(value[0], get_declared_type(value) or ""))
    if shape is None:
        return environment, MaskTerms((), [], [definition])
    return environment, decompose_mask(environment, definition, shape)


def classify_mask(analysis: Analysis, op: Op, occurrence: int, assumed: bool = False) -> MaskKind:
    """Classify the `i1` value at `occurrence` of `op`, under the path condition of `op`."""
    value = resolve_valid_use(op, occurrence)
    return classify_mask_value(analysis, value, op, assumed) if value else MaskKind.PARTIAL


def classify_mask_value(
    analysis: Analysis, value: Value, op: Op, assumed: bool = False
) -> MaskKind:
    """Classify `value` under the path condition of `op`."""
    value_range = analysis.get_fact(value, assumed)
    if value_range not in _KINDS and (analyzed := analyze_mask(analysis, value, op, assumed)):
        value_range = decide_mask(*analyzed)
    return _KINDS.get(value_range, MaskKind.PARTIAL) if value_range else MaskKind.PARTIAL


def classify_access_mask(analysis: Analysis, op: Op, assumed: bool = False) -> MaskKind:
    """Classify the conjunction of the `mask` operands of `op` and of a parent that masks it."""
    parent = op.parent.op
    owners = (op, parent) if parent and has_trait(parent, Trait.MASKS_REGION) else (op,)
    kinds = {
        classify_mask(analysis, owner, occurrence, assumed)
        for owner in owners
        for occurrence in parse_op(owner).get_operands("mask")
    }
    if not parse_op(owners[-1]).is_parsed and owners[-1] is not op:
        kinds.add(MaskKind.PARTIAL)
    precedence = (MaskKind.ALL_FALSE, MaskKind.PARTIAL, MaskKind.ALL_TRUE)
    return next((kind for kind in precedence if kind in kinds), MaskKind.NONE)
