import { TensorletError } from './errors.js';
import type { CoreExports } from './exports.js';
import { FIRST_PAGES, Heap, PAGE_BYTES } from './heap.js';
import type { Settings } from './options.js';

export interface Instance {
  exports: CoreExports;
  heap: Heap;
  features: { relaxedSimd: boolean; threads: number };
}

/** A module whose one function uses `i8x16.relaxed_swizzle`. */
const RELAXED_PROBE = [
  0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 15, 1, 13, 0, 65, 1, 253, 15,
  65, 2, 253, 15, 253, 128, 2, 11,
];

async function read(url: URL): Promise<BufferSource> {
  if (url.protocol === 'file:') return process.getBuiltinModule('fs').readFileSync(url);
  const response = await fetch(url);
  if (!response.ok) throw new TensorletError('NOT_FOUND', `${url} answered ${response.status}`);
  return response.arrayBuffer();
}

export async function instantiate(settings: Settings): Promise<Instance> {
  const relaxedSimd =
    !settings.wasm && settings.relaxedSimd && WebAssembly.validate(new Uint8Array(RELAXED_PROBE));
  let source =
    settings.wasm ??
    (relaxedSimd
      ? new URL('./tensorlet-relaxed.wasm', import.meta.url)
      : new URL('./tensorlet.wasm', import.meta.url));
  if (typeof source === 'string' || source instanceof URL) source = await read(new URL(source));
  const module =
    source instanceof WebAssembly.Module
      ? source
      : await WebAssembly.compile(source as BufferSource);
  const maximum = Math.floor(settings.memoryLimit / PAGE_BYTES);
  const heap = new Heap(new WebAssembly.Memory({ initial: FIRST_PAGES, maximum }), maximum);
  const { exports } = await WebAssembly.instantiate(module, {
    env: {
      memory: heap.memory,
      emscripten_resize_heap: (bytes: number) => heap.growTo(bytes >>> 0),
    },
  });
  return {
    exports: exports as unknown as CoreExports,
    heap,
    features: { relaxedSimd, threads: 1 },
  };
}
