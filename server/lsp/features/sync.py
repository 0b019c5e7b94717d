"""Document synchronization: open, change, save and close."""

from lsprotocol import types

from ..buffer import DEBOUNCE_SECONDS, Buffer
from ..diagnostics import DiagnosticPublisher
from ..server import Server

# Even a keystroke discards an op or two, and the facts derived from them.
_GARBAGE_LINES_PER_EDIT = 4


def handle_did_open(server: Server, params: types.DidOpenTextDocumentParams) -> None:
    uri = params.text_document.uri
    _close_buffer(server, uri)
    server.buffers[uri] = Buffer(params.text_document, server.client, server.settings)
    server.publishers[uri] = DiagnosticPublisher(server, server.buffers[uri])
    server.publishers[uri].restart_checks()


def handle_did_change(server: Server, params: types.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    if buffer := server.buffers.get(uri):
        discarded_line_count = buffer.apply_changes(
            params.text_document.version, params.content_changes
        )
        server.record_garbage(discarded_line_count + _GARBAGE_LINES_PER_EDIT)
        _schedule_release(server, buffer)
        server.publishers[uri].restart_checks(delay=DEBOUNCE_SECONDS)


def handle_did_save(server: Server, params: types.DidSaveTextDocumentParams) -> None:
    if publisher := server.publishers.get(params.text_document.uri):
        publisher.handle_save()


def handle_did_close(server: Server, params: types.DidCloseTextDocumentParams) -> None:
    _close_buffer(server, params.text_document.uri)


def _close_buffer(server: Server, uri: str) -> None:
    if buffer := server.buffers.pop(uri, None):
        buffer.invalidate_analysis()
        server.publishers.pop(uri).clear_diagnostics()
        server.record_garbage(len(buffer.lines))
        _schedule_release(server, buffer)


def _schedule_release(server: Server, buffer: Buffer) -> None:
    if not buffer.is_releasing:
        server.run_in_background(buffer.release_stale_results())
