import pytest

from mlir_lens.analysis.ide.explain.wording import format_number
from tests.analysis.assertions import hover_at, in_function

_TILE = "affine_map<(d0)[s0] -> (s0 - d0, 16)>"


def check_hover(body, summary, *reasons):
    """Assert that the hover in `body` has exactly `summary`, and includes `reasons` in order."""
    hover = hover_at(in_function(body))
    assert " ".join(hover.summary) == summary
    assert [text for text, _ in hover.reasons if text in reasons] == list(reasons)
    return hover


def test_names_where_alignment_is_lost():
    body = """
        %row = arith.muli %n, %c64 : index
        %col = arith.muli %m, %c4 : index
        %o‸ff = arith.addi %row, %col : index
    """
    hover = check_hover(
        body,
        "A multiple of 4.",
        "It is `%row + %col`, where `%row` is a multiple of 64",
        "`%col` is a multiple of 4: it is `%m * 4`",
        "Nothing is known of `%m`: it is an unconstrained argument of `@f`",
    )
    assert hover.code == "%off : index\n%off = %n * 64 + %m * 4"
    assert [line - hover.span.start[0] for _, line in hover.reasons[:2]] == [0, -1]


def test_names_an_op_that_is_not_modelled():
    check_hover(
        '%u = "my.op"() : () -> index\n‸%v = arith.addi %u, %c4 : index',
        "Nothing is known.",
        "Nothing is known of `%u`: `my.op` is not modelled",
    )


def test_an_assumed_fact_shows_its_assumption_and_a_suggestion():
    check_hover(
        "‸%w = arith.muli %n, %c12 : index",
        "A multiple of 4. Assuming that `index` arithmetic does not overflow: a multiple of 12.",
        "It is `%n * 12`, and the multiplication may wrap without `overflow<nsw>`, "
        "which loses the divisor 12",
        "To prove it, add `overflow<nsw>` to `%w`, or bound its operands",
    )
    hover = hover_at(in_function("‸%a = util.assume.int %n<udiv = 3> : index"))
    assert "Assuming that a value with `udiv` is not negative" in hover.summary[1]
    assert hover.reasons[-1].text == "To prove it, give `%a` a `umax` below 2^63"


def test_a_partial_tile_suggests_an_alignment():
    check_hover(
        f"scf.for %i = %c0 to %n step %c16 {{\n‸%t = affine.min {_TILE}(%i)[%n]\n}}",
        "From 1 to 16. Always 16 if `%n` is a multiple of 16.",
        "`%n - %i` may be the minimum: it is at least 1",
        "`16` may be the minimum",
    )


def test_an_insufficient_alignment_is_not_suggested():
    check_hover(
        f"scf.for %i = %c0 to %m step %c16 {{\n‸%t = affine.min {_TILE}(%i)[%n]\n}}", "At most 16."
    )


def test_a_constant_extent_names_its_partial_tile():
    check_hover(
        f"scf.for %i = %c0 to %c100 step %c16 {{\n‸%t = affine.min {_TILE}(%i)[%c100]\n}}",
        "A multiple of 4: 4 or 16. "
        "The extent is 4 more than a multiple of 16, so its last tile is partial.",
    )


def test_a_full_tile_shows_which_result_is_selected():
    check_hover(
        f"scf.for %i = %c0 to %c64 step %c16 {{\n‸%t = affine.min {_TILE}(%i)[%c64]\n}}",
        "Always 16.",
        "`64 - %i` never decides the result: it is a multiple of 16, from 16 to 64",
        "`16` is always the minimum",
    )


@pytest.mark.parametrize(
    ("op", "noun"),
    [
        ("affine.min affine_map<(d0) -> (d0, 16)>(%n)", "minimum"),
        ("affine.max affine_map<(d0) -> (d0, 16)>(%n)", "maximum"),
    ],
)
def test_a_result_is_called_a_minimum_or_a_maximum(op, noun):
    reasons = hover_at(in_function(f"‸%t = {op}")).reasons
    assert reasons[0].text == f"`%n` may be the {noun}: it is unknown"


def test_a_use_under_a_guard_shows_the_narrower_fact():
    body = """
        %small = arith.cmpi ult, %n, %c100 : index
        scf.if %small {
          "my.use"(‸%n) : (index) -> ()
        }
    """
    hover = check_hover(body, "Here: from 0 to 99. Elsewhere: nothing is known.")
    assert hover.reasons[0].line == hover.span.start[0] - 1


def test_unreachable_values_get_no_fact():
    check_hover("scf.for ‸%i = %c8 to %c0 step %c1 {}", "Unreachable: `%i` is never computed.")


def test_sub_expression_of_an_inline_map():
    body = """
        %r = arith.remui %n, %c8 : index
        %a = affine.apply affine_map<(d0)[s0] -> (d0 ‸* 4 + s0)>(%r)[%m]
    """
    hover = check_hover(body, "A multiple of 4, from 0 to 28.", "`d0` is `%r`: from 0 to 7")
    assert hover.code == "d0 * 4"


def test_sub_expression_of_a_map_alias():
    use = in_function("%a = affine.apply #map(%c3)")
    hover = hover_at(f"#map = affine_map<(d0) -> (d0 ‸* 4)>\n{use}")
    assert hover.summary == ["A multiple of 4, for all operand values."]
    assert [text for text, _ in hover.reasons] == ["As `3 * 4`, it is always 12"]


def test_a_long_chain_is_truncated_and_ends_at_its_root_cause():
    chain = "".join(f"%v{k + 1} = arith.addi %v{k}, %c4 : index\n" for k in range(12))
    hover = hover_at(in_function(f"%v0 = arith.muli %n, %c4 : index\n{chain}my.use ‸%v12"))
    assert len(hover.reasons) == 5
    assert hover.reasons[-1].text.endswith("`%n`: it is an unconstrained argument of `@f`")


def test_other_values_show_their_type_where_it_is_certain():
    assert hover_at(in_function("‸%f = arith.constant 1.0 : f32"))[1:] == ("%f : f32", [], [])
    assert hover_at(in_function("‸%f = my.op %n"))[1:] == ("%f", [], [])
    assert hover_at(in_function("%f = my.‸op %n")) is None


@pytest.mark.parametrize(
    ("value", "text"),
    [(4096, "4096"), (2**53 - 1, "2^53 - 1"), (-(2**31) + 4, "-2^31 + 4"), (10**9, "1000000000")],
)
def test_limits_are_written_as_powers(value, text):
    assert format_number(value) == text


def test_a_large_upper_bound_is_not_a_tile_size():
    check_hover(
        "‸%t = affine.min affine_map<(d0) -> (d0 * 12, 2147483647)>(%n)",
        "At most 2^31 - 1.",
        "`2147483647` may be the minimum",
    )


def test_a_range_is_followed_through_a_loop_bound():
    check_hover(
        "%u = arith.remui %n, %c8 : index\nscf.for ‸%i = %c0 to %u step %c1 {}",
        "From 0 to 6.",
        "It iterates from 0 up to `%u` with step 1",
        "`%u` is from 0 to 7: it is `arith.remui` of `%n` and 8",
    )


def test_delinearize_and_linearize_are_explained_as_expressions():
    check_hover(
        "%r:2 = affine.delinearize_index %n into (8) : index, index\nmy.use ‸%r#1",
        "From 0 to 7.",
        "It is `%n mod 8`",
    )
    check_hover(
        "‸%l = affine.linearize_index disjoint [%n, %m] by (8) : index",
        "Nothing is known.",
        "It is `%n * 8 + %m`, where `%m` is from 0 to 7 here",
    )
