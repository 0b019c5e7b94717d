/** Runs the grammar in the engine that VS Code uses. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createOnigScanner, createOnigString, loadWASM } from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";

const GRAMMAR_PATH = "syntaxes/mlir.tmLanguage.json";
const PLAIN = "source.mlir";

const wasm = readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"));
const registry = new Registry({
  onigLib: loadWASM(wasm).then(() => ({ createOnigScanner, createOnigString })),
  loadGrammar: async () => parseRawGrammar(readFileSync(GRAMMAR_PATH, "utf8"), GRAMMAR_PATH),
});

/** Asserts that the text between « and » on the last line of `marked` is a token of `scope`. */
async function checkScope(marked: string, scope: string): Promise<void> {
  const grammar = await registry.loadGrammar(PLAIN);
  assert.ok(grammar);
  const lines = marked.split("\n");
  const lastLine = lines.pop() ?? "";
  const state = lines.reduce((stack, line) => grammar.tokenizeLine(line, stack).ruleStack, INITIAL);

  const [start, end] = [lastLine.indexOf("«"), lastLine.indexOf("»") - 1];
  const { tokens } = grammar.tokenizeLine(lastLine.replace(/[«»]/g, ""), state);
  const token = tokens.find(({ endIndex }) => endIndex > start);
  assert.ok(token);
  assert.match(token.scopes.at(-1) ?? "", new RegExp(`^${scope}`));
  if (scope === PLAIN) {
    assert.ok(token.endIndex >= end);
  } else {
    assert.deepEqual([token.startIndex, token.endIndex], [start, end]);
  }
}

const CASES: Record<string, string[]> = {
  "entity.name.function.operation": [
    "%0 = «arith.addi» %a, %b : i32",
    '%0 = «"arith.addi"»(%a, %b) : (i32, i32) -> i32',
    "  «unknown.dialect.op» %a",
    "  «return» %0 : index",
    "scf.if %c { «scf.yield» }",
    '%0 = test.op "never closed\n«func.return»',
    "%0 = test.op (tensor<4x\n«func.return»",
  ],
  "variable.other.value": [
    "«%c-1_i8» = arith.constant -1 : i8",
    "«%0»:2 = test.op",
    "test.op «%0#1»",
    "affine.load %m[«%0»-1]",
  ],
  "entity.name.label": ["«^bb1»(%a: i32):", "cf.br «^exit»"],
  "entity.name.function.symbol": ["func.func «@main»()", 'call @outer::«@"a b"»()'],
  "variable.other.constant": ["«#map1» = affine_map<() -> (0)>", "{a = «#gpu.thread»<x>}"],
  "entity.name.type": ["%0 : «!tt.ptr»<f32>", "tensor<4x«!tt.ptr»<f32>>"],
  "variable.other.property": ["{«llvm.align» = 4}", "{«step» = 4}", "<«udiv» = 16>"],
  "support.type": [
    ": «index»",
    ": «ui8»",
    ": «f8E4M3FN»",
    ": «tensor»<?xf32>",
    "tensor<0x4x«f32»>",
    "tensor<0x«f32»>",
    "memref<4 x ? x «bf16»>",
    "tensor<*x«index»>",
    "tensor<4x«vector»<2xi1>>",
  ],
  "constant.numeric": [
    "tensor<«0»x4xf32>",
    "tensor<4x«?»xf32>",
    "vector<2x[«4»]xi8>",
    "dense<«0xFF»> : tensor<4xi8>",
    "arith.constant «1.5e-03» : f32",
  ],
  "keyword.operator.expression": ["(d0) -> (d0 «floordiv» 4)", "[%i «mod» 4]"],
  "keyword.control": ["scf.for %i = %a «to» %b", "} «else» {"],
  "variable.parameter": ["(d0)[«s0»] -> (d0)", "affine_set<(d0) : («d0» == 0)>"],
  "storage.type": ["«affine_map»<(d0) -> (d0)>", '«loc»("a.py":1:2)'],
  "constant.language": ["arith.constant «true»"],
  "string.quoted": ['test.op "«// %no comment»"'],
  "constant.character.escape": ['"a«\\0A»b"', '"a«\\"»b"'],
  "invalid.illegal": ['"a«\\r»"'],
  "comment.line": ['test.op //« %a = "b»', "//« A note: CHECK: in prose»"],
  "markup.heading": ["// -----// «IR Dump After CSE (cse)» //----- //"],
  "keyword.control.directive": [
    "// «CHECK-NEXT:» %0",
    "// «expected-error» @+1 {{no}}",
    "«{-#»",
    "«#-}»",
  ],
  "variable.other.filecheck": ["// CHECK: %[[«X»:.+]] =", "// CHECK: return %[[«X»]]"],
  [PLAIN]: ["arith.cmpi «slt», %a", "test.op «modulo»", "test.op «mask32»", "test.op «indexed»"],
};

for (const [scope, examples] of Object.entries(CASES)) {
  for (const example of examples) {
    test(`${scope}: ${JSON.stringify(example)}`, () => checkScope(example, scope));
  }
}
