"""The global accesses of Triton: their records, hovers and hints."""

from math import gcd

from ....parser import Op
from ....parser.ops import Trait, Type, parse_op
from ...checks.diagnostic import format_count, get_op_name_span
from ...checks.masks import MaskKind, classify_access_mask
from ...dialects.axes import AxisDomain
from ...dialects.kernels import get_value_type
from ...dialects.triton_targets import VECTOR_ATOMIC_CAPABILITY, get_max_width
from ...domains.axes.facts import MAX_DIVISOR, AxisFacts
from ...session.analysis import Analysis
from ...transfer.addresses import MAX_ALIGNMENT
from ..explain.records import Hover, Reason
from ..explain.value_labels import get_line
from ..explain.wording import format_list, format_sentence
from ..triton import advice
from ..triton.causes import describe_cause, describe_sign_dependence
from ..triton.counterfactuals import Counterfactuals, Overrides, OverridingSolver
from ..triton.width import Access, WidthTerms, compute_address, compute_width, select_axis
from ..triton.wrapping import describe_wrapping
from .records import AccessFacts, AccessProvider, AccessRecord

_TERM_NAMES = {
    "contiguity": "contiguity",
    "alignment": "alignment",
    "per_thread": "elements per thread",
    "mask": "mask",
}
_NO_WIDTH = "Only an access through pointers to elements has a vector width."
_MASK_LABELS = {MaskKind.ALL_TRUE: "redundant mask", MaskKind.ALL_FALSE: "no lanes"}


def _describe_access(analysis: Analysis, op: Op, warp_count: int) -> AccessRecord:
    access_width = compute_width(analysis, op, warp_count)
    is_store = Trait.WRITE in parse_op(op).traits
    if access_width is None:
        facts = AccessFacts(None, None, classify_access_mask(analysis, op))
        return AccessRecord(op, is_store, False, None, facts, facts)
    access, terms = access_width
    counterfactuals, limits = Counterfactuals(analysis, access), terms.limits
    return AccessRecord(
        op,
        is_store=is_store,
        is_vector=bool(access.shape),
        element_bits=access.element_bits,
        proved=_compute_facts(counterfactuals, assumed=False),
        assumed=_compute_facts(counterfactuals, assumed=True),
        byte_count=terms.width * access.element_bits // 8,
        vector_width=terms.width,
        limit=_TERM_NAMES[limits[0]] if limits and access.shape else None,
        warp_count=warp_count,
    )


def _compute_facts(counterfactuals: Counterfactuals, assumed: bool) -> AccessFacts:
    analysis, access = counterfactuals.analysis, counterfactuals.access
    graph = analysis.get_graph(access.op)
    solver = graph.assumed if assumed else graph.proved
    # The offset is the address that a base of 0 gives.
    bases: Overrides = {
        value: lambda facts: facts.add_element_divisor(MAX_DIVISOR)
        for value in filter(advice.is_scalar_input, counterfactuals.address_facts)
        if (value_type := get_value_type(value)) and value_type.is_pointer
    }
    alignment, offset_divisor = (
        _get_first_divisor(compute_address(analysis, access, each, AxisDomain.TRUE))
        for each in (solver, OverridingSolver(graph, solver, bases))
    )
    mask = classify_access_mask(analysis, access.op, assumed)
    return AccessFacts(
        gcd(alignment, MAX_ALIGNMENT), offset_divisor % MAX_DIVISOR if bases else None, mask
    )


def _get_first_divisor(address: AxisFacts) -> int:
    """Return the divisor of the first address of each line along the vectorized axis."""
    return min(address.axes[select_axis(address)].divisibility, MAX_DIVISOR)


def _recompute_width(
    analysis: Analysis, record: AccessRecord
) -> tuple[Counterfactuals, WidthTerms]:
    access_width = compute_width(analysis, record.op, record.warp_count)
    assert access_width is not None
    return Counterfactuals(analysis, access_width.access), access_width.terms


def _explain_access(analysis: Analysis, record: AccessRecord) -> Hover:
    span = get_op_name_span(record.op)
    if record.vector_width is None:
        return Hover(span, record.op.template.name, [_NO_WIDTH], [])
    counterfactuals, terms = _recompute_width(analysis, record)
    access = counterfactuals.access
    extents = (str(extent or "?") for extent in access.shape)
    subject = f"{record.op.template.name} of {' x '.join((*extents, _format_type(access.element)))}"
    hover = Hover(span, subject, [], [])
    if access.shape:
        hover = hover._replace(code=f"{subject}: {_format_width(terms, record)}")
        allowed = (
            f"{name} {'allows ' * (field == 'contiguity')}{term}"
            for field, name in _TERM_NAMES.items()
            if (term := getattr(terms, field))
        )
        hover.summary.append(", ".join(allowed))
        _add_advice(counterfactuals, terms, hover)
        hover.summary.extend(describe_sign_dependence(counterfactuals))
        hover.summary.extend(_describe_target_dependence(access, terms))
    hover.summary.extend(
        filter(
            None,
            (
                _describe_mask(record, bool(analysis.get_graph(record.op).proved.hypotheses)),
                describe_wrapping(counterfactuals),
            ),
        )
    )
    return hover


def _describe_target_dependence(access: Access, terms: WidthTerms) -> list[str]:
    """Return a sentence if the width in TTIR would be greater for a newer NVIDIA target."""
    capability = access.target.capability
    if access.tensor_type.encoding or not capability:
        return []
    newer = access.target._replace(capability=VECTOR_ATOMIC_CAPABILITY)
    instruction = get_max_width(parse_op(access.op), access.element_bits, newer)
    width = terms._replace(instruction=instruction).width
    sentence = f"This is for sm_{capability}. Width {width} from sm_{newer.capability} on."
    return [sentence] if width > terms.width else []


def _format_type(element: Type) -> str:
    return "ptr" if element.is_pointer else element.float_format or f"i{element.width}"


def _format_width(terms: WidthTerms, record: AccessRecord) -> str:
    elements = format_count(terms.width, "element")
    if not terms.limits:
        return f"{elements} ({format_count(record.byte_count or 0, 'byte')}) per access"
    limits = format_list([f"the {_TERM_NAMES[limit]}" for limit in terms.limits])
    return f"{elements} per access, {terms.instruction} possible. Limited by {limits}."


def _add_advice(counterfactuals: Counterfactuals, terms: WidthTerms, hover: Hover) -> None:
    if not terms.limits:
        return
    cause, requirements, width = _find_cause(counterfactuals, terms)
    sentences = [cause and format_sentence(cause)]
    if requirements:
        sentences.append(format_sentence(advice.describe_requirements(requirements, width)))
    if "per_thread" in terms.limits:
        sentences.append(advice.suggest_larger_block(counterfactuals, terms))
    ignored = " ".join(advice.describe_ignored_facts(counterfactuals, terms))
    hover.summary.extend(filter(None, (" ".join(filter(None, sentences)), ignored)))
    for requirement in requirements:
        line = get_line(counterfactuals.analysis.get_definition(requirement.value))
        hover.reasons.append(Reason(advice.suggest_spelling(requirement), line))


def _find_cause(
    counterfactuals: Counterfactuals, terms: WidthTerms
) -> tuple[str, list[advice.Requirement], int]:
    """Return the clause that explains the limit, what would lift it, and the width then."""
    width = max(terms.width, counterfactuals.compute_width({}))
    requirements, best_width = advice.find_requirements(counterfactuals, width)
    causes = (
        describe_cause(counterfactuals, terms, each, bool(requirements)) for each in terms.limits
    )
    lacks = format_list([advice.describe_lack(counterfactuals, each) for each in requirements])
    return (
        ": ".join(filter(None, (", and ".join(filter(None, causes)), lacks))),
        requirements,
        best_width,
    )


def _describe_mask(record: AccessRecord, has_hypotheses: bool) -> str:
    if record.proved.mask == MaskKind.ALL_TRUE:
        return "The mask is redundant: it sets every lane."
    if record.assumed.mask == MaskKind.ALL_TRUE:
        hypotheses = "the hypotheses hold and " * has_hypotheses
        return f"The mask is redundant if {hypotheses}no offset overflows or is negative."
    return "The mask sets no lane." if record.proved.mask == MaskKind.ALL_FALSE else ""


def _compute_hint(analysis: Analysis, op: Op, warp_count: int) -> str:
    record = _describe_access(analysis, op, warp_count)
    if not record.is_vector:
        return ""
    width = f"width {record.vector_width}" + (f" ({record.limit})" if record.limit else "")
    mask = _MASK_LABELS.get(record.assumed.mask, "")
    mask += "?" * (record.assumed.mask != record.proved.mask)
    return ", ".join(filter(None, (width, mask)))


def _summarize_limit(analysis: Analysis, record: AccessRecord) -> str:
    if not record.limit:
        return ""
    counterfactuals, terms = _recompute_width(analysis, record)
    cause, requirements, width = _find_cause(counterfactuals, terms)
    if requirements:
        cause = advice.describe_requirements(requirements, width)
    return f"{record.limit}: {cause}" if cause else record.limit


PROVIDER = AccessProvider(_describe_access, _explain_access, _compute_hint, _summarize_limit)
