"""The code action that writes the hypothesis that a hover advises as an `assume[…]` comment."""

from collections.abc import Iterator
from itertools import islice
from math import lcm

from ...parser import (
    Op,
    Span,
    TextEdit,
    Value,
    get_defined_values,
    get_value_name,
    resolve_valid_use,
    walk_ops,
)
from ...parser.ops import Assumption, parse_op
from ..checks.diagnostic import format_count, get_op_name_span
from ..checks.fix import Fix
from ..checks.masks import MaskKind, classify_mask_value
from ..checks.suppression import Suppressions, has_marker
from ..session.analysis import Analysis
from ..session.comments import DIRECTIVE_MARKER
from ..session.hypotheses import Hypothesis
from ..transfer.masks import CreateMask
from .accesses import memory
from .accesses.registry import get_provider
from .explain.masks import find_mask_alignment
from .explain.records import Multiple
from .explain.tiles import find_tile_alignment
from .explain.value_labels import get_environment

CODE = "add-hypothesis"

_MAX_SELECTED_OPS = 8
_MAX_COUNTED_OPS = 2000
_BATCH_SIZE = 20


def compute_hypothesis_actions(analysis: Analysis, span: Span) -> Iterator[list[Fix]]:
    """Yield the actions for the tiles, masks and accesses on the first line of `span`."""
    line = span.start[0]
    ops = [op for op in analysis.document.walk_line_range(line, line) if op.line == line]
    for op in ops[:_MAX_SELECTED_OPS]:
        if op.has_parse_error or analysis.is_unreachable(op):
            continue
        offered = []
        for divisors in map(_collect_divisors, _find_advice(analysis, op)):
            if divisors and divisors not in offered:
                offered.append(divisors)
                yield from _create_action(analysis, op, divisors)


def _find_advice(analysis: Analysis, op: Op) -> Iterator[list[Multiple]]:
    """Yield the hypotheses that would decide a tile or a mask of `op`, or align its access."""
    for value in get_defined_values(op):
        definition = analysis.get_definition(value)
        if _is_open_extremum(analysis, value):
            state = analysis.get_state(definition)
            if state and state.extremum:
                environment = get_environment(analysis, definition)
                yield find_tile_alignment(definition, environment, state.extremum)
    for mask in _find_masks(analysis, op):
        if _is_open_mask(analysis, mask, op):
            yield find_mask_alignment(analysis, mask, op)
    yield _find_access_advice(analysis, op)


def _find_access_advice(analysis: Analysis, op: Op) -> list[Multiple]:
    is_supported = get_provider(op) is memory.PROVIDER
    return memory.find_access_alignment(analysis, op) if is_supported else []


def _collect_divisors(multiples: list[Multiple]) -> dict[Value, int]:
    """Return the divisor of each subject, or nothing if one has no name."""
    divisors: dict[Value, int] = {}
    for subject, divisor in multiples:
        if subject.value is None:
            return {}
        divisors[subject.value] = lcm(divisor, divisors.get(subject.value, 1))
    return divisors


def _create_action(analysis: Analysis, op: Op, divisors: dict[Value, int]) -> Iterator[list[Fix]]:
    hypotheses = [
        Hypothesis(get_value_name(value), Assumption(udiv=divisor), value[0].line)
        for value, divisor in divisors.items()
    ]
    edits = _write_comments(analysis, hypotheses)
    if not edits:
        return
    trial = Analysis(analysis.document, analysis.index_width, [*analysis.hypotheses, *hypotheses])
    ops, is_complete = _find_dependent_ops(op, list(divisors))
    extrema: set[Value] = set()
    masks: set[Value] = set()
    for index, each in enumerate(ops):
        extrema.update(
            value
            for value in get_defined_values(each)
            if _is_open_extremum(analysis, value) and not _is_open_extremum(trial, value)
        )
        masks.update(
            mask
            for mask in _find_masks(analysis, each)
            if _is_open_mask(analysis, mask, each) and not _is_open_mask(trial, mask, each)
        )
        if index % _BATCH_SIZE == 0:
            yield []
    effects = []
    if _find_access_advice(analysis, op) and not _find_access_advice(trial, op):
        effects.append("aligns this access")
    if not effects and not extrema and not masks:
        return
    counts = f"{format_count(len(extrema), 'min')} and {format_count(len(masks), 'mask')}"
    if extrema or masks:
        effects.append(f"decides {'' if is_complete else 'at least '}{counts}")
    clauses = " and ".join(
        f"{get_value_name(value)} is a multiple of {divisor}"
        if analysis.get_definition(value).width
        else f"{get_value_name(value)} is {divisor}-byte aligned"
        for value, divisor in divisors.items()
    )
    title = f"Assume that {clauses}: {', '.join(effects)}"
    yield [Fix(title, CODE, get_op_name_span(op), edits, is_assumed=True)]


def _find_dependent_ops(op: Op, subjects: list[Value]) -> tuple[list[Op], bool]:
    """Return the ops in the scope of `subjects` and True, or else some from `op` on and False."""
    first = min((value[0] for value in subjects), key=lambda each: each.start)
    region = op.parent
    while region.op is not None and region.op is not first and region is not first.parent:
        region = region.op.parent
    if region.height <= _MAX_COUNTED_OPS:
        return list(walk_ops(region.items)), True
    start = op.parent.find_index(op)
    following = walk_ops(op.parent.items[start : start + _MAX_COUNTED_OPS])
    return list(islice(following, _MAX_COUNTED_OPS)), False


def _is_open_extremum(analysis: Analysis, value: Value) -> bool:
    """Return whether `value` is a min or max of which the assumed facts select no one result."""
    definition = analysis.get_definition(value)
    state = analysis.get_state(definition, assumed=True) if definition.width else None
    if state is None or state.extremum is None:
        return False
    return len(state.extremum.possible_indices) > 1 and bool(state.value_range.signed.modulus)


def _is_open_mask(analysis: Analysis, mask: Value, user: Op) -> bool:
    return classify_mask_value(analysis, mask, user, assumed=True) is MaskKind.PARTIAL


def _find_masks(analysis: Analysis, op: Op) -> list[Value]:
    """Return the masks that `op` creates or takes as its `mask` operand."""
    masks = [resolve_valid_use(op, each) for each in parse_op(op).get_operands("mask")]
    for value in get_defined_values(op):
        definition = analysis.get_definition(value)
        if definition.width == 1 and analysis.get_state(definition):
            masks += [value] * isinstance(definition.transfer_function, CreateMask)
    return list(filter(None, masks))


def _write_comments(analysis: Analysis, hypotheses: list[Hypothesis]) -> tuple[TextEdit, ...]:
    """Return the edits that put each of `hypotheses` above its line, or none if one cannot."""
    document = analysis.document
    suppressions, edits = Suppressions(document), []
    for line in sorted({each.line or 0 for each in hypotheses}):
        previous = document.get_line(line - 1) if line else ""
        is_expected = has_marker(previous) and DIRECTIVE_MARKER not in previous
        if is_expected or suppressions.is_within_expectation_offset(line):
            return ()  # A new line would retarget an `expected-error`.
        text = document.get_line(line)
        prefix = text[: len(text) - len(text.lstrip("\ufeff \t"))]
        line_break = document.newline + prefix.lstrip("\ufeff")
        comments = "".join(
            f"// {DIRECTIVE_MARKER} assume[{each}]{line_break}"
            for each in hypotheses
            if each.line == line
        )
        position = line, len(prefix)
        edits.append(TextEdit(Span(position, position), comments))
    return tuple(edits)
