"""Ops with equal slices share query results, and no diagnostic changes because of that."""

import random
from itertools import chain

import pytest

from mlir_lens.analysis.ide.diagnostics.driver import compute_diagnostics
from mlir_lens.analysis.ide.diagnostics.store import DiagnosticStore
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.analysis.session.slices import SliceIndex
from mlir_lens.parser import Document, Span
from tests.analysis.ide.diagnostics.test_store import check_random_edits, update_store

CODES = {"out-of-bounds", "empty-loop", "fold-min-max", "certain-overflow", "simplify-map"}

# The first alternative of each line is the most frequent, so most functions differ in few lines.
LINE_ALTERNATIVES = [
    [
        "func.func @f{n}(%a: index, %b: index, %flag: i1, %m: memref<64xf32>) {{",
        "func.func private @f{n}(%a: index, %b: index, %flag: i1, %m: memref<64xf32>) {{",
        "tt.func @f{n}(%a: index, %b: index, %flag: i1, %m: memref<64xf32>) {{",
    ],
    ["  %c0 = arith.constant 0 : index", "  %c0 = arith.constant 64 : index"],
    ["  %c8 = arith.constant 8 : index", "  %c8 = arith.constant 0 : index"],
    ["  %size = arith.constant 64 : index", "  %size = arith.constant 68 : index"],
    [
        '  %x = "test.get"() : () -> index',
        "  %x = arith.muli %a, %c8 : index",
        "  %x = gpu.thread_id x",
    ],
    [
        '  %y = "test.read"() : () -> index',
        "  %y = arith.muli %a, %c8 : index",
        '  %y = "test.get"() : () -> index',
    ],
    ["  %huge = arith.constant 4611686018427387904 : index"],
    ["  %small = arith.cmpi slt, %a, %c8 : index"],
    ["  // No assertion.", '  cf.assert %small, "small"'],
    [
        "  scf.for %i = %c0 to %size step %c8 {{",
        "  scf.for %i = %c0 to %x step %c8 {{",
        "  scf.for %i = %x to %x step %c8 {{",
        "  scf.for %i = %x to %y step %c8 {{",
        "  affine.for %i = 0 to %size step 8 {{",
    ],
    ["    scf.for %j = %c0 to %c8 step %c8 {{", "    scf.if %small {{", "    test.region {{"],
    ["      // No exit.", "      test.exit", '      cf.assert %small, "small"'],
    [f"      %tile = affine.min #tile(%i)[{bound}]" for bound in ("%size", "%x", "%a")],
    [
        f"      %d = affine.apply #difference({operands})"
        for operands in ("%x, %y", "%x, %x", "%a, %b", "%a, %a", "%i, %c0")
    ],
    ["      %k = arith.addi %i, %tile : index", "      %k = arith.addi %i, %d : index"],
    [f"      %r = arith.muli %size, {factor} overflow<nsw> : index" for factor in ("%i", "%huge")],
    ["      %v = memref.load %m[%k] : memref<64xf32>"],
    ["    }}"],
    ["  }}"],
    ["  return"],
    ["}}"],
]


def generate_section(rng, function_count, mutation_rate=0.12, tile_size=8):
    lines = [
        f"#tile = affine_map<(d0)[s0] -> (s0 - d0, {tile_size})>",
        "#difference = affine_map<(d0, d1) -> (d0 - d1)>",
    ]
    for n in range(function_count):
        for alternatives in LINE_ALTERNATIVES:
            line = rng.choice(alternatives) if rng.random() < mutation_rate else alternatives[0]
            lines.append(line.format(n=n))
    return "\n".join(lines) + "\n"


def compute_all_diagnostics(analysis):
    return list(chain(*compute_diagnostics(analysis)))


@pytest.mark.parametrize("seed", range(3))
def test_reuse_changes_no_diagnostic(monkeypatch, seed):
    rng = random.Random(seed)
    text = "// -----\n".join(generate_section(rng, 50, 0.25, tile_size) for tile_size in (8, 16))
    actual = compute_all_diagnostics(Analysis(Document(text)))
    monkeypatch.setattr(SliceIndex, "get_slice_number", lambda *arguments: None)
    assert actual == compute_all_diagnostics(Analysis(Document(text)))
    assert {each.code for each in actual} >= CODES


@pytest.mark.parametrize("seed", range(3))
def test_random_edits_of_similar_functions(seed):
    check_random_edits(generate_section(random.Random(seed), 4), seed, 25)


def test_equal_functions_solve_no_more_induction_variables():
    def count_solved_loop_nodes(function_count):
        text = generate_section(random.Random(0), function_count, mutation_rate=0)
        # An access that is out of bounds is confirmed on its own nodes.
        analysis = Analysis(Document(text.replace("64xf32", "128xf32")))
        compute_all_diagnostics(analysis)
        graph = analysis.get_graph(analysis.document.sections[0].items[0])
        return sum(node.op.template.name == "scf.for" for node in graph.proved.results)

    assert count_solved_loop_nodes(10) == count_solved_loop_nodes(1) > 0


def build_function(name, *lines):
    return "\n".join((f"func.func @{name}(%n: index) {{", *lines, "return", "}\n"))


def list_findings(text):
    """Return the zero-based line and the code of each diagnostic."""
    diagnostics = compute_all_diagnostics(Analysis(Document(text)))
    return [(each.span.start[0], each.code) for each in diagnostics]


def test_hypothesis_affects_only_its_own_function():
    remainder = "%r = affine.apply affine_map<(d0) -> (d0 mod 8)>(%n)"
    comments = {"f": "", "g": "// mlir-lens: assume[%n:udiv=8]", "h": ""}
    text = "".join(build_function(*each, remainder) for each in comments.items())
    assert list_findings(text) == [(7, "simplify-map")]


def test_assertion_affects_only_its_own_function():
    lines = ["%c0 = arith.constant 0 : index", "%is_zero = arith.cmpi eq, %n, %c0 : index"]
    division = "%r = affine.apply affine_map<(d0) -> (d0 mod 8)>(%n)"
    text = build_function("f", *lines, "", division)
    text += build_function("g", *lines, 'cf.assert %is_zero, "zero"', division)
    assert list_findings(text) == [(11, "simplify-map")]


def test_equal_definitions_differ_from_one_value():
    lines = ['%x = "test.get"() : () -> index', '%y = "test.get"() : () -> index']
    difference = "%r = affine.apply affine_map<(d0, d1) -> (d0 - d1)>({})"
    text = build_function("f", *lines, difference.format("%x, %x"))
    text += build_function("g", *lines, difference.format("%x, %y"))
    assert list_findings(text) == [(3, "simplify-map")]


def test_alias_has_the_value_of_its_own_section():
    function = build_function(
        "f", "%d = affine.apply #divisor(%n)", "%q = arith.divsi %n, %d : index"
    )
    sections = [f"#divisor = affine_map<(d0) -> ({each})>\n{function}" for each in (1, 0)]
    findings = list_findings("// -----\n".join(sections))
    assert [line for line, code in findings if code == "division-by-zero"] == [10]


def test_edit_of_a_distant_constant_updates_a_reused_result():
    lines = [
        "%m = memref.alloc() : memref<8xf32>",
        "%base = arith.constant 1 : index",
        "%double = arith.addi %base, %base : index",
        "%index = arith.addi %double, %double : index",
        "%first = memref.load %m[%index] : memref<8xf32>",
        "%second = memref.load %m[%index] : memref<8xf32>",
    ]
    text = build_function("f", *lines) + build_function("g", *lines)
    store = DiagnosticStore(Analysis(Document(text)))
    assert update_store(store) == []
    column = lines[1].index("1")
    store.analysis.apply_edit(Span((11, column), (11, column + 1)), "2")
    findings = [(each.span.start[0], each.code) for each in update_store(store)]
    assert findings == [(14, "out-of-bounds"), (15, "out-of-bounds")]
