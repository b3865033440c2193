import { f32, f64, input } from '../data.js';

export const family = 'image and signal';

/** ORT reads channels first, and places its samples as TensorFlow does by default. */
function resize(name, method, image, height, width) {
  const [batch, , , channels] = image.shape;
  const output = [batch, channels, height, width];
  const attributes = {
    mode: method === 'resizeBilinear' ? 'linear' : 'nearest',
    coordinate_transformation_mode: 'asymmetric',
    nearest_mode: 'floor',
  };
  const resizing = ['Resize', ['a', '', '', output], attributes];
  const widens = image.dtype !== 'float32' && method === 'resizeBilinear';
  return {
    name,
    inputs: [image],
    tl: (tl, a) => tl.image[method](a, [height, width]),
    tf: true,
    onnx: widens
      ? [
          ['Cast', ['a'], { to: 1 }],
          ['Resize', [0, '', '', output], attributes],
        ]
      : resizing,
    channelsFirst: { inputs: [[0, 3, 1, 2]], output },
  };
}

/** TF.js's wasm backend has no complex numbers. */
const realTransform = (name, signal) => ({
  name,
  inputs: [signal],
  tl: (tl, a) => tl.spectral.rfft(a),
  np: (np, a) => np.fft.rfft(a),
  onnx: [
    ['Unsqueeze', ['a', [2]]],
    ['DFT', [0], { axis: 1, onesided: 1 }],
  ],
});

const complexTransform = (name, signal) => ({
  name,
  inputs: [signal],
  tl: (tl, a) => tl.spectral.fft(a),
  np: (np, a) => np.fft.fft(a),
  onnx: [
    ['Unsqueeze', ['a', [2]]],
    ['DFT', [0], { axis: 1 }],
  ],
});

export function cases(size) {
  const image = (height, width, channels, dtype = 'float32') =>
    input(dtype, [1, size(height), size(width), channels]);
  const bilinear = (name, from, height, width) =>
    resize(`bilinear ${name}`, 'resizeBilinear', from, size(height), size(width));
  const nearest = (name, from, height, width) =>
    resize(`nearest ${name}`, 'resizeNearestNeighbor', from, size(height), size(width));
  const boxes = size(2001);
  return [
    bilinear('shrink RGB', image(481, 641, 3), 225, 223),
    bilinear('shrink uint8 RGBA', image(721, 1279, 4, 'uint8'), 257, 255),
    bilinear('enlarge RGB', image(199, 301, 3), 479, 643),
    bilinear('enlarge mask', image(143, 257, 1), 719, 1277),
    bilinear('enlarge 24 channels', image(47, 49, 24), 95, 97),
    nearest('shrink RGB', image(481, 641, 3), 225, 223),
    nearest('enlarge uint8 mask', image(143, 257, 1, 'uint8'), 719, 1277),
    nearest('enlarge 32 channels', image(47, 49, 32), 95, 97),
    {
      name: 'crop and resize',
      inputs: [image(481, 641, 3), input('float32', [size(17), 4], { low: 0, high: 1 })],
      tl: (tl, a, b) => tl.image.cropAndResize(a, b, Array(b.shape[0]).fill(0), [63, 65]),
      tf: true,
      tidy: true,
    },
    {
      name: 'non-max suppression',
      inputs: [f32(boxes, 4), f32(boxes)],
      tl: (tl, a, b) => tl.image.nonMaxSuppression(a, b, 100, 0.3),
      tf: true,
    },
    realTransform('rfft 4096', f32(1, 4096)),
    realTransform('rfft rows of 512', f32(size(201), 512)),
    realTransform('rfft composite 48000', f32(1, 48000)),
    realTransform('rfft float64 rows of 1000', f64(size(31), 1000)),
    complexTransform('fft 65536', f32(1, 65536)),
    complexTransform('fft float64 16384', f64(1, 16384)),
    complexTransform('fft prime 10007', f32(1, 10007)),
    {
      name: 'stft',
      inputs: [f32(1, size(16001)), input('float32', [512], { constant: true })],
      tl: (tl, a, b) => tl.signal.stft(a, 512, 160, 512, () => b),
      onnx: [
        ['Unsqueeze', ['a', [2]]],
        ['STFT', [0, [160], 'b']],
      ],
    },
    {
      name: 'random uniform',
      inputs: [f32(size(250003))],
      tl: (tl, a) => tl.randomUniform(a.shape, 0, 1, 'float32'),
      tf: true,
      tolerance: 1,
    },
  ];
}
