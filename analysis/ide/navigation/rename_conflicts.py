"""Rename validation.

Every occurrence of the old name must resolve unambiguously. The new name must not redefine a name,
capture a use, or be shadowed at a use.
"""

import re
from collections.abc import Iterator
from operator import attrgetter
from typing import NoReturn

from ....parser import (
    Kind,
    NameKind,
    Region,
    Role,
    get_symbol_table,
    get_value_table,
    look_up_value,
    resolve_valid_use,
)
from ....parser.ops import Trait, has_trait
from ....parser.scopes import is_certain_definition
from .batches import split_batches
from .names import Name, find_occurrences_by_name, get_name, get_scope

_DEFINITION_KEYWORD = re.compile(r"\b(?:public|private|nested|sym_name)\b")


class RenameError(Exception):
    """A rename was rejected. The message is shown to the user."""


def resolves_to_definition(name: Name, definition: Name) -> bool:
    """Return whether `name` resolves to `definition`. Raise RenameError if it is ambiguous."""
    resolved = name.definition
    if resolved is None:
        # Dialects have their own symbol resolution, and `%0#5` may be incomplete input.
        is_ambiguous = name.kind is NameKind.SYMBOL or name.occurrence.number > 0
    elif name.kind is NameKind.VALUE:
        # An ambiguity does not matter if both candidates get the same new name.
        is_renamed_use = resolved == definition and name != definition
        is_ambiguous = (
            not is_renamed_use and resolve_valid_use(name.op, name.occurrence.index) is None
        )
    elif name.kind is NameKind.SYMBOL and resolved != definition:
        is_ambiguous = _may_refer_to(resolved, definition) or _may_refer_to(definition, resolved)
    else:
        is_ambiguous = False
    if is_ambiguous:
        _reject_rename(f"{name.text} is ambiguous", name)
    return resolved == definition


def _may_refer_to(inner: Name, outer: Name) -> bool:
    """Return whether `inner` may be a use of `outer`, as `unknown.op @f` may define or use `@f`."""
    op = inner.op
    is_definition = (
        op.regions
        or has_trait(op, Trait.SYMBOL_DEFINITION_LIKE)
        or _DEFINITION_KEYWORD.search(op.template.text)
    )
    return not is_definition and _is_ancestor(outer.op.parent, op.parent)


def check_rename_conflicts(definition: Name, renamed: list[Name], text: str) -> Iterator[None]:
    """Raise RenameError unless the `renamed` names can become `text`. Yield between batches."""
    _check_defined_once(definition)
    if definition.kind is NameKind.VALUE:
        _check_enclosing_values(definition, text)
    if definition.kind is NameKind.SYMBOL:
        _check_export(definition)
        yield from _check_type_references(definition)
    enclosing_regions: set[Region] = set()
    for names in split_batches(renamed):
        for name in names:
            if name.kind is not NameKind.SYMBOL or not name.occurrence.number:
                _add_enclosing_regions(name.op.parent, enclosing_regions)
        yield
    for names in find_occurrences_by_name(get_scope(definition), definition.kind, text):
        for other in names:
            if _is_conflict(definition, other, enclosing_regions):
                _reject_rename(f"{text} is already used", other.definition or other)
        yield


def _is_conflict(definition: Name, other: Name, enclosing_regions: set[Region]) -> bool:
    """Return whether `other`, which has the new name, conflicts with renaming `definition`.

    `enclosing_regions` are the regions that contain an occurrence of the old name.
    """
    conflict = other.definition
    if conflict is None or definition.kind in (NameKind.ALIAS, NameKind.BLOCK):
        return True
    scope = definition.op.parent
    if definition.kind is NameKind.SYMBOL:
        if conflict.op.parent is scope:
            return True
        if _is_ancestor(scope, conflict.op.parent):
            return conflict.op.parent in enclosing_regions
        return not other.occurrence.number and _is_ancestor(scope, other.op.parent)
    if not _is_result(definition):
        return _is_in_argument_scope(definition, other)
    # A result enters scope after the regions of its op, whose names are out of scope by then.
    inner = _get_scope_regions(conflict)
    is_nested = all(region is not scope and _is_ancestor(scope, region) for region in inner)
    is_out_of_scope = conflict.op.span.end <= definition.op.span.end
    return not (is_nested and is_out_of_scope and enclosing_regions.isdisjoint(inner))


def _is_in_argument_scope(argument: Name, other: Name) -> bool:
    if other.op is argument.op and _is_result(other):
        return False
    scope = _get_scope_regions(argument)
    if other.op is argument.op and other.definition == other:
        return not scope or not set(scope).isdisjoint(_get_scope_regions(other))
    return any(_is_ancestor(region, other.op.parent) for region in scope)


def _check_enclosing_values(definition: Name, text: str) -> None:
    """Reject `text` if an enclosing region defines it. MLIR forbids shadowing a value."""
    region: Region | None = definition.op.parent
    while region is not None:
        if value := get_value_table(region).get(text):
            conflicts = map(get_name, region.conflicts.get(text, [value]))
            conflict = min(conflicts, key=attrgetter("span"))
            # With several blocks, a use can precede its definition.
            if (
                region.labels
                or not _is_result(conflict)
                or conflict.op.span.end <= definition.op.start
            ):
                _reject_rename(f"{text} is already used", conflict)
        region = region.op.parent if region.op else None


def _check_defined_once(definition: Name) -> None:
    if definition.kind is NameKind.VALUE:
        is_repeated = any(
            sum(map(is_certain_definition, region.conflicts.get(definition.text, ()))) > 1
            for region in _get_scope_regions(definition)
            if get_value_table(region)
        )
    else:
        is_repeated = len(get_symbol_table(definition.op.parent).get(definition.text, ())) > 1
    if is_repeated:
        raise RenameError(f"{definition.text} is defined twice, so its uses are ambiguous.")


def _check_export(definition: Name) -> None:
    """Reject renaming an IREE `executable.export @f`, or the `@f` of its sibling module."""
    op, region = definition.op, definition.op.parent
    is_export = has_trait(op, Trait.EXPORT_LIKE)
    if is_export:
        linked_regions = [inner for sibling in region.items for inner in sibling.regions]
    else:
        linked_regions = [region.op.parent] if region.op else []
    for other in linked_regions:
        for linked_op in get_symbol_table(other).get(definition.text, ()):
            if is_export or has_trait(linked_op, Trait.EXPORT_LIKE):
                raise RenameError(
                    f"{definition.text} must keep the same name as on line {linked_op.line + 1}."
                )


def _check_type_references(definition: Name) -> Iterator[None]:
    """Reject renaming a symbol that a type references by string, as `!torch.nn.Module<"c">`."""
    quoted = f'<"{definition.text[1:]}">'
    for ops in split_batches(get_scope(definition)):
        if op := next((op for op in ops if quoted in op.source), None):
            raise RenameError(f"{definition.text} is referenced by a string on line {op.line + 1}.")
        yield


def _get_scope_regions(definition: Name) -> list[Region]:
    """Return the regions that define `definition`: none for an argument of a declaration."""
    op, occurrence = definition
    if _is_result(definition) or op.kind is Kind.LABEL:
        return [op.parent]
    value = (op, occurrence.index, 0)
    return [region for region in op.regions if look_up_value(region, definition.text) == value]


def _is_result(name: Name) -> bool:
    return name.occurrence.role is Role.RESULT


def _is_ancestor(outer: Region, inner: Region) -> bool:
    while inner.depth > outer.depth and inner.op:
        inner = inner.op.parent
    return inner is outer


def _add_enclosing_regions(region: Region, regions: set[Region]) -> None:
    while region not in regions:
        regions.add(region)
        if region.op:
            region = region.op.parent


def _reject_rename(reason: str, location: Name) -> NoReturn:
    raise RenameError(f"{reason} on line {location.span.start[0] + 1}.")
