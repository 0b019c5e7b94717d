"""Syntax that the installed MLIR cannot verify: older, newer, incomplete and very large ops."""

import pytest
from hypothesis import given, strategies

from mlir_lens.parser import Document
from mlir_lens.parser.ops import DYNAMIC, AffineKind, Assumption, get_affine_structure, parse_op

from .round_trip import collect_valid_ops
from .test_round_trip import SAMPLES


def get_last_op(text):
    return Document(text).sections[0].items[-1]


def parse_last_op(text):
    return parse_op(get_last_op(text))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("func @f(%a: i32) -> i32 {\n}", "func.func"),
        ("%0 = constant 2 : index", "arith.constant"),
        ("%0 = std.addi %a, %b : i32", "arith.addi"),
        ("%0 = divi_signed %a, %b : i32", "arith.divsi"),
        ('%0 = cmpi "slt", %a, %b : i32', "arith.cmpi"),
        ("loop.for %i = %a to %b step %c {\n}", "scf.for"),
        ("%0 = vector.extract %v[0] : vector<4xi32>", "vector.extract"),
        ("%0 = vector.extractelement %v[%i : i32] : vector<4xi32>", "vector.extractelement"),
        ("%0 = vector.splat %a : vector<4xi32>", "vector.splat"),
        ("%0 = hal.interface.constant.load[0] : i32", "hal.interface.constant.load"),
        ("%0 = tt.splat %a : (i32) -> tensor<4xi32>", "tt.splat"),
        ("%0 = tt.reshape %a allow_reorder : tensor<4xi32> -> tensor<2x2xi32>", "tt.reshape"),
        ("%0 = arith.extui %a nneg : i8 to i32", "arith.extui"),
        ("%0 = memref.alloc() alignment = 64 : memref<4xf32>", "memref.alloc"),
    ],
)
def test_syntax_of_other_versions_is_parsed(text, name):
    parsed = parse_last_op(text)
    assert (parsed.name, parsed.is_parsed, parsed.error) == (name, True, None)


def test_a_map_without_its_keyword():
    op = get_last_op("%0 = affine.min (d0)[s0] -> (1000, d0 + s0) (%a)[%b]")
    assert len(get_affine_structure(op, "map").results) == 2
    assert parse_op(op).operands == (1, 2)


def test_old_segment_sizes():
    parsed = parse_last_op(
        '"cf.cond_br"(%c, %a)[^x, ^y] {operand_segment_sizes = dense<[1, 0, 1]> : vector<3xi32>}'
        " : (i1, i32) -> ()"
    )
    assert parsed.successors == (("^x", ()), ("^y", (1,)))


def test_properties_outside_the_dictionary():
    parsed = parse_last_op(
        "%0 = vector.extract_strided_slice %v offsets = [2], sizes = [4], strides = [1]"
        " : vector<8xi32> to vector<4xi32>"
    )
    assert (parsed.get_integers("offsets"), parsed.get_integers("sizes")) == ((2,), (4,))


def test_triton():
    assert parse_last_op("%0 = tt.get_program_id y : i32").get_integer("axis") == 1
    assert parse_last_op("%0 = tt.get_program_id {axis = 2 : i32} : i32").get_integer("axis") == 2
    parsed = parse_last_op("%0 = tt.make_range {end = 64 : i32, start = 0 : i32} : tensor<64xi32>")
    assert (parsed.get_integer("start"), parsed.get_integer("end")) == (0, 64)
    parsed = parse_last_op(
        "tt.func public @k(%p: i32, %n: i32 {tt.divisibility = 16 : i32} loc(#l)) {\n}"
    )
    assert parsed.argument_divisibility == (None, 16)


def test_values_of_attributes():
    assert parse_last_op("%0 = arith.constant 010 : i32").get_integer("value") == 10
    assert parse_last_op("%0 = arith.constant - 0x10 : i32").get_integer("value") == -16
    assert parse_last_op("%0 = arith.constant 0x7F800000 : f32").result_types == ("f32",)
    assert parse_last_op("%0 = arith.constant 1.0 : f32").get_integers("value") is None
    assert (
        parse_last_op("%0 = arith.constant dense<[1e3, 2]> : vector<2xf32>").get_integers("value")
        is None
    )
    assert parse_last_op("%0 = tensor.extract_slice %t[%i] [4] [1] : !a to !b").get_integers(
        "static_offsets"
    ) == (DYNAMIC,)
    assert parse_last_op(
        "%0 = util.assume.int %a[<umax = -1>, <udiv = 4>] : index"
    ).assumptions == ((Assumption(umax=2**64 - 1), Assumption(udiv=4)),)


def test_offsets_for_edits():
    op = get_last_op("affine.for %i = max #lower(%long)[%name] to 8 {\n}")
    lower, upper = (
        parse_op(op).get_affine_source("lowerBoundMap"),
        parse_op(op).get_affine_source("upperBoundMap"),
    )
    assert op.get_text(lower.start, lower.end) == "#lower"
    assert op.get_text(*lower.operand_list) == "(%long)[%name]"
    assert (upper.kind, upper.text) == (AffineKind.IMPLIED, "() -> (8)")

    op = get_last_op(
        '%r = "affine.min"(%a, %b) <{map = #m}> {x = [1, 2]} : (index, index) -> index'
    )
    parsed = parse_op(op)
    assert op.get_text(*parsed.signature.operands) == "%a, %b"
    assert op.get_text(*parsed.signature.operand_types) == "index, index"
    assert op.get_text(*parsed.dictionary) == "{x = [1, 2]}"
    assert [op.get_text(start, end) for _, start, end in parsed.entries] == [
        "map = #m",
        "x = [1, 2]",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "%0 = arith.addi %a, %b saturate : i32",
        "%0 = arith.addi %a, %b mode = clamp : i32",
        "%0 = arith.addi %a, %b : i32, i64",
        '%0 = "arith.addi"(%a) : (i32) -> i32',
        '%0 = "arith.cmpi"(%a, %b) {predicate = 10} : (i32, i32) -> i1',
        '%0 = "arith.constant"() : () -> i32',
        '"affine.for"(%a) ({\n}) {lower_bound = #l, upper_bound = #u, step = 1} : (index) -> ()',
        '"cf.cond_br"(%c)[^x, ^y] {operandSegmentSizes = array<i32: 1, 1, 0>} : (i1) -> ()',
        '"scf.forall"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0>, staticStep = array<i64: 1>,'
        " staticLowerBound = array<i64: 0>, staticUpperBound = array<i64: -9223372036854775808>}>"
        " ({\n}) : () -> ()",
        "scf.forall (%i, %j) in (4) {\n}",
        "scf.for reversed %i = %a to %b step %c {\n}",
        "%0 = util.assume.int %a<smin = 1> : index",
        "%0 = llvm.mlir.constant(255 : i8) : i32",
        "%0 = br %a : i32",
    ],
)
def test_ambiguous_syntax_is_neither_parsed_nor_an_error(text):
    parsed = parse_last_op(text)
    assert (parsed.is_parsed, parsed.error) == (False, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("%0 = arith.addi %a, %b", "expected ':' before the end of the op"),
        ("%0 = arith.addi %a", "expected ',' before the end of the op"),
        ("%0 = arith.addi %a %b : i32", "expected ',', found a value"),
        ("%0 = arith.addi %a : i32", "expected ',', found ':'"),
        ("%0 = arith.addi %a, : i32", "expected a value, found ':'"),
        ("%0 = arith.addi %a, 4 : i32", "expected a value, found '4'"),
        ("%0 = arith.addi %a, %b i32", "expected ':', found 'i32'"),
        ("%0 = arith.addi %a, %b : inde", "expected a type, found 'inde'"),
        (
            "%0 = arith.cmpi lt, %a, %b : i32",
            "expected a predicate such as 'eq' or 'slt', found 'lt'",
        ),
        ("%0, %1 = arith.addi %a, %b : i32", "expected one name for each result: 1, not 2"),
        ("scf.yield %a, %b : i32", "expected one type for each operand"),
        ('%0 = "any.op"(%a, %b) : (i32) -> i32', "expected one type for each operand"),
        (
            "scf.for %i = %a to %b step %c iter_args(%x = %y) {\n}",
            "expected one result type for each loop-carried value",
        ),
        ("%0 = arith.addi %a, %b, %c : i32", "expected ':', found ','"),
        ("%0 = index.add %a, %b, %c", "expected the end of the op, found ','"),
        ("%0 = affine.apply #map", "expected '(' before the end of the op"),
        ("scf.for %i = %a to %b {\n}", "expected 'step', found a region"),
        ("scf.for %i = %a to %b step %c", "expected a region before the end of the op"),
        ('%0 = "any.op"(%a)', "expected ':' before the end of the op"),
    ],
)
def test_an_incomplete_op_reports_the_expected_token(text, message):
    assert parse_last_op(text).error[0] == message


@pytest.mark.parametrize(
    "text",
    [
        f'%0 = arith.constant dense<"0x{"00" * 1_000_000}"> : tensor<1000000xi8>',
        f"%0 = arith.constant {'9' * 100_000} : i32",
        f"%0 = arith.constant dense<{'[' * 50_000}1.0{']' * 50_000}> : tensor<1xf32>",
        f"%0 = arith.constant 1.0 : {'() -> ' * 50_000}i32",
        f"%0 = arith.constant 1.0 : {'tuple<' * 50_000}i32{'>' * 50_000}",
        f"%0 = affine.apply affine_map<(d0) -> ({'(' * 50_000}d0{')' * 50_000})>(%a)",
        f"%0 = tensor.extract_slice %t[{'9' * 100_000}] [1] [1] : !a to !b",
        f"%0 = any.op {'(' * 50_000}%a : i32{')' * 50_000} : (i32) -> i32",
    ],
    ids=lambda text: text[:40],
)
def test_an_oversized_literal_is_not_decoded(text):
    parsed = parse_last_op(text)
    assert parsed.get_integers("value") is None
    assert len(parsed.result_types) == 1


LINES = [
    op.text.replace("{...}", "{\n}")
    for path in sorted(SAMPLES.iterdir())
    for op in collect_valid_ops(Document(path.read_text()))
]


@given(strategies.data())
def test_a_mutated_op_has_one_type_per_value(data):
    text = data.draw(strategies.sampled_from(LINES))
    start = data.draw(strategies.integers(0, len(text)))
    end = start + data.draw(strategies.integers(0, 12))
    inserted = data.draw(strategies.sampled_from(["", "%x", ",", ":", "()", "[]", "4", "->", "a"]))
    for op in Document(text[:start] + inserted + text[end:]).sections[0].walk_ops():
        parsed = parse_op(op)
        assert len(parsed.operand_types) == len(parsed.operands)
        assert len(parsed.argument_types) == len(parsed.arguments)
        assert not op.template.results or len(parsed.result_types) == len(op.template.results)
