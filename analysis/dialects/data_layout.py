"""The sizes, alignments and field offsets of types, where they do not depend on the target."""

import re
from functools import lru_cache
from math import prod
from typing import NamedTuple

from ...parser import Op
from ...parser.ops import Type, parse_op

# Some targets align no scalar to more than this many bytes, and others align it to its size.
_LEAST_ALIGNMENT_LIMIT = 4
_NO_ALIGNMENT_LIMIT = 2**32
# The entry for address space 0 in an LLVM data layout string, or in a `dlti.dl_spec`.
_POINTER_WIDTH = re.compile(
    r"""data_layout"?\s*+=\s*+"(?:[^"]*?-)?p0?:(\d{1,3})\b"""
    r"|!llvm\.ptr(?:<0>)?\s*+[=,]\s*+(?:dense<\[?|#ptr\.spec<size\s*+=\s*+)(\d{1,3})\b"
)


class _Layout(NamedTuple):
    size: int
    alignment: int
    field_offsets: tuple[int, ...] = ()


def find_pointer_width(op: Op) -> int | None:
    """Return the bits in a default pointer, if a data layout that encloses `op` states them."""
    while (parent := op.parent.op) is not None:
        op = parent
        if width := _parse_pointer_width(parse_op(op).text):
            return width
    return None


@lru_cache(256)
def _parse_pointer_width(op_text: str) -> int | None:
    entry = _POINTER_WIDTH.search(op_text)
    return int(entry[1] or entry[2]) if entry else None


def get_bit_width(value_type: Type, index_width: int) -> int | None:
    """Return the bits in a scalar, a `complex` or a fixed-size vector, without padding."""
    if value_type.kind == "index" or is_default_pointer(value_type):
        return index_width
    if value_type.kind == "vector" and value_type.shape is not None:
        count = prod(extent or 0 for extent in value_type.shape)
        return count * (get_bit_width(value_type.scalar, index_width) or 0) or None
    if value_type.members:
        return (get_byte_size(value_type, index_width) or 0) * 8 or None
    return value_type.bit_width


def get_byte_size(value_type: Type, index_width: int) -> int | None:
    """Return the distance between consecutive values in memory. None if targets disagree on it."""
    layouts = _compute_layouts(value_type, index_width)
    return layouts[0].size if layouts and layouts[0].size == layouts[1].size else None


def get_field_offset(struct: Type, position: int, index_width: int) -> int | None:
    """Return the byte offset of field `position` of `struct`. None if targets disagree on it."""
    if position == 0:
        return 0
    # Later fields do not move it.
    layouts = _compute_layouts(struct._replace(members=struct.members[: position + 1]), index_width)
    offsets = {layout.field_offsets[position] for layout in layouts}
    return offsets.pop() if len(offsets) == 1 else None


def get_least_alignment(value_type: Type, index_width: int) -> int:
    """Return an alignment that `value_type` has on every target. It also divides its size."""
    if value_type.kind == "vector":
        value_type = value_type.scalar
    layouts = _compute_layouts(value_type, index_width)
    return layouts[0].alignment if layouts else 1


def get_natural_alignment(value_type: Type, index_width: int) -> int:
    """Return the alignment of an element of `value_type` in a buffer that promises no other."""
    layouts = _compute_layouts(value_type, index_width)
    return layouts[1].alignment if layouts else 1


@lru_cache(1024)
def _compute_layouts(value_type: Type, index_width: int) -> tuple[_Layout, ...]:
    """Return the most and the least tightly aligned layout of `value_type`, or none."""
    limits = (_LEAST_ALIGNMENT_LIMIT, _NO_ALIGNMENT_LIMIT)
    layouts = tuple(
        filter(None, (_compute_layout(value_type, index_width, each) for each in limits))
    )
    return layouts if len(layouts) == len(limits) else ()


def _compute_layout(value_type: Type, index_width: int, alignment_limit: int) -> _Layout | None:
    if value_type.members:
        members = [
            _compute_layout(each, index_width, alignment_limit) for each in value_type.members
        ]
        return (
            None if None in members else _combine_members(value_type, list(filter(None, members)))
        )
    bit_width = get_bit_width(value_type.scalar, index_width) or 0
    if value_type.kind in ("tensor", "memref") or bit_width < 8 or bit_width.bit_count() != 1:
        return None
    # A vector of higher rank is an array of its rows.
    *row_counts, row_length = [extent or 0 for extent in value_type.shape or (1,)]
    row_size = row_length * bit_width // 8
    if row_size.bit_count() != 1 or not all(row_counts):
        return None
    return _Layout(row_size * prod(row_counts), min(row_size, alignment_limit))


def _combine_members(aggregate: Type, members: list[_Layout]) -> _Layout:
    if aggregate.length is not None:
        return _Layout(members[0].size * aggregate.length, members[0].alignment)
    offsets, end, struct_alignment = [], 0, 1
    for member in members:
        alignment = 1 if aggregate.is_packed else member.alignment
        offsets.append(end + -end % alignment)
        end, struct_alignment = offsets[-1] + member.size, max(struct_alignment, alignment)
    return _Layout(end + -end % struct_alignment, struct_alignment, tuple(offsets))


def is_default_pointer(value_type: Type) -> bool:
    return value_type.is_pointer and value_type.memory_space in (None, "0")
