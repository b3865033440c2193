import { f32, input, sizeOf } from '../data.js';

export const family = 'layers';

const weights = (...shape) => input('float32', shape, { constant: true });
/** TF.js's wasm backend starts some maxima from 0. */
const positive = (...shape) => input('float32', shape, { low: 1, high: 2 });
const firstOrder = (rank) => [0, rank - 1, ...Array.from({ length: rank - 2 }, (_, i) => i + 1)];
const channelsFirst = (output, ...others) => ({
  inputs: [firstOrder(output.length), ...others],
  output: firstOrder(output.length).map((axis) => output[axis]),
});
const FILTER_ORDER = [4, 3, 0, 1, 2];

function convolution(volumes, window, made, stride = 1) {
  const filter = [window, window, window, volumes[4], made];
  const lengths = volumes.slice(1, 4).map((length) => Math.ceil(length / stride));
  return {
    name: `conv3d [${volumes}] ${window}x${window}x${window} to ${made}${stride > 1 ? `, stride ${stride}` : ''}`,
    inputs: [f32(...volumes), weights(...filter)],
    tl: (tl, x, w) => tl.conv3d(x, w, stride, 'same'),
    tf: true,
    onnx: ['Conv', 'ab', { auto_pad: 'SAME_UPPER', strides: [stride, stride, stride] }],
    channelsFirst: channelsFirst([1, ...lengths, made], FILTER_ORDER),
    flops: 2 * sizeOf(lengths) * sizeOf(filter),
  };
}

function upsampling(volumes, made) {
  const shape = [1, ...volumes.slice(1, 4).map((length) => 2 * length), made];
  return {
    name: `conv3dTranspose [${volumes}] 2x2x2 to ${made}, stride 2`,
    inputs: [f32(...volumes), weights(2, 2, 2, made, volumes[4])],
    tl: (tl, x, w) => tl.conv3dTranspose(x, w, shape, 2, 'valid'),
    tf: true,
    onnx: ['ConvTranspose', 'ab', { strides: [2, 2, 2] }],
    channelsFirst: channelsFirst(shape, FILTER_ORDER),
    flops: 16 * sizeOf(volumes) * made,
  };
}

function pool(name, dims, window, stride) {
  const lengths = window.map((size, i) => Math.floor((dims[i + 1] - size) / stride) + 1);
  return {
    name: `${name} [${dims}] ${window.join('x')}, stride ${stride}`,
    inputs: [positive(...dims)],
    tl: (tl, x) => tl[name](x, window, stride, 'valid'),
    tf: true,
    onnx: [
      name.startsWith('max') ? 'MaxPool' : 'AveragePool',
      'a',
      { kernel_shape: window, strides: window.map(() => stride) },
    ],
    channelsFirst: channelsFirst([dims[0], ...lengths, dims.at(-1)]),
  };
}

const dilation = (images, window) => ({
  name: `dilation2d [${images}] ${window}x${window}`,
  inputs: [positive(...images), weights(window, window, images[3])],
  tl: (tl, x, w) => tl.dilation2d(x, w, 1, 'same'),
  tf: true,
});

/** ORT divides alpha by the size of the window. */
const response = (images, radius, beta) => ({
  name: `localResponseNormalization [${images}] radius ${radius}, power ${beta}`,
  inputs: [f32(...images)],
  tl: (tl, x) => tl.localResponseNormalization(x, radius, 1.5, 0.01, beta),
  tf: true,
  onnx: ['LRN', 'a', { size: 2 * radius + 1, bias: 1.5, alpha: 0.01 * (2 * radius + 1), beta }],
  channelsFirst: channelsFirst(images),
});

function bicubic(images, height, width) {
  const layout = channelsFirst([1, height, width, images[3]]);
  return {
    name: `resizeBicubic [${images}] to ${height}x${width}`,
    inputs: [f32(...images)],
    tl: (tl, x) => tl.image.resizeBicubic(x, [height, width]),
    onnx: [
      'Resize',
      ['a', '', '', layout.output],
      { mode: 'cubic', coordinate_transformation_mode: 'asymmetric' },
    ],
    channelsFirst: layout,
    tolerance: 0.005, // TensorFlow rounds positions to 1/1024 of a pixel
  };
}

const transform = (images, interpolation) => ({
  name: `image.transform [${images}] ${interpolation}`,
  inputs: [f32(...images)],
  tl: (tl, x) => tl.image.transform(x, [[0.875, 0.25, -9, -0.25, 0.875, 40, 0, 0]], interpolation),
  tf: true,
  tidy: true,
});

/** Each library has its own numbers, so only their count and their range are compared. */
const random = (name, inputs, tl) => ({ name, inputs, tl, tf: true, tidy: true, tolerance: 2 });

export function cases(size) {
  const volume = (depth, length, channels) => [
    1,
    size(depth),
    size(length),
    size(length),
    channels,
  ];
  const image = (length, channels) => [1, size(length), size(length), channels];
  const ids = (high, ...shape) => input('int32', shape, { high });
  const [count, side, classes] = [size(100001), size(701), size(21)];
  return [
    convolution(volume(9, 19, size(24)), 3, size(32)),
    convolution(volume(17, 33, 1), 3, size(16)),
    convolution(volume(16, 45, 3), 3, size(24), 2),
    upsampling(volume(8, 13, size(48)), size(24)),
    pool('maxPool3d', volume(16, 45, size(24)), [2, 2, 2], 2),
    pool('avgPool3d', volume(16, 29, size(24)), [3, 3, 3], 1),
    pool('maxPool3d', volume(45, 61, 1), [3, 3, 3], 1),
    pool('maxPool', [1, 1, size(50001), 1], [1, 200], 1),
    pool('avgPool', [1, size(50001), 1, 1], [200, 1], 1),
    pool('maxPool', image(41, size(48)), [13, 13], 1),
    {
      name: 'maxPoolWithArgmax 2x2, stride 2',
      inputs: [positive(...image(112, size(32)))],
      tl: (tl, x) => tl.maxPoolWithArgmax(x, 2, 2, 'valid').indexes,
      tf: true,
      tidy: true,
    },
    dilation(image(301, 1), 5),
    dilation(image(57, size(24)), 3),
    response(image(55, size(96)), 2, 0.75),
    response(image(29, size(48)), 5, 0.6),
    bicubic(image(199, 3), size(479), size(643)),
    bicubic(image(641, 3), size(225), size(223)),
    bicubic(image(257, 1), size(719), size(701)),
    transform(image(401, 3), 'bilinear'),
    transform(image(401, 1), 'bilinear'),
    transform(image(401, 3), 'nearest'),
    {
      name: 'image.rotateWithOffset RGB',
      inputs: [f32(1, 401, 401, 3)],
      tl: (tl, x) => tl.image.rotateWithOffset(x, Math.PI / 2, 0, 200 / 401),
      tf: true,
    },
    {
      name: 'sparseToDense',
      inputs: [ids(side, count, 2)],
      tl: (tl, indices) => tl.sparseToDense(indices, tl.scalar(1, 'float32'), [side, side]),
      tf: true,
      tidy: true,
    },
    {
      name: 'denseBincount',
      inputs: [ids(256, size(64), size(4001))],
      tl: (tl, x) => tl.denseBincount(x, [], 256),
      tf: true,
      tidy: true,
    },
    {
      name: 'confusionMatrix',
      inputs: [ids(classes, count), ids(classes, count)],
      tl: (tl, a, b) => tl.math.confusionMatrix(a, b, classes),
      loop(a, b) {
        const counts = new Int32Array(classes * classes);
        for (let i = 0; i < a.length; i++) counts[a[i] * classes + b[i]]++;
        return counts;
      },
    },
    random('truncatedNormal', [], (tl) => tl.truncatedNormal([count], 0, 1, 'float32', 1)),
    random('randomGamma', [], (tl) => tl.randomGamma([count], 2.5, 1, 'float32', 1)),
    random('multinomial, one of many', [f32(4, size(50001))], (tl, x) => tl.multinomial(x, 1, 1)),
    random('multinomial, many of few', [f32(4, classes)], (tl, x) => tl.multinomial(x, count, 1)),
    random('dropout', [f32(count)], (tl, x) => tl.dropout(x, 0.3, null, 1)),
  ];
}
