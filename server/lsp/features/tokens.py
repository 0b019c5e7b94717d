"""Semantic tokens: for a range, for the whole file, and as a delta from the previous result."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from lsprotocol import types

from ....analysis.ide.navigation.semantic_tokens import MAX_LINE_LENGTH, tokenize_line
from ...json_encoder import Fragment
from ..buffer import Buffer
from ..capabilities import TOKEN_TYPES
from ..columns import count_code_units
from ..encoding import EncodedArray, Json
from ..scheduler import Work

_TYPE_INDICES = {kind: number for number, kind in enumerate(TOKEN_TYPES)}
_NUMBERS_PER_TOKEN = 5
_LINES_PER_SLICE = 50
_LINES_PER_COMPARISON = 1_000
_MAX_CACHED_LINE_LENGTH = 1_000
# With digits normalized, nearly every line of compiler output is a cache hit.
_DIGITS_TO_ZERO = str.maketrans("123456789", "000000000")


class _CachedResult(NamedTuple):
    """The lines of the previous result, and the token count of each."""

    result_id: str
    lines: list[str]
    counts: list[int]


_cached_results: WeakKeyDictionary[Buffer, _CachedResult] = WeakKeyDictionary()


def handle_tokens_range(buffer: Buffer, params: types.SemanticTokensRangeParams) -> Work[Json]:
    (first, _), (last, end) = buffer.decode_range(params.range)
    yield from buffer.debounce_after_edit(last - first)
    data, _ = yield from _encode_lines(buffer, range(first, last + bool(end)), previous_line=0)
    return {"data": data}


def handle_tokens_full(buffer: Buffer, params: object) -> Work[Json]:
    yield from buffer.debounce_after_edit(len(buffer.lines))
    data, counts = yield from _encode_lines(buffer, range(len(buffer.lines)), previous_line=0)
    return {"resultId": _cache_result(buffer, counts), "data": data}


def handle_tokens_delta(buffer: Buffer, params: types.SemanticTokensDeltaParams) -> Work[Json]:
    old = _cached_results.get(buffer)
    if old is None or old.result_id != params.previous_result_id:
        return (yield from handle_tokens_full(buffer, params))
    yield from buffer.debounce_after_edit(len(buffer.lines))
    lines, counts = buffer.lines, old.counts
    head = yield from _count_common_lines(old.lines, lines)
    tail = yield from _count_common_lines(old.lines[head:][::-1], lines[head:][::-1])
    # A token's line is relative to the previous token, so the next line with tokens changes too.
    while tail and not counts[-tail]:
        tail -= 1
    tail = max(tail - 1, 0)
    old_stop = len(counts) - tail
    previous_line = next((n for n in reversed(range(head)) if counts[n]), 0)
    data, new_counts = yield from _encode_lines(
        buffer, range(head, len(lines) - tail), previous_line
    )
    edit = {
        "start": sum(counts[:head]) * _NUMBERS_PER_TOKEN,
        "deleteCount": sum(counts[head:old_stop]) * _NUMBERS_PER_TOKEN,
        "data": data,
    }
    yield None
    result_id = _cache_result(buffer, counts[:head] + new_counts + counts[old_stop:])
    return {"resultId": result_id, "edits": [edit]}


def _cache_result(buffer: Buffer, counts: list[int]) -> str:
    _cached_results[buffer] = _CachedResult(str(buffer.revision), buffer.lines.copy(), counts)
    return _cached_results[buffer].result_id


def _count_common_lines(old: Sequence[str], new: Sequence[str]) -> Work[int]:
    """Return the length of the common prefix of `old` and `new`."""
    count, limit, step = 0, min(len(old), len(new)), _LINES_PER_COMPARISON
    while count + step <= limit and old[count : count + step] == new[count : count + step]:
        count += step
        yield None
    while count < limit and old[count] == new[count]:
        count += 1
    return count


def _encode_lines(
    buffer: Buffer, line_range: range, previous_line: int
) -> Work[tuple[EncodedArray, list[int]]]:
    """Return the encoded tokens of `line_range`, and the token count of each line."""
    fragments, counts, encoding = [], [], buffer.client.encoding
    for first in line_range[::_LINES_PER_SLICE]:
        lines = buffer.lines[first : min(first + _LINES_PER_SLICE, line_range.stop)]
        normalized = "\n".join([line[:MAX_LINE_LENGTH] for line in lines]).translate(
            _DIGITS_TO_ZERO
        )
        rows = []
        for number, line in enumerate(normalized.split("\n"), first):
            encode_line = _encode_cached if len(line) <= _MAX_CACHED_LINE_LENGTH else _encode_line
            row, count = encode_line(line, encoding)
            counts.append(count)
            if count:
                rows.append(f"{number - previous_line},{row}")
                previous_line = number
        if rows:
            fragments.append(Fragment(",".join(rows)))
        yield None
    return fragments, counts


def _encode_line(line: str, encoding: str) -> tuple[str, int]:
    """Return the token data of `line` without its first line delta, and its token count."""
    rows, previous_start = [], 0
    for start, end, kind, is_definition in tokenize_line(line):
        gap, length = (
            count_code_units(line[previous_start:start], encoding),
            count_code_units(line[start:end], encoding),
        )
        rows.append(f"{gap},{length},{_TYPE_INDICES[kind]},{is_definition:d}")
        previous_start = start
    return ",0,".join(rows), len(rows)


_encode_cached = lru_cache(maxsize=10_000)(_encode_line)
