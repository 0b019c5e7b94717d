"""The `scf` dialect. The `affine` models reuse its builders for loops and conditionals."""

from collections.abc import Sequence

from ...parser import Op, Role
from ...parser.ops import Trait, get_region_arguments, get_regions, has_trait
from ..graph.nodes import Definition, ProgramPoint, TransferFunction
from ..solver.build_context import BuildContext, TransferBuilder, UnsupportedOpError, require_parsed
from ..solver.derived import Alias, DerivedInteger, get_derived_integer
from ..transfer.conditions import Equals, EqualsNone, Unconditional
from ..transfer.loops import Induction, LoopCarried
from ..transfer.merges import Edge, Merge
from ..transfer.sources import Copy
from .extents import create_forwarding_builder
from .model import OpModel

_YIELDS = ("scf.yield", "affine.yield")
_build_shared_output = create_forwarding_builder("init")


def build_if_result(context: BuildContext) -> TransferFunction:
    if len(context.op.regions) != 2:
        raise UnsupportedOpError
    return _build_yielded_result(context)


def _build_yielded_result(context: BuildContext) -> TransferFunction:
    """Return the merge of the values that the regions of the op yield."""
    regions = range(len(context.op.regions))
    edges = [edge for index in regions for edge in _get_yield_edges(context, index)]
    if context.quantity and len(regions) > 1:
        # A node that every region yields is defined before the op.
        origin, *others = {_find_origin(context, edge.value) for edge in edges}
        if not others:
            return Alias(origin)
    return Merge(*edges)


def _find_origin(context: BuildContext, node: Definition) -> Definition:
    """Return the node that the derived integer `node` aliases through the ops inside the op."""
    visited = set()
    while node not in visited and _is_result_inside(node, context.op):
        visited.add(node)
        context.dependencies.append(node)
        transfer_function = context.get_transfer_function(node)
        if not isinstance(transfer_function, Alias):
            break
        node = transfer_function.operands[0]
    return node


def forward_region_result(context: BuildContext, terminator: str) -> TransferFunction:
    """Build a result of an op that executes its first region once, and exits by `terminator`."""
    if not context.op.regions:
        raise UnsupportedOpError
    exit_op, *others = context.find_exits(context.op.regions[0], (terminator,))
    if others:
        raise UnsupportedOpError
    return forward_operand(context, require_parsed(exit_op).operands, exit_op)


def forward_operand(
    context: BuildContext, occurrences: Sequence[int], op: Op | None = None
) -> TransferFunction:
    """Build a value, or its derived integer, that equals `occurrences[context.position]`."""
    if not 0 <= context.position < len(occurrences):
        raise UnsupportedOpError
    occurrence = occurrences[context.position]
    if context.quantity:
        return Alias(context.get_derived(occurrence, op=op))
    return Copy(context.get_integer(occurrence, op=op))


def build_carried_value(
    context: BuildContext, induction: Induction, inits: Sequence[int], is_result: bool
) -> TransferFunction:
    """Build the loop-carried value with index `context.position` of a one-dimensional loop."""
    arguments, yields = get_region_arguments(context.op.regions[0]), _get_yield_edges(context, 0)
    if len(arguments) != len(inits) + 1 or len(yields) != 1:
        raise UnsupportedOpError
    init = context.create_edge(context.op, inits)
    argument = context.graph.get_definition(arguments[context.position + 1])
    if context.quantity:
        argument = get_derived_integer(argument, context.quantity, context.width)
        if _is_loop_invariant(context, argument, yields[0].value):
            return Alias(init.value)
    return LoopCarried(induction, argument, init, yields[0], is_result)


def _is_loop_invariant(context: BuildContext, argument: Definition, yielded: Definition) -> bool:
    """Return whether the derived integer `yielded` is an alias of `argument` on every path."""
    pending, visited = [yielded], {argument}
    while pending:
        node = pending.pop()
        if node in visited:
            continue
        visited.add(node)
        context.dependencies.append(node)
        if not _is_result_inside(node, context.op):
            return False
        transfer_function = context.get_transfer_function(node)
        if isinstance(transfer_function, Alias):
            pending += transfer_function.operands
        elif type(transfer_function) is Merge and has_trait(node.op, Trait.CONDITIONAL):
            pending += [edge.value for edge in transfer_function.edges]
        else:
            return False
    return True


def _is_result_inside(node: Definition, outer: Op) -> bool:
    """Return whether `node` is derived from a result of an op that is nested in `outer`."""
    value = node.owner.value if isinstance(node, DerivedInteger) else None
    if value is None or node.op.template.values[value[1]].role is not Role.RESULT:
        return False
    ancestor = node.op.parent.op
    while ancestor is not None and ancestor is not outer:
        ancestor = ancestor.parent.op
    return ancestor is outer


def build_loop_entry(context: BuildContext, count: int = 1) -> TransferFunction:
    """Build a loop body's entry: unreachable if one of its first `count` arguments is bottom."""
    variables = get_region_arguments(context.op.regions[0])[:count]
    return Unconditional(*map(context.graph.get_definition, variables))


def _get_yield_edges(context: BuildContext, region: int) -> list[Edge]:
    if region >= len(context.op.regions):
        raise UnsupportedOpError
    exits = context.find_exits(get_regions(context.op)[region], _YIELDS)
    return [context.create_edge(op, require_parsed(op).operands) for op in exits]


def _build_for_induction(context: BuildContext) -> Induction:
    lower, upper, step = map(context.get_operand, range(3))
    if not lower.width == upper.width == step.width:
        raise UnsupportedOpError
    return Induction(lower, upper, step, context.parsed.has_attribute("unsignedCmp"))


def _build_for_argument(context: BuildContext) -> TransferFunction | None:
    induction = _build_for_induction(context)
    if context.position == 0:
        return induction if induction.operands[0].width == context.width else None
    context.position -= 1
    return build_carried_value(context, induction, context.parsed.operands[3:], is_result=False)


def _build_for_result(context: BuildContext) -> TransferFunction:
    return build_carried_value(
        context, _build_for_induction(context), context.parsed.operands[3:], is_result=True
    )


def _get_forall_rank(context: BuildContext) -> int:
    return len(context.parsed.get_integers("staticUpperBound") or ())


def _build_forall_argument(context: BuildContext) -> TransferFunction | None:
    if context.position >= _get_forall_rank(context) or not context.is_index:
        return None
    names = ("staticLowerBound", "staticUpperBound", "staticStep")
    lower, upper, step = (
        context.get_mixed_element(name, occurrences, context.position)
        for name, occurrences in zip(names, context.parsed.segments, strict=False)
    )
    return Induction(lower, upper, step)


def _build_shared_output_argument(context: BuildContext) -> TransferFunction | None:
    context.position -= _get_forall_rank(context)
    return _build_shared_output(context) if context.position >= 0 else None


def _build_parallel_argument(context: BuildContext) -> TransferFunction | None:
    lists = context.parsed.segments[:3]
    if context.position >= min(map(len, lists)) or not context.is_index:
        return None
    lower, upper, step = context.get_indices(
        [occurrences[context.position] for occurrences in lists]
    )
    return Induction(lower, upper, step)


def _find_condition(context: BuildContext) -> Op:
    """Return the `scf.condition` that terminates the first region of an `scf.while`."""
    if len(context.op.regions) != 2:
        raise UnsupportedOpError
    condition, *others = context.find_exits(context.op.regions[0], ("scf.condition",))
    if others:
        raise UnsupportedOpError
    return condition


def _build_while_test(context: BuildContext, condition: Op, holds: bool) -> TransferFunction:
    return Equals(context.get_integer(require_parsed(condition).operands[0], 1, condition), holds)


def _create_forwarding_builder(holds: bool) -> TransferBuilder:
    """Return a builder of the values that `scf.condition` forwards if its operand is `holds`."""

    def build_transfer(context: BuildContext) -> TransferFunction:
        condition = _find_condition(context)
        point: ProgramPoint = context.create_branch_point(
            condition, _build_while_test(context, condition, holds)
        )
        return Merge(context.create_edge(condition, require_parsed(condition).operands[1:], point))

    return build_transfer


def _build_while_argument(context: BuildContext) -> TransferFunction:
    return Merge(
        context.create_edge(context.op, context.parsed.operands), *_get_yield_edges(context, 1)
    )


def _build_while_entry(context: BuildContext) -> TransferFunction:
    if context.position == 0:
        return Unconditional()
    condition = _find_condition(context)
    context.point = context.graph.points.get_point_before(condition)
    return _build_while_test(context, condition, holds=True)


def _build_switch_entry(context: BuildContext) -> TransferFunction:
    cases = context.parsed.get_integers("cases")
    if cases is None or len(cases) != len(context.op.regions) - 1:
        raise UnsupportedOpError
    if context.position == 0:
        return EqualsNone(context.get_operand(0), cases)
    return Equals(context.get_operand(0), cases[context.position - 1])


def _build_if_entry(context: BuildContext) -> TransferFunction:
    return Equals(context.get_integer(context.parsed.operands[0], 1), context.position == 0)


MODELS: dict[str, OpModel] = {
    "scf.for": OpModel(
        _build_for_result, (_build_for_argument,), build_loop_entry
    ).forward_derived(),
    "scf.forall": OpModel(
        build_arguments=(_build_forall_argument,),
        build_entry=lambda context: build_loop_entry(context, _get_forall_rank(context)),
        build_derived=_build_shared_output,
        build_derived_arguments=(_build_shared_output_argument,),
    ),
    "scf.parallel": OpModel(
        build_arguments=(_build_parallel_argument,),
        build_entry=lambda context: build_loop_entry(context, len(context.parsed.segments[0])),
    ),
    "scf.while": OpModel(
        build_result=_create_forwarding_builder(holds=False),
        build_arguments=(_build_while_argument, _create_forwarding_builder(holds=True)),
        build_entry=_build_while_entry,
        is_conditional=True,
    ).forward_derived(),
    "scf.if": OpModel(
        build_if_result, build_entry=_build_if_entry, is_conditional=True
    ).forward_derived(),
    "scf.index_switch": OpModel(
        _build_yielded_result, build_entry=_build_switch_entry, is_conditional=True
    ).forward_derived(),
    "scf.execute_region": OpModel(
        _build_yielded_result, build_entry=lambda context: Unconditional()
    ).forward_derived(),
}
