"""In a large region, a fact depends only on the blocks that can affect it."""

import random

import pytest

from mlir_lens.analysis.graph import block_conditions
from mlir_lens.analysis.rewrites.fix_all import fix_all
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document, Span, get_value_name
from tests.analysis.session.test_invalidation import create_random_edit
from tests.support.programs import generate_program
from tests.support.programs.lowered import format_diamonds, format_guards, format_loops
from tests.support.soundness import SoundnessCheck, collect_values

_SMALL = "  %small = arith.cmpi ult, %m, %c60 : index\n"
_ASSERTION = f'{_SMALL}  cf.assert %small, "too large"\n'
_EARLY_EXIT = f"{_SMALL}  cf.cond_br %small, ^start, ^fail\n^fail:\n  return\n^start:\n"


def get_bounds(analysis, name="%last"):
    [value] = [each for each in collect_values(analysis.document) if get_value_name(each) == name]
    fact = analysis.get_fact(value).signed
    return fact.low, fact.high


def get_all_facts(analysis):
    return [analysis.get_fact(value) for value in collect_values(analysis.document)]


def replace_text(analysis, old, new):
    line = next(n for n, text in enumerate(analysis.document.lines) if old in text)
    column = analysis.document.lines[line].index(old)
    analysis.apply_edit(Span((line, column), (line, column + len(old))), new)


def format_loops_with_result(count):
    return format_loops(count, last=f"arith.addi %i{count - 1}, %c8")


@pytest.mark.parametrize("format_text", [format_loops_with_result, format_diamonds])
def test_the_work_for_one_fact_is_independent_of_the_block_count(format_text, evaluation_counts):
    totals = []
    for count in (40, 160):
        evaluation_counts.clear()
        get_bounds(Analysis(Document(format_text(count))))
        totals.append(evaluation_counts.total())
    assert 0 < totals[0] == totals[1]


@pytest.mark.parametrize("format_text", [format_loops, format_diamonds, format_guards])
def test_the_work_for_all_facts_is_linear(format_text, evaluation_counts):
    totals = []
    for count in (70, 140):
        evaluation_counts.clear()
        get_all_facts(Analysis(Document(format_text(count))))
        totals.append(evaluation_counts.total())
    assert totals[0] < totals[1] < 2.1 * totals[0]


@pytest.mark.parametrize("guard", [_ASSERTION, _EARLY_EXIT])
def test_a_guard_holds_after_any_number_of_loops(guard):
    assert get_bounds(Analysis(Document(format_loops(100, guard)))) == (8, 67)


def test_an_exit_condition_holds_if_the_exit_block_uses_the_induction_variable():
    assert get_bounds(Analysis(Document(format_loops_with_result(100)))) == (72, 72)


def test_an_edit_that_uses_the_induction_variable_restores_the_exit_condition():
    analysis = Analysis(Document(format_loops(100)))
    get_bounds(analysis)
    replace_text(analysis, "arith.addi %m", "arith.addi %i99")
    assert get_bounds(analysis) == (72, 72)


def test_the_exit_condition_is_restored_after_an_insertion_has_moved_the_blocks():
    analysis = Analysis(Document(format_loops(100)))
    get_bounds(analysis)
    graph = analysis.document.sections[0].items[0].regions[0].control_flow_graph
    constants = "".join(f"  %extra{index} = arith.constant 1 : index\n" for index in range(9))
    analysis.apply_edit(Span((2, 0), (2, 0)), constants)
    replace_text(analysis, "arith.addi %m", "arith.addi %i99")
    assert analysis.document.sections[0].items[0].regions[0].control_flow_graph is graph
    assert get_bounds(analysis) == (72, 72)


def test_an_edit_inside_a_block_keeps_the_other_results(evaluation_counts):
    analysis = Analysis(Document(format_loops(100)))
    get_all_facts(analysis)
    evaluation_counts.clear()
    replace_text(analysis, "%i50, %c8", "%i50, %c60")
    get_all_facts(analysis)
    assert len(evaluation_counts) < 20
    assert get_bounds(analysis, "%i50") == (0, 60)


@pytest.fixture
def only_large_regions(monkeypatch):
    monkeypatch.setattr(block_conditions, "MAX_EXACT_BLOCKS", 0)


def generate_programs_with_branches(count):
    programs = (generate_program(seed) for seed in range(1000))
    return [next(each for each in programs if "cond_br" in each.text) for _ in range(count)]


@pytest.mark.usefixtures("only_large_regions")
def test_omitted_conditions_contradict_no_run():
    for program in generate_programs_with_branches(20):
        assert list(SoundnessCheck(*program).find_contradictions()) == []


@pytest.mark.usefixtures("only_large_regions")
@pytest.mark.parametrize("seed", range(12))
def test_facts_are_independent_of_edit_history_and_query_order(seed):
    rng = random.Random(seed)
    text = format_loops(4, _ASSERTION, "arith.addi %i3, %c8") if seed % 3 else format_diamonds(4)
    analysis = Analysis(Document(text))
    for _ in range(15):
        span, new = create_random_edit(rng, analysis.document)
        old = analysis.document.get_text(span)
        end = (span.start[0] + 1, 0) if "\n" in new else (span.start[0], span.start[1] + len(new))
        for edit in (span, new), (Span(span.start, end), old):
            analysis.apply_edit(*edit)
            fresh = Analysis(Document(analysis.document.text))
            expected = [fresh.get_fact(each) for each in collect_values(fresh.document)[::-1]]
            assert get_all_facts(analysis) == expected[::-1]


def test_no_fact_or_fix_rests_on_a_use_that_its_definition_does_not_dominate():
    text = """func.func @f(%c: i1) -> index {
  %c8 = arith.constant 8 : index
  cf.cond_br %c, ^left, ^join
^left:
  %c16 = arith.constant 16 : index
  cf.br ^join
^join:
  %last = arith.minui %c16, %c8 : index
  return %last : index
}"""
    analysis = Analysis(Document(text))
    assert get_bounds(analysis) == (0, 8)
    assert fix_all(text).text == text
    replace_text(analysis, "cf.cond_br %c, ^left, ^join", "cf.br ^left")
    assert get_bounds(analysis) == (8, 8)
    assert "minui" not in fix_all(analysis.document.text).text
