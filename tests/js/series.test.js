// The dashboard functions on long and awkward series.
import assert from 'node:assert/strict';
import { assertClose, assertFails, assertTensor, leakTest } from './support/context.js';
import { seeded } from './support/random.js';

const total = (values) => values.reduce((sum, value) => sum + value, 0);
/** From the first value, so that a large offset costs no digits. */
const spread = (values) => {
  const mean = total(values.map((value) => value - values[0])) / values.length;
  return Math.sqrt(total(values.map((value) => (value - values[0] - mean) ** 2)) / values.length);
};
const STATISTICS = {
  rollingSum: total,
  rollingMean: (values) => total(values) / values.length,
  rollingStd: spread,
  rollingMin: (values) => Math.min(...values),
  rollingMax: (values) => Math.max(...values),
};

const windowByWindow = (series, statistic, window, minPeriods = window) =>
  series.map((_, t) => {
    const held = series.slice(Math.max(t + 1 - window, 0), t + 1).filter((x) => !Number.isNaN(x));
    return held.length < minPeriods ? Number.NaN : statistic(held);
  });

leakTest('rolling statistics agree with each window on its own, in every layout', (tl) => {
  const random = seeded(1);
  for (const [outer, length, inner] of [
    [1, 523, 1],
    [1, 150, 9],
    [6, 70, 1],
    [3, 90, 2],
  ]) {
    const data = random.floats(outer * length * inner, Float64Array);
    for (let i = 0; i < data.length; i++) data[i] += random.next() < 0.02 ? Number.NaN : 1e9;
    const x = tl.tensor(data, [outer, length, inner]);
    const seriesOf = (tensor) => tensor.transpose([0, 2, 1]).array().flat();
    for (const [name, statistic] of Object.entries(STATISTICS)) {
      for (const [window, minPeriods] of [[1], [16], [33, 2], [600], [600, 5]]) {
        const want = seriesOf(x).flatMap((it) => windowByWindow(it, statistic, window, minPeriods));
        assertClose(seriesOf(x[name](window, 1, { minPeriods })).flat(), want, 1e-12, 1e-14);
      }
    }
  }
});

leakTest('a window forgets a NaN, an infinity or a spike bit for bit', (tl) => {
  const calm = seeded(2).floats(400, Float64Array);
  for (const name of Object.keys(STATISTICS)) {
    for (const options of [{}, { minPeriods: 3 }]) {
      const want = tl[name](calm, 20, options).data();
      for (const shock of [Number.NaN, Infinity, -Infinity, 1e18]) {
        for (const at of [100, 111, 119]) {
          const got = tl[name](calm.with(at, shock), 20, options).data();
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

leakTest('a window far longer than the data costs nothing', (tl) => {
  const { heapBytes } = tl.memory();
  assertTensor(tl.rollingMean([1, 3], 1e15), [NaN, NaN]);
  assertTensor(tl.rollingMean([1, 3], 1e15, { minPeriods: 1 }), [1, 2]);
  assert.ok(tl.memory().heapBytes < heapBytes + 2 ** 20);
});

leakTest('series keep float32, and make float64 of integers', (tl) => {
  assertTensor(tl.rollingSum(Uint8Array.of(200, 200), 2), [NaN, 400], 'float64');
  assertTensor(tl.ewm(Float32Array.of(NaN, 2, 4), 0.5), [NaN, 2, 3], 'float32');
  assertTensor(tl.fillForward([2n ** 60n + 1n]), [2n ** 60n + 1n]);
  assertFails(() => tl.rollingSum([1], 0), 'INVALID_ARGUMENT', /'window' must be at least 1/);
  assertFails(() => tl.rollingSum([1], 1.5), 'INVALID_ARGUMENT', /1\.5/);
  assertFails(() => tl.ewm(['a'], 0.5), 'INVALID_ARGUMENT', /string/);
});

leakTest('diff', (tl) => {
  const x = [
    [1, 4, 9],
    [2, 2, 2],
  ];
  assertTensor(tl.diff(x), [
    [3, 5],
    [0, 0],
  ]);
  assertTensor(tl.diff(x, 2), [[2], [0]]);
  assertTensor(tl.diff(x, 1, 0), [[1, -2, -7]]);
  assertTensor(tl.diff(x, 1e9), [[], []]);
  assertTensor(tl.diff([true, true, false]), [false, true]);
});

leakTest('histogram picks a range for any data', (tl) => {
  assertTensor(tl.histogram([], 2).edges, [0, 0.5, 1]);
  assertTensor(tl.histogram([3, NaN, 3], 2).edges, [2.5, 3, 3.5]);
  assertTensor(tl.histogram([3, NaN, 3], 2).counts, [0, 2]);
  assertTensor(tl.histogram(Uint8Array.of(0, 9, 255), [0, 1, 255]).counts, [1, 2]);
  assertFails(() => tl.histogram([1], 2, [1, 0]), 'INVALID_ARGUMENT', /edges must rise/);
  assertFails(() => tl.histogram([1, Infinity]), 'INVALID_ARGUMENT', /must be finite/);
  assertFails(() => tl.histogram([1], 0), 'INVALID_ARGUMENT');
});

leakTest(
  'resample keeps times exact, in any order',
  (tl) => {
    const start = 1_700_000_000_000_000_000n;
    const times = [start + 4n, start, start + 1n];
    assertTensor(tl.resample([5, 1, 2], times, 2), [1.5, NaN, 5]);
    assertTensor(tl.resample([5, 1, NaN], times, 2n, 'count'), [1, 0, 1], 'int32');
    assertTensor(tl.resampleTimes(times, 2), [start, start + 2n, start + 4n]);
    assertTensor(tl.resample([1, 2], [1700000000999, 1700000001000], 1000, 'last'), [1, 2]);
    assertTensor(tl.resample([], [], 1), []);
    assertTensor(tl.resample([1, 2], [1, NaN], 1), [1]);
    assertFails(() => tl.resample([1, 2], [0, 1e18], 1), 'INVALID_ARGUMENT', /more than the limit/);
    assertFails(() => tl.resample([1], [1], 1, 'median'), 'INVALID_ARGUMENT', /median/);
  },
  { defaultFloat: 'float32' },
);

leakTest('interp gives the same for queries in order and out of it', (tl) => {
  const random = seeded(3);
  const [xp, fp, x] = [3000, 3000, 5000].map((count) => random.floats(count, Float64Array));
  xp.sort();
  const shuffled = tl.interp(x, xp, fp).data();
  const order = [...x.keys()].sort((a, b) => x[a] - x[b]);
  assertTensor(
    tl.interp(x.toSorted(), xp, fp),
    order.map((i) => shuffled[i]),
  );
});

leakTest('a stream gives the bits of the whole run, however it is cut', (tl) => {
  const random = seeded(4);
  const walks = (x) => ({
    ...Object.fromEntries(Object.keys(STATISTICS).map((name) => [name, x[name](7)])),
    gaps: x.rollingStd(20, { minPeriods: 2 }),
    ewm: x.ewm(0.3),
    filled: x.fillForward(),
    sums: x.fillForward().cumsum(0, true),
    products: x.fillForward().add(1).cumprod(),
    steps: x.diff(2, 0),
  });
  for (const channels of [1, 3, 18]) {
    const data = random.floats(200 * channels);
    for (let i = channels; i < data.length; i++) if (random.next() < 0.03) data[i] = Number.NaN;
    const x = tl.tensor(data, [200, channels]);
    const graph = tl.trace(({ x }) => walks(x), {
      x: { dtype: 'float32', shape: ['T', channels] },
    });
    const stream = graph.stream({ axes: { x: 0 } });
    const pieces = [];
    for (let at = 0, size; at < 200; at += size) {
      size = Math.min(random.integer(0, 25), 200 - at);
      pieces.push(stream.push({ x: x.slice(at, size) }));
    }
    for (const [name, whole] of Object.entries(walks(x))) {
      assertTensor(tl.concat(pieces.map((piece) => piece[name])), whole.array());
    }
    stream.dispose();
    graph.dispose();
  }
});
