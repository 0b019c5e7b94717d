"""Cancels `affine.delinearize_index` and `affine.linearize_index`, and drops their zero digits.

    %d:2 = affine.delinearize_index %x into (4, 16) : index, index
    %y = affine.linearize_index [%d#0, %d#1] by (4, 16) : index

Here `%y` is `%x`. Either op also cancels against an `affine.apply`.
"""

from collections import Counter
from functools import partial
from math import prod

from ...parser import Op, get_results, resolve_valid_use
from ...parser.affine import MAX_LITERAL, Dim, Symbol
from ...parser.ops import Trait, has_trait
from ...parser.ops.builders import format_apply, format_delinearize, format_linearize
from ..algebra.cost import compute_cost
from ..domains.integers.strided_interval import ANY, StridedInterval
from ..session.analysis import Analysis
from . import replacement
from .canonicalize_operands import find_used_operands
from .compose import compose_map_use, find_producers
from .edit_builder import EditBuilder, LazyFix, format_title, get_use_text
from .fold_arith import CODE
from .index_maps import Extent, IndexOp, create_map_use, parse_index_op
from .map_edits import format_items, format_reduction, split_dims_and_symbols
from .map_uses import AffineMapUse, Operand
from .operand_rules import accepts_constant, accepts_other_value
from .reduction import get_expressions, get_literal
from .users import find_all_uses, is_visible
from .validity import get_symbol_constraint, may_be_non_symbol_dim

#: The title of a fix and its writer.
_Rewrite = tuple[str, replacement.EditWriter]


def fold_index_op(analysis: Analysis, op: Op, assumed: bool) -> LazyFix | None:
    index_op = parse_index_op(op)
    if index_op is None or assumed or replacement.has_attributes(op):
        return None
    map_use = create_map_use(op, index_op)
    operands = map_use.resolve_operands()
    if operands is None:
        return None
    fold = _fold_delinearize if index_op.is_delinearize else _fold_linearize
    rewrite = fold(analysis, index_op, map_use, operands)
    if rewrite is None or get_symbol_constraint(analysis, op) or analysis.is_unreachable(op):
        return None
    return LazyFix(rewrite[0], CODE, op, map_use.offsets, rewrite[1])


def _fold_linearize(
    analysis: Analysis, index_op: IndexOp, map_use: AffineMapUse, operands: list[Operand]
) -> _Rewrite | None:
    op, digits = map_use.op, operands[: len(index_op.inputs)]
    ranges = (analysis.get_fact_at(each.value, op) for each in digits)
    facts = [each.signed if each else ANY for each in ranges]
    max_size = min(MAX_LITERAL, (1 << (analysis.index_width - 1)) - 1)
    kept = _drop_zero_digits(index_op, facts, max_size)
    if len(kept) == 1:
        return _replace_with_value(analysis, op, digits[kept[0][0]])
    producers = find_producers(analysis, map_use, operands)
    if not any(
        compute_cost(each.structure.expressions[0]).divisions for each in producers.values()
    ):
        producers = {}
    has_trailing_zero = facts[kept[-1][0]].value == 0
    is_constant = all(fact.value is not None for fact in facts)
    for chosen in [producers] * bool(producers) + [{}] * (has_trailing_zero or is_constant):
        if rewrite := _fold_to_map(analysis, index_op, map_use, operands, chosen, facts):
            return rewrite
    if len(kept) == len(digits):
        return _merge_digits(op, index_op, digits, max_size)
    text = format_linearize(
        op,
        [digits[position].text for position, _ in kept],
        _format_basis(op, [extent for _, extent in kept]),
        index_op.is_disjoint,
    )
    return _format_drop_title(len(digits) - len(kept)), partial(_write_op, op, text, [])


def _merge_digits(
    op: Op, index_op: IndexOp, digits: list[Operand], max_size: int
) -> _Rewrite | None:
    """Replace a run of `digits` that are all the results of a delinearization with its input."""
    extents = [index_op.outer_extent, *index_op.inner_extents]
    for start, digit in enumerate(digits):
        producer = digit.value[0]
        split = parse_index_op(producer) if has_trait(producer, Trait.MIXED_RADIX) else None
        if split is None or not split.is_delinearize:
            continue
        run = slice(start, start + len(split.inner_extents) + 1)
        size = prod(extent.size or 0 if extent else 0 for extent in extents[run])
        index = resolve_valid_use(producer, split.inputs[0])
        if (
            [each.value for each in digits[run]] == get_results(producer)
            and tuple(extents[run][1:]) == split.inner_extents != ()
            and 0 < size <= max_size
            and index is not None
            and is_visible(index, op)
        ):
            names = [each.text for each in digits]
            names[run], extents[run] = [get_use_text(producer, split.inputs[0])], [Extent(size)]
            text = format_linearize(op, names, _format_basis(op, extents), index_op.is_disjoint)
            title = format_title("Fold to", f"[{', '.join(names)}]")
            return title, partial(_write_op, op, text, [producer, index[0]])
    return None


def _drop_zero_digits(
    index_op: IndexOp, facts: list[StridedInterval], max_size: int
) -> list[tuple[int, Extent | None]]:
    """Return the position and the new extent of each digit that a linearization still needs."""
    kept: list[tuple[int, Extent | None]] = []
    extents = [index_op.outer_extent, *index_op.inner_extents]
    for position, fact in enumerate(facts):
        extent, is_last = extents[position], position == len(facts) - 1
        size = extent.size if extent else None
        is_zero = fact.value == 0 or (index_op.is_disjoint and size == 1 and position > 0)
        if is_zero and (size == 1 if kept else not is_last):
            continue
        if is_zero and size and not is_last:
            # The next digit takes over this extent, unless its `disjoint` bound says more.
            lower = index_op.inner_extents[position].size
            if (
                lower
                and size * lower <= max_size
                and (not index_op.is_disjoint or _is_below(facts[position + 1], lower))
            ):
                extents[position + 1] = Extent(size * lower)
                continue
        kept.append((position, extent))
    return kept


def _fold_to_map(
    analysis: Analysis,
    index_op: IndexOp,
    map_use: AffineMapUse,
    operands: list[Operand],
    producers: dict[int, AffineMapUse],
    facts: list[StridedInterval],
) -> _Rewrite | None:
    """Replace a linearization with a constant, a value or an `affine.apply` without divisions."""
    op, composed = map_use.op, compose_map_use(analysis, map_use, operands, producers)
    if composed is None:
        return None
    reduction, operands = composed
    if (value := reduction.literal) is not None:
        write_edits = replacement.replace_with_constant(analysis, op, value, str(value))
        return write_edits and (format_title("Fold to", str(value)), write_edits)
    if reduction.sole_operand is not None:
        return _replace_with_value(analysis, op, operands[reduction.sole_operand])
    kept = [operands[position] for position in reduction.operands]
    dims, symbols = split_dims_and_symbols(reduction, [each.text for each in operands])
    extents = [index_op.outer_extent, *index_op.inner_extents]
    loses_bound = index_op.is_disjoint and not all(
        _is_below(fact, extent.size) if extent.size else extent is index_op.outer_extent
        for fact, extent in zip(facts, extents, strict=True)
        if extent
    )
    if (
        loses_bound
        or compute_cost(get_expressions(reduction.items)[0]).divisions
        or any(may_be_non_symbol_dim(each.value) for each in kept[len(dims) :])
        or not all(is_visible(each.value, op) for each in kept)
    ):
        return None
    text = format_apply(op, format_reduction(reduction), dims, symbols)
    dependencies = [each.value[0] for each in kept] + [each.op for each in producers.values()]
    title = format_title("Fold to", format_items(reduction))
    return title, partial(_write_op, op, text, dependencies)


def _fold_delinearize(
    analysis: Analysis, index_op: IndexOp, map_use: AffineMapUse, operands: list[Operand]
) -> _Rewrite | None:
    op, results = map_use.op, get_results(map_use.op)
    equals = _find_equal_values(analysis, map_use, operands)
    uses = find_all_uses(analysis, op) if equals else None
    if uses is None:
        return None
    uses_by_digit: dict[int, list[tuple[Op, int]]] = {n: [] for n in range(len(results))}
    for use in uses:
        uses_by_digit[results.index(resolve_valid_use(*use))].append(use)  # type: ignore[arg-type]
    equals = {n: each for n, each in equals.items() if _can_replace(uses_by_digit[n], each)}
    extents = [index_op.outer_extent, *index_op.inner_extents]
    kept: list[int] = []
    for digit, extent in enumerate(extents):
        if equals.get(digit) != 0 or (kept and extent != Extent(1)):
            kept.append(digit)
    replaced = [digit for digit in equals if uses_by_digit[digit]]
    is_needed = any(uses_by_digit[digit] for digit in kept if digit not in equals)
    if len(equals) == len(results) or (replaced and not is_needed):
        kept = []
    elif len(kept) < 2 or not uses or (len(kept) == len(results) and not replaced):
        return None

    def write_edits(edit_builder: EditBuilder) -> None:
        for digit in replaced:
            if isinstance(equal := equals[digit], int):
                name = edit_builder.request_constant(op, equal, "index")
            else:
                name = equal.text
                edit_builder.dependencies.add(equal.value[0])
            replacement.write_uses(uses_by_digit[digit], name, True, edit_builder)
        edit_builder.rewritten.add(op)
        if not kept:
            edit_builder.delete_op(op)
        elif len(kept) < len(results):
            renamed = {n: uses_by_digit[n] for n in kept if n not in replaced}
            _write_fewer_results(op, index_op, kept, renamed, edit_builder)

    if kept and len(kept) < len(results):
        return _format_drop_title(len(results) - len(kept)), write_edits
    texts = (equals.get(digit, "_") for digit in range(len(results)))
    listed = ", ".join(each.text if isinstance(each, Operand) else str(each) for each in texts)
    return format_title("Fold to", f"({listed})"), write_edits


def _find_equal_values(
    analysis: Analysis, map_use: AffineMapUse, operands: list[Operand]
) -> dict[int, int | Operand]:
    """Return the constant or the existing value that each digit of a delinearization equals."""
    equals: dict[int, int | Operand] = {}
    producers = find_producers(analysis, map_use, operands[:1])
    for chosen in [producers] * bool(producers) + [{}]:
        if composed := compose_map_use(analysis, map_use, operands, chosen):
            reduction, composed_operands = composed
            for digit, item in enumerate(reduction.items):
                if (literal := get_literal(item)) is not None:
                    equals[digit] = literal
                elif isinstance(item, Dim | Symbol):
                    (position,) = find_used_operands([item], len(reduction.structure.dims))
                    equals[digit] = composed_operands[position]
    return equals


def _can_replace(uses: list[tuple[Op, int]], equal: int | Operand) -> bool:
    if isinstance(equal, int):
        return all(
            accepts_other_value(user, "", is_scalar=True) and accepts_constant(user, use, equal)
            for user, use in uses
        )
    # Another digit of the same op could become the same value, as a dim and as a symbol.
    return replacement.can_replace_uses(uses, equal.value, equal.text, is_scalar=True) and not any(
        "symbol" in user.template.text for user, _ in uses
    )


def _write_fewer_results(
    op: Op,
    index_op: IndexOp,
    kept: list[int],
    uses_by_digit: dict[int, list[tuple[Op, int]]],
    edit_builder: EditBuilder,
) -> None:
    """Reduce the delinearization `op` to the digits `kept`, and renumber `uses_by_digit`."""
    names = [op.names[op.template.results[digit][0]] for digit in kept]
    sizes = Counter(names)
    for position, (digit, name) in enumerate(zip(kept, names, strict=True)):
        text = f"{name}#{position - names.index(name)}" if sizes[name] > 1 else name
        for user, use in uses_by_digit.get(digit, ()):
            is_unchanged = get_use_text(user, use) == name and text == f"{name}#0"
            edit_builder.replace_use(user, use, name if is_unchanged else text)
    extents = [index_op.outer_extent, *index_op.inner_extents]
    basis = _format_basis(op, [extents[digit] for digit in kept])
    header = ", ".join(f"{name}:{size}" if size > 1 else name for name, size in sizes.items())
    text = format_delinearize(op, get_use_text(op, index_op.inputs[0]), basis, len(kept))
    edit_builder.replace_text(op, (0, len(op.template.text.rstrip())), f"{header} = {text}")


def _replace_with_value(analysis: Analysis, op: Op, operand: Operand) -> _Rewrite | None:
    write_edits = replacement.replace_with_value(analysis, op, operand.value, operand.text)
    return write_edits and (format_title("Fold to", operand.text), write_edits)


def _write_op(op: Op, text: str, dependencies: list[Op], edit_builder: EditBuilder) -> None:
    edit_builder.replace_text(op, (op.template.name_start, len(op.template.text.rstrip())), text)
    edit_builder.dependencies.update(dependencies)


def _format_basis(op: Op, extents: list[Extent | None]) -> list[int | str]:
    return [size or get_use_text(op, occurrence or 0) for size, occurrence in filter(None, extents)]


def _format_drop_title(count: int) -> str:
    return (
        f"Drop {count} digits that are always 0" if count > 1 else "Drop a digit that is always 0"
    )


def _is_below(fact: StridedInterval, size: int) -> bool:
    return fact.clip_bounds(0, size - 1) == fact
