"""Inlay hints: the fact of each integer, after its definition."""

from lsprotocol import types

from ....analysis.ide.hint_notation import explain_label, format_editor_label
from ....analysis.ide.hints import Hint, compute_hints
from ..buffer import Buffer
from ..encoding import EncodedArray, Json, encode_array
from ..indexing import index_enclosing_blocks
from ..scheduler import Work

# Tooltips would triple the size of a response for a whole large file.
_MAX_LINES_WITH_TOOLTIPS = 2000


def handle_inlay_hint(buffer: Buffer, params: types.InlayHintParams) -> Work[EncodedArray]:
    start, end = buffer.decode_range(params.range)
    yield from buffer.debounce_after_edit(end[0] - start[0])
    yield from index_enclosing_blocks(buffer, ((start[0] + end[0]) // 2, 0))

    has_tooltips = end[0] - start[0] <= _MAX_LINES_WITH_TOOLTIPS

    def convert_hint(hint: Hint) -> Json:
        converted: Json = {
            "position": buffer.encode_position(hint.position),
            "label": format_editor_label(hint.label),
            "paddingLeft": True,
        }
        if has_tooltips:
            converted["tooltip"] = explain_label(hint.label)
        return converted

    batches = (
        [hint for hint in batch if start <= hint.position <= end]
        for batch in compute_hints(
            buffer.analysis, buffer.settings.hints, start[0], end[0], buffer.settings.warp_count
        )
    )
    return (yield from encode_array(batches, convert_hint))
