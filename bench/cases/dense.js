import { f32, input, sizeOf } from '../data.js';

export const family = 'dense';

const NCHW = [0, 3, 1, 2];
const weights = (...shape) => input('float32', shape, { constant: true });

function product(rows, depth, columns, dtype = 'float32', batch = []) {
  return {
    name: `matMul ${dtype === 'float32' ? '' : `${dtype} `}${[...batch, rows, depth, columns].join('x')}`,
    inputs: [input(dtype, [...batch, rows, depth]), input(dtype, [...batch, depth, columns])],
    tl: (tl, a, b) => tl.matMul(a, b),
    tf: dtype === 'float32',
    np: (np, a, b) => np.matmul(a, b),
    jax: true,
    onnx: ['MatMul', 'ab'],
    flops: 2 * sizeOf(batch) * rows * depth * columns,
  };
}

function transposedProduct(rows, depth, columns) {
  return {
    ...product(rows, depth, columns),
    name: `matMul ${rows}x${depth}x${columns}, b transposed`,
    inputs: [f32(rows, depth), f32(columns, depth)],
    tl: (tl, a, b) => tl.matMul(a, b, false, true),
    np: (np, a, b) => np.matmul(a, np.transpose(b)),
    onnx: ['Gemm', 'ab', { transB: 1 }],
  };
}

/** With SAME padding. A `filter` of [height, width, channels] is depthwise. */
function convolution(images, filter, stride = 1) {
  const [height, width, channels, made = channels] = filter;
  const depthwise = filter.length === 3;
  const groups = depthwise ? channels : 1;
  const name = depthwise ? 'depthwiseConv2d' : 'conv2d';
  const lengths = images.slice(1, 3).map((length) => Math.ceil(length / stride));
  return {
    name: `${name} [${images}] ${height}x${width}${depthwise ? '' : ` to ${made}`}${stride > 1 ? `, stride ${stride}` : ''}`,
    inputs: [f32(...images), weights(height, width, channels, made / groups)],
    tl: (tl, x, w) => tl[name](x, w, stride, 'same'),
    tf: true,
    jax: (np, x, w) =>
      np.lax.convGeneralDilated(x, w, [stride, stride], 'SAME', { featureGroupCount: groups }),
    onnx: ['Conv', 'ab', { auto_pad: 'SAME_UPPER', strides: [stride, stride], group: groups }],
    channelsFirst: {
      inputs: [NCHW, depthwise ? [2, 3, 0, 1] : [3, 2, 0, 1]],
      output: [images[0], made, ...lengths],
    },
    flops: 2 * images[0] * sizeOf(lengths) * sizeOf(filter),
  };
}

function pool(name, images, window, stride) {
  const lengths = images.slice(1, 3).map((length) => Math.floor((length - window) / stride) + 1);
  return {
    name: `${name} [${images}] ${window}x${window}, stride ${stride}`,
    inputs: [f32(...images)],
    tl: (tl, x) => tl[name](x, window, stride, 'valid'),
    tf: true,
    onnx: [
      name === 'maxPool' ? 'MaxPool' : 'AveragePool',
      'a',
      { kernel_shape: [window, window], strides: [stride, stride] },
    ],
    channelsFirst: { inputs: [NCHW], output: [images[0], images[3], ...lengths] },
  };
}

function upsampling(length, channels, made) {
  const shape = [1, 2 * length, 2 * length, made];
  return {
    name: `conv2dTranspose [1,${length},${length},${channels}] 4x4 to ${made}, stride 2`,
    inputs: [f32(1, length, length, channels), weights(4, 4, made, channels)],
    tl: (tl, x, w) => tl.conv2dTranspose(x, w, shape, 2, 'same'),
    tf: true,
    onnx: ['ConvTranspose', 'ab', { strides: [2, 2], pads: [1, 1, 1, 1] }],
    channelsFirst: { inputs: [NCHW, [3, 2, 0, 1]], output: NCHW.map((axis) => shape[axis]) },
    flops: 32 * length * length * channels * made,
  };
}

export function cases(size) {
  const cube = (n) => [size(n), size(n), size(n)];
  const image = (length, channels) => [1, size(length), size(length), channels];
  const [narrow, medium, wide] = [size(24), size(64), size(144)];
  return [
    product(...cube(33)),
    product(...cube(127)),
    product(...cube(500)),
    product(...cube(1000)),
    product(...cube(401), 'float64'),
    product(...cube(201), 'int32'),
    product(1, size(1001), size(999)),
    product(size(1001), size(999), 1),
    product(size(501), 1, size(499)),
    product(size(2001), size(65), 4),
    product(size(2001), size(65), 12),
    product(8, size(255), size(513)),
    product(size(49), size(63), size(49), 'float32', [size(12)]),
    transposedProduct(...cube(301)),
    convolution(image(57, medium), [3, 3, medium, medium]),
    convolution(image(29, wide), [1, 1, wide, medium]),
    convolution(image(225, 3), [3, 3, 3, size(32)], 2),
    convolution(image(61, narrow), [5, 5, narrow, narrow]),
    convolution(image(481, 1), [3, 3, 1, 1]),
    convolution([1, 1, size(4001), narrow], [1, 9, narrow, medium]),
    convolution(image(57, wide), [3, 3, wide]),
    convolution(image(113, narrow), [3, 3, narrow], 2),
    convolution(image(29, wide), [5, 5, wide]),
    convolution(image(301, 3), [5, 5, 3]),
    convolution(image(301, 3), [3, 3, 3], 2),
    upsampling(size(33), medium, narrow),
    pool('maxPool', image(113, medium), 3, 2),
    pool('avgPool', image(113, narrow), 2, 2),
  ];
}
