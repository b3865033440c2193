// The dashboard functions on long and awkward series.
import { assertClose, assertFails, assertTensor, leakTest } from '../support/context.js';
import { seeded } from '../support/random.js';
import { assertStreams, correlation, quantile, withGaps } from './support.js';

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
    assertFails(() => tl.resample([1], [1], 1, 'mode'), 'INVALID_ARGUMENT', /mode/);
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
  for (const [shape, axis] of [
    [[200], 0],
    [[200, 3], 0],
    [[200, 18], 0],
    [[3, 200, 2], 1],
  ]) {
    const body = ({ x, y }) => ({
      ewm: x.ewm(0.3, axis),
      std: x.ewmStd(0.3, axis),
      cov: x.ewmCov(y, 0.1, axis),
      corr: x.ewmCorr(y, 0.1, axis),
      filled: x.fillForward(axis),
      sums: x.nanToNum().cumsum(axis, true),
      products: x.nanToNum().add(1).cumprod(axis),
      steps: x.diff(2, axis),
      ...Object.fromEntries(
        [0, 1, 23, 300, -1, -23, -300].map((n) => [`by${n}`, x.shift(n, axis)]),
      ),
    });
    const size = shape.reduce((product, dim) => product * dim);
    const [x, y] = [0, 1].map(() => tl.tensor(withGaps(random, size, 0.05), shape, 'float32'));
    tl.tidy(() => assertStreams(tl, random, body, { x, y }, axis));
  }
});

leakTest('filling from later values streams only across other axes', (tl) => {
  const x = tl.tensor(withGaps(seeded(1), 60, 0.3), [12, 5]);
  assertStreams(tl, seeded(1), ({ x }) => ({ a: x.fillBackward(1), b: x.fillLinear(1) }), { x });
  const graph = tl.trace(({ x }) => x.fillBackward(), { x: { shape: ['T'] } });
  assertFails(() => graph.stream({ axes: { x: 0 } }), 'INVALID_ARGUMENT', /not local in time/);
  graph.dispose();
});

leakTest('an offset costs the weighted moments nothing, and an infinity is a gap', (tl) => {
  const x = tl.tensor(seeded(5).floats(500)).mul(1024).round().div(1024).cast('float64');
  const y = x.reverse();
  assertTensor(x.add(1e9).ewmVariance(0.05), x.ewmVariance(0.05).array());
  assertTensor(x.add(1e9).ewmCorr(y.sub(1e9), 0.05), x.ewmCorr(y, 0.05).array());
  assertTensor(tl.ewmVariance([NaN, 4, Infinity, 8], 0.5), [NaN, 0, 0, 4]);
});

leakTest('nanCorrcoef measures each pair from the rows that it shares', (tl) => {
  const [x, y] = [1, 2].map((seed) => [...withGaps(seeded(seed), 99, 0.2, 1e9)]);
  [x[0], y[0]] = [-1e18, NaN];
  const both = (own) => own.filter((_, i) => !Number.isNaN(x[i] + y[i]));
  const r = correlation(both(x), both(y));
  assertClose(tl.nanCorrcoef(tl.stack([x, y], 1), null, false).data(), [1, r, r, 1], 1e-14);
});

leakTest('lttb keeps the ends, a peak beside gaps, and a long gap', (tl) => {
  const y = [NaN, 0, NaN, 9, NaN, NaN, NaN, 0, 1, 0, 0];
  assertTensor(tl.lttb([...y.keys()], y, 5), [0, 3, 4, 7, 10], 'int32');
  assertTensor(tl.lttb([1, 2], [3, 4], 9), [0, 1]);
  assertTensor(tl.lttb([], [], 9), []);
  assertFails(() => tl.lttb([1], [1], 1), 'INVALID_ARGUMENT', /'count' must be at least 2/);
});

leakTest('quantiles of long rows, whatever their order', (tl) => {
  const random = seeded(6);
  const fractions = [0.5, 0, 0.999, 0.25, 0.25, 1, 0.001];
  for (const valueAt of [
    () => random.next(),
    () => random.integer(0, 2),
    () => 7,
    (i) => i,
    (i) => -Math.abs(i - 9000),
  ]) {
    const values = Array.from({ length: 20_000 }, (_, i) => valueAt(i));
    const want = fractions.map((q) => quantile(values, q));
    assertClose(tl.quantile(values, fractions).data(), want, 1e-11);
    assertClose(tl.median(values).data(), [want[0]], 1e-11);
  }
});

leakTest('strings sort by code point, stably', (tl) => {
  const words = ['a long word b', '\u{1f30d}', 'a long word a', '', '\uffff', 'a long word b', 'Z'];
  assertTensor(tl.argSort(words), [3, 6, 2, 0, 5, 4, 1]);
  const sorted = tl.sort(words);
  assertTensor(tl.topk(words, 4).indices, [1, 4, 0, 5]);
  assertTensor(sorted.searchSorted(['a long word b', 'b']), [3, 5]);
  assertTensor(sorted.searchSorted(['a long word b', ''], 'right'), [5, 1]);
  assertTensor(tl.sort([['b'], ['a']], 0), [['a'], ['b']]);
});
