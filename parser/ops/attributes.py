"""Parses attribute dictionaries into the offsets of their values."""

import re
from collections.abc import Iterator

from ..tokens import STRING
from .cursor import Cursor
from .parsed_op import AttributeEntry, Offsets, ParsedOp

_UP_TO_PUNCTUATION = re.compile(rf"(?>[^,<>()\[\]{{}}\"-]++|->?|{STRING})*+")
# Most entries are as simple as `id = 4 : i32` or `offsets = [0, 8]`.
_PLAIN_ENTRY = re.compile(r"([A-Za-z_][\w.]*+) = ([\w#@.]++(?: : \w++)?|\[[\w, ]*+\])(?=[,}])")
_OLD_NAMES = {"operand_segment_sizes": "operandSegmentSizes"}
# The ops for which an attribute is inherent. In the dictionary of any other op it is discardable.
_INHERENT_IN = {
    "pred": ("index.cmp",),
    "predicate": ("arith.cmpi", "llvm.icmp"),
    "overflowFlags": (
        *(f"arith.{name}i" for name in ("add", "sub", "mul", "shl", "trunc")),
        *(f"llvm.{name}" for name in ("add", "sub", "mul", "shl", "trunc")),
    ),
    "isExact": (
        *(f"arith.{name}" for name in ("divsi", "divui", "shrsi", "shrui")),
        *(f"llvm.{name}" for name in ("sdiv", "udiv", "ashr", "lshr")),
    ),
    "isDisjoint": ("llvm.or",),
    "nonNeg": ("llvm.zext",),
    "unsignedCmp": ("scf.for",),
    "linkage": ("llvm.func",),
}
# Facts treat these attributes as absent if they cannot be decoded, which would be unsound.
_SEMANTIC_ATTRIBUTE = re.compile(
    r"(?:unsignedCmp|linkage|order|permutation|position|rawConstantIndices|mask|mask_dim_sizes"
    r"|steps?|cases|case_values|\w+Groups|static\w+|start|end|dim|offsets|sizes|strides)"
    r"\s*+=\s*+#[\w$-]++"
)


def has_aliased_semantics(parsed: ParsedOp) -> bool:
    """Return whether an alias, which a template cannot expand, decides what `parsed` computes."""
    return any(
        _SEMANTIC_ATTRIBUTE.fullmatch(parsed.text, entry.start, entry.end)
        for entry in parsed.entries
    )


def skip_attribute(cursor: Cursor) -> Offsets:
    """Skip a value in a dictionary or list, and return its offsets."""
    start = cursor.position
    text = cursor.text
    while True:
        position = cursor.position
        stop = _UP_TO_PUNCTUATION.match(text, position).end()  # type: ignore[union-attr]
        if stop > position:
            while text[stop - 1].isspace():
                stop -= 1
            cursor.move_to(stop)
        elif cursor.is_at(("<", "(", "[", "{")):
            cursor.skip_group()
        elif position == start:
            raise cursor.create_error("an attribute")
        else:
            return start, cursor.end


def iterate_entries(cursor: Cursor) -> Iterator[tuple[AttributeEntry, Offsets]]:
    """Yield each dictionary entry with its value offsets, which are empty for a unit attribute."""
    for _ in cursor.iterate_list("{", "}"):
        start = cursor.position
        if plain := _PLAIN_ENTRY.match(cursor.text, start):
            cursor.end = cursor.position = plain.end()
            yield (
                AttributeEntry(_OLD_NAMES.get(plain[1], plain[1]), start, cursor.end),
                plain.span(2),
            )
            continue
        name = cursor.parse_word("an attribute name")
        span = skip_attribute(cursor) if cursor.accept_token("=") else (cursor.end, cursor.end)
        yield AttributeEntry(_OLD_NAMES.get(name, name), start, cursor.end), span


def parse_entries(cursor: Cursor, parsed: ParsedOp, are_properties: bool = False) -> None:
    found = []
    # A property takes precedence over a dictionary entry of the same name.
    properties = {entry.name for entry in parsed.entries}
    for entry, span in iterate_entries(cursor):
        found.append(entry)
        name = entry.name
        is_discardable = name in _INHERENT_IN and parsed.name not in _INHERENT_IN[name]
        if are_properties or not (is_discardable or name in properties):
            name = "predicate" if (parsed.name, name) == ("index.cmp", "pred") else name
            parsed.spans[name] = span
            # The dictionary overrides a default that the custom parser set.
            parsed.literals.pop(name, None)
    parsed.entries += tuple(found)


def parse_dictionary(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse `{…}` or `attributes {…}`, if that comes next."""
    if cursor.accept_keyword("attributes") or (cursor.is_at("{") and not cursor.is_at_region()):
        start = cursor.position
        parse_entries(cursor, parsed)
        parsed.dictionary = (start, cursor.end)


def create_attribute_cursor(cursor: Cursor, parsed: ParsedOp, name: str) -> Cursor | None:
    """Return a new cursor at the value of attribute `name`, or None if it is absent."""
    span = parsed.get_span(name)
    return span and Cursor(cursor.template, span[0])
