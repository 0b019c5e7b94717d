"""Decides which branch conditions the path condition of a block includes.

With every dominating condition, a block would depend on all the loops before it. A large region
therefore follows structured control flow: after a loop or an `if`, the path condition is the one
before it. Omitting a condition only widens facts, and the choice depends on the text alone.
"""

import re
from collections import deque
from collections.abc import Generator, Iterator
from functools import cached_property

from ...parser import Op, Region, tokens, walk_ops
from ...parser.control_flow import (
    Block,
    Branch,
    ControlFlowGraph,
    find_successor_names,
    get_control_flow_graph,
)
from ...parser.ops import Trait, find_ops_with_trait, parse_op

MAX_EXACT_BLOCKS = 64
"""In a region of up to this many blocks, no condition is omitted."""

_VALUE = re.compile(tokens.VALUE)
_NAME = re.compile(rf"[%^#]{tokens.SUFFIX_ID}")


class BlockConditions:
    """The nodes of the blocks of `region` depend on this object, which an edit may outdate."""

    def __init__(self, region: Region) -> None:
        self.graph = get_control_flow_graph(region)
        self._region = region
        self._anchors: dict[Block, Op | None] | None = None
        self._is_exit_condition_used: dict[Block, bool] = {}

    @cached_property
    def is_incomplete(self) -> bool:
        """Whether a terminator is missing or malformed, or a label is undefined or duplicated."""
        if self.graph.has_label_error:
            return True
        # Terminators that differ only in their names have the same syntax.
        terminators = {}
        for block in self.graph.blocks:
            if block.last is None or block.last is block.label:
                return True
            terminators[_NAME.sub("%", block.last.source), len(block.targets)] = block.last
        return not all(map(_is_terminator, terminators.values()))

    def compute_anchors(self) -> Iterator[None]:
        """Fill the cache of `find_anchor`, and yield after each block of each pass."""
        graph = self.graph
        if self._anchors is not None or len(graph.blocks) <= MAX_EXACT_BLOCKS or self.is_incomplete:
            return
        assertions = find_ops_with_trait(self._region.items, Trait.ASSERTION)
        asserting_blocks = set(map(graph.get_block, assertions))
        loop_exits = yield from _find_loop_exits(graph)
        anchors: dict[Block, Op | None] = {}
        for block in reversed(graph.postorder):
            dominator = block.dominator
            if dominator is not None and self._inherits_condition(block, loop_exits):
                inherited = None if dominator in asserting_blocks else anchors.get(dominator)
                anchors[block] = inherited or dominator.last
            yield
        self._anchors = anchors

    def get_forward_branches(self, block: Block) -> list[Branch]:
        """Return the branches that can make `block` reachable, which a back edge cannot."""
        graph = self.graph
        return [
            branch
            for branch in block.incoming
            if graph.is_reachable(branch.source) and not graph.is_dominator(block, branch.source)
        ]

    def find_anchor(self, block: Block) -> Op | None:
        """Return the op whose path condition `block` inherits, or None if it has its own."""
        if self._anchors is None:
            deque(self.compute_anchors(), maxlen=0)
        return self._anchors.get(block) if self._anchors else None

    def is_outdated_at(self, index: int) -> bool:
        """Return whether an edit at or inside item `index` of the region changed a decision."""
        if self._region.control_flow_graph is not self.graph:
            return True
        decisions = self._is_exit_condition_used
        block = self.graph.get_block(self._region.items[index])
        return any(
            each in decisions and decisions[each] != self._uses_exit_condition(each)
            for each in (block, *block.targets)
        )

    def _inherits_condition(self, block: Block, loop_exits: set[Block]) -> bool:
        branches = block.incoming if len(block.incoming) == 1 else self.get_forward_branches(block)
        if len(branches) > 1:
            return bool(block.targets)
        if len(branches[0].source.targets) == 1:
            return True
        if block not in loop_exits:
            return False
        is_used = self._is_exit_condition_used[block] = self._uses_exit_condition(block)
        return not is_used

    def _uses_exit_condition(self, block: Block) -> bool:
        """Return whether the loop exit `block` uses a loop value that the exit test compares."""
        assert block.dominator is not None
        *ops, branch = self._get_items(block.dominator)
        defined_names: set[str] = set()
        condition, compared_names = _VALUE.findall(branch.source)[:1], []
        for op in ops:
            names = _VALUE.findall(op.source)
            defined_names.update(names if op is block.dominator.label else names[:1])
            if names[:1] == condition:
                compared_names = names
        text = " ".join([op.source for op in walk_ops(self._get_items(block))])
        candidates = {name for name in compared_names if name in defined_names and name in text}
        return bool(candidates) and not candidates.isdisjoint(_VALUE.findall(text))

    def _get_items(self, block: Block) -> list[Op]:
        items, start = self._region.items, block.start_hint
        if block.label and (start >= len(items) or items[start] is not block.label):
            start = self._region.find_index(block.label)
        end = start
        while items[end] is not block.last:
            end += 1
        return items[start : end + 1]


def _find_loop_exits(graph: ControlFlowGraph) -> Generator[None, None, set[Block]]:
    """Return the blocks outside a natural loop to which its header or a latch branches."""
    exits: set[Block] = set()
    outer_headers: dict[Block, Block] = {}
    for header in [block for block in graph.postorder if len(block.incoming) > 1]:
        yield
        latches = [each for each, _, _ in header.incoming if graph.is_dominator(header, each)]
        if not latches:
            continue
        # An inner loop comes earlier in postorder, and its header stands for all its blocks.
        pending = list(latches)
        while pending:
            block = pending.pop()
            while block in outer_headers:
                block = outer_headers[block]
            if block is not header and graph.is_reachable(block):
                outer_headers[block] = header
                pending += [branch.source for branch in block.incoming]
        exits.update(
            target
            for block in (header, *latches)
            for target in block.targets
            if target not in outer_headers and target is not header
        )
    return exits


def _is_terminator(op: Op) -> bool:
    parsed = parse_op(op)
    if parsed.error:
        return False
    return (
        bool(find_successor_names(op))
        or not parsed.is_parsed
        or Trait.TERMINATOR_LIKE in parsed.traits
    )
