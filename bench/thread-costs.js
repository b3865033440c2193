// What the default threads cost where they cannot help, against `threads: 1`.

import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { createContext } from '../dist/index.js';
import { force } from './engines/tensorlet.js';
import { formatTime } from './timing.js';

const FRAME_MS = 1000 / 60;
const contexts = [await createContext({ threads: 1 }), await createContext()];

/** Each makes its inputs, and gives the work. */
const FRAMES = {
  'one product': (tl) => {
    const x = tl.randomUniform([361, 361], 0, 1, 'float32');
    return () => x.matMul(x);
  },
  'a dashboard': (tl) => {
    const x = tl.randomUniform([2003, 48], 0, 1, 'float64');
    return () => {
      const z = x.sub(x.rollingMean(50)).div(x.rollingStd(50));
      z.abs().greater(2).sum(0).data();
      z.tanh().max(1).array();
      return tl.rfft(x.transpose().at(':', ':1024')).abs().log();
    };
  },
  'ops between JS': (tl) => {
    const x = tl.randomUniform([100003], 0, 1, 'float32');
    return () => {
      for (let i = 0; i < 6; i++) {
        force(x.sin());
        for (const end = performance.now() + 0.17; performance.now() < end; );
      }
      return x;
    };
  },
};

const copying = (length) => (tl) => {
  const data = new Float32Array(length).fill(0.5);
  return () => {
    tl.tensor(data).mul(2).data();
    return tl.scalar(0);
  };
};

function runnersOf(prepare) {
  return contexts.map((tl) => {
    const work = prepare(tl);
    return () => tl.tidy(() => void force(work()));
  });
}

/** The mean time of a call, in turns, so that neither is spared a slow spell. */
async function meanTimes(runners, timeOne) {
  const totals = runners.map(() => 0);
  for (let round = -2; round < 8; round++) {
    for (const [i, run] of runners.entries()) {
      const time = await timeOne(run);
      if (round >= 0) totals[i] += time / 8;
    }
  }
  return totals;
}

async function cpuOfFrame(run) {
  const before = process.cpuUsage();
  for (let frame = 0; frame < 10; frame++) {
    const start = performance.now();
    run();
    await sleep(FRAME_MS - (performance.now() - start));
  }
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / 10;
}

function backToBack(run) {
  const start = performance.now();
  let count = 0;
  for (; performance.now() - start < 100; count++) run();
  return (performance.now() - start) / count;
}

async function table(title, cases, timeOne) {
  console.log(`${title.padEnd(30)}  1 thread   default  of 1 thread`);
  for (const [name, prepare] of Object.entries(cases)) {
    const runners = runnersOf(prepare);
    for (const run of runners) backToBack(run);
    const [one, many] = await meanTimes(runners, timeOne);
    const cells = [formatTime(one), formatTime(many), `${(many / one).toFixed(2)}x`];
    console.log(`  ${name}`.padEnd(30) + cells.map((cell) => cell.padStart(10)).join(''));
  }
}

await table('CPU time of a frame at 60 Hz', FRAMES, cpuOfFrame);
await table('Time, back to back', FRAMES, backToBack);
const lengths = [10007, 300007, 5000011];
const copies = Object.fromEntries(lengths.map((n) => [`${n} values`, copying(n)]));
await table('Time, copying in and out', copies, backToBack);
const hogs = Array.from(
  { length: availableParallelism() },
  () => new Worker('for (;;);', { eval: true }),
);
await table('Time, on busy cores', FRAMES, backToBack);
for (const hog of hogs) hog.terminate();
