"""Runs MLIR text on concrete numbers. It shares no code with the parser or the analysis.

It parses the custom form, one op per line. Integers are Python ints in their signed
interpretation, so `true` is -1.

    run = Interpreter(text).run("f", [3, 4])
    if run.is_defined:
        print(run.results, run.outputs)
"""

from .machine import Interpreter, Run

__all__ = ["Interpreter", "Run"]
