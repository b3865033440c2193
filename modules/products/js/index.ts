// Products of vectors, matrices and tensors.

import { DTYPES, isInexact } from '../../../js/base/dtypes.js';
import { invalid, show, textOf } from '../../../js/base/errors.js';
import { describe, knownLength } from '../../../js/functions/axes.js';
import { promote, tensorOf, Use } from '../../../js/functions/elementwise/promotion.js';
import type { Product, ProductOf } from '../../../js/functions/elementwise/result-types.js';
import {
  isNarrow,
  productRange,
  rangeOf,
  typeForSum,
  typeHolding,
  wraps,
} from '../../../js/functions/elementwise/widening.js';
import { castTo } from '../../../js/tensor/convert.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';

/**
 * Runs `multiply` on factors of one dtype. Bools and narrow integers are widened first, so that a
 * sum of `terms` products fits; it gives Infinity where a trace does not know how many there are.
 */
function product(
  values: readonly TensorLike[],
  terms: (factors: readonly Tensor[]) => number,
  multiply: (factors: readonly Tensor[]) => Tensor,
): Tensor<never> {
  const factors = promote(values, Use.Arithmetic);
  const { type } = factors[0];
  if (type.width > 4 || isInexact(type) || type.kind === 'S' || values.some(wraps))
    return multiply(factors) as never;
  const own = values.map((value) => tensorOf(value).type);
  if (!own.every((it) => isNarrow(it) || it.kind === 'b')) return multiply(factors) as never;
  const range = own.map(rangeOf).reduce(productRange);
  const count = terms(factors);
  const result = count === 1 ? typeHolding(range) : typeForSum(range, count);
  // Products of float64 are much faster than those of int64, and as exact up to 2^53.
  const isExactAsFloat = Math.max(-range[0], range[1]) * count <= 2 ** 53;
  const working = result.width === 8 && isExactAsFloat ? DTYPES.float64 : result;
  return castTo(multiply(factors.map((factor) => castTo(factor, working))), result) as never;
}

function checkRanks(factors: readonly Tensor[], least: number, most: number, wanted: string): void {
  for (const [i, factor] of factors.entries()) {
    if (factor.rank < least || factor.rank > most) {
      invalid(`${'ab'[i]} must be ${wanted}, not ${describe(factor)}`);
    }
  }
}

/**
 * The product of two matrices, or of batches of them, which broadcast.
 * @example
 * tl.matMul([[1, 2]], [[1, 2], [3, 4]]); // [[7, 10]]
 */
export function matMul<A extends TensorLike, B extends TensorLike>(
  a: A,
  b: B,
  transposeA = false,
  transposeB = false,
): Product<A, B> {
  const depth = ([x]: readonly Tensor[]): number =>
    (x.rank > 1 ? knownLength(x, transposeA ? -2 : -1) : undefined) ?? Infinity;
  return product([a, b], depth, ([x, y]) => multiplyMatrices(x, y, transposeA, transposeB));
}

function multiplyMatrices(x: Tensor, y: Tensor, transposeA: boolean, transposeB: boolean): Tensor {
  if (x.rank === 2 && y.rank === 2) {
    return run(
      'MatMul',
      [x, y],
      transposeA || transposeB ? { transpose_a: transposeA, transpose_b: transposeB } : undefined,
    );
  }
  checkRanks([x, y], 2, Infinity, 'a matrix or a batch of them (dot takes vectors)');
  // The batched op conjugates what it transposes.
  const undo = (z: Tensor, flips: boolean): Tensor =>
    flips && z.type.kind === 'c' ? run('Conj', [z]) : z;
  return run('BatchMatMulV2', [undo(x, transposeA), undo(y, transposeB)], {
    adj_x: transposeA,
    adj_y: transposeB,
  });
}

/**
 * The product of two vectors or matrices, in which a vector loses its axis.
 * @example
 * tl.dot([1, 2], [3, 4]); // 11
 */
export function dot<A extends TensorLike, B extends TensorLike>(a: A, b: B): Product<A, B> {
  const depth = ([x]: readonly Tensor[]): number => (x.rank ? knownLength(x, -1) : 1) ?? Infinity;
  return product([a, b], depth, ([x, y]) => {
    checkRanks([x, y], 1, 2, 'a vector or a matrix');
    const [row, column] = [x.rank === 1 ? '' : 'i', y.rank === 1 ? '' : 'k'];
    return run('Einsum', [x, y], { equation: `${row}j,j${column}->${row}${column}` });
  });
}

/**
 * Each element of one vector times each of another.
 * @example
 * tl.outerProduct([1, 2], [3, 4]); // [[3, 4], [6, 8]]
 */
export function outerProduct<A extends TensorLike, B extends TensorLike>(
  a: A,
  b: B,
): Product<A, B> {
  const multiply = (factors: readonly Tensor[]): Tensor => {
    checkRanks(factors, 1, 1, 'a vector');
    return run('Einsum', factors, { equation: 'i,j->ij' });
  };
  return product([a, b], () => 1, multiply);
}

/**
 * Sums of products in Einstein's notation, as in NumPy, taken from left to right.
 * @example
 * tl.einsum('ij,j->i', [[1, 2], [3, 4]], [1, 1]); // [3, 7]
 */
export function einsum<T extends TensorLike[]>(equation: string, ...tensors: T): ProductOf<T> {
  const [left, right, extra] = textOf(equation).replace(/\s/g, '').split('->');
  const terms = left.split(',');
  if (!tensors.length || terms.length !== tensors.length || extra !== undefined) {
    invalid(`${show(equation)} does not fit ${tensors.length} tensors`);
  }
  const isFree = (label: string): boolean => label === '...' || left.split(label).length < 3;
  const output = right ?? labelsOf(left).filter(isFree).sort().join('');
  const count = (factors: readonly Tensor[]): number => termsInSum(terms, output, factors);
  return product(tensors, count, (factors) => contract(terms, output, factors));
}

const labelsOf = (text: string): string[] => [...new Set(text.match(/\.{3}|\w/g))];

/** How many products go into each element of the result. */
function termsInSum(terms: string[], output: string, factors: readonly Tensor[]): number {
  const lengths = new Map<string, number>();
  for (const [i, term] of terms.entries()) {
    const [before, after = ''] = term.split('...');
    const dims = factors[i].staticShape;
    const note = (label: string, dim: unknown): void => {
      const length = typeof dim === 'number' ? dim : Infinity;
      if (!output.includes(label)) lengths.set(label, Math.max(lengths.get(label) ?? 0, length));
    };
    for (const [axis, label] of [...before].entries()) note(label, dims[axis]);
    for (const [axis, label] of [...after].entries()) note(label, dims.at(axis - after.length));
  }
  return [...lengths.values()].reduce((total, length) => total * (length || 1), 1);
}

/** The op takes two factors at most, so more are taken from left to right. */
function contract(terms: string[], output: string, factors: readonly Tensor[]): Tensor {
  if (factors.length < 3) return run('Einsum', factors, { equation: `${terms}->${output}` });
  const rest = terms.slice(2);
  const kept = labelsOf(`${terms.slice(0, 2)}`)
    .filter((label) => label === '...' || (rest + output).includes(label))
    .join('');
  const first = contract(terms.slice(0, 2), kept, factors.slice(0, 2));
  return contract([kept, ...rest], output, [first, ...factors.slice(2)]);
}
