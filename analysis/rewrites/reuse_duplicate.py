"""Replaces a repeated `affine.apply`, index op or division with the earlier one.

%rows = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%n)
%count = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%n)
"""

from ...parser import Op, Value, get_results, get_value_name, resolve_valid_use
from ...parser.ops import Trait, parse_op
from ..session.analysis import Analysis
from . import replacement
from .edit_builder import EditBuilder, LazyFix, format_title
from .equal_ops import find_earlier_duplicate
from .fold_arith import CODE
from .fold_division import is_division
from .index_maps import is_index_op
from .users import find_all_uses
from .validity import get_symbol_constraint


def is_index_computation(op: Op) -> bool:
    return Trait.AFFINE_APPLY in parse_op(op).traits or is_index_op(op) or is_division(op)


def reuse_duplicate(analysis: Analysis, op: Op, assumed: bool) -> LazyFix | None:
    if assumed or op.parse_error or not op.template.uses:
        return None
    earlier = find_earlier_duplicate(analysis, op)
    if earlier is None or replacement.has_attributes(op) or get_symbol_constraint(analysis, op):
        return None
    results, earlier_results = get_results(op), get_results(earlier)
    uses = find_all_uses(analysis, op)
    if (
        not uses
        or len(results) != len(earlier_results)
        or _get_operands(op) != _get_operands(earlier)
    ):
        return None
    is_scalar = replacement.has_scalar_result(op)
    groups = [
        ([use for use in uses if resolve_valid_use(*use) == old], new, get_value_name(new))
        for old, new in zip(results, earlier_results, strict=True)
    ]
    if not all(replacement.can_replace_uses(*group, is_scalar) for group in groups):
        return None

    def write_edits(edit_builder: EditBuilder) -> None:
        edit_builder.delete_op(op)
        edit_builder.dependencies.add(earlier)
        for result_uses, _, name in groups:
            replacement.write_uses(result_uses, name, is_scalar, edit_builder)

    offsets = op.template.name_start, op.template.name_end
    return LazyFix(format_title("Reuse", earlier.names[0]), CODE, op, offsets, write_edits)


def _get_operands(op: Op) -> list[Value | Op]:
    """Return the operands of `op`, with `op` itself in place of one that is unresolved."""
    return [resolve_valid_use(op, index) or op for index in op.template.uses]
