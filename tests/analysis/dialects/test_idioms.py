"""Op sequences that give more precise facts than their ops do individually."""

import subprocess

import pytest

from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document
from tests.analysis.assertions import check_body, format_range, hover_at, in_function
from tests.support.soundness import collect_values
from tests.support.tools import require_program


@pytest.mark.parametrize(
    ("expression", "expected"),
    [("d0 floordiv 16", "×4 -12..8"), ("d0 ceildiv 16", "×4 -12..8"), ("d0 mod 96", "×32 0..64")],
)
def test_a_division_keeps_its_fact_through_lower_affine(expression, expected):
    text = in_function(f"""
        %small = arith.remsi %n, %c4 : index
        %signed = arith.minsi %small, %c2 : index
        %v = arith.muli %signed, %c64 : index
        %r = affine.apply affine_map<(d0) -> ({expression})>(%v)
    """)
    lowered = subprocess.check_output(
        [require_program("mlir-opt-22"), "--lower-affine"], input=text.encode()
    )
    for form in text, lowered.decode():
        analysis = Analysis(Document(form))
        assert format_range(analysis.get_fact(collect_values(analysis.document)[-1])) == expected


LOWERED_CEILDIV = """
    %low = arith.cmpi sle, %v, %c0 : index
    %negated = arith.subi %c0, %v : index
    %less = arith.subi %v, %c1 : index
    %dividend = arith.select %low, %negated, %less : index
    %q = arith.divsi %dividend, %c16 : index
    %down = arith.subi %c0, %q : index
    %up = arith.addi %q, %c1 : index
    %tiles = arith.select %low, %down, %up : index"""


def test_a_lowered_ceildiv_still_bounds_the_last_tile():
    check_body(f"""
    %v = arith.maxsi %n, %c0 : index{LOWERED_CEILDIV}
    scf.for %i = %c0 to %tiles step %c1 {{
      %size = affine.min affine_map<(d0, d1) -> (d1 - d0 * 16, 16)>(%i, %v)  // %size is 1..16
    }}""")


def test_a_lowered_ceildiv_of_the_most_negative_value_is_positive():
    check_body(f"""
    %v = arith.minsi %n, %c0 : index{LOWERED_CEILDIV}
    %positive = arith.cmpi sgt, %tiles, %c0 : index  // %positive is unknown""")


def test_hover_names_the_lowered_division():
    body = "\n    %v = arith.muli %n, %c64 : index" + LOWERED_CEILDIV.replace("%tiles", "%ti‸les")
    assert "`%v ceildiv 16`, lowered" in hover_at(in_function(body)).reasons[0].text


def test_value_minus_its_remainder():
    check_body("""
        %r = arith.remsi %n, %c12 : index
        %whole = arith.subi %n, %r : index  // %whole is ×12
        %other = arith.subi %m, %r : index  // %other is unknown
        %q = arith.divsi %n, %c12 : index
        %back = arith.muli %q, %c12 : index
        %rest = arith.subi %n, %back : index  // %rest is -11..11
        %far = arith.muli %q, %c16 : index
        %gap = arith.subi %n, %far : index  // %gap is unknown
    """)


def test_an_arm_of_a_select_is_recomputed_under_the_condition():
    check_body("""
        %r = arith.remsi %n, %c16 : index
        %negative = arith.cmpi slt, %r, %c0 : index
        %negated = arith.subi %c0, %r : index
        %size = arith.select %negative, %negated, %r : index  // %size is 0..15
    """)


def test_guard_narrows_through_a_constant_left_operand():
    check_body("""
        %low = arith.andi %c3, %n : index
        %aligned = arith.cmpi eq, %c0, %low : index
        scf.if %aligned {
          %v = arith.addi %n, %c0 : index  // %v is ×4
        }
    """)


def test_conditionally_incremented_counter():
    check_body("""
        %sum = scf.for %i = %c0 to %c64 step %c1 iter_args(%s = %c0) -> index {  // %sum is 0..64
          %next = scf.if %c -> index {
            %more = arith.addi %s, %c1 : index
            scf.yield %more : index
          } else {
            scf.yield %s : index
          }
          scf.yield %next : index
        }
    """)


def test_sum_incremented_by_inner_loop_and_map():
    check_body("""
        %sum = scf.for %i = %c0 to %c4 step %c1 iter_args(%s = %c0) -> index {  // %sum is 768
          %inner = affine.for %j = 0 to 16 iter_args(%t = %s) -> index {  // %t is ×12 0..756
            %next = affine.apply affine_map<(d0) -> (d0 + 12)>(%t)
            affine.yield %next : index
          }
          scf.yield %inner : index
        }
    """)


def test_a_counter_that_resets():
    check_body("""
        scf.for %i = %c0 to %n step %c1 iter_args(%slot = %c0) -> index {  // %slot is 0..15
          %next = arith.addi %slot, %c1 : index
          %is_past = arith.cmpi eq, %next, %c16 : index
          %wrapped = arith.select %is_past, %c0, %next : index
          scf.yield %wrapped : index
        }
    """)


def test_trip_count_from_related_bounds():
    check_body("""
        %end = affine.apply affine_map<(d0) -> (d0 + 16)>(%n)
        %trips = scf.for %i = %n to %end step %c4 iter_args(%s = %c0) -> index {  // %trips is 4
          %next = arith.addi %s, %c1 : index
          scf.yield %next : index
        }
        scf.for %j = %end to %n step %c4 {  // %j is unreachable
        }
    """)


def test_a_full_tile_in_a_loop_of_branches():
    check_body("""
        %extent = affine.apply affine_map<(d0) -> (d0 * 12)>(%n)
        cf.br ^head(%c0 : index)
        ^head(%i: index):
        %more = arith.cmpi slt, %i, %extent : index
        cf.cond_br %more, ^body, ^exit
        ^body:
        %rest = arith.subi %extent, %i : index
        %size = arith.minsi %rest, %c12 : index  // %size is 12
        %next = arith.addi %i, %c12 : index
        cf.br ^head(%next : index)
        ^exit:
    """)


def test_full_tile_of_symbolic_size_distributed_over_blocks():
    check_body("""
        %id = gpu.block_id x
        %count = gpu.grid_dim x
        %extent = affine.apply affine_map<()[s0, s1] -> (s0 * s1)>()[%n, %m]
        %start = affine.apply affine_map<()[s0, s1] -> (s0 * s1)>()[%id, %m]
        %step = affine.apply affine_map<()[s0, s1] -> (s0 * s1)>()[%count, %m]
        scf.for %i = %start to %extent step %step {
          %size = affine.min affine_map<(d0)[s0, s1] -> (s0 - d0, s1)>(%i)[%extent, %m]
          %short = affine.apply affine_map<(d0)[s0] -> (s0 - d0)>(%size)[%m]  // %short is 0
        }
    """)
