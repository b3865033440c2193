// Linear systems, inverses, ranks and determinants.

import type { DefaultFloat } from '../../../js/base/dtypes.js';
import { DTYPES } from '../../../js/base/dtypes.js';
import { invalid, show } from '../../../js/base/errors.js';
import { describe, knownLength, lengthOf } from '../../../js/functions/axes.js';
import {
  apply,
  type Centred,
  type Measured,
  reduce,
} from '../../../js/functions/reductions/arguments.js';
import { castTo } from '../../../js/tensor/convert.js';
import { run, runAll } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';
import { isSingle, realPart } from '../../norms/js/complex.js';
import { mayNeedGradient, withGradientOf } from '../../norms/js/differentiating.js';
import { svdvals } from './decompositions.js';
import { matricesOf, type Solved, solvable, withBatchOf } from './matrices.js';

/** Runs `solver` on matrices. A vector `b` is one column, and the result loses that axis. */
function solveWith(
  a: TensorLike,
  b: TensorLike,
  solver: (matrices: Tensor, sides: Tensor) => Tensor,
): Tensor<never> {
  const [given, sides] = solvable(a, b);
  const matrices = matricesOf(given);
  if (!sides.rank) invalid(`b must be a vector or matrices, not ${describe(sides)}`);
  if (sides.rank > 1) return solver(matrices, sides) as never;
  return run('Squeeze', [solver(matrices, apply('ExpandDims', sides, -1))], { squeeze_dims: [-1] });
}

/** One matrix and a batch of right sides, for which it is factored once. */
function solveShared(matrix: Tensor, sides: Tensor): Tensor {
  const [lu, order] = runAll('Lu', [matrix]);
  const diagonal = apply('MatrixBandPart', apply('OnesLike', lu), 0, 0);
  const lower = apply('SelectV2', apply('Equal', diagonal, 0), lu, diagonal);
  const halfway = apply('MatrixTriangularSolve', lower, apply('GatherV2', sides, order, -2));
  return run('MatrixTriangularSolve', [lu, halfway], { lower: false });
}

/**
 * The x for which a x = b. `b` is a vector, or matrices whose batch broadcasts with that of `a`. A
 * singular matrix is an error.
 * @example
 * tl.linalg.solve([[2, 1], [1, 3]], [4, 7]); // [1, 2]
 */
export function solve<A extends TensorLike, B extends TensorLike>(a: A, b: B): Solved<A, B> {
  return solveWith(a, b, (matrices, sides) => {
    const isShared = matrices.rank === 2 && sides.rank > 2;
    // Gathering the rows would hide a wrong number of them.
    if (isShared && knownLength(sides, -2) === (knownLength(matrices, -1) ?? NaN)) {
      return solveShared(matrices, sides);
    }
    return apply('MatrixSolve', withBatchOf(matrices, sides), withBatchOf(sides, matrices));
  });
}

/**
 * As `solve`, but only one triangle of `a` is read: the lower, unless `lower` is false. With
 * `adjoint`, the system is that of the triangle's conjugate transpose.
 * @example
 * tl.linalg.triangularSolve([[2, 0], [1, 4]], [2, 9]); // [1, 2]
 */
export function triangularSolve<A extends TensorLike, B extends TensorLike>(
  a: A,
  b: B,
  options?: { lower?: boolean; adjoint?: boolean },
): Solved<A, B> {
  const attrs = { lower: options?.lower ?? true, adjoint: options?.adjoint ?? false };
  return solveWith(a, b, (...operands) => run('MatrixTriangularSolve', operands, attrs));
}

/**
 * The inverse of each matrix. A singular one is an error.
 * @example
 * tl.linalg.inv([[2, 0], [2, 4]]); // [[0.5, 0], [-0.25, 0.25]]
 */
export const inv = <A extends TensorLike>(a: A): Centred<A> =>
  apply('MatrixInverse', matricesOf(a));

/**
 * The x that brings a x nearest to b, and of those the shortest, for any shape and rank. Singular
 * values up to `rcond` times the largest count as zero; by default, those that are rounding noise.
 * @example
 * tl.linalg.lstsq([[1, 0], [0, 2], [0, 0]], [3, 4, 5]); // [3, 2]
 */
export function lstsq<A extends TensorLike, B extends TensorLike>(
  a: A,
  b: B,
  options?: { rcond?: number },
): Solved<A, B> {
  return solveWith(a, b, (matrices, sides) => {
    if (options?.rcond != null) {
      const { scaledV, u } = invertParts(matrices, options.rcond);
      return apply('BatchMatMulV2', scaledV, run('BatchMatMulV2', [u, sides], { adj_x: true }));
    }
    const operands = [withBatchOf(matrices, sides), withBatchOf(sides, matrices), 0];
    return run('MatrixSolveLs', operands, { fast: false });
  });
}

/** The size up to which singular `values` of `a` count as zero, with their axis kept. */
function cutoffOf(a: Tensor, values: Tensor, rcond?: number): Tensor {
  if (rcond != null && !(rcond >= 0)) invalid(`rcond must be at least 0, not ${show(rcond)}`);
  const largest = reduce('Max', values, -1, true);
  if (rcond != null) return apply('Mul', largest, rcond);
  const [rows, columns] = [lengthOf(a, -2), lengthOf(a, -1)];
  const longer = castTo(run('Maximum', [rows, columns], { T: 'int32' }), values.type);
  return apply('Mul', largest, apply('Mul', longer, 2 ** (isSingle(a) ? -23 : -52)));
}

/** The pseudo-inverse is `scaledV` times the adjoint of `u`. */
function invertParts(a: Tensor, rcond?: number): { scaledV: Tensor; u: Tensor } {
  const [s, u, v] = runAll('Svd', [a]);
  const values = realPart(s);
  const isZero = apply('LessEqual', values, cutoffOf(a, values, rcond));
  const inverses = castTo(apply('SelectV2', isZero, 0, apply('Reciprocal', values)), a.type);
  return { scaledV: apply('Mul', v, apply('ExpandDims', inverses, -2)), u };
}

/** It solves for an identity of the shorter side, where a trace knows which that is. */
function pinvByLeastSquares(a: Tensor): Tensor {
  const isTall = (knownLength(a, -2) ?? Infinity) > (knownLength(a, -1) ?? Infinity);
  const turn = (m: Tensor): Tensor =>
    isTall ? run('Einsum', [m], { equation: '...ij->...ji' }) : m;
  const wide = turn(a);
  const square = run('BatchMatMulV2', [wide, wide], { adj_y: true });
  const identity = apply('MatrixBandPart', apply('OnesLike', square), 0, 0);
  return turn(run('MatrixSolveLs', [wide, identity, 0], { fast: false }));
}

/**
 * The Moore–Penrose pseudo-inverse. Singular values up to `rcond` times the largest count as zero;
 * by default that is the dtype's epsilon times the longer side.
 * @example
 * tl.linalg.pinv([[2, 0], [0, 0], [0, 0]]); // [[0.5, 0, 0], [0, 0, 0]]
 */
export function pinv<A extends TensorLike>(a: A, options?: { rcond?: number }): Centred<A> {
  const matrices = matricesOf(a);
  const { scaledV, u } = invertParts(matrices, options?.rcond);
  const inverse = run('BatchMatMulV2', [scaledV, u], { adj_y: true });
  if (!mayNeedGradient(matrices) || options?.rcond != null) return inverse as never;
  // Singular vectors have no gradient where their values are equal, but this same matrix has.
  return withGradientOf(inverse, pinvByLeastSquares(matrices));
}

/**
 * How many singular values are above `tol`, or else above the cutoff of `pinv`. A matrix with a NaN
 * or an infinity has none.
 * @example
 * tl.linalg.matrixRank([[1, 2], [2, 4]]); // 1
 */
export function matrixRank(a: TensorLike, options?: { tol?: number }): Tensor<'int32'> {
  const matrices = matricesOf(a);
  const values: Tensor = svdvals(matrices);
  const counts = apply('Greater', values, options?.tol ?? cutoffOf(matrices, values));
  return reduce('Sum', castTo(counts, DTYPES.int32), -1);
}

/**
 * The determinant of each matrix.
 * @example
 * tl.linalg.det([[4, 2], [1, 3]]); // 10
 */
export const det = <A extends TensorLike>(a: A): Centred<A> =>
  apply('MatrixDeterminant', matricesOf(a));

export interface LogDeterminant<A, F extends DefaultFloat = DefaultFloat> {
  sign: Centred<A, F>;
  logAbsDet: Measured<A, F>;
}

/**
 * The determinant as its sign and the logarithm of its size, which does not overflow. A singular
 * matrix gives 0 and −Infinity.
 * @example
 * tl.linalg.slogdet([[0, 1], [1, 0]]).sign; // -1
 */
export function slogdet<A extends TensorLike>(a: A): LogDeterminant<A> {
  const [sign, logarithm] = runAll('LogMatrixDeterminant', [matricesOf(a)]);
  return { sign, logAbsDet: realPart(logarithm) };
}
