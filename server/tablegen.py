"""Runs `llvm-tblgen` on the user's `.td` files, and caches each result until a source changes."""

import glob
import json
import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from ..parser.ops.tablegen import load_schemas
from ..parser.ops.user_ops import UserOp

TIMEOUT_SECONDS = 60
_INCLUDE = re.compile(r'^[ \t]*include\s*"([^"\n]+)"', re.MULTILINE)
_DATABASE_ENTRY = re.compile(r'filepath:\s*"(.*)"\s*includes:\s*"(.*)"')


class TablegenError(Exception):
    """A `.td` file cannot be loaded. The message names the cause."""


class Invocation(NamedTuple):
    command: tuple[str, ...]
    path: str
    include_directories: tuple[str, ...]


class LoadResult(NamedTuple):
    ops: dict[str, UserOp]
    error_message: str
    """The first failure, or "". The other files are still loaded."""


class DialectLoader:
    def __init__(self) -> None:
        # Each result, with the modification time of every path that it depends on.
        self._cache: dict[Invocation, tuple[dict[str, int | None], LoadResult]] = {}

    def load_ops(
        self, command: list[str], patterns: list[str], include_directories: list[str]
    ) -> LoadResult:
        """Load the `.td` files and compilation databases that match the glob `patterns`."""
        ops: dict[str, UserOp] = {}
        error_message = ""
        for pattern in patterns:
            try:
                for invocation in _find_invocations(command, pattern, include_directories):
                    result = self._load_file(invocation)
                    ops |= result.ops
                    error_message = error_message or result.error_message
            except (TablegenError, OSError) as error:
                error_message = error_message or str(error)
        return LoadResult(ops, error_message)

    def _load_file(self, invocation: Invocation) -> LoadResult:
        times, result = self._cache.get(invocation, ({}, None))
        if result and all(_get_modification_time(path) == times[path] for path in times):
            return result
        times = _find_dependencies(invocation)
        sources = [path for path in times if times[path] is not None]
        try:
            result = LoadResult(_run_tblgen(invocation, sources), "")
        except TablegenError as error:
            result = LoadResult({}, f"cannot load {invocation.path}: {error}")
        self._cache[invocation] = times, result
        return result


def _find_invocations(command: list[str], pattern: str, directories: list[str]) -> list[Invocation]:
    pattern = os.path.expanduser(pattern)
    paths = [pattern] if os.path.isfile(pattern) else sorted(glob.glob(pattern, recursive=True))
    if not paths:
        raise TablegenError(f"no file matches {pattern}")
    entries: list[tuple[str, str]] = []
    for path in paths:
        is_database = path.endswith((".yml", ".yaml"))
        found = _DATABASE_ENTRY.findall(_read_text(path)) if is_database else [(path, "")]
        if not found:
            raise TablegenError(f"{path} has no entry with filepath and includes")
        entries += found
    return [
        Invocation(
            tuple(command),
            os.path.abspath(path),
            tuple(
                os.path.abspath(os.path.expanduser(each))
                for each in (*includes.split(";"), *directories, os.path.dirname(path) or ".")
                if each
            ),
        )
        for path, includes in entries
    ]


def _find_dependencies(invocation: Invocation) -> dict[str, int | None]:
    """Return the modification time of each source, and None for each failed include lookup."""
    times = {invocation.path: _get_modification_time(invocation.path)}
    pending = [path for path in times if times[path] is not None]
    while pending:
        for name in _INCLUDE.findall(_read_text(pending.pop())):
            for directory in invocation.include_directories:
                path = os.path.normpath(os.path.join(directory, name))
                if path not in times:
                    times[path] = _get_modification_time(path)
                    if times[path] is not None:
                        pending.append(path)
                if times[path] is not None:
                    break
    return times


def _run_tblgen(invocation: Invocation, sources: list[str]) -> dict[str, UserOp]:
    command, path, directories = invocation
    arguments = [*command, "--dump-json", *(f"-I{each}" for each in directories), path]
    try:
        process = subprocess.run(
            arguments, stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT_SECONDS
        )
    except OSError as error:
        raise TablegenError(f"cannot run {command[0]}: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise TablegenError(f"{command[0]} timed out after {TIMEOUT_SECONDS} seconds") from None
    if process.returncode:
        lines = process.stderr.decode(errors="replace").splitlines()
        fallback = f"{command[0]} exited with status {process.returncode}"
        raise TablegenError(next((line for line in lines if "error:" in line), fallback))
    try:
        schemas = load_schemas(json.loads(process.stdout))
    except (ValueError, LookupError, TypeError):
        raise TablegenError(f"the output of {command[0]} is not a set of ODS records") from None
    # Records name their file without its directory. The nearest include takes precedence.
    path_by_name = {os.path.basename(source): source for source in reversed(sources)}
    return {
        name: UserOp(schema, path_by_name.get(os.path.basename(schema.documentation.file_name)))
        for name, schema in schemas.items()
        if schema.documentation
    }


def _read_text(path: str) -> str:
    return Path(path).read_text(encoding="utf-8-sig", errors="replace")


def _get_modification_time(path: str) -> int | None:
    return os.stat(path).st_mtime_ns if os.path.isfile(path) else None
