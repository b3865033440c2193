// What the functions of this folder share in reading their arguments.

import { DTYPES } from '../../../js/base/dtypes.js';
import { invalid } from '../../../js/base/errors.js';
import { asType, promote, typed, weakType } from '../../../js/functions/elementwise/promotion.js';
import { apply, measurable } from '../../../js/functions/reductions/arguments.js';
import { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';

/** Two series in one float dtype. With equal ranks, a size of 1 stretches to fit the other. */
export function pairOf(x: TensorLike, y: TensorLike): Tensor[] {
  const [a, b] = promote([x, y]).map(measurable);
  const stretches = (own: Tensor, other: Tensor): boolean =>
    own.rank === other.rank &&
    own.staticShape.some((dim, axis) => dim === 1 && other.staticShape[axis] !== 1);
  const fitted = (own: Tensor, other: Tensor): Tensor =>
    stretches(own, other) ? apply('SelectV2', true, own, other) : own;
  return [fitted(a, b), fitted(b, a)];
}

/** A tensor in which plain numbers are float64, whatever the default float is. */
export function withEveryDigit(value: TensorLike): Tensor {
  const given = typed(value);
  return given instanceof Tensor ? given : asType(given, weakType(given) ?? DTYPES.float64);
}

/** For an input that is a float64 scalar. */
export const asFraction = (value: number | Tensor): number | Tensor =>
  typeof value === 'number' ? value : asType(value, DTYPES.float64);

export function timesOf(times: TensorLike): Tensor {
  const given = withEveryDigit(times);
  if (given.type.kind === 'S') invalid('the times are strings: make dates or numbers of them');
  return given;
}
