"""The buffer casts, loads and stores of the `amdgpu` and `rocdl` dialects."""

from ..traits import Trait
from .attributes import parse_dictionary
from .cursor import Cursor
from .definition import OpDefinition, define_ops
from .memory_syntax import parse_memory_clauses
from .parsed_op import ParsedOp
from .syntax import INDEX, parse_attributes_and_colon, parse_indices

_CAST_OPERAND_CLAUSES = ("validBytes", "cacheSwizzleStride")


def _parse_buffer_cast(cursor: Cursor, parsed: ParsedOp) -> None:
    source = cursor.parse_value()
    clause_operands: dict[str, list[int]] = {name: [] for name in _CAST_OPERAND_CLAUSES}
    while clause := cursor.accept_word():
        if clause in clause_operands:
            clause_operands[clause] = cursor.parse_enclosed("(", cursor.parse_value, ")")
        elif cursor.is_at("("):
            cursor.skip_group()
        else:
            parsed.literals[clause] = 1
    parsed.set_segments((source,), *clause_operands.values())
    parse_attributes_and_colon(cursor, parsed)
    parsed.operand_types = (cursor.parse_type(),) + (None,) * (len(parsed.operands) - 1)
    cursor.expect_keyword("to")
    parsed.result_types = (cursor.parse_type(),)


def _parse_raw_access(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse `%value -> %base[%i] sgprOffset %j : V -> T, i32`, or a load, which has `-> V` last."""
    is_write = Trait.WRITE in parsed.traits
    parse_memory_clauses(cursor, parsed)
    stored = cursor.parse_values() if is_write else []
    cursor.accept_token("->")
    base, indices = cursor.parse_value(), parse_indices(cursor)
    offset = [cursor.parse_value()] if cursor.accept_keyword("sgprOffset") else []
    parse_memory_clauses(cursor, parsed)
    parsed.set_segments(*([value] for value in stored), (base,), indices, offset)
    cursor.expect_token(":")
    types = cursor.parse_types()
    cursor.expect_token("->")
    if is_write:
        parsed.result_types = tuple(types) if cursor.template.results else ()
        types = types * len(stored) + cursor.parse_types()
    else:
        parsed.result_types = (cursor.parse_type(),)
    parsed.operand_types = (*types, *("i32",) * len(offset))


def _parse_transpose_load(cursor: Cursor, parsed: ParsedOp) -> None:
    base, indices = cursor.parse_value(), parse_indices(cursor)
    parse_attributes_and_colon(cursor, parsed)
    parsed.operands = (base, *indices)
    parsed.operand_types = (cursor.parse_type(),) + (INDEX,) * len(indices)
    cursor.expect_token("->")
    parsed.result_types = (cursor.parse_type(),)


def _parse_gather_to_lds(cursor: Cursor, parsed: ParsedOp) -> None:
    parse_memory_clauses(cursor, parsed)
    base, indices = cursor.parse_value(), parse_indices(cursor)
    cursor.expect_token(",")
    destination, destination_indices = cursor.parse_value(), parse_indices(cursor)
    parsed.set_segments((base,), indices, (destination,), destination_indices)
    parse_attributes_and_colon(cursor, parsed)
    start = cursor.position
    cursor.parse_type()
    parsed.spans["transferType"] = (start, cursor.end)
    for subscripts in (indices, destination_indices):
        cursor.expect_token(",")
        parsed.operand_types += (cursor.parse_type(),) + (INDEX,) * len(subscripts)


def _parse_make_resource(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = tuple(cursor.parse_values())
    parsed.operand_types = (None,) * len(parsed.operands)
    parse_dictionary(cursor, parsed)
    cursor.expect_token(":")
    _parse_pointer_type(cursor)
    if cursor.accept_token(","):
        cursor.parse_type()
    cursor.expect_keyword("to")
    parsed.result_types = (_parse_pointer_type(cursor),)


def _parse_pointer_type(cursor: Cursor) -> str:
    """Parse a pointer type, which may be abbreviated to its address space: `<7>`."""
    if not cursor.is_at("<"):
        return cursor.parse_type()
    start = cursor.position
    cursor.skip_group()
    return f"!llvm.ptr{cursor.text[start : cursor.end]}"


_RAW_LOAD = OpDefinition(
    _parse_raw_access,
    operands="base indices* element_offset?",
    has_segments=True,
    traits=(Trait.BUFFER_ACCESS,),
)
_RAW_STORE = _RAW_LOAD.add_traits(Trait.WRITE)._replace(
    operands="value base indices* element_offset?", results="result?"
)

DEFINITIONS = {
    "amdgpu.fat_raw_buffer_cast": OpDefinition(
        _parse_buffer_cast,
        operands="source valid_bytes? swizzle_stride?",
        has_segments=True,
        traits=(Trait.PURE,),
    ),
    "amdgpu.raw_buffer_load": _RAW_LOAD,
    **define_ops(
        "amdgpu",
        "raw_buffer_store raw_buffer_atomic_fadd raw_buffer_atomic_fmax raw_buffer_atomic_smax"
        " raw_buffer_atomic_umax raw_buffer_atomic_umin",
        _RAW_STORE,
    ),
    "amdgpu.raw_buffer_atomic_cmpswap": _RAW_STORE._replace(
        operands="value expected base indices* element_offset?"
    ),
    **define_ops(
        "amdgpu",
        "transpose_load global_transpose_load",
        OpDefinition(
            _parse_transpose_load, operands="base indices*", traits=(Trait.BUFFER_ACCESS,)
        ),
    ),
    "amdgpu.gather_to_lds": OpDefinition(
        _parse_gather_to_lds,
        operands="base indices* destination destination_indices*",
        results="",
        has_segments=True,
        traits=(Trait.BUFFER_ACCESS,),
        required_attributes=("transferType",),
    ),
    "rocdl.make.buffer.rsrc": OpDefinition(
        _parse_make_resource, operands="source stride size flags", traits=(Trait.PURE,)
    ),
}
