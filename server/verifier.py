"""Runs the user's `mlir-opt`, which has the verifiers of all their dialects, on a document.

The command comes from a setting or an option, never from the document. It gets the text on stdin,
with no shell, in this process's working directory.
"""

import asyncio
import os
import re
import signal
from tempfile import TemporaryFile

from ..analysis.checks.diagnostic import Diagnostic
from ..analysis.checks.suppression import Suppressions
from ..parser import Document
from .process_group import start_process_group
from .verifier_text import CODE, parse_messages, prepare_lines

_SPLIT_FLAG = "--split-input-file"
_MAX_MESSAGE_MEGABYTES = 100
_MAX_QUOTED_LENGTH = 200
_POLL_SECONDS = 0.005
_MISSING_CONTEXT = re.compile(
    r"expects parent op|does not reference|undefined\S* (?:global|callee|symbol)"
)


class VerifierError(Exception):
    """The verifier is missing, crashed or timed out. The message is for the user."""


class VerifierTimeoutError(VerifierError):
    """The verifier exceeded its timeout."""


async def verify_document(
    command: list[str], document: Document, timeout: float
) -> list[Diagnostic]:
    """Return the diagnostics of `command` for `document`. Cancelling terminates the process."""
    lines, suppressions = prepare_lines(document), Suppressions(document)
    dump_ranges = [range(each.line, each.end[0] + 1) for each in document.sections if each.banner]
    is_split = any(argument.lstrip("-").startswith(_SPLIT_FLAG[2:]) for argument in command)
    if len(document.sections) > 1 and not is_split:
        command = [*command, _SPLIT_FLAG]
    tool = f"the verifier {command[0]}"
    try:
        status, messages = await _run_process(
            command, "\n".join(lines).encode(errors="replace"), timeout
        )
    except TimeoutError:
        raise VerifierTimeoutError(
            f"{tool} did not finish in {timeout:g} s and was stopped"
        ) from None
    except FileNotFoundError:
        raise VerifierError(f"{tool} was not found") from None
    except (OSError, ValueError) as error:
        raise VerifierError(f"{tool} could not start: {error}") from None
    if status < 0:
        raise VerifierError(f"{tool} crashed ({signal.strsignal(-status)})")
    has_error = False

    def is_reported(diagnostic: Diagnostic) -> bool:
        nonlocal has_error
        has_error = has_error or diagnostic.severity == "error"
        is_suppressed = suppressions.covers_line(diagnostic.span.start[0], CODE)
        return not is_suppressed and not _is_missing_context_error(diagnostic, dump_ranges)

    diagnostics = parse_messages(messages, lines, is_reported)
    if status != 0 and not has_error:
        first_line = messages.strip().partition("\n")[0][:_MAX_QUOTED_LENGTH].strip()
        reason = f": {first_line}" if first_line else ""
        raise VerifierError(f"{tool} failed with status {status}{reason}")
    return diagnostics


def deduplicate_verifier_diagnostics(
    verifier_diagnostics: list[Diagnostic],
    own_diagnostics: list[Diagnostic],
    ignored_codes: frozenset[str],
) -> list[Diagnostic]:
    """Return `verifier_diagnostics` without errors on a line that has an error of our own."""
    if CODE in ignored_codes:
        return []
    error_lines = {each.span.start[0] for each in own_diagnostics if each.severity == "error"}
    return [
        each
        for each in verifier_diagnostics
        if each.severity != "error" or each.span.start[0] not in error_lines
    ]


def _is_missing_context_error(diagnostic: Diagnostic, dump_ranges: list[range]) -> bool:
    """Return whether `diagnostic` is due to a pass dump omitting the op's parent or symbols."""
    line = diagnostic.span.start[0]
    return bool(_MISSING_CONTEXT.search(diagnostic.message)) and any(
        line in each for each in dump_ranges
    )


async def _run_process(command: list[str], text: bytes, timeout: float) -> tuple[int, str]:
    """Run `command` with `text` on stdin, and return its exit status and stderr.

    Files, unlike pipes, never block on a process that does not read, or on an orphaned child.
    """
    with TemporaryFile() as stdin, TemporaryFile() as stderr:
        stdin.write(text)
        stdin.seek(0)
        with start_process_group(command, stdin, stderr) as process:
            async with asyncio.timeout(timeout):
                while process.poll() is None:
                    if os.fstat(stderr.fileno()).st_size > _MAX_MESSAGE_MEGABYTES * 10**6:
                        excess = f"more than {_MAX_MESSAGE_MEGABYTES} MB of messages"
                        raise VerifierError(f"the verifier {command[0]} wrote {excess}")
                    await asyncio.sleep(_POLL_SECONDS)
        stderr.seek(0)
        return process.returncode, stderr.read().decode(errors="replace")
