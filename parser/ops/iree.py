"""IREE's `util`, `hal` and dispatch ops."""

from ..traits import Trait
from .attributes import create_attribute_cursor, parse_dictionary, skip_attribute
from .cursor import Cursor, OpParseError
from .definition import OpDefinition, define_ops
from .dynamic_dims import parse_dynamic_dims, parse_sized_type, parse_sized_types
from .func import define_function_ops, parse_arguments
from .parsed_op import Assumption, ParsedOp
from .shaped import SLICE_ARRAYS
from .syntax import (
    BINARY,
    INDEX,
    parse_arrow_types,
    parse_attributes_and_colon,
    parse_indices,
    parse_integer_attribute,
    parse_mixed_list,
    parse_nullary,
    parse_nullary_index,
    parse_terminator,
    parse_unary,
)
from .tensor import CONVERSION


def _parse_assumption(cursor: Cursor) -> Assumption:
    if cursor.is_at("#") and cursor.parse_name("#", "an assumption") != "#util.int.assumption":
        raise cursor.create_error("an assumption")
    bounds = {}
    for _ in cursor.iterate_list("<", ">"):
        start = cursor.position
        key = cursor.parse_word("'umin', 'umax' or 'udiv'")
        if key not in Assumption._fields:
            raise OpParseError("'umin', 'umax' or 'udiv'", start)
        cursor.expect_token("=")
        bounds[key] = cursor.parse_integer() % 2**64
    return Assumption(**bounds)


def _parse_assumption_rows(cursor: Cursor) -> tuple[Assumption, ...]:
    if cursor.is_at("["):
        return tuple(cursor.parse_enclosed("[", lambda: _parse_assumption(cursor), "]"))
    return (_parse_assumption(cursor),)


def _parse_assume(cursor: Cursor, parsed: ParsedOp) -> None:
    assumed = cursor.parse_separated(lambda: (cursor.parse_value(), _parse_assumption_rows(cursor)))
    parsed.operands, parsed.assumptions = zip(*assumed, strict=True)
    parse_attributes_and_colon(cursor, parsed)
    parsed.operand_types = parsed.result_types = tuple(cursor.parse_types())


def _normalize_assume(cursor: Cursor, parsed: ParsedOp) -> None:
    lists = create_attribute_cursor(cursor, parsed, "assumptions")
    if lists:
        parsed.assumptions = tuple(
            lists.parse_enclosed("[", lambda: _parse_assumption_rows(lists), "]")
        )
    if not len(parsed.assumptions) == len(parsed.operands) == len(parsed.result_types):
        parsed.is_parsed = False


def _parse_barrier(cursor: Cursor, parsed: ParsedOp) -> None:
    parse_terminator(cursor, parsed)
    parsed.result_types = parsed.operand_types


def _parse_ordinal(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = (cursor.parse_value(),)
    cursor.accept_token(",")
    parse_integer_attribute(cursor, parsed, "ordinal")
    parse_nullary(cursor, parsed)
    parsed.operand_types = parsed.result_types


def _parse_workgroup(cursor: Cursor, parsed: ParsedOp) -> None:
    cursor.expect_token("[")
    parse_integer_attribute(cursor, parsed, "dimension")
    cursor.expect_token("]")
    if cursor.accept_keyword("upper_bound"):
        parse_integer_attribute(cursor, parsed, "upper_bound")
    parse_nullary_index(cursor, parsed)


def _parse_constant_load(cursor: Cursor, parsed: ParsedOp) -> None:
    if cursor.accept_token("["):
        parse_integer_attribute(cursor, parsed, "ordinal")
        cursor.expect_token("]")
    while clause := cursor.accept_word():
        cursor.expect_token("(")
        parsed.spans[clause] = skip_attribute(cursor)
        cursor.expect_token(")")
    parse_nullary(cursor, parsed)


def _parse_buffer_view_query(cursor: Cursor, parsed: ParsedOp) -> None:
    cursor.expect_token("<")
    parsed.operands = (cursor.parse_value(),)
    cursor.expect_token(":")
    parsed.operand_types = (cursor.parse_type(),)
    cursor.expect_token(">")
    if cursor.accept_token("["):
        parse_integer_attribute(cursor, parsed, "index")
        cursor.expect_token("]")
    parse_dictionary(cursor, parsed)
    parsed.result_types = (cursor.parse_type() if cursor.accept_token(":") else INDEX,)


def _parse_interface_subspan(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse `layout(…) binding(0) alignment(64) offset(%offset) flags(…) : T{%sizes}`."""
    offset = []
    while not cursor.is_at("attributes") and (clause := cursor.accept_word()):
        cursor.expect_token("(")
        if clause == "offset":
            offset.append(cursor.parse_value())
        else:
            parsed.spans[clause] = skip_attribute(cursor)
        cursor.expect_token(")")
    parse_nullary(cursor, parsed)
    parsed.set_segments(offset, parse_dynamic_dims(cursor))
    parsed.operand_types = (INDEX,) * len(parsed.operands)


def _parse_index_hint(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = (cursor.parse_value(),)
    cursor.expect_token("(")
    skip_attribute(cursor)
    cursor.expect_token(")")
    parse_nullary_index(cursor, parsed)
    parsed.operand_types = parsed.result_types


def _parse_tie_shape(cursor: Cursor, parsed: ParsedOp) -> None:
    parse_unary(cursor, parsed)
    sizes = parse_dynamic_dims(cursor)
    parsed.operands += tuple(sizes)
    parsed.operand_types += (INDEX,) * len(sizes)


def _parse_dispatch_load(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse `%base, offsets = […], sizes = […], strides = […] : T{%dims} -> U`."""
    base, lists = cursor.parse_value(), []
    for name in SLICE_ARRAYS:
        cursor.expect_token(",")
        cursor.expect_keyword(name.removeprefix("static_"))
        cursor.expect_token("=")
        lists.append(parse_mixed_list(cursor, parsed, name))
    parse_attributes_and_colon(cursor, parsed)
    base_type, dims = parse_sized_type(cursor)
    cursor.expect_token("->")
    parsed.set_segments([base], dims, *lists)
    parsed.operand_types = (base_type,) + (INDEX,) * (len(parsed.operands) - 1)
    parsed.result_types = (cursor.parse_type(),)


def _parse_dispatch_workgroups(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse `[%workload](%a) : (T{%n}) -> U{%m} = (%argument: V) {…} count(…) -> (…) {…}`."""
    workload = parse_indices(cursor) if cursor.is_at("[") else []
    passed = cursor.parse_enclosed("(", cursor.parse_value, ")")
    cursor.expect_token(":")
    inputs = parse_sized_types(cursor)
    cursor.expect_token("->")
    results = parse_sized_types(cursor)
    dims = [[dim for each in types for dim in each.dims] for types in (inputs, results)]
    parsed.set_segments(workload, passed, *dims)
    parsed.operand_types = (INDEX,) * len(workload) + tuple(each.text for each in inputs)
    parsed.operand_types += (INDEX,) * sum(map(len, dims))
    parsed.result_types = tuple(each.text for each in results)
    parse_dictionary(cursor, parsed)
    cursor.expect_token("=")
    parse_arguments(cursor, parsed)
    cursor.expect_region()
    if cursor.accept_keyword("count"):
        # The arguments of the second region follow those of the first.
        parsed.literals["first_count_argument"] = len(parsed.arguments)
        parse_arguments(cursor, parsed)
        parse_arrow_types(cursor)
        cursor.expect_region()


_WORKGROUP = OpDefinition(
    _parse_workgroup, traits=(Trait.PURE,), required_attributes=("dimension",)
)
_ORDINAL = OpDefinition(_parse_ordinal, operands="source")
_TIE_SHAPE = OpDefinition(_parse_tie_shape, operands="source sizes*")
_DISPATCH_LOAD = OpDefinition(
    _parse_dispatch_load, operands="base base_dims* offsets* sizes* strides*", has_segments=True
)

DEFINITIONS = {
    **define_function_ops("util"),
    "util.assume.int": OpDefinition(
        _parse_assume,
        operands="values+",
        results="results*",
        traits=(Trait.RANGE_ASSUMPTION,),
        normalize_generic=_normalize_assume,
    ),
    "util.align": BINARY._replace(operation="align_up"),
    "util.optimization_barrier": OpDefinition(
        _parse_barrier, operands="values*", results="results*"
    ),
    **define_ops("hal.interface.workgroup", "id count size", _WORKGROUP),
    **define_ops("flow.dispatch.workgroup", "id count size", _WORKGROUP),
    **define_ops("stream.dispatch.workgroup", "id count size", _WORKGROUP),
    "iree_codegen.index_hint": OpDefinition(_parse_index_hint, operands="source"),
    "iree_codegen.load_from_buffer": CONVERSION,
    "flow.tensor.tie_shape": _TIE_SHAPE,
    "flow.dispatch.tie_shape": _TIE_SHAPE,
    "flow.dispatch.tensor.load": _DISPATCH_LOAD,
    "iree_tensor_ext.dispatch.tensor.load": _DISPATCH_LOAD,
    "flow.dispatch.workgroups": OpDefinition(
        _parse_dispatch_workgroups,
        operands="workload* arguments* argument_dims* result_dims*",
        results="results*",
        has_segments=True,
    ),
    "hal.interface.binding.subspan": OpDefinition(
        _parse_interface_subspan, operands="byte_offset? sizes*", has_segments=True
    ),
    "hal.interface.constant.load": OpDefinition(_parse_constant_load, traits=(Trait.PURE,)),
    **define_ops(
        "hal.buffer_view",
        "dim rank",
        OpDefinition(_parse_buffer_view_query, operands="source", traits=(Trait.PURE,)),
    ),
    "iree_tensor_ext.dispatch.workload.ordinal": _ORDINAL,
    "flow.dispatch.workload.ordinal": _ORDINAL,
    "stream.dispatch.workload.ordinal": _ORDINAL,
}
