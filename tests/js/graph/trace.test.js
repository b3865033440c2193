import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { createContext } from 'tensorlet';
import { assertFails, assertTensor, usage } from '../support/context.js';
import { despiteFailures, floats, graphTest } from '../support/graphs.js';

graphTest('a trace has named inputs and outputs with symbolic shapes', (tl, own) => {
  const graph = own(tl.trace(({ x }) => ({ y: x.diff(1, 0), x }), { x: floats('T', 2) }));
  assert.deepEqual(graph.inputs, [{ name: 'x', ...floats('T', 2) }]);
  assert.deepEqual(graph.outputs, [
    { name: 'y', ...floats('T-1', 2) },
    { name: 'x', ...floats('T', 2) },
  ]);
  const x = tl.tensor([1, 2, 4, 8], [2, 2], 'float32');
  assertTensor(graph.run({ x }).y, [[3, 6]], 'float32');
  assert.deepEqual(Object.keys(graph.run({ 'x:0': x }, ['y:0', 'x'])), ['y:0', 'x']);
});

graphTest('any tensor can be fed or fetched, and only what is needed runs', (tl, own) => {
  const body = ({ x }) => ({ y: tl.op('Square', [x], {}, { name: 'a/square' })[0].add(1) });
  const graph = own(tl.trace(body, { x: floats(null) }));
  assertTensor(graph.run({ x: [3] }, 'a/square')['a/square'], [9]);
  assertTensor(graph.run({ 'a/square': [3] }).y, [4], 'float32');
  assertFails(() => graph.run({}), 'INVALID_ARGUMENT', /'x'.*fed/);
  assertFails(() => graph.run({ x: [1], 'x:0': [1] }), 'INVALID_ARGUMENT', /fed twice/);
  assertFails(() => graph.run({ x: [1] }, 'a/sqare'), 'NOT_FOUND', /nearest names are 'a\/square'/);
  assertFails(() => graph.run({ x: [1] }, 'y:1'), 'NOT_FOUND', /has 1 outputs/);
});

graphTest('an input and an output may share a name', (tl, own) => {
  const graph = own(tl.trace(({ 'my state': s }) => ({ 'my state': s.neg() }), { 'my state': {} }));
  assertTensor(graph.run({ 'my state': 2 })['my state'], -2, 'float64');
});

graphTest('captured tensors become constants that outlive their handles', (tl, own) => {
  const weights = tl.tensor([1, 2]);
  const graph = own(tl.trace(({ x }) => x.mul(weights.add(1)), { x: { shape: [2] } }));
  weights.dispose();
  assertTensor(graph.run({ x: [10, 10] }).output, [20, 30]);
  assert.deepEqual(
    graph.nodes.map(({ op }) => op),
    ['Placeholder', 'Const', 'Mul', 'Identity'],
  );
});

graphTest('a traced tensor has no data, and no use outside its trace', (tl, own) => {
  const specs = { x: floats(2) };
  assertFails(() => tl.trace(({ x }) => x.data(), specs), 'FAILED_PRECONDITION', /traced/);
  const inner = own(tl.trace(({ x }) => x.neg(), specs));
  assertFails(
    () => tl.trace(({ x }) => inner.run({ x }), specs),
    'FAILED_PRECONDITION',
    /outside compile/,
  );
  let kept;
  own(tl.trace(({ x }) => (kept = own(tl.keep(x.neg()))), specs));
  assertFails(() => kept.add(1), 'FAILED_PRECONDITION', /trace/);
  assertFails(() => tl.trace(({ x }) => x.add(kept), specs), 'FAILED_PRECONDITION', /trace/);
  assertTensor(tl.add(1, 2), 3);
});

graphTest('a trace fails where the eager call would', (tl) => {
  const add = ({ x, y }) => x.add(y);
  const specs = { x: floats('T', 2), y: floats(3) };
  assertFails(() => tl.trace(add, specs), 'INVALID_ARGUMENT', /\[T,2\] and \[3\]/);
  for (const x of [floats('T-'), floats(1.5), floats(-2), [2], null, { dtype: 'int' }]) {
    assertFails(() => tl.trace(({ x }) => x, { x }), 'INVALID_ARGUMENT');
  }
  for (const body of [() => {}, () => ({}), async ({ x }) => x, 3]) {
    assertFails(() => tl.trace(body, { x: floats() }), 'INVALID_ARGUMENT');
  }
});

graphTest('a traced Assert runs with the outputs', (tl, own) => {
  const body = ({ x }) => {
    tl.op('Assert', [x.greater(0), 'not positive', x]);
    return x;
  };
  const graph = own(tl.trace(body, { x: floats() }));
  assertTensor(graph.run({ x: 1 }).output, 1);
  assertFails(() => graph.run({ x: -1.5 }), 'INVALID_ARGUMENT', /\[not positive\] \[-1.5\]/);
});

graphTest('a feed is converted between floats, or where no value changes', (tl, own) => {
  const feed = (dtype, x) => own(tl.trace(({ x }) => x, { x: { dtype } })).run({ x }).output;
  assertTensor(feed('float32', Float64Array.of(0.1)), [Math.fround(0.1)], 'float32');
  assertTensor(feed('float32', Int32Array.of(2 ** 24)), [2 ** 24], 'float32');
  assertTensor(feed('int64', Float32Array.of(-3)), [-3n], 'int64');
  assertTensor(feed('bool', [0, 1]), [false, true], 'bool');
  for (const [dtype, x] of [
    ['float32', Int32Array.of(2 ** 24 + 1)],
    ['float64', BigInt64Array.of(2n ** 63n - 1n)],
    ['int32', [1.5]],
    ['uint8', Int8Array.of(-1)],
    ['bool', [2]],
    ['float32', 'one'],
    ['string', [1]],
  ]) {
    assertFails(() => feed(dtype, x), 'INVALID_ARGUMENT', /input 'x'/);
  }
});

graphTest('a feed must have the declared shape', (tl, own) => {
  const graph = own(tl.trace(({ x, y }) => x.add(y), { x: floats('T', 1), y: floats('T', 1) }));
  assertFails(() => graph.run({ x: [1], y: [[1]] }), 'INVALID_ARGUMENT', /'x'.*\[T,1\].*\[1\]/);
  assertFails(() => graph.run({ x: [[1], [2]], y: [[1]] }), 'INVALID_ARGUMENT', /'y'.*\[2,1\]/);
});

graphTest('plans for ever new shapes take bounded memory', (tl, own) => {
  const graph = own(tl.trace(({ x }) => x.neg().sum(), { x: floats('T') }));
  const after = (from) => {
    for (let n = from; n < from + 40; n++)
      tl.tidy(() => void graph.run({ x: new Float32Array(n) }));
    return usage(tl).allocated;
  };
  const settled = after(100);
  assert.ok(after(140) < settled + 2048);
});

graphTest('a disposed graph says so', (tl) => {
  const graph = tl.trace(({ x }) => x, { x: floats() });
  graph.dispose();
  graph.dispose();
  assert.ok(graph.isDisposed);
  for (const use of [() => graph.run({ x: 1 }), () => graph.inputs, () => graph.save()]) {
    assertFails(use, 'FAILED_PRECONDITION', /disposed/);
  }
});

test('a forgotten graph or stream is freed once collected', { skip: !globalThis.gc }, async () => {
  const tl = await createContext();
  const before = usage(tl);
  (() => tl.trace(({ x }) => x.cumsum(), { x: floats('T') }).stream({ axes: { x: 0 } }))();
  assert.notDeepEqual(usage(tl), before);
  for (let round = 0; round < 20 && usage(tl).allocated > before.allocated; round++) {
    globalThis.gc();
    await setImmediate();
  }
  assert.deepEqual(usage(tl), before);
  tl.dispose();
});

graphTest('a profile has a time for every node', (tl, own) => {
  const graph = own(tl.trace(({ x }) => x.matMul(x), { x: floats(64, 64) }));
  const times = graph.profile({ x: tl.ones([64, 64]) });
  assert.deepEqual(
    times.map(({ name }) => name),
    graph.nodes.map(({ name }) => name),
  );
  assert.ok(times.every(({ ms }) => ms >= 0));
});

graphTest('tracing, inference and running survive any failed allocation', (tl, own) => {
  const body = ({ x }) => tl.scan((sum, row) => sum.add(row), x.reshape([-1, 2]), 0);
  const before = usage(tl);
  const noLeak = () => assert.deepEqual(usage(tl), before);
  const graph = own(despiteFailures(tl, () => tl.trace(body, { x: floats('2*T') }), noLeak));
  assert.deepEqual(despiteFailures(tl, () => graph.outputs)[0].shape, ['T', 2]);
  const { output } = despiteFailures(tl, () => graph.run({ x: [1, 2, 3, 4] }));
  assert.deepEqual([...output.data()], [1, 2, 4, 6]);
});

graphTest('a chain of 100,000 nodes traces, infers and runs', (tl, own) => {
  const body = ({ x }) => {
    for (let i = 0; i < 1e5; i++) [x] = tl.op('Neg', [x]);
    return x;
  };
  const graph = own(tl.trace(body, { x: { dtype: 'int32' } }));
  assert.deepEqual(graph.infer({ output: { shape: ['N'] } })['x:0'].shape, ['N']);
  assertTensor(graph.run({ x: [7] }).output, [7]);
});

graphTest('a statistic of the latest rows counts those that there are', (tl, own) => {
  const statistics = ({ x }) => ({
    std: x.at('-4:').std(0, { ddof: 1 }),
    all: x.at(':4').variance(null, { ddof: 1 }),
    cov: x.at('-4:').cov(undefined, false),
  });
  const graph = own(tl.trace(statistics, { x: floats('T', 2) }));
  for (const rows of [2, 4, 7]) {
    const x = tl.randomNormal([rows, 2], 0, 1, 'float32', rows);
    const results = graph.run({ x });
    for (const [name, y] of Object.entries(statistics({ x })))
      assertTensor(results[name], y.array());
  }
  const byRow = own(
    tl.trace(({ x }) => ({ y: x.variance(1, { ddof: 1 }) }), { x: floats('T', 2) }),
  );
  assertTensor(own(byRow.stream({ axes: { x: 0 } })).push({ x: [[1, 3]] }).y, [2]);
});
