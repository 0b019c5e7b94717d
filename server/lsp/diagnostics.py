"""Publishes diagnostics: our own after each change, and the verifier's after each save."""

from __future__ import annotations

import asyncio
import logging
import sys
from collections.abc import Sequence
from concurrent.futures import Future
from importlib import import_module
from pkgutil import iter_modules

from lsprotocol import types

from ...analysis import rewrites
from ...analysis.checks.diagnostic import Diagnostic
from ...analysis.ide.diagnostics.store import DiagnosticStore
from ...parser import Span
from ..json_encoder import encode_items
from ..verifier import (
    VerifierError,
    VerifierTimeoutError,
    deduplicate_verifier_diagnostics,
    verify_document,
)
from ..verifier_text import CODE
from .buffer import DEBOUNCE_MIN_LINES, Buffer
from .connection import NAME, Connection, log_exception
from .diagnostic_encoding import convert_diagnostic, encode_diagnostics
from .encoding import EncodedArray
from .progress import report_progress
from .scheduler import Work
from .settings import SECTION, Settings

logger = logging.getLogger(__name__)

# Lets a request that arrived with the text run first.
_CHECK_DELAY_SECONDS = 0.001


class DiagnosticPublisher:
    """Publishes one buffer's diagnostics.

    The first push for a large file that was just opened has its errors. Every other push has all
    of our own diagnostics, so that none flickers.
    """

    def __init__(self, connection: Connection, buffer: Buffer) -> None:
        self._connection = connection
        self._buffer = buffer
        self._own_diagnostics: EncodedArray | None = None
        self._own_errors: list[Diagnostic] = []
        self._verifier_diagnostics: list[Diagnostic] = []
        #: Why the last verifier run failed. Edits do not reset it.
        self._verifier_failure: str | None = None
        self._is_saved = False
        self._is_check_delayed = False
        self._store: DiagnosticStore | None = None
        #: The revision that was opened, until its first push.
        self._unpublished_revision: int | None = buffer.revision
        self._check: Future[None] | None = None
        self._verification: asyncio.Task[None] | None = None

    def restart_checks(self, delay: float = _CHECK_DELAY_SECONDS) -> None:
        """Discard the diagnostics of the old text, and check the new text after `delay` seconds."""
        self.cancel_jobs()
        self._verifier_diagnostics, self._is_saved = [], False
        self._start_check(delay)

    def apply_settings(self, old: Settings) -> None:
        """Check again. Rerun the verifier only if its settings differ from `old`."""
        new = self._buffer.settings
        self._start_check(_CHECK_DELAY_SECONDS)
        if new.verifier_command != old.verifier_command:
            self._verifier_diagnostics, self._verifier_failure = [], None
        elif new.verifier_timeout == old.verifier_timeout:
            return
        if self._is_saved:
            self._start_verifier()

    def handle_save(self) -> None:
        self._is_saved = True
        self._start_verifier()
        if self._is_check_delayed:
            self._start_check(delay=0)
        else:
            self._publish_diagnostics()

    def clear_diagnostics(self) -> None:
        self.cancel_jobs()
        self._own_diagnostics, self._verifier_diagnostics, self._verifier_failure = [], [], None
        self._publish_diagnostics()

    def cancel_jobs(self) -> None:
        for job in (self._check, self._verification):
            if job:
                job.cancel()

    def _start_check(self, delay: float) -> None:
        if self._check:
            self._check.cancel()
        self._own_diagnostics, self._own_errors = None, []
        self._is_check_delayed = True
        self._check = self._connection.run_in_background(self._run_check(delay))

    def _start_verifier(self) -> None:
        if self._verification:
            self._verification.cancel()
        if self._buffer.settings.verifier_command and not self._buffer.load_error:
            self._verification = asyncio.create_task(self._run_verifier())
            self._verification.add_done_callback(log_exception)

    def _run_check(self, delay: float) -> Work[None]:
        if delay:
            yield delay
        self._is_check_delayed = False
        work = self._find_own_diagnostics()
        self._own_diagnostics = yield from report_progress(
            self._connection, "Checking", self._buffer.uri, work
        )
        self._publish_diagnostics()

    async def _run_verifier(self) -> None:
        settings = self._buffer.settings
        try:
            self._verifier_diagnostics = await verify_document(
                settings.verifier_command, self._buffer.document, settings.verifier_timeout
            )
        except VerifierError as error:
            key = "timeout" if isinstance(error, VerifierTimeoutError) else "command"
            self._verifier_diagnostics = []
            self._verifier_failure = f"{error} (see the setting {SECTION}.verifier.{key})"
            self._connection.show_warning("verifier", f"{NAME}: {self._verifier_failure}")
        else:
            self._verifier_failure = None
            self._connection.show_warning("verifier", "")
        self._publish_diagnostics()

    def _publish_diagnostics(self) -> None:
        if self._own_diagnostics is None:
            return
        buffer = self._buffer
        additional = deduplicate_verifier_diagnostics(
            self._verifier_diagnostics, self._own_errors, buffer.settings.ignored_codes
        )
        if self._verifier_failure:
            first_line = Span((0, 0), (0, len(buffer.lines[0])))
            message = f"This file is not verified: {self._verifier_failure}"
            additional.append(Diagnostic(first_line, "warning", CODE, message))
        converted = (convert_diagnostic(buffer, each) for each in additional)
        self._send_diagnostics([*self._own_diagnostics, *converted])

    def _send_diagnostics(self, diagnostics: Sequence[object]) -> None:
        buffer = self._buffer
        params = {"uri": buffer.uri, "version": buffer.version, "diagnostics": diagnostics}
        self._connection.protocol.send_message(
            method=types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params=params
        )

    def _find_own_diagnostics(self) -> Work[EncodedArray]:
        buffer = self._buffer
        start = Span((0, 0), (0, min(len(buffer.lines[0]), 4)))
        if buffer.load_error:
            notice = Diagnostic(start, "error", "unreadable", buffer.load_error)
        else:
            try:
                return (yield from self._update_store())
            except Exception as error:
                # Without a push, the editor would keep the diagnostics of an older version.
                logger.exception("Exception while checking %s", buffer.uri)
                message = f"mlir-lens failed to check the whole file: {error!r}"
                notice = Diagnostic(start, "information", "unreadable", message)
        self._store, self._own_errors = None, []
        return [encode_items([convert_diagnostic(buffer, notice)])]

    def _update_store(self) -> Work[EncodedArray]:
        buffer, store = self._buffer, self._store
        analysis, ignored_codes = buffer.analysis, buffer.settings.ignored_codes
        if store is None or store.analysis is not analysis or store.ignored_codes != ignored_codes:
            store = self._store = DiagnosticStore(analysis, ignored_codes)
        yield from store.update_errors()
        if buffer.revision == self._unpublished_revision and len(buffer.lines) > DEBOUNCE_MIN_LINES:
            self._unpublished_revision = None
            self._send_diagnostics((yield from self._encode_store(store)))
        yield from _import_rewrites()
        yield from store.update_warnings()
        self._unpublished_revision = None
        return (yield from self._encode_store(store))

    def _encode_store(self, store: DiagnosticStore) -> Work[EncodedArray]:
        self._own_errors = []
        batches = store.collect_results(self._buffer.get_suppressions())
        return encode_diagnostics(self._buffer, batches, self._own_errors)


def _import_rewrites() -> Work[None]:
    """Import the modules behind fix hints one by one. Together they would delay a keystroke."""
    if f"{rewrites.__name__}.suggest" not in sys.modules:
        for module in iter_modules(rewrites.__path__, f"{rewrites.__name__}."):
            import_module(module.name)
            yield None
