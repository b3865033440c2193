import { f32, f64, input } from '../data.js';

export const family = 'arrays';

const mapped = (name, inputs, tl, np, loop) => ({
  name: `${name} ${inputs[0].dtype} [${inputs[0].shape}]`,
  inputs,
  tl,
  np,
  loop,
});

export function cases(size) {
  const [rows, columns, n] = [size(20011), size(50), size(1003001)];
  const table = f64(rows, columns);
  const picks = input('int32', [size(5003)], { high: rows });
  const positive = (dtype) => input(dtype, [n], { low: 0.001, high: 1000 });
  const indexed = (name, inputs, rest) => ({
    name: `${name} of [${inputs[0].shape}]`,
    inputs,
    ...rest,
  });
  return [
    indexed('at(:, 3)', [table], {
      tl: (_, a) => a.at(':', 3),
      np: (np, a) => np.copy(a.slice(':', '3')),
    }),
    indexed('at(-1)', [f32(7, 5)], {
      tl: (_, a) => a.at(-1),
      np: (np, a) => np.copy(a.slice('-1')),
    }),
    indexed('at(rows)', [table, picks], { tl: (_, a, b) => a.at(b), onnx: ['Gather', ['a', 'b']] }),
    indexed('at(mask)', [f64(n), input('bool', [n])], {
      tl: (_, a, b) => a.at(b),
      np: (np, a, b) => np.extract(b, a),
      loop(a, b) {
        const out = new Float64Array(a.length);
        let count = 0;
        for (let i = 0; i < a.length; i++) if (b[i]) out[count++] = a[i];
        return out.subarray(0, count);
      },
    }),
    indexed('with(:, 3)', [table], {
      tl: (_, a) => a.with([':', 3], 0),
      loop(a) {
        const out = a.slice();
        for (let i = 3; i < out.length; i += columns) out[i] = 0;
        return out;
      },
    }),
    indexed('takeAlongAxis', [table, input('int32', [rows, columns], { high: columns })], {
      tl: (_, a, b) => a.takeAlongAxis(b, 1),
      onnx: ['GatherElements', ['a', 'b'], { axis: 1 }],
    }),
    mapped(
      'repeat twice',
      [f32(n)],
      (_, a) => a.repeat(2),
      (np, a) => np.repeat(a, 2),
    ),
    mapped(
      'tril',
      [f32(size(1001), size(1003))],
      (_, a) => a.tril(),
      (np, a) => np.tril(a),
    ),
    mapped(
      'log2',
      [positive('float32')],
      (_, a) => a.log2(),
      (np, a) => np.log2(a),
    ),
    mapped(
      'log10',
      [positive('float64')],
      (_, a) => a.log10(),
      (np, a) => np.log10(a),
    ),
    mapped(
      'hypot',
      [f32(n), f32(n)],
      (_, a, b) => a.hypot(b),
      (np, a, b) => np.hypot(a, b),
    ),
    mapped(
      'hypot',
      [f64(n), f64(n)],
      (_, a, b) => a.hypot(b),
      (np, a, b) => np.hypot(a, b),
    ),
    mapped(
      'logAddExp',
      [f64(n), f64(n)],
      (_, a, b) => a.logAddExp(b),
      (np, a, b) => np.logaddexp(a, b),
    ),
    mapped(
      'nanToNum',
      [f64(n)],
      (_, a) => a.nanToNum(),
      (np, a) => np.nan_to_num(a),
    ),
    mapped(
      'isClose',
      [f64(n), f64(n)],
      (_, a, b) => a.isClose(b),
      (np, a, b) => np.isclose(a, b),
    ),
    mapped(
      'nanArgMax',
      [table],
      (_, a) => a.nanArgMax(1),
      (np, a) => np.nanargmax(a, 1),
    ),
    mapped(
      'unwrap',
      [input('float64', [n], { low: -2, high: 2 })],
      (_, a) => a.unwrap(),
      undefined,
      (a) => {
        const out = a.slice();
        for (let i = 1, added = 0; i < a.length; i++) {
          const step = a[i] - a[i - 1];
          if (Math.abs(step) > Math.PI) added -= 2 * Math.PI * Math.round(step / (2 * Math.PI));
          out[i] += added;
        }
        return out;
      },
    ),
    mapped(
      'cummax',
      [f64(n)],
      (_, a) => a.cummax(),
      undefined,
      (a) => {
        const out = new Float64Array(a.length);
        let best = -Infinity;
        for (let i = 0; i < a.length; i++) {
          if (a[i] > best) best = a[i];
          out[i] = best;
        }
        return out;
      },
    ),
  ];
}
