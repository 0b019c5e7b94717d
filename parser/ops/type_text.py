"""Splits and rewrites the text of a type, for result types that are derived from other types."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

_SHAPED = re.compile(
    r"(tensor|memref|vector)\s*+<\s*+(\*\s*+x\s*+|(?>(?:\d{1,19}+|\?|\[\s*+\d{1,19}+\s*+\])\s*+x\s*+)*+)"
)
_PUNCTUATION = re.compile(r'->|[<>(),\[\]{}]|"(?>[^"\\]|\\.)*+"')


class ShapedText(NamedTuple):
    """The components of `tensor<4x?xf32, #encoding>`."""

    kind: str
    extents: tuple[str, ...]
    element: str
    suffix: str
    """The encoding, layout or memory space, including the leading comma."""

    def __str__(self) -> str:
        extents = "".join(f"{extent}x" for extent in self.extents)
        return f"{self.kind}<{extents}{self.element}{self.suffix}>"

    @property
    def shape(self) -> tuple[int | None, ...] | None:
        if self.extents == ("*",):
            return None
        return tuple(int(extent) if extent.isdigit() else None for extent in self.extents)


def _find_top_level_commas(text: str, start: int, end: int) -> Iterator[int]:
    depth = 0
    for token in _PUNCTUATION.finditer(text, start, end):
        if token[0] == "," and depth == 0:
            yield token.start()
        depth += (token[0] in ("<", "(", "[", "{")) - (token[0] in (">", ")", "]", "}"))


def split_parameters(text: str) -> list[str]:
    """Split `text` at the commas outside brackets and strings. Empty for blank `text`."""
    bounds = pairwise((-1, *_find_top_level_commas(text, 0, len(text)), len(text)))
    return [text[comma + 1 : end].strip() for comma, end in bounds] if text.strip() else []


@lru_cache(4096)
def split_shaped(text: str) -> ShapedText | None:
    """Return the components of `text`, or None unless it is a tensor, memref or vector type."""
    head = _SHAPED.match(text)
    if head is None or not text.endswith(">"):
        return None
    end = next(_find_top_level_commas(text, head.end(), len(text) - 1), len(text) - 1)
    extents = tuple("".join(head[2].split()).split("x")[:-1])
    return ShapedText(head[1], extents, text[head.end() : end].strip(), text[end:-1])


def is_alias(text: str) -> bool:
    return text.startswith(("!", "#")) and "." not in text and "<" not in text


def get_element_type(text: str) -> str | None:
    """Return the element type of `text`, or None unless it is a tensor, memref or vector."""
    shaped = split_shaped(text)
    return shaped.element if shaped else None


def replace_element_type(text: str, element: str) -> str | None:
    """Return the type with the shape of `text` and the element type `element`, if it is known."""
    if shaped := split_shaped(text):
        return str(shaped._replace(element=element))
    is_pointer = text.startswith("!llvm.ptr")
    return None if text.startswith("!") and not is_pointer else element
