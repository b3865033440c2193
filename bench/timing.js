// Times several runners side by side: batches are interleaved, and each keeps its best.
const WARM_UP_MS = 40;
const BATCH_MS = 4;
/** A runner this many times slower than the second fastest is not worth timing again. */
const HOPELESS = 12;

async function batch({ run, isAsync }, count) {
  const start = performance.now();
  if (isAsync) for (let i = 0; i < count; i++) await run();
  else for (let i = 0; i < count; i++) run();
  return (performance.now() - start) / count;
}

/** Runs long enough for the engine's optimising compiler, and gives the time of one run. */
async function warmUp(runner) {
  let best = Infinity;
  const start = performance.now();
  for (let count = 1, batches = 0; ; batches++) {
    const time = await batch(runner, count);
    if (time > 0) best = Math.min(best, time);
    const spent = performance.now() - start;
    if (best < Infinity && spent > WARM_UP_MS && (batches > 2 || spent > 10 * WARM_UP_MS))
      return best;
    if (time * count < BATCH_MS) count *= 2;
  }
}

/** Milliseconds a run, for each `{ run, isAsync, isYardstick }`. */
export async function race(runners, rounds = 7) {
  const best = [];
  for (const runner of runners) best.push(await warmUp(runner));
  for (let round = 0; round < rounds; round++) {
    const contenders = best.filter((_, i) => !runners[i].isYardstick);
    const [fastest, second = fastest] = contenders.sort((a, b) => a - b);
    for (const [i, runner] of runners.entries()) {
      if (round && best[i] > HOPELESS * second && best[i] > BATCH_MS) continue;
      best[i] = Math.min(best[i], await batch(runner, Math.ceil(BATCH_MS / best[i])));
    }
  }
  return best;
}

export const geometricMean = (values) =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

export function formatTime(ms) {
  if (ms === undefined) return '-';
  return ms < 1 ? `${(ms * 1000).toPrecision(3)} µs` : `${Number(ms.toPrecision(3))} ms`;
}
