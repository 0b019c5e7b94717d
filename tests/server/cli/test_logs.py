"""For a compiler log, the verifier gets only the IR, and `check` quotes the original lines."""

import json
import re
import shlex
from pathlib import Path

import pytest

from tests.support.tools import require_program

LOGS = Path(__file__).parents[2] / "logs"


@pytest.mark.parametrize(
    ("name", "log_line_numbers"), [("failed_pass", range(15, 19)), ("color_codes", range(16, 20))]
)
def test_verifier_gets_the_ir_at_its_original_positions(cli, tmp_path, name, log_line_numbers):
    path = LOGS / f"{name}.mlir"
    assert cli("check", path, "--verifier", "sh -c 'cat > input'").returncode == 0
    expected_lines = [
        "" if number in log_line_numbers else line
        for number, line in enumerate(path.read_text().split("\n"), 1)
    ]
    input_lines = (tmp_path / "input").read_text().split("\n")
    for actual, expected in zip(input_lines, expected_lines, strict=True):
        if "IR Dump" in expected:
            assert actual.lstrip().startswith("// -----" if actual != input_lines[0] else "//")
        else:
            assert actual.rstrip() == expected


@pytest.mark.parametrize("path", sorted(LOGS.glob("*.mlir")), ids=lambda path: path.stem)
def test_log_text_causes_no_verifier_error(cli, path):
    verifier = shlex.join([require_program("mlir-opt-22"), "--allow-unregistered-dialect"])
    result = cli("check", path, "--verifier", verifier, "--no-hints", "--format", "json")
    assert (result.returncode, json.loads(result.stdout)) == (0, [])


def test_check_quotes_a_line_with_its_timestamp(cli):
    lines = (LOGS / "ci_timestamps.mlir").read_text().split("\n")
    index = next(index for index, line in enumerate(lines) if re.search(r"= \w+\.\w+ %", line))
    lines[index] = re.sub(r"(= \w+\.\w+ )%\w+", r"\1%missing", lines[index], count=1)
    column = lines[index].index("%missing")
    message, quote, caret = cli("check", "-", "--no-hints", stdin="\n".join(lines)).stdout.split(
        "\n"
    )[:3]
    assert message.startswith(f"<stdin>:{index + 1}:{column + 1}: error:")
    assert quote == f"{index + 1:5} | {lines[index]}"
    assert caret == f"      | {' ' * column}^~~~~~~~"
