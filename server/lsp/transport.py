"""The stdio transport. Each complete message is dispatched directly on the event loop.

pygls' reader makes four round trips to a thread pool for each message, which takes longer than
computing a hover.
"""

import asyncio
import os
import re
import sys
import threading
from collections.abc import Callable

_CHUNK_BYTES = 1 << 16
_HEADER_END = b"\r\n\r\n"
_CONTENT_LENGTH = re.compile(rb"content-length:[ \t]*(\d{1,12})", re.IGNORECASE)


class FrameDecoder:
    """Splits a byte stream into message bodies."""

    def __init__(self) -> None:
        self._pending = bytearray()
        self._length: int | None = None

    def feed_bytes(self, chunk: bytes) -> list[bytearray]:
        """Return the bodies that `chunk` completes. A header without a length has an empty body."""
        pending = self._pending
        bodies: list[bytearray] = []
        pending += chunk
        while True:
            if self._length is None:
                end = pending.find(_HEADER_END)
                if end < 0:
                    return bodies
                length_match = _CONTENT_LENGTH.search(pending, 0, end)
                self._length = int(length_match[1]) if length_match else 0
                del pending[: end + len(_HEADER_END)]
            if len(pending) < self._length:
                return bodies
            bodies.append(pending[: self._length])
            del pending[: self._length]
            self._length = None


def listen_on_stdin(on_message: Callable[[bytearray], None], on_close: Callable[[], None]) -> None:
    """Call `on_message` for each message on stdin, and `on_close` at EOF."""
    loop = asyncio.get_running_loop()
    descriptor = sys.stdin.fileno()
    frames = FrameDecoder()

    def receive_chunk(chunk: bytes) -> None:
        if not chunk:
            on_close()
        for body in frames.feed_bytes(chunk):
            on_message(body)

    def read_chunk() -> bytes:
        try:
            return os.read(descriptor, _CHUNK_BYTES)
        except ConnectionError:
            return b""

    def read_until_end() -> None:
        while chunk := read_chunk():
            loop.call_soon_threadsafe(receive_chunk, chunk)
        loop.call_soon_threadsafe(on_close)

    try:
        loop.add_reader(descriptor, lambda: receive_chunk(read_chunk()))
    except (NotImplementedError, PermissionError):
        # The loop can watch neither a Windows pipe nor a regular file.
        threading.Thread(target=read_until_end, daemon=True).start()


class StdoutWriter:
    """An unbuffered writer for pygls, so that nothing is left to flush at exit."""

    def __init__(self, on_close: Callable[[], None]) -> None:
        self._descriptor = sys.stdout.fileno()
        self._on_close = on_close

    def write(self, data: bytes) -> None:
        unsent = memoryview(data)
        try:
            while unsent:
                unsent = unsent[os.write(self._descriptor, unsent) :]
        except OSError:
            self._on_close()

    def close(self) -> None:
        os.close(self._descriptor)
