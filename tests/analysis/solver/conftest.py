from collections import Counter

import pytest

from mlir_lens.analysis.solver.solver import Solver


@pytest.fixture
def evaluation_counts(monkeypatch):
    """The number of evaluations of each node."""
    counts, evaluate_node = Counter(), Solver.evaluate_node

    def count_evaluation(solver, environment, node):
        counts[node] += 1
        return evaluate_node(solver, environment, node)

    monkeypatch.setattr(Solver, "evaluate_node", count_evaluation)
    return counts
