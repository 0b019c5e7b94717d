"""Removes the mask of a Triton access if all its lanes are set.

%x = tt.load %p, %mask, %zero : tensor<16x!tt.ptr<f32>>
%x = tt.load %p : tensor<16x!tt.ptr<f32>>
"""

from ...parser import Op
from ...parser.ops import Trait, parse_op
from ...parser.ops.triton_edits import remove_access_mask
from ..checks.masks import MaskKind, classify_mask
from ..session.analysis import Analysis
from .edit_builder import EditBuilder, LazyFix, format_title, get_use_text
from .remove_mask import CODE


def has_triton_mask(op: Op) -> bool:
    parsed = parse_op(op)
    return Trait.TRITON_ACCESS in parsed.traits and bool(parsed.get_operands("mask"))


def remove_triton_mask(analysis: Analysis, op: Op, assumed: bool) -> LazyFix | None:
    """Return the fix that removes the mask of `op` if it is all-true, or None."""
    mask = parse_op(op).get_operand("mask")
    if op.parse_error or classify_mask(analysis, op, mask, assumed) is not MaskKind.ALL_TRUE:
        return None
    replacements = remove_access_mask(op)
    if not replacements or analysis.is_unreachable(op):
        return None

    def write_edits(edit_builder: EditBuilder) -> None:
        for offsets, text in replacements:
            edit_builder.replace_text(op, offsets, text)

    use = op.template.values[mask]
    title = format_title("Remove the all-true mask", get_use_text(op, mask), assumed)
    return LazyFix(title, CODE, op, (use.start, use.end), write_edits, assumed)
