"""Checks the records of `facts --format json` against concrete runs of Triton IR."""

import random
from itertools import chain
from math import prod

from mlir_lens.analysis.ide.report import report_integer_values
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document
from tests.support.triton.interpreter import Interpreter, RunStopped


def report_facts(text):
    """Return the records of `text` by line and name."""
    records = chain.from_iterable(report_integer_values(Analysis(Document(text))))
    return {(record["line"], record["name"]): record for record in records}


def holds_along_axis(tensor, axis, contiguity, divisibility, constancy):
    stride, elements = prod(tensor.shape[axis + 1 :]), tensor.elements
    for position, element in enumerate(elements):
        index = position // stride % tensor.shape[axis]
        difference = element - elements[position - stride]
        if index % constancy and difference:
            return False
        if index % contiguity and (difference - tensor.step) % (1 << tensor.bits):
            return False
        if index % contiguity == 0 and element % divisibility:
            return False
    return True


def is_consistent(record, tensor):
    is_pointer = "ptr" in record["type"]
    for element in {each % 2**64 if is_pointer else each for each in tensor.elements}:
        is_congruent = (element - record["remainder"]) % (record["modulus"] or 2**65) == 0
        if not (is_congruent and record["min"] <= element <= record["max"]):
            return False
    axes = record.get("axes", [])
    return len(axes) == len(tensor.shape) and all(
        holds_along_axis(tensor, axis, **facts) for axis, facts in enumerate(axes)
    )


def find_contradictions(text, run_count, may_break_hints=False):
    """Return the number of values checked, and the proved facts that a run contradicts.

    If `may_break_hints` is set, a run stops where its inputs break a hint of the program.
    """
    records, contradictions, checked = report_facts(text), [], []

    def check_value(line, name, tensor, is_hinted):
        record = records[line, name]
        checked.append(name)
        if not is_consistent(record, tensor):
            if is_hinted and may_break_hints:
                raise RunStopped
            contradictions.append(f"{record} is contradicted by {tensor.elements[:64]}")

    for seed in range(run_count):
        Interpreter(text, random.Random(seed), check_value).run_functions()
    return len(checked), contradictions
