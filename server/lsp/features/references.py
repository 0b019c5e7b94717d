"""Definition, references and highlight."""

from pathlib import Path

from lsprotocol import types

from ....analysis.ide.navigation.names import find_definition_at, find_occurrences_at
from ....analysis.ide.navigation.occurrence import Occurrence
from ....analysis.ide.op_descriptions import find_op_record_at
from ..buffer import Buffer
from ..encoding import EncodedArray, Json, encode_array
from ..scheduler import Work
from .source_locations import find_source_definitions


def handle_definition(buffer: Buffer, params: types.DefinitionParams) -> list[Json] | None:
    if sources := find_source_definitions(buffer, buffer.decode_position(params.position)):
        return sources
    if record := find_op_record_at(buffer.document, buffer.decode_position(params.position)):
        path, line = record
        start = {"line": line, "character": 0}
        return [{"uri": Path(path).as_uri(), "range": {"start": start, "end": start}}]
    span = find_definition_at(buffer.document, buffer.decode_position(params.position))
    return span and [buffer.encode_location(span)]


def handle_references(buffer: Buffer, params: types.ReferenceParams) -> Work[EncodedArray]:
    batches = (
        [span for span, defines in batch if params.context.include_declaration or not defines]
        for batch in find_occurrences_at(buffer.document, buffer.decode_position(params.position))
    )
    return encode_array(batches, buffer.encode_location)


def handle_document_highlight(
    buffer: Buffer, params: types.DocumentHighlightParams
) -> Work[EncodedArray]:
    def convert_occurrence(occurrence: Occurrence) -> Json:
        kinds = types.DocumentHighlightKind
        kind = kinds.Write if occurrence.is_definition else kinds.Read
        return {"range": buffer.encode_range(occurrence.span), "kind": kind}

    batches = find_occurrences_at(buffer.document, buffer.decode_position(params.position))
    return encode_array(batches, convert_occurrence)
