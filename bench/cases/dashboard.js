// Where no peer has the function, the rival is the loop that a dashboard's author would write.
import { f32, f64, input, randomFrom } from '../data.js';

export const family = 'dashboard';

const WINDOW = 256;
const BINS = 100;
const PIXELS = 1500;
const MINUTE = 60000;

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

function rollingMaxLoop(a) {
  const [out, queue] = [new Float64Array(a.length), new Int32Array(a.length)];
  for (let i = 0, head = 0, tail = 0; i < a.length; i++) {
    while (tail > head && a[queue[tail - 1]] <= a[i]) tail--;
    queue[tail++] = i;
    if (queue[head] <= i - WINDOW) head++;
    out[i] = i < WINDOW - 1 ? Number.NaN : a[queue[head]];
  }
  return out;
}

function ewmLoop(a) {
  const out = new Float64Array(a.length);
  for (let i = 0, y = a[0]; i < a.length; i++) out[i] = y = 0.1 * a[i] + 0.9 * y;
  return out;
}

function fillForwardLoop(a) {
  const out = new Float64Array(a.length);
  for (let i = 0, y = Number.NaN; i < a.length; i++) out[i] = y = Number.isNaN(a[i]) ? y : a[i];
  return out;
}

function varianceLoop(a) {
  let [sum, squares] = [0, 0];
  for (let i = 0; i < a.length; i++) sum += a[i];
  for (let i = 0, mean = sum / a.length; i < a.length; i++) squares += (a[i] - mean) ** 2;
  return [squares / a.length];
}

function nanMeanLoop(a) {
  let [sum, count] = [0, 0];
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
    let [low, high] = [Infinity, -Infinity];
    for (const end = Math.floor(((b + 1) * a.length) / PIXELS); i < end; i++) {
      if (a[i] < low) low = a[i];
      if (a[i] > high) high = a[i];
    }
    least[b] = low;
    most[b] = high;
  }
  return most;
}

function resampleLoop(a, times) {
  const first = Math.floor(times[0] / MINUTE);
  const sums = new Float64Array(Math.floor(times.at(-1) / MINUTE) - first + 1);
  const counts = new Int32Array(sums.length);
  for (let i = 0; i < a.length; i++) {
    const bucket = Math.floor(times[i] / MINUTE) - first;
    sums[bucket] += a[i];
    counts[bucket]++;
  }
  return sums.map((sum, bucket) => sum / counts[bucket]);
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

export function cases(size) {
  const [n, frames] = [size(500003), size(8009)];
  const made = (length, valueAt) =>
    input('float64', [length], { data: Float64Array.from({ length }, (_, i) => valueAt(i)) });
  const random = randomFrom(n);
  const gappy = made(n, () => (random() < 0.05 ? Number.NaN : random()));
  const times = made(n, (i) => 1.7e12 + 500 * i);
  const knots = made(frames, (i) => 1.7e12 + (500 * n * i) / (frames - 1));
  const on = (name, inputs, tl, loop, rest) => ({
    name: `${name} [${inputs[0].shape}]`,
    inputs,
    tl,
    loop,
    ...rest,
  });
  return [
    on('rollingMean', [f64(n)], (tl, a) => tl.rollingMean(a, WINDOW), rollingMeanLoop),
    on('rollingMax', [f64(n)], (tl, a) => tl.rollingMax(a, WINDOW), rollingMaxLoop),
    on(
      'rollingMean',
      [f32(frames, 64)],
      (tl, a) => tl.rollingMean(a, WINDOW),
      (a) => rollingLoop(a, 64, false),
    ),
    on(
      'rollingStd',
      [f32(frames, 64)],
      (tl, a) => tl.rollingStd(a, WINDOW),
      (a) => rollingLoop(a, 64, true),
    ),
    on('ewm', [f64(n)], (tl, a) => tl.ewm(a, 0.1), ewmLoop),
    on('fillForward', [gappy], (tl, a) => tl.fillForward(a), fillForwardLoop),
    on('variance', [f64(n)], (tl, a) => tl.variance(a), varianceLoop, {
      np: (np, a) => np.variance(a),
    }),
    on('nanMean', [gappy], (tl, a) => tl.nanMean(a), nanMeanLoop, { np: (np, a) => np.nanmean(a) }),
    on('median', [f64(n)], (tl, a) => tl.median(a), undefined, { np: (np, a) => np.median(a) }),
    on('histogram', [f64(n)], (tl, a) => tl.histogram(a, BINS, [-1, 1]).counts, histogramLoop, {
      tidy: true,
    }),
    on('downsampleMinMax', [f64(n)], (tl, a) => tl.downsampleMinMax(a, PIXELS).max, envelopeLoop, {
      tidy: true,
    }),
    on('resample', [f64(n), times], (tl, a, b) => tl.resample(a, b, MINUTE), resampleLoop),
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
