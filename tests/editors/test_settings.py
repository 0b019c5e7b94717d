"""The server, the extension's manifest and the manual agree on the settings."""

import json
import re

import pytest

from mlir_lens.server.lsp.settings import OPTIONS, SECTION
from tests.editors.files import MANIFEST, REPOSITORY

DECLARED = {
    name.removeprefix(f"{SECTION}."): schema
    for name, schema in MANIFEST["contributes"]["configuration"]["properties"].items()
}
SERVER_DEFAULTS = {name: option.default for name, option in OPTIONS.items()}


def get_documented_defaults(heading):
    manual = (REPOSITORY / "docs" / "settings.md").read_text(encoding="utf-8")
    section = manual.split(f"## {heading}\n")[1].split("\n## ")[0]
    rows = re.findall(r"^\| `(.+?)` \| `(.+?)` \|", section, re.MULTILINE)
    return {name: json.loads(default) for name, default in rows}


def test_the_manual_has_the_settings_of_the_server():
    assert get_documented_defaults("In every editor") == SERVER_DEFAULTS


def test_the_manifest_adds_those_of_the_client():
    defaults = {name: schema["default"] for name, schema in DECLARED.items()}
    assert defaults == SERVER_DEFAULTS | get_documented_defaults("In VS Code only")


def test_every_setting_is_described():
    assert [name for name, schema in DECLARED.items() if "markdownDescription" not in schema] == []


@pytest.mark.parametrize("name", ["indexWidth", "verifier.timeout"])
def test_the_manifest_has_the_limit_of_the_server(name):
    maximum = DECLARED[name]["maximum"]
    assert OPTIONS[name].is_valid(maximum)
    assert not OPTIONS[name].is_valid(maximum + 1)


def test_exactly_the_settings_that_name_a_program_are_restricted():
    restricted = MANIFEST["capabilities"]["untrustedWorkspaces"]["restrictedConfigurations"]
    programs = [name for name in DECLARED if name.endswith((".command", ".path"))]
    assert set(restricted) == {f"{SECTION}.{name}" for name in programs}
