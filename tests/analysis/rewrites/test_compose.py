import random

import pytest

from .behaviour import Behaviour
from .checks import (
    apply_checked_edits,
    build_program,
    check_action,
    check_fix,
    check_fix_all,
    check_no_fix,
    check_still_accepted,
    get_actions_at_cursor,
    run_fix_all,
    walk_actions,
)


def test_digits_are_recombined():
    check_fix(
        """
        %row = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%x)
        %col = affine.apply affine_map<(d0) -> (d0 mod 4)>(%x)
        %at = ‸affine.apply affine_map<(d0, d1) -> (d0 * 8 + d1 * 2)>(%row, %col)
        vector.print %col : index
        """,
        """
        %col = affine.apply affine_map<(d0) -> (d0 mod 4)>(%x)
        %at = affine.apply affine_map<(d0) -> (d0 * 2)>(%x)
        vector.print %col : index
        """,
        "Compose %row and %col into d0 * 2",
    )


def test_without_a_gain_it_is_only_a_refactoring():
    before = """
        %u = affine.apply affine_map<(i) -> (i * 4)>(%x)
        %v = ‸affine.apply affine_map<(d0) -> (d0 + 16)>(%u)
        """
    check_no_fix(before)
    after = "%v = affine.apply affine_map<(i) -> (i * 4 + 16)>(%x)"
    assert check_action(before, "Compose %u into i * 4 + 16", after).is_refactoring


def test_a_live_producer_saves_no_cost():
    chain = """
        %u = affine.apply affine_map<(d0) -> (d0 + 1)>(%x)
        %v = affine.apply affine_map<(d0) -> (d0 + 1)>(%u)
        """
    check_fix_all(chain, "%v = affine.apply affine_map<(d0) -> (d0 + 2)>(%x)")
    check_fix_all(chain + "vector.print %u : index")


def test_into_subscripts_and_bounds():
    check_fix_all(
        """
        %end = affine.apply affine_map<(d0) -> (d0 + 1)>(%n)
        affine.for %i = 0 to affine_map<()[s0] -> (s0 - 1)>()[%end] {
          %next = affine.apply affine_map<(d0)[s0] -> (d0 + s0 + 1)>(%i)[%n]
          %v = affine.load %m[%next - 1] : memref<?xindex>
        }
        """,
        """
        affine.for %i = 0 to %n {
          %v = affine.load %m[%i + symbol(%n)] : memref<?xindex>
        }
        """,
    )


def test_under_a_symbol_dims_become_symbols():
    check_action(
        """
        %u = affine.apply affine_map<(d0) -> (d0 + 1)>(%n)
        %v = ‸affine.apply affine_map<(d0)[s0] -> (d0 mod s0)>(%x)[%u]
        """,
        "Compose %u into d0 mod (s0 + 1)",
        "%v = affine.apply affine_map<(d0)[s0] -> (d0 mod (s0 + 1))>(%x)[%n]",
    )


def test_an_out_of_scope_operand_is_not_referenced():
    _, offered = get_actions_at_cursor("""
        %u = affine.apply affine_map<(d0) -> (d0 + 1)>(%x)
        my.region (%x: index) {
          %v = ‸affine.apply affine_map<(d0) -> (d0 - 1)>(%u)
        }
        """)
    assert [fix.code for fix in offered] == ["extract-alias"]


def test_a_min_merges_into_a_min():
    check_fix(
        """
        %u = affine.min affine_map<(d0) -> (d0, 32)>(%x)
        %v = ‸affine.min affine_map<(d0, d1) -> (d0, d1, 16)>(%u, %y)
        """,
        "%v = affine.min affine_map<(d1, d0) -> (d0, d1, 16)>(%y, %x)",
        "Merge %u into min(d0, d1, 16)",
    )


def test_a_min_does_not_merge_into_a_max_or_under_a_sign():
    check_fix_all("""
        %u = affine.min affine_map<(d0) -> (d0, 32)>(%x)
        %v = affine.max affine_map<(d0, d1) -> (d0, d1)>(%u, %y)
        %s = affine.min affine_map<(d0) -> (d0, 32)>(%x)
        %t = affine.min affine_map<(d0, d1) -> (-d0, d1)>(%s, %y)
        """)


def build_chain(result, length):
    lines = [f"%v{n + 1} = affine.apply #step(%v{n})" for n in range(length)]
    body = "\n".join(lines).replace("%v0", "%x")
    return build_program(
        f"#step = affine_map<(d0) -> ({result})>\n{body}\nvector.print %v{length} : index"
    )


def test_a_long_chain_collapses():
    assert "%v500 = affine.apply affine_map<(d0) -> (d0 + 500)>(%x)" in run_fix_all(
        build_chain("d0 + 1", 500)
    )


def test_a_chain_whose_composition_doubles_is_unchanged():
    text = build_chain("d0 floordiv 3 + d0 mod 7", 2000)
    assert run_fix_all(text) == text


@pytest.mark.parametrize("bound", ["%u", "affine_map<()[s0] -> (s0)>()[%u]", "#same()[%u]"])
def test_a_bound_that_gains_results_gains_its_keyword(bound):
    alias = "#same = affine_map<()[s0] -> (s0)>\n" * ("#" in bound)
    check_fix_all(
        f"{alias}%u = affine.min affine_map<()[s0] -> (s0, 32)>()[%n]\n"
        f"affine.for %i = 0 to {bound} {{}}",
        "affine.for %i = 0 to min affine_map<()[s0] -> (s0, 32)>()[%n] {}",
    )


def test_a_producer_that_feeds_another_keeps_a_dim_of_its_own():
    first = "%u = affine.apply affine_map<(d0) -> (d0 floordiv 3)>(%x)\n"
    check_action(
        f"{first}%v = affine.apply affine_map<(d0) -> (d0 mod 5)>(%u)\n"
        "%w = ‸affine.apply affine_map<(d0, d1) -> (d0 * 7 + d1)>(%u, %v)",
        "Compose %u and %v into (d0 floordiv 3) * 7 + d1 mod 5",
        f"{first}%w = affine.apply "
        "affine_map<(d0, d1) -> ((d0 floordiv 3) * 7 + d1 mod 5)>(%x, %u)",
    )


def generate_dependent_maps(rng):
    """Return a function of maps that use each other's results and share few operands."""
    terms = ("{0}", "{0}", "-{0}", "{0} * 4", "{0} + {1}", "{0} * 4 + {1}", "{0} - {1}", "7")
    terms += ("{0} floordiv 4", "{0} mod 4", "({0} + {1}) ceildiv 3", "{0} * s0")
    values, lines = ["%x", "%y"], ["func.func @f(%x: index, %y: index) {"]
    for number in range(7):
        kind = rng.choice(("apply", "apply", "min", "max"))
        count = 1 if kind == "apply" else rng.randrange(2, 4)
        results = [
            rng.choice(terms).format(*rng.sample(("i", "d0", "s0"), 2)) for _ in range(count)
        ]
        operands = "({}, {})[{}]".format(*rng.choices(values[-4:], k=3))
        values.append(f"%v{number}")
        applied = f"affine_map<(i, d0)[s0] -> ({', '.join(results)})>{operands}"
        lines.append(f"%v{number} = affine.{kind} {applied}")
    lines += [f"vector.print {value} : index" for value in (values[-1], rng.choice(values))]
    return "\n".join([*lines, "return", "}", ""])


@pytest.mark.parametrize("seed", range(12))
def test_every_composition_keeps_the_values(seed):
    rng = random.Random(seed)
    text = generate_dependent_maps(rng)
    calls = [("f", [rng.randrange(-40, 40) for _ in "xy"]) for _ in range(8)]
    behaviour = Behaviour(text, calls)
    behaviour.check_kept_by(run_fix_all(text))
    for _ in range(12):
        offered = [fix for fix in walk_actions(text) if fix.code != "extract-alias"]
        if offered:
            text = apply_checked_edits(text, rng.choice(offered).edits)
            behaviour.check_kept_by(text)
    check_still_accepted(generate_dependent_maps(random.Random(seed)), text)
