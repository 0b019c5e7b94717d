"""The client capabilities that features depend on."""

from typing import Any, NamedTuple

from lsprotocol.types import MarkupKind, PositionEncodingKind

_ENCODINGS = tuple(PositionEncodingKind)


class ClientFeatures(NamedTuple):
    encoding: str
    shows_markdown: bool
    hides_link_targets: bool
    shows_progress: bool
    nests_symbols: bool
    prepares_renames: bool
    resolves_edits: bool
    shows_disabled_actions: bool
    checks_edit_versions: bool
    answers_configuration: bool
    refreshes_hints: bool

    @classmethod
    def from_params(cls, params: dict[str, Any]) -> "ClientFeatures":
        """Parse the `params` of `initialize`. A value of an unexpected type counts as absent."""

        def get_member(path: str, root: str = "capabilities") -> Any:
            value = params.get(root)
            for name in path.split("."):
                value = value.get(name) if isinstance(value, dict) else None
            return value

        def get_list(path: str) -> list[Any]:
            return value if isinstance(value := get_member(path), list) else []

        encodings = (each for each in get_list("general.positionEncodings") if each in _ENCODINGS)
        return cls(
            encoding=next(encodings, PositionEncodingKind.Utf16),
            shows_markdown=get_list("textDocument.hover.contentFormat")[:1]
            != [MarkupKind.PlainText],
            # Neovim conceals a link's target, but still counts it when wrapping lines.
            hides_link_targets=get_member("name", root="clientInfo") != "Neovim",
            shows_progress=bool(get_member("window.workDoneProgress")),
            nests_symbols=bool(
                get_member("textDocument.documentSymbol.hierarchicalDocumentSymbolSupport")
            ),
            prepares_renames=bool(get_member("textDocument.rename.prepareSupport")),
            resolves_edits="edit" in get_list("textDocument.codeAction.resolveSupport.properties"),
            shows_disabled_actions=bool(get_member("textDocument.codeAction.disabledSupport")),
            checks_edit_versions=bool(get_member("workspace.workspaceEdit.documentChanges")),
            answers_configuration=bool(get_member("workspace.configuration")),
            refreshes_hints=bool(get_member("workspace.inlayHint.refreshSupport")),
        )
