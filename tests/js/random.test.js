import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { assertClose, assertFails, leakTest } from './support/context.js';

const COUNT = 100_003;
const mean = (values, term) => values.reduce((sum, x, i) => sum + term(x, i), 0) / values.length;

/** The mean of `term`, whose standard deviation is `spread`, is within 4.5 standard errors. */
function assertMean(values, term, expected, spread) {
  assertClose([mean(values, term)], [expected], (4.5 * spread) / Math.sqrt(values.length));
}

/** The lags are those at which the generator's lanes, groups and blocks repeat. */
function assertUncorrelated(values) {
  for (const lag of [1, 2, 4, 8, 16, 256, 512]) {
    assertMean(values, (x, i) => x * values[(i + lag) % values.length], 0, 1);
  }
}

for (const dtype of ['float16', 'float32', 'float64']) {
  leakTest(`uniform ${dtype} numbers are even, independent and below 1`, (tl) => {
    const values = [...tl.randomUniform([COUNT], 0, 1, dtype, 7).data()];
    assert.ok(values.every((x) => x >= 0 && x < 1));
    for (let bin = 0; bin < 16; bin++) {
      assertMean(values, (x) => Math.floor(16 * x) === bin, 1 / 16, 0.25);
    }
    assertUncorrelated(values.map((x) => (x - 0.5) * Math.sqrt(12)));
  });

  leakTest(`normal ${dtype} numbers have the moments and tails of a bell curve`, (tl) => {
    const values = [...tl.randomStandardNormal([COUNT], dtype, 7).data()];
    assertMean(values, (x) => x, 0, 1);
    assertMean(values, (x) => x ** 2, 1, Math.sqrt(2));
    assertMean(values, (x) => x ** 3, 0, Math.sqrt(15));
    assertMean(values, (x) => x ** 4, 3, Math.sqrt(96));
    assertMean(values, (x) => Math.abs(x) > 3, 0.0027, 0.052);
    assertUncorrelated(values);
  });
}

leakTest('each seed repeats, 0 too, and no seed never does', (tl) => {
  const draw = (seed) => tl.randomNormal([5], 0, 1, 'float32', seed).data().join();
  const seeds = [0, 1, -1, 0.5, 0.25, 2 ** 40, 'one', 'two'];
  assert.deepEqual(seeds.map(draw), seeds.map(draw));
  assert.equal(new Set([...seeds, undefined, undefined].map(draw)).size, seeds.length + 2);
});

leakTest('a compiled function draws afresh unless it is seeded', (tl) => {
  const draw = tl.compile((x) => [
    x.add(tl.randomUniform([3])),
    tl.randomUniformInt([3], 0, 99, 1),
  ]);
  const [first, second] = [draw(tl.scalar(0)), draw(tl.scalar(0))];
  assert.notDeepEqual(first[0].data(), second[0].data());
  assert.deepEqual(first[1].data(), second[1].data());
  draw.dispose();
});

leakTest('whole numbers cover their range evenly, below zero too', (tl) => {
  const values = [...tl.randomUniformInt([COUNT], -2, 3, 1).data()];
  assert.deepEqual(new Set(values), new Set([-2, -1, 0, 1, 2]));
  for (let n = -2; n < 3; n++) assertMean(values, (x) => x === n, 0.2, 0.4);
  assertFails(() => tl.randomUniformInt([1], 3, 3), 'INVALID_ARGUMENT', /\[3, 3\)/);
  assertFails(() => tl.randomUniform([1], 0, 300, 'uint8'), 'INVALID_ARGUMENT', /uint8/);
});

test('seeded numbers do not depend on the threads, and contexts start apart', async () => {
  const contexts = await Promise.all([1, 2].map((threads) => createContext({ threads })));
  const draw = (seed) =>
    contexts.map((tl) => tl.randomNormal([COUNT], 0, 1, 'float32', seed).data());
  assert.deepEqual(...draw(3));
  assert.notEqual(...draw().map((values) => values.slice(0, 4).join()));
  for (const tl of contexts) tl.dispose();
});
