"""Divisions that undo a multiplication."""

from itertools import product

import pytest
import z3

from .checks import check_fix_all, run_fix_all

DIVISIONS = {
    "divsi": lambda a, b: a / b,
    "divui": z3.UDiv,
    "floordivsi": lambda a, b: a / b - z3.If(z3.SRem(a, b) < 0, 1, z3.BitVecVal(0, 8)),
    "ceildivsi": lambda a, b: a / b + z3.If(z3.SRem(a, b) > 0, 1, z3.BitVecVal(0, 8)),
    "ceildivui": lambda a, b: z3.UDiv(a, b) + z3.If(z3.URem(a, b) != 0, 1, z3.BitVecVal(0, 8)),
    "shrsi": lambda a, b: a >> b,
    "shrui": z3.LShR,
}
WRAPPING = {"addi": lambda a, b: a + b, "muli": lambda a, b: a * b, "shli": lambda a, b: a << b}
OPERATIONS = {**DIVISIONS, **WRAPPING, "andi": lambda a, b: a & b}


@pytest.mark.parametrize(
    ("product_text", "division", "after"),
    [
        ("muli %x, %c4 overflow<nsw>", "divsi %k, %c4", "vector.print %x : index"),
        ("shli %x, %c2 overflow<nuw>", "divui %k, %c4", "vector.print %x : index"),
        (
            "muli %c20, %x overflow<nsw>",
            "ceildivsi %k, %c4",
            "%c5 = arith.constant 5 : index\n%r = arith.muli %x, %c5 overflow<nsw> : index\n"
            "vector.print %r : index",
        ),
        (
            "muli %x, %c4 overflow<nsw>",
            "shrsi %k, %c4",
            "%r = arith.shrsi %x, %c2 : index\nvector.print %r : index",
        ),
        ("muli %x, %c4", "divsi %k, %c4", None),
        ("muli %x, %c4 overflow<nsw>", "divui %k, %c4", None),
    ],
)
def test_division_of_a_product(product_text, division, after):
    check_fix_all(
        f"%k = arith.{product_text} : index\n%r = arith.{division} : index\n"
        "vector.print %r : index",
        after,
    )


def test_new_constants_of_one_round_are_shared_and_get_unused_names():
    text = "%c5 = arith.addi %x, %y : index\n{}memref.store %r, %m[%s] : memref<?xindex>"
    pair = (
        "%{0}0 = arith.muli {1}, %c20 overflow<nsw> : index\n"
        "%{0} = arith.divsi %{0}0, %c4 : index\n"
    )
    folded = "%{0} = arith.muli {1}, %c5_0 overflow<nsw> : index\n"
    check_fix_all(
        text.format(pair.format("r", "%x") + pair.format("s", "%y")),
        text.format(
            "%c5_0 = arith.constant 5 : index\n"
            + folded.format("r", "%x")
            + folded.format("s", "%y")
        ),
    )


def to_bit_vector(text):
    """Return the result of the i8 function `text`, and the condition that it is not poison."""
    values, conditions = {name: z3.BitVec(name, 8) for name in ("%x", "%y")}, []
    *lines, result = (line.replace(",", "").split() for line in text.splitlines()[1:-1])
    for name, _, op, *operands in lines:
        if op == "arith.constant":
            values[name] = z3.BitVecVal(int(operands[0]), 8)
            continue
        operation, lhs, rhs = OPERATIONS[op[6:]], values[operands[0]], values[operands[1]]
        values[name] = operation(lhs, rhs)
        for flag, extend in (("overflow<nsw>", z3.SignExt), ("overflow<nuw>", z3.ZeroExt)):
            if flag in operands:
                conditions.append(
                    extend(8, values[name]) == operation(extend(8, lhs), extend(8, rhs))
                )
    return values[result[1]], z3.And(conditions)


@pytest.mark.parametrize("division", DIVISIONS)
def test_z3_proves_the_folds_on_bit_vectors(division):
    fold_count = 0
    for scaling, flags, mask, addend_mask in product(
        ("muli 2", "muli 4", "muli 12", "muli -8", "shli 3"),
        ("", "overflow<nsw>", "overflow<nuw>"),
        (-1, 7),
        (0, 3),
    ):
        name, factor = scaling.split()
        before = f"""func.func @f(%x: i8, %y: i8) -> i8 {{
            %mask = arith.constant {mask} : i8
            %addend_mask = arith.constant {addend_mask} : i8
            %factor = arith.constant {factor} : i8
            %divisor = arith.constant {2 if division.startswith("shr") else 4} : i8
            %v = arith.andi %x, %mask : i8
            %low = arith.andi %y, %addend_mask : i8
            %high = arith.{name} %v, %factor {flags} : i8
            %sum = arith.addi {"%high" if addend_mask else "%low"}, %low {flags} : i8
            %r = arith.{division} {"%sum" if addend_mask else "%high"}, %divisor : i8
            return %r : i8
        }}"""
        after = run_fix_all(before)
        if after != before:
            fold_count += 1
            (old, was_defined), (new, is_defined) = to_bit_vector(before), to_bit_vector(after)
            solver = z3.SolverFor("QF_BV")
            solver.add(was_defined, z3.Or(old != new, z3.Not(is_defined)))
            assert solver.check() == z3.unsat, after
    assert fold_count > 10
