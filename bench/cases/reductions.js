import { f32, f64, input } from '../data.js';

export const family = 'reductions and order';

const label = ({ dtype, shape }) => `${dtype === 'float32' ? '' : `${dtype} `}[${shape}]`;

/** TF.js's name, NumPy's and ONNX's. */
const REDUCTIONS = {
  sum: ['sum', 'ReduceSum'],
  mean: ['mean', 'ReduceMean'],
  max: ['max', 'ReduceMax'],
  min: ['min', 'ReduceMin'],
  prod: ['prod', 'ReduceProd'],
  any: ['any'],
};

function reduction(name, x, axis) {
  const [numpy, onnx] = REDUCTIONS[name];
  // The others sum integers in their own width, and ORT has no kernels for most.
  const float = x.dtype.startsWith('float');
  return {
    name: `${name} ${label(x)}${axis === undefined ? '' : ` axis ${axis}`}`,
    inputs: [x],
    tl: (tl, a) => tl[name](a, axis),
    tf: true,
    np: (np, a) => np[numpy](a, axis),
    jax: true,
    onnx: (float || name === 'max') && [onnx, axis === undefined ? 'a' : ['a', [axis].flat()]],
  };
}

const argMax = (x, axis) => ({
  name: `argMax ${label(x)} axis ${axis}`,
  inputs: [x],
  tl: (tl, a) => tl.argMax(a, axis),
  tf: true,
  np: (np, a) => np.argmax(a, axis),
  jax: true,
  onnx: ['ArgMax', 'a', { axis }],
});

const softmax = (x) => ({
  name: `softmax ${label(x)}`,
  inputs: [x],
  tl: (tl, a) => tl.softmax(a),
  tf: true,
  jax: (np, a) => np.nn.softmax(a),
  onnx: ['Softmax', 'a'],
});

const cumsum = (x, axis) => ({
  name: `cumsum ${label(x)} axis ${axis}`,
  inputs: [x],
  tl: (tl, a) => tl.cumsum(a, axis),
  tf: true,
  np: (np, a) => np.cumsum(a, axis),
  onnx: ['CumSum', ['a', [axis]]],
});

const topk = (x, k) => ({
  name: `topk ${k} of ${label(x)}`,
  inputs: [x],
  tidy: true,
  tl: (tl, a) => tl.topk(a, k).values,
  tf: true,
  onnx: ['TopK', ['a', [k]]],
});

const sort = (x) => ({
  name: `sort ${label(x)}`,
  inputs: [x],
  tl: (tl, a) => tl.sort(a),
  np: (np, a) => np.sort(a),
  jax: true,
  loop: x.shape.length === 1 && ((a) => a.slice().sort()),
});

export function cases(size) {
  const [n, m] = [size(1003), size(997)];
  const [long, sorted] = [size(1000003), size(200003)];
  const pixels = [size(481), size(643), 3];
  const bytes = (...shape) => input('uint8', shape, { high: 256 });
  const nearOne = (...shape) => input('float32', shape, { low: 0.999, high: 1.001 });
  return [
    reduction('sum', f32(long)),
    reduction('sum', f32(n, m), 0),
    reduction('sum', f32(n, m), 1),
    reduction('sum', f32(...pixels), 2),
    reduction('sum', f64(long)),
    reduction('sum', f64(n, m), 0),
    reduction('sum', input('int32', [n, m]), 1),
    reduction('sum', bytes(long)),
    reduction('mean', f32(...pixels), [0, 1]),
    reduction('mean', f32(size(63), size(129), size(127)), 1),
    reduction('mean', bytes(pixels[0] * pixels[1], 3), 0),
    reduction('max', f32(long)),
    reduction('max', f32(n, m), 0),
    reduction('max', f32(size(100003), 10), 1),
    reduction('min', f64(n, m), 1),
    reduction('max', input('int16', [n, m]), 0),
    reduction('max', bytes(...pixels), 2),
    reduction('prod', nearOne(long)),
    reduction('prod', nearOne(n, m), 0),
    reduction('prod', nearOne(n, m), 1),
    reduction('any', input('bool', [n, m]), 1),
    { ...reduction('any', input('bool', [n, m], { high: 1.0005 }), 1), name: 'any of few, axis 1' },
    argMax(f32(long), 0),
    argMax(f32(n, m), 0),
    argMax(f32(n, m), 1),
    argMax(f32(size(100003), 10), 1),
    softmax(f32(n, m)),
    softmax(f32(size(100003), 10)),
    softmax(f64(size(301), m)),
    cumsum(f32(long), 0),
    cumsum(f32(n, m), 0),
    cumsum(f64(n, m), 1),
    topk(f32(long), 100),
    topk(f32(n, m), 5),
    sort(f32(sorted)),
    sort(f64(sorted)),
    sort(input('int32', [sorted], { low: -1e9, high: 1e9 })),
    sort(bytes(sorted)),
    sort(f32(size(201), m)),
    sort(f32(size(10007), 17)),
    {
      name: `argSort [${sorted}]`,
      inputs: [f32(sorted)],
      tl: (tl, a) => tl.argSort(a),
      np: (np, a) => np.argsort(a),
    },
  ];
}
