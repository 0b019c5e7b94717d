"""A user's session, through pytest-lsp, which also checks each reply against the protocol."""

import pytest
import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

from .editor import SERVE

URI = "file:///project/tiles.mlir"
FILE = types.TextDocumentIdentifier(URI)
TEXT = """\
func.func @tiles(%size: index) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %n = util.assume.int %size<umin = 16, umax = 4096, udiv = 16> : index
  scf.for %i = %c0 to %n step %c16 {
    %tile = affine.min affine_map<(d0)[s0] -> (s0 - d0, 16)>(%i)[%n]
    "test.use"(%tile) : (index) -> ()
  }
  return
}
"""
WHOLE = types.Range(types.Position(0, 0), types.Position(10, 0))
ON_I = types.Position(4, 11)
TYPO = types.TextEdit(types.Range(types.Position(4, 24), types.Position(4, 24)), "m")


@pytest_lsp.fixture(
    params=["visual-studio-code", "neovim", "emacs"], config=ClientServerConfig(SERVE)
)
async def client(request, lsp_client: LanguageClient):
    await lsp_client.initialize_session(types.InitializeParams(client_capabilities(request.param)))
    item = types.TextDocumentItem(URI, "mlir", 1, TEXT)
    lsp_client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    await lsp_client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    yield
    await lsp_client.shutdown_session()


async def send_change(client, version, edits):
    changes = [types.TextDocumentContentChangePartial(edit.range, edit.new_text) for edit in edits]
    changes.sort(key=lambda change: change.range.start, reverse=True)
    document = types.VersionedTextDocumentIdentifier(version=version, uri=URI)
    client.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))
    await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)


async def test_read_fix_mistype_and_save(client: LanguageClient):
    hover = await client.text_document_hover_async(types.HoverParams(FILE, ON_I))
    assert "%i : index" in hover.contents.value and "multiple of 16" in hover.contents.value

    hints = await client.text_document_inlay_hint_async(types.InlayHintParams(FILE, WHOLE))
    labels = {hint.position.line: hint.label for hint in hints}
    assert "×16" in labels[4] and labels[5] == "(always 16)"
    assert "Always 16." in [hint.tooltip for hint in hints]

    [suggestion] = client.diagnostics[URI]
    context = types.CodeActionContext([suggestion])
    fix, *_ = await client.text_document_code_action_async(
        types.CodeActionParams(FILE, suggestion.range, context)
    )
    assert fix.title.startswith("Fold to 16")
    edit = fix.edit or (await client.code_action_resolve_async(fix)).edit
    await send_change(
        client, 2, edit.changes[URI] if edit.changes else edit.document_changes[0].edits
    )
    assert list(client.diagnostics[URI]) == []

    await send_change(client, 3, [TYPO])
    client.text_document_did_save(types.DidSaveTextDocumentParams(FILE))
    await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    [error] = client.diagnostics[URI]
    assert (error.code, error.range.start.line) == ("undefined-value", 4)


async def test_navigation(client: LanguageClient):
    use = types.Position(5, 62)
    [definition] = await client.text_document_definition_async(types.DefinitionParams(FILE, use))
    assert definition.range.start == types.Position(4, 10)

    context = types.ReferenceContext(include_declaration=False)
    [reference] = await client.text_document_references_async(
        types.ReferenceParams(context, FILE, ON_I)
    )
    assert reference.range.start == types.Position(5, 61)

    highlights = await client.text_document_document_highlight_async(
        types.DocumentHighlightParams(FILE, ON_I)
    )
    assert [each.kind.name for each in highlights] == ["Write", "Read"]

    prepared = await client.text_document_prepare_rename_async(types.PrepareRenameParams(FILE, use))
    assert prepared.placeholder == "%i"
    with pytest.raises(Exception, match="%n is already used on line 4"):
        await client.text_document_rename_async(types.RenameParams(FILE, use, "n"))

    [outlined] = await client.text_document_document_symbol_async(types.DocumentSymbolParams(FILE))
    [found] = await client.workspace_symbol_async(types.WorkspaceSymbolParams("tls"))
    assert outlined.name == found.name == "tiles"

    folds = await client.text_document_folding_range_async(types.FoldingRangeParams(FILE))
    assert [(fold.start_line, fold.end_line) for fold in folds] == [(0, 8), (4, 6)]

    [selection] = await client.text_document_selection_range_async(
        types.SelectionRangeParams(FILE, [use])
    )
    assert (selection.range, selection.parent.range.start.character) == (reference.range, 60)

    completions = await client.text_document_completion_async(types.CompletionParams(FILE, use))
    assert [item.label for item in completions.items] == ["%i", "%n", "%c16", "%c0", "%size"]


async def test_add_a_hypothesis(client: LanguageClient):
    udiv = types.Range(types.Position(3, 51), types.Position(3, 62))
    await send_change(client, 2, [types.TextEdit(udiv, "")])
    on_tile = types.Range(types.Position(5, 5), types.Position(5, 5))
    actions = await client.text_document_code_action_async(
        types.CodeActionParams(FILE, on_tile, types.CodeActionContext([]))
    )
    [action] = [each for each in actions if each.title.startswith("Assume")]
    assert action.title == "Assume that %n is a multiple of 16: decides 1 min and 0 masks"
    if action.edit is None:
        action = await client.code_action_resolve_async(action)
    changes = action.edit.changes
    await send_change(client, 3, changes[URI] if changes else action.edit.document_changes[0].edits)
    hints = await client.text_document_inlay_hint_async(types.InlayHintParams(FILE, WHOLE))
    assert "(always 16?)" in [hint.label for hint in hints]
