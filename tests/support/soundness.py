"""Checks the analysis of a program against concrete runs of it."""

from collections import Counter

from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document, get_defined_values, get_value_span

from .interpreter import Interpreter

MODES = {"proved": False, "assumed": True}


def collect_ops(document):
    return [op for section in document.sections for op in section.walk_ops()]


def collect_values(document):
    return [value for op in collect_ops(document) for value in get_defined_values(op)]


def contains_number(fact, number):
    """Return whether `fact` contains `number`, given in its signed interpretation."""
    return fact.signed.contains_value(number) and fact.unsigned.contains_value(
        number % (1 << fact.width)
    )


class SoundnessCheck:
    """One program and its runs. A run counts up to its first undefined behaviour."""

    def __init__(self, text, calls, index_width=64, max_steps=3000):
        interpreter = Interpreter(text, index_width)
        self.runs = [
            interpreter.run_function(function, arguments, max_steps)
            for function, arguments in calls
        ]
        self.analysis = Analysis(Document(text), index_width)
        self.counts = Counter()

    def find_contradictions(self):
        """Yield a message for each fact or reachability result that a run contradicts."""
        analysis, document = self.analysis, self.analysis.document
        values = {
            (*get_value_span(value).start, value[2]): value for value in collect_values(document)
        }
        for name, observed in self.merge_observed_values("definitions").items():
            value = values[name.line, name.column, name.number]
            facts = [analysis.get_fact(value, assumed) for assumed in MODES.values()]
            yield from self.check_facts("definitions", name, observed, facts)
        for name, observed in self.merge_observed_values("uses").items():
            op, occurrence = document.get_occurrence_at((name.line, name.column + 1))
            facts = [
                analysis.get_operand_fact(op, occurrence.index, mode) for mode in MODES.values()
            ]
            yield from self.check_facts("uses", name, observed, facts)
        reached = set().union(*(run.lines for run in self.runs))
        for op in collect_ops(document):
            if op.line in reached and analysis.is_unreachable(op):
                yield f"line {op.line + 1} is executed, but is reported as unreachable"

    def merge_observed_values(self, kind):
        """Return each name's values over all runs, and whether each satisfied the assumptions."""
        merged = {}
        for run in self.runs:
            for name, numbers in getattr(run, kind).items():
                for number, meets_assumptions in numbers.items():
                    known = merged.setdefault(name, {})
                    known[number] = known.get(number) or meets_assumptions
        return merged

    def check_facts(self, kind, name, observed, facts):
        location = f"{name.text}#{name.number} on line {name.line + 1}"
        if None in facts:
            yield f"{location} has no integer fact"
            return
        self.counts[kind] += len(observed)
        self.counts[f"{kind} with a fact"] += len(observed) * (not facts[0].is_unknown)
        for (mode, assumed), fact in zip(MODES.items(), facts, strict=True):
            for number, meets_assumptions in observed.items():
                if (meets_assumptions or not assumed) and not contains_number(fact, number):
                    yield f"{location} is {number}, against the {mode} {fact}"
                    break
