"""Starts a process whose descendants cannot outlive this process, even if it gets SIGKILL."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from subprocess import DEVNULL, PIPE, Popen
from typing import IO

if sys.platform == "win32":
    import ctypes
    import struct
    from ctypes.wintypes import HANDLE

    _CREATE_SUSPENDED = 0x4
    _EXTENDED_LIMIT_INFORMATION = 9
    _KILL_ON_JOB_CLOSE = 0x2000
    # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, in which only `LimitFlags` is set.
    _JOB_LIMITS = struct.pack("16xI", _KILL_ON_JOB_CLOSE).ljust(
        144 if ctypes.sizeof(HANDLE) == 8 else 112, b"\0"
    )

    @contextmanager
    def start_process_group(
        command: list[str], stdin: IO[bytes], stderr: IO[bytes]
    ) -> Iterator[Popen[bytes]]:
        """Run `command` in a job object, which Windows terminates when its handle is closed."""
        kernel32 = ctypes.windll.kernel32
        kernel32.CreateJobObjectW.restype = HANDLE
        job = HANDLE(kernel32.CreateJobObjectW(None, None))
        with Popen(
            command, stdin=stdin, stdout=DEVNULL, stderr=stderr, creationflags=_CREATE_SUSPENDED
        ) as process:
            try:
                handle = HANDLE(process._handle)  # type: ignore[attr-defined]
                if not kernel32.SetInformationJobObject(
                    job, _EXTENDED_LIMIT_INFORMATION, _JOB_LIMITS, len(_JOB_LIMITS)
                ) or not kernel32.AssignProcessToJobObject(job, handle):
                    raise ctypes.WinError()
                ctypes.windll.ntdll.NtResumeProcess(handle)
                yield process
            finally:
                kernel32.CloseHandle(job)
                process.kill()

else:
    _WATCHDOG_COMMAND = ("/bin/sh", "-c", "read -r line; kill -s KILL 0")

    @contextmanager
    def start_process_group(
        command: list[str], stdin: IO[bytes], stderr: IO[bytes]
    ) -> Iterator[Popen[bytes]]:
        """Run `command` in the process group of a watchdog, which kills the group at EOF.

        The watchdog's stdin is closed when the context exits or this process terminates.
        """
        with Popen(
            _WATCHDOG_COMMAND, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, process_group=0
        ) as watchdog:
            process = Popen(
                command, stdin=stdin, stdout=DEVNULL, stderr=stderr, process_group=watchdog.pid
            )
            try:
                yield process
            finally:
                process.kill()
                process.wait()
