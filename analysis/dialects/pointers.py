"""The addresses in pointers: their sources, `getelementptr`, casts, and promises of alignment."""

from ...parser.ops import DYNAMIC, Trait, Type, get_declared_type, parse_type
from ..algebra.linear import Linear
from ..domains.integers.fixed_width_range import FixedWidthRange
from ..domains.integers.operations import Flags
from ..graph.nodes import Definition, TransferFunction
from ..solver.build_context import BuildContext, TransferBuilder, UnsupportedOpError
from ..solver.derived import get_derived_integer
from ..transfer.addresses import (
    AddressConversion,
    AddressTerm,
    AlignmentAssumption,
    create_congruent_range,
)
from ..transfer.operations import Cast
from ..transfer.sources import Copy, Known
from . import cf, func
from .addresses import (
    ADDRESS,
    BASE_ADDRESS,
    Variables,
    build_aligned_address,
    build_allocation_address,
    build_global_address,
    create_address_sum,
)
from .data_layout import (
    find_pointer_width,
    get_byte_size,
    get_field_offset,
    get_least_alignment,
    is_default_pointer,
)
from .model import OpModel
from .views import build_converted_address, get_owner, get_source_layout

_ONE = Linear.from_constant(1)


def get_address(pointer: Definition, index_width: int) -> Definition:
    """Return the node of the byte address in `pointer`, or in each of its elements."""
    return get_derived_integer(pointer, ADDRESS, index_width)


def create_address_model(builder: TransferBuilder) -> OpModel:
    """Return the model of an op whose result is a pointer with the address that `builder` gives."""
    return OpModel(
        build_derived=lambda context: builder(context) if context.quantity == ADDRESS else None
    )


def _require_type(context: BuildContext, type_text: str | None) -> Type:
    parsed = parse_type(context.op, type_text) if type_text else None
    if parsed is None:
        raise UnsupportedOpError
    return parsed


def _get_indexed_type(context: BuildContext) -> Type | None:
    """Return the type that the first index of a `getelementptr` counts."""
    parsed = context.parsed
    if span := parsed.get_span("elem_type"):
        return _require_type(context, parsed.text[span[0] : span[1]])
    return _require_type(context, parsed.operand_types[0]).scalar.pointee


def _get_pointer_width(context: BuildContext) -> int:
    return find_pointer_width(context.op) or context.graph.index_width


def _build_alloca_address(context: BuildContext) -> TransferFunction | None:
    if stated := build_allocation_address(context):
        return stated
    span = context.parsed.get_span("elem_type")
    element = _require_type(context, span and context.parsed.text[span[0] : span[1]])
    alignment = get_least_alignment(element, _get_pointer_width(context))
    return build_aligned_address(context, alignment, "its element type is aligned so")


def _build_element_pointer(context: BuildContext) -> TransferFunction | None:
    parsed, element = context.parsed, _get_indexed_type(context)
    indices = parsed.get_integers("rawConstantIndices") or ()
    if element is None or indices.count(DYNAMIC) != len(parsed.operands) - 1:
        return None
    variables = Variables([context.get_derived(parsed.get_operand("base"))])
    dynamic = (context.get_operand(position) for position in range(1, len(parsed.operands)))
    terms, aggregate = [], Type("other", members=(element,), length=0)
    pointer_width = _get_pointer_width(context)
    for entry in indices:
        is_packed = aggregate.is_packed
        if aggregate.length is not None or len(aggregate.shape or ()) == 1:
            is_dynamic, aggregate = entry == DYNAMIC, aggregate.element or aggregate.members[0]
            index = variables.get_variable(next(dynamic)) if is_dynamic else _ONE * entry
            stride = get_byte_size(aggregate, pointer_width)
        elif 0 <= entry < len(aggregate.members):
            index, stride = _ONE, get_field_offset(aggregate, entry, pointer_width)
            aggregate = aggregate.members[entry]
        else:
            return None
        if stride is None:
            divisor = 1 if is_packed else get_least_alignment(aggregate, pointer_width)
            unknown = Known(
                create_congruent_range(context.width, divisor),
                "the size of the element depends on the target",
            )
            terms.append(
                AddressTerm(index, variables.get_variable(context.create_implicit_value(unknown)))
            )
        else:
            terms.append(AddressTerm(index, _ONE * stride))
    return create_address_sum(variables, terms)


def _build_integer_from_pointer(context: BuildContext) -> TransferFunction:
    address = context.get_derived(context.parsed.operands[0], ADDRESS)
    return Cast(address, context.width, False, Flags.NONE)


def _build_pointer_from_integer(context: BuildContext) -> TransferFunction:
    integer = context.get_operand(0)
    if _is_index_sized_pointer(context):
        return Cast(integer, context.width, False, Flags.NONE)
    return AddressConversion(integer, context.width)


def _build_bitcast(context: BuildContext) -> TransferFunction | None:
    is_pointer = _require_type(context, context.parsed.operand_types[0]).scalar.is_pointer
    return Copy(context.get_derived(context.parsed.operands[0])) if is_pointer else None


def _build_null(context: BuildContext) -> TransferFunction | None:
    """In another address space the null pointer need not be 0."""
    if not _is_index_sized_pointer(context):
        return None
    return Known(FixedWidthRange.from_constant(context.width, 0), "it is the null pointer")


def _is_index_sized_pointer(context: BuildContext) -> bool:
    """Return whether the result is in the default address space, and wraps like an `index`."""
    pointer = _require_type(context, context.parsed.result_types[0]).scalar
    return is_default_pointer(pointer) and _get_pointer_width(context) == context.width


def _create_function_model(model: OpModel) -> OpModel:
    """Return `model`, in which a pointer argument also has the alignment that it declares."""

    def build_argument(context: BuildContext) -> TransferFunction | None:
        alignments, position = context.parsed.argument_divisibility, context.position
        if context.quantity == ADDRESS and position < len(alignments) and alignments[position]:
            value = get_owner(context).value
            if _require_type(context, value and get_declared_type(value)).is_pointer:
                return build_aligned_address(context, alignments[position], "its attribute says so")
        return model.build_derived_arguments[0](context)

    return model._replace(build_derived_arguments=(build_argument,))


def build_assertion(context: BuildContext) -> TransferFunction:
    """Build the point after an assertion, which may also promise that addresses are aligned."""
    parsed = context.parsed
    if Trait.ALIGNMENT_ASSUMPTION in parsed.traits:
        context.point = context.graph.points.get_point_before(context.op)
        source = get_source_layout(context)
        alignment = context.create_constant(parsed.get_integer("alignment") or 1)
        promises = [source.get_node(ADDRESS), alignment]
        if source.memref_type.offset == 0:
            promises += (source.get_node(BASE_ADDRESS), alignment)
        true = context.create_constant(1)
        return AlignmentAssumption(true, *promises)
    assertion, promises = cf.build_assertion(context), []
    occurrences = parsed.get_integers("align_operands") or ()
    for pointer, size in zip(occurrences[::2], occurrences[1::2], strict=True):
        promises += (
            context.get_derived(pointer, ADDRESS),
            context.get_operand(parsed.operands.index(size)),
        )
    return AlignmentAssumption(assertion.operands[0], *promises) if promises else assertion


MODELS: dict[str, OpModel] = {
    **{
        name: _create_function_model(model)
        for name, model in func.MODELS.items()
        if model.build_derived_arguments
    },
    "llvm.getelementptr": create_address_model(_build_element_pointer),
    "llvm.ptrtoint": OpModel(_build_integer_from_pointer),
    "llvm.inttoptr": create_address_model(_build_pointer_from_integer),
    "llvm.bitcast": create_address_model(_build_bitcast),
    "llvm.addrspacecast": create_address_model(build_converted_address),
    "rocdl.make.buffer.rsrc": create_address_model(build_converted_address),
    "llvm.alloca": create_address_model(_build_alloca_address),
    "llvm.mlir.addressof": create_address_model(build_global_address),
    "llvm.mlir.zero": create_address_model(_build_null),
    "llvm.mlir.null": create_address_model(_build_null),
}
