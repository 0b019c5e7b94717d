"""Random tiled loops, each with the values that its `affine.min` or `affine.max` really takes.

A loop nest is built twice: as MLIR, and as Python that runs it for many arguments.
"""

import random
import re
from typing import NamedTuple

SHAPES = ("plain", "nested", "normalised", "distributed")
LOOPS = ("scf.for", "scf.forall", "affine.for")
BOUNDS = ("constant", "assumed", "computed")
TILE_SIZES = (2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 24, 32, 48, 64)


class TiledLoop(NamedTuple):
    shape: str
    loop: str
    bound: str
    text: str  # the op under test defines %tile
    values: frozenset[int]  # all of them if there is one, otherwise two of them


def generate_tiled_loops(seed, count):
    rng = random.Random(seed)
    while count:
        kinds = rng.choice(SHAPES), rng.choice(LOOPS), rng.choice(BOUNDS)
        nest = _Nest(rng, *kinds[1:])
        getattr(nest, f"build_{kinds[0]}")()
        if values := nest.collect_tile_sizes():
            count -= 1
            yield TiledLoop(*kinds, nest.format_mlir(), values)


def get_folded_value(text):
    """The constant that a loop stores as its tile size, if it has been folded to one."""
    name = re.search(r"memref.store (%\S+),", text)[1]
    constant = re.search(rf"{re.escape(name)} = arith.constant (-?\d+)", text)
    return int(constant[1]) if constant else None


class _Nest:
    """Values are Python names such as `n`, which is `%n` in the text, or else integers."""

    def __init__(self, rng, loop, bound):
        self.rng, self.loop, self.bound = rng, loop, bound
        self.aliases, self.constants, self.lines, self.python = [], set(), [], []
        self.depth = 0
        self.indent = " "
        self.symbols = set()  # what is defined outside every loop
        self.arguments = []
        self.is_bounded = bound == "constant"  # the extent is small and not negative

    # One method for each of `SHAPES`.

    def build_plain(self):
        tile = self.rng.choice(TILE_SIZES)
        start = self.rng.choice((0, 0, 0, 0, tile, 2 * tile, 1))
        extent = self.create_extent(tile)
        self.emit_tile_size(self.open_loop(start, extent, tile), extent, tile)

    def build_nested(self):
        inner = self.rng.choice(TILE_SIZES[:10])
        outer = inner * self.rng.choice((2, 3, 4)) + self.rng.choice((0, 0, 0, 0, 1))
        extent = self.create_extent(self.rng.choice((inner, outer)))
        i = self.open_loop(0, extent, outer)
        if self.rng.random() < 0.3:
            end = self.create_bound("{i} + {t}, {n}", i=i, t=outer, n=extent)
            j = self.open_loop(i, end, inner)
            self.emit_tile_size(j, extent if self.loop == "affine.for" else end, inner)
            return
        size = self.create_bound("{t}, {n} - {i}", i=i, t=outer, n=extent)
        if self.loop != "affine.for" and self.rng.random() < 0.2:
            size = self.emit_arith("minsi", self.emit_arith("subi", extent, i), outer)
        if self.loop != "affine.for" and self.rng.random() < 0.25:
            self.emit_scaled_tile_size(
                self.open_loop(0, self.emit_tile_count(size, inner), 1), size, inner
            )
            return
        j = self.open_loop(0, size, inner)
        if self.loop == "affine.for" and self.rng.random() < 0.5:
            self.emit_affine("min", "{t}, {n} - {i} - {j}", "tile", t=inner, n=extent, i=i, j=j)
        else:
            self.emit_tile_size(j, self.materialize_bound(size), inner)

    def build_normalised(self):
        tile = self.rng.choice(TILE_SIZES)
        extent = self.create_extent(tile)
        self.emit_scaled_tile_size(
            self.open_loop(0, self.emit_tile_count(extent, tile), 1), extent, tile
        )

    def build_distributed(self):
        tile = self.rng.choice(TILE_SIZES)
        extent = self.create_extent(tile)
        worker, workers = self.create_worker()
        if self.rng.random() < 0.3:
            i = self.open_loop(worker, self.emit_tile_count(extent, tile), workers)
            self.emit_scaled_tile_size(i, extent, tile)
        else:
            i = self.open_loop(
                self.scale_value(worker, tile), extent, self.scale_value(workers, tile)
            )
            self.emit_tile_size(i, extent, tile)

    # Bounds, loops and tile sizes.

    def create_extent(self, tile):
        """A loop bound, which in about two cases of three is a multiple of the tile size."""
        rng = self.rng
        unit = tile * rng.choice((1, 1, 2, 3)) if rng.random() < 0.65 else rng.choice(TILE_SIZES)
        if self.bound == "constant":
            return unit * rng.randrange(1, 9)
        if self.bound == "assumed":
            assumption = rng.choice(
                ("", f"umax = {unit * 512}, ", f"umin = {unit}, umax = 65536, ")
            )
            self.is_bounded = bool(assumption)
            x = self.add_argument(
                f"range({unit if 'umin' in assumption else 0}, {unit * 70}, {unit})"
            )
            return self.emit_op(f"util.assume.int %{x}<{assumption}udiv = {unit}> : index", x, "n")
        if rng.random() < 0.4:
            return self.create_bounded_extent(unit)
        variant = rng.choice([n for n in range(7) if n != 3 or unit & (unit - 1) == 0])
        x = self.add_argument("range(-3, 70)" if variant < 4 else f"range(-3, {unit * 70}, 11)")
        if variant == 0:
            return self.emit_affine("apply", "{x} * {u}", "n", x=x, u=unit)
        if variant == 1:
            return self.emit_arith("muli", x, unit, "n")
        if variant == 2:
            return self.emit_arith("addi", self.emit_arith("muli", x, unit), unit * 2, "n")
        if variant == 3:  # wrapping keeps a power of two
            return self.emit_arith("shli", x, unit.bit_length() - 1, "n")
        if variant == 4:
            return self.emit_affine("apply", "{x} - {x} mod {u}", "n", x=x, u=unit)
        division = rng.choice(("floordiv", "ceildiv"))
        return self.emit_affine("apply", f"({{x}} {division} {{u}}) * {{u}}", "n", x=x, u=unit)

    def create_bounded_extent(self, unit):
        """Arithmetic without flags, which only the range of its operand keeps from wrapping."""
        self.is_bounded = True
        variant = self.rng.randrange(6)
        x = self.add_argument("range(70)" if variant < 2 else f"range(0, {unit * 70}, 11)")
        x = self.emit_op(f"util.assume.int %{x}<umax = 100000> : index", x)
        if variant == 0:
            return self.emit_arith("muli", x, unit, "n")
        if variant == 1:
            return self.emit_arith("minsi", self.emit_arith("muli", x, unit), unit * 40, "n")
        if variant == 2:
            return self.emit_arith("subi", x, self.emit_arith("remui", x, unit), "n")
        if variant == 3 and unit & (unit - 1) == 0:
            align = f"util.align %{x}, {self.format_use(unit)} : index"
            return self.emit_op(align, f"-(-{x} // {unit}) * {unit}", "n")
        division = self.rng.choice(("divui", "divsi", "ceildivui"))
        return self.emit_arith("muli", self.emit_arith(division, x, unit), unit, "n")

    def create_worker(self):
        """The id of a workgroup or thread, and how many there are."""
        ops = self.rng.choice(
            (
                ("gpu.block_id x", "gpu.grid_dim x"),
                ("gpu.thread_id y", "gpu.block_dim y"),
                (
                    "hal.interface.workgroup.id[0] : index",
                    "hal.interface.workgroup.count[0] : index",
                ),
            )
        )
        if self.loop == "affine.for" or self.rng.random() < 0.3:  # affine.for has a literal step
            count = self.rng.choice((2, 3, 4))
            self.lines.append(f"%id = gpu.thread_id x upper_bound {count}")
        else:
            count = "count"
            self.lines += [f"%id = {ops[0]}", f"%count = {ops[1]}"]
            self.open_python_loop("count", "(1, 2, 3)")
        self.open_python_loop("id", f"range({count})")
        self.symbols |= {"id", "count"}
        return "id", count

    def scale_value(self, value, factor):
        if isinstance(value, int):
            return value * factor
        if self.rng.random() < 0.6:
            return self.emit_affine("apply", "{x} * {t}", x=value, t=factor)
        return self.emit_arith("muli", value, factor, may_wrap="hal." in "".join(self.lines))

    def emit_tile_count(self, extent, tile):
        if isinstance(extent, int):
            return -(-extent // tile)
        variant = self.rng.randrange(5)
        if variant == 0 and self.is_bounded:
            return self.emit_arith(self.rng.choice(("ceildivui", "divui", "divsi")), extent, tile)
        if variant == 0:
            return self.emit_arith("ceildivsi", extent, tile)
        count = ("{n} ceildiv {t}", "({n} + {u}) floordiv {t}", "{n} floordiv {t}")
        return self.emit_affine("apply", count[max(variant - 2, 0)], n=extent, t=tile, u=tile - 1)

    def emit_tile_size(self, i, extent, tile):
        variant = self.rng.randrange(8)
        if variant == 0:
            rest = self.emit_affine("apply", "{n} - {i}", n=extent, i=i)
            self.emit_affine("min", "{rest}, {t}", "tile", rest=rest, t=tile)
        elif variant == 1:
            self.emit_affine(
                "min", "{t}, {rest}", "tile", rest=self.emit_arith("subi", extent, i), t=tile
            )
        elif variant == 2:
            self.emit_affine("max", "{i} - {n}, -{t}", "tile", n=extent, i=i, t=tile)
        elif variant == 3:  # how far the tile overhangs
            self.emit_affine("max", "0, {i} + {t} - {n}", "tile", n=extent, i=i, t=tile)
        else:
            results = self.rng.choice(("-{i} + {n}, {t}", "{t}, {n} - {i}"))
            self.emit_affine("min", results, "tile", n=extent, i=i, t=tile)

    def emit_scaled_tile_size(self, i, extent, tile):
        if self.rng.random() < 0.4:
            self.emit_tile_size(self.scale_value(i, tile), extent, tile)
        else:
            results = self.rng.choice(("{i} * -{t} + {n}, {t}", "{t}, {n} - {i} * {t}"))
            self.emit_affine("min", results, "tile", n=extent, i=i, t=tile)

    def create_bound(self, results, **values):
        """The minimum of `results`, which `affine.for` takes in its header."""
        return (
            (results, values)
            if self.loop == "affine.for"
            else self.materialize_bound((results, values))
        )

    def materialize_bound(self, bound):
        return self.emit_affine("min", bound[0], **bound[1]) if isinstance(bound, tuple) else bound

    def open_loop(self, start, end, step):
        i = f"i{self.depth}"
        if self.loop == "scf.for":
            low, high, stride = map(self.format_use, (start, end, step))
            header = f"%{i} = {low} to {high} step {stride}"
        elif self.loop == "affine.for":
            low, high = map(self.format_affine_bound, (start, end))
            header = f"%{i} = {low} to {high} step {step}"
        else:
            low, high, stride = (x if isinstance(x, int) else f"%{x}" for x in (start, end, step))
            ranges = f"= ({low}) to ({high}) step ({stride})"
            header = f"(%{i}) {f'in ({high})' if (start, step) == (0, 1) else ranges}"
        self.emit_line(f"{self.loop} {header} {{")
        self.depth += 1
        end = f"min({end[0].format(**end[1])})" if isinstance(end, tuple) else end
        self.open_python_loop(i, f"range({start}, {end}, {step})")
        return i

    def format_affine_bound(self, bound):
        if isinstance(bound, tuple):
            return f"min {self.format_map_use(*bound)}"
        if isinstance(bound, int):
            return bound
        return f"%{bound}" if bound in self.symbols else self.format_map_use("{x}", {"x": bound})

    # Single ops.

    def add_argument(self, values):
        name = f"arg{len(self.arguments)}"
        self.arguments.append(name)
        self.symbols.add(name)
        self.open_python_loop(name, values)
        return name

    def emit_affine(self, kind, results, name=None, **values):
        python = results.format(**values).replace("floordiv", "//").replace("mod", "%")
        python = re.sub(r"(\w+) ceildiv (\w+)", r"-(-\1 // \2)", python)
        python = f"({python})" if kind == "apply" else f"{kind}({python})"
        return self.emit_op(f"affine.{kind} {self.format_map_use(results, values)}", python, name)

    def format_map_use(self, results, values):
        dims, symbols, operand_texts = [], [], {}
        for key, value in values.items():
            factor_or_divisor = re.search(rf"(\*|div|mod) -?{{{key}}}", results)
            if f"{{{key}}}" not in results:
                continue
            if isinstance(value, int) and (factor_or_divisor or self.rng.random() < 0.85):
                operand_texts[key] = value
                continue
            is_symbol = isinstance(value, int) or value in self.symbols
            slots, letter = (symbols, "s") if is_symbol and self.rng.random() < 0.8 else (dims, "d")
            operand_texts[key] = f"{letter}{len(slots)}"
            slots.append((operand_texts[key], self.format_use(value)))

        def format_lists(column):
            text = f"({', '.join(dim[column] for dim in dims)})"
            return text + (f"[{', '.join(each[column] for each in symbols)}]" if symbols else "")

        text = f"affine_map<{format_lists(0)} -> ({results.format(**operand_texts)})>"
        if self.rng.random() < 0.5:
            self.aliases.append(f"#map{len(self.aliases)} = {text}")
            text = f"#map{len(self.aliases) - 1}"
        return text + format_lists(1)

    def emit_arith(self, op, lhs, rhs, name=None, may_wrap=False):
        is_unbounded = may_wrap or not (self.is_bounded or self.depth)
        supports_flags = op in ("addi", "subi", "muli")
        flags = (
            " overflow<nsw>" if supports_flags and (is_unbounded or self.rng.random() < 0.3) else ""
        )
        python = {
            "addi": "{} + {}",
            "subi": "{} - {}",
            "muli": "{} * {}",
            "shli": "{} << {}",
            "minsi": "min({}, {})",
            "remui": "{} % {}",
            **dict.fromkeys(("divui", "divsi"), "{} // {}"),
            **dict.fromkeys(("ceildivui", "ceildivsi"), "-(-{} // {})"),
        }[op].format(lhs, rhs)
        return self.emit_op(
            f"arith.{op} {self.format_use(lhs)}, {self.format_use(rhs)}{flags} : index",
            python,
            name,
        )

    def emit_op(self, text, python, name=None):
        name = name or f"v{len(self.lines)}"
        self.emit_line(f"%{name} = {text}")
        self.python.append(f"{self.indent}{name} = {python}")
        if not self.depth:
            self.symbols.add(name)
        return name

    def format_use(self, value):
        if isinstance(value, int):
            self.constants.add(value)
            return f"%c{value}"
        return f"%{value}"

    def emit_line(self, line):
        self.lines.append("  " * self.depth + line)

    def open_python_loop(self, name, values):
        self.python.append(f"{self.indent}for {name} in {values}:")
        self.indent += " "

    # MLIR and Python output.

    def format_mlir(self):
        body = [f"%c{value} = arith.constant {value} : index" for value in sorted(self.constants)]
        body += [*self.lines, "  " * self.depth + "memref.store %tile, %out[] : memref<index>"]
        body += ["  " * depth + "}" for depth in reversed(range(self.depth))]
        arguments = "".join(f", %{name}: index" for name in self.arguments)
        header = f"func.func @tiles(%out: memref<index>{arguments}) {{"
        return "\n".join(
            [*self.aliases, header, *(f"  {line}" for line in body), "  return", "}\n"]
        )

    def collect_tile_sizes(self):
        scope, values = {}, set()
        exec("\n".join(["def tiles():", *self.python, f"{self.indent}yield tile"]), scope)
        for value in scope["tiles"]():
            values.add(value)
            if len(values) == 2:
                break
        return frozenset(values)
