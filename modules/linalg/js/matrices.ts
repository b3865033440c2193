// What the functions of this module share in reading matrices.

import type { DefaultFloat } from '../../../js/base/dtypes.js';
import { invalid } from '../../../js/base/errors.js';
import { describe } from '../../../js/functions/axes.js';
import { promote, Use } from '../../../js/functions/elementwise/promotion.js';
import type { Instead, Quotient } from '../../../js/functions/elementwise/result-types.js';
import {
  apply,
  measurable,
  reduce,
  swapWithLast,
} from '../../../js/functions/reductions/arguments.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { AsDType } from '../../../js/tensor/types.js';
import { conjugate } from '../../norms/js/complex.js';

/** The float or complex dtype in which `A` and `B` meet, and at least float32. */
export type Solved<A, B, F extends DefaultFloat = DefaultFloat> = Tensor<
  AsDType<Instead<Quotient<A, B, F>['dtype'], 'float16', 'float32'>>
>;

/** Both in that dtype. */
export function solvable(a: unknown, b: unknown): [Tensor, Tensor] {
  const both = promote([a, b], Use.Arithmetic);
  return [measurable(both[0]), measurable(both[1])];
}

export function matricesOf(value: unknown): Tensor {
  const a = measurable(value);
  if (a.rank < 2) invalid(`a must be a matrix or a batch of them, not ${describe(a)}`);
  return a;
}

export const adjoint = (x: Tensor): Tensor<never> => conjugate(swapWithLast(x, x.rank - 2));

/** `x` with its batch broadcast against that of `other`, in a way that also streams. */
export function withBatchOf(x: Tensor, other: Tensor): Tensor {
  if (other.rank === 2) return x;
  const [own, others] = [x, other].map((it) => it.staticShape.slice(0, -2));
  const covers = (dim: unknown, axis: number): boolean =>
    dim === 1 || (dim !== null && dim === own.at(axis - others.length));
  if (own.length >= others.length && others.every(covers)) return x;
  return apply('AddV2', x, reduce('Sum', apply('ZerosLike', other), [-2, -1], true));
}
