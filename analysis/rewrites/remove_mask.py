"""Removes a mask whose lanes are all set.

%v = vector.maskedload %m[%i], %mask, %zero : memref<?xf32>, vector<8xi1>, …
%v = vector.load %m[%i] : memref<?xf32>, vector<8xf32>
"""

from collections.abc import Callable, Iterator
from functools import partial

from ...parser import Kind, Op, resolve_valid_use
from ...parser.ops import Trait, parse_op, parse_type, vector_edits
from ..checks.masks import MaskKind, classify_mask
from ..session.analysis import Analysis
from ..transfer.comparisons import TRUE
from .edit_builder import EditBuilder, LazyFix, format_title, get_use_text
from .replacement import EditWriter, replace_with_constant

CODE = "remove-mask"

_MASKED_TRAITS = frozenset((Trait.TRANSFER_ACCESS, Trait.MASKS_REGION, Trait.GATHER_ACCESS))
_MASKED_LOAD_OR_STORE = frozenset((Trait.MASKED_ACCESS, Trait.VECTOR_ACCESS))


def has_vector_mask(op: Op) -> bool:
    """Return whether `op` is a masked `vector` access or a `vector.mask`."""
    parsed = parse_op(op)
    is_masked = (
        not _MASKED_TRAITS.isdisjoint(parsed.traits) or parsed.traits >= _MASKED_LOAD_OR_STORE
    )
    return is_masked and bool(parsed.get_operands("mask"))


def remove_mask(analysis: Analysis, op: Op, assumed: bool) -> LazyFix | None:
    """Return the fix that removes the mask of `op` if it is all-true, or None."""
    parsed = parse_op(op)
    mask = parsed.get_operand("mask")
    if op.parse_error or classify_mask(analysis, op, mask, assumed) is not MaskKind.ALL_TRUE:
        return None
    command, write_edits = "Remove the all-true mask", None
    if Trait.MASKS_REGION in parsed.traits:
        write_edits = _inline_masked_op(op)
    elif Trait.TRANSFER_ACCESS in parsed.traits:
        write_edits = partial(_write_replacements, op, vector_edits.remove_transfer_mask)
    elif Trait.GATHER_ACCESS in parsed.traits:
        command = "Use a constant for the all-true mask"
        write_edits = _replace_mask_with_constant(analysis, op, assumed)
    elif _accepts_unmasked_access(op):
        command = f"Use {vector_edits.get_unmasked_name(op)} without the all-true mask"
        write_edits = partial(_write_replacements, op, vector_edits.convert_to_unmasked)
    if write_edits is None or analysis.is_unreachable(op):
        return None
    use, title = op.template.values[mask], format_title(command, get_use_text(op, mask), assumed)
    return LazyFix(title, CODE, op, (use.start, use.end), write_edits, assumed)


def _write_replacements(
    op: Op,
    find_replacements: Callable[[Op], Iterator[vector_edits.Replacement]],
    edit_builder: EditBuilder,
) -> None:
    for offsets, text in find_replacements(op):
        edit_builder.replace_text(op, offsets, text)


def _accepts_unmasked_access(op: Op) -> bool:
    """Return whether the types of `op` pass the stricter verifier of a plain load or store."""
    parsed = parse_op(op)
    base, vector = (parse_type(op, parsed.operand_types[index] or "") for index in (0, -1))
    if base is None or vector is None or base.strides is None or vector.shape is None:
        return False
    is_contiguous = base.strides[-1:] == (1,) or set(vector.shape) <= {1}
    has_negative_stride = any(stride and stride < 0 for stride in base.strides)
    return is_contiguous and not has_negative_stride and len(vector.shape) <= len(base.strides)


def _replace_mask_with_constant(analysis: Analysis, op: Op, assumed: bool) -> EditWriter | None:
    """Return the writer that makes the mask of `op` a constant: a gather always has a mask."""
    value = resolve_valid_use(op, parse_op(op).get_operand("mask"))
    if value is None or analysis.get_fact(value, assumed) != TRUE:
        return None
    defining_op = value[0]
    parsed = parse_op(defining_op)
    if (
        not (parsed.is_parsed and Trait.PURE in parsed.traits and len(parsed.result_types) == 1)
        or defining_op.regions
        or defining_op.parse_error
        or vector_edits.is_constant_mask(defining_op)
    ):
        return None
    return replace_with_constant(analysis, defining_op, 1, "true")


def _inline_masked_op(op: Op) -> EditWriter | None:
    """Return the writer that replaces the `vector.mask` `op` with the op in its region."""
    if len(op.regions) != 1 or parse_op(op).entries or not 1 <= len(op.regions[0].items) <= 2:
        return None
    masked, *terminators = items = op.regions[0].items
    if (
        any(each.kind is not Kind.OPERATION or each.parse_error for each in items)
        or Trait.YIELD_LIKE in parse_op(masked).traits
        or not all(_yields_results(terminator, masked) for terminator in terminators)
    ):
        return None

    def write_edits(edit_builder: EditBuilder) -> None:
        edit_builder.delete_op(op, inlined=op.regions[0])
        results = op.get_text(0, op.template.name_start)
        edit_builder.replace_text(masked, (0, masked.template.name_start), results)
        for terminator in terminators:
            edit_builder.delete_op(terminator)

    return write_edits


def _yields_results(terminator: Op, op: Op) -> bool:
    """Return whether `terminator` yields exactly the results of `op`."""
    parsed = parse_op(terminator)
    yielded = [resolve_valid_use(terminator, occurrence) for occurrence in parsed.operands]
    results = [(op, *result) for result in op.template.results]
    return parsed.is_parsed and Trait.TERMINATOR in parsed.traits and yielded == results
