// One worker thread. It is bundled whole, so that a bundler may treat it as a plain file.
import type { Exports } from '../generated/exports.js';
import { SymbolTable } from './link.js';
import type { WorkerOrder } from './pool.js';

type WorkerExports = Exports & { _emscripten_stack_restore(top: number): void };

const port = (globalThis.process?.getBuiltinModule?.('worker_threads')?.parentPort ??
  globalThis) as EventTarget;

let core: { exports: WorkerExports; symbols: SymbolTable } | undefined;
let linked = 0;

function start({ module, memory }: WorkerOrder): NonNullable<typeof core> {
  // A worker needs only the clock.
  const unused = (): never => {
    throw new Error('a worker called the host');
  };
  const env = {
    memory,
    emscripten_resize_heap: unused,
    now: () => performance.now(),
    transfer: unused,
    run_code: unused,
    start_workers: unused,
  };
  const { exports } = new WebAssembly.Instance(module, { env });
  return { exports: exports as unknown as WorkerExports, symbols: new SymbolTable(env, exports) };
}

port.addEventListener('message', (event) => {
  const order = (event as MessageEvent<WorkerOrder>).data;
  core ??= start(order);
  const { exports, symbols } = core;
  // A module's data may lie in pages that this thread has not seen yet.
  order.memory.grow(0);
  for (; linked < order.sideModules.length; linked++) {
    const side = order.sideModules[linked];
    symbols.add(side, new WebAssembly.Instance(side.module, symbols.importsFor(side)));
  }
  exports._emscripten_stack_restore(order.stackTop);
  try {
    // It returns when a job needs a module, whose message is then on its way.
    exports.serve(order.worker, linked);
  } catch (error) {
    exports._emscripten_stack_restore(order.stackTop);
    exports.abandon(order.worker);
    throw error;
  }
});
