// TF.js's functions that are put together from other ops, where its own tests do not reach: other
// dtypes, empty inputs, and traces that do not know the sizes.
import assert from 'node:assert/strict';
import { assertFails, assertTensor, leakTest } from './support/context.js';
import { graphTest, randomTensor } from './support/graphs.js';
import { seeded } from './support/random.js';

leakTest('sparseToDense keeps the dtype, and refuses an index outside the shape', (tl) => {
  assertTensor(tl.sparseToDense([2, 0], ['b', 'a'], [3]), ['a', '', 'b']);
  assertTensor(tl.sparseToDense([1], true, [2]), [false, true], 'bool');
  assertTensor(tl.sparseToDense([1, 1], Uint8Array.of(3, 4), [2]), [0, 4], 'uint8');
  assertTensor(tl.sparseToDense([], [], [2], 7), [7, 7]);
  const pairs = tl.tensor([0, 0, 0, 1, 1, 0, 1, 2, 1, 1], [5, 2], 'int32');
  assertTensor(tl.sparseToDense(pairs, 1, [2, 3]), [
    [1, 1, 0],
    [1, 1, 1],
  ]);
  assertFails(
    () => tl.sparseToDense(pairs, 1, [2, 2]),
    'INVALID_ARGUMENT',
    /\[1,2\], at position 3/,
  );
});

leakTest('labels are counted and compared in any dtype', (tl) => {
  assertTensor(tl.denseBincount(Uint8Array.of(1, 9, 1), Uint8Array.of(200, 1, 200), 2), [0n, 400n]);
  assertTensor(tl.denseBincount([[1, 1, 1, 7, 0]], null, 3, true), [[1, 1, 0]], 'int32');
  const best = tl.argMax(
    [
      [0, 1],
      [0, 1],
    ],
    1,
  );
  assertTensor(
    tl.confusionMatrix([0n, 1n], best, 2),
    [
      [0, 1],
      [0, 1],
    ],
    'int32',
  );
  assertTensor(tl.confusionMatrix([], [], 1), [[0]]);
  assertFails(() => tl.confusionMatrix([0], [2], 2), 'INVALID_ARGUMENT', /outside/);
  assertTensor(tl.setdiff1d(['a', 'b', 'a'], ['b'])[1], [0, 2], 'int32');
  assertTensor(tl.setdiff1d([1, NaN], [NaN])[0], [1]);
  assertTensor(tl.setdiff1d([1, 2], [])[0], [1, 2]);
  assertTensor(tl.setdiff1d([], [1])[0], []);
});

leakTest('a rotation keeps the dtype and every digit, and fills with a colour', (tl) => {
  const image = tl.tensor([1n, 2n, 3n, 2n ** 60n + 1n], [2, 2, 1]);
  const turned = tl.image.rotateWithOffset(image, Math.PI, 0, 0.25);
  assertTensor(turned.flatten(), [2n ** 60n + 1n, 3n, 2n, 1n]);
  const rgba = tl.image.rotateWithOffset(tl.ones([1, 2, 4], 'uint8'), Math.PI, [7, 8, 9], 0);
  assertTensor(
    rgba,
    [
      [
        [1, 1, 1, 1],
        [7, 8, 9, 255],
      ],
    ],
    'uint8',
  );
  assertFails(() => tl.image.rotateWithOffset(rgba, 1, 300), 'INVALID_ARGUMENT', /uint8/);
  assertFails(() => tl.image.rotateWithOffset(rgba, 1, [1, 2]), 'INVALID_ARGUMENT', /fillValue/);
});

leakTest('concat and stack, as methods, take one plain value or a list of them', (tl) => {
  const x = tl.tensor([1, 2]);
  assertTensor(x.concat([3]), [1, 2, 3]);
  assertTensor(x.concat([[3], [4, 5]]), [1, 2, 3, 4, 5]);
  assert.deepEqual(
    [
      x.stack([3, 4]).shape,
      x.stack([
        [3, 4],
        [5, 6],
      ]).shape,
    ],
    [
      [2, 2],
      [3, 2],
    ],
  );
});

graphTest('they trace with unknown sizes', (tl, own) => {
  const all = ({ image, labels }) => {
    const rows = image.reshape([-1, 3]).slice([0, 0], [4, 3]);
    const [c, h] = tl.basicLSTMCell(1, tl.ones([6, 12], 'float32'), 0.5, rows, rows, rows);
    return {
      c,
      h,
      copy: tl.clone(image).ensureShape([null, 5, 3]),
      turned: tl.image.rotateWithOffset(image, 0.5, [1, 2, 3], [0.4, 0.6]),
      sheared: tl.image.transform(image, [[1, 0.5, 0, 0, 1, 0, 0, 0]], 'bilinear', 'reflect'),
      mask: tl.image.threshold(image.abs().mul(255), 'otsu'),
      mean: tl.movingAverage(image, image.square(), 0.9, 3),
      ...image.maxPoolWithArgmax(2, 1, 'same'),
      hits: tl.inTopK(rows, labels, 2),
      others: tl.setdiff1d(labels, [1])[1],
      confusion: tl.confusionMatrix(labels, labels.reverse(), 3),
    };
  };
  const feeds = {
    image: randomTensor(tl, seeded(1), [4, 5, 3]),
    labels: tl.tensor(Int32Array.of(2, 1, 0, 2)),
  };
  const graph = own(
    tl.trace(all, {
      image: { dtype: 'float32', shape: ['H', 'W', 3] },
      labels: { dtype: 'int32', shape: ['N'] },
    }),
  );
  const traced = graph.run(feeds);
  for (const [name, eager] of Object.entries(all(feeds))) {
    assertTensor(traced[name], eager.array(), eager.dtype);
  }
  assert.throws(() => graph.run({ ...feeds, image: tl.zeros([4, 6, 3], 'float32') }), /6/);
});
