// Forgetting anything is never a leak, even in a loop that never yields; and what is alive is kept.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { checkGraph, findCases, OWN_CASES } from '../graphs/cases.js';
import { assertTensor, runtimeOf, usage } from './support/context.js';
import { despiteFailures, floats } from './support/graphs.js';
import { runScript } from './support/script.js';

const parkAll = (tl) => {
  runtimeOf(tl).clock++;
  runtimeOf(tl).eviction.sweep(true);
};

/** Each forgets 2 GB or more. */
const LOOPS = {
  strings: `
    const text = new Uint8Array(200_000).fill(97);
    for (let i = 0; i < 12_000; i++) tl.tensor([text], null, 'string');`,
  'loaded models': `
    const w = tl.ones([2.5e6], 'float32');
    const file = tl.trace(({ x }) => x.add(w), { x: { dtype: 'float32', shape: [1] } }).save();
    for (let i = 0; i < 250; i++) await tl.loadGraph(file);`,
  'compiled functions': `
    const x = tl.ones([1e6]);
    for (let i = 0; i < 300; i++) tl.compile((it) => it.mul(tl.fill([1e6], i)).sum())(x);`,
  traces: `
    const sum = tl.compile((x) => x.mul(tl.linspace(0, 1, x.shape[0])).sum());
    for (let i = 0; i < 64; i++) tl.tidy(() => void sum(tl.ones([4e6 + i])));`,
  streams: `
    const graph = tl.trace(({ x }) => x.rollingMax(4096), { x: { shape: ['T', 16] } });
    const x = tl.ones([1, 16]);
    for (let i = 0; i < 4000; i++) graph.stream({ axes: { x: 0 } }).push({ x });`,
};

for (const [what, loop] of Object.entries(LOOPS)) {
  test(`a loop that forgets ${what} stays small`, () => {
    const { heapBytes, peak } = runScript(`
      const tl = await createContext({ threads: 1 });
      ${loop}
      report({ ...tl.memory(), peak: process.resourceUsage().maxRSS * 1024 });`);
    assert.ok(heapBytes < 400e6 && peak < 1.2e9, `${heapBytes} of linear memory, ${peak} in all`);
  });
}

test('forgotten graphs and streams are counted until they are collected', () => {
  const { during, after } = runScript(`
    const tl = await createContext();
    const forget = () => {
      const graph = tl.trace(({ x }) => x.add(tl.ones([1e5])).cumsum(), { x: { shape: ['T', 1] } });
      tl.tidy(() => void graph.stream({ axes: { x: 0 } }).push({ x: [[1]] }));
    };
    for (let i = 0; i < 200; i++) forget();
    const during = tl.memory();
    for (let i = 0; i < 6; i++) await new Promise((done) => setTimeout(done, 10, gc()));
    report({ during, after: tl.memory() });`);
  assert.equal(during.graphs, 400);
  assert.ok(during.graphBytes > 200 * 1.6e6, `${during.graphBytes} bytes`);
  assert.deepEqual([after.graphs, after.graphBytes], [0, 0]);
});

test('strings are counted, each once, wherever they are', async () => {
  const tl = await createContext();
  const many = tl.fill([1000], 'x'.repeat(50_000));
  const buffer = tl.buffer([2], 'string');
  buffer.assign([], ['abc', 'de']);
  buffer.fill([0], 'f');
  const expected = 4 * 1002 + 50_000 + 3;
  assert.equal(tl.memory().bytes, expected);
  parkAll(tl);
  assert.equal(tl.memory().bytes, expected);
  tl.tidy(() => assert.equal(many.slice(999).item().length, 50_000));
  assert.equal(tl.memory().bytes, expected);
  many.dispose();
  buffer.dispose();
  assert.equal(tl.memory().bytes, 0);
});

test('a parked graph comes back as it was, whatever allocation fails on the way', async () => {
  const tl = await createContext({ threads: 1 });
  const before = usage(tl);
  for (const testCase of findCases(OWN_CASES)) {
    const graph = await tl.loadGraph(testCase.path);
    const describe = () => [graph.nodes, graph.functions, graph.inputs, graph.outputs];
    const described = describe();
    parkAll(tl);
    assert.equal(runtimeOf(tl).eviction.objects.size, 0);
    runtimeOf(tl).makeRoom = () => false;
    despiteFailures(tl, () => graph.nodes);
    delete runtimeOf(tl).makeRoom;
    assert.deepEqual(describe(), described, testCase.name);
    checkGraph(tl, graph, testCase);
    graph.dispose();
  }
  assert.deepEqual(usage(tl), before);
});

test('a stream carries on after it and its disposed graph were parked', async () => {
  const tl = await createContext();
  const before = usage(tl);
  tl.tidy(() => {
    const body = ({ x, gain }) => ({
      y: tl.scan(
        (sum, it) => sum.add(it),
        x.mul(gain).diff(2, 1).rollingSum(3, 1, { minPeriods: 1 }),
        0,
        1,
      ),
      total: x.sum(1),
    });
    const graph = tl.trace(body, { x: floats(null, 'T'), gain: floats() });
    const x = tl.range(0, 30, 1, 'float32').square().reshape([3, 10]);
    const whole = graph.run({ x, gain: 2 });
    const stream = graph.stream({ axes: { x: 1 }, fixed: { gain: 2 } });
    graph.dispose();
    const parts = [0, 1, 4, 6].map((at, i, starts) => {
      parkAll(tl);
      assert.equal(runtimeOf(tl).eviction.objects.size, 0);
      return stream.push({ x: x.slice([0, at], [3, (starts[i + 1] ?? 10) - at]) }).y;
    });
    parkAll(tl);
    assertTensor(stream.flush().total, whole.total.array());
    assertTensor(tl.concat(parts, 1), whole.y.array());
    parkAll(tl);
    stream.dispose();
  });
  assert.deepEqual([usage(tl), tl.memory().graphs], [before, 0]);
});

test('graphs, plans and traces give way before an allocation fails', async () => {
  const tl = await createContext({ memoryLimit: 32 << 20 });
  const functions = Array.from({ length: 12 }, (_, i) => {
    const weights = tl.fill([1 << 20], i, 'float32');
    const sum = tl.compile((x) => x.add(weights.neg()).max());
    tl.tidy(() => void sum(tl.scalar(0, 'float32')));
    weights.dispose();
    return sum;
  });
  tl.zeros([28 << 20], 'uint8').dispose();
  for (const [i, sum] of functions.entries()) assertTensor(sum(tl.scalar(20, 'float32')), 20 - i);
});

test('a stream gives back the room that one long push needed', async () => {
  const tl = await createContext();
  const graph = tl.trace(({ x }) => x.diff(1, 0), { x: { shape: ['T', 4] } });
  const streams = Array.from({ length: 20 }, () => graph.stream({ axes: { x: 0 } }));
  const long = tl.ones([1e6, 4]);
  for (const stream of streams) tl.tidy(() => void stream.push({ x: long }));
  const { heapBytes, graphBytes } = tl.memory();
  assert.ok(heapBytes < 300e6 && graphBytes < 1e6, `${heapBytes} and ${graphBytes} bytes`);
  assertTensor(streams[3].push({ x: [[1, 2, 3, 4]] }).output, [[0, 1, 2, 3]]);
});

/** How many tensors `body` parks. */
const parkedBy = (body) =>
  runScript(`
    const tl = await createContext();
    const { parking } = tl[Symbol.for('tensorlet.runtime')];
    const park = parking.park.bind(parking);
    let parked = 0;
    parking.park = (sharers, ...rest) => {
      parked += sharers.some((it) => it.size >= 1e6 && it.dtype === 'float32');
      park(sharers, ...rest);
    };
    ${body}
    report(parked);`);

test('a tidy copies nothing that it is about to free', () => {
  const chain = (size, steps) => `
    const x = tl.ones([${size}], 'float32');
    const work = () => tl.tidy(() => { let y = x; for (let i = 0; i < ${steps}; i++) y = y.add(1); });`;
  assert.equal(parkedBy(`${chain(8e6, 20)} work(); work();`), 0);
  assert.equal(parkedBy(`${chain(1e6, 100)} work(); parked = 0; work();`), 0);
});

test('a gigabyte of data stays where it is while temporaries are forgotten', () => {
  const forget = '{ const small = tl.ones([2e5]); for (let i = 0; i < 500; i++) small.add(i); }';
  for (const [count, size] of [
    [100, 2.5e6],
    [8, 3e7],
  ]) {
    const hold = `const live = Array.from({ length: ${count} }, () => tl.ones([${size}], 'float32'));`;
    const use = 'for (const x of live) x.slice(0, 1000);';
    assert.equal(parkedBy(`${hold} ${forget} ${use} ${forget} ${use}`), 0);
  }
  assert.equal(
    parkedBy(`const x = tl.ones([25e6], 'float32'); x.sum(); ${forget} x.slice(0, 9);`),
    0,
  );
});
