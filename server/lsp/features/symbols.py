"""The outline of a file, and the symbols of all open files."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import partial
from typing import Any

from lsprotocol import types

from ....analysis.ide.navigation.outline import EntryKind, OutlineEntry, build_outline
from ...json_encoder import encode_items
from ..buffer import Buffer
from ..encoding import EncodedArray, Json, encode_array
from ..scheduler import Work
from ..server import Server

_KINDS = {
    EntryKind.PASS: types.SymbolKind.Namespace,
    EntryKind.MODULE: types.SymbolKind.Module,
    EntryKind.FUNCTION: types.SymbolKind.Function,
    EntryKind.GLOBAL: types.SymbolKind.Variable,
    EntryKind.ATTRIBUTE_ALIAS: types.SymbolKind.Constant,
    EntryKind.TYPE_ALIAS: types.SymbolKind.Class,
}
# Editors' JSON parsers reject much deeper nesting. Deeper entries are listed at this depth.
_MAX_DEPTH = 30


def handle_document_symbol(buffer: Buffer, params: types.DocumentSymbolParams) -> Work[list[Any]]:
    yield from buffer.debounce_after_edit(len(buffer.lines))
    if buffer.client.nests_symbols:
        return (yield from _build_symbol_tree(buffer))
    return (
        yield from encode_array(build_outline(buffer.document), partial(_build_flat_symbol, buffer))
    )


def handle_workspace_symbol(
    server: Server, params: types.WorkspaceSymbolParams
) -> Work[EncodedArray]:
    symbols = []
    for uri in list(server.buffers):
        if buffer := server.buffers.get(uri):
            work = encode_array(
                _find_matching_entries(buffer, params.query), partial(_build_flat_symbol, buffer)
            )
            symbols += yield from buffer.cancel_on_change(work)
    return symbols


def _find_matching_entries(buffer: Buffer, query: str) -> Iterator[list[OutlineEntry]]:
    """Yield the entries whose name has `query` as a subsequence. The editor ranks them."""
    letters = query.removeprefix("@").lower()

    def matches_query(entry: OutlineEntry) -> bool:
        name = iter(entry.name.lower())
        return all(letter in name for letter in letters)

    return (list(filter(matches_query, batch)) for batch in build_outline(buffer.document))


def _build_flat_symbol(buffer: Buffer, entry: OutlineEntry) -> Json:
    symbol = {"name": entry.name, "kind": _KINDS[entry.kind]}
    symbol["location"] = buffer.encode_location(entry.span)
    return symbol | ({"containerName": entry.parent.name} if entry.parent else {})


def _build_symbol_tree(buffer: Buffer) -> Work[list[Any]]:
    """Return the nested symbols, encoded batch by batch: one module may hold the whole file."""
    # The top-level symbols, then the children of each symbol that may still get more.
    levels: list[list[Any]] = [[]]
    for batch in build_outline(buffer.document):
        for entry in batch:
            del levels[min(entry.depth, _MAX_DEPTH) + 1 :]
            children: list[Any] = []
            symbol = {
                "name": entry.name,
                "detail": entry.detail,
                "kind": _KINDS[entry.kind],
                "range": buffer.encode_range(entry.span),
                "selectionRange": buffer.encode_range(entry.name_span),
                "children": children,
            }
            levels[-1].append(symbol)
            levels.append(children)
        for siblings in levels:
            # Encoded fragments come first, and only the last symbol is incomplete.
            start = bisect_left(siblings, True, key=lambda item: isinstance(item, dict))
            if complete_symbols := siblings[start:-1]:
                siblings[start:-1] = [encode_items(complete_symbols)]
        yield None
    return levels[0]
