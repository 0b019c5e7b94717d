"""The pointer, aggregate and memory ops of the `llvm` dialect."""

import re

from ..tokens import STRING
from ..traits import Trait
from .cursor import Cursor
from .definition import OpDefinition, define_ops
from .generic import split_segments
from .llvm_types import get_member_type, get_pointee_type
from .memory_syntax import parse_memory_clauses, parse_symbol_attribute
from .parsed_op import DYNAMIC, ParsedOp
from .syntax import CAST, parse_attributes_and_colon, parse_mixed_list, parse_nullary

# In the generic form of `getelementptr`, it marks an index that is the next operand.
_DYNAMIC_INDEX = -(2**31)


def _parse_type_attribute(cursor: Cursor, parsed: ParsedOp, name: str) -> None:
    start = cursor.position
    cursor.parse_type()
    parsed.spans[name] = (start, cursor.end)


def _parse_signature(cursor: Cursor, parsed: ParsedOp) -> None:
    parse_memory_clauses(cursor, parsed)
    cursor.expect_token(":")
    inputs, outputs = cursor.parse_function_type()
    parsed.operand_types, parsed.result_types = tuple(inputs), tuple(outputs)


def _parse_element_pointer(cursor: Cursor, parsed: ParsedOp) -> None:
    while cursor.accept_word():
        cursor.accept_token("|")
    base = cursor.parse_value()
    parsed.operands = (base, *parse_mixed_list(cursor, parsed, "rawConstantIndices"))
    _parse_signature(cursor, parsed)
    if cursor.accept_token(","):
        _parse_type_attribute(cursor, parsed, "elem_type")


def _normalize_element_pointer(cursor: Cursor, parsed: ParsedOp) -> None:
    indices = parsed.get_integers("rawConstantIndices") or ()
    parsed.literals["rawConstantIndices"] = tuple(
        DYNAMIC if index == _DYNAMIC_INDEX else index for index in indices
    )


def _parse_alloca(cursor: Cursor, parsed: ParsedOp) -> None:
    cursor.accept_keyword("inalloca")
    parsed.operands = (cursor.parse_value(),)
    cursor.expect_keyword("x")
    _parse_type_attribute(cursor, parsed, "elem_type")
    _parse_signature(cursor, parsed)


def _parse_global(cursor: Cursor, parsed: ParsedOp) -> None:
    parse_memory_clauses(cursor, parsed)
    parse_symbol_attribute(cursor, parsed, "sym_name")
    cursor.skip_group()
    parse_memory_clauses(cursor, parsed)
    if cursor.accept_token(":"):
        cursor.parse_type()
    if cursor.is_at_region():
        cursor.expect_region()


def _parse_address_of(cursor: Cursor, parsed: ParsedOp) -> None:
    parse_symbol_attribute(cursor, parsed, "global_name")
    parse_nullary(cursor, parsed)


def _parse_access_operands(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse the operands, in parentheses or not, and the clauses up to the types."""
    if cursor.is_at("("):
        parsed.operands = tuple(cursor.parse_enclosed("(", cursor.parse_value, ")"))
    else:
        parse_memory_clauses(cursor, parsed)
        parsed.operands = tuple(cursor.parse_values())
    parse_memory_clauses(cursor, parsed)


def _parse_load(cursor: Cursor, parsed: ParsedOp) -> None:
    _parse_access_operands(cursor, parsed)
    cursor.expect_token(":")
    pointer = cursor.parse_type()
    parsed.operand_types = (pointer,)
    # A typed pointer, as up to MLIR 17, implies the type of the value.
    is_opaque = cursor.accept_token("->")
    parsed.result_types = (cursor.parse_type() if is_opaque else get_pointee_type(pointer),)


def _parse_store(cursor: Cursor, parsed: ParsedOp) -> None:
    _parse_access_operands(cursor, parsed)
    cursor.expect_token(":")
    types = tuple(cursor.parse_types())
    parsed.operand_types = types if len(types) > 1 else (get_pointee_type(types[0]), *types)


def _parse_masked_load(cursor: Cursor, parsed: ParsedOp) -> None:
    _parse_access_operands(cursor, parsed)
    _parse_signature(cursor, parsed)


def _parse_masked_store(cursor: Cursor, parsed: ParsedOp) -> None:
    _parse_access_operands(cursor, parsed)
    cursor.expect_token(":")
    value, *mask = cursor.parse_types()
    cursor.expect_keyword("into")
    parsed.operand_types = (value, cursor.parse_type(), *mask)


def _parse_member_access(cursor: Cursor, parsed: ParsedOp) -> tuple[str, str | None]:
    """Parse `%a, %b[3, 0] : T`, and return T and the type of that member."""
    parsed.operands = tuple(cursor.parse_values())
    parsed.is_parsed &= not parse_mixed_list(cursor, parsed, "position")
    parse_attributes_and_colon(cursor, parsed)
    aggregate = cursor.parse_type()
    return aggregate, get_member_type(aggregate, parsed.get_integers("position") or ())


def _parse_extract_value(cursor: Cursor, parsed: ParsedOp) -> None:
    aggregate, member = _parse_member_access(cursor, parsed)
    parsed.operand_types, parsed.result_types = (aggregate,), (member,)


def _parse_insert_value(cursor: Cursor, parsed: ParsedOp) -> None:
    aggregate, member = _parse_member_access(cursor, parsed)
    parsed.operands = parsed.operands[::-1]
    parsed.operand_types, parsed.result_types = (aggregate, member), (aggregate,)


def _parse_assume(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse `%condition ["tag"(%a, %b : T, U), …] : i1`."""
    operands, types, sizes = [cursor.parse_value()], [], []
    if cursor.is_at("["):
        start = cursor.position
        for _ in cursor.iterate_list("[", "]"):
            cursor.parse_word("a tag")
            cursor.expect_token("(")
            values = cursor.parse_values()
            types += cursor.parse_types() if cursor.accept_token(":") else []
            cursor.expect_token(")")
            operands += values
            sizes.append(len(values))
        parsed.spans["op_bundle_tags"] = (start, cursor.end)
        parsed.literals["op_bundle_sizes"] = tuple(sizes)
    parse_attributes_and_colon(cursor, parsed)
    parsed.operands, parsed.operand_types = tuple(operands), (cursor.parse_type(), *types)
    _group_bundles(cursor, parsed)


def _group_bundles(cursor: Cursor, parsed: ParsedOp) -> None:
    """Set `align_operands` to the pointer and the alignment of each `"align"` bundle."""
    span = parsed.get_span("op_bundle_tags")
    tags = re.findall(STRING, parsed.text[span[0] : span[1]]) if span else []
    bundles = split_segments(parsed.operands[1:], parsed.get_integers("op_bundle_sizes")) or ()
    if len(tags) == len(bundles):
        # A third operand is an offset, which is not modelled.
        aligned = [each for tag, each in zip(tags, bundles, strict=True) if tag == '"align"']
        parsed.literals["align_operands"] = sum((each for each in aligned if len(each) == 2), ())


_PURE = (Trait.PURE,)
_LOAD = OpDefinition(_parse_load, operands="base", traits=(Trait.POINTER_ACCESS,))
_STORE = _LOAD.add_traits(Trait.WRITE)._replace(
    parse_custom=_parse_store, operands="value base", results=""
)

DEFINITIONS = {
    "llvm.getelementptr": OpDefinition(
        _parse_element_pointer,
        operands="base indices*",
        traits=_PURE,
        required_attributes=("rawConstantIndices",),
        normalize_generic=_normalize_element_pointer,
    ),
    **define_ops("llvm", "ptrtoint inttoptr addrspacecast bitcast", CAST),
    "llvm.alloca": OpDefinition(_parse_alloca, operands="size"),
    "llvm.mlir.global": OpDefinition(_parse_global, results="", required_attributes=("sym_name",)),
    "llvm.mlir.addressof": OpDefinition(
        _parse_address_of, traits=_PURE, required_attributes=("global_name",)
    ),
    **define_ops("llvm.mlir", "zero null", OpDefinition(parse_nullary, traits=_PURE)),
    "llvm.load": _LOAD,
    "llvm.store": _STORE,
    **define_ops(
        "llvm.intr.masked",
        "load gather",
        _LOAD._replace(parse_custom=_parse_masked_load, operands="base mask pass_through*"),
    ),
    **define_ops(
        "llvm.intr.masked",
        "store scatter",
        _STORE._replace(parse_custom=_parse_masked_store, operands="value base mask"),
    ),
    "llvm.extractvalue": OpDefinition(
        _parse_extract_value, operands="container", traits=_PURE, required_attributes=("position",)
    ),
    "llvm.insertvalue": OpDefinition(
        _parse_insert_value,
        operands="container value",
        traits=_PURE,
        required_attributes=("position",),
    ),
    "llvm.intr.assume": OpDefinition(
        _parse_assume,
        operands="condition bundle_operands*",
        results="",
        traits=(Trait.ASSERTION, Trait.ASSUMPTION),
        normalize_generic=_group_bundles,
    ),
}
