"""Completion."""

from weakref import WeakKeyDictionary

from lsprotocol import types

from ....analysis.ide.completion import (
    MAX_CANDIDATES,
    Candidate,
    complete_names,
    complete_op_names,
    find_used_op_names,
    get_prefix_at,
)
from ....parser import Position
from ..buffer import Buffer
from ..encoding import Json, encode_array
from ..indexing import index_enclosing_blocks
from ..scheduler import Work, collect_batches
from ..server import Server

_KINDS = {
    "value": types.CompletionItemKind.Variable,
    "block": types.CompletionItemKind.Reference,
    "symbol": types.CompletionItemKind.Function,
    "alias": types.CompletionItemKind.Constant,
    "operation": types.CompletionItemKind.Keyword,
    "keyword": types.CompletionItemKind.Keyword,
}

# The op names of the other open buffers, with the revision at which they were collected.
_op_names: WeakKeyDictionary[Buffer, tuple[int, set[str]]] = WeakKeyDictionary()


def handle_completion(server: Server, buffer: Buffer, params: types.CompletionParams) -> Work[Json]:
    prefix = get_prefix_at(buffer.document, buffer.decode_position(params.position))
    if prefix is None:
        return {"isIncomplete": False, "items": []}
    if prefix.is_op_name:
        candidates = complete_op_names(
            (yield from _collect_op_names(server, buffer, prefix.span.end))
        )
    else:
        yield from index_enclosing_blocks(buffer, prefix.span.end)
        candidates = yield from collect_batches(complete_names(buffer.analysis, prefix))
    replaced_range = buffer.encode_range(prefix.span)

    def convert_candidate(ranked: tuple[int, Candidate]) -> Json:
        rank, (text, kind, detail) = ranked
        item = {"label": text, "kind": _KINDS[kind], "sortText": f"{rank:05}"}
        item["textEdit"] = {"range": replaced_range, "newText": text}
        return item | ({"detail": detail} if detail else {})

    items = yield from encode_array([list(enumerate(candidates))], convert_candidate)
    is_truncated = not prefix.is_op_name and len(candidates) == MAX_CANDIDATES
    return {"isIncomplete": is_truncated, "items": items}


def _collect_op_names(server: Server, buffer: Buffer, cursor: Position) -> Work[set[str]]:
    edited_op = buffer.document.get_op_at(cursor)
    names = set((yield from collect_batches(find_used_op_names(buffer.document, edited_op))))
    for other in [other for other in server.buffers.values() if other is not buffer]:
        if other not in _op_names or _op_names[other][0] != other.revision:
            other_names = yield from other.cancel_on_change(
                collect_batches(find_used_op_names(other.document))
            )
            _op_names[other] = other.revision, set(other_names)
        names |= _op_names[other][1]
    return names
