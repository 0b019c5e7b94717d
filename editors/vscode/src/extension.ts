/** The entry point: registers the commands and the event handlers. */

import { commands, type ExtensionContext, type TextEditor, window, workspace } from "vscode";
import type { Client } from "./client";
import { fixAll } from "./fixAll";
import { jumpToPass, PASS_SCHEME, PassDiffs } from "./passes";
import { Server } from "./server";
import { LAUNCH_SETTINGS, SECTION } from "./settings";

let activeServer: Server | undefined;

export function activate(context: ExtensionContext): void {
  const log = window.createOutputChannel("MLIR Lens", { log: true });
  const server = new Server(context, log);
  activeServer = server;
  const diffs = new PassDiffs();

  function registerEditorCommand(
    name: string,
    runCommand: (client: Client, editor: TextEditor) => Promise<void>,
  ) {
    return commands.registerCommand(`mlirLens.${name}`, async () => {
      const editor = window.activeTextEditor;
      const client = await server.getRunningClient();
      if (!client) {
        void window.showErrorMessage('The server is not running. Try "MLIR Lens: Restart Server".');
      } else if (editor) {
        await runCommand(client, editor);
      }
    });
  }

  context.subscriptions.push(
    log,
    commands.registerCommand("mlirLens.restart", () => server.restart()),
    commands.registerCommand("mlirLens.showLog", () => log.show()),
    registerEditorCommand("fixAll", (client, editor) => fixAll(client, editor.document)),
    registerEditorCommand("previousPass", (client, editor) =>
      jumpToPass(client, editor, "previousPass"),
    ),
    registerEditorCommand("nextPass", (client, editor) => jumpToPass(client, editor, "nextPass")),
    registerEditorCommand("diffPass", (client, editor) => diffs.openDiff(client, editor)),
    workspace.registerTextDocumentContentProvider(PASS_SCHEME, diffs),
    workspace.onDidCloseTextDocument((document) => diffs.releaseText(document.uri)),
    workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    workspace.onDidChangeConfiguration(async (change) => {
      if (LAUNCH_SETTINGS.some((setting) => change.affectsConfiguration(setting))) {
        await server.restart();
      } else if (change.affectsConfiguration(SECTION)) {
        await (await server.getRunningClient())?.sendSettings();
      }
    }),
  );
  void server.restart();
}

export function deactivate(): Promise<void> | undefined {
  return activeServer?.stop();
}
