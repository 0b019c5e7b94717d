"""Whole programs, and arguments to call them with."""

from typing import NamedTuple

from ..interpreter.scalars import to_signed
from . import integers
from .control import (
    emit_block,
    emit_call,
    emit_cfg,
    format_call,
    format_parameters,
    format_result_types,
)
from .writer import DIALECTS, FACTORS, Writer, format_with_types, join_with_commas


class Program(NamedTuple):
    text: str
    calls: list[tuple[str, list[int]]]
    """Public functions, each with arguments that satisfy their `util.assume.int`."""


def generate_program(seed, dialects=DIALECTS, index_width=64, calls=8):
    writer = Writer(seed)
    writer.dialects, writer.index_width = dialects, index_width
    public = []
    for number in range(writer.choice([0, 0, 1, 2])):
        is_private = writer.draw_bool(0.7)
        samplers = _emit_function(writer, f"helper{number}", is_private, writer.randint(1, 3))
        public += [(f"helper{number}", samplers)] * (not is_private)
    public += [("f", _emit_function(writer, "f", False, writer.randint(3, 8)))] * 3
    aliases = [f"#alias{number} = {text}" for number, text in enumerate(writer.aliases)]
    return Program(
        "\n".join([*aliases, *writer.lines, ""]),
        [
            (name, [draw() for draw in samplers])
            for name, samplers in writer.choices(public, k=calls)
        ],
    )


def _emit_function(writer, name, is_private, size):
    parameters = [
        writer.create_value(type)
        for type in (writer.types[2:] if name == "f" else writer.sample(writer.types, 2))
    ]
    types = writer.choices(writer.types, k=writer.randint(1, 3))
    signature = name, [parameter.type for parameter in parameters], types
    header = f"@{name}({format_parameters(parameters)}){format_result_types(types)}"
    writer.write_line(f"func.func {'private ' * is_private}{header} {{")
    with writer.enter_region(*parameters):
        samplers = [
            _create_argument_sampler(writer, parameter, name == "f") for parameter in parameters
        ]
        emit_block(writer, size)
        if is_private and writer.draw_bool(0.2):
            _emit_recursive_call(writer, signature, parameters[0])
        if writer.draw_bool(0.2):
            emit_cfg(writer)
            emit_block(writer)
        for callee in writer.callees * (name == "f"):
            emit_call(writer, callee)
        writer.write_line(
            f"return {format_with_types([writer.pick_value(type) for type in types])}"
        )
    writer.callees.append(signature)
    return samplers


def _emit_recursive_call(writer, signature, counter):
    name, parameters, types = signature
    condition = integers.emit_compare(writer, "ult", counter, writer.emit_constant(counter.type, 7))
    results = writer.emit_results(types, f"scf.if {condition}{format_result_types(types)} {{")
    with writer.enter_region(end="} else {"):
        operands = [
            writer.emit_arith("addi", counter, writer.emit_factor(counter.type)),
            writer.pick_value(parameters[1]),
        ]
        call_results = writer.emit_results(types, format_call(name, operands, parameters, types))
        yielded = [integers.emit_binary(writer, value) for value in call_results]
        writer.write_line(f"scf.yield {format_with_types(yielded)}")
    with writer.enter_region():
        writer.write_line(
            f"scf.yield {format_with_types([writer.pick_operand(type) for type in types])}"
        )
    writer.scope += results


def _create_argument_sampler(writer, parameter, may_assume):
    """Return a function that draws values for `parameter`. With `may_assume`, it may emit a
    `util.assume.int` that all those values satisfy.
    """
    type, width = parameter.type, writer.get_width(parameter.type)
    if not (may_assume and "util" in writer.dialects and width > 4 and writer.draw_bool(0.5)):
        return lambda: writer.choice(
            [writer.draw_number(type), to_signed(writer.randint(-40, 130), width)]
        )
    divisor = writer.choice(FACTORS)
    max_quotient = writer.choice([7, 7, ((1 << width) - 1) // divisor])
    min_quotient = writer.choice([0, 0, 1])
    keys = [f"umin = {min_quotient * divisor}"] * min_quotient + [
        f"umax = {max_quotient * divisor}"
    ] * (max_quotient == 7)
    writer.emit_value(
        type,
        f"util.assume.int {parameter}<{join_with_commas([*keys, f'udiv = {divisor}'])}> : {type}",
    )

    def draw_multiple():
        quotient = (
            writer.choice([max_quotient, max_quotient // 2 + 1])
            if writer.draw_bool(writer.boundary_rate)
            else writer.randint(min_quotient, 7)
        )
        return to_signed(quotient * divisor, width)

    return draw_multiple
