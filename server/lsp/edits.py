"""Workspace edits, tied to the version of the text that they were computed for."""

from collections.abc import Iterable

from ...parser import TextEdit
from .buffer import Buffer
from .encoding import Json, encode_array
from .scheduler import Work


def build_workspace_edit(buffer: Buffer, batches: Iterable[list[TextEdit]]) -> Work[Json | None]:
    """Return the `WorkspaceEdit` for the edits in `batches`, or None if there are none."""
    edits = yield from encode_array(batches, buffer.encode_text_edit)
    if not edits:
        return None
    if not buffer.client.checks_edit_versions:
        return {"changes": {buffer.uri: edits}}
    identifier = {"uri": buffer.uri, "version": buffer.version}
    return {"documentChanges": [{"textDocument": identifier, "edits": edits}]}
