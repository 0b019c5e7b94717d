"""A blocking LSP client that exchanges raw JSON with a server process.

Unlike pytest-lsp's client, it can send invalid messages, and it preserves the order of responses.
"""

import contextlib
import itertools
import json
import queue
import re
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

SERVE = [sys.executable, "-m", "mlir_lens.server", "serve"]
TIMEOUT_SECONDS = 120
PUBLISH = "textDocument/publishDiagnostics"

CAPABILITIES = {
    "workspace": {"workspaceEdit": {"documentChanges": True}},
    "textDocument": {
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        "rename": {"prepareSupport": True},
    },
}
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_LINE_END = re.compile(r"\r\n|\r|\n")


class ResponseError(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]


def build_server_command(python):
    """Return the command of a server that first executes the code `python`."""
    return [
        sys.executable,
        "-c",
        f"{python}\nfrom mlir_lens.server.lsp.serve import run_server\nrun_server()",
    ]


def encode_frame(message):
    body = message if isinstance(message, bytes) else json.dumps(message).encode()
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


class Editor:
    def __init__(self, command=SERVE):
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log
        )
        self.encoding = "utf-16"
        self.configuration = None
        #: The received messages that no call has consumed yet.
        self.messages = []
        self._received_bodies = queue.SimpleQueue()
        self._ids = itertools.count(1)
        self._uris = (f"file:///project/{number}.mlir" for number in itertools.count())
        self._files = []
        self._batched_data = None
        threading.Thread(target=self._read_messages, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self._log.close()

    @property
    def log(self):
        return Path(self._log.name).read_text()

    def start_session(self, capabilities=CAPABILITIES, encoding="utf-16", **params):
        capabilities = {**capabilities, "general": {"positionEncodings": [encoding]}}
        result = self.request_result("initialize", {"capabilities": capabilities, **params})
        self.encoding = result["capabilities"]["positionEncoding"]
        self.send_notification("initialized", {})
        return self

    def open_file(self, text, uri=None):
        self._files.append(File(self, uri or next(self._uris), text))
        return self._files[-1]

    def send_settings(self, settings):
        self.send_notification("workspace/didChangeConfiguration", {"settings": settings})

    def reset_state(self):
        """Close every file, restore the default settings, and discard received messages."""
        while self._files:
            self._files.pop().send_close()
        self.send_settings({"mlirLens": {}})
        self.wait_for_pending_messages()
        self.messages.clear()

    def wait_for_pending_messages(self):
        """Wait until the server has handled all that was sent."""
        self.request_result(
            "textDocument/foldingRange", {"textDocument": {"uri": "file:///closed"}}
        )

    def write_bytes(self, data):
        if self._batched_data is not None:
            self._batched_data += data
        else:
            self.process.stdin.write(data)
            self.process.stdin.flush()

    @contextlib.contextmanager
    def batch_writes(self):
        """Send all messages of this block in one write."""
        self._batched_data = b""
        yield
        data, self._batched_data = self._batched_data, None
        self.write_bytes(data)

    def send_notification(self, method, params=None):
        self.write_bytes(encode_frame({"jsonrpc": "2.0", "method": method, "params": params}))

    def send_request(self, method, params=None):
        """Start a request, and return its id."""
        number = next(self._ids)
        self.write_bytes(
            encode_frame({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
        )
        return number

    def wait_for_result(self, number):
        reply = self.wait_for_message(lambda each: "method" not in each and each["id"] == number)
        if "error" in reply:
            raise ResponseError(reply["error"])
        return reply["result"]

    def request_result(self, method, params=None):
        return self.wait_for_result(self.send_request(method, params))

    def wait_for_params(self, method):
        """Return the parameters of the server's next message with `method`."""
        return self.wait_for_message(lambda each: each.get("method") == method).get("params")

    def wait_for_message(self, predicate):
        """Remove and return the first message that satisfies `predicate`, waiting if necessary."""
        for index in itertools.count():
            if index == len(self.messages):
                self._receive_message()
            if predicate(self.messages[index]):
                return self.messages.pop(index)
        return None

    def _receive_message(self):
        body = self._received_bodies.get(timeout=TIMEOUT_SECONDS)
        assert body, f"the server has ended: {self.log}"
        message = json.loads(body)
        self.messages.append(message)
        if "method" in message and "id" in message:
            is_configuration_request = message["method"] == "workspace/configuration"
            result = [self.configuration] if is_configuration_request else None
            self.write_bytes(
                encode_frame({"jsonrpc": "2.0", "id": message["id"], "result": result})
            )

    def _read_messages(self):
        with self.process.stdout as output, contextlib.suppress(ValueError):
            while header := output.readline():
                while output.readline().strip():
                    pass
                self._received_bodies.put(output.read(int(header.split(b":")[1])))
        self._received_bodies.put(b"")


class File:
    """An open file. Positions are offsets into `text`, and `cursor` is the offset of ‸."""

    def __init__(self, editor, uri, text):
        self.editor, self.uri, self.version = editor, uri, 1
        self.cursor, self.text = max(text.find("‸"), 0), text.replace("‸", "")
        item = {"uri": uri, "languageId": "mlir", "version": 1, "text": self.text}
        editor.send_notification("textDocument/didOpen", {"textDocument": item})

    def get_position(self, offset):
        codec, unit = _CODECS[self.editor.encoding]
        *above, line = _LINE_END.split(self.text[:offset])
        return {"line": len(above), "character": len(line.encode(codec)) // unit}

    def get_offset(self, position):
        codec, unit = _CODECS[self.editor.encoding]
        start = [0, *(end.end() for end in _LINE_END.finditer(self.text))][position["line"]]
        line = _LINE_END.split(self.text[start:], maxsplit=1)[0]
        return start + len(line.encode(codec)[: position["character"] * unit].decode(codec))

    def get_range(self, start=0, end=None):
        end = len(self.text) if end is None else end
        return {"start": self.get_position(start), "end": self.get_position(end)}

    def get_text(self, range_):
        return self.text[self.get_offset(range_["start"]) : self.get_offset(range_["end"])]

    def replace_range(self, start, end, text):
        self.send_changes({"range": self.get_range(start, end), "text": text})
        self.text = self.text[:start] + text + self.text[end:]

    def replace_text(self, old, new):
        start = self.text.index(old)
        self.replace_range(start, start + len(old), new)

    def send_changes(self, *changes):
        """Send `changes` verbatim, without updating `text`."""
        self.version += 1
        document = {"uri": self.uri, "version": self.version}
        params = {"textDocument": document, "contentChanges": changes}
        self.editor.send_notification("textDocument/didChange", params)

    def apply_workspace_edit(self, workspace_edit):
        [change] = workspace_edit["documentChanges"]
        assert change["textDocument"] == {"uri": self.uri, "version": self.version}
        edits = [
            (
                self.get_offset(edit["range"]["start"]),
                self.get_offset(edit["range"]["end"]),
                edit["newText"],
            )
            for edit in change["edits"]
        ]
        for edit in sorted(edits, key=lambda edit: edit[0])[::-1]:
            self.replace_range(*edit)

    def send_save(self):
        self.editor.send_notification("textDocument/didSave", {"textDocument": {"uri": self.uri}})

    def send_close(self):
        self.editor.send_notification("textDocument/didClose", {"textDocument": {"uri": self.uri}})

    def send_request(self, feature, **params):
        params = {"textDocument": {"uri": self.uri}, **params}
        return self.editor.send_request(f"textDocument/{feature}", params)

    def request_feature(self, feature, **params):
        return self.editor.wait_for_result(self.send_request(feature, **params))

    def request_at_cursor(self, feature, **params):
        return self.request_feature(feature, position=self.get_position(self.cursor), **params)

    def get_hover(self):
        found = self.request_at_cursor("hover")
        return found and found["contents"]["value"]

    def get_hints(self):
        """Return the label of each hint, keyed by the preceding word."""
        return {
            self.text[: self.get_offset(hint["position"])].split()[-1]: hint["label"]
            for hint in self.request_feature("inlayHint", range=self.get_range())
        }

    def get_actions(self, **context):
        here = self.get_range(self.cursor, self.cursor)
        return self.request_feature(
            "codeAction", range=here, context={"diagnostics": [], **context}
        )

    def wait_for_diagnostics(self):
        """Return the next diagnostics published for the current version."""

        def is_current_push(message):
            params = message["params"] if message.get("method") == PUBLISH else {}
            return (params.get("uri"), params.get("version")) == (self.uri, self.version)

        return self.editor.wait_for_message(is_current_push)["params"]["diagnostics"]

    def wait_for_codes(self):
        return [diagnostic["code"] for diagnostic in self.wait_for_diagnostics()]
