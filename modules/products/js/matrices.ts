// Products of vectors, matrices and tensors.

import type { DTypeInfo } from '../../../js/base/dtypes.js';
import { invalid, show, textOf } from '../../../js/base/errors.js';
import { describe, knownLength } from '../../../js/functions/axes.js';
import type { Product, ProductOf } from '../../../js/functions/elementwise/result-types.js';
import { castTo } from '../../../js/tensor/convert.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';
import { isTable, mixedProduct, product } from './factors.js';

const MATRICES = 'a matrix or a batch of them (dot takes vectors)';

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
  return mixedProduct([a, b], depth, (factors, type) =>
    multiplyMatrices(factors, type, transposeA, transposeB),
  );
}

function multiplyMatrices(
  [a, b]: readonly Tensor[],
  type: DTypeInfo,
  transposeA: boolean,
  transposeB: boolean,
): Tensor {
  if (type.kind !== 'c' && [a, b].some((it) => it.type !== type && isTable(it))) {
    checkRanks([a, b], 2, Infinity, MATRICES);
    const factors = [a, b].map((it) =>
      it.dtype === 'int8' || isTable(it) ? it : castTo(it, type),
    );
    return run('BatchMatMulV3', factors, { adj_x: transposeA, adj_y: transposeB, Tout: type.name });
  }
  const [x, y] = [castTo(a, type), castTo(b, type)];
  if (x.rank === 2 && y.rank === 2) {
    return run(
      'MatMul',
      [x, y],
      transposeA || transposeB ? { transpose_a: transposeA, transpose_b: transposeB } : undefined,
    );
  }
  checkRanks([x, y], 2, Infinity, MATRICES);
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
  return mixedProduct([a, b], depth, ([x, y], type) => {
    checkRanks([x, y], 1, 2, 'a vector or a matrix');
    if (isTable(x)) {
      if (y.rank === 2) return multiplyMatrices([x, y], type, false, false);
      const column = multiplyMatrices([x, run('ExpandDims', [y, 1])], type, false, false);
      return run('Squeeze', [column], { squeeze_dims: [1] });
    }
    const [row, column] = [x.rank === 1 ? '' : 'i', y.rank === 1 ? '' : 'k'];
    return run('Einsum', [castTo(x, type), castTo(y, type)], {
      equation: `${row}j,j${column}->${row}${column}`,
    });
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
