"""Reuses the diagnostics of a function that an earlier section of a dump has unchanged.

A function's key is its text and all that its checks can read outside it: the ops around it, the
statements that mention one of its symbols, and the aliases of all those. A function that calls or
is called by another function body has no key, since facts cross the call.
"""

import re
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from ....parser import Kind, Op, Section, Span, get_defined_name, get_symbol_table, get_value_table
from ....parser.ops import Trait, has_trait, infer_traits
from ...checks.diagnostic import Diagnostic
from ...rewrites.simplify_map import has_simpler_maps

_ALIAS = re.compile(r"[#!][\w$-]++")


class _FunctionText(NamedTuple):
    """What follows from the lines of a function alone."""

    aliases: frozenset[str]
    symbols: frozenset[str]
    callees: frozenset[str]


#: A diagnostic and the line of its op. All lines are relative to the function.
_RelativeDiagnostic = tuple[int, Diagnostic]


class FunctionCache:
    def __init__(self) -> None:
        self._texts: dict[tuple[str, ...], _FunctionText] = {}
        self._diagnostics: dict[Hashable, list[_RelativeDiagnostic]] = {}

    def compute_keys(self, section: Section, lines: range) -> dict[Op, Hashable]:
        """Return the key of each reusable function of `section` that is within `lines`."""
        if section.banner is None or section.has_syntax_error:
            return {}
        texts: dict[Op, tuple[tuple[str, ...], _FunctionText]] = {}
        mentions: dict[str, list[Op]] = {}
        for op, is_function in _walk_outside_functions(section):
            for symbol in op.template.symbols:
                mentions.setdefault(symbol.text, []).append(op)
            if is_function:
                text = tuple(section.lines[op.line : op.regions[-1].end[0] + 1])
                if text not in self._texts:
                    self._texts[text] = _summarize_function(op, text)
                texts[op] = text, self._texts[text]
        callees = {name for _, summary in texts.values() for name in summary.callees}
        defined_names = set(map(get_defined_name, texts))
        keys: dict[Op, Hashable] = {}
        for function, (text, summary) in texts.items():
            name = get_defined_name(function)
            is_linked = (
                name in callees
                or any(has_trait(each, Trait.CALL) for each in mentions.get(name or "", ()))
                or not defined_names.isdisjoint(summary.callees)
            )
            is_inside = function.line in lines and function.regions[-1].end[0] in lines
            if is_inside and not is_linked and _is_isolated(function):
                context = _describe_context(function, summary, mentions)
                if context is not None:
                    keys[function] = text, function.column, context
        return keys

    def get_diagnostics(self, function: Op, key: Hashable) -> list[tuple[int, Diagnostic]] | None:
        """Return each diagnostic in the regions of `function` with its op's line, if cached."""
        diagnostics, line = self._diagnostics.get(key), function.line
        if not diagnostics:
            return diagnostics
        return [(line + offset, _shift_diagnostic(each, line)) for offset, each in diagnostics]

    def store_diagnostics(
        self, function: Op, key: Hashable, diagnostics: list[tuple[int, Diagnostic]]
    ) -> None:
        """Cache `diagnostics`, unless one has a note outside `function`."""
        line, span = function.line, function.span
        notes = (note for _, each in diagnostics for note in each.related)
        if all(span.start <= note.span.start <= span.end for note in notes):
            self._diagnostics[key] = [
                (op_line - line, _shift_diagnostic(each, -line)) for op_line, each in diagnostics
            ]


def _walk_outside_functions(section: Section) -> Iterator[tuple[Op, bool]]:
    """Yield the statements that are in no function, and whether each is a function with a body."""
    pending = section.items[::-1]
    while pending:
        op = pending.pop()
        is_function = bool(op.regions) and Trait.FUNCTION_LIKE in infer_traits(op.template.name)
        yield op, is_function
        if not is_function:
            pending += (each for region in op.regions[::-1] for each in region.items[::-1])


def _summarize_function(function: Op, text: tuple[str, ...]) -> _FunctionText:
    symbols, callees = {each.text for each in function.template.symbols}, set()
    for op in (op for region in function.regions for op in region.walk_ops() if "@" in op.source):
        names = [each.text for each in op.template.symbols]
        symbols.update(names)
        if has_trait(op, Trait.CALL):
            callees.update(names)
    aliases = _ALIAS.findall("\n".join(line for line in text if "#" in line or "!" in line))
    return _FunctionText(frozenset(aliases), frozenset(symbols), frozenset(callees))


def _is_isolated(function: Op) -> bool:
    """Return whether no value is defined around `function`."""
    return not any(get_value_table(op.parent) for op in function.walk_outwards())


def _describe_context(
    function: Op, summary: _FunctionText, mentions: dict[str, list[Op]]
) -> Hashable | None:
    """Return the text of all that the checks of `function` can read outside it, or None."""
    statements = [function]
    for name in sorted(summary.symbols):
        statements += (op for op in mentions.get(name, ()) if op is not function)
    paths = tuple(tuple(each.source for each in op.walk_outwards()) for op in statements)
    names = set(summary.aliases)
    names.update(_ALIAS.findall("\n".join({source for path in paths for source in path})))
    symbol_table, pending, aliases = get_symbol_table(function.parent.section), list(names), set()
    while pending:
        definitions = symbol_table.get(pending.pop(), ())
        for alias in (each for each in definitions if each.kind is Kind.ALIAS):
            # The fix of an alias depends on all of its users.
            if len(definitions) > 1 or has_simpler_maps(alias):
                return None
            for name in set(_ALIAS.findall(alias.source)) - {alias.template.name}:
                is_earlier = any(each.start < alias.start for each in symbol_table.get(name, ()))
                aliases.add((name, alias.source, is_earlier))
                pending += {name} - names
                names.add(name)
            aliases.add(("", alias.source, alias.start < function.start))
    return paths, frozenset(aliases)


def _shift_diagnostic(diagnostic: Diagnostic, line_count: int) -> Diagnostic:
    def shift_span(span: Span) -> Span:
        return Span(*((line + line_count, column) for line, column in span))

    related = tuple(note._replace(span=shift_span(note.span)) for note in diagnostic.related)
    return diagnostic._replace(span=shift_span(diagnostic.span), related=related)
