"""Reports violations of `parser.ssa_rules`, and uses that state the wrong type."""

from collections.abc import Iterator
from itertools import chain

from ...parser import (
    NameOccurrence,
    Op,
    Region,
    Role,
    Value,
    find_unresolved_uses,
    get_value_name,
    get_value_span,
    get_value_table,
    look_up_value,
    ssa_rules,
)
from ...parser.ops import parse_op
from ...parser.values import resolve_unambiguous
from ..session.analysis import Analysis
from .diagnostic import (
    Diagnostic,
    create_definition_note,
    create_error,
    create_redefinition_error,
    create_undefined_error,
    format_count,
)
from .error_recovery import ErrorRecovery
from .type_equality import are_different
from .types import get_certain_type, get_certain_types, has_certain_types


def check_undefined_values(op: Op) -> Iterator[Diagnostic]:
    for index in find_unresolved_uses(op):
        yield create_undefined_error(op.get_name_span(index), "value", op.names[index])


class ValueChecker:
    """Runs the full check on the ops of one section that `SsaPrefilter` does not pass."""

    def __init__(self, analysis: Analysis, recovery: ErrorRecovery) -> None:
        self._analysis = analysis
        self._recovery = recovery

    def check_op(self, op: Op) -> Iterator[Diagnostic]:
        yield from check_undefined_values(op)
        if self._recovery.is_structural:
            return
        types = get_certain_types(op)
        for occurrence in op.template.values:
            if occurrence.role in ssa_rules.DEFINING_ROLES:
                yield from _check_redefinition(op, occurrence)
            elif occurrence.role is Role.USE:
                yield from self._check_use(op, occurrence, types.get(occurrence.index))

    def _check_use(
        self, op: Op, use: NameOccurrence, stated_type: str | None
    ) -> Iterator[Diagnostic]:
        value = resolve_unambiguous(op, use.index)
        if value is None:
            yield from _check_result_number(op, use)
            return
        if value[0].has_parse_error:
            return
        name = get_value_name(value)
        if message := self._get_dominance_error_message(value, op):
            code = "use-before-definition"
        elif stated_type and are_different(
            op, stated_type, defined_type := get_certain_type(value)
        ):
            code = "type-mismatch"
            message = (
                f"use of value '{name}' expects type {stated_type}, "
                f"but its definition has type {defined_type}"
            )
        else:
            return
        # `SsaPrefilter` and MLIR's parser may resolve such a use to the outer definition.
        if not _shadows_earlier_definition(value):
            span = op.get_span(use.start, use.end)
            yield create_error(span, code, message, create_definition_note(value))

    def _get_dominance_error_message(self, value: Value, user: Op) -> str | None:
        definer, index, _ = value
        region, definition = definer.parent, definer.template.values[index]
        if ssa_rules.is_region_argument(definer, definition) or not _requires_dominance(region):
            return None
        # Unknown syntax may bind the name, and xDSL's e-graph ops form cycles inside a function.
        if not (_has_known_syntax(user) and _has_known_syntax(definer)):
            return None
        user, name = ssa_rules.get_ancestor_in_region(user, region), get_value_name(value)
        if user.parent is not region:
            return None
        if region.labels:
            graph = self._analysis.get_control_flow_graph(region)
            defining_block, using_block = graph.get_block(definer), graph.get_block(user)
            if not graph.is_reachable(using_block) or region.section.has_syntax_error:
                return None
            if not graph.is_dominator(defining_block, using_block):
                return f"definition of value '{name}' does not dominate this use"
            if defining_block is not using_block:
                return None
        if not ssa_rules.is_before_definition(user, definer):
            return None
        location = "in its defining op" if user is definer else "before its definition"
        return f"use of value '{name}' {location}"


def _shadows_earlier_definition(value: Value) -> bool:
    definer, index, _ = value
    name, occurrence = definer.names[index], definer.template.values[index]
    owner = definer if ssa_rules.is_region_argument(definer, occurrence) else definer.parent.op
    while owner is not None:
        scope = owner.parent
        if outer := get_value_table(scope).get(name):
            definitions = scope.conflicts.get(name) or [outer]
            if any(
                each[0].has_parse_error or _is_bound_before(each, definer, occurrence)
                for each in definitions
            ):
                return True
        owner = scope.op
    return False


def _has_known_syntax(op: Op) -> bool:
    return ssa_rules.is_structured(op) or has_certain_types(op)


def _requires_dominance(region: Region) -> bool:
    if region.op is None:
        return False
    parsed = parse_op(region.op)
    return ssa_rules.is_structured(region.op) or (
        parsed.is_parsed and parsed.returned_types is not None
    )


def _check_result_number(op: Op, use: NameOccurrence) -> Iterator[Diagnostic]:
    name = op.names[use.index]
    value = look_up_value(op.parent, name) if use.number else None
    if value is None or op.parent.section.has_syntax_error:
        return
    definition = value[0].template.values[value[1]]
    if definition.role not in ssa_rules.DEFINING_ROLES or _has_conflicts(name, op.parent):
        return
    count = definition.number if definition.role is Role.RESULT else 1
    if use.number >= count:
        message = f"use of result #{use.number}, but '{name}' has {format_count(count, 'result')}"
        span = op.get_span(use.start, use.end)
        yield create_error(span, "result-out-of-range", message, create_definition_note(value))


def _has_conflicts(name: str, region: Region) -> bool:
    while name not in get_value_table(region) and region.op is not None:
        region = region.op.parent
    return name in region.conflicts


def _check_redefinition(op: Op, occurrence: NameOccurrence) -> Iterator[Diagnostic]:
    name = op.names[occurrence.index]
    region = op.parent
    if ssa_rules.is_region_argument(op, occurrence):
        region_index = ssa_rules.get_argument_region_index(op, occurrence)
        if region_index is None or region_index >= len(op.regions):
            return
        region = op.regions[region_index]
    outer_scopes = (scope for _, scope in ssa_rules.walk_enclosing_scopes(region.op))
    for scope in chain([region], outer_scopes):
        if name in get_value_table(scope):
            for previous in scope.conflicts.get(name) or [get_value_table(scope)[name]]:
                if _is_bound_before(previous, op, occurrence):
                    span = op.get_name_span(occurrence.index)
                    yield create_redefinition_error(span, "value", name, get_value_span(previous))
                    return


def _is_bound_before(value: Value, op: Op, occurrence: NameOccurrence) -> bool:
    definer, index, _ = value
    role = definer.template.values[index].role
    if role not in ssa_rules.DEFINING_ROLES or definer.has_parse_error:
        return False
    if definer is op:
        return role is occurrence.role and index < occurrence.index
    # An op's results are bound after its regions, so `%a = op { %a = … }` is legal.
    return (definer.span.end if role is Role.RESULT else definer.start) <= op.start
