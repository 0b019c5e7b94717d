"""The server uses only the public API of pygls, and relies on this behaviour of it."""

import io
import json
import re
from pathlib import Path

from pygls.lsp.server import LanguageServer

from mlir_lens.server import lsp
from mlir_lens.server.lsp.connection import Connection
from mlir_lens.server.lsp.transport import FrameDecoder


def test_no_private_member_of_pygls_is_used_or_overridden():
    server = LanguageServer("name", "version")
    members = {name for owner in (server, server.protocol) for name in dir(owner)}
    for path in Path(lsp.__file__).parent.rglob("*.py"):
        pattern = r"(?:server|connection|protocol)\.(_[a-z]\w*)"
        if path.name in ("protocol.py", "connection.py", "server.py"):
            pattern = r"(?:\.|def )(_[a-z]\w*)"
        private_names = set(re.findall(pattern, path.read_text(encoding="utf-8")))
        assert not private_names & members, path


def test_requests_of_pygls_go_through_send_request():
    connection, output = Connection(), io.BytesIO()
    connection.protocol.set_writer(output)
    future = connection.workspace_inlay_hint_refresh(None)
    [request] = map(json.loads, FrameDecoder().feed_bytes(output.getvalue()))
    assert request["method"] == "workspace/inlayHint/refresh"
    connection.protocol._receive_message(json.dumps({"id": request["id"], "result": 1}).encode())
    assert future.result(timeout=0) == 1
