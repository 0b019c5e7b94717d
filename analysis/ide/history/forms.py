"""Value numbering that is comparable between the sections of a dump.

The form of a value is the fingerprint of its closed form. Each variable is seeded by what it
stands for, such as "argument 0" or "a loop from 0 to 64", so it depends on no name. Overflow is
ignored: a form identifies a value, and no fact is derived from it.
"""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import reduce
from operator import or_
from typing import NamedTuple

from ....parser import Kind, Op, Role, Value, get_defined_values, get_results, resolve_value
from ....parser.ops import Trait, get_region_arguments, get_traits
from ...algebra.constraint_context import Equal, Maximum, Minimum, Relation
from ...algebra.linear import Linear, LinearError
from ...graph.nodes import Definition, TransferFunction
from ...session.analysis import Analysis
from ...solver.preemption import run_query
from ...transfer.affine import Apply, MinMax
from ...transfer.comparisons import Compare, Select
from ...transfer.loops import Induction, LoopCarried
from ...transfer.merges import Merge
from ...transfer.operations import Binary, Cast
from ...transfer.relations import LHS, RHS
from ...transfer.sources import Copy
from ..navigation.passes import Steps, get_function, get_op_key
from .fingerprints import Fingerprint, create_variable, evaluate_linear

_RELATIONS: dict[str, Relation] = {
    "add": Equal(LHS + RHS),
    "sub": Equal(LHS - RHS),
    "mul": Equal(LHS * RHS),
    "floordivs": Equal(LHS.floordiv(RHS)),
    "ceildivs": Equal(LHS.ceildiv(RHS)),
    "divu": Equal(LHS.floordiv(RHS)),
    "ceildivu": Equal(LHS.ceildiv(RHS)),
    "remu": Equal(LHS.mod(RHS)),
    "mins": Minimum((LHS, RHS)),
    "maxs": Maximum((LHS, RHS)),
}
_COMMUTATIVE = frozenset(("and_", "or_", "xor", "minu", "maxu", "eq", "ne"))
_SWAPPED_PREDICATES = {"sgt": "slt", "sge": "sle", "ugt": "ult", "uge": "ule"}
_MAX_EXTREMUM_OPERANDS = 32
_ROOT_BITS = 251
# Index arithmetic is narrowed to this width, so a cast between such widths keeps the value.
_MIN_INDEX_WIDTH = 32


class Form(NamedTuple):
    fingerprint: Fingerprint
    roots: int = 0
    """A Bloom filter of the loads, loop variables and merges that it depends on. Distinct
    ones can share a variable, so equal forms are equal values only if `roots` are equal."""


class _Rule(NamedTuple):
    """A form as a relation of `operands`, or else as a variable that `tag` and they identify."""

    tag: Hashable
    operands: Sequence[Definition] = ()
    relation: Relation | None = None
    is_commutative: bool = False
    is_root: bool = False


class FormTable:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._forms: dict[Definition, Form] = {}
        #: The operands of each minimum and maximum, by which nested ones are flattened.
        self._extrema: dict[tuple[str, Fingerprint], frozenset[Fingerprint]] = {}

    def compute_form(self, value: Value) -> Steps[Form]:
        forms, start = self._forms, self._analysis.get_definition(value)
        rules: dict[Definition, _Rule] = {}
        pending = [start]
        while pending:
            definition = pending[-1]
            if definition in forms:
                pending.pop()
            elif definition in rules:
                forms[definition] = self._apply_rule(definition, rules[definition])
            else:
                rule = rules[definition] = yield from run_query(self._select_rule, definition)
                # An operand in `rules` without a form is on a cycle, which only invalid IR has.
                pending += (each for each in rule.operands if each not in rules)
                yield
        return forms[start]

    def _select_rule(self, definition: Definition) -> _Rule:
        value = definition.value
        if value and _is_argument(value) and get_function(value[0]) is _get_owner(value):
            arguments = get_region_arguments(_get_owner(value).regions[0])
            if value in arguments:
                return _Rule(("argument", arguments.index(value), len(arguments)))
        state = self._analysis.get_state(definition) if definition.width else None
        function = definition.transfer_function if definition.width else None
        if state and (constant := state.value_range.signed.value) is not None:
            return _Rule(None, (), Equal(Linear.from_constant(constant)))
        rule = function and self._select_modelled_rule(definition, function)
        if function and state and state.relation and isinstance(function, Binary | Cast):
            has_fixed_relation = rule and rule.relation
            return (
                rule
                if rule and has_fixed_relation
                else _Rule(None, function.operands, state.relation)
            )
        return rule or self._select_syntactic_rule(definition)

    def _select_modelled_rule(
        self, definition: Definition, function: TransferFunction
    ) -> _Rule | None:
        operands = function.operands
        match function:
            case Apply() | MinMax():
                return _Rule(None, operands, function.relation)
            case Copy():
                return _Rule(None, operands[:1], Equal(LHS))
            case Binary(operation=name):
                return _Rule(name, operands, _RELATIONS.get(name), name in _COMMUTATIVE)
            case Cast() if min(function.width, operands[0].width or 0) >= _MIN_INDEX_WIDTH:
                return _Rule(None, operands, Equal(LHS))
            case Cast():
                return _Rule(("cast", function.width, function.is_signed), operands)
            case Compare(predicate=name) if name in _SWAPPED_PREDICATES:
                return _Rule(_SWAPPED_PREDICATES[name], operands[::-1])
            case Compare(predicate=name):
                return _Rule(name, operands, is_commutative=name in _COMMUTATIVE)
            case Select():  # A conditional is canonicalized to a select.
                return _Rule("merge", operands[1:], is_commutative=True, is_root=True)
            case Induction():
                return _Rule("induction", operands, is_root=True)
            case LoopCarried(is_result=True):  # Lowering replaces it with the block argument.
                return _Rule(None, [function.argument], Equal(LHS))
            case LoopCarried():
                return _Rule("carried", [function.edges[0].value, *operands], is_root=True)
            case Merge():
                return self._select_merge_rule(definition, function)
        return None

    def _select_merge_rule(self, definition: Definition, merge: Merge) -> _Rule | None:
        value = definition.value
        if value is None or not (definition.op.regions or _is_argument(value)):
            return None  # The result of a call.
        sources = [edge.value for edge in merge.edges]
        if _is_argument(value):
            variable, bounds = self._find_lowered_loop(definition.op) or (None, [])
            if variable is definition:
                return _Rule("induction", bounds, is_root=True)
            forward = [each for each in sources if each.op.start < definition.op.start]
            is_loop_header = definition.op.kind is not Kind.LABEL
            if is_loop_header or len(forward) < len(sources):
                return _Rule("carried", forward[:1] + bounds, is_root=True)
        if len(sources) == 1:
            return _Rule(None, sources, Equal(LHS))
        return _Rule("merge", sources, is_commutative=True, is_root=True)

    def _find_lowered_loop(self, label: Op) -> tuple[Definition, list[Definition]] | None:
        """Return the variable, then the bounds and step, if `label` starts a lowered loop."""
        region = label.parent
        if label.kind is not Kind.LABEL or label is region.items[-1]:
            return None
        results = get_results(region.items[region.find_index(label) + 1])
        test = results and self._build_transfer_function(self._analysis.get_definition(results[0]))
        if not isinstance(test, Compare) or (variable := test.operands[0]).op is not label:
            return None
        merge = variable.transfer_function
        if not isinstance(merge, Merge) or len(merge.edges) != 2:
            return None
        lower, incremented = (edge.value for edge in merge.edges)
        match self._build_transfer_function(incremented):
            case Binary(operation="add", operands=(operand, step)) if operand is variable:
                return variable, [lower, test.operands[1], step]
        return None

    def _build_transfer_function(self, definition: Definition) -> TransferFunction | None:
        if definition.width:
            self._analysis.get_state(definition)
        return definition.transfer_function

    def _select_syntactic_rule(self, definition: Definition) -> _Rule:
        op, value = definition.op, definition.value
        uses = list(filter(None, (resolve_value(op, index) for index in op.template.uses)))
        operands = [self._analysis.get_definition(each) for each in uses]
        # A tensor or memref counts by its op alone, which keeps the traversal short.
        others = tuple(
            _get_shallow_key(each)
            for each, node in zip(uses, operands, strict=True)
            if not node.width
        )
        tag = (_get_shallow_key(value) if value else get_op_key(op), others)
        is_root = Trait.PURE not in get_traits(op.template.name) or bool(others)
        return _Rule(tag, [each for each in operands if each.width], is_root=is_root)

    def _apply_rule(self, definition: Definition, rule: _Rule) -> Form:
        forms = [self._forms.get(each) or Form(create_variable("cycle")) for each in rule.operands]
        operands = [form.fingerprint for form in forms]
        roots = reduce(or_, (form.roots for form in forms), 0)
        if rule.is_root:
            roots |= (
                1
                << hash((definition.op.start, definition.value and definition.value[1:]))
                % _ROOT_BITS
            )
        if rule.relation:
            with suppress(LinearError):
                return Form(self._evaluate_relation(rule.relation, operands), roots)
        # In CPython -1 and -2 have one hash, and their doubles do not.
        keys = [(each, each[0] * 2) for each in operands]
        key = frozenset(keys) if rule.is_commutative else tuple(keys)
        return Form(create_variable((rule.tag, rule.relation, key)), roots)

    def _evaluate_relation(self, relation: Relation, operands: list[Fingerprint]) -> Fingerprint:
        if isinstance(relation, Equal):
            return evaluate_linear(relation.value, operands)
        if not isinstance(relation, Minimum | Maximum):
            raise LinearError
        # An extremum is a variable, since the samples would rarely select a constant operand.
        results = [evaluate_linear(each, operands) for each in relation.results]
        flattened = frozenset().union(
            *(self._extrema.get((relation.kind, each), [each]) for each in results)
        )
        if len(flattened) == 1:
            return results[0]
        variable = create_variable((relation.kind, flattened))
        if len(flattened) <= _MAX_EXTREMUM_OPERANDS:
            self._extrema[relation.kind, variable] = flattened
        return variable


def _get_shallow_key(value: Value) -> Hashable:
    return get_op_key(value[0]), get_defined_values(value[0]).index(value)


def _is_argument(value: Value) -> bool:
    return value[0].template.values[value[1]].role is not Role.RESULT


def _get_owner(argument: Value) -> Op:
    """Return the op whose region has `argument`."""
    op = argument[0]
    return op.parent.op or op if op.kind is Kind.LABEL else op
