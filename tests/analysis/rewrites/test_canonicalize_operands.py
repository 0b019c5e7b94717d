from .checks import check_fix, check_fix_all, check_no_fix


def test_a_constant_moves_into_the_map():
    check_fix(
        "%r = ‸affine.apply affine_map<(d0, d1) -> (d0 - d1)>(%x, %c2)",
        "%r = affine.apply affine_map<(d0) -> (d0 - 2)>(%x)",
        "Canonicalize operands: (d0) -> (d0 - 2)",
    )


def test_the_other_results_and_names_are_unchanged():
    check_fix(
        "%r = ‸affine.min affine_map<(i, j, k) -> (i, j - k)>(%x, %y, %c2)",
        "%r = affine.min affine_map<(i, j) -> (i, j - 2)>(%x, %y)",
    )


def test_an_unused_operand_is_removed_with_its_brackets():
    check_fix(
        "%r = ‸affine.apply affine_map<(d0)[s0] -> (d0 * 2)>(%x)[%n]",
        "%r = affine.apply affine_map<(d0) -> (d0 * 2)>(%x)",
    )


def test_a_duplicate_operand_is_kept_as_a_symbol():
    check_fix(
        "%r = ‸affine.apply affine_map<(d0, d1)[s0] -> (d0 * s0 + d1)>(%x, %n)[%n]",
        "%r = affine.apply affine_map<(d0)[s0] -> (d0 * s0 + s0)>(%x)[%n]",
    )


def test_two_results_of_one_op_are_not_duplicates():
    check_no_fix("""
        %q:2 = affine.delinearize_index %x into (4) : index, index
        %r = ‸affine.apply affine_map<(d0, d1) -> (d0 - d1)>(%q#0, %q#1)
        """)


def test_a_constant_outside_the_literal_range_is_not_inlined():
    check_no_fix("""
        %least = arith.constant -9223372036854775808 : index
        %r = ‸affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%x, %least)
        """)


def test_a_constant_subscript():
    check_fix(
        "%v = ‸affine.load %m[%c2] : memref<?xindex>", "%v = affine.load %m[2] : memref<?xindex>"
    )


def test_generic_types_and_segment_sizes_are_updated():
    text = """
        %r = "affine.for"({}, %word) <{{lowerBoundMap = affine_map<{}>, step = 1 : index,
            operandSegmentSizes = array<i32: {}, 1>, upperBoundMap = affine_map<{}>}}> ({{
        ^bb0(%i: index, %sum: i32):
          "affine.store"(%x, %m, {}) <{{map = affine_map<{}>}}> : (index, memref<?xindex>, {}) -> ()
          "affine.yield"(%sum) : (i32) -> ()
        }}) : ({}, i32) -> i32
        """
    check_fix_all(
        text.format(
            *("%c2, %n, %c8", "()[s0] -> (s0)", "1, 2", "()[s0, s1] -> (s0 + s1)"),
            *("%c4, %i", "(d0, d1) -> (d1 + d0)", "index, index", "index, index, index"),
        ),
        text.format(
            *("%n", "() -> (2)", "0, 1", "()[s0] -> (s0 + 8)"),
            *("%i", "(d1) -> (d1 + 4)", "index", "index"),
        ),
    )


def test_new_text_does_not_merge_with_adjacent_tokens():
    check_fix_all("affine.for %i=%c2 to%c8 {}", "affine.for %i=2 to 8 {}")
    check_fix_all(
        "#map = affine_map<(d0) -> (d0)>\naffine.for %i=#map(%c2)to#map(%c8)step 2 {}",
        "affine.for %i=2 to 8 step 2 {}",
    )


def test_a_result_that_overflows_is_unchanged():
    check_no_fix("%r = ‸affine.apply affine_map<(d0) -> (d0 * 4611686018427387904)>(%c8)")
