// Streamed filters beside hand-written loops that keep their own history. Each push gives a new
// result. A stream is timed from tensor to tensor, and from typed array to typed array.
import { createContext } from '../dist/index.js';
import { agree } from './data.js';
import { cascadeFrames, filterFrames } from './loops/filters.js';
import { formatTime, geometricMean, race } from './timing.js';

const tl = await createContext({ threads: 1 });
const { butter, convolve, firwin, resamplePoly, sosfilt } = tl.signal;

/** Keeps the frames that later windows need, after `before` frames of zeros. */
function windowed(weights, down, before) {
  return (channels, rows) => {
    const held = new Float32Array((weights.length + rows) * channels);
    let frames = before;
    return (chunk) => {
      held.set(chunk, frames * channels);
      frames += rows;
      const count = Math.max(Math.floor((frames - weights.length) / down) + 1, 0);
      const out = filterFrames(held, channels, count, down, weights);
      held.copyWithin(0, count * down * channels, frames * channels);
      frames -= count * down;
      return out;
    };
  };
}

const recursive = (sos) => (channels) => {
  const state = new Float64Array((sos.length / 3) * channels);
  return (chunk) => cascadeFrames(chunk, channels, sos, state);
};

const taps = firwin(63, 0.2).array();
const antiAliasing = firwin(61, 1 / 3, { window: ['kaiser', 5] }).data();
const FILTERS = {
  'convolve 63 taps': [
    (x) => convolve(x, taps, { axis: 0 }),
    windowed(Float64Array.from(taps), 1, 62),
  ],
  'resamplePoly 1/3': [(x) => resamplePoly(x, 1, 3, { axis: 0 }), windowed(antiAliasing, 3, 30)],
};
for (const order of [2, 8]) {
  const sos = butter(order, 0.1);
  FILTERS[`sosfilt order ${order}`] = [(x) => sosfilt(sos, x, { axis: 0 }), recursive(sos.data())];
}

async function timePushes(filter, byHand, channels, rows) {
  const frame = channels > 1 ? [channels] : [];
  const graph = tl.trace(({ x }) => ({ y: filter(x) }), {
    x: { dtype: 'float32', shape: ['T', ...frame] },
  });
  const stream = graph.stream({ axes: { x: 0 } });
  const values = Float32Array.from({ length: rows * channels }, Math.random);
  const x = tl.tensor(values, [rows, ...frame]);
  const loop = byHand(channels, rows);
  const roundTrip = () =>
    tl.tidy(() => stream.push({ x: channels > 1 ? tl.tensor(values, x.shape) : values }).y.data());
  for (let push = 0; push < 8; push++) {
    if (!agree(roundTrip(), loop(values))) throw new Error('the loop gives another result');
  }
  const runs = [() => stream.push({ x }).y.dispose(), roundTrip, () => loop(values)];
  return race(runs.map((run) => ({ run })));
}

const printRow = (name, ...cells) =>
  console.log(name.padEnd(42) + cells.map((it) => it.padStart(12)).join(''));
const asRatio = (ratio) => `${ratio.toFixed(2)}x`;

printRow('A push', 'tensors', 'arrays', 'JS loop', 'by tensors', 'by arrays');
const ratios = [];
for (const [name, [filter, byHand]] of Object.entries(FILTERS)) {
  for (const [channels, rows] of [
    [1, 16],
    [1, 128],
    [64, 16],
  ]) {
    const times = await timePushes(filter, byHand, channels, rows);
    ratios.push([times[2] / times[0], times[2] / times[1]]);
    printRow(
      `${name}, ${rows} rows of ${channels}`,
      ...times.map(formatTime),
      ...ratios.at(-1).map(asRatio),
    );
  }
}
const means = [0, 1].map((i) => geometricMean(ratios.map((it) => it[i])));
printRow('Geometric mean', '', '', '', ...means.map(asRatio));
