import assert from 'node:assert/strict';
import { assertFails, assertTensor, leakTest } from './support/context.js';

leakTest(
  'sentences become a mean embedding each, through the string and sparse functions',
  (tl) => {
    const { indices, values, shape } = tl.string.stringSplit(['Hello 2.x', '', 'Hello'], ' ');
    const buckets = tl.string.stringToHashBucketFast(values, 3);
    const filled = tl.sparse.sparseFillEmptyRows(indices, buckets, shape, 1);
    assertTensor(filled.emptyRowIndicator, [false, true, false]);
    const [rows] = tl.unstack(filled.outputIndices, 1);
    assertTensor(
      tl.sparse.sparseSegmentMean([10, 20, 40], filled.outputValues, rows),
      [25, 20, 10],
    );
  },
);

leakTest('sparse functions take int32 indices, as TF.js has them', (tl) => {
  const at = tl.tensor([[1, 2]], null, 'int32');
  const { outputIndices, outputShape } = tl.sparse.sparseReshape(at, Int32Array.of(2, 3), [3, -1]);
  assertTensor(outputIndices, [[2n, 1n]]);
  assertTensor(outputShape, [3n, 2n]);
  assertFails(() => tl.sparse.sparseReshape(at, [2, 3], [4]), 'INVALID_ARGUMENT', /\[2,3\].*\[4\]/);
});

leakTest('sizes that no memory holds are refused at once', (tl) => {
  const refused = (body) => assert.throws(body, { name: 'TensorletError' });
  refused(() => tl.string.stringNGrams(['a'], [0, 1], '', [2 ** 30], '', '', -1, false));
  refused(() => tl.sparse.sparseFillEmptyRows([[0]], [1], [2 ** 50], 0));
  refused(() => tl.sparse.sparseSegmentSum([1], [0], [2 ** 50]));
  refused(() => tl.sparse.sparseReshape([[0, 0]], [2 ** 40, 2 ** 40], [-1]));
});

leakTest('an integer attribute keeps all 64 bits', (tl) => {
  const bucket = (num_buckets) =>
    tl.op('StringToHashBucketFast', ['Hello'], { num_buckets })[0].item();
  // FarmHash's Fingerprint64.
  const hash = 15404698994557526151n;
  for (const count of [2n ** 53n + 1n, 2n ** 63n - 1n]) assert.equal(bucket(count), hash % count);
  assertFails(() => bucket(2n ** 63n), 'INVALID_ARGUMENT', /'num_buckets' cannot be/);
});
