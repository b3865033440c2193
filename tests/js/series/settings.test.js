// The series functions in every setting: compiled, saved, on threads, and short of memory.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import {
  assertTensor,
  contextWithoutParking,
  leakTest,
  mapValues,
  runtimeOf,
  usage,
} from '../support/context.js';
import { seeded } from '../support/random.js';
import { streamOf, unevenTimes, withGaps } from './support.js';

const causal = ({ x, t, key }) => ({
  median: x.rollingMedian(9, { center: true }),
  std: x.rollingStd(30, { times: t, ddof: 1 }),
  corr: x.rollingCorr(x.shift(2), 5),
  weighted: x.ewmCorr(x.square(), 0.2),
  buckets: x.resample(t, 20, 'median', { origin: 7 }),
  starts: t.resampleTimes(20, { origin: 7 }),
  ...key.groupBy(x, 'std'),
});

const everything = (feeds) => ({
  ...causal(feeds),
  filled: feeds.x.fillLinear().fillBackward(),
  matrix: feeds.x.nanCorrcoef(null, false),
  kept: feeds.t.lttb(feeds.t.sin(), 9),
  grid: feeds.t.histogram2d(feeds.t.sin(), 3).counts,
  sorted: feeds.key.sort(),
});

function feedsIn(tl, rows, columns) {
  const random = seeded(1);
  return {
    x: tl.tensor(withGaps(random, rows * columns, 0.05), [rows, columns]),
    t: tl.tensor(unevenTimes(random, rows)),
    key: tl.tensor(
      Array.from({ length: rows }, () => `key ${random.integer(0, 50)}`),
      null,
      'string',
    ),
  };
}

const valuesOf = (results) => mapValues(results, (x) => [x.shape, x.data()]);

test('compiled, traced for any length, and saved, they give the eager results', async () => {
  const tl = await createContext();
  const graph = tl.trace(everything, {
    x: { dtype: 'float64', shape: ['T', 3] },
    t: { dtype: 'float64', shape: ['T'] },
    key: { dtype: 'string', shape: ['T'] },
  });
  const [loaded, compiled] = [await tl.loadGraph(graph.save()), tl.compile(everything)];
  for (const rows of [0, 1, 90]) {
    const feeds = feedsIn(tl, rows, 3);
    for (const results of [graph.run(feeds), loaded.run(feeds), compiled(feeds)]) {
      assert.deepEqual(valuesOf(results), valuesOf(everything(feeds)));
    }
  }
  tl.dispose();
});

test('threads give the same bits', async () => {
  const [one, three] = await Promise.all([1, 3].map((threads) => createContext({ threads })));
  const resultsIn = (tl) => tl.tidy(() => valuesOf(causal(feedsIn(tl, 100, 401))));
  const want = resultsIn(one);
  // Workers join in once they have started.
  for (let i = 0; i < 4; i++) {
    await new Promise((resolve) => setTimeout(resolve, 30));
    assert.deepEqual(resultsIn(three), want);
  }
  for (const tl of [one, three]) tl.dispose();
});

leakTest('very many short series need no state of their own', (tl) => {
  const x = tl.ones([2, 200_000], 'float32');
  const { heapBytes } = tl.memory();
  assertTensor(x.rollingMedian(2).nanSum(), 200_000);
  assert.ok(tl.memory().heapBytes < heapBytes + 2 ** 23);
});

test('a push that runs out of memory, wherever it does, loses nothing', async () => {
  const tl = await contextWithoutParking();
  const { exports } = runtimeOf(tl);
  const before = usage(tl);
  tl.tidy(() => {
    const feeds = feedsIn(tl, 120, 2);
    const [steady, troubled] = [0, 1].map(() => streamOf(tl, causal, feeds));
    let failures = 0;
    const persist = (step) => {
      for (let failing = 1; ; failing++) {
        exports.failAllocation(failing);
        try {
          return step();
        } catch (error) {
          assert.equal(error.code, 'RESOURCE_EXHAUSTED', error.message);
          failures++;
        } finally {
          exports.failAllocation(0);
        }
      }
    };
    for (const [at, count] of [
      [0, 5],
      [5, 15],
      [20, 100],
    ]) {
      const chunk = steady.cut(at, count);
      assert.deepEqual(
        valuesOf(persist(() => troubled.stream.push(chunk))),
        valuesOf(steady.stream.push(chunk)),
      );
    }
    assert.deepEqual(
      valuesOf(persist(() => troubled.stream.flush())),
      valuesOf(steady.stream.flush()),
    );
    assert.ok(failures > 50, `${failures}`);
    for (const { stream } of [steady, troubled]) stream.dispose();
  });
  assert.deepEqual(usage(tl), before);
  tl.dispose();
});
