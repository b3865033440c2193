// Makes an instance of the best binary that the host can run.
import { exhausted, invalid } from '../base/errors.js';
import { isSpiderMonkey } from '../base/host.js';
import type { Exports } from '../generated/exports.js';
import { type Binary, givenBinary, hasRelaxedSimd, type Locations, mainBinary } from './binary.js';
import { FIRST_PAGES, Heap, PAGE_BYTES } from './heap.js';
import { copyExports, fetchModules, Linker, type ModuleBinary, withNeeds } from './modules.js';
import type { Settings } from './options.js';
import { Pool, threadCount } from './pool.js';

export interface Loaded {
  readonly exports: Exports;
  readonly heap: Heap;
  readonly linker: Linker;
  /** The address of the handle table. */
  readonly handles: number;
  readonly relaxedSimd: boolean;
}

/** One short of 4 GiB, so that the size of memory and the end of any block fit 32 bits. */
const MOST_PAGES = 2 ** 16 - 1;
/** A 32-bit or mobile host may refuse to reserve the whole limit. This much is still of use. */
const LEAST_BYTES = 2 ** 28;

/** Ends the workers of a context that was dropped without `dispose`. */
let dropped: FinalizationRegistry<Pool> | undefined;
const stopPool = (pool: Pool): void => pool.stop();

function heapFor({ shared }: Binary, memoryLimit: number): Heap | undefined {
  for (let bytes = memoryLimit; bytes >= Math.min(memoryLimit, LEAST_BYTES); bytes /= 2) {
    const maximum = Math.min(Math.floor(bytes / PAGE_BYTES), MOST_PAGES);
    try {
      return new Heap(new WebAssembly.Memory({ initial: FIRST_PAGES, maximum, shared }), maximum);
    } catch {
      // Try with less.
    }
  }
  return undefined;
}

/** What C imports from the JS of a module, which sets it here. */
export const optionalImports: {
  runCode?(heap: Heap, exports: Exports, ...args: number[]): number;
} = {};

/** What C imports from JS. */
function hostImports(
  heap: Heap,
  module: WebAssembly.Module,
  pool: Pool,
  exports: Exports,
): WebAssembly.ModuleImports {
  const { memory } = heap;
  return {
    memory,
    emscripten_resize_heap: (bytes: number) => heap.growTo(bytes >>> 0),
    now: () => (globalThis.performance ?? Date).now(),
    transfer(address: number, count: number, offset: number) {
      const start = address >>> 0;
      heap.transfer?.(heap.u8.subarray(start, start + (count >>> 0)), offset >>> 0);
    },
    run_code: (...args: number[]) => optionalImports.runCode?.(heap, exports, ...args) ?? -1,
    start_workers(stacks: number, stackBytes: number) {
      pool.start({ module, memory }, stacks >>> 0, stackBytes);
      dropped ??= new FinalizationRegistry(stopPool);
      dropped.register(heap, pool);
    },
  };
}

function findBinary(
  settings: Settings,
  locations: Locations,
  modules: readonly ModuleBinary[],
  shared: boolean,
): Promise<Binary> {
  if (settings.wasm) return givenBinary(settings.wasm);
  const variant = { relaxedSimd: settings.relaxedSimd && hasRelaxedSimd(), shared };
  const binary = mainBinary(locations, variant);
  // They arrive meanwhile. A failure shows when they are linked, if they turn out to be needed.
  fetchModules(withNeeds(modules), variant).catch(() => {});
  return binary;
}

/** Starts the binary at `locations`, or the one in the settings, and links `modules` into it. */
export async function instantiate(
  settings: Settings,
  locations: Locations,
  modules: readonly ModuleBinary[],
): Promise<Loaded> {
  const threads = threadCount(settings.threads);
  const binary = await findBinary(settings, locations, modules, threads > 1);
  if (!binary.isComplete && binary.name !== 'core') {
    invalid(`the wasm option is the ${binary.name} module: pass tensorlet.wasm or core.wasm`);
  }
  const heap = heapFor(binary, settings.memoryLimit);
  if (!heap) {
    if (threads > 1) return instantiate({ ...settings, threads: 1 }, locations, modules);
    exhausted('the host has no room for linear memory');
  }
  const pool = new Pool(binary.shared ? threads : 1);
  const exports = {} as Exports;
  const env = hostImports(heap, binary.module, pool, exports);
  const instance = await WebAssembly.instantiate(binary.module, { env });
  (instance.exports.__wasm_call_ctors as () => void)();
  copyExports(exports, instance.exports);
  const handles = exports.start(Math.random() * 2 ** 32, Math.random() * 2 ** 32, isSpiderMonkey());
  pool.isShared = pool.size > 1 && !!exports.useThreads(pool.size);
  if (!pool.isShared) pool.size = 1;
  const linker = new Linker(binary, env, instance.exports, exports, pool);
  await linker.link(modules);
  return { exports, heap, linker, handles, relaxedSimd: binary.relaxedSimd };
}
