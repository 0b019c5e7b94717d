/** The commands that move between the passes of a dump. */

import {
  commands,
  Selection,
  type TextDocumentContentProvider,
  type TextEditor,
  TextEditorRevealType,
  Uri,
  window,
} from "vscode";
import type { Location } from "vscode-languageclient/node";
import type { Client } from "./client";

export const PASS_SCHEME = "mlir-lens-pass";
const MESSAGE_DURATION_MS = 5000;

interface FunctionText {
  title: string;
  text: string;
}

interface PassResponse {
  message?: string;
  location?: Location;
  before?: FunctionText;
  after?: FunctionText;
}

export async function jumpToPass(
  client: Client,
  editor: TextEditor,
  method: "previousPass" | "nextPass",
): Promise<void> {
  const { location, message } = await requestAtCursor(client, editor, method);
  if (location) {
    const range = client.protocol2CodeConverter.asRange(location.range);
    editor.selection = new Selection(range.start, range.start);
    editor.revealRange(range, TextEditorRevealType.InCenter);
    window.setStatusBarMessage(`MLIR Lens: ${message}`, MESSAGE_DURATION_MS);
  } else {
    showPlainMessage(message);
  }
}

/** Opens diffs, and serves their two sides as read-only documents. */
export class PassDiffs implements TextDocumentContentProvider {
  private readonly texts = new Map<string, string>();
  private documentCount = 0;

  provideTextDocumentContent(uri: Uri): string | undefined {
    return this.texts.get(uri.toString());
  }

  releaseText(uri: Uri): void {
    this.texts.delete(uri.toString());
  }

  async openDiff(client: Client, editor: TextEditor): Promise<void> {
    const { before, after, message } = await requestAtCursor(client, editor, "passDiff");
    if (before && after) {
      const title = `${before.title} ↔ ${after.title}`;
      await commands.executeCommand(
        "vscode.diff",
        this.addText(before),
        this.addText(after),
        title,
      );
    } else {
      showPlainMessage(message);
    }
  }

  private addText({ text }: FunctionText): Uri {
    const uri = Uri.from({ scheme: PASS_SCHEME, path: `/${++this.documentCount}.mlir` });
    this.texts.set(uri.toString(), text);
    return uri;
  }
}

async function requestAtCursor(
  client: Client,
  editor: TextEditor,
  method: string,
): Promise<PassResponse> {
  const params = client.code2ProtocolConverter.asTextDocumentPositionParams(
    editor.document,
    editor.selection.active,
  );
  const response = await client.sendRequest<PassResponse | null>(`mlirLens/${method}`, params);
  return response ?? { message: "This file is not analyzed." };
}

/** A notification renders `[text](target)` as a link, and `message` quotes the user's file. */
function showPlainMessage(message = ""): void {
  void window.showInformationMessage(`MLIR Lens: ${message.replaceAll("](", "] (")}`);
}
