/** Counts the modules that are compiled while `body` runs. With `refuses`, none may be. */
export function watchingCompiles(body, refuses) {
  const { Module } = WebAssembly;
  let count = 0;
  WebAssembly.Module = new Proxy(Module, {
    construct(_, args) {
      if (refuses) throw new WebAssembly.CompileError('code generation is disallowed');
      const module = new Module(...args);
      count++;
      return module;
    },
  });
  try {
    body();
  } finally {
    WebAssembly.Module = Module;
  }
  return count;
}
