import { type Context, createContext } from 'tensorlet';
import { KERNELS, type Kernel } from './kernels.js';

export type Report =
  { name: string; loopMs: number; tensorMs: number } | { done: true; error?: string };

/** The best of a few batches, each long enough for a coarse clock. */
function time(run: () => void): number {
  let best = Number.POSITIVE_INFINITY;
  for (let batch = 0; batch < 5; batch++) {
    const start = performance.now();
    let runs = 0;
    for (; performance.now() - start < 40; runs++) run();
    best = Math.min(best, (performance.now() - start) / runs);
  }
  return best;
}

function measure(tl: Context, { name, shape, tensors, loop }: Kernel): Report {
  const x = tl.randomUniform(shape, 0, 1, 'float32');
  const values = x.data() as Float32Array;
  const expected = tl.tensor(loop(values, ...shape));
  const worst = tensors(x).flatten().sub(expected).abs().max().div(expected.max()).item() as number;
  if (!(worst < 1e-4)) throw new Error(`${name}: the two results differ`);
  return {
    name,
    loopMs: time(() => loop(values, ...shape)),
    tensorMs: time(() => tensors(x).dispose()),
  };
}

const report: (message: Report) => void = postMessage;

try {
  const tl = await createContext({ threads: 1 });
  for (const kernel of KERNELS) report(tl.tidy(() => measure(tl, kernel)));
  report({ done: true });
} catch (error) {
  report({ done: true, error: (error as Error).message });
}
