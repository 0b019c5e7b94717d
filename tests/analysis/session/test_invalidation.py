"""An edit invalidates every result that depends on it, and few others."""

import random
import re
from itertools import chain

import pytest

from mlir_lens.analysis.ide.hover import explain_definition
from mlir_lens.analysis.ide.report import report_integer_values
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document, Span
from tests.analysis.assertions import in_function
from tests.support.programs import generate_program
from tests.support.soundness import collect_values

_NAME = re.compile(r"%\w+")
_NUMBER = re.compile(r"(?<= )\d+")


def query_results(analysis):
    values = list(collect_values(analysis.document))
    hovers = [explain_definition(analysis, value) for value in values[::5]]
    return list(chain.from_iterable(report_integer_values(analysis))), hovers


def create_random_edit(rng, document):
    """Return an edit that is likely to parse, since a syntax error invalidates the whole graph."""
    row = rng.randrange(document.line_count - 1)
    line, kind = document.get_line(row), rng.randrange(5)
    matches = list((_NUMBER if kind == 0 else _NAME).finditer(line))
    if kind < 3 and matches:
        start, end = rng.choice(matches).span()
        nearby = _NAME.findall("".join(document.lines[max(row - 8, 0) : row + 3]))
        text = str(rng.randrange(40)) if kind == 0 else rng.choice(nearby)
        return Span((row, start), (row, end)), text
    other = document.get_line(rng.randrange(document.line_count))
    if kind == 3 and line.count("{") == line.count("}"):
        return Span((row, 0), (row + 1, 0)), ""
    return Span((row, 0), (row, 0)), f"{other}\n" if other.count("{") == other.count("}") else ""


@pytest.mark.parametrize("seed", range(12))
def test_incremental_results_equal_a_fresh_analysis(seed):
    rng = random.Random(seed)
    analysis = Analysis(Document(generate_program(seed).text))
    for _ in range(8):
        query_results(analysis)
        span, text = create_random_edit(rng, analysis.document)
        old = analysis.document.get_text(span)
        analysis.apply_edit(span, text)
        assert query_results(analysis) == query_results(Analysis(Document(analysis.document.text)))
        if analysis.document.sections[0].has_syntax_error:
            row, column = span.start
            end = (row + 1, 0) if text.endswith("\n") else (row, column + len(text))
            analysis.apply_edit(Span(span.start, end), old)


def get_last_value(analysis):
    return list(collect_values(analysis.document))[-1]


def replace_text(analysis, old, new):
    row = next(n for n, line in enumerate(analysis.document.lines) if old in line)
    column = analysis.document.get_line(row).index(old)
    analysis.apply_edit(Span((row, column), (row, column + len(old))), new)


def test_edit_keeps_independent_results():
    analysis = Analysis(Document(in_function("%a = arith.muli %n, %c8 : index")))
    definition = analysis.get_definition(get_last_value(analysis))
    analysis.get_state(definition)
    replace_text(analysis, "constant 100", "constant 101")
    assert definition in analysis.get_graph(definition.op).proved.results
    replace_text(analysis, "constant 8", "constant 32")
    assert analysis.get_fact(get_last_value(analysis)).signed.divisor == 32


def test_failed_lookup_is_invalidated_when_the_name_is_defined():
    analysis = Analysis(Document(in_function("%a = arith.muli %n, %wide : index")))
    assert analysis.get_fact(get_last_value(analysis)).is_unknown
    replace_text(analysis, "%c64 =", "%wide =")
    assert analysis.get_fact(get_last_value(analysis)).signed.divisor == 64


def test_a_run_line_changes_the_facts_of_later_sections():
    text = """// RUN: mlir-opt -split-input-file
// -----
func.func @main() {
  %c8 = arith.constant 8 : index
  call @callee(%c8) : (index) -> ()
}
func.func private @callee(%p: index) {
}"""
    analysis = Analysis(Document(text))
    assert analysis.get_fact(get_last_value(analysis)).signed.value == 8
    replace_text(analysis, "-split-input-file", "-cse")
    assert analysis.get_fact(get_last_value(analysis)).is_unknown
    replace_text(analysis, "-cse", "-split-input-file")
    assert analysis.get_fact(get_last_value(analysis)).signed.value == 8


def test_long_chain_needs_no_recursion_and_is_freed_in_batches():
    ops = "".join(f"%v{k + 1} = arith.addi %v{k}, %c4 : index\n" for k in range(3000))
    analysis = Analysis(Document(in_function(f"%v0 = arith.constant 1 : index\n{ops}")))
    assert analysis.get_fact(get_last_value(analysis)).signed.value == 12001
    replace_text(analysis, "constant 4", "constant 5")
    assert analysis.get_fact(get_last_value(analysis)).signed.value == 15001
    assert len(list(iter(analysis.release_batch, False))) > 1
