import assert from 'node:assert/strict';
import { assertClose, assertFails, assertTensor, leakTest } from './support/context.js';

const invalid = (body, message) => assertFails(body, 'INVALID_ARGUMENT', message);

leakTest('indices and bounds are checked', (tl) => {
  invalid(() => tl.gatherND([1, 2, 3], [[5]]), /GatherNd: index \[5\].* outside \[3\]/);
  invalid(() => tl.slice([1, 2, 3], [2], [5]), /Slice: size 5 from 2 is outside axis 0 of \[3\]/);
  invalid(() => tl.tensorScatterUpdate([1, 2, 3], [[-1]], [0]), /index \[-1\]/);
  invalid(() => tl.gather([1, 2, 3], [0, 2 ** 32]), /index \[4294967296\], at position 1/);
  invalid(() => tl.gather([1, 2, 3], [0.5]), /0\.5/);
  invalid(() => tl.gather([1, 2, 3], new Float32Array([1])), /float32/);
  invalid(() => tl.booleanMask([1, 2, 3], [true, false]), /mask \[2\] does not fit \[3\]/);
  invalid(() => tl.concat([tl.zeros([2, 3]), tl.zeros([2, 4])]), /\[2,3\].*\[2,4\]/);
  invalid(() => tl.concat([[1]], 1), /axis 1/);
  invalid(() => tl.booleanMask([1], [true], '1'), /axis must be a number/);
  invalid(() => tl.tensor1d([1], ''), /not a dtype/);
  invalid(() => tl.stack([]), /at least one tensor/);
  invalid(() => tl.split([1, 2, 3], 2), /2 parts that add up to 2 do not fit axis 0 of \[3\]/);
  invalid(() => tl.tensor2d([1, 2]), /tensor2d.*\[2\]/);
});

leakTest('gather pairs batch axes, and takes indices of any integer dtype', (tl) => {
  const x = tl.tensor([10, 11, 12, 20, 21, 22], [2, 3]);
  assertTensor(x.gather([[2], [0]], 1, 1), [[12], [20]]);
  assertTensor(x.gather(new Uint8Array([1]), -1), [[11], [21]]);
  assertTensor(x.gather(1), [20, 21, 22]);
  assert.deepEqual(x.gather([]).shape, [0, 3]);
});

leakTest('scatters take a flat list of indices, of either width', (tl) => {
  for (const indices of [[2, 0], new Int32Array([2, 0]), new BigInt64Array([2n, 0n])]) {
    assertTensor(tl.scatterND(indices, [5, 6], [3]), [6, 0, 5]);
    assertTensor(tl.tensorScatterUpdate([1, 1, 1], indices, [5, 6]), [6, 1, 5]);
  }
  assertTensor(tl.scatterND(new Int32Array([1]), [5], tl.tensor([2n])), [0, 5]);
});

leakTest('values that meet take a dtype that holds them all', (tl) => {
  const bytes = new Uint8Array([200]);
  assertTensor(tl.concat([bytes, new Int8Array([-1])]), [200, -1], 'int16');
  assertTensor(tl.concat([bytes, [1]]), [200, 1], 'uint8');
  assertTensor(tl.stack([bytes, [0.5]]), [[200], [0.5]], 'float64');
  assertTensor(tl.pad(bytes, [[1, 0]], 7), [7, 200], 'uint8');
  assertTensor(tl.pad(bytes, [[1, 0]], Number.NaN), [Number.NaN, 200], 'float64');
  assertTensor(tl.tensorScatterUpdate(bytes, [[0]], [300]), [300], 'float64');
  assertTensor(tl.oneHot([1], 2, 0.75, 0.25), [[0.25, 0.75]], 'float64');
  assertTensor(
    tl.oneHot([1, -1], 2),
    [
      [0, 1],
      [0, 0],
    ],
    'int32',
  );
  invalid(() => tl.fill([1], 300, 'uint8'), /300/);
  invalid(() => tl.concat([['a'], new Float32Array(1)]), /no common dtype/);
});

leakTest('every dtype can be made', (tl) => {
  assertTensor(tl.zeros([1], 'string'), ['']);
  assertTensor(tl.ones([1], 'complex64'), [[1, 0]]);
  assertTensor(tl.ones([], 'float16'), 1);
  assertTensor(tl.fill([2], 2n ** 60n + 1n), [2n ** 60n + 1n, 2n ** 60n + 1n], 'int64');
  assertTensor(tl.fill([1], 'a'), ['a'], 'string');
  assertTensor(tl.eye(1, 2, [2], 'bool'), [[[true, false]], [[true, false]]]);
  assertTensor(tl.diag(['a', 'b']), [
    ['a', ''],
    ['', 'b'],
  ]);
  assert.deepEqual(tl.diag([[1, 2, 3]]).shape, [1, 3, 1, 3]);
});

leakTest("range follows TF.js's rules for direction", (tl) => {
  assertTensor(tl.range(3, 0), [3, 2, 1], 'float64');
  assertTensor(tl.range(0, 3, -1), []);
  assertTensor(tl.range(3, 0, 2), []);
  assertTensor(tl.range(250, 256, 2, 'uint8'), [250, 252, 254], 'uint8');
  assertTensor(tl.range(2, -1, -1, 'uint32'), [2, 1, 0], 'uint32');
  assertTensor(tl.range(2n ** 60n, 2n ** 60n + 2n), [2n ** 60n, 2n ** 60n + 1n], 'int64');
  assertTensor(tl.range(1700000000000, 1700000000002), [1700000000000, 1700000000001]);
  invalid(() => tl.range(0, 3, 0), /steps of 0/);
  invalid(() => tl.range(0, 3, 0.5, 'int32'), /0\.5/);
  invalid(() => tl.range(250, 260, 1, 'uint8'), /256/);
});

leakTest('masks and grids cover several axes', (tl) => {
  const x = tl.range(0, 8).reshape([2, 2, 2]);
  assertTensor(
    x.booleanMask(
      [
        [false, true],
        [true, false],
      ],
      1,
    ),
    [
      [1, 2],
      [5, 6],
    ],
  );
  assert.deepEqual(x.booleanMask([false, false], -1).shape, [2, 2, 0]);
  const [across, down] = tl.meshgrid([1, 2, 3], [4, 5], { indexing: 'ij' });
  assertTensor(across, [
    [1, 1],
    [2, 2],
    [3, 3],
  ]);
  assertTensor(down, [
    [4, 5],
    [4, 5],
    [4, 5],
  ]);
});

leakTest('lists hold any number of tensors', (tl) => {
  const x = tl.range(0, 200000).reshape([100000, 2]);
  const rows = x.unstack();
  assertClose(tl.concat(rows).data(), x.data(), 0);
  assertClose(tl.stack(rows, 1).data(), x.transpose().data(), 0);
});

leakTest('an empty tensor may have long axes', (tl) => {
  const x = tl.zeros([2 ** 31, 0, 2 ** 31]);
  for (const y of [x.transpose(), x.reverse(), x.roll(1), x.tile([1, 5, 1]), x.gather([], 1)]) {
    assert.deepEqual(y.shape, x.shape);
  }
  assertFails(
    () =>
      x.pad([
        [0, 0],
        [1, 0],
        [0, 0],
      ]),
    'RESOURCE_EXHAUSTED',
  );
});

leakTest('shape rules keep symbolic lengths', (tl) => {
  const length = (x) => tl.op('Shape', [x])[0].gather(0);
  const margins = (before, after) => [
    [before, after],
    [0, 0],
  ];
  for (const [body, expected] of [
    [(x) => x.slice(2), ['T-2', 4]],
    [(x) => x.slice(2, 5), [5, 4]],
    [(x) => x.stridedSlice([2], [0], [1], 0, 1), ['T-2', 4]],
    [(x) => x.stridedSlice([0], [-2]), ['T-2', 4]],
    [(x) => x.stridedSlice([1], [2 ** 31 - 1]), ['T-1', 4]],
    [(x) => x.stridedSlice([-3], [0], [1], 0, 1), [3, 4]],
    [(x) => x.stridedSlice([0], [0], [2], 1, 1), ['(T+1)/2', 4]],
    [(x) => x.stridedSlice([0], [0], [-1], 1, 1), ['T', 4]],
    [(x) => x.stridedSlice([-1], [0], [1], 0, 0, 0, 0, 1), [4]],
    [(x) => x.pad(margins(1, 2)), ['T+3', 4]],
    [(x) => x.mirrorPad(margins(1, 2), 'reflect'), ['T+3', 4]],
    [(x) => tl.concat([x, x.slice(1)]), ['2*T-1', 4]],
    [(x) => x.split([1, -1])[1], ['T-1', 4]],
    [(x) => tl.stack([x, x], 1).transpose(), [4, 2, 'T']],
    [(x) => x.tile([3, 1]), ['3*T', 4]],
    [(x) => x.expandDims().spaceToBatchND([2], [[1, 1]]), [2, '(T+2)/2', 4]],
    [(x) => x.transpose().batchToSpaceND([2], [[0, 1]]), [2, '2*T-1']],
    [(x) => tl.range(1, length(x)), ['T-1']],
    [(x) => tl.range(0, length(x), 1, 'int32'), ['T']],
    [(x) => tl.zeros(tl.stack([2, length(x)])), [2, 'T']],
    [(x) => x.flatten().reshapeAs(x), ['T', 4]],
    [(x) => x.flatten().diag(), ['4*T', '4*T']],
    [(x) => x.booleanMask([true, false, true, true], 1), ['T', 3]],
    [(x) => x.argWhere(), [null, 2]],
  ]) {
    const graph = tl.trace(({ x }) => ({ y: body(x) }), {
      x: { dtype: 'float32', shape: ['T', 4] },
    });
    const { shape } = graph.outputs[0];
    graph.dispose();
    assert.deepEqual(shape, expected, `${body} gives [${shape}]`);
  }
});

leakTest("an output's shape tells the input's where that is exact", (tl) => {
  for (const [body, given, expected] of [
    [(x) => x.slice(2), 10, 12],
    [(x) => x.stridedSlice([1], [-2]), 'S', 'S+3'],
    [(x) => x.stridedSlice([1], [-2]), 0, null],
    [(x) => x.stridedSlice([0], [5]), 5, null],
    [(x) => x.stridedSlice([0], [0], [2], 1, 1), 5, null],
    [(x) => x.pad([[1, 2]]), 10, 7],
    [(x) => x.tile([3]), 12, 4],
    [(x) => tl.concat([x, [1, 2]]), 10, 8],
  ]) {
    const graph = tl.trace(({ x }) => ({ y: body(x) }), { x: { shape: [null] } });
    const { shape } = graph.infer({ y: { shape: [given] } })['x:0'];
    graph.dispose();
    assert.deepEqual(shape, [expected], `${body} gives [${shape}]`);
  }
});
