// tensordot, kron, cross, cdist, and products with a table that is read in its own dtype.
import assert from 'node:assert/strict';
import { assertClose, assertFails, assertTensor, leakTest } from '../support/context.js';
import { seeded } from '../support/random.js';

const INVALID = 'INVALID_ARGUMENT';

function drawn(tl, random, shape, dtype, size = 127) {
  const values = random.floats(
    shape.reduce((a, b) => a * b, 1),
    Float64Array,
  );
  return tl.tensor(values, shape).mul(size).cast(dtype);
}

leakTest('tensordot pairs axes as NumPy does', (tl) => {
  const random = seeded(1);
  const [a, b] = [
    [2, 3, 4],
    [4, 3, 5],
  ].map((shape) => drawn(tl, random, shape, 'int8'));
  const check = (axes, equation) =>
    assertTensor(tl.tensordot(a, b, axes), tl.einsum(equation, a, b).array(), 'int32');
  check(0, 'abc,def->abcdef');
  check(1, 'abc,cef->abef');
  check([-2, 1], 'abc,dbf->acdf');
  check(
    [
      [1, 2],
      [1, 0],
    ],
    'abc,cbf->af',
  );
  for (const axes of [
    2,
    4,
    -1,
    0.5,
    [[1], [0]],
    [
      [1, 1],
      [1, 1],
    ],
    [[1, 2], [1]],
    [1],
  ]) {
    assertFails(() => tl.tensordot(a, b, axes), INVALID, /axes .* do not pair up|outside/);
  }
});

leakTest('kron and cross', (tl) => {
  assertTensor(
    tl.kron(
      [
        [1, 2],
        [3, 4],
      ],
      [1, 10],
    ),
    [
      [1, 10, 2, 20],
      [3, 30, 4, 40],
    ],
  );
  assertTensor(tl.kron(2, 3), 6);
  assertFails(() => tl.kron(tl.ones([1, 1, 1, 1, 1]), [1]), 'INVALID_ARGUMENT', /at most 4 axes/);
  assertTensor(tl.kron(Uint8Array.of(200, 1), Uint8Array.of(200)), [40000, 200], 'int32');
  assert.deepEqual(tl.kron(tl.zeros([2, 0]), tl.zeros([3, 4])).shape, [6, 0]);
  assertTensor(
    tl.cross(
      [
        [1, 2, 3],
        [0, 0, 2],
      ],
      [4, 5, 6],
    ),
    [
      [-3, 6, -3],
      [-10, 8, 0],
    ],
  );
  assertTensor(tl.cross(Uint8Array.of(0, 200, 0), Uint8Array.of(200, 0, 0)), [0, 0, -40000]);
  assertFails(() => tl.cross([1, 2], [3, 4]), INVALID, /a must have vectors of 3/);
  const graph = tl.trace(({ x }) => ({ y: tl.kron(x, [[1], [2]]) }), { x: { shape: ['N', 2] } });
  assertTensor(graph.run({ x: [[3, 4]] }).y, [
    [3, 4],
    [6, 8],
  ]);
  graph.dispose();
});

const METRICS = {
  sqeuclidean: (p, q) => p.reduce((sum, x, i) => sum + (x - q[i]) ** 2, 0),
  euclidean: (p, q) => Math.sqrt(METRICS.sqeuclidean(p, q)),
  cosine: (p, q) =>
    1 - p.reduce((sum, x, i) => sum + x * q[i], 0) / Math.hypot(...p) / Math.hypot(...q),
};

leakTest('cdist agrees with its definition in every pair of dtypes', (tl) => {
  const random = seeded(2);
  const dtypes = ['int8', 'int16', 'float32', 'float64'];
  for (const depth of [1, 3, 24, 25, 47, 64, 4099]) {
    for (const [first, second] of dtypes.flatMap((it) => dtypes.map((other) => [it, other]))) {
      const a = drawn(tl, random, [random.integer(1, 11), depth], first);
      const b = drawn(tl, random, [random.integer(1, 11), depth], second);
      for (const [metric, measure] of Object.entries(METRICS)) {
        const expected = a.array().flatMap((p) => b.array().map((q) => measure(p, q)));
        const found = tl.cdist(a, b, metric);
        assert.equal(found.dtype, tl.div(a.at(0), b.at(0)).dtype);
        assertClose(found.data(), expected, 1e-14, found.dtype === 'float32' ? 1e-6 : 1e-13);
      }
    }
  }
});

leakTest('cdist is right far from the origin, and at any scale', (tl) => {
  for (const depth of [2, 100]) {
    const step = tl.oneHot([0], depth).cast('float32');
    const far = tl.fill([1, depth], 1e7, 'float32');
    assertTensor(tl.cdist(far, tl.concat([far, far.add(step)])), [[0, 1]], 'float32');
    for (const scale of [2 ** 100, 2 ** -100]) {
      assertTensor(tl.cdist(step.mul(scale), step.mul(-scale)), [[2 * scale]], 'float32');
    }
  }
  const nearlyParallel = tl.cdist(Float32Array.of(1e4, 0), Float32Array.of(1e4, 1), 'cosine');
  assertClose(nearlyParallel.data(), [5e-9], 0, 1e-6);
  assertTensor(
    tl.cdist(
      [
        [0, 0],
        [NaN, 1],
      ],
      [3, 4],
      'cosine',
    ),
    [NaN, NaN],
  );
  assertTensor(tl.cdist(tl.zeros([2, 0]), tl.zeros([1, 0])), [[0], [0]]);
  assertFails(() => tl.cdist([[1, 2]], [[1]]), INVALID, /different numbers of coordinates/);
});

leakTest('a product with a large table gives what widening it first would', (tl) => {
  const random = seeded(3);
  for (const stored of ['int8', 'float32']) {
    const table = drawn(tl, random, [1001, 77], stored);
    for (const dtype of ['int8', 'uint8', 'int32', 'float16', 'float32', 'float64', 'whole']) {
      const fractions = drawn(tl, random, [3, 77], 'float64');
      const queries = dtype === 'whole' ? fractions.round() : fractions.cast(dtype);
      const expected = tl.einsum('ij,kj->ik', table, queries);
      const tolerance =
        { float16: 128, float32: 0.1, float64: 0.1 * 2 ** -29 }[expected.dtype] ?? 0;
      const compiled = tl.compile((it) => tl.matMul(table, it, false, true));
      for (const found of [
        tl.matMul(table, queries, false, true),
        tl.matMul(queries, table, false, true).transpose(),
        tl.matMul(queries.transpose(), table, true, true).transpose(),
        tl.matMul(queries, table.transpose()).transpose(),
        tl.dot(table, queries.transpose()),
        tl.stack(
          tl.unstack(queries).map((query) => tl.dot(table, query)),
          1,
        ),
        compiled(queries),
      ]) {
        assert.deepEqual([found.dtype, found.shape], [expected.dtype, expected.shape]);
        assertClose(found.data(), expected.data(), tolerance);
      }
      compiled.dispose();
    }
  }
});

leakTest('a search of bytes is exact, at their extremes and for any size of table', (tl) => {
  const random = seeded(4);
  const rowsOf = (count, depth, values) =>
    Array.from({ length: count }, (_, row) =>
      Array.from({ length: depth }, () => values[row] ?? random.pick(values)),
    );
  const product = (p, q) => p.reduce((sum, x, i) => sum + x * q[i], 0);
  for (const [count, depth] of [
    [1, 40],
    [5, 25],
    [259, 33],
    [258, 48],
    [321, 127],
    [257, 4115],
  ]) {
    const rows = rowsOf(count, depth, [-128, 127, -1, 1, 90]);
    const table = tl.tensor(rows, undefined, 'int8');
    for (const [dtype, least, most] of [
      ['int8', -128, 127],
      ['float64', -128, 127],
      ['float64', -129, 128],
    ]) {
      const points = rowsOf(3, depth, [least, most]);
      const queries = tl.tensor(points, undefined, dtype);
      const expected = (measure) => rows.flatMap((p) => points.map((q) => measure(p, q)));
      assertClose(tl.matMul(table, queries, false, true).data(), expected(product), 0);
      assertClose(tl.cdist(table, queries, 'sqeuclidean').data(), expected(METRICS.sqeuclidean), 0);
      assertClose(tl.cdist(table, queries, 'cosine').data(), expected(METRICS.cosine), 1e-13);
    }
  }
});

leakTest('each row of a table keeps its distance where its square overflows', (tl) => {
  const sizes = tl.range(1, 104, 1, 'float32').mul(2 ** 100);
  const table = sizes.expandDims(1).pad([
    [0, 0],
    [0, 30],
  ]);
  assertTensor(tl.cdist(table, tl.zeros([31], 'float32')), sizes.array(), 'float32');
});

leakTest(
  'a search does not copy its table',
  (tl) => {
    const table = tl.ones([20000, 384], 'int8');
    const query = tl.fill([384], 0.5, 'float64');
    assert.equal(tl.dot(table, query).data()[19999], 192);
    assert.equal(tl.cdist(table, query, 'sqeuclidean').data()[19999], 96);
  },
  { memoryLimit: 12e6, threads: 1 },
);
