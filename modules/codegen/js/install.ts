// Compiles and runs the code that C generates; see host.h.
import type { Exports } from '../../../js/generated/exports.js';
import type { Heap } from '../../../js/wasm/heap.js';
import { optionalImports } from '../../../js/wasm/load.js';

type Run = (argument: number) => number;

/** For each context. One that was dropped is only compiled again. */
const MOST_KEPT = 256;
const REFUSED = -1;
const UNKNOWN = -2;

const kept = new WeakMap<Heap, Map<number, Run>>();

function compile(heap: Heap, exports: Exports, address: number, size: number): Run {
  const env = { memory: heap.memory, call: exports.runCallback };
  const bytes = heap.u8.slice(address, address + size);
  try {
    return new WebAssembly.Instance(new WebAssembly.Module(bytes), { env }).exports.run as Run;
  } catch {
    // The host forbids it, as workerd and some content security policies do.
    return () => REFUSED;
  }
}

export function install(): void {
  optionalImports.runCode = (heap, exports, id, address, size, argument) => {
    let compiled = kept.get(heap);
    if (!compiled) {
      compiled = new Map();
      kept.set(heap, compiled);
    }
    let run = compiled.get(id);
    if (!run) {
      if (!size) return UNKNOWN;
      if (compiled.size === MOST_KEPT) compiled.delete(compiled.keys().next().value as number);
      run = compile(heap, exports, address >>> 0, size);
      compiled.set(id, run);
    }
    return run(argument);
  };
}
