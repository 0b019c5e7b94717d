"""Initialization, shutdown, and exit when the editor's process terminates."""

import asyncio
import os
import sys

from ..capabilities import build_capabilities
from ..client import ClientFeatures
from ..encoding import Json
from ..server import Server
from .configuration import apply_configuration

_POLL_SECONDS = 2


def handle_initialize(server: Server, params: Json) -> Json:
    server.client = ClientFeatures.from_params(params)
    server.initial_settings = params.get("initializationOptions")
    apply_configuration(server, None)
    # A process that is missing from the start lives in another container or on another machine.
    # Windows has no harmless signal to probe with; there, only the end of input ends the server.
    process_id = params.get("processId")
    if sys.platform != "win32" and isinstance(process_id, int) and _is_running(process_id):
        _poll_client_process(server, process_id)
    return {
        "serverInfo": {"name": server.name, "version": server.version},
        "capabilities": build_capabilities(server.client),
    }


def handle_shutdown(server: Server, params: object) -> None:
    server.protocol.shut_down()
    for publisher in server.publishers.values():
        publisher.cancel_jobs()


def _poll_client_process(server: Server, process_id: int) -> None:
    if not _is_running(process_id):
        server.protocol.exit_event_loop()
    asyncio.get_running_loop().call_later(_POLL_SECONDS, _poll_client_process, server, process_id)


def _is_running(process_id: int) -> bool:
    try:
        os.kill(process_id, 0)
    except (OSError, OverflowError):
        return False
    return True
