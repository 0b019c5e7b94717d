"""The per-axis facts of ranges and literals, and of operations that rearrange elements."""

from collections.abc import Sequence
from math import gcd, prod

from .facts import Axis, AxisFacts, Shape, get_max_group, get_power_of_two_divisor


def create_range(start: int, extent: int | None) -> AxisFacts:
    """Return the facts of `start`, `start + 1` and so on."""
    length = get_max_group(extent)
    divisor = get_power_of_two_divisor(start if length == extent else gcd(start, length))
    return AxisFacts((Axis(length, divisor),))


def measure_elements(shape: Sequence[int], elements: Sequence[int]) -> AxisFacts:
    """Return the facts of the literal `elements`, which are in row-major order."""
    axes = []
    for extent, stride in zip(shape, _compute_strides(shape), strict=True):
        contiguity = constancy = get_max_group(extent)
        for position, element in enumerate(elements):
            if index := position // stride % extent:
                difference = element - elements[position - stride]
                if difference != 1:
                    contiguity = gcd(contiguity, index)
                if difference != 0:
                    constancy = gcd(constancy, index)
        starts = (each for at, each in enumerate(elements) if at // stride % contiguity == 0)
        axes.append(Axis(contiguity, get_power_of_two_divisor(gcd(*starts)), constancy))
    return AxisFacts(tuple(axes))


def broadcast_axes(source: AxisFacts, source_shape: Shape, shape: Shape) -> AxisFacts:
    """Add leading axes to `source`, and stretch its axes of extent 1, to reach `shape`."""
    repeated = [Axis(1, source.element_divisor, get_max_group(each)) for each in shape or (1,)]
    for index in range(-len(source_shape), 0):
        if source_shape[index] != 1:
            repeated[index] = source.axes[index]
    return source.replace_axes(repeated)


def insert_axis(source: AxisFacts, index: int) -> AxisFacts:
    """Insert an axis along which nothing but the divisor of all elements is known."""
    axes = source.axes
    return source.replace_axes((*axes[:index], Axis(1, source.element_divisor), *axes[index:]))


def permute_axes(source: AxisFacts, order: Sequence[int]) -> AxisFacts:
    return source.replace_axes(source.axes[index] for index in order)


def shuffle_elements(source: AxisFacts, shape: Shape) -> AxisFacts:
    """Return the facts of the elements of `source` in any order, with `shape`."""
    return source.replace_axes([Axis(1, source.element_divisor)] * max(len(shape), 1))


def reshape_axes(source: AxisFacts, source_shape: Shape, shape: Shape) -> AxisFacts:
    """Return the facts of the elements of `source` in row-major order, with `shape`."""
    old, new = ([extent for extent in each if extent] for each in (source_shape, shape))
    is_static = len(old) == len(source_shape) > 0 and len(new) == len(shape) > 0
    if not is_static or prod(old) != prod(new):
        return shuffle_elements(source, shape)
    innermost_first = [*zip(source.axes, old, _compute_strides(old), strict=True)][::-1]
    axes = []
    for extent, stride in zip(new, _compute_strides(new), strict=True):
        axis, max_group = Axis(1, source.element_divisor), get_max_group(extent)
        # The number of steps of `stride` that are known to leave the element unchanged.
        constancy = 1
        for old_axis, old_extent, old_stride in innermost_first:
            if old_stride == stride and old_extent > 1:
                axis = old_axis.limit_contiguity(max_group, source.step)
            covered, block = stride * constancy, old_stride * old_axis.constancy
            if covered % old_stride == 0 and block % covered == 0:
                constancy = block // stride
        axes.append(axis._replace(constancy=gcd(constancy, max_group)))
    return source.replace_axes(axes)


def change_step(source: AxisFacts, step: int) -> AxisFacts:
    """Reinterpret the elements of `source` as pointers to `step` bytes, or as integers if 1."""
    axes = source.axes
    if step != source.step:
        axes = tuple(axis.limit_contiguity(1, source.step) for axis in axes)
    return AxisFacts(axes, step)


def _compute_strides(shape: Sequence[int]) -> list[int]:
    return [prod(shape[index + 1 :]) for index in range(len(shape))]
