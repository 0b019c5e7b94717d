import random
import re

import pytest

from mlir_lens.analysis.ide.explain.closed_form import compute_closed_form
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document, get_defined_values, get_value_name, walk_ops
from tests.analysis.assertions import hover_at, in_function


def get_formulas(body):
    return hover_at(in_function(body)).code.split("\n")[1:]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            """%tid = gpu.thread_id x upper_bound 256
            %d:2 = affine.delinearize_index %tid into (16, 16) : index, index
            %a = arith.muli %d#1, %c8 : index
            ‸%r = affine.apply affine_map<()[s0, s1] -> (s0 * 16 + s1)>()[%n, %a]""",
            ["%r = %n * 16 + (%tid mod 16) * 8"],
        ),
        (
            """%d:2 = affine.delinearize_index %n into (8) : index, index
            ‸%r = affine.linearize_index [%d#0, %d#1] by (8) : index""",
            ["%r = %n"],
        ),
        (
            """%id_z = gpu.thread_id z upper_bound 1
            %thread_id_x = gpu.thread_id x upper_bound 256
            ‸%r = affine.linearize_index disjoint [%id_z, %thread_id_x] by (1, 256) : index""",
            ["%r = %thread_id_x"],
        ),
        (
            "%a = arith.subi %n, %m overflow<nsw> : index\n‸%r = arith.minsi %a, %c16 : index",
            ["%r = min(%n - %m, 16)"],
        ),
        ("‸%r = arith.addi %c4, %c4 : index", []),
        ("‸%r = arith.xori %n, %m : index", []),
    ],
)
def test_a_hover_starts_with_the_closed_form(body, expected):
    assert get_formulas(body) == expected


def test_a_sum_that_may_wrap_is_not_substituted_into_a_division():
    body = """
        %a = arith.muli %n, %c12 : index
        ‸%r = affine.apply affine_map<()[s0] -> (s0 floordiv 3)>()[%a]
    """
    assert get_formulas(body) == ["%r = %a floordiv 3", "%a = %n * 12"]


def test_a_long_formula_keeps_the_names_of_sub_expressions():
    body = "%v0 = arith.xori %n, %m : index\n" + "".join(
        f"%v{k + 1} = affine.apply affine_map<()[s0, s1] -> "
        f"((s0 * 5 + s1 * {k + 2}) mod {2 * k + 7})>()[%v{k}, %m]\n"
        for k in range(6)
    )
    formulas = get_formulas(f"{body}my.use ‸%v6")
    assert len(formulas) > 1
    assert all(len(each) < 90 and "…" not in each for each in formulas)


def test_a_closed_form_is_equal_before_and_after_lowering():
    body = """
        %a = affine.apply affine_map<()[s0, s1] -> (s0 * 4 + s1)>()[%n, %m]
        %b = arith.muli %n, %c4 : index
        %r = arith.addi %b, %m : index
    """
    analysis = Analysis(Document(in_function(body)))
    forms = {
        get_value_name(value): compute_closed_form(analysis, analysis.get_definition(value))
        for op in walk_ops(analysis.document.sections[0].items)
        for value in get_defined_values(op)
    }
    assert forms["%a"] == forms["%r"] != forms["%b"]


_TEMPLATES = {
    "arith.addi {0}, {1} : index": lambda a, b, k: a + b,
    "arith.subi {0}, {1} : index": lambda a, b, k: a - b,
    "arith.muli {0}, %k{2} : index": lambda a, b, k: a * k,
    "arith.remui {0}, %k{2} : index": lambda a, b, k: a % 2**64 % k,
    "arith.divui {0}, %k{2} : index": lambda a, b, k: a % 2**64 // k,
    "arith.floordivsi {0}, %k{2} : index": lambda a, b, k: a // k,
    "arith.minsi {0}, {1} : index": lambda a, b, k: min(a, b),
    "affine.apply affine_map<()[s0] -> (s0 mod {2})>()[{0}]": lambda a, b, k: a % k,
}


def wrap_signed(value):
    return (value + 2**63) % 2**64 - 2**63


def evaluate_formula(text, values):
    text = re.sub(r"%\w+", lambda match: f"({values[match[0]]})", text)
    text = text.replace("floordiv", "//").replace("mod", "%")
    return wrap_signed(eval(text))


@pytest.mark.parametrize("seed", range(60))
def test_a_formula_equals_the_executed_value(seed):
    generator = random.Random(seed)
    values = {name: wrap_signed(generator.getrandbits(64)) for name in ("%n", "%m")}
    lines = [f"%k{k} = arith.constant {k} : index" for k in (3, 4, 16)]
    for index in range(10):
        template, compute = generator.choice(list(_TEMPLATES.items()))
        lhs, rhs = generator.choices(list(values)[-4:], k=2)
        constant = generator.choice((3, 4, 16))
        lines.append(f"%v{index} = {template.format(lhs, rhs, constant)}")
        values[f"%v{index}"] = wrap_signed(compute(values[lhs], values[rhs], constant))
    for name in list(values)[-4:]:
        for formula in get_formulas("\n".join([*lines, f"my.use ‸{name}"])):
            subject, text = formula.split(" = ")
            assert evaluate_formula(text, values) == values[subject], formula
