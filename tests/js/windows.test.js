// Windows at sizes that the recorded cases are too small for: against plain loops, and as streams.
import assert from 'node:assert/strict';
import { assertClose, assertFails, assertTensor, leakTest } from './support/context.js';
import { floats, graphTest, randomTensor } from './support/graphs.js';
import { seeded } from './support/random.js';

/** Every index of a shape, in order. */
const indicesOf = (shape) =>
  shape.reduce(
    (all, size) => all.flatMap((index) => Array.from({ length: size }, (_, i) => [...index, i])),
    [[]],
  );

const samePadding = (length, span, stride) =>
  Math.max((Math.ceil(length / stride) - 1) * stride + span - length, 0) >> 1;

/** For each pixel of a result with SAME or no padding: the pixels under its taps, -1 for padding. */
function windowsOf(lengths, outputs, sizes, strides, pad, dilations = sizes.map(() => 1)) {
  const before = lengths.map((length, i) =>
    pad === 'same' ? samePadding(length, (sizes[i] - 1) * dilations[i] + 1, strides[i]) : 0,
  );
  const taps = indicesOf(sizes);
  const pixelAt = (output, tap) =>
    tap.reduce((pixel, t, i) => {
      const at = output[i] * strides[i] + t * dilations[i] - before[i];
      return pixel < 0 || at < 0 || at >= lengths[i] ? -1 : pixel * lengths[i] + at;
    }, 0);
  return indicesOf(outputs).map((output) => taps.map((tap) => pixelAt(output, tap)));
}

function assertPooled(x, y, averages, ...window) {
  const [data, channels] = [x.data(), x.shape.at(-1)];
  const windows = windowsOf(x.shape.slice(1, -1), y.shape.slice(1, -1), ...window);
  const expected = windows.flatMap((pixels) =>
    Array.from({ length: channels }, (_, c) => {
      const values = pixels.filter((it) => it >= 0).map((it) => data[it * channels + c]);
      return averages ? values.reduce((a, b) => a + b) / values.length : Math.max(...values);
    }),
  );
  assertClose(y.data(), expected, averages ? (x.dtype === 'float32' ? 2e-7 : 1e-15) : 0);
}

leakTest('pools with long windows match a loop, along any axis and with NaN', (tl) => {
  const random = seeded(1);
  for (let turn = 0; turn < 60; turn++) {
    const rank = random.pick([2, 2, 3]);
    const long = random.integer(0, rank - 1);
    const per = (ofLong, ofOthers) =>
      Array.from({ length: rank }, (_, i) => (i === long ? ofLong() : ofOthers()));
    const strides = per(
      () => random.pick([1, 1, 1, 2, 3]),
      () => random.integer(1, 2),
    );
    const sizes = per(
      () => random.integer(49, 70),
      () => random.pick([1, 1, 2]),
    );
    const pad = random.pick(['same', 'valid']);
    const least = pad === 'same' ? 1 : sizes[long];
    const lengths = per(
      () => random.integer(least, 230),
      () => random.pick([1, 1, 2]),
    );
    const shape = [
      1,
      ...lengths.map((n, i) => (i === long ? n : Math.max(n, sizes[i]))),
      random.pick([1, 1, 2, 5, 17]),
    ];
    const values = random.floats(
      shape.reduce((a, b) => a * b),
      random.pick([Float32Array, Float64Array]),
    );
    if (turn % 3 === 0) values[random.integer(0, values.length - 1)] = NaN;
    const x = tl.tensor(values, shape);
    const suffix = rank === 3 ? '3d' : '';
    assertPooled(x, x[`maxPool${suffix}`](sizes, strides, pad), false, sizes, strides, pad);
    if (rank === 2) {
      const { result, indexes } = x.maxPoolWithArgmax(sizes, strides, pad);
      assertPooled(x, result, false, sizes, strides, pad);
      assertClose(x.flatten().gather(indexes).data(), result.data(), 0);
    }
    assertPooled(x, x[`avgPool${suffix}`](sizes, strides, pad), true, sizes, strides, pad);
  }
});

leakTest('a dilated pool matches a loop for any count of taps', (tl) => {
  const x = randomTensor(tl, seeded(2), [1, 5, 70, 2]);
  for (const taps of [1, 2, 3, 6, 7, 16, 21]) {
    for (const type of ['max', 'avg']) {
      const y = x.pool([2, taps], type, 'valid', [2, 3]);
      assertPooled(x, y, type === 'avg', [2, taps], [1, 1], 'valid', [2, 3]);
    }
  }
});

leakTest('an outlier stays in its own windows, and a long mean keeps its digits', (tl) => {
  const [length, window, spike] = [30000, 5000, 12345];
  for (const outlier of [1e30, Infinity, NaN]) {
    const values = new Float32Array(length).fill(0.1).fill(outlier, spike, spike + 1);
    const means = tl.tensor(values, [1, length, 1]).avgPool([1, window], 1, 'valid').data();
    for (const [start, mean] of means.entries()) {
      const holds = start <= spike && spike < start + window;
      assertClose([mean], [holds ? outlier / window : 0.1], 0, 2e-7);
    }
  }
});

leakTest('padding in three dimensions takes no part, whatever the dtype', (tl) => {
  for (const dtype of ['int8', 'int64', 'float16']) {
    const x = tl.tensor([-5, -7], [2, 1, 1, 1], dtype);
    const y = x.maxPool3d([2, 1, 1], 1, [
      [0, 0],
      [1, 1],
      [0, 0],
      [0, 0],
      [0, 0],
    ]);
    assert.equal(y.dtype, dtype);
    assertTensor(y.cast('int32').flatten(), [-5, -5, -7]);
  }
  assertTensor(tl.avgPool3d([[[[4]]]], 2, 1, 1).flatten(), Array(8).fill(4));
  assertFails(() => tl.maxPool3d([[[1]]], 1, 1, 'same'), 'INVALID_ARGUMENT', /a volume of/);
  assertFails(() => tl.maxPool3d([[[[1]]]], [1, 1], 1, 'same'), 'INVALID_ARGUMENT', /or three/);
});

leakTest(
  'conv3d matches a loop over several batches of planes, and its transpose is its adjoint',
  (tl) => {
    const random = seeded(3);
    for (const [taken, made, groups] of [
      [3, 4, 1],
      [1, 1, 1],
      [1, 5, 5],
      [2, 6, 2],
    ]) {
      const [sizes, strides] = [
        [3, 2, 2],
        [random.integer(1, 2), 1, 1],
      ];
      const x = randomTensor(tl, random, [1, 9, 19, 17, taken * groups]).cast('float64');
      const w = randomTensor(tl, random, [...sizes, taken, made]).cast('float64');
      const y = x.conv3d(w, strides, 'same');
      const [data, weights] = [x.data(), w.data()];
      const windows = windowsOf(x.shape.slice(1, 4), y.shape.slice(1, 4), sizes, strides, 'same');
      const expected = windows.flatMap((pixels) =>
        Array.from({ length: made }, (_, out) => {
          const group = Math.floor(out / (made / groups));
          let sum = 0;
          for (const [tap, pixel] of pixels.entries()) {
            for (let c = 0; pixel >= 0 && c < taken; c++)
              sum +=
                data[(pixel * groups + group) * taken + c] *
                weights[(tap * taken + c) * made + out];
          }
          return sum;
        }),
      );
      assertClose(y.data(), expected, 1e-13);
      const [large, copies] = [x.tile([40, 1, 1, 1, 1]), y.tile([40, 1, 1, 1, 1])];
      assertTensor(large.conv3d(w, strides, 'same').sub(copies).abs().max().less(1e-13), true);
      if (groups > 1) continue;
      const probe = tl.randomNormal(copies.shape, 0, 1, 'float64', 1);
      const back = probe.conv3dTranspose(w, large.shape, strides, 'same');
      assertClose(back.mul(large).sum().data(), probe.mul(copies).sum().data(), 1e-8);
    }
  },
);

/** The shape of an input, with time in it, and what is made of that. */
const STREAMED = {
  'a long mean': [[1, 'T', 1, 1], (x) => x.avgPool([100, 1], 1, 'valid')],
  'a long centred mean': [[1, 2, 'T', 5], (x) => x.avgPool([2, 61], 1, 'same')],
  'a long strided mean': [[2, 'T', 3, 2], (x) => x.avgPool([77, 2], [3, 1], 'valid')],
  'a mean that is long across time': [[1, 'T', 60, 1], (x) => x.avgPool([2, 55], 1, 'same')],
  'a long maximum': [
    [1, 1, 'T', 1],
    (x) =>
      x.maxPool([1, 90], 1, [
        [0, 0],
        [0, 0],
        [89, 0],
        [0, 0],
      ]),
  ],
  'a dilated maximum': [[1, 1, 'T', 2], (x) => x.pool([1, 11], 'max', 'valid', [1, 3])],
  avgPool3d: [[1, 'T', 3, 3, 2], (x) => x.avgPool3d([30, 2, 2], 1, 'same')],
  'avgPool3d with a pad': [[1, 'T', 2, 2, 1], (x) => x.avgPool3d(3, 1, 1)],
  maxPool3d: [[1, 2, 3, 'T', 2], (x) => x.maxPool3d(2, 2, 'valid')],
  conv3d: [
    [1, 'T', 3, 4, 2],
    (x, weights) => x.conv3d(weights(3, 2, 2, 2, 3), 1, 'same', 'NDHWC', [2, 1, 1]),
  ],
  'conv3d, channels first': [
    [1, 2, 2, 'T', 3],
    (x, weights) => x.conv3d(weights(2, 3, 2, 1, 2), [1, 2, 1], 'valid', 'NCDHW'),
  ],
  dilation2d: [[1, 3, 'T', 2], (x, weights) => x.dilation2d(weights(2, 3, 2), 1, 'same', 2)],
  localResponseNormalization: [[1, 'T', 2, 7], (x) => x.localResponseNormalization(2)],
  maxPoolWithArgmax: [['T', 4, 4, 1], (x) => x.maxPoolWithArgmax(2, 2, 'valid').indexes],
  resizeBicubic: [['T', 3, 3, 2], (x) => x.resizeBicubic([4, 5])],
  'a transform for each frame': [
    ['T', 2, 4, 1],
    (x, _, tl) => tl.image.transform(x, x.reshape([-1, 8]), 'bilinear', 'wrap'),
  ],
  rotateWithOffset: [['T', 4, 3, 1], (x, _, tl) => tl.image.rotateWithOffset(x, 1)],
  denseBincount: [['T', 6], (x, _, tl) => tl.denseBincount(x.abs().mul(4).cast('int32'), x, 3)],
};

for (const [name, [shape, compute]] of Object.entries(STREAMED)) {
  graphTest(`${name} streams, to the same bits however it is cut`, (tl, own) => {
    const random = seeded(4);
    const [axis, length] = [shape.indexOf('T'), 431];
    const weights = (...dims) => randomTensor(tl, seeded(5), dims);
    const x = randomTensor(tl, random, shape.with(axis, length));
    const graph = own(
      tl.trace(({ x }) => ({ y: compute(x, weights, tl) }), { x: floats(...shape) }),
    );
    const whole = compute(x, weights, tl);
    assert.deepEqual(graph.run({ x }).y.data(), whole.data());
    for (const most of [1, 17, 300]) {
      const stream = own(graph.stream({ axes: { x: axis } }));
      const parts = [];
      for (let at = 0, count; at < length; at += count) {
        count = Math.min(random.integer(0, most), length - at);
        const along = (value, rest) => shape.map((_, i) => (i === axis ? value : rest));
        parts.push(stream.push({ x: x.slice(along(at, 0), along(count, -1)) }).y);
      }
      assert.deepEqual(tl.concat([...parts, stream.flush().y], axis).data(), whole.data());
    }
  });
}

graphTest('what needs the whole of an axis refuses to stream along it', (tl, own) => {
  for (const [shape, compute] of [
    [[1, 'T', 4, 1], (x) => x.maxPoolWithArgmax(2, 2, 'valid').indexes],
    [['T', 4, 4, 1], (x) => x.maxPoolWithArgmax(2, 2, 'valid', true).indexes],
    [[1, 2, 2, 'T'], (x) => x.localResponseNormalization()],
    [[1, 'T', 4, 1], (x) => tl.image.transform(x, [[1, 0, 0, 0, 1, 0, 0, 0]])],
  ]) {
    const graph = own(tl.trace(({ x }) => ({ y: compute(x) }), { x: floats(...shape) }));
    assert.throws(() => graph.stream({ axes: { x: shape.indexOf('T') } }), /cannot stream/);
  }
});
