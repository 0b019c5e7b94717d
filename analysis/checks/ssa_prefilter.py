"""A fast, conservative test of the rules in `parser.ssa_rules`, which nearly every op passes.

Like MLIR's parser, it walks the text in order with one table of the names in scope. An op passes
if each name that it uses is in scope with the stated type, and no name that it defines is. Any
other op needs the full check in `values`, which alone reports errors.
"""

from collections.abc import Container, Iterator, Sequence
from itertools import islice
from sys import intern

from ...parser import Kind, Op, OpTemplate, Region, Role, Section
from ...parser.control_flow import Block, ControlFlowGraph, get_control_flow_graph, has_branches
from ...parser.ops import get_typed_form, parse_op
from ...parser.ssa_rules import DEFINING_ROLES, get_argument_region_index, is_region_argument
from .types import get_certain_type, get_certain_types

_ANY_TYPE = ""
# The type of a name whose every use needs the full check.
_UNCERTAIN = None


class _Pack:
    """The results of a definition such as `%0:2`. Each type is computed on first use."""

    def __init__(self, op: Op, index: int) -> None:
        self._op, self._index = op, index
        self._types: dict[int, str | None] = {}

    def get_type(self, number: int) -> str | None:
        if number >= self._op.template.values[self._index].number:
            return _UNCERTAIN
        if number not in self._types:
            try:
                self._types[number] = get_certain_type((self._op, self._index, number)) or _ANY_TYPE
            except Exception:  # The full check raises it again, and the driver logs it.
                return _UNCERTAIN
        return self._types[number]


#: Occurrence indices, each with its interned type or its pack.
_TypedOccurrences = list[tuple[int, str | _Pack]]
_Scope = dict[str, str | _Pack | None]
#: A region's remaining ops, the ops that may extend outside the line range, and its block scopes.
_RegionCursor = tuple[Iterator[Op], tuple[Op, ...], "_BlockScopes | None"]


class _TypedNames:
    """The uses and definitions of values in one op template."""

    __slots__ = ("definitions", "depends_on_aliases", "region_arguments", "unique_indices", "uses")

    def __init__(self, op: Op) -> None:
        self.depends_on_aliases = False
        try:
            types = get_certain_types(op)
            self.depends_on_aliases = bool(types) and get_typed_form(op) is not parse_op(op)
        except Exception:  # The driver parses the op too, and logs the exception.
            types = {}
        #: The occurrence index, result number and interned type of each use.
        self.uses: list[tuple[int, int, str]] = []
        #: The results, or the arguments of a block label.
        self.definitions: _TypedOccurrences = []
        #: For each region, the arguments that the header defines.
        self.region_arguments: list[_TypedOccurrences] = [[] for _ in op.template.region_starts]
        #: The occurrences whose names must not be in scope yet.
        self.unique_indices: list[int] = []
        for occurrence in op.template.values:
            index, stated_type = occurrence.index, intern(types.get(occurrence.index) or _ANY_TYPE)
            if occurrence.role is Role.USE:
                self.uses.append((index, occurrence.number, stated_type))
                continue
            is_pack = occurrence.role is Role.RESULT and occurrence.number > 1
            typed = index, _Pack(op, index) if is_pack else stated_type
            if occurrence.role in DEFINING_ROLES:
                self.unique_indices.append(index)
            if not is_region_argument(op, occurrence):
                self.definitions.append(typed)
            elif (region_index := get_argument_region_index(op, occurrence)) is not None:
                self.region_arguments[region_index].append(typed)


class SsaPrefilter:
    def __init__(self) -> None:
        self._names_by_key: dict[str, _TypedNames] = {}
        self._scope: _Scope = {}

    def walk_section(
        self, section: Section, lines: range, opaque_ops: Container[Op] = ()
    ) -> Iterator[tuple[Op, OpTemplate, bool]]:
        """Yield each op that overlaps `lines`, its template, and whether it needs a full check.

        The regions of `opaque_ops` are skipped.
        """
        scope = self._scope
        names_by_key, get_type, label_kind = self._names_by_key, scope.get, Kind.LABEL
        # Regions nest too deeply for recursion, so each open op has a generator of its regions.
        visits = [self._visit_regions([section], None, lines)]
        cursors = [next(visits[0])]
        while cursors:
            ops, boundary_ops, blocks = cursors[-1]
            for op in ops:
                template, names = op.split_source()
                typed = names_by_key.get(template.validation_key) or self._get_typed_names(op)
                needs_full_check = False
                for index, number, stated_type in typed.uses:
                    if number or get_type(names[index]) is not stated_type:
                        needs_full_check |= not _accepts_use(
                            get_type(names[index]), number, stated_type
                        )
                if op.regions:
                    new_names = set()
                    for index in typed.unique_indices:
                        name = names[index]
                        needs_full_check |= name in scope or name in new_names
                        new_names.add(name)
                    yield op, template, needs_full_check
                    if op in opaque_ops:
                        self._define_names(names, typed.definitions)
                        continue
                    visits.append(
                        self._visit_regions(
                            op.regions, typed, lines if op in boundary_ops else None
                        )
                    )
                    cursors.append(next(visits[-1]))
                    break
                if op.kind is label_kind and blocks is not None:
                    blocks.enter_block(op)
                for index, defined_type in typed.definitions:
                    if names[index] in scope:
                        needs_full_check = True
                    else:
                        scope[names[index]] = defined_type
                yield op, template, needs_full_check
            else:
                cursors.pop()
                if cursor := next(visits[-1], None):
                    cursors.append(cursor)
                else:
                    visits.pop()

    def _visit_regions(
        self, regions: Sequence[Region], typed: _TypedNames | None, lines: range | None
    ) -> Iterator[_RegionCursor]:
        """Yield a cursor for each of `regions`. `lines` is None if they need no clipping."""
        scope, op, outer_size = self._scope, regions[0].op, len(self._scope)
        names = op.names if op else ()
        for index, region in enumerate(regions):
            if typed is not None and index < len(typed.region_arguments):
                self._define_names(names, typed.region_arguments[index])
            blocks = None
            if has_branches(region):
                blocks = _BlockScopes(get_control_flow_graph(region), scope)
            ops = region.items if lines is None else self._skip_to_lines(lines, region, blocks)
            yield iter(ops), () if lines is None else (*ops[:1], *ops[-1:]), blocks
            for _ in range(len(scope) - outer_size):
                scope.popitem()
        if typed is not None:
            self._define_names(names, typed.definitions)

    def _skip_to_lines(
        self, lines: range, region: Region, blocks: "_BlockScopes | None"
    ) -> list[Op]:
        """Define the names that precede `lines`, and return the ops that may overlap `lines`."""
        first = max(region.count_statements_up_to((lines.start, -1)) - 1, 0)
        for op in region.items[:first]:
            if op.kind is Kind.LABEL and blocks is not None:
                blocks.enter_block(op)
            self._define_names(op.names, self._get_typed_names(op).definitions)
        return region.items[first : region.count_statements_up_to((lines.stop, -1))]

    def _define_names(self, names: Sequence[str], definitions: _TypedOccurrences) -> None:
        for index, defined_type in definitions:
            self._scope.setdefault(names[index], defined_type)

    def _get_typed_names(self, op: Op) -> _TypedNames:
        typed = self._names_by_key.get(op.template.validation_key) or _TypedNames(op)
        if not typed.depends_on_aliases:
            self._names_by_key[op.template.validation_key] = typed
        return typed


def _accepts_use(definition: str | _Pack | None, number: int, stated_type: str) -> bool:
    """Return whether `definition` certainly has a result `number` that may have `stated_type`."""
    if isinstance(definition, _Pack):
        definition = definition.get_type(number)
    elif number:
        return False
    return definition is not _UNCERTAIN and (
        not definition or not stated_type or definition == stated_type
    )


class _BlockScopes:
    """Marks as `_UNCERTAIN` the names of earlier blocks that do not dominate the current block."""

    def __init__(self, graph: ControlFlowGraph, scope: _Scope) -> None:
        self._graph = graph
        self._scope = scope
        self._current, self._scope_size = self._graph.blocks[0], len(scope)
        # Each block dominates the next, and is paired with the names that it defines.
        self._dominators: list[tuple[Block, list[str]]] = []

    def enter_block(self, label: Op) -> None:
        scope, dominators = self._scope, self._dominators
        dominators.append(
            (self._current, list(islice(reversed(scope), len(scope) - self._scope_size)))
        )
        self._current, self._scope_size = self._graph.get_block(label), len(scope)
        while len(dominators) > 1 and not self._graph.is_dominator(
            dominators[-1][0], self._current
        ):
            scope.update(dict.fromkeys(dominators.pop()[1], _UNCERTAIN))
