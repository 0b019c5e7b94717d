"""Extents and iteration indices against the values that `mlir-runner-22` prints."""

import pytest

from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document, get_defined_values, get_value_name
from tests.support.runner import get_output, run_main
from tests.support.tensor_programs import BUFFERIZATION, TensorProgram
from tests.support.tools import require_program

CALLS = [(0, 0), (1, 2), (2, 1), (3, 4)]


def check_program(seed, calls):
    """Assert that each printed value is in its fact. Return the fact of each printed probe."""
    program = TensorProgram(seed)
    text = program.generate_text(calls)

    printed = run_main(get_output([require_program("mlir-opt-22"), *BUFFERIZATION], text))
    analysis = Analysis(Document(text))
    values = {
        get_value_name(value): value
        for op in analysis.document.sections[0].walk_ops()
        for value in get_defined_values(op)
    }
    facts = {}
    for number, concrete in set(zip(printed[::2], printed[1::2], strict=True)):
        name = program.probes[number]
        assert not analysis.has_no_value(values[name]), (seed, name)
        facts[name] = analysis.get_fact(values[name])
        assert facts[name].unsigned.contains_value(concrete), (seed, name, concrete, facts[name])
    assert facts
    return facts


@pytest.mark.parametrize("seed", range(6))
def test_facts_contain_every_printed_value(seed):
    check_program(seed, CALLS if seed % 2 else CALLS[-1:])
