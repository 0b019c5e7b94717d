"""Applies settings as they change.

The latest configuration, pushed by the editor or pulled from it, overrides the initialization
options.
"""

from concurrent.futures import Future
from functools import partial
from typing import Any

from lsprotocol import types

from ..server import Server
from ..settings import SECTION, Settings, has_server_settings, parse_settings
from .user_dialects import restart_dialect_loading


def handle_initialized(server: Server, params: types.InitializedParams) -> None:
    _request_configuration(server)


def handle_did_change_configuration(
    server: Server, params: types.DidChangeConfigurationParams
) -> None:
    if server.settings_request:
        server.settings_request.cancel()
    if has_server_settings(params.settings):
        apply_configuration(server, params.settings)
    else:
        _request_configuration(server)


def apply_configuration(server: Server, configuration: object) -> None:
    initial_values, initial_error_messages = parse_settings(server.initial_settings)
    values, error_messages = parse_settings(configuration)
    server.show_warning(
        "settings", " ".join(dict.fromkeys(initial_error_messages + error_messages))
    )
    old, server.settings = server.settings, Settings.from_values(initial_values | values)
    if server.settings.tablegen != old.tablegen:
        restart_dialect_loading(server)
    if server.settings == old or not server.buffers:
        return
    for uri, buffer in server.buffers.items():
        buffer.apply_settings(server.settings)
        server.publishers[uri].apply_settings(old)
        if server.settings.index_width != old.index_width:
            server.record_garbage(len(buffer.lines))
    if server.client.refreshes_hints:
        server.workspace_inlay_hint_refresh(None)


def _request_configuration(server: Server) -> None:
    if server.client.answers_configuration:
        item = types.ConfigurationItem(section=SECTION)
        server.settings_request = server.workspace_configuration(types.ConfigurationParams([item]))
        server.settings_request.add_done_callback(partial(_receive_configuration, server))


def _receive_configuration(server: Server, request: Future[Any]) -> None:
    if not request.cancelled() and not request.exception():
        match request.result():
            case [configuration]:
                apply_configuration(server, configuration)
