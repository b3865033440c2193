// make bench WIDE=1: the dense cases with V8's wider vectors, beside the same without them. A flag
// holds for a whole process, so each side has its own, and they take turns.
import { fork } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { parseArgs } from 'node:util';
import { generate, randomFrom } from './data.js';
import { start } from './engines/tensorlet.js';
import { allCases } from './suite.js';
import { formatTime, geometricMean, race } from './timing.js';

const TURNS = 3;

const { values: options } = parseArgs({
  options: { filter: { type: 'string', default: '' }, seed: { type: 'string' } },
});
const wanted = new RegExp(options.filter, 'i');
const cases = (await allCases(options.seed)).filter(
  ({ family, name }) => family === 'dense' && wanted.test(name),
);

/** Answers the index of a case with its time, and a digest of its result. */
async function serve() {
  const engine = await start();
  process.on('message', async (index) => {
    const arrays = cases[index].inputs.map((spec) => generate(spec, randomFrom(1)));
    const runner = engine.prepare(cases[index], arrays);
    const [time] = await race([runner], 3);
    const digest = createHash('sha256').update(runner.roundTrip()).digest('hex');
    runner.dispose();
    process.send({ time, digest });
  });
  process.send('ready');
}

async function ask(side, index) {
  side.send(index);
  return (await once(side, 'message'))[0];
}

async function compareSides() {
  const sides = [[], ['--experimental-wasm-revectorize']].map((execArgv) =>
    fork(process.argv[1], process.argv.slice(2), { execArgv }),
  );
  await Promise.all(sides.map((side) => once(side, 'message')));
  console.log(`${''.padEnd(50)}  128 bits  256 bits     ratio`);
  const ratios = [];
  for (const [index, { name }] of cases.entries()) {
    const best = [Infinity, Infinity];
    const digests = new Set();
    for (let turn = 0; turn < 2 * TURNS; turn++) {
      const { time, digest } = await ask(sides[turn % 2], index);
      best[turn % 2] = Math.min(best[turn % 2], time);
      digests.add(digest);
    }
    ratios.push(best[0] / best[1]);
    const cells = [...best.map(formatTime), `${ratios.at(-1).toFixed(2)}x`];
    const note = digests.size > 1 ? '  FAILED: the results differ' : '';
    if (note) process.exitCode = 1;
    console.log(name.padEnd(50) + cells.map((cell) => cell.padStart(10)).join('') + note);
  }
  console.log(`Geometric mean: ${geometricMean(ratios).toFixed(2)}x`);
  for (const side of sides) side.disconnect();
}

await (process.send ? serve() : compareSides());
