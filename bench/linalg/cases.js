// The problems, and how each library states them. A solver gives a list of results, and the first is
// compared, by size alone since signs are free.
import { sizeOf } from '../data.js';

/** Dense; with a heavy diagonal; or that and symmetric, which makes it positive definite. */
export function matricesOf({ shape, dtype, kind }, random) {
  const [rows, columns] = shape.slice(-2);
  const data = new (dtype === 'float32' ? Float32Array : Float64Array)(sizeOf(shape));
  for (let at = 0; at < data.length; at++) {
    const [i, j] = [Math.floor(at / columns) % rows, at % columns];
    const isMirrored = kind === 'definite' && j < i;
    data[at] = isMirrored ? data[at + (j - i) * (columns - 1)] : 2 * random() - 1;
    const isHeavy = kind === 'definite' ? i === j : kind === 'regular' && j === (i + 1) % rows;
    if (isHeavy) data[at] += 2 + 2 * Math.sqrt(rows);
  }
  return { data, shape, dtype };
}

const listOf = (result, ...names) =>
  Array.isArray(result) ? result : names.map((it) => result[it]);

/**
 * `tl`, `np` and `jax` take the library's linalg group, and `ml` all of ml-matrix. `sides` asks for a
 * right side, `flops` counts the work of an n by n matrix, and `sorts` says that values come in any
 * order.
 */
const OPERATIONS = {
  solve: {
    kind: 'regular',
    sides: true,
    flops: (n) => (2 / 3) * n ** 3,
    tl: (la, a, b) => [la.solve(a, b)],
    np: true,
    jax: true,
    ml: (ml, a, b) => [ml.solve(a, b)],
  },
  inv: {
    kind: 'regular',
    flops: (n) => 2 * n ** 3,
    tl: (la, a) => [la.inv(a)],
    np: true,
    jax: true,
    ml: (ml, a) => [ml.inverse(a)],
  },
  det: {
    kind: 'regular',
    most: 30,
    tl: (la, a) => [la.det(a)],
    np: true,
    jax: true,
    ml: (ml, a) => [ml.determinant(a)],
  },
  cholesky: {
    kind: 'definite',
    flops: (n) => n ** 3 / 3,
    tl: (la, a) => [la.cholesky(a)],
    np: true,
    jax: true,
    ml: (ml, a) => [new ml.CholeskyDecomposition(a).lowerTriangularMatrix],
  },
  qr: {
    oblong: true,
    flops: (n) => (8 / 3) * n ** 3,
    tl: (la, a) => la.qr(a).reverse(),
    np: (la, a) => listOf(la.qr(a), 'q', 'r').reverse(),
    ml(ml, a) {
      const { upperTriangularMatrix, orthogonalMatrix } = new ml.QrDecomposition(a);
      return [upperTriangularMatrix, orthogonalMatrix];
    },
  },
  lstsq: {
    kind: 'regular',
    oblong: true,
    sides: true,
    tl: (la, a, b) => [la.lstsq(a, b)],
    np: (la, a, b) => listOf(la.lstsq(a, b), 'x', 'residuals', 's'),
    jax: true,
    ml: (ml, a, b) => [ml.solve(a, b)],
  },
  svd: {
    oblong: true,
    tl: (la, a) => listOf(la.svd(a), 's', 'u', 'vt'),
    np: (la, a) => listOf(la.svd(a, false), 's', 'u', 'vt'),
    jax(la, a) {
      const [u, s, vt] = la.svd(a, { fullMatrices: false });
      return [s, u, vt];
    },
    ml: (ml, a) => [new ml.SingularValueDecomposition(a, { autoTranspose: true }).diagonal],
  },
  eigh: {
    kind: 'definite',
    sorts: true,
    tl: (la, a) => listOf(la.eigh(a), 'values', 'vectors'),
    np: (la, a) => listOf(la.eigh(a), 'w', 'v'),
    jax: (la, a) => la.eigh(a),
    ml: (ml, a) => [new ml.EigenvalueDecomposition(a, { assumeSymmetric: true }).realEigenvalues],
  },
  eig: {
    most: 1000,
    sorts: true,
    tl: (la, a) => listOf(la.eig(a), 'values', 'vectors'),
    // numpy-ts gives no complex eigenvalues.
    ml(ml, a) {
      const { realEigenvalues, imaginaryEigenvalues } = new ml.EigenvalueDecomposition(a);
      return [[...realEigenvalues, ...imaginaryEigenvalues]];
    },
  },
};

const SQUARES = [
  [100000, 3, 3],
  [2000, 10, 10],
  [30, 30],
  [100, 100],
  [300, 300],
  [1000, 1000],
  [2000, 2000],
];
const OBLONGS = [
  [20000, 20],
  [2000, 200],
  [100, 2000],
];

export const CASES = Object.entries(OPERATIONS).flatMap(([family, operation]) => {
  const squares = SQUARES.filter((shape) => shape.at(-1) <= (operation.most ?? Infinity));
  return ['float64', 'float32'].flatMap((dtype) =>
    [...squares, ...(operation.oblong ? OBLONGS : [])].map((shape) => ({
      ...operation,
      name: `${family} ${dtype} ${shape.join('x')}`,
      family,
      dtype,
      shape,
    })),
  );
});
