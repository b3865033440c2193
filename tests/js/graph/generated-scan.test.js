// Scans that run as generated code, against the interpreter: a context without that module.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { createContext as createCore } from 'tensorlet/core';
import { graphs, linalg } from 'tensorlet/modules';
import { watchingCompiles } from '../support/compiles.js';
import { assertFails, withoutLeaks } from '../support/context.js';
import { seeded, seeds } from '../support/random.js';
import { assertSame } from '../support/recorded.js';

const ROWS = 6000;

const UNARY =
  'neg abs sqrt floor ceil round relu square tanh sigmoid exp softplus sign reciprocal'.split(' ');
const BINARY = 'add sub mul div maximum minimum squaredDifference atan2 divNoNan'.split(' ');
const COMPARISONS = 'less lessEqual greater equal notEqual'.split(' ');

/** Each gives a matrix of the shape and the dtype of `a` and `b`, which are square. */
const stepsOf = (tl, random) => [
  (a) => a[random.pick(UNARY)](),
  (a, b) => a[random.pick(BINARY)](b),
  (a, b) => a[random.pick(BINARY)](random.pick([0.5, -3, b.at(0), b.at(':', ':1'), b.at(-1, 0)])),
  (a, b) => a.where(a[random.pick(COMPARISONS)](b).logicalOr(b.isNaN()), b.pow(2)),
  (a, b) => a.add(a.greater(b).logicalNot().cast('int32').mul(3n).cast(a.dtype)),
  (a, b) => a.cast('float64').mul(b.less(0).cast('float64')).cast(a.dtype),
  (a) => tl.eye(a.dim(0)).cast(a.dtype).matMul(a),
  (a) => a.clipByValue(-0.5, 0.5),
  (a, b) => a.matMul(b, random.next() < 0.5, random.next() < 0.5),
  (a, b) => a.add(a.matMul(b.at(':', ':1'))).sub(b.at(':1').matMul(a)),
  (a, b) => a.sub(b[random.pick(['sum', 'mean', 'max'])](random.pick([0, 1, null]), true)),
  (a, b) => tl.concat([a.at('1:'), b.transpose().at(':1')]).reverse(1),
  (a) =>
    a
      .pad([
        [0, 0],
        [1, 0],
      ])
      .at(':', ':-1')
      .reshape([-1])
      .roll(1)
      .reshapeAs(a),
  (a, b) => a.add(tl.linalg.det(b)),
];

function randomScan(tl, seed) {
  const random = seeded(seed);
  const dtype = random.pick(['float32', 'float64']);
  const size = random.pick([1, 2, 2, 3, 4, 5]);
  const matrices = (...leading) => {
    const shape = [...leading, size, size];
    const values = random.floats(
      shape.reduce((a, b) => a * b),
      Float64Array,
    );
    for (let i = 0; i < 9 * leading.length; i++)
      values[random.integer(0, values.length - 1)] = [0, -0, Number.NaN][i % 3];
    return tl.tensor(values, shape, dtype);
  };
  const inputs = [matrices(ROWS), matrices(), matrices()];
  const run = tl.compile((items, first, weights) => {
    const choices = seeded(seed);
    const steps = stepsOf(tl, choices);
    const step = ([state, older], item) => {
      const values = [weights, older, item, state];
      for (let left = choices.integer(1, 6); left; left--) {
        values.push(choices.pick(steps)(values.at(-1), choices.pick(values)));
      }
      const next = values.at(-1).add(item);
      return [next.where(next.abs().less(9), item), state, values.at(-1)];
    };
    return tl.scan(step, items, [first, weights, weights]);
  });
  const results = run(...inputs);
  run.dispose();
  return results;
}

for (const relaxedSimd of ['auto', false]) {
  test(`generated scans give the interpreter's bits, with relaxedSimd ${relaxedSimd}`, async () => {
    const tl = await createContext({ relaxedSimd });
    const plain = await createCore({ relaxedSimd, threads: 1, use: [graphs, linalg] });
    let [tried, generated] = [0, 0];
    for (const seed of seeds(30)) {
      const expected = plain.tidy(() => randomScan(plain, seed).map((it) => it.data()));
      tried++;
      generated += watchingCompiles(() =>
        withoutLeaks(tl, () => {
          for (const [i, result] of randomScan(tl, seed).entries()) {
            const at = result.data().findIndex((value, k) => !Object.is(value, expected[i][k]));
            assert.equal(at, -1, `result ${i} of seed ${seed}`);
          }
        }),
      );
    }
    // A few are too short to be worth it, or too long.
    assert.ok(generated > 0.8 * tried, `only ${generated} of ${tried} were generated`);
    tl.dispose();
    plain.dispose();
  });
}

function compiledScan(tl, step, x) {
  const run = tl.compile((items) => tl.scan(step, items, tl.scalar(0)));
  try {
    return run(x);
  } finally {
    run.dispose();
  }
}

const smooth = (tl, x) => compiledScan(tl, (level, it) => level.add(it.sub(level).mul(0.25)), x);

test('a scan is interpreted where the host forbids compiling, and while it is short', async () => {
  const tl = await createContext();
  withoutLeaks(tl, () => {
    const x = tl.range(0, 10 * ROWS).sin();
    let expected;
    assert.equal(
      watchingCompiles(() => {
        expected = smooth(tl, x);
      }),
      1,
    );
    watchingCompiles(() => assertSame(smooth(tl, x), expected), true);
    assert.equal(
      watchingCompiles(() => smooth(tl, x.at(':100'))),
      0,
    );
  });
});

test('a stream goes on in generated code once it has run for a while', async () => {
  const tl = await createContext();
  withoutLeaks(tl, () => {
    const x = tl.range(0, 4 * ROWS).sin();
    const graph = tl.trace(({ x }) => ({ y: smooth(tl, x) }), { x: { shape: ['T'] } });
    const stream = graph.stream({ axes: { x: 0 } });
    let parts;
    assert.equal(
      watchingCompiles(() => {
        parts = x.split(ROWS / 4).map((chunk) => stream.push({ x: chunk }).y);
      }),
      1,
    );
    assertSame(tl.concat(parts), smooth(tl, x));
    stream.dispose();
    graph.dispose();
  });
});

test('generated code keeps the errors of kernels, and the limit on loops', async () => {
  const tl = await createContext();
  withoutLeaks(tl, () => {
    const indices = tl.zeros([10 * ROWS], 'int32');
    const total = (picks) => compiledScan(tl, (sum, i) => sum.add(tl.gather([1, 2], i)), picks);
    assert.equal(total(indices).at(-1).item(), 10 * ROWS);
    assertFails(() => total(indices.with(-9, 2)), 'INVALID_ARGUMENT', /index \[2\]/);
    const graph = tl.trace(({ x }) => ({ y: total(x) }), { x: { dtype: 'int32', shape: ['T'] } });
    assertFails(
      () => graph.run({ x: indices }, null, { loopLimit: 9 * ROWS }),
      'RESOURCE_EXHAUSTED',
    );
    graph.dispose();
  });
});
