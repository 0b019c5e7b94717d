"""The `vector` dialect, and the `llvm` ops that its broadcasts are lowered to."""

from ..traits import Trait
from .attributes import parse_dictionary
from .cursor import Cursor
from .definition import OpDefinition, define_ops
from .parsed_op import ParsedOp
from .shaped import FROM_ELEMENTS, LOAD, STORE, parse_element_access, parse_splat
from .syntax import (
    CAST,
    INDEX,
    TERMINATOR,
    attach_map,
    parse_arrow_types,
    parse_attributes_and_colon,
    parse_indices,
    parse_mixed_list,
    parse_nullary,
    parse_nullary_index,
    parse_operand_pair,
)
from .type_text import get_element_type, split_shaped


def _parse_extract(cursor: Cursor, parsed: ParsedOp) -> None:
    vector = cursor.parse_value()
    position = parse_mixed_list(cursor, parsed, "static_position")
    parse_attributes_and_colon(cursor, parsed)
    source = cursor.parse_type()
    parsed.result_types = (None,)
    # Before MLIR 18 only the source's type was written.
    if cursor.accept_keyword("from"):
        parsed.result_types, source = (source,), cursor.parse_type()
    parsed.operands = (vector, *position)
    parsed.operand_types = (source,) + (INDEX,) * len(position)


def _parse_insert(cursor: Cursor, parsed: ParsedOp) -> None:
    pair = parse_operand_pair(cursor)
    position = parse_mixed_list(cursor, parsed, "static_position")
    parse_attributes_and_colon(cursor, parsed)
    inserted = cursor.parse_type()
    cursor.expect_keyword("into")
    parsed.result_types = (cursor.parse_type(),)
    parsed.operands = (*pair, *position)
    parsed.operand_types = (inserted, *parsed.result_types) + (INDEX,) * len(position)


def _parse_insert_slice(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = parse_operand_pair(cursor)
    parse_attributes_and_colon(cursor, parsed)
    inserted = cursor.parse_type()
    cursor.expect_keyword("into")
    parsed.result_types = (cursor.parse_type(),)
    parsed.operand_types = (inserted, *parsed.result_types)


def _parse_to_elements(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = (cursor.parse_value(),)
    parse_attributes_and_colon(cursor, parsed)
    source = cursor.parse_type()
    parsed.operand_types = (source,)
    parsed.result_types = (get_element_type(source),) * len(cursor.template.results)


def _parse_insert_element(cursor: Cursor, parsed: ParsedOp) -> None:
    element = cursor.parse_value()
    cursor.expect_token(",")
    _parse_extract_element(cursor, parsed)
    vector_type = parsed.operand_types[0]
    parsed.operands = (parsed.operands[0], element, *parsed.operands[1:])
    parsed.operand_types = (vector_type, *parsed.result_types, *parsed.operand_types[1:])
    parsed.result_types = (vector_type,)


def _parse_extract_element(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = (cursor.parse_value(),)
    position_types = []
    for _ in cursor.iterate_list("[", "]"):
        parsed.operands += (cursor.parse_value(),)
        cursor.expect_token(":")
        position_types.append(cursor.parse_type())
    parse_attributes_and_colon(cursor, parsed)
    source = cursor.parse_type()
    parsed.operand_types = (source, *position_types)
    parsed.result_types = (get_element_type(source),)


def _parse_transpose(cursor: Cursor, parsed: ParsedOp) -> None:
    source = cursor.parse_value()
    cursor.expect_token(",")
    parsed.operands = (source, *parse_mixed_list(cursor, parsed, "permutation"))
    parse_attributes_and_colon(cursor, parsed)
    parsed.operand_types = (cursor.parse_type(),)
    cursor.expect_keyword("to")
    parsed.result_types = (cursor.parse_type(),)


def _parse_shuffle(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = (*parse_operand_pair(cursor), *parse_mixed_list(cursor, parsed, "mask"))
    parse_attributes_and_colon(cursor, parsed)
    types = tuple(cursor.parse_types())
    # `llvm.shufflevector` writes the type of both operands once.
    parsed.operand_types = types * 2 if len(types) == 1 else types
    first, mask = split_shaped(types[0]), parsed.get_integers("mask")
    parsed.result_types = (None,)
    if first and mask:
        is_llvm = parsed.name == "llvm.shufflevector"
        is_scalable = is_llvm and "".join(first.extents).startswith("[")
        length = f"[{len(mask)}]" if is_scalable else str(len(mask))
        parsed.result_types = (str(first._replace(extents=(length, *first.extents[1:]))),)


def _parse_load(cursor: Cursor, parsed: ParsedOp) -> None:
    parse_element_access(cursor, parsed)
    cursor.expect_token(",")
    parsed.result_types = (cursor.parse_type(),)


def _parse_store(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = (cursor.parse_value(),)
    cursor.expect_token(",")
    parse_element_access(cursor, parsed)
    cursor.expect_token(",")
    parsed.operand_types = (cursor.parse_type(), *parsed.operand_types)


def _attach_permutation(cursor: Cursor, parsed: ParsedOp) -> None:
    if parsed.has_attribute("permutation_map"):
        attach_map(parsed, "permutation_map", ())


def _parse_transfer_read(cursor: Cursor, parsed: ParsedOp) -> None:
    source = cursor.parse_value()
    subscripts = parse_indices(cursor)
    cursor.expect_token(",")
    padding = cursor.parse_value()
    mask = [cursor.parse_value()] if cursor.accept_token(",") else []
    parse_attributes_and_colon(cursor, parsed)
    shaped = cursor.parse_type()
    cursor.expect_token(",")
    parsed.result_types = (cursor.parse_type(),)
    parsed.set_segments((source,), subscripts, (padding,), mask)
    index_types = (INDEX,) * len(subscripts)
    parsed.operand_types = (shaped, *index_types, get_element_type(shaped)) + (None,) * len(mask)
    _attach_permutation(cursor, parsed)


def _parse_transfer_write(cursor: Cursor, parsed: ParsedOp) -> None:
    vector, destination = parse_operand_pair(cursor)
    subscripts = parse_indices(cursor)
    mask = [cursor.parse_value()] if cursor.accept_token(",") else []
    parse_attributes_and_colon(cursor, parsed)
    type_text = cursor.parse_type()
    cursor.expect_token(",")
    shaped = cursor.parse_type()
    parsed.set_segments((vector,), (destination,), subscripts, mask)
    parsed.operand_types = (type_text, shaped) + (INDEX,) * len(subscripts) + (None,) * len(mask)
    _attach_permutation(cursor, parsed)
    if shaped.startswith("tensor") or cursor.template.results:
        parsed.result_types = (shaped,)


def _parse_masked_access(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse `%base[%i], %mask, %vector : types`. A gather has `[%index_vector]` after `[%i]`."""
    base, subscripts = cursor.parse_value(), parse_indices(cursor)
    index_vector = parse_indices(cursor) if Trait.GATHER_ACCESS in parsed.traits else []
    cursor.expect_token(",")
    parsed.operands = (base, *subscripts, *index_vector, *parse_operand_pair(cursor))
    parse_attributes_and_colon(cursor, parsed)
    base_type, *vector_types = cursor.parse_types()
    parsed.operand_types = (base_type, *(INDEX,) * len(subscripts), *vector_types)
    is_load = cursor.accept_keyword("into")
    parsed.result_types = (cursor.parse_type(),) if is_load else parse_arrow_types(cursor)


def _parse_create_mask(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = tuple(cursor.parse_values())
    parsed.operand_types = (INDEX,) * len(parsed.operands)
    parse_nullary(cursor, parsed)


def _parse_constant_mask(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = tuple(parse_mixed_list(cursor, parsed, "mask_dim_sizes"))
    parse_nullary(cursor, parsed)


def _parse_mask(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = tuple(cursor.parse_values())
    cursor.expect_region()
    parse_dictionary(cursor, parsed)
    cursor.expect_token(":")
    mask_type = cursor.parse_type()
    parsed.result_types = parse_arrow_types(cursor)
    parsed.operand_types = (mask_type, *parsed.result_types)[: len(parsed.operands)]


_PURE = (Trait.PURE,)
_EXTRACT_ELEMENT = OpDefinition(_parse_extract_element, operands="source position?", traits=_PURE)
_SHUFFLE = OpDefinition(_parse_shuffle, operands="lhs rhs", traits=_PURE)
_MASKED_LOAD = OpDefinition(
    _parse_masked_access,
    operands="base indices* mask pass_through",
    traits=(Trait.MASKED_ACCESS, Trait.VECTOR_ACCESS),
)
_MASKED_STORE = _MASKED_LOAD.add_traits(Trait.WRITE)._replace(
    operands="base indices* mask value", results=""
)

DEFINITIONS = {
    **define_ops("vector", "broadcast shape_cast", CAST),
    "vector.extract_strided_slice": CAST._replace(
        required_attributes=("offsets", "sizes", "strides")
    ),
    "vector.splat": OpDefinition(parse_splat, operands="source", traits=_PURE),
    "vector.step": OpDefinition(parse_nullary, traits=_PURE),
    "vector.vscale": OpDefinition(parse_nullary_index, traits=_PURE),
    "vector.from_elements": FROM_ELEMENTS,
    "vector.extract": OpDefinition(_parse_extract, operands="source position*", traits=_PURE),
    "vector.insert": OpDefinition(_parse_insert, operands="value base position*", traits=_PURE),
    "vector.extractelement": _EXTRACT_ELEMENT,
    "vector.insert_strided_slice": OpDefinition(
        _parse_insert_slice, operands="value base", traits=_PURE
    ),
    "vector.to_elements": OpDefinition(
        _parse_to_elements, operands="source", results="elements*", traits=_PURE
    ),
    "vector.transpose": OpDefinition(_parse_transpose, operands="source", traits=_PURE),
    "vector.shuffle": _SHUFFLE,
    "vector.create_mask": OpDefinition(_parse_create_mask, operands="sizes*", traits=_PURE),
    "vector.constant_mask": OpDefinition(
        _parse_constant_mask, traits=_PURE, required_attributes=("mask_dim_sizes",)
    ),
    "vector.mask": OpDefinition(
        _parse_mask, operands="mask pass_through?", results="results*", traits=(Trait.MASKS_REGION,)
    ),
    "vector.yield": TERMINATOR,
    **define_ops("vector", "maskedload expandload", _MASKED_LOAD),
    **define_ops("vector", "maskedstore compressstore", _MASKED_STORE),
    "vector.gather": OpDefinition(
        _parse_masked_access,
        operands="base indices* index_vector mask pass_through",
        traits=(Trait.MASKED_ACCESS, Trait.GATHER_ACCESS),
    ),
    "vector.scatter": OpDefinition(
        _parse_masked_access,
        operands="base indices* index_vector mask value",
        results="result?",
        traits=(Trait.MASKED_ACCESS, Trait.GATHER_ACCESS, Trait.WRITE),
    ),
    "vector.load": LOAD.add_traits(Trait.VECTOR_ACCESS)._replace(parse_custom=_parse_load),
    "vector.store": STORE.add_traits(Trait.VECTOR_ACCESS)._replace(parse_custom=_parse_store),
    "vector.transfer_read": OpDefinition(
        _parse_transfer_read,
        operands="base indices* padding mask?",
        has_segments=True,
        traits=(Trait.TRANSFER_ACCESS, Trait.VECTOR_ACCESS),
        normalize_generic=_attach_permutation,
    ),
    "vector.transfer_write": OpDefinition(
        _parse_transfer_write,
        operands="value base indices* mask?",
        results="result?",
        has_segments=True,
        traits=(Trait.TRANSFER_ACCESS, Trait.VECTOR_ACCESS, Trait.WRITE),
        normalize_generic=_attach_permutation,
    ),
    "llvm.extractelement": _EXTRACT_ELEMENT,
    "llvm.insertelement": OpDefinition(
        _parse_insert_element, operands="base value position", traits=_PURE
    ),
    "llvm.shufflevector": _SHUFFLE,
}
