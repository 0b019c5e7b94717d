"""Random nests that mix valid dims, valid symbols and values that are neither.

The generator does not know the rules. It leaves it to `mlir-opt` to say which nests are valid.
"""

import random

_RESULTS = (
    "{a}",
    "{a} + {b}",
    "{a} * 2",
    "{a} - {b}",
    "4",
    "{a} + 1",
    "{b} - 1",
    "{a} mod 64",
    "{a} floordiv 3 + {b} mod 5",
)


def generate_nests(seed, count):
    rng = random.Random(seed)
    return [_generate_nest(rng) for _ in range(count)]


def _generate_nest(rng):
    lines = [
        "func.func @f(%n: index, %m: memref<?xindex>) {",
        "%c0 = arith.constant 0 : index",
        "%c8 = arith.constant 8 : index",
    ]
    values, closers = ["%n", "%c8"], ["}", "return"]
    if rng.random() < 0.7:
        lines += "scf.for %j = %c0 to %n step %c8 {", "affine.for %i = 0 to 8 {"
        values += "%j", "%i"
        closers += "}", "}"

    def pick_value():
        return rng.choice(values[-3:] if rng.random() < 0.7 else values)

    def format_map_use(count):
        names = rng.choice((("d0", "d1"), ("d0", "d1"), ("d0", "s0"), ("s0", "d0")))
        results = (rng.choice(_RESULTS).format(a=names[0], b=names[1]) for _ in range(count))
        lists = "({})[{}]" if "s0" in names else "({}, {})"
        declared = lists.format(*sorted(names))
        affine_map = f"affine_map<{declared} -> ({', '.join(results)})>"
        return affine_map + lists.format(pick_value(), pick_value())

    for number in range(rng.randrange(2, 8)):
        name = f"%v{number}"
        line = rng.choice(
            (
                f"scf.for {name} = %c0 to %c8 step %c8 {{",
                f"scf.for {name} = %c0 to %n step %c8 {{",
                f"affine.for {name} = 0 to 8 {{",
                f"affine.for {name} = 0 to 8 {{",
                f"affine.for {name} = 0 to min {format_map_use(2)} {{",
                f"affine.for {name} = {pick_value()} to {format_map_use(1)} {{",
                f"{name} = affine.apply {format_map_use(1)}",
                f"{name} = affine.apply {format_map_use(1)}",
                f"{name} = affine.apply {format_map_use(1)}",
                f"{name} = affine.min {format_map_use(2)}",
                f"{name} = affine.max {format_map_use(2)}",
                f"{name} = arith.addi {pick_value()}, {pick_value()} : index",
                f"{name} = arith.minsi {pick_value()}, {pick_value()} : index",
                f"{name} = affine.load %m[{pick_value()} + symbol({pick_value()})]"
                " : memref<?xindex>",
                f"{name} = affine.load %m[{pick_value()} - 1] : memref<?xindex>",
            )
        )
        lines.append(line)
        values.append(name)
        closers += ["}"] * line.endswith("{")
        if " = affine." in line and rng.random() < 0.4:
            lines.append(f"%as{number} = affine.apply affine_map<()[s0] -> (s0 * 3)>()[{name}]")
    return "\n".join([*lines, *reversed(closers)]) + "\n"
