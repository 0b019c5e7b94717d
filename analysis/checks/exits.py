"""Finds the ops that may abort execution or never return before a loop reaches an iteration."""

from ...parser import Kind, Op
from ...parser.ops import Trait, parse_op
from ..session.analysis import Analysis


def find_first_exit(analysis: Analysis, loop: Op) -> Op | None:
    """Return the first op inside `loop` after which control may not continue."""
    key = find_first_exit, loop
    if key not in analysis.version_cache:
        ops = (op for region in loop.regions for op in region.walk_ops())
        analysis.version_cache[key] = next((op for op in ops if _may_exit(analysis, op)), None)
    first: Op | None = analysis.version_cache[key]
    return first


def _may_exit(analysis: Analysis, op: Op) -> bool:
    parsed = parse_op(op)
    if op.kind is Kind.LABEL:
        return False
    if Trait.ASSERTION in parsed.traits and parsed.get_operands("condition"):
        condition = analysis.get_operand_fact(op, parsed.get_operand("condition"))
        is_returning = condition is not None and condition.unsigned.value == 1
    elif parsed.successors or Trait.CALL in parsed.traits or Trait.WHILE_LOOP in parsed.traits:
        is_returning = False
    else:
        is_returning = parsed.is_parsed or Trait.ALWAYS_RETURNS in parsed.traits
    return not is_returning and not analysis.is_unreachable(op)
