"""Renames a definition, so that every name in the file resolves as before."""

import re
from collections.abc import Iterator
from itertools import chain

from ....parser import Document, NameKind, Position, Span, TextEdit, tokens
from . import filecheck
from .names import Name, find_occurrences_by_name, get_name_at, get_scope
from .rename_conflicts import RenameError, check_rename_conflicts, resolves_to_definition

_SUFFIX_ID_SYNTAX = "only digits, or a letter or one of $ . _ - followed by those and digits"
_NAME_SYNTAX = {
    NameKind.VALUE: (re.compile(tokens.SUFFIX_ID), _SUFFIX_ID_SYNTAX),
    NameKind.BLOCK: (re.compile(tokens.SUFFIX_ID), _SUFFIX_ID_SYNTAX),
    NameKind.ALIAS: (
        re.compile(r"[A-Za-z$_-][A-Za-z0-9$_-]*"),
        "a letter or one of $ _ - followed by those and digits",
    ),
    NameKind.SYMBOL: (
        re.compile(rf'{tokens.BARE_ID}|"(?:[^"\\\x00-\x1f]|\\["\\nt]|\\[0-9A-Fa-f]{{2}})+"'),
        'a letter or _ followed by letters, digits and _ $ . or else quotes, as in @"a b"',
    ),
}
_NAME_CHARACTER = re.compile(r"[A-Za-z0-9$._-]")


def prepare_rename(document: Document, position: Position) -> Span | None:
    """Return the span of the name at `position`. Raise RenameError if it cannot be renamed."""
    if name := get_name_at(document, position):
        _require_definition(name)
        return name.span
    variable = filecheck.get_variable_at(document, position)
    return variable and variable.span


def rename_at(document: Document, position: Position, new_name: str) -> Iterator[list[TextEdit]]:
    """Yield batches of edits that rename the name at `position` to `new_name`.

    The sigil of `new_name` is optional. If RenameError is raised, discard all earlier batches.
    """
    if name := get_name_at(document, position):
        yield from _rename_definition(document, _require_definition(name), new_name.strip())
    elif variable := filecheck.get_variable_at(document, position):
        yield from _rename_variable(document, variable, new_name.strip())


def _require_definition(name: Name) -> Name:
    if definition := name.definition:
        return definition
    raise RenameError(f"{name.text} cannot be renamed, as its definition was not found.")


def _rename_definition(
    document: Document, definition: Name, new_name: str
) -> Iterator[list[TextEdit]]:
    sigil = definition.text[0]
    spelling = new_name.removeprefix(sigil)
    pattern, syntax = _NAME_SYNTAX[definition.kind]
    if not pattern.fullmatch(spelling):
        raise RenameError(
            f"{sigil}{spelling} is not a valid name. After {sigil}, expected {syntax}."
        )
    text = sigil + (spelling[1:-1] if spelling.startswith('"') else spelling)
    if text == definition.text:
        return
    renamed: list[Name] = []
    for names in find_occurrences_by_name(get_scope(definition), definition.kind, definition.text):
        references = [name for name in names if resolves_to_definition(name, definition)]
        renamed += references
        yield [
            _create_rename_edit(document, name.span, sigil + spelling, text) for name in references
        ]
    for _ in check_rename_conflicts(definition, renamed, text):
        yield []


def _create_rename_edit(document: Document, span: Span, spelling: str, text: str) -> TextEdit:
    line = document.lines[span.end[0]]
    if line[span.start[1]] == '"':  # The generic form's `sym_name = "f"`.
        return TextEdit(span, f'"{text[1:]}"')
    # `%0-1` is a subtraction, but `%a-1` would be one name.
    needs_separator = _NAME_CHARACTER.match(line, span.end[1]) and spelling[0] != "@"
    return TextEdit(span, spelling + " " if needs_separator else spelling)


def _rename_variable(
    document: Document, variable: filecheck.Variable, new_name: str
) -> Iterator[list[TextEdit]]:
    if not filecheck.NAME.fullmatch(new_name):
        raise RenameError(
            f"{new_name} is not a valid FileCheck name. "
            "Expected a letter or _ followed by those and digits."
        )
    definition = filecheck.find_definition(document, variable)
    if definition is None:
        raise RenameError(f"{variable.name} cannot be renamed, as its definition was not found.")
    if new_name == variable.name:
        return
    for other, _ in chain.from_iterable(filecheck.resolve_variables(document, new_name)):
        raise RenameError(f"{new_name} is already used on line {other.span.start[0] + 1}.")
    bindings = list(chain.from_iterable(filecheck.resolve_variables(document, variable.name)))
    # Under several prefixes, one use may resolve differently in each FileCheck invocation.
    is_shared = len({other.prefix for other, _ in bindings}) > 1
    yield [
        TextEdit(other.span, new_name)
        for other, target in bindings
        if is_shared or target == definition
    ]
