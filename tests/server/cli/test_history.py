"""The commands on a pass dump."""

import json

import pytest

from tests.editors.files import DUMP

DIVISION = """\
// -----// IR Dump After {} //----- //
func.func @{}(%n: index) {{
  %c0 = arith.constant 0 : index
  %{} = arith.divsi %n, %c0 : index
  return
}}
"""


def test_text_has_the_passes_that_change_something(cli):
    assert cli("history", "-:10", stdin=DUMP).stdout.splitlines() == [
        "CSE           line 3    first seen: affine.apply, ×8",
        "LowerAffine   line 10   affine.apply -> arith.muli",
    ]


def test_json_has_the_pass_the_op_and_the_facts(cli, write):
    path = write("dump.mlir", "\ufeff" + DUMP.replace("\n", "\r\n"))
    records = json.loads(cli("history", f"{path}:3", "--format", "json").stdout)
    facts = {each["name"]: each for each in json.loads(cli("facts", path, "--format=json").stdout)}
    assert records == [
        {"pass": "CSE", "op": "affine.apply", **facts["%before"]},
        {"pass": "LowerAffine", "op": "arith.muli", **facts["%after"]},
    ]


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (DUMP, 4, "no integer or pointer is defined"),
        (DUMP, 99, "has no line 99"),
        ("%c = arith.constant 1 : index", 1, "not part of a pass dump"),
    ],
)
def test_a_line_without_a_history_is_an_error(cli, text, line, message):
    result = cli("history", f"-:{line}", stdin=text)
    assert (result.returncode, message in result.stderr) == (2, True)


def test_check_reports_a_finding_once_for_each_function(cli):
    sections = [("A", "f", 0), ("A", "g", 0), ("B", "f", 1), ("C", "f", 2)]
    text = "".join(DIVISION.format(*section) for section in sections)
    output = cli("check", "-", "--no-hints", stdin=text).stdout
    assert [line.strip() for line in output.splitlines() if "first seen" in line] == [
        "= first seen after A, repeated 2 times in later passes",
        "= first seen after A",
    ]
    assert len(json.loads(cli("check", "-", "--no-hints", "--format=json", stdin=text).stdout)) == 4
