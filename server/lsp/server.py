"""The state that features share: settings, open buffers and their diagnostics."""

import asyncio
from concurrent.futures import Future
from typing import Any

from .. import gc_policy
from .buffer import Buffer
from .connection import Connection
from .diagnostics import DiagnosticPublisher
from .settings import Settings


class Server(Connection):
    def __init__(self) -> None:
        super().__init__()
        self.settings = Settings.from_values({})
        self.initial_settings: object = None
        self.settings_request: Future[Any] | None = None
        self.buffers: dict[str, Buffer] = {}
        self.publishers: dict[str, DiagnosticPublisher] = {}
        self._garbage = gc_policy.GarbageCounter()

    def get_loaded_buffer(self, uri: str) -> Buffer | None:
        """Return the buffer of `uri`, or None if it is not open or failed to load."""
        buffer = self.buffers.get(uri)
        return None if buffer is None or buffer.load_error else buffer

    def record_garbage(self, line_count: int) -> None:
        """Record that the objects of `line_count` lines are garbage, and collect them when due."""
        open_line_count = sum(len(buffer.lines) for buffer in self.buffers.values())
        if self._garbage.add_lines(line_count, open_line_count):
            asyncio.get_running_loop().call_later(
                gc_policy.COLLECTION_DELAY_SECONDS, gc_policy.collect_all_generations
            )
