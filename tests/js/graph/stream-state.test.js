// Streams of blocks, strings and last frames, and state that is large.
import assert from 'node:assert/strict';
import { assertClose, assertFails, assertTensor, runtimeOf, usage } from '../support/context.js';
import { despiteFailures, floats, graphTest, randomTensor } from '../support/graphs.js';
import { seeded } from '../support/random.js';
import { assertStreams, chunksOf } from '../support/streams.js';

/** Parks whatever is idle, as a lack of memory does. */
function park(tl) {
  runtimeOf(tl).exports.failAllocation(1);
  tl.zeros([1000]).dispose();
  runtimeOf(tl).exports.failAllocation(0);
}

/** A model of one block, which is not local in time, and of its own last level. */
function blockModel(tl, size = 'T') {
  const body = ({ x, level, gain }) => ({
    y: x.softmax().mul(gain).add(level.expandDims(1)),
    next: level.mul(0.5).add(x.max(1)),
  });
  return tl.trace(body, { x: floats('N', size), level: floats('N'), gain: floats() });
}

graphTest('each whole block is one run, fed by the one before', (tl, own) => {
  const graph = own(blockModel(tl));
  const random = seeded(1);
  for (const [size, step, batch, first] of [
    [4, undefined, 1],
    [5, 2, 2],
    [2, 5, 2, [1, 2]],
    [1, 1, 1],
  ]) {
    const x = randomTensor(tl, random, [batch, 23]);
    const expected = [];
    let level = first ?? tl.zeros([batch]);
    for (let at = 0; at + size <= 23; at += step ?? size) {
      const { y, next } = graph.run({ x: x.slice([0, at], [-1, size]), level, gain: 3 });
      expected.push(y);
      level = next;
    }
    const fixed = { gain: 3, ...(first && { level: first }) };
    const options = { axes: { x: 1 }, blocks: { size, step }, state: { level: 'next' }, fixed };
    const stream = own(despiteFailures(tl, () => graph.stream({ ...options, fetches: 'y' })));
    assert.deepEqual([stream.outputs[0].axis, stream.outputs[0].delay], [0, size - 1]);
    for (const sizeOf of [() => 1, () => random.pick([0, 3, 11])]) {
      const pieces = Array.from(chunksOf(x, 1, sizeOf), (chunk) =>
        despiteFailures(tl, () => stream.push({ x: chunk }).y),
      );
      const joined = tl.concat([...pieces, stream.flush().y]);
      assert.deepEqual(joined.shape, [expected.length, batch, size]);
      assertClose(joined.data(), tl.stack(expected).data(), 1e-6);
      stream.reset();
    }
  }
});

graphTest('blocks and states that cannot work are refused by name', (tl, own) => {
  const graph = own(blockModel(tl, 4));
  const good = {
    axes: { x: 1 },
    blocks: { size: 4 },
    state: { level: 'next' },
    fixed: { gain: 1 },
  };
  for (const [change, reason] of [
    [{ blocks: { size: 3 } }, /'x'.*blocks of 3/],
    [{ blocks: { size: 0 } }, /size and the step/],
    [{ blocks: { size: 4, step: 1.5 } }, /size and the step/],
    [{ blocks: { size: 2 ** 40 } }, /a size and a step/],
    [{ blocks: { size: 4, stride: 2 } }, /stride/],
    [{ blocks: undefined }, /a state needs blocks/],
    [{ state: { level: 'y' } }, /'level' goes from float32 \[1\] to float32 \[1,4\]/],
    [{ state: {} }, /'level'.*fed/],
  ]) {
    assertFails(() => graph.stream({ ...good, ...change }), 'INVALID_ARGUMENT', reason);
  }
  assertFails(() => graph.stream({ ...good, state: { level: 'nest' } }), 'NOT_FOUND', /next/);
});

graphTest('a steady push of blocks allocates only its results', (tl, own) => {
  const options = { axes: { x: 1 }, blocks: { size: 6, step: 4 }, state: { level: 'next' } };
  const stream = own(own(blockModel(tl)).stream({ ...options, fixed: { gain: 1 }, fetches: 'y' }));
  const x = tl.ones([1, 4], 'float32');
  const allocationsOver = (pushes) => {
    const before = runtimeOf(tl).exports.failAllocation(0);
    for (let i = 0; i < pushes; i++) stream.push({ x }).y.dispose();
    return runtimeOf(tl).exports.failAllocation(0) - before;
  };
  allocationsOver(20);
  assert.equal(allocationsOver(500), 500);
});

graphTest('the last frames are a total', (tl, own) => {
  const body = ({ x }) => ({
    last: x.cumsum().at(-1).tanh(),
    few: x.at('-3:'),
    inner: x.at('-4:-1', 0),
  });
  const graph = own(tl.trace(body, { x: floats('T', 2) }));
  for (const length of [1, 2, 50])
    assertStreams(tl, graph, randomTensor(tl, seeded(1), [length, 2]));
});

graphTest('frames that are joined into groups must fill the last', (tl, own) => {
  const graph = own(tl.trace(({ x }) => ({ y: x.reshape([-1, 3]) }), { x: floats('T') }));
  const stream = own(graph.stream({ axes: { x: 0 } }));
  assertTensor(stream.push({ x: [1, 2, 3, 4] }).y, [[1, 2, 3]]);
  assertFails(() => stream.flush(), 'INVALID_ARGUMENT', /total of 4.*groups of 3/);
  assertTensor(stream.push({ x: [5, 6] }).y, [[4, 5, 6]]);
  assert.deepEqual(stream.flush().y.shape, [0, 3]);
});

graphTest('frames may be strings, held back through errors and parking', (tl, own) => {
  const body = ({ x }) => ({
    y: tl.stack([x.at(':', '2:'), x.at(':', ':-2')], 2),
    last: x.at(':', -1),
  });
  const graph = own(tl.trace(body, { x: { dtype: 'string', shape: [2, 'T'] } }));
  const x = tl.tensor(
    Array.from({ length: 40 }, (_, i) => 'é'.repeat(i % 7)),
    [2, 20],
  );
  const whole = graph.run({ x });
  const stream = own(graph.stream({ axes: { x: 1 } }));
  const random = seeded(3);
  const pieces = Array.from(
    chunksOf(x, 1, () => random.pick([0, 1, 1, 5])),
    (chunk) => {
      park(tl);
      return despiteFailures(tl, () => stream.push({ x: chunk }).y);
    },
  );
  const end = stream.flush();
  assert.deepEqual(tl.concat([...pieces, end.y], 1).array(), whole.y.array());
  assert.deepEqual(end.last.array(), whole.last.array());
});

graphTest('a large state comes back from errors, parked or not, in level memory', (tl, own) => {
  const table = tl.tensor([0, 1], undefined, 'float32');
  const body = ({ x, pick }) => ({
    y: x.rollingSum(3000, 0, { minPeriods: 1 }).mul(table.gather(pick)),
  });
  const graph = own(tl.trace(body, { x: floats('T'), pick: { dtype: 'int32', shape: ['T'] } }));
  const random = seeded(5);
  const x = randomTensor(tl, random, [20000]);
  const picks = (length, pick) => new Int32Array(length).fill(pick);
  const stream = own(graph.stream({ axes: { x: 0, pick: 0 } }));
  const pieces = Array.from(
    chunksOf(x, 0, () => random.integer(1, 60)),
    (chunk) => {
      for (let errors = random.pick([0, 0, 0, 0, 1, 2]); errors; errors--) {
        const { stateBytes } = stream;
        assertFails(() => stream.push({ x: [7, 7], pick: [1, 9] }), 'INVALID_ARGUMENT');
        assert.equal(stream.stateBytes, stateBytes);
        if (random.next() < 0.2) park(tl);
      }
      return stream.push({ x: chunk, pick: picks(chunk.size, 1) }).y;
    },
  );
  assert.deepEqual(tl.concat(pieces).data(), graph.run({ x, pick: picks(x.size, 1) }).y.data());
  const chunk = { x: tl.ones([16], 'float32'), pick: tl.ones([16], 'int32') };
  const allocatedAfter = (pushes) => {
    for (let i = 0; i < pushes; i++) stream.push(chunk).y.dispose();
    return usage(tl).allocated;
  };
  assert.equal(allocatedAfter(1000), allocatedAfter(1777));
});
