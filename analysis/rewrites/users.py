"""Finds the users of a name: by a linear scan at first, and by an index after repeated queries."""

import re
from collections.abc import Callable, Iterable, Iterator

from ...parser import (
    Op,
    Region,
    Role,
    Value,
    get_symbol_table,
    look_up_value,
    reads,
    resolve_valid_use,
    walk_ops,
)
from ...parser.ops import parse_op
from ...parser.ssa_rules import has_ordered_regions
from ...parser.tokens import SUFFIX_ID
from ..session.analysis import Analysis
from ..solver.preemption import run_steps, split_into_steps

ALIAS_NAME = re.compile(rf"[#!]{SUFFIX_ID}")

_NAME = re.compile(rf"[%#!]{SUFFIX_ID}")
_SEARCHES_BEFORE_INDEXING = 4
_LARGE_SCOPE_LINES = 5_000
_DEFINITIONS = (Role.RESULT, Role.BINDER)


class _NameIndex:
    def __init__(self, region: Region) -> None:
        self._region = region
        self._searches = 0
        self._index: dict[str, list[Op]] | None = None

    def find_ops(self, name: str) -> Iterable[Op]:
        self._searches += 1
        if self._searches <= _SEARCHES_BEFORE_INDEXING:
            return [op for op in walk_ops(self._region.items) if name in op.source]
        return self.get_index().get(name, ())

    def get_index(self) -> dict[str, list[Op]]:
        self._searches += _SEARCHES_BEFORE_INDEXING
        if self._index is None:
            run_steps(self._build_index())
        return self._index or {}

    def _build_index(self) -> Iterator[None]:
        index: dict[str, list[Op]] = {}
        for ops in split_into_steps(walk_ops(self._region.items)):
            for op in ops:
                for referenced_name in set(_NAME.findall(op.source)):
                    index.setdefault(referenced_name, []).append(op)
            yield
        self._index = index


def find_referring_ops(analysis: Analysis, region: Region, name: str) -> Iterable[Op]:
    """Return a superset of the statements in `region` that use the value or alias `name`."""
    reads.record((region, name))
    return _get_name_index(analysis, region).find_ops(name)


def index_large_scopes(analysis: Analysis, ops: set[Op]) -> None:
    """Index the large functions and sections around many `ops`. Under `run_query`, it yields."""
    regions = {op.parent for op in ops} if len(ops) > _SEARCHES_BEFORE_INDEXING else set()
    while regions:
        for region in regions:
            is_searched = region.op is None or has_ordered_regions(region.op)
            if is_searched and region.height > _LARGE_SCOPE_LINES:
                _get_name_index(analysis, region).get_index()
        regions = {each.op.parent for each in regions if each.op}


def _get_name_index(analysis: Analysis, region: Region) -> _NameIndex:
    index: _NameIndex = analysis.version_cache.setdefault((_NameIndex, region), _NameIndex(region))
    return index


def is_used_across_sections(analysis: Analysis, alias: str) -> bool:
    """Return whether a section uses `alias` but does not define it: `// -----` may be a comment."""
    names: set[str] | None = analysis.version_cache.get(is_used_across_sections)
    if names is None:
        sections, names = analysis.document.sections, set()
        for section in sections if any(not each.banner for each in sections[1:]) else ():
            text = "\n".join({op.source for op in section.walk_ops()})
            names |= set(ALIAS_NAME.findall(text)) - get_symbol_table(section).keys()
        analysis.version_cache[is_used_across_sections] = names
    return alias in names


def find_all_uses(analysis: Analysis, op: Op) -> list[tuple[Op, int]] | None:
    """Return the uses of the results of `op`, or None if one is ambiguous or missing."""
    if op.parent.section.has_syntax_error:
        return None
    uses = list(find_possible_uses(analysis, op))
    is_certain = all(
        resolve_valid_use(user, use) and not parse_op(user).error for user, use in uses
    )
    return uses if is_certain else None


def find_possible_uses(
    analysis: Analysis, op: Op, is_relevant: Callable[[Op, int], bool] | None = None
) -> Iterator[tuple[Op, int]]:
    """Yield each user and occurrence index that may refer to a result of `op`.

    `is_relevant` filters them before their names are resolved, which takes longer.
    """
    for name in get_result_names(op):
        for user in find_referring_ops(analysis, op.parent, name):
            for occurrence, used_name in zip(user.template.values, user.names, strict=True):
                if used_name != name or occurrence.role in _DEFINITIONS:
                    continue
                if is_relevant is not None and not is_relevant(user, occurrence.index):
                    continue
                value = resolve_valid_use(user, occurrence.index)
                if value is None or value[0] is op:
                    yield user, occurrence.index


def get_result_names(op: Op) -> list[str]:
    """Return the names that `op` binds to its results. A pack has one name."""
    return [op.names[index] for index, number in op.template.results if not number]


def is_visible(value: Value, user: Op) -> bool:
    """Return whether the name of `value` resolves to `value` as an operand of `user`."""
    defining_op, index, _ = value
    name = defining_op.names[index]
    if look_up_value(user.parent, name) != (defining_op, index, 0):
        return False
    # The header of an unknown op, `user` or an ancestor, may shadow the name.
    inner = user
    while inner is not defining_op:
        if any(
            inner.names[occurrence.index] == name and occurrence.role is Role.MAYBE_BINDER
            for occurrence in inner.template.values
        ):
            return False
        owner = inner.parent.op
        if owner is None or inner.parent is defining_op.parent:
            break
        inner = owner
    return True
