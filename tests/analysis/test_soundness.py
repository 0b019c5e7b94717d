"""No fact may contradict an execution. `benchmarks.soundness` runs more seeds."""

import re
import subprocess
from collections import Counter
from itertools import product
from pathlib import Path
from random import Random

import pytest

from mlir_lens.analysis.domains.integers.fixed_width_range import FixedWidthRange
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document, get_results
from tests.support.interpreter.scalars import to_signed
from tests.support.programs import DIALECTS, generate_program
from tests.support.soundness import SoundnessCheck, collect_ops, collect_values
from tests.support.tools import require_program


@pytest.mark.parametrize(("index_width", "seeds"), [(64, range(80)), (32, range(80, 100))])
def test_random_programs_contradict_no_fact(index_width, seeds):
    counts = Counter()
    for seed in seeds:
        trial = SoundnessCheck(*generate_program(seed, index_width=index_width), index_width)
        assert list(trial.find_contradictions()) == [], f"seed {seed}"
        counts += trial.counts
    # Guard against a vacuous pass, in which every fact is unknown.
    assert counts["definitions with a fact"] > counts["definitions"] / 3 > 30 * len(seeds)


TRAPS = Path(__file__).with_name("traps.mlir").read_text().split("// -----\n")
GRID = [*range(-4, 8), 12, 16, 17, 48, 100, 127, -128, 2**31, 2**63 - 1, 2**63, 2**64 // 12 + 1]


@pytest.mark.parametrize("number", range(len(TRAPS)))
def test_soundness_edge_cases(number):
    types = re.findall(r": i(\w+)", re.search(r"@f\(.*", TRAPS[number])[0])
    widths = [int(digits) if digits.isdigit() else 64 for digits in types]
    grid = product(*({to_signed(value, width) for value in GRID} for width in widths))
    trial = SoundnessCheck(TRAPS[number], [("f", arguments) for arguments in grid], max_steps=200)
    assert list(trial.find_contradictions()) == []
    assert any(run.is_defined for run in trial.runs)


def test_false_fact_is_detected(monkeypatch):
    monkeypatch.setattr(Analysis, "get_fact", lambda *_: FixedWidthRange.from_constant(64, 1))
    trial = SoundnessCheck("func.func @f(%x: index) {\nreturn\n}", [("f", [1]), ("f", [2])])
    assert next(trial.find_contradictions()).startswith("%x#0 on line 1 is 2")


def find_generic_contradictions(tool, program):
    """Check the generic form of `program`, whose locations give the original lines."""
    options = ["--mlir-print-op-generic", "--mlir-print-debuginfo", "--mlir-print-local-scope"]
    generic = subprocess.check_output([tool, *options], input=program.text, text=True)
    analysis = Analysis(Document(generic))
    results_by_line = {}
    for op in collect_ops(analysis.document):
        if location := re.search(r'loc\("<stdin>":(\d+):\d+\)$', op.text):
            results_by_line.setdefault(int(location[1]) - 1, []).extend(get_results(op))
    trial, originals = SoundnessCheck(*program), program.text.splitlines()
    for name, seen in trial.merge_observed_values("definitions").items():
        if not re.search(r"[a-z]\.|\^", before := originals[name.line][: name.column]):
            value = results_by_line[name.line][before.count("%") + name.number]
            facts = [analysis.get_fact(value), analysis.get_fact(value, assumed=True)]
            yield from trial.check_facts("definitions", name, seen, facts)
    assert trial.counts["definitions with a fact"]


@pytest.mark.parametrize(("tool", "missing"), [("mlir-opt-22", "util"), ("iree-opt", "index")])
def test_generic_form_contradicts_no_run(tool, missing):
    for seed in range(6):
        program = generate_program(seed, DIALECTS - {missing})
        assert list(find_generic_contradictions(require_program(tool), program)) == [], (
            f"seed {seed}"
        )


def query_facts(analysis, random=None):
    """Return every fact in source order, querying in that order or as shuffled by `random`."""
    queries = [
        (value, mode) for value in collect_values(analysis.document) for mode in (False, True)
    ]
    query_order = random.sample(queries, len(queries)) if random else queries
    facts = {query: analysis.get_fact(*query) for query in query_order}
    return [facts[query] for query in queries]


@pytest.mark.parametrize("seed", range(20))
def test_facts_do_not_depend_on_query_order(seed):
    text = generate_program(seed).text
    assert query_facts(Analysis(Document(text)), Random(seed)) == query_facts(
        Analysis(Document(text))
    )
