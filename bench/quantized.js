// make bench-quantized: the integer products and convolutions, beside the same in float32.
import { createContext } from '../dist/index.js';
import { formatTime, geometricMean, race } from './timing.js';

const SAME = (stride) => ({ strides: [1, stride, stride, 1], padding: 'SAME' });
const CASES = [
  ['IntegerMatMul', [1, 1024], [1000, 1024]],
  ['IntegerMatMul', [12, 256], [256, 256]],
  ['IntegerMatMul', [128, 768], [768, 768]],
  ['IntegerConv2D', [1, 160, 160, 3], [24, 3, 3, 3], SAME(2)],
  ['IntegerConv2D', [1, 56, 56, 24], [144, 1, 1, 24], SAME(1)],
  ['IntegerConv2D', [1, 7, 7, 960], [160, 1, 1, 960], SAME(1)],
  ['IntegerConv2D', [1, 28, 28, 64], [64, 3, 3, 64], SAME(1)],
  ['IntegerDepthwiseConv2D', [1, 56, 56, 144], [1, 3, 3, 144], SAME(1)],
  ['IntegerDepthwiseConv2D', [1, 112, 112, 32], [1, 3, 3, 32], SAME(2)],
  ['IntegerDepthwiseConv2D', [1, 14, 14, 240], [1, 5, 5, 240], SAME(1)],
];
const FLOAT_OPS = {
  IntegerMatMul: 'MatMul',
  IntegerConv2D: 'Conv2D',
  IntegerDepthwiseConv2D: 'DepthwiseConv2dNative',
};

for (const relaxedSimd of [true, false]) {
  const tl = await createContext({ threads: 1, relaxedSimd });
  const runner = (op, inputs, attrs) => ({ run: () => tl.op(op, inputs, attrs)[0].dispose() });
  const bytes = (shape) => tl.randomUniformInt(shape, -128, 128).cast('int8');
  const ratios = [];
  console.log(
    `\n${relaxedSimd ? 'Relaxed' : 'Plain'} SIMD`.padEnd(61),
    'float32, int8, and with a zero point on the filter',
  );
  for (const [op, inputShape, filterShape, attrs] of CASES) {
    const [x, filter] = [bytes(inputShape), bytes(filterShape)];
    const floats = [x, filter.transpose(attrs ? [1, 2, 3, 0] : [1, 0])].map((it) =>
      it.cast('float32'),
    );
    const integers = (zero) =>
      runner(op, [x, filter, 3, zero, 100, 1e-3, tl.scalar(0, 'int8')], attrs);
    const [float, ...times] = await race(
      [runner(FLOAT_OPS[op], floats, attrs), integers(0), integers(5)],
      20,
    );
    const cells = times.map((time) => `${formatTime(time)} ${(float / time).toFixed(2)}x`);
    console.log(
      `${op} [${inputShape}] [${filterShape}]`.padEnd(60),
      [formatTime(float), ...cells].join(', '),
    );
    ratios.push(float / times[0]);
  }
  console.log(`Geometric mean of int8 against float32: ${geometricMean(ratios).toFixed(2)}x`);
  tl.dispose();
}
