// Rolling statistics on long and awkward series, whole and streamed.
import assert from 'node:assert/strict';
import { assertClose, assertFails, assertTensor, leakTest } from '../support/context.js';
import { seeded } from '../support/random.js';
import {
  assertStreams,
  correlation,
  covariance,
  quantile,
  streamOf,
  total,
  unevenTimes,
  withGaps,
} from './support.js';

const STATISTICS = {
  rollingSum: total,
  rollingMean: (x) => total(x) / x.length,
  rollingVariance: (x, _, ddof) => covariance(x, x, ddof),
  rollingStd: (x, _, ddof) => Math.sqrt(covariance(x, x, ddof)),
  rollingMin: (x) => Math.min(...x),
  rollingMax: (x) => Math.max(...x),
  rollingMedian: (x) => quantile(x, 0.5),
  rollingQuantile: (x) => quantile(x, 0.9),
  rollingCov: covariance,
  rollingCorr: correlation,
};
const NAMES = Object.keys(STATISTICS);
const isOfTwo = (name) => /Co/.test(name);

function roll(name, x, y, window, ...rest) {
  if (isOfTwo(name)) return x[name](y, window, ...rest);
  return name === 'rollingQuantile' ? x[name](window, 0.9, ...rest) : x[name](window, ...rest);
}

function holds(window, { center, times }, t, row) {
  if (!times)
    return Math.abs(t + (center ? (window - 1) >> 1 : 0) - (window - 1) / 2 - row) < window / 2;
  const end = times[t] + (center ? window / 2 : 0);
  return times[row] > end - window && times[row] <= end && (center || row <= t);
}

function windowByWindow(name, x, y, window, options) {
  const { minPeriods = options.times ? 1 : window, ddof } = options;
  const rows = [...x.keys()].filter((row) => !Number.isNaN(x[row] + (isOfTwo(name) ? y[row] : 0)));
  return x.map((_, t) => {
    const held = rows.filter((row) => holds(window, options, t, row));
    const [xs, ys] = [x, y].map((series) => held.map((row) => series[row]));
    return held.length < minPeriods ? Number.NaN : STATISTICS[name](xs, ys, ddof);
  });
}

const windowsFor = (times) => [
  [1, {}],
  [16, { ddof: 1 }],
  [7, { center: true }],
  [12, { center: true, minPeriods: 1, ddof: 1 }],
  [33, { minPeriods: 2 }],
  [600, {}],
  [600, { minPeriods: 5, center: true }],
  [25, { times }],
  [40, { times, center: true, minPeriods: 3 }],
];

leakTest('rolling statistics agree with each window on its own, in every layout', (tl) => {
  const random = seeded(1);
  for (const shape of [
    [1, 283, 1],
    [1, 80, 7],
    [5, 70, 1],
    [3, 70, 2],
  ]) {
    const size = shape[0] * shape[1] * shape[2];
    const [x, y] = [1e9, -3e8].map((at) => tl.tensor(withGaps(random, size, 0.02, at), shape));
    const seriesOf = (tensor) => tensor.transpose([0, 2, 1]).array().flat();
    const [xs, ys] = [x, y].map(seriesOf);
    for (const name of NAMES) {
      for (const [window, options] of windowsFor(unevenTimes(random, shape[1]))) {
        const want = xs.flatMap((it, i) => windowByWindow(name, it, ys[i], window, options));
        assertClose(seriesOf(roll(name, x, y, window, 1, options)).flat(), want, 1e-12, 1e-14);
      }
    }
  }
});

leakTest('a rolling quantile is right on trends, ties and long gaps', (tl) => {
  const random = seeded(5);
  const x = Array.from({ length: 900 }, (_, t) => {
    const phase = Math.floor(t / 150);
    return [t, -t, random.integer(0, 2), t % 50 < 40 ? NaN : t, 7, random.next()][phase];
  });
  for (const q of [0, 0.01, 0.5, 0.77, 1]) {
    const want = x.map((_, t) =>
      quantile(x.slice(Math.max(t - 99, 0), t + 1).filter(Number.isFinite), q),
    );
    assertClose(tl.rollingQuantile(x, 100, q, { minPeriods: 1 }).data(), want, 1e-12);
  }
  assertTensor(tl.rollingMedian([1, Infinity, -Infinity, 2], 3), [NaN, NaN, 1, 2]);
});

leakTest('a window forgets a NaN, an infinity or a spike bit for bit', (tl) => {
  const random = seeded(2);
  const [calm, y] = [0, 1].map(() => random.floats(400, Float64Array));
  for (const name of NAMES) {
    for (const options of [{}, { minPeriods: 3 }, { times: [...calm.keys()] }]) {
      const want = roll(name, tl.tensor(calm), y, 20, options).data();
      for (const shock of [Number.NaN, Infinity, -Infinity, 1e18]) {
        for (const at of [100, 111, 119]) {
          const got = roll(name, tl.tensor(calm.with(at, shock)), y, 20, options).data();
          assert.deepEqual(got.slice(at + 20), want.slice(at + 20));
          assert.deepEqual(got.slice(0, at), want.slice(0, at));
        }
      }
    }
  }
  assertTensor(tl.rollingStd([5, 0.1, 0.1, 0.1, 0.1], 3).slice(3), [0, 0]);
  for (const size of [2 ** 100, 2 ** -100]) {
    assertTensor(tl.rollingStd(Float32Array.of(size, -size), 2), [NaN, size]);
  }
  assertTensor(tl.rollingSum([1, Infinity, 1, 1], 2), [NaN, Infinity, Infinity, 2]);
});

leakTest('a correlation stays within 1 at any scale, and is NaN for a flat series', (tl) => {
  const x = tl.tensor(seeded(3).floats(300, Float64Array));
  for (const scale of [1e-120, 3, 1e120]) {
    const [a, b] = [x.mul(scale), x.mul(-0.7 * scale)];
    for (const r of [a.rollingCorr(b, 9).slice(8), a.ewmCorr(b, 0.1).slice(1)]) {
      assert.ok(r.min().item() >= -1 && r.max().item() < -1 + 1e-12);
    }
  }
  const flat = tl.fill([300], 1e9 + 0.1);
  for (const r of [x.rollingCorr(flat, 9), flat.rollingCorr(x, 9, { minPeriods: 2 })]) {
    assertTensor(r.isNaN().all(), true);
  }
  assertTensor(x.ewmCorr(flat, 0.3).isNaN().all(), true);
  assertTensor(tl.nanCorrcoef(x, flat).isNaN(), [
    [false, true],
    [true, true],
  ]);
});

leakTest('a window far longer than the data costs nothing, whole or streamed', (tl) => {
  const { heapBytes } = tl.memory();
  const x = tl.tensor([1, 3, 8]);
  assertTensor(x.rollingMean(1e15), [NaN, NaN, NaN]);
  assertTensor(x.rollingMean(1e15, { minPeriods: 1 }), [1, 2, 4]);
  assertTensor(x.rollingMedian(1e15, { minPeriods: 1, center: true }), [3, 3, 3]);
  const body = ({ x }) => ({
    full: x.rollingStd(1e15),
    centred: x.rollingMedian(1e15, { minPeriods: 1, center: true }),
    late: x.shift(1e15),
    early: x.shift(-1e15),
  });
  assertStreams(tl, seeded(1), body, { x });
  assert.ok(tl.memory().heapBytes < heapBytes + 2 ** 20);
});

leakTest('windows of time take dates, exact integers and fractions', (tl) => {
  const days = [1, 2, 4].map((day) => new Date(Date.UTC(2024, 0, day)));
  assertTensor(tl.rollingSum([1, 2, 4], 2 * 864e5, { times: days }), [1, 3, 4]);
  const nanoseconds = [0n, 1n, 2n].map((it) => it + 1_700_000_000_000_000_000n);
  assertTensor(tl.rollingSum([1, 2, 4], 2, { times: nanoseconds }), [1, 3, 6]);
  const tenths = tl.range(0, 200).mul(0.1);
  assertTensor(tl.ones([200]).rollingSum(1, { times: tenths }).slice(9).equal(10).all(), true);
  assertTensor(tl.rollingSum([1, 2, 4], Infinity, { times: days }), [1, 3, 7]);
  const fails = (window, times, message) =>
    assertFails(() => tl.rollingSum([1, 2], window, { times }), 'INVALID_ARGUMENT', message);
  fails(5, [3, 1], /must not go backwards, but times\[1\] is 2 before/);
  fails(5, [3, null], /times\[1\] is missing/);
  fails(5, [3n, -(2n ** 63n)], /times\[1\] is missing/);
  fails(5, [3], /\[1\]/);
  fails(0, [3, 4], /must be positive/);
});

leakTest('one series stretches to meet many', (tl) => {
  const many = [
    [1, 5],
    [2, 3],
  ];
  assertTensor(tl.rollingCorr(many, [[1], [4]], 2).slice(1), [[1, -1]]);
  assertFails(() => tl.rollingCorr(many, [1, 4], 2), 'INVALID_ARGUMENT');
});

leakTest('a stream gives the bits of the whole run, however it is cut', (tl) => {
  const random = seeded(4);
  for (const [shape, axis, dtype] of [
    [[260], 0, 'float64'],
    [[120, 5], 0, 'float32'],
    [[3, 120], 1, 'float64'],
    [[2, 4, 3], 1, 'float32'],
  ]) {
    const size = shape.reduce((product, dim) => product * dim);
    const [x, y] = [0, 1].map(() => tl.tensor(withGaps(random, size, 0.03), shape, dtype));
    const feeds = { x, y, t: tl.tensor(unevenTimes(random, shape[axis])) };
    for (const index of windowsFor().keys()) {
      const body = ({ x, y, t }) => {
        const [window, options] = windowsFor(t)[index];
        return Object.fromEntries(NAMES.map((it) => [it, roll(it, x, y, window, axis, options)]));
      };
      tl.tidy(() => assertStreams(tl, random, body, feeds, axis));
    }
  }
});

leakTest('evenly spaced times give the bits of a stream, up to a last uneven one', (tl) => {
  const random = seeded(6);
  const body = ({ x, t }) =>
    Object.fromEntries(NAMES.map((it) => [it, roll(it, x, x.square(), 9, { times: t })]));
  for (const length of [5, 6, 7, 200, 201]) {
    for (const late of [0, 3]) {
      const t = Array.from({ length }, (_, i) => 2 * i + (i === length - 1 ? late : 0));
      assertStreams(tl, random, body, {
        x: tl.tensor(withGaps(random, length, 0.1)),
        t: tl.tensor(t),
      });
    }
  }
});

leakTest('a centred window states its delay, and joins its input', (tl) => {
  const body = ({ x }) => ({ y: x.sub(x.rollingMedian(5, { center: true })) });
  const x = tl.tensor([1, 2, 9, 4, 5, 6]);
  const { stream, cut } = streamOf(tl, body, { x });
  assert.equal(stream.outputs[0].delay, 2);
  assertTensor(stream.push(cut(0, 5)).y, [NaN, NaN, 5]);
  stream.dispose();
  assertStreams(tl, seeded(1), body, { x });
});

leakTest('a time that goes backwards in a stream is an error that loses nothing', (tl) => {
  const body = ({ x, t }) => ({
    sum: x.cumsum(),
    median: x.rollingMedian(10, { times: t }),
    buckets: x.resample(t, 2, 'sum'),
  });
  const { stream } = streamOf(tl, body, { x: tl.ones([1]), t: tl.ones([1]) });
  stream.push({ x: [1, 5], t: [1, 2] });
  for (const t of [
    [1, 3],
    [9, 8],
  ]) {
    assertFails(() => stream.push({ x: [100, 100], t }), 'INVALID_ARGUMENT', /go backwards/);
  }
  const { sum, median, buckets } = stream.push({ x: [3, 7], t: [2, 4] });
  assert.deepEqual([sum.array(), median.array(), buckets.array()], [[9, 16], [3, 4], [8]]);
  stream.dispose();
});

leakTest('the state of a window of time follows what it holds', (tl) => {
  const body = ({ x, t }) => ({
    median: x.rollingMedian(1e4, { times: t }),
    std: x.rollingStd(1e4, { times: t }),
  });
  const x = tl.range(0, 5000);
  const { stream } = streamOf(tl, body, { x, t: x });
  stream.push({ x, t: x });
  const busy = stream.stateBytes;
  for (let i = 1; i < 4; i++) stream.push({ x: [i], t: [i * 1e5] });
  const { median } = stream.push({ x: [9], t: [3e5 + 1] });
  assertTensor(median, [6]);
  assert.ok(busy > 1e5 && stream.stateBytes < 1e4, `${busy}, then ${stream.stateBytes}`);
  stream.dispose();
});
