"""The branches and assertions of the `cf` and `llvm` dialects."""

from ...parser.control_flow import Block, Branch
from ...parser.ops import parse_op
from ..graph.block_conditions import BlockConditions
from ..graph.nodes import ProgramPoint, TransferFunction
from ..solver.build_context import (
    BuildContext,
    UnsupportedOpError,
    has_unreliable_control_flow,
    require_parsed,
)
from ..transfer.conditions import AnyEdge, Equals, EqualsNone, Unconditional, UnknownCondition
from ..transfer.merges import Merge


def build_assertion(context: BuildContext) -> TransferFunction:
    context.point = context.graph.points.get_point_before(context.op)
    return Equals(context.get_integer(context.parsed.operands[0], 1), True)


def build_block_entry(context: BuildContext) -> TransferFunction:
    points = context.graph.points
    context.point = points.get_entry_point(context.op.parent)
    conditions, block = _find_block(context)
    if (anchor := conditions.find_anchor(block)) is not None:
        context.point = points.get_point_before(anchor)
        return UnknownCondition()
    edges = [_build_branch_point(context, each) for each in conditions.get_forward_branches(block)]
    if len(edges) == 1:
        context.point = edges[0]
        return Unconditional()
    if block.dominator is not None and block.dominator.last is not None:
        context.point = points.get_point_before(block.dominator.last)
    return AnyEdge(*edges)


def build_block_argument(context: BuildContext) -> TransferFunction:
    edges = []
    conditions, block = _find_block(context)
    for branch in block.incoming:
        if not conditions.graph.is_reachable(branch.source):
            continue
        successors = require_parsed(branch.op).successors
        if branch.successor >= len(successors):
            raise UnsupportedOpError
        passed = successors[branch.successor].operands
        edges.append(context.create_edge(branch.op, passed, _build_branch_point(context, branch)))
    return Merge(*edges)


def _find_block(context: BuildContext) -> tuple[BlockConditions, Block]:
    region = context.op.parent
    conditions = context.graph.section_index.get_block_conditions(region)
    context.dependencies.append(conditions)
    if has_unreliable_control_flow(region) or conditions.is_incomplete:
        raise UnsupportedOpError
    return conditions, conditions.graph.get_block(context.op)


def _build_branch_point(context: BuildContext, branch: Branch) -> ProgramPoint:
    op, successor = branch.op, branch.successor
    parsed = parse_op(op)
    kind = parsed.name.partition(".")[2] if parsed.is_parsed and not op.has_parse_error else ""
    condition: TransferFunction = Unconditional() if kind == "br" else UnknownCondition()
    if kind == "cond_br":
        condition = Equals(context.get_integer(parsed.operands[0], 1, op), successor == 0)
    elif kind == "switch" and (
        width := context.graph.get_integer_type(op, parsed.operand_types[0])[0]
    ):
        selector, cases = (
            context.get_integer(parsed.operands[0], width, op),
            parsed.get_integers("case_values") or (),
        )
        condition = (
            Equals(selector, cases[successor - 1]) if successor else EqualsNone(selector, cases)
        )
    return context.create_branch_point(op, condition)
