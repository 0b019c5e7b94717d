"""Writes a value as the Python expression that it came from.

Triton names each op after the variable that its statement assigns, with a numeric suffix where
names repeat. So an operand with another name is a variable, and any other is a sub-expression.
"""

import re
from itertools import islice

from ....parser import Role, Value, get_defined_values, get_value_name, resolve_valid_use
from ....parser.ops import Trait, parse_op
from ....parser.values import find_uses
from ...dialects.triton import FORWARDING_OPS, PYTHON_FUNCTIONS

_MAX_DEPTH = 4
_MAX_USERS = 8
_SUFFIX = re.compile(r"(?:_\d++)?(?:#\d++)?$")

# The Python operator and its precedence, by integer operation or by the end of a predicate.
_OPERATORS = {
    **dict(zip(("lt", "le", "gt", "ge"), (("<", 0), ("<=", 0), (">", 0), (">=", 0)), strict=True)),
    "eq": ("==", 0),
    "ne": ("!=", 0),
    "or_": ("|", 1),
    "xor": ("^", 2),
    "and_": ("&", 3),
    "shl": ("<<", 4),
    **dict.fromkeys(("shrs", "shru"), (">>", 4)),
    "add": ("+", 5),
    "sub": ("-", 5),
    "mul": ("*", 6),
    **dict.fromkeys(("divs", "divu"), ("//", 6)),
    **dict.fromkeys(("rems", "remu"), ("%", 6)),
}
_FUNCTIONS = {
    **dict.fromkeys(("mins", "minu"), "tl.minimum"),
    **dict.fromkeys(("maxs", "maxu"), "tl.maximum"),
    "select": "tl.where",
}
_SUM, _ATOM = 5, 7


def format_expression(value: Value) -> str:
    """Return the expression that computes `value`, such as `offsets < n`."""
    value = skip_forwarding_ops(value)
    return _format_value(value, get_variable_name(value), 0, _MAX_DEPTH)


def format_variable(value: Value) -> str:
    """Return the variable that holds `value`, or else its expression."""
    return _format_value(value, None, 0, _MAX_DEPTH)


def format_operand(value: Value, user: Value, is_factor: bool = False) -> str:
    """Return `value` as the statement that computes `user` writes it."""
    return _format_value(value, get_variable_name(user), _ATOM * is_factor, _MAX_DEPTH)


def get_variable_name(value: Value) -> str | None:
    """Return the Python variable that `value` is named after, if any."""
    name = get_value_name(value)[1:]
    name = _SUFFIX.sub("", name, count=1) if _is_result(value) else name
    return name if name.isidentifier() else None


def skip_forwarding_ops(value: Value) -> Value:
    """Return the value before the broadcasts and casts that Python leaves implicit."""
    for _ in range(_MAX_DEPTH * 2):
        parsed = parse_op(value[0])
        is_forwarding = parsed.name in FORWARDING_OPS or Trait.EXTENSION in parsed.traits
        operands = get_operand_values(value) if is_forwarding else []
        if len(operands) != 1:
            break
        value = operands[0]
    return value


def get_operand_values(value: Value) -> list[Value]:
    """Return the operands of the op whose result is `value`. Empty if one is undefined."""
    op, parsed = value[0], parse_op(value[0])
    if not _is_result(value) or not parsed.is_parsed:
        return []
    operands = [resolve_valid_use(op, occurrence) for occurrence in parsed.operands]
    return [] if None in operands else [*filter(None, operands)]


def _is_intermediate(value: Value) -> bool:
    """Return whether the statement that names `value` goes on to compute another value from it."""
    name = get_variable_name(value)
    users = islice(find_uses(value), _MAX_USERS) if name and _is_result(value) else ()
    return any(
        get_variable_name(result) == name
        for user, _ in users
        if not user.regions and parse_op(user).name not in FORWARDING_OPS
        for result in get_defined_values(user)
    )


def _is_result(value: Value) -> bool:
    return value[0].template.values[value[1]].role is Role.RESULT


def _format_value(value: Value, statement: str | None, precedence: int, depth: int) -> str:
    """`statement` is the name of the ops to expand. `precedence` is that of the context."""
    value = skip_forwarding_ops(value)
    parsed, name = parse_op(value[0]), get_variable_name(value)
    statement = name if _is_intermediate(value) else statement
    literal = parsed.get_integers("value") if Trait.CONSTANT in parsed.traits else None
    if literal and len(literal) == 1:
        return str(literal[0])
    if parsed.name in PYTHON_FUNCTIONS:
        function, attributes = PYTHON_FUNCTIONS[parsed.name]
        arguments = (str(parsed.get_integer(attribute) or 0) for attribute in attributes)
        if attributes and (name in (None, statement) or "axis" in attributes):
            return f"{function}({', '.join(arguments)})"
    operands = get_operand_values(value)
    operation = parsed.operation or (
        "add" if parsed.get_operands("pointer") and _is_sum(value) else ""
    )
    operation = (parsed.get_word("predicate") or "")[-2:] if operation == "cmp" else operation
    if name in (None, statement) and depth and operands:
        if operation in _OPERATORS and len(operands) == 2:
            operator, level = _OPERATORS[operation]
            # Few readers know the precedence of bitwise operators, so theirs is not relied on.
            levels = (_ATOM, _ATOM) if 0 < level < _SUM else (max(level, 1), level + 1)
            lhs, rhs = map(_format_value, operands, [statement] * 2, levels, [depth - 1] * 2)
            text = f"{lhs} {operator} {rhs}"
            return f"({text})" if level < precedence else text
        if operation in _FUNCTIONS:
            arguments = (_format_value(each, statement, 0, depth - 1) for each in operands)
            return f"{_FUNCTIONS[operation]}({', '.join(arguments)})"
    return name or get_value_name(value)


def _is_sum(value: Value) -> bool:
    return Trait.TRITON_ACCESS not in parse_op(value[0]).traits
