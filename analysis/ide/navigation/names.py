"""The definition and the references of the name at a position.

Values, blocks, symbols and aliases differ only in scope and name resolution, so definition,
references, highlight and rename share one implementation.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ....parser import (
    Document,
    Kind,
    NameKind,
    NameOccurrence,
    Op,
    Position,
    Role,
    Span,
    Value,
    resolve_alias,
    resolve_block,
    resolve_symbol,
    resolve_value,
    walk_ops,
)
from . import filecheck
from .batches import split_batches
from .occurrence import Occurrence


class Name(NamedTuple):
    """One occurrence of a name in an op."""

    op: Op
    occurrence: NameOccurrence

    @property
    def kind(self) -> NameKind:
        return self.occurrence.kind

    @property
    def text(self) -> str:
        """The name with its sigil, without quotes or a result number."""
        return self.occurrence.text or self.op.names[self.occurrence.index]

    @property
    def span(self) -> Span:
        """The span of the name with its sigil, without a result number."""
        if self.kind is NameKind.VALUE:
            return self.op.get_name_span(self.occurrence.index)
        return self.op.get_span(self.occurrence.start, self.occurrence.end)

    @property
    def definition(self) -> "Name | None":
        op, occurrence = self
        if occurrence.role is Role.DEFINITION:
            return self
        if occurrence.kind is NameKind.VALUE:
            value = resolve_value(op, occurrence.index)
            return value and get_name(value)
        if occurrence.kind is NameKind.SYMBOL:
            definer = resolve_symbol(op, occurrence)
        elif occurrence.kind is NameKind.BLOCK:
            definer = resolve_block(op, occurrence.text)
        else:
            definer = resolve_alias(op, occurrence.text)
        return get_name_defined_by(definer) if definer else None


def get_name_at(document: Document, position: Position) -> Name | None:
    located = document.get_occurrence_at(position)
    return located and Name(*located)


def get_name(value: Value) -> Name:
    op, index, _ = value
    return Name(op, op.template.values[index])


def get_name_defined_by(op: Op) -> Name | None:
    """Return the block, alias or symbol name that `op` defines, if any."""
    occurrences = (*op.template.labels[:1], *op.template.aliases[:1], *op.template.symbols)
    return next((Name(op, each) for each in occurrences if each.role is Role.DEFINITION), None)


def find_definition_at(document: Document, position: Position) -> Span | None:
    if name := get_name_at(document, position):
        definition = name.definition
        return definition and definition.span
    variable = filecheck.get_variable_at(document, position)
    return variable and filecheck.find_definition(document, variable)


def find_occurrences_at(document: Document, position: Position) -> Iterator[list[Occurrence]]:
    """Yield the definition and uses of the name at `position`. For `%0#1`, of that result only."""
    name = get_name_at(document, position)
    if name is None:
        if variable := filecheck.get_variable_at(document, position):
            yield from filecheck.find_occurrences(document, variable)
        return
    if (definition := name.definition) is None:
        return
    is_one_result = name.kind is NameKind.VALUE and name.occurrence.role is Role.USE
    for names in find_occurrences_by_name(get_scope(definition), definition.kind, definition.text):
        yield [
            Occurrence(other.span, other == definition)
            for other in names
            if other.definition == definition
            and (other == definition or not is_one_result or _is_same_result(other, name))
        ]


def get_scope(definition: Name) -> Iterable[Op]:
    """Return the ops that can refer to `definition`, in source order."""
    op, occurrence = definition
    if occurrence.kind is NameKind.BLOCK:
        return op.parent.items
    if occurrence.kind is not NameKind.VALUE:
        return op.parent.section.walk_ops()
    is_region_argument = occurrence.role is not Role.RESULT and op.kind is not Kind.LABEL
    return walk_ops([op]) if is_region_argument else op.parent.walk_ops()


def find_occurrences_by_name(ops: Iterable[Op], kind: NameKind, text: str) -> Iterator[list[Name]]:
    """Yield batches of the occurrences of `text` in `ops`, without resolving them."""
    # The substring test avoids building the template of most ops.
    substring = text[1:] if kind is NameKind.SYMBOL else text
    for batch in split_batches(ops):
        candidates = [op for op in batch if substring in op.source]
        yield from split_batches(
            (name for op in candidates for name in _find_names_in_op(op, kind, text)), 25
        )
        yield []


def _find_names_in_op(op: Op, kind: NameKind, text: str) -> list[Name]:
    if kind is NameKind.VALUE:
        values = op.template.values
        return [Name(op, values[index]) for index, name in enumerate(op.names) if name == text]
    occurrences: Sequence[NameOccurrence]
    if kind is NameKind.ALIAS:
        occurrences = op.aliases
    else:
        occurrences = op.template.symbols if kind is NameKind.SYMBOL else op.template.labels
    return [Name(op, occurrence) for occurrence in occurrences if occurrence.text == text]


def _is_same_result(use: Name, other: Name) -> bool:
    return use.occurrence.number == other.occurrence.number
