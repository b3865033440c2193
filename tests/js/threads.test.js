import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { createContext } from 'tensorlet';
import { assertFails, runtimeOf, withoutLeaks } from './support/context.js';
import { runScript } from './support/script.js';

const noise = (tl, shape, dtype = 'float32') => tl.randomNormal(shape, 0, 1, dtype, 7);

/** Large enough to be shared out, with sizes that no tile divides. */
const WORK = {
  matMul: (tl) => noise(tl, [301, 257]).matMul(noise(tl, [257, 203])),
  matVec: (tl) => noise(tl, [1, 1001], 'float64').matMul(noise(tl, [1001, 777], 'float64')),
  conv: (tl) => noise(tl, [1, 45, 51, 33]).conv2d(noise(tl, [3, 3, 33, 35]), 1, 'same'),
  stem: (tl) => noise(tl, [2, 131, 97, 3]).conv2d(noise(tl, [5, 5, 3, 9]), 2, 'same'),
  depthwise: (tl) =>
    noise(tl, [1, 71, 83, 37]).depthwiseConv2d(noise(tl, [3, 3, 37, 1]), 1, 'same'),
  blur: (tl) => noise(tl, [2, 131, 197, 3]).depthwiseConv2d(noise(tl, [5, 5, 3, 1]), 1, 'same'),
  pool: (tl) => noise(tl, [1, 171, 83, 37]).avgPool(3, 2, 'same'),
  longPool: (tl) => noise(tl, [1, 171, 283, 19]).avgPool([30, 70], 1, 'same'),
  poolIndices: (tl) => noise(tl, [1, 171, 83, 37]).maxPoolWithArgmax(3, 2, 'same').indexes,
  conv3d: (tl) => noise(tl, [1, 7, 25, 31, 9]).conv3d(noise(tl, [3, 3, 3, 9, 19]), 1, 'same'),
  dilation: (tl) => noise(tl, [1, 171, 283, 3]).dilation2d(noise(tl, [3, 5, 3]), 1, 'same'),
  response: (tl) => noise(tl, [1, 71, 83, 37]).localResponseNormalization(2, 1, 0.1, 0.75),
  bicubic: (tl) => noise(tl, [2, 201, 103, 3]).resizeBicubic([411, 307]),
  warp: (tl) =>
    tl.image.transform(noise(tl, [1, 301, 303, 3]), [[1, 0.3, 5, -0.3, 1, 9, 0, 0]], 'bilinear'),
  truncated: (tl) => tl.truncatedNormal([200001], 0, 1, 'float32', 7),
  gamma: (tl) => tl.randomGamma([50001], 0.7, 1, 'float64', 7),
  maps: (tl) => noise(tl, [70001, 3]).mul([1, 2, 3]).tanh().cast('float16'),
  sum: (tl) => noise(tl, [1000003]).sum(),
  columns: (tl) => noise(tl, [3001, 333]).mean(0),
  softmax: (tl) => noise(tl, [3001, 133]).softmax(),
  sort: (tl) => noise(tl, [301, 1333]).sort(),
  transpose: (tl) => noise(tl, [1001, 777]).transpose(),
  fill: (tl) => tl.zeros([3000001], 'int16'),
  fft: (tl) => tl.spectral.rfft(noise(tl, [301, 1000])),
  resize: (tl) => tl.image.resizeBilinear(noise(tl, [1, 201, 303, 3]), [411, 507]),
  rolling: (tl) => noise(tl, [5001, 67]).rollingStd(50),
};

const bitsOf = (tl, work) => tl.tidy(() => Buffer.from(work(tl).data().buffer));

/** Gives a context whose workers have had time to start. */
async function warmContext(threads) {
  const tl = await createContext({ threads });
  tl.tidy(() => void tl.ones([500, 500], 'float32').matMul(tl.ones([500, 500], 'float32')));
  await setTimeout(300);
  assert.equal(tl.features.threads, threads);
  return tl;
}

test('results have the same bits on any number of threads, while memory grows', async () => {
  const alone = await createContext({ threads: 1 });
  const expected = Object.values(WORK).map((work) => bitsOf(alone, work));
  for (const threads of [2, 3, 5]) {
    const tl = await warmContext(threads);
    withoutLeaks(tl, () => {
      for (const [i, [name, work]] of Object.entries(WORK).entries()) {
        // Takes the free space, so that the next results lie in new pages.
        tl.zeros([3 << 20], 'uint8');
        assert.ok(bitsOf(tl, work).equals(expected[i]), `${name} on ${threads} threads`);
      }
    });
    tl.dispose();
  }
});

test('workers start at the first large op, sleep when idle, and end with the context', () => {
  const { counts, idleShare } = runScript(`
    const { setTimeout } = await import('node:timers/promises');
    let alive = 0;
    process.on('worker', (worker) => alive++ + worker.on('exit', () => alive--));
    const counts = [];
    const count = async () => counts.push(await setTimeout(500).then(() => alive));
    const tl = await createContext({ threads: 3 });
    for (let i = 0; i < 1000; i++) tl.add([1, 2], i).dispose();
    await count();
    tl.ones([500, 500]).matMul(tl.ones([500, 500]));
    await count();
    await setTimeout(1000);
    const before = process.cpuUsage();
    await setTimeout(1000);
    const idleShare = process.cpuUsage(before).user / 1e6;
    tl.dispose();
    for (let waits = 0; alive && waits < 300; waits++) await setTimeout(100);
    await count();
    report({ counts, idleShare });`);
  assert.deepEqual(counts, [0, 2, 0]);
  assert.ok(idleShare < 0.25, `idle workers used ${idleShare} of a core`);
});

test('without shared memory or workers, everything runs on one thread', () => {
  const work = `
    const tl = await createContext({ threads: 4 });
    const sum = tl.ones([500, 500]).matMul(tl.ones([500, 500])).max().item();
    report({ sum, threads: tl.features.threads });`;
  const noSharedMemory = `WebAssembly.Memory = class extends WebAssembly.Memory {
    constructor(options) { if (options.shared) throw new RangeError('refused'); super(options); }
  };`;
  const noWorkers = `process.getBuiltinModule('worker_threads').Worker = class {
    constructor() { throw new Error('refused'); }
  };`;
  for (const prelude of [noSharedMemory, noWorkers]) {
    assert.deepEqual(runScript(work, prelude), { sum: 500, threads: 1 });
  }
});

test('a worker that dies gives an error, not a hang', async () => {
  const tl = await createContext({ threads: 2 });
  const { pool } = runtimeOf(tl);
  const start = pool.start.bind(pool);
  // A stack below address 0 makes the worker trap in its first task.
  pool.start = (order) => start(order, 16, 0);
  const x = tl.ones([400, 400], 'float32');
  const multiply = () => tl.tidy(() => assert.equal(x.matMul(x).min().item(), 400));
  assertFails(
    () => {
      for (let i = 0; i < 20_000; i++) multiply();
    },
    'DATA_LOSS',
    /worker/,
  );
  multiply();
  tl.dispose();
});
