// The first call in a fresh process, against the steady time of the same call. It pays for code that
// is not yet optimised, and for pages that the system has yet to supply; one column leaves those out.
import { execFileSync } from 'node:child_process';
import { formatTime } from './timing.js';

const ROUNDS = 2;
/** The shape and dtype of `x`, and the work. */
const CASES = {
  sort: [[4000037], 'float64', 'x.sort()'],
  'argSort float32': [[3000017], 'float32', 'x.argSort()'],
  matMul: [[1001, 1001], 'float32', 'x.matMul(x)'],
  conv2d: [
    [1, 161, 161, 64],
    'float32',
    'tl.conv2d(x, tl.ones([3, 3, 64, 64], x.dtype), 1, "same")',
  ],
  sin: [[12000017], 'float64', 'x.sin()'],
  pow: [[8000009], 'float32', 'x.pow(x)'],
  softmax: [[12007, 997], 'float64', 'x.softmax()'],
  rfft: [[1 << 22], 'float64', 'tl.rfft(x)'],
  rollingMedian: [[1000003], 'float64', 'x.rollingMedian(101)'],
  rollingStd: [[16000057], 'float64', 'x.rollingStd(101)'],
  sosfilt: [[12000017], 'float64', 'tl.signal.sosfilt(tl.signal.butter(8, 0.1), x)'],
  median: [[20000003], 'float64', 'x.median()'],
  unique: [[1000003], 'float64', 'tl.unique(x).values'],
  solve: [[1001, 1001], 'float64', 'tl.linalg.solve(x, x.at(":", ":1"))'],
  svd: [[301, 301], 'float64', 'tl.linalg.svd(x).s'],
};

function timesOf([shape, dtype, work], touchedBytes) {
  const source = `const { createContext } = await import('../dist/index.js');
    const tl = await createContext({ threads: 1 });
    const x = tl.buffer([${shape}], '${dtype}');
    x.borrow((view) => { for (let i = 0; i < view.length; i++) view[i] = Math.random(); });
    const time = (x) => {
      const start = performance.now();
      tl.tidy(() => (${work}).borrow(() => {}));
      return performance.now() - start;
    };
    const input = x.freeze();
    const room = tl.buffer([${touchedBytes}], 'uint8');
    room.borrow((view) => view.fill(1));
    room.dispose();
    const [first, ...later] = [1, 2, 3].map(() => time(input));
    const { heapBytes, bytes } = tl.memory();
    console.log(JSON.stringify({ first, steady: Math.min(...later), used: heapBytes - bytes }));`;
  const options = { cwd: new URL('.', import.meta.url) };
  return JSON.parse(
    execFileSync(process.execPath, ['--input-type=module', '--eval', source], options),
  );
}

const best = (rounds, key) => Math.min(...rounds.map((times) => times[key]));

console.log(`${''.padEnd(18)}    steady     first  touched pages`);
for (const [name, testCase] of Object.entries(CASES)) {
  if (!new RegExp(process.argv[2] ?? '').test(name)) continue;
  const fresh = Array.from({ length: ROUNDS }, () => timesOf(testCase, 0));
  const touched = fresh.map(({ used }) => timesOf(testCase, used));
  const steady = best([...fresh, ...touched], 'steady');
  const ratios = [fresh, touched].map(
    (rounds) => `${(best(rounds, 'first') / steady).toFixed(2)}x`,
  );
  const cells = [formatTime(steady), ...ratios];
  console.log(name.padEnd(18) + cells.map((cell) => cell.padStart(10)).join(''));
}
