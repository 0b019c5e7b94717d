"""The assumptions that an assumed fact depends on, and annotations that would prove it."""

from collections.abc import Sequence

from ....parser.ops import Trait, parse_op
from ...domains.integers.fixed_width_range import FixedWidthRange
from ...graph.environment import AbstractEnvironment
from ...graph.nodes import Definition, Node
from ...session.analysis import Analysis
from ...session.hypotheses import iterate_stated_ranges
from ...transfer.affine import OuterIndex
from ...transfer.kernels import KernelDivision
from ...transfer.operations import Binary
from .records import Reason
from .value_labels import get_label, get_line

_MAX_VISITED = 200
_MAX_SUGGESTIONS = 2

NO_OVERFLOW = "`index` arithmetic does not overflow"
NOT_NEGATIVE = "a value with `udiv` is not negative"
NO_OFFSET_OVERFLOW = "offset arithmetic does not overflow"
NO_NEGATIVE_DIVIDEND = "a dividend is not negative"


def explain_assumptions(analysis: Analysis, definition: Definition) -> tuple[str, list[Reason]]:
    """Return the assumptions that `definition` depends on, and suggestions to prove them."""
    sources = _find_assuming_nodes(analysis, definition)
    assumptions = [
        *describe_hypotheses(analysis, [definition]),
        *dict.fromkeys(map(_describe_assumption, sources)),
    ] or [NO_OVERFLOW, NOT_NEGATIVE]
    # Annotating the first op of a def-use chain often proves the facts of all later ones.
    suggestions = [
        Reason(_suggest_annotation(source), get_line(source))
        for source in sources[::-1][:_MAX_SUGGESTIONS]
    ]
    return " and ".join(assumptions), suggestions


def describe_hypotheses(analysis: Analysis, definitions: Sequence[Definition]) -> list[str]:
    """Return a clause for each hypothesis that refines an input of `definitions`."""
    op = definitions[0].op
    graph = analysis.get_graph(op)
    if not graph.proved.hypotheses:
        return []
    nodes = _find_affected_inputs(analysis, definitions)
    statements = analysis.get_statements(op.parent.section)
    clauses = (
        f"`{hypothesis}` holds"
        for hypothesis, subject, _ in iterate_stated_ranges(graph, statements)
        if subject in nodes and subject in graph.assumed.affected_nodes
    )
    return list(dict.fromkeys(clauses))


def _find_affected_inputs(analysis: Analysis, definitions: Sequence[Definition]) -> list[Node]:
    affected_nodes = analysis.get_graph(definitions[0].op).assumed.affected_nodes
    nodes: list[Node] = [*definitions]
    for node in nodes:
        if len(nodes) < _MAX_VISITED:
            nodes += [
                each
                for each in dict.fromkeys(node.inputs)
                if each in affected_nodes and each not in nodes
            ]
    return nodes


def _find_assuming_nodes(analysis: Analysis, definition: Definition) -> list[Definition]:
    return [
        node
        for node in _find_affected_inputs(analysis, [definition])
        if isinstance(node, Definition) and _is_assumption_used(analysis, node)
    ]


def _is_assumption_used(analysis: Analysis, definition: Definition) -> bool:
    """Return whether the assumption of `definition` itself changes its result."""
    function = definition.transfer_function
    if function is None or not function.makes_assumption:
        return False
    solver = analysis.get_graph(definition.op).assumed
    environment = solver.environment.move_to_point(definition.point)
    operands = [environment and environment.get_range(operand) for operand in function.operands]
    ranges = [value_range for value_range in operands if isinstance(value_range, FixedWidthRange)]
    if environment is None or len(ranges) < len(operands):
        return False
    proved = AbstractEnvironment(environment.results, environment.path_condition, is_assuming=False)
    return function.compute_result(proved, *ranges) != function.compute_result(environment, *ranges)


def _describe_assumption(source: Definition) -> str:
    if isinstance(source.transfer_function, OuterIndex):
        return "the first index of a `disjoint` linearization is not negative"
    if isinstance(source.transfer_function, KernelDivision):
        return NO_NEGATIVE_DIVIDEND
    if isinstance(source.transfer_function, Binary):
        return NO_OVERFLOW if source.is_index else NO_OFFSET_OVERFLOW
    return NOT_NEGATIVE


def _suggest_annotation(source: Definition) -> str:
    name = get_label(source)
    if isinstance(source.transfer_function, OuterIndex):
        return f"To prove it, give {name} a lower bound of 0"
    if isinstance(source.transfer_function, Binary) and not source.is_index:
        return f"To prove it, bound the operands of {name}, as with `tl.assume`"
    if not isinstance(source.transfer_function, Binary):
        return f"To prove it, give {name} a `umax` below 2^{(source.width or 1) - 1}"
    if Trait.SUPPORTS_OVERFLOW_FLAGS in parse_op(source.op).traits:
        return f"To prove it, add `overflow<nsw>` to {name}, or bound its operands"
    return f"To prove it, bound the operands of {name}, as with a `umax`"
