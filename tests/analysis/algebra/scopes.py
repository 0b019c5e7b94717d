"""Random constraint contexts, and the assignments of small values that satisfy them."""

from mlir_lens.analysis.algebra.constraint_context import Equal, Induction, Maximum, Minimum

from .expressions import generate_expression
from .support import Scope, UndefinedDivisionError, evaluate_linear

SIZES = (2, 3, 4, 6, 8)
FREE_VALUES = range(-7, 14)
MAX_TRIPS = 6


def generate_term(random, names, depth=None):
    symbols = names if random.random() < 0.25 else ()
    depth = random.choice((0, 1, 1, 2)) if depth is None else depth
    return generate_expression(random, depth, names, SIZES, symbols, stop=0.1)


def generate_scope(random):
    """Two free variables, up to four defined from them, and perhaps guards."""
    names = ["a", "b"]
    statements = [f"{name}: {_generate_fact(random)}" for name in names]

    def generate_terms(*counts):
        return ", ".join(generate_term(random, names) for _ in range(random.choice(counts)))

    for name in ["c", "d", "e", "f"][: random.randint(0, 4)]:
        step = random.choice((1, *SIZES, generate_terms(1)))
        relation = random.choice(
            (
                generate_terms(1),
                f"min {generate_terms(2, 2, 3)}",
                f"max {generate_terms(2)}",
                f"{generate_terms(1, 1, 2)} to {generate_terms(1, 1, 2)} by {step}",
                f"0 to {random.choice(names)} by {step}",
                f"{generate_terms(1)} to {generate_terms(1)} by 1",
            )
        )
        fact = _generate_fact(random) if random.random() < 0.2 else ""
        statements.append(f"{name} = {relation}: {fact}")
        names.append(name)
    for _ in range(random.choice((0, 0, 1, 2))):
        statements.append(
            f"if {generate_terms(1)} {random.choice(('>=', '<=', '=='))} {generate_terms(1)}"
        )
    return Scope("; ".join(statements))


def _generate_fact(random):
    modulus, low = random.choice((1, 1, 2, 3, 4)), random.randint(-4, 4)
    remainder = random.choice((0, 0, random.randrange(modulus)))
    ends = random.choice(
        ("", "", f"{low}..", f"..{low + 8}", f"{low}..{low + random.randint(3, 9)}")
    )
    return f"multiple {modulus} plus {remainder} {ends}"


def sample_assignments(constraint_context, random, limit=300):
    """Return up to `limit` tuples of values that satisfy `constraint_context`."""
    rows = [()]
    for fact, relation, operands in constraint_context.variables:
        rows = [
            (*row, value)
            for row in rows
            for value in _enumerate_values(relation, [row[number] for number in operands])
            if fact.contains_value(value)
        ]
        rows = random.sample(rows, min(len(rows), limit))
    return [
        row for row in rows if all(_is_satisfied(guard, row) for guard in constraint_context.guards)
    ]


def _enumerate_values(relation, operands):
    def evaluate_all(linears):
        return [evaluate_linear(linear, operands) for linear in linears]

    try:
        match relation:
            case None:
                return FREE_VALUES
            case Equal():
                return evaluate_all([relation.value])
            case Minimum():
                return [min(evaluate_all(relation.results))]
            case Maximum():
                return [max(evaluate_all(relation.results))]
            case Induction():
                [step] = evaluate_all([relation.step])
                start, stop = max(evaluate_all(relation.lowers)), min(evaluate_all(relation.uppers))
                return _select_end_values(range(start, stop, step)) if step > 0 else []
    except UndefinedDivisionError:
        return []


def _select_end_values(values):
    """Return the first and last few of `values`, which expose an incorrect bound."""
    return sorted({*values[: MAX_TRIPS // 2], *values[-MAX_TRIPS // 2 :]})


def _is_satisfied(guard, row):
    try:
        value = evaluate_linear(guard.value, [row[number] for number in guard.operands])
    except UndefinedDivisionError:
        return False
    return value == 0 if guard.is_equality else value >= 0
