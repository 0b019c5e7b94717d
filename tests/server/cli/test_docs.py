"""The manual's examples print what it shows."""

import re
import shlex
from pathlib import Path

import pytest

MANUAL = (Path(__file__).parents[3] / "docs" / "command-line.md").read_text()
EXAMPLES = dict(re.findall(r"```console\n\$ mlir-lens (.*?)\n(.*?)```", MANUAL, re.DOTALL))


@pytest.mark.parametrize("command", EXAMPLES)
def test_example(cli, write, command):
    write("tile.mlir", re.search(r"```mlir\n(.*?)```", MANUAL, re.DOTALL)[1])
    assert cli(*shlex.split(command)).stdout == EXAMPLES[command] != ""
