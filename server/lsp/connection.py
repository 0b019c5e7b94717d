"""The connection to the editor: its features, its warnings and background jobs."""

import asyncio
import logging
from concurrent.futures import Future
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from .. import __version__
from .client import ClientFeatures
from .encoding import CONVERTER
from .protocol import Protocol
from .scheduler import Work

NAME = "mlir-lens"

logger = logging.getLogger(__name__)


class Connection(LanguageServer):
    protocol: Protocol

    def __init__(self) -> None:
        super().__init__(
            NAME, __version__, protocol_cls=Protocol, converter_factory=lambda: CONVERTER
        )
        self.client = ClientFeatures.from_params({})
        self._last_warnings: dict[str, str] = {}

    def run_in_background(self, work: Work[None]) -> Future[None]:
        """Start `work`, for which no request waits."""
        job = self.protocol.scheduler.start_job(work)
        job.add_done_callback(log_exception)
        return job

    def show_warning(self, topic: str, message: str) -> None:
        """Show `message` unless it repeats the last one for `topic`. "" resets the topic."""
        if message and message != self._last_warnings.get(topic):
            self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))
        self._last_warnings[topic] = message


def log_exception(job: Future[Any] | asyncio.Task[Any]) -> None:
    if not job.cancelled() and (error := job.exception()):
        logger.error("Exception in a background job", exc_info=error)
