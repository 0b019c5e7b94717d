"""Queries on ops and values that are independent of custom or generic form."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from ..affine import (
    AffineMap,
    AffineSyntaxError,
    IntegerSet,
    parse_map,
    parse_set,
    parse_subscripts,
)
from ..occurrences import Role
from ..symbols import get_alias_body, resolve_certain_alias
from ..template_index import find_alias_occurrences
from ..templates import split_template
from ..tokens import mask_strings_and_comments
from ..traits import Trait
from ..tree import Kind, Op, Region, Value
from ..values import find_uses, resolve_valid_use
from .binding import Binding, bind_schema
from .op_parser import parse_template
from .parsed_op import AffineKind, ParsedOp
from .registry import CANONICAL_NAMES, get_definition, get_trait_keyword
from .type_text import is_alias
from .types import Type, parse_expanded_type
from .user_ops import get_user_op

MAX_ALIAS_CHAIN = 32
"""The maximum depth of alias expansion, which also terminates cycles."""
MAX_EXPANDED_LENGTH = 10_000
"""In characters. Nested aliases can double the length of a type at each level."""


def parse_op(op: Op) -> ParsedOp:
    template = op.template
    parsed = template.parsed_op
    if parsed is None:
        parsed = template.parsed_op = parse_template(template)
    return parsed  # type: ignore[return-value]


def get_binding(op: Op) -> Binding | None:
    """Return the operands and types of `op` by ODS name, or None if it has no schema."""
    parsed = parse_op(op)
    if parsed.binding is None and (schema := get_definition(parsed.name).schema):
        parsed.binding = bind_schema(schema, op.template, parsed)
    return parsed.binding  # type: ignore[return-value]


def get_canonical_name(op: Op) -> str:
    """Return the current name of `op`, such as `scf.if` for `loop.if`, without parsing it."""
    name = op.template.name
    return CANONICAL_NAMES.get(name, name)


def has_trait(op: Op, trait: Trait) -> bool:
    """Return whether `op` has `trait`. Most ops that lack it are rejected without parsing."""
    return get_trait_keyword(trait) in op.source and trait in parse_op(op).traits


def find_ops_with_trait(ops: Iterable[Op], trait: Trait) -> list[Op]:
    """Return the `ops` that have `trait`. Faster than calling `has_trait` on each."""
    keyword = get_trait_keyword(trait)
    return [op for op in ops if keyword in op.source and trait in parse_op(op).traits]


def get_typed_form(op: Op) -> ParsedOp:
    """Parse `op`, expanding type aliases if a derived type, such as an element type, needs it.

    Only its types and occurrence indices apply to `op`: its offsets may refer to the expanded text.
    """
    parsed, template = parse_op(op), op.template
    if not template.aliases or not any(alias.text[0] == "!" for alias in template.aliases):
        return parsed
    types = parsed.result_types + parsed.operand_types
    if None not in types and len(parsed.result_types) >= len(template.results):
        return parsed
    expanded = expand_nested_aliases(op, template.text, "!")
    return parsed if expanded is None else _parse_expanded_text(expanded)


@lru_cache(1024)
def _parse_expanded_text(text: str) -> ParsedOp:
    return parse_template(split_template(text)[0])


def expand_nested_aliases(op: Op, text: str, sigils: str = "!#", depth: int = 0) -> str | None:
    """Recursively expand the aliases in `text` that start with one of `sigils`. None on failure."""
    expanded, position = "", 0
    for start, end in find_aliases(text):
        if text[start] in sigils:
            alias = resolve_certain_alias(op, text[start:end])
            if alias is None or depth == MAX_ALIAS_CHAIN:
                return None
            body = expand_nested_aliases(alias, _get_alias_text(alias), sigils, depth + 1)
            if body is None or len(expanded) + len(body) > MAX_EXPANDED_LENGTH:
                return None
            expanded += text[position:start] + body
            position = end
    return expanded + text[position:]


@lru_cache(4096)
def find_aliases(text: str) -> tuple[tuple[int, int], ...]:
    """Return the offsets of each alias in `text`."""
    return tuple(
        (alias.start, alias.end)
        for alias in find_alias_occurrences(mask_strings_and_comments(text))
    )


def _get_alias_text(alias: Op) -> str:
    start, end = get_alias_body(alias)
    return alias.template.text[start:end].rstrip()


def expand_alias(op: Op, text: str) -> str | None:
    """Return the definition of the alias `text` visible from `op`, or `text` if it is no alias."""
    for _ in range(MAX_ALIAS_CHAIN):
        if not is_alias(text):
            return text
        alias = resolve_certain_alias(op, text)
        if alias is None:
            return None
        op, text = alias, _get_alias_text(alias)
    return None


def get_affine_structure(op: Op, name: str) -> AffineMap | IntegerSet | None:
    """Return the map or set in attribute `name`. None if it is absent, undefined or malformed."""
    source = parse_op(op).get_affine_source(name)
    if source is None:
        return None
    text = expand_alias(op, source.text) if source.kind is AffineKind.ALIAS else source.text
    if text is None:
        return None
    return _parse_affine(text, source.kind is AffineKind.SUBSCRIPTS, name == "condition")


@lru_cache(4096)
def _parse_affine(text: str, is_subscripts: bool, is_set: bool) -> AffineMap | IntegerSet | None:
    """Cache failures too, because thousands of ops may share one malformed alias."""
    try:
        if is_subscripts:
            return parse_subscripts(text)
        return parse_set(text) if is_set else parse_map(text)
    except AffineSyntaxError:
        return None


def get_affine_operands(op: Op, name: str) -> tuple[int, ...]:
    """Return the occurrence indices of the dim and then symbol operands of attribute `name`."""
    parsed = parse_op(op)
    source = parsed.get_affine_source(name)
    if source is None:
        return ()
    if parsed.signature and Trait.GROUPED_BOUNDS in parsed.traits:
        # The generic form has no segments: the lower map determines its operand count.
        lower = get_affine_structure(op, "lowerBoundsMap")
        count = len(lower.dims) + len(lower.symbols) if lower else 0
        return parsed.operands[:count] if name == "lowerBoundsMap" else parsed.operands[count:]
    return source.operands


def get_regions(op: Op) -> Sequence[Region]:
    """Return the regions of `op` in generic order: the default of `scf.index_switch` is first."""
    regions = op.regions
    if op.template.name == "scf.index_switch" and regions and not op.template.is_generic:
        return (regions[-1], *regions[:-1])
    return regions


def get_region_arguments(region: Region) -> list[Value]:
    """Return the entry block arguments of `region`, declared in the op header or in a label."""
    op = region.op
    if op is not None and region is op.regions[0] and (bound := parse_op(op).arguments):
        return [(op, index, 0) for index in bound]
    if region.items and (label := region.items[0]).kind is Kind.LABEL:
        return [(label, index, 0) for index in range(len(label.template.values))]
    return []


def get_declared_type(value: Value) -> str | None:
    """Return the type of `value` as written, or None if its definition does not determine it."""
    op, index, number = value
    template = op.template
    parsed = get_typed_form(op) if template.aliases else parse_op(op)
    if template.values[index].role is not Role.RESULT:
        return parsed.get_stated_type(index)
    types = parsed.result_types
    position = number + (index and sum(result.number for result in template.values[:index]))
    if get_user_op(parsed.name) and (fixed_type := _get_fixed_result_type(op, position)):
        return fixed_type
    return types[position] if position < len(types) else None


def _get_fixed_result_type(op: Op, position: int) -> str:
    """Return the type that a user's `.td` file fixes for result `position` of `op`, or ""."""
    parsed = parse_op(op)
    schema = get_definition(parsed.name).schema
    if schema is None or schema.documentation is None or parsed.signature:
        return ""
    results = schema.results
    if len(results) != len(op.template.results) or any(each.quantifier for each in results):
        return ""
    return results[position].fixed_type if position < len(results) else ""


def infer_type(value: Value) -> str | None:
    """Return the declared type of `value`, or else a type that one of its uses states."""
    declared = get_declared_type(value)
    if declared is not None:
        return declared
    for user, index in find_uses(value):
        stated = parse_op(user).get_stated_type(index)
        if (
            stated is not None
            and not user.has_parse_error
            and resolve_valid_use(user, index) == value
        ):
            return stated
    return None


def parse_type(op: Op, text: str) -> Type | None:
    """Parse the type `text` with the aliases visible from `op` expanded.

    Returns None if a type alias is undefined. If an attribute alias is, attributes stay unexpanded.
    """
    if "!" not in text and "#" not in text:
        return parse_expanded_type(text)
    expanded = expand_nested_aliases(op, text) or expand_nested_aliases(op, text, "!")
    return None if expanded is None else parse_expanded_type(expanded)


def is_unsigned_type(op: Op, text: str | None) -> bool:
    """Return whether the type `text`, or its element type, is `uiN`."""
    parsed = parse_type(op, text) if text else None
    return parsed is not None and parsed.scalar.signedness == "ui"
