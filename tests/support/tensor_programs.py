"""Random programs on dynamically shaped tensors that print their extents and indices."""

import random

MATRIX = "tensor<?x?xf32>"
IDENTITY = "affine_map<(d0, d1) -> (d0, d1)>"
TRANSPOSED = "affine_map<(d0, d1) -> (d1, d0)>"
ITERATOR_TYPES = 'iterator_types = ["parallel", "parallel"]'
BUFFERIZATION = [
    "--convert-elementwise-to-linalg",
    "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops",
    "--convert-linalg-to-loops",
    "--expand-strided-metadata",
]


class TensorProgram:
    """`@f(%a, %b)` prints a number n and then the value `%probe{n}`, for each probe it executes."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.lines = []
        self.name_count = 0
        self.probes = []
        self.sizes = []

    def generate_text(self, calls, op_count=6):
        """Return the program, with a `@main` that passes each pair in `calls` to `@f`."""
        for argument in ("%a", "%b"):
            scale, offset = self.rng.choice((1, 2, 4)), self.rng.choice((1, 2, 4))
            affine_map = f"affine_map<(d0) -> ((d0 mod 3) * {scale} + {offset})>"
            self.sizes.append(self.emit_op(f"affine.apply {affine_map}({argument})"))
        self.emit_ops(self.emit_empty(), op_count, depth=2)
        constants = [f"%c{n} = arith.constant {n} : index" for n in range(5)]
        main = [f"func.call @f(%c{a}, %c{b}) : (index, index) -> ()" for a, b in calls]
        visibility = "private " * (len(calls) == 1)
        return "\n".join(
            [
                f"func.func {visibility}@f(%a: index, %b: index) {{",
                *constants,
                "%zero = arith.constant 0.0 : f32",
                *self.lines,
                "return\n}\nfunc.func @main() {",
                *constants,
                *main,
                "return\n}",
            ]
        )

    def create_name(self):
        self.name_count += 1
        return f"%v{self.name_count}"

    def emit_op(self, op):
        name = self.create_name()
        self.lines.append(f"{name} = {op}")
        return name

    def emit_probe(self, value):
        number = self.emit_op(f"arith.constant {len(self.probes)} : index")
        self.lines += [f"vector.print {each} : index" for each in (number, value)]
        self.probes.append(value)

    def emit_dims(self, tensor):
        return [self.emit_op(f"tensor.dim {tensor}, %c{axis} : {MATRIX}") for axis in (0, 1)]

    def emit_ops(self, tensor, op_count, depth):
        emitters = [
            *(self.emit_fill, self.emit_transpose, self.emit_generic, self.emit_pad),
            *(self.emit_concat, self.emit_reshapes, self.emit_slice, self.emit_insert),
            *(self.emit_generate, self.emit_select, self.emit_elementwise),
        ]
        nested = [self.emit_for, self.emit_for, self.emit_if, self.emit_forall] if depth else []
        for _ in range(op_count):
            emitter = self.rng.choice(emitters + nested)
            result = emitter(tensor, depth - 1) if emitter in nested else emitter(tensor)
            old_dims, new_dims = self.emit_dims(tensor), self.emit_dims(result)
            difference = self.emit_op(
                f"arith.subi {new_dims[0]}, {self.rng.choice(old_dims)} : index"
            )
            for value in (*new_dims, difference):
                self.emit_probe(value)
            tensor = result
        return tensor

    def emit_empty(self, sizes=None):
        sizes = sizes or self.rng.choices(self.sizes, k=2)
        return self.emit_op(f"tensor.empty({', '.join(sizes)}) : {MATRIX}")

    def emit_fill(self, tensor):
        return self.emit_op(f"linalg.fill ins(%zero : f32) outs({tensor} : {MATRIX}) -> {MATRIX}")

    def emit_elementwise(self, tensor):
        return self.emit_op(f"arith.negf {tensor} : {MATRIX}")

    def emit_transpose(self, tensor):
        init = self.emit_empty(self.emit_dims(tensor)[::-1])
        operands = f"ins({tensor} : {MATRIX}) outs({init} : {MATRIX})"
        return self.emit_op(f"linalg.transpose {operands} permutation = [1, 0]")

    def emit_generic(self, tensor):
        init = self.emit_empty(self.emit_dims(tensor)[::-1])
        maps = ", ".join(self.rng.sample((IDENTITY, TRANSPOSED), 2))
        result = self.emit_op(
            f"linalg.generic {{indexing_maps = [{maps}], {ITERATOR_TYPES}}}"
            f" ins({tensor} : {MATRIX}) outs({init} : {MATRIX}) {{\n^bb0(%in: f32, %out: f32):"
        )
        self.emit_probe(self.emit_op(f"linalg.index {self.rng.randrange(2)} : index"))
        self.lines.append(f"linalg.yield %in : f32\n}} -> {MATRIX}")
        return result

    def emit_index_region(self, header, types):
        indices = self.create_name(), self.create_name()
        result = self.emit_op(f"{header} {{\n^bb0({indices[0]}: index, {indices[1]}: index):")
        self.emit_probe(self.rng.choice(indices))
        self.lines.append(f"tensor.yield %zero : f32\n}} : {types}")
        return result

    def emit_pad(self, tensor):
        low, high = (", ".join(self.rng.choices(["0", "0", "2", *self.sizes], k=2)) for _ in "lh")
        header = f"tensor.pad {tensor} low[{low}] high[{high}]"
        return self.emit_index_region(header, f"{MATRIX} to {MATRIX}")

    def emit_generate(self, tensor):
        sizes = self.rng.choices([*self.sizes, *self.emit_dims(tensor)], k=2)
        return self.emit_index_region(f"tensor.generate {', '.join(sizes)}", MATRIX)

    def emit_concat(self, tensor):
        axis, sizes = self.rng.randrange(2), self.emit_dims(tensor)
        sizes[axis] = self.rng.choice(self.sizes)
        operands = ", ".join(self.rng.sample((tensor, self.emit_empty(sizes)), 2))
        return self.emit_op(
            f"tensor.concat dim({axis}) {operands} : ({MATRIX}, {MATRIX}) -> {MATRIX}"
        )

    def emit_reshapes(self, tensor):
        """Collapse a `?x?x2` tensor, and expand and collapse it with other groups."""
        rows, columns = self.rng.choices(self.sizes, k=2)
        cube, groups = "tensor<?x?x2xf32>", "[[0], [1, 2]]"
        source = self.emit_op(f"tensor.empty({rows}, {columns}) : {cube}")
        collapsed = self.emit_op(f"tensor.collapse_shape {source} {groups} : {cube} into {MATRIX}")
        if self.rng.randrange(2):
            return collapsed
        other_cube = "tensor<?x2x?xf32>"
        expanded = self.emit_op(
            f"tensor.expand_shape {collapsed} {groups} output_shape [{rows}, 2, {columns}]"
            f" : {MATRIX} into {other_cube}"
        )
        return self.emit_op(
            f"tensor.collapse_shape {expanded} [[0, 1], [2]] : {other_cube} into {MATRIX}"
        )

    def emit_slice(self, tensor):
        half = "affine.apply affine_map<(d0) -> (d0 ceildiv 2)>"
        sizes = ", ".join(self.emit_op(f"{half}({dim})") for dim in self.emit_dims(tensor))
        return self.emit_op(
            f"tensor.extract_slice {tensor}[0, 0] [{sizes}] [1, 1] : {MATRIX} to {MATRIX}"
        )

    def emit_insert(self, tensor):
        return self.emit_op(f"tensor.insert %zero into {tensor}[%c0, %c0] : {MATRIX}")

    def emit_condition(self):
        return self.emit_op(f"arith.cmpi slt, {self.rng.choice(('%a', '%b'))}, %c2 : index")

    def emit_select(self, tensor):
        operands = f"{self.emit_condition()}, {tensor}, {self.emit_empty(self.emit_dims(tensor))}"
        return self.emit_op(f"arith.select {operands} : {MATRIX}")

    def emit_yield(self, tensor, depth):
        result = self.emit_ops(tensor, self.rng.randint(1, 2), depth)
        self.lines.append(f"scf.yield {result} : {MATRIX}\n}}")

    def emit_for(self, tensor, depth):
        index, argument = self.create_name(), self.create_name()
        result = self.emit_op(
            f"scf.for {index} = %c0 to {self.rng.choice(('%a', '%c2'))} step %c1"
            f" iter_args({argument} = {tensor}) -> {MATRIX} {{"
        )
        self.emit_yield(argument, depth)
        return result

    def emit_if(self, tensor, depth):
        result = self.emit_op(f"scf.if {self.emit_condition()} -> {MATRIX} {{")
        self.emit_yield(tensor, depth)
        self.lines[-1] += " else {"
        self.emit_yield(tensor, depth)
        return result

    def emit_forall(self, tensor, depth):
        index, argument = self.create_name(), self.create_name()
        result = self.emit_op(
            f"scf.forall ({index}) in (1) shared_outs({argument} = {tensor}) -> {MATRIX} {{"
        )
        sizes = self.emit_dims(argument)
        self.emit_probe(sizes[0])
        self.lines.append(
            f"scf.forall.in_parallel {{\ntensor.parallel_insert_slice {self.emit_empty(sizes)} into"
            f" {argument}[0, 0] [{', '.join(sizes)}] [1, 1] : {MATRIX} into {MATRIX}\n}}\n}}"
        )
        return result
