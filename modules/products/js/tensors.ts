// Products along chosen axes, Kronecker products and cross products.

import { invalid, show } from '../../../js/base/errors.js';
import {
  allAxes,
  axisOf,
  describe,
  knownLength,
  lengthOf,
  shapeFrom,
  sizesDiffer,
} from '../../../js/functions/axes.js';
import type { Product } from '../../../js/functions/elementwise/result-types.js';
import { MAX_RANK } from '../../../js/generated/constants.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';
import { product } from './factors.js';

const LETTERS = 'abcdefghijklmnopqrstuvwxyz';

/** The axes of each that are summed over, in pairs. */
function pairedAxes(
  [x, y]: readonly Tensor[],
  axes: number | readonly (number | readonly number[])[],
): number[][] {
  const refuse = (): never =>
    invalid(`the axes ${show(axes)} do not pair up ${describe(x)} and ${describe(y)}`);
  const firstOf = (count: number): number[] =>
    Number.isInteger(count) && count >= 0 && count <= y.rank
      ? allAxes(y).slice(0, count)
      : refuse();
  const lists =
    typeof axes === 'number' ? [firstOf(axes).map((axis) => axis - axes), firstOf(axes)] : axes;
  if (lists.length !== 2) refuse();
  const [own, others] = [x, y].map((it, i) => [lists[i]].flat().map((axis) => axisOf(it, axis)));
  const differs = (axis: number, i: number): boolean =>
    sizesDiffer(knownLength(x, axis), knownLength(y, others[i]));
  const areDistinct = [own, others].every((list) => new Set(list).size === own.length);
  return own.length === others.length && areDistinct && !own.some(differs)
    ? [own, others]
    : refuse();
}

/**
 * Sums of products over pairs of axes: the last `axes` of `a` with the first of `b`, or those in two
 * lists. The other axes of `a` come first in the result.
 * @example
 * tl.tensordot([[1, 2], [3, 4]], [[1, 0], [0, 1]]); // 5
 * tl.tensordot([[1, 2], [3, 4]], [1, 1], [[0], [0]]); // [4, 6]
 */
export function tensordot<A extends TensorLike, B extends TensorLike>(
  a: A,
  b: B,
  axes: number | readonly (number | readonly number[])[] = 2,
): Product<A, B> {
  const terms = (factors: readonly Tensor[]): number =>
    pairedAxes(factors, axes)[0].reduce(
      (count, axis) => count * ((knownLength(factors[0], axis) ?? Infinity) || 1),
      1,
    );
  return product([a, b], terms, ([x, y]) => {
    const [own, others] = pairedAxes([x, y], axes);
    const left = allAxes(x);
    const right = allAxes(y).map((axis) => own[others.indexOf(axis)] ?? x.rank + axis);
    const kept = [...left, ...right].filter((label) => !own.includes(label));
    const [first, second, output] = [left, right, kept].map((labels) =>
      labels.map((label) => LETTERS[label]).join(''),
    );
    return run('Einsum', [x, y], { equation: `${first},${second}->${output}` });
  });
}

/**
 * The Kronecker product: a block of `b` times each element of `a`.
 * @example
 * tl.kron([[1, 2]], [[1], [10]]); // [[1, 2], [10, 20]]
 */
export function kron<A extends TensorLike, B extends TensorLike>(a: A, b: B): Product<A, B> {
  const multiply = (factors: readonly Tensor[]): Tensor => {
    const rank = Math.max(...factors.map((it) => it.rank));
    if (2 * rank > MAX_RANK)
      invalid(`it takes tensors of at most ${MAX_RANK / 2} axes, not ${rank}`);
    const [outer, inner] = factors.map((it) => [
      ...Array<number>(rank - it.rank).fill(1),
      ...allAxes(it).map((axis) => lengthOf(it, axis)),
    ]);
    const blocks = run('Mul', [
      run('Reshape', [factors[0], shapeFrom(outer.flatMap((length) => [length, 1]))]),
      run('Reshape', [factors[1], shapeFrom(inner.flatMap((length) => [1, length]))]),
    ]);
    const lengths = outer.map((length, axis) => {
      const other = inner[axis];
      const areKnown = typeof length === 'number' && typeof other === 'number';
      return areKnown ? length * other : run('Mul', [length, other]);
    });
    return run('Reshape', [blocks, shapeFrom(lengths)]);
  };
  return product([a, b], () => 1, multiply);
}

/**
 * The cross product of vectors of three elements, along the last axis. The other axes broadcast.
 * @example
 * tl.cross([1, 0, 0], [0, 1, 0]); // [0, 0, 1]
 */
export function cross<A extends TensorLike, B extends TensorLike>(a: A, b: B): Product<A, B> {
  const multiply = ([x, y]: readonly Tensor[]): Tensor => {
    for (const [i, it] of [x, y].entries()) {
      if (!it.rank || (knownLength(it, -1) ?? 3) !== 3) {
        invalid(`${'ab'[i]} must have vectors of 3 elements, not ${describe(it)}`);
      }
    }
    const isSame =
      x.rank === y.rank &&
      x.staticShape.every((dim, i) => dim !== null && dim === y.staticShape[i]);
    // Unlike BroadcastTo, this streams.
    const spread = (it: Tensor, other: Tensor): Tensor =>
      isSame ? it : run('AddV2', [it, run('ZerosLike', [other])]);
    return run('Cross', [spread(x, y), spread(y, x)]);
  };
  return product([a, b], () => 2, multiply);
}
