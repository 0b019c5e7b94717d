"""Definition and hover on `loc(...)` and on location aliases."""

import os
from pathlib import Path

from pygls.uris import to_fs_path

from ....analysis.ide.source_locations import SourceLocation, find_source_locations_at
from ....parser import Position, Span
from .. import markdown
from ..buffer import Buffer
from ..encoding import Json

_MAX_SHOWN_LOCATIONS = 10


def find_source_definitions(buffer: Buffer, position: Position) -> list[Json]:
    """Return the LSP location of each file position at `position` whose file exists."""
    _, locations = find_source_locations_at(buffer.document, position) or (None, [])
    definitions: list[Json] = []
    for location in locations:
        if uri := _resolve_uri(buffer, location):
            start = {
                "line": max(location.line - 1, 0),
                "character": max((location.column or 1) - 1, 0),
            }
            definitions.append({"uri": uri, "range": {"start": start, "end": start}})
    return definitions


def describe_sources(buffer: Buffer, position: Position) -> tuple[Span, list[str]] | None:
    """Return the span of the location at `position`, and a hover line for each file position."""
    located = find_source_locations_at(buffer.document, position)
    if located is None:
        return None
    span, locations = located
    return span, [_format_source(buffer, each) for each in locations[:_MAX_SHOWN_LOCATIONS]]


def _format_source(buffer: Buffer, location: SourceLocation) -> str:
    text, uri = str(location), _resolve_uri(buffer, location)
    if buffer.client.shows_markdown:
        if uri and buffer.client.hides_link_targets:
            text = markdown.format_link(text, uri, f"L{location.line},{location.column or 1}")
        else:
            text = markdown.escape_paragraph(text)
    return f"- Source: {text}" + ("" if uri else " (file not found)")


def _resolve_uri(buffer: Buffer, location: SourceLocation) -> str | None:
    """Look for a relative path in the directory of `buffer`, its parents, then the working one."""
    # On Windows, even testing for a UNC path would connect to its host.
    if location.path.replace("\\", "/").startswith("//"):
        return None
    own_path = to_fs_path(buffer.uri) if buffer.uri.startswith("file:") else None
    for directory in (*(Path(own_path).parents if own_path else ()), Path()):
        if os.path.isfile(path := directory / location.path):
            return Path(os.path.abspath(path)).as_uri()
    return None
