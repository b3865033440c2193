// Scans with several items and states: eager, compiled, traced, saved and streamed.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { assertFails, mapValues, usage } from '../support/context.js';

const tl = await createContext();
const LENGTH = 23;
const a = Array.from({ length: LENGTH }, (_, t) => [t % 5, 7 - (t % 3)]);
const b = Array.from({ length: LENGTH }, (_, t) => (t * t) % 4);
const INPUTS = { a: { dtype: 'float32', shape: ['T', 2] }, b: { dtype: 'int32', shape: ['T'] } };

/** What a loop over `a` and `b` gives, by name. */
function expectedOf(start, step) {
  const rows = Object.fromEntries(Object.keys(start).map((name) => [name, []]));
  for (let t = 0, state = start; t < LENGTH; t++) {
    state = step(state, a[t], b[t], t);
    for (const name in rows) rows[name].push(state[name]);
  }
  return rows;
}

const CASES = {
  'states of different dtypes and shapes': {
    body: ({ a, b }) =>
      tl.scan(
        ({ sum, count, odd }, item) => ({
          odd: tl.logicalXor(odd, item.b),
          count: count.add(item.b),
          sum: sum.add(item.a),
        }),
        { a, b },
        { odd: tl.scalar(false), sum: tl.scalar(0, 'float32'), count: tl.scalar(0, 'int32') },
      ),
    expected: expectedOf({ odd: false, sum: [0, 0], count: 0 }, ({ odd, sum, count }, x, k) => ({
      odd: odd !== !!k,
      sum: sum.map((it, i) => it + x[i]),
      count: count + k,
    })),
  },
  'states that change places, repeat, or are an item': {
    body({ b }) {
      const step = ([p, q], item) => {
        const next = q.add(item);
        return [next, p, [next, item]];
      };
      const [p, q, [r, s]] = tl.scan(step, b, [
        tl.scalar(1, 'int32'),
        2n,
        [tl.scalar(0, 'int32'), 0n],
      ]);
      return { p, q, r, s };
    },
    expected: expectedOf({ p: 1, q: 2, r: 0, s: 0 }, ({ p, q }, _, k) => ({
      p: q + k,
      q: p,
      r: q + k,
      s: k,
    })),
  },
  'a state that nothing fetches, and a captured tensor': {
    body({ a, b }) {
      const gain = tl.tensor([2, 3], null, 'float32');
      const step = ({ last }, [x, k]) => ({
        last: x.mul(gain),
        y: last.sum().add(k.cast('float32')),
      });
      return { y: tl.scan(step, [a, b], { last: gain, y: tl.scalar(0, 'float32') }).y };
    },
    expected: { y: a.map((_, t) => (t ? 2 * a[t - 1][0] + 3 * a[t - 1][1] : 5) + b[t]) },
  },
};

const arraysOf = (tensors) => mapValues(tensors, (x) => x.array());

function streamed(graph, size) {
  const stream = graph.stream({ axes: { a: 0, b: 0 } });
  const pieces = [];
  for (let t = 0; t < LENGTH; t += size) {
    pieces.push(arraysOf(stream.push({ a: a.slice(t, t + size), b: b.slice(t, t + size) })));
  }
  pieces.push(arraysOf(stream.flush()));
  stream.dispose();
  return Object.fromEntries(
    Object.keys(pieces[0]).map((name) => [name, pieces.flatMap((it) => it[name])]),
  );
}

for (const [name, { body, expected }] of Object.entries(CASES)) {
  test(`a scan with ${name}`, async () => {
    const before = usage(tl);
    const traced = tl.trace(body, INPUTS);
    const loaded = await tl.loadGraph(traced.save());
    const compiled = tl.compile(body);
    tl.tidy(() => {
      const feeds = { a: tl.tensor(a, null, 'float32'), b: tl.tensor(b, null, 'int32') };
      assert.deepEqual(arraysOf(body(feeds)), expected);
      assert.deepEqual(arraysOf(compiled(feeds)), expected);
      for (const graph of [traced, loaded]) {
        assert.equal(graph.nodes.filter(({ op }) => op === 'Scan').length, 1);
        assert.deepEqual(arraysOf(graph.run(feeds)), expected);
        for (const size of [1, 4, LENGTH]) assert.deepEqual(streamed(graph, size), expected);
      }
    });
    for (const it of [traced, loaded, compiled]) it.dispose();
    assert.deepEqual(usage(tl), before);
  });
}

test('items of different lengths, and a state of another form, are errors', () => {
  const before = usage(tl);
  const INVALID = 'INVALID_ARGUMENT';
  assertFails(() => tl.scan((s) => s, { x: [1, 2], y: [1] }, 0), INVALID, /equally long, not 2,1/);
  assertFails(() => tl.scan(({ p }) => ({ q: p }), [1], { p: 0 }), INVALID, /keys p, not q/);
  assertFails(() => tl.scan((s) => [s, s], [1], 0), INVALID, /in place of one tensor/);
  assertFails(() => tl.scan((s) => s, {}, 0), INVALID, /must each hold a tensor/);
  const specs = { x: { shape: ['N'] }, y: { shape: ['M'] } };
  const graph = tl.trace((xs) => tl.scan((s, { x, y }) => s.add(x).add(y), xs, 0), specs);
  assertFails(() => graph.run({ x: [1], y: [1, 2] }), INVALID, /equally long/);
  assertFails(() => graph.stream({ axes: { x: 0 }, fixed: { y: [1, 2] } }), INVALID);
  graph.dispose();
  assert.deepEqual(usage(tl), before);
});
