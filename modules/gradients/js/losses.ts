// TF.js's losses. The last argument of each says how its weighted values are reduced.

import { invalid, mustBe } from '../../../js/base/errors.js';
import { describe, lengthOf, sizesDiffer } from '../../../js/functions/axes.js';
import { toFloat } from '../../../js/functions/elementwise/promotion.js';
import type { FloatLike } from '../../../js/functions/elementwise/result-types.js';
import * as ops from '../../../js/functions/index.js';
import { toTensor } from '../../../js/tensor/convert.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';

const REDUCTIONS = ['none', 'mean', 'sum', 'sumByNonzeroWeights'];

/** A number is the place of one of these, as in TF.js's `Reduction`. */
export type Reduction = 'none' | 'mean' | 'sum' | 'sumByNonzeroWeights' | number;

function reduce(losses: Tensor, weights?: TensorLike, reduction: Reduction = 3): never {
  const how = typeof reduction === 'number' ? REDUCTIONS[reduction] : reduction;
  if (!how) mustBe('reduction', `one of ${REDUCTIONS.join(', ')}`, reduction);
  if (weights === undefined) {
    return (how === 'none' ? losses : how === 'sum' ? ops.sum(losses) : ops.mean(losses)) as never;
  }
  const scales = toTensor(weights, losses.type);
  const weighted = ops.mul(losses, scales);
  if (how === 'none' || how === 'sum') return reduce(weighted, undefined, how);
  const shares = how === 'mean' ? scales : toTensor(ops.notEqual(scales, 0), losses.type);
  const count = ops.sum(ops.mul(ops.onesLike(weighted), shares));
  return ops.divNoNan(ops.sum(weighted), count) as never;
}

/** Both in the predictions' float dtype. Shapes that would broadcast are nearly always a mistake. */
function pair(labels: TensorLike, predictions: TensorLike): Tensor[] {
  const b = toFloat(predictions);
  if (b.type.kind !== 'f') invalid(`predictions must be real, not ${describe(b)}`);
  const a = toTensor(labels, b.type);
  const differs = (dim: unknown, axis: number): boolean => sizesDiffer(dim, b.staticShape[axis]);
  if (a.rank !== b.rank || a.staticShape.some(differs)) {
    invalid(`labels and predictions must have one shape, not ${describe(a)} and ${describe(b)}`);
  }
  return [a, b];
}

/**
 * Weights and reduces losses of your own. The default divides by the number of weights that are not
 * zero, and `'mean'` by their sum; with no weight at all, the loss is 0.
 * @example
 * tl.losses.computeWeightedLoss([1, 2, 3], [2, 0, 2]); // 4
 */
export const computeWeightedLoss = <X extends TensorLike>(
  losses: X,
  weights?: TensorLike,
  reduction?: Reduction,
): FloatLike<X> => reduce(toFloat(losses), weights, reduction);

/**
 * The absolute error.
 * @example
 * tl.losses.absoluteDifference([1, 2], [2, 5]); // 2
 */
export function absoluteDifference<X extends TensorLike>(
  labels: TensorLike,
  predictions: X,
  weights?: TensorLike,
  reduction?: Reduction,
): FloatLike<X> {
  const [wanted, found] = pair(labels, predictions);
  return reduce(ops.abs(ops.sub(wanted, found)), weights, reduction);
}

/**
 * The squared error.
 * @example
 * tl.losses.meanSquaredError([1, 2], [2, 5]); // 5
 */
export function meanSquaredError<X extends TensorLike>(
  labels: TensorLike,
  predictions: X,
  weights?: TensorLike,
  reduction?: Reduction,
): FloatLike<X> {
  const [wanted, found] = pair(labels, predictions);
  return reduce(ops.squaredDifference(wanted, found), weights, reduction);
}

/**
 * Half the squared error up to `delta`, and a straight line past it.
 * @example
 * tl.losses.huberLoss([1, 2], [2, 5]); // 1.5
 */
export function huberLoss<X extends TensorLike>(
  labels: TensorLike,
  predictions: X,
  weights?: TensorLike,
  delta = 1,
  reduction?: Reduction,
): FloatLike<X> {
  const [wanted, found] = pair(labels, predictions);
  const error = ops.sub(found, wanted);
  const near = ops.clipByValue(error, -delta, delta);
  return reduce(ops.mul(near, ops.sub(error, ops.mul(near, 0.5))), weights, reduction);
}

/**
 * One less the dot product along an axis, of vectors of length 1.
 * @example
 * tl.losses.cosineDistance([1, 0], [0, 1], 0); // 1
 */
export function cosineDistance<X extends TensorLike>(
  labels: TensorLike,
  predictions: X,
  axis: number,
  weights?: TensorLike,
  reduction?: Reduction,
): FloatLike<X> {
  const [wanted, found] = pair(labels, predictions);
  return reduce(ops.sub(1, ops.sum(ops.mul(wanted, found), axis, true)), weights, reduction);
}

/**
 * For labels of 0 and 1.
 * @example
 * tl.losses.hingeLoss([0, 1], [1, 2]); // 1
 */
export function hingeLoss<X extends TensorLike>(
  labels: TensorLike,
  predictions: X,
  weights?: TensorLike,
  reduction?: Reduction,
): FloatLike<X> {
  const [wanted, found] = pair(labels, predictions);
  const signs = ops.sub(ops.mul(wanted, 2), 1);
  return reduce(ops.relu(ops.sub(1, ops.mul(signs, found))), weights, reduction);
}

/**
 * The cross entropy of probabilities.
 * @example
 * tl.losses.logLoss([0, 1], [0, 1], 1, 1); // -0.6931472
 */
export function logLoss<X extends TensorLike>(
  labels: TensorLike,
  predictions: X,
  weights?: TensorLike,
  epsilon = 1e-7,
  reduction?: Reduction,
): FloatLike<X> {
  const [wanted, found] = pair(labels, predictions);
  const term = (label: Tensor, chance: Tensor): Tensor =>
    ops.mul(label, ops.log(ops.add(chance, epsilon)));
  const sum = ops.add(term(wanted, found), term(ops.sub(1, wanted), ops.sub(1, found)));
  return reduce(ops.neg(sum), weights, reduction);
}

const smooth = (labels: Tensor, amount: number, classes: number | Tensor): Tensor =>
  amount > 0
    ? ops.add(ops.mul(labels, 1 - amount), ops.div(amount, toTensor(classes, labels.type)))
    : labels;

/**
 * The cross entropy of `sigmoid(logits)`, with no overflow.
 * @example
 * tl.losses.sigmoidCrossEntropy([0, 1], [1000, 1000]); // 500
 */
export function sigmoidCrossEntropy<X extends TensorLike>(
  multiClassLabels: TensorLike,
  logits: X,
  weights?: TensorLike,
  labelSmoothing = 0,
  reduction?: Reduction,
): FloatLike<X> {
  const [labels, x] = pair(multiClassLabels, logits);
  const wanted = smooth(labels, labelSmoothing, 2);
  // softplus(x) - x * wanted, with the sign taken out of x so that no large terms cancel.
  const isPositive = ops.greater(x, 0);
  const negative = ops.where(isPositive, ops.neg(x), x);
  const missed = ops.where(isPositive, ops.sub(1, wanted), wanted);
  return reduce(ops.sub(ops.softplus(negative), ops.mul(negative, missed)), weights, reduction);
}

/**
 * The cross entropy of `softmax(logits)` along the last axis.
 * @example
 * tl.losses.softmaxCrossEntropy([[0, 1]], [[1000, 0]]); // 1000
 */
export function softmaxCrossEntropy<X extends TensorLike>(
  onehotLabels: TensorLike,
  logits: X,
  weights?: TensorLike,
  labelSmoothing = 0,
  reduction?: Reduction,
): FloatLike<X> {
  const [labels, x] = pair(onehotLabels, logits);
  const wanted = smooth(labels, labelSmoothing, lengthOf(x, x.rank - 1));
  const surprise = ops.sub(ops.logSumExp(x, -1, true), x);
  // A class that is masked by a logit of -Infinity counts for nothing.
  const counted = ops.where(
    ops.logicalOr(ops.notEqual(wanted, 0), ops.isFinite(surprise)),
    surprise,
    0,
  );
  return reduce(toTensor(ops.sum(ops.mul(wanted, counted), -1), x.type), weights, reduction);
}
