"""Folding and selection ranges."""

from lsprotocol import types

from ....analysis.ide.navigation.folding import FoldingRange, compute_folding_ranges
from ....analysis.ide.navigation.selection import compute_selection_ranges
from ..buffer import Buffer
from ..encoding import EncodedArray, Json, encode_array
from ..scheduler import Work


def handle_folding_range(buffer: Buffer, params: types.FoldingRangeParams) -> Work[EncodedArray]:
    def convert_fold(fold: FoldingRange) -> Json:
        lines = {"startLine": fold.first_line, "endLine": fold.last_line}
        return {**lines, "kind": fold.kind} if fold.kind else lines

    yield from buffer.debounce_after_edit(len(buffer.lines))
    return (yield from encode_array(compute_folding_ranges(buffer.document), convert_fold))


def handle_selection_range(
    buffer: Buffer, params: types.SelectionRangeParams
) -> Work[EncodedArray]:
    def build_range_chain(position: types.Position) -> Json:
        chain: Json = {}
        for span in reversed(
            compute_selection_ranges(buffer.document, buffer.decode_position(position))
        ):
            chain = {"range": buffer.encode_range(span)} | ({"parent": chain} if chain else {})
        return chain

    return encode_array(([position] for position in params.positions), build_range_chain)
