"""Random programs on small vectors, each value with an evaluator that shares no product code."""

import operator
from collections.abc import Callable
from functools import cache
from itertools import product
from math import prod
from typing import NamedTuple

SHAPES = [(2,), (3,), (4,), (1, 3), (3, 1), (3, 3), (2, 4), (2, 3, 3)]
PREDICATES = {
    "eq": operator.eq,
    "slt": operator.lt,
    "sle": operator.le,
    "sgt": operator.gt,
    "sge": operator.ge,
    "ult": lambda lhs, rhs: lhs % 2**64 < rhs % 2**64,
}
BINARY_OPS = {"addi": operator.add, "subi": operator.sub, "minsi": min}

_HEADER = """func.func @f(%x: i8, %y: i8) {
%a = arith.index_cast %x : i8 to index
%b = arith.index_cast %y : i8 to index"""


class LaneValue(NamedTuple):
    name: str
    shape: tuple[int, ...]
    element: str
    evaluate: Callable
    """Returns the integer in a lane, given the function arguments and the lane's indices."""

    @property
    def type(self):
        return format_type(self.shape, self.element)


def format_type(shape, element):
    return f"vector<{''.join(f'{size}x' for size in shape)}{element}>" if shape else element


def get_lanes(shape):
    return list(product(*map(range, shape)))


class LaneProgram:
    def __init__(self, rng, op_count):
        self.rng, self.lines = rng, [_HEADER]
        self.values = [
            LaneValue("%a", (), "index", lambda arguments, lane: arguments[0]),
            LaneValue("%b", (), "index", lambda arguments, lane: arguments[1]),
        ]
        generators = [getattr(self, name) for name in dir(self) if name.startswith("add_")]
        generators += [self.add_broadcast, self.add_binary, self.add_comparison] * 2
        while len(self.values) < op_count:
            rng.choice(generators)()
        self.text = "\n".join([*self.lines, "return", "}"])

    def define_value(self, text, shape, element, evaluate):
        value = LaneValue(f"%v{len(self.values)}", tuple(shape), element, cache(evaluate))
        self.lines.append(f"{value.name} = {text.replace('TYPE', value.type)}")
        self.values.append(value)

    def choose_value(self, shape=None, element=None):
        """Return a value of the type, preferring recent ones, or None."""
        matches = [
            each
            for each in self.values
            if shape in (None, each.shape) and element in (None, each.element)
        ]
        return self.rng.choice(matches + matches[-3:] * 3) if matches else None

    def add_constant(self):
        number = self.rng.randint(-1, 5)
        self.define_value(f"arith.constant {number} : index", (), "index", lambda *_: number)

    def add_step(self):
        size, start = self.rng.choice((2, 3, 3, 4)), self.rng.choice((0, 0, -1, 2))
        dense = f"arith.constant dense<{list(range(start, start + size))}>"
        text = f"{dense if start else 'vector.step'} : TYPE"
        self.define_value(text, (size,), "index", lambda _, lane: start + lane[0])

    def add_binary(self):
        name, lhs = self.rng.choice(list(BINARY_OPS)), self.choose_value(element="index")
        self.define_elementwise(f"arith.{name}", BINARY_OPS[name], lhs, "index")

    def add_comparison(self):
        name, lhs = self.rng.choice(list(PREDICATES)), self.choose_value(element="index")
        self.define_elementwise(f"arith.cmpi {name},", PREDICATES[name], lhs, "i1")

    def add_conjunction(self):
        if lhs := self.choose_value(element="i1"):
            self.define_elementwise("arith.andi", operator.and_, lhs, "i1")

    def define_elementwise(self, text, function, lhs, element):
        rhs = self.choose_value(lhs.shape, lhs.element)
        self.define_value(
            f"{text} {lhs.name}, {rhs.name} : {lhs.type}",
            lhs.shape,
            element,
            lambda *point: int(function(lhs.evaluate(*point), rhs.evaluate(*point))),
        )

    def add_select(self):
        lhs = self.choose_value()
        rhs = self.choose_value(lhs.shape, lhs.element)
        if condition := self.choose_value(self.rng.choice(((), lhs.shape)), "i1"):
            self.define_value(
                f"arith.select {condition.name}, {lhs.name}, {rhs.name} : {condition.type}, TYPE",
                lhs.shape,
                lhs.element,
                lambda arguments, lane: (
                    lhs if condition.evaluate(arguments, lane[: len(condition.shape)]) else rhs
                ).evaluate(arguments, lane),
            )

    def add_create_mask(self):
        shape = self.rng.choice(SHAPES)
        bounds = [self.choose_value((), "index") for _ in shape]
        self.define_value(
            f"vector.create_mask {', '.join(each.name for each in bounds)} : TYPE",
            shape,
            "i1",
            lambda arguments, lane: int(
                all(i < each.evaluate(arguments, ()) for i, each in zip(lane, bounds, strict=True))
            ),
        )

    def add_constant_mask(self):
        shape = self.rng.choice(SHAPES)
        is_empty = self.rng.random() < 0.3
        sizes = [0 if is_empty else self.rng.randint(1, size) for size in shape]
        text = f"vector.constant_mask {sizes} : TYPE"
        self.define_value(
            text, shape, "i1", lambda _, lane: int(all(map(operator.lt, lane, sizes)))
        )

    def define_rearrangement(self, text, source, shape, get_source_lane):
        self.define_value(
            text.replace("SOURCE_T", source.type).replace("SOURCE", source.name),
            shape,
            source.element,
            lambda arguments, lane: source.evaluate(arguments, tuple(get_source_lane(lane))),
        )

    def add_broadcast(self):
        source, shape = self.choose_value(), self.rng.choice(SHAPES)
        skipped = len(shape) - len(source.shape)
        if skipped >= 0 and all(s in (1, shape[skipped + i]) for i, s in enumerate(source.shape)):
            self.define_rearrangement(
                "vector.broadcast SOURCE : SOURCE_T to TYPE",
                source,
                shape,
                lambda lane: map(operator.mod, lane[skipped:], source.shape),
            )

    def add_shape_cast(self):
        source = self.choose_value()
        count = prod(source.shape)
        shape = self.rng.choice([(count,), (count, 1), (1, count), source.shape[::-1]])
        if source.shape:
            lanes = dict(zip(get_lanes(shape), get_lanes(source.shape), strict=True))
            text = "vector.shape_cast SOURCE : SOURCE_T to TYPE"
            self.define_rearrangement(text, source, shape, lanes.get)

    def add_transpose(self):
        source = self.choose_value()
        axes = range(len(source.shape))
        permutation = self.rng.sample(axes, len(axes))
        if len(axes) > 1:
            self.define_rearrangement(
                f"vector.transpose SOURCE, {permutation} : SOURCE_T to TYPE",
                source,
                [source.shape[axis] for axis in permutation],
                lambda lane: [lane[permutation.index(axis)] for axis in axes],
            )

    def add_extract(self):
        source = self.choose_value()
        position = [self.rng.randrange(size) for size in source.shape[: self.rng.randint(1, 2)]]
        if position:
            self.define_rearrangement(
                f"vector.extract SOURCE{position} : TYPE from SOURCE_T",
                source,
                source.shape[len(position) :],
                lambda lane: (*position, *lane),
            )

    def add_slice(self):
        source = self.choose_value()
        if source.shape:
            offset = self.rng.randrange(source.shape[0])
            size = self.rng.randint(1, source.shape[0] - offset)
            attributes = f"{{offsets = [{offset}], sizes = [{size}], strides = [1]}}"
            self.define_rearrangement(
                f"vector.extract_strided_slice SOURCE {attributes} : SOURCE_T to TYPE",
                source,
                (size, *source.shape[1:]),
                lambda lane: (lane[0] + offset, *lane[1:]),
            )

    def add_insert(self):
        base = self.choose_value()
        if base.shape and (row := self.choose_value(base.shape[1:], base.element)):
            index = self.rng.randrange(base.shape[0])
            self.define_value(
                f"vector.insert {row.name}, {base.name} [{index}] : {row.type} into TYPE",
                base.shape,
                base.element,
                lambda arguments, lane: (
                    row.evaluate(arguments, lane[1:])
                    if lane[0] == index
                    else base.evaluate(arguments, lane)
                ),
            )
