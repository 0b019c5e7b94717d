"""Invalidates the nodes that depend on an edit, and logs the edit for cached diagnostics.

Each changed op is reset with its regions, and the graph resets their transitive users. Some
changes concern more than the graph's edges show:

    Changed                                    Also reset
    label, branch, assertion, end of a block   the op that owns the region
    alias                                      the ops that mention it
    symbol, defined or used                    the values of the ops that mention it
    name that shadows or is shadowed           the function
    syntax error                               the nodes and checks that tested for one
    unmatched brace, section marker            the section

The section is also reset when that is faster, because much of it depends on the edit.
"""

from collections.abc import Hashable, Iterable
from itertools import islice

from ...parser import (
    Change,
    Document,
    Kind,
    Op,
    Region,
    Role,
    Value,
    get_results,
    look_up_value,
    reads,
    walk_ops,
)
from ...parser.ops import Trait, has_trait, infer_traits
from ...parser.tree import ParseErrorKind
from ..solver.graph import Graph
from .edit_log import EditLog
from .mentions import find_mentions

# Budgets count the nodes and statements that one edit may reset.
_BUDGET_WITHOUT_LOG = 300
_MIN_BUDGET = 1000
_MAX_BUDGET = 30_000
_BUDGET_PER_FUNCTION_LINE = 10
_MIN_SECTION_TO_FUNCTION_RATIO = 4


class _SectionOutdatedError(Exception):
    """All results of the section must be discarded."""


def invalidate_change(
    document: Document, graph: Graph, log: EditLog | None, change: Change, old_errors: set[Op]
) -> bool:
    """Invalidate what depends on `change`. Return False if `graph` and `log` must be discarded.

    `old_errors` are the statements of the section that had a syntax error before the edit.
    """
    section = change.sections[0]
    if document.get_section_at(section.offset) is not section:
        return False  # It was parsed again.
    if not change.removed and not change.added:
        return not change.is_structural
    try:
        _Invalidation(document, graph, log, change).apply_change(old_errors)
    except _SectionOutdatedError:
        return False
    return True


def has_unmatched_brace(ops_with_errors: set[Op]) -> bool:
    """With one, any statement may be in the wrong region, so any edit may change any diagnostic."""
    return any(
        op.parse_error and op.parse_error.cause is not ParseErrorKind.STATEMENT
        for op in ops_with_errors
    )


class _Invalidation:
    def __init__(
        self, document: Document, graph: Graph, log: EditLog | None, change: Change
    ) -> None:
        self._document, self._graph, self._change = document, graph, change
        self._log = log or EditLog()
        self._region = (change.removed or change.added)[0].parent
        self._budget = _compute_budget(change) if log else _BUDGET_WITHOUT_LOG
        self._pending = [*change.removed, *change.added]
        self._replaced: set[Op] = set()
        self._values: list[Value] = []
        self._sources: list[Hashable] = [*graph.section_index.apply_change(change)]
        self._aliases: set[str] = set()
        #: The symbols that calls use, and those that other ops use or define.
        self._callees: set[str] = set()
        self._symbols: set[str] = set()

    def apply_change(self, old_errors: set[Op]) -> None:
        change, region = self._change, self._region
        stop = change.first_index + len(change.added)
        self._invalidate_syntax_errors(old_errors, stop)
        self._log.outdated_ops.update(region.items[max(change.first_index - 1, 0) : stop + 1])
        self._invalidate_block_end(region, stop)
        self._invalidate_names()
        while self._pending:
            while self._pending:
                self._replace_op(self._pending.pop())
            self._replace_alias_users()
        self._invalidate_symbol_users()
        nodes = self._graph.invalidate_nodes(self._values, self._sources, self._budget)
        if nodes is None:
            raise _SectionOutdatedError
        self._log.outdated_keys.update(nodes)

    def _invalidate_syntax_errors(self, old_errors: set[Op], stop: int) -> None:
        """`stop` is the index after the added ops."""
        region, section = self._region, self._region.section
        errors = section.ops_with_errors
        if has_unmatched_brace(old_errors | errors) and (
            errors != old_errors or not all(map(_is_plain_op, self._pending))
        ):
            raise _SectionOutdatedError
        if errors == old_errors:
            return
        self._sources.append(region)
        self._log.outdated_keys.add((section, reads.OPS_WITH_ERRORS))
        if bool(errors) != bool(old_errors):
            self._sources.append((section, reads.HAS_SYNTAX_ERROR))
            self._log.outdated_keys.add((section, reads.HAS_SYNTAX_ERROR))
        # The error may hide a label, a branch or the terminator.
        if region.op is not None and (region.labels or stop == len(region.items)):
            self._replace_owner(region)

    def _invalidate_block_end(self, region: Region, stop: int) -> None:
        """Handle a change to the items of `region` before index `stop`, if a block ends there."""
        if stop == len(region.items) or region.items[stop].kind is Kind.LABEL:
            self._sources.append(region)
            if region.labels:
                self._replace_owner(region)
            elif region.op is not None:
                self._log.outdated_keys.add(region.op)

    def _invalidate_names(self) -> None:
        region, change = self._region, self._change
        removed_names, added_names = (
            {op.names[index] for op in ops for index, _ in op.template.results}
            for ops in (change.removed, change.added)
        )
        names, toggled_names = removed_names | added_names, removed_names ^ added_names
        if not names:
            return
        self._sources += names
        # The users of `toggled_names` are logged below.
        if kept_names := names - toggled_names:
            self._log.defined_names.setdefault(region, set()).update(kept_names)
        # This also builds the tables, of which `conflicts` is one.
        has_conflict = any(
            look_up_value(region, name) and name in region.conflicts for name in names
        )
        if has_conflict or self._had_conflict() or self._is_defined_elsewhere(toggled_names):
            function = _find_function(region)
            if function is None:
                raise _SectionOutdatedError
            self._pending.append(function)

    def _had_conflict(self) -> bool:
        """Return whether a name of the removed ops had another definition."""
        region, change = self._region, self._change
        names = [
            op.names[each.index]
            for op in change.removed
            for each in op.template.values
            if each.role is Role.RESULT
        ]
        values, added = (look_up_value(region, name) for name in names), set(change.added)
        return len(set(names)) < len(names) or any(each and each[0] not in added for each in values)

    def _is_defined_elsewhere(self, names: set[str]) -> bool:
        """Return whether an enclosing or nested region may define one of `names`."""
        region = self._region
        if region.op is not None and any(look_up_value(region.op.parent, each) for each in names):
            return True
        mentions = self._find_mentions(region, names) if names else set()
        self._log.outdated_keys |= mentions
        self._log.outdated_ops |= mentions
        return any(
            op.names[each.index] in names
            and (each.role is not Role.USE or each.index in op.template.possible_binders)
            and (op.parent is not region or each.role is not Role.RESULT)
            for op in mentions
            for each in op.template.values
        )

    def _replace_owner(self, region: Region) -> None:
        if region.op is None:
            raise _SectionOutdatedError
        self._pending.append(region.op)

    def _replace_op(self, root: Op) -> None:
        """Reset `root` and everything in its regions."""
        if root in self._replaced:
            return
        if root.template.labels or has_trait(root, Trait.ASSERTION):
            self._replace_owner(root.parent)
        self._spend_budget(1 + sum(region.height for region in root.regions))
        ops = list(walk_ops([root]))
        self._replaced.update(ops)
        self._log.replaced_ops.setdefault(root.parent, set()).update(ops)
        regions = [region for op in ops for region in op.regions]
        self._sources += regions
        self._sources += self._graph.points.remove_points([*ops, *regions])
        for op in ops:
            self._values += _get_possible_values(op)
            symbols = [symbol.text for symbol in op.template.symbols]
            if op.kind is Kind.ALIAS:
                self._aliases.add(op.template.name)
            elif not has_trait(op, Trait.CALL):
                self._symbols.update(symbols)
            elif symbols:
                self._callees.update(symbols)
            else:  # A call that lacks its callee may be a call of any function.
                raise _SectionOutdatedError

    def _replace_alias_users(self) -> None:
        aliases, self._aliases = self._aliases, set()
        for user in self._find_mentions(self._region.section, aliases) if aliases else ():
            if user not in self._replaced:
                self._pending.append(user)
                self._invalidate_block_end(user.parent, user.parent.find_index(user) + 1)
                if names := {user.names[index] for index, _ in user.template.results}:
                    self._log.defined_names.setdefault(user.parent, set()).update(names)

    def _invalidate_symbol_users(self) -> None:
        if not self._symbols and not self._callees:
            return
        self._graph.section_index.symbol_users = None
        for op in self._find_mentions(self._region.section, self._symbols | self._callees):
            # A changed call concerns its callee, but not the other calls.
            if has_trait(op, Trait.CALL) and not any(
                symbol.text in self._symbols for symbol in op.template.symbols
            ):
                continue
            self._log.outdated_ops.add(op)
            labels = (each for region in op.regions for each in region.items[:1])
            for each in (op, *(label for label in labels if label.kind is Kind.LABEL)):
                self._values += _get_possible_values(each)

    def _find_mentions(self, region: Region, names: set[str]) -> set[Op]:
        mentions = list(islice(find_mentions(self._document, region, names), self._budget + 1))
        self._spend_budget(len(mentions))
        return set(mentions)

    def _spend_budget(self, count: int) -> None:
        self._budget -= count
        if self._budget < 0:
            raise _SectionOutdatedError


def _is_plain_op(op: Op) -> bool:
    return op.kind is Kind.OPERATION and not (op.regions or op.template.symbols)


def _get_possible_values(op: Op) -> Iterable[Value]:
    """Return every value that `op` may have defined, whatever the names around it were."""
    template = op.template
    return [
        *get_results(op),
        *((op, index, 0) for index in (*template.binders, *template.possible_binders)),
    ]


def _find_function(region: Region) -> Op | None:
    """Return the outermost function that contains `region`."""
    function = None
    while region.op is not None:
        if Trait.FUNCTION_LIKE in infer_traits(region.op.template.name):
            function = region.op
        region = region.op.parent
    return function


def _compute_budget(change: Change) -> int:
    """Return a budget that covers the edited function, if that is a small part of its section."""
    op = (change.removed or change.added)[0]
    function = _find_function(op.regions[0] if op.regions else op.parent)
    height = sum(each.height for each in function.regions) if function else 0
    if height * _MIN_SECTION_TO_FUNCTION_RATIO > op.parent.section.height:
        return _MIN_BUDGET
    return min(_MIN_BUDGET + height * _BUDGET_PER_FUNCTION_LINE, _MAX_BUDGET)
