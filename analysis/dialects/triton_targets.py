"""How a Triton module distributes a tensor over threads, and which vectors its target accesses."""

import re
from math import prod
from typing import NamedTuple

from ...parser import Op
from ...parser.ops import ParsedOp, Type

MAX_ACCESS_BITS = 128
VECTOR_ATOMIC_CAPABILITY = 90
"""The first NVIDIA compute capability whose atomic `fadd` has more than 32 bits."""
MATRIX_RUN_LENGTH = 2
"""The adjacent columns of a `tt.dot` result that one thread holds."""

_MODULE_ATTRIBUTE = re.compile(r'\.(num-warps|threads-per-warp|target)"?\s*+=\s*+"?([\w:]{1,20})')
_BLOCKED = re.compile(
    r"\.blocked<\{\s*+sizePerThread\s*+=\s*+\[([\d\s,]{1,99})\][^}]*?"
    r"\border\s*+=\s*+\[([\d\s,]{1,99})\]"
)
_THREAD_COUNTS = re.compile(r"\b(?:threadsPerWarp|warpsPerCTA)\s*+=\s*+\[([\d\s,]{1,99})\]")
_SLICE = re.compile(r"\.slice<\{\s*+dim\s*+=\s*+(\d{1,2})")
_AMD_ATTRIBUTE = "tt.pointer_range"
"""Only the AMD backend gives this attribute to the arguments of a kernel."""
_ATOMIC_RMW = ("tt.atomic_rmw", "amdg.buffer_atomic_rmw")
_SCALAR_ATOMICS = ("tt.atomic_cas", "tt.atomic_load", "tt.atomic_store")


class Target(NamedTuple):
    warp_count: int
    warp_size: int = 32
    capability: int = 80
    """The NVIDIA compute capability. 0 for another vendor."""

    @property
    def thread_count(self) -> int:
        return self.warp_count * self.warp_size

    def count_thread_elements(self, shape: tuple[int | None, ...]) -> int:
        """Return the elements of a tensor of `shape` that each thread holds."""
        return max(prod(extent or 1 for extent in shape) // self.thread_count, 1)


class ThreadRun(NamedTuple):
    """The adjacent elements that a layout gives to one thread."""

    axis: int
    length: int


def find_target(op: Op, warp_count: int) -> Target:
    """Return the target that the module around `op` records. TTIR records none."""
    attributes: dict[str, str] = {}
    defaults = {"target": "cuda:80", "threads-per-warp": "32"}
    while op.parent.op is not None:
        op = op.parent.op
        attributes = dict(_MODULE_ATTRIBUTE.findall(op.source)) | attributes
        if _AMD_ATTRIBUTE in op.source:
            defaults = {"target": "hip", "threads-per-warp": "64"}
    attributes = defaults | attributes
    vendor, _, capability = attributes["target"].partition(":")
    return Target(
        _parse_count(attributes.get("num-warps", "")) or warp_count,
        _parse_count(attributes["threads-per-warp"]) or 32,
        _parse_count(capability) if vendor == "cuda" else 0,
    )


def parse_thread_run(tensor_type: Type) -> ThreadRun | None:
    """Return the run of a blocked or MMA layout or a slice of one, or None for any other type."""
    encoding, shape = tensor_type.encoding or "", tensor_type.shape or ()
    if "dot_op" in encoding:
        return None
    if blocked := _BLOCKED.search(encoding):
        sizes, order = ([*map(int, re.findall(r"\d+", each))] for each in blocked.groups())
    elif "nvidia_mma" in encoding:
        sizes, order = [1, MATRIX_RUN_LENGTH], [1, 0]
    else:
        return None
    axes = [*range(len(sizes))]
    for removed in map(int, reversed(_SLICE.findall(encoding))):
        del axes[removed : removed + 1]
    fastest = next((axis for axis in order if axis in axes), None)
    if fastest is None or len(axes) != len(shape):
        return None
    axis = axes.index(fastest)
    extent = shape[axis] or 1
    counts = [re.findall(r"\d+", each) for each in _THREAD_COUNTS.findall(encoding)]
    if len(shape) == 1 and [each[fastest : fastest + 1] for each in counts] == [["1"], ["1"]]:
        return ThreadRun(axis, extent)  # Every thread holds the whole tensor.
    return ThreadRun(axis, max(min(sizes[fastest], extent), 1))


def get_max_width(parsed: ParsedOp, element_bits: int, target: Target) -> int:
    """Return the most elements of `element_bits` that one instruction of the op accesses."""
    if parsed.name in _SCALAR_ATOMICS:
        return 1
    if parsed.name in _ATOMIC_RMW:
        # The generic form has the enumerator's number.
        if parsed.get_literal("atomic_rmw_op") not in ("fadd", 5) or element_bits > 32:
            return 1
        if target.capability < VECTOR_ATOMIC_CAPABILITY:
            return 32 // element_bits
    return max(MAX_ACCESS_BITS // element_bits, 1)


def _parse_count(text: str) -> int:
    return int(text) if text.isdecimal() else 0
