// Tensors made from a few values.

import { type DefaultFloat, type DType, isNumeric, optionalType } from '../../base/dtypes.js';
import { integersOf } from '../../base/values.js';
import { current } from '../../lifetimes/runtime.js';
import { toTensor } from '../../tensor/convert.js';
import { run } from '../../tensor/dispatch.js';
import type { Tensor } from '../../tensor/tensor.js';
import type { Chosen, DTypeOf, Like, Optional, TensorLike } from '../../tensor/types.js';
import { promote, toFloat } from '../elementwise/promotion.js';
import type { FloatLike, Marked, Picked, PickedAmong } from '../elementwise/result-types.js';
import { asIndices, type Integers } from './arguments.js';

/**
 * One value throughout a shape.
 * @example
 * tl.fill([2], 7, 'int32'); // [7, 7]
 */
export function fill<V extends TensorLike, D extends DType = DTypeOf<V>>(
  shape: Integers,
  value: V,
  dtype?: D,
): Tensor<D> {
  if (typeof value !== 'object') return run('Fill', [shape, value], { T: dtype ?? undefined });
  return run('Fill', [shape, toTensor(value, optionalType(dtype))]);
}

/**
 * Zeros, false or empty strings.
 * @example
 * tl.zeros([2]); // [0, 0]
 */
export const zeros = <D extends DType = DefaultFloat>(shape: Integers, dtype?: D): Tensor<D> =>
  fill(shape, dtype === 'string' ? '' : 0, dtype);

/**
 * Ones, or true.
 * @example
 * tl.ones([2], 'bool'); // [true, true]
 */
export const ones = <D extends DType = DefaultFloat>(shape: Integers, dtype?: D): Tensor<D> =>
  fill(shape, 1, dtype);

/**
 * Zeros in the shape and dtype of `x`.
 * @example
 * tl.zerosLike([5, 6]); // [0, 0]
 */
export const zerosLike = <X extends TensorLike>(x: X): Like<X> => run('ZerosLike', [x]);

/**
 * Ones in the shape and dtype of `x`.
 * @example
 * tl.onesLike([5, 6]); // [1, 1]
 */
export const onesLike = <X extends TensorLike>(x: X): Like<X> => run('OnesLike', [x]);

/**
 * Numbers from `start` up to but not including `stop`. As in TF.js, a step of 1 counts down when
 * `stop` is lower, and any other step that leads away from `stop` gives no numbers.
 * @example
 * tl.range(0, 9, 2); // [0, 2, 4, 6, 8]
 */
export function range<
  D extends DType | undefined = undefined,
  A extends TensorLike = number,
  B extends TensorLike = number,
  S extends Optional = undefined,
>(
  start: A,
  stop: B,
  step: S = 1 as S,
  dtype?: D,
): Tensor<Chosen<D, PickedAmong<[A, B, S]>['dtype']>> {
  const terms: unknown[] = [start, stop, step];
  const type = optionalType(dtype);
  if (terms.some((term) => !isNumeric(term))) {
    // Lengths stay integers, so that a trace can still tell how many numbers there are.
    return toTensor(run('Range', promote(terms)), type) as never;
  }
  const down = (stop as number) < (start as number);
  if (down && Number(step) === 1) terms[2] = -1;
  else if (down ? Number(step) > 0 : Number(step) < 0) terms[1] = start;
  if (!type) return run('Range', promote(terms));
  // The stop and the step need not fit a narrow or unsigned dtype; only the numbers must.
  const Tidx = type.kind === 'f' || dtype === 'int32' ? dtype : 'int64';
  return toTensor(run('Range', terms, { Tidx }), type) as never;
}

/**
 * `num` evenly spaced numbers from `start` to `stop`, both included.
 * @example
 * tl.linspace(0, 1, 5); // [0, 0.25, 0.5, 0.75, 1]
 */
export const linspace = <A extends TensorLike, B extends TensorLike>(
  start: A,
  stop: B,
  num: TensorLike,
): FloatLike<Picked<A, B>> =>
  run('LinSpace', [...promote([start, stop]).map((end) => toFloat(end)), num]);

/**
 * A new last axis of `depth`, with `onValue` at each index and `offValue` elsewhere. The dtype is
 * int32, or the default float where the two values need it.
 * @example
 * tl.oneHot([0, 2], 3); // [[1, 0, 0], [0, 0, 1]]
 */
export function oneHot<
  D extends DType | undefined = undefined,
  On extends Optional = undefined,
  Off extends Optional = undefined,
>(
  indices: TensorLike,
  depth: TensorLike,
  onValue?: On,
  offValue?: Off,
  dtype?: D,
): Tensor<Chosen<D, Marked<On, Off>['dtype']>> {
  const values = [onValue ?? 1, offValue ?? 0];
  const whole = values.every((value) => typeof value === 'number' && value === (value | 0));
  const T = dtype ?? (whole ? 'int32' : undefined);
  return run('OneHot', [asIndices(indices), depth, ...(T ? values : promote(values))], { T });
}

/**
 * Identity matrices.
 * @example
 * tl.eye(2, 3); // [[1, 0, 0], [0, 1, 0]]
 */
export function eye<D extends DType = DefaultFloat>(
  numRows: number,
  numColumns?: number | null,
  batchShape?: readonly number[] | null,
  dtype?: D,
): Tensor<D> {
  const columns = numColumns ?? numRows;
  const rows = run('Range', [0, numRows, 1], { Tidx: 'int32' });
  const matrix = oneHot(rows, columns, 1, 0, dtype ?? (current.defaultFloat.name as D));
  if (!batchShape) return matrix;
  return run('BroadcastTo', [matrix, [...integersOf('batchShape', batchShape), numRows, columns]]);
}
