"""FileCheck's variables in the comments of a lit test: `%[[X:.+]]` defines, `%[[X]]` uses.

A use resolves to the latest preceding definition. A file may have several FileCheck invocations, so
a definition under a prefix of the same invocation takes precedence over a later one under another.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ....parser import Document, Position, Span
from .batches import split_batches
from .occurrence import Occurrence

NAME = re.compile(r"\$?[A-Za-z_][A-Za-z0-9_]*+")

_DIRECTIVE = re.compile(
    r"//.*?(?<![\w-])(?P<prefix>[A-Za-z][\w-]*?)"
    r"(?:-(?:NEXT|SAME|NOT|DAG|LABEL|EMPTY|COUNT-\d+))?(?P<literal>\{LITERAL\})?\s*+:"
)
_PATTERN = r"(?>\\.|\[(?>[^\][]|\[:\w++:\])*+\]|[^\]]){0,500}+"
# Regular expressions are matched so that the brackets in them are skipped.
_SUBSTITUTION = re.compile(
    r"\{\{.{0,500}?\}\}"
    r"|\[\[\#(?:%[\w.#]++,)?(?P<numeric>[\w\s$@(),:=+-]*+)\]\]"
    rf"|\[\[(?P<text>{NAME.pattern}:?)(?:(?<=:){_PATTERN})?\]\]"
)
_VARIABLE = re.compile(rf"(?<![\w@])({NAME.pattern})(?!\()\s*+(:)?")
_PREFIX_OPTION = re.compile(r"-check-prefix(?:es)?[= ]\"?([\w,-]++)")
_SIGILS = "%@#^!"
_MAX_LINE_LENGTH = 10_000
_HEADER_LINES = 200


class Variable(NamedTuple):
    name: str
    prefix: str
    span: Span  # the name only
    is_definition: bool
    extent: Span  # including the brackets and any sigil before them


def get_variable_at(document: Document, position: Position) -> Variable | None:
    variables = _parse_variables(document, position[0])
    enclosing = [each for each in variables if each.extent.start <= position <= each.extent.end]
    preceding = [each for each in enclosing if each.span.start <= position]
    return preceding[-1] if preceding else next(iter(enclosing), None)


def find_definition(document: Document, variable: Variable) -> Span | None:
    for batch in resolve_variables(document, variable.name):
        for other, definition in batch:
            if other == variable:
                return definition
    return None


def find_occurrences(document: Document, variable: Variable) -> Iterator[list[Occurrence]]:
    if definition := find_definition(document, variable):
        for batch in resolve_variables(document, variable.name):
            yield [
                Occurrence(each.span, each.is_definition)
                for each, target in batch
                if target == definition
            ]


def resolve_variables(
    document: Document, name: str
) -> Iterator[list[tuple[Variable, Span | None]]]:
    """Yield batches of the variables called `name`, each with the span of its definition."""
    prefix_groups = _group_prefixes(document)
    by_prefix: dict[str, Span] = {}
    latest = None
    for lines in split_batches(enumerate(document.lines), 1000):
        bindings = []
        for line_number in [line_number for line_number, line in lines if name in line]:
            for variable in _parse_variables(document, line_number):
                if variable.name != name:
                    continue
                if variable.is_definition:
                    latest = variable.span
                    prefixes = (variable.prefix, *prefix_groups[variable.prefix])
                    by_prefix |= dict.fromkeys(prefixes, latest)
                bindings.append((variable, by_prefix.get(variable.prefix, latest)))
        yield bindings


def _group_prefixes(document: Document) -> defaultdict[str, set[str]]:
    """Map each check prefix in `document` to the prefixes that share a RUN line with it."""
    prefix_groups: defaultdict[str, set[str]] = defaultdict(set)
    for line in document.lines[:_HEADER_LINES]:
        prefixes = ",".join(_PREFIX_OPTION.findall(line[:_MAX_LINE_LENGTH])).split(",")
        for prefix in prefixes:
            prefix_groups[prefix].update(prefixes)
    return prefix_groups


def _parse_variables(document: Document, line_number: int) -> list[Variable]:
    line = document.lines[line_number][:_MAX_LINE_LENGTH]
    directive = _DIRECTIVE.search(line) if "[[" in line else None
    if directive is None or directive["literal"]:
        return []
    variables = []
    for block in _SUBSTITUTION.finditer(line, directive.end()):
        if block.lastgroup is None:
            continue
        start = block.start() - (line[block.start() - 1] in _SIGILS)
        extent = Span((line_number, start), (line_number, block.end()))
        for match in _VARIABLE.finditer(line, *block.span(block.lastgroup)):
            span = Span((line_number, match.start(1)), (line_number, match.end(1)))
            variables.append(Variable(match[1], directive["prefix"], span, bool(match[2]), extent))
    return variables
