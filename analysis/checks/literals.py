"""Errors in number and `dense` literals that do not fit their type."""

import re
from collections.abc import Iterator

from ...parser import Op
from ...parser.ops import Trait, Type, get_binding, parse_op, parse_type
from ...parser.ops.cursor import Cursor, OpParseError
from .diagnostic import Diagnostic, create_error, quote_op_name
from .token_scan import MAX_SCANNED_LENGTH

# A hexadecimal literal may be an integer or the bits of a float, and does not match.
_FIRST_NUMBER = re.compile(r"(?:dense<[\[\s]*+)?-?\d++(?:(?P<fraction>\.)|(?!x))")
_NUMBER_LIST = re.compile(r"dense<(\[[^<>()\"]*+)>")
_GLOBAL_TYPE = re.compile(r"@[\w$.-]++\s*+:\s*+(?=memref<)")


def check_literals(op: Op) -> Iterator[Diagnostic]:
    """Compare the value of a constant or the initializer of a global with its type."""
    typed_literal = _find_typed_literal(op)
    if typed_literal is None:
        return
    start, end, type_text = typed_literal
    literal, parsed_type = op.template.text[start:end], parse_type(op, type_text)
    if parsed_type and (reason := _describe_mismatch(literal, parsed_type)):
        message = f"{quote_op_name(op)} value {reason}, but its type is {type_text}"
        yield create_error(op.get_span(start, end), "type-mismatch", message)


def _find_typed_literal(op: Op) -> tuple[int, int, str] | None:
    """Return the offsets of the literal of `op`, and its type."""
    parsed, text = parse_op(op), op.template.text
    if parsed.signature or len(text) > MAX_SCANNED_LENGTH or get_binding(op) is None:
        return None
    if Trait.CONSTANT in parsed.traits and parsed.is_parsed:
        span, type_text = parsed.get_span("value"), parsed.result_types[0]
        return (*span, type_text) if span and type_text else None
    if Trait.GLOBAL_LIKE in parsed.traits and (head := _GLOBAL_TYPE.search(text)):
        cursor = Cursor(op.template, head.end())
        try:
            type_text = cursor.parse_type()
            cursor.expect_token("=")
            return cursor.position, cursor.skip_literal(), type_text
        except OpParseError:
            return None
    return None


def _describe_mismatch(literal: str, expected: Type) -> str | None:
    number, scalar = _FIRST_NUMBER.match(literal), expected.scalar
    if number is None or not (scalar.is_integer or scalar.float_format):
        return None
    if literal.startswith("dense") != (expected.element is not None):
        return "is a scalar" if expected.element else "is 'dense'"
    # The converse, an integer literal of a float type, is valid in xDSL.
    if number["fraction"] and scalar.is_integer:
        return "is a float"
    elements = _NUMBER_LIST.fullmatch(literal)
    if elements and expected.shape is not None and not expected.scalable_dims:
        shape = _measure_shape(elements[1])
        if shape != expected.shape:
            return f"has shape {'x'.join(map(str, shape))}"
    return None


def _measure_shape(elements: str) -> tuple[int, ...]:
    """Return the length of the first list at each depth of the nested list `elements`."""
    lengths: list[int] = []
    depth = open_depth = 0
    for token in re.findall(r"[\[\],]", elements):
        if token == "[":
            depth += 1
            if depth > len(lengths):
                lengths.append(1)
                open_depth = depth
        elif token == "]":
            depth -= 1
            open_depth = min(open_depth, depth)
        elif 0 < depth == open_depth:
            lengths[depth - 1] += 1
    return tuple(lengths)
