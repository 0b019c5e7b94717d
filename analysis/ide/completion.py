"""Completion of the names of values, blocks, symbols, aliases and ops."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from ...parser import (
    Document,
    Kind,
    Op,
    Position,
    Region,
    Span,
    Value,
    find_visible_values,
    get_symbol_table,
    get_value_name,
    tokens,
)
from ...parser.ops import MODELLED_NAMES, get_known_op_names, infer_type
from ..session.analysis import Analysis
from ..solver.preemption import run_query_in_batches
from .enum_completion import find_iterator_types
from .hints import HintKinds, get_hint_label
from .keyword_completion import find_keywords
from .navigation.batches import split_batches
from .navigation.signatures import format_signature, get_definition_detail

#: Limit on the values, symbols or aliases in one list. A longer prefix selects the others.
MAX_CANDIDATES = 100

_MAX_PREFIX_LENGTH = 500
_PREFIX = re.compile(
    rf"(?P<path>(?:{tokens.SYMBOL}::)*)(?P<word>[%^#!@][\w$.-]*(?:\#\d*)?|[\w$.]*)$", re.ASCII
)
_BEFORE_OP_NAME = re.compile(rf'(?:^|\{{)[\s\ufeff]*+(?:{tokens.RESULTS}\s*+=\s*+)?"?$')
_MAX_CONTINUATION_LINES = 20
_INCOMPLETE_LINE = re.compile(r"(?:[,:<(\[]|->|\s(?:to|into))\s*$")
_CONTINUATION_LINE = re.compile(r"\s*+(?:[:{<]|->|(?:to|into)\s|\w++<)")
_PATH_PART = re.compile(tokens.SYMBOL)
_BARE_ID = re.compile(tokens.BARE_ID)


class Candidate(NamedTuple):
    text: str
    kind: Literal["value", "block", "symbol", "alias", "operation", "keyword"]
    detail: str = ""


class CompletionPrefix(NamedTuple):
    """The start of a name, up to the cursor."""

    span: Span
    word: str
    #: The `@a` and `@b` of `@a::@b::@c`.
    path: list[str]
    is_op_name: bool
    #: The types, enum cases or attribute names that fit, if a name does not.
    keywords: list[str] | None = None


def get_prefix_at(document: Document, position: Position) -> CompletionPrefix | None:
    """Return the prefix that ends at `position`. None where nothing can be completed."""
    line, column = position
    before = document.ir_lines[line][:column]
    match = _PREFIX.search(before, max(column - _MAX_PREFIX_LENGTH, 0))
    assert match is not None
    word, preceding = match["word"], before[: match.start("word")]
    has_sigil = word.startswith(tuple("%^#!@"))
    is_op_name = (
        not has_sigil and _BEFORE_OP_NAME.search(preceding[-_MAX_PREFIX_LENGTH:]) is not None
    )
    statement = "" if has_sigil else _get_statement_prefix(document, (line, len(preceding)))
    iterator_types = find_iterator_types(statement)
    # A generic op's name and an iterator type are the only strings that have candidates.
    unquoted = preceding.removesuffix('"' * (is_op_name or bool(iterator_types)))
    is_code = tokens.mask_strings_and_comments(unquoted + "%").endswith("%")
    if not is_code:
        return None
    keywords = None if has_sigil else iterator_types or find_keywords(statement)
    if keywords is not None:
        return CompletionPrefix(Span((line, len(preceding)), position), word, [], False, keywords)
    if word and not has_sigil and not is_op_name:
        return None
    path = ["@" + part[1:].strip('"') for part in _PATH_PART.findall(match["path"])]
    return CompletionPrefix(Span((line, len(preceding)), position), word, path, is_op_name)


def _get_statement_prefix(document: Document, position: Position) -> str:
    """Return the text before `position`, from the first line of its statement, as one line."""
    line, column = position
    lines = document.ir_lines
    text = lines[line][:column]
    region, op = document.get_region_at(position), document.get_op_at(position)
    first_line = line
    if op and op is not region.op and op.start[0] < line:
        first_line = op.start[0]
    elif line:
        # The parser ends an incomplete op at the end of its line.
        previous_line = tokens.mask_strings_and_comments(lines[line - 1]).rstrip()
        if _INCOMPLETE_LINE.search(previous_line[-10:]) or _CONTINUATION_LINE.match(text):
            op = document.get_op_at((line - 1, len(previous_line)))
            if op and op is not region.op and op.kind is not Kind.LABEL:
                first_line = op.start[0]
    if line - first_line <= _MAX_CONTINUATION_LINES:
        text = " ".join([*map(tokens.mask_strings_and_comments, lines[first_line:line]), text])
    return text[-_MAX_PREFIX_LENGTH:]


def complete_names(analysis: Analysis, prefix: CompletionPrefix) -> Iterator[list[Candidate]]:
    """Yield batches of the names in scope that contain `prefix.word`, nearest first."""
    if prefix.keywords is not None:
        return iter([[Candidate(keyword, "keyword") for keyword in prefix.keywords]])
    sigil, query = prefix.word[:1] or "%", prefix.word[1:].lower()
    position = prefix.span.end
    if sigil == "%":
        return _complete_values(analysis, position, query)
    region = analysis.document.get_region_at(position)
    definitions = (
        (name, ops[0])
        for table in _get_symbol_scopes(region, sigil, prefix.path)
        for name, ops in get_symbol_table(table).items()
        if name[0] == sigil and query in name.lower()
    )
    return _complete_definitions(definitions, analysis.document.get_op_at(position))


def complete_op_names(used_names: Iterable[str]) -> list[Candidate]:
    names = {*MODELLED_NAMES, *get_known_op_names(), *used_names}
    return [Candidate(name, "operation") for name in sorted(names)]


def find_used_op_names(document: Document, edited_op: Op | None = None) -> Iterator[list[str]]:
    """Yield batches of the op names in `document`, except that of `edited_op`, with duplicates."""
    for ops in split_batches(document.walk_line_range(0, document.line_count - 1)):
        names = {
            op.template.name for op in ops if op.kind is Kind.OPERATION and op is not edited_op
        }
        yield [name for name in names if _BARE_ID.fullmatch(name)]


def _complete_values(
    analysis: Analysis, position: Position, query: str
) -> Iterator[list[Candidate]]:
    remaining_count = MAX_CANDIDATES
    for values in split_batches(find_visible_values(analysis.document, position), 50):
        for value in [value for value in values if query in get_value_name(value).lower()]:
            yield [(yield from run_query_in_batches(_create_value_candidate, analysis, value))]
            remaining_count -= 1
            if not remaining_count:
                return
        yield []


def _create_value_candidate(analysis: Analysis, value: Value) -> Candidate:
    detail = filter(None, (infer_type(value), get_hint_label(analysis, value, HintKinds())))
    return Candidate(get_value_name(value), "value", " ".join(detail))


def _get_symbol_scopes(region: Region, sigil: str, path: list[str]) -> list[Region]:
    """Return the scopes of a name with `sigil` and `path` in `region`, nearest first."""
    if sigil != "@":
        return [region if sigil == "^" else region.section]
    tables = [region]
    while owner := tables[-1].op:
        tables.append(owner.parent)
    for name in path:
        definer = next(
            (ops[0] for table in tables if (ops := get_symbol_table(table).get(name))), None
        )
        tables = list(definer.regions) if definer else []
    return tables


def _complete_definitions(
    definitions: Iterable[tuple[str, Op]], edited_op: Op | None
) -> Iterator[list[Candidate]]:
    candidates: dict[str, Candidate] = {}
    # Sort, since the insertion order of a symbol table depends on the edit history.
    for name, op in sorted(definitions, key=lambda pair: (-pair[1].parent.depth, pair[0])):
        if len(candidates) == MAX_CANDIDATES:
            break
        if op.kind is Kind.LABEL:
            # The entry block cannot be a branch target.
            if op is not op.parent.items[0] and op is not edited_op:
                candidates[name] = Candidate(
                    name, "block", format_signature(op).removeprefix(name)[:-1]
                )
        elif op is not edited_op or op.regions:
            is_alias = op.kind is Kind.ALIAS
            text = name if is_alias or _BARE_ID.fullmatch(name[1:]) else f'@"{name[1:]}"'
            candidates.setdefault(
                name, Candidate(text, "alias" if is_alias else "symbol", get_definition_detail(op))
            )
    yield list(candidates.values())
