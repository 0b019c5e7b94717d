"""The offsets and roles of the names in an op template.

They do not depend on strings or digits, so `arith.constant 16 : index` and
`arith.constant 32 : index` have two templates but one index.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from . import op_names, tokens
from .binders import Binding, find_bindings
from .occurrences import NameKind, NameOccurrence, Role
from .op_names import build_name_pattern
from .tokens import PLACEHOLDER, REGION_MARKER, normalize_digits

#: The maximum number of results of one op that have a value.
MAX_RESULTS = 10_000

_LARGE_PACK = 100
_CACHE_SIZE = 2_000
_MAX_CACHED_LENGTH = 2_000

_HEAD = re.compile(
    rf"(?>({tokens.RESULTS})\s*+(=)?\s*+)?+"
    rf"({tokens.BARE_ID}|{tokens.STRING}|[#!^]{tokens.SUFFIX_ID})?"
)
_RESULT = re.compile(r"%0(?:\s*+:\s*+([0-9]++))?")
_USE = re.compile(r"%0(?:\s*+#([0-9]++))?")
_ALIAS = re.compile(r"[#!][A-Za-z$_-][A-Za-z0-9$_-]*+(?![.<])")
_BLOCK = re.compile(tokens.BLOCK)
_SYMBOL = re.compile(tokens.SYMBOL)
_SYMBOL_NAME = re.compile(rf"sym_name(?<![\w.]sym_name)\s*+=\s*+({tokens.STRING})")
_BEFORE_DEFINED_SYMBOL = re.compile(r'[\w\s"]*+(?:<[^%@]*+)?')
_REFERRING_OP = re.compile(
    rf"(?:\b|_){build_name_pattern(op_names.SYMBOL_USER_WORDS)}(?:\b|_)"
    rf"|^{build_name_pattern(op_names.SYMBOL_USER_OPS)}$"
    rf"|{build_name_pattern(op_names.SYMBOL_USER_SUBSTRINGS)}"
)
_MAY_BIND = re.compile(r"\{\.|@|%0\s*+(?:=|as\b|\)\s*+in\b)")
_ROLES = {Binding.CERTAIN: Role.BINDER, Binding.LIKELY: Role.MAYBE_BINDER}
_NUMBERED = re.compile(r"%0\s*+(?:#|:\s*+[0-9])")


class TemplateIndex(NamedTuple):
    """See `OpTemplate` for the fields. The occurrences here have an empty `text`."""

    name_start: int
    name_end: int
    is_generic: bool
    region_starts: tuple[int, ...]
    values: tuple[NameOccurrence, ...]
    results: tuple[tuple[int, int], ...]
    uses: tuple[int, ...]
    binders: tuple[int, ...]
    plain_uses: frozenset[int]
    possible_binders: dict[int, Binding]
    symbols: tuple[NameOccurrence, ...]
    aliases: tuple[NameOccurrence, ...]
    labels: tuple[NameOccurrence, ...]


def index_template(code: str) -> TemplateIndex:
    """Return the index of `code`, a template's text with its strings masked."""
    if len(code) > _MAX_CACHED_LENGTH:
        return _build_index(code)
    has_result_numbers = _NUMBERED.search(code)
    return _build_index_cached(
        code if has_result_numbers else normalize_digits(code).decode(*tokens.CODEC)
    )


def find_alias_occurrences(
    code: str, offset: int = 0, index: int = 0
) -> tuple[NameOccurrence, ...]:
    """Return the aliases in `code`, which starts at `offset` and follows `index` other aliases."""
    return _find_occurrences(NameKind.ALIAS, _ALIAS, code, offset, index)


def _build_index(code: str) -> TemplateIndex:
    head = _HEAD.match(code)
    assert head is not None
    start, end = head.span(3) if head[3] else (head.end(), head.end())
    is_generic = code.startswith('"', start, end)
    region_starts = _find_all(code, REGION_MARKER)
    values = _find_result_occurrences(code, head.end(1)) if head[2] else []
    results = _expand_packs(values)
    is_custom = not is_generic and not code.startswith(("#", "!", "^", "{"))
    symbols: tuple[NameOccurrence, ...] = ()
    if "@" in code or "sym_name" in code:
        may_define = is_custom and _defines_first_symbol(code, head, bool(region_starts))
        symbols = _find_symbol_occurrences(code, may_define)
    found: dict[int, Binding] = {}
    if is_custom and code.find("%", end) >= 0 and _MAY_BIND.search(code, end):
        is_named = any(symbol.role is Role.DEFINITION for symbol in symbols)
        found = find_bindings(code, code[start:end], end, is_named)
    possible = _add_operands(code, values, found)
    uses = tuple([value.index for value in values if value.role is Role.USE])
    return TemplateIndex(
        start,
        end,
        is_generic,
        region_starts,
        tuple(values),
        results,
        uses,
        tuple([value.index for value in values if value.role is Role.BINDER]),
        frozenset([index for index in uses if not values[index].number and index not in possible]),
        possible,
        symbols,
        find_alias_occurrences(code) if "#" in code or "!" in code else (),
        _find_occurrences(NameKind.BLOCK, _BLOCK, code) if "^" in code else (),
    )


_build_index_cached = lru_cache(_CACHE_SIZE)(_build_index)


def _add_operands(
    code: str, values: list[NameOccurrence], found: dict[int, Binding]
) -> dict[int, Binding]:
    """Append the non-result values of `code` to `values`. Return the possible binders."""
    default = Role.BINDER if code.startswith("^") else Role.USE
    possible: dict[int, Binding] = {}
    for use in _USE.finditer(code, values[-1].end if values else 0):
        start, end = use.span()
        role = default
        if binding := found.get(start):
            role = _ROLES.get(binding, Role.USE)
            if binding is not Binding.CERTAIN:
                possible[len(values)] = binding
        number = _parse_count(use[1]) if use[1] else 0
        values.append(NameOccurrence(NameKind.VALUE, role, len(values), start, end, number, ""))
    return possible


def _find_symbol_occurrences(code: str, defines_first: bool) -> tuple[NameOccurrence, ...]:
    found = [symbol.span() for symbol in _SYMBOL.finditer(code)]
    defined = found[0][0] if defines_first else -1
    if defined < 0 and (attribute := _SYMBOL_NAME.search(code)):
        defined = attribute.start(1)
        found = sorted([*found, attribute.span(1)])
    symbols: list[NameOccurrence] = []
    for start, end in found:
        role = Role.DEFINITION if start == defined else Role.USE
        is_nested = symbols and code[symbols[-1].end : start].strip() == "::"
        depth = symbols[-1].number + 1 if is_nested else 0
        symbols.append(NameOccurrence(NameKind.SYMBOL, role, len(symbols), start, end, depth, ""))
    return tuple(symbols)


def _defines_first_symbol(code: str, head: re.Match[str], has_region: bool) -> bool:
    """Return whether the first symbol in `code` is a definition, for an op of any dialect.

    True for `func.func private @f(...)` and False for `func.call @f(...)`.
    """
    symbol, name = _SYMBOL.search(code), head[3]
    if symbol is None or name is None or code.startswith("::", symbol.end()):
        return False
    between = code[head.end() : symbol.start()]
    if between.strip() in ("public", "private", "nested"):
        return True
    if not _BEFORE_DEFINED_SYMBOL.fullmatch(between) or between.count("<") > between.count(">"):
        return False
    if has_region:
        return not name.endswith(op_names.REGION_SYMBOL_USER_SUFFIXES)
    return not head[2] and not _REFERRING_OP.search(name)


def _find_occurrences(
    kind: NameKind, pattern: re.Pattern[str], code: str, offset: int = 0, index: int = 0
) -> tuple[NameOccurrence, ...]:
    occurrences = []
    for at, found in enumerate(pattern.finditer(code), index):
        start, end = offset + found.start(), offset + found.end()
        role = Role.USE if start else Role.DEFINITION
        occurrences.append(NameOccurrence(kind, role, at, start, end, 0, ""))
    return tuple(occurrences)


def _find_result_occurrences(code: str, end: int) -> list[NameOccurrence]:
    results: list[NameOccurrence] = []
    for found in _RESULT.finditer(code, 0, end):
        start, size = found.start(), _parse_count(found[1]) if found[1] else 1
        end = start + len(PLACEHOLDER)
        results.append(
            NameOccurrence(NameKind.VALUE, Role.RESULT, len(results), start, end, size, "")
        )
    return results


def _expand_packs(results: list[NameOccurrence]) -> tuple[tuple[int, int], ...]:
    expanded: list[tuple[int, int]] = []
    for result in results:
        size = min(result.number, MAX_RESULTS - len(expanded))
        if size > _LARGE_PACK:
            expanded += _get_largest_pack(result.index)[:size]
        else:
            expanded += [(result.index, number) for number in range(size)]
    return tuple(expanded)


@lru_cache(maxsize=4)
def _get_largest_pack(index: int) -> list[tuple[int, int]]:
    """Return `MAX_RESULTS` results of the pack at `index`, cached to bound memory use."""
    return [(index, number) for number in range(MAX_RESULTS)]


def _parse_count(digits: str) -> int:
    """Parse a pack size or result number, truncating `digits` as `int` rejects long input."""
    return int(digits.lstrip("0")[:18] or "0")


def _find_all(code: str, part: str) -> tuple[int, ...]:
    offsets = []
    offset = code.find(part)
    while offset >= 0:
        offsets.append(offset)
        offset = code.find(part, offset + 1)
    return tuple(offsets)
