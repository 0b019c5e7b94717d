"""Writes a reduced map with minimal text edits, preserving the op's custom or generic form."""

import re
from functools import lru_cache

from ...parser import Op
from ...parser.affine import AffineMap, Constraint, Printer
from ...parser.ops import AffineKind, Trait, parse_op
from .edit_builder import EditBuilder, Offsets, get_use_text
from .map_uses import AffineMapUse, Operand
from .reduction import Item, MapRole, Reduction, Structure, get_items

_DECLARATIONS = re.compile(r"\([^)]*\)(?:\s*\[[^\]]*\])?")
_BOUND_KEYWORD = re.compile(r"\b(?:min|max)\s*$")


def write_map_use(
    map_use: AffineMapUse, reduction: Reduction, operands: list[Operand], edit_builder: EditBuilder
) -> None:
    """Write `reduction` at `map_use`. `operands` belong to the possibly composed structure."""
    op, source = map_use.op, map_use.source
    if map_use.role is MapRole.SUBSCRIPTS:
        printer = create_subscript_printer(reduction.structure, operands)
        _write_items(op, source.start, map_use.structure, reduction.items, printer, edit_builder)
        return
    dims, symbols = split_dims_and_symbols(reduction, [operand.text for operand in operands])
    if Trait.AFFINE_LOOP in map_use.traits and not op.template.is_generic:
        _write_bound_keyword(map_use, len(reduction.items) > 1, edit_builder)
        if short := _format_short_bound(reduction, symbols):
            edit_builder.replace_text(op, map_use.offsets, short)
            return
    if source.kind is AffineKind.IMPLIED:
        text = f"affine_map<{format_reduction(reduction)}>{_format_operand_lists(dims, symbols)}"
        edit_builder.replace_text(op, map_use.offsets, text)
        return
    if source.kind is AffineKind.INLINE:
        write_structure(op, source.start, map_use.structure, reduction, edit_builder)
    elif reduction.is_change or reduction.structure is not map_use.structure:
        edit_builder.replace_text(
            op, (source.start, source.end), _format_attribute(reduction, map_use.structure)
        )
    if [*dims, *symbols] != [get_use_text(op, index) for index in source.operands] or (
        source.dim_count not in (None, len(dims))
    ):
        if source.operand_list:
            edit_builder.replace_text(op, source.operand_list, _format_operand_lists(dims, symbols))
        else:
            _write_generic_operands(map_use, [*dims, *symbols], edit_builder)


def write_structure(
    op: Op, start: int, old: Structure, reduction: Reduction, edit_builder: EditBuilder
) -> None:
    """Rewrite the map or set `old`, at offset `start` of `op`, to `reduction`."""
    if reduction.drops_operands or reduction.structure is not old:
        declared = _DECLARATIONS.search(old.text)
        assert declared is not None
        edit_builder.replace_text(
            op, _shift_offsets(declared.span(), start), _format_declarations(reduction)
        )
    _write_items(
        op, start, old, reduction.items, _create_printer(reduction.structure), edit_builder
    )


@lru_cache(1024)
def format_reduction(reduction: Reduction) -> str:
    """Return `reduction` as text such as `(d0) -> (d0 - 2)`, without `affine_map<…>`."""
    arrow = "->" if isinstance(reduction.structure, AffineMap) else ":"
    return f"{_format_declarations(reduction)} {arrow} ({format_items(reduction)})"


@lru_cache(1024)
def format_items(reduction: Reduction, printer: Printer | None = None) -> str:
    printer = printer or _create_printer(reduction.structure)
    return ", ".join(_format_item(item, printer) for item in reduction.items)


def create_subscript_printer(structure: Structure, operands: list[Operand]) -> Printer:
    names, dim_count = [operand.text for operand in operands], len(structure.dims)
    return Printer(names[:dim_count], [f"symbol({name})" for name in names[dim_count:]])


def _write_items(
    op: Op,
    start: int,
    old: Structure,
    items: tuple[Item, ...],
    printer: Printer,
    edit_builder: EditBuilder,
) -> None:
    if isinstance(old, AffineMap):
        spans = [_shift_offsets(span, start) for span in old.result_spans]
    else:
        spans = [_shift_offsets((each.start, each.end), start) for each in old.constraints]
    indices = {item: index for index, item in enumerate(get_items(old))}
    new = [indices[item] if item in indices else _format_item(item, printer) for item in items]
    edit_builder.replace_items(op, spans, new)


def _write_generic_operands(
    map_use: AffineMapUse, names: list[str], edit_builder: EditBuilder
) -> None:
    op, parsed = map_use.op, parse_op(map_use.op)
    assert parsed.signature is not None
    is_loop = Trait.AFFINE_LOOP in map_use.traits
    operands = [get_use_text(op, index) for index in parsed.operands]
    types = [op.template.text[start:end] for start, end in parsed.signature.each_operand_type]
    sizes = [len(segment) for segment in parsed.segments]
    if is_loop:
        # Both bounds share the operand list, so this repeats the other bound's edit.
        bounds = edit_builder.bound_operands.setdefault(op, {})
        bounds[map_use.role is MapRole.MINIMUM] = names
        for is_upper, new in sorted(bounds.items(), reverse=True):
            old = slice(sizes[0] * is_upper, sizes[0] * is_upper + sizes[is_upper])
            operands[old], types[old], sizes[is_upper] = new, ["index"] * len(new), len(new)
    else:
        old = slice(len(operands) - len(map_use.source.operands), None)
        operands[old], types[old] = names, ["index"] * len(names)
    edit_builder.replace_text(op, parsed.signature.operands, ", ".join(operands))
    if len(names) == len(map_use.source.operands):
        return
    edit_builder.replace_text(op, parsed.signature.operand_types, ", ".join(types))
    if is_loop and (source_text := parsed.get_span("operandSegmentSizes")):
        listed = ", ".join(map(str, sizes))
        is_dense = op.template.text.startswith("dense", source_text[0])
        text = f"dense<[{listed}]> : vector<3xi32>" if is_dense else f"array<i32: {listed}>"
        edit_builder.replace_text(op, source_text, text)


def _write_bound_keyword(map_use: AffineMapUse, is_needed: bool, edit_builder: EditBuilder) -> None:
    """Add or remove the `min` or `max` keyword that a multi-result loop bound requires."""
    start = map_use.source.start
    source_text = _BOUND_KEYWORD.search(map_use.op.template.text, 0, start)
    if source_text and not is_needed:
        edit_builder.replace_text(map_use.op, source_text.span(), "")
    elif is_needed and not source_text:
        edit_builder.replace_text(
            map_use.op, (start, start), "min " if map_use.role is MapRole.MINIMUM else "max "
        )


def _format_short_bound(reduction: Reduction, symbols: list[str]) -> str | None:
    """Return the shorthand of a loop bound, a literal or one symbol, or None if it has none."""
    if reduction.sole_operand is not None and symbols:
        return symbols[0]
    return None if reduction.literal is None else str(reduction.literal)


def _format_attribute(reduction: Reduction, old: Structure) -> str:
    """Return `reduction` as an attribute, with the `affine_map<…>` wrapper if `old` has one."""
    keyword = old.text[: len("affine_map")]
    text = format_reduction(reduction)
    return f"{keyword}<{text}>" if keyword.startswith("affine_") else text


def _create_printer(structure: Structure) -> Printer:
    dims, symbols = ([name.text for name in names] for names in (structure.dims, structure.symbols))
    # Unchanged subexpressions keep their source text, unless the map spans several lines.
    return Printer(dims, symbols, "" if "\n" in structure.text else structure.text)


def _format_item(item: Item, printer: Printer) -> str:
    return (
        printer.format_constraint(item)
        if isinstance(item, Constraint)
        else printer.format_expr(item)
    )


def _format_declarations(reduction: Reduction) -> str:
    structure = reduction.structure
    return _format_operand_lists(
        *split_dims_and_symbols(
            reduction, [name.text for name in structure.dims + structure.symbols]
        )
    )


def split_dims_and_symbols(reduction: Reduction, names: list[str]) -> tuple[list[str], list[str]]:
    """Return the `names` of the dims and of the symbols that `reduction` keeps."""
    dim_count = len(reduction.structure.dims)
    dims = [names[position] for position in reduction.operands if position < dim_count]
    return dims, [names[position] for position in reduction.operands[len(dims) :]]


def _format_operand_lists(dims: list[str], symbols: list[str]) -> str:
    return f"({', '.join(dims)})" + (f"[{', '.join(symbols)}]" if symbols else "")


def _shift_offsets(offsets: Offsets, start: int) -> Offsets:
    return start + offsets[0], start + offsets[1]
