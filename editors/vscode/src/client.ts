/** The connection to one server process. */

import type { LogOutputChannel } from "vscode";
import {
  CloseAction,
  DidChangeConfigurationNotification,
  ErrorAction,
  type Executable,
  LanguageClient,
  RevealOutputChannelOn,
} from "vscode-languageclient/node";
import { getServerSettings, SECTION } from "./settings";

export class Client extends LanguageClient {
  constructor(executable: Executable, log: LogOutputChannel, onCrash: () => void) {
    super(SECTION, "MLIR Lens", executable, {
      documentSelector: ["file", "untitled"].map((scheme) => ({ language: "mlir", scheme })),
      outputChannel: log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationOptions: () => ({ [SECTION]: getServerSettings() }),
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue }),
        closed: () => {
          if (this.isRunning()) {
            onCrash();
          }
          return { action: CloseAction.DoNotRestart };
        },
      },
      middleware: {
        workspace: {
          configuration: ({ items }) =>
            items.map(({ section }) => (section === SECTION ? getServerSettings() : null)),
        },
      },
    });
  }

  /** Only logs. The library would show several pop-ups for one failure, and none suggests a fix. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }

  sendSettings(): Promise<void> {
    return this.sendNotification(DidChangeConfigurationNotification.type, {
      settings: { [SECTION]: getServerSettings() },
    });
  }
}
