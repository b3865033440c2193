// What it costs that forgetting is no leak: `tidy` against disposing by hand, and the longest call
// while a gigabyte is live.
import { createContext } from '../dist/index.js';
import { force } from './engines/tensorlet.js';
import { formatTime, race } from './timing.js';

const tl = await createContext({ threads: 1, defaultFloat: 'float32' });
const printRow = (name, ...cells) =>
  console.log(name.padEnd(40) + cells.map((cell) => cell.padStart(10)).join(''));

const STEPS = [
  (y) => y.add(1),
  (y) => y.mul(2),
  (y, x) => y.sub(x),
  (y) => y.abs(),
  (y, x) => y.mul(x),
  (y) => y.neg(),
];

function byHand(x) {
  let y = x;
  for (const step of STEPS) {
    const next = step(y, x);
    if (y !== x) y.dispose();
    y = next;
  }
  force(y).dispose();
}

const inTidy = (x) => tl.tidy(() => void force(STEPS.reduce((y, step) => step(y, x), x)));

printRow('Six ops on float32', 'by hand', 'tidy', 'ratio');
for (const size of [8, 1e3, 1e4, 1e5, 3e5, 1e6, 3e6, 1e7, 3e7]) {
  const x = tl.ones([size]);
  const [hand, tidy] = await race([{ run: () => byHand(x) }, { run: () => inTidy(x) }]);
  printRow(`${size} values`, formatTime(hand), formatTime(tidy), `${(tidy / hand).toFixed(2)}x`);
  x.dispose();
}

const live = Array.from({ length: 25 }, () => tl.ones([1e7]));
const times = [];
for (let round = 0; round < 8; round++) {
  for (const x of live) {
    const start = performance.now();
    x.sum();
    times.push(performance.now() - start);
  }
}
times.sort((a, b) => a - b);
printRow('\nSums of 25 live tensors of 40 MB', 'median', 'longest');
printRow('', formatTime(times[times.length >> 1]), formatTime(times.at(-1)));
