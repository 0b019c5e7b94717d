"""Clause parsers and op definitions that several dialects share."""

from ..traits import Trait
from .attributes import parse_dictionary
from .cursor import Cursor
from .definition import OpDefinition
from .parsed_op import DYNAMIC, AffineKind, AffineSource, ParsedOp

INDEX = "index"
_PROPERTIES = ("alignment", "nontemporal", "offsets", "sizes", "strides", "in_bounds")
_FLAG_ATTRIBUTES = {"exact": "isExact", "disjoint": "isDisjoint", "nneg": "nonNeg"}


def parse_attributes_and_colon(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse any flags and attributes, and then the colon before the types."""
    if not cursor.accept_token(":"):
        parse_flags(cursor, parsed)
        parse_dictionary(cursor, parsed)
        cursor.expect_token(":")


def parse_flags(cursor: Cursor, parsed: ParsedOp) -> None:
    while (
        not cursor.is_at(("{", ":")) and not cursor.is_at_type() and (flag := cursor.accept_word())
    ):
        if flag == "overflow":
            flags = cursor.parse_enclosed("<", lambda: cursor.parse_word("'nsw' or 'nuw'"), ">")
            parsed.literals["overflowFlags"] = frozenset(flags) - {"none"}
        elif cursor.accept_token("="):
            _parse_property(cursor, parsed, flag)
        elif flag in _PROPERTIES and cursor.accept_token("("):
            _parse_property(cursor, parsed, flag)
            cursor.expect_token(")")
        elif flag in _FLAG_ATTRIBUTES:
            parsed.literals[_FLAG_ATTRIBUTES[flag]] = 1
        else:
            # An unknown flag may be valid in another MLIR version, and may change the semantics.
            parsed.is_parsed = False
            if cursor.is_at("<"):
                cursor.skip_group()


def _parse_property(cursor: Cursor, parsed: ParsedOp, name: str) -> None:
    """Parse the value of property `name`, which MLIR 24 writes outside the dictionary."""
    start = cursor.position
    if cursor.is_at("["):
        cursor.skip_group()
    else:
        cursor.skip_literal()
    parsed.spans[name] = (start, cursor.end)
    parsed.is_parsed &= name in _PROPERTIES
    cursor.accept_token(",")


def parse_operand_pair(cursor: Cursor) -> tuple[int, int]:
    left = cursor.parse_value()
    cursor.expect_token(",")
    return left, cursor.parse_value()


def parse_integer_attribute(cursor: Cursor, parsed: ParsedOp, name: str) -> None:
    start = cursor.position
    parsed.literals[name] = cursor.parse_integer()
    parsed.spans[name] = (start, cursor.end)


def parse_mixed_list(
    cursor: Cursor, parsed: ParsedOp, name: str, brackets: str = "[]"
) -> list[int]:
    """Parse `[%a, 4]`: store the static array as attribute `name`, and return the operands."""
    start = cursor.position
    operands = []
    static = []
    for _ in cursor.iterate_list(brackets[0], brackets[1]):
        if cursor.is_at("%"):
            operands.append(cursor.parse_value())
            static.append(DYNAMIC)
        else:
            static.append(cursor.parse_integer())
    parsed.literals[name] = tuple(static)
    parsed.spans[name] = (start, cursor.end)
    return operands


def attach_map(parsed: ParsedOp, name: str, operands: tuple[int, ...]) -> None:
    """Associate the map in attribute `name` with `operands`."""
    span = parsed.get_span(name)
    if span is None:
        parsed.is_parsed = False
        return
    text = parsed.text[span[0] : span[1]]
    kind = AffineKind.ALIAS if text.startswith("#") else AffineKind.INLINE
    parsed.literals[name] = AffineSource(kind, *span, text, operands)


def parse_indices(cursor: Cursor) -> list[int]:
    return cursor.parse_enclosed("[", cursor.parse_value, "]")


def parse_assignments(cursor: Cursor) -> tuple[list[int], list[int]]:
    """Parse `(%x = %init, …)` into the names bound and their initial values."""
    bound, initial = [], []
    for _ in cursor.iterate_list("(", ")"):
        bound.append(cursor.parse_value())
        cursor.expect_token("=")
        initial.append(cursor.parse_value())
    return bound, initial


def parse_arrow_types(cursor: Cursor) -> tuple[str, ...]:
    return tuple(cursor.parse_result_types()) if cursor.accept_token("->") else ()


def parse_typed_values(cursor: Cursor) -> tuple[tuple[int, ...], tuple[str, ...]]:
    """Parse `%a, %b : T, U`, or nothing."""
    values = cursor.parse_values()
    if not values:
        return (), ()
    cursor.expect_token(":")
    return tuple(values), tuple(cursor.parse_types())


def parse_binary(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse `%a, %b : T`, where both operands and the result have type T."""
    parsed.operands = parse_operand_pair(cursor)
    parse_attributes_and_colon(cursor, parsed)
    type_text = cursor.parse_type()
    parsed.operand_types = (type_text, type_text)
    parsed.result_types = (type_text,)


def parse_unary(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse `%a : T`, where the operand and the result have type T."""
    parsed.operands = (cursor.parse_value(),)
    parse_attributes_and_colon(cursor, parsed)
    parsed.operand_types = parsed.result_types = (cursor.parse_type(),)


def parse_cast(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse `%a : T to U`."""
    parsed.operands = (cursor.parse_value(),)
    parse_attributes_and_colon(cursor, parsed)
    parsed.operand_types = (cursor.parse_type(),)
    cursor.expect_keyword("to")
    parsed.result_types = (cursor.parse_type(),)


def parse_nullary(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse `: T`."""
    parse_attributes_and_colon(cursor, parsed)
    parsed.result_types = (cursor.parse_type(),)


def parse_nullary_index(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse an op without operands whose `index` result type is optional."""
    parse_dictionary(cursor, parsed)
    parsed.result_types = (cursor.parse_type() if cursor.accept_token(":") else INDEX,)


def parse_functional(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse `(%a, %b) : (T, U) -> V`."""
    parsed.operands = tuple(cursor.parse_enclosed("(", cursor.parse_value, ")"))
    parse_attributes_and_colon(cursor, parsed)
    inputs, outputs = cursor.parse_function_type()
    parsed.operand_types, parsed.result_types = tuple(inputs), tuple(outputs)


def parse_terminator(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse `%a, %b : T, U`, or nothing."""
    parse_dictionary(cursor, parsed)
    parsed.operands = tuple(cursor.parse_values())
    if parsed.operands:
        parse_attributes_and_colon(cursor, parsed)
        parsed.operand_types = tuple(cursor.parse_types())


_SAME_TYPE_TRAITS = (Trait.PURE, Trait.SAME_TYPE_OPERANDS, Trait.SAME_OPERANDS_AND_RESULT_TYPE)

BINARY = OpDefinition(parse_binary, operands="lhs rhs", traits=_SAME_TYPE_TRAITS)
UNARY = OpDefinition(parse_unary, operands="source", traits=_SAME_TYPE_TRAITS)
CAST = OpDefinition(parse_cast, operands="source", traits=(Trait.PURE,))
TERMINATOR = OpDefinition(
    parse_terminator, operands="values*", results="", traits=(Trait.TERMINATOR,)
)
