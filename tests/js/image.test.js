import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { assertClose, assertFails, assertTensor, leakTest } from './support/context.js';
import { seeded } from './support/random.js';

/** Each output value by itself, with the default placing of samples. */
function resizedByHand(data, [batch, height, width, channels], [rows, columns], nearest) {
  const place = (i, from, to) => {
    const position = Math.fround(i * Math.fround(from / to));
    const low = Math.floor(position);
    return [low, Math.min(low + 1, from - 1), nearest ? 0 : position - low];
  };
  const out = [];
  for (let row = 0; row < batch * rows; row++) {
    const [top, bottom, down] = place(row % rows, height, rows);
    const first = Math.floor(row / rows) * height;
    for (let i = 0; i < columns * channels; i++) {
      const [left, right, across] = place(Math.floor(i / channels), width, columns);
      const at = (y, x) => data[((first + y) * width + x) * channels + (i % channels)];
      const along = (y) => at(y, left) * (1 - across) + at(y, right) * across;
      out.push(along(top) * (1 - down) + along(bottom) * down);
    }
  }
  return out;
}

leakTest('resizing is right at sizes that reach the vector loops and the threads', (tl) => {
  const random = seeded(1);
  for (let trial = 0; trial < 60; trial++) {
    const side = () => random.integer(1, trial < 4 ? 200 : 40);
    const shape = [random.integer(1, 3), side(), side(), random.pick([1, 2, 3, 4, 7, 20])];
    const size = [side(), side()];
    const Type = random.pick([Float32Array, Uint8Array, Int16Array, Float64Array]);
    const data = new Type(shape.reduce((a, b) => a * b)).map(() => random.integer(0, 255));
    const x = tl.tensor(data, shape);
    assertClose(tl.image.resizeBilinear(x, size).data(), resizedByHand(data, shape, size), 1e-4);
    const picked = tl.image.resizeNearestNeighbor(x, size).data();
    assertClose(picked, resizedByHand(data, shape, size, true), 0);
  }
});

leakTest('a crop of the whole image is a resize with aligned corners', (tl) => {
  const x = tl.tensor(seeded(2).floats(17 * 33 * 3), [1, 17, 33, 3]);
  const crop = tl.image.cropAndResize(x, tl.tensor([[0, 0, 1, 1]]), [0], [65, 9]);
  assertClose(crop.data(), tl.image.resizeBilinear(x, [65, 9], true).data(), 1e-6);
  assertFails(() => tl.image.cropAndResize(x, [[0, 0, 1, 1]], [1], [2, 2]), 'OUT_OF_RANGE');
});

leakTest('a resize too large to hold is an error', (tl) => {
  const huge = () => tl.image.resizeBilinear([[[1]]], [2 ** 31 - 1, 2 ** 31 - 1]);
  assert.throws(huge, { name: 'TensorletError' });
});

const BOXES = [
  [0, 0, 2, 2],
  [0, 0, 2, 3],
  [5, 5, 6, 6],
];

leakTest('the kinds of suppression agree', (tl) => {
  assertTensor(tl.image.nonMaxSuppression(BOXES, [1, 3, 2], Infinity), [1, 2], 'int32');
  const padded = tl.image.nonMaxSuppressionPadded(BOXES, [1, 3, 2], 3, 0.5, 0, true);
  assertTensor(padded.selectedIndices, [1, 2, 0]);
  assertTensor(padded.validOutputs, 2);
  const soft = tl.image.nonMaxSuppressionWithScore(BOXES, [1, 3, 2], 3, 0.5, 0, 0.5);
  assertClose(soft.selectedScores.data(), [3, 2, Math.exp(-4 / 9)], 1e-6);
});

test('the asynchronous suppressions give live tensors and leave nothing else', async () => {
  const tl = await createContext();
  assertTensor(await tl.image.nonMaxSuppressionAsync(BOXES, [1, 3, 2], 9), [1, 2]);
  const { selectedScores } = await tl.image.nonMaxSuppressionWithScoreAsync(BOXES, [1, 3, 2], 9);
  assertTensor(selectedScores, [3, 2]);
  assert.equal(tl.memory().tensors, 3);
  await assert.rejects(tl.image.nonMaxSuppressionAsync(BOXES, [1], 9), { name: 'TensorletError' });
  tl.dispose();
});

leakTest('gray and back keeps a gray image', (tl) => {
  const gray = tl.tensor([0, 1, 128, 255], [1, 4, 1], 'uint8');
  assertTensor(tl.image.rgbToGrayscale(tl.image.grayscaleToRGB(gray)), gray.array(), 'uint8');
  assertFails(() => tl.image.rgbToGrayscale(gray), 'INVALID_ARGUMENT', /size 3/);
});

leakTest('canvas pixels go in and come out the same', (tl) => {
  const image = { data: Uint8ClampedArray.of(1, 2, 3, 4, 5, 6, 7, 8), width: 1, height: 2 };
  assert.deepEqual(tl.toImageData(tl.fromImageData(image)), image);
  assert.deepEqual(
    [...tl.fromImageData(image, 3).toImageData().data],
    [1, 2, 3, 255, 5, 6, 7, 255],
  );
  assertFails(() => tl.fromImageData({ ...image, width: 3 }), 'INVALID_ARGUMENT');
  assertFails(() => tl.fromImageData(null), 'INVALID_ARGUMENT');
});

leakTest('toImageData rounds, clamps and fills in channels', (tl) => {
  const bytes = (...args) => [...tl.toImageData(...args).data];
  assert.deepEqual(bytes([[[-5, 1.6, 300, NaN]]]), [0, 2, 255, 0]);
  assert.deepEqual(bytes([[[1, 0.2]]], 1), [255, 255, 255, 51]);
  assert.deepEqual(bytes([[true]]), [255, 255, 255, 255]);
  assertFails(() => tl.toImageData([1, 2]), 'INVALID_ARGUMENT', /not an image/);
});

leakTest("toImageData gives the host's ImageData, over memory of its own", (tl) => {
  globalThis.ImageData = class {
    constructor(data) {
      assert.ok(data.buffer instanceof ArrayBuffer && data.buffer.byteLength === 4);
    }
  };
  try {
    assert.ok(tl.toImageData([[7]]) instanceof globalThis.ImageData);
  } finally {
    delete globalThis.ImageData;
  }
});
