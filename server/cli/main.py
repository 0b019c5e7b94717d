"""The entry point: runs one command, and reports any error in one line."""

import errno
import os
import sys
from functools import partial

from .. import gc_policy
from .commands import parse_command_line
from .console import CommandError, ExitStatus, print_error


def main() -> int:
    _reserve_closed_descriptors()
    _reopen_output_streams()
    try:
        status = _run_command()
        sys.stdout.flush()
    except CommandError as error:
        print_error(str(error))
        return ExitStatus.ERROR
    except KeyboardInterrupt:
        print_error("interrupted")
        return ExitStatus.INTERRUPTED
    except MemoryError:
        print_error("out of memory")
        return ExitStatus.ERROR
    except BrokenPipeError:
        # The reader closed the pipe, as `head` does.
        _discard_output()
        return ExitStatus.BROKEN_PIPE
    except OSError as error:
        _discard_output()
        is_closed = error.errno == errno.EBADF
        print_error("stdin or stdout is closed" if is_closed else error.strerror or str(error))
        return ExitStatus.ERROR
    finally:
        gc_policy.skip_collection_at_exit()
    return status


def _run_command() -> int:
    gc_policy.disable_collection()  # `serve` enables it again.
    try:
        command, arguments = parse_command_line(sys.argv[1:])
    except SystemExit as request:  # After `--help`, stdout is still to be flushed.
        return int(request.code or 0)
    return command.run_command(arguments)


def _reserve_closed_descriptors() -> None:
    """Open the null device on closed standard streams, so that no file takes their descriptors.

    Reading stdin or writing stdout still fails with EBADF. Output to stderr is discarded.
    """
    for stream, flags in (
        (sys.stdin, os.O_WRONLY),
        (sys.stdout, os.O_RDONLY),
        (sys.stderr, os.O_WRONLY),
    ):
        if stream is None:
            os.set_inheritable(os.open(os.devnull, flags), True)


def _reopen_output_streams() -> None:
    """Make stdout and stderr preserve line ends and undecodable bytes, in any locale."""
    reopen = partial(open, mode="w", encoding="utf-8", errors="surrogateescape", newline="")
    sys.stdout = reopen(1, closefd=False)
    sys.stderr = reopen(2, closefd=False, buffering=1)


def _discard_output() -> None:
    """Redirect stdout to the null device, as the flush at exit would fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
