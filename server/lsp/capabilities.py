"""The server capabilities in the response to `initialize`."""

from lsprotocol import types

from .client import ClientFeatures
from .encoding import Json

Kind = types.CodeActionKind

FIX_ALL = "source.fixAll.mlir-lens"
CURSOR_KINDS = (Kind.QuickFix, Kind.RefactorExtract, Kind.RefactorInline, Kind.RefactorRewrite)

#: The LSP token type of each token kind.
TOKEN_TYPES = {
    "value": "variable",
    "operation": "function",
    "symbol": "method",
    "block": "label",
    "attribute": "macro",
    "type": "type",
    "key": "property",
    "dimension": "parameter",
    "keyword": "keyword",
    "number": "number",
    "string": "string",
    "comment": "comment",
}


def build_capabilities(client: ClientFeatures) -> Json:
    sync = {"openClose": True, "change": types.TextDocumentSyncKind.Incremental, "save": True}
    legend = {"tokenTypes": list(TOKEN_TYPES.values()), "tokenModifiers": ["definition"]}
    return {
        "positionEncoding": client.encoding,
        "textDocumentSync": sync,
        "hoverProvider": True,
        "inlayHintProvider": True,
        "codeActionProvider": {
            "codeActionKinds": [*CURSOR_KINDS, FIX_ALL],
            "resolveProvider": True,
        },
        "definitionProvider": True,
        "referencesProvider": True,
        "documentHighlightProvider": True,
        "renameProvider": {"prepareProvider": True} if client.prepares_renames else True,
        "documentSymbolProvider": True,
        "workspaceSymbolProvider": True,
        "foldingRangeProvider": True,
        "selectionRangeProvider": True,
        "semanticTokensProvider": {"legend": legend, "range": True, "full": {"delta": True}},
        "completionProvider": {"triggerCharacters": list("%^@#!.")},
    }
