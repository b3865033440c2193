// Runs for minutes, to show that memory levels off and that nothing drifts or wraps around.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { assertClose, usage } from '../js/support/context.js';
import { floats, randomTensor } from '../js/support/graphs.js';
import { seeded } from '../js/support/random.js';

const STAGES = 10;
const MiB = 2 ** 20;

/** Does `stage` ten times. The last half may take no more memory than the first did, or nearly. */
async function assertLevels(t, tl, stage) {
  const samples = [];
  for (let n = 0; n < STAGES; n++) {
    stage(n);
    // Finalizers run between tasks, and what they let go is freed by the next collection.
    for (let pass = 0; pass < 2; pass++) {
      gc();
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    samples.push({ wasm: tl.memory().heapBytes, js: heapUsed + arrayBuffers });
  }
  for (const kind of ['wasm', 'js']) {
    const sizes = samples.map((sample) => sample[kind] / MiB);
    const report = `${kind} MiB: ${sizes.map((size) => size.toFixed(1)).join(' ')}`;
    t.diagnostic(report);
    const [early, late] = [sizes.slice(0, STAGES / 2), sizes.slice(STAGES / 2)];
    assert.ok(Math.max(...late) <= 1.1 * Math.max(...early) + 1, report);
  }
}

test('100 million small ops, a tenth of them never disposed', async (t) => {
  const tl = await createContext({ threads: 1 });
  const one = tl.ones([4]);
  let count = tl.zeros([4]);
  const nineOps = () => count.add(one).neg().abs().mul(2).sub(one).add(one).div(2).floor().relu();
  await assertLevels(t, tl, () => {
    for (let i = 0; i < 1e6; i++) {
      const next = tl.tidy(nineOps);
      count.dispose();
      count = next;
      count.sum();
    }
  });
  assert.deepEqual(count.array(), Array(4).fill(1e7));
  tl.dispose();
});

test('10,000 runs with changing shapes', async (t) => {
  const tl = await createContext({ defaultFloat: 'float32' });
  const random = seeded(1);
  const [filter, weights] = [
    [3, 8, 16],
    [16, 4],
  ].map((shape) => randomTensor(tl, random, shape));
  const model = ({ x }) => ({
    y: tl.conv1d(x, filter, 2, 'same').relu().mean(1).matMul(weights).softmax(),
  });
  const before = usage(tl);
  const graph = tl.trace(model, { x: floats('N', 'T', 8) });
  const runOnce = () => {
    const x = randomTensor(tl, random, [random.integer(1, 8), random.integer(1, 1000), 8]);
    assertClose(graph.run({ x }).y.data(), model({ x }).y.data(), 1e-5);
  };
  await assertLevels(t, tl, () => {
    for (let i = 0; i < 1000; i++) tl.tidy(runOnce);
  });
  graph.dispose();
  assert.deepEqual(usage(tl), before);
  tl.dispose();
});

test('a stream past 2^32 frames', async (t) => {
  // Neither the window nor the stride divides the chunk, so each push meets them at a new phase.
  const [CHUNK, WINDOW, STRIDE] = [2 ** 16, 100, 7];
  const PUSHES = Math.ceil((1.01 * 2 ** 32) / CHUNK / STAGES);
  const tl = await createContext({ threads: 1 });
  const values = seeded(2)
    .floats(CHUNK)
    .map((noise) => 1000 + noise);
  const at = (frame) => values[frame % CHUNK];
  const graph = tl.trace(
    ({ x }) => ({
      mean: x.rollingMean(WINDOW),
      std: x.rollingStd(WINDOW),
      sampled: tl.stridedSlice(x, [0], [0], [STRIDE], 0, 1),
      overall: x.mean(0),
    }),
    { x: floats('T') },
  );
  const stream = graph.stream({ axes: { x: 0 } });
  const x = tl.tensor(values);
  const average = (list) => list.reduce((sum, value) => sum + value, 0) / list.length;
  let frames = 0;
  let samples = 0;

  function push(check) {
    const { mean, std, sampled } = stream.push({ x });
    frames += CHUNK;
    samples += sampled.size;
    if (!check) return;
    assert.equal(samples, Math.ceil(frames / STRIDE));
    assert.equal(sampled.data().at(-1), at((samples - 1) * STRIDE));
    // The first window of a chunk lies nearly all in the one before.
    for (const index of [0, CHUNK - 1]) {
      const window = Array.from({ length: WINDOW }, (_, k) => at(frames - CHUNK + index - k));
      const centre = average(window);
      const spread = Math.sqrt(average(window.map((value) => (value - centre) ** 2)));
      assertClose([mean.data()[index], std.data()[index]], [centre, spread], 0, 2 ** -23);
    }
  }

  await assertLevels(t, tl, () => {
    for (let i = 1; i <= PUSHES; i++) tl.tidy(() => push(i === PUSHES));
  });
  assert.ok(frames > 2 ** 32);
  assertClose(stream.flush().overall.data(), [average(values)], 0, 2 ** -23);
  tl.dispose();
});
