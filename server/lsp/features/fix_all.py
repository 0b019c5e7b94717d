"""The `source.fixAll` action, with a summary of what it fixes and what it skips."""

from collections.abc import Iterator

from lsprotocol import types

from ....analysis.checks.diagnostic import format_count
from ....analysis.rewrites.fix_all import compute_fix_all_edits, search_skipped_sections
from ....parser import TextEdit
from ... import gc_policy
from ...lit import has_run_line
from ..buffer import Buffer
from ..capabilities import FIX_ALL
from ..connection import NAME
from ..edits import build_workspace_edit
from ..encoding import Json
from ..scheduler import Work, run_batches
from ..server import Server

_TITLE = "Apply all proved fixes in this file"
_LIT_TEST_REASON = (
    "left this file untouched, as it has RUN: lines; "
    "apply single quick fixes, or run mlir-lens fix --include-tests"
)


def build_fix_all_actions(
    server: Server, buffer: Buffer, context: types.CodeActionContext
) -> Work[list[Json]]:
    """Return at most one action. Clients show `data.summary` after they apply its edit."""
    fix_count = 0

    def generate_edits() -> Iterator[list[TextEdit]]:
        nonlocal fix_count
        fix_count = yield from gc_policy.pause_during_steps(compute_fix_all_edits(buffer.analysis))

    edit = yield from build_workspace_edit(buffer, generate_edits())
    action: Json = {"title": _TITLE, "kind": FIX_ALL}
    is_skipped_test = edit is not None and has_run_line(buffer.lines)
    reason = (
        _LIT_TEST_REASON if is_skipped_test else (yield from _describe_skipped_sections(buffer))
    )
    if edit and not is_skipped_test:
        summary = f"applied {format_count(fix_count, 'fix')}" + (reason and f"; {reason}")
        return [action | {"edit": edit, "data": {"summary": summary}}]
    if not reason:
        return []
    # Fix on save does not show a disabled action. A syntax error has its own diagnostic.
    is_on_save = context.trigger_kind == types.CodeActionTriggerKind.Automatic
    if is_skipped_test if is_on_save else not buffer.client.shows_disabled_actions:
        file_name = buffer.uri.rpartition("/")[2]
        server.show_warning(f"fix-all {buffer.uri}", f"{NAME}: {file_name}: {reason}")
    if buffer.client.shows_disabled_actions:
        return [action | {"disabled": {"reason": reason}}]
    return []


def _describe_skipped_sections(buffer: Buffer) -> Work[str]:
    """Return why sections are skipped, or "" if none is."""
    first_lines = yield from run_batches(search_skipped_sections(buffer.document))
    if not first_lines:
        return ""
    if len(buffer.document.sections) == 1:
        return "left this file untouched, as it has a syntax error"
    return (
        f"left {format_count(len(first_lines), 'section')} with a syntax error untouched, "
        f"starting at line {first_lines[0] + 1}"
    )
