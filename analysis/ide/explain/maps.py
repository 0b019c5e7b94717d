"""The hover inside an affine map or set: the fact and the operands of a sub-expression."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from ....parser import (
    Kind,
    NameKind,
    Op,
    Position,
    get_alias_body,
    get_value_name,
    resolve_valid_use,
)
from ....parser.affine import AffineSyntaxError, Dim, Expr, Symbol, parse_map_or_set, walk_expr
from ....parser.ops import (
    AffineKind,
    get_affine_operands,
    get_affine_structure,
    get_definition,
    parse_op,
)
from ...algebra.constraint_context import ConstraintContext, Variable
from ...algebra.linear import linearize_expr
from ...algebra.queries import prove_fact
from ...domains.integers.fixed_width_range import FixedWidthRange
from ...domains.integers.strided_interval import ANY, StridedInterval
from ...session.analysis import Analysis
from ..navigation.names import find_occurrences_by_name
from .expressions import AppliedMap, Structure, find_operand_positions
from .records import Hover, Reason
from .value_labels import get_line, get_range
from .wording import describe_fact, describe_range, format_code, format_sentence

_MAX_OPERANDS = 6
_MAX_USES = 4
_MAX_CODE_LENGTH = 200


def explain_map(analysis: Analysis, op: Op, position: Position) -> Hover | None:
    offset = op.get_template_offset(position)
    for structure, start, attribute in _find_inline_maps(op):
        expr = _find_innermost_expr(structure, offset - start)
        if expr is None:
            continue
        first, last = start + expr.start, start + expr.end
        text = " ".join(op.get_text(first, last).split())
        text = text if len(text) <= _MAX_CODE_LENGTH else f"{text[:_MAX_CODE_LENGTH]}…"
        hover = Hover(op.get_span(first, last), text, [], [])
        applied = _apply_map(analysis, op, attribute) if attribute else None
        fact = (
            _get_unconstrained_fact(structure, expr) if applied is None else applied.get_fact(expr)
        )
        hover.summary.append(_format_headline(analysis, fact, is_alias=not attribute))
        if applied is not None:
            hover.reasons.extend(islice(_explain_operands(applied, expr), _MAX_OPERANDS))
        elif not attribute:
            hover.reasons.extend(islice(_explain_alias_uses(analysis, op, expr), _MAX_USES))
        return hover
    return None


def _find_inline_maps(op: Op) -> Iterator[tuple[Structure, int, str]]:
    """Yield each inline map or set of `op`, its offset and its attribute name ("" in an alias)."""
    if op.kind is Kind.ALIAS:
        start, end = get_alias_body(op)
        if op.template.text.startswith(("affine_map", "affine_set", "("), start):
            with suppress(AffineSyntaxError):
                yield parse_map_or_set(op.template.text[start:end].rstrip()), start, ""
        return
    for attribute in _get_affine_attributes(op):
        source = parse_op(op).get_affine_source(attribute)
        is_inline = source and source.kind in (AffineKind.INLINE, AffineKind.SUBSCRIPTS)
        if source and is_inline and (structure := get_affine_structure(op, attribute)):
            yield structure, source.start, attribute


def _get_affine_attributes(op: Op) -> list[str]:
    return [attribute.name for attribute in get_definition(parse_op(op).name).affine_attributes]


def _find_innermost_expr(structure: Structure, offset: int) -> Expr | None:
    declared = [
        kind(position, name.start, name.end)
        for kind, names in ((Dim, structure.dims), (Symbol, structure.symbols))
        for position, name in enumerate(names)
    ]
    used = [each for expression in structure.expressions for each in walk_expr(expression)]
    enclosing = [expr for expr in (*used, *declared) if expr.start <= offset < expr.end]
    return min(enclosing, key=lambda expr: expr.end - expr.start, default=None)


def _apply_map(analysis: Analysis, op: Op, attribute: str) -> AppliedMap | None:
    structure = get_affine_structure(op, attribute)
    values = [
        resolve_valid_use(op, occurrence) for occurrence in get_affine_operands(op, attribute)
    ]
    operands = [analysis.get_definition(v).get_at_width(analysis.index_width) for v in values if v]
    if structure is None or not len(operands) == len(values) == structure.operand_count:
        return None
    environment = None if analysis.is_unreachable(op) else analysis.get_environment(op, operands)
    return None if environment is None else AppliedMap(structure, operands, environment)


def _get_unconstrained_fact(structure: Structure, expr: Expr) -> StridedInterval | None:
    linear, count = linearize_expr(expr, len(structure.dims)), structure.operand_count
    return linear and prove_fact(
        linear, tuple(range(count)), ConstraintContext((Variable(ANY),) * count)
    )


def _describe_index_fact(analysis: Analysis, fact: StridedInterval | None) -> str:
    return (
        describe_fact(fact, FixedWidthRange.create_unknown(analysis.index_width).signed)
        if fact
        else ""
    )


def _format_headline(analysis: Analysis, fact: StridedInterval | None, is_alias: bool) -> str:
    description = _describe_index_fact(analysis, fact)
    if is_alias:
        return format_sentence(
            f"{description}, for all operand values"
            if description
            else "it depends on the operands"
        )
    return format_sentence(description or "nothing is known")


def _explain_operands(applied: AppliedMap, expr: Expr) -> Iterator[Reason]:
    declared = (*applied.structure.dims, *applied.structure.symbols)
    for position in find_operand_positions(applied.structure, expr):
        operand, name = applied.operands[position], declared[position]
        assert operand.value is not None
        description = describe_range(get_range(applied.environment, operand)) or "unknown"
        label = format_code(get_value_name(operand.value))
        text = f"{label} is {description}"
        if not name.text.startswith(("%", "symbol(")):
            text = f"{format_code(name.text)} is {label}: {description}"
        yield Reason(text, get_line(operand))


def _explain_alias_uses(analysis: Analysis, alias: Op, expr: Expr) -> Iterator[Reason]:
    """Yield the fact of `expr` in each op that applies `alias`."""
    names = find_occurrences_by_name(
        alias.parent.section.walk_ops(), NameKind.ALIAS, alias.template.name
    )
    for user, occurrence in chain.from_iterable(names):
        for attribute in _get_affine_attributes(user):
            source = parse_op(user).get_affine_source(attribute)
            is_alias_use = source is not None and source.start == occurrence.start
            if is_alias_use and (applied := _apply_map(analysis, user, attribute)):
                description = _describe_index_fact(analysis, applied.get_fact(expr)) or "unknown"
                yield Reason(f"As {applied.format_expr(expr)}, it is {description}", user.line)
