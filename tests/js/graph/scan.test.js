import assert from 'node:assert/strict';
import { assertClose, assertFails, assertTensor } from '../support/context.js';
import { floats, graphTest, randomTensor } from '../support/graphs.js';
import { seeded } from '../support/random.js';

const add = (sum, item) => sum.add(item);

graphTest('a scan of sums is cumsum, eager or traced, along any axis', (tl, own) => {
  for (const shape of [
    [600, 2, 3],
    [1, 1, 1],
    [0, 2, 0],
  ]) {
    const x = randomTensor(tl, seeded(1), shape);
    for (const axis of [0, 1, -1]) {
      const body = ({ x }) => tl.scan(add, x, 0, axis);
      const graph = own(tl.trace(body, { x: floats('A', 'B', null) }));
      for (const result of [body({ x }), graph.run({ x }).output]) {
        assert.deepEqual([result.dtype, result.shape], ['float32', shape]);
        assertClose(result.data(), x.cumsum(axis).data(), 1e-4);
      }
    }
  }
});

graphTest('a traced step may use traced values from outside, and another scan', (tl, own) => {
  const body = ({ x, decay }) =>
    tl.scan((state, row) => tl.scan((s, v) => s.mul(decay).add(v), row, state).sum(), x, 1);
  const graph = own(tl.trace(body, { x: floats('T', 2), decay: floats() }));
  assert.deepEqual(graph.outputs[0].shape, ['T']);
  const feeds = { x: tl.tensor([1, 2, 3, 4], [2, 2], 'float32'), decay: tl.scalar(2, 'float32') };
  assertTensor(body(feeds), [11, 79]);
  assertTensor(graph.run(feeds).output, [11, 79]);
  assertTensor(own(tl.compile(body))(feeds), [11, 79]);
});

graphTest('a scan refuses a state that keeps changing shape, and a missing axis', (tl) => {
  const grow = (x) => tl.scan((state) => tl.concat([state, state]), x, [1]);
  assertFails(() => grow([1, 2]), 'INVALID_ARGUMENT');
  assertFails(() => tl.trace(({ x }) => grow(x), { x: floats('T') }), 'INVALID_ARGUMENT');
  assertFails(() => tl.scan(add, [1], 0, 1), 'INVALID_ARGUMENT', /axis 1/);
});

graphTest('a scan of many empty items takes two steps, or is refused at the first', (tl) => {
  const x = tl.zeros([2 ** 31, 0]);
  let steps = 0;
  const counting = (step) => (state, item) => {
    steps++;
    return step(state, item);
  };
  assert.deepEqual(tl.scan(counting(add), x, 0).shape, [2 ** 31, 0]);
  assertFails(
    () =>
      tl.scan(
        counting((state) => state),
        x,
        0,
      ),
    'RESOURCE_EXHAUSTED',
  );
  assert.equal(steps, 3);
});

graphTest('a step may keep its state, or return a tensor from outside', (tl) => {
  const seven = tl.scalar(7);
  const kept = [];
  const step = (state) => {
    kept.push(tl.keep(state));
    return seven;
  };
  assertTensor(tl.scan(step, [1, 2, 3, 4], 0), [7, 7, 7, 7]);
  assertTensor(tl.stack([...kept, seven]), [0, 7, 7, 7, 7]);
  for (const state of kept) state.dispose();
});
