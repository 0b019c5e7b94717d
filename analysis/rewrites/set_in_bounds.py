"""Sets `in_bounds` for the dimensions of a transfer that are proved to stay inside its source."""

from collections.abc import Sequence
from typing import NamedTuple

from ...parser import Op, resolve_valid_use
from ...parser.affine import AffineMap, Dim
from ...parser.ops import Trait, get_affine_structure, parse_op, parse_type, vector_edits
from ..algebra.linear import Linear
from ..dialects.vector import get_lane_shape
from ..session.analysis import Analysis
from ..solver.derived import Extent, get_derived_integer
from ..transfer.masks import LaneCount, covers_lanes, prove_value
from .edit_builder import EditBuilder, LazyFix, format_title

CODE = "set-in-bounds"

_INDEX, _EXTENT = Linear.from_variable(0), Linear.from_variable(1)


class _Dimension(NamedTuple):
    """A dimension of the transferred vector."""

    lane_count: LaneCount
    source_axis: int | None
    """None for a broadcast."""
    is_in_bounds: bool


def may_be_out_of_bounds(op: Op) -> bool:
    """Return whether `op` is a transfer with a dimension that is not marked `in_bounds`."""
    parsed = parse_op(op)
    if Trait.TRANSFER_ACCESS not in parsed.traits or not parsed.is_parsed:
        return False
    # Before `in_bounds`, MLIR had the inverse attribute `masked`.
    return not (all(parsed.get_integers("in_bounds") or (0,)) or parsed.has_attribute("masked"))


def set_in_bounds(analysis: Analysis, op: Op, assumed: bool) -> LazyFix | None:
    """Return the fix that marks the proved dimensions of the transfer `op`, or None."""
    dimensions = [] if op.parse_error else _get_dimensions(op)
    in_bounds = [
        each.is_in_bounds or _prove_in_bounds(analysis, op, each, assumed) for each in dimensions
    ]
    # As in MLIR's folder, a broadcast is marked only together with all other dimensions.
    if all(
        is_proved or each.source_axis is None
        for each, is_proved in zip(dimensions, in_bounds, strict=True)
    ):
        in_bounds = [True] * len(dimensions)
    if in_bounds == [each.is_in_bounds for each in dimensions] or analysis.is_unreachable(op):
        return None

    def write_edits(edit_builder: EditBuilder) -> None:
        edit_builder.replace_text(op, *vector_edits.set_in_bounds(op, in_bounds))

    title = format_title("Set in_bounds to", vector_edits.format_booleans(in_bounds), assumed)
    offsets = op.template.name_start, op.template.name_end
    return LazyFix(title, CODE, op, offsets, write_edits, assumed)


def _get_dimensions(op: Op) -> list[_Dimension]:
    """Return the dimensions of the transfer `op`. Empty if its types or attributes disagree."""
    parsed = parse_op(op)
    vector_types = parsed.get_operand_types("value") or parsed.result_types
    shape = get_lane_shape(parse_type(op, vector_types[0] or ""))
    base = parse_type(op, parsed.get_operand_types("base")[0] or "")
    rank = len(parsed.get_operands("indices"))
    if not shape or base is None or len(base.shape or ()) != rank or base.scalar.kind == "vector":
        return []
    axes: Sequence[int | None] = range(rank)[-len(shape) :]
    if parsed.has_attribute("permutation_map"):
        permutation = get_affine_structure(op, "permutation_map")
        if not isinstance(permutation, AffineMap) or len(permutation.dims) != rank:
            return []
        axes = [each.position if isinstance(each, Dim) else None for each in permutation.results]
    in_bounds: Sequence[int] = (0,) * len(shape)
    if parsed.has_attribute("in_bounds"):
        in_bounds = parsed.get_integers("in_bounds") or ()
    if not len(shape) == len(axes) == len(in_bounds):
        return []
    return list(map(_Dimension, shape, axes, map(bool, in_bounds)))


def _prove_in_bounds(analysis: Analysis, op: Op, dimension: _Dimension, assumed: bool) -> bool:
    """Return whether `0 <= index <= extent - lane count` holds along `dimension`."""
    parsed, axis = parse_op(op), dimension.source_axis
    if axis is None:
        return False
    base = resolve_valid_use(op, parsed.get_operand("base"))
    index = resolve_valid_use(op, parsed.get_operands("indices")[axis])
    if base is None or index is None:
        return False
    width = analysis.index_width
    operands = (
        analysis.get_definition(index).get_at_width(width),
        get_derived_integer(analysis.get_definition(base), Extent(axis), width),
    )
    environment = analysis.get_environment(op, operands, assumed)
    return (
        environment is not None
        and covers_lanes(environment, _EXTENT - _INDEX, operands, dimension.lane_count)
        and prove_value(environment, _INDEX, operands).is_nonnegative
    )
