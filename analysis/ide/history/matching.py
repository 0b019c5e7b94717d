"""Matches a value with its counterpart in an adjacent copy of its function.

The rules run from the cheapest to the most expensive. The first ones read only the ops that are
spelled like the value's own, so a value that a pass left alone costs no traversal of operands
beyond theirs.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from difflib import SequenceMatcher
from enum import Enum, auto
from functools import cached_property

from ....parser import Kind, Op, Value, get_defined_values, get_results, resolve_value, walk_ops
from ....parser.ops import Trait, get_traits, parse_op
from ...session.analysis import Analysis
from ...solver.preemption import run_query, split_into_steps
from ..navigation.passes import Steps, get_op_key
from ..source_locations import find_source_locations
from .fingerprints import Fingerprint, is_constant
from .forms import FormTable

# A text diff is quadratic in the worst case.
_MAX_ALIGNED_OPS = 1_000
# This many consecutive equal ops are not a coincidence.
_MIN_ALIGNED_RUN = 3


class Stop(Enum):
    """Why a value has no counterpart."""

    END = auto()
    """No further section has its function."""
    MISSING = auto()
    """No value there has its location, form or uses."""
    UNCERTAIN = auto()
    """Several values or functions match equally well."""


class FunctionCopy:
    """One section's copy of a function, with tables that are built on demand."""

    def __init__(self, function: Op, forms: FormTable) -> None:
        self.function = function
        self._forms = forms
        self._values_by_form: dict[Fingerprint, list[Value]] | None = None
        self._uses: dict[Value, list[tuple[Op, int]]] | None = None

    @cached_property
    def ops(self) -> list[Op]:
        return list(walk_ops([self.function]))

    def find_similar_values(self, value: Value) -> Steps[list[Value]]:
        """Return the values that are defined like `value`, by an op of the same name."""
        op, name = value[0], value[0].template.name.rpartition(".")[2]
        if op.kind is Kind.LABEL:
            name = "^"
        kind = _get_kind(value)
        values: list[Value] = []
        for ops in split_into_steps([each for each in self.ops if name in each.source]):
            values += (v for each in ops for v in get_defined_values(each) if _get_kind(v) == kind)
            yield
        return values

    def index_forms(self) -> Steps[dict[Fingerprint, list[Value]]]:
        if self._values_by_form is None:
            table = defaultdict(list)
            for op in self.ops:
                for value in get_defined_values(op):
                    table[(yield from self._forms.compute_form(value)).fingerprint].append(value)
            self._values_by_form = dict(table)
        return self._values_by_form

    def index_uses(self) -> Steps[dict[Value, list[tuple[Op, int]]]]:
        """Return the users of each value, each with the position among its operands."""
        if self._uses is None:
            uses = defaultdict(list)
            for ops in split_into_steps(self.ops):
                for op in ops:
                    for position, operand in enumerate(_get_operands(op)):
                        if operand:
                            uses[operand].append((op, position))
                yield
            self._uses = dict(uses)
        return self._uses


class Matcher:
    """Maps the values of `source` to those of `target`."""

    def __init__(
        self, analysis: Analysis, forms: FormTable, source: FunctionCopy, target: FunctionCopy
    ) -> None:
        self._analysis, self._forms = analysis, forms
        self._source, self._target = source, target
        self._alignment: dict[Op, Op] | None = None
        self._changed_values: dict[Value, Value] | None = None

    def match_value(self, value: Value) -> Steps[Value | Stop]:
        if self._is_text_equal:
            return self._target.ops[self._source.ops.index(value[0])], value[1], value[2]
        similar = yield from self._source.find_similar_values(value)
        candidates = yield from self._target.find_similar_values(value)
        if match := (yield from self._match_by_location(value, similar, candidates)):
            return match
        form = (yield from self._forms.compute_form(value)).fingerprint
        similar = yield from self._select_by_form(form, similar)
        candidates = yield from self._select_by_form(form, candidates)
        # Unrelated ops share a form if their results are constant.
        if len(similar) > 1 and (copies := (yield from self._select_copies(value, candidates))):
            originals = yield from self._select_copies(value, similar)
            if len(originals) == len(copies):
                return copies[originals.index(value)]
        if len(similar) == len(candidates):
            return candidates[similar.index(value)]
        stop = Stop.UNCERTAIN if candidates else Stop.MISSING
        if candidates and (match := (yield from self._choose_equal(value, similar, candidates))):
            return match
        similar = (yield from self._source.index_forms())[form]
        candidates = (yield from self._target.index_forms()).get(form, [])
        if len(similar) == len(candidates) and not is_constant(form):
            return candidates[similar.index(value)]
        if candidates and (match := (yield from self._choose_equal(value, similar, candidates))):
            return match
        return (yield from self._match_changed_value(value, stop))

    @cached_property
    def _is_text_equal(self) -> bool:
        sources, targets = self._source.ops, self._target.ops
        return len(sources) == len(targets) and all(
            source.text == target.text for source, target in zip(sources, targets, strict=True)
        )

    def _match_by_location(
        self, value: Value, sources: Sequence[Value], targets: Sequence[Value]
    ) -> Steps[Value | None]:
        """Return the only one of `targets` at the location that only `value` has in `sources`."""
        location = _get_location(value)
        if not location:
            return None
        groups = []
        for values in (sources, targets):
            group: list[Value] = []
            for step in split_into_steps(values):
                group += (each for each in step if _get_location(each) == location)
                yield
            groups.append(group)
        is_unique = len(groups[0]) == len(groups[1]) == 1
        return (
            groups[1][0]
            if is_unique and (yield from self._may_be_equal(value, groups[1][0]))
            else None
        )

    def _select_by_form(self, form: Fingerprint, values: Iterable[Value]) -> Steps[list[Value]]:
        selected = []
        for value in values:
            if (yield from self._forms.compute_form(value)).fingerprint == form:
                selected.append(value)
        return selected

    def _select_copies(self, value: Value, values: Iterable[Value]) -> Steps[list[Value]]:
        """Return the `values` whose ops have the text and the operand forms of that of `value`."""
        key, operands = get_op_key(value[0]), (yield from self._compute_operand_forms(value[0]))
        copies = []
        for other in values:
            is_same_text = other[1:] == value[1:] and get_op_key(other[0]) == key
            if is_same_text and (yield from self._compute_operand_forms(other[0])) == operands:
                copies.append(other)
        return copies

    def _choose_equal(
        self, value: Value, similar: list[Value], candidates: list[Value]
    ) -> Steps[Value | None]:
        """Choose among the `candidates` with the form of `value`, which `similar` also have."""
        width = self._analysis.get_definition(value).width
        form = yield from self._forms.compute_form(value)
        same_width = [v for v in candidates if self._analysis.get_definition(v).width == width]
        has_one_value = is_constant(form.fingerprint)
        candidates = same_width if same_width or has_one_value else candidates
        location = _get_location(value)
        if location:
            candidates = [v for v in candidates if _get_location(v) == location] or candidates
        if not candidates:
            return None
        # An unrelated constant may have the same value, so a fold needs a use in common.
        is_certain = not has_one_value or _is_literal(value)
        for group in (similar, candidates):
            roots = set()
            for each in group:
                roots.add((yield from self._forms.compute_form(each)).roots)
            is_certain = is_certain and len(roots) == 1
        if is_certain and len(candidates) == 1:
            return candidates[0]
        expected = yield from self._describe_uses(self._source, value)
        scores = []
        for candidate in candidates:
            actual = yield from self._describe_uses(self._target, candidate)
            scores.append(((expected & actual).total(), -(actual - expected).total()))
        top_score = max(scores)
        best = [v for v, score in zip(candidates, scores, strict=True) if score == top_score]
        if is_certain and not top_score[0]:
            return candidates[0]
        if is_certain:
            return best[similar.index(value) * len(best) // len(similar)]
        return best[0] if top_score[0] and len(best) == 1 else None

    def _describe_uses(self, copy: FunctionCopy, value: Value) -> Steps[Counter[Hashable]]:
        """Return the forms of the values that `value` feeds, and the operands of its users."""
        descriptions: Counter[Hashable] = Counter()
        for user, position in (yield from copy.index_uses()).get(value, ()):
            operands = yield from self._compute_operand_forms(user)
            descriptions[parse_op(user).name, position, *operands] += 1
            for defined in get_defined_values(user):
                fingerprint = (yield from self._forms.compute_form(defined)).fingerprint
                descriptions[fingerprint] += not is_constant(fingerprint)
        return descriptions

    def _compute_operand_forms(self, op: Op) -> Steps[list[Fingerprint | None]]:
        forms = []
        for operand in _get_operands(op):
            forms.append(operand and (yield from self._forms.compute_form(operand)).fingerprint)
        return forms

    def _match_changed_value(self, value: Value, stop: Stop) -> Steps[Value | Stop]:
        """Match a value whose form has changed: by location, by its op, or by its users."""
        if _get_location(value):
            sources, targets = (
                [each for op in copy.ops for each in get_results(op)]
                for copy in (self._source, self._target)
            )
            if match := (yield from self._match_by_location(value, sources, targets)):
                return match
        match = (yield from self._pair_changed_values()).get(value)
        if match and (yield from self._may_be_equal(value, match)):
            return match
        alignment = yield from self._align_ops()
        op, index, number = value
        candidates = set()
        if op in alignment and not (
            yield from self._has_other_origin((alignment[op], index, number))
        ):
            candidates.add((alignment[op], index, number))
        else:
            for user, position in (yield from self._source.index_uses()).get(value, ()):
                if user in alignment and (
                    yield from self._keeps_operand(user, alignment[user], position)
                ):
                    candidates.update(filter(None, [_get_operands(alignment[user])[position]]))
        if len(candidates) != 1:
            return Stop.UNCERTAIN if candidates else stop
        (candidate,) = candidates
        return candidate if (yield from self._may_be_equal(value, candidate)) else stop

    def _pair_changed_values(self) -> Steps[dict[Value, Value]]:
        """Pair the values with a changed form whose ops have equal text and constant operands."""
        if self._changed_values is None:
            sources = yield from self._group_changed_values(self._source, self._target)
            targets = yield from self._group_changed_values(self._target, self._source)
            self._changed_values = {
                source: target
                for key, group in sources.items()
                if len(group) == len(targets.get(key, ()))
                for source, target in zip(group, targets[key], strict=True)
            }
        return self._changed_values

    def _group_changed_values(
        self, copy: FunctionCopy, other: FunctionCopy
    ) -> Steps[dict[Hashable, list[Value]]]:
        other_forms = yield from other.index_forms()
        groups: dict[Hashable, list[Value]] = defaultdict(list)
        for op in copy.ops:
            for position, value in enumerate(get_defined_values(op)):
                form = (yield from self._forms.compute_form(value)).fingerprint
                if form not in other_forms and not is_constant(form) and op.kind is not Kind.LABEL:
                    operands = yield from self._compute_operand_forms(op)
                    constants = frozenset(filter(is_constant, filter(None, operands)))
                    groups[get_op_key(op), position, constants].append(value)
            yield
        return dict(groups)

    def _has_other_origin(self, candidate: Value) -> Steps[bool]:
        """Return whether a value of the source has the form of `candidate`."""
        form = yield from self._forms.compute_form(candidate)
        return form.fingerprint in (yield from self._source.index_forms())

    def _keeps_operand(self, user: Op, counterpart: Op, position: int) -> Steps[bool]:
        """Return False if operand `position` may have moved, or be folded into another one."""
        before = yield from self._compute_operand_forms(user)
        after = yield from self._compute_operand_forms(counterpart)
        if Trait.PURE in parse_op(user).traits and len(before) <= 3:
            del before[position], after[position]
            return before == after
        return before[position] not in after and after[position] not in before

    def _align_ops(self) -> Steps[dict[Op, Op]]:
        """Pair the ops whose text is unique in both copies, or is part of a long equal run."""
        if self._alignment is None:
            keys: list[list[Hashable]] = [[], []]
            for copy, copy_keys in zip((self._source, self._target), keys, strict=True):
                for ops in split_into_steps(copy.ops):
                    copy_keys += (
                        (get_op_key(op), len(op.template.results), len(op.names)) for op in ops
                    )
                    yield
            source_counts, target_counts = map(Counter, keys)
            target_indices = {key: index for index, key in enumerate(keys[1])}
            pairs = [
                (index, target_indices[key])
                for index, key in enumerate(keys[0])
                if source_counts[key] == target_counts[key] == 1
                and Trait.PURE not in parse_op(self._source.ops[index]).traits
            ]
            pairs = _find_equal_runs(*keys) + pairs
            self._alignment = {self._source.ops[a]: self._target.ops[b] for a, b in pairs}
        return self._alignment

    def _may_be_equal(self, lhs: Value, rhs: Value) -> Steps[bool]:
        """Return False if the facts of `lhs` and `rhs` contradict each other."""
        left = yield from run_query(self._analysis.get_fact, lhs)
        right = yield from run_query(self._analysis.get_fact, rhs)
        if left is None or right is None:
            return left is right
        return left.width != right.width or left.meet(right) is not None


def _find_equal_runs(lhs: list[Hashable], rhs: list[Hashable]) -> list[tuple[int, int]]:
    """Return the index pairs of the long runs that `lhs` and `rhs` have in common."""
    if lhs == rhs:
        return [(index, index) for index in range(len(lhs))]
    if max(len(lhs), len(rhs)) > _MAX_ALIGNED_OPS:
        return []
    blocks = SequenceMatcher(None, lhs, rhs, autojunk=False).get_matching_blocks()
    return [
        (a + n, b + n) for a, b, size in blocks if size >= _MIN_ALIGNED_RUN for n in range(size)
    ]


def _get_kind(value: Value) -> Hashable:
    op, index, _ = value
    name = "^" if op.kind is Kind.LABEL else op.template.name.rpartition(".")[2]
    return name, op.template.values[index].role


def _get_operands(op: Op) -> list[Value | None]:
    return [resolve_value(op, index) for index in op.template.uses]


def _get_location(value: Value) -> Hashable:
    """Return the source positions of the result `value` with its number, or None without any."""
    op = value[0]
    results = get_results(op) if "loc(" in op.source else []
    locations = value in results and tuple(find_source_locations(op))
    return (locations, results.index(value)) if locations else None


def _is_literal(value: Value) -> bool:
    return Trait.CONSTANT_LIKE in get_traits(value[0].template.name)
