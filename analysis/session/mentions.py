"""Finds the statements that mention a name by searching the text, which needs no index."""

import re
from collections.abc import Collection, Iterator

from ...parser import Document, Op, Region, walk_ops

# Joining this many lines and searching once is several times faster than searching each line.
_CHUNK_LINE_COUNT = 2000
# With more names, one walk over the statements is faster than one search for each name.
_MAX_SEARCHED_NAMES = 12
_MIN_SEARCHED_LINES = 40
_PLAIN_CHARACTER = re.compile("[A-Za-z0-9_]")


def find_lines(lines: list[str], texts: Collection[str], line_range: range) -> Iterator[int]:
    """Yield the lines in `line_range` that contain one of `texts`, in no order, with repeats.

    A text that ends with a letter or digit does not match the start of a longer word.
    """
    for first in line_range[::_CHUNK_LINE_COUNT]:
        chunk = "\n".join(lines[first : min(first + _CHUNK_LINE_COUNT, line_range.stop)])
        for text in texts:
            line, counted_end, end = first, 0, 0
            while (start := chunk.find(text, end)) >= 0:
                end = start + len(text)
                if not (text[-1].isalnum() and _PLAIN_CHARACTER.match(chunk, end)):
                    line += chunk.count("\n", counted_end, start)
                    counted_end = start
                    yield line


def find_mentions(document: Document, region: Region, names: set[str]) -> Iterator[Op]:
    """Yield the statements in `region` that use or define one of `names`, perhaps repeatedly.

    The names are values, aliases and symbols, with their sigils.
    """
    if len(names) > _MAX_SEARCHED_NAMES or region.height < _MIN_SEARCHED_LINES:
        candidates = walk_ops(region.items)
    else:
        texts = set(names)
        for name in names:
            if name[0] == "@":  # A symbol may be quoted, and then contain escapes.
                texts |= {f'"{name[1:]}"', "\\"}
        line_range = range(region.line, region.line + region.height + 1)
        lines = find_lines(document.ir_lines, texts, line_range)
        candidates = (op for line in lines for op in document.walk_line_range(line, line))
    return (op for op in candidates if not names.isdisjoint(get_mentioned_names(op)))


def get_mentioned_names(op: Op) -> list[str]:
    return [*op.names, *(each.text for each in (*op.aliases, *op.template.symbols))]
