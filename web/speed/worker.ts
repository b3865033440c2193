import { type Download, downloadsSince } from '../shell/downloads.js';
import { type Context, createSpeedContext } from './context.js';
import { KERNELS, type Kernel } from './kernels.js';

export type Report =
  | { name: string; loopMs: number; tensorMs: number }
  | { downloads: Download[] }
  | { done: true; error?: string };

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

function measure(tl: Context, { name, shape, prepare, loop }: Kernel): Report {
  const values = Float32Array.from({ length: shape[0] * shape[1] }, Math.random);
  const x = tl.tensor(values, shape);
  const tensors = prepare(tl);
  const expected = tl.tensor(loop(values, ...shape));
  const worst = tensors(x).flatten().sub(expected).abs().max().div(expected.max()).item() as number;
  if (!(worst < 1e-4)) throw new Error(`${name}: the two results differ`);
  return {
    name,
    loopMs: time(() => loop(values, ...shape)),
    // An elementwise result is computed only when it is read.
    tensorMs: time(() => tl.tidy(() => tensors(x).borrow(() => {}))),
  };
}

const report: (message: Report) => void = postMessage;

try {
  const tl = await createSpeedContext();
  report({ downloads: downloadsSince(0) });
  for (const kernel of KERNELS) report(tl.tidy(() => measure(tl, kernel)));
  report({ done: true });
} catch (error) {
  report({ done: true, error: (error as Error).message });
}
