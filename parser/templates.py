"""Op templates: a statement's text with every value name replaced by `%0`.

Compiler output is repetitive: a model of 14,000 lines has a few hundred templates. Whatever
depends only on syntax is computed once per template, and an op adds only its list of names.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from operator import attrgetter
from sys import intern

from . import tokens
from .occurrences import NameOccurrence
from .template_index import find_alias_occurrences, index_template
from .tokens import PLACEHOLDER, mask_comments, mask_strings_and_comments, unquote_string
from .traits import Trait, infer_traits

_TEMPLATE_CACHE_SIZE = 4_000
_SOURCE_CACHE_SIZE = 4_000
_MAX_CACHED_LENGTH = 2_000

_VALUE = re.compile(f"({tokens.VALUE})")
_PARENTHESIS = re.compile(r"[()]")
# A symbol that precedes every type and string, or a constant too short to overflow its type.
_IRRELEVANT_TO_VALIDITY = re.compile(
    r'[^@<":]*+@([A-Za-z_][A-Za-z0-9_$.]*+)'
    r"|%0 = [a-z.]+\.constant[ (](-?[0-9]{1,9})(?: : (?:index|i32|i64)\)?)+\Z"
)
_get_start = attrgetter("start")


class OpTemplate:
    """Comments are masked, a trailing `loc(...)` is removed, and regions are `REGION_MARKER`."""

    __slots__ = (
        "aliases",
        "binders",
        "is_generic",
        "is_structured",
        "labels",
        "name",
        "name_end",
        "name_start",
        "parsed_op",
        "plain_uses",
        "possible_binders",
        "region_starts",
        "results",
        "symbols",
        "text",
        "uses",
        "validation_key",
        "values",
    )

    def __init__(self, text: str) -> None:
        self.text = text
        #: The cached result of `parser.ops` for this template.
        self.parsed_op: object | None = None
        index = index_template(mask_strings_and_comments(text))
        #: The name's offsets include the quotes of a generic op.
        start, end = self.name_start, self.name_end = index.name_start, index.name_end
        self.is_generic = index.is_generic
        #: As written, without quotes. That of a label is `^bb0`, and that of an alias `#map`.
        self.name = intern(text[start + 1 : end - 1] if self.is_generic else text[start:end])
        #: The offset of each `REGION_MARKER`.
        self.region_starts = index.region_starts
        #: Whether it has regions and `Trait.STRUCTURED`, which most name look-ups ask.
        self.is_structured = bool(self.region_starts) and Trait.STRUCTURED in infer_traits(
            self.name
        )
        #: Every `%name`. An index into this tuple is an occurrence index.
        self.values = index.values
        #: The occurrence index and the result number of each result.
        self.results = index.results
        #: The occurrence indices of the values with the role USE, and with the role BINDER.
        self.uses, self.binders = index.uses, index.binders
        #: The uses that need only a look-up of their name.
        self.plain_uses = index.plain_uses
        #: The names that a header of unknown syntax may bind, by occurrence index.
        self.possible_binders = index.possible_binders
        self.symbols = index.symbols and _attach_names(index.symbols, text)
        self.aliases = index.aliases and _attach_names(index.aliases, text)
        self.labels = index.labels and _attach_names(index.labels, text)
        #: Templates with equal keys state the same types, and have valid syntax all or none.
        self.validation_key = _compute_validation_key(text, index.labels)

    def __repr__(self) -> str:
        return f"OpTemplate({self.text[:80]!r})"

    def count_values_before(self, offset: int) -> int:
        return bisect_left(self.values, offset, key=_get_start)

    def get_aliases_with_location(self, location: str) -> tuple[NameOccurrence, ...]:
        """Return `aliases`, then those in `location`, the trailing `loc(...)` of an op."""
        more = find_alias_occurrences(
            mask_strings_and_comments(location), len(self.text), len(self.aliases)
        )
        return self.aliases + _attach_names(more, location, len(self.text))


_template_cache: dict[str, OpTemplate] = {}


class _SourceCache(dict[str, tuple[OpTemplate, Sequence[str]]]):
    """Whole lines recur too, in every section of a dump and every copy of a kernel."""

    def __missing__(self, source: str) -> tuple[OpTemplate, Sequence[str]]:
        entry = _split_source(source)
        if len(source) <= _MAX_CACHED_LENGTH:
            if len(self) >= _SOURCE_CACHE_SIZE:
                self.clear()
            self[source] = entry
        return entry


#: Returns the template and the value names of a statement's text.
split_template = _SourceCache().__getitem__


def _split_source(source: str) -> tuple[OpTemplate, Sequence[str]]:
    text = source.lstrip()
    if text[-1] == ")" and "loc(" in text:
        text = _strip_location(text)
    parts = _split_at_values(text) if '"' in text or "//" in text else _VALUE.split(text)
    key = PLACEHOLDER.join(parts[::2])
    template = _template_cache.get(key) or _create_template(key)
    if len(template.values) != len(parts) // 2:
        # A `%` is inside a dialect's attribute or type, where it names no value.
        parts = _split_at_values_in_code(mask_comments(text))
        key = PLACEHOLDER.join(parts[::2])
        template = _template_cache.get(key) or _create_template(key)
    return template, (*map(intern, parts[1::2]),)


def _create_template(text: str) -> OpTemplate:
    template = OpTemplate(text)
    if len(text) <= _MAX_CACHED_LENGTH:
        if len(_template_cache) >= _TEMPLATE_CACHE_SIZE:
            _template_cache.clear()
        _template_cache[text] = template
    return template


def _compute_validation_key(text: str, labels: Sequence[NameOccurrence]) -> str:
    """Return `text` with a wildcard for each of `labels`, or for a symbol or a small constant."""
    if labels:
        spans = [(label.start + 1, label.end) for label in labels]
    elif match := _IRRELEVANT_TO_VALIDITY.match(text):
        spans = [match.span(match.lastindex or 0)]
    else:
        return text
    parts, position = [], 0
    for start, end in spans:
        parts.append(text[position:start])
        position = end
    # Every value of a template is named `%0`, so the key differs from every template's text.
    return intern("%any".join([*parts, text[position:]]))


def _attach_names(
    occurrences: tuple[NameOccurrence, ...], text: str, offset: int = 0
) -> tuple[NameOccurrence, ...]:
    named = []
    for kind, role, index, start, end, number, _ in occurrences:
        name = text[start - offset : end - offset]
        if name[-1] == '"':
            name = "@" + unquote_string(name.removeprefix("@"))
        named.append(NameOccurrence(kind, role, index, start, end, number, name))
    return tuple(named)


def _split_at_values(text: str) -> list[str]:
    """Split `text` like `_VALUE.split`, ignoring strings and comments."""
    text = mask_comments(text)
    if "\\" not in text and "\n" not in text and "%" not in "".join(text.split('"')[1::2]):
        return _VALUE.split(text)
    return _split_at_values_in_code(text)


def _split_at_values_in_code(text: str) -> list[str]:
    parts: list[str] = []
    position = 0
    for value in _VALUE.finditer(mask_strings_and_comments(text)):
        parts += (text[position : value.start()], value[0])
        position = value.end()
    return [*parts, text[position:]]


def _strip_location(text: str) -> str:
    code = mask_strings_and_comments(text)
    start = code.rfind("loc(")
    if start < 1 or not code[start - 1].isspace() or code.find("%", start) >= 0:
        return text
    depth = 0
    for parenthesis in _PARENTHESIS.finditer(code, start):
        depth += 1 if parenthesis[0] == "(" else -1
        if depth == 0:
            before = code[:start].rstrip()
            # In `#loc = loc(...)` the location is the alias body.
            is_trailing = parenthesis.end() == len(code) and before[-1:] not in "="
            return text[: len(before)] if is_trailing else text
    return text


def clear_template_cache() -> None:
    """Discard the shared templates, whose cached results depend on the op definitions."""
    _template_cache.clear()
