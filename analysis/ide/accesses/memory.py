"""The loads and stores of memrefs, tensors and LLVM pointers: their records, hovers and hints."""

from contextlib import suppress
from math import gcd, prod

from ....parser import Op, resolve_valid_use
from ....parser.affine import AffineMap, Dim
from ....parser.ops import Trait, Type, get_affine_structure, has_trait, parse_op
from ...algebra.linear import LinearError
from ...checks.addresses import (
    AccessSite,
    compute_offset_divisor,
    expand_access,
    get_site_environment,
    locate_access,
)
from ...checks.diagnostic import format_count, get_op_name_span
from ...checks.masks import MaskKind, classify_access_mask
from ...dialects.addresses import ADDRESS
from ...dialects.data_layout import get_bit_width
from ...domains.integers.strided_interval import ANY, StridedInterval
from ...graph.environment import AbstractEnvironment
from ...session.analysis import Analysis
from ...transfer.addresses import MAX_ALIGNMENT, get_alignment, is_valid_alignment
from ..explain.assumptions import NO_OVERFLOW, describe_hypotheses
from ..explain.masks import explain_mask
from ..explain.records import Hover, Multiple, Reason
from ..explain.wording import lowercase_first_letter
from .alignment_reasons import Limit, explain_alignment, find_limits, format_alignment
from .records import AccessFacts, AccessProvider, AccessRecord
from .thread_strides import ThreadStride, compute_thread_stride

_MASK_SUMMARIES = {
    MaskKind.ALL_TRUE: "The mask sets every lane.",
    MaskKind.ALL_FALSE: "The mask sets no lane.",
    MaskKind.PARTIAL: "The mask may leave lanes unset.",
}
_MASK_LABELS = {MaskKind.ALL_TRUE: "all lanes", MaskKind.ALL_FALSE: "no lanes"}


def _describe_access(analysis: Analysis, op: Op, warp_count: int) -> AccessRecord | None:
    site = locate_access(analysis, op)
    if site is None:
        return None
    value_type, traits = site.value_type, parse_op(op).traits
    is_vector = value_type is not None and value_type.kind == "vector"
    if _is_tensor_access(site) and Trait.ELEMENT_ACCESS in traits:
        return None
    element = value_type.scalar if value_type else site.element_type
    element_bits = element and get_bit_width(element, analysis.index_width)
    proved = _compute_facts(analysis, site, assumed=False)
    can_refine = bool(analysis.get_graph(op).proved.refinable)
    stride = _compute_stride(analysis, site)
    return AccessRecord(
        op,
        is_store=Trait.WRITE in traits,
        is_vector=is_vector,
        element_bits=element_bits,
        proved=proved,
        assumed=_compute_facts(analysis, site, assumed=True) if can_refine else proved,
        byte_count=element_bits and (_count_consecutive_elements(site) * element_bits // 8 or None),
        thread_stride=stride.byte_count if stride and not stride.group_size else None,
    )


def _is_tensor_access(site: AccessSite) -> bool:
    return site.base.memref_type.kind == "tensor"


def _compute_facts(analysis: Analysis, site: AccessSite, assumed: bool) -> AccessFacts:
    offset_divisor = None
    if environment := get_site_environment(analysis, site, assumed):
        with suppress(LinearError):
            offset_divisor = compute_offset_divisor(environment, site)
    mask = classify_access_mask(analysis, site.op, assumed)
    return AccessFacts(_compute_alignment(analysis, site, assumed), offset_divisor, mask)


def _compute_alignment(analysis: Analysis, site: AccessSite, assumed: bool) -> int | None:
    """Return the alignment of the address, or the one that the op states if that can hold."""
    if _is_tensor_access(site):
        return None
    congruence = ANY
    if environment := get_site_environment(analysis, site, assumed):
        with suppress(LinearError):
            congruence = expand_access(environment, site).compute_congruence()
    stated = parse_op(site.op).get_integer("alignment")
    if stated is not None and is_valid_alignment(stated):
        congruence = congruence.meet(StridedInterval(stated, 0, None, None)) or congruence
    return get_alignment(congruence)


def _compute_stride(analysis: Analysis, site: AccessSite) -> ThreadStride | None:
    is_located = site.is_pointer or (site.terms is not None and site.element_size is not None)
    environment = get_site_environment(analysis, site)
    if environment is None or not is_located or _is_tensor_access(site):
        return None
    try:
        address = expand_access(environment, site, stops_at_promise=False)
    except LinearError:
        return None
    return compute_thread_stride(analysis, site.op, address)


def _count_consecutive_elements(site: AccessSite) -> int:
    """Return the scalars in each run that the access reads or writes. For `[4]`, that is 4."""
    vector, base_type, op = site.value_type, site.base.memref_type, site.op
    is_gather = Trait.GATHER_ACCESS in parse_op(op).traits or base_type.kind == "vector"
    if vector is None or not vector.shape or is_gather:
        return 1
    extents = _get_minimum_shape(vector)
    if base_type.scalar.kind == "vector":
        return prod(_get_minimum_shape(base_type.scalar))
    if base_type.layout and base_type.strides and base_type.strides[-1] != 1:
        return 1
    permutation = get_affine_structure(op, "permutation_map")
    if isinstance(permutation, AffineMap) and len(permutation.results) == len(extents):
        axes = [each.position if isinstance(each, Dim) else None for each in permutation.results]
        return extents[axes.index(site.base.rank - 1)] if site.base.rank - 1 in axes else 1
    return extents[-1]


def _get_minimum_shape(vector: Type) -> list[int]:
    base_sizes = dict(vector.scalable_dims)
    return [extent or base_sizes.get(axis, 1) for axis, extent in enumerate(vector.shape or ())]


def _get_target_alignment(record: AccessRecord) -> int:
    """Return the alignment at which the access is as aligned as its size."""
    return gcd(record.byte_count or 1, MAX_ALIGNMENT)


def _explain_access(analysis: Analysis, record: AccessRecord) -> Hover:
    op, alignment = record.op, record.proved.alignment
    site = locate_access(analysis, op)
    assert site is not None
    headline = f"{op.template.name}{_format_value_type(site, record)}"
    hover = Hover(get_op_name_span(op), headline, [], [])
    environment = get_site_environment(analysis, site)
    if environment is None or analysis.is_unreachable(op):
        hover.summary.append("Unreachable: this access never runs.")
        return hover
    if alignment is None:
        hover.summary.append("A tensor has no address until it is bufferized.")
    else:
        hover = hover._replace(code=f"{headline}: {format_alignment(alignment)}")
        hover.reasons.extend(_explain_address(analysis, site, environment, record))
    if consequences := _describe_assumed_facts(record):
        hover.summary.append(
            f"Assuming that {_describe_assumptions(analysis, site)}: {consequences}."
        )
    if stride := _compute_stride(analysis, site):
        hover.reasons.append(Reason(_describe_thread_stride(stride, record.byte_count)))
    _add_mask(analysis, record, hover)
    return hover


def _describe_assumed_facts(record: AccessRecord) -> str:
    proved, assumed, parts = record.proved, record.assumed, []
    if assumed.alignment and assumed.alignment != proved.alignment:
        parts.append(format_alignment(assumed.alignment))
    if assumed.mask != proved.mask and assumed.mask in _MASK_LABELS:
        parts.append(f"{_MASK_LABELS[assumed.mask]} set")
    return ", ".join(parts)


def _describe_assumptions(analysis: Analysis, site: AccessSite) -> str:
    values = (resolve_valid_use(site.op, index) for index in site.op.template.uses)
    inputs = [site.base.get_node(ADDRESS), *map(analysis.get_definition, filter(None, values))]
    return " and ".join(describe_hypotheses(analysis, inputs)) or NO_OVERFLOW


def _explain_address(
    analysis: Analysis, site: AccessSite, environment: AbstractEnvironment, record: AccessRecord
) -> list[Reason]:
    try:
        address = expand_access(environment, site)
    except LinearError:
        return []
    reasons = explain_alignment(analysis, address, _get_target_alignment(record), site.element_size)
    derived, stated = (
        get_alignment(address.compute_congruence()),
        parse_op(site.op).get_integer("alignment"),
    )
    if site.terms is None:
        reasons.append(Reason("The layout is not strided, so the offset of an element is unknown"))
    elif site.element_size is None and not site.is_pointer:
        reasons.append(Reason("Elements may be packed or padded, and this holds for both"))
    if stated and derived < (record.proved.alignment or 0):
        reasons.insert(
            0, Reason(f"Its `alignment` promises {stated}, of which {derived} is proved")
        )
    elif stated and stated != derived:
        reasons.append(Reason(f"Its `alignment` says {stated}"))
    return reasons


def _format_value_type(site: AccessSite, record: AccessRecord) -> str:
    """Return a phrase such as " of 8 x f32 (32 bytes)", or "" for a type without a short name."""
    value_type = site.value_type
    if value_type is None:
        return ""
    scalar, base_sizes = value_type.scalar, dict(value_type.scalable_dims)
    name = "ptr" if scalar.is_pointer else scalar.float_format or scalar.kind
    if scalar.kind == "integer":
        name = f"{scalar.signedness or 'i'}{scalar.width}"
    elif name not in ("ptr", "index", scalar.float_format):
        return ""
    extents = [
        str(each or [base_sizes.get(axis)]) for axis, each in enumerate(value_type.shape or ())
    ]
    text = " x ".join((*extents, name))
    bit_count = get_bit_width(value_type, site.base.index_width)
    if bit_count is None or (record.element_bits or 0) % 8:
        return f" of {text}"
    return f" of {text} ({format_count(bit_count // 8, 'byte')})"


def _describe_thread_stride(stride: ThreadStride, byte_count: int | None) -> str:
    subject = "Consecutive threads"
    if stride.group_size:
        subject = f"In each group of {stride.group_size}, consecutive threads"
    if stride.byte_count == 0:
        return f"{subject} access the same address"
    text = f"{subject} are {format_count(abs(stride.byte_count), 'byte')} apart"
    if byte_count is None:
        return text
    return f"{text}: {'coalesced' if abs(stride.byte_count) <= byte_count else 'not coalesced'}"


def _add_mask(analysis: Analysis, record: AccessRecord, hover: Hover) -> None:
    op, kind = record.op, record.proved.mask
    if kind is MaskKind.NONE:
        return
    parent = op.parent.op
    owner = parent if parent and has_trait(parent, Trait.MASKS_REGION) else op
    masks = [resolve_valid_use(owner, each) for each in parse_op(owner).get_operands("mask")]
    explanation = masks and masks[0] and explain_mask(analysis, masks[0], owner)
    if kind is MaskKind.PARTIAL and explanation:
        hover.summary.append(f"Mask: {lowercase_first_letter(' '.join(explanation[0]))}")
        hover.reasons.extend(each for each in explanation[1] if each not in hover.reasons)
    else:
        hover.summary.append(_MASK_SUMMARIES[kind])


def _compute_hint(analysis: Analysis, op: Op, warp_count: int) -> str:
    """Return the alignment of consecutive elements, and a mask that is constant."""
    site = locate_access(analysis, op)
    if site is None or site.value_type is None or site.value_type.kind != "vector":
        return ""
    parts = _compute_hint_parts(analysis, site, assumed=False)
    if analysis.get_graph(op).proved.hypotheses:
        assumed_parts = _compute_hint_parts(analysis, site, assumed=True)
        parts += [f"{part}?" for part in assumed_parts if part not in parts]
    return ", ".join(parts)


def _compute_hint_parts(analysis: Analysis, site: AccessSite, assumed: bool) -> list[str]:
    is_contiguous = _count_consecutive_elements(site) > 1
    alignment = is_contiguous and _compute_alignment(analysis, site, assumed)
    mask_label = _MASK_LABELS.get(classify_access_mask(analysis, site.op, assumed))
    return list(filter(None, (f"align {alignment}" if alignment else "", mask_label)))


def find_access_alignment(analysis: Analysis, op: Op) -> list[Multiple]:
    """Return hypotheses under which the vector access `op` is as aligned as its size."""
    record = _describe_access(analysis, op, warp_count=1)
    if record is None or not record.is_vector or record.assumed.alignment is None:
        return []
    multiples = [limit.multiple for limit in _find_access_limits(analysis, record)]
    is_open = record.assumed.alignment < _get_target_alignment(record)
    return list(filter(None, multiples)) if is_open and all(multiples) else []


def _summarize_limit(analysis: Analysis, record: AccessRecord) -> str:
    return "; ".join(limit.cause for limit in _find_access_limits(analysis, record))


def _find_access_limits(analysis: Analysis, record: AccessRecord) -> list[Limit]:
    site, target = locate_access(analysis, record.op), _get_target_alignment(record)
    environment = site and get_site_environment(analysis, site)
    if site is None or environment is None or (record.proved.alignment or target) >= target:
        return []
    try:
        return find_limits(expand_access(environment, site), target, site.element_size)
    except LinearError:
        return []


PROVIDER = AccessProvider(_describe_access, _explain_access, _compute_hint, _summarize_limit)
