import assert from 'node:assert/strict';
import { assertFails, assertTensor, leakTest } from '../support/context.js';

const NAMES = {
  b: 'bool',
  i1: 'int8',
  i2: 'int16',
  i4: 'int32',
  i8: 'int64',
  u1: 'uint8',
  u2: 'uint16',
  u4: 'uint32',
  u8: 'uint64',
  f2: 'float16',
  f4: 'float32',
  f8: 'float64',
  c8: 'complex64',
  c16: 'complex128',
};
/** numpy.promote_types, in the order above. */
const TABLE = `
  b   i1  i2  i4  i8  u1  u2  u4  u8  f2  f4  f8  c8  c16
  i1  i1  i2  i4  i8  i2  i4  i8  f8  f2  f4  f8  c8  c16
  i2  i2  i2  i4  i8  i2  i4  i8  f8  f4  f4  f8  c8  c16
  i4  i4  i4  i4  i8  i4  i4  i8  f8  f8  f8  f8  c16 c16
  i8  i8  i8  i8  i8  i8  i8  i8  f8  f8  f8  f8  c16 c16
  u1  i2  i2  i4  i8  u1  u2  u4  u8  f2  f4  f8  c8  c16
  u2  i4  i4  i4  i8  u2  u2  u4  u8  f4  f4  f8  c8  c16
  u4  i8  i8  i8  i8  u4  u4  u4  u8  f8  f8  f8  c16 c16
  u8  f8  f8  f8  f8  u8  u8  u8  u8  f8  f8  f8  c16 c16
  f2  f2  f4  f8  f8  f2  f4  f8  f8  f2  f4  f8  c8  c16
  f4  f4  f4  f8  f8  f4  f4  f8  f8  f4  f4  f8  c8  c16
  f8  f8  f8  f8  f8  f8  f8  f8  f8  f8  f8  f8  c16 c16
  c8  c8  c8  c16 c16 c8  c8  c16 c16 c8  c8  c16 c8  c16
  c16 c16 c16 c16 c16 c16 c16 c16 c16 c16 c16 c16 c16 c16`;

const of = (tl, dtype, ...values) => tl.tensor(values, null, dtype);

leakTest('two tensors promote as in NumPy', (tl) => {
  const ones = Object.values(NAMES).map((dtype) => tl.cast([1], dtype));
  for (const [i, row] of TABLE.trim().split('\n').entries()) {
    const dtypes = ones.map((other) => tl.where(true, ones[i], other).dtype);
    assert.deepEqual(
      dtypes,
      row
        .trim()
        .split(/ +/)
        .map((short) => NAMES[short]),
    );
  }
  assertTensor(tl.add(Uint8Array.of(200), Int8Array.of(100)), [300], 'int32');
  assertTensor(tl.add(['a', 'b'], 'c'), ['ac', 'bc'], 'string');
  assertFails(() => tl.add(of(tl, 'int32', 1), 'c'), 'INVALID_ARGUMENT', /int32 and string/);
});

for (const defaultFloat of ['float32', 'float64']) {
  leakTest(
    `integers and plain numbers give ${defaultFloat}, the default`,
    (tl) => {
      assertTensor(of(tl, 'int32', 1, 3).mul(0.5), [0.5, 1.5], defaultFloat);
      assertTensor(of(tl, 'uint8', 200).mul(2), [400], defaultFloat);
      assertTensor(tl.add(300, of(tl, 'uint8', 200)), [500], defaultFloat);
      assertTensor(of(tl, 'bool', true).add([2]), [3], defaultFloat);
      assertTensor(tl.add(1, 2), 3, defaultFloat);
      assertTensor(of(tl, 'int8', 4).sqrt(), [2], defaultFloat);
      assertTensor(of(tl, 'int32', 7).div(of(tl, 'int32', 2)), [3.5], 'float64');
      assertTensor(tl.cast([16777217], 'int32'), [16777217], 'int32');
    },
    { defaultFloat },
  );
}

leakTest('plain numbers and arrays take the dtype of a float beside them', (tl) => {
  for (const dtype of ['float16', 'float32']) {
    assertTensor(of(tl, dtype, 1, 2).sub([1, 4]), [0, -2], dtype);
    assertTensor(tl.div(1, of(tl, dtype, 4)), [0.25], dtype);
    assertTensor(of(tl, dtype, 1).add(2n), [3], dtype);
    assertTensor(of(tl, dtype, -1, 9).clipByValue(0, 2), [0, 2], dtype);
    assertTensor(tl.where([1, 0], 5, of(tl, dtype, 1, 2)), [5, 2], dtype);
  }
  assertTensor(tl.complex(Float32Array.of(1), 2).mul(2), [[2, 4]], 'complex64');
});

leakTest('a bigint keeps the dtype, and 64-bit integers stay exact', (tl) => {
  const big = 2n ** 53n + 1n;
  assertTensor(of(tl, 'int16', 5).mul(3n), [15], 'int16');
  assertTensor(of(tl, 'int64', big).add(2), [big + 2n], 'int64');
  assertTensor(of(tl, 'uint64', 2n ** 64n - 1n).sub([1]), [2n ** 64n - 2n], 'uint64');
  assertTensor(of(tl, 'int64', 3n * big).floorDiv(3), [big], 'int64');
  assertTensor(of(tl, 'int64', 3).mul(0.5), [1.5], 'float64');
  assertFails(() => of(tl, 'uint8', 1).add(300n), 'INVALID_ARGUMENT', /300.*uint8/);
  assertFails(() => of(tl, 'uint64', 1).add(-1), 'INVALID_ARGUMENT', /-1.*uint64/);
  assertFails(() => of(tl, 'int32', 1).floorDiv(0n), 'INVALID_ARGUMENT', /division by zero/);
});

leakTest('comparisons of integers are exact', (tl) => {
  const OPERATORS = {
    less: (a, b) => a < b,
    lessEqual: (a, b) => a <= b,
    greater: (a, b) => a > b,
    greaterEqual: (a, b) => a >= b,
    equal: (a, b) => a <= b && a >= b,
    notEqual: (a, b) => !(a <= b && a >= b),
  };
  const near = (n) => [n - 1n, n, n + 1n];
  const columns = {
    uint8: [0, 1, 255],
    int32: [-1, 1, 16777217],
    int64: [-(2n ** 63n), -1n, 1n, ...near(2n ** 53n), 2n ** 63n - 1n],
    uint64: [1n, ...near(2n ** 53n), ...near(2n ** 63n), 2n ** 64n - 1n],
  };
  const floats = [1, 1.5, -1, 300, 2 ** 24, 2 ** 53, 2 ** 63, 2 ** 64, -(2 ** 63), Infinity, NaN];
  for (const [name, exact] of Object.entries(OPERATORS)) {
    for (const [dtype, values] of Object.entries(columns)) {
      const x = tl.tensor(values, [values.length, 1], dtype);
      for (const [other, row] of Object.entries({ ...columns, float32: floats, float64: floats })) {
        assertTensor(
          x[name](of(tl, other, ...row)),
          values.map((a) => row.map((b) => exact(a, b))),
        );
      }
      for (const b of [...floats, -1n, 2n ** 53n + 1n, 2n ** 63n + 1n]) {
        assertTensor(
          x[name](b),
          values.map((a) => [exact(a, b)]),
        );
        assertTensor(
          tl[name](b, x),
          values.map((a) => [exact(b, a)]),
        );
      }
    }
  }
  assertTensor(of(tl, 'bool', true, false).greater(0.5), [true, false]);
  assertTensor(of(tl, 'bool', true, false).equal(true), [true, false]);
  assertTensor(tl.equal(['a', 'b'], 'a'), [true, false]);
});

leakTest('bools and unsigned integers lose nothing where a function has a choice', (tl) => {
  const mask = of(tl, 'bool', true, false);
  assertTensor(mask.mul(mask), [true, false], 'bool');
  assertTensor(mask.logicalNot().sub(mask), [-1, 1], 'int8');
  assertTensor(mask.mul(Float32Array.of(3, 3)), [3, 0], 'float32');
  assertTensor(tl.addN([mask, mask, mask]), [3, 0], 'int32');
  const bytes = of(tl, 'uint8', 0, 200);
  assertTensor(bytes.neg(), [0, -200], 'int16');
  assertTensor(bytes.sign(), [0, 1], 'uint8');
  assertTensor(bytes.abs().round(), [0, 200], 'uint8');
  assertTensor(bytes.clipByValue(10, 100), [10, 100], 'uint8');
  assertTensor(bytes.clipByValue(0.5, 300), [0.5, 200], 'float64');
  assertTensor(bytes.bitwiseAnd(15), [0, 8], 'uint8');
  assertTensor(bytes.isNaN(), [false, false]);
  assertTensor(tl.where(mask, 7, bytes), [7, 200], 'uint8');
  assertTensor(tl.where(mask, -1, bytes), [-1, 200], 'float64');
});

leakTest('NaN is never swallowed, and casts go by value', (tl) => {
  for (const y of [
    tl.maximum(1, NaN),
    tl.minimum(NaN, 1),
    tl.clipByValue(NaN, 0, 1),
    tl.relu(NaN),
    tl.step(NaN),
    tl.sign(NaN),
  ]) {
    assertTensor(y, NaN);
  }
  assertTensor(tl.cast([0, 0.5, 256, NaN], 'bool'), [false, true, true, true]);
  assertTensor(tl.cast([NaN, -1e10, 1e10], 'int32'), [0, -(2 ** 31), 2 ** 31 - 1]);
  assertFails(() => tl.clipByValue([1], 2, 1), 'INVALID_ARGUMENT', /lower bound 2/);
  assertFails(() => tl.exp('text'), 'INVALID_ARGUMENT', /string/);
  assertFails(() => tl.add([1], undefined), 'INVALID_ARGUMENT', /add: b is missing/);
});

leakTest('a plain number promotes under compile as it does eagerly', (tl) => {
  const bodies = [
    (x, k) => x.mul(k),
    (x, k) => tl.div(k, x),
    (x, k) => x.greaterEqual(k),
    (x, k) => x.clipByValue(0, k),
    (x, k) => x.leakyRelu(k),
    (x, k) => x.add(tl.exp(k)),
    (_, k) => tl.cast(k, 'float64').add(Float32Array.of(1)),
  ];
  for (const body of bodies) {
    const compiled = tl.compile(body);
    for (const dtype of ['int32', 'float32', 'int64']) {
      const x = of(tl, dtype, -4, 1, 2);
      const expected = body(x, 1.5);
      assertTensor(compiled(x, 1.5), expected.array(), expected.dtype);
    }
    compiled.dispose();
  }
});
