"""Functions, blocks and the record of a run."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from . import control, operations
from .reader import parse_statements
from .scalars import UndefinedBehaviorError, require_defined, to_signed

MAX_CALL_DEPTH = 12
TERMINATORS = ("return", "yield", "scf.condition", "scf.forall.in_parallel", "scf.reduce")


@dataclass
class Run:
    """The trace of one call, up to its return or its first undefined behaviour or poison.

    `definitions` and `uses` map each `Name` to the integers seen there, and each of those to
    whether the run had satisfied the `index` assumptions until then.
    """

    is_defined: bool = False
    """The call returned within the step limit, with no undefined behaviour and no poison."""
    results: list = field(default_factory=list)
    outputs: list = field(default_factory=list)
    """The printed values, and the subscripts of affine loads and stores."""
    meets_assumptions: bool = True
    """No `index` op overflowed as signed, and no `index` with a `udiv` was negative."""
    is_portable: bool = True
    """No intermediate value was so large that MLIR's lowering of its op might overflow."""
    has_affine_overflow: bool = False
    """An intermediate value of an affine op did not fit the index width."""
    definitions: dict = field(default_factory=lambda: defaultdict(dict))
    uses: dict = field(default_factory=lambda: defaultdict(dict))
    lines: set = field(default_factory=set)
    """The lines, from 0, of the ops that were reached."""


class Interpreter:
    def __init__(self, text, index_width=64, wraps=False):
        """With `wraps`, affine ops compute as their lowered code does, and otherwise exactly."""
        self.index_width = index_width
        self.wraps = wraps
        self.functions = {}
        pending = parse_statements(text)
        while pending:
            statement = pending.pop()
            if statement.op.endswith("module"):
                pending += statement.regions[0]
            else:
                self.functions[statement.search_text(r"@([\w$.]+)")] = statement

    def run_function(self, function, arguments, max_steps=3000):
        """Call `function` and return its `Run`. Stop after `max_steps` ops."""
        machine = Machine(self, max_steps)
        try:
            machine.run.results = machine.call_function(function, arguments)
        except UndefinedBehaviorError:
            return machine.run
        machine.run.is_defined = True
        return machine.run


class Machine:
    def __init__(self, interpreter, max_steps):
        self.functions = interpreter.functions
        self.index_width = interpreter.index_width
        self.wraps = interpreter.wraps
        self.remaining_steps = max_steps
        self.run = Run()
        self.frames = []

    def call_function(self, function, arguments):
        require_defined(len(self.frames) < MAX_CALL_DEPTH)
        header = self.functions[function]
        self.frames.append({})
        self.bind_values(header.names, arguments)
        results = self.execute_region(header.regions[0])
        self.frames.pop()
        return results

    def execute_region(self, region, arguments=()):
        """Run `region`, and return the operands of the terminator that leaves it."""
        self.consume_step()
        position = 0
        while position < len(region):
            statement = region[position]
            position += 1
            if statement.op.startswith("^"):
                self.bind_values(statement.names, arguments)
                continue
            self.consume_step()
            self.run.lines.add(statement.line)
            if statement.op.endswith(TERMINATORS):
                return self.read_values(statement.names)
            if statement.op.endswith((".br", ".cond_br", ".switch")):
                label, arguments = control.select_successor(self, statement)
                position = [other.op for other in region].index(label)
                continue
            handler = control.HANDLERS.get(statement.op) or operations.get_handler(statement.op)
            self.bind_values(statement.results, handler(self, statement))
        return []

    def bind_values(self, names, values):
        for name, value in zip(names, values, strict=True):
            self.frames[-1][name.text, name.number] = value
            self._record_value(self.run.definitions[name], value)

    def read_values(self, names):
        values = [self.frames[-1][name.text, name.number] for name in names]
        for name, value in zip(names, values, strict=True):
            self._record_value(self.run.uses[name], value)
        return values

    def parse_widths(self, text):
        """Return the width of each integer type in `text`."""
        types = re.findall(r"(?<![a-wyz_%])(?:index\b|i(\d+)\b)", text)
        return [int(digits) if digits else self.index_width for digits in types]

    def check_index(self, exact):
        """Return `exact`, the result of an affine op. Its overflow is undefined behaviour."""
        require_defined(exact == to_signed(exact, self.index_width))
        return exact

    def record_intermediate(self, intermediate):
        self.run.is_portable &= abs(intermediate) < 1 << (self.index_width - 2)
        wrapped = to_signed(intermediate, self.index_width)
        self.run.has_affine_overflow |= wrapped != intermediate
        return wrapped if self.wraps else intermediate

    def consume_step(self):
        self.remaining_steps -= 1
        require_defined(self.remaining_steps > 0)

    def _record_value(self, observed_values, value):
        if not isinstance(value, operations.Shape):
            for element in value if isinstance(value, tuple) else [value]:
                observed_values.setdefault(element, self.run.meets_assumptions)
