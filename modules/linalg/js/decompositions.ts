// Factorizations, eigenvalues, singular values and the exponential.
import type { DefaultFloat } from '../../../js/base/dtypes.js';
import { invalid } from '../../../js/base/errors.js';
import { describe, knownLength } from '../../../js/functions/axes.js';
import { isTensor } from '../../../js/functions/elementwise/promotion.js';
import type { ComplexLike } from '../../../js/functions/elementwise/result-types.js';
import {
  apply,
  type Centred,
  type Measured,
  reduce,
  swapWithLast,
} from '../../../js/functions/reductions/arguments.js';
import { castTo } from '../../../js/tensor/convert.js';
import { runAll } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';
import { isSingle, realPart } from '../../norms/js/complex.js';
import { adjoint, matricesOf } from './matrices.js';

/**
 * The lower triangle l for which l lᴴ = a. Only the lower triangle of `a` is read, and a matrix that
 * is not positive definite is an error.
 * @example
 * tl.linalg.cholesky([[4, 2], [2, 10]]); // [[2, 0], [1, 3]]
 */
export const cholesky = <A extends TensorLike>(a: A): Centred<A> =>
  apply('Cholesky', matricesOf(a));

/**
 * `[q, r]`, where q has orthonormal columns, r is upper triangular, and q r = a. With
 * `fullMatrices`, q is square.
 * @example
 * tl.linalg.qr([[3, 0], [4, 5]])[1]; // [[-5, -4], [0, 3]]
 */
export function qr<A extends TensorLike>(a: A, fullMatrices = false): [Centred<A>, Centred<A>] {
  return runAll('Qr', [matricesOf(a)], { full_matrices: fullMatrices }) as never;
}

/**
 * Makes the rows of a matrix orthonormal, each in turn. A list of tensors gives a list.
 * @example
 * tl.linalg.gramSchmidt([[2, 0], [1, 3]]); // [[1, 0], [0, 1]]
 */
export function gramSchmidt<X extends Tensor>(xs: readonly X[]): Centred<X>[];
export function gramSchmidt<X extends TensorLike>(xs: X): Centred<X>;
export function gramSchmidt(xs: TensorLike): Tensor | Tensor[] {
  const rows = matricesOf(xs);
  const count = knownLength(rows, -2);
  if ((count ?? 0) > (knownLength(rows, -1) ?? Infinity)) {
    invalid(`${describe(rows)} has more vectors than each has elements`);
  }
  // Householder's vectors are the same but for their signs, which are those of r's diagonal.
  const [q, r] = runAll('Qr', [swapWithLast(rows, rows.rank - 2)]);
  const diagonal = reduce('Sum', apply('MatrixBandPart', realPart(r), 0, 0), -2, true);
  const signs = apply('SelectV2', apply('Equal', diagonal, 0), 1, apply('Sign', diagonal));
  const signed = apply('Mul', q, castTo(signs, q.type));
  const result = swapWithLast(signed, rows.rank - 2);
  const isList = Array.isArray(xs) && xs.length && xs.every(isTensor);
  return isList ? runAll('Unpack', [result], { num: xs.length }) : result;
}

export interface SingularParts<A, F extends DefaultFloat = DefaultFloat> {
  u: Centred<A, F>;
  s: Measured<A, F>;
  vt: Centred<A, F>;
}

/**
 * The singular value decomposition: a = u diag(s) vt, with `s` falling. With `fullMatrices`, `u` and
 * `vt` are square.
 * @example
 * tl.linalg.svd([[0, 2], [3, 0]]).s; // [3, 2]
 */
export function svd<A extends TensorLike>(
  a: A,
  options?: { fullMatrices?: boolean },
): SingularParts<A> {
  const [s, u, v] = runAll('Svd', [matricesOf(a)], { full_matrices: !!options?.fullMatrices });
  return { u, s: realPart(s), vt: adjoint(v) };
}

/**
 * The singular values alone, falling.
 * @example
 * tl.linalg.svdvals([[0, 2], [3, 0]]); // [3, 2]
 */
export const svdvals = <A extends TensorLike>(a: A): Measured<A> =>
  realPart(runAll('Svd', [matricesOf(a)], { compute_uv: false })[0]);

export interface HermitianEigenpairs<A, F extends DefaultFloat = DefaultFloat> {
  values: Measured<A, F>;
  vectors: Centred<A, F>;
}

/**
 * The eigenvalues of a symmetric or Hermitian matrix, rising, and its orthonormal eigenvectors, in
 * columns. Only the lower triangle is read.
 * @example
 * tl.linalg.eigh([[5, 0], [0, 2]]).values; // [2, 5]
 */
export function eigh<A extends TensorLike>(a: A): HermitianEigenpairs<A> {
  const [values, vectors] = runAll('SelfAdjointEigV2', [matricesOf(a)]);
  return { values: realPart(values), vectors };
}

/**
 * The values of `eigh` alone, which is several times faster.
 * @example
 * tl.linalg.eigvalsh([[5, 0], [0, 2]]); // [2, 5]
 */
export const eigvalsh = <A extends TensorLike>(a: A): Measured<A> =>
  realPart(runAll('SelfAdjointEigV2', [matricesOf(a)], { compute_v: false })[0]);

function eigenOf(a: TensorLike, withVectors: boolean): Tensor<never>[] {
  const matrices = matricesOf(a);
  const Tout = isSingle(matrices) ? 'complex64' : 'complex128';
  return runAll('Eig', [matrices], { compute_v: withVectors, Tout });
}

/** Of the complex dtype that holds the floats which `A` is worked on in. */
export type Eigen<A, F extends DefaultFloat = DefaultFloat> = Tensor<
  ComplexLike<Centred<A, F>, F>['dtype']
>;

export interface Eigenpairs<A, F extends DefaultFloat = DefaultFloat> {
  values: Eigen<A, F>;
  vectors: Eigen<A, F>;
}

/**
 * The complex eigenvalues of any square matrix, in no order, and its eigenvectors of length 1, in
 * columns.
 * @example
 * tl.imag(tl.linalg.eig([[0, -1], [1, 0]]).values); // [1, -1]
 */
export function eig<A extends TensorLike>(a: A): Eigenpairs<A> {
  const [values, vectors] = eigenOf(a, true);
  return { values, vectors };
}

/**
 * The values of `eig` alone, which is about twice as fast.
 * @example
 * tl.real(tl.linalg.eigvals([[2, 7], [0, 3]])); // [2, 3]
 */
export const eigvals = <A extends TensorLike>(a: A): Eigen<A> => eigenOf(a, false)[0];

/**
 * The matrix exponential.
 * @example
 * tl.linalg.expm([[0, 2], [0, 0]]); // [[1, 2], [0, 1]]
 */
export const expm = <A extends TensorLike>(a: A): Centred<A> =>
  apply('MatrixExponential', matricesOf(a));
