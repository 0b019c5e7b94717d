import pytest

from mlir_lens.analysis.ide.explain.causes import find_causes
from mlir_lens.analysis.ide.explain.value_labels import get_environment, is_unknown
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.analysis.session.hypotheses import Hypothesis
from mlir_lens.parser import Document, get_defined_values, get_value_name, walk_ops
from mlir_lens.parser.ops import Assumption
from tests.analysis.assertions import hover_at, in_function
from tests.support.programs.index_code import generate_index_code


def get_reasons(body):
    return [text for text, _ in hover_at(in_function(body)).reasons]


def test_a_divisor_is_traced_to_the_step_of_a_loop():
    assert get_reasons("""
        scf.for %j = %c0 to %n step %c16 {
          %b = arith.muli %n, %c64 overflow<nsw> : index
          ‸%s = arith.addi %b, %j overflow<nsw> : index
        }
    """) == [
        "It is `%b + %j`, where `%b` is a multiple of 64",
        "`%j` is a multiple of 16, at least 0: it iterates from 0 up to `%n` with step 16",
    ]


def test_only_the_selected_arm_is_followed():
    assert get_reasons("""
        %u = arith.index_castui %x : i32 to index
        %b = arith.muli %u, %c4 : index
        %less = arith.cmpi slt, %u, %c0 : index
        ‸%r = arith.select %less, %n, %b : index
    """)[:2] == [
        "It is `%b`, as `%less` is always false",
        "`%b` is a multiple of 4, from 0 to 2^34 - 4: it is `%u * 4`",
    ]


def test_a_constant_summand_is_not_measured_against_a_divisor():
    body = """
        %a = affine.apply affine_map<()[s0] -> ((s0 mod 11) * 3)>()[%n]
        ‸%r = arith.addi %a, %c4 : index
    """
    assert get_reasons(body)[0] == "It is `%a + 4`"


def test_the_chain_of_an_unknown_value_ends_at_an_argument():
    assert (
        get_reasons("""
        %a = affine.apply affine_map<()[s0] -> (s0 * 8)>()[%m]
        %b = arith.addi %a, %c3 : index
        ‸%r = arith.muli %b, %n : index
    """)[-1]
        == "Nothing is known of `%n`: it is an unconstrained argument of `@f`"
    )


def test_a_chain_ends_where_disjoint_bounds_an_index():
    body = "‸%r = affine.linearize_index disjoint [%c0, %n] by (1, 128) : index"
    assert get_reasons(body)[-1].endswith("`%n` is from 0 to 127 here")


def test_a_long_op_name_is_shown_whole():
    name = "iree_tensor_ext.dispatch.workgroup_count_from_slice"
    assert get_reasons(f'‸%r = "{name}"() : () -> index') == [f"`{name}` is not modelled"]


def generate_hypotheses(analysis, cause):
    """Yield hypotheses that each strengthen the fact of `cause`."""
    fact = analysis.get_fact(cause).unsigned
    name, line = get_value_name(cause), cause[0].line
    yield Hypothesis(name, Assumption(udiv=fact.divisor * 2**12), line)
    signed_max = analysis.get_fact(cause).signed.high
    for constant in (fact.low + fact.modulus, fact.low, fact.high, max(signed_max, fact.low)):
        yield Hypothesis(name, Assumption(umin=constant, umax=constant), line)


@pytest.mark.parametrize("seed", range(25))
def test_strengthening_the_blamed_value_improves_the_fact(seed):
    program = generate_index_code(seed)
    analysis = Analysis(Document(program.text))
    ops = walk_ops(analysis.document.sections[0].items)
    checked_count = 0
    for value in (each for op in ops for each in get_defined_values(op)):
        fact = analysis.get_fact(value)
        if fact is None or not fact.signed.modulus or analysis.has_no_value(value):
            continue
        # Several unknown operands limit a fact only together, so the first of them is tested.
        chain = find_causes(analysis, analysis.get_definition(value), for_divisor=False)
        unknown = [each for each in chain if is_unknown(get_environment(analysis, each), each)]
        blamed = unknown[0] if unknown else chain[-1]
        if blamed is chain[0] or blamed.value is None:
            continue
        checked_count += 1
        assert any(
            Analysis(analysis.document, 64, [each]).get_fact(value, assumed=True) != fact
            for each in generate_hypotheses(analysis, blamed.value)
        ), f"{get_value_name(value)} blames {get_value_name(blamed.value)}"
    assert checked_count
