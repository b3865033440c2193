// Residuals and loss of orthogonality on hard matrices, at sizes on both sides of every change of
// algorithm. LINALG_SIZES adds others, and LINALG_SEED draws other matrices.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { withoutLeaks } from '../support/context.js';
import { seeded } from '../support/random.js';
import { DTYPES, isSingle, toolsFor } from './support.js';

const tl = await createContext();
const { linalg } = tl;
const { wide, adjoint, times, size, distance, eye, assertSmall, assertOrthonormal, kindsOf } =
  toolsFor(tl);

const MORE = process.env.LINALG_SIZES?.split(',').map(Number) ?? [];
const SQUARES = [1, 2, 3, 4, 5, 8, 13, 17, 26, 50, 107, ...MORE].map((n) => [n, n]);
const OBLONGS = [
  [3, 1],
  [4, 3],
  [30, 7],
  [45, 34],
  [130, 41],
  ...MORE.map((n) => [2 * n, n]),
].flatMap(([m, n]) => [
  [m, n],
  [n, m],
]);

/** Runs `check` on every kind of matrix in each shape and dtype. */
function onEach(name, shapes, check) {
  test(name, () => {
    const random = seeded(Number(process.env.LINALG_SEED ?? 1));
    for (const dtype of DTYPES) {
      const kinds = kindsOf(random, dtype);
      // complex64 is worked on as complex128.
      for (const [m, n] of dtype === 'complex64' ? shapes.slice(2, 7) : shapes) {
        for (const [kind, make] of kinds) {
          const what = `${dtype} ${m}x${n} ${kind}`;
          const small = (part, error, scale) =>
            assertSmall(`${what}, ${part}`, error, scale, Math.max(m, n), dtype);
          withoutLeaks(tl, () =>
            check(make(m, n), { what, kind, m, n, small, dense: kinds[0][1] }),
          );
        }
      }
    }
  });
}

const isSorted = (values, sign) => values.every((it, i) => !i || sign * (it - values[i - 1]) >= 0);
const assertUpper = (x, what) => assert.equal(distance(x, linalg.bandPart(x, 0, -1)), 0, what);
const hermitian = (a) => wide(a).add(adjoint(a)).div(2).cast(a.dtype);
const REGULAR = /dense|graded (down|up)|clustered|huge|tiny|identity|cycle|Jordan/;

onEach('solve and inv are backward stable', SQUARES, (a, { kind, n, small, dense }) => {
  if (!REGULAR.test(kind)) return;
  for (const b of [dense(n, 1), dense(n, 11)]) {
    const x = linalg.solve(a, b);
    small('solve', distance(times(a, x), b), size(a) * size(x));
    const [y] = tl.op('MatrixSolve', [a, b], { adjoint: true });
    small('adjoint', distance(times(adjoint(a), y), b), size(a) * size(y));
  }
  const inverse = linalg.inv(a);
  small('inv', distance(times(a, inverse), eye(n)), size(a) * size(inverse));
});

onEach('triangularSolve reads one triangle', SQUARES, (given, { kind, n, small, dense }) => {
  if (kind !== 'dense') return;
  const a = wide(given).add(eye(n).mul(3)).cast(given.dtype);
  for (const [lower, flips, columns] of [
    [1, 0, 1],
    [0, 0, 6],
    [1, 1, 9],
    [0, 1, 1],
  ]) {
    const b = dense(n, columns);
    const t = linalg.bandPart(a, -lower, lower - 1);
    const x = linalg.triangularSolve(a, b, { lower, adjoint: flips });
    small('residual', distance(times(flips ? adjoint(t) : t, x), b), size(t) * size(x));
  }
});

onEach('determinants are products of singular values', SQUARES, (a, { what, kind, n }) => {
  if (!/dense|clustered|huge|tiny|cycle/.test(kind)) return;
  const { sign, logAbsDet } = linalg.slogdet(a);
  const expected = linalg.svdvals(wide(a)).log().sum().data()[0];
  const tolerance = isSingle(a.dtype) ? 1e-3 : 1e-10;
  assert.ok(Math.abs(logAbsDet.data()[0] - expected) < tolerance * (1 + Math.abs(expected)), what);
  if (kind === 'cycle') assert.equal(sign.data()[0], n % 2 ? 1 : -1, what);
  if (Math.abs(expected) > 80) return;
  const product = linalg.eigvals(wide(a)).prod();
  assert.ok(distance(linalg.det(a), product) < tolerance * size(product), what);
  assert.ok(distance(sign, product.div(size(product))) < tolerance, what);
});

onEach('cholesky gives the matrix back', SQUARES, (root, { what, kind, n, small, dense }) => {
  if (!/dense|clustered|identity|Jordan|Wilkinson|low rank/.test(kind)) return;
  const a = times(root, adjoint(root)).add(eye(n).mul(0.01)).cast(root.dtype);
  const l = linalg.cholesky(linalg.bandPart(a, -1, 0).add(tl.triu(dense(n, n), 1)));
  assertUpper(l.transpose(), what);
  small('residual', distance(times(l, adjoint(l)), a), size(a));
});

onEach('qr is unitary times triangular', [...SQUARES, ...OBLONGS], (a, { what, m, n, small }) => {
  for (const full of m > n ? [false, true] : [false]) {
    const [q, r] = linalg.qr(a, full);
    assert.deepEqual(q.shape, [m, full ? m : Math.min(m, n)]);
    assertUpper(r, what);
    assertOrthonormal(what, q, m);
    small('residual', distance(times(q, r), a), size(a));
  }
});

onEach('svd gives the matrix back', [...SQUARES, ...OBLONGS], (a, { what, m, n, small }) => {
  const k = Math.min(m, n);
  for (const fullMatrices of m === n ? [false] : [false, true]) {
    const { u, s, vt } = linalg.svd(a, { fullMatrices });
    assert.deepEqual(
      [u.shape, vt.shape],
      fullMatrices
        ? [
            [m, m],
            [n, n],
          ]
        : [
            [m, k],
            [k, n],
          ],
    );
    assert.ok(isSorted([...s.data(), 0], -1), what);
    assertOrthonormal(`${what}, u`, u, Math.max(m, n));
    assertOrthonormal(`${what}, v`, vt.transpose(), Math.max(m, n));
    const left = wide(u.slice([0, 0], [m, k])).mul(wide(s));
    small('residual', distance(times(left, vt.slice([0, 0], [k, n])), a), size(a));
    small('values alone', distance(linalg.svdvals(a), s), size(a));
  }
});

onEach('eigh diagonalizes', SQUARES, (given, { what, n, small }) => {
  const a = hermitian(given);
  const { values, vectors } = linalg.eigh(linalg.bandPart(a, -1, 0));
  assert.ok(isSorted([...values.data()], 1), what);
  assertOrthonormal(what, vectors, n);
  small('residual', distance(times(a, vectors), wide(vectors).mul(wide(values))), size(a));
  small('values alone', distance(linalg.eigvalsh(a), values), size(a));
});

onEach('eig gives eigenvectors of length 1', SQUARES, (a, { kind, n, small }) => {
  const { values, vectors } = linalg.eig(a);
  small('lengths', distance(tl.norm(wide(vectors), 2, 0), tl.ones([n])), 1);
  small('residual', distance(times(a, vectors), wide(vectors).mul(wide(values))), 2 * size(a));
  const trace = wide(a).mul(eye(n)).sum();
  small('trace', distance(wide(values).sum(), trace), 2 * size(a));
  if (kind !== 'dense') return;
  const moduli = (x) => tl.sort(wide(x).abs());
  small('values alone', distance(moduli(linalg.eigvals(a)), moduli(values)), size(a));
});

onEach('lstsq and pinv give the least norm', [...SQUARES, ...OBLONGS], (a, given) => {
  const { what, kind, m, n, small, dense } = given;
  if (/graded/.test(kind)) return;
  const inverse = linalg.pinv(a);
  const condition = Math.max(1, size(a) * size(inverse));
  small('a a⁺ a', distance(times(times(a, inverse), a), a), size(a) * condition);
  small('a⁺ a a⁺', distance(times(times(inverse, a), inverse), inverse), size(inverse) * condition);
  for (const square of [times(a, inverse), times(inverse, a)]) {
    small('symmetry', distance(square, adjoint(square)), condition);
  }
  const b = dense(m, 3);
  const x = linalg.lstsq(a, b);
  small('lstsq', distance(x, times(inverse, b)), size(inverse) * size(b) * condition);
  const k = Math.min(m, n);
  const rank = { 'of low rank': Math.ceil(k / 3), zero: 0, ones: 1, clustered: k }[kind];
  if (rank !== undefined) assert.equal(linalg.matrixRank(a).data()[0], rank, what);
});

onEach('expm follows the eigenvalues', SQUARES.slice(0, 10), (given, { kind, small }) => {
  if (/huge/.test(kind)) return;
  for (const scale of [1e-3, 0.05, 0.4, 1.5]) {
    const a = hermitian(given.mul(scale));
    const { values, vectors } = linalg.eigh(wide(a));
    const expected = times(vectors.mul(values.exp()), adjoint(vectors));
    small('value', distance(linalg.expm(a), expected), size(expected) * (1 + size(a)));
  }
});
