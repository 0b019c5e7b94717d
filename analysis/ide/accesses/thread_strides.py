"""The distance between the addresses that consecutive GPU threads access."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from math import gcd
from typing import NamedTuple

from ....parser import Kind, Op, Value, resolve_valid_use
from ....parser.control_flow import get_control_flow_graph
from ....parser.ops import parse_op
from ...algebra.linear import ZERO, Linear, LinearError
from ...checks.addresses import ExpandedAddress
from ...dialects.addresses import Variables
from ...dialects.threads import ThreadRole, get_thread_role, is_in_kernel
from ...graph.environment import AbstractEnvironment
from ...graph.nodes import Definition
from ...session.analysis import Analysis
from ...solver.derived import DerivedInteger
from ...transfer.addresses import get_equality
from ...transfer.loops import Induction
from ...transfer.merges import Merge

MAX_THREADS = 1024
"""The most threads along x in a block, on any GPU."""
_MAX_DEPTH = 32
_MAX_STEPS = 1024
_UNIFORM_ROLES = (ThreadRole.UNIFORM, ThreadRole.FOLLOWS_OPERANDS)


class ThreadStride(NamedTuple):
    byte_count: int
    group_size: int | None = None
    """If the stride is not constant, it holds in each group of this many consecutive threads."""


class _ThreadExpansion:
    """Rewrites values over the thread id, which is variable 0, and over uniform values."""

    def __init__(self, analysis: Analysis, environment: AbstractEnvironment, user: Op) -> None:
        self._analysis, self._environment, self._user = analysis, environment, user
        self._uniform_values = Variables()
        self._expansions: dict[tuple[Definition, bool], Linear] = {}
        self._thread_id_name = ""
        self._remaining_steps = _MAX_STEPS
        self.thread_count = 0
        """An upper bound on the threads along x, or 0 if no thread id was found."""

    def expand_linear(
        self, value: Linear, operands: Sequence[Definition], may_wrap: bool, depth: int = 0
    ) -> Linear:
        """Expand `value`, modulo 2^64 if `may_wrap`. Raise LinearError if that is impossible."""
        may_wrap = may_wrap and not any(value.walk_divisions())
        used = set(value.walk_variables())
        expansions = [
            self._expand_definition(operand, may_wrap, depth) if index in used else ZERO
            for index, operand in enumerate(operands)
        ]
        return value.substitute_variables(expansions)

    def _expand_definition(self, definition: Definition, may_wrap: bool, depth: int) -> Linear:
        key = definition, may_wrap
        if key not in self._expansions:
            self._expansions[key] = self._compute_expansion(definition, may_wrap, depth + 1)
        return self._expansions[key]

    def _compute_expansion(self, definition: Definition, may_wrap: bool, depth: int) -> Linear:
        state, function = self._environment.get_state(definition), definition.transfer_function
        self._remaining_steps -= 1
        if state is None or function is None or depth > _MAX_DEPTH or self._remaining_steps < 0:
            raise LinearError
        fact = state.value_range.signed
        if fact.value is not None:
            return Linear.from_constant(fact.value)
        value = (definition.owner if isinstance(definition, DerivedInteger) else definition).value
        if value is not None and is_uniform(self._analysis, value):
            return self._get_uniform_variable(definition)
        role = definition.value and get_thread_role(definition.value)[0]
        if isinstance(function, Induction) and role is not ThreadRole.VARYING:
            return self._expand_induction(definition, function, role is ThreadRole.THREAD_ID, depth)
        if isinstance(function, Merge) and definition.op.kind is Kind.LABEL:
            return self._expand_header_argument(definition, function, may_wrap, depth)
        if role is ThreadRole.THREAD_ID:
            return self._get_thread_id(definition, (fact.high or 0) + 1)
        if role is ThreadRole.SHIFTED_THREAD_ID:
            thread_id = self._get_thread_id(definition, MAX_THREADS)
            return thread_id + self._get_uniform_variable(definition)
        equality = get_equality(
            self._environment, definition, self._analysis.index_width if may_wrap else None
        )
        if equality is None:
            raise LinearError
        return self.expand_linear(equality, function.operands, may_wrap, depth)

    def _expand_induction(
        self, definition: Definition, loop: Induction, is_thread_id: bool, depth: int
    ) -> Linear:
        """Threads that execute an op together are in the same iteration of a sequential loop."""
        if is_thread_id:
            trip_count = loop.compute_trip_count(self._environment)
            iteration = self._get_thread_id(
                definition, (trip_count and trip_count.high) or MAX_THREADS
            )
        else:
            iteration = self._get_uniform_variable(definition)
        lower, _, step = loop.operands
        first, increment = (self._expand_definition(each, False, depth) for each in (lower, step))
        return first + increment * iteration

    def _expand_header_argument(
        self, definition: Definition, merge: Merge, may_wrap: bool, depth: int
    ) -> Linear:
        """Expand the induction variable of a loop of branches, if its step is uniform."""
        if len(merge.edges) != 2 or not _is_in_loop(self._user, definition.op):
            raise LinearError
        variable = self._get_uniform_variable(definition)
        number = next(variable.walk_variables())
        # The edges are read at the header, and in them `variable` stands for the argument itself.
        user, expansions = self._user, self._expansions
        self._user = definition.op
        self._expansions = {(definition, False): variable, (definition, True): variable}
        values = [self._expand_definition(edge.value, may_wrap, depth) for edge in merge.edges]
        self._user, self._expansions = user, expansions
        first, following = sorted(values, key=lambda value: number in value.walk_variables())
        step = following - variable
        if number in first.walk_variables() or not {0, number}.isdisjoint(step.walk_variables()):
            raise LinearError
        return first + variable * gcd(step.offset, *(factor for _, factor in step.terms))

    def _get_thread_id(self, definition: Definition, thread_count: int) -> Linear:
        self.thread_count = max(self.thread_count, min(thread_count, MAX_THREADS))
        self._thread_id_name = self._thread_id_name or definition.op.template.name
        thread_id = Linear.from_variable(0)
        # A lane id and a thread id grow together, but are not equal.
        is_same_id = definition.op.template.name == self._thread_id_name
        return thread_id if is_same_id else thread_id + self._get_uniform_variable(definition)

    def _get_uniform_variable(self, definition: Definition) -> Linear:
        self._uniform_values.get_variable(definition)
        return Linear.from_variable(self._uniform_values.index(definition) + 1)


def _is_in_loop(op: Op, label: Op) -> bool:
    """Return whether `op` is in a natural loop whose header starts at `label`.

    After the loop, threads may have executed different numbers of iterations.
    """
    while op.parent is not label.parent:
        if op.parent.op is None:
            return False
        op = op.parent.op
    graph = get_control_flow_graph(label.parent)
    header = graph.get_block(label)
    body, pending = {header}, [header]
    while pending:
        sources = {branch.source for branch in pending.pop().incoming} - body
        pending += (source for source in sources if graph.is_dominator(header, source))
        body.update(pending)
    return graph.get_block(op) in body


def compute_thread_stride(
    analysis: Analysis, op: Op, address: ExpandedAddress
) -> ThreadStride | None:
    """Return the thread stride of the access `op`. None if unknown, or outside GPU code."""
    root = address.root.owner if isinstance(address.root, DerivedInteger) else address.root
    # A root without a value is the binding of a subspan.
    if root.value is not None and not is_uniform(analysis, root.value):
        return None
    expansion = _ThreadExpansion(analysis, address.environment, op)
    try:
        offset = expansion.expand_linear(address.offset, address.variables, may_wrap=True)
        if not expansion.thread_count:
            return ThreadStride(0) if is_in_kernel(op) else None
        # Uniform terms cancel in a distance. Without them, most accesses share a cache entry.
        terms = (term for term in offset.terms if 0 in Linear((term,), 0).walk_variables())
        return _find_stride(Linear(tuple(terms), 0), max(expansion.thread_count, 2))
    except LinearError:
        return None


@lru_cache(1024)
def _find_stride(offset: Linear, thread_count: int) -> ThreadStride | None:
    """Return the stride of `offset`, whose variable 0 is a thread id below `thread_count`."""
    others = [
        Linear.from_variable(index)
        for index in range(1, max(offset.walk_variables(), default=0) + 1)
    ]

    def get_offset(thread: Linear) -> Linear:
        return offset.substitute_variables([thread, *others])

    any_thread = Linear.from_variable(0)
    if (stride := (get_offset(any_thread + 1) - get_offset(any_thread)).value) is not None:
        return ThreadStride(stride)
    offsets = (get_offset(ZERO + thread) for thread in range(thread_count))
    distances = ((second - first).value for first, second in pairwise(offsets))
    if (stride := next(distances)) is None:
        return None
    breaks = (thread for thread, distance in enumerate(distances, 2) if distance != stride)
    group_size = next(breaks, None)
    is_periodic = group_size is None or all(thread % group_size == 0 for thread in breaks)
    return ThreadStride(stride, group_size) if is_periodic else None


def is_uniform(analysis: Analysis, value: Value) -> bool:
    """Return whether `value` is certainly equal in consecutive threads along x."""
    verdicts: dict[Value, bool] = analysis.version_cache.setdefault(is_uniform, {})
    visited: set[Value] = set()
    pending = [value]
    while pending:
        current = pending[-1]
        if current in verdicts:
            pending.pop()
            continue
        role, op = get_thread_role(current)
        occurrences = parse_op(op).operands if role is ThreadRole.FOLLOWS_OPERANDS else ()
        operands = [resolve_valid_use(op, occurrence) for occurrence in occurrences]
        if current in visited:
            # An operand without a verdict is in a cycle.
            are_uniform = all(each is not None and verdicts.get(each) for each in operands)
            verdicts[current] = are_uniform and role in _UNIFORM_ROLES
        else:
            visited.add(current)
            pending += (each for each in operands if each is not None and each not in visited)
    return verdicts[value]
