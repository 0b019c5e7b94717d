"""The integer ops of IREE's `vm` dialect, whose names end with a type and a signedness."""

from ..traits import Trait
from .attributes import parse_dictionary
from .cursor import Cursor
from .definition import OpDefinition, OpParser
from .parsed_op import ParsedOp
from .syntax import BINARY, UNARY, parse_attributes_and_colon, parse_integer_attribute

_I32 = "i32"

TYPES = ("i32", "i64")
OPERATIONS = {
    **{f"{name}.{{}}": name for name in ("add", "sub", "mul", "xor")},
    **{f"{name}.{{}}": f"{name}_" for name in ("and", "or")},
    **{
        f"{name}.{{}}.{sign}": name + sign for name in ("div", "rem", "min", "max") for sign in "su"
    },
}
"""The operation of each mnemonic, in which `{}` stands for one of `TYPES`."""
SHIFTS = {"shl.{}": "shl", "shr.{}.s": "shrs", "shr.{}.u": "shru"}
COMPARISONS = {
    "cmp.eq.{}": "eq",
    "cmp.ne.{}": "ne",
    **{
        f"cmp.{name}.{{}}.{sign}": sign + predicate
        for name, predicate in (("lt", "lt"), ("lte", "le"), ("gt", "gt"), ("gte", "ge"))
        for sign in "su"
    },
}
CASTS = {
    **{
        f"vm.ext.i{narrow}.i{wide}.{sign}": (narrow, sign == "s")
        for narrow in (8, 16, 32)
        for wide in (32, 64)
        for sign in "su"
        if narrow < wide
    },
    **{
        f"vm.trunc.i{wide}.i{narrow}": (narrow, False)
        for narrow in (8, 16, 32)
        for wide in (16, 32, 64)
        if narrow < wide
    },
}
"""The number of low bits that each cast keeps, and whether it extends their sign."""


def _create_constant_parser(type_text: str) -> OpParser:
    def parse_constant(cursor: Cursor, parsed: ParsedOp) -> None:
        parse_dictionary(cursor, parsed)
        if not parsed.name.endswith(".zero"):
            parse_integer_attribute(cursor, parsed, "value")
        if cursor.accept_token(":"):
            cursor.parse_type()
        parsed.result_types = (type_text,)

    return parse_constant


def _define_op(operands: str, *types: str | None) -> OpDefinition:
    """Define `%a, %b : T`. `types` has the operands', then the result's, with None for T."""

    def parse_custom(cursor: Cursor, parsed: ParsedOp) -> None:
        parsed.operands = tuple(cursor.parse_values())
        parse_attributes_and_colon(cursor, parsed)
        written_type = cursor.parse_type()
        resolved = tuple(each or written_type for each in types)
        parsed.operand_types, parsed.result_types = resolved[:-1], resolved[-1:]
        if cursor.accept_token("->"):
            parsed.result_types = (cursor.parse_type(),)

    return OpDefinition(parse_custom, operands=operands, traits=(Trait.PURE,))


_CONSTANT_TRAITS = (Trait.PURE, Trait.CONSTANT_LIKE)
_TYPED_DEFINITIONS = {
    **{name: BINARY._replace(operation=operation) for name, operation in OPERATIONS.items()},
    **dict.fromkeys(SHIFTS, _define_op("lhs rhs", None, _I32, None)),
    **dict.fromkeys(COMPARISONS, _define_op("lhs rhs", None, None, _I32)),
    "cmp.nz.{}": _define_op("source", None, _I32),
    "select.{}": _define_op("condition true_value false_value", _I32, None, None, None),
    "abs.{}": UNARY._replace(operation="abs"),
    "ctlz.{}": UNARY._replace(operation="ctlz"),
    "not.{}": UNARY,
}

DEFINITIONS = {
    **{
        f"vm.{name.format(type_text)}": definition
        for name, definition in _TYPED_DEFINITIONS.items()
        for type_text in TYPES
    },
    **{
        f"vm.const.{type_text}{suffix}": OpDefinition(
            _create_constant_parser(type_text), traits=_CONSTANT_TRAITS
        )
        for type_text in TYPES
        for suffix in ("", ".zero")
    },
    **dict.fromkeys(CASTS, _define_op("source", None, None)),
}
