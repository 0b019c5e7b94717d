"""The `mlirLens` settings, parsed and validated from the editor's JSON."""

import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ...analysis.checks.codes import CODES
from ...analysis.ide.accesses.records import DEFAULT_WARP_COUNT
from ...analysis.ide.hints import HintKinds
from ..limits import MAX_INDEX_WIDTH, MAX_TIMEOUT_SECONDS

SECTION = "mlirLens"

# These groups configure the VS Code client, which sends them along.
_CLIENT_GROUPS = ("server", "python", "trace")


class TablegenSettings(NamedTuple):
    command: list[str]
    files: list[str]
    include_directories: list[str]


class Settings(NamedTuple):
    index_width: int
    hints: HintKinds
    ignored_codes: frozenset[str]
    verifier_command: list[str]
    verifier_timeout: float
    warp_count: int
    tablegen: TablegenSettings

    @classmethod
    def from_values(cls, explicit_values: dict[str, Any]) -> "Settings":
        """Build settings from `explicit_values`, keyed by dotted name, and the defaults."""
        values = {name: option.default for name, option in OPTIONS.items()} | explicit_values
        return cls(
            index_width=values["indexWidth"],
            hints=HintKinds(*(values[f"hints.{kind}"] for kind in HintKinds._fields)),
            ignored_codes=frozenset(values["diagnostics.ignore"]),
            verifier_command=values["verifier.command"],
            verifier_timeout=values["verifier.timeout"],
            warp_count=values["triton.numWarps"],
            tablegen=TablegenSettings(
                values["tablegen.command"],
                values["tablegen.files"],
                values["tablegen.includeDirectories"],
            ),
        )


class Option(NamedTuple):
    default: Any
    expected: str
    is_valid: Callable[[Any], bool]


def _is_string_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


_BOOLEAN_OPTION = Option(True, "true or false", lambda value: isinstance(value, bool))

OPTIONS = {
    "indexWidth": Option(
        64,
        f"an integer from 1 to {MAX_INDEX_WIDTH}",
        lambda value: type(value) is int and 1 <= value <= MAX_INDEX_WIDTH,
    ),
    **{f"hints.{kind}": _BOOLEAN_OPTION for kind in HintKinds._fields},
    "diagnostics.ignore": Option([], 'a list of codes, such as ["empty-loop"]', _is_string_list),
    "tablegen.files": Option([], "a list of paths or globs", _is_string_list),
    "tablegen.includeDirectories": Option([], "a list of directories", _is_string_list),
    "tablegen.command": Option(
        ["llvm-tblgen"],
        'a list of strings, such as ["llvm-tblgen"]',
        lambda value: _is_string_list(value) and bool(value),
    ),
    "triton.numWarps": Option(
        DEFAULT_WARP_COUNT,
        "a power of two",
        lambda value: type(value) is int and value > 0 and value.bit_count() == 1,
    ),
    "verifier.command": Option([], 'a list of strings, such as ["iree-opt"]', _is_string_list),
    "verifier.timeout": Option(
        10,
        f"seconds above 0 and up to {MAX_TIMEOUT_SECONDS}",
        lambda value: type(value) in (int, float) and 0 < value <= MAX_TIMEOUT_SECONDS,
    ),
}
_GROUPS = {name.partition(".")[0] for name in OPTIONS if "." in name}


def has_server_settings(settings: object) -> bool:
    """Return whether `settings` has any key that belongs to this server."""
    return isinstance(settings, dict) and any(
        key.partition(".")[0] in (SECTION, *_GROUPS, *OPTIONS) for key in settings
    )


def parse_settings(settings: object) -> tuple[dict[str, Any], list[str]]:
    """Return the valid values of `settings` by dotted name, and an error message for each other.

    Depending on the editor, names are nested or dotted, with or without the `mlirLens` prefix.
    """
    if isinstance(settings, dict) and any(key.startswith(SECTION) for key in settings):
        settings = {key: value for key, value in settings.items() if key.startswith(SECTION)}
    values, error_messages = {}, []
    for name, value in _flatten_settings("", settings):
        option = OPTIONS.get(name)
        if option and option.is_valid(value):
            values[name] = value
        elif option or name in _GROUPS or not name:
            expected = option.expected if option else "an object of settings"
            error_messages.append(
                f"{SECTION}{name and '.'}{name} is ignored: "
                f"expected {expected}, not {json.dumps(value)[:80]}."
            )
        elif name.partition(".")[0] not in _CLIENT_GROUPS:
            error_messages.append(
                f"{SECTION}.{name} is not a setting. There are {', '.join(OPTIONS)}."
            )
    error_messages += (
        f"{SECTION}.diagnostics.ignore lists {json.dumps(code)}, which is not a diagnostic's code."
        for code in values.get("diagnostics.ignore", ())
        if code not in CODES
    )
    return values, error_messages


def _flatten_settings(name: str, value: object) -> Iterator[tuple[str, Any]]:
    is_group = not name or name in _GROUPS
    if is_group and isinstance(value, dict):
        for key, member in value.items():
            member_name = f"{name}.{key}" if name else key.removeprefix(SECTION).removeprefix(".")
            yield from _flatten_settings(member_name, member)
    # Lua has one empty table, so Neovim may send [] for {}.
    elif value is not None and not (is_group and value == []):
        yield name, value
