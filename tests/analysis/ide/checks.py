"""Snippets mark the cursor with ‸, and the expected spans with «guillemets»."""

import re
from itertools import chain
from textwrap import dedent

from mlir_lens.parser import Document, Span


def parse_snippet(snippet):
    """Return the document, the cursor position and the marked spans of `snippet`."""
    lines, positions = [], {"‸": [], "«": [], "»": []}
    for number, line in enumerate(dedent(snippet).removeprefix("\n").split("\n")):
        for count, mark in enumerate(re.finditer("[‸«»]", line)):
            positions[mark[0]].append((number, mark.start() - count))
        lines.append(re.sub("[‸«»]", "", line))
    spans = list(map(Span, positions["«"], positions["»"]))
    return Document("\n".join(lines)), next(iter(positions["‸"]), None), spans


def flatten_batches(batches):
    return list(chain.from_iterable(batches))
