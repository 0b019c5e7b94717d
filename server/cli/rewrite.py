"""Replaces the content of a file and preserves its metadata: owner, mode, ACL, xattrs and links."""

import os
import signal
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from .console import CommandError

_TERMINATION_SIGNALS = [
    number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")
]


def replace_file(path: str, old_content: bytes, new_content: bytes) -> None:
    """Write `new_content` to `path`, unless the file no longer holds `old_content`.

    A temporary file is renamed over the target if it can take all of the target's metadata.
    Otherwise the target is overwritten, and the temporary file is the recovery copy.
    """
    import tempfile

    target = Path(path).resolve()
    try:
        if not target.is_file():
            raise CommandError(f"{path}: not fixed, as it is not a regular file")
        if not os.access(target, os.W_OK):
            raise CommandError(f"{path}: not fixed, as it is read-only")
        with _defer_termination():
            descriptor, temporary_path = tempfile.mkstemp(prefix=".mlir-lens-", dir=target.parent)
            needs_recovery = False
            try:
                with open(descriptor, "wb") as file:
                    _write_content(file, new_content)
                # Another hard link to the file may have been fixed already.
                if target.read_bytes() not in (old_content, new_content):
                    raise CommandError(f"{path}: not fixed, as it changed in the meantime")
                if _copy_metadata(target, temporary_path):
                    os.replace(temporary_path, target)
                    return
                with open(target, "r+b") as file:
                    needs_recovery = True
                    _write_content(file, new_content)
                needs_recovery = False
            except OSError as error:
                if not needs_recovery:
                    raise
                raise CommandError(
                    f"{path}: partly written: {error.strerror}; "
                    f"the complete fixed text is in {temporary_path}"
                ) from None
            finally:
                if not needs_recovery:
                    with suppress(FileNotFoundError):
                        os.unlink(temporary_path)
    except OSError as error:
        raise CommandError(f"{path}: not fixed: {error.strerror}") from None


def _write_content(file: BinaryIO, content: bytes) -> None:
    file.write(content)
    file.truncate()
    file.flush()
    os.fsync(file.fileno())


def _copy_metadata(source: Path, destination: str) -> bool:
    """Return whether `destination` can now be renamed to `source` with no loss of metadata."""
    status = source.stat()
    if sys.platform == "linux" and status.st_nlink == 1:  # Python has no xattr API elsewhere.
        with suppress(OSError):
            os.chown(destination, status.st_uid, status.st_gid)
            # A POSIX ACL is an xattr, and `destination` may have inherited one from its directory.
            names = os.listxattr(source)
            for name in set(os.listxattr(destination)).difference(names):
                os.removexattr(destination, name)
            for name in names:
                os.setxattr(destination, name, os.getxattr(source, name))
            os.chmod(destination, stat.S_IMODE(status.st_mode))
            return True
    return False


@contextmanager
def _defer_termination() -> Iterator[None]:
    """Deliver SIGINT, SIGTERM and SIGHUP only when the context exits."""
    pending: list[int] = []
    handlers = {
        number: signal.signal(number, lambda received, _: pending.append(received))
        for number in _TERMINATION_SIGNALS
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for received in pending:
            signal.raise_signal(received)
