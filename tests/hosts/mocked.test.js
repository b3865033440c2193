// Hosts that cannot be run here, each imitated in a process of its own.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runScript } from '../js/support/script.js';

const DIST = new URL('../../dist/', import.meta.url);
const PAGES_PER_GIB = 2 ** 14;

const WORK = `const x = tl.ones([300, 300], 'float32');
  const value = x.matMul(x).max().item();`;

/** Starts where `refuses(descriptor)`, given as source text, says which memories cannot be had. */
function startWithMemory(refuses) {
  const prelude = `let granted;
    WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
      construct(Memory, [descriptor]) {
        if ((${refuses})(descriptor)) throw new RangeError('Out of memory');
        granted = descriptor;
        return new Memory(descriptor);
      },
    });`;
  const body = `await createContext({ threads: 2 }).then((tl) => {
      ${WORK}
      report({ value, threads: tl.features.threads, pages: granted.maximum });
    }, ({ code }) => report({ code }));`;
  return runScript(body, prelude);
}

test('a host that reserves less shared memory, as iOS does, still has threads', () => {
  const report = startWithMemory(`(it) => it.shared && it.maximum > ${PAGES_PER_GIB}`);
  assert.deepEqual(report, { value: 300, threads: 2, pages: PAGES_PER_GIB });
});

test('a host that reserves no shared memory has one thread', () => {
  const report = startWithMemory('(it) => it.shared');
  assert.deepEqual(report, { value: 300, threads: 1, pages: 4 * PAGES_PER_GIB - 1 });
});

test('a host that reserves no memory gives an error', () => {
  assert.deepEqual(startWithMemory('() => true'), { code: 'RESOURCE_EXHAUSTED' });
});

test("an Electron page with Node's modules fetches app:// and starts the page's workers", () => {
  const prelude = `
    import { readFileSync } from 'node:fs';
    import { registerHooks } from 'node:module';
    const origin = 'app://bundle';
    const isServed = (url) => url?.startsWith(origin);
    const contents = (url) => readFileSync(new URL('.' + new URL(url).pathname, '${DIST}'));
    registerHooks({
      resolve: (name, context, next) =>
        isServed(name) || isServed(context.parentURL)
          ? { url: new URL(name, context.parentURL).href, shortCircuit: true }
          : next(name, context),
      load: (url, context, next) =>
        isServed(url)
          ? { format: 'module', source: contents(url), shortCircuit: true }
          : next(url, context),
    });
    // Electron gives a registered scheme an origin.
    Object.defineProperty(URL.prototype, 'origin', { get() { return this.protocol + '//' + this.host; } });
    const fetched = [];
    const workers = [];
    Object.assign(globalThis, {
      origin,
      location: { href: origin + '/index.html' },
      crossOriginIsolated: true,
      fetch: async (url) => fetched.push(url) && new Response(contents(url)),
      Worker: class {
        constructor(url) { workers.push(url); }
        postMessage() {}
      },
    });`;
  const body = `const { createContext: createServed } = await import(origin + '/index.js');
    const tl = await createServed({ threads: 2, relaxedSimd: false });
    ${WORK}
    report({ value, fetched, workers });`;
  assert.deepEqual(runScript(body, prelude), {
    value: 300,
    fetched: ['app://bundle/tensorlet-threads.wasm'],
    workers: ['app://bundle/worker.js?no-inline'],
  });
});

test('a host that compiles nothing at run time, as workerd, is told to import the binary', () => {
  const prelude = `
    import { readFileSync } from 'node:fs';
    const wasm = await WebAssembly.compile(readFileSync(new URL('${DIST}tensorlet.wasm')));
    WebAssembly.compile = async () => {
      throw new WebAssembly.CompileError('Wasm code generation disallowed by embedder');
    };`;
  const body = `const { code, message } = await createContext().catch((error) => error);
    const { createContext: createCore } = await import('tensorlet/core');
    const { products } = await import('tensorlet/modules');
    const contexts = [await createContext({ wasm }), await createCore({ wasm, use: [products] })];
    report({ code, message, values: contexts.map((tl) => tl.dot([1, 2], [3, 4]).item()) });`;
  const { code, message, values } = runScript(body, prelude);
  assert.equal(code, 'FAILED_PRECONDITION');
  assert.match(message, /import 'tensorlet\/tensorlet\.wasm' as a module/);
  assert.deepEqual(values, [11, 11]);
});
