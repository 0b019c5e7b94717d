"""The fixes that remove a mask and set `in_bounds`."""

import pytest

from mlir_lens.analysis.rewrites.fix_all import fix_all
from tests.analysis.rewrites.checks import check_fix_all, get_actions_at_cursor, run_fix_all
from tests.analysis.rewrites.masked_loops import (
    generate_masked_loops,
    is_mask_removed,
    run_functions,
)
from tests.support.runner import get_output
from tests.support.tools import require_program

ARGUMENTS = (
    "%m: memref<?xf32>, %t: tensor<?xf32>, %i: index, %pad: f32, %v: vector<8xf32>,"
    " %offsets: vector<8xindex>"
)
MASK = "%c8 = arith.constant 8 : index\n%mask = vector.create_mask %c8 : vector<8xi1>\n"
TYPES = "memref<?xf32>, vector<8xi1>, vector<8xf32>"
READ = "vector.transfer_read %m[%i], %pad : memref<?xf32>, vector<8xf32>"
WRITE = "vector.transfer_write %v, %t[%i] : vector<8xf32>, tensor<?xf32>"
GATHER = (
    "%r = vector.gather %m[%i] [%offsets], %mask, %v"
    " : memref<?xf32>, vector<8xindex>, vector<8xi1>, vector<8xf32> into vector<8xf32>"
)
LOAD = "%r = vector.load %m[%i] {alignment = 16} : memref<?xf32>, vector<8xf32>"
STORE = "vector.store %v, %m[%i] : memref<?xf32>, vector<8xf32>"

REMOVALS = {
    "transfer_read": (f"%r = {READ.replace('%pad', '%pad, %mask')}", f"%r = {READ}"),
    "transfer_write": (f"%r = {WRITE.replace('[%i]', '[%i], %mask')}", f"%r = {WRITE}"),
    "maskedload": (
        f"%r = vector.maskedload %m[%i], %mask, %v {{alignment = 16}} : {TYPES} into vector<8xf32>",
        LOAD,
    ),
    "maskedstore": (f"vector.maskedstore %m[%i], %mask, %v : {TYPES}", STORE),
    "compressstore": (f"vector.compressstore %m[%i], %mask, %v : {TYPES}", STORE),
    "pass-through": (
        f"%r = vector.mask %mask, %v {{ {READ} }} : vector<8xi1> -> vector<8xf32>  // tail",
        f"%r = {READ}  // tail",
    ),
    "explicit yield": (
        f"""%r = vector.mask %mask {{ // header
  %inner = {WRITE} // write
  vector.yield %inner : tensor<?xf32>
}} : vector<8xi1> -> tensor<?xf32>""",
        f"// header\n%r = {WRITE} // write",
    ),
    "gather": (GATHER, f"%mask = arith.constant dense<true> : vector<8xi1>\n{GATHER}"),
}


def build_function(body, arguments=ARGUMENTS):
    return f"func.func @f({arguments}) {{\n{body}\nreturn\n}}\n"


@pytest.mark.parametrize(("before", "after"), REMOVALS.values(), ids=REMOVALS)
def test_an_all_true_mask_is_removed(before, after):
    check_fix_all(build_function(MASK + before), build_function(after))
    crlf_text = build_function(MASK + before).replace("\n", "\r\n")
    assert run_fix_all(crlf_text) == build_function(after).replace("\n", "\r\n")


@pytest.mark.parametrize("before", [before for before, _ in REMOVALS.values()], ids=REMOVALS)
def test_a_partial_mask_is_kept(before):
    check_fix_all(build_function(MASK.replace("constant 8", "constant 7") + before))


@pytest.mark.parametrize(
    "command",
    [("mlir-opt-22", "--mlir-print-op-generic", "--mlir-print-debuginfo"), ("iree-opt",)],
    ids=["generic", "MLIR 24"],
)
def test_other_spellings_give_the_same_result(command):
    def convert_functions(bodies):
        text = "// -----\n".join(map(build_function, bodies))
        generic = [require_program("mlir-opt-22"), "--split-input-file", "--mlir-print-op-generic"]
        return get_output([*tool, *command[1:]], get_output(generic, text))

    tool = [require_program(command[0]), "--split-input-file"]
    before = convert_functions(MASK + before for before, _ in REMOVALS.values())
    after = convert_functions(after for _, after in REMOVALS.values())
    assert get_output(tool, run_fix_all(before)) == get_output(tool, after)


@pytest.mark.parametrize(
    "memref", ["memref<?xf32, strided<[2]>>", "memref<?xf32, strided<[?]>>", "memref<f32>"]
)
def test_a_load_that_would_not_verify_is_not_created(memref):
    load = f"%r = vector.maskedload %m[{'%i' * ('?' in memref)}], %mask, %v"
    body = f"{MASK}{load} : {memref}, vector<8xi1>, vector<8xf32> into vector<8xf32>"
    check_fix_all(build_function(body, f"%m: {memref}, %i: index, %v: vector<8xf32>"))


def test_a_scalable_size_that_may_wrap_gives_an_assumed_fix():
    body = """%c4 = arith.constant 4 : index
%scale = vector.vscale
%lanes = arith.muli %scale, %c4 : index
%mask = vector.create_mask %lanes : vector<[4]xi1>
%r = vector.transfer_read %m[%i], %pad, ‸%mask : memref<?xf32>, vector<[4]xf32>"""
    (fix,) = get_actions_at_cursor(build_function(body))[1]
    assert (fix.code, fix.is_assumed) == ("remove-mask", True)


@pytest.mark.parametrize(
    ("source", "vector", "index", "before", "after"),
    [
        ("4x16", "4x8", 8, "", " {in_bounds = [true, true]}"),
        ("4x16", "4x8", 9, "", " {in_bounds = [true, false]}"),
        ("4x16", "8", -1, "", ""),
        ("4x16", "[8]", 0, "", ""),
        ("?x16", "4x8", 0, " {in_bounds = [false, false]}", " {in_bounds = [false, true]}"),
        ("4x16", "8", 0, " {test.a}", " {in_bounds = [true], test.a}"),
        ("4x16", "8x5", 0, " {MAP(d1, d0)}", " {in_bounds = [true, false], MAP(d1, d0)}"),
        ("4x16", "99x8", 0, " {MAP(0, d1)}", " {in_bounds = [true, true], MAP(0, d1)}"),
        ("4x16", "99x8", 9, " {MAP(0, d1)}", " {MAP(0, d1)}"),
    ],
)
def test_in_bounds_is_set_where_it_is_proved(source, vector, index, before, after):
    def build_read(attributes):
        attributes = attributes.replace("MAP", "permutation_map = affine_map<(d0, d1) -> ")
        return build_function(
            f"%c0 = arith.constant 0 : index\n%j = arith.constant {index} : index\n"
            f"%r = vector.transfer_read %m[%c0, %j], %pad{attributes.replace(')}', ')>}')}"
            f" : memref<{source}xf32>, vector<{vector}xf32>",
            f"%m: memref<{source}xf32>, %pad: f32",
        )

    check_fix_all(build_read(before), build_read(after))


def test_generated_loops_lose_exactly_their_all_true_masks():
    loops = list(generate_masked_loops(seed=1, count=120))
    fixed_texts = [fix_all(loop.text).text for loop in loops]
    assert list(map(is_mask_removed, fixed_texts)) == [loop.is_all_true for loop in loops]
    transfers = [pair for pair in zip(loops, fixed_texts, strict=True) if "transfer" in pair[1]]
    assert {(loop.is_all_true, "in_bounds" in text) for loop, text in transfers} == {
        (True, True),
        (False, False),
    }
    assert run_functions(fixed_texts) == run_functions([loop.text for loop in loops])
