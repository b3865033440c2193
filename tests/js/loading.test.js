import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { createContext } from 'tensorlet';
import { runScript } from './support/script.js';

const url = new URL(import.meta.resolve('tensorlet/tensorlet.wasm'));
const bytes = readFileSync(url);

test('the wasm option takes a URL, a path, bytes or a module', async () => {
  const offset = Buffer.concat([Buffer.alloc(3), bytes]).subarray(3);
  const forms = [url, url.href, fileURLToPath(url), offset, new Uint8Array(bytes).buffer];
  for (const wasm of [...forms, await WebAssembly.compile(bytes)]) {
    const tl = await createContext({ wasm });
    assert.deepEqual(tl.features, { relaxedSimd: false, threads: 1 });
    assert.equal(tl.add(1, 2).item(), 3);
  }
});

test('the loader picks relaxed SIMD where the engine has it, unless told not to', async () => {
  const hasIt = WebAssembly.validate(readFileSync(new URL('tensorlet-relaxed.wasm', url)));
  assert.equal((await createContext()).features.relaxedSimd, hasIt);
  assert.equal((await createContext({ relaxedSimd: false })).features.relaxedSimd, false);
});

test('a wrong binary gives an error that says what it is', async () => {
  for (const [wasm, code, message] of [
    [Buffer.from('\n<!DOCTYPE html>'), 'DATA_LOSS', /HTML/],
    [bytes.subarray(0, 5000), 'DATA_LOSS', /did not compile/],
    [bytes.subarray(0, 8), 'FAILED_PRECONDITION', /not Tensorlet/],
    [new URL('missing.wasm', url), 'NOT_FOUND', /missing\.wasm/],
  ]) {
    await assert.rejects(createContext({ wasm }), { name: 'TensorletError', code, message });
  }
});

test('it starts on a host with next to nothing', () => {
  const prelude = `
    const wasm = await WebAssembly.compile(process.getBuiltinModule('fs').readFileSync(new URL('${url}')));
    for (const name of ['fetch', 'TextDecoder', 'TextEncoder', 'SharedArrayBuffer', 'URL', 'performance', 'navigator', 'process']) {
      delete globalThis[name];
    }`;
  const body = `report((await createContext({ wasm })).tensor(['é']).concat(['a']))`;
  assert.deepEqual(runScript(body, prelude), ['é', 'a']);
});
