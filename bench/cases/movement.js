import { f32, f64, input } from '../data.js';

export const family = 'data movement';

const u8 = (...shape) => input('uint8', shape);
const i16 = (...shape) => input('int16', shape);
const indices = (high, ...shape) => input('int32', shape, { high });
const FAR = 2 ** 31 - 1;

/** TF.js has only 32-bit numbers, so it runs the cases in those. */
const on = (label, inputs, rest) => ({
  name: `${label} ${inputs[0].dtype} [${inputs[0].shape}]`,
  inputs,
  tf: inputs[0].dtype.endsWith('32'),
  ...rest,
});

function fill(count, value, dtype) {
  const target = new { float32: Float32Array, float64: Float64Array }[dtype](count);
  return {
    name: `fill ${dtype} [${count}] with ${value}`,
    inputs: [],
    tl: (tl) => tl.fill([count], value, dtype),
    tf: dtype === 'float32',
    np: (np) => np.full([count], value, dtype),
    loop: () => target.fill(value),
  };
}

function copy(count) {
  const target = new Float32Array(count);
  return on('copy', [f32(count + 1)], {
    bytes: 8 * count,
    tl: (tl, a) => tl.slice(a, 1),
    np: (np, a) => np.copy(a.slice('1:')),
    onnx: ['Slice', ['a', [1], [FAR]]],
    loop(a) {
      target.set(a.subarray(1));
      return target;
    },
  });
}

const transpose = (label, x, perm) =>
  on(label, [x], {
    tl: (tl, a) => tl.transpose(a, perm),
    np: (np, a) => np.transpose(a, perm),
    onnx: ['Transpose', 'a', { perm }],
  });

const concat = (label, inputs, axis) =>
  on(label, inputs, {
    tl: (tl, a, b) => tl.concat([a, b], axis),
    np: (np, a, b) => np.concatenate([a, b], axis),
    jax: true,
    onnx: ['Concat', 'ab', { axis }],
  });

const onnxPads = (margins) => [0, 1].flatMap((side) => margins.map((pair) => pair[side]));

const gather = (label, x, count, axis) =>
  on(label, [x, indices(x.shape[axis], count)], {
    bytes: (8 * count * x.shape.reduce((size, dim) => size * dim)) / x.shape[axis],
    tl: (tl, a, b) => tl.gather(a, b, axis),
    np: (np, a, b) => np.take(a, b, axis),
    jax: true,
    onnx: ['Gather', 'ab', { axis }],
  });

const reverse = (label, x, axis) =>
  on(label, [x], {
    tl: (tl, a) => tl.reverse(a, axis),
    np: (np, a) => np.flip(a, axis),
    onnx: ['Slice', ['a', [-1], [-FAR], [axis], [-1]]],
  });

const tile = (label, x, reps) =>
  on(label, [x], {
    tl: (tl, a) => tl.tile(a, reps),
    np: (np, a) => np.tile(a, reps),
    onnx: ['Tile', ['a', reps]],
  });

export function cases(size) {
  const [n, m] = [size(1001), size(1003)];
  const [h, w] = [size(481), size(641)];
  const [side, rows] = [size(113), size(100003)];
  const border = [
    [3, 3],
    [3, 3],
    [0, 0],
  ];
  return [
    fill(size(16411), 1.5, 'float32'),
    fill(n * m, 1.5, 'float32'),
    fill(size(100003), 0, 'float64'),
    copy(size(16411)),
    copy(n * m),
    transpose('transpose', f32(n, m), [1, 0]),
    transpose('transpose', f32(size(1024), size(512)), [1, 0]),
    transpose('transpose', f64(h, w), [1, 0]),
    transpose('transpose', i16(n, m), [1, 0]),
    transpose('transpose', u8(n, m), [1, 0]),
    transpose('swap heads and time', f32(size(197), 12, 64), [1, 0, 2]),
    transpose('channels first', f32(h, w, 3), [2, 0, 1]),
    transpose('channels last', f32(3, h, w), [1, 2, 0]),
    transpose('channels first', u8(h, w, 4), [2, 0, 1]),
    transpose('channels last', u8(3, h, w), [1, 2, 0]),
    transpose('channels first', f32(side, side, 32), [2, 0, 1]),
    concat('concat rows', [f32(h, w), f32(h, w)], 0),
    concat('concat channels', [f32(side, side, 24), f32(side, side, 16)], 2),
    concat('concat a column', [f32(rows, 3), f32(rows, 1)], 1),
    on('stack planes', [u8(h, w), u8(h, w), u8(h, w)], {
      tl: (tl, a, b, c) => tl.stack([a, b, c], 2),
      np: (np, a, b, c) => np.stack([a, b, c], 2),
      onnx: [
        ...['a', 'b', 'c'].map((plane) => ['Unsqueeze', [plane, [2]]]),
        ['Concat', [0, 1, 2], { axis: 2 }],
      ],
    }),
    on('pad', [f32(size(225), size(225), 3)], {
      tl: (tl, a) => tl.pad(a, border),
      np: (np, a) => np.pad(a, border),
      onnx: ['Pad', ['a', onnxPads(border)]],
    }),
    on('mirror pad', [f32(side, side, 8)], {
      tl: (tl, a) => tl.mirrorPad(a, border, 'reflect'),
      np: (np, a) => np.pad(a, border, 'reflect'),
      onnx: ['Pad', ['a', onnxPads(border)], { mode: 'reflect' }],
    }),
    gather('gather rows', f32(size(10007), 64), size(4001), 0),
    gather('gather elements', f32(rows), rows, 0),
    gather('gather columns', f32(h, w), size(301), 1),
    gather('gather channels', f32(rows, 8), 3, 1),
    on('roll', [f32(h, w)], {
      tf: false,
      tl: (tl, a) => tl.roll(a, 100, 1),
      np: (np, a) => np.roll(a, 100, 1),
      onnx: [
        ['Slice', ['a', [-100], [FAR], [1]]],
        ['Slice', ['a', [0], [-100], [1]]],
        ['Concat', [0, 1], { axis: 1 }],
      ],
    }),
    on('depth to space', [f32(1, side, side, 12)], {
      tl: (tl, a) => tl.depthToSpace(a, 2),
      onnx: ['DepthToSpace', 'a', { blocksize: 2 }],
      channelsFirst: { inputs: [[0, 3, 1, 2]], output: [1, 3, 2 * side, 2 * side] },
    }),
    on('drop alpha', [u8(h, w, 4)], {
      tl: (tl, a) => tl.slice(a, 0, [h, w, 3]),
      np: (_, a) => a.slice(':', ':', ':3'),
      onnx: ['Slice', ['a', [0], [3], [2]]],
    }),
    on('every other', [f32(h, w)], {
      tl: (tl, a) => tl.stridedSlice(a, [0, 0], [h, w], [2, 2]),
      np: (_, a) => a.slice('::2', '::2'),
      onnx: ['Slice', ['a', [0, 0], [h, w], [0, 1], [2, 2]]],
    }),
    tile('tile a row', f32(1, 7), [rows, 1]),
    tile('grey to colour', f32(h, w, 1), [1, 1, 3]),
    reverse('reverse', f32(h, w), 1),
    reverse('mirror image', u8(h, w, 3), 1),
    reverse('swap red and blue', u8(h, w, 3), 2),
  ];
}
