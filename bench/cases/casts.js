import { input } from '../data.js';

export const family = 'data movement';

const ONNX_TYPES = { float32: 1, uint8: 2, int32: 6, float64: 11 };

export function cases(size) {
  const n = size(1003001);
  const cast = (from, to) => ({
    name: `cast ${from} to ${to} [${n}]`,
    inputs: [input(from, [n], { low: 0, high: 255 })],
    tl: (tl, a) => tl.cast(a, to),
    tf: to.endsWith('32'),
    np: (_, a) => a.astype(to),
    jax: to !== 'uint8',
    onnx: ['Cast', 'a', { to: ONNX_TYPES[to] }],
  });
  return [
    cast('uint8', 'float32'),
    cast('float32', 'uint8'),
    cast('float32', 'int32'),
    cast('float64', 'float32'),
  ];
}
