/** The Fix All command. */

import { ProgressLocation, Range, type TextDocument, window, workspace } from "vscode";
import {
  type CodeAction,
  CodeActionRequest,
  CodeActionTriggerKind,
  LSPErrorCodes,
} from "vscode-languageclient/node";
import type { Client } from "./client";

const FIX_ALL_KIND = "source.fixAll.mlir-lens";
const MESSAGE_DURATION_MS = 5000;

export async function fixAll(client: Client, document: TextDocument): Promise<void> {
  const version = document.version;
  const action = await window.withProgress(
    { location: ProgressLocation.Window, title: "Fixing MLIR" },
    () => requestFixAll(client, document),
  );
  const edit = await client.protocol2CodeConverter.asWorkspaceEdit(action?.edit);
  if (document.version !== version) {
    void window.showWarningMessage("The file changed while MLIR Lens was working. Try again.");
  } else if (action?.disabled) {
    void window.showWarningMessage(`MLIR Lens: ${action.disabled.reason}`);
  } else if (!edit) {
    window.setStatusBarMessage("MLIR Lens: nothing to fix", MESSAGE_DURATION_MS);
  } else if (await workspace.applyEdit(edit)) {
    void window.showInformationMessage(`MLIR Lens: ${action?.data?.summary ?? "applied fixes"}`);
  } else {
    void window.showWarningMessage("MLIR Lens could not edit the file. It may be read-only.");
  }
}

/** Asks the server directly: `vscode.executeCodeActionProvider` drops disabled actions. */
async function requestFixAll(
  client: Client,
  document: TextDocument,
): Promise<CodeAction | undefined> {
  const converter = client.code2ProtocolConverter;
  const actions = await client
    .sendRequest(CodeActionRequest.type, {
      textDocument: converter.asTextDocumentIdentifier(document),
      range: converter.asRange(new Range(0, 0, 0, 0)),
      context: {
        diagnostics: [],
        only: [FIX_ALL_KIND],
        triggerKind: CodeActionTriggerKind.Invoked,
      },
    })
    .catch((error: Error) => {
      // An edit cancels the request, which the caller reports.
      if ("code" in error && error.code === LSPErrorCodes.ContentModified) {
        return null;
      }
      throw error;
    });
  return actions?.[0] as CodeAction | undefined;
}
