"""Errors in affine maps and sets, and in how an op applies them."""

import re
from collections.abc import Callable, Iterator, Sequence

from ...parser import Kind, Op, resolve_alias
from ...parser.affine import (
    AffineLimitError,
    AffineMap,
    AffineSyntaxError,
    IntegerSet,
    find_non_affine,
    parse_map,
    parse_map_or_set,
    parse_set,
    parse_subscripts,
)
from ...parser.ops import (
    AffineAttribute,
    AffineKind,
    AffineSource,
    ParsedOp,
    Trait,
    get_affine_structure,
    get_definition,
    parse_op,
    parse_type,
)
from ...parser.tokens import mask_strings_and_comments
from .diagnostic import Diagnostic, create_alias_note, create_error, format_count, quote_op_name
from .references import may_be_opaque

# In a set, `) >=` is a comparison, not the closing bracket.
_LITERAL = re.compile(
    r"(?<![\w.#!@^])affine_(?:map|(set))\s*<.*?(?:\)\s*>(?(1)(?!\s*=))|\Z)", re.DOTALL
)

_Parse = Callable[[str], AffineMap | IntegerSet]


def check_maps(op: Op) -> Iterator[Diagnostic]:
    text = op.template.text
    if "affine_" in text and op.kind is not Kind.METADATA:
        for literal in _LITERAL.finditer(mask_strings_and_comments(text)):
            parse = parse_set if literal[1] else parse_map
            errors = list(_check_syntax(op, parse, *literal.span()))
            if errors and not may_be_opaque(op, literal.start()):
                yield from errors
    parsed = parse_op(op)
    if parsed.is_parsed:
        for attribute in get_definition(parsed.name).affine_attributes:
            if source := parsed.get_affine_source(attribute.name):
                yield from _check_application(op, parsed, attribute, source)


def _check_syntax(
    op: Op, parse: _Parse, start: int, end: int, values: Sequence[str] = ()
) -> Iterator[Diagnostic]:
    try:
        structure = parse(op.template.text[start:end])
    except AffineSyntaxError as exception:
        span = op.get_span(start + exception.start, start + exception.end)
        if isinstance(exception, AffineLimitError):
            # Only a warning, since MLIR may accept the map.
            yield Diagnostic(span, "warning", "limit-exceeded", exception.message)
        else:
            yield create_error(span, "syntax-error", exception.message)
    else:
        if non_affine := find_non_affine(structure, values):
            span = op.get_span(start + non_affine.start, start + non_affine.end)
            yield create_error(span, "non-affine-expression", non_affine.message)


def _check_application(
    op: Op, parsed: ParsedOp, attribute: AffineAttribute, source: AffineSource
) -> Iterator[Diagnostic]:
    if source.kind is AffineKind.SUBSCRIPTS:
        values = [
            f"{op.names[index]}#{op.template.values[index].number}"
            for index in sorted(source.operands)
        ]
        yield from _check_syntax(op, parse_subscripts, source.start, source.end, values)
    elif source.kind is AffineKind.INLINE and source.text.startswith("("):
        yield from _check_syntax(op, parse_map_or_set, source.start, source.end)
    structure = get_affine_structure(op, attribute.name)
    if structure is None:
        return
    alias = resolve_alias(op, source.text) if source.kind is AffineKind.ALIAS else None
    notes = [create_alias_note(alias, source.text)] if alias else []
    if message := _get_operand_count_message(op, source, structure):
        span = op.get_span(*(source.operand_list or (source.start, source.end)))
        yield create_error(span, "map-operand-count", message, *notes)
    if isinstance(structure, AffineMap) and (
        message := _get_result_count_message(op, attribute, len(structure.results))
    ):
        code = "empty-min-max" if Trait.AFFINE_MIN_MAX in parsed.traits else "map-result-count"
        yield create_error(op.get_span(source.start, source.end), code, message, *notes)


def _get_operand_count_message(
    op: Op, source: AffineSource, structure: AffineMap | IntegerSet
) -> str | None:
    dim_count, operand_count = len(structure.dims), len(source.operands)
    if operand_count != structure.operand_count:
        actual = format_count(operand_count, "operand")
    # `affine.min` and `affine.max` verify only the total.
    elif (
        source.dim_count not in (None, dim_count)
        and Trait.AFFINE_MIN_MAX not in parse_op(op).traits
    ):
        actual = format_count(source.dim_count or 0, "dim operand")
    else:
        return None
    kind = "map" if isinstance(structure, AffineMap) else "set"
    dims, symbols = format_count(dim_count, "dim"), format_count(len(structure.symbols), "symbol")
    return f"{quote_op_name(op)} has {actual}, but its {kind} has {dims} and {symbols}"


def _get_result_count_message(op: Op, attribute: AffineAttribute, count: int) -> str | None:
    """Return the error message if the map in `attribute` may not have `count` results."""
    parsed, op_name, results = parse_op(op), quote_op_name(op), format_count(count, "result")
    if Trait.AFFINE_MIN_MAX in parsed.traits:
        return None if count else f"{op_name} map must have at least one result"
    if Trait.AFFINE_APPLY in parsed.traits:
        return None if count == 1 else f"{op_name} map must have one result, but has {count}"
    if keyword := attribute.reduction:
        if count > 1 and not op.template.is_generic and not parsed.has_attribute(keyword):
            return f"{op_name} bound map has {results}, so it requires the '{keyword}' prefix"
        return None if count else f"{op_name} bound map must have at least one result"
    rank = _get_accessed_rank(op, parsed)
    if rank in (None, count):
        return None
    return f"{op_name} has {format_count(count, 'subscript')}, but its memref has rank {rank}"


def _get_accessed_rank(op: Op, parsed: ParsedOp) -> int | None:
    types = parsed.get_operand_types("base")
    memref = parse_type(op, types[0]) if types and types[0] else None
    return len(memref.shape) if memref and memref.shape is not None else None
