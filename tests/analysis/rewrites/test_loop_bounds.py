"""All the bounds of a loop get one fix."""

from .checks import check_fix, check_no_fix

NEST = "affine.for %i = 0 to 4 {{\n  {}\n}}"


def test_both_bounds_of_a_for_loop():
    check_fix(
        NEST.format(
            "‸affine.for %j = max affine_map<(d0) -> (d0 - 4, 0)>(%i) to min "
            "affine_map<(d0) -> (d0 + 9, 8)>(%i) {}"
        ),
        NEST.format("affine.for %j = 0 to 8 {}"),
        "Fold to 0, and fold to 8",
    )


def test_both_bounds_of_a_generic_loop_share_the_operand_list():
    loop = (
        '"affine.for"({0}) <{{lowerBoundMap = affine_map<{1}>, operandSegmentSizes '
        "= array<i32: {2}, 0>,"
        " step = 1 : index, upperBoundMap = affine_map<{3}>}}> ({{\n  ^bb0(%j: index):\n"
        '    "affine.yield"() : () -> ()\n  }}) : ({4}) -> ()'
    )
    before = loop.format(
        "%i, %i, %n",
        "(d0) -> (d0 - 4, 0)",
        "1, 2",
        "(d0)[s0] -> (d0 + 9, 8, s0)",
        "index, index, index",
    )
    after = loop.format("%n", "() -> (0)", "0, 1", "()[s0] -> (8, s0)", "index")
    check_fix(NEST.format("‸" + before), NEST.format(after))


def test_the_bounds_of_a_parallel_loop():
    loop = "affine.parallel (%j, %k) = ({}, 1) to (min(%i, symbol(%n)), {}) {{}}"
    check_fix(
        NEST.format("‸" + loop.format("max(%i - 4, 0)", "min(%i + 2, %i * 3 + 7)")),
        NEST.format(loop.format("0", "%i + 2")),
        "Fold to 0 and %i + 2",
    )


def test_a_parallel_bound_that_may_be_the_least_stays():
    check_no_fix(NEST.format("‸affine.parallel (%j) = (0) to (min(%i + 2, %i * 3)) {}"))
