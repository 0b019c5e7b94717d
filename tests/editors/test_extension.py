"""The contents of the `.vsix`, and the TypeScript unit tests."""

import json
import subprocess
import sys
import zipfile

from mlir_lens.server import __version__
from tests.editors.files import EXTENSION, MANIFEST, SAMPLE
from tests.support.tools import require_program


def test_grammar_and_python_search(vsix):
    subprocess.run([require_program("npm"), "test"], cwd=EXTENSION, check=True)


def test_the_bundled_server_needs_only_python(vsix, tmp_path):
    zipfile.ZipFile(vsix).extractall(tmp_path)
    command = [sys.executable, "-I", "-S", tmp_path / "extension/dist/server", "facts", SAMPLE]
    facts = subprocess.check_output([*command, "--format=json"], cwd=tmp_path)
    assert {fact["name"]: fact["max"] for fact in json.loads(facts)}["%lane"] == 4


def test_the_bundle_is_platform_independent(vsix):
    archive = zipfile.ZipFile(vsix)
    wheels = [archive.read(name) for name in archive.namelist() if name.endswith("/WHEEL")]
    assert wheels
    assert all(b"Tag: py3-none-any" in wheel for wheel in wheels)


def test_the_extension_has_the_version_of_the_server():
    assert MANIFEST["version"] == __version__


def test_no_name_conflicts_with_the_official_extension():
    contributes = MANIFEST["contributes"]
    commands = [command["command"] for command in contributes["commands"]]
    names = [*commands, *contributes["configuration"]["properties"]]
    assert {name.partition(".")[0] for name in names} == {"mlirLens"}
