import subprocess
import sys

import pytest

COMMAND = (sys.executable, "-m", "mlir_lens.server")


@pytest.fixture(autouse=True)
def cached_bytecode(monkeypatch):
    """Compiling the package again would be most of the time of each run."""
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


@pytest.fixture
def write(tmp_path):
    """Creates a file from text or bytes in the working directory of `cli`."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def cli(tmp_path):
    """Runs the command, and decodes its output with every byte and line end preserved."""

    def run_cli(*arguments, stdin="", **options):
        result = subprocess.run(
            [*COMMAND, *map(str, arguments)],
            input=stdin.encode("utf-8", "surrogateescape"),
            capture_output=True,
            cwd=tmp_path,
            **options,
        )
        result.stdout = result.stdout.decode("utf-8", "surrogateescape")
        result.stderr = result.stderr.decode("utf-8", "surrogateescape")
        assert "Traceback" not in result.stderr
        return result

    return run_cli
