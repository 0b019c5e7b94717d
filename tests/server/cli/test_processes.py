"""Signals, closed standard streams and terminals."""

import os
import pty
import shlex
import signal
import subprocess
from contextlib import suppress

import pytest

from tests.server.cli.conftest import COMMAND
from tests.server.cli.samples import CLEAN, PADDING, UNSIMPLIFIED

TIMEOUT_SECONDS = 60
SIGNALS = [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL]


@pytest.mark.parametrize("signal_number", SIGNALS)
def test_workers_end_with_the_parent(write, tmp_path, signal_number):
    text = "".join(UNSIMPLIFIED.replace("#map", f"#map{index}") for index in range(200))
    paths = [write(f"{index}.mlir", text) for index in range(100)]
    process = subprocess.Popen([*COMMAND, "fix", tmp_path, "-j", "2"], stderr=subprocess.PIPE)
    assert b"applied" in process.stderr.readline()
    process.send_signal(signal_number)
    assert process.wait() == -signal_number
    contents = [path.read_text() for path in paths]
    process.communicate(timeout=TIMEOUT_SECONDS)  # Returns when no worker holds the pipe.
    assert [path.read_text() for path in paths] == contents
    assert text in contents


def test_interrupt_during_large_results_leaves_no_temporary_file(write, tmp_path):
    paths = [write(f"{index}.mlir", UNSIMPLIFIED + PADDING * 10) for index in range(40)]
    process = subprocess.Popen(
        [*COMMAND, "fix", tmp_path, "-j", "2"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    process.stderr.readline()
    process.send_signal(signal.SIGINT)
    _, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
    assert (process.returncode, b"Traceback" in stderr) == (130, False)
    assert set(tmp_path.iterdir()) == set(paths)


@pytest.mark.parametrize("signal_number", SIGNALS)
@pytest.mark.parametrize("job_count", ["1", "2"])
def test_verifier_children_end_with_the_parent(write, tmp_path, signal_number, job_count):
    write("a.mlir", CLEAN + PADDING * 2)
    write("b.mlir", CLEAN)
    os.mkfifo(fifo := tmp_path / "fifo")
    verifier = shlex.join(["sh", "-c", '(echo started; exec sleep 100) > "$0" & wait', str(fifo)])
    options = ["-j", job_count, "--verifier", verifier, "--verifier-timeout", "100"]
    process = subprocess.Popen([*COMMAND, "check", tmp_path, *options])
    reader = subprocess.Popen(["cat", fifo], stdout=subprocess.PIPE)
    assert reader.stdout.readline() == b"started\n"
    process.send_signal(signal_number)
    process.wait()
    reader.communicate(timeout=TIMEOUT_SECONDS)  # Returns when no `sleep` holds the FIFO.


@pytest.mark.parametrize(
    ("arguments", "descriptor", "expected_status", "expected_message"),
    [
        (["facts", "a.mlir"], 1, 2, "stdout is closed"),
        (["--help"], 1, 2, "stdout is closed"),
        (["fix", "a.mlir"], 1, 0, "applied 1 fix"),
        (["fix", "a.mlir"], 2, 0, ""),
        (["check", "-"], 0, 2, "<stdin>: Bad file descriptor"),
    ],
)
def test_closed_stream(cli, write, arguments, descriptor, expected_status, expected_message):
    write("a.mlir", UNSIMPLIFIED)
    result = cli(*arguments, preexec_fn=lambda: os.close(descriptor))
    assert result.returncode == expected_status
    assert expected_message in result.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "facts -",
        "check -",
        "check - --format github",
        "fix -",
        "fix --diff -",
        "annotate -",
        "simplify",
    ],
)
def test_escape_codes_do_not_reach_a_terminal(arguments):
    text = UNSIMPLIFIED.replace("\n", " // \x1b]0;title\x07 \x1b[2J \x1bc \x9b2J\n")
    controller, terminal = pty.openpty()
    subprocess.run(
        [*COMMAND, *arguments.split()],
        input=text.encode(),
        stdout=terminal,
        stderr=terminal,
        env=os.environ | {"NO_COLOR": "1"},
    )
    os.close(terminal)
    output = b""
    with suppress(OSError), open(controller, "rb", buffering=0) as screen:
        while chunk := screen.read(4096):
            output += chunk
    assert b"mod" in output
    assert not set(output.decode()) & set("\x1b\x07\x9b")
