"""Code actions: quick fixes, refactorings and fix-all.

A client that supports `codeAction/resolve` gets an edit only when the user selects its action, and
only if the text has not changed since.
"""

from collections.abc import Sequence
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified, JsonRpcInvalidParams

from ....analysis.checks.fix import Fix
from ....analysis.ide.diagnostics.driver import find_typo_fixes
from ....analysis.ide.hypothesis_actions import compute_hypothesis_actions
from ....analysis.rewrites.suggest import compute_action_batches
from ....parser import Span
from ..buffer import Buffer
from ..capabilities import CURSOR_KINDS, FIX_ALL, Kind
from ..edits import build_workspace_edit
from ..encoding import CONVERTER, Json
from ..indexing import index_enclosing_blocks
from ..scheduler import Work, collect_batches
from ..server import Server
from .fix_all import build_fix_all_actions


def handle_code_action(
    server: Server, buffer: Buffer, params: types.CodeActionParams
) -> Work[list[Json]]:
    only, span = params.context.only, buffer.decode_range(params.range)
    actions: list[Json] = []
    if any(_is_kind_requested(kind, only) for kind in CURSOR_KINDS):
        actions += yield from _build_fix_actions(buffer, span, params.context)
    # Editors request actions on every cursor move, so fix-all is computed only if `only` has it.
    if only and _is_kind_requested(FIX_ALL, only):
        actions += yield from build_fix_all_actions(server, buffer, params.context)
    return actions


def handle_code_action_resolve(server: Server, action: types.CodeAction) -> Work[Json]:
    resolved: Json = CONVERTER.unstructure(action)
    if action.edit is None:
        buffer, fix = yield from _recompute_fix(server, action)
        resolved["edit"] = yield from buffer.cancel_on_change(_build_fix_edit(buffer, fix))
    return resolved


def _recompute_fix(server: Server, action: types.CodeAction) -> Work[tuple[Buffer, Fix]]:
    """Return the buffer and the fix that `action.data` identifies."""
    data: Any = action.data
    try:
        uri, revision, (start, end), index = data
        buffer, span = server.buffers.get(uri), Span(tuple(start), tuple(end))
    except (TypeError, ValueError):
        raise JsonRpcInvalidParams.of("this action was not offered by mlir-lens") from None
    if buffer and buffer.revision == revision:
        fixes = yield from buffer.cancel_on_change(_compute_fixes(buffer, span))
        for fix_index, fix in enumerate(fixes):
            if (fix_index, fix.title) == (index, action.title):
                return buffer, fix
    raise JsonRpcContentModified("The file has changed since this action was offered.")


def _build_fix_actions(
    buffer: Buffer, span: Span, context: types.CodeActionContext
) -> Work[list[Json]]:
    actions, preferred_spans = [], set()
    client_diagnostics = [(each, buffer.decode_range(each.range)) for each in context.diagnostics]
    for index, fix in enumerate((yield from _compute_fixes(buffer, span))):
        kind = _get_action_kind(fix)
        if not _is_kind_requested(kind, context.only):
            continue
        action: Json = {"title": fix.title, "kind": kind}
        # The fixes for one span are ordered best first.
        if kind == Kind.QuickFix and not fix.is_assumed and fix.span not in preferred_spans:
            action["isPreferred"] = True
            preferred_spans.add(fix.span)
        if fixed := [
            each
            for each, at in client_diagnostics
            if each.code == fix.code and _spans_intersect(at, fix.span)
        ]:
            action["diagnostics"] = fixed
        if buffer.client.resolves_edits:
            action["data"] = buffer.uri, buffer.revision, span, index
        else:
            action["edit"] = yield from _build_fix_edit(buffer, fix)
        actions.append(action)
    return actions


def _build_fix_edit(buffer: Buffer, fix: Fix) -> Work[Json | None]:
    return build_workspace_edit(buffer, [list(fix.edits)])


def _compute_fixes(buffer: Buffer, span: Span) -> Work[list[Fix]]:
    yield from index_enclosing_blocks(buffer, span.start)
    typo_fixes = find_typo_fixes(buffer.analysis, span)
    fixes = yield from collect_batches(compute_action_batches(buffer.analysis, span))
    hypotheses = yield from collect_batches(compute_hypothesis_actions(buffer.analysis, span))
    return typo_fixes + fixes + hypotheses


def _get_action_kind(fix: Fix) -> str:
    if not fix.is_refactoring:
        return Kind.QuickFix
    kinds = {"extract-alias": Kind.RefactorExtract, "raise-alignment": Kind.RefactorRewrite}
    return kinds.get(fix.code, Kind.RefactorInline)


def _is_kind_requested(kind: str, only: Sequence[str] | None) -> bool:
    """Return whether `only` includes `kind`. Kinds are hierarchical: `source` has its sub-kinds."""
    return not only or any(kind == prefix or kind.startswith(prefix + ".") for prefix in only)


def _spans_intersect(lhs: Span, rhs: Span) -> bool:
    return lhs.start <= rhs.end and rhs.start <= lhs.end
