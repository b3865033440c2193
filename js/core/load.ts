// Makes an instance of the best binary that the host can run.
import { type Binary, givenBinary, hasRelaxedSimd, ownBinary } from './binary.js';
import { exhausted } from './errors.js';
import type { Exports } from './exports.js';
import { FIRST_PAGES, Heap, PAGE_BYTES } from './heap.js';
import type { Settings } from './options.js';
import { Pool, threadCount } from './pool.js';

export interface Instance {
  exports: Exports;
  heap: Heap;
  pool: Pool;
  relaxedSimd: boolean;
}

/** One short of 4 GiB, so that the size of memory and the end of any block fit 32 bits. */
const MOST_PAGES = 2 ** 16 - 1;

/** Ends the workers of a context that was dropped without `dispose`. */
let dropped: FinalizationRegistry<Pool> | undefined;

function heapFor({ shared }: Binary, memoryLimit: number): Heap | undefined {
  // A 32-bit or mobile host may refuse to reserve so much; less is better than nothing.
  const least = shared ? memoryLimit : Math.min(memoryLimit, 2 ** 28);
  for (let bytes = memoryLimit; bytes >= least; bytes /= 2) {
    const maximum = Math.min(Math.floor(bytes / PAGE_BYTES), MOST_PAGES);
    try {
      return new Heap(new WebAssembly.Memory({ initial: FIRST_PAGES, maximum, shared }), maximum);
    } catch {
      // Try with less.
    }
  }
  return undefined;
}

export async function instantiate(settings: Settings): Promise<Instance> {
  const threads = threadCount(settings.threads);
  const binary = await (settings.wasm
    ? givenBinary(settings.wasm)
    : ownBinary(settings.relaxedSimd && hasRelaxedSimd(), threads > 1));
  const heap = heapFor(binary, settings.memoryLimit);
  if (!heap) {
    if (threads > 1) return instantiate({ ...settings, threads: 1 });
    exhausted('the host has no room for linear memory');
  }
  const { module, relaxedSimd } = binary;
  const { memory } = heap;
  const pool = new Pool(binary.shared ? threads : 1);
  const { exports } = await WebAssembly.instantiate(module, {
    env: {
      memory,
      emscripten_resize_heap: (bytes: number) => heap.growTo(bytes >>> 0),
      now: () => (globalThis.performance ?? Date).now(),
      transfer(address: number, count: number, offset: number) {
        const start = address >>> 0;
        heap.transfer?.(heap.u8.subarray(start, start + (count >>> 0)), offset >>> 0);
      },
      start_workers(stacks: number, stackBytes: number) {
        pool.start({ module, memory }, stacks >>> 0, stackBytes);
        dropped ??= new FinalizationRegistry(stopPool);
        dropped.register(heap, pool);
      },
    },
  });
  return { exports: exports as unknown as Exports, heap, pool, relaxedSimd };
}

const stopPool = (pool: Pool): void => pool.stop();
