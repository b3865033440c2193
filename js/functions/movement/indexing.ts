// Reading, writing and finding elements by index.

import { DTYPES } from '../../base/dtypes.js';
import { invalid } from '../../base/errors.js';
import { castTo, isWeak, toTensor } from '../../tensor/convert.js';
import { run } from '../../tensor/dispatch.js';
import { Tensor } from '../../tensor/tensor.js';
import type { Like, TensorLike } from '../../tensor/types.js';
import { axisOf, knownSize } from '../axes.js';
import { promote } from '../elementwise/promotion.js';
import type { AddedOnto, Picked, Widened } from '../elementwise/result-types.js';
import { widenedSum, wraps } from '../elementwise/widening.js';
import { asIndices, type Integers } from './arguments.js';
import { mergeMasked } from './masks.js';

/**
 * The slices of `x` at `indices` along an axis. The first `batchDims` axes of both are paired.
 * @example
 * tl.gather([10, 20, 30], [2, 0]); // [30, 10]
 */
export const gather = <X extends TensorLike>(
  x: X,
  indices: TensorLike,
  axis = 0,
  batchDims?: number,
): Like<X> => run('GatherV2', [x, asIndices(indices), axis], { batch_dims: batchDims });

/**
 * The elements or slices of `x` at the tuples along the last axis of `indices`.
 * @example
 * tl.gatherND([[1, 2], [3, 4]], [[1, 0], [0, 1]]); // [3, 2]
 */
export const gatherND = <X extends TensorLike>(x: X, indices: TensorLike): Like<X> =>
  run('GatherNd', [x, asIndices(indices)]);

/** As in TF.js, a plain list of indices is a list of tuples of one. */
function asTuples(indices: TensorLike): unknown {
  const tuples = asIndices(indices);
  const flat = Array.isArray(tuples)
    ? typeof tuples[0] !== 'object'
    : (tuples as Tensor)?.rank === 1;
  return flat ? run('ExpandDims', [toTensor(tuples, DTYPES.int64), 1]) : tuples;
}

/** At most how many updates can meet in one place. */
const countOf = (tuples: unknown): number => knownSize(toTensor(tuples)) ?? Infinity;

/**
 * Zeros with `updates` at the tuples of `indices`. Updates to one place add up.
 * @example
 * tl.scatterND([[2], [0]], [5, 6], [4]); // [6, 0, 5, 0]
 */
export function scatterND<X extends TensorLike>(
  indices: TensorLike,
  updates: X,
  shape: Integers,
): Widened<X> {
  const tuples = asTuples(indices);
  // The op wants both in one dtype.
  const sizes = tuples instanceof Tensor && !isWeak(shape) ? toTensor(shape, tuples.type) : shape;
  return run('ScatterNd', [tuples, widenedSum(updates, countOf(tuples)), sizes]);
}

function scatterOnto(op: string, x: TensorLike, indices: TensorLike, updates: TensorLike): never {
  const tuples = asTuples(indices);
  const widens = op === 'TensorScatterAdd' && !wraps(updates);
  const [target, values] = promote([x, updates]).map((it) =>
    widens ? widenedSum(it, countOf(tuples) + 1) : it,
  );
  return run(op, [target, tuples, values]) as never;
}

/**
 * `x` with `updates` at the tuples of `indices`, in their common dtype. The last update wins.
 * @example
 * tl.tensorScatterUpdate([1, 2, 3], [[1]], [9]); // [1, 9, 3]
 */
export const tensorScatterUpdate = <X extends TensorLike, U extends TensorLike>(
  x: X,
  indices: TensorLike,
  updates: U,
): Picked<X, U> => scatterOnto('TensorScatterUpdate', x, indices, updates);

/**
 * `x` with `updates` added at the tuples of `indices`, in their common dtype.
 * @example
 * tl.tensorScatterAdd([1, 2, 3], [[1], [1]], [10, 20]); // [1, 32, 3]
 */
export const tensorScatterAdd = <X extends TensorLike, U extends TensorLike>(
  x: X,
  indices: TensorLike,
  updates: U,
): AddedOnto<X, U> => scatterOnto('TensorScatterAdd', x, indices, updates);

/**
 * The index of each element that is true or not zero, one a row. It is TF.js's `whereAsync`.
 * @example
 * tl.argWhere([[0, 5], [7, 0]]); // [[0, 1], [1, 0]]
 */
export const argWhere = (condition: TensorLike): Tensor<'int32'> =>
  castTo(run('Where', [condition]), DTYPES.int32) as Tensor<'int32'>;

/**
 * The slices of `x` where `mask`, which covers the axes from `axis` on, is true. It is TF.js's
 * `booleanMaskAsync`.
 * @example
 * tl.booleanMask([[1, 2], [3, 4], [5, 6]], [true, false, true]); // [[1, 2], [5, 6]]
 */
export function booleanMask<X extends TensorLike>(x: X, mask: TensorLike, axis = 0): Like<X> {
  const input = toTensor(x);
  const first = axisOf(input, axis);
  const flags = toTensor(mask);
  if (!flags.rank) invalid('mask must have an axis');
  return gather(...mergeMasked(input, flags, first), first) as Like<X>;
}
