"""`check --verifier`. A separate module, because asyncio is slow to import."""

import asyncio
import shlex
import shutil
import sys

from ...analysis.checks.diagnostic import Diagnostic
from ...parser import Document
from ..verifier import verify_document
from .console import CommandError


def parse_command(text: str, option: str = "--verifier", example: str = "iree-opt") -> list[str]:
    """Split `text` into a command and check that it exists, so a missing tool is reported once."""
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if sys.platform == "win32":
        words.escape = ""
    try:
        command = list(words)
    except ValueError as error:
        raise CommandError(f"{option}: {str(error).lower()}") from None
    if not command:
        raise CommandError(f"{option}: expected a command, such as {example}")
    if shutil.which(command[0]) is None:
        raise CommandError(f"{option}: {command[0]} was not found, or is not executable")
    return command


def run_verifier(command: list[str], document: Document, timeout: float) -> list[Diagnostic]:
    return asyncio.run(verify_document(command, document, timeout))
