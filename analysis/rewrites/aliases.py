"""Inlines the alias of a map or set, and extracts one.

#map = affine_map<(d0) -> (d0 * 4)>
%a = affine.apply #map(%i)

%a = affine.apply affine_map<(d0) -> (d0 * 4)>(%i)
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, count

from ...parser import Kind, Op, get_alias_body, get_symbol_table, resolve_alias
from ...parser.affine import AffineSyntaxError, parse_map_or_set
from ...parser.ops import expand_alias
from .edit_builder import EditBuilder, LazyFix, Offsets, format_title, join_lines
from .simplify_map import find_maps_and_aliases

INLINE_ALIAS = "inline-alias"
EXTRACT_ALIAS = "extract-alias"

_DIALECT_BRACKET = re.compile(r"[#!][\w$.-]++<")


def find_alias_refactorings(op: Op) -> Iterator[LazyFix]:
    if op.parse_error or op.kind is Kind.METADATA or op.kind is Kind.INVALID:
        return
    text = op.template.text
    if not (op.template.aliases or "affine_" in text):
        return
    dialect_text = _DIALECT_BRACKET.search(text)
    for token, is_in_type in find_maps_and_aliases(text):
        # MLIR keeps the body of an unregistered dialect's type as text, without resolving aliases.
        if is_in_type and dialect_text and dialect_text.start() < token.start():
            continue
        source_text = text[token.start() : token.end()]
        if token["alias"]:
            body = expand_alias(op, source_text) if token.start() else None
            if body and _is_map_or_set(body):
                write_edits = partial(_inline_alias, op, token.span(), join_lines(body))
                yield LazyFix(
                    f"Inline {source_text}",
                    INLINE_ALIAS,
                    op,
                    token.span(),
                    write_edits,
                    False,
                    True,
                )
        elif op.kind is not Kind.ALIAS and _is_map_or_set(source_text):
            yield _extract_alias(op, token.span(), join_lines(source_text))


def _inline_alias(op: Op, offsets: Offsets, body: str, edit_builder: EditBuilder) -> None:
    edit_builder.replace_text(op, offsets, body)


def _extract_alias(op: Op, offsets: Offsets, body: str) -> LazyFix:
    """Return the refactoring that defines `body` as a top-level alias before its use in `op`."""
    top_level_op = op
    while top_level_op.parent.op is not None:
        top_level_op = top_level_op.parent.op
    section = top_level_op.parent
    earlier_aliases = [
        each
        for each in section.items[: section.find_index(top_level_op)]
        if each.kind is Kind.ALIAS
    ]
    equal_alias = next(
        (each for each in earlier_aliases if each.template.text[get_alias_body(each)[0] :] == body),
        None,
    )
    if equal_alias is not None and resolve_alias(op, equal_alias.template.name) is equal_alias:
        name = equal_alias.template.name
        reuse_alias = partial(_inline_alias, op, offsets, name)
        title = f"Use the alias {name}"
        return LazyFix(title, EXTRACT_ALIAS, op, offsets, reuse_alias, is_refactoring=True)
    prefix = "#set" if body.startswith("affine_set") else "#map"
    names = chain([prefix], (f"{prefix}{number}" for number in count(1)))
    name = next(each for each in names if each not in get_symbol_table(section))

    def write_edits(edit_builder: EditBuilder) -> None:
        edit_builder.replace_text(op, offsets, name)
        if earlier_aliases:
            edit_builder.insert_below(earlier_aliases[-1], f"{name} = {body}")
        else:
            edit_builder.insert_at_top(section, f"{name} = {body}")

    return LazyFix(
        format_title("Extract into", name),
        EXTRACT_ALIAS,
        op,
        offsets,
        write_edits,
        is_refactoring=True,
    )


def _is_map_or_set(text: str) -> bool:
    try:
        parse_map_or_set(text)
    except AffineSyntaxError:
        return False
    return True
