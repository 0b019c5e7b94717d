"""Generates random Triton functions on small tensors of integers and pointers."""

import random
from math import prod

_SHAPES = ((), (8,), (16,), (1, 8), (8, 1), (2, 4), (4, 2), (8, 2), (2, 8), (8, 8), (2, 2, 4))
_INTEGERS = ("i8", "i32", "i32", "i64")
_POINTERS = ("!tt.ptr<i8>", "!tt.ptr<i32>")
_BINARY = (
    *("addi", "addi", "addi", "subi", "subi", "muli", "divsi", "divui", "floordivsi", "remsi"),
    *("remui", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui", "shli", "shrsi", "shrui"),
)
_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
_CONSTANTS = (1, 2, 3, 4, 7, 8, 15, 16, 24, 64, 126, -1, -2, -4, -16, -128)
_HEADER = (
    "tt.func @f(%p: !tt.ptr<i32> {tt.divisibility = 16 : i32}, %q: !tt.ptr<i8>, "
    "%n: i32 {tt.divisibility = 16 : i32}, %m: i32 {tt.divisibility = 4 : i32}, %k: i32, %b: i1) {"
)


def format_type(shape, element):
    return f"tensor<{''.join(f'{extent}x' for extent in shape)}{element}>" if shape else element


def generate_program(seed):
    return _Generator(random.Random(seed)).generate_function()


class _Generator:
    """Builds a value of a requested type top-down, and sometimes reuses one that is in scope."""

    def __init__(self, generator):
        self.random, self.lines = generator, [_HEADER]
        elements = (*_POINTERS[::-1], "i32", "i32", "i32", "i1")
        names = ("%p", "%q", "%n", "%m", "%k", "%b")
        self.scope = [(name, (), element) for name, element in zip(names, elements, strict=True)]

    def generate_function(self):
        for _ in range(4):
            element = self.random.choice((*_INTEGERS, *_POINTERS, "i1"))
            self._create_value(self.random.choice(_SHAPES[1:]), element, 4)
        return "\n".join((*self.lines, "tt.return", "}", ""))

    def _emit_op(self, text, shape, element):
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        self.scope.append((name, shape, element))
        return name

    def _create_value(self, shape, element, depth):
        existing = [name for name, *rest in self.scope if rest == [shape, element]]
        if existing and self.random.random() < (0.15 if depth > 0 else 0.5 if shape else 0.9):
            return self.random.choice(existing)
        if depth <= 0:
            return self._create_source(shape, element)
        if element in _POINTERS:
            choices = [self._create_pointer_sum] * 6 + [self._create_reinterpretation]
        elif element == "i1":
            choices = [self._create_comparison] * 6
        else:
            choices = [self._create_binary] * 9 + [self._create_cast] * 3 + [self._create_load]
        choices += [self._create_rearrangement] * 3 * bool(shape)
        choices += (self._create_select, self._create_branch, self._create_loop)
        return self.random.choice(choices)(shape, element, depth - 1)

    def _emit_conversion(self, op, source, shape, element, depth, separator="->", attributes=""):
        operand, types = (
            self._create_value(*source, depth),
            map(format_type, *zip(source, (shape, element), strict=True)),
        )
        return self._emit_op(
            f"{op} {operand}{attributes} : {f' {separator} '.join(types)}", shape, element
        )

    def _create_constant(self, shape, element, values=_CONSTANTS):
        literal = self.random.choice(values)
        if len(shape) == 1 and values is _CONSTANTS and self.random.random() < 0.2:
            run = self.random.choice((1, 2, 4))
            literal = [index // run * 8 + index % run * (literal % 2) for index in range(shape[0])]
        literal = f"dense<{literal}>" if shape else literal
        return self._emit_op(
            f"arith.constant {literal} : {format_type(shape, element)}", shape, element
        )

    def _create_source(self, shape, element):
        if shape and (element in (*_POINTERS, "i1") or self.random.random() < 0.2):
            return self._emit_conversion("tt.splat", ((), element), shape, element, 0)
        if element in (*_POINTERS, "i1"):
            return next(name for name, *rest in self.scope if rest == [(), element])
        if element != "i32":
            return self._create_cast(shape, element, 0, "i32")
        if len(shape) > 1:
            return self._create_rearrangement(shape, element, 0)
        if not shape:
            return self._emit_op("tt.get_program_id x : i32", shape, element)
        start = self.random.choice((0, 0, 0, 4, 16, 120, 126, 252, 2**31 - 17))
        bounds = f"end = {start + shape[0]} : i32, start = {start} : i32"
        return self._emit_op(
            f"tt.make_range {{{bounds}}} : {format_type(shape, element)}", shape, element
        )

    def _create_operands(self, shape, element, depth):
        lhs, choice = self._create_value(shape, element, depth), self.random.random()
        if choice < 0.4:
            return lhs, self._create_constant(shape, element)
        if choice < 0.7 and shape:
            return lhs, self._emit_conversion(
                "tt.splat", ((), element), shape, element, min(depth, 1)
            )
        return lhs, self._create_value(shape, element, depth)

    def _create_binary(self, shape, element, depth):
        op = self.random.choice(_BINARY)
        operands = [*self._create_operands(shape, element, depth)]
        if op.startswith("sh"):
            operands[1] = self._create_constant(shape, element, range(8))
        elif self.random.random() < 0.2:
            operands.reverse()
        text = f"arith.{op} {', '.join(operands)} : {format_type(shape, element)}"
        return self._emit_op(text, shape, element)

    def _create_comparison(self, shape, element, depth):
        compared = self.random.choice(_INTEGERS)
        operands = ", ".join(self.random.sample(self._create_operands(shape, compared, depth), 2))
        text = f"{self.random.choice(_PREDICATES)}, {operands} : {format_type(shape, compared)}"
        return self._emit_op(f"arith.cmpi {text}", shape, element)

    def _create_cast(self, shape, element, depth, source=None):
        source = source or self.random.choice([each for each in _INTEGERS if each != element])
        is_extension = int(source[1:]) < int(element[1:])
        op = self.random.choice(("extsi", "extui")) if is_extension else "trunci"
        return self._emit_conversion(f"arith.{op}", (shape, source), shape, element, depth, "to")

    def _create_load(self, shape, element, depth):
        pointer = f"!tt.ptr<{element}>"
        if element == "i64":
            source = shape, self.random.choice(_POINTERS)
            return self._emit_conversion("tt.ptr_to_int", source, shape, element, depth)
        types = (pointer, "i1", element)[: self.random.randint(1, 3)]
        operands = ", ".join([self._create_value(shape, each, min(depth, 1)) for each in types])
        return self._emit_op(f"tt.load {operands} : {format_type(shape, pointer)}", shape, element)

    def _create_pointer_sum(self, shape, element, depth):
        offset = self.random.choice(_INTEGERS)
        operands = (
            self._create_value(shape, element, depth - 1),
            self._create_value(shape, offset, depth),
        )
        types = f"{format_type(shape, element)}, {format_type(shape, offset)}"
        return self._emit_op(f"tt.addptr {', '.join(operands)} : {types}", shape, element)

    def _create_reinterpretation(self, shape, element, depth):
        source = self.random.choice((*_POINTERS, "i64"))
        op = "tt.int_to_ptr" if source == "i64" else "tt.bitcast"
        return self._emit_conversion(op, (shape, source), shape, element, depth)

    def _create_rearrangement(self, shape, element, depth):
        axis, choice = self.random.randrange(len(shape)), self.random.random()
        if depth and choice < 0.15 and len(shape) > 1:
            order = self.random.sample(range(len(shape)), len(shape))
            source = tuple(shape[order.index(index)] for index in range(len(shape)))
            attributes = f" {{order = array<i32: {str(order)[1:-1]}>}}"
            return self._emit_conversion(
                "tt.trans", (source, element), shape, element, depth, "->", attributes
            )
        if depth and choice < 0.3 and len(shape) < 3:
            operand, number = self._create_value((*shape, 2), element, depth), len(self.lines)
            types = f"{format_type((*shape, 2), element)} -> {format_type(shape, element)}"
            self.lines.append(f"%a{number}, %b{number} = tt.split {operand} : {types}")
            return f"%{self.random.choice('ab')}{number}"
        if choice < 0.4 and shape[-1] == 2:
            operands = ", ".join([self._create_value(shape[:-1], element, depth) for _ in range(2)])
            types = f"{format_type(shape[:-1], element)} -> {format_type(shape, element)}"
            return self._emit_op(f"tt.join {operands} : {types}", shape, element)
        if choice < 0.7 and shape[axis] > 1 and len(shape) > 1:
            source = (*shape[:axis], 1, *shape[axis + 1 :])
            return self._emit_conversion("tt.broadcast", (source, element), shape, element, depth)
        if shape[axis] == 1 and len(shape) > 1:
            source, attributes = shape[:axis] + shape[axis + 1 :], f" {{axis = {axis} : i32}}"
            return self._emit_conversion(
                "tt.expand_dims", (source, element), shape, element, depth, "->", attributes
            )
        sources = [each for each in _SHAPES[1:] if depth and prod(each) == prod(shape)]
        source = self.random.choice([(prod(shape),), *sources])
        flag = " allow_reorder" * (self.random.random() < 0.1)
        return self._emit_conversion(
            "tt.reshape", (source, element), shape, element, depth, "->", flag
        )

    def _create_select(self, shape, element, depth):
        condition_shape = self.random.choice((shape, shape, ()))
        condition = self._create_value(condition_shape, "i1", min(depth, 1))
        arms = ", ".join([self._create_value(shape, element, depth) for _ in range(2)])
        types = f"{format_type(condition_shape, 'i1')}, " * bool(condition_shape)
        text = f"arith.select {condition}, {arms} : {types}{format_type(shape, element)}"
        return self._emit_op(text, shape, element)

    def _create_region(self, shape, element, create_result, *arguments):
        outer_scope, self.scope = self.scope, [*self.scope, *arguments]
        result = create_result()
        self.lines.append(f"scf.yield {result} : {format_type(shape, element)}")
        self.scope = outer_scope

    def _create_branch(self, shape, element, depth):
        condition, name = self._create_value((), "i1", 1), f"%v{len(self.lines)}"
        self.lines.append(f"{name} = scf.if {condition} -> ({format_type(shape, element)}) {{")
        for closer in ("} else {", "}"):
            self._create_region(shape, element, lambda: self._create_value(shape, element, depth))
            self.lines.append(closer)
        return name

    def _create_loop(self, shape, element, depth):
        init, value_type = self._create_value(shape, element, depth), format_type(shape, element)
        lower, upper, step = (
            self._create_constant((), "i32", values) for values in ((0, 4), (0, 8, 12), (4, 8))
        )
        number = len(self.lines)
        index, carried = f"%i{number}", f"%c{number}"
        self.lines.append(
            f"%v{number} = scf.for {index} = {lower} to {upper} step {step} "
            f"iter_args({carried} = {init}) -> ({value_type}) : i32 {{"
        )

        def create_update():
            offset = "i32" if element in _POINTERS else element
            operands = f"{carried}, {self._create_value(shape, offset, min(depth, 1))}"
            op = f"arith.{self.random.choice(('addi', 'addi', 'subi', 'muli', 'xori'))}"
            if element in _POINTERS:
                return self._emit_op(
                    f"tt.addptr {operands} : {value_type}, {format_type(shape, offset)}",
                    shape,
                    element,
                )
            return self._emit_op(f"{op} {operands} : {value_type}", shape, element)

        self._create_region(
            shape, element, create_update, (index, (), "i32"), (carried, shape, element)
        )
        self.lines.append("}")
        return f"%v{number}"
