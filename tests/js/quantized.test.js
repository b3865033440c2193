// The integer ops at sizes that cut the work into blocks; recorded.test.js has the small cases.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { assertFails, assertTensor, leakTest, withoutLeaks } from './support/context.js';

const CONTEXTS = [{ threads: 1 }, { threads: 3 }, { relaxedSimd: false }];
const SAME = (stride) => ({ strides: [1, stride, stride, 1], padding: 'SAME' });
const CASES = [
  ['IntegerMatMul', [70, 2500], [150, 2500]],
  ['IntegerMatMul', [2, 300], [2100, 300]],
  ['IntegerMatMul', [5000, 12], [20, 12]],
  ...[1, 2, 3, 4, 5, 6, 7].map((spare) => ['IntegerMatMul', [4 + spare, 9], [16 + spare, 9]]),
  ['IntegerDepthwiseConv2D', [1, 3, 3, 11], [1, 3, 3, 11], SAME(1)],
  ['IntegerConv2D', [2, 45, 37, 3], [24, 3, 3, 3], SAME(2)],
  ['IntegerConv2D', [1, 3000, 1, 10], [9, 5, 1, 10], SAME(1)],
  ['IntegerDepthwiseConv2D', [2, 9, 150, 140], [1, 3, 3, 140], SAME(1)],
  ['IntegerDepthwiseConv2D', [1, 11, 3001, 8], [1, 5, 5, 8], SAME(2)],
  ...[1, 2, 3, 4, 5, 6, 7].map((height) => [
    'IntegerDepthwiseConv2D',
    [2, 10 + height, 7, 21],
    [1, height, 3, 21],
    SAME(1),
  ]),
];

/** The same sums in float64, which holds them exactly. */
function floatSums(tl, op, x, filter, attrs) {
  if (op === 'IntegerMatMul') return tl.matMul(x, filter, false, true);
  if (op === 'IntegerConv2D') return tl.op('Conv2D', [x, filter.transpose([1, 2, 3, 0])], attrs)[0];
  return tl.op('DepthwiseConv2dNative', [x, filter.transpose([1, 2, 3, 0])], attrs)[0];
}

for (const options of CONTEXTS) {
  test(`large integer products are exact, with ${JSON.stringify(options)}`, async () => {
    const tl = await createContext(options);
    for (const [i, [op, inputShape, filterShape, attrs]] of CASES.entries()) {
      for (const filterZero of [0, -7]) {
        withoutLeaks(tl, () => {
          const x = tl.randomUniformInt(inputShape, 0, 256, i).cast('uint8');
          const filter = tl.randomUniformInt(filterShape, -128, 128, i + 99).cast('int8');
          const centred = [x.cast('float64').sub(31), filter.cast('float64').sub(filterZero)];
          const sums = floatSums(tl, op, ...centred, attrs).add(1000);
          const run = (scale, dtype) =>
            tl.op(op, [x, filter, 31, filterZero, 1000, scale, tl.scalar(5, dtype)], attrs)[0];
          assert.ok(run(1, 'int32').equal(sums).all().item(), `${op} of ${inputShape}`);
          const rounded = sums
            .cast('float32')
            .mul(2 ** -10)
            .round()
            .add(5)
            .clipByValue(-128, 127);
          assert.ok(
            run(2 ** -10, 'int8')
              .equal(rounded)
              .all()
              .item(),
            `${op} of ${inputShape}`,
          );
        });
      }
    }
    tl.dispose();
  });
}

leakTest('a port without quantization only sets the dtype, and a bad one is refused', (tl) => {
  assertTensor(tl.quantize([1.5], { dtype: 'float32' }), [1.5], 'float32');
  assertTensor(tl.dequantize(Int32Array.of(7), {}), [7], 'float32');
  const port = { dtype: 'uint8', quantization: { scale: 0, zeroPoint: 0 } };
  assertFails(() => tl.quantize([1], port), 'INVALID_ARGUMENT', /the scale must be above 0/);
  port.quantization = { scale: 1, zeroPoint: 300 };
  assertFails(() => tl.quantize([1], port), 'INVALID_ARGUMENT', /300, which uint8 cannot hold/);
});
