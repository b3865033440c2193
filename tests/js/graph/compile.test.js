import assert from 'node:assert/strict';
import { assertFails, assertTensor, usage } from '../support/context.js';
import { floats, graphTest } from '../support/graphs.js';

/** A compiled function that counts how often it is traced. */
function counting(tl, fn) {
  const compiled = tl.compile((...args) => {
    compiled.traces++;
    return fn(...args);
  });
  return Object.assign(compiled, { traces: 0 });
}

graphTest('a function is traced once for each signature', (tl, own) => {
  const distance = own(counting(tl, (a, b) => a.sub(b).square().sum()));
  assertTensor(distance(tl.tensor([1, 2]), tl.tensor([4, 6])), 25);
  assertTensor(distance(tl.tensor([0, 0]), Float64Array.of(1, 1)), 2);
  assert.equal(distance.traces, 1);
  assertTensor(distance(Float32Array.of(1, 2), Float32Array.of(1, 3)), 1, 'float32');
  assertTensor(distance(tl.tensor([1]), tl.tensor([3])), 4);
  assertTensor(distance(tl.tensor([1, 2]), tl.tensor([1, 2])), 0);
  assert.equal(distance.traces, 3);
});

graphTest('a plain number is itself, and part of the signature', (tl, own) => {
  const x = tl.tensor(Float32Array.of(4, 8));
  for (const [body, ...values] of [
    [(it, seed) => it.add(tl.randomUniform([2], 0, 1, 'float64', seed)), 1, 2],
    [(it, k) => (k === 0 ? it : it.div(k)), 0, 2],
    [(it, k) => it.sum(0, k), 0, 1],
    [(it, a) => it.mul(1 - a), 0.25, NaN],
    [(it, k) => tl.div(it, k), 0, -0],
    [(it, shape) => it.reshape(shape), [1, 2], [2, 1]],
    [(it, [low, high]) => it.clipByValue(low, high), [5, 6], [0, 7]],
    [(it, { by }) => it.cast('int64').mul(by), { by: 2n }, { by: 3n }],
  ]) {
    const compiled = own(counting(tl, body));
    for (const value of [...values, ...values]) {
      const expected = body(x, value);
      assertTensor(compiled(x, value), expected.array(), expected.dtype);
    }
    assert.equal(compiled.traces, 2);
  }
});

graphTest('a scalar tensor is an input', (tl, own) => {
  const scale = own(counting(tl, (x, k) => x.mul(k)));
  for (const k of [2, 0.5, -3]) {
    assertTensor(scale(Float32Array.of(4), tl.scalar(k, 'float32')), [4 * k], 'float32');
  }
  assert.equal(scale.traces, 1);
  const draw = own(tl.compile((seed) => tl.randomUniform([1], 0, 1, 'float32', seed)));
  assertFails(() => draw(tl.scalar(1)), 'FAILED_PRECONDITION', /seed must be known while tracing/);
});

graphTest('the tensors in an instance, a map or a set are inputs', (tl, own) => {
  class Layer {
    weights = tl.tensor([1]);
    bound = (x) => x.mul(this.weights);
    apply(x) {
      return x.mul(this.weights);
    }
  }
  const layer = new Layer();
  const map = new Map();
  const set = new Set();
  const functions = [
    [(x, it) => it.apply(x), layer],
    [(x, it) => it.bound(x), layer],
    [(x, it) => x.mul(it.get('w')), map],
    [(x, [w]) => x.mul(w), set],
  ].map(([body, holder]) => [own(counting(tl, body)), holder]);
  for (const w of [2, 3]) {
    layer.weights = tl.tensor([w]);
    map.set('w', layer.weights);
    set.clear();
    set.add(layer.weights);
    for (const [compiled, holder] of functions)
      assertTensor(compiled(tl.tensor([5]), holder), [5 * w]);
  }
  assert.deepEqual(
    functions.map(([compiled]) => compiled.traces),
    [1, 2, 1, 1],
  );
});

graphTest('what it cannot see into is refused', (tl, own) => {
  class Hidden {
    #weights = tl.tensor([1]);
    apply(x) {
      return x.mul(this.#weights);
    }
  }
  const call = own(tl.compile((x, it) => it.apply(x)));
  assertFails(() => call(tl.scalar(1), new Hidden()), 'INVALID_ARGUMENT', /private members/);
  assertFails(() => call(tl.scalar(1), new WeakMap()), 'INVALID_ARGUMENT', /WeakMap/);
  const mean = own(tl.compile((x) => tl.sum(x).div(x.length)));
  assertFails(() => mean(Float32Array.of(1)), 'FAILED_PRECONDITION', /x.size/);
});

graphTest('a size that is not known while tracing is an error', (tl, own) => {
  const x = tl.tensor([1, -2, 3]);
  const positive = (it) => tl.booleanMask(it, it.greater(0));
  for (const body of [
    (it) => positive(it).sum().div(positive(it).size),
    (it) => it.add(tl.unique(it).values.shape[0] + 1),
    (it) => (positive(it).dim(0) === 0 ? it : it.neg()),
  ]) {
    assertFails(() => own(tl.compile(body))(x), 'FAILED_PRECONDITION', /not known.*'Size'/);
  }
  for (const body of [(it) => it.div(it.shape[0] - 1), (it) => it.reshape([it.shape[0], 2])]) {
    const trace = () => tl.trace(({ x }) => body(x), { x: floats('T', 2) });
    assertFails(trace, 'FAILED_PRECONDITION', /size T is not known/);
  }
  const mean = own(
    tl.compile((it) =>
      positive(it)
        .sum()
        .div(tl.op('Size', [positive(it)])[0]),
    ),
  );
  assertTensor(mean(x), 2);
  const describe = ({ x }) => {
    const [, channels] = x.shape;
    assert.deepEqual([channels, x.staticShape, `${x.shape}`], [2, ['T', 2], 'T,2']);
    return x;
  };
  own(tl.trace(describe, { x: floats('T', 2) }));
});

graphTest('arguments and results nest, and other values are part of the signature', (tl, own) => {
  const body = ({ pair: [a, b], how }, flip) => ({
    results: [a[how](b), flip ? b : a],
    how,
  });
  const both = own(counting(tl, body));
  const call = (how, flip) => {
    const result = both({ pair: [tl.scalar(6), tl.scalar(2)], how }, flip);
    return [result.how, ...result.results.map((it) => it.item())];
  };
  assert.deepEqual(call('add', true), ['add', 8, 2]);
  assert.deepEqual(call('div', true), ['div', 3, 2]);
  assert.deepEqual(call('add', false), ['add', 8, 6]);
  assert.deepEqual(call('add', true), ['add', 8, 2]);
  assert.equal(both.traces, 3);
});

graphTest('it keeps the tensors that it captured', (tl, own) => {
  const bias = tl.tensor([1, 2]);
  const shift = own(tl.compile((x) => x.add(bias)));
  shift(tl.tensor([0, 0]));
  bias.dispose();
  assertTensor(shift(tl.tensor([1, 1])), [2, 3]);
});

graphTest('it draws new random numbers unless seeded', (tl, own) => {
  const noise = own(tl.compile(() => tl.randomUniform([4])));
  assert.notDeepEqual(noise().array(), noise().array());
  const same = own(tl.compile(() => tl.randomUniform([4], 0, 1, 'float32', 7)));
  assert.deepEqual(same().array(), same().array());
});

graphTest('it can be called under another trace', (tl, own) => {
  const scale = own(tl.compile((x, k) => x.mul(k)));
  const graph = own(tl.trace(({ x }) => scale(scale(x, 2), 3), { x: floats('T') }));
  assert.deepEqual(graph.outputs, [{ name: 'output', ...floats('T') }]);
  assertTensor(own(tl.compile((x) => scale(x, x)))(tl.tensor([3])), [9]);
  assertTensor(graph.run({ x: [1] }).output, [6]);
});

graphTest('its cache is bounded', (tl, own) => {
  const negate = own(tl.compile((x) => x.neg()));
  const after = (from) => {
    for (let n = from; n < from + 100; n++) negate(new Float32Array(n)).dispose();
    return usage(tl).allocated;
  };
  const settled = after(1);
  assert.ok(after(101) < settled * 1.05);
});

graphTest('its mistakes are errors, after which it still works', (tl) => {
  const add = tl.compile((a, b) => a.add(b));
  assertFails(() => add(tl.tensor([1, 2]), [1, 2, 3]), 'INVALID_ARGUMENT', /\[2\] and \[3\]/);
  assertTensor(add(tl.scalar(1), 2), 3);
  add.dispose();
  assertFails(() => add(tl.scalar(1), 2), 'FAILED_PRECONDITION', /disposed/);
  assertFails(() => tl.compile((x) => x.item())(tl.scalar(1)), 'FAILED_PRECONDITION', /traced/);
  const one = tl.scalar(1);
  assertFails(() => tl.compile((x, a) => x.mul(1 - a))(one, one), 'FAILED_PRECONDITION', /traced/);
  assertFails(() => tl.compile(async (x) => x)(1), 'INVALID_ARGUMENT', /Promise/);
  assertFails(() => tl.compile(), 'INVALID_ARGUMENT');
});

graphTest(
  '64-bit integers stay exact beside whole plain numbers, as they do eagerly',
  (tl, own) => {
    const shift = (times, by) => times.add(by);
    const compiled = own(counting(tl, shift));
    const times = tl.tensor([2n ** 60n + 1n]);
    for (const by of [2, 0.5, -7, 1.5, 3]) {
      const [actual, expected] = [compiled(times, by), shift(times, by)];
      assert.deepEqual([actual.dtype, actual.array()], [expected.dtype, expected.array()]);
    }
  },
);
