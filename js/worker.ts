// One worker thread. It imports nothing, so that a bundler may treat it as a plain file.

export interface WorkerOrder {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  worker: number;
  stackTop: number;
}

type WorkerExports = Record<'_emscripten_stack_restore' | 'serve' | 'abandon', (n: number) => void>;

const port = (globalThis.process?.getBuiltinModule?.('worker_threads')?.parentPort ??
  globalThis) as EventTarget;

port.addEventListener('message', (event) => {
  const { module, memory, worker, stackTop } = (event as MessageEvent<WorkerOrder>).data;
  // Tasks call none of the imported functions.
  const env = Object.fromEntries(
    WebAssembly.Module.imports(module).map(({ name }) => [
      name,
      name === 'memory' ? memory : Error,
    ]),
  );
  const exports = new WebAssembly.Instance(module, { env }).exports as WorkerExports;
  exports._emscripten_stack_restore(stackTop);
  try {
    exports.serve(worker);
  } finally {
    exports._emscripten_stack_restore(stackTop);
    exports.abandon(worker);
  }
});
