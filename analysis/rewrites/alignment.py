"""The refactoring that raises the `alignment` of an access to what is proved."""

import re

from ...parser import Op
from ...parser.ops import parse_op
from ..algebra.linear import LinearError
from ..checks.addresses import ACCESS_TRAITS, expand_access, get_site_environment, locate_access
from ..session.analysis import Analysis
from ..transfer.addresses import PAGE_SIZE, get_alignment
from .edit_builder import LazyFix

RAISE_ALIGNMENT = "raise-alignment"
_LITERAL = re.compile(r"\w++")


def raise_alignment(analysis: Analysis, op: Op) -> LazyFix | None:
    """Rewrite only an existing attribute: how to write a new one depends on the MLIR version."""
    parsed = parse_op(op)
    stated, span = parsed.get_integer("alignment"), parsed.get_span("alignment")
    if not stated or span is None or parsed.traits.isdisjoint(ACCESS_TRAITS):
        return None
    literal, proved = _LITERAL.search(parsed.text, *span), _prove_alignment(analysis, op)
    if literal is None or proved <= stated:
        return None
    return LazyFix(
        f"Raise alignment to {proved}",
        RAISE_ALIGNMENT,
        op,
        literal.span(),
        lambda edit_builder: edit_builder.replace_text(op, literal.span(), str(proved)),
        is_refactoring=True,
    )


def _prove_alignment(analysis: Analysis, op: Op) -> int:
    """Return an alignment of every address that the attribute of `op` may be applied to."""
    site = locate_access(analysis, op)
    environment = site and get_site_environment(analysis, site)
    if site is None or environment is None or analysis.is_unreachable(op):
        return 1
    # A vector of higher rank is lowered to one access for each row.
    row_counts = (site.value_type.shape or ())[:-1] if site.value_type else ()
    if site.base.memref_type.kind == "tensor" or any(count != 1 for count in row_counts):
        return 1
    try:
        return min(get_alignment(expand_access(environment, site).compute_congruence()), PAGE_SIZE)
    except LinearError:
        return 1
