// Groups by key and buckets of time, whole and streamed.
import assert from 'node:assert/strict';
import { assertClose, assertFails, assertTensor, leakTest } from '../support/context.js';
import { seeded } from '../support/random.js';
import {
  assertStreams,
  covariance,
  quantile,
  streamOf,
  total,
  unevenTimes,
  withGaps,
} from './support.js';

const SUMMARIES = {
  sum: total,
  count: (x) => x.length,
  mean: (x) => total(x) / x.length,
  min: (x) => (x.length ? Math.min(...x) : NaN),
  max: (x) => (x.length ? Math.max(...x) : NaN),
  first: (x) => x[0] ?? NaN,
  last: (x) => x.at(-1) ?? NaN,
  std: (x) => Math.sqrt(covariance(x, x)),
  median: (x) => quantile(x, 0.5),
};
const HOWS = Object.keys(SUMMARIES);
const eachHow = (summarise) => Object.fromEntries(HOWS.map((how) => [how, summarise(how)]));

/** The flat summaries of `rows`, for each of `groups`, where `labels` says which a row is in. */
const summarised = (how, rows, labels, groups) =>
  groups.flatMap((group) => {
    const own = rows.filter((_, i) => labels[i] === group);
    return rows[0].map((_, j) => SUMMARIES[how](own.map((row) => row[j]).filter(Number.isFinite)));
  });

leakTest('groupBy agrees with each group on its own, for every kind of key', (tl) => {
  const random = seeded(1);
  const kinds = [(n) => n / 4, (n) => BigInt(n) * 10n ** 16n, (n) => `a long shared prefix ${n}`];
  for (const [columns, distinct] of [
    [1, 3],
    [1, 400],
    [5, 40],
  ]) {
    const x = tl.tensor(withGaps(random, 600 * columns, 0.1, 1e9), [600, columns]);
    for (const keyOf of kinds) {
      const labels = Array.from({ length: 600 }, () => keyOf(random.integer(-distinct, distinct)));
      const sorted = [...new Set(labels)].sort((a, b) => (a < b ? -1 : 1));
      for (const how of HOWS) {
        const { keys, values } = tl.groupBy(labels, x, how);
        assertTensor(keys, sorted);
        assertClose(values.data(), summarised(how, x.array(), labels, sorted), 1e-12, 1e-14);
      }
    }
  }
});

leakTest('groupBy drops NaN keys, joins the zeros, and keeps dtypes', (tl) => {
  const { keys, values } = tl.groupBy(
    [-0, NaN, 0, null, -1],
    Float32Array.of(1, 2, 4, 8, 16),
    'sum',
  );
  assertTensor(keys, [-1, 0]);
  assertTensor(values, [16, 5], 'float32');
  assertTensor(tl.groupBy([true, false], [1, 2]).keys, [false, true], 'bool');
  assertTensor(tl.groupBy(Int8Array.of(1, -1), [1, 2]).keys, [-1, 1], 'int8');
  const names = ['é', '', 'z', 'é'];
  assertTensor(tl.groupBy(names, names, 'count').values, [1, 1, 2], 'int32');
  assertTensor(tl.groupBy([], []).values, []);
  assertTensor(tl.groupBy([1, 1], [Infinity, 1], 'sum').values, [Infinity]);
  assertFails(() => tl.groupBy([1], ['a']), 'INVALID_ARGUMENT', /string values have no mean/);
  assertFails(() => tl.groupBy([1, 2], [1]), 'INVALID_ARGUMENT', /groupBy\(/);
});

leakTest('the mean of many values far from zero keeps its digits', (tl) => {
  const x = tl.fill([300_000], 1e9 + 0.1);
  const zeros = tl.zerosLike(x);
  assertClose(tl.groupBy(zeros, x).values.data(), [1e9 + 0.1], 2e-7);
  assertClose(x.resample(zeros, 1).data(), [1e9 + 0.1], 2e-7);
  assertTensor(x.resample(zeros, 1, 'std'), [0]);
});

leakTest('resample agrees with each bucket on its own, with times in order or not', (tl) => {
  const random = seeded(2);
  for (const columns of [1, 3]) {
    const x = tl.tensor(withGaps(random, 500 * columns, 0.1, 1e9), [500, columns]);
    const rising = [...unevenTimes(random, 500, -400)];
    for (const times of [rising, rising.map((_, i) => rising[(i * 37) % 500])]) {
      const edges = [-300, -290, -290, 0, 333];
      const starts = tl.resampleTimes(times, 170, { origin: 3 }).array();
      const inInterval = times.map((t) => starts.findLastIndex((start) => start <= t));
      const inEdges = times.map((t) => edges.findLastIndex((edge) => edge <= t));
      assert.ok(
        starts.every((start, i) => start === starts[0] + 170 * i && (start - 3) % 170 === 0),
      );
      for (const how of HOWS) {
        for (const t of [times, times.map(BigInt)]) {
          const want = summarised(how, x.array(), inInterval, [...starts.keys()]);
          assertClose(x.resample(t, 170, how, { origin: 3 }).data(), want, 1e-12, 1e-14);
          const between = summarised(how, x.array(), inEdges, [0, 1, 2, 3]);
          assertClose(x.resample(t, edges, how).data(), between, 1e-12, 1e-14);
        }
      }
    }
  }
});

leakTest('resample takes dates for times, edges and the origin', (tl) => {
  const day = (month, date) => new Date(Date.UTC(2024, month, date));
  const times = [day(0, 31), day(1, 1), null, day(1, 29), day(2, 1)];
  const months = [0, 1, 2].map((month) => day(month, 1));
  assertTensor(tl.resample([1, 2, 4, 8, 16], times, months, 'sum'), [1, 10]);
  assertTensor(tl.resampleTimes(times, months), months.slice(0, 2).map(Number));
  const [monday] = tl.resampleTimes(times, 7 * 864e5, { origin: day(0, 1) }).array();
  assert.equal(monday, Number(day(0, 29)));
  assertTensor(tl.resample([], [], months, 'count'), [0, 0]);
  assertTensor(tl.resample([1, 2], [5n, -(2n ** 63n)], 2, 'sum', { origin: 1 }), [1]);
  assertFails(() => tl.resample([1], ['2024-01-01'], 1), 'INVALID_ARGUMENT', /make dates/);
  assertFails(() => tl.resample([1], [1], '1D'), 'INVALID_ARGUMENT', /interval must be a number/);
  assertFails(() => tl.resample([1], [1], [2, 1]), 'INVALID_ARGUMENT', /edges must not go back/);
  assertFails(() => tl.resample([1], [1], [1, 2], 'sum', { origin: 1 }), 'INVALID_ARGUMENT');
});

leakTest('buckets and totals stream, however the rows are cut', (tl) => {
  const random = seeded(3);
  for (const shape of [[300], [300, 3], [0], [1], [300], [300]]) {
    const [length, columns = 1] = shape;
    const times = unevenTimes(random, length, 0).map((t) => (random.next() < 0.02 ? NaN : t));
    const x = tl.tensor(withGaps(random, length * columns, 0.1), shape);
    const keys = Array.from(times, () => random.integer(0, 70));
    const feeds = {
      x,
      t: tl.tensor(times),
      n: tl.tensor(keys, null, 'int32'),
      s: tl.tensor(keys.map(String), null, 'string'),
    };
    for (const body of [
      ({ x, t }) => ({ ...eachHow((how) => x.resample(t, 7, how)), at: t.resampleTimes(7) }),
      ({ x, t }) => ({ ...eachHow((how) => x.resample(t, 0.7, how)), at: t.resampleTimes(0.7) }),
      ({ x, t }) => eachHow((how) => x.resample(t, [50, 60, 300, 301, 700], how)),
      ({ x, t }) => ({ y: x.resample(t, [50, 60, 5000, 6000]), at: t.resampleTimes([0, 9, 99]) }),
      ({ x, n }) => ({ ...eachHow((how) => n.groupBy(x, how).values), keys: n.groupBy(x).keys }),
      ({ x, s }) => s.groupBy(x, 'median'),
      ({ x, t, n }) => ({
        counts: x.histogram(8, [-1, 1]).counts,
        grid: t.histogram2d(n, 3, [
          [0, 900],
          [0, 70],
        ]).counts,
      }),
    ]) {
      tl.tidy(() => assertStreams(tl, random, body, feeds));
    }
  }
});

leakTest('a candle comes out when a later time closes it', (tl) => {
  const body = ({ price, t }) => {
    const parts = ['first', 'max', 'min', 'last'].map((how) => price.resample(t, 60, how));
    return { candles: tl.stack(parts, 1), trend: parts[3].fillForward().diff() };
  };
  const { stream } = streamOf(tl, body, { price: tl.ones([1]), t: tl.ones([1]) });
  assertTensor(stream.push({ price: [5, 7, 4], t: [0, 10, 59] }).candles, []);
  assertTensor(stream.push({ price: [6], t: [60] }).candles, [[5, 7, 4, 4]]);
  const { candles, trend } = stream.push({ price: [9], t: [180] });
  assertTensor(candles, [
    [6, 6, 6, 6],
    [NaN, NaN, NaN, NaN],
  ]);
  assertTensor(trend, [2, 0]);
  assertTensor(stream.flush().candles, [[9, 9, 9, 9]]);
  stream.dispose();
});

leakTest('a stream of buckets holds only the open one', (tl) => {
  const body = ({ x }) => ({ mean: x.resample(x, 2), median: x.resample(x, 2, 'median') });
  const { stream } = streamOf(tl, body, { x: tl.ones([1]) });
  stream.push({ x: tl.range(0, 50_000) });
  stream.push({ x: [50_000] });
  assert.ok(stream.stateBytes < 2000, `${stream.stateBytes}`);
  stream.dispose();
});
