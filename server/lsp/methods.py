"""Maps each LSP method to its handler in `features`.

Most features are imported on first use, so the first hover does not wait for them.
"""

from collections.abc import Callable, Generator
from functools import lru_cache, partial
from typing import Protocol, TypeVar

from lsprotocol import types

from ...parser.affine import preload_parser
from ...parser.ops import get_known_op_names
from .buffer import Buffer
from .encoding import CONVERTER
from .features import configuration, hover, lifecycle, sync
from .progress import report_progress
from .protocol import Handler
from .server import Server


class _HasTextDocument(Protocol):
    @property
    def text_document(self) -> types.TextDocumentIdentifier: ...


Params = TypeVar("Params")
DocumentParams = TypeVar("DocumentParams", bound=_HasTextDocument)

# The converters of these are compiled at start-up, not during the first keystroke.
_PRELOADED_TYPES = (
    types.DidOpenTextDocumentParams,
    types.DidChangeTextDocumentParams,
    types.HoverParams,
)


def create_server() -> Server:
    server = Server()
    server.protocol.find_handler = lru_cache(partial(_load_handler, server))
    for params_type in _PRELOADED_TYPES:
        CONVERTER.get_structure_hook(params_type)
    preload_parser()
    get_known_op_names()  # Reads the table of schemas.
    return server


def _load_handler(server: Server, method: str) -> Handler | None:
    match method:
        case types.INITIALIZE:
            # Compiling a converter for every capability would take a tenth of the start-up time,
            # and it would reject values that later versions of the protocol add.
            return _bind_to_server(server, dict, lifecycle.handle_initialize)
        case types.SHUTDOWN:
            return _bind_to_server(server, object, lifecycle.handle_shutdown)
        case types.INITIALIZED:
            return _bind_to_server(
                server, types.InitializedParams, configuration.handle_initialized
            )
        case types.WORKSPACE_DID_CHANGE_CONFIGURATION:
            return _bind_to_server(
                server,
                types.DidChangeConfigurationParams,
                configuration.handle_did_change_configuration,
            )
        case types.TEXT_DOCUMENT_DID_OPEN:
            return _bind_to_server(server, types.DidOpenTextDocumentParams, sync.handle_did_open)
        case types.TEXT_DOCUMENT_DID_CHANGE:
            return _bind_to_server(
                server, types.DidChangeTextDocumentParams, sync.handle_did_change
            )
        case types.TEXT_DOCUMENT_DID_SAVE:
            return _bind_to_server(server, types.DidSaveTextDocumentParams, sync.handle_did_save)
        case types.TEXT_DOCUMENT_DID_CLOSE:
            return _bind_to_server(server, types.DidCloseTextDocumentParams, sync.handle_did_close)
        case types.TEXT_DOCUMENT_HOVER:
            return _bind_to_buffer(server, types.HoverParams, partial(hover.handle_hover, server))
        case "mlirLens/previousPass":
            from .features import history

            return _bind_to_buffer(server, types.HoverParams, history.handle_previous_pass)
        case "mlirLens/nextPass":
            from .features import history

            return _bind_to_buffer(server, types.HoverParams, history.handle_next_pass)
        case "mlirLens/passDiff":
            from .features import history

            return _bind_to_buffer(server, types.HoverParams, history.handle_pass_diff)
        case types.TEXT_DOCUMENT_INLAY_HINT:
            from .features import hints

            return _bind_to_buffer(
                server, types.InlayHintParams, hints.handle_inlay_hint, "Computing hints"
            )
        case types.TEXT_DOCUMENT_CODE_ACTION:
            from .features import actions

            handle_code_action = partial(actions.handle_code_action, server)
            return _bind_to_buffer(
                server, types.CodeActionParams, handle_code_action, "Computing fixes"
            )
        case types.CODE_ACTION_RESOLVE:
            from .features import actions

            return _bind_to_server(server, types.CodeAction, actions.handle_code_action_resolve)
        case types.TEXT_DOCUMENT_COMPLETION:
            from .features import completion

            handle_completion = partial(completion.handle_completion, server)
            return _bind_to_buffer(server, types.CompletionParams, handle_completion)
        case types.TEXT_DOCUMENT_DEFINITION:
            from .features import references

            return _bind_to_buffer(server, types.DefinitionParams, references.handle_definition)
        case types.TEXT_DOCUMENT_REFERENCES:
            from .features import references

            return _bind_to_buffer(
                server, types.ReferenceParams, references.handle_references, "Finding references"
            )
        case types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT:
            from .features import references

            return _bind_to_buffer(
                server, types.DocumentHighlightParams, references.handle_document_highlight
            )
        case types.TEXT_DOCUMENT_PREPARE_RENAME:
            from .features import rename

            return _bind_to_buffer(server, types.PrepareRenameParams, rename.handle_prepare_rename)
        case types.TEXT_DOCUMENT_RENAME:
            from .features import rename

            return _bind_to_buffer(server, types.RenameParams, rename.handle_rename, "Renaming")
        case types.TEXT_DOCUMENT_DOCUMENT_SYMBOL:
            from .features import symbols

            return _bind_to_buffer(
                server,
                types.DocumentSymbolParams,
                symbols.handle_document_symbol,
                "Building the outline",
            )
        case types.WORKSPACE_SYMBOL:
            from .features import symbols

            return _bind_to_server(
                server, types.WorkspaceSymbolParams, symbols.handle_workspace_symbol
            )
        case types.TEXT_DOCUMENT_FOLDING_RANGE:
            from .features import ranges

            return _bind_to_buffer(server, types.FoldingRangeParams, ranges.handle_folding_range)
        case types.TEXT_DOCUMENT_SELECTION_RANGE:
            from .features import ranges

            return _bind_to_buffer(
                server, types.SelectionRangeParams, ranges.handle_selection_range
            )
        case types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE:
            from .features import tokens

            return _bind_to_buffer(
                server, types.SemanticTokensRangeParams, tokens.handle_tokens_range
            )
        case types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL:
            from .features import tokens

            return _bind_to_buffer(
                server, types.SemanticTokensParams, tokens.handle_tokens_full, "Highlighting"
            )
        case types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL_DELTA:
            from .features import tokens

            return _bind_to_buffer(
                server, types.SemanticTokensDeltaParams, tokens.handle_tokens_delta
            )
    return None


def _bind_to_server(
    server: Server, params_type: type[Params], function: Callable[[Server, Params], object]
) -> Handler:
    return Handler(params_type, partial(function, server))


def _bind_to_buffer(
    server: Server,
    params_type: type[DocumentParams],
    function: Callable[[Buffer, DocumentParams], object],
    progress_title: str | None = None,
) -> Handler:
    """Return a handler that calls `function` with the buffer that the request names.

    Its result is null if that buffer is not loaded. A slow request shows `progress_title`.
    """

    def handle_request(params: DocumentParams) -> object:
        buffer = server.get_loaded_buffer(params.text_document.uri)
        if buffer is None:
            return None
        result = function(buffer, params)
        if not isinstance(result, Generator):
            return result
        if progress_title:
            result = report_progress(server, progress_title, buffer.uri, result)
        return buffer.cancel_on_change(result)

    return Handler(params_type, handle_request)
