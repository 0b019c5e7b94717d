"""Errors in the names of blocks, aliases and functions."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from ...parser import (
    Kind,
    NameOccurrence,
    Op,
    Role,
    Section,
    get_defined_name,
    resolve_alias,
    resolve_block,
    resolve_symbol,
    tokens,
)
from ...parser.joining import may_be_one_module
from ...parser.ops import parse_op
from ..session.analysis import Analysis
from .diagnostic import (
    Diagnostic,
    create_alias_note,
    create_error,
    create_redefinition_error,
    create_undefined_error,
    get_op_name_span,
)
from .error_recovery import ErrorRecovery

_LOCATION = re.compile(r"\bloc\s*\(")
# These dialects resolve the aliases in their attributes and types. Other dialects may not.
_PARSED_BODY = re.compile(
    r"[#!](?:llvm|gpu|nvgpu|nvvm|spirv|linalg|vector|sparse_tensor|transform|tt|ttg|ttng|triton_gpu"
    r"|hal|flow|stream|util|iree_\w++)[.<]"
)


def get_callee(op: Op) -> NameOccurrence | None:
    """Return the callee symbol of `op`, or None if `op` is not a modelled call."""
    parsed = parse_op(op)
    span = parsed.get_span("callee") if parsed.is_parsed else None
    callees = [each for each in op.template.symbols if span and span[0] <= each.start < span[1]]
    return callees[0] if len(callees) == 1 else None


class ReferenceChecker:
    """Checks the block, alias and function references of the ops in one section."""

    def __init__(self, analysis: Analysis, section: Section, recovery: ErrorRecovery) -> None:
        self._analysis = analysis
        self._section = section
        self.recovery = recovery

    def check_op(self, op: Op) -> Iterator[Diagnostic]:
        for label in op.template.labels:
            yield from self._check_name(op, label, resolve_block(op, label.text), "block")
        if op.kind is not Kind.METADATA:
            for alias in op.aliases:
                errors = list(self._check_alias(op, alias))
                if errors and not may_be_opaque(op, alias.start):
                    yield from errors
        callee = get_callee(op) if op.template.symbols else None
        if callee is not None and self._is_undefined_callee(op, callee):
            yield _create_undefined_error(op, callee, "function")

    def has_unresolved_location(self, op: Op) -> bool:
        """Return whether the trailing `loc(…)` of `op` may use an undefined alias."""
        if op.source[-1] != ")":
            return False
        _, keyword, location = op.source.rpartition(" loc(")
        return bool(keyword) and "#" in location and resolve_alias(op, location[:-1]) is None

    def _check_name(
        self, op: Op, occurrence: NameOccurrence, definition: Op | None, kind: str
    ) -> Iterator[Diagnostic]:
        name = occurrence.text
        if definition is None:
            is_defined_outside = kind != "block" and self._is_defined_outside(name)
            if not is_defined_outside and not self.recovery.may_hide_definition(name):
                yield _create_undefined_error(op, occurrence, kind)
        elif (
            occurrence.role is Role.DEFINITION
            and definition is not op
            and definition.kind is op.kind
            and not self.recovery.may_hide_definition(name)
        ):
            yield create_redefinition_error(
                get_op_name_span(op), kind, name, get_op_name_span(definition)
            )

    def _check_alias(self, op: Op, alias: NameOccurrence) -> Iterator[Diagnostic]:
        definition = resolve_alias(op, alias.text)
        yield from self._check_name(op, alias, definition, "alias")
        if definition is None or alias.role is not Role.USE or definition.start < op.start:
            return
        # A location may be a forward reference, as the printer puts location aliases last.
        is_location = alias.start >= len(op.template.text) or _LOCATION.search(
            definition.template.text
        )
        if not is_location and not definition.has_parse_error:
            yield create_error(
                op.get_span(alias.start, alias.end),
                "use-before-definition",
                f"use of alias '{alias.text}' before its definition",
                create_alias_note(definition, alias.text),
            )

    def _is_undefined_callee(self, op: Op, callee: NameOccurrence) -> bool:
        # A pass dumps only the function that it ran on.
        if self._section.banner is not None or resolve_symbol(op, callee) is not None:
            return False
        name = callee.text
        may_be_defined = self.recovery.may_hide_definition(name) or name in self._ambiguous_symbols
        return not may_be_defined and not self._is_defined_outside(name)

    def _is_defined_outside(self, name: str) -> bool:
        """Return whether another section defines `name`, in a file that may be one module."""
        document, cache = self._analysis.document, self._analysis.version_cache
        if _index_definitions not in cache:
            sections = document.sections if may_be_one_module(document) else []
            cache[_index_definitions] = _index_definitions(sections)
        return any(each is not self._section for each in cache[_index_definitions].get(name, ()))

    @cached_property
    def _ambiguous_symbols(self) -> set[str]:
        """The symbols that an op of unknown syntax appears to use, but may define."""
        return {
            op.template.symbols[0].text
            for op in self._section.walk_ops()
            if "@" in op.source
            and op.template.symbols
            and op.template.symbols[0].role is Role.USE
            and not (op.template.results or op.template.is_generic or parse_op(op).is_parsed)
        }


def _index_definitions(sections: list[Section]) -> dict[str, set[Section]]:
    """Map each alias and symbol name to those of `sections` that define it."""
    index: dict[str, set[Section]] = {}
    for section in sections:
        for op in section.walk_ops():
            if name := get_defined_name(op):
                index.setdefault(name, set()).add(section)
    return index


def may_be_opaque(op: Op, offset: int) -> bool:
    """Return whether `offset` is inside an attribute or type of a dialect that may not parse it."""
    return any(start < offset < end for start, end in _find_opaque_bodies(op.template.text))


@lru_cache(16)
def _find_opaque_bodies(text: str) -> list[tuple[int, int]]:
    bodies = tokens.find_dialect_bodies(text)
    return [(start, end) for start, end in bodies if not _PARSED_BODY.match(text, start)]


def _create_undefined_error(op: Op, occurrence: NameOccurrence, kind: str) -> Diagnostic:
    name = op.get_text(occurrence.start, occurrence.end)
    return create_undefined_error(op.get_span(occurrence.start, occurrence.end), kind, name)
