import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { assertFails, assertTensor, leakTest, withoutLeaks } from './support/context.js';
import { runScript } from './support/script.js';

leakTest('disposing twice is harmless, and use afterwards is an error', (tl) => {
  const x = tl.tensor([1]);
  const twin = x.clone();
  x.dispose();
  const reuser = tl.tensor([2]);
  x[Symbol.dispose]();
  assert.ok(x.isDisposed && !twin.isDisposed && !reuser.isDisposed);
  for (const use of [
    () => x.data(),
    () => x.shape,
    () => x.clone(),
    () => tl.add(x, x),
    () => tl.keep(x),
  ]) {
    assertFails(use, 'FAILED_PRECONDITION', /disposed/);
  }
  assertTensor(twin, [1]);
});

leakTest('tidy frees all but what it returns or keeps', (tl) => {
  const made = [];
  const make = () => made[made.push(tl.tensor(made.length)) - 1];
  const outside = tl.tensor(9);
  const result = tl.tidy(() => {
    make();
    tl.tidy(() => [make(), tl.keep(make())]);
    const returned = { list: [[make()]], map: new Map([[1, make()]]), outside };
    returned.self = returned;
    return returned;
  });
  assert.deepEqual(
    made.map((x) => x.isDisposed),
    [true, true, false, false, false],
  );
  assert.equal(result.outside, outside);
  made[2].dispose();
});

leakTest('tidy frees on a throw, and refuses an async function', (tl) => {
  const boom = new Error('boom');
  assert.throws(
    () =>
      tl.tidy(() => {
        tl.tensor(1);
        throw boom;
      }),
    boom,
  );
  assertFails(() => tl.tidy(async () => tl.tensor(1)), 'FAILED_PRECONDITION', /async/);
  assertFails(() => tl.tidy(() => Promise.resolve(tl.tensor(1))), 'FAILED_PRECONDITION', /async/);
  assert.equal(tl.memory().tensors, 0);
});

test('contexts are independent', async () => {
  const [a, b] = [await createContext(), await createContext()];
  const [x, y] = [a.tensor([1]), b.tensor([2])];
  assertFails(() => b.add(x, y), 'INVALID_ARGUMENT', /another context/);
  assertFails(() => b.tensor(x), 'INVALID_ARGUMENT', /another context/);
  a.dispose();
  a.dispose();
  x.dispose();
  assert.ok(x.isDisposed);
  assertFails(() => a.tensor(1), 'FAILED_PRECONDITION', /context was disposed/);
  assertFails(() => x.data(), 'FAILED_PRECONDITION', /context was disposed/);
  const { add } = b;
  assertTensor(add(y, y), [4]);
});

test('past the memory limit is an error, and the context carries on', async () => {
  const tl = await createContext({ memoryLimit: 8 << 20 });
  const kept = tl.tensor([1, 2]);
  withoutLeaks(tl, () => {
    assertFails(() => tl.zeros([2 << 20]), 'RESOURCE_EXHAUSTED', /float64 \[2097152\]/);
    assertFails(() => tl.buffer([2 ** 31, 2 ** 31, 4]), 'RESOURCE_EXHAUSTED', /too large/);
    assertFails(() => tl.buffer([2 ** 40, 0]), 'RESOURCE_EXHAUSTED', /too large/);
    assertTensor(kept.add(1), [2, 3]);
  });
  assert.ok(tl.memory().heapBytes <= 8 << 20);
});

test('more may be alive than the memory limit holds', async () => {
  const tl = await createContext({ memoryLimit: 8 << 20 });
  const all = Array.from({ length: 40 }, (_, i) => tl.fill([1 << 18], i, 'int32'));
  const strings = tl.tensor(['a', '', 'é']);
  const buffer = all[1].toBuffer();
  const views = [all[0].reshape([2, -1]), all[0].bitcast('uint8')];
  const expected = { tensors: 44, bytes: (40 << 20) + 3 * 4 + 3 };
  for (const [i, x] of all.entries())
    assert.equal(
      tl.tidy(() => x.max().item()),
      i,
    );
  const { tensors, bytes } = tl.memory();
  assert.deepEqual({ tensors, bytes }, expected);
  assert.deepEqual(
    views.map((view) => tl.tidy(() => view.max().item())),
    [0, 0],
  );
  assert.equal(tl.memory().bytes, expected.bytes);
  buffer.fill([5], -1);
  assert.deepEqual([buffer.get([5])[0], all[1].data()[5]], [-1, 1]);
  assertTensor(strings.reverse(), ['é', '', 'a']);
});

for (const [where, wrap] of [
  ['outside a tidy', '(body) => body()'],
  ['inside a tidy', 'tl.tidy'],
]) {
  test(`a loop that forgets 10 GB ${where} stays small`, () => {
    const { heapBytes, peak, firsts } = runScript(`
      const tl = await createContext();
      const x = tl.ones([1e6], 'float32');
      const kept = (${wrap})(() => {
        const some = [];
        for (let i = 0; i < 2500; i++) {
          const y = x.mul(i);
          if (i % 500 === 1) some.push(y);
        }
        return some;
      });
      const firsts = kept.map((y) => y.add(x).data()[999999]);
      report({ ...tl.memory(), firsts, peak: process.resourceUsage().maxRSS * 1024 });`);
    assert.deepEqual(firsts, [2, 502, 1002, 1502, 2002]);
    assert.ok(heapBytes < 256e6 && peak < 1e9, `${heapBytes} of linear memory, ${peak} in all`);
  });
}

test('forgotten small tensors, views and buffers are collected', () => {
  const { during, after } = runScript(`
    const tl = await createContext();
    const x = tl.tensor([1, 2]);
    for (let i = 0; i < 100000; i++) [x.neg(), x.clone(), tl.buffer([3])];
    const during = tl.memory();
    for (let i = 0; i < 3; i++) await new Promise((done) => setTimeout(done, 10, gc()));
    report({ during, after: tl.memory(), x });`);
  assert.ok(during.heapBytes < 16e6, `${during.heapBytes} bytes`);
  assert.ok(after.tensors < 30000, `${after.tensors} tensors`);
});

test('importing and computing install no handlers and keep no process alive', () => {
  const { added } = runScript(
    `
    const names = () => [...process.eventNames(), ...Reflect.ownKeys(globalThis)].map(String);
    const tl = await createContext({ threads: 2 });
    tl.ones([600, 600]).matMul(tl.ones([600, 600]));
    report({ added: names().filter((name) => !before.includes(name)) });`,
    'const before = [...process.eventNames(), ...Reflect.ownKeys(globalThis)].map(String);',
  );
  assert.deepEqual(added, []);
});

leakTest('memory grows by little after a large tensor, and seldom for many small ones', (tl) => {
  const sizeAfter = (bytes) => tl.zeros([bytes], 'uint8') && tl.memory().heapBytes;
  const large = sizeAfter(2 ** 25);
  assert.ok(sizeAfter(2 ** 16) - large <= 3 * 2 ** 16);
  const sizes = new Set(Array.from({ length: 500 }, () => sizeAfter(2 ** 16)));
  assert.ok(sizes.size < 20, `${sizes.size} growths`);
});
