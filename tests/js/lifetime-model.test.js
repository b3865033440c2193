// Random mixes of everything that touches a lifetime, against a plain model of what should be left.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { assertFails, runtimeOf, usage } from './support/context.js';
import { seeded } from './support/random.js';
import { runScript } from './support/script.js';

/** Each entry is `{ real, value, length, storage, isBuffer, depth, alive }`: one value, repeated. */
function machine(tl, random) {
  const entries = [];
  let depth = 0;
  const add = (real, fields) =>
    entries.push({ storage: {}, isBuffer: false, ...fields, real, depth, alive: true });
  const anyOf = (wanted) => random.pick(entries.filter((it) => it.alive && wanted(it)));
  const onTensor = (act) => () => [anyOf((it) => !it.isBuffer)].filter(Boolean).forEach(act);
  const onBuffer = (act) => () => [anyOf((it) => it.isBuffer)].filter(Boolean).forEach(act);
  const onAny = (act) => () => [anyOf(() => true)].filter(Boolean).forEach(act);
  const write = (entry, how) => {
    entry.value = random.integer(0, 99);
    entry.storage = {};
    how(entry.value);
  };

  function tidy() {
    if (depth > 3) return;
    const fails = random.next() < 0.2;
    let returned;
    depth++;
    try {
      tl.tidy(() => {
        steps(random.integer(0, 8));
        if (fails) tl.reshape([1, 2], [3]);
        returned = anyOf(() => true);
        return { nested: [returned?.real] };
      });
    } catch (error) {
      if (!fails || !/^Reshape/.test(error.message)) throw error;
    }
    depth--;
    for (const entry of entries) {
      if (entry.depth <= depth) continue;
      entry.depth = depth;
      entry.alive &&= entry === returned;
    }
  }

  const actions = [
    () => {
      const [length, value] = [random.pick([0, 1, 50, 100_000]), random.integer(0, 99)];
      add(tl.fill([length], value, 'int32'), { length, value });
    },
    onTensor((it) => add(it.real.clone(), it)),
    onTensor((it) => add(it.real.reshape([-1]), it)),
    onTensor((it) => add(it.real.add(1n), { length: it.length, value: it.value + 1 })),
    onTensor((it) => add(it.real.toBuffer(), { ...it, isBuffer: true })),
    onBuffer((it) => write(it, (value) => it.real.fill([], value))),
    onBuffer((it) => write(it, (value) => it.real.borrow((view) => void view.fill(value)))),
    onBuffer((it) => {
      add(it.real.freeze(), { ...it, isBuffer: false });
      it.alive = false;
    }),
    onAny((it) => {
      it.real.dispose();
      it.alive = false;
    }),
    onAny((it) => {
      tl.keep(it.real);
      it.depth = 0;
    }),
    onAny((it) => it.real.borrow(() => assertFails(() => tl.tensor(1), 'FAILED_PRECONDITION'))),
    () => assertFails(() => tl.zeros([1 << 22]), 'RESOURCE_EXHAUSTED'),
    () => runtimeOf(tl).eviction.sweep(true),
    tidy,
  ];

  function check() {
    const alive = entries.filter((it) => it.alive);
    for (const { real, alive: lives } of entries) assert.equal(real.isDisposed, !lives);
    assert.equal(tl.memory().tensors, alive.length);
    const sample = random.pick(alive);
    if (sample)
      assert.deepEqual(sample.real.data(), new Int32Array(sample.length).fill(sample.value));
  }

  function steps(count) {
    for (let i = 0; i < count; i++) {
      random.pick(actions)();
      check();
    }
  }

  return { steps, entries };
}

test('lifetimes follow the model', async () => {
  for (let seed = 0; seed < 25; seed++) {
    const tl = await createContext({ memoryLimit: 3 << 20, threads: 1 });
    const before = usage(tl);
    const { steps, entries } = machine(tl, seeded(seed));
    steps(200);
    for (const { real } of entries) real.dispose();
    assert.deepEqual(usage(tl), before, `seed ${seed}`);
  }
});

test('tensors above the 2 GiB address work', async () => {
  const tl = await createContext();
  // Uninitialised, so the host need not find the pages.
  const floor = runtimeOf(tl).exports.allocate(2.1 * 2 ** 30) >>> 0;
  const filler = Array.from({ length: 32768 }, () => runtimeOf(tl).exports.allocate(40));
  const x = tl.range(0, 250_000, 1, 'float32').reshape([500, 500]);
  assert.ok(
    floor && filler.at(-1) >>> 0 > 2 ** 31 && x.borrow((view) => view.byteOffset) > 2 ** 31,
  );
  assert.equal(
    x
      .transpose()
      .matMul(tl.eye(500, 500, [], 'float32'))
      .slice([1, 499], [1, 1])
      .item(),
    249_501,
  );
  assert.deepEqual(tl.concat([['a'], ['é']]).array(), ['a', 'é']);
  assert.equal(tl.op('IdentityN', Array(3000).fill(x), {}, { name: 'high' }).length, 3000);
  const graph = tl.trace(({ a }) => ({ b: a.cumsum().add(1) }), {
    a: { dtype: 'float32', shape: ['T'] },
  });
  const loaded = await tl.loadGraph(graph.save());
  assert.deepEqual(loaded.run({ a: [1, 2] }).b.array(), [2, 4]);
  assert.deepEqual(loaded.infer({ a: { shape: ['S'] } })['b:0'].shape, ['S']);
  assert.deepEqual(
    loaded
      .stream({ axes: { a: 0 } })
      .push({ a: [1, 2] })
      .b.array(),
    [2, 4],
  );
  assertFails(() => x.reshape([7]), 'INVALID_ARGUMENT', /250000/);
  tl.dispose();
});

test('a live set of 1 GB that looks forgotten, used in rotation with no scopes, does not thrash', () => {
  const moves = runScript(`
    const tl = await createContext();
    const { parking } = tl[Symbol.for('tensorlet.runtime')];
    const restore = parking.restore.bind(parking);
    const moves = [];
    parking.restore = (resource) => moves[moves.length - 1]++ + restore(resource);
    const base = tl.ones([1e6], 'float32');
    const live = Array.from({ length: 250 }, (_, i) => base.mul(i));
    for (let round = 0; round < 4; round++) {
      moves.push(0);
      for (const x of live) x.add(1);
    }
    report(moves);`);
  assert.ok(moves[0] > 200, `${moves}`);
  assert.deepEqual(moves.slice(2), [0, 0]);
});

test('a thousand contexts, made and disposed, leave nothing behind', () => {
  const { left, before, after } = runScript(`
    const memories = [];
    const held = [];
    const usageAfterThousand = async () => {
      for (let i = 0; i < 1000; i++) {
        const tl = await createContext();
        memories.push(new WeakRef(tl[Symbol.for('tensorlet.runtime')].heap.memory));
        held.push(tl.ones([20_000]).add(1));
        tl.dispose();
      }
      for (let i = 0; i < 4; i++) await new Promise((done) => setTimeout(done, 20, gc()));
      const { heapUsed, heapTotal, external, rss } = process.memoryUsage();
      return { live: heapUsed + external, native: rss - heapTotal };
    };
    // The first thousand grow the engine's own pools, which it keeps for reuse.
    const before = await usageAfterThousand();
    const after = await usageAfterThousand();
    report({ before, after, left: memories.filter((memory) => memory.deref()).length });`);
  assert.equal(left, 0);
  assert.ok(after.live - before.live < 10e6, `${after.live - before.live} live bytes`);
  assert.ok(after.native - before.native < 50e6, `${after.native - before.native} native bytes`);
});
