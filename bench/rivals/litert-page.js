// The page's side of litert.js. Both engines take and give typed arrays, on one thread.
import { race } from '../timing.js';

const ENGINES = {
  async ours({ url, signature, inputs }) {
    const { createContext } = await import('../../dist/index.js');
    const tl = await createContext({ threads: 1 });
    const model = await tl.loadGraph(url, { signature });
    const feed = ({ name, data, shape }) => [name, tl.tensor(data, shape)];
    const results = () => Object.values(model.run(Object.fromEntries(inputs.map(feed))));
    return { run: () => tl.tidy(() => results().map((y) => y.data())) };
  },

  async theirs({ url, signature, inputs }) {
    const { loadAndCompile, loadLiteRt, Tensor } = await import('@litertjs/core');
    await loadLiteRt('/bench/node_modules/@litertjs/core/wasm/');
    const compiled = await loadAndCompile(url, { accelerator: 'wasm' });
    const model = signature ? compiled.signatures[signature] : compiled;
    const wanted = model.getInputDetails().map(({ name }, i) => {
      return inputs.find((input) => input.name === name) ?? inputs[i];
    });
    async function run() {
      const feeds = wanted.map(({ data, shape }) => new Tensor(data, shape));
      const results = await model.run(feeds);
      const arrays = results.map((y) => y.toTypedArray());
      for (const tensor of [...feeds, ...results]) tensor.delete();
      return arrays;
    }
    return { run, isAsync: true };
  },
};

const runners = {};

/** Milliseconds from nothing, the runtime's own download included, to the first result. */
globalThis.load = async (engine, request) => {
  const inputs = [];
  for (const { type, bytes, ...input } of request.inputs) {
    const buffer = Uint8Array.from(atob(bytes), (letter) => letter.charCodeAt(0)).buffer;
    inputs.push({ ...input, data: new globalThis[type](buffer) });
  }
  const start = performance.now();
  runners[engine] = await ENGINES[engine]({ ...request, inputs });
  await runners[engine].run();
  return performance.now() - start;
};

globalThis.raceBoth = () => race([runners.ours, runners.theirs], 30);
