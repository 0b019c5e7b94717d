"""Seeded random programs that MLIR accepts and the interpreter runs.

program = generate(seed)
for function, arguments in program.calls:
    Interpreter(program.text).run(function, arguments)
"""

from .functions import Program, generate_program
from .writer import DIALECTS

__all__ = ["DIALECTS", "Program", "generate_program"]
