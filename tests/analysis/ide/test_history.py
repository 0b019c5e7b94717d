"""A value is followed through the passes of a dump, and never to a different value."""

import pytest

from benchmarks.history import GENERATORS, score_program
from mlir_lens.analysis.ide.history.changes import describe_trace
from mlir_lens.analysis.ide.history.summary import find_value_at
from mlir_lens.analysis.ide.history.tracing import get_tracer
from mlir_lens.analysis.ide.navigation.passes import run_to_completion
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document, get_value_name
from tests.support.tools import require_program


def build_dump(*bodies, when="After"):
    return "".join(
        f"// -----// IR Dump {when} P{number} (p{number}) //----- //\n"
        f"func.func @f(%n: index, %m: memref<?xindex>) {{\n{body}\nreturn\n}}\n"
        for number, body in enumerate(bodies, 1)
    )


def trace_name(text, name):
    """Return the names of the value that is first called `name`, and its changes."""
    analysis = Analysis(Document(text))
    line = next(index for index, each in enumerate(text.splitlines()) if f"{name} =" in each)
    value = find_value_at(analysis.document, (line, text.splitlines()[line].index(f"{name} =")))
    trace = run_to_completion(get_tracer(analysis).trace_value(value))
    changes = [f"{each.pass_name}: {each.text}" for each in describe_trace(analysis, trace)]
    return list(map(get_value_name, trace.values)), changes


APPLY = "%a = affine.apply affine_map<(d0) -> (d0 * 8 + 4)>(%n)"
LOWERED = """%c8 = arith.constant 8 : index
%0 = arith.muli %n, %c8 overflow<nsw> : index
%c4 = arith.constant 4 : index
%b = arith.addi %0, %c4 overflow<nsw> : index"""
LOAD = "memref.load %m[%n] : memref<?xindex>"


@pytest.mark.parametrize("name", ["%a", "%b"])
def test_a_value_is_followed_through_lowering_in_both_directions(name):
    assert trace_name(build_dump("", APPLY, APPLY, LOWERED), name) == (
        ["%a", "%a", "%b"],
        ["P2: introduced: affine.apply, ×8+4", "P4: affine.apply -> arith.addi"],
    )


def test_in_a_before_dump_the_earlier_banner_names_the_pass():
    _, changes = trace_name(build_dump(APPLY, LOWERED, when="Before"), "%a")
    assert changes[1:] == ["P1: affine.apply -> arith.addi"]


def test_other_functions_and_their_sections_are_skipped():
    text = build_dump(APPLY) + build_dump(APPLY).replace("@f", "@g") + build_dump(LOWERED)
    assert trace_name(text, "%a")[0] == ["%a", "%b"]


def test_a_dropped_assumption_is_the_pass_that_loses_the_fact():
    use = "%a = arith.maxui %0, %0 : index\ntest.use %a"
    cast = "%0 = test.source : index"
    assumed = "%s = test.source : index\n%0 = util.assume.int %s<udiv = 64> : index"
    _, changes = trace_name(build_dump(f"{assumed}\n{use}", f"{cast}\n{use}"), "%a")
    assert changes[1:] == ["P2: ×64 -> nothing known"]


def test_a_removed_value_is_not_matched_with_another_of_its_op():
    names, changes = trace_name(build_dump(APPLY, APPLY.replace("+ 4", "+ 5")), "%a")
    assert (names, changes[1:]) == (["%a"], ["P2: not followed further: removed or rewritten"])


def test_equal_loads_are_told_apart_by_their_uses():
    before = f"%a = {LOAD}\ntest.first %a\n%b = {LOAD}\ntest.second %b"
    assert trace_name(build_dump(before, f"%c = {LOAD}\ntest.second %c"), "%b")[0] == ["%b", "%c"]
    assert trace_name(build_dump(before, f"%c = {LOAD}\ntest.second %c"), "%a")[0] == ["%a"]


def test_indistinguishable_loads_stop_the_trace():
    _, changes = trace_name(build_dump(f"%a = {LOAD}", f"%b = {LOAD}\n%c = {LOAD}"), "%a")
    assert changes[1:] == ["P2: not followed further: the match is uncertain"]


def test_a_location_decides_between_equal_ops():
    first, second = (f'{LOAD} loc("k.py":{line}:1)' for line in (1, 2))
    text = build_dump(f"%a = {first}\n%b = {second}", f"%a = {second}\n%b = {first}")
    assert trace_name(text, "%a")[0] == ["%a", "%b"]


def test_a_loop_variable_is_followed_to_its_block_argument():
    constants = "%c0 = arith.constant 0 : index\n%c4 = arith.constant 4 : index\n"
    lowered = """cf.br ^bb1(%c0 : index)
    ^bb1(%j: index):
    %more = arith.cmpi slt, %j, %n : index
    cf.cond_br %more, ^bb2, ^bb3
    ^bb2:
    %next = arith.addi %j, %c4 : index
    cf.br ^bb1(%next : index)
    ^bb3:"""
    text = build_dump(constants + "scf.for %i = %c0 to %n step %c4 {\n}", constants + lowered)
    assert trace_name(text, "%i")[0] == ["%i", "%j"]


def test_random_index_code_is_followed_to_its_own_locations():
    require_program("mlir-opt-22")
    counts = score_program(GENERATORS["Index code"](1)) + score_program(GENERATORS["Index code"](2))
    assert counts["followed"] >= 0.8 * counts.total() > 0
    assert counts["mismatched"] <= 0.05 * counts.total()
