"""Long solves run in steps. The tests count evaluations, not time."""

import random
from collections import Counter
from itertools import pairwise

import pytest

from mlir_lens.analysis.ide.completion import complete_names, get_prefix_at
from mlir_lens.analysis.ide.diagnostics.driver import compute_diagnostics
from mlir_lens.analysis.ide.hints import HintKinds, compute_hints
from mlir_lens.analysis.ide.hover import compute_hover
from mlir_lens.analysis.rewrites.fix_all import compute_fix_all_edits
from mlir_lens.analysis.rewrites.suggest import compute_action_batches
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.analysis.solver import preemption
from mlir_lens.analysis.solver.preemption import MAX_QUERY_STEPS, run_query
from mlir_lens.parser import Document, Span
from mlir_lens.parser.ops import queries as op_queries
from mlir_lens.parser.scanner import Scanner
from tests.support.programs import generate_program
from tests.support.programs.lowered import format_cycle, format_guards
from tests.support.soundness import collect_values


def find_last_value(analysis):
    line = next(n for n, text in enumerate(analysis.document.lines) if "%last =" in text)
    return line, 3


def start_hover(analysis):
    return run_query(compute_hover, analysis, find_last_value(analysis))


def start_hints(analysis):
    line, _ = find_last_value(analysis)
    return compute_hints(analysis, HintKinds(), line, line)


def start_actions(analysis):
    position = find_last_value(analysis)
    return compute_action_batches(analysis, Span(position, position))


def start_completion(analysis):
    line, column = find_last_value(analysis)
    cursor = line, analysis.document.lines[line].index("%", column) + 1
    return complete_names(analysis, get_prefix_at(analysis.document, cursor))


def count_work_by_step(steps, counts):
    """Return the increase of `counts` in each of `steps`."""
    totals = [counts.total(), *(counts.total() for _ in steps), counts.total()]
    return [after - before for before, after in pairwise(totals)]


@pytest.mark.parametrize("text", [format_guards(300), format_cycle(300)], ids=["guards", "cycle"])
@pytest.mark.parametrize("start", [start_hover, start_hints, start_actions, start_completion])
def test_no_step_of_a_request_evaluates_many_nodes(start, text, evaluation_counts):
    work = count_work_by_step(start(Analysis(Document(text))), evaluation_counts)
    assert sum(work) > 8 * MAX_QUERY_STEPS
    assert max(work) <= MAX_QUERY_STEPS + 1


def test_fix_all_solves_in_steps(evaluation_counts):
    batches = compute_fix_all_edits(Analysis(Document(format_cycle(400))))
    work = count_work_by_step(batches, evaluation_counts)
    assert max(work) <= MAX_QUERY_STEPS + 1 < sum(work) / 8


def test_fix_all_parses_again_in_steps(monkeypatch):
    text = format_cycle(1).replace("  return", '  "test.op"() : () -> ()\n' * 3000 + "  return")
    analysis, counts, scan_to = Analysis(Document(text)), Counter(), Scanner.scan_to

    def count_scanned_lines(scanner, stop):
        counts["lines"] += stop - scanner.line
        scan_to(scanner, stop)

    monkeypatch.setattr(Scanner, "scan_to", count_scanned_lines)
    work = count_work_by_step(compute_fix_all_edits(analysis), counts)
    assert sum(work) > 3000
    assert max(work) <= 256


def test_terminators_of_many_blocks_are_parsed_in_steps(monkeypatch):
    blocks = "".join(f"  cf.br ^bb{n} {{id = {n}}}\n^bb{n}:\n" for n in range(600))
    analysis = Analysis(Document(f"func.func @f() {{\n{blocks}  return\n}}\n"))
    counts, parse_template = Counter(), op_queries.parse_template

    def count_parsed_templates(template):
        counts["templates"] += 1
        return parse_template(template)

    monkeypatch.setattr(op_queries, "parse_template", count_parsed_templates)
    work = count_work_by_step(compute_diagnostics(analysis), counts)
    assert sum(work) >= 600
    assert max(work) <= 200


@pytest.mark.parametrize("seed", range(6))
def test_interleaved_and_cancelled_queries_give_the_same_facts(seed, monkeypatch):
    monkeypatch.setattr(preemption, "MAX_QUERY_STEPS", 2)
    rng, document = random.Random(seed), Document(generate_program(seed).text)
    queries = [(value, assumed) for value in collect_values(document) for assumed in (False, True)]
    reference, analysis = Analysis(document), Analysis(document)
    expected = {query: reference.get_fact(*query) for query in queries}
    rng.shuffle(queries)
    running, step_count = [], 0
    while queries or running:
        if queries and len(running) < 8:
            running.append((queries[-1], run_query(analysis.get_fact, *queries.pop())))
            continue
        query, steps = running.pop(rng.randrange(len(running)))
        try:
            next(steps)
        except StopIteration as finished:
            assert finished.value == expected[query]
        else:
            step_count += 1
            if rng.random() > 0.02:
                running.append((query, steps))
    assert step_count > 10
    assert {query: analysis.get_fact(*query) for query in expected} == expected
