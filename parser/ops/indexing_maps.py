"""Reads the `indexing_maps` of a `linalg.generic`."""

import re
from functools import lru_cache

from ..affine import AffineMap, AffineSyntaxError, parse_map
from ..tree import Op
from .queries import expand_nested_aliases, parse_op

_MAP = re.compile(r"affine_map\s*+<(?>->|[^>])*+>")
_INDEXING_MAPS = re.compile(rf"\bindexing_maps\s*+=\s*+(\[(?>\s*+{_MAP.pattern}\s*+,?)*+\s*+\])")


def get_indexing_maps(op: Op) -> tuple[AffineMap, ...]:
    """Return the map of each operand of `op`. Empty if one is undefined or malformed."""
    parsed = parse_op(op)
    # The attribute `trait` is an alias of the whole dictionary.
    trait_span = parsed.get_span("trait")
    start, end = trait_span or parsed.get_span("indexing_maps") or (0, 0)
    text = expand_nested_aliases(op, parsed.text[start:end]) or ""
    if trait_span:
        found = _INDEXING_MAPS.search(text)
        text = found[1] if found else ""
    maps = _parse_maps(text)
    return maps if len(maps) == len(parsed.operands) else ()


@lru_cache(1024)
def _parse_maps(text: str) -> tuple[AffineMap, ...]:
    try:
        return tuple(map(parse_map, _MAP.findall(text)))
    except AffineSyntaxError:
        return ()
