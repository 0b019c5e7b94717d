"""The types that an op certainly states, and errors in them."""

from collections.abc import Iterator

from ...parser import Op, Span, Value
from ...parser.ops import (
    Binding,
    ParsedOp,
    Trait,
    Type,
    get_binding,
    get_declared_type,
    get_typed_form,
    infer_traits,
    parse_op,
    parse_type,
)
from ...parser.ops.schema import UNKNOWN
from .constraints import check_constraints
from .diagnostic import Diagnostic, create_error, get_op_name_span, quote_op_name
from .literals import check_literals
from .type_equality import are_different


def has_certain_types(op: Op) -> bool:
    """Return whether the types of `op` are exact. Heuristic types must not cause an error."""
    template = op.template
    return (
        parse_op(op).is_parsed
        or template.is_generic
        or Trait.RELIABLE_TYPES in infer_traits(template.name)
    )


def get_certain_types(op: Op) -> dict[int, str | None]:
    """Map the occurrence indices of `op` to exact types. A result pack has its first result's."""
    types = _get_parsed_types(op) if has_certain_types(op) else {}
    parsed, binding = parse_op(op), get_binding(op)
    if parsed.is_parsed or parsed.signature:
        return types
    if Trait.RELIABLE_TYPES in parsed.traits or (binding and _has_unknown_clauses(binding)):
        stated = ((index, parsed.get_stated_type(index)) for index in op.template.uses)
        types |= {index: text for index, text in stated if text}
    if binding:
        bound = binding.get_operand_types()
        if (results := binding.get_result_types()) and len(results) == len(op.template.results):
            for (index, _), result in zip(op.template.results, results, strict=True):
                bound.setdefault(index, result)
        types |= {index: text for index, text in bound.items() if text}
    return types


def _has_unknown_clauses(binding: Binding) -> bool:
    """Return whether a core op may have clauses such as `args(%a : T)` that are not bound."""
    schema = binding.schema
    return schema.documentation is None and not binding.error and UNKNOWN in schema.syntax


def get_certain_type(value: Value) -> str | None:
    """Return the exact type of `value`, or None if only a heuristic gives it."""
    op, index, number = value
    types = get_certain_types(op)
    if index not in types or not number:
        return types.get(index)
    if has_certain_types(op):
        return get_declared_type(value)
    binding = get_binding(op)
    results = binding.get_result_types() if binding else None
    return results[op.template.results.index((index, number))] if results else None


def _get_parsed_types(op: Op) -> dict[int, str | None]:
    template, parsed = op.template, get_typed_form(op)
    types = dict(zip(parsed.operands, parsed.operand_types, strict=True))
    if parsed.arguments:
        types.update(zip(parsed.arguments, parsed.argument_types, strict=True))
    for (index, _), result in zip(template.results, parsed.result_types, strict=False):
        types.setdefault(index, result)
    return types


def check_types(op: Op) -> Iterator[Diagnostic]:
    parsed = parse_op(op)
    if (
        parsed.is_parsed
        and len(parsed.result_types) == 1
        and (message := _get_type_error_message(op, parsed))
    ):
        yield create_error(_get_error_span(op, parsed), "type-mismatch", message)
    else:
        yield from check_constraints(op)
        yield from check_literals(op)


def _get_type_error_message(op: Op, parsed: ParsedOp) -> str | None:
    (result,), traits = parsed.result_types, parsed.traits
    if Trait.EXTENSION in traits or Trait.TRUNCATION in traits or Trait.INDEX_CAST in traits:
        return _get_cast_message(op, traits, parsed.get_operand_types("source")[0], result)
    if Trait.RELIABLE_TYPES not in traits:
        return None
    if Trait.CONSTANT in traits:
        return _get_constant_range_message(op, parsed.get_integer("value"), result)
    if Trait.SAME_OPERANDS_AND_RESULT_TYPE in traits:
        return _get_same_type_message(op, (*parsed.operand_types, result), "operands and results")
    if Trait.SAME_TYPE_OPERANDS in traits:
        return _get_same_type_message(op, parsed.operand_types, "operands")
    return None


def _get_same_type_message(op: Op, types: tuple[str | None, ...], subject: str) -> str | None:
    """Return the error message unless `types` are one integer type. `subject` describes them."""
    first, *others = types
    if other := next((each for each in others if are_different(op, first, each)), None):
        requirement = f"requires the same type for all {subject}"
        return f"{quote_op_name(op)} {requirement}, but has {first} and {other}"
    first_type = parse_type(op, first) if first else None
    if first_type and first_type.scalar.float_format:
        return f"{quote_op_name(op)} requires integer operands, but has {first}"
    return None


def _get_constant_range_message(op: Op, value: int | None, type_text: str | None) -> str | None:
    result_type = parse_type(op, type_text) if type_text else None
    if value is None or result_type is None or not result_type.is_integer:
        return None
    width = 64 if result_type.kind == "index" else result_type.width or 0
    # A signless literal may have a signed or unsigned interpretation, but an index is signed.
    has_sign = value < 0 or result_type.kind == "index"
    required_width = (~value if value < 0 else value).bit_length() + has_sign
    if 0 < width < required_width:
        return f"{quote_op_name(op)} value is out of range for type {type_text}"
    return None


def _get_cast_message(
    op: Op, traits: frozenset[Trait], source: str | None, result: str | None
) -> str | None:
    """Return the error message if `op` may not cast type `source` to type `result`."""
    old, new = _get_integer_element(op, source), _get_integer_element(op, result)
    if old is None or new is None:
        return None
    name, actual = quote_op_name(op), f"but casts {source} to {result}"
    if Trait.INDEX_CAST in traits:
        return f"{name} requires exactly one index type, {actual}" if old.kind == new.kind else None
    if old.width is None or new.width is None:
        return f"{name} requires fixed-width integer types, {actual}"
    if Trait.EXTENSION in traits:
        is_valid, relation = new.width > old.width, "wider"
    else:
        is_valid, relation = new.width < old.width, "narrower"
    if is_valid:
        return None
    return f"{name} result type {result} must be {relation} than operand type {source}"


def _get_integer_element(op: Op, text: str | None) -> Type | None:
    parsed = parse_type(op, text) if text else None
    return parsed.scalar if parsed and parsed.scalar.is_integer else None


def _get_error_span(op: Op, parsed: ParsedOp) -> Span:
    literal = parsed.get_span("value")
    return op.get_span(*literal) if literal else get_op_name_span(op)
