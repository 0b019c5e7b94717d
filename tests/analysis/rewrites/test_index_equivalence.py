"""z3 proves that fixes keep the results of index ops and the bounds of `affine.parallel`."""

import re
from random import Random

import pytest
import z3

from mlir_lens.analysis.rewrites.fix_all import fix_all
from mlir_lens.parser.affine import Constant, Dim, Negation, Symbol, parse_map
from tests.analysis.algebra.support import OPERATORS

VALUE = r"%[\w#]+"
ARGUMENTS = {name: z3.Int(name) for name in ("%x", "%y", "%z", "%i", "%n")}


def evaluate_expr(expr, dims, symbols):
    match expr:
        case Constant():
            return z3.IntVal(expr.value)
        case Dim():
            return dims[expr.position]
        case Symbol():
            return symbols[expr.position]
        case Negation():
            return -evaluate_expr(expr.operand, dims, symbols)
    lhs, rhs = (evaluate_expr(side, dims, symbols) for side in (expr.lhs, expr.rhs))
    if expr.operator in "+-*":
        return OPERATORS[expr.operator](lhs, rhs)
    return {"floordiv": lhs / rhs, "mod": lhs % rhs, "ceildiv": -(-lhs / rhs)}[expr.operator]


def evaluate_function(text):
    """Return the results of the function `text`, and the condition that none is poison."""
    values, conditions = dict(ARGUMENTS), []
    *lines, terminator = text.strip().splitlines()[1:-1]
    for line in lines:
        name, count, op, rest = re.fullmatch(r"\s*(%\w+)(?::(\d))? = (\S+) (.*)", line).groups()
        operands = [values[each] for each in re.findall(VALUE, rest)]
        basis = re.search(r"(?:into|by) \((.*)\)", rest)
        extents = [*map(int, re.findall(r"\d+", basis[1]))] if basis else []
        if op == "arith.constant":
            results = [z3.IntVal(int(rest.split()[0]))]
        elif op == "affine.apply":
            structure = parse_map(re.search(r"<(.*)>", rest)[1])
            dims, symbols = operands[: len(structure.dims)], operands[len(structure.dims) :]
            results = [evaluate_expr(structure.results[0], dims, symbols)]
        elif op == "affine.delinearize_index":
            results = operands
            for extent in extents[::-1][: int(count or 1) - 1]:
                results[:1] = results[0] / extent, results[0] % extent
        else:
            assert op == "affine.linearize_index"
            results = operands[:1]
            inner_extents = extents[len(extents) + 1 - len(operands) :]
            for digit, extent in zip(operands[1:], inner_extents, strict=True):
                results = [results[0] * extent + digit]
            if "disjoint" in rest:
                pairs = zip(operands[::-1], extents[::-1], strict=False)
                conditions += (z3.And(digit >= 0, digit < extent) for digit, extent in pairs)
        values |= {f"{name}#{number}": result for number, result in enumerate(results)}
        values[name] = results[0]
    return [values[each] for each in re.findall(VALUE, terminator)], z3.And(conditions)


def generate_function(random):
    """Return a function of index ops, most of which reuse the extents of the previous one."""
    lines = ["%c0 = arith.constant 0 : index"]
    for name in "xy":
        modulus = random.choice((2, 4, 12))
        lines.append(f"%{name}m = affine.apply affine_map<(d0) -> (d0 mod {modulus})>(%{name})")
    values, digits, extents = ["%z", "%xm", "%ym"], [], []
    for number in range(random.randint(2, 3)):
        name = f"%v{number}"
        if not extents or random.random() < 0.2:
            extents = random.choices((1, 2, 3, 4), k=random.randint(2, 4))
        if len(digits) != len(extents) and random.random() < 0.6:
            basis = ", ".join(map(str, extents[random.randint(0, 1) :]))
            index = values[-1] if number else random.choice(values)
            types = ", ".join(["index"] * len(extents))
            op = f"affine.delinearize_index {index} into ({basis}) : {types}"
            lines.append(f"{name}:{len(extents)} = {op}")
            values += (digits := [f"{name}#{position}" for position in range(len(extents))])
            continue
        if len(digits) != len(extents):
            digits = random.choices([*values, "%c0"], k=len(extents))
        elif random.random() < 0.4:
            digits, extents = [random.choice(values), *digits], [5, *extents]
        elif random.random() < 0.3:
            digits[random.randrange(len(digits))] = "%c0"
        basis = ", ".join(map(str, extents[random.randint(0, 1) :]))
        op = f"affine.linearize_index {random.choice(('', 'disjoint '))}[{', '.join(digits)}]"
        lines.append(f"{name} = {op} by ({basis}) : index")
        values, digits = [*values, name], []
    returned = digits or values[-1:]
    types = ", ".join(["index"] * len(returned))
    header = f"func.func @f(%x: index, %y: index, %z: index) -> ({types}) {{"
    return "\n".join([header, *lines, f"return {', '.join(returned)} : {types}", "}", ""])


def is_satisfiable(*conditions):
    solver = z3.Solver()
    solver.add(*conditions)
    return solver.check() != z3.unsat


@pytest.mark.parametrize("seed", range(2))
def test_index_ops_keep_their_results(seed):
    random, change_count = Random(seed), 0
    for _ in range(50):
        before = generate_function(random)
        after = fix_all(before).text
        change_count += after != before
        (old, was_defined), (new, is_defined) = evaluate_function(before), evaluate_function(after)
        differences = [lhs != rhs for lhs, rhs in zip(old, new, strict=True)]
        assert not is_satisfiable(was_defined, z3.Or(*differences, z3.Not(is_defined))), (
            before + after
        )
    assert change_count > 25


def evaluate_bounds(text):
    """Return the lower and upper bounds of the `affine.parallel` in `text`."""
    bounds = []
    sides = re.search(r"= \((.*)\) to \((.*)\) \{", text).groups()
    for side, is_better in zip(sides, (z3.ArithRef.__gt__, z3.ArithRef.__lt__), strict=True):
        side = side.replace("symbol(%n)", "s0").replace("%i", "d0")
        for group in re.split(r", (?![^()]*\))", side):
            items = re.sub(r"^(?:min|max)\((.*)\)$", r"\1", group)
            best, *others = (
                evaluate_expr(each, [ARGUMENTS["%i"]], [ARGUMENTS["%n"]])
                for each in parse_map(f"(d0)[s0] -> ({items})").results
            )
            for other in others:
                best = z3.If(is_better(other, best), other, best)
            bounds.append(best)
    return bounds


def test_parallel_loops_keep_their_bounds():
    random, change_count = Random(0), 0
    terms = ("%i * 0", "%i", "%i * 3", "-%i", "%i mod 4", "%i floordiv 2", "symbol(%n)")

    def generate_side(keyword):
        groups = [
            [f"{random.choice(terms)} + {random.randint(0, 9)}" for _ in range(size)]
            for size in random.choices((1, 2, 3), k=2)
        ]
        return ", ".join(f"{keyword}({', '.join(each)})" for each in groups)

    for _ in range(40):
        first, step = random.randint(-6, 3), random.choice((1, 2, 4))
        before = f"""func.func @f(%n: index) {{
          affine.for %i = {first} to 8 step {step} {{
            affine.parallel (%j, %k) = ({generate_side("max")}) to ({generate_side("min")}) {{}}
          }}
          return
        }}"""
        after = fix_all(before).text
        change_count += after != before
        pairs = zip(evaluate_bounds(before), evaluate_bounds(after), strict=True)
        index = ARGUMENTS["%i"]
        is_iteration = z3.Or([index == value for value in range(first, 8, step)])
        assert not is_satisfiable(is_iteration, z3.Or([old != new for old, new in pairs])), after
    assert change_count > 20
