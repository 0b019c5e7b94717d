"""Computes the index ranges that a load, store, transfer or slice accesses in a static shape."""

from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

from ...parser import Op
from ...parser.affine import AffineMap, Dim, IntegerSet
from ...parser.ops import (
    DYNAMIC,
    SLICE_ARRAYS,
    Trait,
    Type,
    get_affine_structure,
    parse_op,
    parse_type,
)
from ..algebra.linear import Linear, linearize_results

_ONE = Linear.from_constant(1)


class Access(NamedTuple):
    """A hashable description of an access, so that equal accesses share one bounds check."""

    traits: frozenset[Trait]
    shape: tuple[int | None, ...]
    indices: tuple[int, ...]
    """The occurrence indices of the subscripts, map operands or dynamic slice entries."""
    vector_shape: tuple[int | None, ...]
    """The shape of the vector of elements that is read or written."""
    is_contiguous: bool
    """False only where the layout certainly leaves a gap after each row."""
    static_arrays: tuple[tuple[int, ...], ...]
    """A slice's offsets, sizes and strides, or a transfer's `in_bounds`."""
    map: AffineMap | IntegerSet | None


class AccessRange(NamedTuple):
    """The indices that an op accesses along one axis. Variable i is its value occurrence i."""

    axis: int | None
    """None for the whole buffer, flattened to one dimension."""
    extent: int
    first: Linear
    size: Linear = _ONE
    stride: Linear = _ONE
    is_marked_in_bounds: bool = False
    """An overrun is a violation only because the axis is marked `in_bounds`."""
    may_cross_row: bool = False
    """An overrun may be intended, so it is reported only for a loop's partial tile."""


def describe_access(op: Op) -> Access | None:
    """Return the access of `op`, or None if it has no static extent or is masked."""
    parsed = parse_op(op)
    traits = parsed.traits
    base = parse_type(op, parsed.get_operand_types("base")[0] or "")
    if base is None or base.shape is None or base.shape.count(None) == len(base.shape):
        return None
    indices = parsed.get_operands("indices")
    static_arrays: tuple[tuple[int, ...], ...] = ()
    affine_map = get_affine_structure(op, "map")
    vector: Type | None = None
    if Trait.VECTOR_ACCESS in traits and base.element and base.element.kind != "vector":
        types = parsed.get_operand_types("value") if Trait.WRITE in traits else parsed.result_types
        vector = parse_type(op, types[0] or "")
    if Trait.SLICE_ACCESS in traits:
        indices = sum(map(parsed.get_operands, ("offsets", "sizes", "strides")), ())
        static_arrays = tuple([parsed.get_integers(name) or () for name in SLICE_ARRAYS])
    elif Trait.TRANSFER_ACCESS in traits:
        static_arrays = (parsed.get_integers("in_bounds") or (),)
        affine_map = get_affine_structure(op, "permutation_map")
        has_unknown_map = parsed.has_attribute("permutation_map") and not affine_map
        if parsed.get_operands("mask") or vector is None or has_unknown_map:
            return None
    vector_shape = (vector and vector.shape) or ()
    is_contiguous = _may_have_contiguous_rows(base)
    return Access(
        traits, base.shape, indices, vector_shape, is_contiguous, static_arrays, affine_map
    )


def compute_access_ranges(access: Access) -> Iterator[AccessRange]:
    """Yield the range of indices that `access` covers along each static axis."""
    if Trait.SLICE_ACCESS in access.traits:
        return _get_slice_ranges(access)
    if Trait.TRANSFER_ACCESS in access.traits:
        return _get_transfer_ranges(access)
    return _get_element_ranges(access)


def _may_have_contiguous_rows(base: Type) -> bool:
    """Return False if `base` has a unit inner stride and a row stride other than its row size."""
    if not (base.layout and base.shape and base.strides and len(base.strides) > 1):
        return True
    row_stride, element_stride = base.strides[-2:]
    return element_stride != 1 or row_stride in (None, base.shape[-1])


def _get_element_ranges(access: Access) -> Iterator[AccessRange]:
    """Yield the ranges of a load or store of one element or one vector."""
    start_indices = [Linear.from_variable(occurrence) for occurrence in access.indices]
    if Trait.AFFINE in access.traits:
        start_indices = apply_subscripts(access.map, start_indices)
    axes = _get_static_axes(access, len(start_indices))
    # A vector lies along the last axes.
    sizes = ((1,) * len(start_indices) + access.vector_shape)[len(access.vector_shape) :]
    lengths = [Linear.from_constant(size or 1) for size in sizes]
    if len(access.vector_shape) == 1 < len(start_indices) and access.is_contiguous:
        yield from _get_flattened_access_ranges(axes, start_indices, lengths[-1])
    else:
        yield from (
            AccessRange(axis, extent, start_indices[axis], lengths[axis]) for axis, extent in axes
        )


def _get_flattened_access_ranges(
    axes: list[tuple[int, int]], start_indices: list[Linear], size: Linear
) -> Iterator[AccessRange]:
    """Yield the ranges of a 1-D vector in a contiguous buffer, where it may cross rows."""
    yield from (AccessRange(axis, extent, start_indices[axis]) for axis, extent in axes)
    if len(axes) == len(start_indices):
        flat = Linear.from_constant(0)
        for axis, extent in axes:
            flat = flat * extent + start_indices[axis]
        yield AccessRange(None, prod(extent for _, extent in axes), flat, size)
    if axes and axes[-1][0] == len(start_indices) - 1:
        yield AccessRange(*axes[-1], start_indices[-1], size, may_cross_row=True)


def _get_slice_ranges(access: Access) -> Iterator[AccessRange]:
    dynamic = map(Linear.from_variable, access.indices)
    offsets, sizes, strides = (
        [next(dynamic) if entry == DYNAMIC else Linear.from_constant(entry) for entry in static]
        for static in access.static_arrays
    )
    for axis, extent in _get_static_axes(access, len(offsets)):
        yield AccessRange(axis, extent, offsets[axis], sizes[axis], strides[axis])


def _get_transfer_ranges(access: Access) -> Iterator[AccessRange]:
    """Yield the ranges of a transfer, which may overrun any vector axis not marked `in_bounds`."""
    rank, vector_shape = len(access.indices), access.vector_shape
    # For each axis of the vector, the axis that it is read along, or None for a broadcast.
    axes: Sequence[int | None] = range(rank - len(vector_shape), rank)
    if isinstance(access.map, AffineMap):
        axes = [each.position if isinstance(each, Dim) else None for each in access.map.results]
    in_bounds = access.static_arrays[0] or (0,) * len(vector_shape)
    if not len(axes) == len(in_bounds) == len(vector_shape):
        return
    for axis, extent in _get_static_axes(access, rank):
        first = Linear.from_variable(access.indices[axis])
        if axis not in axes:
            yield AccessRange(axis, extent, first)
        elif in_bounds[vector_axis := axes.index(axis)]:
            yield AccessRange(
                axis,
                extent,
                first,
                Linear.from_constant(vector_shape[vector_axis] or 1),
                is_marked_in_bounds=True,
            )


def apply_subscripts(
    subscripts: AffineMap | IntegerSet | None, operands: list[Linear]
) -> list[Linear]:
    """Apply `subscripts` to `operands`. Undefined results are dropped, so the rank differs."""
    if not isinstance(subscripts, AffineMap) or subscripts.operand_count != len(operands):
        return []
    return [
        each.substitute_variables(operands)
        for each in linearize_results(subscripts)
        if each is not None
    ]


def _get_static_axes(access: Access, rank: int) -> list[tuple[int, int]]:
    if len(access.shape) != rank:
        return []
    return [(axis, extent) for axis, extent in enumerate(access.shape) if extent is not None]
