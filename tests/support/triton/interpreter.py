"""Runs the integer and pointer ops of Triton IR, one op a line. It shares no code with the product.

A value that comes from an op that is not interpreted, such as a float, is None.
"""

import itertools
import operator
import re
from math import prod
from typing import NamedTuple

MAX_TRIPS = 3
"""A run stops in a loop with more iterations."""

_OP = re.compile(r"\s*(?:(%.*?) = )?\"?([a-z_]+\.[\w.]+)\"?(.*)")
_NAME = re.compile(r"%[\w#]+")
_TYPE = re.compile(r"(?:tensor<((?:\d+x)+))?(!tt\.ptr<)?(?:i|b?f)(\d+)\b")
_HINT = re.compile(r"tt\.(?:contiguity|divisibility|constancy) =")


class RunStopped(Exception):
    """The run has undefined behaviour, is too long, or reaches an `scf.while`."""


class Tensor(NamedTuple):
    """A scalar has an empty shape. `elements` are signed, and in row-major order."""

    shape: tuple
    bits: int
    step: int
    elements: list


def wrap_signed(value, bits):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def parse_types(text):
    """Return an empty `Tensor` for each type in `text`."""
    return [
        Tensor(
            tuple(map(int, extents.split("x")[:-1])),
            64 if pointer else int(bits),
            max(int(bits) // 8, 1) if pointer else 1,
            [],
        )
        for extents, pointer, bits in _TYPE.findall(text)
    ]


def _divide_truncating(lhs, rhs):
    if rhs == 0:
        raise RunStopped
    return abs(lhs) // abs(rhs) * (1 if (lhs < 0) == (rhs < 0) else -1)


def _check_shift(amount, bits):
    if not 0 <= amount < bits:
        raise RunStopped
    return amount


_SIGNED = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "andi": operator.and_,
    "ori": operator.or_,
    "xori": operator.xor,
    "divsi": _divide_truncating,
    "remsi": lambda lhs, rhs: lhs - _divide_truncating(lhs, rhs) * rhs,
    "floordivsi": lambda lhs, rhs: (_divide_truncating(lhs, rhs), lhs // rhs)[1],
    "minsi": min,
    "maxsi": max,
    "shli": operator.lshift,
    "shrsi": operator.rshift,
}


def _apply_binary(name, lhs, rhs, bits):
    if name.startswith("sh"):
        _check_shift(rhs, bits)
    if "divsi" in name and (lhs, rhs) == (-(1 << bits - 1), -1):
        raise RunStopped
    if name.endswith("ui"):
        name, lhs, rhs = name[:-2] + "si", lhs % (1 << bits), rhs % (1 << bits)
    return _SIGNED[name](lhs, rhs)


def _compare_integers(predicate, lhs, rhs, bits):
    if predicate[0] == "u":
        lhs, rhs = lhs % (1 << bits), rhs % (1 << bits)
    return getattr(operator, predicate[-2:])(lhs, rhs)


def _gather_elements(source, shape, map_index):
    strides = [prod(source.shape[axis + 1 :]) for axis in range(len(source.shape))]
    indices = itertools.product(*map(range, shape))
    return [source.elements[sum(map(operator.mul, map_index(each), strides))] for each in indices]


class Interpreter:
    """Calls `observe(line, name, tensor, is_hinted)` for each value. Lines count from 1."""

    def __init__(self, text, generator, observe):
        self.lines = [
            re.sub(r" loc\((?:#\w+|\"\w+\"\(#\w+\))\)", "", each) for each in text.split("\n")
        ]
        self.generator, self.observe, self.values = generator, observe, {}

    def run_functions(self):
        for number, line in enumerate(self.lines):
            if line.lstrip().startswith("tt.func"):
                for name, declaration in re.findall(r"(%\w+): ([^%]*)", line):
                    self._define_value(number, name, self._choose_argument(declaration))
                try:
                    self._run_block(number + 1)
                except RunStopped:
                    continue

    def choose_integer(self, bits):
        """Return a small number, or one near a boundary of the type."""
        center = self.generator.choice([0, 0, 0, 64, 1 << bits - 1, 1 << bits // 2])
        return center + self.generator.randint(-40, 40) * self.generator.choice([1, 1, 4, 16])

    def _choose_argument(self, declaration):
        result = parse_types(declaration)[0]
        divisor = int((re.findall(r"divisibility = (\d+)", declaration) or [1])[0])
        count = prod(result.shape)
        elements = [self.choose_integer(result.bits) // divisor * divisor for _ in range(count)]
        return result._replace(elements=elements)

    def _define_value(self, number, name, tensor, is_hinted=False):
        if tensor is not None:
            elements = [wrap_signed(each, tensor.bits) for each in tensor.elements]
            tensor = tensor._replace(elements=elements)
            self.observe(number + 1, name, tensor, is_hinted)
        self.values[name] = tensor

    def _find_block_end(self, number):
        """Return the line that closes the block whose first line is `number`."""
        depth = 0
        while not (self.lines[number].lstrip().startswith("}") and depth == 0):
            depth += self.lines[number].count("{") - self.lines[number].count("}")
            number += 1
        return number

    def _run_block(self, number):
        """Run the block that starts at line `number`, and return the values that it yields."""
        end = self._find_block_end(number)
        while number < end:
            results, name, rest = _OP.match(self.lines[number]).groups()
            operands = [self.values.get(each) for each in _NAME.findall(rest)]
            if name == "scf.yield":
                return operands
            header, names = number, _NAME.findall(results or "")
            if count := re.search(r":(\d+)", results or ""):
                names = [f"{names[0]}#{index}" for index in range(int(count[1]))]
            if rest.endswith("{"):
                outputs, number = self._run_regions(number, name, rest, operands)
            else:
                outputs = [] if None in operands else self._run_op(name, rest, operands)
            for result, output in itertools.zip_longest(names, outputs[: len(names)]):
                self._define_value(header, result, output, bool(_HINT.search(rest)))
            number += 1
        return []

    def _run_regions(self, number, name, rest, operands):
        """Return the results of an op with regions, and its last line."""
        end, outputs = self._find_block_end(number + 1), []
        if name == "scf.if":
            outputs = self._run_block(number + 1 if operands[0].elements[0] else end + 1)
            end = self._find_block_end(end + 1)
        elif name == "scf.while":
            raise RunStopped
        elif name == "scf.for":
            names, (lower, upper, step), outputs = (
                _NAME.findall(rest),
                operands[1:4],
                operands[5::2],
            )
            if step.elements[0] <= 0:
                raise RunStopped
            indices = range(lower.elements[0], upper.elements[0], step.elements[0])
            for index in indices[:MAX_TRIPS]:
                self._define_value(number, names[0], lower._replace(elements=[index]))
                for argument, output in zip(names[4::2], outputs, strict=True):
                    self._define_value(number, argument, output)
                outputs = self._run_block(number + 1)
            if indices[MAX_TRIPS:]:
                raise RunStopped
        return outputs, end

    def _run_op(self, name, rest, operands):
        types = parse_types(re.sub(r"\{[^{}]*\}", "", rest).rpartition(" : ")[2])
        mnemonic, columns = name.partition(".")[2], [each.elements for each in operands]
        if mnemonic == "intr.assume" and not columns[0][0]:
            raise RunStopped
        if mnemonic == "split":
            return [types[-1]._replace(elements=columns[0][start::2]) for start in (0, 1)]
        if mnemonic == "constant" and rest.strip() in ("true", "false"):
            return [Tensor((), 1, 1, [int("true" in rest)])]
        if mnemonic == "cmpi":
            predicate, bits = rest.split()[0].rstrip(","), operands[0].bits
            elements = [
                _compare_integers(predicate, *pair, bits) for pair in zip(*columns, strict=True)
            ]
            return [operands[0]._replace(bits=1, elements=elements)]
        if mnemonic == "load":
            return [self._load_elements(operands)] if re.search(r"ptr<i\d+>", rest) else []
        if not types or (mnemonic == "constant" and re.search(r": (?:tensor<[\dx]+)?b?f", rest)):
            return []
        result = types[0 if mnemonic == "addptr" else -1]
        elements = self._compute_elements(mnemonic, rest, operands, result)
        return [] if elements is None else [result._replace(elements=elements)]

    def _load_elements(self, operands):
        """Equal addresses give equal values, and a masked lane without `other` any value."""
        pointer, *others = operands
        columns = [each.elements for each in others]
        mask = columns[0] if columns else [1] * len(pointer.elements)
        other = columns[1] if columns[1:] else [self.generator.randrange(9) for _ in mask]
        loaded = [hash((address, 1)) % 64 * 16 for address in pointer.elements]
        elements = [
            each if is_set else default
            for each, is_set, default in zip(loaded, mask, other, strict=True)
        ]
        return Tensor(pointer.shape, pointer.step * 8, 1, elements)

    def _compute_elements(self, mnemonic, rest, operands, result):
        columns, count = [each.elements for each in operands], prod(result.shape)
        match mnemonic:
            case "constant":
                literal = rest.partition(" :")[0].replace("true", "1").replace("false", "0")
                elements = [*map(int, re.findall(r"-?\d+", literal))]
                return elements * (count // len(elements))
            case "make_range":
                start = int(re.search(r"start = (-?\d+)", rest)[1])
                return [*range(start, start + count)]
            case "get_program_id" | "get_num_programs":
                return [max(self.choose_integer(32) % 2**31, mnemonic == "get_num_programs")]
            case "splat":
                return columns[0] * count
            case "reshape" if "allow_reorder" in rest:
                return self.generator.sample(columns[0], count)
            case "extui":
                return [each % (1 << operands[0].bits) for each in columns[0]]
            case (
                "expand_dims" | "reshape" | "convert_layout" | "extsi" | "trunci"
                | "bitcast" | "int_to_ptr" | "ptr_to_int"
            ):  # fmt: skip
                return columns[0]
            case "broadcast":
                shape = operands[0].shape
                return _gather_elements(
                    operands[0], result.shape, lambda at: map(operator.mod, at, shape)
                )
            case "trans":
                order = [*map(int, re.search(r"i32: ([\d, ]+)", rest)[1].split(","))]
                positions = [order.index(axis) for axis in range(len(order))]
                return _gather_elements(
                    operands[0], result.shape, lambda at: [at[i] for i in positions]
                )
            case "join":
                return [*itertools.chain(*zip(*columns, strict=True))]
            case "addptr":
                return [base + offset * result.step for base, offset in zip(*columns, strict=True)]
            case "select":
                columns[0] = columns[0] * (count // len(columns[0]))
                return [lhs if is_set else rhs for is_set, lhs, rhs in zip(*columns, strict=True)]
        if mnemonic.replace("ui", "si") in _SIGNED:
            return [
                _apply_binary(mnemonic, *pair, result.bits) for pair in zip(*columns, strict=True)
            ]
        return None
