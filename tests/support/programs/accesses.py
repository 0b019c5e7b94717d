"""Generates a load through a chain of memref views, with a concrete model of its address."""

import random
from collections.abc import Callable
from itertools import product
from math import gcd, prod
from typing import NamedTuple

ELEMENT_SIZES = {"i8": 1, "f16": 2, "f32": 4, "i64": 8}
PARAMETERS = ("%p", "%q")
PARAMETER_VALUES = (1, 2, 3, 4)


class Integer(NamedTuple):
    """An operand or a literal. `evaluate` takes the value of each parameter and loop variable."""

    evaluate: Callable
    text: str = ""
    literal: int | None = None

    def __add__(self, other):
        literal = None if None in (self.literal, other.literal) else self.literal + other.literal
        return Integer(lambda run: self.evaluate(run) + other.evaluate(run), literal=literal)

    def __mul__(self, other):
        literal = None if None in (self.literal, other.literal) else self.literal * other.literal
        literal = 0 if 0 in (self.literal, other.literal) else literal
        return Integer(lambda run: self.evaluate(run) * other.evaluate(run), literal=literal)

    def format_static(self):
        return "?" if self.literal is None else str(self.literal)


def create_literal(value):
    return Integer(lambda run: value, str(value), value)


def erase_literal(integer):
    return integer._replace(literal=None)


class Memref(NamedTuple):
    name: str
    element: str
    sizes: list
    strides: list
    offset: Integer
    byte_shift: Integer
    """From the allocation to the base."""
    has_layout: bool = False

    @property
    def type(self):
        shape = "".join(f"{size.format_static()}x" for size in self.sizes)
        strides = ", ".join(stride.format_static() for stride in self.strides)
        layout = f", strided<[{strides}], offset: {self.offset.format_static()}>"
        return f"memref<{shape}{self.element}{layout * self.has_layout}>"


def compute_row_major_strides(sizes):
    return [prod(sizes[axis + 1 :], start=create_literal(1)) for axis in range(len(sizes))]


def join_texts(integers):
    return ", ".join(each.text for each in integers)


class GeneratedAccess:
    """A function `@f{seed}(%p, %q)` with one load. It is in bounds only as far as MLIR verifies."""

    def __init__(self, seed):
        self.name = f"@f{seed}"
        self._random = random.Random(seed)
        self._lines = []
        self._loops = {}
        memref = self._allocate_memref()
        for _ in range(self._random.randint(0, 2)):
            self._open_loop()
        if memref.element == "i8" and len(memref.sizes) == 1:
            memref = self._add_byte_view(memref)
        views = [self._add_subview] * 3 + [self._add_expansion, self._add_collapse]
        views += [self._add_cast, self._add_transpose, self._add_reinterpretation]
        for _ in range(self._random.randint(0, 3)):
            memref = self._random.choice(views)(memref)
        self._memref = memref
        self._indices = [self._create_operand(self._create_offset(8)) for _ in memref.sizes]

    def format_load(self):
        memref, indices = self._memref, join_texts(self._indices)
        if memref.strides[-1].literal != 1:
            return self._format_function(
                f"%v = memref.load {memref.name}[{indices}] : {memref.type}"
            )
        return self._format_function(
            f"%v = vector.load {memref.name}[{indices}] : {memref.type}, vector<4x{memref.element}>"
        )

    def format_address_printer(self):
        """Return the function with the load replaced by code that prints its address."""
        memref, rank = self._memref, len(self._indices)
        lines = [
            f"%base, %a0, %sizes:{rank}, %strides:{rank} = memref.extract_strided_metadata"
            f" {memref.name} : {memref.type} -> memref<{memref.element}>"
            + ", index"
            * (2 * rank + 1)
        ]
        for axis, index in enumerate(self._indices):
            lines.append(f"%t{axis} = arith.muli {index.text}, %strides#{axis} : index")
            lines.append(f"%a{axis + 1} = arith.addi %a{axis}, %t{axis} : index")
        lines += (
            f"%pointer = memref.extract_aligned_pointer_as_index {memref.name}"
            f" : {memref.type} -> index",
            "%address = affine.apply affine_map<(d0, d1) ->"
            f" (d0 + d1 * {ELEMENT_SIZES[memref.element]})>(%pointer, %a{rank})",
            "vector.print %address : index",
        )
        return self._format_function(*lines)

    def enumerate_runs(self, parameters):
        """Yield the value of each parameter and loop variable, in execution order."""
        for iteration in product(*self._loops.values()):
            yield dict(zip((*PARAMETERS, *self._loops), (*parameters, *iteration), strict=True))

    def compute_offset(self, run):
        """Return the bytes from the base of the accessed memref to the loaded element."""
        memref = self._memref
        terms = (
            index * stride for index, stride in zip(self._indices, memref.strides, strict=True)
        )
        return sum(terms, memref.offset).evaluate(run) * ELEMENT_SIZES[memref.element]

    def compute_distance(self, run):
        """Return the bytes from the allocation to the loaded element."""
        return self._memref.byte_shift.evaluate(run) + self.compute_offset(run)

    def enumerate_divisors(self):
        """Return the true alignment and the true divisor of the offset."""
        all_parameters = product(PARAMETER_VALUES, repeat=len(PARAMETERS))
        runs = [run for parameters in all_parameters for run in self.enumerate_runs(parameters)]
        alignment = gcd(self._base_alignment, *map(self.compute_distance, runs))
        return alignment, gcd(*map(self.compute_offset, runs))

    def _format_function(self, *innermost):
        header = f"func.func {self.name}(%p: index, %q: index) {{"
        closers = ["}"] * len(self._loops)
        return "\n".join((header, *self._lines, *innermost, *closers, "return", "}", ""))

    def _add_op(self, text):
        name = f"%{len(self._lines)}"
        self._lines.append(f"{name} = {text}")
        return name

    def _create_operand(self, integer):
        if integer.literal is None:
            return integer
        return Integer(integer.evaluate, self._add_op(f"arith.constant {integer.text} : index"))

    def _create_affine(self, names, addends):
        """Return `variable * factor + addend`, for a variable among `names`."""
        name, factor = self._random.choice(names), self._random.choice((1, 2, 3, 4, 6, 8, 16))
        addend = self._random.choice(addends)
        if self._random.random() < 0.5:
            text = self._add_op(
                f"affine.apply affine_map<(d0) -> (d0 * {factor} + {addend})>({name})"
            )
        else:
            constants = [
                self._create_operand(create_literal(each)).text for each in (factor, addend)
            ]
            text = self._add_op(f"arith.muli {name}, {constants[0]} : index")
            text = self._add_op(f"arith.addi {text}, {constants[1]} : index")
        return Integer(lambda run: run[name] * factor + addend, text)

    def _create_size(self):
        if self._random.random() < 0.35:
            return self._create_affine(PARAMETERS, (0, 0, 0, 2, 8))
        return create_literal(self._random.choice((8, 12, 16, 18, 20, 24, 32, 33, 64, 100)))

    def _create_offset(self, limit):
        if self._random.random() < 0.5:
            return self._create_affine((*PARAMETERS, *self._loops, *self._loops), (0, 0, 0, 1, 4))
        return create_literal(self._random.choice([n for n in (0, 0, 0, 1, 2, 4) if n < limit]))

    def _allocate_memref(self):
        is_bytes = self._random.random() < 0.2
        element = "i8" if is_bytes else self._random.choice(list(ELEMENT_SIZES))
        sizes = [self._create_size() for _ in range(1 if is_bytes else self._random.randint(1, 3))]
        memref = self._create_contiguous(element, sizes, create_literal(0))
        alignment = self._random.choice((None, 16, 32, 64, 64, 128))
        self._base_alignment = alignment or ELEMENT_SIZES[element]
        attribute = f"{{alignment = {alignment}}}" if alignment else ""
        dynamic = join_texts(size for size in sizes if size.literal is None)
        return memref._replace(
            name=self._add_op(f"memref.alloc({dynamic}) {attribute} : {memref.type}")
        )

    def _create_contiguous(self, element, sizes, byte_shift):
        strides = compute_row_major_strides(sizes)
        return Memref("", element, sizes, strides, create_literal(0), byte_shift)

    def _open_loop(self):
        name, step = f"%i{len(self._loops)}", self._random.choice((1, 2, 4, 8, 12))
        first = self._random.choice((0, 0, 0, 2, 4))
        self._loops[name] = range(first, first + step * self._random.choice((1, 4, 5)), step)
        bounds = (first, self._loops[name].stop, step)
        lower, upper, stride = (self._create_operand(create_literal(n)).text for n in bounds)
        self._lines.append(f"scf.for {name} = {lower} to {upper} step {stride} {{")

    def _add_view(self, text, source, result, keyword="to"):
        return result._replace(name=self._add_op(f"{text} : {source.type} {keyword} {result.type}"))

    def _add_byte_view(self, source):
        shift = self._create_operand(self._create_offset(8))
        sizes = [self._create_size() for _ in range(self._random.randint(1, 2))]
        result = self._create_contiguous(self._random.choice(list(ELEMENT_SIZES)), sizes, shift)
        dynamic = join_texts(size for size in sizes if size.literal is None)
        return self._add_view(f"memref.view {source.name}[{shift.text}][{dynamic}]", source, result)

    def _add_subview(self, source):
        offsets, sizes, steps, offset = [], [], [], source.offset
        for extent, stride in zip(source.sizes, source.strides, strict=True):
            offsets.append(self._create_offset(extent.literal or 8))
            step = self._random.choice((1, 1, 1, 2))
            room = ((extent.literal or 16) - (offsets[-1].literal or 0) + step - 1) // step
            size = create_literal(self._random.choice([n for n in (1, 2, 4, 8) if n <= room]))
            is_dynamic = size.literal > 1 and self._random.random() < 0.2
            sizes.append(self._create_operand(size) if is_dynamic else size)
            steps.append(create_literal(step))
            offset += offsets[-1] * stride
        strides = [stride * step for stride, step in zip(source.strides, steps, strict=True)]
        # MLIR 22 crashes if it cannot tell from the strides which dimension is dropped.
        is_static = all(stride.literal is not None for stride in strides)
        unit_axes = [axis for axis, size in enumerate(sizes) if size.literal == 1]
        is_reduced = is_static and len(sizes) > 1 and unit_axes == [0]
        result = source._replace(
            sizes=sizes[is_reduced:], strides=strides[is_reduced:], offset=offset, has_layout=True
        )
        lists = "".join(f"[{join_texts(each)}]" for each in (offsets, sizes, steps))
        return self._add_view(f"memref.subview {source.name}{lists}", source, result)

    def _add_expansion(self, source):
        axis = self._random.randrange(len(source.sizes))
        size, stride = source.sizes[axis], source.strides[axis]
        is_identity = source.has_layout and source.type.endswith("[1], offset: 0>>")
        if is_identity or len(source.sizes) > 3:
            return source
        if any(each.literal is None for each in source.sizes):
            return source
        factor = self._random.choice([n for n in (1, 2, 3, 4) if size.literal % n == 0])
        inner, outer = create_literal(factor), create_literal(size.literal // factor)
        sizes, strides = list(source.sizes), list(source.strides)
        sizes[axis : axis + 1], strides[axis : axis + 1] = (outer, inner), (stride * inner, stride)
        groups = [[each + (each > axis)] for each in range(len(source.sizes))]
        groups[axis].append(axis + 1)
        text = f"memref.expand_shape {source.name} {groups} output_shape [{join_texts(sizes)}]"
        return self._add_view(text, source, source._replace(sizes=sizes, strides=strides), "into")

    def _add_collapse(self, source):
        if source.has_layout or len(source.sizes) < 2:
            return source
        axis, sizes = self._random.randrange(len(source.sizes) - 1), list(source.sizes)
        size = sizes[axis] * sizes[axis + 1]
        sizes[axis : axis + 2] = [size._replace(text=size.format_static())]
        groups = [[each + (each > axis)] for each in range(len(sizes))]
        groups[axis].append(axis + 1)
        result = self._create_contiguous(source.element, sizes, source.byte_shift)
        return self._add_view(
            f"memref.collapse_shape {source.name} {groups}", source, result, "into"
        )

    def _add_cast(self, source):
        result = source._replace(sizes=list(map(erase_literal, source.sizes)))
        if source.has_layout or self._random.random() < 0.5:
            strides = [*map(erase_literal, source.strides[:-1]), source.strides[-1]]
            offset = erase_literal(source.offset)
            result = result._replace(strides=strides, offset=offset, has_layout=True)
        else:
            result = result._replace(strides=compute_row_major_strides(result.sizes))
        return self._add_view(f"memref.cast {source.name}", source, result)

    def _add_transpose(self, source):
        axes = range(len(source.sizes))
        order = self._random.sample(axes, len(axes))
        result = source._replace(
            sizes=[source.sizes[axis] for axis in order],
            strides=[source.strides[axis] for axis in order],
            has_layout=True,
        )
        inputs, outputs = (", ".join(f"d{axis}" for axis in each) for each in (axes, order))
        text = f"memref.transpose {source.name} ({inputs}) -> ({outputs})"
        return self._add_view(text, source, result)

    def _add_reinterpretation(self, source):
        offset, sizes = self._create_offset(8), [create_literal(4), create_literal(8)]
        strides = [self._create_size(), create_literal(1)]
        result = source._replace(sizes=sizes, strides=strides, offset=offset, has_layout=True)
        text = (
            f"memref.reinterpret_cast {source.name} to offset: [{offset.text}],"
            f" sizes: [{join_texts(sizes)}], strides: [{join_texts(strides)}]"
        )
        return self._add_view(text, source, result)
