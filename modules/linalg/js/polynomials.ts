// Polynomials, as coefficients with the highest power first.
import { DTYPES } from '../../../js/base/dtypes.js';
import { invalid, show } from '../../../js/base/errors.js';
import { describe, knownLength, sizesDiffer } from '../../../js/functions/axes.js';
import { asType, isTensor } from '../../../js/functions/elementwise/promotion.js';
import { apply, reduce } from '../../../js/functions/reductions/arguments.js';
import { run, runAll } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';
import { type Solved, solvable } from './matrices.js';
import { lstsq } from './systems.js';

/** Well before this, powers are no longer independent in float64. */
const HIGHEST_DEGREE = 100;

function realsOf(value: TensorLike, name: string): Tensor {
  if (isTensor(value) && value.type.kind === 'c') invalid(`${name} cannot be ${value.dtype}`);
  return asType(value, DTYPES.float64);
}

/** The matrix that takes coefficients in (x − centre) / radius to those in x. */
function changeOfVariable(degree: number, centre: Tensor, radius: Tensor): Tensor {
  const powers = Array.from({ length: degree + 1 }, (_, i) => degree - i);
  const choose = (n: number, k: number): number => (k ? (choose(n - 1, k - 1) * n) / k : 1);
  const binomials = powers.map((k) => powers.map((n) => (n < k ? 0 : choose(n, k))));
  const excess = powers.map((k) => powers.map((n) => Math.max(n - k, 0)));
  const shifts = apply('Pow', apply('Neg', apply('RealDiv', centre, radius)), excess);
  const scales = apply(
    'Pow',
    radius,
    powers.map((k) => [k]),
  );
  return apply('RealDiv', apply('Mul', shifts, binomials), scales);
}

/**
 * The polynomial of a degree that fits the points best, by least squares, in float64. Each column of
 * a matrix `y` is fitted by itself. `w` weights the points' errors, before they are squared.
 * @example
 * tl.polyfit([2020, 2021, 2022], [5, 7, 9], 1).round(); // [2, -4035]
 */
export function polyfit(
  x: TensorLike,
  y: TensorLike,
  degree: number,
  options?: { w?: TensorLike },
): Tensor<'float64'> {
  if (!(Number.isInteger(degree) && degree >= 0 && degree <= HIGHEST_DEGREE)) {
    invalid(`degree must be a whole number from 0 to ${HIGHEST_DEGREE}, not ${show(degree)}`);
  }
  const [xs, ys] = [realsOf(x, 'x'), realsOf(y, 'y')];
  if (xs.rank !== 1 || knownLength(xs, 0) === 0) {
    invalid(`x must be a vector that is not empty, not ${describe(xs)}`);
  }
  const differs = (other: Tensor): boolean =>
    sizesDiffer(knownLength(other, 0), knownLength(xs, 0));
  if (ys.rank < 1 || ys.rank > 2 || differs(ys)) {
    invalid(
      `y must have a value or a row for each x, but x is ${describe(xs)} and y ${describe(ys)}`,
    );
  }
  // The fit is in a variable that runs from −1 to 1, whose powers are far from parallel.
  const [low, high] = ['Min', 'Max'].map((op) => apply('Mul', reduce(op, xs), 0.5));
  const centre = apply('AddV2', low, high);
  const radius = apply('SelectV2', apply('Equal', low, high), 1, apply('Sub', high, low));
  const unit = apply('RealDiv', apply('Sub', xs, centre), radius);
  const weights = options?.w == null ? undefined : realsOf(options.w, 'w');
  if (weights && (weights.rank !== 1 || differs(weights))) {
    invalid(`w must have a value for each x, but x is ${describe(xs)} and w ${describe(weights)}`);
  }
  const columns = [weights ?? apply('OnesLike', xs)];
  while (columns.length <= degree) columns.unshift(apply('Mul', columns[0], unit));
  const values = ys.rank === 1 ? apply('ExpandDims', ys, 1) : ys;
  // A large level that all the values share would cost the slopes their digits.
  const level = weights ? 0 : reduce('Mean', values, 0);
  const sides = weights
    ? apply('Mul', values, apply('ExpandDims', weights, 1))
    : apply('Sub', values, level);
  const fitted = lstsq(run('Pack', columns, { axis: 1 }), sides);
  const isConstant = columns.map((_, i) => [i === degree]);
  const raised = apply('SelectV2', isConstant, apply('AddV2', fitted, level), fitted);
  const result = apply('MatMul', changeOfVariable(degree, centre, radius), raised);
  return ys.rank === 1 ? run('Squeeze', [result], { squeeze_dims: [1] }) : result;
}

/**
 * The value of a polynomial at each x, by Horner's rule.
 * @example
 * tl.polyval([1, 0, -1], [2, 3]); // [3, 8]
 */
export function polyval<P extends TensorLike, X extends TensorLike>(p: P, x: X): Solved<P, X> {
  const [coefficients, xs] = solvable(p, x);
  const num = coefficients.rank ? knownLength(coefficients, 0) : undefined;
  if (num === undefined) {
    invalid(`p must be a known number of coefficients, not ${describe(coefficients)}`);
  }
  if (!num) return apply('ZerosLike', xs);
  const [first, ...rest] = runAll('Unpack', [coefficients], { num });
  if (!rest.length) return apply('AddV2', apply('ZerosLike', xs), first);
  return rest.reduce((sum, next) => apply('AddV2', apply('Mul', sum, xs), next), first);
}
