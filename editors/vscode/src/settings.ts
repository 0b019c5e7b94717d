/** Reads the `mlirLens` settings, including every one that names a program to run. */

import { homedir } from "node:os";
import { workspace } from "vscode";

export const SECTION = "mlirLens";

/** Settings that decide which process runs, and so need a restart of it. */
export const LAUNCH_SETTINGS = [`${SECTION}.server`, `${SECTION}.python`];

/** Returns the first workspace folder, the base of relative paths, if the workspace is trusted. */
export function getTrustedWorkspaceFolder(): string | undefined {
  const uri = workspace.workspaceFolders?.[0]?.uri;
  return workspace.isTrusted && uri?.scheme === "file" ? uri.fsPath : undefined;
}

export function getPythonPath(): string {
  return expandPath(getProgramSetting<string>("python.path") ?? "");
}

export function getServerCommand(): string[] {
  return getCommandSetting("server.command");
}

/** Returns the settings that the server reads. */
export function getServerSettings(): object {
  const settings = workspace.getConfiguration(SECTION);
  return {
    indexWidth: settings.get("indexWidth"),
    hints: settings.get("hints"),
    diagnostics: settings.get("diagnostics"),
    triton: settings.get("triton"),
    tablegen: {
      command: getCommandSetting("tablegen.command"),
      files: settings.get<string[]>("tablegen.files", []).map(expandPath),
      includeDirectories: settings.get<string[]>("tablegen.includeDirectories", []).map(expandPath),
    },
    verifier: {
      command: getCommandSetting("verifier.command"),
      timeout: settings.get("verifier.timeout"),
    },
  };
}

function getCommandSetting(key: string): string[] {
  const command = getProgramSetting<string | string[]>(key) || [];
  return [command].flat().map((argument) => expandPath(String(argument)));
}

/**
 * VS Code drops a restricted setting only under its exact key, and lets
 * `"mlirLens.verifier": {"command": …}` through. So read the user-level value explicitly.
 */
function getProgramSetting<T>(key: string): T | undefined {
  const settings = workspace.getConfiguration(SECTION);
  return workspace.isTrusted ? settings.get<T>(key) : settings.inspect<T>(key)?.globalValue;
}

function expandPath(path: string): string {
  return path
    .replace(/^~(?=[/\\])/, homedir)
    .replaceAll("${workspaceFolder}", (variable) => getTrustedWorkspaceFolder() ?? variable);
}
