"""Builds the VS Code extension, with the server and its dependencies inside the `.vsix`."""

import argparse
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

EXTENSION = Path(__file__).resolve().parent
REPOSITORY = EXTENSION.parent.parent

# Python runs a directory through its `__main__.py`, with that directory first on `sys.path`.
LAUNCHER = 'import runpy\n\nrunpy.run_module("mlir_lens.server", run_name="__main__")\n'

# Only wheels that work on every platform, and on the oldest Python that we support.
PORTABLE_WHEELS = ["--only-binary=:all:", "--platform=any", "--abi=none", "--python-version=3.11"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=REPOSITORY / "mlir-lens.vsix")
    output = parser.parse_args().output.resolve()

    if not (EXTENSION / "node_modules").is_dir():
        run_program("npm", "ci", "--no-audit", "--no-fund")
    run_program("npm", "run", "--silent", "compile")
    bundle_server(EXTENSION / "dist" / "server")
    run_program("npm", "run", "--silent", "vsix", "--", "--out", str(output))
    print(f"Install it with: code --install-extension {output}")


def bundle_server(output_directory: Path) -> None:
    shutil.rmtree(output_directory, ignore_errors=True)
    pyproject = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))

    pip_install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile"]
    run_program(
        *pip_install,
        *PORTABLE_WHEELS,
        f"--target={output_directory}",
        *pyproject["project"]["dependencies"],
    )
    # The dependencies' scripts name this machine's Python.
    shutil.rmtree(output_directory / "bin", ignore_errors=True)

    for package, source in pyproject["tool"]["setuptools"]["package-dir"].items():
        shutil.copytree(
            REPOSITORY / source,
            output_directory.joinpath(*package.split(".")),
            ignore=shutil.ignore_patterns("__pycache__"),
        )
    (output_directory / "__main__.py").write_text(LAUNCHER, encoding="utf-8")


def run_program(program: str, *arguments: str) -> None:
    path = shutil.which(program)
    if path is None:
        sys.exit(f"Building the extension needs {program}, which is not on PATH.")
    if subprocess.run([path, *arguments], cwd=EXTENSION).returncode != 0:
        sys.exit(f"This step failed: {program} {' '.join(arguments)}")


if __name__ == "__main__":
    main()
