// Each engine, from importing it to a runner of one model on given arrays.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

async function ours(path, arrays) {
  const { createContext } = await import('../../dist/index.js');
  const tl = await createContext({ threads: 1 });
  const model = await tl.loadGraph(path);
  const run = () =>
    tl.tidy(() => {
      const feeds = {};
      for (const { name, dtype, shape, data } of arrays)
        feeds[name] = tl.tensor(data, shape, dtype);
      for (const result of Object.values(model.run(feeds))) result.data();
    });
  return { run, close: () => tl.dispose() };
}

async function theirs(path, arrays) {
  const ort = await import('onnxruntime-web');
  ort.env.wasm.numThreads = 1;
  const externalData = readdirSync(dirname(path))
    .filter((name) => name.endsWith('data'))
    .map((name) => ({ path: name, data: readFileSync(join(dirname(path), name)) }));
  const session = await ort.InferenceSession.create(readFileSync(path), {
    logSeverityLevel: 4,
    externalData,
  });
  const feeds = Object.fromEntries(
    arrays.map(({ name, dtype, shape, data }) => [name, new ort.Tensor(dtype, data, shape)]),
  );
  return { run: () => session.run(feeds), isAsync: true, close: () => session.release() };
}

export const ENGINES = { ours, theirs };
