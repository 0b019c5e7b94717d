"""The models of all ops, and the dispatch from a node to the builder in its op's model."""

from contextlib import suppress
from functools import partial

from ...parser import Kind, Op, Region, Role, Value, get_symbol_name
from ...parser.ops import get_canonical_name, get_declared_type, get_regions, parse_op, parse_type
from ...parser.ops.range_attributes import RANGE_ATTRIBUTE
from ..graph.nodes import Definition, TransferFunction
from ..solver.build_context import BuildContext, TransferBuilder, UnsupportedOpError
from ..solver.derived import DerivedInteger
from ..solver.dialect_registry import DialectRegistry
from ..transfer.conditions import Unconditional
from . import (
    affine,
    air,
    arith,
    buffers,
    cf,
    circt,
    func,
    gpu,
    iree,
    linalg,
    llvm,
    memref,
    probes,
    scf,
    tensor,
    triton,
    vector,
    vm,
)
from .extents import build_static_value
from .kernels import DIVISIBILITY, apply_scalar_hint
from .model import OpModel
from .pointers import build_assertion
from .ranges import build_range_attribute

MODELS: dict[str, OpModel] = {
    name: model
    for dialect in (
        buffers,
        *(affine, air, arith, circt, func, gpu, iree, linalg, llvm),
        *(memref, probes, scf, tensor, triton, vector, vm),
    )
    for name, model in dialect.MODELS.items()
}
"""The models by canonical op name."""

_EMPTY_MODEL = OpModel()


def get_model(op: Op) -> OpModel:
    """Return the model of `op`, or an empty one if it is not modelled."""
    return MODELS.get(parse_op(op).name, _EMPTY_MODEL)


def _build_value(context: BuildContext) -> TransferFunction | None:
    node = context.node
    if isinstance(node, DerivedInteger):
        return _build_derived_integer(context, node)
    assert isinstance(node, Definition) and node.value is not None
    if RANGE_ATTRIBUTE in node.op.source and (stated := build_range_attribute(context, node.value)):
        return stated
    if DIVISIBILITY in node.op.source:
        return apply_scalar_hint(context, node.value, _run_builder(context, node.value))
    return _run_builder(context, node.value)


def _build_derived_integer(context: BuildContext, node: DerivedInteger) -> TransferFunction:
    value = node.owner.value
    assert value is not None
    type_text = get_declared_type(value)
    value_type = parse_type(node.op, type_text) if type_text else None
    if value_type and (static_value := node.quantity.get_static_value(value_type)) is not None:
        return build_static_value(context, static_value)
    with suppress(UnsupportedOpError):
        if transfer_function := _run_builder(context, value):
            return transfer_function
    return node.quantity.create_default(value_type, context.width)


def _run_builder(context: BuildContext, value: Value) -> TransferFunction | None:
    """Run the builder that the defining op's model has for `value`, or for its derived integer."""
    op, occurrence, number = value
    template, builder = op.template, None
    if template.values[occurrence].role is Role.RESULT:
        context.position = template.results.index((occurrence, number)) if occurrence else number
        model = get_model(op)
        builder = model.build_result
        if context.quantity:
            builder = model.build_derived or tensor.get_default_derived_builder(op)
    elif op.kind is Kind.LABEL:
        context.position, region = occurrence, op.parent
        if op is not region.items[0]:
            return cf.build_block_argument(context) if context.width else None
        if region.op is not None:
            context.op = region.op
            builder = _get_argument_builder(context, get_regions(region.op).index(region))
    elif occurrence in parse_op(op).arguments:
        context.position = parse_op(op).arguments.index(occurrence)
        builder = _get_argument_builder(context, 0)
    else:
        # Whether an unmodelled op binds a name depends on the other definitions of that name.
        context.dependencies.append(op.names[occurrence])
    if builder is None or not context.width:
        return None
    context.point = context.graph.points.get_guard(context.op)
    return builder(context)


def _get_argument_builder(context: BuildContext, region_index: int) -> TransferBuilder | None:
    model = get_model(context.op)
    builders = model.build_derived_arguments if context.quantity else model.build_arguments
    return builders[region_index] if region_index < len(builders) else None


def _build_region_entry(region: Region, context: BuildContext) -> TransferFunction | None:
    op = context.op
    if get_canonical_name(op) == "builtin.module" or get_symbol_name(op):
        return Unconditional()
    context.point = context.graph.points.get_point_before(op)
    context.position = get_regions(op).index(region)
    builder = get_model(op).build_entry
    return builder(context) if builder else None


def _is_conditional(op: Op) -> bool:
    # Looks the model up by name, so that the ops around a queried value need not be parsed.
    return MODELS.get(get_canonical_name(op), _EMPTY_MODEL).is_conditional


REGISTRY = DialectRegistry(
    build_value=_build_value,
    build_block_entry=cf.build_block_entry,
    build_assertion=build_assertion,
    create_entry_builder=lambda region: partial(_build_region_entry, region),
    is_conditional=_is_conditional,
)
