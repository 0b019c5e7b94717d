/** Searches a PATH that contains only stub Python interpreters. */

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, test } from "node:test";
import { findPython } from "../src/python";

let directory: string;

beforeEach(() => {
  directory = mkdtempSync(join(tmpdir(), "pythons-"));
  process.env.PATH = directory;
});

afterEach(() => rmSync(directory, { recursive: true }));

function addProgram(name: string, script: string): void {
  writeFileSync(join(directory, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}

function addPython(name: string, minor: number): void {
  addProgram(name, `echo '["/real/${name}", 3, ${minor}]'`);
}

test("a shim resolves to its interpreter", async () => {
  addPython("python3", 11);
  assert.equal(await findPython("", directory), "/real/python3");
});

test("old and broken Pythons are skipped", async () => {
  addPython("python3", 10);
  addProgram("python", "exit 2");
  addProgram("py", "echo Install me from the store");
  addPython("python3.12", 12);
  assert.equal(await findPython("", directory), "/real/python3.12");
});

test("without a Python, the message says what to do", async () => {
  addPython("python3", 9);
  await assert.rejects(
    findPython("", directory),
    /No Python 3.11 or later is on PATH. Install one/,
  );
});

test("the configured Python takes precedence", async () => {
  addPython("python3", 11);
  addPython("mine", 13);
  assert.equal(await findPython("mine", directory), "/real/mine");
});

test("an invalid setting is reported, with no fallback", async () => {
  addPython("python3", 11);
  await assert.rejects(findPython("mine", directory), /"mine" was not found/);
});

test("a relative path starts from the base directory", async () => {
  mkdirSync(join(directory, ".venv/bin"), { recursive: true });
  addPython(".venv/bin/python", 12);
  assert.equal(await findPython(".venv/bin/python", tmpdir(), directory), "/real/.venv/bin/python");
  await assert.rejects(
    findPython(".venv/bin/python", directory, join(directory, "other")),
    /not found/,
  );
});

test("each unusable interpreter has its own message", async () => {
  addPython("old", 9);
  addProgram("broken", "exit 2");
  await assert.rejects(findPython("old", directory), /"old" is too old: it is Python 3.9/);
  await assert.rejects(findPython("broken", directory), /"broken" did not run as Python 3/);
  await assert.rejects(findPython(directory, directory), /is not an executable file/);
});
