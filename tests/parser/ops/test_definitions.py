"""Named operands, traits and registration of op definitions."""

import pytest

from mlir_lens.parser import Document
from mlir_lens.parser.ops import (
    DEFINITIONS,
    MODELLED_NAMES,
    Trait,
    find_ops_with_trait,
    get_trait_keyword,
    get_traits,
    has_trait,
    parse_op,
    register_ops,
    unregister_ops,
)
from mlir_lens.parser.ops.registry import CANONICAL_NAMES
from mlir_lens.parser.ops.syntax import UNARY
from mlir_lens.parser.ops.value_groups import parse_value_groups

FOR = "%r = scf.for %i = %a to %b step %c iter_args(%x = %d) -> i8 {\n}"
STORE = "memref.store %v, %m[%i, %j] : memref<4x4xi8>"
INSERT_SLICE = "%0 = tensor.insert_slice %s into %t[%i, 0] [%m, %n] [1, 1] : !a into !b"
GENERIC_BRANCH = (
    '"cf.cond_br"(%c, %a)[^x, ^y] {{operandSegmentSizes = array<i32: {}>}} : (i1, i8) -> ()'
)


def get_ops(text):
    return Document(text).sections[0].items


@pytest.mark.parametrize(
    ("text", "group", "expected"),
    [
        (FOR, "step", ["%c"]),
        (FOR, "init", ["%d"]),
        (FOR, "mask", []),
        (STORE, "base", ["%m"]),
        (STORE, "indices", ["%i", "%j"]),
        ("%0 = memref.load %m[] : memref<i8>", "indices", []),
        (INSERT_SLICE, "base", ["%t"]),
        (INSERT_SLICE, "sizes", ["%m", "%n"]),
        (INSERT_SLICE, "strides", []),
        ("%0 = vector.transfer_read %m[%i], %p, %k : !a, !b", "mask", ["%k"]),
        (GENERIC_BRANCH.format("1, 0, 1"), "false_values", ["%a"]),
        (GENERIC_BRANCH.format("0, 1, 1"), "false_values", []),
        ('%0 = "arith.addi"(%a) : (i8) -> i8', "lhs", []),
    ],
)
def test_named_operands(text, group, expected):
    (op,) = get_ops(text)
    assert [op.names[index] for index in parse_op(op).get_operands(group)] == expected


def test_named_operand_types_and_results():
    store, product = map(parse_op, get_ops(f"{STORE}\n%0:2 = arith.mulsi_extended %a, %b : i8"))
    assert store.get_operand_types("base") == ("memref<4x4xi8>",)
    assert list(product.get_result_numbers("high")) == [1]


def test_a_fixed_group_after_a_variadic_one():
    groups = parse_value_groups("first middle* last")
    assert ["abcd"[groups.get_slice(name, 4)] for name in groups.names] == ["a", "bc", "d"]
    assert ["ad"[groups.get_slice(name, 2)] for name in groups.names] == ["a", "", "d"]


def test_definitions_are_consistent():
    for name, definition in DEFINITIONS.items():
        operands = parse_value_groups(definition.operands)
        assert len(operands.variadic) < 2 or definition.has_segments, name
        assert len(parse_value_groups(definition.results).variadic) < 2, name
        assert {group for _, group in definition.mixed_lists} <= set(operands.names), name
        assert set(definition.parents) <= MODELLED_NAMES, name


@pytest.mark.parametrize(
    ("text", "trait", "expected"),
    [
        ("loop.for %i = %a to %b step %c {\n}", Trait.COUNTED_LOOP, True),
        ("scf.for %i = %a {\n}", Trait.COUNTED_LOOP, True),
        ("ub.unreachable", Trait.UNREACHABLE, True),
        ("%0 = linalg.anything %a : i8", Trait.ALWAYS_RETURNS, True),
        ("any.func @f() {\n}", Trait.FUNCTION_LIKE, True),
        ("any.func @f() {\n}", Trait.FUNCTION, False),
        ("%assert = arith.addi %a, %b : i8", Trait.ASSERTION, False),
    ],
)
def test_has_trait(text, trait, expected):
    assert has_trait(get_ops(text)[0], trait) is expected


def test_trait_keywords_occur_in_every_name_with_the_trait():
    for name in (*DEFINITIONS, *CANONICAL_NAMES):
        for trait in get_traits(CANONICAL_NAMES.get(name, name)):
            assert get_trait_keyword(trait) in name, trait


def test_finding_assertions_builds_no_other_template():
    addition, assertion = ops = get_ops('%0 = arith.addi %a, %b : i1\nassert %0, "message"')
    assert find_ops_with_trait(ops, Trait.ASSERTION) == [assertion]
    assert addition._template is None


def test_a_registered_op_is_parsed_and_found_by_trait():
    keyword = get_trait_keyword(Trait.ASSERTION)
    definitions = {"my.check": UNARY.add_traits(Trait.ASSERTION)}
    register_ops(definitions)
    try:
        (op,) = get_ops("%0 = my.check %a : i1")
        assert has_trait(op, Trait.ASSERTION)
        assert op.names[parse_op(op).get_operand("source")] == "%a"
    finally:
        unregister_ops(definitions)
    assert "my.check" not in MODELLED_NAMES
    assert get_trait_keyword(Trait.ASSERTION) == keyword
