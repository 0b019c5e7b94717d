"""Finds the provider that describes the accesses of an op."""

from collections.abc import Iterator
from functools import lru_cache
from importlib import import_module

from ....parser import Op
from ....parser.ops import Trait, get_canonical_name, get_traits
from ...session.analysis import Analysis
from ...session.op_walk import iterate_op_batches
from .records import AccessProvider, AccessRecord

# Each module is in this package and exports `PROVIDER`. It is imported on first use.
_PROVIDER_MODULES = {
    Trait.ELEMENT_ACCESS: "memory",
    Trait.TRANSFER_ACCESS: "memory",
    Trait.MASKED_ACCESS: "memory",
    Trait.BUFFER_ACCESS: "memory",
    Trait.POINTER_ACCESS: "memory",
    Trait.TRITON_ACCESS: "triton",
}


def get_provider(op: Op) -> AccessProvider | None:
    """Return the provider for `op`, or None if no op with its name accesses memory."""
    return _load_provider(get_canonical_name(op))


@lru_cache(4096)
def _load_provider(name: str) -> AccessProvider | None:
    traits = get_traits(name)
    for trait, module_name in _PROVIDER_MODULES.items():
        if trait in traits:
            provider: AccessProvider = import_module(f".{module_name}", __package__).PROVIDER
            return provider
    return None


def find_accesses(
    analysis: Analysis, warp_count: int
) -> Iterator[tuple[AccessProvider, AccessRecord]]:
    """Yield every access of the document in source order, with its provider."""
    for ops in iterate_op_batches(analysis, 0, analysis.document.line_count):
        for op in ops:
            provider = get_provider(op)
            if provider and (record := provider.describe_access(analysis, op, warp_count)):
                yield provider, record
