"""The control-flow graph of a region, and its dominator tree.

Numbered labels make nearly every branch a distinct template, so the graph is built without them.
"""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Generator, Iterator
from functools import reduce
from operator import attrgetter
from typing import NamedTuple

from . import tokens
from .tree import Kind, Op, Region, get_position_in_region

_BLOCK_NAME = re.compile(tokens.BLOCK)
_get_order = attrgetter("order")


class Branch(NamedTuple):
    """The edge from the block `source` to the successor of `op` with index `successor`."""

    source: "Block"
    op: Op
    successor: int


class Block:
    __slots__ = (
        "dominator",
        "incoming",
        "label",
        "last",
        "order",
        "start_hint",
        "subtree_size",
        "subtree_start",
        "targets",
    )

    def __init__(self, label: Op | None, last: Op | None, start_hint: int) -> None:
        self.label = label
        #: The index of its first statement in the region, unless an edit has since moved it.
        self.start_hint = start_hint
        #: The last statement, which is the label of an empty block.
        self.last = last
        self.incoming: list[Branch] = []
        self.targets: list[Block] = []
        #: The immediate dominator. None for the entry block and for unreachable blocks.
        self.dominator: Block | None = None
        #: The postorder index, which is below that of every dominator, or -1 if unreachable.
        self.order = -1
        #: The preorder indices of the blocks that it dominates, itself first.
        self.subtree_start, self.subtree_size = -1, 1


class ControlFlowGraph:
    """Get one from `get_control_flow_graph`."""

    def _build_graph(self, region: Region) -> Iterator[None]:
        items, label_kind = region.items, Kind.LABEL
        starts = [index for index, op in enumerate(items) if op.kind is label_kind]
        self._labels = [items[start] for start in starts]
        last_ops: list[Op | None] = [items[start - 1] for start in starts if start]
        last_ops.append(items[-1] if items else None)
        labels = self._labels if starts and not starts[0] else [None, *self._labels]
        self.blocks = [*map(Block, labels, last_ops, starts if labels[0] else [0, *starts])]
        self.blocks_by_last_op = dict(zip(last_ops, self.blocks, strict=True))
        if labels[0] is not None:
            del self._labels[0]
        #: Whether a label is duplicated, or a branch names an undefined one.
        self.has_label_error = False
        yield
        branch_ops = [op for op in items if "^" in op.source and op.kind is not label_kind]
        yield from self._connect_blocks(branch_ops)
        #: The reachable blocks.
        self.postorder = yield from self._compute_postorder()
        yield from self._find_dominators()
        self._number_dominator_tree()

    def get_block(self, op: Op) -> Block:
        """Return the block that contains `op`, a direct child of the region."""
        position = op.offset, op.column
        return self.blocks[bisect_right(self._labels, position, key=get_position_in_region)]

    def is_reachable(self, block: Block) -> bool:
        return block.order >= 0

    def is_dominator(self, dominator: Block, block: Block) -> bool:
        distance = block.subtree_start - dominator.subtree_start
        return dominator is block or 0 < distance < dominator.subtree_size

    def _connect_blocks(self, branch_ops: list[Op]) -> Iterator[None]:
        # A branch to a duplicated label gets an edge to each definition.
        blocks_by_label: dict[str, list[Block]] = {}
        for block in self.blocks:
            if block.label is not None:
                name = _BLOCK_NAME.search(block.label.source)
                namesakes = blocks_by_label.setdefault(name[0] if name else "", [])
                self.has_label_error |= bool(namesakes)
                namesakes.append(block)
            yield
        for op in branch_ops:
            source = self.blocks_by_last_op.get(op) or self.get_block(op)
            for successor, successor_name in enumerate(find_successor_names(op)):
                self.has_label_error |= successor_name not in blocks_by_label
                for target in blocks_by_label.get(successor_name, ()):
                    source.targets.append(target)
                    target.incoming.append(Branch(source, op, successor))
            yield

    def _find_dominators(self) -> Iterator[None]:
        """Set each block's dominator, by the iterative algorithm of Cooper, Harvey and Kennedy."""
        _, *others = reversed(self.postorder)
        joins = []
        for block in others:
            if len(block.incoming) == 1:
                block.dominator = block.incoming[0].source
            else:
                # With the deepest source first, a join of many edges climbs the tree only once.
                joins.append((block, sorted([each[0] for each in block.incoming], key=_get_order)))
        is_first_pass = has_changed = True
        while has_changed:
            has_changed = False
            for block, sources in joins:
                # The first pass omits retreating edges, whose sources have no dominator yet.
                min_order = block.order + 1 if is_first_pass else 0
                dominator = reduce(
                    _find_common_dominator, [each for each in sources if each.order >= min_order]
                )
                has_changed = has_changed or dominator is not block.dominator
                block.dominator = dominator
                yield
            is_first_pass = False

    def _number_dominator_tree(self) -> None:
        for block in self.postorder:
            if block.dominator is not None:
                # This is relative to the dominator until the second loop.
                block.subtree_start = block.dominator.subtree_size
                block.dominator.subtree_size += block.subtree_size
        self.blocks[0].subtree_start = 0
        for block in reversed(self.postorder):
            if block.dominator is not None:
                block.subtree_start += block.dominator.subtree_start

    def _compute_postorder(self) -> Generator[None, None, list[Block]]:
        entry = self.blocks[0]
        ordered: list[Block] = []
        visited = {entry}
        path = [(entry, iter(entry.targets))]
        while path:
            for target in path[-1][1]:
                if target not in visited:
                    visited.add(target)
                    path.append((target, iter(target.targets)))
                    break
            else:
                block = path.pop()[0]
                block.order = len(ordered)
                ordered.append(block)
                yield
        return ordered


def get_control_flow_graph(region: Region) -> ControlFlowGraph:
    """Return the graph of `region`. It is cached until an edit changes a label or a terminator."""
    if region.control_flow_graph is None:
        deque(build_control_flow_graph(region), maxlen=0)
    graph: ControlFlowGraph = region.control_flow_graph
    return graph


def build_control_flow_graph(region: Region) -> Iterator[None]:
    """Fill the cache of `get_control_flow_graph`, and yield after each block of each pass."""
    if region.control_flow_graph is None:
        graph = ControlFlowGraph()
        yield from graph._build_graph(region)
        region.control_flow_graph = region.control_flow_graph or graph


def update_control_flow_graph(region: Region, removed: list[Op], added: list[Op]) -> None:
    """Discard the cached graph of `region` if the replacement of these items has outdated it."""
    graph, items = region.control_flow_graph, region.items
    if graph is None:
        return
    if (
        any(op.kind is Kind.LABEL or "^" in op.source for op in (*removed, *added))
        or not graph.blocks_by_last_op.keys().isdisjoint(removed)
        or any(
            op is items[-1] or items[region.find_index(op) + 1].kind is Kind.LABEL for op in added
        )
    ):
        region.control_flow_graph = None


def has_branches(region: Region) -> bool:
    """Return whether `region` has a block besides its entry block."""
    labels = region.labels
    return bool(labels) and labels[-1] is not region.items[0]


def find_successor_names(op: Op) -> list[str]:
    """Return the `^block` names in the text of `op`."""
    return _BLOCK_NAME.findall(tokens.mask_strings_and_comments(op.source))


def _find_common_dominator(first: Block, second: Block) -> Block:
    while first is not second:
        if first.order > second.order:
            first, second = second, first
        assert first.dominator is not None
        first = first.dominator
    return first
