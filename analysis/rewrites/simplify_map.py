"""Simplifies the maps and sets in aliases, by identities alone.

    #map = affine_map<(d0, d1) -> (((d0 * 72 + d1) mod 144) mod 9)>
    #map = affine_map<(d0, d1) -> (d1 mod 9)>

A map is rewritten only if every user evaluates it. Elsewhere its structure is significant:
`linalg` takes loop bounds from results that are bare dims, and types are equal only if their maps
are structurally equal.
"""

import re
from functools import lru_cache

from ...parser import Kind, Op, get_alias_body
from ...parser.affine import AffineSyntaxError, parse_map_or_set
from ...parser.ops import Trait, get_definition, parse_op
from ...parser.tokens import mask_strings_and_comments
from ..session.analysis import Analysis
from .edit_builder import EditBuilder, LazyFix, Offsets, format_title
from .map_edits import format_items, write_structure
from .reduction import Reduction, reduce_by_identities
from .users import find_referring_ops, is_used_across_sections

CODE = "simplify-map"

_TOKEN = re.compile(
    r"(?P<map>(?<![\w.#!@^])affine_(?:map|set)\s*+<(?>[^>]++|->|(?<=-)>|>(?=\s*+=))*+>)"
    r"|(?P<alias>#[\w$-]++(?![.<]))|->|=>|<\s*+\{|[<>]"
)


def simplify_literal_maps(analysis: Analysis, op: Op, assumed: bool) -> LazyFix | None:
    """Return one fix for all map literals in `op` that are not an `AffineMapUse`."""
    if op.parse_error is not None:
        return None
    if op.kind is not Kind.ALIAS:
        return _create_fix(analysis, op, "Simplify to", assumed) if "affine_" in op.source else None
    key = simplify_literal_maps, op, assumed  # each use of an alias may ask
    if key not in analysis.version_cache:
        lazy_fix = _create_fix(analysis, op, f"Simplify {op.template.name} to", assumed)
        analysis.version_cache[key] = (
            lazy_fix if lazy_fix and _is_only_evaluated(analysis, op) else None
        )
    found: LazyFix | None = analysis.version_cache[key]
    return found


def has_simpler_maps(op: Op) -> bool:
    return bool(_find_simpler_maps(op, None))


def _create_fix(analysis: Analysis, op: Op, command: str, assumed: bool) -> LazyFix | None:
    found = _find_simpler_maps(op, None if assumed else analysis.index_width)
    if not found:
        return None

    def write_edits(edit_builder: EditBuilder) -> None:
        for (start, _), reduction in found:
            write_structure(op, start, reduction.structure, reduction, edit_builder)

    results = " and ".join(f"({format_items(reduction)})" for _, reduction in found)
    offsets = found[0][0][0], found[-1][0][1]
    return LazyFix(format_title(command, results, assumed), CODE, op, offsets, write_edits, assumed)


def _find_simpler_maps(op: Op, index_width: int | None) -> list[tuple[Offsets, Reduction]]:
    text = op.template.text
    reductions = (
        (span, _simplify_text(text[slice(*span)], index_width)) for span in _find_inline_maps(op)
    )
    return [(span, reduction) for span, reduction in reductions if reduction]


def _find_inline_maps(op: Op) -> list[Offsets]:
    """Return the offsets of the maps and sets in an alias, outside types, or in grouped bounds."""
    text = op.template.text
    is_alias = op.kind is Kind.ALIAS and op.template.name.startswith("#")
    # Before 2020 there was no `affine_map<…>`.
    if is_alias and text.startswith("(", start := get_alias_body(op)[0]):
        return [(start, len(text.rstrip()))]
    if "affine_" not in text or not (is_alias or Trait.GROUPED_BOUNDS in parse_op(op).traits):
        return []
    return [
        token.span()
        for token, is_in_type in find_maps_and_aliases(text)
        if token["map"] and not is_in_type and (is_alias or _is_evaluated(op, token.start()))
    ]


@lru_cache(1024)
def find_maps_and_aliases(text: str) -> list[tuple[re.Match[str], bool]]:
    """Return each map or alias in `text`, and whether it is inside a type or dialect attribute."""
    found: list[tuple[re.Match[str], bool]] = []
    brackets: list[bool] = []
    depth = 0
    code = mask_strings_and_comments(text)
    for token in _TOKEN.finditer(code):
        if token.lastgroup:
            found.append((token, depth > 0))
        elif token[0][0] == "<":
            # The `<{` of a generic op's properties follows no name.
            is_properties = token[0] != "<" and not code[token.start() - 1].isalnum()
            brackets.append(not is_properties)
            depth += not is_properties
        elif token[0] == ">" and brackets:
            depth -= brackets.pop()
    return found


def _is_only_evaluated(analysis: Analysis, alias: Op) -> bool:
    """Return whether every direct or transitive user of `alias` only evaluates it."""
    pending, seen = [alias.template.name], set()
    while pending:
        name = pending.pop()
        if is_used_across_sections(analysis, name):
            return False
        for op in find_referring_ops(analysis, alias.parent.section, name):
            if (name, op.template) in seen:
                continue
            seen.add((name, op.template))
            for token, is_in_type in find_maps_and_aliases(op.template.text):
                if token["alias"] != name or (op.kind is Kind.ALIAS and not token.start()):
                    continue
                if op.kind is Kind.ALIAS and not is_in_type:
                    pending.append(op.template.name)
                elif not _is_evaluated(op, token.start()):
                    return False
    return True


def _is_evaluated(op: Op, offset: int) -> bool:
    """Return whether `op` evaluates the map or alias at `offset` of its template text."""
    if op.kind is not Kind.OPERATION or op.parse_error:
        return False
    parsed = parse_op(op)
    names = [attribute.name for attribute in get_definition(parsed.name).affine_attributes]
    if Trait.GROUPED_BOUNDS in parsed.traits:
        names = ["lowerBoundsMap", "upperBoundsMap"]
    spans = (parsed.get_span(name) for name in names)
    return any(span and span[0] == offset for span in spans)


@lru_cache(4096)
def _simplify_text(text: str, index_width: int | None) -> Reduction | None:
    try:
        reduction = reduce_by_identities(parse_map_or_set(text), index_width)
    except AffineSyntaxError:
        return None
    return reduction if reduction and reduction.is_change else None
