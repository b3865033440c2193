// Every everyday function, with each part of a valid call replaced by each odd value in turn.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { createContext } from 'tensorlet';
import { assertContained, contextWithoutParking, tolerate } from '../support/context.js';
import { visitExampleCalls } from '../support/examples.js';

const tl = await contextWithoutParking({ memoryLimit: 2 ** 24 });
const other = await contextWithoutParking();
const disposed = tl.ones([2]);
disposed.dispose();
const circular = [];
circular.push(circular);

const ODD_VALUES = [
  ...[undefined, null, true, '', 'x', 'constructor', 3n, 2n ** 70n, () => 1, Symbol('odd')],
  ...[NaN, Infinity, -Infinity, 0, -1, -9, 1.5, 2 ** 31 - 1, 2 ** 31, -(2 ** 31), 2 ** 32, 1e300],
  ...[{}, Object.create(null), { length: 1e9 }, [], [[]], [null], ['x'], [1, [2]], circular],
  ...[[-1, -1], [2 ** 31, 0], Array(9).fill(1), Array(3), new Uint8Array(2), new ArrayBuffer(4)],
  ...[disposed, other.ones([2]), tl.buffer([2]), tl.scalar(2), tl.tensor(['a', 'b'])],
  ...[tl.zeros([0]), tl.zeros([2 ** 31, 0]), tl.zeros([0, 2 ** 31]), tl.ones(Array(8).fill(1))],
  ...['bool', 'uint64', 'float16', 'complex64'].map((dtype) => tl.ones([2, 2], dtype)),
];

/** Copies of an array or a plain object with one part replaced, at any depth. */
function* variants(value) {
  if (!Array.isArray(value) && value?.constructor !== Object) return;
  for (const key of Object.keys(value).slice(0, 8)) {
    const inner = Array.isArray(value[key]) ? value[key].slice(0, 1) : value[key];
    const nested = [...variants(inner)].map((it) =>
      Array.isArray(it) ? value[key].with(0, it[0]) : it,
    );
    for (const part of [...ODD_VALUES, ...nested]) {
      yield Object.assign(Array.isArray(value) ? [] : {}, value, { [key]: part });
    }
  }
}

/** Gives each distinct failure once. */
function failuresOf(name, call, args) {
  const failures = new Map();
  // Those after the last stand for optional arguments that the call leaves out.
  for (const odd of variants([...args, ...Array(4)])) {
    try {
      assertContained(tl, name, () => call(...odd));
    } catch (error) {
      failures.set(
        error.message,
        `${error.message} for ${inspect(odd, { breakLength: Infinity, depth: 5, compact: true })}`,
      );
    }
  }
  return [...failures.values()];
}

test('any argument of a function gives a result or a TensorletError, and leaks nothing', async () => {
  const failures = new Map();
  await visitExampleCalls(tl, (name, call, args) => {
    const form = `${name}/${args.length}`;
    if (!failures.has(form)) failures.set(form, failuresOf(name, call, args));
  });
  assert.ok(failures.size > 200, `only ${failures.size} calls were found`);
  assert.deepEqual([...failures.values()].flat(), []);
});

test('so does any of a buffer, a graph, a stream or a compiled function', () => {
  const body = ({ x, k }) => ({ y: tl.cumsum(x).mul(k) });
  const inputs = { x: { dtype: 'float32', shape: ['T', 2] }, k: { dtype: 'float32', shape: [] } };
  const feeds = { x: [[1, 2]], k: 3 };
  const streaming = { axes: { x: 0 }, fixed: { k: 3 }, fetches: ['y'], length: 1 };
  const using = (value, use) => {
    try {
      use(value);
    } finally {
      value.dispose();
    }
  };
  const withGraph = (use) => using(tl.trace(body, inputs), use);
  const onBuffer =
    (method) =>
    (...args) =>
      tl.buffer([2, 2], 'int32')[method](...args);
  const onGraph =
    (method) =>
    (...args) =>
      withGraph((graph) => graph[method](...args)?.dispose?.());
  const push = (chunks) =>
    withGraph((graph) => using(graph.stream(streaming), (it) => it.push(chunks)));
  const calls = {
    get: [onBuffer('get'), [1]],
    fill: [onBuffer('fill'), [1], 7],
    assign: [onBuffer('assign'), [1], [7, 8]],
    borrow: [tl.borrow, [tl.buffer([2])], () => {}],
    keep: [(value) => tl.keep(value), tl.ones([1])],
    trace: [(given) => tl.trace(body, given).dispose(), inputs],
    traced: [(result) => tl.trace(() => result, inputs).dispose(), { y: tl.ones([1]) }],
    run: [onGraph('run'), feeds, ['y'], { loopLimit: 5 }],
    profile: [onGraph('profile'), feeds, ['y']],
    infer: [onGraph('infer'), inputs],
    stream: [onGraph('stream'), streaming],
    push: [push, { x: feeds.x }],
    compiled: [
      (...args) =>
        using(
          tl.compile((x, k) => tl.mul(x, k)),
          (it) => it(...args),
        ),
      [1, 2],
      3,
    ],
    scan: [(...args) => tl.scan(tl.add, ...args), [1, 2], 0, 0],
    read: [(x) => tl.tensor(x).array(), [1]],
    dim: [(axis) => tl.ones([1]).dim(axis), 0],
  };
  const failures = Object.entries(calls).flatMap(([name, [call, ...args]]) => {
    call(...args);
    return failuresOf(name, call, args);
  });
  assert.deepEqual(failures, []);
});

test('so does any option of a context, and any source of a model', async () => {
  const attempt = (label, promise) =>
    promise.then(
      (made) => made.dispose(),
      (error) => tolerate(error, label),
    );
  for (const odd of ODD_VALUES) {
    await attempt('options', createContext(odd));
    for (const name of ['threads', 'memoryLimit', 'defaultFloat', 'relaxedSimd', 'wasm']) {
      await attempt(name, createContext({ [name]: odd }));
    }
    await attempt('source', tl.loadGraph(odd));
    for (const options of [odd, { onProgress: odd }, { signal: odd }]) {
      await attempt('load options', tl.loadGraph(new Uint8Array(2), options));
    }
  }
});
