"""Finds a dominating op that has the same text as another op, such as an equal constant."""

import re
from collections.abc import Iterator
from itertools import chain

from ...parser import Kind, Op, Region, get_value_table, reads
from ...parser.control_flow import get_control_flow_graph, has_branches
from ...parser.ops import Trait, get_canonical_name, get_traits
from ...parser.ssa_rules import is_before_definition
from ...parser.tokens import mask_comments
from ..session.analysis import Analysis
from ..solver.preemption import run_steps, split_into_steps
from .edit_builder import EditBuilder

_OP_NAME = re.compile(r'=\s*+"?([\w.]*+)')


class EqualOpIndex:
    """Looks up ops by their text after the edits of `edit_builder`."""

    def __init__(self, analysis: Analysis, edit_builder: EditBuilder) -> None:
        self._analysis, self._edit_builder = analysis, edit_builder
        self._edited: dict[tuple[Region, str], list[Op]] = {}

    def add_edited_op(self, op: Op) -> None:
        """Record the edited text of `op`, which must be final."""
        key = _get_key(self._edit_builder.get_edited_text(op))
        self._edited.setdefault((op.parent, key), []).append(op)

    def find_equal_op(self, op: Op, text: str) -> Op | None:
        """Return an op that dominates `op` and whose text equals `text` from the op name on."""
        key, edit_builder = _get_key(text), self._edit_builder
        for ancestor in _walk_visible_scopes(op):
            region = ancestor.parent
            unedited = (
                each
                for each in _index_ops(self._analysis, region, _get_op_name(text)).get(key, ())
                if each not in edit_builder.replacements
            )
            for each in chain(unedited, self._edited.get((region, key), ())):
                if each not in edit_builder.deleted and _dominates_sibling(each, ancestor):
                    return each
        return None


def find_earlier_duplicate(analysis: Analysis, op: Op) -> Op | None:
    """Return an op that dominates `op` and has the same text. `op` must have an operand."""
    key, operand = _get_key(op.source), op.names[op.template.uses[0]]
    for ancestor in _walk_visible_scopes(op):
        reads.record((ancestor.parent, operand))
        for each in _index_ops(analysis, ancestor.parent, op.template.name).get(key, ()):
            if each is not op and _dominates_sibling(each, ancestor):
                return each
        # Further out, `operand` names other values, whose edits must not outdate `op`.
        if operand in get_value_table(ancestor.parent):
            break
    return None


def _index_ops(analysis: Analysis, region: Region, name: str) -> dict[str, list[Op]]:
    """Return the ops directly in `region` that have results and contain `name`, by their key."""
    cache, key = analysis.version_cache, (_index_ops, region, name)

    def build_index() -> Iterator[None]:
        index: dict[str, list[Op]] = {}
        for ops in split_into_steps(region.items):
            for op in [op for op in ops if name in op.source]:
                if op.kind is Kind.OPERATION and not op.regions and op.text.startswith("%"):
                    index.setdefault(_get_key(op.source), []).append(op)
            yield
        cache[key] = index

    if key not in cache:
        run_steps(build_index())
    ops_by_key: dict[str, list[Op]] = cache[key]
    return ops_by_key


def _get_op_name(text: str) -> str:
    match = _OP_NAME.search(mask_comments(text))
    return match[1] if match else ""


def _get_key(text: str) -> str:
    """Return the op `text` without its results, location, comments and white space."""
    return "".join(mask_comments(text).partition("=")[2].partition(" loc(")[0].split())


def _walk_visible_scopes(op: Op) -> Iterator[Op]:
    """Yield `op` and its ancestors, up to one whose parent may be isolated from above."""
    yield op
    while op.parent.op and Trait.STRUCTURED in get_traits(get_canonical_name(op.parent.op)):
        op = op.parent.op
        yield op


def _dominates_sibling(earlier: Op, later: Op) -> bool:
    """Return whether `earlier` precedes `later` in the same block or in the entry block."""
    if is_before_definition(later, earlier):
        return False
    if not has_branches(earlier.parent):
        return True
    graph = get_control_flow_graph(earlier.parent)
    return graph.get_block(earlier) in (graph.blocks[0], graph.get_block(later))
