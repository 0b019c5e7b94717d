"""The syntax that the `tensor`, `memref` and `vector` dialects share, and its `tensor` ops."""

from ..traits import Trait
from .attributes import parse_dictionary
from .cursor import Cursor
from .definition import OpDefinition
from .parsed_op import ParsedOp
from .syntax import (
    CAST,
    INDEX,
    parse_attributes_and_colon,
    parse_indices,
    parse_mixed_list,
    parse_nullary,
    parse_operand_pair,
)
from .type_text import get_element_type, split_shaped

SLICE_ARRAYS = ("static_offsets", "static_sizes", "static_strides")


def _parse_dim(cursor: Cursor, parsed: ParsedOp) -> None:
    parse_dictionary(cursor, parsed)
    parsed.operands = parse_operand_pair(cursor)
    parse_attributes_and_colon(cursor, parsed)
    parsed.operand_types = (cursor.parse_type(), INDEX)
    parsed.result_types = (INDEX,)


def _parse_rank(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = (cursor.parse_value(),)
    parse_attributes_and_colon(cursor, parsed)
    parsed.operand_types = (cursor.parse_type(),)
    parsed.result_types = (INDEX,)


def _parse_empty(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = tuple(cursor.parse_enclosed("(", cursor.parse_value, ")"))
    parsed.operand_types = (INDEX,) * len(parsed.operands)
    parse_nullary(cursor, parsed)


def parse_splat(cursor: Cursor, parsed: ParsedOp) -> None:
    element = cursor.parse_value()
    sizes = parse_indices(cursor) if cursor.is_at("[") else []
    parse_attributes_and_colon(cursor, parsed)
    type_text = cursor.parse_type()
    parsed.operands = (element, *sizes)
    parsed.operand_types = (get_element_type(type_text),) + (INDEX,) * len(sizes)
    parsed.result_types = (type_text,)


def _parse_from_elements(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = tuple(cursor.parse_values())
    parse_attributes_and_colon(cursor, parsed)
    type_text = cursor.parse_type()
    parsed.operand_types = (get_element_type(type_text),) * len(parsed.operands)
    parsed.result_types = (type_text,)


def parse_element_access(cursor: Cursor, parsed: ParsedOp) -> str:
    """Add `%shaped[%i, %j] : T` to the operands, and return T."""
    shaped = cursor.parse_value()
    subscripts = parse_indices(cursor)
    parse_attributes_and_colon(cursor, parsed)
    type_text = cursor.parse_type()
    parsed.operands += (shaped, *subscripts)
    parsed.operand_types += (type_text,) + (INDEX,) * len(subscripts)
    return type_text


def _parse_load(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.result_types = (get_element_type(parse_element_access(cursor, parsed)),)


def _parse_store(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = (cursor.parse_value(),)
    if not cursor.accept_keyword("into"):
        cursor.expect_token(",")
    type_text = parse_element_access(cursor, parsed)
    parsed.operand_types = (get_element_type(type_text), *parsed.operand_types)
    if parsed.name == "tensor.insert":
        parsed.result_types = (type_text,)


def _parse_slice(
    cursor: Cursor, parsed: ParsedOp, shaped: tuple[int, ...], keyword: str
) -> tuple[str, str]:
    """Parse `[offsets] [sizes] [strides] : T keyword U`."""
    lists = [parse_mixed_list(cursor, parsed, name) for name in SLICE_ARRAYS]
    parsed.set_segments(*((operand,) for operand in shaped), *lists)
    parse_attributes_and_colon(cursor, parsed)
    first = cursor.parse_type()
    cursor.expect_keyword(keyword)
    types = (first, cursor.parse_type())
    parsed.operand_types = types[: len(shaped)] + (INDEX,) * (len(parsed.operands) - len(shaped))
    base_type = split_shaped(types[len(shaped) - 1])
    if base_type and len(parsed.get_integers("static_sizes") or ()) < len(base_type.shape or ()):
        # Until MLIR 13, a slice could list only its leading dimensions. That form is not modelled.
        parsed.is_parsed = False
    return types


def _parse_extract_slice(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.result_types = _parse_slice(cursor, parsed, (cursor.parse_value(),), "to")[1:]


def _parse_insert_slice(cursor: Cursor, parsed: ParsedOp) -> None:
    source = cursor.parse_value()
    cursor.expect_keyword("into")
    _, destination = _parse_slice(cursor, parsed, (source, cursor.parse_value()), "into")
    if parsed.name == "tensor.insert_slice":
        parsed.result_types = (destination,)


DIM = OpDefinition(
    _parse_dim, operands="source index", traits=(Trait.PURE, Trait.INSPECTS_CONSTANTS)
)
RANK = OpDefinition(_parse_rank, operands="source", traits=(Trait.PURE,))
LOAD = OpDefinition(_parse_load, operands="base indices*", traits=(Trait.ELEMENT_ACCESS,))
STORE = OpDefinition(
    _parse_store,
    operands="value base indices*",
    results="",
    traits=(Trait.ELEMENT_ACCESS, Trait.WRITE),
)
FROM_ELEMENTS = OpDefinition(_parse_from_elements, operands="elements*", traits=(Trait.PURE,))
EXTRACT_SLICE = OpDefinition(
    _parse_extract_slice,
    operands="base offsets* sizes* strides*",
    has_segments=True,
    traits=(Trait.SLICE_ACCESS,),
    mixed_lists=tuple(zip(SLICE_ARRAYS, ("offsets", "sizes", "strides"), strict=True)),
)
_INSERT_SLICE = EXTRACT_SLICE.add_traits(Trait.WRITE)._replace(
    parse_custom=_parse_insert_slice, operands="value base offsets* sizes* strides*"
)

DEFINITIONS = {
    "tensor.dim": DIM,
    "tensor.rank": RANK,
    "tensor.cast": CAST,
    "tensor.empty": OpDefinition(_parse_empty, operands="sizes*", traits=(Trait.PURE,)),
    "tensor.splat": OpDefinition(parse_splat, operands="source sizes*", traits=(Trait.PURE,)),
    "tensor.from_elements": FROM_ELEMENTS,
    "tensor.extract": LOAD.add_traits(Trait.PURE),
    "tensor.insert": STORE.add_traits(Trait.PURE)._replace(results="result"),
    "tensor.extract_slice": EXTRACT_SLICE.add_traits(Trait.PURE),
    "tensor.insert_slice": _INSERT_SLICE.add_traits(Trait.PURE),
    "tensor.parallel_insert_slice": _INSERT_SLICE._replace(results=""),
}
