import assert from 'node:assert/strict';
import { mock, test } from 'node:test';
import { inspect } from 'node:util';
import { runInNewContext } from 'node:vm';
import { createContext } from 'tensorlet';
import { TENSOR_DTYPES } from '../../scripts/enums.mjs';
import { assertFails, assertTensor, leakTest } from './support/context.js';

const INVALID = 'INVALID_ARGUMENT';

leakTest('plain values take their natural dtype', (tl) => {
  assertTensor(tl.tensor(1.5), 1.5, 'float64');
  assertTensor(tl.tensor([1700000000123, 1700000001123]), [1700000000123, 1700000001123]);
  assertTensor(tl.tensor([[2n ** 63n - 1n], [3]]), [[2n ** 63n - 1n], [3n]], 'int64');
  assertTensor(tl.tensor([true, false]), [true, false], 'bool');
  assertTensor(tl.tensor(['', '\ufeffé🌍\0']), ['', '\ufeffé🌍\0'], 'string');
  assert.deepEqual(tl.tensor([[], []]).shape, [2, 0]);
});

leakTest(
  'defaultFloat is the dtype of plain numbers',
  (tl) => {
    assertTensor(tl.tensor([0.1]), [Math.fround(0.1)], 'float32');
    assert.equal(tl.buffer([1]).dtype, 'float32');
  },
  { defaultFloat: 'float32' },
);

leakTest('typed arrays keep their dtype, whatever their offset or realm', (tl) => {
  assertTensor(tl.tensor(new Float32Array([1, 2, 3, 4]).subarray(2)), [3, 4], 'float32');
  assertTensor(tl.tensor(new Uint8ClampedArray([255])), [255], 'uint8');
  assertTensor(tl.tensor(Buffer.from('abc').subarray(1)), [98, 99], 'uint8');
  assertTensor(tl.tensor(runInNewContext('new Int16Array([-5])')), [-5], 'int16');
  assertTensor(tl.tensor([new Int8Array([1]), new Int8Array([2])]), [[1], [2]], 'int8');
  assertTensor(tl.tensor([new Int8Array([1]), [0.5]]), [[1], [0.5]], 'float64');
  assertTensor(tl.tensor(new BigUint64Array([5n]), [], 'float32'), 5, 'float32');
});

leakTest('a tensor of its own data, shape and dtype is the same', (tl) => {
  for (const dtype of TENSOR_DTYPES) {
    for (const values of [1, [[1, 0, 1]], [[], []]]) {
      const given =
        dtype === 'string' ? JSON.parse(JSON.stringify(values).replace(/\d/g, '"$&"')) : values;
      const x = tl.tensor(given, undefined, dtype);
      assertTensor(tl.tensor(x.data(), x.shape, x.dtype), x.array(), dtype);
    }
  }
  assertTensor(tl.tensor(new Float32Array([1, 2, 3, 4]), null, 'complex64'), [
    [1, 2],
    [3, 4],
  ]);
  assertTensor(tl.tensor([0.1, 65520], null, 'float16'), [0.0999755859375, Infinity]);
});

leakTest('strings may be any bytes', (tl) => {
  const bytes = [new Uint8Array([255, 0, 254]), new Uint8Array()];
  assert.deepEqual(tl.tensor(bytes, undefined, 'string').bytes(), bytes);
  assertFails(() => tl.tensor(1).bytes(), INVALID, /float64/);
});

leakTest('strided arrays are gathered', (tl) => {
  const data = Int32Array.of(0, 1, 2, 3, 4, 5);
  const view = { data, shape: [3, 2], stride: [-1, 3], offset: 2 };
  assertTensor(
    tl.tensor(view),
    [
      [2, 5],
      [1, 4],
      [0, 3],
    ],
    'int32',
  );
  assertTensor(tl.tensor({ data: ['a', 0, 'b'], shape: [2], stride: [2] }), ['a', 'b']);
  assertFails(() => tl.tensor({ ...view, offset: 1 }), 'OUT_OF_RANGE', /outside 6/);
  assertFails(() => tl.tensor({ ...view, stride: [1] }), INVALID, /stride/);
});

leakTest('bad values are errors that give their position', (tl) => {
  const cyclic = [];
  cyclic.push(cyclic);
  for (const [args, message] of [
    [[[[1], [2, 3]]], /ragged.*\[1\]/],
    [[[1, [2]]], /\[1\].*ragged/],
    [[[1, null], null, 'int32'], /\[1\] is null/],
    [
      [
        [
          [1, 2],
          [3, undefined],
        ],
      ],
      /\[1,1\] is undefined/,
    ],
    [[[1, 'a']], /\[1\] is "a"/],
    [[['a', 1]], /\[1\] is 1/],
    [[[1, 300], null, 'uint8'], /\[1\] is 300.*uint8/],
    [[[0, 0, 0, 1.5], [2, 2], 'int32'], /\[1,1\] is 1.5/],
    [[Float32Array.of(-1), null, 'uint32'], /\[0\] is -1/],
    [[tl.tensor([0.5]), null, 'int32'], /\[0\] is 0.5/],
    [[[2n ** 63n]], /int64/],
    [
      [
        [1, 2, 3],
        [2, 2],
      ],
      /3 values.*\[2,2\]/,
    ],
    [[[1], [1.5]], /whole numbers/],
    [[[1], null, 'float'], /"float" is not a dtype/],
    [[{}], /not \{\}/],
    [[], /values is missing/],
    [[cyclic], /nest/],
  ]) {
    assertFails(() => tl.tensor(...args), INVALID, message);
  }
  assertTensor(tl.tensor([1, null], null, 'float32'), [1, NaN]);
  assertTensor(tl.op('AddV2', [tl.tensor([1, 2]), [1, null]])[0], [2, NaN]);
  const whole = tl.tensor([1, 2], null, 'int32');
  assertFails(() => tl.op('AddV2', [whole, [1, null]]), INVALID, /AddV2.*null/);
});

leakTest('a tensor describes itself', (tl) => {
  const x = tl.tensor([[1, 2, 3]], null, 'int32');
  assert.deepEqual([x.shape, x.rank, x.size, x.dim(-1), x.dim(0)], [[1, 3], 2, 3, 3, 1]);
  assertFails(() => x.dim(2), INVALID, /axis 2/);
  assertFails(() => x.item(), INVALID, /\[1,3\]/);
  assert.equal(tl.tensor([[true]]).item(), true);
  assert.equal(JSON.stringify(x), '[[1,2,3]]');
  x.data().fill(0);
  assertTensor(x, [[1, 2, 3]]);
});

leakTest('values print as in NumPy', (tl) => {
  const body = (...args) =>
    inspect(tl.tensor(...args))
      .split('\n')
      .slice(1)
      .join('\n');
  assert.equal(
    inspect(
      tl.tensor([
        [1, 2.5],
        [-3, 40],
      ]),
    ),
    'Tensor float64 [2,2]\n[[ 1.   2.5]\n [-3.  40. ]]',
  );
  assert.equal(body([0.1, 1 / 3], null, 'float32'), '[0.1        0.33333334]');
  assert.equal(body([1e-5, 1.5, NaN]), '[1.0e-05 1.5e+00     nan]');
  assert.equal(body([true, false]), '[ True False]');
  assert.equal(body([1, 2, 3, -4.5], [2], 'complex64'), '[1.+2.j  3.-4.5j]');
  assert.equal(body([[[1]], [[20]]], null, 'int8'), '[[[ 1]]\n\n [[20]]]');
  assert.equal(body(Int32Array.from(Array(2000).keys())), '[   0    1    2 ... 1997 1998 1999]');
  assert.equal(body(3), '3.0');
  assert.equal(body(['a\x1b[2J\x9b']), "['a\\u001b[2J\\u009b']");
  assert.ok(
    body(new Int32Array(99).fill(7))
      .split('\n')
      .every((line) => line.length <= 75),
  );
});

leakTest('raw ops check their attributes and name themselves', (tl) => {
  const x = tl.tensor([1, 2, 3, 4, 5, 6], [1, 2, 1, 3, 1, 1]);
  const squeezed = (attrs) => tl.op('Squeeze', [x], attrs, { name: 'encoder/squeeze' })[0].shape;
  assert.deepEqual(squeezed(), [2, 3]);
  assert.deepEqual(squeezed({ squeeze_dims: [] }), [2, 3]);
  assert.deepEqual(squeezed({ squeeze_dims: [2, 4], T: 'float64' }), [1, 2, 3, 1]);
  assertFails(
    () => squeezed({ squeeze_dims: [1] }),
    INVALID,
    /^Squeeze 'encoder\/squeeze': axis 1/,
  );
  assertFails(() => squeezed({ T: 'int32' }), INVALID, /int32/);
  assertFails(() => squeezed({ axis: [1] }), INVALID, /"axis".*squeeze_dims/);
  assertFails(() => squeezed({ squeeze_dims: 'all' }), INVALID, /squeeze_dims/);
  assertFails(() => tl.op('Squeese', [x]), 'NOT_FOUND', /Squeese/);
  assertFails(() => tl.op('Squeeze', x), INVALID, /array/);
  assertFails(() => tl.op('AddV2', [x, tl.tensor(1n)]), INVALID, /int64/);
  assertTensor(tl.op('Const', [], { value: [1, 2], dtype: 'int8' })[0], [1, 2], 'int8');
  assert.equal(tl.op('IdentityN', Array(5000).fill(x)).length, 5000);
});

leakTest('reshaping ops share storage', (tl) => {
  const x = tl.tensor(new Float32Array(600), [1, 600]);
  const { bytes } = tl.memory();
  const views = [x.clone(), x.reshape([-1, 3]), x.squeeze(), x.expandDims(1)];
  views.push(...tl.op('Identity', [x]), ...tl.op('IdentityN', [x, x]));
  assert.equal(tl.memory().bytes, bytes);
  x.dispose();
  for (const view of views) assert.equal(view.data().length, 600);
});

test('options are checked', async () => {
  for (const options of [
    { threads: 0 },
    { memoryLimit: 10 },
    { defaultFloat: 'int32' },
    { thread: 1 },
    { wasm: 3 },
    'fast',
  ]) {
    await assert.rejects(createContext(options), { name: 'TensorletError', code: INVALID });
  }
});

leakTest('array() refuses more rows than a JS heap holds', (tl) => {
  assertFails(() => tl.zeros([2 ** 31, 0]).array(), 'RESOURCE_EXHAUSTED', /too large/);
  assert.deepEqual(tl.zeros([0, 2 ** 31]).array(), []);
});

leakTest('typed arrays become bools and wider integers by value', (tl) => {
  assert.deepEqual([...tl.tensor(Uint8Array.of(0, 1, 7), null, 'bool').data()], [0, 1, 1]);
  assertTensor(tl.tensor(Float32Array.of(-0, 0.5, NaN), null, 'bool'), [false, true, true]);
  assertTensor(tl.tensor(Uint32Array.of(2 ** 32 - 1), [1, 1], 'int64'), [[2n ** 32n - 1n]]);
  assertTensor(tl.tensor2d([[1, null]], null, 'float32'), [[1, NaN]]);
});

leakTest('data() of strings decodes them in place, with no array of bytes for each', (tl) => {
  const words = ['', 'a', 'größe', '🙂'];
  const x = tl.tile(words, [1000]);
  const slice = mock.method(Object.getPrototypeOf(Uint8Array.prototype), 'slice');
  const data = x.data();
  slice.mock.restore();
  assert.equal(slice.mock.callCount(), 0);
  assert.deepEqual(data, Array(1000).fill(words).flat());
});

leakTest('small nested arrays mean the same inside a request as they do as tensors', (tl) => {
  const x = tl.tensor([1, 2], [2, 1], 'int32');
  assertTensor(
    tl.op('AddV2', [x, [[10, 20]]])[0],
    [
      [11, 21],
      [12, 22],
    ],
    'int32',
  );
  assert.deepEqual(tl.op('Identity', [[[], []]])[0].shape, [2, 0]);
  for (const [odd, cause] of [
    [[[1, 2], [3]], /ragged/],
    [[[1, 2], 3], /ragged/],
    [[[1, 2.5]], /at \[0,1\] is 2.5/],
  ]) {
    assertFails(() => tl.op('AddV2', [x, odd]), 'INVALID_ARGUMENT', cause);
  }
});

leakTest('constants that recur, or displace one another, keep their values', (tl) => {
  for (const round of [0, 1]) {
    for (let i = 0; i < 500; i++) {
      const numbers = [i, i + round, -0, 0, i, 0.5, -i, NaN];
      assertTensor(tl.op('Pack', numbers)[0], numbers);
      assertTensor(tl.op('Identity', [i], { T: 'int32' })[0], i, 'int32');
    }
  }
  const written = tl.reshape([1, 2], [2]).toBuffer();
  written.fill([], 9);
  assertTensor(tl.reshape([1, 2], [2]), [1, 2]);
});

leakTest('long plain arrays are converted and checked as short ones are', (tl) => {
  for (const length of [4, 400]) {
    const values = Array.from({ length }, (_, i) => i + 0.1);
    assertTensor(tl.tensor(values, null, 'float32'), values.map(Math.fround));
    assertTensor(tl.tensor([...values, null, true, 2n], null, 'float64'), [...values, NaN, 1, 2]);
    assertFails(
      () => tl.tensor([...values, '1']),
      'INVALID_ARGUMENT',
      RegExp(`at \\[${length}\\]`),
    );
  }
});

leakTest("TF.js's dispose(x) is refused, and the context goes on", (tl) => {
  const x = tl.ones([2]);
  assertFails(() => tl.dispose(x), INVALID, /use x.dispose\(\)/);
  assertTensor(x, [1, 1]);
});

leakTest('JSON holds 64-bit integers exactly, and buffers as tensors', (tl) => {
  const x = tl.tensor([[-3n, 2n ** 53n - 1n, 2n ** 53n + 1n]]);
  assert.equal(JSON.stringify(x), '[[-3,9007199254740991,"9007199254740993"]]');
  assert.equal(JSON.stringify(x.toBuffer()), JSON.stringify(x));
  assert.equal(JSON.stringify({ total: tl.sum(Uint8Array.of(1, 2)) }), '{"total":3}');
  assert.equal(JSON.stringify(tl.buffer([2], 'bool')), '[false,false]');
});
