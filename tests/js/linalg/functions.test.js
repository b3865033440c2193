// Batches, errors, edges, traces and streams of tl.linalg; matrix norms, cov and polynomials.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { assertClose, assertFails, assertTensor, leakTest } from '../support/context.js';
import { seeded } from '../support/random.js';
import { DTYPES } from './support.js';

const INVALID = 'INVALID_ARGUMENT';

/** Symmetric and positive definite, which suits every function. */
function definite(tl, shape, dtype = 'float64') {
  const x = tl.tensor(seeded(shape.length).floats(shape.reduce((a, b) => a * b)), shape);
  return tl
    .matMul(x, x, false, true)
    .add(tl.eye(shape.at(-1)))
    .cast(dtype);
}

/** Every function of a batch of squares, each giving a list of results. */
const everyFunction = ({ linalg }) => ({
  ...Object.fromEntries(
    'inv pinv matrixRank det slogdet cholesky qr svd svdvals eigh eigvalsh eig eigvals expm gramSchmidt'
      .split(' ')
      .map((name) => [name, (a) => listOf(linalg[name](a))]),
  ),
  ...Object.fromEntries(
    ['solve', 'triangularSolve', 'lstsq'].map((name) => [
      name,
      (a) => [linalg[name](a, a.square())],
    ]),
  ),
});
const listOf = (result) => (result.dtype ? [result] : Object.values(result));
const assertEqual = (found, expected, what) =>
  assert.deepEqual([found.shape, found.data()], [expected.shape, expected.data()], what);

leakTest('a batch, a trace and a stream give the bits of each matrix alone', (tl) => {
  for (const [n, dtype] of [
    [3, 'float32'],
    [4, 'float64'],
    [6, 'float32'],
    [2, 'complex128'],
  ]) {
    const a = definite(tl, [7, n, n], dtype);
    for (const [name, fn] of Object.entries(everyFunction(tl))) {
      const whole = fn(a);
      const alone = tl.unstack(a).map(fn);
      const graph = tl.trace(({ x }) => ({ ...fn(x) }), { x: { dtype, shape: ['N', n, n] } });
      const traced = graph.run({ x: a });
      const stream = graph.stream({ axes: { x: 0 } });
      const pushed = [a.at(':2'), a.at('2:')].map((x) => stream.push({ x }));
      for (const [i, expected] of whole.entries()) {
        assertEqual(tl.stack(alone.map((it) => it[i])), expected, name);
        assertEqual(traced[i], expected, name);
        assertEqual(tl.concat(pushed.map((it) => it[i])), expected, name);
      }
      stream.dispose();
      graph.dispose();
    }
  }
});

test('threads change no bits', async () => {
  const results = [];
  for (const threads of [1, 3]) {
    const tl = await createContext({ threads });
    const { solve, cholesky, qr, svd, eigh, eig } = everyFunction(tl);
    const [large, many] = [definite(tl, [530, 530], 'float32'), definite(tl, [300, 9, 9])];
    const outputs = [
      ...[solve, cholesky, qr, svd, eigh].flatMap((fn) => [...fn(large), ...fn(many)]),
      ...eig(large.at(':150', '1:151')),
    ];
    results.push(outputs.map((it) => it.data()));
    tl.dispose();
  }
  assert.deepEqual(results[1], results[0]);
});

leakTest('systems take vectors and broadcast', (tl) => {
  const a = definite(tl, [2, 1, 5, 5]);
  const b = definite(tl, [3, 5, 5]).at('...', ':2');
  for (const name of ['solve', 'lstsq', 'triangularSolve']) {
    const used = (x) => (name === 'triangularSolve' ? tl.tril(x) : x);
    for (const [matrix, sides] of [
      [a, b],
      [a.at(0, 0), b],
      [a, b.at(0)],
      [a, b.at(0, ':', 0)],
    ]) {
      const x = tl.linalg[name](matrix, sides);
      const columns = (it) => (sides.rank === 1 ? it.expandDims(-1) : it);
      const residual = tl.matMul(used(matrix), columns(x)).sub(columns(sides));
      assert.ok(residual.abs().max().item() < 1e-13, name);
    }
    assertFails(() => tl.linalg[name](a, [1, 2]), INVALID, /numbers of rows differ/);
    assertFails(() => tl.linalg[name](a.at(0, 0), tl.ones([2, 6, 1])), INVALID, /rows differ/);
  }
  assertTensor(tl.linalg.solve(tl.diag(Int32Array.of(2, 4)), [1, 1]), [0.5, 0.25], 'float64');
});

leakTest('a singular or indefinite matrix is an error that names its place', (tl) => {
  for (const n of [1, 3, 20]) {
    for (const dtype of DTYPES) {
      const a = definite(tl, [2, 5, n, n]).with([1, '2:'], 0).cast(dtype);
      const b = tl.ones([n]);
      const singular = /matrix \[1,2\] of the batch is singular/;
      assertFails(() => tl.linalg.inv(a), INVALID, singular);
      assertFails(() => tl.linalg.solve(a, b), INVALID, singular);
      assertFails(() => tl.linalg.triangularSolve(a, b), INVALID, singular);
      assertFails(
        () => tl.linalg.cholesky(a),
        INVALID,
        /\[1,2\] of the batch is not positive definite/,
      );
      assertTensor(tl.linalg.det(a).abs().at(1, 2), 0);
      assertTensor(tl.linalg.slogdet(a).logAbsDet.at(1, 2), -Infinity);
    }
  }
  for (const dtype of ['float32', 'float64']) {
    for (const n of [3, 4]) {
      const counting = tl.range(1, n * n + 1, 1, dtype).reshape([n, n]);
      assertFails(() => tl.linalg.inv(counting), INVALID, /the \d by \d matrix is singular/);
      assertTensor(tl.linalg.det(counting), 0);
    }
  }
  assertFails(() => tl.linalg.inv([[1, 2]]), INVALID, /\[1,2\] is not square/);
  assertFails(() => tl.linalg.svd([1, 2]), INVALID, /must be a matrix/);
});

leakTest('NaN and infinities stay in their own matrix', (tl) => {
  for (const n of [3, 30]) {
    const clean = definite(tl, [3, n, n]);
    for (const [name, fn] of Object.entries(everyFunction(tl))) {
      for (const bad of name === 'cholesky' ? [NaN] : [NaN, Infinity]) {
        const found = fn(clean.with([1, 2, 1], bad)).at(-1);
        assertEqual(found.at([0, 2]), fn(clean).at(-1).at([0, 2]), name);
        if (name === 'matrixRank' || bad === Infinity) continue;
        assert.ok(found.at(1).data().some(Number.isNaN), name);
      }
    }
  }
});

leakTest('empty matrices and batches', (tl) => {
  for (const [name, fn] of Object.entries(everyFunction(tl))) {
    for (const it of fn(tl.zeros([0, 3, 3]))) assert.equal(it.shape[0], 0, name);
    for (const it of fn(tl.zeros([2, 0, 0]))) assert.equal(it.shape[0], 2, name);
  }
  const { linalg } = tl;
  assertTensor(linalg.det(tl.zeros([0, 0])), 1);
  assertTensor(linalg.qr(tl.zeros([2, 0]), true)[0], [
    [1, 0],
    [0, 1],
  ]);
  assertTensor(linalg.svd(tl.zeros([0, 2]), { fullMatrices: true }).vt, [
    [1, 0],
    [0, 1],
  ]);
  assertTensor(linalg.lstsq(tl.zeros([0, 2]), []), [0, 0]);
  assertTensor(linalg.matrixRank(tl.zeros([0, 2])), 0);
  assertTensor(tl.norm(tl.zeros([0, 2]), 2, [0, 1]), 0);
});

leakTest('determinants neither overflow nor vanish on the way', (tl) => {
  for (const repeats of [1, 5]) {
    const sizes = tl.tile([1e300, 1e300, 1e-300, -1e-300], [repeats]);
    assertClose(tl.linalg.det(tl.diag(sizes)).data(), [-1], 1e-14);
    const { sign, logAbsDet } = tl.linalg.slogdet(tl.diag(sizes.abs().maximum(1e300)));
    assertClose([sign.item(), logAbsDet.item()], [1, 1200 * repeats * Math.LN10], 0, 1e-14);
  }
});

leakTest('expm of matrices that are far from normal', (tl) => {
  const { expm } = tl.linalg;
  const [slow, fast] = [Math.exp(-1), Math.exp(-17)];
  const expected = [
    3 * fast - 2 * slow,
    1.5 * (slow - fast),
    4 * (fast - slow),
    3 * slow - 2 * fast,
  ];
  assertClose(
    expm([
      [-49, 24],
      [-64, 31],
    ]).data(),
    expected,
    1e-13,
  );
  const lopsided = [Math.E, 1e8 * Math.sinh(1), 0, 1 / Math.E];
  assertClose(
    expm([
      [1, 1e8],
      [0, -1],
    ]).data(),
    lopsided,
    0,
    1e-14,
  );
  const [cos, sin] = [Math.cos(100), Math.sin(100)];
  assertClose(
    expm([
      [0, -100],
      [100, 0],
    ]).data(),
    [cos, -sin, sin, cos],
    1e-13,
  );
  assertTensor(
    expm([
      [-1e300, 0],
      [0, 0],
    ]),
    [
      [0, 0],
      [0, 1],
    ],
  );
});

leakTest('matrix norms', (tl) => {
  const a = tl.tensor([
    [3, 0, 0],
    [4, -5, 0],
  ]);
  const [large, small] = [Math.sqrt(45), Math.sqrt(5)];
  const orders = [
    ['fro', Math.sqrt(50)],
    ['nuc', large + small],
    [2, large],
    [-2, small],
    [1, 7],
    [-1, 0],
    [Infinity, 9],
    [-Infinity, 3],
  ];
  const batch = tl.stack([a, a.mul(2)], 1);
  for (const [ord, expected] of orders) {
    assertClose(tl.linalg.norm(a, ord).data(), [expected], 1e-14);
    const kept = tl.norm(batch, ord, [0, -1], true);
    assert.deepEqual(kept.shape, [1, 2, 1]);
    assertClose(kept.data(), [expected, 2 * expected], 1e-14);
  }
  assertTensor(tl.norm(a, 1, [1, 0]), 9);
  assertTensor(tl.norm(a, 1), 12);
  assertFails(() => tl.norm([1, 2], 'nuc'), INVALID, /no vector norm/);
  assertFails(() => tl.norm(a, 2, [0, -2]), INVALID, /are the same/);
});

leakTest('cov', (tl) => {
  const rows = tl
    .tensor([
      [1, 2, 6],
      [2, 2, 2],
      [0, -1, -5],
    ])
    .add(1e12);
  const expected = [
    [7, 0, -7],
    [0, 0, 0],
    [-7, 0, 7],
  ];
  assertTensor(tl.cov(rows), expected);
  assertTensor(tl.cov(rows.transpose(), null, false), expected);
  assertTensor(tl.cov(Float32Array.of(1, 3), null, true, { ddof: 0 }), 1, 'float32');
  assertTensor(tl.cov([1]), NaN);
  assertTensor(tl.real(tl.cov(tl.complex([0, 0], [1, -1]))), 2);
  const graph = tl.trace(({ x }) => ({ y: tl.cov(x) }), {
    x: { dtype: 'float64', shape: [3, 'T'] },
  });
  assertTensor(graph.run({ x: rows }).y, expected);
  graph.dispose();
});

leakTest('fits are right on years and on timestamps', (tl) => {
  const years = tl.range(1990, 2025, 1, 'float32');
  const cubic = years.sub(2000).pow(3).add(years);
  const fitted = tl.polyfit(years, cubic, 3);
  assertClose(fitted.data(), [1, -6000, 12000001, -8e9], 0, 1e-13);
  assertClose(tl.polyval(fitted, years).data(), cubic.data(), 1e-4);
  const times = tl.range(0, 100, 1, 'float64').mul(1000).add(1.7e12);
  const both = tl.polyfit(times, tl.stack([times.sub(1.7e12), times.mul(2)], 1), 1);
  assertClose(both.at(0).data(), [1, 2], 1e-11);
  assertClose(tl.polyfit([0, 1, 2], [0, 1, 9], 1, { w: [1, 1, 0] }).data(), [1, 0], 1e-15);
  assertClose(tl.polyfit([5, 5], [1, 3], 1).data(), [0, 2], 1e-15);
  assertFails(() => tl.polyfit([1, 2], [1], 1), INVALID, /for each x/);

  const recent = years.at('-4:');
  const design = tl.stack([recent, tl.onesLike(recent), tl.onesLike(recent)], 1);
  for (const [columns, expected] of [
    [':2', [2, -4000]],
    [':', [2, -2000, -2000]],
  ]) {
    const trend = tl.linalg.lstsq(design.at(':', columns), recent.mul(2).sub(4000));
    assertClose(trend.data(), expected, 0, 1e-6);
  }
  assertClose(tl.linalg.lstsq(tl.diag([1, 1e-3]), [1, 1], { rcond: 0.01 }).data(), [1, 0], 0);
});

leakTest('the functions chain as methods, and x.norm stays tl.norm', (tl) => {
  const a = tl.tensor([
    [2, 0],
    [0, 4],
  ]);
  assert.deepEqual(a.solve([2, 2]).array(), [1, 0.5]);
  assert.equal(a.inv().det().item(), 0.125);
  assert.equal(a.norm(1).item(), 6);
});
