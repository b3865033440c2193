import { f32, f64 } from '../data.js';

export const family = 'small calls';

export function cases(size) {
  const [n, m] = [size(7), size(5)];
  const on = (label, inputs, rest) => ({
    name: `${label} [${inputs[0].shape}]`,
    inputs,
    tf: true,
    jax: true,
    ...rest,
  });
  const add = {
    tl: (tl, a, b) => tl.add(a, b),
    np: (np, a, b) => np.add(a, b),
    onnx: ['Add', 'ab'],
  };
  return [
    on('add', [f32(n), f32(n)], add),
    on('add float64', [f64(n, m), f64(n, m)], add),
    on('add a row', [f32(n, m), f32(m)], add),
    on('tl.op AddV2', [f32(n), f32(n)], {
      ...add,
      tf: add.tl,
      tl: (tl, a, b) => tl.op('AddV2', [a, b])[0],
    }),
    on('times a number', [f32(n, m)], {
      tl: (tl, a) => tl.mul(a, 1.5),
      np: (np, a) => np.multiply(a, 1.5),
    }),
    on('exp', [f32(n, m)], {
      tl: (tl, a) => tl.exp(a),
      np: (np, a) => np.exp(a),
      onnx: ['Exp', 'a'],
    }),
    on('greater', [f32(n), f32(n)], {
      tl: (tl, a, b) => tl.greater(a, b),
      np: (np, a, b) => np.greater(a, b),
      onnx: ['Greater', 'ab'],
    }),
    on('sum of rows', [f32(n, m)], {
      tl: (tl, a) => tl.sum(a, 1),
      np: (np, a) => np.sum(a, 1),
      onnx: ['ReduceSum', ['a', [1]]],
    }),
    ...['sum', 'mean', 'max'].map((name) =>
      on(name, [f64(size(301))], { tl: (tl, a) => tl[name](a), np: (np, a) => np[name](a) }),
    ),
    on('argMax', [f32(n, m)], {
      tl: (tl, a) => tl.argMax(a, 1),
      np: (np, a) => np.argmax(a, 1),
      onnx: ['ArgMax', 'a', { axis: 1 }],
    }),
    on('softmax', [f32(1, 2 * n)], {
      tl: (tl, a) => tl.softmax(a),
      jax: (np, a) => np.nn.softmax(a),
      onnx: ['Softmax', 'a'],
    }),
    on('transpose', [f32(n, m)], {
      tl: (tl, a) => tl.transpose(a),
      np: (np, a) => np.transpose(a),
      jax: false,
      onnx: ['Transpose', 'a'],
    }),
    on('concat', [f32(n, m), f32(n, m)], {
      tl: (tl, a, b) => tl.concat([a, b], 1),
      np: (np, a, b) => np.concatenate([a, b], 1),
      onnx: ['Concat', 'ab', { axis: 1 }],
    }),
    on('matMul', [f32(n, m), f32(m, n)], {
      tl: (tl, a, b) => tl.matMul(a, b),
      np: (np, a, b) => np.matmul(a, b),
      onnx: ['MatMul', 'ab'],
    }),
    on('compiled distance', [f32(n, m), f32(n, m)], {
      compiled: true,
      tidy: true,
      tl: (tl, a, b) => tl.sum(tl.square(tl.sub(a, b)), 1),
      np: (np, a, b) => np.sum(np.square(np.subtract(a, b)), 1),
      onnx: [
        ['Sub', 'ab'],
        ['Mul', [0, 0]],
        ['ReduceSum', [1, [1]]],
      ],
    }),
  ];
}
