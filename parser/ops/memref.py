"""The `memref` dialect."""

from ..traits import Trait
from .cursor import Cursor
from .definition import OpDefinition, define_ops
from .memory_syntax import parse_memory_clauses, parse_symbol_attribute
from .parsed_op import AffineKind, AffineSource, ParsedOp
from .reshapes import COLLAPSE_SHAPE, EXPAND_SHAPE
from .shaped import DIM, EXTRACT_SLICE, LOAD, RANK, SLICE_ARRAYS, STORE
from .syntax import (
    CAST,
    INDEX,
    attach_map,
    parse_attributes_and_colon,
    parse_indices,
    parse_integer_attribute,
    parse_mixed_list,
    parse_nullary,
)

_PURE = (Trait.PURE,)


def _parse_alloc(cursor: Cursor, parsed: ParsedOp) -> None:
    sizes = cursor.parse_enclosed("(", cursor.parse_value, ")")
    parsed.set_segments(sizes, parse_indices(cursor) if cursor.is_at("[") else ())
    parsed.operand_types = (INDEX,) * len(parsed.operands)
    parse_nullary(cursor, parsed)


def _parse_global(cursor: Cursor, parsed: ParsedOp) -> None:
    if visibility := cursor.accept_string():
        parsed.literals["sym_visibility"] = visibility
    cursor.accept_keyword("constant")
    parse_symbol_attribute(cursor, parsed, "sym_name")
    cursor.expect_token(":")
    cursor.parse_type()
    if cursor.accept_token("="):
        cursor.skip_literal()
    parse_memory_clauses(cursor, parsed)


def _parse_get_global(cursor: Cursor, parsed: ParsedOp) -> None:
    parse_symbol_attribute(cursor, parsed, "name")
    parse_nullary(cursor, parsed)


def _parse_assume_alignment(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = (cursor.parse_value(),)
    cursor.expect_token(",")
    parse_integer_attribute(cursor, parsed, "alignment")
    parse_attributes_and_colon(cursor, parsed)
    parsed.operand_types = (cursor.parse_type(),)
    parsed.result_types = parsed.operand_types if cursor.template.results else ()
    _mark_statement_form(cursor, parsed)


def _mark_statement_form(cursor: Cursor, parsed: ParsedOp) -> None:
    """Up to MLIR 20 `assume_alignment` has no result, and applies to the ops that it dominates."""
    if not parsed.result_types:
        parsed.traits |= {Trait.ASSERTION}


def _parse_view_types(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse `: T to U`, where the first operand has type T and the others are indices."""
    parse_attributes_and_colon(cursor, parsed)
    parsed.operand_types = (cursor.parse_type(),) + (INDEX,) * (len(parsed.operands) - 1)
    cursor.expect_keyword("to")
    parsed.result_types = (cursor.parse_type(),)


def _parse_view(cursor: Cursor, parsed: ParsedOp) -> None:
    source, byte_shift = cursor.parse_value(), parse_indices(cursor)
    parsed.operands = (source, *byte_shift, *parse_indices(cursor))
    _parse_view_types(cursor, parsed)
    parsed.is_parsed &= len(byte_shift) == 1


def _parse_reinterpret_cast(cursor: Cursor, parsed: ParsedOp) -> None:
    segments = [[cursor.parse_value()]]
    cursor.expect_keyword("to")
    for keyword, name in zip(("offset", "sizes", "strides"), SLICE_ARRAYS, strict=True):
        cursor.expect_keyword(keyword)
        cursor.expect_token(":")
        segments.append(parse_mixed_list(cursor, parsed, name))
        cursor.accept_token(",")
    parsed.set_segments(*segments)
    _parse_view_types(cursor, parsed)


def _parse_transpose(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = (cursor.parse_value(),)
    start = cursor.position
    cursor.skip_group()
    cursor.expect_token("->")
    cursor.skip_group()
    text = cursor.text[start : cursor.end]
    parsed.literals["permutation"] = AffineSource(AffineKind.INLINE, start, cursor.end, text)
    _parse_view_types(cursor, parsed)


def _parse_metadata_query(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse `%source : T -> U, V`."""
    parsed.operands = (cursor.parse_value(),)
    parse_attributes_and_colon(cursor, parsed)
    parsed.operand_types = (cursor.parse_type(),)
    cursor.expect_token("->")
    parsed.result_types = tuple(cursor.parse_types())


def _parse_functional_types(cursor: Cursor, parsed: ParsedOp) -> list[str]:
    """Parse `: (T, U) -> V`, and return the input types."""
    parse_attributes_and_colon(cursor, parsed)
    inputs, outputs = cursor.parse_function_type()
    parsed.result_types = tuple(outputs)
    return inputs


def _parse_reshape(cursor: Cursor, parsed: ParsedOp) -> None:
    source = cursor.parse_value()
    parsed.operands = (source, *cursor.parse_enclosed("(", cursor.parse_value, ")"))
    parsed.operand_types = tuple(_parse_functional_types(cursor, parsed))


def _parse_atomic_update(cursor: Cursor, parsed: ParsedOp) -> None:
    cursor.parse_word("an operation")
    value = cursor.parse_value()
    cursor.expect_token(",")
    base, indices = cursor.parse_value(), parse_indices(cursor)
    parsed.operands = (value, base, *indices)
    parsed.operand_types = (*_parse_functional_types(cursor, parsed), *(INDEX,) * len(indices))


_METADATA = OpDefinition(
    _parse_metadata_query, operands="source", results="base_buffer offset layout*", traits=_PURE
)

DEFINITIONS = {
    "memref.dim": DIM,
    "memref.rank": RANK,
    **define_ops("memref", "cast memory_space_cast", CAST),
    "vector.type_cast": CAST,
    **define_ops(
        "memref",
        "alloc alloca",
        OpDefinition(_parse_alloc, operands="sizes* symbols*", has_segments=True),
    ),
    "memref.global": OpDefinition(_parse_global, results="", required_attributes=("sym_name",)),
    "memref.get_global": OpDefinition(
        _parse_get_global, traits=_PURE, required_attributes=("name",)
    ),
    "memref.assume_alignment": OpDefinition(
        _parse_assume_alignment,
        operands="source",
        results="result?",
        traits=(Trait.ALIGNMENT_ASSUMPTION,),
        required_attributes=("alignment",),
        normalize_generic=_mark_statement_form,
    ),
    "memref.load": LOAD,
    "memref.store": STORE,
    "memref.atomic_rmw": STORE._replace(parse_custom=_parse_atomic_update, results="result"),
    "memref.subview": EXTRACT_SLICE.add_traits(Trait.PURE),
    "memref.view": OpDefinition(
        _parse_view, operands="source byte_shift sizes*", traits=(Trait.PURE, Trait.BYTE_VIEW)
    ),
    "memref.reinterpret_cast": OpDefinition(
        _parse_reinterpret_cast,
        operands="source offsets* sizes* strides*",
        has_segments=True,
        traits=_PURE,
    ),
    "memref.expand_shape": EXPAND_SHAPE,
    "memref.collapse_shape": COLLAPSE_SHAPE,
    "memref.reshape": OpDefinition(_parse_reshape, operands="source shape", traits=_PURE),
    "memref.transpose": OpDefinition(
        _parse_transpose,
        operands="source",
        traits=_PURE,
        normalize_generic=lambda cursor, parsed: attach_map(parsed, "permutation", ()),
    ),
    "memref.extract_strided_metadata": _METADATA,
    "iree_codegen.extract_strided_metadata": _METADATA,
    "memref.extract_aligned_pointer_as_index": _METADATA._replace(results="result"),
}
