"""Seeded generators of affine maps, as text."""

from math import prod

DIVISIONS = ("floordiv", "ceildiv", "mod")
POWERS_OF_TWO = (2, 4, 8, 16, 32)
MIXED_SIZES = (2, 3, 4, 5, 6, 7, 8, 12, 16)


def generate_reshape_chain(random, sizes=MIXED_SIZES, rounds=None, style="quotient", regroup=False):
    """An index that is split into digits, permuted and rejoined, once or twice.

    `style` spells a middle digit: "quotient" as `(x floordiv 4) mod 8`, "remainder" as
    `(x mod 32) floordiv 4`, "peeled" by dividing again and again, and "wrapped" as "quotient" with
    a `mod` on the top digit too. With `regroup` the second split takes its radices in any order.
    """
    radices = [random.choice(sizes) for _ in range(random.randint(2, 4))]
    index = "d0"
    for _ in range(rounds or random.randint(1, 2)):
        digits = list(zip(_split_digits(index, radices, style), radices, strict=True))
        random.shuffle(digits)
        index = _join_digits(digits, is_horner=random.random() < 0.5)
        radices = [radix for _, radix in digits]
        if regroup:
            random.shuffle(radices)
    return f"(d0) -> ({index})"


def _split_digits(index, radices, style):
    for position, radix in enumerate(radices):
        lower = radices[position + 1 :]
        digit = f"({index})"
        if style == "remainder" and position:
            digit = f"({digit} mod {prod(lower) * radix})"
        for divisor in reversed(lower) if style == "peeled" else [prod(lower)] * bool(lower):
            digit = f"({digit} floordiv {divisor})"
        if style == "wrapped" or (position and style != "remainder"):
            digit = f"({digit} mod {radix})"
        yield digit


def _join_digits(digits, is_horner):
    if is_horner:
        total = digits[0][0]
        for digit, radix in digits[1:]:
            total = f"({total}) * {radix} + {digit}"
        return total
    strides = [
        prod(radix for _, radix in digits[position + 1 :]) for position in range(len(digits))
    ]
    return " + ".join(
        digit if stride == 1 else f"{digit} * {stride}"
        for (digit, _), stride in zip(digits, strides, strict=True)
    )


def generate_expression(random, depth, names, constants=MIXED_SIZES, symbols=(), stop=0.0):
    """A tree `depth` operators high. `symbols` may also be factors and divisors."""
    if depth == 0 or random.random() < stop:
        return random.choice(names) if random.random() < 0.8 else str(random.randint(0, 16))

    def generate_operand():
        return generate_expression(random, depth - 1, names, constants, symbols, stop)

    operator = random.choice(("+", "+", "-", "*", *DIVISIONS))
    if operator in "+-":
        return f"({generate_operand()} {operator} {generate_operand()})"
    factor = random.choice(symbols if symbols and random.random() < 0.4 else constants)
    sign = "-" if operator == "*" and random.random() < 0.2 else ""
    return f"({generate_operand()} {operator} {sign}{factor})"


def generate_map(random, depth=4, names=("d0", "d1", "s0"), **options):
    return f"(d0, d1)[s0, s1] -> ({generate_expression(random, depth, names, **options)})"
