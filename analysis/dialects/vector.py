"""The `vector` dialect, and the `llvm` ops that its broadcasts are lowered to."""

from collections.abc import Callable, Iterator
from itertools import islice
from math import prod

from ...parser import Op
from ...parser.ops import DYNAMIC, Trait, Type, parse_op, parse_type
from ..algebra.linear import Linear
from ..domains.integers.fixed_width_range import FixedWidthRange, get_bounds
from ..domains.integers.strided_interval import StridedInterval
from ..graph.nodes import Definition, TransferFunction
from ..solver.build_context import (
    BuildContext,
    TransferBuilder,
    UnsupportedOpError,
    require_parsed,
)
from ..transfer.affine import Apply
from ..transfer.lanes import Coordinate, Coordinates, Rearrangement, Splat, Step, VectorScale
from ..transfer.masks import CreateMask, LaneCount, LaneShape, MaskRearrangement
from ..transfer.sources import Copy, Elements, Known
from .model import OpModel

_MAX_INSERTIONS = 64
"""The maximum length of a chain of `vector.insert` ops that is searched."""

_CoordinateMapper = Callable[[BuildContext, LaneShape, LaneShape], Coordinates | None]
"""Returns the source coordinates of the op, given its source shape and its result shape."""


def get_lane_shape(value_type: Type | None) -> LaneShape | None:
    """Return the shape of `value_type`: empty for a scalar, None if it is unknown or dynamic."""
    if value_type is None or value_type.shape is None:
        return () if value_type and value_type.is_integer else None
    scalable = dict(value_type.scalable_dims)
    shape = tuple(
        LaneCount(size or scalable.get(axis, 0), axis in scalable)
        for axis, size in enumerate(value_type.shape)
    )
    return shape if all(lane_count.base for lane_count in shape) else None


def _parse_lane_shape(op: Op, type_text: str | None) -> LaneShape | None:
    return get_lane_shape(parse_type(op, type_text) if type_text else None)


def _require_result_shape(context: BuildContext) -> LaneShape:
    shape = _parse_lane_shape(context.op, context.parsed.result_types[0])
    if shape is None:
        raise UnsupportedOpError
    return shape


def create_elements_builder(count: int | None = 1) -> TransferBuilder:
    """Return a builder that joins the first `count` operands, or all if `count` is None."""

    def build_transfer(context: BuildContext) -> TransferFunction | None:
        occurrences = context.parsed.operands[:count]
        return (
            Elements(*map(context.get_integer, dict.fromkeys(occurrences))) if occurrences else None
        )

    return build_transfer


def build_splat(context: BuildContext) -> TransferFunction:
    """Build an op whose lanes all equal its first operand, a scalar."""
    return Splat(context.get_integer(context.parsed.operands[0]))


def build_rearrangement(context: BuildContext) -> TransferFunction:
    """Build an op whose lanes each equal some lane of its first operand."""
    return Rearrangement(context.get_integer(context.parsed.operands[0]))


def _build_mapped_lanes(
    context: BuildContext, map_coordinates: _CoordinateMapper
) -> TransferFunction:
    op, parsed = context.op, context.parsed
    source = context.get_integer(parsed.operands[0])
    source_shape = _parse_lane_shape(op, parsed.operand_types[0])
    shape = _parse_lane_shape(op, parsed.result_types[0])
    if source_shape is None or shape is None:
        return Rearrangement(source)
    coordinates = map_coordinates(context, source_shape, shape)
    if coordinates is None or len(coordinates) != len(source_shape):
        return Rearrangement(source)
    if context.width == 1:
        return MaskRearrangement(source, coordinates, shape)
    return Rearrangement(source, coordinates)


def build_broadcast(context: BuildContext) -> TransferFunction:
    """Build an op that adds leading dimensions to its operand and stretches its unit ones."""
    source_type = parse_type(context.op, context.parsed.operand_types[0] or "")
    if source_type is not None and source_type.is_integer:
        return build_splat(context)
    return _build_mapped_lanes(context, _map_broadcast)


def _map_broadcast(context: BuildContext, source: LaneShape, result: LaneShape) -> Coordinates:
    axes = range(len(result))[len(result) - len(source) :]
    return tuple(
        Coordinate(axis if size == result[axis] else None)
        for size, axis in zip(source, axes, strict=False)
    )


def build_reshape(context: BuildContext) -> TransferFunction:
    """Build an op that keeps the row-major order of the lanes of its operand."""
    return _build_mapped_lanes(context, _map_reshape)


def _map_reshape(context: BuildContext, source: LaneShape, result: LaneShape) -> Coordinates | None:
    """Return the coordinates of a reshape that only adds and removes unit dimensions."""
    unit = LaneCount(1)
    if [size for size in source if size != unit] != [size for size in result if size != unit]:
        return None
    axes = (axis for axis, size in enumerate(result) if size != unit)
    return tuple(Coordinate(None if size == unit else next(axes)) for size in source)


def _map_transpose(
    context: BuildContext, source: LaneShape, result: LaneShape
) -> Coordinates | None:
    permutation = context.parsed.get_integers("permutation") or ()
    if sorted(permutation) != list(range(len(result))):
        return None
    return tuple(Coordinate(permutation.index(axis)) for axis in range(len(result)))


def _map_strided_slice(
    context: BuildContext, source: LaneShape, result: LaneShape
) -> Coordinates | None:
    offsets, strides = map(context.parsed.get_integers, ("offsets", "strides"))
    if offsets is None or strides is None or set(strides) - {1}:
        return None
    return tuple(map(Coordinate, range(len(result)), offsets + (0,) * len(result)))


def _map_extract(context: BuildContext, source: LaneShape, result: LaneShape) -> Coordinates | None:
    position = context.parsed.get_integers("static_position")
    indices = context.get_indices(context.parsed.get_operands("position"))
    if position is None or position.count(DYNAMIC) != len(indices):
        return None
    leading = [
        Coordinate(None, 0, (indices.pop(0),)) if entry == DYNAMIC else Coordinate(None, entry)
        for entry in position
    ]
    return (*leading, *map(Coordinate, range(len(result))))


def _walk_insertions(
    context: BuildContext, vector: Definition
) -> Iterator[tuple[tuple[int, ...], Op]]:
    """Yield the static position and op of each insertion that built `vector`, last first."""
    for _ in range(_MAX_INSERTIONS):
        op = vector.op
        if vector.value is None or parse_op(op).name != "vector.insert" or op.has_parse_error:
            return
        position = parse_op(op).get_integers("static_position")
        if not parse_op(op).is_parsed or not position or min(position) < 0:
            return
        yield position, op
        vector = context.get_value(parse_op(op).get_operand("base"), op)


def _get_inserted_value(context: BuildContext, insertion: Op) -> Definition:
    return context.get_integer(parse_op(insertion).get_operand("value"), op=insertion)


def _build_extract(context: BuildContext) -> TransferFunction:
    position = context.parsed.get_integers("static_position") or ()
    source = context.get_value(context.parsed.operands[0])
    for inserted_position, insertion in _walk_insertions(context, source):
        if len(inserted_position) != len(position) or min(position) < 0:
            break
        if inserted_position == position:
            return Copy(_get_inserted_value(context, insertion))
    return _build_mapped_lanes(context, _map_extract)


def _build_insert(context: BuildContext) -> TransferFunction | None:
    """Join the inserted values alone if a chain of insertions overwrites every lane."""
    assert isinstance(context.node, Definition)
    rank = len(context.parsed.get_integers("static_position") or ())
    leading = (_parse_lane_shape(context.op, context.parsed.result_types[0]) or ())[:rank]
    count = prod(size.base for size in leading)
    if leading and count <= _MAX_INSERTIONS and not any(size.is_scalable for size in leading):
        insertions = {
            position: insertion
            for position, insertion in islice(_walk_insertions(context, context.node), count)
            if len(position) == len(leading)
            and all(index < size.base for index, size in zip(position, leading, strict=True))
        }
        if len(insertions) == count:
            values = (_get_inserted_value(context, each) for each in insertions.values())
            return Elements(*dict.fromkeys(values))
    return _build_pair(context)


def _build_shuffle(context: BuildContext) -> TransferFunction | None:
    """Recognize a lowered broadcast: an insertion into lane 0, then a shuffle of that lane."""
    if set(context.parsed.get_integers("mask") or ()) != {0}:
        return _build_pair(context)
    insertion = context.get_value(context.parsed.get_operand("lhs")).op
    if parse_op(insertion).name == "llvm.insertelement":
        position = context.get_value(require_parsed(insertion).get_operand("position"), insertion)
        constant = parse_op(position.op)
        if Trait.CONSTANT in constant.traits and constant.get_integer("value") == 0:
            return Splat(_get_inserted_value(context, insertion))
    return build_rearrangement(context)


def build_step_range(context: BuildContext, start: int, count: int, note: str) -> TransferFunction:
    """Build a 1-D value of `count` consecutive integers from `start`. `note` gives the reason."""
    fact = StridedInterval.from_bounds(1, 0, start, start + count - 1)
    if fact is None:
        raise UnsupportedOpError
    value_range = FixedWidthRange.from_wrapped(context.width, fact)
    is_exact = get_bounds(value_range.signed) == get_bounds(fact)
    return (Step if is_exact else Known)(value_range, note)


def _build_step(context: BuildContext) -> TransferFunction | None:
    shape = _require_result_shape(context)
    if len(shape) != 1:
        return None
    count = 2 ** (context.graph.index_width - 1) if shape[0].is_scalable else shape[0].base
    return build_step_range(context, 0, count, "`vector.step` counts its lanes")


def _build_create_mask(context: BuildContext) -> TransferFunction | None:
    # A 0-D mask has one lane and one operand.
    shape = _require_result_shape(context) or (LaneCount(1),)
    bounds = context.get_indices(context.parsed.operands)
    return CreateMask(shape, *bounds) if len(bounds) == len(shape) and context.width == 1 else None


def _build_constant_mask(context: BuildContext) -> TransferFunction | None:
    shape = _require_result_shape(context) or (LaneCount(1),)
    sizes = context.parsed.get_integers("mask_dim_sizes") or ()
    if len(sizes) != len(shape) or context.width != 1:
        return None
    bounds = []
    for size, lane_count in zip(sizes, shape, strict=True):
        bounds.append(context.create_constant(size))
        if lane_count.is_scalable and size:
            # The size is multiplied by vscale, and MLIR accepts only the full size.
            if size != lane_count.base:
                return None
            bounds[-1] = _create_scalable_size(context, size)
    return CreateMask(shape, *bounds)


def _create_scalable_size(context: BuildContext, base: int) -> Definition:
    """Create an `index` node for `base * vscale`."""
    scale = context.create_implicit_value(_create_vector_scale(context.graph.index_width))
    size = Apply(Linear.from_variable(0) * base, context.graph.index_width, scale)
    return context.create_implicit_value(size)


def _create_vector_scale(width: int) -> VectorScale:
    value_range = FixedWidthRange.from_wrapped(
        width, StridedInterval(1, 0, 1, 2 ** (width - 1) - 1)
    )
    return VectorScale(value_range, "`vector.vscale` promises no more")


_build_pair = create_elements_builder(2)

MODELS: dict[str, OpModel] = {
    "vector.broadcast": OpModel(build_broadcast),
    "vector.splat": OpModel(build_splat),
    "vector.shape_cast": OpModel(build_reshape),
    "vector.transpose": OpModel(lambda context: _build_mapped_lanes(context, _map_transpose)),
    "vector.extract": OpModel(_build_extract),
    "vector.extractelement": OpModel(build_rearrangement),
    "vector.extract_strided_slice": OpModel(
        lambda context: _build_mapped_lanes(context, _map_strided_slice)
    ),
    "vector.to_elements": OpModel(build_rearrangement),
    "vector.insert": OpModel(_build_insert),
    "vector.insert_strided_slice": OpModel(_build_pair),
    "vector.shuffle": OpModel(_build_pair),
    "vector.from_elements": OpModel(create_elements_builder(None)),
    "vector.step": OpModel(_build_step),
    "vector.vscale": OpModel(lambda context: _create_vector_scale(context.width)),
    "vector.create_mask": OpModel(_build_create_mask),
    "vector.constant_mask": OpModel(_build_constant_mask),
    "llvm.extractelement": OpModel(build_rearrangement),
    "llvm.insertelement": OpModel(_build_pair),
    "llvm.shufflevector": OpModel(_build_shuffle),
}
