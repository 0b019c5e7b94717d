"""What is known about one memory access, and the interface of the modules that compute it."""

from collections.abc import Callable
from typing import NamedTuple

from ....parser import Op
from ...checks.masks import MaskKind
from ...session.analysis import Analysis
from ..explain.records import Hover

DEFAULT_WARP_COUNT = 4


class AccessFacts(NamedTuple):
    """The facts of an access that an assumption can refine."""

    alignment: int | None
    """The greatest power of two that divides the first element's address. None for a tensor."""
    offset_divisor: int | None
    """Of the byte offset from the base. 0 if that is always 0, and None if it is not in bytes."""
    mask: MaskKind


class AccessRecord(NamedTuple):
    op: Op
    is_store: bool
    is_vector: bool
    element_bits: int | None
    proved: AccessFacts
    assumed: AccessFacts
    """Equal to `proved` where assuming says no more."""
    byte_count: int | None = None
    """The size of the consecutive elements that one thread accesses at once."""
    thread_stride: int | None = None
    """The bytes between the addresses of consecutive threads along x, if that is constant."""
    vector_width: int | None = None
    """For Triton, the elements in each emitted access."""
    limit: str | None = None
    """For Triton, the term that limits `vector_width`."""
    warp_count: int = DEFAULT_WARP_COUNT
    """For Triton, the default that `vector_width` was computed with."""


class AccessProvider(NamedTuple):
    """Describes the accesses of the ops with one trait."""

    describe_access: Callable[[Analysis, Op, int], AccessRecord | None]
    """Takes the default warp count. Returns None if the op accesses no memory."""
    explain_access: Callable[[Analysis, AccessRecord], Hover]
    compute_hint: Callable[[Analysis, Op, int], str]
    """Returns a comma-separated label, or "". It computes only what the label shows."""
    summarize_limit: Callable[[Analysis, AccessRecord], str]
    """Returns a short phrase that names what limits the access, or "" if nothing does."""
