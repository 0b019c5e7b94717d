"""The `affine` dialect."""

from functools import reduce
from operator import mul

from ...parser.affine import AffineMap, IntegerSet
from ...parser.ops import get_affine_operands, get_affine_structure
from ..algebra.linear import Linear, LinearError, linearize_constraints, linearize_results
from ..domains.integers.fixed_width_range import FixedWidthRange
from ..domains.integers.strided_interval import ANY, StridedInterval
from ..graph.nodes import Definition, TransferFunction
from ..solver.build_context import BuildContext, TransferBuilder, UnsupportedOpError
from ..transfer.affine import Apply, MinMax, OuterIndex
from ..transfer.conditions import Satisfies
from ..transfer.loops import Induction
from ..transfer.sources import AssumedRange, Known
from .model import OpModel
from .scf import build_carried_value, build_if_result, build_loop_entry

_MAX_RANK = 64
_DISJOINT = "`disjoint` keeps it below its extent"
_IDENTITY = (Linear.from_variable(0),)


def _get_map_operands(
    context: BuildContext, name: str, structure: AffineMap | IntegerSet
) -> list[Definition]:
    occurrences = get_affine_operands(context.op, name)
    if not context.parsed.is_parsed or len(occurrences) != structure.operand_count:
        raise UnsupportedOpError
    return context.get_indices(occurrences)


def _get_map_results(
    context: BuildContext, name: str
) -> tuple[tuple[Linear, ...], list[Definition]]:
    affine_map = get_affine_structure(context.op, name)
    if not isinstance(affine_map, AffineMap):
        raise UnsupportedOpError
    results = linearize_results(affine_map)
    if not results or None in results:
        raise UnsupportedOpError
    return results, _get_map_operands(context, name, affine_map)  # type: ignore[return-value]


def _build_apply(context: BuildContext) -> TransferFunction | None:
    results, operands = _get_map_results(context, "map")
    return Apply(results[0], context.width, *operands) if len(results) == 1 else None


def _create_min_max_builder(is_min: bool) -> TransferBuilder:
    def build_transfer(context: BuildContext) -> TransferFunction:
        results, operands = _get_map_results(context, "map")
        return MinMax(is_min, results, context.width, *operands)

    return build_transfer


def _build_bound(context: BuildContext, side: str, group: slice = slice(None)) -> Definition:
    """Return the maximum of the lower bounds, or the minimum of the upper bounds, in `group`."""
    results, operands = _get_map_results(context, f"{side}Map")
    results, width = results[group], context.graph.index_width
    if not results:
        raise UnsupportedOpError
    if results == _IDENTITY:
        return operands[0]
    if len(results) > 1:
        return context.create_implicit_value(
            MinMax(side.startswith("upper"), results, width, *operands)
        )
    if results[0].terms:
        return context.create_implicit_value(Apply(results[0], width, *operands))
    return _build_constant(context, results[0].offset)


def _build_constant(context: BuildContext, value: int | None) -> Definition:
    value_range = value is not None and FixedWidthRange.from_signed(
        context.graph.index_width, StridedInterval.from_constant(value)
    )
    if not value_range:
        raise UnsupportedOpError
    return context.create_implicit_value(Known(value_range))


def _build_for_induction(context: BuildContext) -> Induction:
    step = _build_constant(context, context.parsed.get_integer("step"))
    return Induction(_build_bound(context, "lowerBound"), _build_bound(context, "upperBound"), step)


def _build_for_argument(context: BuildContext) -> TransferFunction | None:
    if context.position == 0:
        return _build_for_induction(context) if context.is_index else None
    context.position -= 1
    return build_carried_value(
        context, _build_for_induction(context), context.parsed.segments[2], is_result=False
    )


def _build_for_result(context: BuildContext) -> TransferFunction:
    return build_carried_value(
        context, _build_for_induction(context), context.parsed.segments[2], is_result=True
    )


def _build_parallel_argument(context: BuildContext) -> TransferFunction | None:
    position, steps = context.position, context.parsed.get_integers("steps") or ()
    bounds = []
    for side in ("lowerBounds", "upperBounds"):
        groups = context.parsed.get_integers(f"{side}Groups") or ()
        if not (position < len(groups) == len(steps) and context.is_index):
            return None
        start = sum(groups[:position])
        bounds.append(_build_bound(context, side, slice(start, start + groups[position])))
    return Induction(bounds[0], bounds[1], _build_constant(context, steps[position]))


def _build_parallel_entry(context: BuildContext) -> TransferFunction:
    return build_loop_entry(context, len(context.parsed.get_integers("steps") or ()))


def _build_if_entry(context: BuildContext) -> TransferFunction | None:
    condition = get_affine_structure(context.op, "condition")
    if not isinstance(condition, IntegerSet):
        return None
    constraints = linearize_constraints(condition)
    linear_constraints = tuple(
        (value, is_equality) for value, is_equality in constraints if value is not None
    )
    if len(linear_constraints) < len(constraints):
        return None
    return Satisfies(
        linear_constraints,
        context.position == 0,
        *_get_map_operands(context, "condition", condition),
    )


def _get_basis(context: BuildContext, occurrences: tuple[int, ...], rank: int) -> list[Definition]:
    """Return the innermost `rank - 1` basis elements. The outermost one is only a hint."""
    count = len(context.parsed.get_integers("static_basis") or ())
    if count not in (rank, rank - 1) or rank > _MAX_RANK or not context.is_index:
        raise UnsupportedOpError
    return [
        context.get_mixed_element("static_basis", occurrences, axis)
        for axis in range(count - rank + 1, count)
    ]


def _linearize_extents(basis: list[Definition], first: int) -> list[Linear]:
    """Return `basis[i]` as a constant if it is a literal, and else as variable `first + i`."""
    extents = []
    for number, extent in enumerate(basis, first):
        transfer_function = extent.transfer_function if extent.builder is None else None
        value = (
            transfer_function.value_state.value_range.signed.value
            if isinstance(transfer_function, Known)
            else None
        )
        extents.append(
            Linear.from_variable(number) if value is None else Linear.from_constant(value)
        )
    return extents


def _build_delinearize(context: BuildContext) -> TransferFunction | None:
    linear, *dynamic = context.parsed.operands
    position = context.position
    basis = _get_basis(context, tuple(dynamic), len(context.op.template.results))
    extents = _linearize_extents(basis, 1)
    try:
        digit = Linear.from_variable(0).floordiv(
            reduce(mul, extents[position:], Linear.from_constant(1))
        )
        digit = digit.mod(extents[position - 1]) if position else digit
    except LinearError:
        return None
    return Apply(digit, context.width, context.get_integer(linear), *basis)


def _bound_outer_index(context: BuildContext, index: Definition, rank: int) -> Definition:
    """Return `index` below the static outer bound of a `disjoint` op. It may be negative."""
    basis = context.parsed.get_integers("static_basis") or ()
    if len(basis) != rank or basis[0] <= 0:
        return index
    fact = StridedInterval(1, 0, None, basis[0] - 1)
    stated_range = FixedWidthRange.from_signed(context.width, fact)
    if stated_range is None:
        return index
    return context.create_implicit_value(
        OuterIndex(index, stated_range, _DISJOINT, assumes_nonnegative=True)
    )


def _build_linearize(context: BuildContext) -> TransferFunction | None:
    digits, dynamic = context.parsed.segments
    basis = _get_basis(context, dynamic, len(digits))
    operands = context.get_indices(digits)
    if context.parsed.has_attribute("disjoint"):
        operands[0] = _bound_outer_index(context, operands[0], len(digits))
    total = Linear.from_variable(0)
    try:
        for number, extent in enumerate(_linearize_extents(basis, len(digits)), 1):
            total = total * extent + Linear.from_variable(number)
            if context.parsed.has_attribute("disjoint"):
                last = extent.offset - 1 if extent.value else None
                stated_range = FixedWidthRange.from_signed(
                    context.width, StridedInterval.from_bounds(1, 0, 0, last) or ANY
                )
                transfer_function = AssumedRange(
                    operands[number],
                    stated_range or FixedWidthRange.create_unknown(context.width),
                    _DISJOINT,
                )
                operands[number] = context.create_implicit_value(transfer_function)
    except LinearError:
        return None
    return Apply(total, context.width, *operands, *basis)


MODELS: dict[str, OpModel] = {
    "affine.apply": OpModel(_build_apply),
    "affine.min": OpModel(_create_min_max_builder(is_min=True)),
    "affine.max": OpModel(_create_min_max_builder(is_min=False)),
    "affine.delinearize_index": OpModel(_build_delinearize),
    "affine.linearize_index": OpModel(_build_linearize),
    "affine.for": OpModel(
        _build_for_result, (_build_for_argument,), build_loop_entry
    ).forward_derived(),
    "affine.parallel": OpModel(
        build_arguments=(_build_parallel_argument,), build_entry=_build_parallel_entry
    ),
    "affine.if": OpModel(
        build_if_result, build_entry=_build_if_entry, is_conditional=True
    ).forward_derived(),
}
