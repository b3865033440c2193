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
  assertTensor(distance([1], [3]), 4);
  assertTensor(distance(tl.tensor([1, 2]), tl.tensor([1, 2])), 0);
  assert.equal(distance.traces, 3);
});

graphTest('plain numbers are weak inputs at run time', (tl, own) => {
  const scale = own(counting(tl, (x, k) => x.mul(k)));
  for (const k of [2, 0.5, -3]) assertTensor(scale(Float32Array.of(4), k), [4 * k], 'float32');
  assert.equal(scale.traces, 1);
  assertTensor(scale(Uint8Array.of(200), 2), [400], 'float64');
  assertTensor(scale(BigInt64Array.of(2n ** 60n + 1n), 2n), [2n ** 61n + 2n], 'int64');
  const pick = own(tl.compile((x, indices) => x.gather(indices)));
  assertTensor(pick(Float32Array.of(5, 6, 7), [2, 0]), [7, 5]);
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
  shift([0, 0]);
  bias.dispose();
  assertTensor(shift([1, 1]), [2, 3]);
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
  assertTensor(own(tl.compile((x) => scale(x, x)))([3]), [9]);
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
  assertFails(() => add([1, 2], [1, 2, 3]), 'INVALID_ARGUMENT', /\[2\] and \[3\]/);
  assertTensor(add(1, 2), 3);
  add.dispose();
  assertFails(() => add(1, 2), 'FAILED_PRECONDITION', /disposed/);
  assertFails(() => tl.compile((x) => x.item())(1), 'FAILED_PRECONDITION', /traced/);
  assertFails(() => tl.compile((x, a) => x.mul(1 - a))(1, 2), 'FAILED_PRECONDITION', /tl.sub/);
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
    assert.equal(compiled.traces, 2);
  },
);
