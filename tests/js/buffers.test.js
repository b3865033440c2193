import assert from 'node:assert/strict';
import { assertFails, assertTensor, leakTest } from './support/context.js';

leakTest('an index prefix selects the block under it', (tl) => {
  const b = tl.buffer([2, 3, 4], 'int32');
  b.fill([1], 7);
  b.assign([0, 2], [1, 2, 3, 4]);
  b.assign([1, 0, 0], 9);
  assert.deepEqual(b.get([0, 2]), Int32Array.of(1, 2, 3, 4));
  assert.deepEqual(b.get([1, 0]), Int32Array.of(9, 7, 7, 7));
  assert.deepEqual(b.get([0, 0, 0]), Int32Array.of(0));
  assert.equal(b.get([]).length, 24);
});

leakTest('a failed write changes nothing', (tl) => {
  const b = tl.buffer([2, 2], 'uint8');
  assertFails(() => b.fill([2], 1), 'OUT_OF_RANGE', /\[2\].*\[2,2\]/);
  assertFails(() => b.get([0, -1]), 'OUT_OF_RANGE');
  assertFails(() => b.get([0, 0, 0]), 'INVALID_ARGUMENT', /length 3/);
  assertFails(() => b.get([0.5]), 'INVALID_ARGUMENT', /whole/);
  assertFails(() => b.assign([0], [1, 2, 3]), 'INVALID_ARGUMENT', /3 values/);
  assertFails(() => b.assign([0], [1, 300]), 'INVALID_ARGUMENT', /300/);
  assertFails(() => b.fill([], [1, 2]), 'INVALID_ARGUMENT', /one value/);
  assertFails(() => tl.op('Identity', [b]), 'INVALID_ARGUMENT', /freeze/);
  assert.deepEqual(b.get(), new Uint8Array(4));
});

leakTest('every width fills at every alignment', (tl) => {
  for (const [dtype, value] of [
    ['bool', true],
    ['int8', -3],
    ['float16', 1.5],
    ['float32', 2.5],
    ['int64', -7n],
    ['complex128', [1, 2]],
    ['string', 'é'],
  ]) {
    for (const length of [1, 3, 17, 67, 1031]) {
      const b = tl.buffer([3, length], dtype);
      const blank = tl.buffer([length], dtype).freeze().array();
      b.fill([1], value);
      assertTensor(b.freeze(), [blank, Array(length).fill(value), blank]);
    }
  }
});

leakTest('freezing uses the buffer up, and thawing copies on write', (tl) => {
  const b = tl.buffer([100], 'float32');
  const t = b.freeze();
  assert.ok(b.isDisposed);
  assertFails(() => b.fill([], 1), 'FAILED_PRECONDITION', /frozen/);
  const [first, second] = [t.toBuffer(), t.toBuffer()];
  assert.equal(tl.memory().bytes, 400);
  first.fill([], 1);
  second.borrow((view) => view.fill(2));
  assert.deepEqual([t.data()[9], first.get([9])[0], second.get([9])[0]], [0, 1, 2]);
});

leakTest('borrow lends linear memory, and nothing may move it meanwhile', (tl) => {
  const x = tl.tensor(Float32Array.of(1, 2));
  const b = tl.buffer([2], 'float32');
  assert.equal(
    x.borrow((view) => view.buffer.byteLength),
    tl.memory().heapBytes,
  );
  tl.borrow([x, b], ([from, to]) => to.set(from));
  assert.deepEqual(b.get(), x.data());
  for (const misuse of [
    () => tl.tensor(1),
    () => x.dispose(),
    () => x.clone(),
    () => b.freeze(),
    () => tl.dispose(),
    async () => {},
    () => Promise.resolve(),
  ]) {
    assertFails(() => x.borrow(misuse), 'FAILED_PRECONDITION');
  }
  assert.equal(
    x.borrow(() => b.borrow((view) => view[1] + x.data()[0])),
    3,
  );
  assertFails(() => tl.tensor('a').borrow(() => {}), 'INVALID_ARGUMENT', /bytes\(\)/);
});

leakTest('any byte written to a bool buffer is true', (tl) => {
  const b = tl.buffer([2], 'bool');
  b.borrow((view) => view.set([0, 7]));
  assert.deepEqual(b.freeze().data(), Uint8Array.of(0, 1));
});
