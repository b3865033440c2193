// Times an .onnx beside onnxruntime-web, on one thread, with typed arrays in and out of both.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { serialize } from 'node:v8';
import { checkResults } from '../../tests/graphs/cases.js';
import { race } from '../timing.js';
import { ENGINES } from './onnxruntime-engines.js';

const COLD_START = fileURLToPath(new URL('onnxruntime-start.js', import.meta.url));

/** In a process of its own, which has compiled nothing yet. */
const timeFirstResult = (engine, path, arrays) =>
  Number(
    execFileSync(process.execPath, [COLD_START], { input: serialize({ engine, path, arrays }) }),
  );

export function start() {
  async function compare(testCase, feeds, { tl, expected }) {
    const { path } = testCase;
    const arrays = Object.entries(feeds).map(([name, x]) => ({
      name,
      dtype: x.dtype,
      shape: x.shape,
      data: x.data(),
    }));
    const [ours, theirs] = [await ENGINES.ours(path, arrays), await ENGINES.theirs(path, arrays)];
    try {
      const results = Object.entries(await theirs.run()).map(([name, y]) => [
        name,
        tl.tensor(y.data, y.dims, y.type),
      ]);
      checkResults(Object.fromEntries(results), expected, testCase, 'onnxruntime-web');
      const runs = await race([ours, theirs], 12);
      return {
        runs,
        loads: Object.keys(ENGINES).map((engine) => timeFirstResult(engine, path, arrays)),
      };
    } finally {
      ours.close();
      await theirs.close();
    }
  }
  return { compare };
}
