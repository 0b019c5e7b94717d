import os
import signal
import subprocess
import sys

import pytest

from mlir_lens.server import __version__
from tests.server.cli.conftest import COMMAND
from tests.server.cli.samples import CLEAN, PADDING

FILE_COMMANDS = ("facts", "explain", "annotate", "check", "fix")


def test_version(cli):
    assert cli("--version").stdout == f"mlir-lens {__version__}\n"


@pytest.mark.parametrize("command", ["serve", "simplify", *FILE_COMMANDS])
def test_help(cli, command):
    assert f"  {command} " in cli("--help").stdout
    assert cli(command, "--help").stdout.startswith(f"usage: mlir-lens {command} ")


@pytest.mark.parametrize(
    ("arguments", "error_message"),
    [
        ((), "COMMAND"),
        (("fcats",), "invalid choice"),
        (("check",), "PATH"),
        (("check", "-", "--format", "xml"), "invalid choice"),
        (("check", "-", "--index-width", "0"), "positive"),
        (("check", "-", "--ignore", "undefined"), "undefined is not one of"),
        (("check", "-", "--verifier", "no-such-tool"), "no-such-tool was not found"),
        (("check", "-", "--verifier", "'open"), "no closing quotation"),
        (("check", "-", "--verifier-timeout", "nan"), "expected seconds"),
        (("check", "."), "no .mlir files"),
        (("fix", "."), "no .mlir files"),
        (("facts", "."), "Is a directory"),
        (("explain", "a.mlir"), "expected FILE:LINE"),
    ],
)
def test_usage_error_gets_one_line(cli, arguments, error_message):
    result = cli(*arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert error_message in result.stderr


@pytest.mark.parametrize("command", FILE_COMMANDS)
@pytest.mark.parametrize(
    ("content", "error_message"),
    [
        (None, "No such file or directory"),
        (b"ML\xefR\x0dMLIR22\x00", "this is MLIR bytecode; mlir-opt prints it as text"),
        (
            CLEAN.encode("utf-16-le"),
            "this is binary, or neither UTF-8 nor UTF-16 with a byte order mark: it has NUL bytes",
        ),
    ],
    ids=["missing", "bytecode", "binary"],
)
def test_unreadable_file_gets_one_line(cli, write, command, content, error_message):
    if content is not None:
        write("a.mlir", content)
    result = cli(command, "a.mlir:1" if command == "explain" else "a.mlir")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr == f"mlir-lens: a.mlir: {error_message}\n"


def test_output_is_utf8_in_any_locale(cli):
    result = cli("facts", "-", stdin=CLEAN, env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert "×16" in result.stdout


def test_closed_pipe_is_no_error(write):
    reader, writer = os.pipe()
    os.close(reader)
    arguments = [*COMMAND, "facts", write("a.mlir", CLEAN)]
    result = subprocess.run(arguments, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_full_disk_gets_one_line(write):
    with open("/dev/full", "w") as full:
        arguments = [*COMMAND, "facts", write("a.mlir", CLEAN)]
        result = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (2, b"mlir-lens: No space left on device\n")


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_interrupt_gets_one_line_and_leaves_nothing_running(write, tmp_path, jobs):
    for name in "abcd":
        write(f"{name}.mlir", PADDING)
    os.mkfifo(tmp_path / "pipe")
    verifier = (
        "--verifier",
        "sh -c 'exec > pipe; sleep 60; echo outlived'",
        "--verifier-timeout",
        "600",
    )
    process = subprocess.Popen(
        [*COMMAND, "check", ".", "--jobs", jobs, *verifier],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with open(tmp_path / "pipe") as held_by_verifiers:
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate(timeout=60)[1] == b"mlir-lens: interrupted\n"
        assert (process.returncode, held_by_verifiers.read()) == (130, "")


def test_check_imports_no_slow_library(write):
    arguments = [sys.executable, "-X", "importtime", *COMMAND[1:], "check", write("a.mlir", CLEAN)]
    log = subprocess.run(arguments, capture_output=True, text=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "mlir_lens.analysis.ide.diagnostics.driver" in imported
    assert not imported & {"pygls", "lsprotocol", "asyncio", "multiprocessing"}
