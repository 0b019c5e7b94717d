"""Hypotheses about values, from `--assume` and `assume[…]` comments. They give assumed facts."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...parser import (
    Document,
    Section,
    Span,
    Value,
    get_defined_values,
    get_value_name,
    look_up_value,
)
from ...parser.ops import Assumption, infer_type, parse_type
from ..dialects.iree import get_assumed_range
from ..dialects.pointers import get_address
from ..domains.integers.fixed_width_range import FixedWidthRange
from ..graph.nodes import Definition
from ..solver.graph import Graph
from .comments import DIRECTIVE_MARKER, find_directives
from .mentions import find_lines, find_mentions

_HYPOTHESIS = re.compile(r"\s*(?:([0-9]{1,18}):)?(%[\w.$-]+(?:#[0-9]+)?)\s*:(.*)")
_PROPERTY = re.compile(r"\s*(udiv|umin|umax)\s*=\s*([0-9]{1,100})\s*")


class Hypothesis(NamedTuple):
    name: str
    stated: Assumption
    line: int | None = None
    """The zero-based line on which `name` is resolved. None selects every value of that name."""

    def __str__(self) -> str:
        properties = self.stated._asdict().items()
        return f"{self.name}:" + ",".join(f"{k}={v}" for k, v in properties if v is not None)


class HypothesisError(ValueError):
    """A hypothesis is malformed, or has no subject."""


class Statement(NamedTuple):
    """A hypothesis as written, with the values that it concerns."""

    hypothesis: Hypothesis | HypothesisError
    values: tuple[Value, ...]
    span: Span | None
    """The span of its comment, or None for one from the command line."""


def parse_hypothesis(text: str) -> Hypothesis:
    """Parse `[LINE:]%name:udiv=64,umin=0,umax=4096`, or raise `HypothesisError`."""
    match = _HYPOTHESIS.fullmatch(text)
    if match is None:
        raise HypothesisError(f"expected a hypothesis such as '%n:udiv=64', not {text!r}")
    properties: dict[str, int] = {}
    for part in match[3].split(","):
        pair = _PROPERTY.fullmatch(part)
        if pair is None:
            raise HypothesisError(f"expected udiv=N, umin=N or umax=N, not {part.strip()!r}")
        if pair[1] in properties:
            raise HypothesisError(f"{pair[1]} is given twice")
        properties[pair[1]] = int(pair[2])
    if properties.get("udiv") == 0:
        raise HypothesisError("udiv must be positive")
    line = None if match[1] is None else int(match[1]) - 1
    return Hypothesis(match[2], Assumption(**properties), line)


def find_statements(
    document: Document, section: Section, hypotheses: Iterable[Hypothesis]
) -> list[Statement]:
    """Return those of `hypotheses` that concern `section`, and those of its comments."""
    statements = [
        Statement(each, values, None)
        for each in hypotheses
        if (values := _resolve_hypothesis(document, section, each))
    ]
    line_range = range(section.line, min(section.end[0] + 1, document.line_count))
    lines = sorted(set(find_lines(document.lines, (DIRECTIVE_MARKER,), line_range)))
    for text, span, target_line in find_directives(document, lines, "assume"):
        if document.get_section_at(span.start[0]) is not section:
            continue
        try:
            hypothesis = parse_hypothesis(text)
            if hypothesis.line is not None:
                raise HypothesisError("a hypothesis in a comment takes no line number")
            values = _resolve_hypothesis(document, section, hypothesis._replace(line=target_line))
            statements.append(Statement(hypothesis, values, span))
        except HypothesisError as error:
            statements.append(Statement(error, (), span))
    return statements


def get_subject(graph: Graph, value: Value) -> Definition | None:
    """Return the integer that a hypothesis on `value` constrains: itself, or its address."""
    definition = graph.get_definition(value)
    if definition.width:
        return definition
    value_type = parse_type(value[0], infer_type(value) or "")
    if value_type and (value_type.kind == "memref" or value_type.scalar.is_pointer):
        return get_address(definition, graph.index_width)
    return None


def compute_stated_range(subject: Definition, stated: Assumption) -> FixedWidthRange | None:
    """Return the range of `subject` under `stated`, or None if no value of its width has it."""
    value_range = get_assumed_range((stated,), subject.width or 1)
    # Only a power of two also divides the signed value of a negative multiple.
    if value_range and subject.is_index and (stated.udiv or 1).bit_count() > 1:
        nonnegative = value_range.split_by_sign()[0]
        return FixedWidthRange.from_signs(value_range.width, nonnegative, None) or value_range
    return value_range


def iterate_stated_ranges(
    graph: Graph, statements: Iterable[Statement]
) -> Iterator[tuple[Hypothesis, Definition, FixedWidthRange]]:
    """Yield each satisfiable hypothesis of `statements` with its subject and range."""
    for hypothesis, values, _ in statements:
        for value in values:
            assert isinstance(hypothesis, Hypothesis)
            subject = get_subject(graph, value)
            if subject and (value_range := compute_stated_range(subject, hypothesis.stated)):
                yield hypothesis, subject, value_range


def compute_stated_ranges(
    graph: Graph, statements: Iterable[Statement]
) -> dict[Definition, FixedWidthRange]:
    """Return the conjunction of `statements`, without any that contradicts an earlier one."""
    ranges: dict[Definition, FixedWidthRange] = {}
    for _, subject, value_range in iterate_stated_ranges(graph, statements):
        earlier = ranges.get(subject, value_range)
        ranges[subject] = earlier.meet(value_range) or earlier
    return ranges


def _resolve_hypothesis(
    document: Document, section: Section, hypothesis: Hypothesis
) -> tuple[Value, ...]:
    name, line = hypothesis.name, hypothesis.line
    pack_name = name.partition("#")[0]
    if line is None:
        ops = sorted(set(find_mentions(document, section, {pack_name})), key=lambda op: op.start)
    elif 0 <= line < document.line_count and document.get_section_at(line) is section:
        enclosing = list(document.walk_line_range(line, line))
        ops = [op for op in enclosing if op.line == line] or enclosing[-1:]
    else:
        return ()
    values = [each for op in ops for each in get_defined_values(op) if get_value_name(each) == name]
    if not values and ops and line is not None:
        visible = look_up_value(ops[-1].parent, pack_name)
        candidates = get_defined_values(visible[0]) if visible else ()
        values = [each for each in candidates if get_value_name(each) == name]
    return tuple(values)
