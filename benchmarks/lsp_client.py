"""A blocking LSP client over stdio that can drive any language server.

Positions are `(line, column)` pairs from 0. Edited lines must be ASCII, with LF line ends.
"""

import itertools
import json
import os
import queue
import re
import subprocess
import threading
from pathlib import Path

TIMEOUT_SECONDS = 300
INCREMENTAL_SYNC = 2
ERROR_SEVERITY = 1
CAPABILITIES = {
    "general": {"positionEncodings": ["utf-16"]},
    "workspace": {"workspaceEdit": {"documentChanges": True}},
    "textDocument": {
        "hover": {"contentFormat": ["markdown", "plaintext"]},
        "inlayHint": {},
        "publishDiagnostics": {"versionSupport": True},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        "codeAction": {
            "codeActionLiteralSupport": {
                "codeActionKind": {"valueSet": ["quickfix", "refactor", "source"]}
            }
        },
    },
}


class ServerError(Exception):
    """The server exited, timed out or gave an incorrect response."""


def encode_position(position):
    return {"line": position[0], "character": position[1]}


def encode_range(start, end):
    return {"start": encode_position(start), "end": encode_position(end)}


class LanguageClient:
    """Starts and initializes the server `command`. Leaving the context kills the server."""

    def __init__(self, command, stderr=None):
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr
        )
        self._inbox = queue.SimpleQueue()
        self._request_ids = itertools.count(1)
        #: Responses that no caller has taken yet, by request id.
        self.responses = {}
        #: The parameters of the latest `publishDiagnostics`, by URI.
        self.published = {}
        threading.Thread(target=self._read_messages, daemon=True).start()
        params = {"processId": os.getpid(), "rootUri": None, "capabilities": CAPABILITIES}
        self.capabilities = self.call_method("initialize", params)["capabilities"]
        self.send_notification("initialized", {})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    @property
    def has_incremental_sync(self):
        sync = self.capabilities["textDocumentSync"]
        return (sync["change"] if isinstance(sync, dict) else sync) == INCREMENTAL_SYNC

    def send_notification(self, method, params):
        self._send_message({"method": method, "params": params})

    def send_request(self, method, params):
        """Send a request without waiting, and return its id."""
        request_id = next(self._request_ids)
        self._send_message({"id": request_id, "method": method, "params": params})
        return request_id

    def wait_for_result(self, request_id):
        self.wait_until(lambda: request_id in self.responses)
        response = self.responses.pop(request_id)
        if "error" in response:
            raise ServerError(f"request {request_id} failed: {response['error']}")
        return response.get("result")

    def call_method(self, method, params):
        """Send a request and return its result."""
        return self.wait_for_result(self.send_request(method, params))

    def wait_until(self, predicate):
        """Handle the server's messages until `predicate()` is true."""
        while not predicate():
            self._receive_message()

    def wait_for_pending_messages(self):
        """Return when mlir-lens has handled every notification sent so far."""
        self.call_method("textDocument/foldingRange", {"textDocument": {"uri": "file:///closed"}})

    def get_memory_megabytes(self, field):
        """Return `field` of the server's Linux process status: `VmRSS`, or the peak `VmHWM`."""
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(re.search(rf"{field}:\s*(\d+)", status)[1]) / 1024

    def _send_message(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        try:
            self._process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            self._process.stdin.flush()
        except BrokenPipeError as error:
            raise ServerError("the server exited") from error

    def _receive_message(self):
        try:
            message = self._inbox.get(timeout=TIMEOUT_SECONDS)
        except queue.Empty as error:
            raise ServerError(f"no message from the server in {TIMEOUT_SECONDS} s") from error
        if message is None:
            raise ServerError("the server exited")
        if "method" not in message:
            self.responses[message["id"]] = message
        elif "id" in message:
            self._send_message({"id": message["id"], "result": None})
        elif message["method"] == "textDocument/publishDiagnostics":
            self.published[message["params"]["uri"]] = message["params"]

    def _read_messages(self):
        content_length = 0
        try:
            with self._process.stdout as stdout:
                while header := stdout.readline():
                    if header.lower().startswith(b"content-length:"):
                        content_length = int(header.split(b":")[1])
                    elif not header.strip():
                        body = stdout.read(content_length)
                        if len(body) == content_length:  # A killed server may stop in mid-message.
                            self._inbox.put(json.loads(body))
        finally:
            self._inbox.put(None)


class OpenDocument:
    """Opens `text` in the server of `client`, and tracks its lines and version."""

    _numbers = itertools.count()

    def __init__(self, client, text):
        self.client = client
        self.uri = f"file:///benchmark/{next(self._numbers)}.mlir"
        self.version = 1
        self.lines = text.split("\n")
        item = {"uri": self.uri, "languageId": "mlir", "version": self.version, "text": text}
        client.send_notification("textDocument/didOpen", {"textDocument": item})

    def replace_range(self, start, end, text):
        """Apply an edit, and send it in the sync mode that the server asked for."""
        self.version += 1
        replacement = self.lines[start[0]][: start[1]] + text + self.lines[end[0]][end[1] :]
        self.lines[start[0] : end[0] + 1] = replacement.split("\n")
        if self.client.has_incremental_sync:
            change = {"range": encode_range(start, end), "text": text}
        else:
            change = {"text": "\n".join(self.lines)}
        identifier = {"uri": self.uri, "version": self.version}
        params = {"textDocument": identifier, "contentChanges": [change]}
        self.client.send_notification("textDocument/didChange", params)

    def send_notification(self, event):
        """Send `textDocument/<event>`, such as `didSave`."""
        self.client.send_notification(f"textDocument/{event}", {"textDocument": {"uri": self.uri}})

    def send_request(self, feature, **params):
        """Send `textDocument/<feature>` without waiting, and return the request id."""
        params = {"textDocument": {"uri": self.uri}, **params}
        return self.client.send_request(f"textDocument/{feature}", params)

    def request_feature(self, feature, **params):
        return self.client.wait_for_result(self.send_request(feature, **params))

    def request_hover(self, position, expected_text=""):
        """Request a hover, which must be non-empty and contain `expected_text`."""
        result = self.request_feature("hover", position=encode_position(position))
        content = result["contents"]["value"] if result else ""
        if not content or expected_text not in content:
            raise ServerError(f"incorrect hover on line {position[0] + 1}: {content!r}")

    def wait_for_diagnostics(self, minimum_count=0):
        """Return the diagnostics of the current version, once at least `minimum_count` arrive."""

        def has_arrived():
            params = self.client.published.get(self.uri, {})
            is_current = params.get("version") == self.version
            return is_current and len(params["diagnostics"]) >= minimum_count

        self.client.wait_until(has_arrived)
        return self.client.published[self.uri]["diagnostics"]
