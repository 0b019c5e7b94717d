"""Conversion between the parser's columns, in code points, and the editor's code units."""

from bisect import bisect_right

from lsprotocol.types import PositionEncodingKind


def count_code_units(text: str, encoding: str) -> int:
    """Return the length of `text` in the code units of the position `encoding`."""
    if text.isascii() or encoding == PositionEncodingKind.Utf32:
        return len(text)
    # A lone surrogate stands for one unit that could not be decoded, and "replace" keeps it one.
    if encoding == PositionEncodingKind.Utf8:
        return len(text.encode("utf-8", "replace"))
    return len(text.encode("utf-16-le", "replace")) // 2


def get_column_at(line: str, offset: int, encoding: str) -> int:
    """Return the column in `line` that contains code unit `offset`, or the end of `line`."""
    last = min(offset, len(line))
    if line.isascii():
        return last
    return (
        bisect_right(range(last + 1), offset, key=lambda n: count_code_units(line[:n], encoding))
        - 1
    )
