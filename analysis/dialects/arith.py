"""The `arith` and `index` dialects, and the integer ops of `math`."""

from collections.abc import Callable
from functools import lru_cache, reduce

from ...parser.ops import (
    DEFINITIONS,
    PREDICATES,
    ParsedOp,
    get_canonical_name,
    get_definition,
    get_dialect,
    parse_type,
)
from ..domains.integers import operations
from ..domains.integers.fixed_width_range import FixedWidthRange, get_bounds
from ..domains.integers.operations import Flags
from ..graph.nodes import TransferFunction
from ..solver.build_context import BuildContext, TransferBuilder, UnsupportedOpError
from ..transfer.comparisons import Compare, Select
from ..transfer.lane_comparison import LaneCompare
from ..transfer.lanes import Step
from ..transfer.operations import Binary, Cast, Unary
from ..transfer.sources import Known
from .extents import build_selected_integer
from .kernels import create_binary
from .lowered import match_lowered_division
from .model import Fold, FoldKind, OpModel
from .vector import get_lane_shape

_UNIT_FLAGS = {"isExact": Flags.EXACT, "isDisjoint": Flags.DISJOINT, "nonNeg": Flags.NNEG}


@lru_cache(4096)
def _get_flags(parsed: ParsedOp) -> Flags:
    flags = Flags.NONE
    for name in parsed.get_flags("overflowFlags") & {"nsw", "nuw"}:
        flags |= Flags[name.upper()]
    for name, flag in _UNIT_FLAGS.items():
        if parsed.has_attribute(name):
            flags |= flag
    return flags


def build_constant(context: BuildContext) -> TransferFunction | None:
    return _build_literal(context.parsed, context.width)


@lru_cache(4096)
def _build_literal(parsed: ParsedOp, width: int) -> TransferFunction | None:
    elements = parsed.get_integers("value")
    if not elements:
        return None
    value_range = reduce(
        FixedWidthRange.join, [FixedWidthRange.from_constant(width, each) for each in set(elements)]
    )
    low, high = get_bounds(value_range.signed)
    is_step = 1 < len(elements) == high - low + 1 and elements == tuple(range(low, high + 1))
    return Step(value_range) if is_step else Known(value_range)


def _create_binary_builder(operation: str) -> TransferBuilder:
    def build_transfer(context: BuildContext) -> TransferFunction:
        parsed = context.parsed
        lhs, rhs = map(context.get_integer, parsed.operands)
        return create_binary(context, operation, lhs, rhs, _get_flags(parsed))

    return build_transfer


def _create_unary_builder(
    function: Callable[[FixedWidthRange], FixedWidthRange],
) -> TransferBuilder:
    return lambda context: Unary(function, context.get_integer(context.parsed.operands[0]))


def _create_cast_builder(is_signed: bool) -> TransferBuilder:
    return lambda context: Cast(
        context.get_operand(0), context.width, is_signed, _get_flags(context.parsed)
    )


def _build_compare(context: BuildContext) -> TransferFunction:
    predicate, lhs, rhs = (
        context.parsed.get_word("predicate"),
        context.get_operand(0),
        context.get_operand(1),
    )
    if predicate not in PREDICATES or lhs.width != rhs.width or context.width != 1:
        raise UnsupportedOpError
    type_text = next(iter(context.parsed.result_types), None)
    if type_text not in (None, "i1") and (
        shape := get_lane_shape(parse_type(context.op, type_text))
    ):
        return LaneCompare(predicate, lhs, rhs, shape)
    return Compare(predicate, lhs, rhs)


def _build_select(context: BuildContext) -> TransferFunction:
    occurrences = context.parsed.operands
    condition, arms = (
        context.get_integer(occurrences[0], 1),
        tuple(map(context.get_integer, occurrences[1:])),
    )
    # Recognize a min or max that was lowered to a comparison and a select.
    is_comparison = get_definition(get_canonical_name(condition.op)).operation == "cmp"
    comparison = context.get_transfer_function(condition) if is_comparison else None
    if isinstance(comparison, Compare) and len(comparison.predicate) == 3:
        context.dependencies.append(condition)
        is_less, sign = comparison.predicate[1] == "l", comparison.predicate[0]
        if comparison.operands in (arms, arms[::-1]):
            kind = "min" if is_less == (comparison.operands == arms) else "max"
            return Binary(kind + sign, arms[0], arms[1], Flags.NONE, context.is_index)
    return match_lowered_division(context) or Select(condition, *arms)


def _create_extended_builder(low: str, high: str) -> TransferBuilder:
    """Return a builder that applies the operation `low` for result 0 and `high` for result 1."""

    def build_transfer(context: BuildContext) -> TransferFunction:
        operation = high if context.position else low
        return Binary(
            operation, context.get_operand(0), context.get_operand(1), Flags.NONE, is_index=False
        )

    return build_transfer


_BUILDERS: dict[str, TransferBuilder] = {
    **{operation: _create_binary_builder(operation) for operation in operations.BINARY_OPERATIONS},
    "cmp": _build_compare,
    "select": _build_select,
    "casts": _create_cast_builder(is_signed=True),
    "castu": _create_cast_builder(is_signed=False),
    "abs": _create_unary_builder(operations.compute_absolute),
    "ctpop": _create_unary_builder(operations.count_ones),
    "ctlz": _create_unary_builder(operations.count_leading_zeros),
    "cttz": _create_unary_builder(operations.count_trailing_zeros),
    "addu_extended": _create_extended_builder("add", "add_carry"),
    "muls_extended": _create_extended_builder("mul", "mul_high_signed"),
    "mulu_extended": _create_extended_builder("mul", "mul_high_unsigned"),
}

_FOLDS = {
    "mins": Fold(FoldKind.EXTREMUM, "sle"),
    "maxs": Fold(FoldKind.EXTREMUM, "sge"),
    "minu": Fold(FoldKind.EXTREMUM, "ule"),
    "maxu": Fold(FoldKind.EXTREMUM, "uge"),
    "rems": Fold(FoldKind.REMAINDER, "slt"),
    "remu": Fold(FoldKind.REMAINDER, "ult"),
    "cmp": Fold(),
    "select": Fold(FoldKind.SELECT),
}


def create_operation_models(*dialects: str, is_foldable: bool = False) -> dict[str, OpModel]:
    """Return a model for each op of `dialects` whose definition names an integer `operation`."""
    return {
        name: OpModel(
            _BUILDERS[operation],
            fold=_FOLDS.get(operation) if is_foldable else None,
            build_derived=build_selected_integer if operation == "select" else None,
        )
        for name, definition in DEFINITIONS.items()
        if (operation := definition.operation) and get_dialect(name) in dialects
    }


MODELS: dict[str, OpModel] = {
    **create_operation_models("arith", "index", "math", is_foldable=True),
    "arith.constant": OpModel(build_constant),
    "index.constant": OpModel(build_constant),
    "index.bool.constant": OpModel(build_constant),
    "index.sizeof": OpModel(
        lambda context: Known(
            FixedWidthRange.from_constant(context.width, context.width),
            "that is the `indexWidth` setting",
        )
    ),
}
