"""Loads the user's `.td` files in the background, and reloads them as they change."""

import asyncio
from weakref import WeakKeyDictionary

from ....parser.ops.user_ops import set_user_ops
from ..server import Server

POLL_INTERVAL_SECONDS = 2

_watchers: WeakKeyDictionary[Server, asyncio.Task[None]] = WeakKeyDictionary()


def restart_dialect_loading(server: Server) -> None:
    """Apply the `tablegen` settings of `server`."""
    if watcher := _watchers.pop(server, None):
        watcher.cancel()
    if watcher or server.settings.tablegen.files:
        _watchers[server] = asyncio.get_running_loop().create_task(_watch_files(server))


async def _watch_files(server: Server) -> None:
    from ...tablegen import DialectLoader

    loader, settings = DialectLoader(), server.settings.tablegen
    while True:
        ops, error_message = await asyncio.to_thread(loader.load_ops, *settings)
        server.show_warning("tablegen", error_message and f"mlirLens.tablegen: {error_message}")
        if set_user_ops(ops):
            _reparse_buffers(server)
        if not settings.files:
            return
        await asyncio.sleep(POLL_INTERVAL_SECONDS)


def _reparse_buffers(server: Server) -> None:
    for uri, buffer in server.buffers.items():
        buffer.reparse_text()
        server.record_garbage(len(buffer.lines))
        server.publishers[uri].apply_settings(buffer.settings)
    if server.buffers and server.client.refreshes_hints:
        server.workspace_inlay_hint_refresh(None)
