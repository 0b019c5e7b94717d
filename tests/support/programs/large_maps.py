"""Seeded programs of affine ops with large moduli and coefficients, and extreme arguments."""

from random import Random

from .functions import Program

_SMALL_CONSTANTS = (2, 3, 4, 5, 8, 12, 16, 32)
_LARGE_CONSTANTS = (1024, 48271, 65536, 65537, 1000000007, 2**30, 2**31 - 1)
_WIDE_CONSTANTS = (2**32, 2**40 + 15, 2**61 - 1, 2**62, 6364136223846793005)


def generate_large_maps(seed, index_width=64, function_count=8, call_count=12):
    random = Random(seed)
    names = [f"f{number}" for number in range(function_count)]
    text = "".join(_generate_function(random, name, index_width) for name in names)
    calls = [
        (name, [draw_argument(random, index_width) for _ in range(2)])
        for name in names
        for _ in range(call_count)
    ]
    return Program(text, calls)


def draw_argument(random, width):
    limit = 2 ** (width - 1)
    magnitude = 2 ** random.randrange(width)
    distance = random.choice((0, 0, 1, random.randrange(40)))
    choices = (-limit + distance, limit - 1 - distance, random.randint(-40, 40))
    return random.choice(
        (*choices, *(random.randrange(-each, each) for each in (limit, magnitude)))
    )


def draw_constants(random, width):
    """Return a few constants, so that moduli repeat and divide each other."""
    large = _LARGE_CONSTANTS + (_WIDE_CONSTANTS if width == 64 else ())
    return [*random.sample(_SMALL_CONSTANTS, 2), *random.sample(large, random.randint(0, 2))]


def generate_expression(random, constants, depth):
    """Return an expression of `d0` and `d1`, built from patterns that invite a rewrite."""
    if depth == 0 or random.random() < 0.1:
        return random.choice(("d0", "d1"))
    x, y = (generate_expression(random, constants, depth - 1) for _ in range(2))
    a, b = random.choices(constants, k=2)
    divide = random.choice(("floordiv", "ceildiv", "mod"))
    return random.choice(
        (
            f"({x} {random.choice('+-')} {y})",
            f"({x} {divide} {a})",
            f"(({x} {divide} {a}) {divide} {b})",
            f"((({x} mod {a}) * {b}) mod {a})",
            f"(({x} mod {a} + {y} mod {a}) {divide} {a})",
            f"(({x} + {a - 1}) floordiv {a})",
            f"((({x} floordiv {a}) * {a} + {y} mod {b}) {divide} {b})",
            f"(({x} floordiv {a} + {y} floordiv {b}) {divide} {b})",
            f"(({x} mod {a}) * {b} + {x} floordiv {a})",
            f"(({b} - {x}) {divide} {a})",
        )
    )


def _generate_function(random, name, width):
    constants, values = draw_constants(random, width), ["%x", "%y"]
    lines = [f"func.func @{name}(%x: index, %y: index) -> (index) {{"]
    lines.append(f"%c = arith.constant {random.choice(constants)} : index")
    for number in range(random.randint(1, 3)):
        first, second = (
            generate_expression(random, constants, random.randint(1, 2)) for _ in range(2)
        )
        operands = f"({values[-1]}, {random.choice([*values, '%c'])})"
        kind = random.choice(("apply", "apply", "apply", "min", "max", "if"))
        if kind == "if":
            relation = f"{random.choice(('>=', '<=', '=='))} {random.choice((0, *constants))}"
            condition = f"affine_set<(d0, d1) : ({first} {relation})>{operands}"
            lines += f"%v{number} = affine.if {condition} -> (index) {{", "affine.yield %x : index"
            lines += "} else {", "affine.yield %c : index", "}"
        else:
            results = first if kind == "apply" else f"{first}, {second}"
            lines.append(
                f"%v{number} = affine.{kind} affine_map<(d0, d1) -> ({results})>{operands}"
            )
        values.append(f"%v{number}")
    return "\n".join([*lines, f"return {values[-1]} : index", "}", ""])
