"""The facts of masks, and the relations between lanes."""

import random
import subprocess
from itertools import product

import pytest

from mlir_lens.analysis.checks.masks import MaskKind, classify_access_mask, classify_mask_value
from mlir_lens.analysis.ide.hover import explain_definition
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document, Span, get_defined_values, get_value_name
from tests.analysis.assertions import check_body, hover_at, in_function
from tests.analysis.dialects.lane_programs import LaneProgram, get_lanes
from tests.support.tools import require_program

# `check_body` prints an `i1` as signed: true is -1.
CASES = {
    "create_mask": """
        %full = vector.create_mask %c4, %c100 : vector<4x8xi1>  // %full is -1
        %part = vector.create_mask %c3, %c8 : vector<4x8xi1>  // %part is unknown
        %none = vector.create_mask %n, %c0 : vector<4x8xi1>  // %none is 0
        %unit = vector.create_mask %c1 : vector<i1>  // %unit is -1
    """,
    "constant_mask": """
        %full = vector.constant_mask [4, 8] : vector<4x[8]xi1>  // %full is -1
        %part = vector.constant_mask [4, 7] : vector<4x8xi1>  // %part is unknown
        %none = vector.constant_mask [0] : vector<[8]xi1>  // %none is 0
    """,
    "scalable": """
        %scale = vector.vscale
        %lanes = arith.muli %scale, %c4 overflow<nsw> : index
        %full = vector.create_mask %lanes : vector<[4]xi1>  // %full is -1
        %half = vector.create_mask %lanes : vector<[8]xi1>  // %half is unknown
        %fixed = vector.create_mask %c100 : vector<[4]xi1>  // %fixed is unknown
    """,
    "extracts": """
        %mask = vector.create_mask %c2, %c8 : vector<4x8xi1>
        %set = vector.extract %mask[1] : vector<8xi1> from vector<4x8xi1>  // %set is -1
        %unset = vector.extract %mask[2] : vector<8xi1> from vector<4x8xi1>  // %unset is 0
        scf.for %i = %c0 to %c2 step %c1 {
          %row = vector.extract %mask[%i] : vector<8xi1> from vector<4x8xi1>  // %row is -1
        }
        %any = vector.extract %mask[%n] : vector<8xi1> from vector<4x8xi1>  // %any is unknown
    """,
    "inserted rows": """
        %zero = arith.constant dense<false> : vector<2x8xi1>
        %row = vector.create_mask %c8 : vector<8xi1>
        %one = vector.insert %row, %zero [0] : vector<8xi1> into vector<2x8xi1>  // %one is unknown
        %two = vector.insert %row, %one [1] : vector<8xi1> into vector<2x8xi1>  // %two is -1
        %same = vector.insert %row, %one [0] : vector<8xi1> into vector<2x8xi1> // %same is unknown
        %back = vector.extract %one[0] : vector<8xi1> from vector<2x8xi1>  // %back is -1
    """,
    "relations through broadcasts": """
        %end = affine.apply affine_map<()[s0] -> (s0 * 4)>()[%n]
        %step = vector.step : vector<4xindex>
        %ends = vector.broadcast %end : index to vector<4x4xindex>
        scf.for %i = %c0 to %end step %c4 {
          %first = vector.broadcast %i : index to vector<4xindex>
          %at = arith.addi %first, %step : vector<4xindex>
          %rows = vector.broadcast %at : vector<4xindex> to vector<4x4xindex>
          %columns = vector.transpose %rows, [1, 0] : vector<4x4xindex> to vector<4x4xindex>
          %inside = arith.cmpi slt, %columns, %ends : vector<4x4xindex>  // %inside is -1
          %distance = arith.subi %rows, %columns : vector<4x4xindex>  // %distance is -3..3
        }
    """,
    "lowered to llvm": """
        %zero = llvm.mlir.constant(0 : i32) : i32
        %four = llvm.mlir.constant(4 : i32) : i32
        %poison = llvm.mlir.poison : vector<4xi32>
        %step = llvm.mlir.constant(dense<[0, 1, 2, 3]> : vector<4xi32>) : vector<4xi32>
        %bound = llvm.intr.smax(%x, %four) : (i32, i32) -> i32
        %lane = llvm.insertelement %bound, %poison[%zero : i32] : vector<4xi32>
        %splat = llvm.shufflevector %lane, %poison [0, 0, 0, 0] : vector<4xi32>
        %mask = llvm.icmp "sgt" %splat, %step : vector<4xi32>  // %mask is -1
        %other = llvm.shufflevector %lane, %poison [0, 1, 0, 0] : vector<4xi32> // %other is unknown
    """,
}


@pytest.mark.parametrize("body", CASES.values(), ids=CASES)
def test_facts(body):
    check_body(body)


def test_an_access_combines_its_mask_with_its_guard_and_its_parent():
    access = "vector.transfer_write %v, %buffer[%c0]{} : vector<8xf32>, memref<?xf32>"
    body = f"""
        %mask = vector.create_mask %n : vector<8xi1>
        %none = vector.constant_mask [0] : vector<8xi1>
        %fits = arith.cmpi sge, %n, %c8 : index
        {access.format("")}
        {access.format(", %mask")}
        scf.if %fits {{ {access.format(", %mask")} }}
        vector.mask %none {{ {access.format("")} }} : vector<8xi1>
    """
    text = in_function(body, "%n: index, %v: vector<8xf32>, %buffer: memref<?xf32>")
    analysis = Analysis(Document(text))
    ops = [op for op in analysis.document.sections[0].walk_ops() if "transfer" in op.source]
    kinds = [classify_access_mask(analysis, op) for op in ops]
    assert kinds == ["none", "partial", "all-true", "all-false"]


def test_an_edit_of_a_bound_updates_an_extract_behind_insertions():
    body = """
        %size = arith.constant 8 : index
        %rows = vector.create_mask %c1, %size : vector<2x8xi1>
        %row = vector.extract %rows[0] : vector<8xi1> from vector<2x8xi1>
        %one = vector.insert %row, %rows [0] : vector<8xi1> into vector<2x8xi1>
        %two = vector.insert %row, %one [1] : vector<8xi1> into vector<2x8xi1>
    """
    analysis = Analysis(Document(in_function(body)))

    def edit_and_get_value(old, new):
        lines = analysis.document.text.split("\n")
        line = next(number for number, text in enumerate(lines) if old in text)
        column = lines[line].index(old)
        analysis.apply_edit(Span((line, column), (line, column + len(old))), new)
        (op,) = (op for op in analysis.document.sections[0].walk_ops() if "%two" in op.source)
        return analysis.get_fact((op, 0, 0)).unsigned.value

    assert edit_and_get_value("%two", "%two") == 1
    assert edit_and_get_value("%size = arith.constant 8", "%size = arith.constant 7") is None
    assert edit_and_get_value("%size = arith.constant 7", "%size = arith.constant 9") == 1
    assert edit_and_get_value("%rows [0]", "%rows [1]") is None


def test_the_hover_gives_each_dimension_and_the_condition_for_all_lanes():
    body = """
        scf.for %i = %c0 to %n step %c8 {
          %size = affine.min affine_map<(d0)[s0] -> (s0 - d0, 8)>(%i)[%n]
          %‸mask = vector.create_mask %c4, %size : vector<4x8xi1>
        }
    """
    hover = hover_at(in_function(body))
    assert hover.summary == [
        "Some lanes may be unset.",
        "All lanes are set if `%n` is a multiple of 8.",
    ]
    assert [reason.text for reason in hover.reasons[:2]] == [
        "Dimension 0: all 4 lanes set",
        "Dimension 1: 1 to 8 of 8 lanes set, from `%size`",
    ]


@pytest.mark.parametrize(
    ("mask", "summary", "reason"),
    [
        ("%c8 : vector<8xi1>", ["Always true: all lanes are set."], "all 8 lanes set"),
        ("%c0 : vector<8xi1>", ["Always false: no lane is set."], "0 of 8 lanes set"),
        ("%c3 : vector<8xi1>", ["It never sets all lanes."], "3 of 8 lanes set"),
        (
            "%n : vector<[4]xi1>",
            ["Some lanes may be unset.", "All lanes are set if `%n` is at least 4 x vscale."],
            "any number of 4 x vscale lanes set, from `%n`",
        ),
    ],
)
def test_the_hover_counts_lanes(mask, summary, reason):
    hover = hover_at(in_function(f"%‸mask = vector.create_mask {mask}"))
    assert (hover.summary, hover.reasons[0].text) == (summary, f"Dimension 0: {reason}")


def test_a_scalar_comparison_is_not_described_as_a_mask():
    hover = hover_at(in_function("%‸less = arith.cmpi slt, %c1, %c2 : index"))
    assert hover.summary == ["Always true."]


def check_lane_program(seed):
    """Check each fact and mask kind against every lane. Return the number of decided masks."""
    program = LaneProgram(random.Random(seed), 40)
    analysis = Analysis(Document(program.text))
    ops = analysis.document.sections[0].walk_ops()
    values = {get_value_name(value): value for op in ops for value in get_defined_values(op)}
    decided_count = 0
    for each in program.values:
        points = product(product((-128, -1, 0, 1, 2, 3, 5), repeat=2), get_lanes(each.shape))
        actual = {each.evaluate(*point) for point in points}
        value = values[each.name]
        fact = analysis.get_fact(value).get_interval(each.element != "i1")
        assert all(map(fact.contains_value, actual)), (each.name, program.text)
        if each.element == "i1":
            kind = classify_mask_value(analysis, value, value[0])
            possible = {MaskKind.ALL_TRUE: {1}, MaskKind.ALL_FALSE: {0}}.get(kind, {0, 1})
            assert actual <= possible, (each.name, program.text)
            assert explain_definition(analysis, value).summary
            decided_count += len(possible) == 1
    return decided_count


def test_facts_hold_in_every_lane_of_random_programs():
    assert sum(map(check_lane_program, range(60))) > 100


def test_the_random_programs_are_valid():
    text = "\n// -----\n".join(LaneProgram(random.Random(seed), 40).text for seed in range(20))
    command = [require_program("mlir-opt-22"), "--split-input-file"]
    subprocess.run(command, input=text.encode(), check=True, capture_output=True)
