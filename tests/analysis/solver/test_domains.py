"""A second lattice in the same solver: the set of residues modulo 8 that a value can have."""

from typing import NamedTuple

import pytest

from mlir_lens.analysis.graph.nodes import TransferFunction
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.analysis.transfer.merges import Merge
from mlir_lens.analysis.transfer.operations import Binary
from mlir_lens.parser import Document, Span, get_defined_values, get_value_name

LOOP = """func.func @f(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.constant 3 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %c1) -> index {
    %next = arith.muli %a, %k : index
    scf.yield %next : index
  }
  %other = test.unknown %r : index
  return
}"""


class Residues(NamedTuple):
    members: frozenset

    def join(self, other):
        return Residues(self.members | other.members)

    def meet(self, other):
        common = self.members & other.members
        return Residues(common) if common else None

    def widen(self, newer, thresholds):
        return self.join(newer)


TOP = Residues(frozenset(range(8)))


def compute_residues(value_range):
    modulus, remainder, _, _ = value_range.signed
    return Residues(frozenset((remainder + modulus * k) % 8 for k in range(8)))


class FromInteger(TransferFunction):
    def compute_result(self, environment, value_range):
        return compute_residues(value_range)


class Scale(TransferFunction):
    """Reads one node of each domain."""

    def __init__(self, source, factor):
        super().__init__(factor)
        self.source = source

    @property
    def inputs(self):
        return (self.source, *self.operands)

    def compute_result(self, environment, factor):
        source, factors = environment.get_element(self.source), compute_residues(factor).members
        return source and Residues(frozenset(a * b % 8 for a in source.members for b in factors))


class Join(TransferFunction):
    is_merge = True

    def __init__(self, *sources):
        super().__init__()
        self.sources = sources

    @property
    def inputs(self):
        return self.sources

    def compute_result(self, environment):
        elements = [each for each in map(environment.get_element, self.sources) if each]
        return elements[0].join(elements[-1]) if elements else None


def get_residue_node(definition):
    def build_transfer(context):
        context.dependencies.append(definition)
        match context.get_transfer_function(definition):
            case Merge(edges=edges):
                return Join(*(get_residue_node(edge.value) for edge in edges))
            case Binary(operation="mul", operands=(source, factor)):
                return Scale(get_residue_node(source), factor)
        return FromInteger(definition) if definition.op.template.name == "arith.constant" else None

    return definition.derive_node("residues", build_transfer, TOP)


def solve_residues(analysis, name, is_assuming=False):
    ops = analysis.document.sections[0].walk_ops()
    (value,) = (v for op in ops for v in get_defined_values(op) if get_value_name(v) == name)
    graph = analysis.get_graph(value[0])
    solver = graph.assumed if is_assuming else graph.proved
    return solver.solve_node(get_residue_node(graph.get_definition(value))).members


@pytest.mark.parametrize("is_assuming", [False, True])
@pytest.mark.parametrize("name", ["%a", "%next", "%r"])
@pytest.mark.parametrize(
    ("factor", "expected"),
    [("arith.constant 3", {1, 3}), ("arith.constant 7", {1, 7}), ("arith.constant 9", {1})],
)
def test_loop_reaches_the_least_fixed_point(factor, expected, name, is_assuming):
    analysis = Analysis(Document(LOOP.replace("arith.constant 3", factor)))
    assert solve_residues(analysis, name, is_assuming) == expected


def test_assumed_solver_iterates_the_second_lattice():
    factor = (
        "%c3 = arith.constant 3 : index\n%t = arith.muli %n, %c3 : index\n%k = arith.remsi %t, %c3"
    )
    analysis = Analysis(Document(LOOP.replace("%k = arith.constant 3", factor)))
    assert solve_residues(analysis, "%r") == TOP.members
    assert solve_residues(analysis, "%r", is_assuming=True) == {0, 1}


def test_node_without_a_model_is_top():
    assert solve_residues(Analysis(Document(LOOP)), "%other") == TOP.members


def test_editing_an_integer_invalidates_the_second_lattice():
    analysis = Analysis(Document(LOOP))
    assert solve_residues(analysis, "%r") == {1, 3}
    column = analysis.document.get_line(3).index("3")
    analysis.apply_edit(Span((3, column), (3, column + 1)), "2")
    assert solve_residues(analysis, "%r") == {0, 1, 2, 4}
