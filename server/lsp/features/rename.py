"""Rename. A rejected rename is an error response, whose message the editor shows."""

from lsprotocol import types

from ....analysis.ide.navigation import rename as renaming
from ....analysis.ide.navigation.rename_conflicts import RenameError
from ..buffer import Buffer
from ..edits import build_workspace_edit
from ..encoding import Json
from ..protocol import RequestFailed
from ..scheduler import Work


def handle_prepare_rename(buffer: Buffer, params: types.PrepareRenameParams) -> Json | None:
    try:
        span = renaming.prepare_rename(buffer.document, buffer.decode_position(params.position))
    except RenameError as error:
        raise RequestFailed(str(error)) from error
    return span and {
        "range": buffer.encode_range(span),
        "placeholder": buffer.document.get_text(span),
    }


def handle_rename(buffer: Buffer, params: types.RenameParams) -> Work[Json | None]:
    edits = renaming.rename_at(
        buffer.document, buffer.decode_position(params.position), params.new_name
    )
    try:
        return (yield from build_workspace_edit(buffer, edits))
    except RenameError as error:
        raise RequestFailed(str(error)) from error
