"""An open document, and the conversion between its positions and the editor's."""

import itertools
import logging
import re
from collections.abc import Iterable
from time import perf_counter
from typing import TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified

from ...analysis.checks.suppression import Suppressions, has_marker
from ...analysis.session.analysis import Analysis
from ...parser import Document, Position, Span, TextEdit
from ...parser.buffer import Buffer as Text
from .. import gc_policy
from .client import ClientFeatures
from .columns import count_code_units, get_column_at
from .encoding import Json
from .scheduler import Work
from .settings import Settings

T = TypeVar("T")

logger = logging.getLogger(__name__)

DEBOUNCE_SECONDS = 0.1

# Work on up to this many lines takes a few milliseconds, and is not debounced.
DEBOUNCE_MIN_LINES = 2_000
# The magic number "ML\xefR", however the editor has decoded its third byte.
_BYTECODE = re.compile("ML[\xef\ufffd\udcef]R")
_revisions = itertools.count()


class Buffer:
    """The editor's text for one URI, with its analysis.

    `version` is the editor's version number. `revision` is the server's, and is unique even when a
    file is reopened.
    """

    def __init__(
        self, item: types.TextDocumentItem, client: ClientFeatures, settings: Settings
    ) -> None:
        self.uri = item.uri
        self.version = item.version
        self.client = client
        self.settings = settings
        self.revision = next(_revisions)
        self.is_releasing = False
        self._edited_at = -DEBOUNCE_SECONDS
        self._load_text(item.text)

    @property
    def document(self) -> Document:
        return self.analysis.document

    def apply_changes(
        self, version: int, changes: Iterable[types.TextDocumentContentChangeEvent]
    ) -> int:
        """Apply `changes` in order, and return the number of discarded lines."""
        self.version = version
        self._edited_at = perf_counter()
        self.revision = next(_revisions)
        discarded_line_count = 0
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                span = self.decode_range(change.range)
                discarded_line_count += span.end[0] - span.start[0]
                self._replace_span(span, change.text)
            else:
                discarded_line_count += len(self.lines)
                self._load_text(change.text)
        return discarded_line_count

    def apply_settings(self, settings: Settings) -> None:
        if settings.index_width != self.settings.index_width:
            self.analysis = Analysis(self.document, settings.index_width)
        self.settings = settings

    def reparse_text(self) -> None:
        """Cancel pending work, and parse the same text with the current op definitions."""
        self.revision = next(_revisions)
        self._load_text(self.document.newline.join(self.lines))

    def invalidate_analysis(self) -> None:
        """Cancel pending work, and mark all results for `release_stale_results`."""
        self.analysis.invalidate_all()
        self.revision = next(_revisions)

    def _load_text(self, text: str) -> None:
        """Parse `text`. On failure, keep its lines and store the reason in `load_error`."""
        self.load_error: str | None = None
        self._suppressions: Suppressions | None = None
        document = Document("")
        if _BYTECODE.match(text):
            self.load_error = (
                "This is MLIR bytecode. Print it as text with mlir-opt, and open that."
            )
        else:
            try:
                with gc_policy.allocate_long_lived():
                    document = Document(text)
            except Exception as error:
                logger.exception("Exception while parsing %s", self.uri)
                self.load_error = f"mlir-lens failed to parse this text: {error!r}"
        self.lines = Text(text).lines if self.load_error else document.lines
        self.analysis = Analysis(document, self.settings.index_width)

    def _replace_span(self, span: Span, text: str) -> None:
        (first, start), (last, end) = span
        # These rebuild the text if an exception corrupts the edited lines.
        head, tail = self.lines[first][:start], self.lines[last][end:]
        trailing_line_count = len(self.lines) - last - 1
        if self.load_error is None:
            try:
                with gc_policy.pause_collection():
                    self.analysis.apply_edit(span, text)
                self._invalidate_suppressions(
                    self.lines[first : len(self.lines) - trailing_line_count]
                )
                if first or not _BYTECODE.match(self.lines[0]):
                    return
            except Exception:
                logger.exception("Exception while editing %s; reparsing it", self.uri)
        trailing_lines = self.lines[len(self.lines) - trailing_line_count :]
        self._load_text(
            self.document.newline.join([*self.lines[:first], head + text + tail, *trailing_lines])
        )

    def get_suppressions(self) -> Suppressions:
        if self._suppressions is None:
            self._suppressions = Suppressions(self.document)
        return self._suppressions

    def _invalidate_suppressions(self, new_lines: list[str]) -> None:
        suppressions = self._suppressions
        if suppressions and (not suppressions.is_empty or any(map(has_marker, new_lines))):
            self._suppressions = None

    def release_stale_results(self) -> Work[None]:
        """Free the results that edits invalidated. Further edits do not postpone this."""
        self.is_releasing = True
        try:
            yield DEBOUNCE_SECONDS
            while self.analysis.release_batch():
                yield None
        finally:
            self.is_releasing = False

    def cancel_on_change(self, work: Work[T]) -> Work[T]:
        """Run `work`, and raise `JsonRpcContentModified` if the text changes before it finishes."""
        revision = self.revision
        try:
            while self.revision == revision:
                yield next(work)
        except StopIteration as finished:
            result: T = finished.value
            return result
        finally:
            work.close()
        raise JsonRpcContentModified

    def debounce_after_edit(self, line_count: int) -> Work[None]:
        """Delay until `DEBOUNCE_SECONDS` after the last edit, if `line_count` is large."""
        remaining = self._edited_at + DEBOUNCE_SECONDS - perf_counter()
        if line_count > DEBOUNCE_MIN_LINES and remaining > 0:
            yield remaining

    def decode_position(self, position: types.Position) -> Position:
        """Return the LSP `position` in code points, clamped to its line and to the text."""
        if position.line >= len(self.lines):
            return len(self.lines) - 1, len(self.lines[-1])
        line = self.lines[position.line]
        return position.line, get_column_at(line, position.character, self.client.encoding)

    def decode_range(self, range_: types.Range) -> Span:
        return Span(*sorted((self.decode_position(range_.start), self.decode_position(range_.end))))

    def encode_position(self, position: Position) -> Json:
        line, column = position
        text = self.lines[line]
        if not text.isascii():
            column = count_code_units(text[:column], self.client.encoding)
        return {"line": line, "character": column}

    def encode_range(self, span: Span) -> Json:
        return {"start": self.encode_position(span.start), "end": self.encode_position(span.end)}

    def encode_location(self, span: Span) -> Json:
        return {"uri": self.uri, "range": self.encode_range(span)}

    def encode_text_edit(self, edit: TextEdit) -> Json:
        return {"range": self.encode_range(edit.span), "newText": edit.text}
