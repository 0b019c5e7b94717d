"""The base protocol: the lifecycle, and invalid, cancelled or stale messages."""

import json
import subprocess
import sys

import pytest

from mlir_lens.server.lsp.transport import FrameDecoder

from .editor import (
    PUBLISH,
    SERVE,
    TIMEOUT_SECONDS,
    Editor,
    ResponseError,
    build_server_command,
    encode_frame,
)
from .samples import ALIGNED, build_long_function

PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND = -32700, -32600, -32601
INVALID_PARAMS, INTERNAL_ERROR, NOT_INITIALIZED = -32602, -32603, -32002
CANCELLED, CONTENT_MODIFIED = -32800, -32801


def get_error_code(editor, number):
    with pytest.raises(ResponseError) as error_info:
        editor.wait_for_result(number)
    return error_info.value.code


def wait_for_exit(editor):
    return editor.process.wait(TIMEOUT_SECONDS)


def test_session_lifecycle():
    with Editor() as editor:
        early = editor.open_file(ALIGNED)
        assert get_error_code(editor, early.send_request("foldingRange")) == NOT_INITIALIZED
        assert get_error_code(editor, editor.send_request("initialize", [])) == INVALID_PARAMS
        editor.start_session()
        assert early.get_hover() is None, "a notification before initialize is dropped"
        again = editor.send_request("initialize", {"capabilities": {}})
        assert get_error_code(editor, again) == INVALID_REQUEST
        file = editor.open_file(ALIGNED)
        assert editor.request_result("shutdown") is None
        assert get_error_code(editor, file.send_request("foldingRange")) == INVALID_REQUEST
        editor.send_notification("exit")
        assert wait_for_exit(editor) == 0
        assert editor.log == ""


def test_exit_without_shutdown_fails():
    with Editor() as editor:
        editor.start_session().send_notification("exit")
        assert wait_for_exit(editor) == 1


def test_ends_quietly_when_input_ends_in_the_middle_of_work_and_of_a_message():
    with Editor() as editor:
        editor.start_session().open_file(build_long_function(5000))
        editor.write_bytes(b'Content-Length: 100\r\n\r\n{"jsonrpc"')
        editor.process.stdin.close()
        assert (wait_for_exit(editor), editor.log) == (1, "")


def test_ends_quietly_when_stdout_is_closed():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(SERVE, **pipes) as server:
        server.stdout.close()
        server.stdin.write(
            encode_frame({"id": 1, "method": "initialize", "params": {"capabilities": {}}})
        )
        server.stdin.flush()
        assert (server.wait(TIMEOUT_SECONDS), server.stderr.read()) == (1, b"")


def test_ends_when_the_editor_dies_and_leaves_the_pipes_open():
    client_process = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    with Editor() as editor:
        editor.start_session(processId=client_process.pid)
        client_process.communicate(b"\n")
        assert wait_for_exit(editor) == 1


def test_reads_a_session_from_a_file(tmp_path):
    session = tmp_path / "session"
    session.write_bytes(
        encode_frame({"id": 1, "method": "initialize", "params": {"capabilities": {}}})
        + encode_frame({"id": 2, "method": "shutdown"})
        + encode_frame({"method": "exit"})
    )
    with session.open() as messages:
        output = subprocess.run(SERVE, stdin=messages, capture_output=True, check=True).stdout
    assert [json.loads(body)["id"] for body in FrameDecoder().feed_bytes(output)] == [1, 2]


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_messages_may_arrive_in_any_chunks(size):
    other_spelling = b"content-type: text\r\ncontent-length:2\r\n\r\n[]"
    stream, frames = (
        encode_frame('"é"'.encode()) + other_spelling + encode_frame(b"{}"),
        FrameDecoder(),
    )
    chunks = [stream[start : start + size] for start in range(0, len(stream), size)]
    assert [body for chunk in chunks for body in frames.feed_bytes(chunk)] == [
        '"é"'.encode(),
        b"[]",
        b"{}",
    ]


@pytest.mark.parametrize(
    ("data", "number", "code"),
    [
        (encode_frame(b"{not json"), None, PARSE_ERROR),
        (encode_frame(b"\xff\xfe"), None, PARSE_ERROR),
        (encode_frame(b"[" * 100_000), None, PARSE_ERROR),
        (b"No-Length: 1\r\n\r\n", None, PARSE_ERROR),
        (encode_frame([]), None, INVALID_REQUEST),
        (encode_frame({"id": [1], "method": "shutdown"}), None, INVALID_REQUEST),
        (encode_frame({"id": "a"}), "a", INVALID_REQUEST),
        (encode_frame({"id": "a", "method": "textDocument/didSave"}), "a", INVALID_REQUEST),
        (encode_frame({"id": "a", "method": "no/such"}), "a", METHOD_NOT_FOUND),
        (encode_frame({"id": "a", "method": "$/unknown"}), "a", METHOD_NOT_FOUND),
        (encode_frame({"id": "a", "method": "textDocument/formatting"}), "a", METHOD_NOT_FOUND),
        (encode_frame({"id": "a", "method": "textDocument/hover"}), "a", INVALID_PARAMS),
        (
            encode_frame({"id": "a", "method": "textDocument/hover", "params": [1]}),
            "a",
            INVALID_PARAMS,
        ),
    ],
    ids=lambda value: repr(value)[-50:],
)
def test_a_bad_request_gets_an_error_and_the_next_one_an_answer(editor, data, number, code):
    file = editor.open_file(ALIGNED)
    editor.write_bytes(data)
    assert get_error_code(editor, number) == code
    assert "%row" in file.get_hover()


def test_bad_parameters_are_named(editor):
    with pytest.raises(ResponseError, match=r"params\.position"):
        editor.open_file(ALIGNED).request_feature("hover", position={"line": -1, "character": 0})


def test_bad_notifications_and_stray_replies_are_ignored(editor):
    file = editor.open_file(ALIGNED)
    editor.send_notification("textDocument/didChange", {"textDocument": {"uri": file.uri}})
    editor.send_notification("no/such")
    editor.send_notification("shutdown")
    editor.send_notification("$/cancelRequest", {"id": 10**6})
    editor.send_notification("$/setTrace", {"value": "off"})
    editor.write_bytes(encode_frame({"id": "never asked", "result": None}))
    assert "%row" in file.get_hover()
    assert {message["method"] for message in editor.messages} <= {PUBLISH}


def test_a_cancelled_request_is_answered_as_such(editor):
    file = editor.open_file(build_long_function(5000))
    with editor.batch_writes():
        number = file.send_request("inlayHint", range=file.get_range())
        editor.send_notification("$/cancelRequest", {"id": number})
    assert get_error_code(editor, number) == CANCELLED


@pytest.mark.parametrize(
    "invalidate", [lambda file: file.replace_range(0, 0, "\n"), lambda file: file.send_close()]
)
def test_stale_work_is_dropped(editor, invalidate):
    file = editor.open_file(build_long_function(5000))
    with editor.batch_writes():
        number = file.send_request("rename", position=file.get_position(file.cursor), newName="m")
        invalidate(file)
    assert get_error_code(editor, number) == CONTENT_MODIFIED


def test_a_hover_preempts_whole_file_work(editor):
    with editor.batch_writes():
        file = editor.open_file(build_long_function(3000))
        slow = [
            file.send_request("inlayHint", range=file.get_range()),
            file.send_request("semanticTokens/full"),
        ]
        hover = file.send_request("hover", position=file.get_position(file.cursor))
    assert editor.wait_for_message(lambda _: True)["id"] == hover
    assert len(editor.wait_for_result(slow[0])) == 3000
    assert editor.wait_for_result(slow[1])["data"]


def test_long_work_shows_progress():
    no_delay = "from mlir_lens.server.lsp import progress; progress._PROGRESS_DELAY_SECONDS = 0"
    with Editor(build_server_command(no_delay)) as editor:
        editor.start_session({"window": {"workDoneProgress": True}}).open_file(
            build_long_function(2000)
        )
        token = editor.wait_for_params("window/workDoneProgress/create")["token"]
        begin, end = editor.wait_for_params("$/progress"), editor.wait_for_params("$/progress")
    assert begin["token"] == end["token"] == token
    assert begin["value"] == {"kind": "begin", "title": "Checking", "message": "0.mlir"}
    assert end["value"] == {"kind": "end"}
