// The descriptor and the module of every op, read from the binary by the wrapper's own reader.
import { readFileSync } from 'node:fs';
import { build } from 'esbuild';

async function importSource(...paths) {
  const contents = paths.map((path) => `export * from './${path}';`).join('\n');
  const stdin = { contents, resolveDir: '.' };
  const { outputFiles } = await build({ stdin, bundle: true, format: 'esm', write: false });
  return import(
    `data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString('base64')}`
  );
}

export const wrapper = await importSource(
  'js/wasm/descriptor.ts',
  'js/wasm/heap.ts',
  'js/generated/constants.ts',
);

async function start(path) {
  const { FIRST_PAGES, Heap } = wrapper;
  const memory = new WebAssembly.Memory({ initial: FIRST_PAGES, maximum: FIRST_PAGES });
  // Nothing here calls the host.
  const env = new Proxy({ memory }, { get: (host, name) => host[name] ?? (() => 0) });
  const { exports } = (await WebAssembly.instantiate(readFileSync(path), { env })).instance;
  return { exports, heap: new Heap(memory, FIRST_PAGES) };
}

/** The names that an export gives for 0, 1 and so on. */
export async function readNames(path, nameAt) {
  const { exports, heap } = await start(path);
  const names = [];
  for (let i = 0; exports[nameAt]?.(i); i++) names.push(heap.text(exports[nameAt](i)));
  return names;
}

export async function readOps(path) {
  const { exports, heap } = await start(path);
  const ops = [];
  for (let i = 0; exports.opAt(i); i++) {
    ops.push({
      module: heap.text(exports.opModuleAt(i)),
      ...wrapper.readDescriptor(heap, exports.opAt(i)),
    });
  }
  return ops;
}
