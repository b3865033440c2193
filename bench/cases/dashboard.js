// Where no peer has the function, the rival is the loop that a dashboard's author would write.
import { f32, f64, input, randomFrom } from '../data.js';
import * as loops from '../series/loops.js';
import { arrivalTimes, WALKS } from '../series/walks.js';

export const family = 'dashboard';

const { WINDOW, MINUTE } = loops;
const BINS = 100;
const PIXELS = 1500;

function rollingLoop(a, channels, withSpread) {
  const out = new a.constructor(a.length);
  const [sums, squares] = [new Float64Array(channels), new Float64Array(channels)];
  for (let t = 0, i = 0; i < a.length; t++) {
    for (let c = 0; c < channels; c++, i++) {
      const old = t < WINDOW ? 0 : a[i - WINDOW * channels];
      sums[c] += a[i] - old;
      let result = sums[c] / WINDOW;
      if (withSpread) {
        squares[c] += a[i] * a[i] - old * old;
        result = Math.sqrt(squares[c] / WINDOW - result * result);
      }
      out[i] = t < WINDOW - 1 ? Number.NaN : result;
    }
  }
  return out;
}

function rollingMeanLoop(a) {
  const out = new Float64Array(a.length);
  for (let i = 0, sum = 0; i < a.length; i++) {
    sum += i < WINDOW ? a[i] : a[i] - a[i - WINDOW];
    out[i] = i < WINDOW - 1 ? Number.NaN : sum / WINDOW;
  }
  return out;
}

function fillForwardLoop(a) {
  const out = new Float64Array(a.length);
  for (let i = 0, y = a[0]; i < a.length; i++) {
    if (!Number.isNaN(a[i])) y = a[i];
    out[i] = y;
  }
  return out;
}

function varianceLoop(a) {
  let sum = 0;
  let squares = 0;
  for (let i = 0; i < a.length; i++) sum += a[i];
  for (let i = 0, mean = sum / a.length; i < a.length; i++) squares += (a[i] - mean) ** 2;
  return [squares / a.length];
}

function nanMeanLoop(a) {
  let sum = 0;
  let count = 0;
  for (let i = 0; i < a.length; i++) {
    if (Number.isNaN(a[i])) continue;
    sum += a[i];
    count++;
  }
  return [sum / count];
}

function histogramLoop(a) {
  const counts = new Int32Array(BINS);
  for (let i = 0; i < a.length; i++) {
    if (a[i] >= -1 && a[i] <= 1) counts[Math.min(Math.floor((a[i] + 1) * (BINS / 2)), BINS - 1)]++;
  }
  return counts;
}

function envelopeLoop(a) {
  const [least, most] = [new Float64Array(PIXELS), new Float64Array(PIXELS)];
  for (let b = 0, i = 0; b < PIXELS; b++) {
    let low = Infinity;
    let high = -Infinity;
    for (const end = Math.floor(((b + 1) * a.length) / PIXELS); i < end; i++) {
      if (a[i] < low) low = a[i];
      if (a[i] > high) high = a[i];
    }
    least[b] = low;
    most[b] = high;
  }
  return most;
}

function interpLoop(x, xp, fp) {
  const out = new Float64Array(x.length);
  for (let i = 0, j = 0; i < x.length; i++) {
    while (j < xp.length - 2 && xp[j + 1] <= x[i]) j++;
    out[i] = fp[j] + ((fp[j + 1] - fp[j]) / (xp[j + 1] - xp[j])) * (x[i] - xp[j]);
  }
  return out;
}

function segmentLoop(a, ids) {
  const sums = new Float64Array(BINS);
  for (let i = 0; i < a.length; i++) sums[ids[i]] += a[i];
  return sums;
}

function fillLinearLoop(a) {
  const out = a.slice();
  for (let i = 0, last = -1; i < a.length; i++) {
    if (Number.isNaN(a[i])) continue;
    for (let j = last + 1; last >= 0 && j < i; j++) {
      out[j] = a[last] + ((a[i] - a[last]) * (j - last)) / (i - last);
    }
    last = i;
  }
  return out;
}

function shiftLoop(a) {
  const out = new Float64Array(a.length).fill(Number.NaN, 0, 1);
  out.set(a.subarray(0, -1), 1);
  return out;
}

function gridLoop(x, y) {
  const counts = new Int32Array(BINS * BINS);
  const binOf = (value) => Math.min(Math.floor((value + 1) * (BINS / 2)), BINS - 1);
  for (let i = 0; i < x.length; i++) {
    if (Math.abs(x[i]) <= 1 && Math.abs(y[i]) <= 1) counts[binOf(x[i]) * BINS + binOf(y[i])]++;
  }
  return counts;
}

const on = (name, inputs, tl, loop, rest) => ({
  name: `${name} [${inputs[0].shape}]`,
  inputs,
  tl,
  loop,
  ...rest,
});

const rollUp = (how) => (aq, x, key) => {
  const table = aq.table({ x, key });
  return () =>
    table
      .groupby('key')
      .rollup({ y: aq.op[how]('x') })
      .orderby('key')
      .array('y');
};

/** The cases that run on one column and on many. */
function columnCases(rows, columns) {
  const x = columns > 1 ? f64(rows, columns) : f64(rows);
  const times = input('float64', [rows], { data: arrivalTimes(rows, randomFrom(rows)) });
  const keys = input('int32', [rows], { high: 200 });
  const walks = Object.entries(WALKS).map(([name, walk]) =>
    on(
      name,
      [x, x, times],
      (_, x, y, t) => walk.tl({ x, y, t }),
      // With the whole input at hand, a mean needs no ring.
      name === 'rollingMean' && columns === 1
        ? rollingMeanLoop
        : (x, y, t) => loops.byColumn(walk.loop, columns)({ x, y, t }),
    ),
  );
  return [
    ...walks,
    on(
      'resample',
      [x, times],
      (tl, a, b) => tl.resample(a, b, MINUTE),
      (a, b) => loops.resampleMean(a, b, columns),
    ),
    on(
      'groupBy mean',
      [x, keys],
      (tl, a, b) => tl.groupBy(b, a).values,
      (a, b) => loops.meanByIndex(a, b, keys.high, columns),
      { tidy: true, arquero: columns === 1 ? rollUp('mean') : undefined },
    ),
  ];
}

function groupCases(rows) {
  const random = randomFrom(rows);
  const cities = Array.from({ length: 200 }, (_, i) => `city number ${i}`);
  const names = Array.from({ length: rows }, () => cities[Math.floor(random() * cities.length)]);
  const inputs = [f64(rows), input('string', [rows], { data: names })];
  const loop = loops.meanByKey;
  const rest = { tidy: true, bytes: 12 * rows, arquero: rollUp('mean') };
  return [
    on('groupBy string', inputs, (tl, a, b) => tl.groupBy(b, a).values, loop, rest),
    on('groupBy JS strings', inputs, (tl, a) => tl.groupBy(names, a).values, loop, rest),
    on('groupBy median', inputs, (tl, a, b) => tl.groupBy(b, a, 'median').values, undefined, {
      ...rest,
      arquero: rollUp('median'),
    }),
  ];
}

export function cases(size) {
  const [n, frames] = [size(500003), size(8009)];
  const made = (length, valueAt) =>
    input('float64', [length], { data: Float64Array.from({ length }, (_, i) => valueAt(i)) });
  const random = randomFrom(n);
  const gappy = made(n, () => (random() < 0.05 ? Number.NaN : random()));
  const times = made(n, (i) => 1.7e12 + 500 * i);
  const knots = made(frames, (i) => 1.7e12 + (500 * n * i) / (frames - 1));
  const range = [-1, 1];
  return [
    ...columnCases(n, 1),
    ...columnCases(frames, 64),
    ...groupCases(size(200003)),
    on(
      'float32 rollingMean',
      [f32(frames, 64)],
      (tl, a) => tl.rollingMean(a, WINDOW),
      (a) => rollingLoop(a, 64, false),
    ),
    on(
      'float32 rollingStd',
      [f32(frames, 64)],
      (tl, a) => tl.rollingStd(a, WINDOW),
      (a) => rollingLoop(a, 64, true),
    ),
    on(
      'rollingMean by even time',
      [f64(n), times],
      (_, x, t) => WALKS['rollingMean by time'].tl({ x, t }),
      (x, t) => loops.byColumn(loops.meanOverTime, 1)({ x, t }),
    ),
    on('shift', [f64(n)], (tl, a) => tl.shift(a), shiftLoop),
    on('fillLinear', [gappy], (tl, a) => tl.fillLinear(a), fillLinearLoop),
    on('fillForward', [gappy], (tl, a) => tl.fillForward(a), fillForwardLoop),
    on('variance', [f64(n)], (tl, a) => tl.variance(a), varianceLoop, {
      np: (np, a) => np.variance(a),
    }),
    on('nanMean', [gappy], (tl, a) => tl.nanMean(a), nanMeanLoop, { np: (np, a) => np.nanmean(a) }),
    on('median', [f64(n)], (tl, a) => tl.median(a), undefined, {
      np: (np, a) => np.median(a),
      ss: (ss, a) => ss.median(a),
    }),
    on('quartiles', [f64(n)], (tl, a) => tl.quantile(a, [0.25, 0.5, 0.75]), undefined, {
      ss: (ss, a) => ss.quantile(a, [0.25, 0.5, 0.75]),
    }),
    on(
      'nanCorrcoef',
      [{ ...gappy, shape: [16, n >> 4], data: gappy.data.slice(0, n & -16) }],
      (tl, a) => tl.nanCorrcoef(a),
      (a) => loops.nanCorrcoef(a, 16),
    ),
    on(
      'histogram2d',
      [f64(n), f64(n)],
      (tl, a, b) => tl.histogram2d(a, b, BINS, [range, range]).counts,
      gridLoop,
      { tidy: true },
    ),
    on(
      'lttb',
      [times, f64(n)],
      (tl, a, b) => tl.lttb(a, b, PIXELS),
      (a, b) => loops.lttb(a, b, PIXELS),
    ),
    on('histogram', [f64(n)], (tl, a) => tl.histogram(a, BINS, [-1, 1]).counts, histogramLoop, {
      tidy: true,
    }),
    on('downsampleMinMax', [f64(n)], (tl, a) => tl.downsampleMinMax(a, PIXELS).max, envelopeLoop, {
      tidy: true,
    }),
    on('interp', [times, knots, f64(frames)], (tl, a, b, c) => tl.interp(a, b, c), interpLoop),
    on(
      'unsortedSegmentSum',
      [f64(n), input('int32', [n])],
      (tl, a, b) => tl.unsortedSegmentSum(a, b, BINS),
      segmentLoop,
    ),
    on(
      'unique',
      [input('int32', [n], { high: 1000 })],
      (tl, a) => tl.unique(a).values,
      (a) => Int32Array.from(new Set(a)),
      { tidy: true },
    ),
  ];
}
