// Times linear algebra beside numpy-ts, jax-js and ml-matrix, one thread each.
//   --filter REGEX   only the cases whose names match
//   --alone          without the peers
//   --patience S     leaves out a peer that would take more than S seconds a run; 3 by default
// A peer first runs on a small problem of the same form, from which its time is foretold.
import { parseArgs } from 'node:util';
import { agree, randomFrom, sizeOf } from '../data.js';
import { heading, row } from '../report.js';
import { geometricMean, race } from '../timing.js';
import { CASES, matricesOf } from './cases.js';
import { ENGINES, tl } from './engines.js';

const { values: options } = parseArgs({
  options: {
    filter: { type: 'string', default: '' },
    alone: { type: 'boolean' },
    patience: { type: 'string', default: '3' },
  },
});
const engines = options.alone ? ENGINES.slice(0, 1) : ENGINES;
/** A run that is longer than this is timed just once. */
const LONG_MS = 150;

function inputsOf(testCase, shape) {
  const random = randomFrom(1);
  const a = matricesOf({ ...testCase, shape }, random);
  const sides = { dtype: testCase.dtype, shape: [...shape.slice(0, -1), 1] };
  return testCase.sides ? [a, matricesOf(sides, random)] : [a];
}

function sizesOf(values, { sorts }) {
  const sizes = Float64Array.from(values, Math.abs);
  return sorts ? sizes.sort().filter(Boolean) : sizes;
}

async function enter(engine, testCase, arrays) {
  const runner = await engine.prepare(testCase, arrays);
  if (!runner) return;
  const start = performance.now();
  const result = await runner.result();
  return { ...runner, name: engine.name, first: performance.now() - start, result };
}

/** The same form with less work: a shorter batch, or shorter sides. */
function shrunk(shape, by) {
  if (shape.length > 2) return [Math.ceil(shape[0] / by), ...shape.slice(1)];
  return shape.map((side) => Math.ceil(side / Math.cbrt(by)));
}

/** Whether the peer would finish in time, going by problems that grow eightfold. */
async function isWorthWaitingFor(engine, testCase) {
  for (let by = 8 ** 8; by > 1; by /= 8) {
    const shape = shrunk(testCase.shape, by);
    if (sizeOf(shape) < 100) continue;
    const entrant = await enter(engine, testCase, inputsOf(testCase, shape));
    if (!entrant) return true;
    const start = performance.now();
    await entrant.run();
    const time = performance.now() - start;
    entrant.dispose();
    if (time > 20 && time * by > 1000 * Number(options.patience)) return false;
  }
  return true;
}

async function timeOnce(entrant) {
  if (entrant.first > 10 * LONG_MS) return entrant.first;
  const start = performance.now();
  await entrant.run();
  return Math.min(entrant.first, performance.now() - start);
}

async function compare(testCase) {
  const arrays = inputsOf(testCase, testCase.shape);
  const [entrants, notes, times] = [[], [], {}];
  for (const engine of engines) {
    try {
      if (entrants.length && !(await isWorthWaitingFor(engine, testCase))) continue;
      const entrant = await enter(engine, testCase, arrays);
      if (!entrant) continue;
      const [own, ours] = [entrant, entrants[0] ?? entrant].map((it) =>
        sizesOf(it.result, testCase),
      );
      if (agree(ours, own, 0.01)) entrants.push(entrant);
      else {
        notes.push(`${engine.name} disagrees`);
        entrant.dispose();
      }
    } catch (error) {
      if (engine === engines[0]) throw error;
      await engine.recover?.();
      notes.push(`${engine.name} fails: ${error.message.slice(0, 60)}`);
    }
  }
  const quick = entrants.filter(({ first }) => first < LONG_MS);
  for (const [i, time] of (await race(quick, 3)).entries()) times[quick[i].name] = time;
  for (const entrant of entrants) {
    times[entrant.name] ??= await timeOnce(entrant);
    entrant.dispose();
  }
  const [own, ...others] = entrants.map(({ name }) => times[name]);
  return { times, notes, ratio: others.length ? Math.min(...others) / own : undefined };
}

/** The case's rate as a share of that of matMul on matrices of its size. */
async function shareOfMatMul(testCase, time) {
  const n = testCase.shape[0];
  if (!testCase.flops || n !== 1000) return;
  const a = tl.tensor(inputsOf(testCase, [n, n])[0].data, [n, n]);
  const [product] = await race([{ run: () => tl.matMul(a, a).dispose() }], 2);
  a.dispose();
  return testCase.flops(n) / time / ((2 * n ** 3) / product);
}

const names = engines.map(({ name }) => name);
console.log(heading(names).replace(' of limit', 'of matMul'));
const wanted = new RegExp(options.filter);
const rated = [];
for (const testCase of CASES.filter(({ name }) => wanted.test(name))) {
  const result = { name: testCase.name, ...(await compare(testCase)) };
  console.log(
    row(names, { ...result, share: await shareOfMatMul(testCase, result.times[names[0]]) }),
  );
  if (result.ratio) rated.push(result);
}
if (rated.length) {
  const ratios = rated.map(({ ratio }) => ratio);
  const closest = rated[ratios.indexOf(Math.min(...ratios))];
  console.log(
    `\nGeometric mean ${geometricMean(ratios).toFixed(1)}x over the ${rated.length} cases that a peer finished;`,
    `the closest is ${closest.name}, at ${closest.ratio.toFixed(2)}x.`,
  );
}
