"""Runs a program before and after an edit."""

from tests.support.interpreter import Interpreter


class Behaviour:
    """The results of a program on those `calls` that have no undefined behaviour."""

    def __init__(self, text, calls, index_width=64):
        self._index_width = index_width
        interpreter = Interpreter(text, index_width)
        runs = [(call, interpreter.run_function(*call, max_steps=3000)) for call in calls]
        self.runs = [
            (call, run) for call, run in runs if run.is_defined and not run.has_affine_overflow
        ]

    def check_kept_by(self, text, is_assumed=False):
        interpreter = Interpreter(text, self._index_width, wraps=True)
        for call, before in self.runs:
            after = interpreter.run_function(*call, max_steps=6000)
            if not is_assumed or (before.meets_assumptions and not after.has_affine_overflow):
                assert after.is_defined, call
                assert (after.results, after.outputs) == (before.results, before.outputs), call
