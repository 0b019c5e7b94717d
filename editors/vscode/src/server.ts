/** Starts, restarts and stops the language server, and reports its failures. */

import { commands, type ExtensionContext, type LogOutputChannel, window } from "vscode";
import type { Executable } from "vscode-languageclient/node";
import { Client } from "./client";
import { findPython, ISOLATION_FLAGS } from "./python";
import { getPythonPath, getServerCommand, getTrustedWorkspaceFolder, SECTION } from "./settings";

export class Server {
  private client: Client | undefined;
  private started = Promise.resolve();
  /** A pending start is cancelled when this count changes, so that at most one process runs. */
  private stopCount = 0;

  constructor(
    private readonly context: ExtensionContext,
    private readonly log: LogOutputChannel,
  ) {}

  restart(): Promise<void> {
    const stopped = this.stop();
    const stopCount = this.stopCount;
    const isCurrent = () => stopCount === this.stopCount;
    this.started = stopped
      .then(() => this.resolveExecutable())
      .then((executable) => (isCurrent() ? this.start(executable) : undefined))
      .catch((error: Error) => {
        if (isCurrent()) {
          void this.reportFailure(`MLIR Lens cannot start. ${error.message}`);
        }
      });
    return this.started;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    this.stopCount += 1;
    // This rejects for a server that never answered, but still ends its process.
    await client?.dispose().catch((error: Error) => this.log.debug(error.message));
  }

  /** Awaits any pending start. Returns the client, or undefined if the server is not running. */
  async getRunningClient(): Promise<Client | undefined> {
    await this.started;
    return this.client?.isRunning() ? this.client : undefined;
  }

  private async start(executable: Executable): Promise<void> {
    const commandLine = [executable.command, ...(executable.args ?? [])].join(" ");
    this.log.info(`Starting ${commandLine}`);
    const onCrash = () => void this.reportFailure("The server of MLIR Lens has stopped.");
    this.client = new Client(executable, this.log, onCrash);
    await this.client.start().catch(() => {
      throw new Error(`"${commandLine}" did not run as a language server.`);
    });
  }

  private async resolveExecutable(): Promise<Executable> {
    const safeDirectory = this.context.extensionPath;
    const options = { cwd: getTrustedWorkspaceFolder() ?? safeDirectory };
    const [command, ...args] = getServerCommand();
    if (command) {
      return { command, args, options };
    }
    return {
      command: await findPython(getPythonPath(), safeDirectory, options.cwd),
      args: [...ISOLATION_FLAGS, this.context.asAbsolutePath("dist/server"), "serve"],
      options,
    };
  }

  private async reportFailure(message: string): Promise<void> {
    this.log.error(message);
    const setting = `${SECTION}.${getServerCommand().length > 0 ? "server.command" : "python.path"}`;
    const choice = await window.showErrorMessage(
      message,
      { title: "Restart", run: () => this.restart() },
      {
        title: "Open Settings",
        run: () => commands.executeCommand("workbench.action.openSettings", setting),
      },
      { title: "Show Log", run: () => this.log.show() },
    );
    await choice?.run();
  }
}
