/** Finds a Python that can run the bundled server. */

import { execFile } from "node:child_process";
import { basename, resolve } from "node:path";
import { promisify } from "node:util";

const MIN_MINOR_VERSION = 11;
const REQUIRED_VERSION = `Python 3.${MIN_MINOR_VERSION} or later`;
const PROBE_TIMEOUT_MS = 30_000;
const SPAWN_FAILURES: Record<string, string> = {
  ENOENT: "was not found",
  ENOTDIR: "was not found",
  EACCES: "is not an executable file",
};

/** A system's `python3` is often older than one installed beside it. `py` is Windows' launcher. */
const CANDIDATE_NAMES = [
  "python3",
  "python",
  "py",
  ...[15, 14, 13, 12, 11].map((minor) => `python3.${minor}`),
];

/** Ignore the working directory, the `PYTHON*` variables and every site-packages directory. */
export const ISOLATION_FLAGS = ["-I", "-S"];

const PROBE = "import json, sys; print(json.dumps([sys.executable] + list(sys.version_info[:2])))";

/**
 * Returns the absolute path of the configured Python, or of the first usable one on PATH.
 *
 * `safeDirectory` must be outside the workspace: Windows searches the working directory for
 * programs, and version managers let a file there choose the interpreter.
 * A relative `configured` path is resolved against `baseDirectory`, and a bare name on PATH.
 */
export async function findPython(
  configured: string,
  safeDirectory: string,
  baseDirectory = safeDirectory,
): Promise<string> {
  if (configured) {
    const isBareName = basename(configured) === configured;
    const program = isBareName ? configured : resolve(baseDirectory, configured);
    return probePython(program, safeDirectory).catch((error: Error) => {
      throw new Error(
        `"${program}" ${error.message}. Correct mlirLens.python.path, or clear it to search PATH.`,
      );
    });
  }
  for (const name of CANDIDATE_NAMES) {
    const executable = await probePython(name, safeDirectory).catch(() => undefined);
    if (executable) {
      return executable;
    }
  }
  throw new Error(`No ${REQUIRED_VERSION} is on PATH. Install one, or set mlirLens.python.path.`);
}

/** Returns the `sys.executable` of `program`, or rejects with the reason that it is unusable. */
async function probePython(program: string, cwd: string): Promise<string> {
  let executable: string, major: number, minor: number;
  try {
    const { stdout } = await promisify(execFile)(program, [...ISOLATION_FLAGS, "-c", PROBE], {
      cwd,
      timeout: PROBE_TIMEOUT_MS,
      windowsHide: true,
    });
    [executable, major, minor] = JSON.parse(stdout) as [string, number, number];
  } catch (error) {
    const code = (error as NodeJS.ErrnoException).code ?? "";
    throw new Error(SPAWN_FAILURES[code] ?? "did not run as Python 3");
  }
  if (major !== 3 || minor < MIN_MINOR_VERSION) {
    throw new Error(`is too old: it is Python ${major}.${minor}, not ${REQUIRED_VERSION}`);
  }
  return executable;
}
