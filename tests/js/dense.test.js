import assert from 'node:assert/strict';
import { assertClose, assertFails, assertTensor, leakTest } from './support/context.js';
import { seeded } from './support/random.js';

const count = (shape) => shape.reduce((product, dim) => product * dim, 1);
const counting = (tl, shape) =>
  tl.tensor(
    Float32Array.from({ length: count(shape) }, (_, i) => i + 1),
    shape,
  );

/** A convolution by its definition. `pads` is [top, bottom, left, right]. */
function convolve(x, filter, { images, window, strides, dilations, pads }) {
  const [batch, height, width, channels] = images;
  const [rows, columns, taken, made] = window;
  const length = (size, i) =>
    Math.floor(
      (size + pads[2 * i] + pads[2 * i + 1] - (window[i] - 1) * dilations[i] - 1) / strides[i],
    ) + 1;
  const [down, across] = [length(height, 0), length(width, 1)];
  const perGroup = made / (channels / taken);
  return Float64Array.from({ length: batch * down * across * made }, (_, at) => {
    const [column, pixel] = [at % made, Math.floor(at / made)];
    const line = Math.floor(pixel / across);
    let sum = 0;
    for (let tap = 0; tap < rows * columns; tap++) {
      const y = (line % down) * strides[0] + Math.floor(tap / columns) * dilations[0] - pads[0];
      const z = (pixel % across) * strides[1] + (tap % columns) * dilations[1] - pads[2];
      if (y < 0 || y >= height || z < 0 || z >= width) continue;
      const start =
        ((Math.floor(line / down) * height + y) * width + z) * channels +
        Math.floor(column / perGroup) * taken;
      for (let c = 0; c < taken; c++)
        sum += x[start + c] * filter[(tap * taken + c) * made + column];
    }
    return sum;
  });
}

/** Runs a convolution, fused when it is float32, and compares it with the definition. */
function checkConvolution(tl, random, geometry, Type) {
  const { images, window, strides, dilations, pads } = geometry;
  const [x, filter] = [images, window].map((shape) => random.floats(count(shape), Type));
  const inputs = [tl.tensor(x, images), tl.tensor(filter, window)];
  const attrs = {
    strides: [1, ...strides, 1],
    dilations: [1, ...dilations, 1],
    padding: 'EXPLICIT',
    explicit_paddings: [0, 0, ...pads, 0, 0],
  };
  const expected = convolve(x, filter, geometry);
  const tolerance = Math.sqrt(count(window.slice(0, 3))) * (Type === Float32Array ? 2e-6 : 1e-14);
  const [plain] = tl.op('Conv2D', inputs, attrs);
  assertClose(plain.data(), expected, tolerance);
  if (Type !== Float32Array) return;
  const [bias, residual] = [window[3], expected.length].map((length) => random.floats(length));
  const fused_ops = ['BiasAdd', 'Add', random.pick(['Relu', 'LeakyRelu'])];
  const [fused] = tl.op('_FusedConv2D', [...inputs, bias, tl.tensor(residual, plain.shape)], {
    ...attrs,
    fused_ops,
  });
  const slope = fused_ops[2] === 'Relu' ? 0 : 0.2;
  const sums = expected.map((sum, i) => sum + bias[i % bias.length] + residual[i]);
  assertClose(
    fused.data(),
    sums.map((sum) => Math.max(sum, slope * sum)),
    tolerance,
  );
}

leakTest('matrix products of any size and layout match the definition', (tl) => {
  const random = seeded(1);
  const size = () =>
    random.pick([random.integer(1, 9), random.integer(1, 70), random.integer(200, 620)]);
  const sizes = [
    [3, 4200, 2],
    [2, 90, 555],
    [101, 1, 77],
    [301, 65, 4],
    [33, 600, 12],
    [7, 70, 601],
    [50, 270, 133],
    ...Array.from({ length: 120 }, () => [size(), size(), size()]),
  ];
  for (const [rows, depth, columns] of sizes.filter((dims) => count(dims) < 4e6)) {
    const Type = random.pick([Float32Array, Float32Array, Float64Array, Int32Array]);
    const [a, b] = [rows, columns].map((n) =>
      Type.from({ length: n * depth }, () => random.integer(-9, 9)),
    );
    const [flipA, flipB] = [random.next() < 0.3, random.next() < 0.3];
    const expected = Type.from({ length: rows * columns }, (_, at) => {
      const [i, j] = [Math.floor(at / columns), at % columns];
      let sum = 0;
      for (let k = 0; k < depth; k++)
        sum += a[flipA ? k * rows + i : i * depth + k] * b[flipB ? j * depth + k : k * columns + j];
      return sum;
    });
    const x = tl.tensor(a, flipA ? [depth, rows] : [rows, depth]);
    const y = tl.tensor(b, flipB ? [columns, depth] : [depth, columns]);
    assertClose(tl.matMul(x, y, flipA, flipB).data(), expected, 0);
  }
});

leakTest('int32 products wrap, whether or not their values fit int16', (tl) => {
  const random = seeded(3);
  const [batch, rows, depth, columns] = [2, 17, 21, 19];
  for (const stray of [-32768, 32767, -32769, 32768, 2 ** 31 - 1]) {
    for (const [side, flip] of [0, 1, 2, 3].map((it) => [it & 1, it > 1])) {
      const [a, b] = [rows, columns].map((n) =>
        Int32Array.from({ length: batch * n * depth }, () => random.pick([-32768, 32767, 5])),
      );
      [a, b][side][[a, b][side].length - 1] = stray;
      const expected = Int32Array.from({ length: batch * rows * columns }, (_, at) => {
        const [line, j] = [Math.floor(at / columns), at % columns];
        const start = Math.floor(line / rows) * depth * columns;
        let sum = 0;
        for (let k = 0; k < depth; k++)
          sum += Math.imul(
            a[line * depth + k],
            b[start + (flip ? j * depth + k : k * columns + j)],
          );
        return sum;
      });
      const x = tl.tensor(a, [batch, rows, depth]);
      const y = tl.tensor(b, flip ? [batch, columns, depth] : [batch, depth, columns]);
      assert.deepEqual(tl.matMul(x, y, false, flip).data(), expected);
    }
  }
});

leakTest('convolutions of any geometry match the definition', (tl) => {
  const random = seeded(2);
  for (let round = 0; round < 200; round++) {
    const groups = random.pick([1, 1, 1, 2, 3, 8, 21]);
    const taken = groups > 2 ? 1 : random.pick([1, 3, 8, 17]);
    const made = groups * (groups > 2 ? random.pick([1, 1, 2]) : random.pick([1, 2, 8, 12, 19]));
    const pair = (items) => [random.pick(items), random.pick(items)];
    const window = [...pair([1, 2, 3, 3, 5, 6]), taken, made];
    const dilations = pair([1, 1, 1, 2]);
    const lengths = [0, 1].map((i) => (window[i] - 1) * dilations[i] + random.pick([1, 2, 7, 18]));
    const images = [random.pick([1, 1, 3]), ...lengths, taken * groups];
    const pads = [...pair([0, 0, 1, 4]), ...pair([0, 0, 1, 4])];
    const Type = round % 4 ? Float32Array : Float64Array;
    checkConvolution(
      tl,
      random,
      { images, window, strides: pair([1, 1, 2, 3]), dilations, pads },
      Type,
    );
  }
});

leakTest('filters on few channels match the definition', (tl) => {
  const random = seeded(5);
  for (let round = 0; round < 80; round++) {
    const channels = random.integer(1, 7);
    const window = [random.pick([1, 2, 3, 4, 5, 6, 7, 10, 11]), random.integer(1, 6), 1, channels];
    const images = [random.integer(1, 2), random.integer(13, 24), random.integer(13, 50), channels];
    const pads = Array.from({ length: 4 }, () => random.pick([0, 1, 2, 11]));
    const geometry = { images, window, strides: [1, 1], dilations: [1, 1], pads };
    checkConvolution(tl, random, geometry, round % 4 ? Float32Array : Float64Array);
  }
});

leakTest('strided filters on pixels that fit one vector match the definition', (tl) => {
  const random = seeded(6);
  for (let round = 0; round < 60; round++) {
    const channels = random.integer(1, 4);
    const geometry = {
      images: [
        random.integer(1, 2),
        random.integer(9, 12),
        random.pick([9, 23, 50, 801]),
        channels,
      ],
      window: [random.integer(1, 4), random.integer(1, 5), 1, channels],
      strides: [random.integer(1, 3), random.integer(2, 3)],
      dilations: [random.pick([1, 1, 2]), random.pick([1, 1, 2])],
      pads: Array.from({ length: 4 }, () => random.pick([0, 1, 3])),
    };
    checkConvolution(tl, random, geometry, Float32Array);
  }
});

leakTest('depthwise filters of any width match the definition', (tl) => {
  for (let taps = 1; taps < 18; taps++) {
    const geometry = { images: [1, 3, 30, 13], window: [2, taps, 1, 13], pads: [1, 0, 3, 2] };
    const dense = { strides: [1, 1], dilations: [1, 1] };
    checkConvolution(tl, seeded(taps), { ...geometry, ...dense }, Float32Array);
  }
});

leakTest('a depthwise multiplier on a large image matches the definition', (tl) => {
  const geometry = { images: [1, 150, 151, 6], window: [3, 3, 1, 24], pads: [1, 1, 1, 1] };
  checkConvolution(
    tl,
    seeded(8),
    { ...geometry, strides: [2, 1], dilations: [1, 1] },
    Float32Array,
  );
});

leakTest('maxima of bytes are those of floats', (tl) => {
  const random = seeded(9);
  for (let round = 0; round < 100; round++) {
    const [dtype, least] = round % 2 ? ['int8', -128] : ['uint8', 0];
    const shape = [2, random.integer(12, 20), random.integer(12, 20), random.pick([1, 3, 16, 37])];
    const x = tl.randomUniformInt(shape, least, least + 256, round).cast(dtype);
    const attrs = {
      ksize: [1, random.pick([1, 2, 3, 11]), random.pick([1, 2, 3, 11]), 1],
      strides: [1, random.integer(1, 3), random.integer(1, 3), 1],
      padding: random.pick(['SAME', 'VALID']),
    };
    const [bytes, floats] = [x, x.cast('float32')].map((it) => tl.op('MaxPool', [it], attrs)[0]);
    assert.deepEqual(bytes.data(), floats.cast(dtype).data());
  }
});

leakTest('the index of a maximum is that of the first in its window', (tl) => {
  for (const [channels, padding] of [3, 8].flatMap((it) => ['SAME', 'VALID'].map((p) => [it, p]))) {
    const x = tl.randomUniformInt([2, 7, 9, channels], 0, 3, 1).cast('float32');
    const attrs = { ksize: [1, 2, 2, 1], strides: [1, 2, 2, 1], padding };
    const [maxima, indices] = tl.op('MaxPoolWithArgmax', [x], attrs);
    const [images, [, height, width]] = [x.reshape([2, -1]).array(), maxima.shape];
    const expected = images.flatMap((image) =>
      Array.from({ length: height * width * channels }, (_, at) => {
        const pixel = Math.floor(at / channels);
        const [top, left] = [2 * Math.floor(pixel / width), 2 * (pixel % width)];
        return [0, 1, 2, 3]
          .map((tap) => [top + (tap >> 1), left + (tap & 1)])
          .filter(([row, column]) => row < 7 && column < 9)
          .map(([row, column]) => (row * 9 + column) * channels + (at % channels))
          .reduce((best, place) => (image[place] > image[best] ? place : best));
      }),
    );
    assert.deepEqual(Array.from(indices.data(), Number), expected);
    assert.deepEqual(maxima.data(), tl.op('MaxPool', [x], attrs)[0].data());
  }
});

leakTest('a softmax of any length matches the definition', (tl) => {
  const random = seeded(7);
  for (const length of [...Array(40).keys(), 996, 5002].map((it) => it + 1)) {
    const values = random.floats(3 * length).map((value) => 20 * value);
    const expected = [0, 1, 2].flatMap((row) => {
      const terms = Array.from(values.subarray(row * length, (row + 1) * length), Math.exp);
      const total = terms.reduce((a, b) => a + b);
      return terms.map((term) => term / total);
    });
    assertClose(tl.softmax(tl.tensor(values, [3, length])).data(), expected, 0, 1e-5);
  }
});

leakTest('convolutions that are cut into bands and blocks match the definition', (tl) => {
  const random = seeded(3);
  for (const [images, window] of [
    [
      [2, 130, 150, 8],
      [3, 2, 8, 3],
    ],
    [
      [1, 300, 333, 3],
      [3, 3, 1, 3],
    ],
    [
      [1, 3, 600, 9],
      [3, 3, 1, 9],
    ],
    [
      [1, 13, 13, 80],
      [3, 3, 80, 150],
    ],
    [
      [9, 5, 4, 70],
      [3, 3, 70, 37],
    ],
    [
      [2, 37, 41, 24],
      [3, 3, 24, 27],
    ],
    [
      [1, 45, 50, 9],
      [7, 4, 9, 17],
    ],
    [
      [1, 50, 70, 8],
      [3, 13, 8, 8],
    ],
  ]) {
    checkConvolution(
      tl,
      random,
      { images, window, strides: [1, 1], dilations: [1, 1], pads: [1, 1, 1, 1] },
      Float32Array,
    );
  }
});

leakTest('a long convolution along one axis matches the definition', (tl) => {
  for (const taps of [3, 5, 7, 8, 9, 22]) {
    const geometry = { images: [2, 1, 501, 41], window: [1, taps, 41, 43], pads: [0, 0, 2, 0] };
    checkConvolution(
      tl,
      seeded(4),
      { ...geometry, strides: [1, 1], dilations: [1, 1] },
      Float32Array,
    );
  }
});

leakTest('a NaN or an infinity reaches only the windows that cover it', (tl) => {
  const geometry = {
    images: [1, 32, 32, 32],
    window: [3, 3, 32, 32],
    strides: [1, 1],
    dilations: [1, 1],
    pads: [1, 1, 1, 1],
  };
  const x = new Float32Array(count(geometry.images)).fill(1);
  [x[5000], x[20000]] = [NaN, Infinity];
  const filter = new Float32Array(count(geometry.window)).fill(1);
  const result = tl.conv2d(
    tl.tensor(x, geometry.images),
    tl.tensor(filter, geometry.window),
    1,
    'same',
  );
  assertClose(result.data(), convolve(x, filter, geometry), 1e-3);
});

leakTest('a max pool keeps a NaN wherever it lies, and infinities make none', (tl) => {
  for (const window of [
    [11, 3],
    [3, 3],
    [3, 2],
    [2, 2],
    [1, 2],
  ]) {
    const shape = [...window, 21];
    for (const [rest, largest] of [
      [-Infinity, Infinity],
      [-1, 2],
    ]) {
      for (let at = 0; at < count(shape); at += 5) {
        const x = new Float32Array(count(shape)).fill(rest);
        [x[22], x[at]] = [largest, NaN];
        const expected = Array(21)
          .fill(rest)
          .with(1, largest)
          .with(at % 21, NaN);
        assertClose(tl.maxPool(tl.tensor(x, shape), window, 1, 'valid').data(), expected, 0);
      }
    }
  }
});

leakTest('long sums stay accurate, and 64-bit integers exact', (tl) => {
  const tenths = tl.tensor(new Float32Array(900000).fill(0.1), [100000, 9]);
  const ones = tl.tensor(new Float32Array(100000).fill(1), [1, 100000]);
  assertClose(tl.matMul(ones, tenths).data(), Array(9).fill(10000), 0, 1e-5); // One long sum gives 9998.56.
  assertTensor(tl.dot([2n ** 53n, 1n], [1n, 1n]), 2n ** 53n + 1n, 'int64');
});

leakTest('matMul promotes, broadcasts, and transposes without conjugating', (tl) => {
  assertTensor(tl.matMul(tl.tensor([[1, 3]], null, 'int32'), [[0.5], [0.25]]), [[1.25]]);
  assertTensor(tl.matMul([[[1, 2]], [[3, 4]]], [[1, 1]], false, true), [[[3]], [[7]]]);
  const i = tl.tensor(Float32Array.of(0, 1), [1, 1, 1], 'complex64');
  assertClose(tl.matMul(i, i, true).data(), [-1, 0], 0);
  assertFails(() => tl.matMul([[1, 2]], [[1, 2]]), 'INVALID_ARGUMENT', /\[1,2\] by \[1,2\]/);
});

leakTest('dot takes vectors and matrices', (tl) => {
  const matrix = counting(tl, [2, 2]);
  assertTensor(tl.dot(matrix, [1, 0]), [1, 3]);
  assertTensor(tl.dot([1, 0], matrix), [1, 2]);
  assertFails(() => tl.dot([1, 2], [1]), 'INVALID_ARGUMENT');
});

leakTest('einsum takes spaces, implicit outputs and any number of tensors', (tl) => {
  const m = counting(tl, [2, 2]);
  assertTensor(tl.einsum('ii', m), 5);
  assertTensor(tl.einsum('ji', m), [
    [1, 3],
    [2, 4],
  ]);
  assertTensor(tl.einsum('...j, jk, k -> ...', m, m, [1, 0]), [7, 15]);
  assertFails(() => tl.einsum('ij,jk->ik', m), 'INVALID_ARGUMENT', /1 tensors/);
});

leakTest('padding may be a number or a list, and the size may round up', (tl) => {
  const x = counting(tl, [4, 1]);
  const ones = [[[1]], [[1]], [[1]]];
  const flat = (tensor) => [...tensor.data()];
  assert.deepEqual(flat(tl.conv1d(x, ones, 2, 1)), [3, 9]);
  assert.deepEqual(flat(tl.conv1d(x, ones, 2, 1, 'NWC', 1, 'ceil')), [3, 9, 4]);
  assert.deepEqual(flat(tl.conv1d([[1, 2, 3, 4]], ones, 1, 1, 'NCW')), [3, 6, 9, 7]);
  assert.deepEqual(
    flat(
      tl.conv1d(x, ones, 1, [
        [0, 0],
        [0, 0],
        [2, 0],
        [0, 0],
      ]),
    ),
    [1, 3, 6, 9],
  );
  const image = counting(tl, [3, 3, 1]);
  assert.deepEqual(flat(tl.maxPool(image, 2, 2, 0, 'ceil')), [5, 6, 8, 9]);
  assert.deepEqual(flat(tl.avgPool(image, 2, 2, 1)), [1, 2.5, 5.5, 7]);
  assert.deepEqual(flat(tl.avgPool(image, 1, 2, 'valid')), [1, 3, 7, 9]);
  assert.deepEqual(flat(tl.pool(image, 2, 'max', 'same', 2)), [5, 6, 5, 8, 9, 8, 5, 6, 5]);
});

leakTest('bad windows are errors', (tl) => {
  const [x, filter] = [counting(tl, [3, 3, 1]), counting(tl, [2, 2, 1, 1])];
  for (const call of [
    () => tl.conv2d(x, filter, 0, 'same'),
    () => tl.conv2d(x, filter, 1.5, 'same'),
    () => tl.conv2d(x, filter, 1, 'full'),
    () => tl.conv2d(x, filter, 1),
    () => tl.conv2d(x, filter, 1, -1),
    () => tl.conv2d(x, filter, 1, 'same', 'NHWC', 1, 'ceil'),
    () => tl.conv2d(x, filter, 1, 'valid', 'NHWC', 2 ** 31 - 1),
    () => tl.conv2d(x, filter, 2 ** 40, 'same'),
    () => tl.conv2dTranspose(x, filter, [9, 9, 1], 1, 'same'),
    () => tl.maxPool(x, 2, 1, 2),
    () => tl.avgPool(x, 9, 1, 'valid'),
    () => tl.pool(x, 2, 'min', 'same'),
    () => tl.pool(x, 2, 'max', 'same', 2, 2),
  ]) {
    assertFails(call, 'INVALID_ARGUMENT');
  }
});

leakTest('huge strides, windows and dilations are computed or refused', (tl) => {
  const most = 2 ** 31 - 1;
  const x = counting(tl, [2, 2, 8]);
  assertClose(tl.maxPool(x, most, most, 'same').data(), x.data().slice(24), 0);
  const [spread, mixing] = [counting(tl, [3, 3, 8, 1]), counting(tl, [3, 3, 8, 8])];
  const centre = x.data().map((value, i) => value * (33 + (i % 8)));
  assertClose(tl.depthwiseConv2d(x, spread, 1, 'same', 'NHWC', most).data(), centre, 0);
  assertFails(() => tl.conv2d(x, mixing, 1, 'same', 'NHWC', most), 'RESOURCE_EXHAUSTED');
});

leakTest("conv2dTranspose leaves the caller's shape as it is", (tl) => {
  const shape = Object.freeze([1, 2, 1]);
  assert.deepEqual(tl.conv2dTranspose([[[1], [2]]], [[[[3]]]], shape, 1, 'same').shape, shape);
});
