"""Solves a strongly connected component, independently of which node was queried first."""

from collections.abc import Callable, Generator, Iterator
from typing import Any, TypeVar

from ...parser import Role
from ..domains.lattice import LatticeElement
from ..graph.nodes import Definition, DomainNode, Node
from .derived import DerivedInteger

MAX_EVALUATIONS = 60_000
"""The evaluation budget of one component. Once it is spent, every merge is set to top."""

_JOINS_BEFORE_WIDENING = 3
_WIDENINGS_WITH_THRESHOLDS = 4
_NARROWING_ROUNDS = 2

_T = TypeVar("_T")
_Steps = Generator[None, None, _T]

Result = LatticeElement | None
"""The solution of a node. None is bottom: no execution reaches the node."""


def solve_cycle(
    component: list[Node], results: dict[Node, Any], evaluate_node: Callable[[Node], Result]
) -> Iterator[None]:
    """Store a fixed point of `component` in `results`: widen from bottom, and then narrow.

    Yields after each evaluation, when `results` has intermediate values that are not yet sound.
    """
    merges = [node for node in component if _is_merge(node)]
    sort_keys = {}
    for merge in merges:
        sort_keys[merge] = _get_merge_sort_key(merge)
        yield
    merges.sort(key=sort_keys.__getitem__)
    others = yield from _sort_topologically(set(component).difference(merges))
    if others is None:
        results.update({node: node.get_top() for node in component})
        return
    order, loop_heads = _schedule_nodes(merges, others)
    change_counts = dict.fromkeys(merges, 0)
    thresholds = yield from _collect_widening_thresholds(component, results)

    def reset_merges(merge_results: dict[Node, Result]) -> Iterator[None]:
        results.update(merge_results)
        for node in others:
            results[node] = evaluate_node(node)
            yield

    def run_iteration(update_merge: Callable[[Node, Result, Result], Result]) -> _Steps[bool]:
        has_changed = False
        for node in order:
            result = evaluate_node(node)
            if node in change_counts:
                result = update_merge(node, results[node], result)
                has_changed = has_changed or result != results[node]
            results[node] = result
            yield
        return has_changed

    def widen_merge(node: Node, old: Result, new: Result) -> Result:
        if old is None or new is None:
            return new if old is None else old
        joined = old.join(new)
        if joined == old:
            return old
        change_counts[node] += 1
        widening_count = change_counts[node] - _JOINS_BEFORE_WIDENING
        if node not in loop_heads or widening_count <= 0:
            return joined
        return old.widen(new, thresholds if widening_count <= _WIDENINGS_WITH_THRESHOLDS else ())

    yield from reset_merges(dict.fromkeys(merges))
    for _ in range(MAX_EVALUATIONS // len(order)):
        if (yield from run_iteration(widen_merge)):
            continue
        unreached = [node for node in merges if results[node] is None and defaults_to_top(node)]
        if not unreached:
            break
        yield from reset_merges({node: node.get_top() for node in unreached})
    else:
        yield from reset_merges({node: node.get_top() for node in merges})
        return
    for _ in range(_NARROWING_ROUNDS):
        if not (yield from run_iteration(_narrow_merge)):
            break


def _is_merge(node: Node) -> bool:
    return node.transfer_function is not None and node.transfer_function.is_merge


def defaults_to_top(node: Node) -> bool:
    return node.transfer_function is not None and node.transfer_function.defaults_to_top


def _narrow_merge(node: Node, old: Result, new: Result) -> Result:
    narrowed = None if old is None or new is None else old.meet(new)
    return old if narrowed is None else narrowed


def _collect_widening_thresholds(
    component: list[Node], results: dict[Node, Any]
) -> _Steps[set[int]]:
    """Return the thresholds that the transfer functions in `component` propose."""
    members = set(component)

    def get_invariant(node: Node) -> Result:
        return None if node in members else results[node]

    thresholds: set[int] = set()
    for node in component:
        if node.transfer_function is not None:
            thresholds.update(node.transfer_function.get_widening_thresholds(get_invariant))
        yield
    return thresholds


def _get_merge_sort_key(merge: Node) -> tuple[object, ...]:
    """Return a key that orders merges by source position, and then by domain."""
    domain = merge.domain if isinstance(merge, DomainNode) else ""
    if isinstance(merge, DerivedInteger):
        domain = repr(merge.quantity)
        merge = merge.owner
    assert isinstance(merge, Definition | DomainNode) and merge.value is not None
    op, occurrence, number = merge.value
    # A result is defined after the regions of its op.
    is_result = op.template.values[occurrence].role is Role.RESULT
    return op.span.end if is_result else op.start, occurrence, number, domain


def _sort_topologically(nodes: set[Node]) -> _Steps[list[Node] | None]:
    """Return `nodes` with inputs first, or None if they form a cycle.

    A cycle without a merge, like `%a = arith.addi %a, %a`, needs a graph region or dead code.
    """
    users: dict[Node, list[Node]] = {node: [] for node in nodes}
    in_degrees = {}
    for node in nodes:
        sources = nodes.intersection(node.inputs)
        in_degrees[node] = len(sources)
        for source in sources:
            users[source].append(node)
        yield
    ordered = [node for node in nodes if not in_degrees[node]]
    for node in ordered:
        for user in users[node]:
            in_degrees[user] -= 1
            if not in_degrees[user]:
                ordered.append(user)
    return ordered if len(ordered) == len(nodes) else None


def _schedule_nodes(merges: list[Node], others: list[Node]) -> tuple[list[Node], set[Node]]:
    """Return the evaluation order, and the merges that are loop heads.

    Each of `others` follows the last merge that it depends on. A loop head depends on itself or
    on a later merge, so widening only the loop heads guarantees termination.
    """
    last_merge = {merge: number for number, merge in enumerate(merges)}

    def get_last_merge_index(node: Node) -> int:
        return max(last_merge.get(source, -1) for source in node.inputs)

    for node in others:
        last_merge[node] = get_last_merge_index(node)
    heads = {merge for merge in merges if get_last_merge_index(merge) >= last_merge[merge]}
    return sorted(merges + others, key=last_merge.__getitem__), heads
