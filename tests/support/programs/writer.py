"""Accumulates the text of a random program, and tracks the values in scope."""

from collections import defaultdict
from contextlib import contextmanager
from random import Random
from typing import NamedTuple

from ..interpreter.scalars import to_signed

DIALECTS = frozenset({"index", "llvm", "util", "tensor"})
"""The dialects that can be left out: `mlir-opt` lacks util, and `iree-opt` lacks index."""

FACTORS = [1, 2, 3, 4, 4, 5, 6, 7, 8, 8, 12, 16, 16, 24, 32]


class Value(NamedTuple):
    name: str
    type: str
    role: str = ""
    """"symbol" or "dim", if an affine loop or condition may take it as one."""

    def __str__(self):
        return self.name


def join_with_commas(items):
    return ", ".join(map(str, items))


def format_with_types(values):
    return (
        f"{join_with_commas(values)} : {join_with_commas(value.type for value in values)}"
        if values
        else ""
    )


class Writer(Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.dialects = DIALECTS
        self.index_width = 64
        self.types = ["index"] * 3 + self.sample(["index", "i4", "i8", "i8", "i32", "i64"], 2)
        if self.draw_bool(0.3):
            self.types = ["index"] * 5
        self.boundary_rate = self.choice([0, 0, 0.05, 0.25])
        self.aliases, self.lines, self.scope, self.callees = [], [], [], []
        self.depth = self.value_count = 0
        self.weight_scales = defaultdict(lambda: self.choice([0.1, 1, 1, 4]))

    def draw_bool(self, probability):
        return self.random() < probability

    def choose_weighted(self, weights):
        """Return a key of `weights`. Each program rescales them, so that rare ops co-occur."""
        scaled = [weight * self.weight_scales[key] for key, weight in weights.items()]
        return self.choices(list(weights), scaled)[0]

    def get_width(self, type):
        return self.index_width if type == "index" else int(type[1:])

    def draw_number(self, type):
        """Return a tile size or small offset, or occasionally a value near an overflow boundary."""
        width = self.get_width(type)
        if self.draw_bool(self.boundary_rate):
            boundary = self.choice([1 << width - 1, 1 << width // 2, (1 << width) // 3, 1 << width])
            return to_signed(boundary // self.choice([1, 1, -1, 2, 4]) + self.randint(-3, 3), width)
        return to_signed(self.choice([self.choice(FACTORS), self.randint(-9, 20), 0, 1]), width)

    def write_line(self, line):
        self.lines.append("  " * self.depth + line.rstrip())

    def create_value(self, type, role=""):
        self.value_count += 1
        return Value(f"%v{self.value_count}", type, role or ("symbol" if self.depth <= 1 else ""))

    def emit_value(self, type, text, role=""):
        value = self.create_value(type, role)
        self.write_line(f"{value} = {text}")
        self.scope.append(value)
        return value

    def emit_results(self, types, text):
        """Emit the op `text`, and return its results of `types` without adding them to scope."""
        values = [self.create_value(type) for type in types]
        head = join_with_commas(values)
        if len(values) > 1 and self.draw_bool(0.7):
            head = f"{values[0]}:{len(values)}"
            values = [value._replace(name=f"{values[0]}#{k}") for k, value in enumerate(values)]
        self.write_line(f"{head} = {text}" if values else text)
        return values

    @contextmanager
    def enter_region(self, *values, end="}"):
        """Enter a region whose `{` is written, with `values` as the most recent in scope."""
        outer = self.scope
        self.scope = [*outer, *values]
        self.depth += 1
        yield
        self.depth -= 1
        self.scope = outer
        self.write_line(end)

    def emit_constant(self, type, number=None):
        number = (
            self.draw_number(type) if number is None else to_signed(number, self.get_width(type))
        )
        if type == "index" and "index" in self.dialects and self.draw_bool(0.1):
            text = f"index.constant {number}"
        elif type != "index" and "llvm" in self.dialects and self.draw_bool(0.1):
            text = f"llvm.mlir.constant({number} : {type}) : {type}"
        else:
            text = f"arith.constant {number} : {type}"
        # Constants stay out of scope, or most operands would be constants.
        return self.emit_results([type], text)[0]

    def emit_factor(self, type):
        limit = 1 << self.get_width(type) - 1
        return self.emit_constant(type, self.choice([n for n in FACTORS if n < limit] or [1]))

    def pick_value(self, type, roles=None):
        """Return a value of `type` in scope, biased towards recent ones."""
        values = [v for v in self.scope if v.type == type and (not roles or v.role in roles)]
        if not values:
            return self.emit_constant(type)
        return values[-1 - int(self.expovariate(0.3)) % len(values)]

    def pick_operand(self, type):
        return self.emit_constant(type) if self.draw_bool(0.4) else self.pick_value(type)

    def emit_arith(self, name, lhs, rhs):
        return self.emit_value(lhs.type, f"arith.{name} {lhs}, {rhs} : {lhs.type}")

    def emit_small_value(self, type="index"):
        """Emit a value of at most 24, to bound a trip count."""
        if self.draw_bool(0.3):
            return self.emit_constant(type, self.randint(-3, 24))
        name = self.choice(["remui", "remui", "remsi", "andi", "minui"])
        return self.emit_arith(
            name, self.pick_value(type), self.emit_constant(type, self.choice([3, 5, 7, 12]))
        )

    def emit_positive_value(self, type="index"):
        if self.draw_bool(0.7):
            return self.emit_factor(type)
        return self.emit_arith("maxsi", self.emit_small_value(type), self.emit_factor(type))

    def format_attribute(self, text):
        """Return the affine map or set `text`, or an alias of it that other ops may share."""
        if self.draw_bool(0.7):
            return text
        if text not in self.aliases:
            self.aliases.append(text)
        return f"#alias{self.aliases.index(text)}"
