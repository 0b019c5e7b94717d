"""Random index code in the style of a tiling compiler's output. Every value has a use."""

from math import prod
from random import Random
from typing import NamedTuple

SIZES = (1, 2, 2, 3, 4, 4, 8, 16)
DIVISIONS = ("divsi", "divui", "floordivsi", "ceildivsi", "ceildivui", "shrsi", "shrui")


class IndexCode(NamedTuple):
    text: str
    calls: list


class _IndexWriter(Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.lines, self.constants = [], {}
        self.scope = ["%x", "%n"]
        self.value_count = 0

    def create_name(self):
        self.value_count += 1
        return f"%v{self.value_count}"

    def get_constant(self, value):
        return self.constants.setdefault(value, f"%c{value}")

    def emit_value(self, text):
        name = self.create_name()
        self.lines.append(f"{name} = {text}")
        return name

    def emit_apply(self, expr, *operands):
        dims = ", ".join(f"d{n}" for n in range(len(operands)))
        return self.emit_value(
            f"affine.apply affine_map<({dims}) -> ({expr})>({', '.join(operands)})"
        )

    def emit_arith(self, name, lhs, rhs, flags=""):
        return self.emit_value(f"arith.{name} {lhs}, {rhs}{flags} : index")

    def pick_value(self):
        return self.scope[-1 - int(self.expovariate(0.6)) % len(self.scope)]

    def pick_bounded(self, size):
        if self.random() < 0.15:
            return self.get_constant(0)
        return self.emit_arith("remui", self.pick_value(), self.get_constant(size))

    def draw_basis(self):
        return [self.choice(SIZES) for _ in range(self.randint(2, 3))]

    def format_basis(self, basis, is_bounded):
        sizes = basis if is_bounded and self.random() < 0.7 else basis[1:]
        return ", ".join(self.get_constant(n) if self.random() < 0.1 else str(n) for n in sizes)

    def split_index(self, index, basis, is_bounded=False):
        if self.random() < 0.3:
            return [
                self.emit_apply(
                    f"(d0 floordiv {prod(basis[n + 1 :])}){f' mod {size}' * (n > 0)}", index
                )
                for n, size in enumerate(basis)
            ]
        name = self.create_name()
        digits, header = [f"{name}#{n}" for n in range(len(basis))], f"{name}:{len(basis)}"
        if self.random() < 0.3:
            digits = [self.create_name() for _ in basis]
            header = ", ".join(digits)
        self.lines.append(
            f"{header} = affine.delinearize_index {index} into "
            f"({self.format_basis(basis, is_bounded)}) : {', '.join(['index'] * len(basis))}"
        )
        return digits

    def join_digits(self, digits, basis, is_disjoint, is_bounded=False):
        if self.random() < 0.4:
            terms = (f"d{n} * {prod(basis[n + 1 :])}" for n in range(len(basis)))
            return self.emit_apply(" + ".join(terms), *digits)
        return self.emit_value(
            f"affine.linearize_index{' disjoint' * is_disjoint} [{', '.join(digits)}] "
            f"by ({self.format_basis(basis, is_bounded)}) : index"
        )

    def emit_reshape(self):
        basis = self.draw_basis()
        pairs = list(zip(self.split_index(self.pick_value(), basis), basis, strict=True))
        is_transposed = self.random() < 0.3
        if is_transposed:
            self.shuffle(pairs)
        if self.random() < 0.3:
            pairs.insert(self.randint(0, len(pairs)), (self.get_constant(0), self.choice(SIZES)))
            is_transposed = True
        digits, basis = map(list, zip(*pairs, strict=True))
        return [self.join_digits(digits, basis, is_disjoint=not is_transposed)]

    def emit_split_of_join(self):
        basis = self.draw_basis()
        index = self.join_digits(
            list(map(self.pick_bounded, basis)), basis, self.random() < 0.5, True
        )
        if self.random() < 0.5:
            return self.split_index(index, basis, is_bounded=True)
        return self.split_index(index, [*self.draw_basis(), basis[-1]][self.randint(0, 1) :])

    def emit_dynamic_reshape(self):
        name, size = self.create_name(), self.choice(SIZES)
        self.lines.append(
            f"{name}:3 = affine.delinearize_index {self.pick_value()} into (%size, {size})"
            " : index, index, index"
        )
        digits = f"[{name}#0, {name}#1, {name}#2]"
        return [self.emit_value(f"affine.linearize_index {digits} by (%size, {size}) : index")]

    def emit_division(self):
        factor, divisor = self.choice((2, 4, 8, 12)), self.choice((2, 4, 8))
        flags = self.choice(("", " overflow<nsw>", " overflow<nuw>"))
        value = self.pick_value() if self.random() < 0.5 else self.pick_bounded(100)
        if factor != 12 and self.random() < 0.3:
            value = self.emit_arith(
                "shli", value, self.get_constant(factor.bit_length() - 1), flags
            )
        else:
            value = self.emit_arith("muli", value, self.get_constant(factor), flags)
        if self.random() < 0.3:
            value = self.emit_arith("addi", value, self.pick_bounded(self.choice(SIZES)), flags)
        name = self.choice(DIVISIONS)
        divisor = divisor.bit_length() - 1 if name.startswith("shr") else divisor
        return [self.emit_arith(name, value, self.get_constant(divisor))]

    def emit_condition(self):
        size = self.choice(SIZES)
        value, limit = self.pick_bounded(size), self.get_constant(self.choice((0, 1, size)))
        condition = self.emit_arith("cmpi", f"ult, {value}", limit)
        lhs, rhs = self.pick_value(), self.get_constant(self.choice((0, 1)))
        if self.random() < 0.5:
            value = self.emit_value(f"arith.select {condition}, {rhs}, {lhs} : index")
        else:
            value = self.emit_value(f"scf.if {condition} -> (index) {{")
            for ending, result in (("} else {", rhs), ("}", None)):
                results = self.emit_body()
                self.lines += f"  scf.yield {result or self.choice(results)} : index", ending
        return [self.emit_arith(self.choice(("muli", "addi")), lhs, value)]

    def emit_tiled_loop(self):
        tile, variable = self.choice((2, 4)), self.create_name()
        end = self.get_constant(tile * 2 + self.choice((0, 0, 1)))
        start, step = self.get_constant(0), self.get_constant(tile)
        self.lines.append(f"scf.for {variable} = {start} to {end} step {step} {{")
        size = f"affine.min affine_map<(d0)[s0] -> (s0 - d0, {tile})>({variable})[{end}]"
        self.emit_body(variable, first=size)
        self.lines.append("}")
        return []

    def emit_parallel_loop(self):
        outer, inner = self.create_name(), self.create_name()
        other = f"{outer} * {self.randint(1, 3)} + {self.randint(0, 7)}"
        self.lines += (
            f"affine.for {outer} = 0 to 3 {{",
            f"affine.parallel ({inner}) = (max(0, {outer} - {self.randint(1, 3)}))"
            f" to (min({outer} + 2, {other})) {{",
        )
        self.emit_body(outer, inner)
        self.lines += "}", "}"
        return []

    def emit_body(self, *arguments, first=None, count=1):
        """Emit `count` idioms in a nested scope, print their results, and return those."""
        outer, start = self.scope, len(self.lines)
        results = [self.emit_value(first)] if first else []
        self.scope = [*outer, *arguments, *results]
        idioms = [self.emit_reshape] * 3 + [self.emit_split_of_join, self.emit_division] * 2
        idioms.append(self.emit_dynamic_reshape)
        if count > 1:
            idioms += self.emit_condition, self.emit_tiled_loop, self.emit_parallel_loop
        for _ in range(count):
            values = self.choice(idioms)()
            self.scope += values
            results += values
        self.lines += (f"vector.print {value} : index" for value in results)
        self.lines[start:] = ["  " + line for line in self.lines[start:]]
        self.scope = outer
        return results


def generate_index_code(seed, idiom_count=6):
    writer = _IndexWriter(seed)
    writer.emit_body(count=idiom_count)
    one = writer.get_constant(1)
    lines = [
        f"func.func @f{seed}(%x: index, %n: index) -> (index) {{",
        *(f"  {name} = arith.constant {n} : index" for n, name in sorted(writer.constants.items())),
        f"  %size = arith.maxsi %n, {one} : index",
        *writer.lines,
        "  return %size : index",
        "}\n",
    ]
    numbers = (0, 1, 5, 63, 1000, -1, -37, 2**61 + 3, 2**63 - 1, -(2**62))
    calls = [(f"f{seed}", (writer.choice(numbers), writer.randint(-2, 9))) for _ in range(6)]
    return IndexCode("\n".join(lines), calls)
