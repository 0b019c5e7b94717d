"""Folds the ops whose operand a fix has made constant: `x * 1`, `x + 0` and conditions.

Each function returns the users whose operands it has changed, or None if it has changed nothing.
"""

from ...parser import Op, Region, resolve_valid_use
from ...parser.ops import Trait, parse_op
from ...parser.ops.builders import has_constant_form
from .edited_ir import EditedIR
from .fold_arith import get_constant_literal
from .replacement import has_attributes, replace_with_constant
from .users import find_referring_ops, get_result_names
from .validity import get_symbol_constraint

#: The signed value of the right operand for which an operation returns its left operand.
_IDENTITIES = {
    **dict.fromkeys(("add", "sub", "or_", "xor", "shl", "shrs", "shru"), 0),
    **dict.fromkeys(("mul", "divs", "divu", "floordivs", "ceildivs", "ceildivu", "align_up"), 1),
    "and_": -1,
}
_COMMUTATIVE = frozenset(("add", "mul", "and_", "or_", "xor"))


def fold_exposed_op(ir: EditedIR, op: Op) -> list[Op] | None:
    parsed = parse_op(op)
    if op in ir.edit_builder.conditions:
        return _inline_branch(ir, op, ir.edit_builder.conditions[op])
    is_foldable = parsed.operation or Trait.IF in parsed.traits or Trait.ASSERTION in parsed.traits
    if not (is_foldable and parsed.is_parsed) or not (constants := _get_exposed_constants(ir, op)):
        return None
    conditions = [constants[n] != 0 for n in parsed.get_operands("condition") if n in constants]
    if Trait.IF in parsed.traits:
        return _inline_branch(ir, op, conditions[0]) if conditions else None
    if Trait.ASSERTION in parsed.traits:
        # Operand bundles and attributes state more than the condition.
        is_redundant = conditions == [True] and len(parsed.operands) == 1 and not has_attributes(op)
        return replace_results(ir, op, []) if is_redundant else None
    if len(op.template.results) != 1:
        return None
    kept = None
    if conditions:
        kept = parsed.get_operand("true_value" if conditions[0] else "false_value")
    elif parsed.operation in _IDENTITIES:
        lhs, rhs = parsed.operands
        if constants.get(rhs) == _IDENTITIES[parsed.operation]:
            kept = lhs
        elif (
            constants.get(lhs) == _IDENTITIES[parsed.operation] and parsed.operation in _COMMUTATIVE
        ):
            kept = rhs
    if kept is not None and not has_attributes(op):
        users = replace_results(ir, op, [ir.edit_builder.get_operand_text(op, kept)])
        if users is not None:
            return users
    return _fold_to_constant(ir, op)


def replace_results(
    ir: EditedIR, op: Op, names: list[str], inlined: Region | None = None
) -> list[Op] | None:
    """Delete `op`, and replace its results with `names`, which are resolved in `inlined` if any."""
    uses = ir.find_replaceable_uses(op)
    if uses is None or not ir.can_delete(op) or get_symbol_constraint(ir.analysis, op):
        return None
    for name in names:
        value = ir.resolve_name(inlined.items[-1] if inlined else op, name)
        if value is None or value[0] is op:
            return None
        if not ir.can_replace_uses(op, uses, value, name, value[0].parent is inlined):
            return None
    results = [(op.names[index], number) for index, number in op.template.results]
    ir.edit_builder.delete_op(op, inlined)
    ir.rename_uses(uses, dict(zip(results, names, strict=True)))
    return [user for user, _ in uses]


def _get_exposed_constants(ir: EditedIR, op: Op) -> dict[int, int]:
    """Return the signed value of each operand of `op` that the edits have made a constant."""
    edit_builder = ir.edit_builder
    replacements = edit_builder.replacements.get(op, {})
    spans = {(use.start, use.end): use.index for use in op.template.values}
    if op in edit_builder.rewritten or not replacements.keys() <= spans.keys():
        return {}
    replaced, constants = {spans[offsets] for offsets in replacements}, {}
    for index in parse_op(op).operands:
        value = resolve_valid_use(op, index)
        if value and (index in replaced or value[0] in edit_builder.constants):
            value_range = ir.analysis.get_fact(value)
            if value_range and value_range.signed.value is not None:
                constants[index] = value_range.signed.value
    return {} if ir.analysis.is_unreachable(op) else constants


def _fold_to_constant(ir: EditedIR, op: Op) -> list[Op] | None:
    constant = has_constant_form(op) and get_constant_literal(ir.analysis, op, assumed=False)
    if not constant or not ir.can_delete(op):
        return None
    uses = list(ir.find_uses(op))
    write_edits = replace_with_constant(ir.analysis, op, *constant, uses)
    if write_edits is None:
        return None
    write_edits(ir.edit_builder)
    return [user for user, _ in uses]


def _inline_branch(ir: EditedIR, op: Op, condition: bool) -> list[Op] | None:
    """Replace the conditional `op` with the region that `condition` selects."""
    region = next(iter(op.regions[not condition :]), None)
    if has_attributes(op) or (region and (region.labels or _has_name_conflict(ir, op, region))):
        return None
    terminator = region.items[-1] if region and region.items else None
    if terminator and Trait.TERMINATOR not in parse_op(terminator).traits:
        terminator = None
    operands = parse_op(terminator).operands if terminator else ()
    if len(operands) != len(op.template.results):
        return None
    names = [ir.edit_builder.get_operand_text(terminator, n) for n in operands if terminator]
    users = replace_results(ir, op, names, region)
    if users is not None and terminator:
        ir.edit_builder.delete_op(terminator)
    return users


def _has_name_conflict(ir: EditedIR, op: Op, region: Region) -> bool:
    """Return whether a name that inlining `region` would hoist also occurs outside `op`."""
    inside = {nested for each in op.regions for nested in each.walk_ops()}
    hoisted = list(region.items)
    for nested in hoisted:
        if nested in ir.edit_builder.deleted:  # a region of it may be inlined
            hoisted += (item for each in nested.regions for item in each.items)
    return any(
        name in user.names and user not in inside
        for nested in hoisted
        if nested not in ir.edit_builder.deleted
        for name in get_result_names(nested)
        for user in find_referring_ops(ir.analysis, op.parent, name)
    )
