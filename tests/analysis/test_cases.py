"""The facts that the headers of the files in `tests/cases` expect."""

import re
from pathlib import Path

import pytest

from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document, get_value_name
from tests.support.interpreter import Interpreter
from tests.support.soundness import collect_values, contains_number

CASES = sorted((Path(__file__).parents[1] / "cases").glob("*.mlir"))


def parametrize_by_header(pattern):
    """Parametrize a test by each header that matches `pattern`: the file's text and the groups."""
    parameters = [
        pytest.param(path.read_text(), match.groupdict(), id=f"{path.stem}-{match['name']}")
        for path in CASES
        for match in re.finditer(f"^// {pattern}$", path.read_text(), re.MULTILINE)
    ]
    assert parameters
    return pytest.mark.parametrize(("text", "header"), parameters)


def get_facts(text, header):
    """Return the proved and the assumed fact of the value that `header` names."""
    analysis = Analysis(Document(text))
    (value,) = (v for v in collect_values(analysis.document) if get_value_name(v) == header["name"])
    return analysis.get_fact(value), analysis.get_fact(value, assumed=True)


@parametrize_by_header(r"DIVISOR (?P<name>\S+): (?P<divisor>\d+)")
def test_divisor(text, header):
    proved, assumed = get_facts(text, header)
    assert int(header["divisor"]) % proved.signed.divisor == 0
    assert assumed.signed.divisor == int(header["divisor"])


@parametrize_by_header(r"RANGE (?P<name>\S+): \[(?P<low>\S+), (?P<high>\S+)\]")
def test_range(text, header):
    for value_range in get_facts(text, header):
        assert contains_number(value_range, int(header["low"]))
        assert contains_number(value_range, int(header["high"]))


@parametrize_by_header(r"AT \((?P<arguments>.*)\): (?P<name>\S+) = (?P<value>\S+)")
def test_value(text, header):
    run = Interpreter(text).run_function(
        "f", [int(word) for word in header["arguments"].split(",")]
    )
    (seen,) = (seen for name, seen in run.definitions.items() if name.text == header["name"])
    assert list(seen) == [int(header["value"])]
    assert all(
        contains_number(value_range, int(header["value"]))
        for value_range in get_facts(text, header)
    )


@parametrize_by_header(r"UNDEFINED (?P<name>\S+)")
def test_undefined(text, header):
    assert all(value_range.is_unknown for value_range in get_facts(text, header))
