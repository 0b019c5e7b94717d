"""The integer ops of `arith`, `index` and `math`."""

import re

from ..traits import Trait
from .attributes import parse_dictionary
from .cursor import Cursor, OpParseError
from .definition import OpDefinition, define_integer_ops
from .parsed_op import ParsedOp
from .syntax import (
    BINARY,
    CAST,
    INDEX,
    UNARY,
    parse_attributes_and_colon,
    parse_integer_attribute,
    parse_nullary_index,
    parse_operand_pair,
)
from .type_text import replace_element_type

PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
_FLOAT = re.compile(r"-?\d+\.\d*(?:[eE][-+]?\d+)?")


def _parse_constant(cursor: Cursor, parsed: ParsedOp) -> None:
    parse_dictionary(cursor, parsed)
    start = cursor.position
    if cursor.accept_keyword("true") or cursor.accept_keyword("false"):
        parsed.spans["value"] = (start, cursor.end)
        parsed.result_types = (cursor.parse_type() if cursor.accept_token(":") else "i1",)
        return
    if cursor.is_at_end() or cursor.is_at(":"):
        raise cursor.create_error("a constant")
    end = cursor.skip_literal()
    parsed.spans["value"] = (start, end)
    if cursor.accept_token(":"):
        parsed.result_types = (cursor.parse_type(),)
    elif cursor.text.startswith("dense", start):
        raise cursor.create_error("':'")
    elif _FLOAT.fullmatch(cursor.text, start, end):
        parsed.result_types = ("f64",)
    else:
        parsed.result_types = (None if parsed.get_integer("value") is None else "i64",)


def parse_predicate(cursor: Cursor, parsed: ParsedOp) -> None:
    start = cursor.position
    expected = "a predicate such as 'eq' or 'slt'"
    predicate = cursor.parse_word(expected)
    if predicate not in PREDICATES:
        raise OpParseError(expected, start, is_certain=True)
    parsed.literals["predicate"] = predicate
    parsed.spans["predicate"] = (start, cursor.end)


def _normalize_predicate(cursor: Cursor, parsed: ParsedOp) -> None:
    """Convert the numeric predicate of the generic form to its keyword."""
    number = parsed.get_integer("predicate")
    if number is not None and 0 <= number < len(PREDICATES):
        parsed.literals["predicate"] = PREDICATES[number]
    if parsed.get_word("predicate") not in PREDICATES:
        parsed.is_parsed = False


def parse_comparison_operands(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = parse_operand_pair(cursor)
    parse_attributes_and_colon(cursor, parsed)
    type_text = cursor.parse_type()
    parsed.operand_types = (type_text, type_text)
    parsed.result_types = (replace_element_type(type_text, "i1"),)


def _parse_compare(cursor: Cursor, parsed: ParsedOp) -> None:
    parse_predicate(cursor, parsed)
    cursor.expect_token(",")
    parse_comparison_operands(cursor, parsed)


def _parse_select(cursor: Cursor, parsed: ParsedOp) -> None:
    condition = cursor.parse_value()
    cursor.expect_token(",")
    parsed.operands = (condition, *parse_operand_pair(cursor))
    parse_attributes_and_colon(cursor, parsed)
    condition_type, type_text = "i1", cursor.parse_type()
    if cursor.accept_token(","):
        condition_type, type_text = type_text, cursor.parse_type()
    parsed.operand_types = (condition_type, type_text, type_text)
    parsed.result_types = (type_text,)


def _parse_extended(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse `%a, %b : T`, and the carry type that `addui_extended` adds."""
    parsed.operands = parse_operand_pair(cursor)
    parse_attributes_and_colon(cursor, parsed)
    type_text = cursor.parse_type()
    parsed.operand_types = (type_text, type_text)
    parsed.result_types = (
        type_text,
        cursor.parse_type() if cursor.accept_token(",") else type_text,
    )


def _parse_index_constant(cursor: Cursor, parsed: ParsedOp) -> None:
    parse_dictionary(cursor, parsed)
    parse_integer_attribute(cursor, parsed, "value")
    parsed.result_types = (INDEX,)


def _parse_index_bool_constant(cursor: Cursor, parsed: ParsedOp) -> None:
    parse_dictionary(cursor, parsed)
    start = cursor.position
    cursor.parse_word("'true' or 'false'")
    parsed.spans["value"] = (start, cursor.end)
    parsed.result_types = ("i1",)


def _parse_index_binary(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = parse_operand_pair(cursor)
    parsed.operand_types = (INDEX, INDEX)
    parsed.result_types = (INDEX,)


def _parse_index_compare(cursor: Cursor, parsed: ParsedOp) -> None:
    parse_predicate(cursor, parsed)
    cursor.expect_token("(")
    _parse_index_binary(cursor, parsed)
    cursor.expect_token(")")
    parsed.result_types = ("i1",)


# The mnemonic of each binary operation in `arith`, and in `index`.
_BINARY_MNEMONICS = {
    "add": ("addi", "add"),
    "sub": ("subi", "sub"),
    "mul": ("muli", "mul"),
    "shl": ("shli", "shl"),
    "shrs": ("shrsi", "shrs"),
    "shru": ("shrui", "shru"),
    "divs": ("divsi", "divs"),
    "divu": ("divui", "divu"),
    "floordivs": ("floordivsi", "floordivs"),
    "ceildivs": ("ceildivsi", "ceildivs"),
    "ceildivu": ("ceildivui", "ceildivu"),
    "rems": ("remsi", "rems"),
    "remu": ("remui", "remu"),
    "mins": ("minsi", "mins"),
    "maxs": ("maxsi", "maxs"),
    "minu": ("minui", "minu"),
    "maxu": ("maxui", "maxu"),
    "and_": ("andi", "and"),
    "or_": ("ori", "or"),
    "xor": ("xori", "xor"),
}
BIT_COUNT_OPERATIONS = {"ctpop": "ctpop", "ctlz": "ctlz", "cttz": "cttz"}

CONSTANT = OpDefinition(
    _parse_constant, traits=(Trait.PURE, Trait.CONSTANT), required_attributes=("value",)
)
COMPARISON = OpDefinition(
    _parse_compare,
    operands="lhs rhs",
    traits=(Trait.PURE, Trait.SAME_TYPE_OPERANDS),
    operation="cmp",
    predicate_attribute="predicate",
    normalize_generic=_normalize_predicate,
)
SELECT = OpDefinition(
    _parse_select,
    operands="condition true_value false_value",
    traits=(Trait.PURE,),
    operation="select",
)
_SIGNED_CAST = CAST._replace(operation="casts")
_UNSIGNED_CAST = CAST._replace(operation="castu")

DEFINITIONS = {
    "arith.constant": CONSTANT,
    **define_integer_ops(
        "arith", BINARY, {name: operation for operation, (name, _) in _BINARY_MNEMONICS.items()}
    ),
    "arith.extsi": _SIGNED_CAST.add_traits(Trait.EXTENSION),
    "arith.extui": _UNSIGNED_CAST.add_traits(Trait.EXTENSION),
    "arith.trunci": _SIGNED_CAST.add_traits(Trait.TRUNCATION),
    "arith.index_cast": _SIGNED_CAST.add_traits(Trait.INDEX_CAST),
    "arith.index_castui": _UNSIGNED_CAST.add_traits(Trait.INDEX_CAST),
    **define_integer_ops(
        "arith",
        OpDefinition(_parse_extended, operands="lhs rhs", results="low high", traits=(Trait.PURE,)),
        {
            "addui_extended": "addu_extended",
            "mulsi_extended": "muls_extended",
            "mului_extended": "mulu_extended",
        },
    ),
    "arith.cmpi": COMPARISON,
    "arith.select": SELECT,
    "index.constant": CONSTANT._replace(parse_custom=_parse_index_constant),
    "index.bool.constant": CONSTANT._replace(parse_custom=_parse_index_bool_constant),
    **define_integer_ops(
        "index",
        BINARY._replace(parse_custom=_parse_index_binary),
        {name: operation for operation, (_, name) in _BINARY_MNEMONICS.items()},
    ),
    "index.casts": _SIGNED_CAST,
    "index.castu": _UNSIGNED_CAST,
    "index.cmp": COMPARISON._replace(parse_custom=_parse_index_compare, predicate_attribute="pred"),
    "index.sizeof": OpDefinition(parse_nullary_index, traits=(Trait.PURE,)),
    **define_integer_ops("math", UNARY, {"absi": "abs", **BIT_COUNT_OPERATIONS}),
}
