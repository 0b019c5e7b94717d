import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { buildSync } from "esbuild";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const CLIENT_KEYS = ["python.path", "server.command", "trace.server"];
const SERVER_KEYS = Object.keys(manifest.contributes.configuration.properties)
  .map((name) => name.replace("mlirLens.", ""))
  .filter((key) => !CLIENT_KEYS.includes(key));

function getNestedValue(root: unknown, key: string): unknown {
  return key.split(".").reduce((node, part) => (node as Record<string, unknown>)?.[part], root);
}

/** Returns a settings tree in which each key has the value `["<scope> <key>"]`. */
function createSettings(scope: string): object {
  const root: Record<string, object> = {};
  for (const key of SERVER_KEYS) {
    const [section = "", name] = key.split(".");
    const value = [`${scope} ${key}`];
    root[section] = name ? { ...root[section], [name]: value } : value;
  }
  return root;
}

/** Returns the result of `getServerSettings` with a mock of the `vscode` module. */
function getForwardedSettings(isTrusted: boolean): unknown {
  const configuration = {
    get: (key: string) => getNestedValue(createSettings("workspace"), key),
    inspect: (key: string) => ({ globalValue: getNestedValue(createSettings("user"), key) }),
  };
  const vscode = { workspace: { isTrusted, getConfiguration: () => configuration } };
  const { outputFiles } = buildSync({
    entryPoints: ["src/settings.ts"],
    bundle: true,
    platform: "node",
    external: ["vscode"],
    write: false,
  });
  const script = `${outputFiles[0]?.text}; JSON.stringify(getServerSettings())`;
  const context = {
    module: {},
    require: (name: string) => (name === "vscode" ? vscode : require(name)),
  };
  return JSON.parse(runInNewContext(script, context));
}

test("every server setting of the manifest is forwarded", () => {
  assert.deepEqual(getForwardedSettings(true), createSettings("workspace"));
});

test("an untrusted workspace sets no command", () => {
  const settings = getForwardedSettings(false);
  for (const key of SERVER_KEYS.filter((each) => each.endsWith(".command"))) {
    assert.deepEqual(getNestedValue(settings, key), [`user ${key}`]);
  }
});
