"""Ops without regions. Each handler takes the machine and a statement, and returns the results.

A vector is a tuple of its elements, and a tensor or memref is only its `Shape`.
"""

import re
from math import prod

from . import affine, scalars
from .reader import split_at_commas
from .scalars import get_canonical_name, require_defined, to_signed, to_unsigned


class Shape(list):
    pass


def get_handler(op):
    return HANDLERS.get(op) or HANDLERS.get(get_canonical_name(op)) or run_integer_op


def run_integer_op(machine, statement):
    name, words = get_canonical_name(statement.op), re.findall(r"[a-z]+", statement.text)
    source, *others = machine.parse_widths(statement.text) or [machine.index_width]
    target = 1 if name == "cmp" else others[-1] if others else source
    is_index = "index" in statement.op + statement.text

    def evaluate_scalar(*operands):
        if name in ("casts", "castu"):
            exact = scalars.evaluate_cast(name, words, source, target, *operands)
        elif name in scalars.UNARY:
            exact = scalars.UNARY[name](*operands, source)
        else:
            exact = scalars.evaluate_binary(name, words, source, *operands)
        if (
            is_index
            and name in (*scalars.OVERFLOWING_OPS, "align")
            and exact != to_signed(exact, target)
        ):
            machine.run.meets_assumptions = False
        return to_signed(exact, target)

    return [map_elementwise(evaluate_scalar, machine.read_values(statement.names))]


def map_elementwise(function, operands):
    if isinstance(operands[0], tuple):
        return tuple(map(function, *operands))
    return function(*operands)


def run_constant(machine, statement):
    literal = statement.text.strip("(").split(":")[0].split(")")[0]
    if "true" in literal or "false" in literal:
        return [-("true" in literal)]
    width = (machine.parse_widths(statement.text) or [machine.index_width])[-1]
    values = [to_signed(int(digits, 0), width) for digits in re.findall(r"-?\d\w*", literal)]
    if "dense" in literal:
        return [tuple(values * (get_lane_count(statement) // len(values)))]
    return values


def run_select(machine, statement):
    return [
        map_elementwise(lambda test, a, b: a if test else b, machine.read_values(statement.names))
    ]


def run_extended_op(machine, statement):
    width = machine.parse_widths(statement.text)[0]
    return scalars.evaluate_extended(
        get_canonical_name(statement.op), width, *machine.read_values(statement.names)
    )


def run_assertion(machine, statement):
    require_defined(machine.read_values(statement.names)[0])
    return []


def run_assume_int(machine, statement):
    """Return the operands. At least one row of assumptions must hold for all of them."""
    assumptions, types = statement.text.rsplit(":", 1)
    values, columns = machine.read_values(statement.names), []
    for value, text, kind in zip(
        values, assumptions.split("%")[1:], split_at_commas(types), strict=True
    ):
        rows = re.findall(r"<(.*?)>", text) or [""]
        width = machine.parse_widths(kind)[0]
        columns.append([_satisfies_row(to_unsigned(value, width), row) for row in rows])
        if kind == "index" and "udiv" in text and value < 0:
            machine.run.meets_assumptions = False
    count = max(map(len, columns))
    require_defined(
        any(all(column[row % len(column)] for column in columns) for row in range(count))
    )
    return values


def _satisfies_row(value, row):
    assumption = {key: int(number) % 2**64 for key, number in re.findall(r"(\w+) = (-?\d+)", row)}
    divisor = assumption.get("udiv", 1)
    is_multiple = value % divisor == 0 if divisor else value == 0
    return is_multiple and assumption.get("umin", 0) <= value <= assumption.get("umax", value)


def evaluate_map_results(machine, statement, text):
    results = affine.evaluate_map(
        text, machine.read_values(statement.get_names_in(text)), machine.record_intermediate
    )
    return [machine.check_index(result) for result in results]


def evaluate_subscripts(machine, statement, text):
    """Return the values of the expressions in `text`, which use SSA names, as in `[%i + 1, 4]`."""
    numbers = re.findall(r"%(\d+)", text)
    values = machine.read_values(statement.get_names_in(text))
    variables = {f"v{number}": value for number, value in zip(numbers, values, strict=True)}
    return [
        machine.check_index(
            affine.evaluate_expression(part, variables, machine.record_intermediate)
        )
        for part in split_at_commas(text)
    ]


def create_affine_handler(reduce_results):
    return lambda machine, statement: [
        reduce_results(evaluate_map_results(machine, statement, statement.text))
    ]


def run_delinearize(machine, statement):
    (value,), digits = machine.read_values(statement.names[:1]), []
    for size in _evaluate_basis(machine, statement, len(statement.results)):
        value, digit = divmod(value, size)
        digits.append(digit)
    return [value, *reversed(digits)]


def run_linearize(machine, statement):
    value, *digits = evaluate_subscripts(machine, statement, statement.search_text(r"\[(.*?)\]"))
    sizes = _evaluate_basis(machine, statement, len(digits) + 1)
    if "disjoint" in statement.text:
        basis = evaluate_subscripts(machine, statement, statement.search_text(r"\((.*?)\)"))
        require_defined(len(basis) == len(digits) or value < basis[0])
        machine.run.meets_assumptions &= len(basis) == len(digits) or value >= 0
    for digit, size in zip(digits, reversed(sizes), strict=True):
        require_defined("disjoint" not in statement.text or 0 <= digit < size)
        value = machine.record_intermediate(value * size + digit)
    return [machine.check_index(value)]


def _evaluate_basis(machine, statement, count):
    """Return the innermost `count - 1` basis sizes, innermost first."""
    sizes = evaluate_subscripts(machine, statement, statement.search_text(r"\((.*?)\)"))
    require_defined(all(size > 0 for size in sizes))
    machine.check_index(prod(sizes))
    return sizes[::-1][: count - 1]


def run_memory_access(machine, statement):
    machine.run.outputs.append(
        evaluate_subscripts(machine, statement, statement.search_text(r"\[(.*?)\]"))
    )
    return [0] * len(statement.results)


def run_print(machine, statement):
    machine.run.outputs += machine.read_values(statement.names)
    return []


def get_lane_count(statement):
    return int(statement.search_text(r"vector<(\d+)x"))


def run_extract(machine, statement):
    return [machine.read_values(statement.names)[0][int(statement.search_text(r"\[(\d+)\]"))]]


def run_insert(machine, statement):
    (element, vector), lane = (
        machine.read_values(statement.names),
        int(statement.search_text(r"\[(\d+)\]")),
    )
    return [(*vector[:lane], element, *vector[lane + 1 :])]


def run_allocation(machine, statement):
    dynamic = iter(machine.read_values(statement.names))
    sizes = re.findall(r"(\d+|\?)x", statement.text)
    shape = Shape(next(dynamic) if size == "?" else int(size) for size in sizes)
    require_defined(all(size >= 0 for size in shape))
    return [shape]


def run_slice(machine, statement):
    shape = Shape(evaluate_subscripts(machine, statement, statement.search_text(r"\] \[(.*?)\]")))
    require_defined(all(size >= 0 for size in shape))
    return [shape]


def run_dim(machine, statement):
    shape, axis = machine.read_values(statement.names)
    require_defined(0 <= axis < len(shape))
    return [shape[axis]]


def run_call(machine, statement):
    return machine.call_function(
        statement.search_text(r"@([\w$.]+)"), machine.read_values(statement.names)
    )


HANDLERS = {
    "constant": run_constant,
    "select": run_select,
    "call": run_call,
    "addui_extended": run_extended_op,
    "mulsi_extended": run_extended_op,
    "mului_extended": run_extended_op,
    "index.sizeof": lambda machine, _: [machine.index_width],
    "cf.assert": run_assertion,
    "llvm.intr.assume": run_assertion,
    "util.assume.int": run_assume_int,
    "affine.apply": create_affine_handler(min),
    "affine.min": create_affine_handler(min),
    "affine.max": create_affine_handler(max),
    "affine.delinearize_index": run_delinearize,
    "affine.linearize_index": run_linearize,
    "affine.load": run_memory_access,
    "affine.store": run_memory_access,
    "vector.print": run_print,
    "vector.step": lambda _, statement: [tuple(range(get_lane_count(statement)))],
    "vector.broadcast": lambda machine, op: [
        tuple(machine.read_values(op.names) * get_lane_count(op))
    ],
    "vector.from_elements": lambda machine, statement: [
        tuple(machine.read_values(statement.names))
    ],
    "vector.extract": run_extract,
    "vector.insert": run_insert,
    "tensor.empty": run_allocation,
    "memref.alloc": run_allocation,
    "tensor.extract_slice": run_slice,
    "memref.subview": run_slice,
    "dim": run_dim,
}
