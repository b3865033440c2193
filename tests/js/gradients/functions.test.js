import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet/core';
import { gradients } from 'tensorlet/modules';
import {
  assertClose,
  assertContained,
  assertFails,
  assertTensor,
  contextWithoutParking,
  leakTest,
  runtimeOf,
} from '../support/context.js';
import { withUnknownSizes } from './support.js';

const DOUBLES = { defaultFloat: 'float64' };

function assertAllClose(actual, expected) {
  assert.deepEqual(
    actual.map((it) => it.shape),
    expected.map((it) => it.shape),
  );
  for (const [i, it] of actual.entries()) assertClose(it.data(), expected[i].data(), 1e-12, 1e-10);
}

function compiledOnce(tl, f, ...args) {
  const compiled = tl.compile(f);
  try {
    return compiled(...args);
  } finally {
    compiled.dispose();
  }
}

leakTest(
  'gradients follow JS branches, nest, and tell an argument from the same tensor elsewhere',
  (tl) => {
    const slope = tl.grad((x) => (x.item() > 0 ? x.square() : x.neg()));
    assertTensor(slope(3), 6);
    assertTensor(slope(-3), -1);
    assertTensor(tl.grad(tl.grad(tl.grad((x) => x.pow(4))))(2), 48);
    assertTensor(tl.grad(tl.grad((x) => x.mul(2)))(2), 0);
    assertTensor(tl.grad((x) => x.mul(tl.grad((y) => x.add(y))(x)))(5), 1);
    const a = tl.scalar(3);
    assertTensor(tl.grad((x) => x.mul(a))(a), 3);
    assert.deepEqual(
      tl
        .grads((x, _) => x.square())([a, a])
        .map(Number),
      [6, 0],
    );
  },
);

leakTest('what the tape needs survives dispose, tidy, deferral and parking', (tl) => {
  const f = (x) => {
    const scale = tl.fill(x.shape, 2);
    const y = tl.tidy(() => x.mul(scale).square());
    scale.dispose();
    x.dispose();
    runtimeOf(tl).eviction.sweep(true);
    return y.add(1).sum();
  };
  assert.deepEqual(
    [
      ...new Set(
        tl
          .grad(f)(tl.ones([40000]))
          .data(),
      ),
    ],
    [8],
  );
});

leakTest('what has no gradient is an error', (tl) => {
  const factor = (x) => tl.op('Lu', [x])[0];
  assertFails(() => tl.grad(factor)([[2]]), 'UNIMPLEMENTED', /gradient of Lu: there is no rule/);
  assertTensor(tl.grad((x) => factor(x.stopGradient()).mul(x))([[2]]), [[2]]);
  assertFails(() => tl.grad((q) => tl.quantile([1, 2], q))(0.5), 'UNIMPLEMENTED', /input 'q'/);
  assertFails(() => tl.grad((x) => tl.scalar(x.item()))(1), 'INVALID_ARGUMENT', /no chain of ops/);
  const graph = tl.trace(({ x }) => x.cumsum(), { x: { shape: ['T'] } });
  const stream = graph.stream({ axes: { x: 0 } });
  assertFails(
    () => tl.grad((x) => stream.push({ x }).output.add(x))([1]),
    'FAILED_PRECONDITION',
    /stream/,
  );
  stream.dispose();
  graph.dispose();
  assertFails(() => tl.grad((x) => x)(Int32Array.of(1)), 'INVALID_ARGUMENT', /only floats/);
  assertFails(() => tl.grad((x) => x)([1, 2], [1]), 'INVALID_ARGUMENT', /\[1\] does not fit/);
  assert.throws(() => tl.grad((x) => assert.fail(`${x.exp()}`))(1), assert.AssertionError);
});

leakTest(
  'a custom gradient keeps its closure, nests, compiles, and is never silently lost',
  (tl) => {
    const grow = tl.customGrad((x, save) => {
      const value = x.exp();
      save([x]);
      return { value, gradFunc: (dy, [saved]) => dy.mul(value).add(saved.square()) };
    });
    const f = (x) => tl.tidy(() => grow(x).mul(2));
    assertTensor(tl.grad(f)(0), 2);
    assertTensor(tl.grad(tl.grad(f))(0), 2);
    assertClose(compiledOnce(tl, tl.grad(f), tl.scalar(1)).data(), [2 * Math.E + 1], 1e-6);
    const scanned = tl.grad((x) => tl.scan((state, item) => grow(state.add(item)), x, 0));
    assertFails(() => compiledOnce(tl, scanned, tl.ones([2])), 'UNIMPLEMENTED', /customGrad/);
  },
);

leakTest('a function that reads a tensor as a plain number does not lose its gradient', (tl) => {
  const lossWith = (delta) => tl.losses.huberLoss([0], [4], undefined, delta);
  for (const [f, message] of [
    [(w) => lossWith(w).add(w), /delta is read as a plain number/],
    [(w) => tl.signal.firwin(5, w.div(4)).at(0).add(w), /cutoff is read as a plain number/],
    [
      (w) =>
        tl
          .grad((x) => lossWith(w).mul(x))(1)
          .add(w),
      /delta is read as a plain number/,
    ],
    [(w) => tl.minimize((p) => p.sub(w).square(), 0).x.add(w), /outside grad/],
  ]) {
    assertFails(() => tl.grad(f)(2), 'FAILED_PRECONDITION', message);
  }
  assertTensor(tl.grad((w) => lossWith(w.stopGradient()).mul(w))(2), 6);
  const delta = tl.scalar(2);
  assertTensor(tl.grad((w) => lossWith(delta).mul(w))(2), 6);
});

leakTest('a custom gradient refuses to hide a tensor that it takes from a closure', (tl) => {
  const scaleBy = (w) => tl.customGrad((x) => ({ value: x.mul(w), gradFunc: (dy) => dy.mul(w) }));
  const three = tl.scalar(3);
  for (const hiding of [
    (w) => scaleBy(w)(three),
    (w) => scaleBy(w.mul(2))(w),
    (w) => scaleBy(w)(w.exp()),
    (w) => tl.customGrad(() => ({ value: w, gradFunc: (dy) => dy }))(three),
    (w) => tl.customGrad((x) => ({ value: scaleBy(x)(w), gradFunc: (dy) => dy }))(three),
    (w) => tl.valueAndGrad(scaleBy(w))(three).value,
  ]) {
    const gradient = tl.grad(hiding);
    assertFails(() => gradient(2), 'INVALID_ARGUMENT', /pass that tensor as an argument/);
    assertFails(() => compiledOnce(tl, gradient, tl.scalar(2)), 'INVALID_ARGUMENT', /customGrad/);
  }
  const clipAt = (limit) =>
    tl.customGrad((x) => {
      const bound = limit.abs();
      return { value: x, gradFunc: (dy) => dy.minimum(bound) };
    });
  for (const [f, expected] of [
    [(w) => scaleBy(three)(w), 3],
    [(w) => scaleBy(w.stopGradient())(w), 2],
    [(w) => scaleBy(w)(three).stopGradient().mul(w), 6],
    [(w) => clipAt(w)(w.mul(5)).mul(7), 10],
    [(w) => tl.customGrad(() => ({ value: w.square(), gradFunc: (dy) => dy }))(w), 1],
    [(w) => tl.grad(scaleBy(w))(three), 1],
  ]) {
    assertTensor(tl.grad(f)(2), expected);
    assertTensor(compiledOnce(tl, tl.grad(f), tl.scalar(2)), expected);
  }
});

leakTest(
  'a traced scan has the gradients of a JS loop, to second order',
  (tl) => {
    const inputs = [
      [5, 2, 3],
      [3, 3],
      [2, 3],
    ].map((shape, i) => tl.randomNormal(shape, 0, 1, 'float64', i));
    const stepFor =
      (w) =>
      ([h, count], x) => [h.matMul(w).add(x.mul(count)).tanh(), count.add(1)];
    const scanned = (xs, w, h) =>
      tl
        .scan(stepFor(w), xs, [h, tl.scalar(1, 'int32')])[0]
        .square()
        .sum();
    const looped = (xs, w, h) => {
      let state = [h, tl.scalar(1, 'int32')];
      return tl.addN(
        xs.unstack().map((x) => {
          state = stepFor(w)(state, x);
          return state[0].square().sum();
        }),
      );
    };
    const twice =
      (f) =>
      (...xs) =>
        tl.addN(
          tl
            .grads(f)(xs)
            .map((it) => it.square().sum()),
        );
    for (const order of [(f) => f, twice]) {
      const expected = tl.grads(order(looped))(inputs);
      const find = tl.grads(order(scanned));
      assertAllClose(find(inputs), expected);
      assertAllClose(compiledOnce(tl, find, inputs), expected);
      const spec = { xs: { shape: ['T', 'B', 3] }, w: { shape: [3, 3] }, h: { shape: ['B', 3] } };
      const feedsOf = ([xs, w, h]) => ({ xs, w, h });
      const graph = tl.trace(({ xs, w, h }) => feedsOf(find([xs, w, h])), spec);
      assertAllClose(Object.values(graph.run(feedsOf(inputs))), expected);
      const forward = tl.trace(({ xs, w, h }) => scanned(xs, w, h), spec);
      const through = tl.grads(order((...xs) => forward.run(feedsOf(xs)).output));
      assertAllClose(through(inputs), expected);
      assertAllClose(compiledOnce(tl, through, inputs), expected);
      graph.dispose();
      forward.dispose();
    }
  },
  DOUBLES,
);

leakTest('gradients pass through a compiled function, and to what it captures', (tl) => {
  const cube = tl.compile((x) => x.pow(3));
  cube(tl.scalar(1));
  assertTensor(tl.grad((x) => cube(x))(2), 12);
  assertTensor(tl.grad((w) => compiledOnce(tl, (x) => x.mul(w.square()), tl.scalar(5)))(3), 30);
  cube.dispose();
});

leakTest('a size that a trace does not know may turn out to broadcast', (tl) => {
  const find = tl.grads((a, b) => a.mul(b));
  const inputs = [tl.tensor([[2]]), tl.tensor([1, 2, 3])];
  assertAllClose(withUnknownSizes(tl, find, inputs), find(inputs));
});

leakTest('the cross entropies have their true gradients at a logit of 0, and take masks', (tl) => {
  const { sigmoidCrossEntropy, softmaxCrossEntropy } = tl.losses;
  assertTensor(tl.grad((x) => sigmoidCrossEntropy([0, 1], x, 1, 0, 'sum'))([0, 0]), [0.5, -0.5]);
  const masked = tl.valueAndGrad((x) => softmaxCrossEntropy([1, 0, 0], x))([0, 0, -Infinity]);
  assertClose([masked.value.item(), ...masked.grad.data()], [Math.LN2, -0.5, 0.5, 0], 1e-6);
});

test('the core with this module alone has gradients', async () => {
  const tl = await createContext({ use: [gradients] });
  assertTensor(tl.grad((x) => x.at('1:').max())([9, 2, 2]), [0, 0.5, 0.5]);
  assertClose(tl.curveFit((x, p) => x.mul(p), [1, 2], [3, 6], 1).parameters.data(), [3], 1e-12);
  tl.dispose();
});

test('a failure of any one allocation gives an error or the right gradient, and leaks nothing', async () => {
  const tl = await contextWithoutParking();
  const { failAllocation } = runtimeOf(tl).exports;
  const find = tl.grad((x) =>
    tl
      .scan((h, item) => h.mul(item).add(x.max()), x, 1)
      .rollingStd(2)
      .nanSum(),
  );
  const x = tl.tensor([1, 2, 3]);
  const expected = tl.tidy(() => find(x).array());
  for (const run of [() => find(x), () => compiledOnce(tl, find, x)]) {
    const before = failAllocation(0);
    tl.tidy(() => void run());
    const count = failAllocation(0) - before;
    for (let nth = 1; nth <= count; nth += 3) {
      assertContained(tl, `allocation ${nth}`, () => {
        try {
          failAllocation(nth);
          assertClose(run().data(), expected, 1e-5);
        } finally {
          failAllocation(0);
        }
      });
    }
  }
  tl.dispose();
});
