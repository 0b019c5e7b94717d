"""Replaces an op with a constant or with one of its operands."""

from collections.abc import Callable, Iterable
from functools import partial

from ...parser import Op, Value, resolve_valid_use
from ...parser.ops import AffineKind, Trait, Type, parse_op, parse_type
from ...parser.ops.builders import format_constant, get_inherent_attributes, is_arith_constant
from ..session.analysis import Analysis
from .edit_builder import EditBuilder, get_use_text, join_lines
from .operand_rules import accepts_constant, accepts_other_value, depends_on_operand_names
from .users import find_all_uses, find_possible_uses, is_visible
from .validity import AffineSymbolConstraint, get_symbol_constraint

EditWriter = Callable[[EditBuilder], None]

Use = tuple[Op, int | None]
"""A user and an occurrence index, which is None if a pending edit adds the use."""


def replace_with_constant(
    analysis: Analysis, op: Op, value: int, literal: str, uses: Iterable[Use] | None = None
) -> EditWriter | None:
    """Return the writer that replaces `op` with `value`, printed as `literal`, or None if unsafe.

    The result name, discardable attributes and location of `op` are preserved. `uses` default to
    those in the document.
    """
    result = get_result_type(op)
    if (
        result is None
        or parse_op(op).has_attribute("value")
        or get_symbol_constraint(analysis, op) is AffineSymbolConstraint.FEEDS_SYMBOL
    ):
        return None
    if result.scalar.signedness and not _has_splat_operand(op, result):
        return None
    if result.kind == "tensor" and (result.shape is None or None in result.shape):
        return None

    def rejects_constant(user: Op, use: int | None) -> bool:
        return not accepts_constant(user, use, value)

    uses = find_possible_uses(analysis, op, rejects_constant) if uses is None else uses
    if any(rejects_constant(*use) for use in uses):
        return None
    if result.element is not None:
        literal = f"dense<{literal}>"
    return partial(_write_constant, op, literal)


def replace_with_operand(analysis: Analysis, op: Op, index: int) -> EditWriter | None:
    """Return the writer that replaces `op` with its operand at `index`, or None if unsafe."""
    value = resolve_valid_use(op, index)
    return value and replace_with_value(analysis, op, value, get_use_text(op, index))


def replace_with_value(analysis: Analysis, op: Op, value: Value, name: str) -> EditWriter | None:
    """As `replace_with_operand`, for any `value` that dominates `op` and is spelled `name`."""
    if value[0] is op or has_attributes(op) or get_symbol_constraint(analysis, op):
        return None
    uses, is_scalar = find_all_uses(analysis, op), has_scalar_result(op)
    if uses is None or not can_replace_uses(uses, value, name, is_scalar):
        return None

    def write_edits(edit_builder: EditBuilder) -> None:
        edit_builder.delete_op(op)
        edit_builder.dependencies.add(value[0])
        write_uses(uses, name, is_scalar, edit_builder)

    return write_edits


def can_replace_uses(
    uses: Iterable[Use], value: Value, name: str, is_scalar: bool, is_hoisted: bool = False
) -> bool:
    """Return whether each of `uses` may become `value`, which is spelled `name`.

    With `is_hoisted`, the caller moves the definition of `value` into scope.
    """
    defining_op = parse_op(value[0])
    is_constant = Trait.CONSTANT_LIKE in defining_op.traits
    return all(
        (is_hoisted or is_visible(value, user))
        and accepts_other_value(user, name, is_scalar)
        and _accepts_name(user, use, name)
        and (not is_constant or accepts_constant(user, use, defining_op.get_integer("value")))
        for user, use in uses
    )


def write_uses(
    uses: Iterable[tuple[Op, int]], name: str, is_scalar: bool, edit_builder: EditBuilder
) -> None:
    for user, use in uses:
        edit_builder.replace_use(user, use, name)
        if depends_on_operand_names(user, is_scalar):
            edit_builder.rewritten.add(user)


def get_result_type(op: Op) -> Type | None:
    source_text = next(iter(parse_op(op).result_types), None)
    return parse_type(op, source_text) if source_text else None


def has_scalar_result(op: Op) -> bool:
    result = get_result_type(op)
    return result is not None and result.is_integer


def has_attributes(op: Op) -> bool:
    """Return whether `op` has discardable attributes, which deleting it would lose."""
    return bool(_get_discardable_attributes(op))


def _has_splat_operand(op: Op, result: Type) -> bool:
    """Return whether a shaped `arith.constant` of type `result` is an operand of `op`.

    A scalar constant must be signless. MLIR 22 allows `si` and `ui` elements, but MLIR 24 does not.
    """
    defining_ops = (
        value[0] for index in op.template.uses if (value := resolve_valid_use(op, index))
    )
    return result.element is not None and any(
        is_arith_constant(each) and get_result_type(each) == result for each in defining_ops
    )


def _accepts_name(user: Op, use: int | None, name: str) -> bool:
    """Return whether the occurrence `use` of `user` can be replaced with `name`.

    A subscript cannot be a packed result such as `%p#1`, nor name a value as both a dim and a
    symbol.
    """
    template = user.template
    if template.is_generic:
        return True
    if "#" in name and not _is_plain_operand(user, use):
        return False
    return "symbol" not in template.text or name.partition("#")[0] not in user.names


def _is_plain_operand(user: Op, use: int | None) -> bool:
    parsed, text = parse_op(user), user.template.text
    if use is None:
        return Trait.PURE in parsed.traits
    if not parsed.is_parsed:
        start = user.template.values[use].start
        return text.count("[", 0, start) == text.count("]", 0, start)
    source = parsed.get_affine_source("map")
    is_subscript = source and source.kind is AffineKind.SUBSCRIPTS and use in source.operands
    return not is_subscript and Trait.GROUPED_BOUNDS not in parsed.traits


def _write_constant(op: Op, literal: str, edit_builder: EditBuilder) -> None:
    offsets = op.template.name_start, len(op.template.text.rstrip())
    text = format_constant(op, literal, _get_discardable_attributes(op))
    edit_builder.replace_text(op, offsets, text)
    edit_builder.constants.add(op)


def _get_discardable_attributes(op: Op) -> list[str]:
    parsed = parse_op(op)
    inherent = get_inherent_attributes(op)
    # The properties of a generic op are inherent.
    first = parsed.dictionary[0] if parsed.dictionary else len(op.template.text)
    entries = [
        entry
        for entry in parsed.entries
        if entry.name not in inherent and not (op.template.is_generic and entry.start < first)
    ]
    return [join_lines(op.template.text[entry.start : entry.end]) for entry in entries]
